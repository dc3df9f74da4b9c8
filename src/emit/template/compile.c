#include "base/limits.h"
#include "emit/template/program.h"

typedef struct {
    char sigil; /* 0 for a plain variable */
    Str name;
    uint32_t line;
    bool standalone;
    Str indent;
} Tag;

typedef struct {
    size_t op;
    Str name;
} OpenSection;

typedef struct {
    TemplateSet *set;
    Error *error;
    Template template;
    Str rest;
    uint32_t line; /* of the start of `rest` */
    bool at_line_start;
    Str opener, closer;
    Buffer text; /* since the last operation */
    bool text_opens_line;
    VECTOR(OpenSection) open;
} Compiler;

#define FAIL_AT_TAG(compiler, at, format, ...)                                                     \
    FAIL((compiler)->error, "%s:%u: " format, (compiler)->template.origin, at, __VA_ARGS__)

static uint32_t intern_key(TemplateSet *set, Str text) {
    const Name *word = name_intern(set->words, text);
    size_t index = map_index(&set->by_word, name_key(word), set->keys.count);
    if (index == set->keys.count)
        VECTOR_PUSH(&set->keys, (Key){.word = word});
    return (uint32_t)index;
}

size_t template_key(const TemplateSet *set, const char *word) {
    const Name *name = name_find(set->words, str_from(word));
    return name ? map_get(&set->by_word, name_key(name)) : MAP_ABSENT;
}

TemplateSet *template_set_new(void) {
    TemplateSet *set = allocate_zeroed(1, sizeof *set);
    set->words = name_pool_new();
    intern_key(set, STR(" ")); /* KEY_NONE, which no tag can name */
    intern_key(set, STR("content"));
    return set;
}

void template_set_free(TemplateSet *set) {
    if (!set)
        return;
    VECTOR_EACH (Key, key, &set->keys)
        VECTOR_FREE(&key->template.ops);
    VECTOR_FREE(&set->keys);
    map_free(&set->by_word);
    name_pool_free(set->words);
    arena_free(&set->arena);
    free(set);
}

static Str consume(Compiler *compiler, size_t size) {
    Str taken = str_take(compiler->rest, size);
    compiler->line += (uint32_t)str_count_byte(taken, '\n');
    compiler->rest = str_drop(compiler->rest, size);
    return taken;
}

static bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

/* Reads the tag at the start of the rest. */
static bool read_tag(Compiler *compiler, Tag *tag) {
    *tag = (Tag){.line = compiler->line};
    consume(compiler, compiler->opener.size);
    while (compiler->rest.size > 0 && is_blank(compiler->rest.data[0]))
        consume(compiler, 1);
    if (compiler->rest.size > 0 && compiler->rest.data[0] &&
        strchr("#^/>!={&", compiler->rest.data[0]))
        tag->sigil = consume(compiler, 1).data[0];

    const char *mate = tag->sigil == '{' ? "}" : tag->sigil == '=' ? "=" : "";
    Buffer ending = {0};
    buffer_add_text(&ending, mate);
    buffer_add(&ending, compiler->closer);
    size_t end = str_find(compiler->rest, buffer_str(&ending));
    size_t ending_size = ending.size;
    buffer_free(&ending);
    if (end == STR_NOT_FOUND)
        return FAIL_AT_TAG(compiler, tag->line, "a tag is not closed with %s%.*s", mate,
                           STR_SHOWN(compiler->closer));
    tag->name = str_trim(consume(compiler, end));
    consume(compiler, ending_size);
    return true;
}

/* A tag that prints nothing itself, alone on its line, takes the whole line with it. */
static void strip_standalone(Compiler *compiler, Tag *tag, Str *before) {
    if (tag->sigil == 0 || tag->sigil == '{' || tag->sigil == '&')
        return;
    size_t kept = before->size;
    while (kept > 0 && is_blank(before->data[kept - 1]))
        kept--;
    if (kept == 0 ? !compiler->at_line_start : before->data[kept - 1] != '\n')
        return;
    Str after = compiler->rest;
    while (after.size > 0 && is_blank(after.data[0]))
        after = str_drop(after, 1);
    if (after.size > 0 && !str_strip_prefix(&after, STR("\n")) &&
        !str_strip_prefix(&after, STR("\r\n")))
        return;
    consume(compiler, compiler->rest.size - after.size);
    tag->standalone = true;
    tag->indent = str_drop(*before, kept);
    before->size = kept;
}

static Op *add_op(Compiler *compiler, OpKind kind, const Tag *tag) {
    Str text = arena_copy_padded(&compiler->set->arena, buffer_str(&compiler->text));
    VECTOR_PUSH(&compiler->template.ops, (Op){.text = text,
                                              .kind = kind,
                                              .line = tag->line,
                                              .opens_line = compiler->text_opens_line,
                                              .standalone = tag->standalone});
    compiler->text.size = 0;
    compiler->text_opens_line = tag->standalone;
    return &VECTOR_LAST(&compiler->template.ops);
}

static bool has_space(Str text) {
    for (size_t i = 0; i < text.size; i++)
        if (is_space(text.data[i]))
            return true;
    return false;
}

