/* After a hash of the rest come parts, each a 64-bit size and bytes padded to 8: the magic words,
 * the place, the root and the build, and then seven for each entry. Structures are as they lie in
 * memory, so that reading costs nothing; another byte order fails the hash. */
#include "run/affected/snapshot_file.h"

#include "base/bytes.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/output.h"

/* Change it along with any structure or hash that a snapshot holds. */
#define MAGIC STR("covlap snapshot 4")

#define BYTES_OF(value) ((Str){(const char *)&(value), sizeof(value)})
#define ITEM_BYTES(v) ((Str){(const char *)(v)->items, (v)->count * sizeof *(v)->items})

static size_t padding(size_t size) {
    return 8 - size % 8; /* never none, so text ends in a NUL */
}

static void put_part(Buffer *out, Str bytes) {
    uint64_t size = bytes.size;
    buffer_add(out, BYTES_OF(size));
    buffer_add(out, bytes);
    buffer_add_repeated(out, '\0', padding(bytes.size));
}

bool snapshot_file_write(const SnapshotFile *file, const char *path, Error *error) {
    Buffer out = {0};
    uint64_t hash = 0;
    buffer_add(&out, BYTES_OF(hash));
    const Str head[] = {MAGIC, BYTES_OF(file->snapshot.place), file->places.root,
                        file->places.build};
    for (size_t i = 0; i < COUNT_OF(head); i++)
        put_part(&out, head[i]);
    VECTOR_EACH (const Entry, entry, &file->snapshot.entries) {
        const Str parts[] = {BYTES_OF(entry->facts),
                             entry->path,
                             entry->titles,
                             ITEM_BYTES(&entry->items),
                             ITEM_BYTES(&entry->words),
                             ITEM_BYTES(&entry->functions),
                             ITEM_BYTES(&entry->links)};
        for (size_t i = 0; i < COUNT_OF(parts); i++)
            put_part(&out, parts[i]);
    }
    hash = str_hash(str_drop(buffer_str(&out), sizeof hash));
    memcpy(out.data, &hash, sizeof hash);
    bool ok = output_replace(path, buffer_str(&out), error);
    buffer_free(&out);
    return ok;
}

static Str take_part(Bytes *bytes) {
    Str part = bytes_take(bytes, bytes_number(bytes, 8), 1);
    Str pad = bytes_take(bytes, padding(part.size), 1);
    bytes->overrun |= pad.size == 0 || pad.data[0] != '\0';
    return part;
}

static void take_value(Bytes *bytes, void *value, size_t size) {
    Str part = take_part(bytes);
    bytes->overrun |= part.size != size;
    if (!bytes->overrun)
        memcpy(value, part.data, size);
}

static void *take_items(Bytes *bytes, size_t *count, size_t size) {
    Str part = take_part(bytes);
    *count = part.size / size;
    return (void *)part.data;
}

#define TAKE_ITEMS(bytes, v) ((v)->items = take_items(bytes, &(v)->count, sizeof *(v)->items))

static bool is_sound(const Entry *entry) {
    VECTOR_EACH (const Item, item, &entry->items)
        if ((uint64_t)item->first_word + item->word_count > entry->words.count ||
            item->head_words > item->word_count || item->title > entry->titles.size)
            return false;
    for (size_t at = 0; entry->facts.kind == ENTRY_RULES && at < entry->links.count;
         at += entry->links.items[at + RULE_LENGTH])
        if (entry->links.items[at] < RULE_FILES || entry->links.items[at] > entry->links.count - at)
            return false;
    return true;
}

static bool parse(SnapshotFile *file) {
    Snapshot *snapshot = &file->snapshot;
    Bytes bytes = {.rest = buffer_str(&file->bytes)};
    uint64_t hash = bytes_number(&bytes, 8);
    if (hash != str_hash(bytes.rest) || !str_equal(take_part(&bytes), MAGIC))
        return false;
    take_value(&bytes, &snapshot->place, sizeof snapshot->place);
    file->places.root = take_part(&bytes);
    file->places.build = take_part(&bytes);
    while (bytes.rest.size > 0) {
        Entry entry = {0};
        take_value(&bytes, &entry.facts, sizeof entry.facts);
        entry.path = take_part(&bytes);
        entry.titles = take_part(&bytes);
        TAKE_ITEMS(&bytes, &entry.items);
        TAKE_ITEMS(&bytes, &entry.words);
        TAKE_ITEMS(&bytes, &entry.functions);
        TAKE_ITEMS(&bytes, &entry.links);
        if (bytes.overrun || !is_sound(&entry))
            return false;
        map_set(&snapshot->by_id, entry.facts.id, snapshot->entries.count);
        VECTOR_PUSH(&snapshot->entries, entry);
    }
    return !bytes.overrun;
}

bool snapshot_file_read(SnapshotFile *file, const char *path) {
    Error ignored;
    bool ok = file_read(path, LIMIT_WHOLE_INPUT_BYTES, &file->bytes, &ignored) && parse(file);
    if (!ok)
        snapshot_file_free(file);
    return ok;
}

void snapshot_file_free(SnapshotFile *file) {
    VECTOR_FREE(&file->snapshot.entries);
    map_free(&file->snapshot.by_id);
    arena_free(&file->snapshot.arena);
    buffer_free(&file->bytes);
    *file = (SnapshotFile){0};
}
