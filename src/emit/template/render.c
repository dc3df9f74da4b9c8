#include "base/escape.h"
#include "base/limits.h"
#include "base/number.h"
#include "emit/template/row_plan.h"

/* Sections inside sections multiply, so a short template could run for ever without these. */
enum { MAX_STEPS = 1 << 28, MAX_BYTES = 1 << 30 };

enum { DRAINED_BYTES = 256 << 10 }; /* stays in the processor's cache */

/* A value or a struct's member, left where it is. */
typedef struct {
    ValueKind kind;
    const void *data; /* the Value itself for an object or a list */
} Datum;

/* One level of the context stack: a struct if it has `fields`. */
typedef struct Context {
    const struct Context *outer;
    const BoundField *fields;
    Datum datum;
} Context;

/* The digits that the latest line numbers start with. */
typedef struct {
    uint32_t first; /* of the hundred numbers that share them; it is not 0 */
    uint32_t size;
    char digits[U64_DIGITS];
} Hundreds;

struct Renderer {
    const TemplateSet *set;
    Map plans; /* by shape and section: 1 + an index into the next */
    VECTOR(RowPlan *) all_plans;
    Arena arena; /* of the plans */

    const Rendering *rendering;
    Buffer *out;
    Error *error;
    const Template *template, *content;
    Buffer indents; /* the present indentation is what follows `indent_start` */
    size_t indent_start;
    size_t steps, depth, size_limit;
    Hundreds hundreds;
};

Renderer *renderer_new(const TemplateSet *set) {
    Renderer *renderer = allocate_zeroed(1, sizeof *renderer);
    renderer->set = set;
    renderer->hundreds = (Hundreds){100, 1, "1"};
    return renderer;
}

void renderer_free(Renderer *renderer) {
    if (!renderer)
        return;
    VECTOR_FREE(&renderer->all_plans);
    map_free(&renderer->plans);
    arena_free(&renderer->arena);
    buffer_free(&renderer->indents);
    free(renderer);
}

/* By key. */
static const BoundField *bind_shape(Renderer *renderer, const Shape *shape) {
    static const ValueKind kinds[] = {
        [FIELD_TEXT] = KIND_TEXT,       [FIELD_FLAG] = KIND_FLAG,   [FIELD_LINE] = KIND_LINE,
        [FIELD_NUMBER] = KIND_NUMBER,   [FIELD_COUNT] = KIND_COUNT, [FIELD_STRUCTS] = KIND_STRUCTS,
        [FIELD_VALUE] = KIND_REFERENCE, [FIELD_WORD] = KIND_TEXT,   [FIELD_MARKUP] = KIND_TEXT,
    };
    BoundField *fields = ARENA_NEW(&renderer->arena, BoundField, renderer->set->keys.count);
    for (size_t i = 0; i < shape->field_count; i++) {
        size_t key = template_key(renderer->set, shape->fields[i].key);
        if (key != MAP_ABSENT)
            fields[key] = (BoundField){kinds[shape->fields[i].type],
                                       (uint32_t)shape->fields[i].offset, shape->fields[i].type};
    }
    return fields;
}

static inline Datum datum_of(const Value *value) {
    if (!value)
        return (Datum){KIND_NOTHING, NULL};
    bool container = value->kind == KIND_OBJECT || value->kind == KIND_LIST;
    return (Datum){value->kind, container ? (const void *)value : &value->text};
}

static inline Datum read_field(BoundField field, const Context *context) {
    const void *member = (const char *)context->datum.data + field.offset;
    return field.kind == KIND_REFERENCE ? datum_of(*(const Value *const *)member)
                                        : (Datum){field.kind, member};
}

static const Member *find_member(const Renderer *renderer, Datum datum, uint32_t key) {
    return datum.kind == KIND_OBJECT
               ? value_member(datum.data, renderer->set->keys.items[key].word->text)
               : NULL;
}

static Datum look_up_key(const Renderer *renderer, uint32_t key, const Context *context) {
    for (const Member *member; context; context = context->outer) {
        if (context->fields && context->fields[key].kind != KIND_NOTHING)
            return read_field(context->fields[key], context);
        if ((member = find_member(renderer, context->datum, key)) != NULL)
            return datum_of(member->value);
    }
    return datum_of(NULL);
}

