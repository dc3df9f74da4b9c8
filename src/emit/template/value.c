#include "base/buffer.h"
#include "emit/template/value_layout.h"

static const Value yes = {.kind = KIND_FLAG, .truth = true};
static const Value no = {.kind = KIND_FLAG, .truth = false};
static const Value nothing = {.kind = KIND_NOTHING};

static Value *place(Arena *arena, Value value) {
    Value *placed = ARENA_NEW(arena, Value, 1);
    *placed = value;
    return placed;
}

Value *value_new_object(Arena *arena) {
    return place(arena, (Value){.kind = KIND_OBJECT, .arena = arena});
}

Value *value_new_list(Arena *arena) {
    return place(arena, (Value){.kind = KIND_LIST, .arena = arena});
}

Value *value_new_text(Arena *arena, Str text) {
    return place(arena, (Value){.kind = KIND_TEXT, .text = arena_copy(arena, text)});
}

Value *value_new_flag(Arena *arena, bool truth) {
    return place(arena, truth ? yes : no);
}

Arena *value_arena(const Value *container) {
    return container->arena;
}

Member *value_member(const Value *object, const char *key) {
    for (Member *member = object->first; member; member = member->next)
        if (member->key[0] == key[0] && strcmp(member->key, key) == 0)
            return member;
    return NULL;
}

static Member *append(Value *container, const char *key) {
    Member *member = ARENA_NEW(container->arena, Member, 1);
    member->key = key;
    *(container->last ? &container->last->next : &container->first) = member;
    container->last = member;
    return member;
}

void value_set(Value *object, const char *key, const Value *value) {
    Member *member = value_member(object, key);
    (member ? member : append(object, key))->value = value ? value : &nothing;
}

void value_add(Value *list, const Value *value) {
    append(list, NULL)->value = value ? value : &nothing;
}

Value *value_set_object(Value *object, const char *key) {
    Value *child = value_new_object(object->arena);
    value_set(object, key, child);
    return child;
}

Value *value_set_list(Value *object, const char *key) {
    Value *child = value_new_list(object->arena);
    value_set(object, key, child);
    return child;
}

Value *value_add_object(Value *list) {
    Value *child = value_new_object(list->arena);
    value_add(list, child);
    return child;
}

void value_set_text(Value *object, const char *key, Str text) {
    value_set(object, key, value_new_text(object->arena, text));
}

static void set_and_free(Value *object, const char *key, Buffer *text) {
    value_set_text(object, key, buffer_str(text));
    buffer_free(text);
}

void value_set_format(Value *object, const char *key, const char *format, ...) {
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    set_and_free(object, key, &text);
}

void value_set_flag(Value *object, const char *key, bool truth) {
    value_set(object, key, truth ? &yes : &no);
}

void value_set_number(Value *object, const char *key, uint64_t number) {
    value_set(object, key, place(object->arena, (Value){.kind = KIND_NUMBER, .number = number}));
}

void value_set_count(Value *object, const char *key, uint64_t count) {
    value_set(object, key, place(object->arena, (Value){.kind = KIND_COUNT, .number = count}));
}

void value_set_real(Value *object, const char *key, double real, int decimals) {
    value_set_format(object, key, "%.*f", decimals, real);
}

void value_set_percent(Value *object, const char *key, double percent, int decimals) {
    Buffer text = {0};
    buffer_add_percent(&text, percent, decimals);
    set_and_free(object, key, &text);
}

void value_set_structs(Value *object, const char *key, Structs structs) {
    value_set(object, key, place(object->arena, (Value){.kind = KIND_STRUCTS, .structs = structs}));
}
