#include "analyze/gaps/select.h"

#include "base/number.h"
#include "model/symbol.h"

static void keep_where(GapList *list, bool (*keeps)(const Gap *gap, void *context), void *context) {
    size_t kept = 0;
    VECTOR_EACH (const Gap, gap, &list->gaps)
        if (keeps(gap, context))
            list->gaps.items[kept++] = *gap;
    list->gaps.count = kept;
}

static bool is_major(const Gap *gap, void *context) {
    (void)context;
    return !gap_is_minor(gap);
}

void gaps_drop_minor(GapList *list) {
    keep_where(list, is_major, NULL);
}

/* The functions that start where the gap's does. */
typedef struct {
    const FunctionCount *first, *end;
} Instances;

static Instances instances_of(const Gap *gap) {
    const FunctionCounts *all = &gap->function_file->records.functions;
    uint32_t line = gap->function->line;
    if (line == 0)
        return (Instances){gap->function, gap->function + 1};
    return (Instances){all->items + functions_from(all, line),
                       all->items + functions_from(all, line + 1)};
}

static uint64_t instances_key(Instances instances) {
    return (uint64_t)(uintptr_t)instances.first;
}

typedef struct {
    const Regex *regex;
    Map known; /* instances -> whether any matches */
    Buffer name;
} Matcher;

static bool any_matches(Matcher *matcher, Instances instances) {
    for (const FunctionCount *function = instances.first; function < instances.end; function++) {
        matcher->name.size = 0;
        symbol_demangle(&matcher->name, name_str(function->symbol), SYMBOL_FULL, NULL);
        if (regex_matches(matcher->regex, name_str(function->symbol)) ||
            regex_matches(matcher->regex, buffer_str(&matcher->name)))
            return true;
    }
    return false;
}

static bool is_matching(const Gap *gap, void *context) {
    Matcher *matcher = context;
    if (!gap->function)
        return false;
    Instances instances = instances_of(gap);
    if (map_get(&matcher->known, instances_key(instances)) == MAP_ABSENT)
        map_set(&matcher->known, instances_key(instances), any_matches(matcher, instances));
    return map_get(&matcher->known, instances_key(instances));
}

void gaps_keep_matching(GapList *list, const Regex *regex) {
    Matcher matcher = {.regex = regex};
    keep_where(list, is_matching, &matcher);
    map_free(&matcher.known);
    buffer_free(&matcher.name);
}

bool gap_is_in_change(const Gap *gap, const Change *change) {
    const FileChange *file = change_of_file(change, gap->file);
    for (uint32_t i = 0; i < gap->line_count; i++)
        if (change_has_regression(file, gap->lines[i], gap->lines[i]))
            return true;
    return gap->line_count == 0 && file && patch_adds(file->patch, gap->line, gap->line);
}

static bool is_changed(const Gap *gap, void *context) {
    return gap_is_in_change(gap, *(const Change **)context);
}

void gaps_keep_changed(GapList *list, const Change *change) {
    keep_where(list, is_changed, &change);
}

static bool is_unaccepted(const Gap *gap, void *context) {
    return !accepted_find(*(const Accepted **)context, gap->id);
}

void gaps_drop_accepted(GapList *list, const Accepted *accepted) {
    size_t before = list->gaps.count;
    keep_where(list, is_unaccepted, &accepted);
    list->accepted_count += before - list->gaps.count;
}

static uint64_t own_weight(const ProfileJoin *join, Instances instances) {
    uint64_t weight = 0;
    for (const FunctionCount *function = instances.first; function < instances.end; function++) {
        const FunctionShare *share = profile_join_share(join, function);
        weight = saturating_add(weight, share ? share->own : 0);
    }
    return weight;
}

void gaps_add_shares(GapList *list, const ProfileJoin *join) {
    Map first_gap = {0}; /* of each function, so that its instances are added up once */
    for (size_t i = 0; join->profile && i < list->gaps.count; i++) {
        Gap *gap = &list->gaps.items[i];
        if (!gap->function)
            continue;
        Instances instances = instances_of(gap);
        size_t first = map_index(&first_gap, instances_key(instances), i);
        gap->self_percent = first < i ? list->gaps.items[first].self_percent
                                      : percent_of(own_weight(join, instances), join->total);
    }
    map_free(&first_gap);
}
