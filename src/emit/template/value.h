/* What templates are filled with: objects, lists and scalars in an arena, and arrays of C structs
 * for the parts of a page that have thousands of rows.
 *
 *     Value *page = value_new_object(arena);
 *     Value *rows = value_set_list(page, "rows");
 *     value_set_text(value_add_object(rows), "name", name);
 *
 * A section is skipped for a missing key, false, empty text and an empty list. Every number shows
 * its section, even 0. Keys are borrowed, text is copied, and a key that is set again is replaced.
 */
#ifndef COVLAP_EMIT_TEMPLATE_VALUE_H
#define COVLAP_EMIT_TEMPLATE_VALUE_H

#include "base/arena.h"

typedef struct Value Value;

Value *value_new_object(Arena *arena);
Value *value_new_list(Arena *arena);
Value *value_new_text(Arena *arena, Str text);
Value *value_new_flag(Arena *arena, bool truth);
Arena *value_arena(const Value *container);

/* `value` is borrowed, and may be in several places at once. NULL counts as false. */
void value_set(Value *object, const char *key, const Value *value);
void value_add(Value *list, const Value *value);

/* Each returns the new, empty child. */
Value *value_set_object(Value *object, const char *key);
Value *value_set_list(Value *object, const char *key);
Value *value_add_object(Value *list);

void value_set_text(Value *object, const char *key, Str text);
PRINTF_LIKE(3) void value_set_format(Value *object, const char *key, const char *format, ...);
void value_set_flag(Value *object, const char *key, bool truth);
void value_set_number(Value *object, const char *key, uint64_t number); /* 41000 */
void value_set_count(Value *object, const char *key, uint64_t count);   /* 41,000 */
void value_set_real(Value *object, const char *key, double real, int decimals);
/* Without the % sign. It reads 0 or 100 only when it is exactly that. */
void value_set_percent(Value *object, const char *key, double percent, int decimals);

enum { MARKUP_SLACK = 96 };

/* How a struct's member is shown. */
typedef enum {
    FIELD_TEXT,    /* Str */
    FIELD_WORD,    /* a short Str with nothing to escape; TEXT_SLACK bytes can be read from it */
    FIELD_MARKUP,  /* Str that can be read MARKUP_SLACK bytes past its end */
    FIELD_FLAG,    /* bool */
    FIELD_LINE,    /* uint32_t, plain; 0 skips a section and shows as nothing */
    FIELD_NUMBER,  /* uint64_t, plain */
    FIELD_COUNT,   /* uint64_t, with thousands separators */
    FIELD_STRUCTS, /* Structs */
    FIELD_VALUE,   /* const Value *, which may be NULL */
} FieldType;

typedef struct {
    const char *key;
    FieldType type;
    size_t offset;
} Field;

/* A static description of a struct. Its keys are matched to a template's once, not for each row. */
typedef struct {
    size_t size;
    const Field *fields;
    size_t field_count;
    /* If not NULL, a list's `items` is only a context for this, which makes an item in the arena
     * each time that it is shown. So a long page never has all of them at once. */
    const void *(*make)(const void *context, size_t index, Arena *arena);
} Shape;

/* static const Field row_fields[] = {FIELD(Row, name, FIELD_TEXT), ...};
 * static const Shape row_shape = SHAPE(Row, row_fields); */
#define FIELD(Type, member, type)                                                                  \
    { #member, type, offsetof(Type, member) }
#define SHAPE(Type, fields)                                                                        \
    { sizeof(Type), fields, COUNT_OF(fields), NULL }

/* A list. The items, and all that they point to, are borrowed. A zeroed one is empty. */
typedef struct {
    const Shape *shape;
    const void *items;
    size_t count;
} Structs;

void value_set_structs(Value *object, const char *key, Structs structs);

#endif
