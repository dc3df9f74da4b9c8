#include "analyze/explain/tracer.h"

#include "source/lexer.h"

enum { MAX_ORIGINS = 8 };

void body_read(Body *body, Explainer *explainer, OpenFile *file, uint32_t unit, uint32_t line) {
    const FileCoverage *coverage = coverage_of_unit(explainer, unit);
    open_file(explainer, file, coverage->path);
    *body = (Body){.unit = unit, .tokens = &file->tokens.code};
    outline_read(&body->outline, &file->tokens,
                 (OutlineRequest){&coverage->records, .around_line = line});
}

bool tracer_is_new(Tracer *tracer, uint64_t key) {
    size_t count = tracer->seen.count;
    return tracer->explanation->origins.count < MAX_ORIGINS &&
           map_index(&tracer->seen, key, count) == count;
}

Str tokens_text(Explainer *explainer, const Tokens *tokens, uint32_t first, uint32_t end,
                const char *suffix) {
    explainer->scratch.size = 0;
    tokens_join(&explainer->scratch, tokens, first, end);
    buffer_add_text(&explainer->scratch, suffix);
    return arena_copy(&explainer->arena, buffer_str(&explainer->scratch));
}

static int compare_places(const void *left, const void *right) {
    const Candidate *a = left, *b = right;
    if (a->fit != b->fit)
        return ORDER_OF(a->fit, b->fit);
    return a->unit != b->unit ? ORDER_OF(a->unit, b->unit) : ORDER_OF(a->line, b->line);
}

static int compare_candidates(const void *left, const void *right) {
    const Candidate *a = left, *b = right;
    return a->fit == b->fit && a->order != b->order ? ORDER_OF(a->order, b->order)
                                                    : compare_places(a, b);
}

bool take_word(Str *rest, Str *word) {
    while (rest->size > 0 && !lexer_is_word_byte(rest->data[0]))
        *rest = str_drop(*rest, 1);
    *word = str_take(*rest, 0);
    while (word->size < rest->size && lexer_is_word_byte(rest->data[word->size]))
        word->size++;
    *rest = str_drop(*rest, word->size);
    return word->size > 0;
}

/* A line's count is a statement's only if the line holds all of that one, and decides nothing. GCC
 * may count a line twice when a statement comes back to it from the next. */
static bool is_crowded(Explainer *explainer, const FileCoverage *file, uint32_t line) {
    static const char *const deciding[] = {"if",     "else", "for",   "while", "do",
                                           "switch", "loop", "match", "catch", "assert"};
    const BranchCounts *arms = &file->records.branches;
    for (size_t i = branches_from(arms, line); i < arms->count && arms->items[i].line == line;) {
        ArmGroup group = arm_group_at(arms, i);
        if (group.count > 2 * group.exceptions)
            return true;
        i += group.count;
    }
    Str text = source_line(quoted_source(explainer, file->path), line);
    if (str_count_byte(text, ';') != 1 || str_count_byte(text, '(') != str_count_byte(text, ')'))
        return true;
    text = str_take(text, str_find_byte(text, ';'));
    if (str_contains(text, STR("?")) || str_contains(text, STR("&&")) ||
        str_contains(text, STR("||")))
        return true;
    for (Str word; take_word(&text, &word);)
        for (size_t i = 0; i < COUNT_OF(deciding); i++)
            if (str_equal(word, str_from(deciding[i])))
                return true;
    return false;
}

void add_origin(Tracer *tracer, const Body *body, const Reference *reference, OriginKind kind,
                Candidates *found) {
    Explainer *explainer = tracer->explainer;
    VECTOR_SORT(found, compare_candidates);
    size_t distinct = 0;
    VECTOR_EACH (const Candidate, candidate, found)
        if (distinct == 0 || compare_places(candidate, &found->items[distinct - 1]) != 0)
            found->items[distinct++] = *candidate;
    found->count = explainer->max_rows > 0 ? LESSER(distinct, explainer->max_rows) : distinct;
    VECTOR_SORT(found, compare_places);
    uint32_t first = reference->is_call && kind != ORIGIN_SET
                         ? reference->token
                         : reference->first - (reference->is_target && kind == ORIGIN_SET &&
                                               reference->refers >= REFERS_TO_LOCAL);
    ValueOrigin origin = {tokens_text(explainer, body->tokens, first, reference->token + 1,
                                      reference->is_call ? "()" : ""),
                          kind, .left_out = distinct - found->count};
    VECTOR_EACH (const Candidate, candidate, found) {
        const Unit *unit = &explainer->project->units.items[candidate->unit];
        SourceRow row = explainer_row(explainer, unit->path, candidate->line);
        row.crowded = kind != ORIGIN_DEFINED && row.count && row.count->count > 0 &&
                      is_crowded(explainer, unit->file, row.line);
        VECTOR_PUSH(&origin.rows, row);
    }
    if (kind == ORIGIN_DEFINED &&
        origin.rows.count > 0) /* one macro may define several functions */
        origin.rows.items[0].function = origin.rows.items[0].display_name = STR("");
    if (origin.rows.count > 0)
        VECTOR_PUSH(&tracer->explanation->origins, origin);
    VECTOR_FREE(found);
}

bool body_find_argument(const Body *body, uint32_t line, Word callee, uint32_t place,
                        uint32_t *first, uint32_t *end) {
    VECTOR_EACH (const Reference, call, &body->outline.references) {
        if (call->line != line || call->word != callee || !call->is_call)
            continue;
        uint32_t close = token_partner(body->tokens, call->token + 1);
        *end = call->token + 1;
        for (uint32_t i = 0; i <= place; i++) {
            *first = *end + 1;
            if (*first >= close)
                return false;
            *end = expression_end(body->tokens, *first);
        }
        return true;
    }
    return false;
}

const Reference *owner_of(const Body *body, const Reference *reference) {
    for (const Reference *before = reference;
         before-- > body->outline.references.items && before->token >= reference->first;)
        if (before->first == reference->first)
            return before;
    return NULL;
}
