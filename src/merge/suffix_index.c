#include "merge/suffix_index.h"

#include <pthread.h>

#include "base/arena.h"
#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "base/vector.h"

/* A larger tree is a home folder or a whole disk, not a project, and is not searched. */
enum { MOST_FILES = 300000 };

typedef struct {
    Str path;
    size_t namesake; /* the previous file whose base name hashes alike, or MAP_ABSENT */
} IndexedFile;

struct SuffixIndex {
    NamePool *names;
    const Name *const *folders;
    size_t folder_count;
    pthread_mutex_t lock;
    bool walked;
    Arena arena;
    VECTOR(IndexedFile) files;
    Map last_by_base_name;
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
    map_free(&index->last_by_base_name);
    free(index);
}

static void add_file(void *context, Str path) {
    SuffixIndex *index = context;
    uint64_t key = str_hash(path_base_name(path));
    VECTOR_PUSH(&index->files, (IndexedFile){arena_copy(&index->arena, path),
                                             map_get(&index->last_by_base_name, key)});
    map_set(&index->last_by_base_name, key, index->files.count - 1);
}

static bool enter_folder(void *context, Str path) {
    const SuffixIndex *index = context;
    Str name = path_base_name(path);
    return index->files.count <= MOST_FILES && !str_starts_with(name, STR(".")) &&
           !str_equal(name, STR("node_modules"));
}

static void walk_once(SuffixIndex *index) {
    pthread_mutex_lock(&index->lock);
    FolderVisitor visitor = {.file = add_file, .enter = enter_folder, .context = index};
    Error ignored; /* a folder that cannot be read holds no candidates */
    for (size_t i = 0; !index->walked && i < index->folder_count; i++)
        if (index->folders[i]->size > 1)
            folder_walk(index->folders[i]->text, &visitor, &ignored);
    if (!index->walked && index->files.count > MOST_FILES)
        map_free(&index->last_by_base_name);
    index->walked = true;
    pthread_mutex_unlock(&index->lock);
}

static bool is_indexed_folder(const SuffixIndex *index, Str path) {
    for (size_t i = 0; i < index->folder_count; i++)
        if (str_equal(path, name_str(index->folders[i])))
            return true;
    return false;
}

SuffixMatch suffix_index_find(SuffixIndex *index, Str path, bool trusted) {
    walk_once(index);
    Str best = {0};
    size_t most_shared = 0;
    bool ambiguous = false;
    for (size_t at = map_get(&index->last_by_base_name, str_hash(path_base_name(path)));
         at != MAP_ABSENT; at = index->files.items[at].namesake) {
        Str candidate = index->files.items[at].path, candidate_rest = candidate, rest = path;
        size_t shared = path_strip_shared_suffix(&rest, &candidate_rest);
        bool fits = shared > 1 || (shared == 1 && (trusted || rest.size == 0 ||
                                                   is_indexed_folder(index, candidate_rest)));
        if (!fits || shared < most_shared || str_equal(candidate, best) ||
            !is_regular_file(candidate.data))
            continue;
        ambiguous = shared == most_shared;
        most_shared = shared;
        best = candidate;
    }
    return (SuffixMatch){best.data ? name_intern(index->names, best) : NULL, ambiguous};
}
