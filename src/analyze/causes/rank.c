#include "analyze/causes/rank.h"

#include <math.h>

#include "analyze/causes/sampled.h"
#include "analyze/gaps/nearest.h"

static double known(double percent) {
    return isnan(percent) ? 0.0 : percent;
}

static int compare_places(const Gap *a, const Gap *b) {
    int order = ORDER_OF(a->file, b->file);
    order = order ? order : ORDER_OF(a->line, b->line);
    return order ? order : strcmp(a->id, b->id);
}

static int compare_gaps(const void *left, const void *right) {
    const Gap *a = *(Gap *const *)left, *b = *(Gap *const *)right;
    int order = ORDER_OF(known(b->node->self_percent), known(a->node->self_percent));
    order = order ? order : ORDER_OF(b->line_count, a->line_count);
    return order ? order : compare_places(a, b);
}

static int compare_in_trees(const void *left, const void *right) {
    const Gap *a = *(Gap *const *)left, *b = *(Gap *const *)right;
    return a->node->head != b->node->head ? ORDER_OF(a->node->head, b->node->head)
                                          : ORDER_OF(a->node->tree_order, b->node->tree_order);
}

/* What ranks a cause, or a group of them. */
typedef struct {
    int lateness;
    double sampled_percent, function_percent;
    uint64_t own_lines, lines;
    const Gap *head;
} Standing;

typedef struct {
    Cause cause;
    Standing own;
    const Standing *entry; /* its group's, or the same */
} RankedCause;

static Standing standing_of(const Cause *cause) {
    const Gap *head = cause->head;
    int lateness = is_test_code(head->file, head->line)
                       ? 2
                       : cause_is_defensive(cause) && !(cause->sampled_percent > 0);
    return (Standing){lateness,
                      known(cause->sampled_percent),
                      cause->function_percent,
                      cause->own_lines,
                      cause->lines,
                      head};
}

static int compare_standings(const Standing *a, const Standing *b) {
    int order = ORDER_OF(a->lateness, b->lateness);
    order = order ? order : ORDER_OF(b->sampled_percent, a->sampled_percent);
    order = order ? order : ORDER_OF(b->function_percent, a->function_percent);
    order = order ? order : ORDER_OF(b->own_lines, a->own_lines);
    order = order ? order : ORDER_OF(b->lines, a->lines);
    return order ? order : compare_places(a->head, b->head);
}

static int compare_causes(const void *left, const void *right) {
    const RankedCause *a = left, *b = right;
    return a->entry != b->entry ? compare_standings(a->entry, b->entry)
                                : compare_standings(&a->own, &b->own);
}

/* One sample may pass through several causes of a group, so their shares do not add. */
static void add_standing(Standing *sum, const Standing *part) {
    sum->sampled_percent = GREATER(sum->sampled_percent, part->sampled_percent);
    sum->function_percent = GREATER(sum->function_percent, part->function_percent);
    sum->own_lines += part->own_lines;
    sum->lines += part->lines;
}

static void sort_causes(GapList *list) {
    size_t count = list->causes.count;
    RankedCause *ranked = allocate(count, sizeof *ranked);
    Standing *entries = allocate(count, sizeof *entries);
    Map firsts = {0};
    for (size_t i = 0; i < count; i++) {
        const Cause *cause = &list->causes.items[i];
        Standing own = entries[i] = standing_of(cause);
        uint64_t setting = cause->head->node->setting;
        size_t first = setting ? map_index(&firsts, setting + (uint64_t)own.lateness, i) : i;
        if (first != i)
            add_standing(&entries[first], &own);
        ranked[i] = (RankedCause){*cause, own, &entries[first]};
    }
    qsort(ranked, count, sizeof *ranked, compare_causes);
    Cause *causes = list->causes.items, *first = NULL;
    for (size_t i = 0; i < count; i++) {
        causes[i] = ranked[i].cause;
        first = i > 0 && ranked[i].entry == ranked[i - 1].entry ? first : &causes[i];
        if (++first->group_size > 1)
            causes[i].group = first->group = first;
    }
    map_free(&firsts);
    free(entries);
    free(ranked);
}

static void point_at_causes(GapList *list) {
    VECTOR_EACH (Cause, cause, &list->causes)
        cause->head->node->cause = cause;
    VECTOR_EACH (Gap, gap, &list->found)
        gap->node->cause = gap->node->head->node->cause;
}

static void gather_causes(GapList *list) {
    VECTOR_APPEND(&list->by_cause, list->gaps.items, list->gaps.count);
    VECTOR_SORT(&list->by_cause, compare_in_trees);
    for (size_t i = 0; i < list->by_cause.count; i++) {
        Gap **gap = &list->by_cause.items[i];
        if (i == 0 || gap[-1]->node->head != gap[0]->node->head)
            VECTOR_PUSH(&list->causes,
                        (Cause){.head = gap[0]->node->head, .gaps = gap, .sampled_percent = NAN});
        Cause *cause = &VECTOR_LAST(&list->causes);
        cause->gap_count++;
        cause->lines += gap[0]->line_count;
        cause->own_lines += gap[0]->node->shared ? 0 : gap[0]->line_count;
        cause->functions += gap[0]->kind == GAP_FUNCTION && gap[0]->file == gap[0]->function_file;
    }
    point_at_causes(list);
}

static void name_nearest_tests(GapList *list, const Coverage *coverage) {
    NearestTests tests;
    nearest_tests_start(&tests, coverage);
    VECTOR_EACH (Cause, cause, &list->causes)
        cause->nearest_test = nearest_test(&tests, &cause->head->guard);
    nearest_tests_free(&tests);
}

void gaps_rank(GapList *list, const Coverage *coverage, const ProfileJoin *join) {
    VECTOR_EACH (Gap, gap, &list->found)
        if (gap->node->listed)
            VECTOR_PUSH(&list->gaps, gap);
    gather_causes(list);
    name_nearest_tests(list, coverage);
    if (join->profile)
        gaps_add_samples(list, join);
    VECTOR_SORT(&list->gaps, compare_gaps);
    sort_causes(list);
    point_at_causes(list);
}
