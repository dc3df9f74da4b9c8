#include "cli/fuzz_targets.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/output.h"
#include "cli/execute.h"
#include "emit/site/syntax.h"
#include "emit/template/theme.h"
#include "read/config_file.h"
#include "read/history.h"
#include "read/registry.h"
#include "read/test_data/copies.h"

struct FuzzTarget {
    const char *name;
    const char *commands; /* one per line, on the file "input" */
    bool (*run)(const FuzzTarget *target, Str bytes, size_t variant);
};

static const char tracefile[] =
    "SF:a.c\nFN:1,6,f\nFNDA:1,f\nFN:8,g\nDA:1,1\nDA:2,1\nDA:3,0\nDA:5,1\n"
    "DA:8,0\nBRDA:2,0,0,0\nBRDA:2,0,1,1\nend_of_record\n";

static void put_file(const char *path, Str bytes) {
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    if (descriptor < 0 || !write_fully(descriptor, bytes) || close(descriptor) != 0)
        abort();
}

static bool run_line(const FuzzTarget *target, size_t variant) {
    Str line = {0}, lines = {0};
    for (size_t i = 0; i <= variant; i++) {
        lines = lines.size > 0 ? lines : str_from(target->commands);
        str_next_line(&lines, &line);
    }
    Buffer text = {0};
    buffer_add(&text, line);
    buffer_format(&text, " --root . --jobs 1 --quiet --no-config -o %s%s",
                  str_starts_with(line, STR("report")) ? "site" : "/dev/null",
                  str_starts_with(line, STR("counters")) ? "" : " --confine");
    if (input_format_named(str_from(target->name)) != NULL)
        buffer_format(&text, " --input-format %s", target->name);
    char *argv[32] = {0}, *rest;
    int argc = 0;
    for (char *word = strtok_r(buffer_text(&text), " ", &rest); word;
         word = strtok_r(NULL, " ", &rest))
        argv[argc++] = word;
    Status status = argc > 0 ? command_execute(command_named(argv[0]), argc, argv) : STATUS_USAGE;
    buffer_free(&text);
    if (status == STATUS_USAGE)
        abort();
    return status != STATUS_FAILED;
}

static bool run_on_file(const FuzzTarget *target, Str bytes, size_t variant) {
    put_file("input", bytes);
    input_format_of(bytes); /* so that every recogniser sees it too */
    return run_line(target, variant);
}

static bool run_beside_coverage(const FuzzTarget *target, Str bytes, size_t variant) {
    put_file("a.info", str_from(tracefile));
    put_file("a.c", strcmp(target->name, "source") == 0 ? bytes : STR("f() {\nif (a)\nb;\n"));
    return run_on_file(target, bytes, variant);
}

/* The notes, then the counters from their magic word on. */
static bool run_on_pair(const FuzzTarget *target, Str bytes, size_t variant) {
    size_t split = str_find(bytes, STR("adcg"));
    put_file("input.gcno", str_take(bytes, split));
    put_file("input.gcda", str_drop(bytes, split));
    return run_line(target, variant);
}

/* A test that linked /a on a nameless host, and then the notes of that from their magic word on. */
static bool run_on_stored_test(const FuzzTarget *target, Str bytes, size_t variant) {
    size_t split = str_find(bytes, STR("oncg"));
    Buffer path = {0};
    mkdir("build", 0700);
    Str notes = STR("/a.gcno");
    put_file(copy_path(&path, STR("."), notes, original_key(STR(""), notes), COPY_SUFFIX),
             str_drop(bytes, split));
    buffer_free(&path);
    return run_on_file(target, str_take(bytes, split), variant);
}

/* A program, then a profile from its magic word on. No tool is to be found for other versions. */
static bool run_on_program(const FuzzTarget *target, Str bytes, size_t variant) {
    size_t split = LESSER(str_find(bytes, STR("\x81rforpl")), str_find(bytes, STR("\xfflprofi")));
    split = split == STR_NOT_FOUND ? 0 : split; /* a sample profile comes without a program */
    setenv("PATH", "/nonexistent", true);
    put_file("program", str_take(bytes, split));
    put_file("input", str_drop(bytes, split));
    return run_line(target, variant);
}

/* It lasts as long as the process. */
static const SyntaxMarkup *standard_markup(void) {
    static SyntaxMarkup markup;
    static Theme theme;
    static Arena arena;
    Error error;
    if (!theme.templates && !(theme_load(&theme, NULL, &error) &&
                              syntax_load_markup(&markup, theme.templates, &arena, &error)))
        abort();
    return &markup;
}

static bool run_source(const FuzzTarget *target, Str bytes, size_t variant) {
    static const char *const paths[] = {"a.cpp", "a.rs", "a.js"};
    SourceText source = {0};
    buffer_add(&source.bytes, bytes);
    source_index(&source);
    LineSpans unrun = {(LineSpan[]){{1, 2, 9}, {1, 11, UINT32_MAX}}, 0, 0};
    while (unrun.count < 2 && line_span_text(&unrun.items[unrun.count], &source).size > 0)
        unrun.count++;
    Highlighter highlighter = {0};
    highlighter_start(&highlighter, standard_markup(), str_from(paths[variant % COUNT_OF(paths)]),
                      &source, 1, &unrun);
    highlighter_advance(&highlighter, (uint32_t)source_line_count(&source));
    if (VECTOR_LAST(&highlighter.starts) != highlighter.out.size)
        abort();
    highlighter_free(&highlighter);
    source_free(&source);
    return run_beside_coverage(target, bytes, variant);
}

