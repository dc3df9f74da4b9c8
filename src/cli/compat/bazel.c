/* Bazel's coverage merger, by its own flags. Bazel runs it after each test on a folder of raw
 * results, and once more on the list of all the tests' tracefiles. Any other option is one of
 * `covlap merge`. */
#include <sys/stat.h>

#include "base/file.h"
#include "base/limits.h"
#include "base/output.h"
#include "base/regex.h"
#include "cli/command.h"
#include "cli/load.h"
#include "cli/messages.h"
#include "cli/steps/publish.h"

#define EXAMPLE "covlap bazel --reports_file=reports.txt --output_file=coverage.dat"

static const char usage[] =
    "Usage: covlap bazel (--coverage_dir DIR | --reports_file FILE) --output_file FILE\n"
    "Merge coverage as Bazel's output generator and report generator.\n"
    "\n"
    "  --coverage_dir DIR              read the .dat, .gcov and .gcov.json.gz files under DIR\n"
    "  --reports_file FILE             read the tracefiles that FILE lists\n"
    "  --output_file FILE              the tracefile to write\n"
    "  --filter_sources REGEX          leave out sources whose whole path matches; repeatable\n"
    "  --source_file_manifest FILE     keep only the sources that FILE lists\n"
    "  --sources_to_replace_file FILE  rename sources by the REPORTED:ACTUAL lines of FILE\n"
    "  --parse_parallelism N           how many threads to use\n"
    "The options of covlap merge work too.\n"
    "\n"
    "Example: " EXAMPLE "\n";

static const NoticeKind unknown_flag = {
    .id = "unknown-bazel-flag",
    .cause = "unknown flags were ignored, as Bazel's own merger ignores them",
    .remedy = "see 'covlap bazel --help' for those that are known",
};

typedef enum {
    FLAG_COVERAGE_DIR,
    FLAG_REPORTS,
    FLAG_OUTPUT,
    FLAG_FILTER,
    FLAG_MANIFEST,
    FLAG_REPLACEMENTS,
    FLAG_JOBS,
    FLAG_COUNT,
} Flag;

static const char *const flag_names[FLAG_COUNT] = {
    [FLAG_COVERAGE_DIR] = "--coverage_dir",
    [FLAG_REPORTS] = "--reports_file|--lcovfile_path",
    [FLAG_OUTPUT] = "--output_file",
    [FLAG_FILTER] = "--filter_sources",
    [FLAG_MANIFEST] = "--source_file_manifest",
    [FLAG_REPLACEMENTS] = "--sources_to_replace_file",
    [FLAG_JOBS] = "--parse_parallelism",
};

typedef struct {
    Arguments arguments;
    TextList values[FLAG_COUNT], unknown_flags;
    TextList inputs, profiles; /* the files that are not empty; the latter are .profdata */
    Regex *filtered;
    Map listed; /* the manifest's names */
    NamePool *names;
} Merger;

static const char *keep(Merger *merger, Str text) {
    return arena_copy(&merger->arguments.arena, text).data;
}

/* Where the value of one of Bazel's flags goes; NULL if the flag is unknown. */
static TextList *values_of(Merger *merger, Str typed) {
    for (size_t i = 0; i < FLAG_COUNT; i++)
        for (Str rest = str_from(flag_names[i]), name; str_next_field(&rest, '|', &name);)
            if (str_equal(name, typed))
                return &merger->values[i];
    return NULL;
}

static const char *value_of(const Merger *merger, Flag flag) {
    return merger->values[flag].count > 0 ? VECTOR_LAST(&merger->values[flag]) : NULL;
}

/* Bazel's flags all have an underscore, which none of covlap's has. A later Bazel may pass new ones
 * after every test, so those cannot be errors. */
static bool parse_flags(Merger *merger, int argc, char **argv, Error *error) {
    VECTOR(char *) ours = {0};
    bool ok = true;
    for (int i = 0; i < argc && ok; i++) {
        Str flag = str_from(argv[i]), value;
        bool joined = str_cut(flag, '=', &flag, &value);
        TextList *values = values_of(merger, flag);
        if (!str_starts_with(flag, STR("--")) || !str_contains(flag, STR("_"))) {
            VECTOR_PUSH(&ours, argv[i]);
        } else if (!values) {
            VECTOR_PUSH(&merger->unknown_flags, keep(merger, flag));
            i += !joined && i + 1 < argc && argv[i + 1][0] != '-';
        } else if (joined || i + 1 < argc) {
            VECTOR_PUSH(values, joined ? value.data : argv[++i]);
        } else {
            ok = FAIL(error, "%s needs a value", argv[i]);
        }
    }
    VECTOR_PUSH(&ours, NULL);
    ok = ok && arguments_parse(&merger->arguments, (int)ours.count - 1, ours.items, error);
    VECTOR_FREE(&ours);
    return ok;
}

