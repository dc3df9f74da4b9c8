/* Follows the names in an operand back to where they get their values: members and globals to their
 * assignments anywhere, locals through their function, and parameters to the callers. */
#include "analyze/explain/tracer.h"

enum { MAX_DEPTH = 3, MAX_FOLLOWED = 3, MAX_LIST_TOKENS = 400 };

static void trace_range(Tracer *tracer, const Body *body, uint32_t first, uint32_t end,
                        Distance distance);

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
    uint32_t first, end;
    if (body_find_argument(&body, site.line, callee, place, &first, &end))
        trace_range(tracer, &body, first, end, distance);
    outline_free(&body.outline);
    open_file_free(&file);
}

static void add_default(Tracer *tracer, const Body *body, const Reference *parameter,
                        const Callable *function, uint32_t place) {
    const Project *project = tracer->explainer->project;
    Candidates found = {0};
    EACH_DECLARED(entry, project, class_of_scope(project, function->scope), function->word) {
        const Declaration *declared = entry->item;
        if (declared->parameters == function->parameters &&
            place + declared->defaults >= declared->parameters && declared->defaults > 0)
            VECTOR_PUSH(&found, (Candidate){.unit = entry->unit, .line = declared->line});
    }
    add_origin(tracer, body, parameter, ORIGIN_DEFAULT, &found);
}

