#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "base/map.h"
#include "base/path.h"
#include "read/discover.h"
#include "run/build/steps.h"
#include "run/build/test_names.h"

/* A wrapper adds to the user's flags, from wherever Cargo takes them; RUSTFLAGS would replace most.
 * It leaves out what runs only while building, and dependencies, whose lints Cargo caps. */
static const char rustc_script[] =
    "#!/bin/sh\n"
    "flags='-C instrument-coverage'\n"
    "case \" $* \" in\n"
    "*' --crate-name build_script_'* | *' --extern proc_macro '* | *' --print'*) flags= ;;\n"
    "*' --cap-lints '*) test \"$CARGO_PRIMARY_PACKAGE\" || flags= ;;\n"
    "esac\n"
    "exec %s \"$@\" $flags\n";

/* An example that uses a generic function holds that function's counters. */
static const char rustdoc_script[] = "#!/bin/sh\nexec %s \"$@\" -C instrument-coverage\n";

static bool prepare(Build *build) {
    const char *wrapper = build_get(build, "RUSTC_WRAPPER"), *rustdoc = build_get(build, "RUSTDOC");
    build_set(build, "CARGO_TARGET_DIR", build->folder);
    build_set(build, "CARGO_BUILD_BUILD_DIR", build->folder);
    build_set(build, "CARGO_PROFILE_DEV_OPT_LEVEL", "0");
    build_set(build, "CARGO_PROFILE_TEST_OPT_LEVEL", "0");
    build_set(build, "RUSTC_WRAPPER", own_path(build, "rustc"));
    build_set(build, "RUSTDOC", own_path(build, "rustdoc"));
    return build_write(
               build, own_path(build, "rustc"),
               build_text(build, rustc_script, wrapper ? shell_quoted(build, wrapper) : "")) &&
           build_write(build, own_path(build, "rustdoc"),
                       build_text(build, rustdoc_script,
                                  rustdoc ? shell_quoted(build, rustdoc) : "rustdoc"));
}

/* Cargo by itself tests only the top package of a workspace, and the others would read as unrun. */
static void add_cargo_test(Build *build) {
    Str manifest = build_read(build, project_path(build, "Cargo.toml"));
    COMMAND_ADD(build, "cargo", "test");
    if (text_matches(manifest, "(?m)^\\s*\\[workspace[].]") &&
        !str_contains(manifest, STR("default-members")) &&
        !has_argument(build, "^(-p|--package|--workspace|--all$|--manifest-path)"))
        COMMAND_ADD(build, "--workspace");
    if (build->parallel_tests)
        COMMAND_ADD(build, build_text(build, "-j%u", build->jobs));
}

/* What one of Cargo's messages says that it has built. */
typedef struct {
    const char *executable, *package, *kind, *name;
} Artifact;

static const char *take_text(Build *build, JsonReader *json) {
    return arena_copy(&build->arena, json_read_string(json)).data;
}

static void read_target(Build *build, JsonReader *json, Artifact *artifact) {
    json_enter_object(json);
    for (Str key; json_next_key(json, &key);)
        if (str_equal(key, STR("name")))
            artifact->name = take_text(build, json);
        else if (str_equal(key, STR("kind")))
            for (json_enter_array(json); json_next_item(json);)
                artifact->kind = take_text(build, json);
        else
            json_skip(json);
}

/* An id is "path+file:///a/NAME#1.0.0", "path+file:///a/b#NAME@1.0.0", or before Cargo 1.77
 * "NAME 1.0.0 (path+file:///a/b)". */
static Str package_name(Str id) {
    Str place, rest, name, version;
    if (str_cut(id, ' ', &name, &rest) || !str_cut_last(id, '#', &place, &rest))
        return str_take(id, str_find_byte(id, ' '));
    return str_cut(rest, '@', &name, &version) ? name : path_base_name(place);
}

