/* Fingerprints of source lines, by which accepted gaps know their code again. They depend on the
 * text and on where functions lie, never on counts. They are stored, so any change here needs a new
 * version of that format.
 *
 * One fingerprint holds a line's function, its text and the two lines of code above it. The other
 * holds its function, its text, the line that it is indented under, and "the second of three like
 * it". An edit above changes the first, and a copy changes the second; only reviewed code keeps
 * one. */
#include "analyze/accepted/review.h"
#include "model/short_name.h"
#include "source/line_text.h"

typedef struct {
    uint64_t own; /* of the function and the text */
    uint64_t above, outer;
    uint64_t repeat;
    size_t indent;
} LineFacts;

typedef struct {
    const FileCoverage *file;
    SourceText source;
    VECTOR(LineFacts) lines;
    Map repeats;
    const FunctionCount *named;
    uint64_t name_hash;
    Buffer scratch;
} Hasher;

/* The same on machines of either byte order. */
static uint64_t mix(uint64_t a, uint64_t b) {
    char bytes[16];
    for (int i = 0; i < 8; i++) {
        bytes[i] = (char)(a >> 8 * i);
        bytes[8 + i] = (char)(b >> 8 * i);
    }
    return str_hash((Str){bytes, sizeof bytes});
}

static uint64_t scope_of(Hasher *hasher, uint32_t line) {
    const FunctionCount *function = function_around(&hasher->file->records, line);
    if (function != hasher->named || hasher->name_hash == 0)
        hasher->name_hash =
            mix(str_hash(hasher->file->name), function_stable_hash(&hasher->scratch, function));
    hasher->named = function;
    return hasher->name_hash;
}

static bool says_something(Str line) {
    line = str_trim(line);
    return line.size > 1 && !str_starts_with(line, STR("//")) &&
           !str_starts_with(line, STR("/*")) && !str_starts_with(line, STR("* ")) &&
           !str_starts_with(line, STR("*/"));
}

static void read_facts(Hasher *hasher) {
    uint32_t count = (uint32_t)source_line_count(&hasher->source);
    VECTOR_ZEROED(&hasher->lines, (size_t)count + 1);
    map_clear(&hasher->repeats);
    LineFacts *lines = hasher->lines.items;
    Indices open = {0};
    uint64_t last = 0, before_last = 0, scope = 0;
    for (uint32_t line = 1; line <= count; line++) {
        Str text = source_line(&hasher->source, line);
        LineFacts *facts = &lines[line];
        if (scope_of(hasher, line) != scope)
            last = before_last = open.count = 0;
        scope = scope_of(hasher, line);
        facts->own = mix(scope, text_hash(text, &hasher->scratch));
        facts->above = mix(last, before_last);
        facts->repeat = (*map_at(&hasher->repeats, facts->own))++;
        if (!says_something(text))
            continue;
        facts->indent = text_indent(text);
        while (open.count > 0 && lines[VECTOR_LAST(&open)].indent >= facts->indent)
            open.count--;
        facts->outer = open.count > 0 ? lines[VECTOR_LAST(&open)].own : 0;
        VECTOR_PUSH(&open, line);
        before_last = last;
        last = facts->own;
    }
    VECTOR_FREE(&open);
}

/* Without its text, a line has only its distance from the function's start. */
static LineFingerprint fingerprint_of(Hasher *hasher, uint32_t line) {
    if (line >= hasher->lines.count || line == 0) {
        uint64_t scope = scope_of(hasher, line);
        uint64_t hash = mix(scope, line - (hasher->named ? hasher->named->line : 0));
        return (LineFingerprint){(uint32_t)hash, (uint32_t)(hash >> 32)};
    }
    const LineFacts *facts = &hasher->lines.items[line];
    uint64_t place = mix(facts->repeat, map_get(&hasher->repeats, facts->own));
    return (LineFingerprint){(uint32_t)mix(facts->own, facts->above),
                             (uint32_t)mix(mix(facts->own, facts->outer), place)};
}

static bool is_repeated(const Hasher *hasher, uint32_t line) {
    return line > 0 && line < hasher->lines.count &&
           map_get(&hasher->repeats, hasher->lines.items[line].own) > 1;
}

static GapCode describe_gap(Hasher *hasher, const Gap *gap, Arena *arena) {
    uint32_t guard = gap->guard.file == gap->file ? gap->guard.line : gap->line;
    const LineFacts *lines = hasher->lines.items;
    LineFingerprint *fingerprints = ARENA_NEW(arena, LineFingerprint, (size_t)gap->line_count + 1);
    size_t count = 1;
    if (gap->line_count == 0 || gap->guard.file == gap->file)
        fingerprints[0] = fingerprint_of(hasher, gap->line_count == 0 ? gap->line : guard);
    for (int pass = 0; pass < 2 && count == 1; pass++)
        for (uint32_t i = 0; i < gap->line_count; i++)
            if (pass == 1 || !text_is_closing_brace(source_line(&hasher->source, gap->lines[i])))
                fingerprints[count++] = fingerprint_of(hasher, gap->lines[i]);
    return (GapCode){{.fingerprints = fingerprints, .count = count},
                     .under_guard = GREATER(guard, gap->line) < hasher->lines.count &&
                                    lines[gap->line].outer == lines[guard].own,
                     .has_twin = gap->kind != GAP_FUNCTION && is_repeated(hasher, guard) &&
                                 is_repeated(hasher, gap->line)};
}

static void start_file(Hasher *hasher, const FileCoverage *file, SourceProvider sources,
                       Fingerprints *taken) {
    hasher->file = file;
    hasher->name_hash = 0;
    sources.load(sources.context, file->path, &hasher->source);
    read_facts(hasher);
    for (uint32_t line = 1; line < hasher->lines.count; line++)
        VECTOR_PUSH(&taken->lines, fingerprint_of(hasher, line));
    VECTOR_EACH (const LineCount, line, &file->records.lines)
        if (line->line >= hasher->lines.count)
            VECTOR_PUSH(&taken->lines, fingerprint_of(hasher, line->line));
}

void review_take_fingerprints(Review *review) {
    Hasher hasher = {0};
    VECTOR_EACH (const Gap, gap, &review->list->found) {
        if (!hasher.file || gap->file != hasher.file)
            start_file(&hasher, gap->file, review->dataset->sources, &review->today);
        VECTOR_PUSH(&review->today.gaps, describe_gap(&hasher, gap, &review->arena));
    }
    source_free(&hasher.source);
    VECTOR_FREE(&hasher.lines);
    map_free(&hasher.repeats);
    buffer_free(&hasher.scratch);
}
