#include "base/json.h"
#include "run/build/compilers.h"
#include "run/build/steps.h"
#include "run/build/test_names.h"
#include "run/build/test_switches.h"

#define MESON_TEST_LIST "meson-info/intro-tests.json"

static bool has_tests(Build *build) {
    return str_contains(build_read(build, build_path(build, MESON_TEST_LIST)), STR("{"));
}

/* Of one of the JSON arrays in which Meson describes the build. */
static bool read_each(Build *build, const char *name, void (*read)(Build *, JsonReader *)) {
    Input *input = input_open(build_path(build, name), build->error);
    if (input == NULL)
        return false;
    JsonReader *json = json_reader_open(input);
    for (json_enter_array(json); json_next_item(json);)
        read(build, json);
    return input_finish(input, json_reader_close(json, build->error), build->error);
}

/* Adds -DNAME=VALUE if this is one of the project's own options, which turns its tests off. */
static void add_test_switch(Build *build, JsonReader *json) {
    const char *name = "", *on = NULL;
    bool is_own = false;
    json_enter_object(json);
    for (Str key; json_next_key(json, &key);) {
        bool is_value = str_equal(key, STR("value"));
        if (str_equal(key, STR("name")))
            name = arena_copy(&build->arena, json_read_string(json)).data;
        else if (str_equal(key, STR("section")))
            is_own = str_equal(json_read_string(json), STR("user"));
        else if (is_value && json_peek(json) == JSON_BOOL)
            on = json_read_bool(json) ? NULL : "true";
        else if (is_value && json_peek(json) == JSON_STRING)
            on = str_equal(json_read_string(json), STR("disabled")) ? "enabled" : NULL;
        else
            json_skip(json);
    }
    if (on && is_own && !strchr(name, ':') &&
        test_switch_of(str_from(name), STR("")) != SWITCH_NONE &&
        !has_argument(build, build_text(build, "^(-D)?\\Q%s\\E=", name)))
        COMMAND_ADD(build, build_text(build, "-D%s=%s", name, on));
}

static bool switch_tests_on(Build *build) {
    COMMAND_ADD(build, "meson", "setup", "--reconfigure", BUILD_FOLDER);
    size_t bare = build->command.count;
    if (!read_each(build, "meson-info/intro-buildoptions.json", add_test_switch))
        return false;
    if (build->command.count == bare)
        return build_lacks_tests(build, "Meson knows no tests in this project");
    build->say(STR("the project has no tests by default, so covlap switches them on"));
    return command_run(build, build->project, "configuring");
}

static bool configure(Build *build) {
    COMMAND_ADD(build, "meson", "setup", BUILD_FOLDER);
    if (!has_argument(build, "^(-D|--)?(buildtype|optimization|debug)(=|$)"))
        COMMAND_ADD(build, "--buildtype=debug");
    command_add(build, build->arguments.items, build->arguments.count);
    return command_run(build, build->project, "configuring") &&
           (has_tests(build) || switch_tests_on(build));
}

static bool compile(Build *build, Buffer *parts) {
    const char *ninja = build_get(build, "NINJA");
    COMMAND_ADD(build, ninja ? ninja : "ninja", "-C", BUILD_FOLDER,
                build_text(build, "-j%u", build->jobs), "all");
    /* Before Meson 0.63, `all` held the tests. */
    if (str_contains(build_read(build, build_path(build, "build.ninja")), STR("meson-test-prereq")))
        COMMAND_ADD(build, "meson-test-prereq");
    if (!command_run(build, build->project, "building"))
        return false;
    list_compiled_objects(build, parts);
    return true;
}

/* An array's items, or an object's members as NAME=VALUE, each followed by a NUL. */
static Str read_list(Build *build, JsonReader *json) {
    Buffer list = {0};
    bool is_object = json_peek(json) == JSON_OBJECT;
    (is_object ? json_enter_object : json_enter_array)(json);
    for (Str key; is_object ? json_next_key(json, &key) : json_next_item(json);) {
        if (is_object)
            buffer_format(&list, "%.*s=", (int)key.size, key.data);
        buffer_add(&list, json_read_string(json));
        buffer_add_byte(&list, '\0');
    }
    return arena_take(&build->arena, &list);
}

/* As Meson prints it, less the project's name: "SUITE / NAME". */
static void add_named_test(Build *build, JsonReader *json) {
    NamedTest test = {"", .folder = build->folder};
    Str suites = STR(""), project, suite;
    json_enter_object(json);
    for (Str key; json_next_key(json, &key);)
        if (str_equal(key, STR("name")))
            test.name = arena_copy(&build->arena, json_read_string(json)).data;
        else if (str_equal(key, STR("workdir")) && json_peek(json) == JSON_STRING)
            test.folder = arena_copy(&build->arena, json_read_string(json)).data;
        else if (str_equal(key, STR("protocol")))
            test.speaks_tap = str_equal(json_read_string(json), STR("tap"));
        else if (str_equal(key, STR("cmd")))
            test.command = read_list(build, json);
        else if (str_equal(key, STR("env")))
            test.environment = read_list(build, json);
        else if (str_equal(key, STR("suite")))
            suites = read_list(build, json);
        else
            json_skip(json);
    if (str_cut(str_from(suites.data), ':', &project, &suite))
        test.name = build_text(build, "%s / %s", suite.data, test.name);
    VECTOR_PUSH(&build->named_tests, test);
}

static bool plan_tests(Build *build, TestCommand *test) {
    build->named_tests.count = 0;
    if (!read_each(build, MESON_TEST_LIST, add_named_test) || !test_names_write(build))
        return false;
    COMMAND_ADD(build, "meson", "test", "-C", BUILD_FOLDER, "--no-rebuild", "--print-errorlogs",
                "--wrapper", build_text(build, "%s --", build->wrapper));
    if (build->parallel_tests)
        COMMAND_ADD(build, "--num-processes", build_text(build, "%u", build->jobs));
    command_add(build, build->runner_arguments.items, build->runner_arguments.count);
    *test = (TestCommand){.launch = command_take(build, build->project), .rest_name = "meson test"};
    return true;
}

const BuildSystem meson_system = {
    .name = "meson",
    .title = "Meson",
    .example_option = "-Dchecks=true",
    .markers = (const char *const[]){"meson.build", NULL},
    .top_pattern = "(?m)^\\s*project\\s*\\(",
    .prepare = compilers_wrap,
    .configure = configure,
    .compile = compile,
    .plan_tests = plan_tests,
};