/* The template is also its own partial. */
static bool run_template(const FuzzTarget *target, Str bytes, size_t variant) {
    (void)target, (void)variant;
    Arena arena = {0};
    Value *values = value_new_object(&arena), *list = value_set_list(values, "list");
    value_set_text(values, "text", STR("<a&b>"));
    value_set_count(value_add_object(list), "n", 41000);
    value_set_flag(value_add_object(list), "n", false);
    TemplateSet *set = template_set_new();
    Error error;
    bool ok = template_compile(set, "self", "input", bytes, &error);
    if (ok) {
        Renderer *renderer = renderer_new(set);
        Buffer out = {0};
        ok = template_render(renderer, (Rendering){.template = "self", .values = values}, &out,
                             &error);
        buffer_free(&out);
        renderer_free(renderer);
    }
    template_set_free(set);
    arena_free(&arena);
    return ok;
}

/* Not through a command, which would do whatever the file says. */
static bool run_config(const FuzzTarget *target, Str bytes, size_t variant) {
    (void)variant;
    Input *input = input_from_memory(bytes, target->name);
    Arena arena = {0};
    ConfigEntries entries = {0};
    Error error;
    bool ok = config_file_read(input, &arena, &entries, &error);
    VECTOR_FREE(&entries);
    arena_free(&arena);
    input_close(input);
    return ok;
}

static bool run_history(const FuzzTarget *target, Str bytes, size_t variant) {
    (void)variant;
    Input *input = input_from_memory(bytes, target->name);
    History history = {0};
    Error error;
    bool ok = history_read(input, &history, &error);
    VECTOR_FREE(&history);
    input_close(input);
    return ok;
}

#define COVERAGE_COMMANDS(input)                                                                   \
    "gaps --all " input "\nmerge --format json --tests " input "\nsummary --by function " input    \
    "\nmerge --format cobertura " input "\nmerge --format lcov2 --no-exception-branches " input    \
    "\nsummary --by test " input "\nreport " input
#define PROFILE_COMMANDS                                                                           \
    "profile input\nprofile --view tree --threads input\nprofile --view callers input\n"           \
    "merge --format folded input\ndiff input input\noverlap input input\nreport input"
#define COUNTER_COMMANDS "counters input\ncounters --series input\ndiff input input\nreport input"

static const FuzzTarget targets[] = {
    {"gcno", COVERAGE_COMMANDS("input.gcno"), run_on_pair},
    {"llvm-profdata", "overlap input input\n" COVERAGE_COMMANDS("input --binary program"),
     run_on_program},
    {"covlap-run", COVERAGE_COMMANDS("input"), run_on_stored_test},
    {"lcov", COVERAGE_COMMANDS("input"), run_on_file},
    {"covlap-json", COVERAGE_COMMANDS("input"), run_on_file},
    {"llvm-json", COVERAGE_COMMANDS("input"), run_on_file},
    {"gcov-json", COVERAGE_COMMANDS("input"), run_on_file},
    {"gcov-text", COVERAGE_COMMANDS("input"), run_on_file},
    {"gcov-intermediate", COVERAGE_COMMANDS("input"), run_on_file},
    {"cobertura", COVERAGE_COMMANDS("input"), run_on_file},
    {"jacoco", COVERAGE_COMMANDS("input"), run_on_file},
    {"go", COVERAGE_COMMANDS("input"), run_on_file},
    {"perf-script",
     "profile input\nprofile --view tree --threads input\ndiff -c cycles --cycles-hist input "
     "input\n"
     "merge --format folded input\ndiff -s comm,srcline input input\noverlap input input\nreport "
     "input",
     run_on_file},
    {"perf-data",
     "profile input --perf /nonexistent\nmerge --format folded input --perf /nonexistent\n"
     "profile --view tree --threads input --perf /nonexistent",
     run_on_file},
    {"folded", PROFILE_COMMANDS, run_on_file},
    {"pprof", PROFILE_COMMANDS, run_on_file},
    {"llvm-sample", "overlap --format llvm --value-cutoff=0 input input\nprofile input",
     run_on_file},
    {"llvm-proftext", "overlap --format llvm --value-cutoff=0 input input\noverlap input input",
     run_on_file},
    {"armnn", COUNTER_COMMANDS, run_on_file},
    {"perf-stat", COUNTER_COMMANDS, run_on_file},
    {"patch",
     "summary a.info --baseline a.info --patch input\ngaps a.info --patch input\n"
     "report a.info --patch input",
     run_beside_coverage},
    {"accepted", "gaps a.info --accepted input", run_beside_coverage},
    {"source", "gaps --all a.info\nreport a.info", run_source},
    {"template", NULL, run_template},
    {"config", NULL, run_config},
    {"history", NULL, run_history},
};

const FuzzTarget *fuzz_target_at(size_t index) {
    return index < COUNT_OF(targets) ? &targets[index] : NULL;
}

const char *fuzz_target_name(const FuzzTarget *target) {
    return target->name;
}

bool fuzz_target_run(const FuzzTarget *target, Str bytes, size_t variant) {
    return target->run(target, bytes, variant);
}
