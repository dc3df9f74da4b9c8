#include "merge/join/places.h"

#include "base/arena.h"
#include "base/path.h"
#include "base/suffix_map.h"
#include "model/symbol.h"
#include "model/symbol_match.h"
#include "model/symbol_parts.h"
#include "source/language.h"

/* LLVM keeps offsets modulo 65,536, so a larger one lies above the function. */
enum { LARGEST_LINE_OFFSET = 32767 };

typedef struct {
    Str path;             /* normalised, without leading "../" */
    const Name *resolved; /* NULL if it is not found, or if several files fit */
    /* The name is relative and says nothing of that file's folder, so it may be a library's. */
    bool doubtful;
} SpelledFile;

struct PlaceFinder {
    const Coverage *coverage;
    SourceProvider sources;
    SuffixMap files; /* of the coverage; filled when first needed */
    Map by_spelling, text_by_path;
    VECTOR(SpelledFile) spellings;
    VECTOR(SourceText) texts;
    Arena arena;
    Buffer scratch;
};

PlaceFinder *place_finder_new(const Coverage *coverage, SourceProvider sources) {
    return duplicate(&(PlaceFinder){.coverage = coverage, .sources = sources}, 1,
                     sizeof(PlaceFinder));
}

void place_finder_free(PlaceFinder *finder) {
    VECTOR_EACH (SourceText, text, &finder->texts)
        source_free(text);
    VECTOR_FREE(&finder->texts);
    suffix_map_free(&finder->files);
    VECTOR_FREE(&finder->spellings);
    map_free(&finder->text_by_path);
    map_free(&finder->by_spelling);
    arena_free(&finder->arena);
    buffer_free(&finder->scratch);
    free(finder);
}

/* The one file that ends in all of the path, or whose whole name in the project ends the path. */
static const FileCoverage *find_by_suffix(PlaceFinder *finder, Str path) {
    const Coverage *coverage = finder->coverage;
    if (finder->files.entries.count == 0)
        for (size_t i = 0; i < coverage->files.count; i++)
            suffix_map_add(&finder->files, 0, name_str(coverage->files.items[i].path), i);
    SharedSuffix found = suffix_map_find(&finder->files, 0, path);
    if (found.shared == 0 || found.tied)
        return NULL;
    const FileCoverage *file = &coverage->files.items[found.index];
    return found.size == path.size || path_ends_in(path, file->name) ? file : NULL;
}

static const Name *resolve(PlaceFinder *finder, const Name *spelled, Str path) {
    const SourceProvider *sources = &finder->sources;
    bool has_coverage = finder->coverage->files.count > 0;
    /* A base name says nothing about the folder, so it is not taken to lie in the root. */
    bool bare = has_coverage && !str_contains(path, STR("/"));
    const Name *located =
        !bare && sources->locate ? sources->locate(sources->context, name_str(spelled)) : NULL;
    if (located && is_system_header(name_str(located)) && !coverage_find(finder->coverage, located))
        return NULL;
    if (!has_coverage)
        return located;
    const FileCoverage *file = located ? coverage_find(finder->coverage, located) : NULL;
    file = file ? file : find_by_suffix(finder, path);
    return file ? file->path : NULL;
}

