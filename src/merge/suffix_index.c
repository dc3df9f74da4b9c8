#include "merge/suffix_index.h"

#include <ctype.h>
#include <pthread.h>

#include "base/arena.h"
#include "base/chains.h"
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
    pthread_mutex_t lock; /* for the rest */
    bool walked;
    Arena arena;
    TextList files;
    Map seen;
    Chains waiting; /* by base name in lower case: files that are not yet among the endings */
    SuffixMap endings;
    Buffer lowered;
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
    chains_free(&index->waiting);
    suffix_map_free(&index->endings);
    buffer_free(&index->lowered);
    free(index);
}

/* The groups of SuffixIndex.endings. */
enum { IN_TOP_FOLDER = 1, LOWER_CASE = 2 };

static Str lower_case(Buffer *out, Str text) {
    out->size = 0;
    for (size_t i = 0; i < text.size; i++)
        buffer_add_byte(out, (char)tolower((unsigned char)text.data[i]));
    return buffer_str(out);
}

static void add_spelling(SuffixIndex *index, unsigned group, Str spelling, const Chained *file) {
    suffix_map_add(&index->endings, group, spelling, file->unit);
    for (size_t i = 0; i < index->folder_count; i++)
        if (str_equal(path_folder(str_from(file->item)), name_str(index->folders[i])))
            suffix_map_add(&index->endings, group | IN_TOP_FOLDER, path_base_name(spelling),
                           file->unit);
}

static uint64_t name_hash(SuffixIndex *index, Str path) {
    return str_hash(lower_case(&index->lowered, path_base_name(path)));
}

/* Few names are ever asked for, so only then do their files get endings. */
static void add_namesakes(SuffixIndex *index, Str path) {
    uint64_t name = name_hash(index, path);
    for (const Chained *file; (file = chains_take(&index->waiting, name)) != NULL;) {
        add_spelling(index, 0, str_from(file->item), file);
        add_spelling(index, LOWER_CASE, lower_case(&index->lowered, str_from(file->item)), file);
    }
}

static void add_file(void *context, Str path) {
    SuffixIndex *index = context;
    size_t next = index->files.count;
    if (map_index(&index->seen, str_hash(path), next) == next) { /* the folders may overlap */
        VECTOR_PUSH(&index->files, arena_copy(&index->arena, path).data);
        chains_add(&index->waiting, name_hash(index, path), index->files.items[next],
                   (uint32_t)next);
    }
}

static bool enter_folder(void *context, Str path) {
    const SuffixIndex *index = context;
    Str name = path_base_name(path);
    return index->files.count <= MAX_FILES && !str_starts_with(name, STR(".")) &&
           !str_equal(name, STR("node_modules"));
}

static void walk(SuffixIndex *index) {
    FolderVisitor visitor = {.file = add_file, .enter = enter_folder, .context = index};
    Error ignored; /* a folder that cannot be read holds no candidates */
    for (size_t i = 0; i < index->folder_count; i++)
        if (index->folders[i]->size > 1)
            folder_walk(index->folders[i]->text, &visitor, &ignored);
    if (index->files.count > MAX_FILES)
        chains_free(&index->waiting);
    index->walked = true;
}

static SharedSuffix find_spelling(const SuffixIndex *index, unsigned group, Str path,
                                  bool trusted) {
    SharedSuffix best = suffix_map_find(&index->endings, group, path);
    if (best.shared == 1 && !trusted && path_folder(path).size > 0)
        return suffix_map_find(&index->endings, group | IN_TOP_FOLDER, path_base_name(path));
    return best;
}

SuffixMatch suffix_index_find(SuffixIndex *index, Str path, bool trusted) {
    pthread_mutex_lock(&index->lock);
    if (!index->walked)
        walk(index);
    add_namesakes(index, path);
    SharedSuffix best = find_spelling(index, 0, path, trusted);
    SharedSuffix any_case =
        find_spelling(index, LOWER_CASE, lower_case(&index->lowered, path), trusted);
    pthread_mutex_unlock(&index->lock);
    if (any_case.shared > best.shared)
        best = any_case;
    if (best.shared == 0 || !is_regular_file(index->files.items[best.index]))
        return (SuffixMatch){0};
    return (SuffixMatch){name_intern(index->names, str_from(index->files.items[best.index])),
                         best.tied};
}
