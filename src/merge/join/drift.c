/* Debug information has the line and column of each statement and operator. A function is unchanged
 * if a token still starts at each of these, once they are moved to where the function is now. */
#include "merge/join/drift.h"

#include "model/symbol.h"
#include "model/symbol_match.h"
#include "model/symbol_parts.h"
#include "source/language.h"

/* Coverage may start a function at its attributes, its name or its brace. */
enum { MAX_LINES_ABOVE_NAME = 3, MAX_HEAD_LINES = 40 };
/* Fewer could fit other text by chance, so they need the function's name beside them. */
enum { LEAST_POSITIONS_ALONE = 6 };

typedef struct {
    bool edited;   /* so that its sampled lines mean nothing now */
    int32_t lines; /* else how far it has moved down its file */
} Drift;

typedef struct {
    SampledFunction sampled;
    const Name *path; /* that defines it */
    Drift drift;
} CheckedFunction;

static bool is_word_byte(char c) {
    return is_digit(c) || c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

static bool is_ascii(Str text) {
    for (size_t i = 0; i < text.size; i++)
        if ((unsigned char)text.data[i] >= 0x80)
            return false;
    return true;
}

/* Compilers count the columns of other characters in different ways. rustc gives the column after a
 * closing brace. */
static bool token_starts_at(Str line, uint32_t column) {
    if (column == 0 || !is_ascii(str_take(line, column)))
        return str_trim(line).size > 0;
    size_t at = column - 1;
    if (at > 0 && at <= line.size && line.data[at - 1] == '}')
        return true;
    return at < line.size && !is_space(line.data[at]) &&
           !(at > 0 && is_word_byte(line.data[at]) && is_word_byte(line.data[at - 1]));
}

static bool all_fit(const SourceText *text, CodePositions positions, int64_t shift) {
    VECTOR_EACH (const CodePosition, position, &positions) {
        int64_t line = position->line + shift;
        if (line < 1 || line > UINT32_MAX ||
            !token_starts_at(source_line(text, (uint32_t)line), position->column))
            return false;
    }
    return true;
}

/* Whether a function that debug information starts at `line` can be this one, unmoved. */
static bool starts_near(Candidate matched, uint32_t line) {
    const FunctionCounts *functions = &matched.file->records.functions;
    int64_t below = (int64_t)matched.function->line - line;
    if (below < -MAX_LINES_ABOVE_NAME || below > MAX_HEAD_LINES)
        return false;
    return below <= 0 ||
           functions_from(functions, line) == functions_from(functions, matched.function->line);
}

static bool names_function(Str line, const Name *symbol) {
    Buffer name = {0};
    symbol_demangle(&name, symbol_strip_clone(name_str(symbol)), SYMBOL_BRIEF, NULL);
    bool found = symbol_is_mentioned(buffer_str(&name), line);
    buffer_free(&name);
    return found;
}

static Drift drift_from_start(const SourceText *text, const Profile *profile,
                              SampledFunction sampled, Candidate matched) {
    uint32_t start = sampled.function->definition.line;
    const Name *symbol = sampled.function->symbol;
    CodePositions positions = profile_code_positions(profile, sampled.function);
    if (source_line_count(text) == 0)
        positions.count = 0;
    bool fits_unmoved = all_fit(text, positions, 0);
    if (!matched.function || (fits_unmoved && starts_near(matched, start)))
        return (Drift){.edited = !fits_unmoved};
    uint32_t now = matched.function->line;
    for (uint32_t line = now; line > 0 && now - line <= MAX_HEAD_LINES; line--)
        if (all_fit(text, positions, (int64_t)line - start) &&
            ((line == now && positions.count >= LEAST_POSITIONS_ALONE) ||
             (positions.count > 0 && names_function(source_line(text, line), symbol))))
            return (Drift){.lines = (int32_t)((int64_t)line - start)};
    /* Coverage may start it elsewhere: at a macro that makes it, or at another #ifdef variant. */
    return (Drift){.edited = !fits_unmoved || !names_function(source_line(text, start), symbol)};
}

static bool mentions(const SourceText *text, Candidate caller, Candidate callee) {
    for (uint32_t line = caller.function->line;
         line <= source_line_count(text) && function_holds_line(caller, line); line++)
        if (names_function(source_line(text, line), callee.function->symbol))
            return true;
    return false;
}

/* Text with +srcline does not say where a function starts, and its lines include inlined code. So
 * it has moved if none of them is its own, or that of a function which it names. */
static bool has_only_foreign_lines(PlaceFinder *finder, const SourceText *text,
                                   SampledFunction sampled, Candidate matched) {
    bool foreign = false;
    for (size_t i = 0; i < sampled.frame_count && source_line_count(text) > 0; i++) {
        SourcePosition position = sampled.frames[i].position;
        if (!position.file || position.relative || position.line == 0 ||
            !place_may_be_in(finder, position.file, matched.file))
            continue;
        Candidate holder = function_at_place(finder, (Place){matched.file->path, position.line});
        if (function_holds_line(matched, position.line) ||
            (holder.function && mentions(text, matched, holder)))
            return false;
        foreign |= holder.function || str_trim(source_line(text, position.line)).size == 0;
    }
    return foreign;
}

static Drift function_drift(PlaceFinder *finder, const Profile *profile, SampledFunction sampled,
                            Candidate matched, const Name *path) {
    static const SourceText no_text = {0};
    if (sampled.function->aliased || (matched.function && matched.function->line == 0))
        matched = (Candidate){0};
    /* The lines of a grammar, say, have the columns of the code that was made of it. */
    const SourceText *text =
        language_of(name_str(path))->id == LANGUAGE_OTHER ? &no_text : place_text(finder, path);
    if (sampled.function->definition.line > 0)
        return drift_from_start(text, profile, sampled, matched);
    return (Drift){.edited =
                       matched.function && has_only_foreign_lines(finder, text, sampled, matched)};
}

static Place *places_of(const ProfileJoin *join, SampledFunction sampled) {
    return &join->places.items[sampled.frames - join->profile->frames.items];
}

static const Name *defining_file(const ProfileJoin *join, SampledFunction sampled) {
    SourcePosition definition = sampled.function->definition;
    if (definition.line == 0)
        return join->matches.items[sampled.frames->function].place.path;
    for (size_t i = 0; i < sampled.frame_count; i++)
        if (sampled.frames[i].position.file == definition.file && places_of(join, sampled)[i].path)
            return places_of(join, sampled)[i].path;
    return NULL;
}

static int compare_starts(const void *left, const void *right) {
    const CheckedFunction *a = left, *b = right;
    int order = name_compare(a->path, b->path);
    order = order ? order
                  : ORDER_OF(a->sampled.function->definition.line,
                             b->sampled.function->definition.line);
    return order ? order : ORDER_OF(a->sampled.function, b->sampled.function);
}

/* Whether its last position is on or just above a closing brace, and has others before it. */
static bool is_checked_to_end(const SourceText *text, CodePositions positions, int32_t shift) {
    uint32_t last = 0;
    VECTOR_EACH (const CodePosition, position, &positions)
        last = GREATER(last, position->line + (uint32_t)shift);
    return positions.count > 1 &&
           (str_ends_with(str_trim(source_line(text, last)), STR("}")) ||
            str_starts_with(str_trim(source_line(text, last + 1)), STR("}")));
}

/* Its last positions may fit a line that was added. None was, if the next function moved as far. */
static bool may_hide_edit(PlaceFinder *finder, const Profile *profile,
                          const CheckedFunction *function, const CheckedFunction *next) {
    const ProfileFunction *sampled = function->sampled.function;
    return sampled->definition.line > 0 && next->path == function->path &&
           (next->drift.edited || next->drift.lines != function->drift.lines) &&
           !is_checked_to_end(place_text(finder, function->path),
                              profile_code_positions(profile, sampled), function->drift.lines);
}

static void withhold_lines(FunctionMatch *match, Candidate *chosen) {
    match->edited = true;
    if (chosen->function && (match->kind == MATCH_DEFINITION ||
                             (match->candidates > 1 && match->kind != MATCH_NEIGHBOURS))) {
        match->kind = match->candidates > 1 ? UNMATCHED_AMBIGUOUS : UNMATCHED_NOT_COVERED;
        *chosen = (Candidate){0};
    }
    if (!chosen->function)
        match->place.line = 0;
}

/* What lies above the function, such as a macro, need not have moved with it. */
static Place moved_place(const CheckedFunction *function, Place place) {
    if (place.path != function->path || function->drift.lines == 0)
        return place;
    return place.line < function->sampled.function->definition.line
               ? (Place){0}
               : (Place){place.path, place.line + (uint32_t)function->drift.lines};
}

void follow_edits(ProfileJoin *join, PlaceFinder *finder, Candidate *chosen) {
    VECTOR(CheckedFunction) checked = {0};
    for (SampledFunction sampled = {0}; next_sampled_function(join->profile, &sampled);) {
        const Name *path = defining_file(join, sampled);
        if (path)
            VECTOR_PUSH(&checked,
                        (CheckedFunction){sampled, path,
                                          function_drift(finder, join->profile, sampled,
                                                         chosen[sampled.frames->function], path)});
    }
    VECTOR_SORT(&checked, compare_starts);
    const CheckedFunction *next = checked.items;
    VECTOR_EACH (const CheckedFunction, function, &checked) {
        uint32_t index = function->sampled.frames->function;
        while (next < &VECTOR_LAST(&checked) && next->path == function->path &&
               next->sampled.function->definition.line ==
                   function->sampled.function->definition.line)
            next++;
        FunctionMatch *match = &join->matches.items[index];
        if (function->drift.edited || may_hide_edit(finder, join->profile, function, next))
            withhold_lines(match, &chosen[index]);
        match->moved = !match->edited && function->drift.lines != 0;
        Place *places = places_of(join, function->sampled);
        for (size_t i = 0; i < function->sampled.frame_count; i++)
            places[i] = match->edited ? (Place){0} : moved_place(function, places[i]);
    }
    VECTOR_FREE(&checked);
}
