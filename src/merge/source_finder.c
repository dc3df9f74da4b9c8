#include "merge/source_finder.h"

#include <pthread.h>
#include <unistd.h>

#include "base/file.h"
#include "base/limits.h"
#include "base/map.h"
#include "base/path.h"
#include "merge/suffix_index.h"

typedef struct {
    const Name *from, *to;
} PathMap;

struct SourceFinder {
    NamePool *names;
    const Name *root, *current_folder;
    VECTOR(const Name *) bases; /* the source folders, then the root */
    VECTOR(PathMap) maps;
    SourcePolicy *policy;
    SuffixIndex *source_dirs_index, *root_index;
    pthread_mutex_t lock;
    Map has_entry; /* by folder and name: a thousand shards ask the same few questions */
};

static const Name *intern_path(NamePool *names, Str folder, Str path) {
    Buffer scratch = {0};
    const Name *name = name_intern(names, path_normalise(&scratch, folder, path));
    buffer_free(&scratch);
    return name;
}

/* With links resolved; NULL if it does not exist. */
static const Name *real_path(NamePool *names, const char *path) {
    char *real = realpath(path, NULL);
    const Name *name = real ? name_intern(names, str_from(real)) : NULL;
    free(real);
    return name;
}

static bool add_rules(SourceFinder *finder, const SourceRules *rules, Error *error) {
    for (size_t i = 0; i < rules->source_dirs.count; i++) {
        const Name *folder = real_path(finder->names, rules->source_dirs.items[i]);
        if (folder == NULL || !is_folder(folder->text))
            return FAIL(error, "--source-dir %s: no such folder", rules->source_dirs.items[i]);
        VECTOR_PUSH(&finder->bases, folder);
    }
    for (size_t i = 0; i < rules->path_maps.count; i++) {
        Str from, to;
        if (!str_cut(str_from(rules->path_maps.items[i]), '=', &from, &to))
            return FAIL(error, "--path-map takes OLD=NEW, not '%s'", rules->path_maps.items[i]);
        VECTOR_PUSH(&finder->maps, (PathMap){intern_path(finder->names, STR(""), from),
                                             intern_path(finder->names, STR(""), to)});
    }
    VECTOR_PUSH(&finder->bases, finder->root);
    finder->policy = source_policy_new(finder->bases.items, finder->bases.count, rules->confine);
    finder->source_dirs_index =
        suffix_index_new(finder->names, finder->bases.items, finder->bases.count - 1);
    finder->root_index = suffix_index_new(finder->names, &finder->root, 1);
    return true;
}

SourceFinder *source_finder_new(NamePool *names, const SourceRules *rules, Error *error) {
    SourceFinder *finder = allocate(1, sizeof *finder);
    const Name *current_folder = real_path(names, ".");
    *finder = (SourceFinder){.names = names,
                             .root = rules->root,
                             .current_folder = current_folder ? current_folder : rules->root};
    pthread_mutex_init(&finder->lock, NULL);
    if (add_rules(finder, rules, error))
        return finder;
    source_finder_free(finder);
    return NULL;
}

void source_finder_free(SourceFinder *finder) {
    if (finder == NULL)
        return;
    source_policy_free(finder->policy);
    suffix_index_free(finder->source_dirs_index);
    suffix_index_free(finder->root_index);
    VECTOR_FREE(&finder->bases);
    VECTOR_FREE(&finder->maps);
    map_free(&finder->has_entry);
    pthread_mutex_destroy(&finder->lock);
    free(finder);
}

/* The longest OLD wins. An OLD of "." stands for every relative path. */
static const Name *mapped(const SourceFinder *finder, const Name *path) {
    const PathMap *best = NULL;
    Str best_rest = {0};
    VECTOR_EACH (const PathMap, map, &finder->maps) {
        Str rest = name_str(path);
        bool applies = str_equal(name_str(map->from), STR("."))
                           ? !path_is_absolute(rest)
                           : path_is_within(name_str(path), name_str(map->from), &rest);
        if (applies && (best == NULL || rest.size <= best_rest.size)) {
            best = map;
            best_rest = rest;
        }
    }
    return best ? intern_path(finder->names, name_str(best->to), best_rest) : path;
}

/* NULL unless it is a regular file. */
static const Name *existing(const SourceFinder *finder, const Name *folder, Str path) {
    Buffer scratch = {0};
    Str joined = path_normalise(&scratch, name_str(folder), path);
    const Name *name = is_regular_file(joined.data) ? name_intern(finder->names, joined) : NULL;
    buffer_free(&scratch);
    return name;
}

