#include "cli/steps/export.h"

/* "500000", "64k", "10M", "10MB" or "10MiB". 0 if the text is not a size. */
static uint64_t size_from_text(Str text) {
    static const char *const units[] = {"",  "B",  "",    "K", "KB", "KiB",
                                        "M", "MB", "MiB", "G", "GB", "GiB"};
    enum { SPELLINGS = 3 };
    size_t digits = 0;
    while (digits < text.size && is_digit(text.data[digits]))
        digits++;
    uint64_t number = 0;
    if (!str_to_u64(str_take(text, digits), &number))
        return 0;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        size_t shift = 10 * (i / SPELLINGS);
        if (str_equal_ignoring_case(str_trim(str_drop(text, digits)), str_from(units[i])))
            return number <= UINT64_MAX >> shift ? number << shift : 0;
    }
    return 0;
}

Status export_check_usage(Run *run) {
    const char *size = option_text(run->arguments, OPT_SPLIT_SIZE, NULL);
    if (size && size_from_text(str_from(size)) == 0)
        return run_usage(run, "--split-size takes a size such as 500000, 64K or 10M, not '%s'",
                         size);
    return STATUS_DONE;
}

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
        .split_size = size_from_text(str_from(option_text(arguments, OPT_SPLIT_SIZE, NULL))),
        .relative = option_given(arguments, OPT_RELATIVE),
        .tests = option_given(arguments, OPT_TESTS),
        .fold_instances = option_given(arguments, OPT_FOLD_INSTANCES),
    };
}
