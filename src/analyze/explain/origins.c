/* Follows the names in an operand back to where they get their values: members and globals to their
 * assignments anywhere, locals through their function, and parameters to the callers. */
#include "analyze/causes/variables.h"
#include "analyze/explain/parts.h"
#include "source/locals.h"

enum { MAX_DEPTH = 3, MAX_ORIGINS = 8, MAX_FOLLOWED = 3, MAX_RETURN_LINES = 2000 };

/* A function whose references are at hand. */
typedef struct {
    uint32_t unit;
    const Tokens *tokens;
    Outline outline;
} Body;

typedef struct {
    Explainer *explainer;
    Explanation *explanation;
    const Condition *condition;
    const Tokens *condition_tokens;
    VECTOR(Word) constants; /* that the condition compares with */
    bool tests_bits, deep;
    Map seen;
} Tracer;

/* How far a name is from the operand. */
typedef struct {
    int depth;
    bool is_result; /* the operand tests just this value */
} Distance;

/* A row before its text is read. The lowest `order` is the most telling. */
typedef struct {
    uint32_t unit, line;
    int order;
} Candidate;

typedef VECTOR(Candidate) Candidates;

static void trace_range(Tracer *tracer, const Body *body, uint32_t first, uint32_t end,
                        Distance distance);

static void body_read(Body *body, Explainer *explainer, OpenFile *file, uint32_t unit,
                      uint32_t line) {
    const FileCoverage *coverage = coverage_of_unit(explainer, unit);
    open_file(explainer, file, coverage->path, true);
    *body = (Body){.unit = unit, .tokens = &file->tokens.code};
    outline_read(&body->outline, &file->tokens,
                 (OutlineRequest){&coverage->records, .around_line = line});
}

static bool is_new(Tracer *tracer, uint64_t key) {
    size_t count = tracer->seen.count;
    return tracer->explanation->origins.count < MAX_ORIGINS &&
           map_index(&tracer->seen, key, count) == count;
}

static Str text_of(Explainer *explainer, const Tokens *tokens, uint32_t first, uint32_t end,
                   const char *suffix) {
    explainer->scratch.size = 0;
    tokens_join(&explainer->scratch, tokens, first, end);
    buffer_add_text(&explainer->scratch, suffix);
    return arena_copy(&explainer->arena, buffer_str(&explainer->scratch));
}

static int compare_places(const void *left, const void *right) {
    const Candidate *a = left, *b = right;
    return a->unit != b->unit ? ORDER_OF(a->unit, b->unit) : ORDER_OF(a->line, b->line);
}

static int compare_candidates(const void *left, const void *right) {
    const Candidate *a = left, *b = right;
    return a->order != b->order ? ORDER_OF(a->order, b->order) : compare_places(a, b);
}

/* Frees the candidates. */
static void add_origin(Tracer *tracer, const Body *body, const Reference *reference,
                       OriginKind kind, Candidates *found) {
    Explainer *explainer = tracer->explainer;
    VECTOR_SORT(found, compare_candidates);
    size_t distinct = 0;
    VECTOR_EACH (const Candidate, candidate, found)
        if (distinct == 0 || compare_places(candidate, &found->items[distinct - 1]) != 0)
            found->items[distinct++] = *candidate;
    found->count = explainer->max_rows > 0 ? LESSER(distinct, explainer->max_rows) : distinct;
    VECTOR_SORT(found, compare_places);
    uint32_t first = reference->is_call && kind != ORIGIN_SET ? reference->token : reference->first;
    Origin origin = {text_of(explainer, body->tokens, first, reference->token + 1,
                             reference->is_call ? "()" : ""),
                     kind, .left_out = distinct - found->count};
    VECTOR_EACH (const Candidate, candidate, found)
        VECTOR_PUSH(&origin.rows,
                    explainer_row(explainer, explainer->project->units.items[candidate->unit].path,
                                  candidate->line));
    if (origin.rows.count > 0)
        VECTOR_PUSH(&tracer->explanation->origins, origin);
    VECTOR_FREE(found);
}

static void add_single_origin(Tracer *tracer, const Body *body, const Reference *reference,
                              OriginKind kind, Candidate place) {
    Candidates found = {0};
    VECTOR_PUSH(&found, place);
    add_origin(tracer, body, reference, kind, &found);
}

