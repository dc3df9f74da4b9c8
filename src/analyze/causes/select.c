/* Narrows which gaps are listed. At first all are. */
#include "analyze/causes/steps.h"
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

static bool any_instance_matches(const Gap *gap, const Regex *regex, Buffer *name) {
    const FunctionCounts *all = &gap->function_file->records.functions;
    uint32_t line = gap->function->line;
    size_t first = line ? functions_from(all, line) : (size_t)(gap->function - all->items);
    for (size_t i = first, end = line ? functions_from(all, line + 1) : first + 1; i < end; i++) {
        name->size = 0;
        symbol_demangle(name, name_str(all->items[i].symbol), SYMBOL_FULL, NULL);
        if (regex_matches(regex, name_str(all->items[i].symbol)) ||
            regex_matches(regex, buffer_str(name)))
            return true;
    }
    return false;
}

void gaps_keep_matching(GapList *list, const Regex *regex) {
    Map matches = {0};
    Buffer name = {0};
    VECTOR_EACH (Gap, gap, &list->found) {
        uint64_t key = gap->function ? position_key(gap->function_file, gap->function) : 0;
        if (gap->node->listed && gap->function && !map_has(&matches, key))
            map_set(&matches, key, any_instance_matches(gap, regex, &name));
        gap->node->listed = gap->node->listed && map_value(&matches, key);
    }
    map_free(&matches);
    buffer_free(&name);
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
