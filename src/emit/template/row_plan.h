/* The body of a section over structs, with its names resolved for one shape and its partials
 * written out in place. Source pages run one for each of a million lines. */
#ifndef COVLAP_EMIT_TEMPLATE_ROW_PLAN_H
#define COVLAP_EMIT_TEMPLATE_ROW_PLAN_H

#include "emit/template/program.h"
#include "emit/template/value_layout.h"

/* For each key, the member of one shape that it names; KIND_NOTHING if none does. */
typedef struct {
    ValueKind kind;
    uint32_t offset;
} BoundField;

typedef enum {
    STEP_END,
    STEP_TEXT, /* nothing but the literal text */
    STEP_RAW,
    STEP_ESCAPED,
    STEP_LINE,
    STEP_OP, /* the whole tag is left to the general renderer */
    /* A test goes on with the next step if the member's truth is `wanted`. */
    STEP_TEST_FLAG,
    STEP_TEST_LINE,
    STEP_TEST_SIZE,
    STEP_TEST_REFERENCE, /* only whether there is a value at all */
} StepKind;

/* Some literal text, with TEXT_SLACK, then one action. */
typedef struct {
    Str text;
    StepKind kind;
    uint32_t offset; /* of the member in the row */
    uint32_t skip;   /* of a test that fails: how many steps */
    bool wanted;
    const Op *op;             /* of STEP_OP */
    const Template *template; /* that `op` is in */
} Step;

/* Holds only where nothing is indented. The last step is STEP_END. */
typedef VECTOR(Step) RowPlan;

RowPlan row_plan_make(const TemplateSet *set, const Template *template, const Op *section,
                      const BoundField *fields);

#endif
