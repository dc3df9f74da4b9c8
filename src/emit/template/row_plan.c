#include "emit/template/row_plan.h"

/* These keep a plan small, even where a partial includes itself. */
enum { MAX_INLINED_PARTIALS = 8, MAX_INLINED_OPS = 100 };

typedef struct {
    const TemplateSet *set;
    const BoundField *fields;
    RowPlan steps;
    size_t inlined;
    Str text; /* waits for the next step */
} Planner;

static size_t add_step(Planner *planner, Step step) {
    step.text = planner->text;
    planner->text = STR("");
    VECTOR_PUSH(&planner->steps, step);
    return planner->steps.count - 1;
}

static void flush_text(Planner *planner) {
    if (planner->text.size > 0)
        add_step(planner, (Step){.kind = STEP_TEXT});
}

static void add_body(Planner *planner, const Template *template, const Op *op);

static bool inline_partial(Planner *planner, const Op *op) {
    const Template *partial = &planner->set->keys.items[op->keys[0]].template;
    if (op->keys[0] == KEY_CONTENT || partial->ops.count == 0 ||
        partial->ops.count > MAX_INLINED_OPS || op->indent.size > 0 ||
        planner->inlined == MAX_INLINED_PARTIALS)
        return false;
    planner->inlined++;
    add_body(planner, partial, partial->ops.items);
    return true;
}

/* STEP_OP if there is none for the member. */
static Step test_of(BoundField field, const Op *op) {
    Step test = {.kind = STEP_OP, .offset = field.offset, .wanted = op->kind == OP_SECTION};
    if (field.kind == KIND_FLAG || field.kind == KIND_LINE) {
        test.kind = field.kind == KIND_FLAG ? STEP_TEST_FLAG : STEP_TEST_LINE;
    } else if (field.kind == KIND_TEXT || field.kind == KIND_STRUCTS) {
        test.kind = STEP_TEST_SIZE;
        test.offset +=
            (uint32_t)(field.kind == KIND_TEXT ? offsetof(Str, size) : offsetof(Structs, count));
    } else if (field.kind == KIND_REFERENCE && test.wanted) {
        test.kind = STEP_TEST_REFERENCE;
    }
    return test;
}

static bool add_section(Planner *planner, const Template *template, const Op *op) {
    BoundField field = planner->fields[op->sole_key];
    Step test = test_of(field, op);
    if (test.kind == STEP_OP)
        return false;
    size_t at = add_step(planner, test);
    bool opens_scope =
        op->kind == OP_SECTION &&
        (op->needs_own_value || field.kind == KIND_STRUCTS || field.kind == KIND_REFERENCE);
    if (opens_scope)
        add_step(planner, (Step){.kind = STEP_OP, .op = op, .template = template});
    else
        add_body(planner, template, op + 1);
    flush_text(planner);
    planner->steps.items[at].skip = (uint32_t)(planner->steps.count - at - 1);
    return true;
}

static bool add_variable(Planner *planner, const Op *op) {
    BoundField field = planner->fields[op->sole_key];
    if (field.kind != KIND_TEXT && field.kind != KIND_LINE)
        return false;
    StepKind of_text = op->kind == OP_RAW ? STEP_RAW : STEP_ESCAPED;
    add_step(planner,
             (Step){.kind = field.kind == KIND_LINE ? STEP_LINE : of_text, .offset = field.offset});
    return true;
}

/* From `op` up to the end of its section or template. */
static void add_body(Planner *planner, const Template *template, const Op *op) {
    for (;; op += 1 + op->span) {
        if (op->text.size > 0) {
            flush_text(planner);
            planner->text = op->text;
        }
        if (op->kind == OP_END)
            return;
        bool planned = op->kind == OP_PARTIAL ? inline_partial(planner, op)
                       : op->span > 0         ? add_section(planner, template, op)
                                              : add_variable(planner, op);
        if (!planned)
            add_step(planner, (Step){.kind = STEP_OP, .op = op, .template = template});
    }
}

RowPlan row_plan_make(const TemplateSet *set, const Template *template, const Op *section,
                      const BoundField *fields) {
    Planner planner = {.set = set, .fields = fields};
    add_body(&planner, template, section + 1);
    add_step(&planner, (Step){.kind = STEP_END});
    return planner.steps;
}