static bool add_named_op(Compiler *compiler, OpKind kind, const Tag *tag) {
    if (tag->name.size == 0 || has_space(tag->name))
        return FAIL_AT_TAG(compiler, tag->line, "a tag needs one name, but has \"%.*s\"",
                           STR_SHOWN(tag->name));
    TemplateSet *set = compiler->set;
    Op *op = add_op(compiler, kind, tag);
    uint32_t *keys = ARENA_NEW(&set->arena, uint32_t, str_count_byte(tag->name, '.') + 1);
    op->keys = keys;
    if (kind == OP_PARTIAL) {
        keys[op->key_count++] = intern_key(set, tag->name);
        op->indent = arena_copy(&set->arena, tag->indent);
    } else if (!str_equal(tag->name, STR("."))) {
        for (Str rest = tag->name, part; str_next_field(&rest, '.', &part);)
            keys[op->key_count++] = intern_key(set, part);
    }
    for (size_t i = 0; (kind == OP_PARTIAL || op->key_count == 0) && i < compiler->open.count; i++)
        if (&compiler->template.ops.items[compiler->open.items[i].op] != op)
            compiler->template.ops.items[compiler->open.items[i].op].needs_own_value = true;
    op->sole_key = op->key_count == 1 ? keys[0] : KEY_NONE;
    return true;
}

static bool open_section(Compiler *compiler, OpKind kind, const Tag *tag) {
    if (compiler->open.count == LIMIT_NESTING)
        return FAIL_AT_TAG(compiler, tag->line, "sections nest deeper than the limit of %d",
                           LIMIT_NESTING);
    OpenSection section = {compiler->template.ops.count, tag->name};
    VECTOR_PUSH(&compiler->open, section);
    return add_named_op(compiler, kind, tag);
}

static bool close_section(Compiler *compiler, const Tag *tag) {
    if (compiler->open.count == 0)
        return FAIL_AT_TAG(compiler, tag->line, "section \"%.*s\" is closed but was never opened",
                           STR_SHOWN(tag->name));
    OpenSection section = compiler->open.items[--compiler->open.count];
    Op *opening = &compiler->template.ops.items[section.op];
    if (!str_equal(section.name, tag->name))
        return FAIL_AT_TAG(compiler, tag->line,
                           "section \"%.*s\" is closed while \"%.*s\" of line %u is still open",
                           STR_SHOWN(tag->name), STR_SHOWN(section.name), opening->line);
    opening->span = (uint32_t)(compiler->template.ops.count - section.op);
    add_op(compiler, OP_END, tag);
    return true;
}

static bool set_delimiters(Compiler *compiler, const Tag *tag) {
    size_t size = 0;
    while (size < tag->name.size && !is_space(tag->name.data[size]))
        size++;
    compiler->opener = str_take(tag->name, size);
    compiler->closer = str_trim(str_drop(tag->name, size));
    if (compiler->closer.size == 0 || has_space(compiler->closer))
        return FAIL_AT_TAG(compiler, tag->line, "\"%.*s\" is not a pair of delimiters",
                           STR_SHOWN(tag->name));
    return true;
}

static bool compile_tag(Compiler *compiler, const Tag *tag) {
    switch (tag->sigil) {
    case '!':
        return true;
    case '=':
        return set_delimiters(compiler, tag);
    case '#':
        return open_section(compiler, OP_SECTION, tag);
    case '^':
        return open_section(compiler, OP_INVERTED, tag);
    case '/':
        return close_section(compiler, tag);
    case '>':
        return add_named_op(compiler, OP_PARTIAL, tag);
    default:
        return add_named_op(compiler, tag->sigil ? OP_RAW : OP_ESCAPED, tag);
    }
}

static bool compile_all(Compiler *compiler) {
    for (size_t at; (at = str_find(compiler->rest, compiler->opener)) != STR_NOT_FOUND;) {
        Str before = consume(compiler, at);
        Tag tag;
        if (!read_tag(compiler, &tag))
            return false;
        strip_standalone(compiler, &tag, &before);
        compiler->at_line_start = tag.standalone;
        buffer_add(&compiler->text, before);
        if (!compile_tag(compiler, &tag))
            return false;
    }
    if (compiler->open.count > 0) {
        OpenSection section = VECTOR_LAST(&compiler->open);
        return FAIL_AT_TAG(compiler, compiler->template.ops.items[section.op].line,
                           "section \"%.*s\" is never closed", STR_SHOWN(section.name));
    }
    buffer_add(&compiler->text, compiler->rest);
    add_op(compiler, OP_END, &(Tag){.line = compiler->line, .standalone = true});
    return true;
}

bool template_compile(TemplateSet *set, const char *name, const char *origin, Str text,
                      Error *error) {
    Compiler compiler = {
        .set = set,
        .error = error,
        .template.origin = arena_copy(&set->arena, str_from(origin)).data,
        .rest = text,
        .line = 1,
        .at_line_start = true,
        .opener = STR("{{"),
        .closer = STR("}}"),
        .text_opens_line = true,
    };
    bool ok = compile_all(&compiler);
    buffer_free(&compiler.text);
    VECTOR_FREE(&compiler.open);
    if (!ok) {
        VECTOR_FREE(&compiler.template.ops);
        return false;
    }
    uint32_t key = intern_key(set, str_from(name));
    VECTOR_FREE(&set->keys.items[key].template.ops);
    set->keys.items[key].template = compiler.template;
    return true;
}

bool template_check_partials(const TemplateSet *set, Error *error) {
    VECTOR_EACH (const Key, key, &set->keys) {
        VECTOR_EACH (const Op, op, &key->template.ops) {
            if (op->kind != OP_PARTIAL || op->keys[0] == KEY_CONTENT)
                continue;
            const Key *partial = &set->keys.items[op->keys[0]];
            if (partial->template.ops.count == 0)
                return FAIL(error, "%s:%u: there is no template called \"%.*s\"",
                            key->template.origin, op->line, STR_SHOWN(name_str(partial->word)));
        }
    }
    return true;
}