static Datum look_up(const Renderer *renderer, const Op *op, const Context *context) {
    if (op->key_count == 0)
        return context->datum;
    Datum found = look_up_key(renderer, op->keys[0], context);
    for (uint32_t part = 1; part < op->key_count; part++) {
        const Member *member = find_member(renderer, found, op->keys[part]);
        found = datum_of(member ? member->value : NULL);
    }
    return found;
}

static inline bool is_true(Datum datum) {
    if (datum.kind == KIND_STRUCTS)
        return ((const Structs *)datum.data)->count > 0;
    if (datum.kind == KIND_FLAG)
        return *(const bool *)datum.data;
    if (datum.kind == KIND_NOTHING)
        return false;
    if (datum.kind == KIND_TEXT)
        return ((const Str *)datum.data)->size > 0;
    if (datum.kind == KIND_LINE)
        return *(const uint32_t *)datum.data != 0;
    return datum.kind != KIND_LIST || ((const Value *)datum.data)->first != NULL;
}

static inline void print_datum(Buffer *out, Datum datum, bool escaped) {
    if (datum.kind == KIND_TEXT && escaped)
        escape_markup(out, *(const Str *)datum.data);
    else if (datum.kind == KIND_TEXT)
        buffer_add(out, *(const Str *)datum.data);
    else if (datum.kind == KIND_LINE && is_true(datum))
        buffer_add_u64(out, *(const uint32_t *)datum.data);
    else if (datum.kind == KIND_NUMBER)
        buffer_add_u64(out, *(const uint64_t *)datum.data);
    else if (datum.kind == KIND_COUNT)
        buffer_add_grouped(out, *(const uint64_t *)datum.data);
    else if (datum.kind == KIND_FLAG)
        buffer_add_text(out, is_true(datum) ? "true" : "false");
}

static void print_indented(Renderer *renderer, const Op *op) {
    Str indent = str_drop(buffer_str(&renderer->indents), renderer->indent_start);
    bool at_line_start = op->opens_line;
    for (size_t i = 0; i < op->text.size && renderer->out->size < renderer->size_limit; i++) {
        if (at_line_start)
            buffer_add(renderer->out, indent);
        buffer_add_byte(renderer->out, op->text.data[i]);
        at_line_start = op->text.data[i] == '\n';
    }
    if (at_line_start && !op->standalone)
        buffer_add(renderer->out, indent);
}

static bool run(Renderer *renderer, const Op *op, const Context *context);
static bool run_tag(Renderer *renderer, const Op *op, const Context *context);

static inline bool is_indented(const Renderer *renderer) {
    return renderer->indents.size > renderer->indent_start;
}

/* Whether one more body may be run on behalf of the tag `op`. */
static inline bool take_step(Renderer *renderer, const Op *op) {
    if (renderer->depth >= 2 * LIMIT_NESTING)
        return FAIL(renderer->error,
                    "%s:%u: partials and sections nest deeper than the limit of %d",
                    renderer->template->origin, op->line, 2 * LIMIT_NESTING);
    if (++renderer->steps > MAX_STEPS || renderer->out->size >= renderer->size_limit)
        return FAIL(renderer->error, "%s:%u: a page passes the limit of %d steps or %d bytes",
                    renderer->template->origin, op->line, MAX_STEPS, MAX_BYTES);
    return true;
}

/* Runs the operations from `body` on, on behalf of the tag `op`. */
static bool enter(Renderer *renderer, const Op *op, const Op *body, const Context *context) {
    if (!take_step(renderer, op))
        return false;
    renderer->depth++;
    bool ok = run(renderer, body, context);
    renderer->depth--;
    return ok;
}

static bool run_unplanned(Renderer *renderer, const Step *step, const Context *context) {
    const Template *caller = renderer->template;
    renderer->template = step->template;
    renderer->depth++;
    bool ok = run_tag(renderer, step->op, context);
    renderer->depth--;
    renderer->template = caller;
    return ok;
}

