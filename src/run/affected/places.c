#include "run/affected/places.h"

#include "base/file.h"
#include "base/path.h"

#define BUILD_WORD "<build>"

Str portable_path(const Places *places, Str absolute, Arena *arena) {
    Str rest = absolute;
    bool in_build = !path_is_within(absolute, places->root, &rest) && places->build.size > 0 &&
                    path_is_within(absolute, places->build, &rest);
    return arena_format(arena, "%s%.*s", in_build ? BUILD_WORD "/" : "", (int)rest.size, rest.data);
}

Str absolute_path(const Places *places, Str portable, Arena *arena) {
    if (str_starts_with(portable, STR("/")))
        return arena_copy(arena, portable);
    Str top = str_strip_prefix(&portable, STR(BUILD_WORD "/")) ? places->build : places->root;
    return arena_format(arena, "%s/%.*s", top.data, (int)portable.size, portable.data);
}

static void add_replaced(Buffer *out, Str text, Str folder, Str word) {
    for (size_t at; folder.size > 1 && (at = str_find(text, folder)) != STR_NOT_FOUND;) {
        buffer_add(out, str_take(text, at));
        buffer_add(out, word);
        text = str_drop(text, at + folder.size);
    }
    buffer_add(out, text);
}

static void add_relocated(Buffer *out, const Places *from, const Places *to, Str text) {
    bool outside = !path_is_within(from->build, from->root, NULL) && from->build.size > 0;
    for (size_t at; outside && (at = str_find(text, from->build)) != STR_NOT_FOUND;) {
        add_replaced(out, str_take(text, at), from->root, to->root);
        buffer_add(out, to->build);
        text = str_drop(text, at + from->build.size);
    }
    add_replaced(out, text, from->root, to->root);
}

void add_portable_text(Buffer *out, const Places *places, Str text) {
    add_relocated(out, places, &(Places){STR("ROOT"), STR("BUILD")}, text);
}

Str relocated_text(const Places *from, const Places *to, Str text, Arena *arena) {
    Buffer out = {0};
    add_relocated(&out, from, to, text);
    return arena_take(arena, &out);
}

FileId file_id_of(FileIdCache *cache, Str absolute) {
    size_t index = map_index(&cache->by_spelling, str_hash(absolute), cache->ids.count);
    if (index == cache->ids.count) {
        Arena arena = {0};
        Buffer normal = {0};
        const char *real = file_real_path(&arena, arena_copy(&arena, absolute).data);
        Str path = real ? str_from(real) : path_normalise(&normal, STR(""), absolute);
        VECTOR_PUSH(&cache->ids, str_hash(portable_path(cache->places, path, &arena)));
        buffer_free(&normal);
        arena_free(&arena);
    }
    return cache->ids.items[index];
}

void file_id_cache_free(FileIdCache *cache) {
    map_free(&cache->by_spelling);
    VECTOR_FREE(&cache->ids);
}
