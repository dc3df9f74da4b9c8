#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/map.h"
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

uint64_t file_size(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? (uint64_t)status.st_size : 0;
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
    const FolderVisitor *visitor;
    VECTOR(char *) folders; /* still to read */
    VECTOR(char *) links;   /* read after the real folders, so that files get their real names */
    Map seen;
    Buffer path;
} Walk;

static bool first_visit(Walk *walk, DIR *folder) {
    struct stat status;
    if (fstat(dirfd(folder), &status) != 0)
        return true;
    size_t next = walk->seen.count;
    return map_index(&walk->seen, identity_of(&status), next) == next;
}

static void visit_entry(Walk *walk, const struct dirent *entry) {
    const FolderVisitor *visitor = walk->visitor;
    const char *path = buffer_text(&walk->path);
    struct stat status;
    bool link = entry->d_type == DT_LNK || (entry->d_type == DT_UNKNOWN &&
                                            lstat(path, &status) == 0 && S_ISLNK(status.st_mode));
    bool folder = entry->d_type == DT_DIR || (entry->d_type != DT_REG && is_folder(path));
    if (!folder)
        visitor->file(visitor->context, buffer_str(&walk->path));
    else if ((link && !visitor->follow_links) ||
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

static bool visit_folder(Walk *walk, const char *path) {
    DIR *folder = opendir(path);
    if (folder == NULL)
        return false;
    walk->path.size = 0;
    buffer_add_text(&walk->path, path);
    if (!str_ends_with(buffer_str(&walk->path), STR("/")))
        buffer_add_byte(&walk->path, '/');
    size_t prefix = walk->path.size;
    bool wanted = !walk->visitor->follow_links || first_visit(walk, folder);
    for (const struct dirent *entry; wanted && (entry = readdir(folder)) != NULL;) {
        if (is_passed_over(entry->d_name))
            continue;
        walk->path.size = prefix;
        buffer_add_text(&walk->path, entry->d_name);
        visit_entry(walk, entry);
    }
    closedir(folder);
    return true;
}

bool folder_walk(const char *top, const FolderVisitor *visitor, Error *error) {
    Walk walk = {.visitor = visitor};
    bool ok = visit_folder(&walk, top) || FAIL_ERRNO(error, "%s: cannot read the folder", top);
    while (walk.folders.count > 0 || walk.links.count > 0) {
        char *path = walk.folders.count > 0 ? walk.folders.items[--walk.folders.count]
                                            : walk.links.items[--walk.links.count];
        if (!visit_folder(&walk, path) && visitor->unreadable)
            visitor->unreadable(visitor->context, str_from(path));
        free(path);
    }
    VECTOR_FREE(&walk.folders);
    VECTOR_FREE(&walk.links);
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