static const Name *find_directly(const SourceFinder *finder, const Name *path) {
    if (path_is_absolute(name_str(path)))
        return path->text[0] == '/' && is_regular_file(path->text) ? path : NULL;
    for (size_t i = 0; i < finder->bases.count; i++) {
        const Name *found = existing(finder, finder->bases.items[i], name_str(path));
        if (found != NULL)
            return found;
    }
    return existing(finder, finder->current_folder, name_str(path));
}

const Name *source_folder_of(const SourceFinder *finder, const Name *input) {
    if (str_equal(name_str(input), STR("-")))
        return NULL;
    const Name *path =
        intern_path(finder->names, name_str(finder->current_folder), name_str(input));
    return name_intern(finder->names, path_folder(name_str(path)));
}

static bool has_entry(SourceFinder *finder, Str folder, Str name) {
    uint64_t key = str_hash(folder) * 3 + str_hash(name);
    pthread_mutex_lock(&finder->lock);
    size_t known = map_get(&finder->has_entry, key);
    if (known == MAP_ABSENT) {
        known = access(intern_path(finder->names, folder, name)->text, F_OK) == 0;
        map_set(&finder->has_entry, key, known);
    }
    pthread_mutex_unlock(&finder->lock);
    return known;
}

const Name *source_anchor(SourceFinder *finder, const Name *folder, const Name *path) {
    if (path_is_absolute(name_str(path)))
        return path;
    const Name *normal = intern_path(finder->names, STR(""), name_str(path)), *found = NULL;
    Str first = str_take(name_str(normal), str_find_byte(name_str(normal), '/'));
    for (Str at = name_str(folder); !found && at.size > 1 && !str_equal(at, name_str(finder->root));
         at = path_folder(at))
        if (has_entry(finder, at, first))
            found = existing(finder, name_intern(finder->names, at), name_str(normal));
    for (size_t i = 0; found && i + 1 < finder->bases.count; i++)
        if (existing(finder, finder->bases.items[i], name_str(normal)))
            return path;
    return found && mapped(finder, normal) == normal ? found : path;
}

/* "link/../x.c" is not where the text says. */
static const Name *find_through_links(const SourceFinder *finder, Str spelled) {
    if (!str_starts_with(spelled, STR("/")) || !str_contains(spelled, STR("/../")))
        return NULL;
    char *text = str_duplicate(spelled);
    const Name *found = is_regular_file(text) ? real_path(finder->names, text) : NULL;
    free(text);
    return found;
}

/* A project that was built through a link to it still gets names from the root. */
static const Name *preferring_root(const SourceFinder *finder, const Name *path) {
    if (path_is_within(name_str(path), name_str(finder->root), NULL) ||
        is_system_header(name_str(path)))
        return path;
    const Name *real = real_path(finder->names, path->text);
    return real && path_is_within(name_str(real), name_str(finder->root), NULL) ? real : path;
}

/* The usual case, a checkout at another place, needs no walk through the tree. */
static SuffixMatch find_tail_in_bases(const SourceFinder *finder, Str path) {
    SuffixMatch match = {0};
    for (Str head, tail = path; match.path == NULL && str_cut(tail, '/', &head, &tail) &&
                                str_find_byte(tail, '/') != STR_NOT_FOUND;) {
        for (size_t i = 0; i < finder->bases.count; i++) {
            const Name *found = existing(finder, finder->bases.items[i], tail);
            match.ambiguous |= found && match.path && found != match.path;
            match.path = found ? found : match.path;
        }
    }
    return match;
}

static bool folder_exists(Str path) {
    char *folder = str_duplicate(path_folder(path));
    bool exists = folder[0] == '/' && folder[1] != '\0' && is_folder(folder);
    free(folder);
    return exists;
}

static SuffixMatch find_by_suffix(const SourceFinder *finder, Str path) {
    SuffixMatch match = find_tail_in_bases(finder, path);
    if (match.path == NULL)
        match = suffix_index_find(finder->source_dirs_index, path, true);
    /* If its folder is here, the file was generated and removed, and namesakes are other files. */
    if (match.path == NULL && !folder_exists(path))
        match = suffix_index_find(finder->root_index, path, false);
    return match;
}

/* The project's own file, for a link to it in BUILD_FOLDER. The link may have been deleted. */
static const Name *outside_build(const SourceFinder *finder, const Name *path) {
    Str text = name_str(path), build = STR("/" BUILD_FOLDER "/");
    size_t at = str_find(text, build);
    const Name *own = at == STR_NOT_FOUND
                          ? NULL
                          : existing(finder, name_intern(finder->names, str_take(text, at)),
                                     str_drop(text, at + build.size));
    uint64_t identity = own ? file_identity(path->text) : 0;
    return own && (identity == 0 || identity == file_identity(own->text)) ? own : path;
}

