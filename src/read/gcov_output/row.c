#include "read/gcov_output/row.h"

void gcov_row_add_decision(GcovRow *row, Fields *fields, uint64_t outcomes) {
    if (outcomes > 2 * GCOV_MAX_TERMS)
        fields_reject(fields, "a decision has more terms than the limit of %d", GCOV_MAX_TERMS);
    VECTOR_PUSH(&row->decisions,
                (GcovDecision){.terms = fields->failed ? 0 : (uint32_t)outcomes / 2});
}

uint64_t gcov_term_bit(Fields *fields, uint32_t term) {
    if (term < GCOV_MAX_TERMS)
        return (uint64_t)1 << term;
    fields_reject(fields, "a decision has more terms than the limit of %d", GCOV_MAX_TERMS);
    return 0;
}

static bool falls_through(const GcovArm *arm) {
    return (arm->flags & BRANCH_FALLTHROUGH) != 0;
}

/* How many arms leave the first one's block. Before GCC 14 that has to be inferred: a test or a
 * call has two arms, of which one falls through, and no arm of a switch does. */
static size_t block_size(const GcovArm *arms, size_t count) {
    size_t size = 1;
    if (arms[0].block != 0) {
        while (size < count && arms[size].block == arms[0].block)
            size++;
        return size;
    }
    if (count > 1 && (falls_through(&arms[0]) || falls_through(&arms[1])))
        return 2;
    while (size < count && !falls_through(&arms[size]))
        size++;
    bool next_is_paired = size + 1 < count && !falls_through(&arms[size + 1]);
    return size < count && size > 2 && !next_is_paired ? size - 1 : size;
}

static void flag_block(GcovArm *arms, size_t size, bool infer_evaluated) {
    size_t throwing = 0;
    bool reached = false;
    for (size_t i = 0; i < size; i++) {
        throwing += (arms[i].flags & BRANCH_EXCEPTION) != 0;
        reached |= arms[i].taken > 0;
    }
    for (size_t i = 0; i < size; i++) {
        arms[i].flags |= infer_evaluated && reached ? BRANCH_EVALUATED : 0;
        if (throwing > 0 && throwing == size - 1 && !(arms[i].flags & BRANCH_EXCEPTION))
            arms[i].flags |= BRANCH_BESIDE_EXCEPTION;
    }
}

static void add_arms(GcovRow *row, uint32_t line, Records *records) {
    GcovArm *arms = row->arms.items;
    for (size_t first = 0, size; first < row->arms.count; first += size) {
        size = block_size(arms + first, row->arms.count - first);
        flag_block(arms + first, size, !row->states_evaluated);
    }
    for (uint32_t i = 0; i < row->arms.count; i++)
        VECTOR_PUSH(
            &records->branches,
            (BranchCount){.taken = arms[i].taken, .line = line, .id = i, .flags = arms[i].flags});
}

static void add_decisions(const GcovRow *row, uint32_t line, Records *records) {
    uint32_t seen_of_size[GCOV_MAX_TERMS + 1] = {0};
    VECTOR_EACH (const GcovDecision, decision, &row->decisions) {
        uint32_t number = seen_of_size[decision->terms]++;
        for (uint32_t outcome = 0; outcome < 2 * decision->terms; outcome++) {
            uint32_t term = outcome / 2, sense = outcome % 2;
            VECTOR_PUSH(&records->conditions,
                        (ConditionCount){.count = ~decision->missed[sense] >> term & 1,
                                         .line = line,
                                         .terms = decision->terms,
                                         .decision = number,
                                         .term = term,
                                         .sense = sense});
        }
    }
}

void gcov_row_flush(GcovRow *row, uint32_t line, Records *records) {
    if (line != 0)
        add_arms(row, line, records);
    if (line != 0 && row->decisions.count > 0)
        add_decisions(row, line, records);
    row->arms.count = row->decisions.count = 0;
}

void gcov_row_free(GcovRow *row) {
    VECTOR_FREE(&row->arms);
    VECTOR_FREE(&row->decisions);
}

void gcov_deliver(const Reading *reading, Fragment *fragment) {
    Sink *sink = reading->sink;
    fragment->compiled = true;
    if (records_empty(&fragment->records))
        return;
    if (reading->options->system_headers || !is_system_header(name_str(fragment->path))) {
        sink->add_coverage(sink, fragment);
    } else {
        sink->omit_source(sink, fragment->path, "system header");
        records_clear(&fragment->records);
    }
}
