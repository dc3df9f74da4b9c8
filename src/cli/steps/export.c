#include "cli/steps/export.h"

Export export_from_options(const Run *run, const Dataset *dataset, const char *path) {
    const Arguments *arguments = run->arguments;
    return (Export){
        .dataset = dataset,
        .path = str_equal(str_from(path), STR("-")) ? NULL : path,
        .root = name_str(run->root),
        .date = run->date,
        .workers = run->workers,
        .notices = run->notices,
        .event = option_text(arguments, OPT_EVENT, NULL),
        .split_size = option_quantity(arguments, OPT_SPLIT_SIZE),
        .relative = option_given(arguments, OPT_RELATIVE),
        .tests = option_given(arguments, OPT_TESTS),
        .fold_instances = option_given(arguments, OPT_FOLD_INSTANCES),
    };
}
