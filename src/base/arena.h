/* Memory that is released all at once. A zeroed arena is empty. One thread at a time. */
#ifndef COVLAP_BASE_ARENA_H
#define COVLAP_BASE_ARENA_H

#include "base/buffer.h"
#include "base/vector.h"

typedef struct {
    struct ArenaChunk *chunks;
    char *next;
    size_t left;
} Arena;

/* Zeroed, and aligned for pointers, doubles and 64-bit integers. */
__attribute__((returns_nonnull)) void *arena_allocate(Arena *arena, size_t count, size_t size);
#define ARENA_NEW(arena, Type, count) ((Type *)arena_allocate(arena, count, sizeof(Type)))

/* These results are followed by a NUL. */
Str arena_copy(Arena *arena, Str text);
/* Moves the buffer's contents here, and frees it. */
Str arena_take(Arena *arena, Buffer *text);
Str arena_copy_padded(Arena *arena, Str text); /* see TEXT_SLACK */
Str arena_join(Arena *arena, Str first, Str second);
PRINTF_LIKE(2) Str arena_format(Arena *arena, const char *format, ...);

/* Forgets every allocation, but keeps a chunk for the next ones. */
void arena_reset(Arena *arena);
void arena_free(Arena *arena);

/* One for each thread. */
typedef VECTOR(Arena) Arenas;

void arenas_free(Arenas *arenas);

#endif
