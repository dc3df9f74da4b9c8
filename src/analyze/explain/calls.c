/* What a call in an operand returns, or that it is a library's. */
#include "analyze/explain/tracer.h"

static void add_single_origin(Tracer *tracer, const Body *body, const Reference *reference,
                              OriginKind kind, Candidate place) {
    Candidates found = {0};
    VECTOR_PUSH(&found, place);
    add_origin(tracer, body, reference, kind, &found);
}

static void note_fork(Explanation *explanation) {
    if (explanation->notes.count == 0)
        VECTOR_PUSH(
            &explanation->notes,
            "this follows a fork. A child that ends in _exit, by a signal, or in an exec that the "
            "compiler does not know writes no counts, so what only the child does may well have "
            "run; __gcov_dump() or __llvm_profile_write_file() in the child would count it");
}

static void add_returns(Tracer *tracer, uint32_t unit, uint32_t first, Candidates *found) {
    Explainer *explainer = tracer->explainer;
    const FileCoverage *file = coverage_of_unit(explainer, unit);
    const Records *records = &file->records;
    uint32_t last = function_last_line(records, functions_from(&records->functions, first));
    const SourceText *source = quoted_source(explainer, file->path);
    for (size_t i = lines_from(&records->lines, first);
         i < records->lines.count && records->lines.items[i].line <= last; i++) {
        const LineCount *line = &records->lines.items[i];
        Str text = str_trim(source_line(source, line->line));
        if (str_contains(text, STR(" fork()")) || str_contains(text, STR(" vfork()")))
            note_fork(tracer->explanation);
        const FunctionCount *owner = function_around(records, line->line);
        if ((str_starts_with(text, STR("return ")) || str_contains(text, STR(") return ")) ||
             str_contains(text, STR("{ return "))) &&
            owner && owner->line == first)
            VECTOR_PUSH(found, (Candidate){unit, line->line, .order = line->count > 0});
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
        const Callable *callable = link_callee(project, link);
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

static bool project_declares(const Project *project, Word context, Word word) {
    return word_is(project, word, IS_CLASS) || class_member(project, context, word) ||
           first_declared(project, WORD_NONE, word);
}

bool trace_call(Tracer *tracer, const Body *body, const Reference *call, Distance distance) {
    const Project *project = tracer->explainer->project;
    bool is_known = false;
    const Link *callee = callee_of(project, body->unit, call, &is_known);
    const Chained *macro =
        call->refers == REFERS_BY_NAME ? macro_find(project, body->unit, call->word) : NULL;
    bool is_global =
        call->refers == REFERS_BY_NAME || (call->in_scope && call->first + 1 >= call->token);
    if (!callee && !macro && (is_known || !is_global || is_pure_call(body->tokens, call->token)))
        return false;
    if (!tracer_is_new(tracer, call->word))
        return true;
    if (callee) {
        uint32_t line = link_callee(project, callee)->line;
        Candidates found = {0};
        add_returns(tracer, callee->unit, line, &found);
        if (found.count > 0)
            add_origin(tracer, body, call, ORIGIN_RETURNED, &found);
        else
            add_single_origin(tracer, body, call, ORIGIN_DEFINED,
                              (Candidate){callee->unit, line, .order = 0});
    } else if (macro) {
        if (!macro->next && distance.depth == 0)
            add_single_origin(
                tracer, body, call, ORIGIN_DEFINED,
                (Candidate){macro->unit, ((const Declaration *)macro->item)->line, .order = 0});
    } else if (body->outline.language <= LANGUAGE_CXX &&
               !is_in_capitals(token_text(body->tokens, call->token)) &&
               !project_declares(project, call->context, call->word)) {
        if (TOKEN_IS_AMONG(body->tokens, call->token, " fork vfork forkpty "))
            note_fork(tracer->explanation);
        bool fails =
            distance.is_result &&
            needs_failure(tracer->condition_tokens, tracer->condition, body->tokens, call->token);
        add_single_origin(tracer, body, call, fails ? ORIGIN_FAILURE : ORIGIN_LIBRARY,
                          (Candidate){body->unit, call->line, .order = 0});
    }
    return true;
}

/* It holds the reason why the last library call failed. */
void trace_errno(Tracer *tracer, const Body *body, const Reference *use) {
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
