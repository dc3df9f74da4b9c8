/* A project's build with coverage, for `covlap test`. It lies in coverage-build/ at the top of the
 * project, and a file for each build system says how to make it and how to run its tests. */
#ifndef COVLAP_RUN_BUILD_BUILD_H
#define COVLAP_RUN_BUILD_BUILD_H

#include "base/buffer.h"
#include "base/vector.h"
#include "merge/source_finder.h"
#include "run/job.h"

typedef struct BuildSystem BuildSystem;

/* A test that its runner will start without saying its name. */
typedef struct {
    const char *name;         /* NULL: it is not instrumented, and runs without covlap */
    bool speaks_tap;          /* its runner judges it by its output */
    const char *folder;       /* NULL: any */
    Str command, environment; /* words and NAME=VALUE, each followed by a NUL */
} NamedTest;

/* The caller fills the first group, and build_find the second. Free it with build_free. */
typedef struct {
    Launcher *launcher;
    TextList arguments;        /* the user's, for configuring; borrowed */
    TextList runner_arguments; /* the user's, for the program that runs the tests; borrowed */
    unsigned jobs;
    bool parallel_tests; /* else the runner's own default holds */
    void (*say)(Str line);
    Error *error;

    const BuildSystem *system;
    const char *project, *folder; /* absolute */

    const char *wrapper; /* `covlap run`, for a shell */
    bool has_tests;      /* CTest listed some after the build */
    VECTOR(NamedTest) named_tests;
    VECTOR(Variable) variables; /* for every command */
    TextList command;           /* the one being put together */
    int lock;
    Arena arena;
} Build;

/* How to run the tests. It borrows from the build. */
typedef struct {
    bool is_ctest; /* then `launch.argv` holds only CTest's options */
    Launch launch;
    const char *rest_name; /* of the test that gets the counts of unwrapped programs */
} TestCommand;

struct BuildSystem {
    const char *name, *title;
    const char *example_option; /* that might switch tests on */
    const char *const *markers; /* any of these files marks a project; ends in NULL */
    /* Subfolders have markers too; the top one matches this pattern. May be NULL. */
    const char *top_pattern;
    bool tracks_settings; /* it notices by itself when arguments or variables change */
    /* Sets variables and writes what the commands need. It runs before the others, each time. */
    bool (*prepare)(Build *build);
    /* Optional; runs only in a new folder. */
    bool (*configure)(Build *build);
    /* Builds the tests too. It appends a line for each thing that is now part of the build: when
     * one goes, its remains would count as code that never ran, so the build starts again. */
    bool (*compile)(Build *build, Buffer *parts);
    bool (*plan_tests)(Build *build, TestCommand *test);
};

extern const BuildSystem cargo_system, cmake_system, meson_system, autotools_system;

/* Finds the project that the current folder belongs to, no higher than `root`. `system` may be
 * NULL, for the first that fits. */
bool build_find(Build *build, Str root, const char *system);
/* Configures if need be, and builds. What runs meanwhile counts for no test. */
bool build_update(Build *build);
/* Runs the tests; the job names the build's folder. It fails if none gave any counts. */
bool build_test(Build *build, Job job, Ending *ending);
/* Fails, with the finding and what the user can try. */
bool build_lacks_tests(Build *build, const char *finding);
void build_free(Build *build);

/* Makes the folder if need be, and has git ignore it. */
bool folder_make_ignored(const char *path, Error *error);

#endif
