#include "base/escape.h"
#include "base/limits.h"
#include "emit/template/program.h"
#include "emit/template/value_layout.h"

/* Sections inside sections multiply, so a short template could run for ever without these. */
enum { MOST_STEPS = 1 << 28, MOST_BYTES = 1 << 30 };

/* For each key, the field of one shape that it names, or NULL. */
typedef const Field **Binding;

/* One level of the context stack: a value, or else a struct. */
typedef struct Context {
    const struct Context *outer;
    const Value *value;
    Binding fields;
    const char *item;
} Context;

struct Renderer {
    const TemplateSet *set;
    Map by_shape;
    VECTOR(Binding) bindings;

    Buffer *out;
    Error *error;
    const Template *template, *content;
    Buffer indents; /* the present indentation is what follows `indent_start` */
    size_t indent_start;
    size_t steps, depth, size_limit;
};

static const Value nothing = {.kind = KIND_NOTHING};

Renderer *renderer_new(const TemplateSet *set) {
    Renderer *renderer = allocate_zeroed(1, sizeof *renderer);
    renderer->set = set;
    return renderer;
}

void renderer_free(Renderer *renderer) {
    if (!renderer)
        return;
    VECTOR_EACH (Binding, binding, &renderer->bindings)
        free(*binding);
    VECTOR_FREE(&renderer->bindings);
    map_free(&renderer->by_shape);
    buffer_free(&renderer->indents);
    free(renderer);
}

static Binding bind_shape(Renderer *renderer, const Shape *shape) {
    size_t index = map_index(&renderer->by_shape, (uintptr_t)shape, renderer->bindings.count);
    if (index < renderer->bindings.count)
        return renderer->bindings.items[index];
    Binding binding = allocate_zeroed(renderer->set->keys.count, sizeof *binding);
    for (size_t i = 0; i < shape->field_count; i++) {
        size_t key = template_key(renderer->set, shape->fields[i].key);
        if (key != MAP_ABSENT)
            binding[key] = &shape->fields[i];
    }
    VECTOR_PUSH(&renderer->bindings, binding);
    return binding;
}

/* The result may be `scratch`. */
static inline const Value *read_field(const Field *field, const char *item, Value *scratch) {
    const void *member = item + field->offset;
    switch (field->type) {
    case FIELD_TEXT:
        scratch->kind = KIND_TEXT;
        scratch->text = *(const Str *)member;
        return scratch;
    case FIELD_FLAG:
        scratch->kind = KIND_FLAG;
        scratch->truth = *(const bool *)member;
        return scratch;
    case FIELD_LINE:
        scratch->number = *(const uint32_t *)member;
        scratch->kind = scratch->number ? KIND_NUMBER : KIND_NOTHING;
        return scratch;
    case FIELD_NUMBER:
    case FIELD_COUNT:
        scratch->kind = field->type == FIELD_COUNT ? KIND_COUNT : KIND_NUMBER;
        scratch->number = *(const uint64_t *)member;
        return scratch;
    case FIELD_STRUCTS:
        scratch->kind = KIND_STRUCTS;
        scratch->structs = *(const Structs *)member;
        return scratch;
    case FIELD_VALUE:
        break;
    }
    const Value *value = *(const Value *const *)member;
    return value ? value : &nothing;
}

static const Value *find_member(const Renderer *renderer, const Value *value, uint32_t key) {
    if (!value || value->kind != KIND_OBJECT)
        return NULL;
    const Member *member = value_member(value, renderer->set->keys.items[key].word->text);
    return member ? member->value : NULL;
}

static inline const Value *look_up(const Renderer *renderer, const Op *op, const Context *context,
                                   Value *scratch) {
    if (op->key_count == 0)
        return context->value ? context->value : &nothing;
    const Value *found = NULL;
    for (uint32_t key = op->keys[0]; context && !found; context = context->outer) {
        if (!context->fields)
            found = find_member(renderer, context->value, key);
        else if (context->fields[key])
            found = read_field(context->fields[key], context->item, scratch);
    }
    for (uint32_t part = 1; part < op->key_count; part++)
        found = find_member(renderer, found, op->keys[part]);
    return found ? found : &nothing;
}