static bool forward(Merger *merger, Flag flag, OptionId option, Error *error) {
    const char *value = value_of(merger, flag);
    return !value || arguments_add(&merger->arguments, option, value, error);
}

static bool check_flags(Merger *merger, Error *error) {
    if (merger->arguments.inputs.count > 0)
        return FAIL(error, "unexpected operand %s", merger->arguments.inputs.items[0]);
    if (!value_of(merger, FLAG_COVERAGE_DIR) && !value_of(merger, FLAG_REPORTS))
        return FAIL(error, "give --coverage_dir or --reports_file");
    if (!forward(merger, FLAG_OUTPUT, OPT_OUTPUT, error) ||
        !forward(merger, FLAG_JOBS, OPT_JOBS, error))
        return false;
    return option_given(&merger->arguments, OPT_OUTPUT) || FAIL(error, "give --output_file");
}

static bool compile_filters(Run *run, Merger *merger) {
    VECTOR_EACH (const char *, pattern, &merger->values[FLAG_FILTER])
        *pattern = arena_format(&merger->arguments.arena, "^(?:%s)$", *pattern).data;
    return regex_compile_any(&merger->values[FLAG_FILTER], run->notices, &merger->filtered,
                             &run->error);
}

typedef bool LineUse(Merger *merger, Str line, Error *error);

static bool use_lines(Merger *merger, const char *path, LineUse *use, Error *error) {
    if (!path)
        return true;
    Input *input = input_open(path, error);
    if (!input)
        return false;
    bool ok = true;
    Str line;
    while (ok && input_next_line(input, &line))
        ok = line.size == 0 || use(merger, line, error);
    return input_finish(input, ok, error);
}

static bool add_replacement(Merger *merger, Str line, Error *error) {
    Str reported, actual;
    if (!str_cut(line, ':', &reported, &actual))
        return FAIL(error, "%s: expected REPORTED:ACTUAL, found \"%.*s\"",
                    value_of(merger, FLAG_REPLACEMENTS), STR_SHOWN(line));
    Arguments *arguments = &merger->arguments;
    Str rule =
        arena_format(&arguments->arena, "%s=%s", keep(merger, reported), keep(merger, actual));
    return arguments_add(arguments, OPT_PATH_MAP, rule.data, error);
}

static bool add_listed(Merger *merger, Str line, Error *error) {
    (void)error;
    map_set(&merger->listed, name_key(name_intern(merger->names, line)), 0);
    return true;
}

/* A test that has no coverage leaves an empty file. */
static bool add_input(Merger *merger, Str line, Error *error) {
    const char *path = keep(merger, line);
    struct stat status;
    if (stat(path, &status) != 0)
        return FAIL_ERRNO(error, "cannot read %s", path);
    if (status.st_size == 0)
        return true;
    if (str_ends_with(line, STR(".profdata")))
        VECTOR_PUSH(&merger->profiles, path);
    else
        VECTOR_PUSH(&merger->inputs, path);
    return true;
}

static void consider_file(void *context, Str path) {
    static const char *const suffixes[] = {".dat", ".gcov", ".gcov.json.gz", ".profdata"};
    Error dangling;
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (str_ends_with(path, str_from(suffixes[i])))
            add_input(context, path, &dangling);
}

static bool find_inputs(Merger *merger, Error *error) {
    if (value_of(merger, FLAG_REPORTS))
        return use_lines(merger, value_of(merger, FLAG_REPORTS), add_input, error);
    FolderVisitor visitor = {.file = consider_file, .context = merger};
    return folder_walk(value_of(merger, FLAG_COVERAGE_DIR), &visitor, error);
}

static bool keep_file(const void *context, Str name) {
    const Merger *merger = context;
    return !regex_matches(merger->filtered, name) &&
           (!value_of(merger, FLAG_MANIFEST) ||
            map_get(&merger->listed, name_key(name_find(merger->names, name))) != MAP_ABSENT);
}