static inline char *put_line_number(char *out, uint32_t number, Hundreds *hundreds) {
    if (__builtin_expect(number - hundreds->first >= 100, 0)) {
        if (number < 100)
            return number == 0 ? out : put_u64(out, number);
        hundreds->first = number - number % 100;
        hundreds->size = (uint32_t)(put_u64(hundreds->digits, number / 100) - hundreds->digits);
    }
    uint32_t rest = number - hundreds->first, tens = rest * 103 >> 10;
    memcpy(out, hundreds->digits, 8);
    out += hundreds->size;
    out[0] = (char)('0' + tens);
    out[1] = (char)('0' + rest - 10 * tens);
    return out + 2;
}

/* Takes the steps that are sure of their room, and returns the first that is not. */
static inline const Step *run_short_steps(Renderer *renderer, const Step *step, const char *row) {
    Buffer *out = renderer->out;
    char *next = buffer_reserve(out, step->room), *limit = out->data + out->capacity;
    for (;; step++) {
        const void *member = row + step->offset;
        const Str *text = member;
        StepKind kind = step->kind;
        next = put_padded(next, step->text);
        if (kind == STEP_LINE)
            next = put_line_number(next, *(const uint32_t *)member, &renderer->hundreds);
        else if (kind == STEP_MARKUP && text->data &&
                 text->size + step->room < (size_t)(limit - next))
            next = put_in_blocks(next, *text, MARKUP_SLACK);
        else if (kind == STEP_WORD && text->data)
            next = put_padded(next, *text);
        else if (kind == STEP_COUNT && *(const uint64_t *)member < 1000)
            next = put_u64(next, *(const uint64_t *)member);
        else
            break;
    }
    out->size = (size_t)(next - out->data);
    return step;
}

static bool run_steps(Renderer *renderer, const Step *step, const Context *context) {
    const char *row = context->datum.data;
    for (; (step = run_short_steps(renderer, step, row))->kind != STEP_END; step++) {
        const void *member = row + step->offset;
        if (step->kind == STEP_COUNT)
            buffer_add_grouped(renderer->out, *(const uint64_t *)member);
        else if (step->kind == STEP_ESCAPED)
            escape_markup(renderer->out, *(const Str *)member);
        else if (step->kind != STEP_OP)
            buffer_add(renderer->out, *(const Str *)member);
        else if (!run_unplanned(renderer, step, context))
            return false;
    }
    return true;
}

static RowPlan *plan_of(Renderer *renderer, const Op *op, const Shape *shape) {
    size_t *known = map_at(&renderer->plans, map_key((uintptr_t)shape, (uintptr_t)op));
    if (*known == 0) {
        RowPlan *plan = ARENA_NEW(&renderer->arena, RowPlan, 1);
        *plan = (RowPlan){renderer->set,    renderer->template,     op, bind_shape(renderer, shape),
                          &renderer->arena, .row_size = shape->size};
        row_plan_prepare(plan);
        VECTOR_PUSH(&renderer->all_plans, plan);
        *known = renderer->all_plans.count;
    }
    return renderer->all_plans.items[*known - 1];
}

static bool drain(Renderer *renderer) {
    const Rendering *rendering = renderer->rendering;
    Str text = buffer_str(renderer->out);
    if (!rendering->drain || text.size >= renderer->size_limit)
        return true;
    renderer->size_limit -= text.size;
    renderer->out->size = 0;
    return rendering->drain(rendering->context, text, renderer->error);
}

static bool run_rows(Renderer *renderer, const Op *op, RowPlan *plan, size_t count,
                     Context *context) {
    const Step *steps[ROW_BATCH];
    const char *row = context->datum.data;
    row_plan_choose(plan, row, count, steps);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++, row += plan->row_size) {
        context->datum.data = row;
        ok = take_step(renderer, op) && run_steps(renderer, steps[i], context);
    }
    return ok;
}

