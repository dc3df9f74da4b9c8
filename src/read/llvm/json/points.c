#include "read/llvm/json/points.h"

#include "base/number.h"

static int compare_places(const LlvmPoint *a, const LlvmPoint *b) {
    if (a->terms != b->terms)
        return ORDER_OF(a->terms, b->terms);
    if (a->line != b->line)
        return ORDER_OF(a->line, b->line);
    return a->column != b->column ? ORDER_OF(a->column, b->column)
                                  : ORDER_OF(a->ordinal, b->ordinal);
}

static int compare_points(const void *left, const void *right) {
    const LlvmPoint *a = left, *b = right;
    int order = compare_places(a, b);
    return order != 0 ? order : ORDER_OF(a->term, b->term);
}

static void fold(LlvmPoints *points) {
    VECTOR_SORT(&points->all, compare_points);
    LlvmPoint *kept = NULL;
    points->distinct = 0;
    VECTOR_EACH (const LlvmPoint, point, &points->all) {
        if (kept != NULL && compare_points(kept, point) == 0) {
            kept->true_count += point->true_count; /* so that a negative part cancels out */
            kept->false_count += point->false_count;
            kept->arms |= point->arms;
            kept->in_macro |= point->in_macro;
        } else {
            kept = &points->all.items[points->distinct++];
            *kept = *point;
        }
    }
    points->all.count = points->distinct;
}

void llvm_points_add(LlvmPoints *points, LlvmPoint point) {
    if (points->all.count >= 2 * points->distinct + 1024)
        fold(points);
    VECTOR_PUSH(&points->all, point);
}

static void add_branch(Records *records, const LlvmPoint *point) {
    const uint64_t counts[2] = {point->true_count > INT64_MAX ? 0 : point->true_count,
                                point->false_count > INT64_MAX ? 0 : point->false_count};
    uint32_t flags = counts[0] > 0 || counts[1] > 0 ? BRANCH_EVALUATED : 0,
             column = GREATER(point->column, 1);
    flags |= point->in_macro ? BRANCH_IN_MACRO : 0;
    for (uint32_t arm = 0; arm < 2; arm++)
        if (point->arms & (arm == 0 ? ARM_TRUE : ARM_FALSE))
            VECTOR_PUSH(
                &records->branches,
                (BranchCount){.taken = counts[arm],
                              .line = point->line,
                              .column = column,
                              .block = positioned_block(column, point->ordinal),
                              .id = arm,
                              .flags = flags | (arm == 0 ? BRANCH_IF_TRUE : BRANCH_IF_FALSE)});
}

static void add_term(Records *records, const LlvmPoint *point, uint32_t number) {
    for (int sense = 0; sense < 2; sense++)
        VECTOR_PUSH(&records->conditions,
                    (ConditionCount){.count = sense ? point->true_count : point->false_count,
                                     .line = point->line,
                                     .terms = point->terms,
                                     .decision = number,
                                     .term = point->term,
                                     .sense = sense,
                                     .unreachable = point->arms == 0});
}

void llvm_points_to_records(LlvmPoints *points, Records *records) {
    fold(points);
    const LlvmPoint *previous = NULL;
    uint32_t number = 0;
    VECTOR_EACH (const LlvmPoint, point, &points->all) {
        if (previous == NULL || previous->line != point->line || previous->terms != point->terms)
            number = 0;
        else if (compare_places(previous, point) != 0)
            number++;
        if (point->terms == 0)
            add_branch(records, point);
        else
            add_term(records, point, number);
        previous = point;
    }
}