static Artifact read_artifact(Build *build, JsonReader *json, Map *files) {
    Artifact artifact = {NULL, "", "", ""};
    json_enter_object(json);
    for (Str key; json_next_key(json, &key);)
        if (str_equal(key, STR("target")))
            read_target(build, json, &artifact);
        else if (str_equal(key, STR("package_id")))
            artifact.package = arena_copy(&build->arena, package_name(json_read_string(json))).data;
        else if (str_equal(key, STR("executable")) && json_peek(json) == JSON_STRING)
            artifact.executable = take_text(build, json);
        else if (str_equal(key, STR("filenames")))
            for (json_enter_array(json); json_next_item(json);)
                map_set(files, file_identity(take_text(build, json)), 0);
        else
            json_skip(json);
    return artifact;
}

/* As nextest names them: "app", "app::cli" for tests/cli.rs, and "app::bin/tool". */
static const char *test_name(Build *build, const Artifact *artifact) {
    if (strcmp(artifact->kind, "proc-macro") == 0)
        return NULL;
    if (strcmp(artifact->kind, "test") == 0)
        return build_text(build, "%s::%s", artifact->package, artifact->name);
    if (text_matches(str_from(artifact->kind), "^(bin|example|bench)$"))
        return build_text(build, "%s::%s/%s", artifact->package, artifact->kind, artifact->name);
    return artifact->package;
}

/* Cargo never deletes a program, and an old one's code would count. */
static bool delete_other_programs(Build *build, const Map *current) {
    NamePool *names = name_pool_new();
    FoundPrograms programs = {0};
    bool ok = discover_programs(build->folder, names, build->jobs, &programs, build->error);
    VECTOR_EACH (const FoundProgram, program, &programs)
        if (!map_has(current, file_identity(program->path->text)))
            unlink(program->path->text);
    VECTOR_FREE(&programs);
    name_pool_free(names);
    return ok;
}

static bool read_messages(Build *build, Str messages) {
    Map files = {0};
    bool ok = true;
    for (Str line; ok && str_next_line(&messages, &line);) {
        if (!str_starts_with(line, STR("{\"reason\":\"compiler-artifact\"")))
            continue; /* a procedural macro may print anything */
        Input *input = input_from_memory(line, "cargo's output");
        JsonReader *json = json_reader_open(input);
        Artifact artifact = read_artifact(build, json, &files);
        ok = input_finish(input, json_reader_close(json, build->error), build->error);
        if (artifact.executable)
            VECTOR_PUSH(
                &build->named_tests,
                (NamedTest){test_name(build, &artifact),
                            .command = {artifact.executable, strlen(artifact.executable) + 1}});
    }
    ok = ok && delete_other_programs(build, &files);
    map_free(&files);
    return ok;
}

static bool compile(Build *build, Buffer *parts) {
    (void)parts;
    add_cargo_test(build);
    COMMAND_ADD(build, "--no-run", "--message-format=json-render-diagnostics");
    command_add(build, build->arguments.items, build->arguments.count);
    Str messages;
    return command_capture(build, "building", &messages) && read_messages(build, messages);
}

/* A JSON array of strings is also one in TOML. */
static const char *runner_setting(Build *build) {
    Buffer text = {0};
    buffer_add_text(&text, "target.\"cfg(all())\".runner=");
    JsonWriter *writer = json_writer_open(&text, false);
    json_begin_array(writer);
    json_write_string(writer, str_from(covlap_program(&build->arena)));
    json_write_string(writer, STR("run"));
    json_write_string(writer, STR("--"));
    json_end_array(writer);
    json_writer_close(writer);
    const char *setting = arena_copy(&build->arena, str_trim(buffer_str(&text))).data;
    buffer_free(&text);
    return setting;
}

static bool plan_tests(Build *build, TestCommand *test) {
    if (!test_names_write(build))
        return false;
    add_cargo_test(build);
    COMMAND_ADD(build, "--no-fail-fast", "--config", runner_setting(build));
    command_add(build, build->arguments.items, build->arguments.count);
    if (build->runner_arguments.count > 0)
        COMMAND_ADD(build, "--");
    command_add(build, build->runner_arguments.items, build->runner_arguments.count);
    *test = (TestCommand){.launch = command_take(build, build->project), .rest_name = "cargo test"};
    return true;
}

const BuildSystem cargo_system = {
    .name = "cargo",
    .title = "Cargo",
    .example_option = "--all-features",
    .markers = (const char *const[]){"Cargo.toml", NULL},
    .tracks_settings = true,
    .prepare = prepare,
    .compile = compile,
    .plan_tests = plan_tests,
};
