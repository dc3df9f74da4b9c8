#include "cli/load.h"

LoadPlan load_plan(const Run *run) {
    const Arguments *arguments = run->arguments;
    const TextList *values = arguments->values;
    return (LoadPlan){
        .read =
            {
                .object_dirs = values[OPT_OBJECT_DIR],
                .gcov_tool = option_text(arguments, OPT_GCOV_TOOL, NULL),
                .skip_unrun = option_given(arguments, OPT_SKIP_UNRUN),
                .system_headers = option_given(arguments, OPT_SYSTEM_HEADERS),
                .perf_tool = option_text(arguments, OPT_PERF, NULL),
                .sample_lines = option_given(arguments, OPT_SAMPLE_LINES),
                .binaries = values[OPT_BINARY],
                .llvm_cov_tool = option_text(arguments, OPT_LLVM_COV, NULL),
                .llvm_profdata_tool = option_text(arguments, OPT_LLVM_PROFDATA, NULL),
            },
        .filter =
            {
                .include = values[OPT_INCLUDE],
                .exclude = values[OPT_EXCLUDE],
                .all_sources = values[OPT_ALL_SOURCES],
                .exclude_functions = values[OPT_EXCLUDE_FUNCTIONS],
                .exclude_lines = values[OPT_EXCLUDE_LINES],
                .exclude_branches = values[OPT_EXCLUDE_BRANCHES],
                .no_markers = option_given(arguments, OPT_NO_MARKERS),
                .no_exception_branches = option_given(arguments, OPT_NO_EXCEPTION_BRANCHES),
            },
        .input_format = option_text(arguments, OPT_INPUT_FORMAT, NULL),
        .keep_going = option_given(arguments, OPT_KEEP_GOING),
    };
}