/* Bazel's own merger passes a test's one .profdata on as it is, and scripts rely on that. */
static bool copy_profile(Run *run, const Merger *merger) {
    if (merger->inputs.count > 0 || merger->profiles.count > 1)
        return FAIL(&run->error,
                    "a .profdata file cannot be merged with other coverage: %s; "
                    "give Bazel --experimental_generate_llvm_lcov",
                    merger->profiles.items[0]);
    Buffer bytes = {0};
    bool ok = file_read(merger->profiles.items[0], LIMIT_WHOLE_INPUT_BYTES, &bytes, &run->error) &&
              run_print(run, buffer_str(&bytes));
    buffer_free(&bytes);
    return ok;
}

static bool merge(Run *run, const Merger *merger) {
    LoadPlan plan = load_plan(run);
    plan.allow_empty = true;
    plan.read.system_headers = true;
    plan.read.repeats_count = true; /* Bazel may link the equal results of two tests to one file */
    plan.read.compile_dir = ".";    /* each compilation had a sandbox of its own */
    plan.filter.paths_as_given = true;
    /* Whether an action can see the sources depends on its sandbox; the result must not. */
    plan.filter.no_markers = true;
    plan.filter.keep_file = keep_file;
    plan.filter.keep_context = merger;
    Dataset dataset = {0};
    if (merger->inputs.count > 0 &&
        !load_dataset(run, &plan, merger->inputs.items, merger->inputs.count, &dataset))
        return false;
    Export export =
        export_from_options(run, &dataset, option_text(run->arguments, OPT_OUTPUT, NULL));
    export.relative = true;
    Str format = option_choice(run->arguments, OPT_FORMAT);
    bool ok = dataset.coverage.files.count == 0
                  ? run_print(run, STR(""))
                  : export_write(export_format_named(format), &export, &run->error);
    dataset_free(&dataset);
    return ok;
}

static Status run_merger(Run *run, Merger *merger) {
    merger->names = run->names;
    VECTOR_EACH (const char *const, flag, &merger->unknown_flags)
        notices_add(run->notices, &unknown_flag, 1, "%s", *flag);
    bool ok = use_lines(merger, value_of(merger, FLAG_MANIFEST), add_listed, &run->error) &&
              find_inputs(merger, &run->error) &&
              (merger->profiles.count > 0 ? copy_profile(run, merger) : merge(run, merger));
    return ok ? STATUS_DONE : STATUS_FAILED;
}

static Status run_parsed(Merger *merger) {
    Run run;
    Status status = run_begin(&run, &merger->arguments);
    if (status == STATUS_DONE && !compile_filters(&run, merger))
        status = STATUS_USAGE;
    return run_end(&run, status == STATUS_DONE ? run_merger(&run, merger) : status);
}

static Status run_flags(Merger *merger, int argc, char **argv) {
    Error error;
    /* Bazel's paths start at the folder that it runs actions in. */
    bool parsed = arguments_add(&merger->arguments, OPT_ROOT, ".", &error) &&
                  parse_flags(merger, argc, argv, &error);
    if (parsed && option_given(&merger->arguments, OPT_HELP)) {
        if (output_replace(NULL, str_from(usage), &error))
            return STATUS_DONE;
    } else if (!parsed || !check_flags(merger, &error)) {
        print_usage_error(&bazel_command, &error);
        return STATUS_USAGE;
    } else if (use_lines(merger, value_of(merger, FLAG_REPLACEMENTS), add_replacement, &error)) {
        return run_parsed(merger);
    }
    print_error(&error);
    return STATUS_FAILED;
}

static Status run_bazel(int argc, char **argv) {
    Merger merger = {.arguments = {.command = &merge_command}};
    Status status = run_flags(&merger, argc, argv);
    regex_free(merger.filtered);
    map_free(&merger.listed);
    for (size_t i = 0; i < FLAG_COUNT; i++)
        VECTOR_FREE(&merger.values[i]);
    VECTOR_FREE(&merger.unknown_flags);
    VECTOR_FREE(&merger.inputs);
    VECTOR_FREE(&merger.profiles);
    arguments_free(&merger.arguments);
    return status;
}

const Command bazel_command = {
    .name = "bazel",
    .operands = "FLAG...",
    .summary = "merge coverage for Bazel, with the flags of its own merger",
    .example = EXAMPLE,
    .run_foreign = run_bazel,
};