static SpelledFile spelled_file(PlaceFinder *finder, const Name *spelled) {
    size_t index = map_index(&finder->by_spelling, name_key(spelled), finder->spellings.count);
    if (index == finder->spellings.count) {
        Str path = path_normalise(&finder->scratch, STR(""), name_str(spelled));
        while (str_strip_prefix(&path, STR("../")))
            ;
        SpelledFile file = {arena_copy(&finder->arena, path), resolve(finder, spelled, path),
                            false};
        file.doubtful = !path_is_absolute(path) && (path_folder(path).size == 0 ||
                                                    !path_ends_in(name_str(file.resolved), path));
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

static Place find_place(PlaceFinder *finder, SourcePosition position, Candidate matched) {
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

const SourceText *place_text(PlaceFinder *finder, const Name *path) {
    size_t index = map_index(&finder->text_by_path, name_key(path), finder->texts.count);
    if (index == finder->texts.count) {
        VECTOR_PUSH(&finder->texts, (SourceText){0});
        if (finder->sources.load)
            finder->sources.load(finder->sources.context, path, &VECTOR_LAST(&finder->texts));
    }
    return &finder->texts.items[index];
}

/* Whether the file is long enough, and mentions the function. */
static bool could_define(PlaceFinder *finder, Place place, const Name *symbol) {
    if (!place.path)
        return false;
    const SourceText *text = place_text(finder, place.path);
    finder->scratch.size = 0;
    symbol_demangle(&finder->scratch, symbol_strip_clone(name_str(symbol)), SYMBOL_BRIEF, NULL);
    return place.line <= source_line_count(text) &&
           symbol_is_mentioned(buffer_str(&finder->scratch), buffer_str(&text->bytes));
}

bool next_sampled_function(const Profile *profile, SampledFunction *sampled) {
    const ProfileFrame *first =
        sampled->frames ? sampled->frames + sampled->frame_count : profile->frames.items;
    size_t left = profile->frames.count - (size_t)(first - profile->frames.items), count = 0;
    while (count < left && first[count].function == first->function)
        count++;
    if (count > 0)
        *sampled = (SampledFunction){&profile->functions.items[first->function], first, count};
    return count > 0;
}

/* Without a stated definition, a function's lines include those of code that was inlined into it.
 * Its own file is taken to be one that mentions it, or at least no header, and of those the one
 * with most of its lines. */
static SourcePosition guess_definition(PlaceFinder *finder, SampledFunction sampled) {
    SourcePosition best = {0};
    const Name *stated = sampled.function->definition.file;
    uint64_t best_rank = 0;
    for (size_t first = 0, end = 0; first < sampled.frame_count; first = end) {
        SourcePosition position = sampled.frames[end++].position;
        if (!position.file || position.relative || position.line == 0)
            continue;
        if (position.file == stated)
            return position;
        while (end < sampled.frame_count && sampled.frames[end].position.file == position.file)
            end++;
        Place place = find_place(finder, position, (Candidate){0});
        uint32_t signs = could_define(finder, place, sampled.function->symbol) * 2U +
                         !path_is_header(name_str(position.file));
        uint64_t rank = map_pair(signs, (uint32_t)(end - first));
        if ((signs > 0 || !place.path) && rank > best_rank) {
            best = position;
            best_rank = rank;
        }
    }
    return best;
}

void place_function(PlaceFinder *finder, SampledFunction sampled, Candidate matched,
                    FunctionMatch *match, Place *places) {
    bool believed = matched.function != NULL;
    if (matched.function) {
        match->place = (Place){matched.file->path, matched.function->line};
    } else {
        SourcePosition definition = sampled.function->definition;
        definition = definition.line > 0 ? definition : guess_definition(finder, sampled);
        match->spelled_file = definition.file;
        match->place = find_place(finder, definition, matched);
        /* libc's "malloc.c" is not the project's. */
        believed =
            match->place.path && (!spelled_file(finder, definition.file).doubtful ||
                                  (match->kind != UNMATCHED_OTHER_MODULE &&
                                   could_define(finder, match->place, sampled.function->symbol)));
        match->place.path = believed ? match->place.path : NULL;
        believed |= finder->coverage->files.count > 0 && match->kind != UNMATCHED_OTHER_MODULE;
    }
    for (size_t i = 0; i < sampled.frame_count; i++) {
        SourcePosition position = sampled.frames[i].position;
        if (believed || (position.file && !spelled_file(finder, position.file).doubtful))
            places[i] = find_place(finder, position, matched);
    }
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

Candidate function_at_place(const PlaceFinder *finder, Place place) {
    const FileCoverage *file = place.path ? coverage_find(finder->coverage, place.path) : NULL;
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

Candidate function_defined_at(PlaceFinder *finder, SourcePosition definition) {
    Place place = find_place(finder, definition, (Candidate){0});
    const FileCoverage *file = place.path && !spelled_file(finder, definition.file).doubtful
                                   ? coverage_find(finder->coverage, place.path)
                                   : NULL;
    if (!file)
        return (Candidate){0};
    const FunctionCounts *functions = &file->records.functions;
    size_t first = functions_from(functions, place.line);
    return functions_from(functions, place.line + 1) == first + 1
               ? (Candidate){file, &functions->items[first]}
               : (Candidate){0};
}