static const Chained *assignments_of(Explainer *explainer, Word word) {
    const Units *units = &explainer->project->units;
    for (uint32_t i = explainer->assignments.entries.count > 0 ? 0 : (uint32_t)units->count;
         i-- > 0;)
        VECTOR_EACH (const Reference, set, &units->items[i].outline.assignments)
            chains_add(&explainer->assignments, set->word, set, i);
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

static void trace_variable(Tracer *tracer, const Body *body, const Reference *reference,
                           Variable variable, Distance distance) {
    enum { OTHER_VALUE = 4 };
    Explainer *explainer = tracer->explainer;
    Candidates found = {0};
    size_t with_constant = 0;
    for (const Chained *entry = assignments_of(explainer, variable.word); entry;
         entry = chains_next(&explainer->assignments, entry)) {
        const Reference *set = entry->item;
        if (variable_of(explainer->project, entry->unit,
                        &explainer->project->units.items[entry->unit].outline, set)
                .key != variable.key)
            continue;
        bool fits = distance.depth == 0 && names_constant(tracer, set);
        with_constant += fits;
        VECTOR_PUSH(&found, (Candidate){entry->unit, set->line,
                                        order_of_line(explainer, entry->unit, set->line) +
                                            (fits ? 0 : OTHER_VALUE)});
    }
    if (tracer->tests_bits && with_constant > 0) { /* the rest set other bits */
        VECTOR_SORT(&found, compare_candidates);
        found.count = with_constant;
    }
    add_origin(tracer, body, reference, ORIGIN_SET, &found);
}

/* NULL unless the bracket holds a call's arguments. */
static const Reference *call_of(const Body *body, uint32_t open) {
    size_t at = references_from(&body->outline, open - 1);
    const Reference *call =
        at < body->outline.references.count ? &body->outline.references.items[at] : NULL;
    return call && call->token == open - 1 && call->is_call ? call : NULL;
}

static void trace_argument(Tracer *tracer, Candidate site, Word callee, uint32_t place,
                           Distance distance) {
    OpenFile file = {0};
    Body body;
    body_read(&body, tracer->explainer, &file, site.unit, site.line);
    VECTOR_EACH (const Reference, call, &body.outline.references) {
        if (call->line != site.line || call->word != callee || !call->is_call)
            continue;
        uint32_t first = call->token + 2;
        for (uint32_t i = 0; i < place && first < token_partner(body.tokens, call->token + 1); i++)
            first = expression_end(body.tokens, first) + 1;
        if (first < token_partner(body.tokens, call->token + 1))
            trace_range(tracer, &body, first, expression_end(body.tokens, first), distance);
    }
    outline_free(&body.outline);
    open_file_free(&file);
}

static void trace_parameter(Tracer *tracer, const Body *body, const Reference *parameter,
                            Distance distance) {
    Explainer *explainer = tracer->explainer;
    const Outline *outline = &explainer->project->units.items[body->unit].outline;
    size_t after = callables_from(outline, token_line(body->tokens, parameter->declared) + 1);
    uint32_t open = bracket_around(body->tokens, parameter->declared, MAX_RETURN_LINES);
    /* clang starts a function at its brace, and GCC at its name. */
    after += after < outline->callables.count &&
             outline->callables.items[after].line <=
                 token_line(body->tokens, token_after(body->tokens, open));
    const Callable *function = after > 0 ? &outline->callables.items[after - 1] : NULL;
    Candidates found = {0};
    Candidate followed[MAX_FOLLOWED];
    size_t ran = 0;
    for (const Chained *entry = function ? callers_of(explainer, body->unit, function->line) : NULL;
         entry; entry = chains_next(&explainer->callers, entry)) {
        const Link *link = entry->item;
        if (link->naming != NAMING_CALL && link->naming != NAMING_VIRTUAL)
            continue;
        Candidate site = {entry->unit, link->line, link_hits(explainer, entry->unit, link) == 0};
        VECTOR_PUSH(&found, site);
        if (site.order == 0 && !is_test_code(coverage_of_unit(explainer, site.unit), site.line) &&
            ran++ < MAX_FOLLOWED)
            followed[ran - 1] = site;
    }
    add_origin(tracer, body, parameter, ORIGIN_PASSED, &found);
    uint32_t place = place_in_list(body->tokens, parameter->declared);
    place -= place > 0 && body->outline.language == LANGUAGE_RUST &&
             token_mark(body->tokens, open + 2) != ':' &&
             token_mark(body->tokens, open + 3) != ':'; /* self */
    for (size_t i = 0; tracer->deep && ran <= MAX_FOLLOWED && i < ran; i++)
        trace_argument(tracer, followed[i], function->word, place,
                       (Distance){distance.depth + 1, distance.is_result});
}

static bool trace_call(Tracer *tracer, const Body *body, const Reference *call, Distance distance);

static void trace_local(Tracer *tracer, const Body *body, const Reference *local,
                        Distance distance) {
    const Tokens *tokens = body->tokens;
    Indices sets = {0};
    bool overwritten = local_find_assignments(tokens, &body->outline, local, &sets);
    Candidates found = {0};
    VECTOR_EACH (const uint32_t, index, &sets) {
        uint32_t line = body->outline.references.items[*index].line;
        VECTOR_PUSH(&found, (Candidate){body->unit, line, abs((int)line - (int)local->line)});
    }
    add_origin(tracer, body, local, ORIGIN_SET, &found);
    if (local->refers == REFERS_TO_PARAMETER && !overwritten)
        trace_parameter(tracer, body, local, distance);
    for (size_t i = sets.count; i-- > 0 && sets.count - i <= MAX_FOLLOWED;) {
        const Reference *set = &body->outline.references.items[sets.items[i]];
        const Reference *filler =
            token_mark(tokens, set->token - 1) == '&' && set->declared != set->token
                ? call_of(body, bracket_around(tokens, set->token, MAX_RETURN_LINES))
                : NULL;
        if (filler)
            trace_call(tracer, body, filler, (Distance){distance.depth + 1, false});
        else
            trace_range(tracer, body, set->token + 1, expression_end(tokens, set->token),
                        (Distance){distance.depth + 1, distance.is_result});
    }
    VECTOR_FREE(&sets);
}

static void add_returns(Explainer *explainer, uint32_t unit, uint32_t first, Candidates *found) {
    const FileCoverage *file = coverage_of_unit(explainer, unit);
    const Records *records = &file->records;
    uint32_t last = function_last_line(records, functions_from(&records->functions, first));
    open_file(explainer, &explainer->quoted_file, file->path, false);
    for (size_t i = lines_from(&records->lines, first);
         i < records->lines.count &&
         records->lines.items[i].line <= LESSER(last, first + MAX_RETURN_LINES);
         i++) {
        const LineCount *line = &records->lines.items[i];
        Str text = str_trim(source_line(&explainer->quoted_file.source, line->line));
        const FunctionCount *owner = function_around(records, line->line);
        if ((str_starts_with(text, STR("return ")) || str_contains(text, STR(") return ")) ||
             str_contains(text, STR("{ return "))) &&
            owner && owner->line == first)
            VECTOR_PUSH(found, (Candidate){unit, line->line, line->count > 0});
    }
}

/* The one function of the project that a call means, or the one of several that ran. */
static const Link *callee_of(const Project *project, uint32_t unit, const Reference *call,
                             bool *is_known) {
    const Link *callee = NULL;
    size_t count = 0;
    VECTOR_EACH (const Link, link, &project->units.items[unit].links) {
        if (link->line != call->line)
            continue;
        const Callable *callable =
            &project->units.items[link->unit].outline.callables.items[link->callable];
        if (callable->word != call->word && callable->alias != call->word)
            continue;
        *is_known = true;
        if (link->naming == NAMING_CALL || (link->naming == NAMING_VIRTUAL && callable->called)) {
            count += !callee || callee->unit != link->unit || callee->callable != link->callable;
            callee = link;
        }
    }
    return count == 1 ? callee : NULL;
}

/* False if the call says nothing, so that its receiver may. */
static bool trace_call(Tracer *tracer, const Body *body, const Reference *call, Distance distance) {
    const Project *project = tracer->explainer->project;
    bool is_known = false;
    const Link *callee = callee_of(project, body->unit, call, &is_known);
    const Chained *macro =
        call->refers == REFERS_BY_NAME
            ? macro_find(&project->macros, &project->units.items[body->unit], call->word)
            : NULL;
    bool is_global =
        call->refers == REFERS_BY_NAME || (call->in_scope && call->first + 1 >= call->token);
    if (!callee && !macro && (is_known || !is_global || is_pure_call(body->tokens, call->token)))
        return false;
    if (!is_new(tracer, call->word))
        return true;
    if (callee) {
        uint32_t line =
            project->units.items[callee->unit].outline.callables.items[callee->callable].line;
        Candidates found = {0};
        add_returns(tracer->explainer, callee->unit, line, &found);
        if (found.count > 0)
            add_origin(tracer, body, call, ORIGIN_RETURNED, &found);
        else
            add_single_origin(tracer, body, call, ORIGIN_DEFINED,
                              (Candidate){callee->unit, line, 0});
    } else if (macro) {
        if (!macro->next && distance.depth == 0)
            add_single_origin(
                tracer, body, call, ORIGIN_DEFINED,
                (Candidate){macro->unit, ((const Declaration *)macro->item)->line, 0});
    } else if (body->outline.language <= LANGUAGE_CXX &&
               !is_in_capitals(token_text(body->tokens, call->token)) &&
               !project_declares(project, call->context, call->word)) {
        bool fails =
            distance.is_result &&
            needs_failure(tracer->condition_tokens, tracer->condition, body->tokens, call->token);
        add_single_origin(tracer, body, call, fails ? ORIGIN_FAILURE : ORIGIN_LIBRARY,
                          (Candidate){body->unit, call->line, 0});
    }
    return true;
}

/* It holds the reason why the last library call failed. */
static void trace_errno(Tracer *tracer, const Body *body, const Reference *use) {
    for (const Reference *call = use; call-- > body->outline.references.items;)
        if (call->is_call && !is_pure_call(body->tokens, call->token) &&
            !is_in_capitals(token_text(body->tokens, call->token))) {
            size_t count = tracer->explanation->origins.count;
            trace_call(tracer, body, call, (Distance){1, false});
            if (tracer->explanation->origins.count > count &&
                VECTOR_LAST(&tracer->explanation->origins).kind == ORIGIN_LIBRARY)
                VECTOR_LAST(&tracer->explanation->origins).kind = ORIGIN_FAILURE;
            return;
        }
}

/* False if nothing is known of the name. */
static bool trace_reference(Tracer *tracer, const Body *body, const Reference *reference,
                            Distance distance) {
    Variable variable =
        variable_of(tracer->explainer->project, body->unit, &body->outline, reference);
    if (variable.key != 0) {
        if (is_new(tracer, variable.key))
            trace_variable(tracer, body, reference, variable, distance);
        return true;
    }
    if (reference->refers < REFERS_TO_LOCAL)
        return reference->is_call && trace_call(tracer, body, reference, distance);
    bool is_assigned_here = token_mark(body->tokens, reference->token + 1) == '=';
    if (!is_assigned_here && is_new(tracer, map_pair(body->unit, reference->declared)))
        trace_local(tracer, body, reference, distance);
    return true;
}

/* The `b` of `a.b.c`, given `c`; NULL for `a`. */
static const Reference *owner_of(const Body *body, const Reference *reference) {
    for (const Reference *before = reference;
         before-- > body->outline.references.items && before->token >= reference->first;)
        if (before->first == reference->first)
            return before;
    return NULL;
}

static void trace_range(Tracer *tracer, const Body *body, uint32_t first, uint32_t end,
                        Distance distance) {
    const References *all = &body->outline.references;
    uint32_t arguments_end = 0; /* what a call is given says little about its result */
    for (size_t i = references_from(&body->outline, first);
         i < all->count && all->items[i].token < end && distance.depth <= MAX_DEPTH; i++) {
        const Reference *reference = &all->items[i];
        bool is_argument = reference->token < arguments_end;
        if (reference->has_member || (is_argument && distance.depth > 0))
            continue;
        if (reference->is_call && !is_argument && !is_pure_call(body->tokens, reference->token) &&
            !is_in_capitals(token_text(body->tokens, reference->token)))
            arguments_end = token_partner(body->tokens, reference->token + 1);
        if (TOKEN_IS(body->tokens, reference->token, "errno") && distance.depth == 0)
            trace_errno(tracer, body, reference);
        Distance own = {is_argument ? MAX_DEPTH : distance.depth,
                        distance.is_result && !is_argument};
        for (; reference && !trace_reference(tracer, body, reference, own); own.is_result = false)
            reference = owner_of(body, reference);
    }
}

/* A debugger can read it without calling or changing anything. */
static bool is_readable(const Tokens *tokens, const Reference *reference) {
    for (uint32_t at = reference->first; at <= reference->token; at++) {
        unsigned mark = token_mark(tokens, at);
        if ((mark == '(' && at > reference->first) || mark == '=' || mark == MARK_INCREMENT ||
            mark == MARK_DECREMENT)
            return false;
    }
    return !reference->is_call;
}

static void add_expression(Tracer *tracer, const Tokens *tokens, const Reference *reference) {
    uint32_t first = reference->first, end = reference->token + 1;
    unsigned outer = token_mark(tokens, first - 2);
    if (token_mark(tokens, first - 1) == '*' && outer != MARK_NUMBER && outer != ')' &&
        outer != ']' && (outer != MARK_WORD || first - 1 == tracer->condition->first_token))
        first--;
    if (token_mark(tokens, end) == '[' && (token_partner(tokens, end) == end + 2))
        end += 3;
    const char *text = text_of(tracer->explainer, tokens, first, end, "").data;
    VECTOR_EACH (const char *const, known, &tracer->explanation->expressions)
        if (strcmp(*known, text) == 0)
            return;
    VECTOR_PUSH(&tracer->explanation->expressions, text);
}

/* Tells the operand's variables from its constants. */
static void read_operand(Tracer *tracer, const Body *body) {
    const Condition *condition = tracer->condition;
    const References *all = &body->outline.references;
    for (size_t i = references_from(&body->outline, condition->first_token);
         i < all->count && all->items[i].token < condition->end_token; i++) {
        const Reference *reference = &all->items[i];
        if (reference->has_member)
            continue;
        bool is_named = reference->refers == REFERS_BY_NAME || reference->in_scope;
        if (is_named && !reference->is_call && !TOKEN_IS(body->tokens, reference->token, "errno") &&
            variable_of(tracer->explainer->project, body->unit, &body->outline, reference).key ==
                0) {
            VECTOR_PUSH(&tracer->constants, reference->word);
            continue;
        }
        while (reference && !is_readable(body->tokens, reference))
            reference = owner_of(body, reference);
        if (reference &&
            !(reference->has_member && reference->refers == REFERS_BY_NAME &&
              token_mark(body->tokens, reference->token + 1) == MARK_SCOPE) &&
            !TOKEN_IS(body->tokens, reference->token, "this"))
            add_expression(tracer, body->tokens, reference);
    }
    for (uint32_t at = condition->first_token + 1; at < condition->end_token; at++)
        tracer->tests_bits |=
            token_mark(body->tokens, at) == '&' && token_mark(body->tokens, at - 1) == MARK_WORD;
    Str label = condition->needs, scope;
    str_cut_last(label, ':', &scope, &label);
    str_strip_prefix(&label, STR("case "));
    VECTOR_PUSH(&tracer->constants, str_hash(label));
}

void add_origins(Explainer *explainer, const Gap *head, bool deep, Explanation *explanation) {
    const Guard *guard = &head->guard;
    const Condition *condition = &guard->condition;
    explanation->operand_count = 1;
    if (!guard->file || condition->first_token >= condition->end_token)
        return;
    Body body;
    body_read(&body, explainer, &explainer->guard_file, unit_of_file(explainer, guard->file),
              guard->line);
    Tracer tracer = {explainer, explanation, condition, body.tokens, .deep = deep};
    read_operand(&tracer, &body);
    trace_range(&tracer, &body, condition->first_token, condition->end_token, (Distance){0, true});
    const FileTokens *file = &explainer->guard_file.tokens;
    for (uint32_t at = tokens_from_line(file, condition->lines.first);
         at < tokens_from_line(file, condition->lines.last + 1); at++) {
        bool joins =
            token_mark(body.tokens, at) == MARK_AND || token_mark(body.tokens, at) == MARK_OR;
        explanation->operand += joins && at < condition->first_token;
        explanation->operand_count += joins;
    }
    outline_free(&body.outline);
    VECTOR_FREE(&tracer.constants);
    map_free(&tracer.seen);
}
