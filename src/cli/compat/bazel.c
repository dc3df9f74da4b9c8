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
#include "cli/steps/export.h"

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

typedef struct {
    Arguments arguments;
    const char *coverage_dir, *reports_file, *manifest, *replacements;
    TextList filters;
    TextList inputs, profiles; /* the files that are not empty; the latter are .profdata */
    Regex *filtered;
    Map listed; /* the manifest's names */
    NamePool *names;
} Merger;

static const char *keep(Merger *merger, Str text) {
    return arena_copy(&merger->arguments.arena, text).data;
}

static bool take_flag(Merger *merger, Str flag, const char *value, Error *error) {
    Arguments *arguments = &merger->arguments;
    if (str_equal(flag, STR("--output_file")))
        return arguments_add(arguments, OPT_OUTPUT, value, error);
    if (str_equal(flag, STR("--parse_parallelism")))
        return arguments_add(arguments, OPT_JOBS, value, error);
    if (str_equal(flag, STR("--filter_sources")))
        VECTOR_PUSH(&merger->filters, arena_format(&arguments->arena, "^(?:%s)$", value).data);
    else if (str_equal(flag, STR("--coverage_dir")))
        merger->coverage_dir = value;
    else if (str_equal(flag, STR("--reports_file")) || str_equal(flag, STR("--lcovfile_path")))
        merger->reports_file = value;
    else if (str_equal(flag, STR("--source_file_manifest")))
        merger->manifest = value;
    else if (str_equal(flag, STR("--sources_to_replace_file")))
        merger->replacements = value;
    else
        return FAIL(error, "unknown option %.*s", STR_SHOWN(flag));
    return true;
}

/* Bazel's flags all have an underscore, which none of covlap's has. */
static bool parse_flags(Merger *merger, int argc, char **argv, Error *error) {
    VECTOR(char *) ours = {0};
    bool ok = true;
    for (int i = 0; i < argc && ok; i++) {
        Str flag = str_from(argv[i]), value;
        bool joined = str_cut(flag, '=', &flag, &value);
        if (!str_starts_with(flag, STR("--")) || !str_contains(flag, STR("_")))
            VECTOR_PUSH(&ours, argv[i]);
        else if (!joined && i + 1 == argc) /* an unknown flag is the better thing to report */
            ok = take_flag(merger, flag, "1", error) && FAIL(error, "%s needs a value", argv[i]);
        else
            ok = take_flag(merger, flag, joined ? value.data : argv[++i], error);
    }
    VECTOR_PUSH(&ours, NULL);
    ok = ok && arguments_parse(&merger->arguments, (int)ours.count - 1, ours.items, error);
    VECTOR_FREE(&ours);
    return ok;
}

static bool check_flags(Merger *merger, Error *error) {
    if (merger->arguments.inputs.count > 0)
        return FAIL(error, "unexpected operand %s", merger->arguments.inputs.items[0]);
    if (!merger->coverage_dir && !merger->reports_file)
        return FAIL(error, "give --coverage_dir or --reports_file");
    if (!option_given(&merger->arguments, OPT_OUTPUT))
        return FAIL(error, "give --output_file");
    return regex_compile_any(&merger->filters, &merger->filtered, error);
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
    ok = input_check(input, error) && ok;
    input_close(input);
    return ok;
}

static bool add_replacement(Merger *merger, Str line, Error *error) {
    Str reported, actual;
    if (!str_cut(line, ':', &reported, &actual))
        return FAIL(error, "%s: expected REPORTED:ACTUAL, found \"%.*s\"", merger->replacements,
                    STR_SHOWN(line));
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
    if (merger->reports_file)
        return use_lines(merger, merger->reports_file, add_input, error);
    FolderVisitor visitor = {.file = consider_file, .context = merger};
    return folder_walk(merger->coverage_dir, &visitor, error);
}

static bool keep_file(const void *context, Str name) {
    const Merger *merger = context;
    return !regex_matches(merger->filtered, name) &&
           (!merger->manifest ||
            map_get(&merger->listed, name_key(name_find(merger->names, name))) != MAP_ABSENT);
}

/* Bazel's own merger passes a test's one .profdata on as it is, and scripts rely on that. */
static bool copy_profile(Run *run, const Merger *merger) {
    if (merger->inputs.count > 0 || merger->profiles.count > 1)
        return FAIL(&run->error,
                    "a .profdata file cannot be merged with other coverage under %s; "
                    "give Bazel --experimental_generate_llvm_lcov",
                    merger->reports_file ? merger->reports_file : merger->coverage_dir);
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
    plan.read.compile_dir = "."; /* each compilation had a sandbox of its own */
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
    bool ok = use_lines(merger, merger->manifest, add_listed, &run->error) &&
              find_inputs(merger, &run->error) &&
              (merger->profiles.count > 0 ? copy_profile(run, merger) : merge(run, merger));
    return ok ? STATUS_DONE : STATUS_FAILED;
}

static Status run_parsed(Merger *merger) {
    Run run;
    Status status = run_begin(&run, &merger->arguments);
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
    } else if (use_lines(merger, merger->replacements, add_replacement, &error)) {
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
    VECTOR_FREE(&merger.filters);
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
