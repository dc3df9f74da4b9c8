#include "run/build/steps.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/file.h"
#include "base/json.h"
#include "base/limits.h"
#include "base/output.h"
#include "base/regex.h"

const char *build_text(Build *build, const char *format, ...) {
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    return arena_take(&build->arena, &text).data;
}

const char *project_path(Build *build, const char *name) {
    return build_text(build, "%s/%s", build->project, name);
}

const char *build_path(Build *build, const char *name) {
    return build_text(build, "%s/%s", build->folder, name);
}

const char *own_path(Build *build, const char *name) {
    return build_text(build, "%s/" OWN_FOLDER "/%s", build->folder, name);
}

const char *shell_quoted(Build *build, const char *word) {
    return shell_joined(build, &word, 1);
}

const char *shell_joined(Build *build, const char *const *words, size_t count) {
    Buffer line = {0};
    for (size_t i = 0; i < count; i++) {
        buffer_add_text(&line, i > 0 ? " " : "");
        escape_shell(&line, str_from(words[i]));
    }
    return arena_take(&build->arena, &line).data;
}

Str build_read(Build *build, const char *path) {
    Buffer bytes = {0};
    Error ignored;
    bool ok = file_read(path, LIMIT_WHOLE_INPUT_BYTES, &bytes, &ignored);
    Str text = arena_copy(&build->arena, ok ? buffer_str(&bytes) : STR(""));
    buffer_free(&bytes);
    return text;
}

bool build_write(Build *build, const char *path, const char *text) {
    if (is_regular_file(path) && str_equal(build_read(build, path), str_from(text)))
        return true;
    return output_replace(path, str_from(text), build->error) &&
           (strncmp(text, "#!", 2) != 0 || chmod(path, 0755) == 0 ||
            FAIL_ERRNO(build->error, "%s", path));
}

bool text_matches(Str text, const char *pattern) {
    Error error;
    Regex *regex = regex_compile(pattern, NULL, &error);
    if (regex == NULL)
        BUG("%s", error.message);
    bool matches = regex_matches(regex, text);
    regex_free(regex);
    return matches;
}

void build_set(Build *build, const char *name, const char *value) {
    VECTOR_PUSH(&build->variables, (Variable){name, value});
}

const char *build_get(const Build *build, const char *name) {
    const char *value = getenv(name);
    VECTOR_EACH (const Variable, variable, &build->variables)
        if (strcmp(variable->name, name) == 0)
            value = variable->value;
    return value && value[0] ? value : NULL;
}

bool has_argument(const Build *build, const char *pattern) {
    VECTOR_EACH (const char *const, argument, &build->arguments)
        if (text_matches(str_from(*argument), pattern))
            return true;
    return false;
}

void command_add(Build *build, const char *const *words, size_t count) {
    VECTOR_APPEND(&build->command, words, count);
}

static Launch take_quietly(Build *build, const char *folder) {
    const char **argv = ARENA_NEW(&build->arena, const char *, build->command.count + 1);
    for (size_t i = 0; i < build->command.count; i++)
        argv[i] = build->command.items[i];
    build->command.count = 0;
    return (Launch){.argv = argv,
                    .variables = build->variables.items,
                    .variable_count = build->variables.count,
                    .folder = folder};
}

Launch command_take(Build *build, const char *folder) {
    const char *line = shell_joined(build, build->command.items, build->command.count);
    if (strcmp(folder, build->project) != 0)
        line = build_text(build, "cd %s && %s", shell_quoted(build, folder), line);
    build->say(str_from(line));
    return take_quietly(build, folder);
}

static bool run_step(Build *build, const Launch *launch, const char *doing) {
    Ending ending;
    if (!launcher_run(build->launcher, launch, &ending, build->error))
        return FAIL(build->error, "%s; covlap needs it to test a project that uses %s",
                    build->error->message, build->system->title);
    if (build->launcher->interrupted)
        return FAIL(build->error, "%s was interrupted", doing);
    return ending.code == 0 ||
           FAIL(build->error, "%s failed: %s ended with status %d, and its output is above", doing,
                launch->argv[0], ending.code);
}

bool command_run(Build *build, const char *folder, const char *doing) {
    Launch launch = command_take(build, folder);
    return run_step(build, &launch, doing);
}

/* Standard output goes to a file, and with `errors_too` so does standard error. */
static bool run_into_file(Build *build, Launch *launch, const char *doing, bool errors_too,
                          Str *output) {
    const char *path = own_path(build, "output");
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (file < 0)
        return FAIL_ERRNO(build->error, "%s", path);
    launch->output = file;
    launch->errors = errors_too ? file : 0;
    bool ok = run_step(build, launch, doing);
    close(file);
    *output = build_read(build, path);
    unlink(path);
    return ok;
}

bool command_capture(Build *build, const char *doing, Str *output) {
    Launch launch = command_take(build, build->project);
    return run_into_file(build, &launch, doing, false, output);
}

Str command_ask(Build *build) {
    Launch launch = take_quietly(build, build->project);
    Str output = STR("");
    run_into_file(build, &launch, "asking", true, &output);
    return output;
}

/* The object that a command writes; flags may change without any part going. */
static Str object_of(Str command) {
    size_t at = str_find(command, STR(" -o "));
    Str rest = str_drop(command, at == STR_NOT_FOUND ? 0 : at + strlen(" -o "));
    return str_take(rest, str_find(rest, STR(" -")));
}

void list_compiled_objects(Build *build, Buffer *parts) {
    Error ignored;
    Input *input = input_open(build_path(build, "compile_commands.json"), &ignored);
    if (input == NULL)
        return;
    JsonReader *json = json_reader_open(input);
    for (json_enter_array(json); json_next_item(json); buffer_add_byte(parts, '\n')) {
        json_enter_object(json);
        for (Str key; json_next_key(json, &key);)
            if (str_equal(key, STR("directory")))
                buffer_add(parts, json_read_string(json));
            else if (str_equal(key, STR("command")))
                buffer_add(parts, object_of(json_read_string(json)));
            else
                json_skip(json);
    }
    json_reader_close(json, &ignored);
    input_close(input);
}
