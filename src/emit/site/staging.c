#include "emit/site/staging.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>

#include <sys/stat.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/file.h"
#include "base/leftovers.h"
#include "base/limits.h"
#include "base/output.h"
#include "base/vector.h"

#define STAGE ".covlap-staging"
#define MANIFEST ".covlap-files"
#define MANIFEST_TITLE "covlap site files, version "

enum { MANIFEST_VERSION = 1 };

struct Staging {
    const char *path;
    int folder, stage; /* descriptors, or -1; `folder` holds the lock */
    const char *stage_path;
    Leftover *leftover;
    bool made_folder, overwrite;
    pthread_mutex_t lock; /* for `arena` and `added` */
    Arena arena;
    TextList added, earlier;
};

bool staging_allows_byte(char byte) {
    return is_digit(byte) || (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') ||
           byte == '.' || byte == '_' || byte == '-';
}

static bool is_in_pages_folder(const char *name) {
    return str_starts_with(str_from(name), STR(PAGES_FOLDER "/"));
}

static bool is_site_name(Str name) {
    str_strip_prefix(&name, STR(PAGES_FOLDER "/"));
    for (size_t i = 0; i < name.size; i++)
        if (!staging_allows_byte(name.data[i]))
            return false;
    return name.size > 0 && name.data[0] != '.';
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool is_listed(const TextList *sorted, const char *name) {
    return sorted->count > 0 &&
           bsearch(&name, sorted->items, sorted->count, sizeof name, compare_names);
}

static int open_folder(int parent, const char *name) {
    return openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static DIR *open_listing(int parent, const char *name) {
    int descriptor = open_folder(parent, name);
    return descriptor < 0 ? NULL : fdopendir(descriptor);
}

static const char *next_entry(DIR *listing) {
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            return entry->d_name;
    return NULL;
}

bool is_own_page(const char *path) {
    Buffer text = {0};
    Error ignored;
    bool own = file_read(path, LIMIT_WHOLE_INPUT_BYTES, &text, &ignored) &&
               str_contains(buffer_str(&text), STR("<div class=\"page\" ")) &&
               str_contains(buffer_str(&text), STR("covlap"));
    buffer_free(&text);
    return own;
}

static bool parse_manifest(Staging *staging, const char *path, Str text, Error *error) {
    Str line;
    uint64_t version;
    if (!str_next_line(&text, &line) || !str_strip_prefix(&line, STR(MANIFEST_TITLE)) ||
        !str_to_u64(line, &version))
        return true; /* nothing in the folder is known to be ours */
    if (version > MANIFEST_VERSION)
        return FAIL(error, "%s: version %.*s is from a newer covlap; write to another folder", path,
                    STR_SHOWN(line));
    while (str_next_line(&text, &line))
        if (is_site_name(line))
            VECTOR_PUSH(&staging->earlier, arena_copy(&staging->arena, line).data);
    VECTOR_SORT(&staging->earlier, compare_names);
    return true;
}

static bool read_manifest(Staging *staging, Error *error) {
    const char *path = arena_format(&staging->arena, "%s/" MANIFEST, staging->path).data;
    Buffer text = {0};
    bool ok = !is_regular_file(path) || (file_read(path, LIMIT_WHOLE_INPUT_BYTES, &text, error) &&
                                         parse_manifest(staging, path, buffer_str(&text), error));
    buffer_free(&text);
    return ok;
}

static bool prepare(Staging *staging, Error *error) {
    staging->made_folder = !is_folder(staging->path);
    if (!folder_make(staging->path, error))
        return false;
    staging->folder = folder_lock(staging->path);
    if (staging->folder < 0)
        return FAIL_ERRNO(error, "%s: cannot open the folder", staging->path);

    if (!read_manifest(staging, error))
        return false;
    /* Artifact stores drop hidden files, and so the manifest. */
    staging->overwrite |=
        staging->earlier.count == 0 &&
        is_own_page(arena_format(&staging->arena, "%s/index.html", staging->path).data);
    staging->stage_path = arena_format(&staging->arena, "%s/" STAGE, staging->path).data;
    delete_tree(staging->stage_path); /* of a run that was killed */
    staging->leftover = leftover_watch(staging->stage_path);
    if (mkdirat(staging->folder, STAGE, 0777) != 0 ||
        (staging->stage = open_folder(staging->folder, STAGE)) < 0 ||
        mkdirat(staging->stage, PAGES_FOLDER, 0777) != 0)
        return FAIL_ERRNO(error, "%s: cannot write in the folder", staging->path);
    return true;
}

Staging *staging_open(const char *folder, bool overwrite, Error *error) {
    Staging *staging = allocate(1, sizeof *staging);
    *staging = (Staging){.path = folder, .folder = -1, .stage = -1, .overwrite = overwrite};
    pthread_mutex_init(&staging->lock, NULL);
    if (prepare(staging, error))
        return staging;
    staging_close(staging, false, error);
    return NULL;
}

static bool cannot_write(const StagedFile *file, Error *error) {
    return FAIL_ERRNO(error, "%s/%s: cannot write", file->staging->path, file->name);
}

static bool create(StagedFile *file, const Staging *staging, const char *name, Error *error) {
    *file = (StagedFile){
        staging, name, openat(staging->stage, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)};
    return file->descriptor >= 0 || cannot_write(file, error);
}

bool staged_file_open(StagedFile *file, Staging *staging, Str name, Error *error) {
    if (!is_site_name(name))
        return FAIL(error, "a page cannot be called \"%.*s\"", STR_SHOWN(name));
    pthread_mutex_lock(&staging->lock);
    const char *kept = arena_copy(&staging->arena, name).data;
    VECTOR_PUSH(&staging->added, kept);
    pthread_mutex_unlock(&staging->lock);
    return create(file, staging, kept, error);
}

bool staged_file_write(void *file, Str bytes, Error *error) {
    return write_fully(((const StagedFile *)file)->descriptor, bytes) || cannot_write(file, error);
}

bool staged_file_close(const StagedFile *file, bool ok, Error *error) {
    bool closed = close(file->descriptor) == 0;
    return ok && (closed || cannot_write(file, error));
}

bool staging_add(Staging *staging, Str name, Str bytes, Error *error) {
    StagedFile file;
    return staged_file_open(&file, staging, name, error) &&
           staged_file_close(&file, staged_file_write(&file, bytes, error), error);
}

static bool move_into_place(const Staging *staging, const char *name, Error *error) {
    return renameat(staging->stage, name, staging->folder, name) == 0 ||
           FAIL_ERRNO(error, "%s/%s: cannot replace", staging->path, name);
}

static bool write_manifest(const Staging *staging, bool with_earlier, Error *error) {
    Buffer text = {0};
    buffer_format(&text, MANIFEST_TITLE "%d\n", MANIFEST_VERSION);
    for (size_t i = 0; i < staging->added.count; i++)
        buffer_format(&text, "%s\n", staging->added.items[i]);
    for (size_t i = 0; with_earlier && i < staging->earlier.count; i++)
        if (!is_listed(&staging->added, staging->earlier.items[i]))
            buffer_format(&text, "%s\n", staging->earlier.items[i]);
    StagedFile file;
    bool ok = create(&file, staging, MANIFEST, error) &&
              staged_file_close(&file, staged_file_write(&file, buffer_str(&text), error), error) &&
              move_into_place(staging, MANIFEST, error);
    buffer_free(&text);
    return ok;
}

/* Finds what would stop the move half-way. */
static bool check_places(const Staging *staging, Error *error) {
    struct stat status;
    bool has_pages = fstatat(staging->folder, PAGES_FOLDER, &status, AT_SYMLINK_NOFOLLOW) == 0;
    if (has_pages && !S_ISDIR(status.st_mode))
        return FAIL(error, "%s/" PAGES_FOLDER ": is in the way of the site's folder of that name",
                    staging->path);
    for (size_t i = 0; i < staging->added.count; i++) {
        const char *name = staging->added.items[i];
        if ((!has_pages && is_in_pages_folder(name)) ||
            fstatat(staging->folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        if (S_ISDIR(status.st_mode))
            return FAIL(error, "%s/%s: a folder is in the way of this page", staging->path, name);
        if (!staging->overwrite && !is_listed(&staging->earlier, name))
            return FAIL(error,
                        "%s/%s: covlap did not write this file, and will not replace it; "
                        "move it, or give -o another folder",
                        staging->path, name);
    }
    return true;
}

static bool pages_folder_is_ours(Staging *staging) {
    DIR *listing = open_listing(staging->folder, PAGES_FOLDER);
    if (!listing)
        return false;
    bool ours = true;
    for (const char *entry; ours && (entry = next_entry(listing));)
        ours = is_listed(&staging->earlier,
                         arena_format(&staging->arena, PAGES_FOLDER "/%s", entry).data);
    closedir(listing);
    return ours;
}

/* Puts the whole pages folder in place in one step, where that loses nothing of the user's. */
static bool move_pages_folder(Staging *staging) {
    if (renameat(staging->stage, PAGES_FOLDER, staging->folder, PAGES_FOLDER) == 0)
        return true;
#ifdef RENAME_EXCHANGE
    return pages_folder_is_ours(staging) && renameat2(staging->stage, PAGES_FOLDER, staging->folder,
                                                      PAGES_FOLDER, RENAME_EXCHANGE) == 0;
#else
    (void)pages_folder_is_ours;
    return false;
#endif
}

static bool publish(Staging *staging, Error *error) {
    VECTOR_SORT(&staging->added, compare_names);
    /* While both sites' files are about, the manifest lists both. */
    if (!check_places(staging, error) || !write_manifest(staging, true, error))
        return false;
    bool pages_moved = move_pages_folder(staging);
    for (size_t i = 0; i < staging->added.count; i++) {
        const char *name = staging->added.items[i];
        if (!(pages_moved && is_in_pages_folder(name)) && !move_into_place(staging, name, error))
            return false;
    }
    bool any_stale = false;
    for (size_t i = 0; i < staging->earlier.count; i++) {
        if (!is_listed(&staging->added, staging->earlier.items[i])) {
            unlinkat(staging->folder, staging->earlier.items[i], 0);
            any_stale = true;
        }
    }
    unlinkat(staging->folder, PAGES_FOLDER, AT_REMOVEDIR); /* only if it is empty */
    return !any_stale || write_manifest(staging, false, error);
}

bool staging_close(Staging *staging, bool keep, Error *error) {
    bool ok = keep && publish(staging, error);
    if (staging->stage >= 0) {
        close(staging->stage);
        delete_tree(staging->stage_path);
    }
    leftover_forget(staging->leftover);
    if (!ok && staging->made_folder)
        rmdir(staging->path);
    if (staging->folder >= 0)
        close(staging->folder);
    pthread_mutex_destroy(&staging->lock);
    VECTOR_FREE(&staging->added);
    VECTOR_FREE(&staging->earlier);
    arena_free(&staging->arena);
    free(staging);
    return ok;
}
