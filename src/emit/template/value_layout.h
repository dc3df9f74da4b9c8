/* The inside of a Value, for the renderer. */
#ifndef COVLAP_EMIT_TEMPLATE_VALUE_LAYOUT_H
#define COVLAP_EMIT_TEMPLATE_VALUE_LAYOUT_H

#include "emit/template/value.h"

typedef enum {
    KIND_NOTHING,
    KIND_FLAG,
    KIND_TEXT,
    KIND_NUMBER,
    KIND_COUNT,
    KIND_OBJECT,
    KIND_LIST,
    KIND_STRUCTS,
    KIND_LINE,      /* these two only in structs: FIELD_LINE */
    KIND_REFERENCE, /* FIELD_VALUE */
} ValueKind;

typedef struct Member {
    struct Member *next;
    const char *key; /* NULL in a list */
    const Value *value;
} Member;

struct Value {
    ValueKind kind;
    union {
        bool truth;
        Str text;
        uint64_t number;
        Structs structs;
        struct {
            Arena *arena;
            Member *first, *last;
        };
    };
};

/* NULL if the object has no such key. */
Member *value_member(const Value *object, const char *key);

#endif
