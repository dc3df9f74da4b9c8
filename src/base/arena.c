#include "base/arena.h"

#include "base/number.h"

enum { ALIGNMENT = 8, FIRST_CHUNK = 1 << 10, LARGEST_CHUNK = 256 << 10 };

typedef struct ArenaChunk {
    struct ArenaChunk *older;
    uint64_t size;
    uint64_t bytes[];
} ArenaChunk;

static void use_chunk(Arena *arena, ArenaChunk *chunk) {
    *arena = (Arena){.chunks = chunk, .next = (char *)chunk->bytes, .left = chunk->size};
}

static void *take(Arena *arena, size_t bytes) {
    bytes = (bytes + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (arena->chunks == NULL || bytes > arena->left) {
        size_t usual = arena->chunks ? LESSER(arena->chunks->size * 2, LARGEST_CHUNK) : FIRST_CHUNK;
        size_t size = GREATER(usual, bytes);
        ArenaChunk *chunk = allocate(sizeof *chunk + size, 1);
        chunk->older = arena->chunks;
        chunk->size = size;
        use_chunk(arena, chunk);
    }
    void *block = arena->next;
    arena->next += bytes;
    arena->left -= bytes;
    return block;
}

void *arena_allocate(Arena *arena, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        out_of_memory();
    return memset(take(arena, bytes), 0, bytes);
}

static char *copy_with_room(Arena *arena, Str text, size_t room) {
    char *copy = take(arena, text.size + room);
    if (text.size > 0)
        memcpy(copy, text.data, text.size);
    copy[text.size] = '\0';
    return copy;
}

Str arena_copy(Arena *arena, Str text) {
    return (Str){copy_with_room(arena, text, 1), text.size};
}

Str arena_copy_padded(Arena *arena, Str text) {
    return (Str){copy_with_room(arena, text, TEXT_SLACK), text.size};
}

Str arena_join(Arena *arena, Str first, Str second) {
    char *joined = copy_with_room(arena, first, second.size + 1);
    if (second.size > 0)
        memcpy(joined + first.size, second.data, second.size);
    joined[first.size + second.size] = '\0';
    return (Str){joined, first.size + second.size};
}

Str arena_take(Arena *arena, Buffer *text) {
    Str copy = arena_copy(arena, buffer_str(text));
    buffer_free(text);
    return copy;
}

Str arena_format(Arena *arena, const char *format, ...) {
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    return arena_take(arena, &text);
}

static void free_chunks(ArenaChunk *chunk) {
    while (chunk != NULL) {
        ArenaChunk *older = chunk->older;
        free(chunk);
        chunk = older;
    }
}

void arena_reset(Arena *arena) {
    if (arena->chunks != NULL) {
        free_chunks(arena->chunks->older);
        arena->chunks->older = NULL;
        use_chunk(arena, arena->chunks);
    }
}

void arena_free(Arena *arena) {
    free_chunks(arena->chunks);
    *arena = (Arena){0};
}

void arenas_free(Arenas *arenas) {
    VECTOR_EACH (Arena, arena, arenas)
        arena_free(arena);
    VECTOR_FREE(arenas);
}
