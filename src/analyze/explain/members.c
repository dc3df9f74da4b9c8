/* The assignments to a member or a global, wherever they are. */
#include "analyze/explain/tracer.h"
#include "source/lexer.h"

void index_assignments(Explainer *explainer) {
    const Project *project = explainer->project;
    for (uint32_t i = explainer->assignments.entries.count > 0 ? 0 : (uint32_t)project->units.count;
         i-- > 0;)
        VECTOR_EACH (const Reference, set, &project->units.items[i].outline.assignments)
            chains_add(&explainer->assignments, set->word, set, i);
}

static const Chained *assignments_of(Explainer *explainer, Word word) {
    index_assignments(explainer);
    return chains_first(&explainer->assignments, word);
}

static bool names_constant(const Tracer *tracer, const Reference *set) {
    VECTOR_EACH (const Word, word, &tracer->constants)
        if ((set->value_words & word_bits(*word)) == word_bits(*word))
            return true;
    return false;
}

/* What never ran may be what would meet the condition. Tests show how, but set less than code does.
 */
static int order_of_line(const Explainer *explainer, uint32_t unit, uint32_t line) {
    const FileCoverage *file = coverage_of_unit(explainer, unit);
    const LineCount *count = file ? line_find(&file->records.lines, line) : NULL;
    return file && is_test_code(file, line) ? 3 : !count ? 2 : count->count > 0;
}

static Str line_at(Explainer *explainer, uint32_t unit, uint32_t line) {
    return source_line(quoted_source(explainer, explainer->project->units.items[unit].path), line);
}

Str variable_name(Explainer *explainer, Variable variable) {
    const Chained *entry = assignments_of(explainer, variable.word);
    Str word = {0},
        rest = entry ? line_at(explainer, entry->unit, ((const Reference *)entry->item)->line)
                     : STR("");
    while (take_word(&rest, &word) && str_hash(word) != variable.word)
        continue;
    return word;
}

static Fit fit_of_line(const Tracer *tracer, Candidate place) {
    Fit fit = FIT_UNKNOWN;
    for (Str word, rest = line_at(tracer->explainer, place.unit, place.line);
         take_word(&rest, &word);) {
        VECTOR_EACH (const Word, constant, &tracer->constants)
            if (*constant == str_hash(word))
                return FIT_GOOD;
        if (word.size > 1 && is_in_capitals(word) && !str_starts_with(rest, STR("(")))
            fit = FIT_BAD;
    }
    return fit;
}

/* Of `x = 3;` and `x(false),`. Two different words may still be equal, but two numbers are not. */
static Fit fit_of_literal(const Tracer *tracer, const Reference *set, uint32_t unit) {
    Str word, value, rest = line_at(tracer->explainer, unit, set->line);
    while (take_word(&rest, &word) && str_hash(word) != set->word)
        continue;
    rest = str_trim(rest);
    if (!str_strip_prefix(&rest, STR("=")) && !str_strip_prefix(&rest, STR("(")) &&
        !str_strip_prefix(&rest, STR("{")))
        return FIT_UNKNOWN;
    rest = str_trim(rest);
    if (rest.size == 0 || !lexer_is_word_byte(rest.data[0]) || !take_word(&rest, &value) ||
        str_trim(rest).size == 0 || !strchr(";,)}", str_trim(rest).data[0]))
        return FIT_UNKNOWN;
    value = plain_literal(value);
    bool matches = str_equal(value, tracer->literal);
    if (!matches && !is_in_capitals(value))
        return FIT_UNKNOWN;
    return matches == tracer->needs_literal ? FIT_GOOD : FIT_BAD;
}

