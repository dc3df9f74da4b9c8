#include "merge/suffix_index.h"

#include <pthread.h>

#include "base/arena.h"
#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "base/suffix_map.h"
#include "base/vector.h"

/* A larger tree is a home folder or a whole disk, not a project, and is not searched. */
enum { MAX_FILES = 300000 };

struct SuffixIndex {
    NamePool *names;
    const Name *const *folders;
    size_t folder_count;
    pthread_mutex_t lock;
    bool walked;
    Arena arena;
    VECTOR(Str) files;
    Map seen;
    SuffixMap endings;
};

SuffixIndex *suffix_index_new(NamePool *names, const Name *const *folders, size_t count) {
    SuffixIndex *index = allocate(1, sizeof *index);
    *index = (SuffixIndex){.names = names, .folders = folders, .folder_count = count};
    pthread_mutex_init(&index->lock, NULL);
    return index;
}

void suffix_index_free(SuffixIndex *index) {
    if (index == NULL)
        return;
    pthread_mutex_destroy(&index->lock);
    arena_free(&index->arena);
    VECTOR_FREE(&index->files);
    map_free(&index->seen);
    suffix_map_free(&index->endings);
    free(index);
}

static void add_file(void *context, Str path) {
    SuffixIndex *index = context;
    size_t next = index->files.count;
    if (map_index(&index->seen, str_hash(path), next) == next) { /* the folders may overlap */
        suffix_map_add(&index->endings, 0, path, next);
        VECTOR_PUSH(&index->files, arena_copy(&index->arena, path));
    }
}

static bool enter_folder(void *context, Str path) {
    const SuffixIndex *index = context;
    Str name = path_base_name(path);
    return index->files.count <= MAX_FILES && !str_starts_with(name, STR(".")) &&
           !str_equal(name, STR("node_modules"));
}

static void walk_once(SuffixIndex *index) {
    pthread_mutex_lock(&index->lock);
    FolderVisitor visitor = {.file = add_file, .enter = enter_folder, .context = index};
    Error ignored; /* a folder that cannot be read holds no candidates */
    for (size_t i = 0; !index->walked && i < index->folder_count; i++)
        if (index->folders[i]->size > 1)
            folder_walk(index->folders[i]->text, &visitor, &ignored);
    if (!index->walked && index->files.count > MAX_FILES)
        suffix_map_free(&index->endings);
    index->walked = true;
    pthread_mutex_unlock(&index->lock);
}

static SuffixMatch find_in_top_folders(const SuffixIndex *index, Str name) {
    SuffixMatch match = {0};
    Buffer path = {0};
    for (size_t i = 0; i < index->folder_count; i++)
        if (is_regular_file(path_normalise(&path, name_str(index->folders[i]), name).data)) {
            const Name *found = name_intern(index->names, buffer_str(&path));
            match = (SuffixMatch){found, match.ambiguous || (match.path && match.path != found)};
        }
    buffer_free(&path);
    return match;
}

SuffixMatch suffix_index_find(SuffixIndex *index, Str path, bool trusted) {
    walk_once(index);
    SharedSuffix best = suffix_map_find(&index->endings, 0, path);
    if (best.shared == 1 && !trusted && path_folder(path).size > 0)
        return find_in_top_folders(index, path_base_name(path));
    if (best.shared == 0 || !is_regular_file(index->files.items[best.index].data))
        return (SuffixMatch){0};
    return (SuffixMatch){name_intern(index->names, index->files.items[best.index]), best.tied};
}
