/* The body of a section over structs, with its names resolved for one shape and its partials
 * written out in place. Source pages run one for each of a million lines.
 *
 * Rows that agree in the truth of every member that the body tests share one list of steps, in
 * which no test is left. It holds only where nothing is indented. */
#ifndef COVLAP_EMIT_TEMPLATE_ROW_PLAN_H
#define COVLAP_EMIT_TEMPLATE_ROW_PLAN_H

#include "emit/template/program.h"
#include "emit/template/value_layout.h"

/* For each key, the member of one shape that it names; KIND_NOTHING if none does. */
typedef struct {
    ValueKind kind;
    uint32_t offset;
    bool is_plain; /* text that needs no escaping */
} BoundField;

typedef enum {
    STEP_END,
    STEP_RAW,
    STEP_ESCAPED,
    STEP_LINE,
    STEP_COUNT,
    STEP_OP, /* the whole tag is left to the general renderer */
} StepKind;

/* Some literal text, padded, then one action. */
typedef struct {
    Str text;
    size_t room; /* enough for the texts and line numbers from this step on */
    StepKind kind;
    uint32_t offset;          /* of the member in the row */
    const Op *op;             /* of STEP_OP */
    const Template *template; /* that `op` is in */
} Step;

/* A member is true if the eight bytes at the offset have a bit in the mask. */
typedef struct {
    uint64_t mask;
    uint32_t offset;
} RowTest;

enum { MAX_ROW_TESTS = 10 };

/* It borrows the first five, and its steps lie in the arena. */
typedef struct {
    const TemplateSet *set;
    const Template *template;
    const Op *section;
    const BoundField *fields;
    Arena *arena;
    size_t row_size;
    RowTest tests[MAX_ROW_TESTS];
    unsigned test_count;
    const Step **steps; /* by the tests' outcomes; NULL until a row has them */
} RowPlan;

/* Completes a plan in which all up to `row_size` is set. */
void row_plan_prepare(RowPlan *plan);
const Step *row_plan_add_steps(RowPlan *plan, unsigned outcomes);

/* The last is STEP_END. */
static inline const Step *row_plan_steps(RowPlan *plan, const char *row) {
    unsigned outcomes = 0;
    for (unsigned i = plan->test_count; i-- > 0;) {
        uint64_t bytes;
        memcpy(&bytes, row + plan->tests[i].offset, sizeof bytes);
        outcomes = 2 * outcomes + ((bytes & plan->tests[i].mask) != 0);
    }
    return plan->steps[outcomes] ? plan->steps[outcomes] : row_plan_add_steps(plan, outcomes);
}

#endif
