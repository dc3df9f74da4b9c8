#include "base/file.h"
#include "base/path.h"
#include "run/build/compilers.h"
#include "run/build/steps.h"
#include "run/build/test_switches.h"

/* The flags go into CMake's rules, as it loads those of each language. So they suit whichever
 * compiler a preset or toolchain file picks, and no setting of the project's comes after them. */
static const char rules[] =
    "include_guard(GLOBAL)\n"
    "function(covlap_instrument variable access)\n"
    "  string(REGEX REPLACE \"^CMAKE_(.*)_INFORMATION_LOADED$\" \"\\\\1\" language ${variable})\n"
    "  set(header \"\")\n"
    "  set(prefix CMAKE_${language})\n"
    "  if(NOT access STREQUAL MODIFIED_ACCESS)\n"
    "    return()\n"
    "  elseif(${prefix}_COMPILER_ID MATCHES \"Clang|LLVM\")\n"
    "    set(flags \"" EXACT_FLAGS " " CLANG_FLAGS " " NO_WARNINGS "\")\n"
    "    set(runtime \"" CLANG_RUNTIME "\")\n"
    "  elseif(${prefix}_COMPILER_ID STREQUAL \"GNU\")\n"
    "    set(flags \"" EXACT_FLAGS " " GCC_FLAGS " " NO_WARNINGS "\")\n"
    "    set(header \"-include \\\"${CMAKE_BINARY_DIR}/" OWN_FOLDER "/" GCC_HEADER "\\\"\")\n"
    "    set(runtime \"" GCC_RUNTIME "\")\n"
    "  else()\n"
    "    message(FATAL_ERROR \"covlap needs GCC or clang, not ${${prefix}_COMPILER}\")\n"
    "  endif()\n"
    "  file(WRITE \"${CMAKE_BINARY_DIR}/" OWN_FOLDER "/runtime\" ${runtime})\n"
    "  foreach(rule COMPILE_OBJECT LINK_EXECUTABLE CREATE_SHARED_LIBRARY CREATE_SHARED_MODULE)\n"
    "    set(${prefix}_${rule} \"${${prefix}_${rule}} ${flags} ${header}\" PARENT_SCOPE)\n"
    "    set(header \"\")\n"
    "  endforeach()\n"
    "endfunction()\n"
    "variable_watch(CMAKE_C_INFORMATION_LOADED covlap_instrument)\n"
    "variable_watch(CMAKE_CXX_INFORMATION_LOADED covlap_instrument)\n";

enum { MAX_ROUNDS = 2 }; /* of switching tests on: one option may bring another to light */

static bool prepare(Build *build) {
    return compilers_prepare(build) && build_write(build, own_path(build, "coverage.cmake"), rules);
}

/* A generator that makes several configurations at once has to be told which. */
static void add_configuration(Build *build, const char *option) {
    if (is_regular_file(build_path(build, "build-Debug.ninja")))
        COMMAND_ADD(build, option, "Debug");
}

static Str list_tests(Build *build) {
    COMMAND_ADD(build, "ctest", "--test-dir", BUILD_FOLDER, "--show-only");
    add_configuration(build, "-C");
    return command_ask(build);
}

static bool lists_tests(Str listing) {
    return text_matches(listing, "Total Tests: [1-9]");
}

static bool has_tests(Build *build) {
    return lists_tests(list_tests(build));
}

static bool is_target(Build *build, Str targets, Str name) {
    return str_contains(targets,
                        str_from(build_text(build, "/CMakeFiles/%.*s.dir\n", STR_SHOWN(name))));
}

static Str list_targets(Build *build) {
    return build_read(build, build_path(build, "CMakeFiles/TargetDirectories.txt"));
}

/* Some projects run their tests from a target, and not through CTest. NULL if there is none. */
static const char *find_test_target(Build *build) {
    static const char *const usual[] = {"check", "run_tests", "run-tests", "runtests", "test"};
    Str targets = list_targets(build);
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        if (is_target(build, targets, str_from(usual[i])))
            return usual[i];
    return NULL;
}

static Str cache_value(Str cache, Str start) {
    Str rest = str_drop(str_drop(cache, str_find(cache, start)), start.size);
    return str_take(rest, str_find_byte(rest, '\n'));
}

static void add_test_switches(Build *build, Str cache, TestSwitch kind) {
    Str project = cache_value(cache, STR("\nCMAKE_PROJECT_NAME:STATIC="));
    for (Str line, name, value; str_next_line(&cache, &line);)
        if (str_cut(line, ':', &name, &value) && str_starts_with(value, STR("BOOL=")) &&
            text_matches(line, "(?i)^[\\w-]+:BOOL=(OFF|NO|FALSE|0|)$") &&
            test_switch_of(name, project) == kind &&
            !has_argument(build, build_text(build, "^(-D)?%.*s[:=]", STR_SHOWN(name))))
            COMMAND_ADD(build, build_text(build, "-D%.*s=ON", STR_SHOWN(name)));
}

/* Also for a project that calls enable_testing() only in a subfolder. That would take the name of
 * a target `test`. */
