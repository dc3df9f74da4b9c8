#include "emit/template/row_plan.h"

#include "base/number.h"

/* These keep a plan small, even where a partial includes itself. */
enum { MAX_INLINED_PARTIALS = 8, MAX_INLINED_OPS = 100 };

typedef struct {
    RowPlan *plan;
    bool finds_tests; /* it enters every section, and its steps are of no use */
    unsigned outcomes;
    VECTOR(Step) steps;
    size_t inlined;
    Buffer text; /* waits for the next step */
} Planner;

static void add_step(Planner *planner, Step step) {
    step.text = arena_copy_padded(planner->plan->arena, buffer_str(&planner->text));
    planner->text.size = 0;
    VECTOR_PUSH(&planner->steps, step);
}

static void add_body(Planner *planner, const Template *template, const Op *op);

static bool inline_partial(Planner *planner, const Op *op) {
    const Template *partial = &planner->plan->set->keys.items[op->keys[0]].template;
    if (op->keys[0] == KEY_CONTENT || partial->ops.count == 0 ||
        partial->ops.count > MAX_INLINED_OPS || op->indent.size > 0 ||
        planner->inlined == MAX_INLINED_PARTIALS)
        return false;
    planner->inlined++;
    add_body(planner, partial, partial->ops.items);
    return true;
}

/* The mask is 0 if there is no test for the member. That of a reference only finds whether there is
 * a value at all. */
static RowTest test_of(BoundField field, size_t row_size) {
    size_t size = field.kind == KIND_FLAG        ? sizeof(bool)
                  : field.kind == KIND_LINE      ? sizeof(uint32_t)
                  : field.kind == KIND_REFERENCE ? sizeof(Value *)
                                                 : 0;
    size_t offset = field.offset;
    if (field.kind == KIND_TEXT || field.kind == KIND_STRUCTS) {
        size = sizeof(size_t);
        offset += field.kind == KIND_TEXT ? offsetof(Str, size) : offsetof(Structs, count);
    }
    RowTest test = {0};
    if (row_size >= sizeof test.mask) {
        test.offset = (uint32_t)LESSER(offset, row_size - sizeof test.mask);
        memset((char *)&test.mask + (offset - test.offset), 0xff, size);
    }
    return test;
}

static bool add_section(Planner *planner, const Template *template, const Op *op) {
    RowPlan *plan = planner->plan;
    BoundField field = plan->fields[op->sole_key];
    RowTest test = test_of(field, plan->row_size);
    unsigned at = 0;
    while (at < plan->test_count &&
           (plan->tests[at].mask != test.mask || plan->tests[at].offset != test.offset))
        at++;
    if (at == plan->test_count && at < MAX_ROW_TESTS && test.mask != 0 && planner->finds_tests)
        plan->tests[plan->test_count++] = test;
    bool is_true = planner->outcomes >> at & 1;
    if (at == plan->test_count || (field.kind == KIND_REFERENCE && is_true))
        return false;
    if (is_true != (op->kind == OP_SECTION) && !planner->finds_tests)
        return true;
    if (op->kind == OP_SECTION &&
        (op->needs_own_value || field.kind == KIND_STRUCTS || field.kind == KIND_REFERENCE))
        return false; /* it opens a scope */
    add_body(planner, template, op + 1);
    return true;
}

static bool add_variable(Planner *planner, const Op *op) {
    BoundField field = planner->plan->fields[op->sole_key];
    StepKind kind = field.kind == KIND_LINE      ? STEP_LINE
                    : field.kind == KIND_COUNT   ? STEP_COUNT
                    : field.kind != KIND_TEXT    ? STEP_OP
                    : field.type == FIELD_WORD   ? STEP_WORD
                    : op->kind != OP_RAW         ? STEP_ESCAPED
                    : field.type == FIELD_MARKUP ? STEP_MARKUP
                                                 : STEP_RAW;
    if (kind != STEP_OP)
        add_step(planner, (Step){.kind = kind, .offset = field.offset});
    return kind != STEP_OP;
}

/* From `op` up to the end of its section or template. */
static void add_body(Planner *planner, const Template *template, const Op *op) {
    for (;; op += 1 + op->span) {
        buffer_add(&planner->text, op->text);
        if (op->kind == OP_END)
            return;
        bool planned = op->kind == OP_PARTIAL ? inline_partial(planner, op)
                       : op->span > 0         ? add_section(planner, template, op)
                                              : add_variable(planner, op);
        if (!planned)
            add_step(planner, (Step){.kind = STEP_OP, .op = op, .template = template});
    }
}

static const Step *make_steps(Planner planner) {
    RowPlan *plan = planner.plan;
    add_body(&planner, plan->template, plan->section + 1);
    add_step(&planner, (Step){.kind = STEP_END});
    Step *steps = ARENA_NEW(plan->arena, Step, planner.steps.count);
    for (size_t i = planner.steps.count, room = MARKUP_SLACK; i-- > 0;) {
        steps[i] = planner.steps.items[i];
        steps[i].room = room += steps[i].text.size + TEXT_SLACK;
    }
    VECTOR_FREE(&planner.steps);
    buffer_free(&planner.text);
    return steps;
}

void row_plan_prepare(RowPlan *plan) {
    make_steps((Planner){plan, .finds_tests = true});
    plan->steps = ARENA_NEW(plan->arena, const Step *, 1U << plan->test_count);
}

void row_plan_choose(RowPlan *plan, const char *rows, size_t count, const Step **steps) {
    uint16_t outcomes[ROW_BATCH] = {0};
    size_t row_size = plan->row_size;
    for (unsigned k = plan->test_count; k-- > 0;) {
        RowTest test = plan->tests[k];
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++) {
            uint64_t bytes;
            memcpy(&bytes, rows + test.offset + i * row_size, sizeof bytes);
            outcomes[i] = (uint16_t)(2 * outcomes[i] + ((bytes & test.mask) != 0));
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (!plan->steps[outcomes[i]])
            plan->steps[outcomes[i]] = make_steps((Planner){plan, .outcomes = outcomes[i]});
        steps[i] = plan->steps[outcomes[i]];
    }
}