ResolvedPath source_resolve(SourceFinder *finder, Str spelled, bool search) {
    const Name *normal = intern_path(finder->names, STR(""), spelled);
    const Name *given = mapped(finder, normal);
    if (!search) {
        const Name *found = find_directly(finder, given);
        return (ResolvedPath){found ? PATH_FOUND : PATH_MISSING, given, given};
    }
    const Name *found = given == normal ? find_through_links(finder, spelled) : NULL;
    const Name *direct = find_directly(finder, outside_build(finder, given));
    if (direct != NULL && (found == NULL || found == real_path(finder->names, direct->text)))
        found = direct;
    if (found != NULL)
        return (ResolvedPath){PATH_FOUND, given, preferring_root(finder, found)};
    SuffixMatch match = {0};
    if (!is_system_header(name_str(given)))
        match = find_by_suffix(finder, name_str(given));
    if (match.path != NULL && !match.ambiguous)
        return (ResolvedPath){PATH_BY_SUFFIX, given, match.path};
    return (ResolvedPath){match.ambiguous ? PATH_AMBIGUOUS : PATH_MISSING, given, given};
}

static const Name *on_disk(const SourceFinder *finder, const Name *path) {
    return path->text[0] == '/' ? path : find_directly(finder, path);
}

SourceAccess source_access(const SourceFinder *finder, const Name *path) {
    const Name *file = on_disk(finder, path);
    return file ? source_policy_access(finder->policy, file) : SOURCE_CONFINED;
}

bool source_read(const SourceFinder *finder, const Name *path, Buffer *bytes, Error *error) {
    const Name *file = on_disk(finder, path);
    return file ? file_read(file->text, LIMIT_SOURCE_BYTES, bytes, error)
                : FAIL(error, "%s: not found", path->text);
}

static bool has_older_source(const SourceAges *ages) {
    VECTOR_EACH (const FileCoverage, file, &ages->coverage->files)
        if (file->has_source && file_modified(file->path->text) <= file->built &&
            source_policy_is_checked_out(ages->finder->policy, file->path))
            return true;
    return false;
}

bool source_is_edited(SourceAges *ages, const FileCoverage *file) {
    uint64_t modified = file->built != 0 ? file_modified(file->path->text) : 0;
    if (modified <= file->built || (ages->fingerprinted != 0 && modified > ages->fingerprinted))
        return false;
    if (!ages->has_looked)
        ages->has_older_source = has_older_source(ages);
    ages->has_looked = true;
    return ages->has_older_source;
}

static bool provide_text(void *context, const Name *path, SourceText *source) {
    Error ignored;
    bool ok = source_access(context, path) == SOURCE_SHOWN &&
              source_read(context, path, &source->bytes, &ignored);
    source->bytes.size = ok ? source->bytes.size : 0;
    source_index(source);
    return ok;
}

static const Name *provide_path(void *context, Str spelled) {
    ResolvedPath resolved = source_resolve(context, spelled, true);
    bool found = resolved.outcome == PATH_FOUND || resolved.outcome == PATH_BY_SUFFIX;
    return found && source_access(context, resolved.path) != SOURCE_CONFINED ? resolved.path : NULL;
}

static bool is_in_project(const SourceFinder *finder, Str path) {
    for (size_t i = 0; i < finder->bases.count; i++)
        if (path_is_within(path, name_str(finder->bases.items[i]), NULL))
            return true;
    return false;
}

/* The compiler's include path is not recorded, so a header is looked for where projects keep them:
 * beside the file, in the folders above it, and in their `include` folders. */
static const Name *provide_header(void *context, Str folder, Str name) {
    const SourceFinder *finder = context;
    Buffer above = {0}, path = {0};
    const Name *found = NULL;
    for (; !found && folder.size > 1 && is_in_project(finder, folder); folder = path_folder(folder))
        for (int i = 0; i < 2 && !found; i++) {
            Str tried = path_normalise(
                &path, path_normalise(&above, folder, i ? STR("include") : STR(".")), name);
            if (is_in_project(finder, tried) && is_regular_file(tried.data))
                found = name_intern(finder->names, tried);
        }
    buffer_free(&above);
    buffer_free(&path);
    return found;
}

SourceProvider source_finder_provider(SourceFinder *finder) {
    return (SourceProvider){provide_text, provide_path, provide_header, finder};
}
