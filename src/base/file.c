#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/map.h"
#include "base/number.h"
#include "base/vector.h"

bool is_regular_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static uint64_t identity_of(const struct stat *status) {
    const uint64_t identity[] = {(uint64_t)status->st_dev, (uint64_t)status->st_ino};
    return str_hash((Str){(const char *)identity, sizeof identity});
}

uint64_t file_identity(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? identity_of(&status) : 0;
}

uint64_t file_modified(const char *path) {
    struct stat status;
    return stat(path, &status) == 0
               ? (uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec
               : 0;
}

uint64_t file_size_and_identity(const char *path, uint64_t *identity) {
    struct stat status;
    bool found = stat(path, &status) == 0;
    *identity = found ? identity_of(&status) : 0;
    return found ? (uint64_t)status.st_size : 0;
}

uint64_t file_size(const char *path) {
    return file_size_and_identity(path, &(uint64_t){0});
}

const char *file_real_path(Arena *arena, const char *path) {
    char *real = path ? realpath(path, NULL) : NULL;
    const char *copy = real ? arena_copy(arena, str_from(real)).data : NULL;
    free(real);
    return copy;
}

static bool read_open_file(int descriptor, const char *path, size_t limit, Buffer *contents,
                           Error *error) {
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return FAIL_ERRNO(error, "%s: cannot read", path);
    if (!S_ISREG(status.st_mode))
        return FAIL(error, "%s: not a regular file", path);
    if ((uint64_t)status.st_size > limit)
        return FAIL(error, "%s: larger than the limit of %zu MiB", path, limit >> 20);
    size_t size = (size_t)status.st_size;
    char *bytes = buffer_reserve(contents, size);
    while (contents->size < size) {
        ssize_t got = read(descriptor, bytes + contents->size, size - contents->size);
        if (got < 0 && errno != EINTR)
            return FAIL_ERRNO(error, "%s: cannot read", path);
        if (got == 0)
            break;
        contents->size += got > 0 ? (size_t)got : 0;
    }
    return true;
}

bool file_read(const char *path, size_t limit, Buffer *contents, Error *error) {
    contents->size = 0;
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (descriptor < 0)
        return FAIL_ERRNO(error, "%s: cannot open", path);
    bool ok = read_open_file(descriptor, path, limit, contents, error);
    close(descriptor);
    return ok;
}

bool folder_make(const char *path, Error *error) {
    if (is_folder(path))
        return true;
    char *partial = str_duplicate(str_from(path));
    bool ok = true;
    for (size_t end = 1, size = strlen(path); ok && end <= size; end++) {
        if (end < size && path[end] != '/')
            continue;
        partial[end] = '\0';
        if (mkdir(partial, 0777) != 0) {
            error_set_errno(error, "%s: cannot make the folder", partial);
            ok = is_folder(partial);
        }
        partial[end] = path[end];
    }
    free(partial);
    return ok;
}

typedef struct {
    char *path;
    int failure; /* errno, or 0 */
    uint64_t identity;
    Buffer entries; /* for each, a byte for its type, its name and a NUL */
} Listing;

typedef struct {
    const FolderVisitor *visitor;
    VECTOR(char *) folders; /* still to read */
    VECTOR(char *) links;   /* read after the real folders, so that files get their real names */
    VECTOR(Listing) batch;
    Map seen;
    Buffer path;
} Walk;

static void visit_entry(Walk *walk, unsigned char type) {
    const FolderVisitor *visitor = walk->visitor;
    const char *path = buffer_text(&walk->path);
    struct stat status;
    bool link = type == DT_LNK ||
                (type == DT_UNKNOWN && lstat(path, &status) == 0 && S_ISLNK(status.st_mode));
    bool folder = type == DT_DIR || (type != DT_REG && is_folder(path));
    if (type == DT_REG && visitor->regular_file)
        visitor->regular_file(visitor->context, buffer_str(&walk->path));
    else if (!folder && visitor->file)
        visitor->file(visitor->context, buffer_str(&walk->path));
    else if (!folder || visitor->top_only || (link && !visitor->follow_links) ||
             (visitor->enter && !visitor->enter(visitor->context, buffer_str(&walk->path))))
        return;
    else if (link)
        VECTOR_PUSH(&walk->links, str_duplicate(buffer_str(&walk->path)));
    else
        VECTOR_PUSH(&walk->folders, str_duplicate(buffer_str(&walk->path)));
}

static bool is_passed_over(const char *name) {
    static const char *const names[] = {".", "..", ".git", ".hg", ".svn"};
    for (size_t i = 0; name[0] == '.' && i < COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

static bool list_folder(void *context, size_t index, unsigned worker, Error *error) {
    (void)worker, (void)error;
    const Walk *walk = context;
    Listing *listing = &walk->batch.items[index];
    DIR *folder = opendir(listing->path);
    if (folder == NULL) {
        listing->failure = errno;
        return true;
    }
    struct stat status;
    bool is_searchable = fstatat(dirfd(folder), ".", &status, 0) == 0;
    if (walk->visitor->follow_links && is_searchable)
        listing->identity = identity_of(&status);
    Buffer entries = {0}; /* listings lie side by side, and threads would fight over them */
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        if (is_passed_over(entry->d_name))
            continue;
        buffer_add_byte(&entries, (char)(is_searchable || entry->d_type != DT_REG ? entry->d_type
                                                                                  : DT_UNKNOWN));
        buffer_add(&entries, (Str){entry->d_name, strlen(entry->d_name) + 1});
    }
    listing->entries = entries;
    closedir(folder);
    return true;
}

static void visit_listing(Walk *walk, const Listing *listing) {
    size_t next = walk->seen.count;
    if (listing->identity != 0 && map_index(&walk->seen, listing->identity, next) != next)
        return;
    walk->path.size = 0;
    buffer_add_text(&walk->path, listing->path);
    if (!str_ends_with(buffer_str(&walk->path), STR("/")))
        buffer_add_byte(&walk->path, '/');
    size_t prefix = walk->path.size;
    for (Str rest = buffer_str(&listing->entries), name; rest.size > 0;
         rest = str_drop(rest, name.size + 2)) {
        name = str_from(rest.data + 1);
        walk->path.size = prefix;
        buffer_add(&walk->path, name);
        visit_entry(walk, (unsigned char)rest.data[0]);
    }
}

static bool list_next_folders(Walk *walk) {
    enum { MAX_BATCH = 256 };
    walk->batch.count = 0;
    while (walk->folders.count > 0 && walk->batch.count < MAX_BATCH)
        VECTOR_PUSH(&walk->batch, (Listing){.path = walk->folders.items[--walk->folders.count]});
    if (walk->batch.count == 0 && walk->links.count > 0)
        VECTOR_PUSH(&walk->batch, (Listing){.path = walk->links.items[--walk->links.count]});
    Workers workers = {.jobs = GREATER(walk->visitor->workers.jobs, 1)};
    Error never;
    return walk->batch.count > 0 &&
           parallel_for(workers, NULL, walk->batch.count, list_folder, walk, &never);
}

bool folder_walk(const char *top, const FolderVisitor *visitor, Error *error) {
    Walk walk = {.visitor = visitor};
    VECTOR_PUSH(&walk.folders, str_duplicate(str_from(top)));
    bool ok = true;
    for (bool is_top = true; list_next_folders(&walk); is_top = false) {
        VECTOR_EACH (Listing, listing, &walk.batch) {
            errno = listing->failure;
            if (listing->failure == 0)
                visit_listing(&walk, listing);
            else if (is_top)
                ok = FAIL_ERRNO(error, "%s: cannot read the folder", top);
            else if (visitor->unreadable)
                visitor->unreadable(visitor->context, str_from(listing->path));
            free(listing->path);
            buffer_free(&listing->entries);
        }
    }
    VECTOR_FREE(&walk.folders);
    VECTOR_FREE(&walk.links);
    VECTOR_FREE(&walk.batch);
    map_free(&walk.seen);
    buffer_free(&walk.path);
    return ok;
}

int folder_lock(const char *path) {
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    while (folder >= 0 && flock(folder, LOCK_EX) != 0 && errno == EINTR)
        continue;
    return folder;
}
