#include "cli/command.h"
#include "cli/load.h"
#include "emit/export.h"

static void add_output(const Run *run, const char *path, TextList *outputs) {
    VECTOR_PUSH(outputs, strcmp(path, "-") == 0 ? "/dev/stdout" : path);
    Buffer part = {0};
    for (size_t i = 1; export_has_part(&part, path, i); i++)
        VECTOR_PUSH(outputs, name_intern(run->names, buffer_str(&part))->text);
    buffer_free(&part);
}

Discovery load_discovery(const Run *run, const LoadPlan *plan) {
    Discovery discovery = {.options = &plan->read,
                           .names = run->names,
                           .notices = run->notices,
                           .workers = run->workers};
    add_output(run, option_text(run->arguments, OPT_OUTPUT, "-"), &discovery.outputs);
    if ((run->arguments->command->bit & (IN_TABLES | IN_REPORT)) == 0)
        discovery.sum_outputs = discovery.outputs.count;
    VECTOR_EACH (const char *const, extra, &run->arguments->values[OPT_ALSO])
        if (strchr(*extra, '=') != NULL)
            add_output(run, strchr(*extra, '=') + 1, &discovery.outputs);
    return discovery;
}

LoadPlan load_plan(const Run *run) {
    const Arguments *arguments = run->arguments;
    const TextList *values = arguments->values;
    return (LoadPlan){
        .read =
            {
                .object_dirs = values[OPT_OBJECT_DIR],
                .notes_dirs = values[OPT_NOTES],
                .gcov_tool = option_text(arguments, OPT_GCOV_TOOL, NULL),
                .skip_unrun = option_given(arguments, OPT_SKIP_UNRUN),
                .needs_exception_arms = option_given(arguments, OPT_NO_EXCEPTION_BRANCHES) ||
                                        option_given(arguments, OPT_FAIL_UNDER_PATCH_BRANCHES) ||
                                        option_given(arguments, OPT_FAIL_ON_LOST_BRANCHES),
                .system_headers = option_given(arguments, OPT_SYSTEM_HEADERS),
                .perf_tool = option_text(arguments, OPT_PERF, NULL),
                .line_jobs = run->workers.jobs,
                .binaries = values[OPT_BINARY],
                .finds_programs = (arguments->command->bit & (IN_OVERLAP | IN_DIFF)) == 0,
                .earlier_build = (arguments->command->bit & (IN_OVERLAP | IN_DIFF)) != 0,
                .llvm_cov_tool = option_text(arguments, OPT_LLVM_COV, NULL),
                .llvm_profdata_tool = option_text(arguments, OPT_LLVM_PROFDATA, NULL),
            },
        .filter =
            {
                .include = values[OPT_INCLUDE],
                .exclude = values[OPT_EXCLUDE],
                .test_code = values[OPT_TEST_CODE],
                .exclude_test_code = option_given(arguments, OPT_EXCLUDE_TEST_CODE),
                .all_sources = values[OPT_ALL_SOURCES],
                .exclude_functions = values[OPT_EXCLUDE_FUNCTIONS],
                .exclude_lines = values[OPT_EXCLUDE_LINES],
                .exclude_branches = values[OPT_EXCLUDE_BRANCHES],
                .root_is_guessed = !option_given(arguments, OPT_ROOT),
                .no_markers = option_given(arguments, OPT_NO_MARKERS),
                .no_exception_branches = option_given(arguments, OPT_NO_EXCEPTION_BRANCHES),
            },
        .input_format = option_text(arguments, OPT_INPUT_FORMAT, NULL),
        .runs = option_given(arguments, OPT_RUNS),
        .keep_going = option_given(arguments, OPT_KEEP_GOING),
    };
}