static bool run_structs(Renderer *renderer, const Op *op, const Structs *structs,
                        const Context *outer) {
    const Shape *shape = structs->shape;
    RowPlan *plan = plan_of(renderer, op, shape);
    Context context = {.outer = outer, .fields = plan->fields};
    bool ok = true, indented = is_indented(renderer);
    size_t batch = shape->make || indented ? 1 : ROW_BATCH;
    Arena made = {0};
    for (size_t i = 0; ok && i < structs->count; i += batch) {
        if (shape->make)
            arena_reset(&made);
        context.datum.data = shape->make ? shape->make(structs->items, i, &made)
                                         : (const char *)structs->items + i * shape->size;
        ok = indented ? enter(renderer, op, op + 1, &context)
                      : run_rows(renderer, op, plan, LESSER(batch, structs->count - i), &context);
        ok = ok && (renderer->out->size < DRAINED_BYTES || drain(renderer));
    }
    arena_free(&made);
    return ok;
}

static bool run_section(Renderer *renderer, const Op *op, Datum datum, const Context *outer) {
    if (datum.kind == KIND_STRUCTS)
        return run_structs(renderer, op, datum.data, outer);
    Context context = {.outer = outer, .datum = datum};
    if (datum.kind != KIND_LIST)
        return enter(renderer, op, op + 1, &context);
    bool ok = true;
    const Value *list = datum.data;
    for (const Member *member = list->first; ok && member; member = member->next) {
        context.datum = datum_of(member->value);
        ok = enter(renderer, op, op + 1, &context);
    }
    return ok;
}

static bool run_partial(Renderer *renderer, const Op *op, const Context *context) {
    const Template *caller = renderer->template;
    const Template *partial = op->keys[0] == KEY_CONTENT && renderer->content
                                  ? renderer->content
                                  : &renderer->set->keys.items[op->keys[0]].template;
    if (partial->ops.count == 0)
        return true;
    size_t indent_start = renderer->indent_start, indent_end = renderer->indents.size;
    if (op->standalone)
        buffer_add(&renderer->indents, op->indent);
    else
        renderer->indent_start = indent_end;
    renderer->template = partial;
    bool ok = enter(renderer, partial->ops.items, partial->ops.items, context);
    renderer->template = caller;
    renderer->indent_start = indent_start;
    renderer->indents.size = indent_end;
    return ok;
}

static bool run_tag(Renderer *renderer, const Op *op, const Context *context) {
    if (op->kind == OP_PARTIAL)
        return run_partial(renderer, op, context);
    Datum datum = look_up(renderer, op, context);
    if (op->kind == OP_INVERTED)
        return is_true(datum) || enter(renderer, op, op + 1, context);
    if (op->kind == OP_SECTION)
        return !is_true(datum) || run_section(renderer, op, datum, context);
    print_datum(renderer->out, datum, op->kind == OP_ESCAPED);
    return true;
}

static bool run(Renderer *renderer, const Op *op, const Context *context) {
    for (bool indented = is_indented(renderer);; op += 1 + op->span) {
        if (indented)
            print_indented(renderer, op);
        else if (op->text.size > 0)
            buffer_add_padded(renderer->out, op->text);
        if (op->kind == OP_END)
            return true;
        if (!run_tag(renderer, op, context))
            return false;
    }
}

static bool find_template(const TemplateSet *set, const char *name, const Template **template,
                          Error *error) {
    size_t key = template_key(set, name);
    if (key == MAP_ABSENT || set->keys.items[key].template.ops.count == 0)
        return FAIL(error, "there is no template called \"%s\"", name);
    *template = &set->keys.items[key].template;
    return true;
}

bool template_render(Renderer *renderer, Rendering rendering, Buffer *out, Error *error) {
    renderer->content = NULL;
    if (!find_template(renderer->set, rendering.template, &renderer->template, error) ||
        (rendering.content &&
         !find_template(renderer->set, rendering.content, &renderer->content, error)))
        return false;
    renderer->rendering = &rendering;
    renderer->out = out;
    renderer->error = error;
    renderer->steps = 0;
    renderer->size_limit = out->size + MAX_BYTES;
    Context outer = {.datum = datum_of(rendering.outer)};
    Context inner = {.outer = &outer, .datum = datum_of(rendering.values)};
    bool ok = run(renderer, renderer->template->ops.items, &inner);
    renderer->rendering = NULL;
    return ok;
}
