#include "merge/join/places.h"

#include "base/arena.h"
#include "base/path.h"

/* LLVM keeps offsets modulo 65,536, so a larger one lies above the function. */
enum { LARGEST_LINE_OFFSET = 32767 };

typedef struct {
    Str path;             /* normalised, without leading "../" */
    const Name *resolved; /* NULL if it is not found, or if several files fit */
} SpelledFile;

struct PlaceFinder {
    const Dataset *dataset;
    Map by_suffix; /* the hash of each path's last components -> a file, or the file count */
    Map by_spelling;
    VECTOR(SpelledFile) spellings;
    Arena arena;
    Buffer scratch;
};

static bool drop_component(Str *path) {
    Str first;
    return str_cut(*path, '/', &first, path);
}

PlaceFinder *place_finder_new(const Dataset *dataset) {
    PlaceFinder *finder = allocate_zeroed(1, sizeof *finder);
    finder->dataset = dataset;
    return finder;
}

void place_finder_free(PlaceFinder *finder) {
    map_free(&finder->by_suffix);
    map_free(&finder->by_spelling);
    VECTOR_FREE(&finder->spellings);
    arena_free(&finder->arena);
    buffer_free(&finder->scratch);
    free(finder);
}

static void index_suffixes(PlaceFinder *finder) {
    const Coverage *coverage = &finder->dataset->coverage;
    for (size_t i = 0; i < coverage->files.count; i++) {
        Str suffix = name_str(coverage->files.items[i].path);
        do {
            if (map_index(&finder->by_suffix, str_hash(suffix), i) != i)
                map_set(&finder->by_suffix, str_hash(suffix), coverage->files.count);
        } while (drop_component(&suffix));
    }
}

static bool ends_with_components(Str path, Str suffix) {
    return str_strip_suffix(&path, suffix) && (path.size == 0 || str_ends_with(path, STR("/")));
}

/* The one file that ends in all of the path, or whose whole name in the project ends the path. */
static const FileCoverage *find_by_suffix(PlaceFinder *finder, Str path) {
    const Coverage *coverage = &finder->dataset->coverage;
    if (finder->by_suffix.count == 0)
        index_suffixes(finder);
    Str suffix = path;
    size_t index;
    while ((index = map_get(&finder->by_suffix, str_hash(suffix))) == MAP_ABSENT)
        if (!drop_component(&suffix))
            return NULL;
    if (index == coverage->files.count)
        return NULL;
    const FileCoverage *file = &coverage->files.items[index];
    return suffix.size == path.size || ends_with_components(path, file->name) ? file : NULL;
}

static const Name *resolve(PlaceFinder *finder, const Name *spelled, Str path) {
    const Dataset *dataset = finder->dataset;
    bool has_coverage = dataset->coverage.files.count > 0;
    /* A base name says nothing about the folder, so it is not taken to lie in the root. */
    bool bare = has_coverage && !str_contains(path, STR("/"));
    const Name *located = !bare && dataset->sources.locate
                              ? dataset->sources.locate(dataset->sources.context, name_str(spelled))
                              : NULL;
    if (located && is_system_header(name_str(located)) &&
        !coverage_find(&dataset->coverage, located))
        return NULL;
    if (!has_coverage)
        return located;
    const FileCoverage *file = located ? coverage_find(&dataset->coverage, located) : NULL;
    file = file ? file : find_by_suffix(finder, path);
    return file ? file->path : NULL;
}

static SpelledFile spelled_file(PlaceFinder *finder, const Name *spelled) {
    size_t index = map_index(&finder->by_spelling, name_key(spelled), finder->spellings.count);
    if (index == finder->spellings.count) {
        Str path = path_normalise(&finder->scratch, STR(""), name_str(spelled));
        while (str_strip_prefix(&path, STR("../")))
            ;
        SpelledFile file = {arena_copy(&finder->arena, path), resolve(finder, spelled, path)};
        VECTOR_PUSH(&finder->spellings, file);
    }
    return finder->spellings.items[index];
}

bool place_may_be_in(PlaceFinder *finder, const Name *spelled, const FileCoverage *file) {
    SpelledFile known = spelled_file(finder, spelled);
    if (known.resolved)
        return known.resolved == file->path;
    return str_equal(path_base_name(known.path), path_base_name(name_str(file->path)));
}

Place place_find(PlaceFinder *finder, SourcePosition position, Candidate matched) {
    if (position.relative) {
        bool known =
            matched.function && matched.function->line > 0 && position.line <= LARGEST_LINE_OFFSET;
        return known ? (Place){matched.file->path, matched.function->line + position.line}
                     : (Place){0};
    }
    if (!position.file || position.line == 0)
        return (Place){0};
    if (matched.function && place_may_be_in(finder, position.file, matched.file))
        return (Place){matched.file->path, position.line};
    return (Place){spelled_file(finder, position.file).resolved, position.line};
}

bool function_holds_line(Candidate candidate, uint32_t line) {
    const FunctionCount *function = candidate.function;
    if (line < function->line)
        return false;
    if (function->end_line > 0)
        return line <= function->end_line;
    const FunctionCounts *functions = &candidate.file->records.functions;
    size_t next = functions_from(functions, function->line + 1);
    return next == functions->count || line < functions->items[next].line;
}

Candidate place_function(const PlaceFinder *finder, Place place) {
    const FileCoverage *file =
        place.path ? coverage_find(&finder->dataset->coverage, place.path) : NULL;
    if (!file || !line_find(&file->records.lines, place.line))
        return (Candidate){0};
    const FunctionCount *functions = file->records.functions.items;
    size_t after = functions_from(&file->records.functions, place.line + 1);
    if (after == 0 || functions[after - 1].line == 0 ||
        (after > 1 && functions[after - 2].line == functions[after - 1].line))
        return (Candidate){0};
    Candidate last = {file, &functions[after - 1]};
    return function_holds_line(last, place.line) ? last : (Candidate){0};
}