static bool switch_tests_on(Build *build, int rounds) {
    COMMAND_ADD(build, "cmake", "-S", ".", "-B", BUILD_FOLDER);
    size_t bare = build->command.count;
    Str cache = build_read(build, build_path(build, "CMakeCache.txt"));
    add_test_switches(build, cache, SWITCH_OWN);
    if (build->command.count == bare)
        add_test_switches(build, cache, SWITCH_FOREIGN);
    if (build->command.count == bare && !find_test_target(build))
        COMMAND_ADD(build, "-DCMAKE_TESTING_ENABLED=ON");
    if (build->command.count == bare) {
        build->command.count = 0;
        return true;
    }
    build->say(STR("the project has no tests by default, so covlap switches them on"));
    return command_run(build, build->project, "configuring") &&
           (rounds == 1 || has_tests(build) || switch_tests_on(build, rounds - 1));
}

/* A project may run its examples by default, and its real tests only on request. */
static void mention_more_tests(Build *build) {
    add_test_switches(build, build_read(build, build_path(build, "CMakeCache.txt")), SWITCH_OWN);
    const char *options = shell_joined(build, build->command.items, build->command.count);
    if (build->command.count > 0)
        build->say(
            str_from(build_text(build, "there may be more tests: try covlap test -- %s", options)));
    build->command.count = 0;
}

static bool configure(Build *build) {
    COMMAND_ADD(
        build, "cmake", "-S", ".", "-B", BUILD_FOLDER, "--no-warn-unused-cli",
        build_text(build, "-DCMAKE_PROJECT_INCLUDE_BEFORE=%s", own_path(build, "coverage.cmake")),
        "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "-DBUILD_TESTING=ON");
    if (!has_argument(build, "^--preset|CMAKE_BUILD_TYPE") && !build_get(build, "CMAKE_BUILD_TYPE"))
        COMMAND_ADD(build, "-DCMAKE_BUILD_TYPE=Debug");
    command_add(build, build->arguments.items, build->arguments.count);
    return command_run(build, build->project, "configuring") &&
           (has_tests(build) || switch_tests_on(build, MAX_ROUNDS));
}

static void add_build_command(Build *build) {
    COMMAND_ADD(build, "cmake", "--build", BUILD_FOLDER, "-j",
                build_text(build, "%u", build->jobs));
    add_configuration(build, "--config");
}

/* Test programs may be left out of `all`. CTest names those that it cannot find, but only until
 * they exist, so the names are kept. */
static bool compile_excluded_tests(Build *build) {
    const char *path = own_path(build, "excluded-tests");
    Str targets = list_targets(build), listing = list_tests(build);
    build->has_tests = lists_tests(listing);
    Buffer names = {0};
    buffer_add_byte(&names, '\n');
    buffer_add(&names, str_drop(build_read(build, path), 1));
    for (Str line; str_next_line(&listing, &line);) {
        if (!str_strip_prefix(&line, STR("Could not find executable ")))
            continue;
        str_strip_suffix(&line, STR("_NOT_BUILT")); /* from gtest_discover_tests */
        Str entry = str_from(build_text(build, "\n%.*s\n", STR_SHOWN(path_base_name(line))));
        if (!str_contains(buffer_str(&names), entry))
            buffer_add(&names, str_drop(entry, 1));
    }
    for (Str name, rest = buffer_str(&names); str_next_line(&rest, &name);) {
        if (!is_target(build, targets, name))
            continue;
        if (build->command.count == 0) {
            add_build_command(build);
            COMMAND_ADD(build, "--target");
        }
        COMMAND_ADD(build, arena_copy(&build->arena, name).data);
    }
    bool ok = build_write(build, path, buffer_text(&names)) &&
              (build->command.count == 0 || command_run(build, build->project, "building"));
    buffer_free(&names);
    return ok;
}

static bool compile(Build *build, Buffer *parts) {
    add_build_command(build);
    if (!command_run(build, build->project, "building") || !compile_excluded_tests(build))
        return false;
    list_compiled_objects(build, parts);
    return true;
}

static bool test_by_target(Build *build, TestCommand *test) {
    const char *target = find_test_target(build);
    if (target == NULL)
        return build_lacks_tests(build, "CTest knows no tests in this project");
    add_build_command(build);
    COMMAND_ADD(build, "--target", target);
    *test = (TestCommand){.launch = command_take(build, build->project), .rest_name = target};
    return true;
}

static bool plan_tests(Build *build, TestCommand *test) {
    if (!build->has_tests)
        return test_by_target(build, test);
    /* For a test that builds a project of its own against a static library of this one. */
    const char *flags = getenv("LDFLAGS"),
               *runtime = build_read(build, own_path(build, "runtime")).data;
    build_set(build, "LDFLAGS", build_text(build, "%s %s", flags ? flags : "", runtime));
    mention_more_tests(build);
    COMMAND_ADD(build, "ctest", "--output-on-failure");
    add_configuration(build, "-C");
    if (build->parallel_tests)
        COMMAND_ADD(build, build_text(build, "-j%u", build->jobs));
    command_add(build, build->runner_arguments.items, build->runner_arguments.count);
    *test = (TestCommand){.is_ctest = true, .launch = command_take(build, build->folder)};
    test->launch.argv++;
    return true;
}

const BuildSystem cmake_system = {
    .name = "cmake",
    .title = "CMake",
    .example_option = "-DWITH_CHECKS=ON",
    .markers = (const char *const[]){"CMakeLists.txt", NULL},
    .top_pattern = "(?im)^\\s*project\\s*\\(",
    .prepare = prepare,
    .configure = configure,
    .compile = compile,
    .plan_tests = plan_tests,
};
