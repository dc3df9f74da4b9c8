#include "analyze/diff/options.h"

static const NoticeKind unused_name = {
    .id = "diff-unused-name",
    .cause = "names given to a filter are in no input",
    .remedy = "give whole names, as the table shows them without the filter",
    .flags = NOTICE_FAILS_GROWTH_GATE};

static bool parse_factors(DiffOptions *options, Str text) {
    Str first, second;
    return str_strip_prefix(&text, STR(":")) && str_cut(text, ',', &first, &second) &&
           str_to_i64(str_trim(first), &options->baseline_factor) &&
           str_to_i64(str_trim(second), &options->other_factor) && options->baseline_factor != 0 &&
           options->other_factor != 0;
}

bool diff_parse_method(DiffOptions *options, Str text, Error *error) {
    static const char *const words[] = {[DIFF_DELTA_ABS] = "delta-abs",
                                        [DIFF_DELTA] = "delta",
                                        [DIFF_RATIO] = "ratio",
                                        [DIFF_WEIGHTED] = "wdiff",
                                        [DIFF_CYCLES] = "cycles"};
    if (str_strip_prefix(&text, STR("wdiff"))) {
        options->method = DIFF_WEIGHTED;
        return parse_factors(options, text) ||
               FAIL(error, "-c wdiff needs two whole weights that are not 0, as in wdiff:2,3");
    }
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (str_equal(text, str_from(words[i]))) {
            options->method = (DiffMethod)i;
            return true;
        }
    }
    return FAIL(error, "-c takes delta, delta-abs, ratio, wdiff:W1,W2 or cycles, not '%.*s'",
                STR_SHOWN(text));
}

bool diff_groups_by(const DiffGrouping *grouping, DiffField field) {
    for (size_t i = 0; i < grouping->count; i++)
        if (grouping->fields[i] == field)
            return true;
    return false;
}

static bool add_field(DiffGrouping *grouping, Str word) {
    static const struct {
        const char *word;
        DiffField field;
    } keys[] = {{"dso", DIFF_BY_DSO},   {"symbol", DIFF_BY_SYMBOL}, {"sym", DIFF_BY_SYMBOL},
                {"comm", DIFF_BY_COMM}, {"pid", DIFF_BY_PID},       {"srcline", DIFF_BY_SRCLINE}};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (!str_equal_ignoring_case(word, str_from(keys[i].word)))
            continue;
        if (!diff_groups_by(grouping, keys[i].field))
            grouping->fields[grouping->count++] = keys[i].field;
        return true;
    }
    return false;
}

bool diff_parse_grouping(DiffGrouping *grouping, Str text, Error *error) {
    Str word = text;
    bool known = text.size > 0;
    while (known && str_next_field(&text, ',', &word))
        known = add_field(grouping, str_trim(word));
    return known || FAIL(error, "--sort takes dso, symbol, comm, pid and srcline, not '%.*s'",
                         STR_SHOWN(word));
}

void name_filter_add(NameFilter *filter, NamePool *names, Str name) {
    name = str_trim(name);
    if (name.size == 0)
        return;
    WantedName wanted = {.name = name_intern(names, name)};
    size_t next = filter->wanted.count;
    if (map_index(&filter->by_name, name_key(wanted.name), next) == next)
        VECTOR_PUSH(&filter->wanted, wanted);
}

void name_filter_add_list(NameFilter *filter, NamePool *names, Str list) {
    size_t start = 0, depth = 0;
    for (size_t at = 0; at < list.size; at++) {
        char byte = list.data[at];
        depth += byte == '<' || byte == '(';
        depth -= depth > 0 && (byte == '>' || byte == ')');
        if (byte != ',' || (depth > 0 && str_starts_with(str_drop(list, at), STR(", "))))
            continue;
        name_filter_add(filter, names, str_drop(str_take(list, at), start));
        start = at + 1;
        depth = 0;
    }
    name_filter_add(filter, names, str_drop(list, start));
}

bool name_filter_passes(NameFilter *filter, NamePool *names, Str name) {
    if (filter->wanted.count == 0)
        return true;
    const Name *known = name_find(names, name);
    size_t index = known ? map_get(&filter->by_name, name_key(known)) : MAP_ABSENT;
    if (index != MAP_ABSENT)
        filter->wanted.items[index].used = true;
    return index != MAP_ABSENT;
}

static void report_unused(const NameFilter *filter, const char *option, Notices *notices) {
    VECTOR_EACH (const WantedName, wanted, &filter->wanted)
        notices_add(notices, &unused_name, !wanted->used, "%s %s", option, wanted->name->text);
}

void diff_report_unused_filters(const DiffOptions *options, Notices *notices) {
    report_unused(&options->dsos, "--dsos", notices);
    report_unused(&options->comms, "--comms", notices);
    report_unused(&options->symbols, "--symbols", notices);
}

void diff_options_free(DiffOptions *options) {
    NameFilter *filters[] = {&options->dsos, &options->comms, &options->symbols};
    for (size_t i = 0; i < COUNT_OF(filters); i++) {
        VECTOR_FREE(&filters[i]->wanted);
        map_free(&filters[i]->by_name);
    }
}