static inline bool is_true(const Value *value) {
    switch (value->kind) {
    case KIND_NOTHING:
        return false;
    case KIND_FLAG:
        return value->truth;
    case KIND_TEXT:
        return value->text.size > 0;
    case KIND_LIST:
        return value->first != NULL;
    case KIND_STRUCTS:
        return value->structs.count > 0;
    default:
        return true;
    }
}

static inline void print_value(Buffer *out, const Value *value, bool escaped) {
    if (value->kind == KIND_TEXT && escaped)
        escape_markup(out, value->text);
    else if (value->kind == KIND_TEXT)
        buffer_add(out, value->text);
    else if (value->kind == KIND_NUMBER)
        buffer_add_u64(out, value->number);
    else if (value->kind == KIND_COUNT)
        buffer_add_grouped(out, value->number);
    else if (value->kind == KIND_FLAG)
        buffer_add_text(out, value->truth ? "true" : "false");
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

static inline void print_text(Buffer *out, Str text) {
    if (text.size > TEXT_SLACK) {
        buffer_add(out, text);
    } else {
        memcpy(buffer_reserve(out, TEXT_SLACK), text.data, TEXT_SLACK);
        out->size += text.size;
    }
}

static bool run(Renderer *renderer, const Op *op, const Context *context);

/* Runs the operations from `body` on, on behalf of the tag `op`. */
static inline bool enter(Renderer *renderer, const Op *op, const Op *body, const Context *context) {
    const char *origin = renderer->template->origin;
    if (renderer->depth == 2 * LIMIT_NESTING)
        return FAIL(renderer->error,
                    "%s:%u: partials and sections nest deeper than the limit of %d", origin,
                    op->line, 2 * LIMIT_NESTING);
    if (++renderer->steps > MOST_STEPS || renderer->out->size >= renderer->size_limit)
        return FAIL(renderer->error, "%s:%u: a page passes the limit of %d steps or %d bytes",
                    origin, op->line, MOST_STEPS, MOST_BYTES);
    renderer->depth++;
    bool ok = run(renderer, body, context);
    renderer->depth--;
    return ok;
}

static bool run_section(Renderer *renderer, const Op *op, const Value *value,
                        const Context *outer) {
    Context context = {.outer = outer, .value = value};
    bool ok = true;
    if (value->kind == KIND_STRUCTS) {
        Structs structs = value->structs;
        context = (Context){.outer = outer, .fields = bind_shape(renderer, structs.shape)};
        for (size_t i = 0; ok && i < structs.count; i++) {
            context.item = (const char *)structs.items + i * structs.shape->size;
            ok = enter(renderer, op, op + 1, &context);
        }
    } else if (value->kind == KIND_LIST) {
        for (const Member *member = value->first; ok && member; member = member->next) {
            context.value = member->value;
            ok = enter(renderer, op, op + 1, &context);
        }
    } else {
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

static bool run(Renderer *renderer, const Op *op, const Context *context) {
    bool indented = renderer->indents.size > renderer->indent_start;
    for (;; op++) {
        if (indented)
            print_indented(renderer, op);
        else if (op->text.size > 0)
            print_text(renderer->out, op->text);
        if (op->kind == OP_END)
            return true;
        if (op->kind == OP_PARTIAL) {
            if (!run_partial(renderer, op, context))
                return false;
            continue;
        }
        Value scratch;
        const Value *value = look_up(renderer, op, context, &scratch);
        if (op->kind == OP_ESCAPED || op->kind == OP_RAW) {
            print_value(renderer->out, value, op->kind == OP_ESCAPED);
            continue;
        }
        if (is_true(value) == (op->kind == OP_SECTION) &&
            !(op->kind == OP_SECTION ? run_section(renderer, op, value, context)
                                     : enter(renderer, op, op + 1, context)))
            return false;
        op += op->span;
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
    renderer->out = out;
    renderer->error = error;
    renderer->steps = 0;
    renderer->size_limit = out->size + MOST_BYTES;
    Context outer = {.value = rendering.outer};
    Context inner = {.outer = &outer, .value = rendering.values};
    return run(renderer, renderer->template->ops.items, &inner);
}