static void trace_parameter(Tracer *tracer, const Body *body, const Reference *parameter,
                            Distance distance) {
    Explainer *explainer = tracer->explainer;
    const Outline *outline = &explainer->project->units.items[body->unit].outline;
    size_t after = callables_from(outline, token_line(body->tokens, parameter->declared) + 1);
    uint32_t open = bracket_around(body->tokens, parameter->declared, MAX_LIST_TOKENS);
    /* clang starts a function at its brace, and GCC at its name. */
    after += after < outline->callables.count &&
             outline->callables.items[after].line <=
                 token_line(body->tokens, token_after(body->tokens, open));
    if (after == 0)
        return;
    const Callable *function = &outline->callables.items[after - 1];
    Candidates found = {0};
    Candidate followed[MAX_FOLLOWED];
    size_t ran = 0;
    CHAIN_EACH (entry, &explainer->project->callers, map_pair(body->unit, function->line)) {
        const Link *link = entry->item;
        if ((link->naming != NAMING_CALL && link->naming != NAMING_VIRTUAL) || link->record == 0 ||
            !link_callee(explainer->project, link)->called)
            continue;
        Candidate site = {entry->unit, link->line,
                          .order = link_hits(explainer->project, entry->unit, link) == 0};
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
    add_default(tracer, body, parameter, function, place);
    for (size_t i = 0; tracer->deep && ran <= MAX_FOLLOWED && i < ran; i++)
        trace_argument(tracer, followed[i], function->word, place,
                       (Distance){distance.depth + 1, distance.is_result});
}

static void trace_local(Tracer *tracer, const Body *body, const Reference *local,
                        Distance distance) {
    const Tokens *tokens = body->tokens;
    Indices sets = {0};
    bool overwritten = local_find_assignments(tokens, &body->outline, local, &sets);
    Candidates found = {0};
    VECTOR_EACH (const uint32_t, index, &sets) {
        uint32_t line = body->outline.references.items[*index].line;
        VECTOR_PUSH(&found,
                    (Candidate){body->unit, line, .order = abs((int)line - (int)local->line)});
    }
    add_origin(tracer, body, local, ORIGIN_SET, &found);
    if (local->is_target && !overwritten) {
        Reference pointer = *local;
        pointer.is_target = false;
        trace_local(tracer, body, &pointer, (Distance){distance.depth, false});
    } else if (local->refers == REFERS_TO_PARAMETER && !overwritten)
        trace_parameter(tracer, body, local, distance);
    for (size_t i = sets.count; i-- > 0 && sets.count - i <= MAX_FOLLOWED;) {
        const Reference *set = &body->outline.references.items[sets.items[i]];
        const Reference *filler =
            token_mark(tokens, set->token - 1) == '&' && set->declared != set->token
                ? call_of(body, bracket_around(tokens, set->token, MAX_LIST_TOKENS))
                : NULL;
        if (filler)
            trace_call(tracer, body, filler, (Distance){distance.depth + 1, false});
        else
            trace_range(tracer, body, set->token + 1, expression_end(tokens, set->token),
                        (Distance){distance.depth + 1, distance.is_result});
    }
    VECTOR_FREE(&sets);
}

/* False if nothing is known of the name. */
static bool trace_reference(Tracer *tracer, const Body *body, const Reference *reference,
                            Distance distance) {
    Variable variable =
        variable_of(tracer->explainer->project, body->unit, &body->outline, reference);
    if (variable.key != 0) {
        size_t count = tracer->explanation->origins.count;
        if (!tracer_is_new(tracer, variable.key))
            return true;
        trace_variable(tracer, body, reference, variable, distance);
        if (!reference->is_call || tracer->explanation->origins.count > count)
            return true;
    }
    if (reference->refers < REFERS_TO_LOCAL)
        return reference->is_call && trace_call(tracer, body, reference, distance);
    bool is_assigned_here = token_mark(body->tokens, reference->token + 1) == '=';
    if (!is_assigned_here && tracer_is_new(tracer, map_pair(body->unit, reference->declared)))
        trace_local(tracer, body, reference, distance);
    return true;
}

/* Of `status.ok()` it is the local that tells, more than its class does. */
static void trace_path(Tracer *tracer, const Body *body, const Reference *last, Distance distance) {
    const Reference *receiver = last->is_call && token_mark(body->tokens, last->token - 1) == '.'
                                    ? owner_of(body, last)
                                    : NULL;
    if (receiver && receiver->refers >= REFERS_TO_LOCAL) {
        trace_reference(tracer, body, receiver, (Distance){distance.depth, false});
        if (distance.depth > 0)
            return;
    }
    for (; last && !trace_reference(tracer, body, last, distance); distance.is_result = false)
        last = owner_of(body, last);
}

static void trace_range(Tracer *tracer, const Body *body, uint32_t first, uint32_t end,
                        Distance distance) {
    const Tokens *tokens = body->tokens;
    const References *all = &body->outline.references;
    for (uint32_t at = first; at < end && distance.depth > 0; at++)
        if (token_mark(tokens, at) == MARK_WORD && is_in_capitals(token_text(tokens, at)))
            VECTOR_PUSH(&tracer->constants, str_hash(token_text(tokens, at)));
    /* Arguments and subscripts say little about a result. */
    uint32_t arguments_end = 0;
    for (size_t i = references_from(&body->outline, first);
         i < all->count && all->items[i].token < end && distance.depth <= MAX_DEPTH; i++) {
        const Reference *reference = &all->items[i];
        uint32_t at = reference->token;
        bool is_argument = at < arguments_end;
        if (!is_argument && (token_mark(tokens, at + 1) == '[' ||
                             (reference->is_call && !is_pure_call(tokens, at) &&
                              !is_in_capitals(token_text(tokens, at)))))
            arguments_end = token_partner(tokens, at + 1);
        if (reference->has_member || (is_argument && distance.depth > 0))
            continue;
        if (TOKEN_IS(tokens, at, "errno") && distance.depth == 0)
            trace_errno(tracer, body, reference);
        trace_path(tracer, body, reference, is_argument ? (Distance){MAX_DEPTH, false} : distance);
    }
}

/* The explainer keeps it, as the next guard is often in the same function. */
static Body body_of_guard(Explainer *explainer, const Guard *guard) {
    const References *known = &explainer->guard_function.references;
    Body body = {unit_of_file(explainer, guard->file), &explainer->guard_file.tokens.code,
                 explainer->guard_function};
    if (explainer->guard_file.path != guard->file->path || known->count == 0 ||
        known->items[0].line >= guard->line || VECTOR_LAST(known).line <= guard->line) {
        outline_free(&explainer->guard_function);
        body_read(&body, explainer, &explainer->guard_file, body.unit, guard->line);
        explainer->guard_function = body.outline;
    }
    return body;
}

void add_origins(Explainer *explainer, const Gap *head, bool deep, Explanation *explanation) {
    const Guard *guard = &head->guard;
    const Condition *condition = &guard->condition;
    explanation->operand_count = 1;
    if (!guard->file || condition->first_token >= condition->end_token)
        return;
    Body body = body_of_guard(explainer, guard);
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
    VECTOR_FREE(&tracer.constants);
    map_free(&tracer.seen);
}
