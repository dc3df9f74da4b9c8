/* Orders the listed gaps, and gathers them into causes. */
#include <math.h>

#include "analyze/causes/steps.h"
#include "analyze/gaps/nearest.h"

static int compare_places(const Gap *a, const Gap *b) {
    int order = ORDER_OF(a->file, b->file);
    order = order ? order : ORDER_OF(a->line, b->line);
    return order ? order : strcmp(a->id, b->id);
}

static int compare_gaps(const void *left, const void *right) {
    const Gap *a = *(Gap *const *)left, *b = *(Gap *const *)right;
    double x = GREATER(a->node->self_percent, 0),
           y = GREATER(b->node->self_percent, 0); /* not NaN */
    int order = ORDER_OF(y, x);
    order = order ? order : ORDER_OF(b->line_count, a->line_count);
    return order ? order : compare_places(a, b);
}

/* By head, and then in the order of its tree, which numbers its gaps from 0. */
static void order_by_cause(GapList *list) {
    const Gap *found = list->found.items;
    uint32_t *starts = allocate_zeroed(list->found.count + 1, sizeof *starts);
    VECTOR_EACH (const Gap, gap, &list->found)
        starts[gap->node->head - found + 1]++;
    for (size_t i = 0; i < list->found.count; i++)
        starts[i + 1] += starts[i];
    Gap **ordered = allocate_zeroed(list->found.count, sizeof(Gap *));
    VECTOR_EACH (Gap *const, gap, &list->gaps)
        ordered[starts[(*gap)->node->head - found] + (*gap)->node->tree_order] = *gap;
    for (size_t i = 0; i < list->found.count; i++)
        if (ordered[i])
            VECTOR_PUSH(&list->by_cause, ordered[i]);
    free(ordered);
    free(starts);
}

/* While causes are sorted, `group` points at the sum of each one's group. */
static int compare_causes(const void *left, const void *right) {
    const Cause *a = left, *b = right;
    if (a->group != b->group) {
        a = a->group ? a->group : a;
        b = b->group ? b->group : b;
    }
    int order = ORDER_OF(a->lateness, b->lateness);
    order = order ? order : ORDER_OF(b->sampled_percent, a->sampled_percent);
    order = order ? order : ORDER_OF(b->function_percent, a->function_percent);
    order = order ? order : ORDER_OF(b->own_lines, a->own_lines);
    order = order ? order : ORDER_OF(b->lines, a->lines);
    return order ? order : compare_places(a->head, b->head);
}

/* One sample may pass through several causes of a group, so their shares do not add. */
static void add_to_group(Cause *sum, Cause *cause) {
    if (sum->group_size++ == 0)
        *sum = (Cause){cause->head, .group_size = 1, .lateness = cause->lateness};
    sum->sampled_percent = GREATER(sum->sampled_percent, cause->sampled_percent);
    sum->function_percent = GREATER(sum->function_percent, cause->function_percent);
    sum->own_lines += cause->own_lines;
    sum->lines += cause->lines;
    cause->group = sum;
}

static void sort_gaps(void *context) {
    GapList *list = context;
    VECTOR_SORT(&list->gaps, compare_gaps);
}

static void sort_causes(void *context) {
    GapList *list = context;
    Cause *sums = allocate_zeroed(list->causes.count, sizeof *sums);
    Map settings = {0};
    VECTOR_EACH (Cause, cause, &list->causes) {
        const Gap *head = cause->head;
        cause->lateness = is_test_code(head->file, head->line)
                              ? 2
                              : cause_is_defensive(cause) && !(cause->sampled_percent > 0);
        uint64_t key = head->node->setting + cause->lateness;
        if (head->node->setting != 0)
            add_to_group(&sums[map_index(&settings, key, settings.count)], cause);
    }
    VECTOR_SORT(&list->causes, compare_causes);
    for (size_t i = 0, size; i < list->causes.count; i += size) {
        Cause *first = &list->causes.items[i];
        size = first->group_size = first->group ? first->group->group_size : 1;
        for (size_t k = 0; k < size; k++)
            first[k].group = size > 1 ? first : NULL;
    }
    map_free(&settings);
    free(sums);
}

static void gather_causes(GapList *list, const Coverage *coverage) {
    NearestTests tests;
    nearest_tests_start(&tests, coverage);
    order_by_cause(list);
    for (size_t i = 0; i < list->by_cause.count; i++) {
        Gap **gaps = &list->by_cause.items[i], *gap = *gaps;
        const Gap *head = gap->node->head;
        if (i == 0 || gaps[-1]->node->head != head)
            VECTOR_PUSH(&list->causes, (Cause){head, gaps, .sampled_percent = NAN,
                                               .nearest_test = nearest_test(&tests, &head->guard)});
        Cause *cause = &VECTOR_LAST(&list->causes);
        cause->gap_count++;
        cause->lines += gap->line_count;
        cause->own_lines += gap->node->shared ? 0 : gap->line_count;
        cause->functions += gap->node->is_function;
    }
    nearest_tests_free(&tests);
}

void gaps_rank(GapList *list, const Coverage *coverage, const ProfileJoin *join, Workers workers) {
    VECTOR_EACH (Gap, gap, &list->found)
        if (gap->node->listed)
            VECTOR_PUSH(&list->gaps, gap);
    gather_causes(list, coverage);
    if (join->profile)
        gaps_add_samples(list, join);
    parallel_both(workers, sort_gaps, sort_causes, list);
    VECTOR_EACH (Cause, cause, &list->causes)
        cause->head->node->cause = cause;
    VECTOR_EACH (Gap, gap, &list->found)
        gap->node->cause = gap->node->head->node->cause;
}
