/* Compiled templates: what compile.c makes and render.c runs. */
#ifndef COVLAP_EMIT_TEMPLATE_PROGRAM_H
#define COVLAP_EMIT_TEMPLATE_PROGRAM_H

#include "base/map.h"
#include "base/name.h"
#include "base/vector.h"
#include "emit/template/template.h"

typedef enum {
    OP_END, /* of a section, or of the template */
    OP_ESCAPED,
    OP_RAW,
    OP_SECTION,
    OP_INVERTED,
    OP_PARTIAL,
} OpKind;

/* Some literal text, padded, then one tag. */
typedef struct {
    Str text;
    OpKind kind;
    uint32_t line;
    uint32_t span;        /* of a section: how many operations later its OP_END comes */
    uint32_t key_count;   /* 0 for the implicit iterator */
    uint32_t sole_key;    /* KEY_NONE unless there is exactly one */
    const uint32_t *keys; /* the parts of a dotted name, or a partial's whole name */
    Str indent;           /* of a standalone partial */
    bool needs_own_value; /* of a section: it holds {{.}}, or a partial that might */
    bool opens_line;      /* the text starts a line of the template */
    bool standalone;      /* the tag leaves nothing of its own line */
} Op;

typedef struct {
    const char *origin;
    VECTOR(Op) ops; /* empty if no template has the name */
} Template;

/* Every word in a tag is a key, and is known by its index. */
typedef struct {
    const Name *word;
    Template template;
} Key;

enum { KEY_NONE, KEY_CONTENT };

struct TemplateSet {
    Arena arena;
    NamePool *words;
    Map by_word;
    VECTOR(Key) keys;
};

/* MAP_ABSENT if no tag and no template has the word. */
size_t template_key(const TemplateSet *set, const char *word);

#endif
