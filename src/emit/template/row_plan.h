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
    FieldType type;
} BoundField;

typedef enum {
    STEP_END,
    STEP_WORD,
    STEP_MARKUP,
    STEP_RAW,
    STEP_ESCAPED,
    STEP_LINE,
    STEP_COUNT,
    STEP_OP, /* the whole tag is left to the general renderer */
} StepKind;

/* Some literal text, padded, then one action. */
typedef struct {
    Str text;
    size_t room; /* enough for the texts, words and numbers from this step on, and MARKUP_SLACK */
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

enum { ROW_BATCH = 64 };

/* Finds the steps of up to ROW_BATCH rows. The last step of each is STEP_END. */
void row_plan_choose(RowPlan *plan, const char *rows, size_t count, const Step **steps);

#endif
