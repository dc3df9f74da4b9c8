#include "base/input.h"
#include "cli/steps/diff.h"

static bool read_name_file(Run *run, NameFilter *filter, const char *path) {
    Input *input = input_open(path, &run->error);
    if (!input)
        return false;
    for (Str line; input_next_line(input, &line);)
        name_filter_add(filter, run->names, line);
    return input_finish(input, true, &run->error);
}

static Status read_filter(Run *run, OptionId id, NameFilter *filter) {
    const TextList *lists = &run->arguments->values[id];
    for (size_t i = 0; i < lists->count; i++) {
        Str list = str_from(lists->items[i]);
        if (!str_strip_prefix(&list, STR("file://")))
            name_filter_add_list(filter, run->names, list);
        else if (!read_name_file(run, filter, list.data))
            return STATUS_FAILED;
    }
    if (lists->count > 0 && filter->wanted.count == 0)
        return run_usage(run, "--%s needs at least one name", option_get(id)->name);
    return STATUS_DONE;
}

static Status check_cycles(Run *run, const DiffOptions *options) {
    const Arguments *arguments = run->arguments;
    const DiffGrouping *grouping = &options->grouping;
    if (options->method != DIFF_CYCLES)
        return option_given(arguments, OPT_CYCLES_HIST)
                   ? run_usage(run, "--cycles-hist needs -c cycles")
                   : STATUS_DONE;
    if (grouping->count > 0 && (!diff_groups_by(grouping, DIFF_BY_SYMBOL) ||
                                grouping->count > 1U + diff_groups_by(grouping, DIFF_BY_DSO)))
        return run_usage(run, "-c cycles compares blocks of functions, so --sort must be symbol "
                              "or dso,symbol");
    static const OptionId foreign[] = {OPT_COMMS, OPT_INCLUSIVE, OPT_FORMULA};
    for (size_t i = 0; i < COUNT_OF(foreign); i++)
        if (option_given(arguments, foreign[i]))
            return run_usage(run, "--%s does not go with -c cycles", option_get(foreign[i])->name);
    return STATUS_DONE;
}

Status diff_read_options(Run *run, DiffOptions *options) {
    const Arguments *arguments = run->arguments;
    uint64_t order = option_count(arguments, OPT_ORDER, 1);
    size_t inputs = arguments->inputs.count;
    *options = (DiffOptions){.names = run->names,
                             .order = (size_t)order,
                             .inclusive = option_given(arguments, OPT_INCLUSIVE),
                             .baseline_only = option_given(arguments, OPT_BASELINE_ONLY),
                             .relative = option_is(arguments, OPT_PERCENTAGE, "relative")};
    const char *method = option_text(arguments, OPT_COMPUTE, "delta-abs");
    const char *keys = option_text(arguments, OPT_SORT, NULL);
    if (!diff_parse_method(options, str_from(method), &run->error) ||
        (keys && !diff_parse_grouping(&options->grouping, str_from(keys), &run->error)))
        return STATUS_USAGE;
    if (order >= inputs)
        return run_usage(run, "--order takes the number of an input, from 0 to %zu", inputs - 1);
    Status status = check_cycles(run, options);
    status = status == STATUS_DONE ? read_filter(run, OPT_DSOS, &options->dsos) : status;
    status = status == STATUS_DONE ? read_filter(run, OPT_COMMS, &options->comms) : status;
    return status == STATUS_DONE ? read_filter(run, OPT_SYMBOLS, &options->symbols) : status;
}
