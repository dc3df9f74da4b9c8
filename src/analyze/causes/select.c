#include "analyze/causes/select.h"

#include "base/number.h"
#include "model/symbol.h"

static bool has_changed_arm(const Guard *guard, const Change *change) {
    uint32_t line = guard->code_line ? guard->code_line : guard->line;
    return change_has_regression(change_of_file(change, guard->file), METRIC_BRANCHES, line, line);
}

bool gap_is_changed_arm(const Gap *gap, const Change *change) {
    return gap->kind == GAP_ARM && !is_test_code(gap->file, gap->line) &&
           has_changed_arm(&gap->guard, change);
}

void gaps_drop_minor(GapList *list, const Change *change) {
    VECTOR_EACH (Gap, gap, &list->found)
        if (gap->node->listed && gap_is_minor(gap) && !gap_is_changed_arm(gap, change)) {
            gap->node->listed = false;
            list->arms_left_out += !gap->node->accepted_by && gap->kind == GAP_ARM;
            list->minor_lines_left_out += gap->node->accepted_by ? 0 : gap->line_count;
        }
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

static bool is_matching(const Gap *gap, Matcher *matcher) {
    if (!gap->function)
        return false;
    Instances instances = instances_of(gap);
    if (map_get(&matcher->known, instances_key(instances)) == MAP_ABSENT)
        map_set(&matcher->known, instances_key(instances), any_matches(matcher, instances));
    return map_get(&matcher->known, instances_key(instances));
}

void gaps_keep_matching(GapList *list, const Regex *regex) {
    Matcher matcher = {.regex = regex};
    VECTOR_EACH (Gap, gap, &list->found)
        gap->node->listed = gap->node->listed && is_matching(gap, &matcher);
    map_free(&matcher.known);
    buffer_free(&matcher.name);
}

bool gap_is_in_change(const Gap *gap, const Change *change) {
    const FileChange *file = change_of_file(change, gap->file);
    for (uint32_t i = 0; i < gap->line_count; i++)
        if (change_has_regression(file, METRIC_LINES, gap->lines[i], gap->lines[i]))
            return true;
    if ((gap->kind == GAP_ARM || gap->kind == GAP_BRANCH) && has_changed_arm(&gap->guard, change))
        return true;
    return gap->line_count == 0 && file && patch_adds(file->patch, gap->line, gap->line);
}

void gaps_keep_changed(GapList *list, const Change *change) {
    VECTOR_EACH (Gap, gap, &list->found)
        gap->node->listed = gap->node->listed && gap_is_in_change(gap, change);
}

void gaps_drop_accepted(GapList *list) {
    VECTOR_EACH (Gap, gap, &list->found)
        if (gap->node->listed && gap->node->accepted_by) {
            gap->node->listed = false;
            list->accepted_count++;
        }
}

void gaps_withhold_source(GapList *list) {
    VECTOR_EACH (Gap, gap, &list->found) {
        gap->guard.statement = STR("");
        gap->guard.condition = (Condition){0};
    }
}

void gaps_list_all(GapList *list) {
    VECTOR_EACH (Gap, gap, &list->found) {
        gap->node->listed = true;
        gap->node->cause = NULL;
    }
    list->gaps.count = list->causes.count = list->by_cause.count = 0;
    list->accepted_count = list->arms_left_out = list->minor_lines_left_out = 0;
}
