#include "run/affected/present.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/path.h"
#include "read/test_data/copies.h"
#include "read/test_data/format.h"
#include "run/affected/scan.h"

/* The outermost build folder around the file; empty if there is none. */
static Str build_around(Str path, Str root) {
    Str build = STR("");
    for (; path.size > 1 && !(path_is_within(root, path, NULL) && path.size < root.size);
         path = path_folder(path))
        build = is_build_folder(path) ? path : build;
    return build;
}

/* A program outside the root that no build system made has its objects beside it. */
static Str guess_build(Str command, Str root, Arena *arena) {
    for (Str word; str_next_field(&command, '\0', &word);) {
        Str path = str_from(str_contains(word, STR("/")) ? file_real_path(arena, word.data) : NULL);
        Str build = build_around(path_folder(path), root), folder = path_folder(path);
        if (build.size > 0)
            return build;
        if (path.size > 0 && !path_is_within(path, root, NULL) &&
            !path_is_within(root, folder, NULL) && is_measured_program(path.data))
            return folder;
    }
    return build_around(str_from(file_real_path(arena, ".")), root);
}

static const char *snapshot_path(Arena *arena, const char *folder, Str state) {
    return arena_format(arena, "%s/" COPIES_FOLDER "/tree-%.*s" SNAPSHOT_SUFFIX, folder,
                        (int)state.size, state.data)
        .data;
}

typedef struct {
    Buffer path;
    uint64_t modified;
} Newest;

static void note_if_newest(void *context, Str path) {
    Newest *newest = context;
    if (str_ends_with(path, STR(SNAPSHOT_SUFFIX)) && file_modified(path.data) > newest->modified) {
        newest->modified = file_modified(path.data);
        newest->path.size = 0;
        buffer_add(&newest->path, path);
    }
}

static void read_newest(Present *present) {
    Newest newest = {0};
    Error ignored;
    folder_walk(arena_format(&present->arena, "%s/" COPIES_FOLDER, present->stored).data,
                &(FolderVisitor){.file = note_if_newest, .context = &newest}, &ignored);
    snapshot_file_read(&present->earlier, buffer_text(&newest.path));
    buffer_free(&newest.path);
}

void present_record(Present *present, const Job *job, Str command) {
    if (present->recorded)
        return;
    present->recorded = true;
    Arena *arena = &present->arena;
    Places *places = &present->file.places;
    Snapshot *snapshot = &present->file.snapshot;
    places->root = str_from(file_real_path(arena, job->root));
    places->build = job->build ? str_from(file_real_path(arena, job->build))
                               : arena_copy(arena, guess_build(command, places->root, arena));
    if (!scan_list(snapshot, places, str_from(present->stored)))
        return;
    uint64_t id = hash_mix(snapshot->place, str_hash(this_host(arena)));
    VECTOR_EACH (const Entry, entry, &snapshot->entries)
        id = hash_mix(hash_mix(id, entry->facts.id), entry->facts.status);
    present->state = arena_format(arena, "%016" PRIx64, id);
    if (is_regular_file(snapshot_path(&present->arena, present->stored, present->state)))
        return;
    read_newest(present);
    scan_contents(snapshot, places, &present->earlier.snapshot);
    Error ignored; /* without it, tests only run again */
    snapshot_file_write(&present->file,
                        snapshot_path(&present->arena, present->output, present->state), &ignored);
    present->loaded = true;
}

void present_adopt(Present *present, const char *state) {
    present->recorded = true;
    present->state = str_from(state);
}

bool present_read_earlier(const Present *present, Str state, SnapshotFile *file) {
    uint64_t id;
    Arena arena = {0};
    bool ok = str_to_hex(state, &id) &&
              snapshot_file_read(file, snapshot_path(&arena, present->stored, state));
    arena_free(&arena);
    return ok;
}

const SnapshotFile *present_snapshot(Present *present) {
    if (!present->loaded) {
        snapshot_file_free(&present->file);
        present->loaded =
            present_read_earlier(present, present->state, &present->file) ||
            snapshot_file_read(&present->file,
                               snapshot_path(&present->arena, present->output, present->state));
    }
    return present->loaded ? &present->file : NULL;
}

void present_free(Present *present) {
    snapshot_file_free(&present->file);
    snapshot_file_free(&present->earlier);
    arena_free(&present->arena);
}
