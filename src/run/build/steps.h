/* What the build systems' files share: paths, commands, and the files that covlap adds to a build.
 * Text that these return lives in the build's arena. Failures go to the build's error. */
#ifndef COVLAP_RUN_BUILD_STEPS_H
#define COVLAP_RUN_BUILD_STEPS_H

#include "run/build/build.h"

/* In the build's folder. It also marks that folder as one that covlap may empty. */
#define OWN_FOLDER ".covlap"

PRINTF_LIKE(2) const char *build_text(Build *build, const char *format, ...);
const char *project_path(Build *build, const char *name);
const char *build_path(Build *build, const char *name);
const char *own_path(Build *build, const char *name);
/* The word as a shell would need it. */
const char *shell_quoted(Build *build, const char *word);
const char *shell_joined(Build *build, const char *const *words, size_t count);

/* Empty if it cannot be read. */
Str build_read(Build *build, const char *path);
/* Leaves a file that has this text alone, so that nothing is rebuilt. Text that starts with #!
 * becomes a program. */
bool build_write(Build *build, const char *path, const char *text);
bool text_matches(Str text, const char *pattern);

void build_set(Build *build, const char *name, const char *value);
/* The variable as commands will get it; NULL if it is unset or empty. */
const char *build_get(const Build *build, const char *name);
bool has_argument(const Build *build, const char *pattern);

void command_add(Build *build, const char *const *words, size_t count);
#define COMMAND_ADD(build, ...)                                                                    \
    command_add(build, (const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})))
/* Prints the command that was put together, and hands it over; the next word starts another. */
Launch command_take(Build *build, const char *folder);
/* Runs it there. `doing` words a failure: "building". */
bool command_run(Build *build, const char *folder, const char *doing);
/* The same in the project's folder, keeping its standard output. */
bool command_capture(Build *build, const char *doing, Str *output);
/* Runs it without a word, for all that it prints; empty if it cannot run. */
Str command_ask(Build *build);

/* Appends a line for each command in the build's compile_commands.json. */
void list_compiled_objects(Build *build, Buffer *parts);

#endif