/* The member that the macro sets there, by the type of the argument. */
static uint64_t member_set_by_use(Explainer *explainer, const Reference *set, Candidate use) {
    OpenFile file = {0};
    Body body;
    body_read(&body, explainer, &file, use.unit, use.line);
    Reference member = {.word = set->word, .refers = REFERS_TO_MEMBER};
    uint32_t first, end;
    if (body_find_argument(&body, use.line, set->context, set->macro_argument - 1U, &first, &end)) {
        uint32_t cast_end = token_partner(body.tokens, first);
        bool is_cast = cast_end > first && token_mark(body.tokens, cast_end - 1) == '*';
        size_t last = references_from(&body.outline, end - 1);
        if (is_cast)
            VECTOR_PUSH(&body.outline.steps,
                        (Step){.type.name = str_hash(token_text(body.tokens, cast_end - 2))});
        if (last < body.outline.references.count &&
            body.outline.references.items[last].token == end - 1)
            member.of = is_cast ? (uint32_t)body.outline.steps.count
                                : body.outline.references.items[last].step;
    }
    uint64_t key =
        member.of ? variable_of(explainer->project, use.unit, &body.outline, &member).key : 0;
    outline_free(&body.outline);
    open_file_free(&file);
    return key;
}

/* Appends the uses of a macro that sets the variable. Its first and last use must agree on that. */
static bool add_macro_uses(Explainer *explainer, const Reference *set, Variable variable,
                           Candidates *found) {
    size_t first = found->count;
    for (uint32_t unit = 0; unit < explainer->coverage->files.count; unit++)
        VECTOR_EACH (const SetterUse, use, &explainer->project->units.items[unit].setter_uses)
            if (use->macro == set->context)
                VECTOR_PUSH(found, (Candidate){unit, use->line, .order = 0});
    uint64_t question = map_key((uintptr_t)set, variable.key);
    if (map_get(&explainer->setters, question) == MAP_ABSENT)
        map_set(&explainer->setters, question,
                found->count > first &&
                    member_set_by_use(explainer, set, found->items[first]) == variable.key &&
                    member_set_by_use(explainer, set, VECTOR_LAST(found)) == variable.key);
    found->count = map_get(&explainer->setters, question) ? found->count : first;
    return found->count > first;
}

void trace_variable(Tracer *tracer, const Body *body, const Reference *reference, Variable variable,
                    Distance distance) {
    enum { MAX_LINES_READ = 64 };
    Explainer *explainer = tracer->explainer;
    const Project *project = explainer->project;
    Candidates found = {0};
    bool any_fits = false, tests_bits = token_mark(body->tokens, reference->token + 1) == '&';
    for (const Chained *entry = assignments_of(explainer, variable.word); entry;
         entry = chains_next(&explainer->assignments, entry)) {
        const Reference *set = entry->item;
        size_t first = found.count;
        if (!(set->macro_argument && add_macro_uses(explainer, set, variable, &found)) &&
            variable_of(project, entry->unit, &project->units.items[entry->unit].outline, set)
                    .key != variable.key)
            continue;
        VECTOR_PUSH(&found, (Candidate){entry->unit, set->line, .order = 0});
        for (size_t i = first; i < found.count; i++) {
            Candidate *place = &found.items[i];
            bool is_use = i + 1 < found.count, may_read = i < MAX_LINES_READ;
            place->fit = !is_use && may_read && distance.depth == 0 && tracer->literal.size > 0
                             ? fit_of_literal(tracer, set, entry->unit)
                         : names_constant(tracer, set) ? FIT_GOOD
                         : is_use && may_read          ? fit_of_line(tracer, *place)
                                                       : FIT_UNKNOWN;
            place->order = order_of_line(explainer, place->unit, place->line);
            any_fits |= place->fit == FIT_GOOD;
        }
    }
    size_t kept = 0;
    VECTOR_EACH (const Candidate, place, &found)
        if (!tests_bits || !any_fits || place->fit == FIT_GOOD) /* the rest set other bits */
            found.items[kept++] = *place;
    found.count = kept;
    add_origin(tracer, body, reference, ORIGIN_SET, &found);
}
