#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/limits.h"
#include "base/parallel.h"

#include "run/affected/scan.h"

typedef struct {
    Snapshot *snapshot;
    const Places *places;
    VECTOR(size_t) unread;
    Scanning *threads;
} Scan;

/* CMake writes its targets in an order that varies. Flags stand on the indented lines; the rest of
 * Ninja's file also names what it would be generated again for. */
static uint64_t hash_flags(Str text) {
    uint64_t sum = 0, target = 0;
    for (Str line; str_next_line(&text, &line);)
        if (str_starts_with(line, STR(" ")))
            sum += hash_mix(target, str_hash(line));
        else if (str_starts_with(line, STR("build ")))
            target = str_hash(str_take(line, str_find_byte(line, ':')));
    return sum;
}

static void scan_text(Scanning *scanning, const Places *places) {
    Entry *entry = scanning->entry;
    SourceText source = {0};
    Buffer raw = {0};
    Error ignored;
    struct stat status;
    bool as_it_is = entry->facts.kind == ENTRY_TRACKED || entry->facts.kind == ENTRY_RULES;
    bool read = file_read(scanning->path, LIMIT_WHOLE_INPUT_BYTES, as_it_is ? &source.bytes : &raw,
                          &ignored);
    if (!read) { /* a link to a folder, or to nothing */
        ssize_t size =
            readlink(scanning->path, buffer_reserve(&raw, LIMIT_PATH_BYTES), LIMIT_PATH_BYTES);
        read = size > 0;
        raw.size = read ? (size_t)size : 0;
    }

    if (raw.size > 0)
        add_portable_text(&source.bytes, places, buffer_str(&raw));
    /* What cannot be read has changed whenever it may have. */
    entry->facts.content = read ? str_hash(buffer_str(&source.bytes)) : entry->facts.status;
    entry->facts.content += stat(scanning->path, &status) == 0 && status.st_mode & S_IXUSR;
    if (entry->facts.kind == ENTRY_SETTINGS &&
        (str_ends_with(entry->path, STR(".ninja")) || str_ends_with(entry->path, STR(".json")))) {
        entry->facts.content = hash_flags(buffer_str(&source.bytes));
    } else if (entry->facts.kind == ENTRY_RULES) {
        scan_rules(scanning, buffer_str(&source.bytes));
    } else if (entry->facts.kind <= ENTRY_GENERATED && can_fingerprint(entry->path)) {
        if (read && source.bytes.size <= LIMIT_SOURCE_BYTES) {
            source_index(&source);
            fingerprint_source(&source, entry->path, &entry->items, &entry->words,
                               &scanning->titles);
        } else {
            VECTOR_PUSH(&entry->items, (Item){.head = entry->facts.content, .body = 1});
        }
    }
    source_free(&source);
    buffer_free(&raw);
}

/* Moves a vector's items to the arena. */
#define KEEP(arena, v)                                                                             \
    do {                                                                                           \
        void *kept = arena_allocate(arena, (v)->count + 1, sizeof *(v)->items);                    \
        if ((v)->count > 0)                                                                        \
            memcpy(kept, (v)->items, (v)->count * sizeof *(v)->items);                             \
        free((v)->items);                                                                          \
        (v)->items = kept;                                                                         \
    } while (0)

static bool scan_entry(void *context, size_t index, unsigned worker, Error *error) {
    (void)error;
    Scan *scan = context;
    Scanning *scanning = &scan->threads[worker];
    Entry *entry = scanning->entry = &scan->snapshot->entries.items[scan->unread.items[index]];
    scanning->path = absolute_path(scan->places, entry->path, &scanning->arena).data;
    scanning->titles = (Buffer){0};
    if (entry->facts.kind == ENTRY_BINARY)
        scan_binary(scanning);
    else if (entry->facts.kind == ENTRY_NOTES)
        scan_notes(scanning);
    else
        scan_text(scanning, scan->places);
    entry->titles = buffer_str(&scanning->titles);
    return true;
}

static void keep_entry(Arena *arena, Entry *entry) {
    char *titles = (char *)entry->titles.data;
    entry->titles = arena_copy(arena, entry->titles);
    free(titles);
    KEEP(arena, &entry->items);
    KEEP(arena, &entry->words);
    KEEP(arena, &entry->functions);
    KEEP(arena, &entry->links);
}

void scan_contents(Snapshot *snapshot, const Places *places, const Snapshot *earlier) {
    Workers workers = {.jobs = parallel_default_jobs()};
    Scan scan = {snapshot, places, .threads = allocate_zeroed(workers.jobs, sizeof(Scanning))};
    for (size_t i = 0; i < snapshot->entries.count; i++) {
        Entry *entry = &snapshot->entries.items[i];
        const Entry *known = snapshot_find(earlier, entry->facts.id);
        if (known && known->facts.status == entry->facts.status &&
            earlier->place == snapshot->place)
            *entry = *known;
        else
            VECTOR_PUSH(&scan.unread, i);
    }
    NamePool *names = name_pool_new();
    for (unsigned i = 0; i < workers.jobs; i++)
        scan.threads[i] = (Scanning){.ids = {.places = places}, .names = names};
    Error ignored;
    parallel_for(workers, NULL, scan.unread.count, scan_entry, &scan, &ignored);
    VECTOR_EACH (const size_t, index, &scan.unread)
        keep_entry(&snapshot->arena, &snapshot->entries.items[*index]);
    for (unsigned i = 0; i < workers.jobs; i++) {
        file_id_cache_free(&scan.threads[i].ids);
        arena_free(&scan.threads[i].arena);
    }
    name_pool_free(names);
    free(scan.threads);
    VECTOR_FREE(&scan.unread);
}
