#include "analyze/gaps/outcomes.h"

static void nest_regions(Outcomes *outcomes) {
    const RegionCounts *all = &outcomes->file->records.regions;
    VECTOR_ZEROED(&outcomes->outer_region, all->count);
    for (uint32_t i = 1; i < all->count; i++) {
        uint32_t outer = i;
        uint64_t start = map_pair(all->items[i].line, all->items[i].column);
        while (outer != 0 &&
               map_pair(all->items[outer - 1].end_line, all->items[outer - 1].end_column) <= start)
            outer = outcomes->outer_region.items[outer - 1];
        outcomes->outer_region.items[i] = outer;
    }
}

void outcomes_start(Outcomes *outcomes, const FileCoverage *file, const FileTokens *tokens,
                    Arena *arena) {
    outcomes->file = file;
    outcomes->tokens = tokens;
    outcomes->arena = arena;
    /* LLVM's arms say by themselves what goes on in a macro. */
    map_clear(&outcomes->macros);
    map_clear(&outcomes->label_arms);
    if (file->records.regions.count == 0)
        macro_shapes_read(&outcomes->macros, tokens);
    flow_read(&outcomes->flow, tokens, &file->records.lines, &outcomes->macros);
    outcomes->terms.count = outcomes->of_term.count = 0;
    VECTOR_ZEROED(&outcomes->roots, outcomes->flow.decisions.count);
    VECTOR_ZEROED(&outcomes->of_arm, file->records.branches.count);
    nest_regions(outcomes);
    bool has_graphs = false;
    VECTOR_EACH (const FunctionCount, function, &file->records.functions)
        has_graphs |= function->graph && file->records.regions.count == 0;
    if (has_graphs)
        match_graphs(outcomes);
    /* With graphs, the rest have no untaken arm, and are seldom asked for. */
    for (uint32_t i = 0; i < outcomes->flow.decisions.count && !has_graphs; i++)
        outcomes_root(outcomes, i);
}

void outcomes_free(Outcomes *outcomes) {
    map_free(&outcomes->macros);
    map_free(&outcomes->label_arms);
    flow_free(&outcomes->flow);
    VECTOR_FREE(&outcomes->terms);
    VECTOR_FREE(&outcomes->of_term);
    VECTOR_FREE(&outcomes->roots);
    VECTOR_FREE(&outcomes->of_arm);
    VECTOR_FREE(&outcomes->outer_region);
}

static void count_macro_tests(const Outcomes *outcomes, Term *term) {
    const Tokens *code = &outcomes->tokens->code;
    uint32_t tests = 0;
    bool varies = false;
    for (uint32_t at = term->text.first;
         term->kind == TERM_OPERAND && term->hiding && at < term->text.end; at++) {
        MacroShape shape = macro_shape(&outcomes->macros, code, at);
        bool is_call = token_mark(code, at + 1) == '(';
        if (!shape.is_known && (is_call || token_mark(code, at) != MARK_WORD) &&
            tokens_hiding(code, (TokenRange){at, at + 1 + is_call}) == HIDES_LIKELY)
            return;
        tests += shape.is_known ? shape.operators + (tests == 0) : 0;
        varies |= shape.varies;
    }
    term->known_tests = tests;
    term->hiding = tests > 0 ? HIDES_PERHAPS : term->hiding;
    term->may_be_constant &= !varies;
}

uint32_t outcomes_read_terms(Outcomes *outcomes, uint32_t index) {
    if (outcomes->roots.items[index] != 0)
        return outcomes->roots.items[index] - 1;
    const Decision *decision = &outcomes->flow.decisions.items[index];
    bool is_value = decision->kind == DECISION_RANGE_LOOP || decision->kind == DECISION_SWITCH ||
                    decision->kind == DECISION_TRY || decision->kind == DECISION_MACRO;
    uint32_t root = (is_value ? terms_add_operand : terms_read)(
        &outcomes->terms, &outcomes->tokens->code, decision->condition);
    while (outcomes->of_term.count < outcomes->terms.count)
        VECTOR_PUSH(&outcomes->of_term, (Outcome){0});
    for (uint32_t i = root; i < outcomes->terms.count && outcomes->macros.count > 0; i++)
        count_macro_tests(outcomes, &outcomes->terms.items[i]);
    terms_sum_up(&outcomes->terms, root);
    outcomes->roots.items[index] = root + 1;
    return root;
}

uint32_t outcomes_root(Outcomes *outcomes, uint32_t decision) {
    bool is_new = outcomes->roots.items[decision] == 0;
    uint32_t root = outcomes_read_terms(outcomes, decision);
    if (is_new)
        (outcomes->file->records.regions.count > 0 ? match_positions : match_counts)(outcomes,
                                                                                     decision);
    return root;
}

LineRange decision_span(const Outcomes *outcomes, const Decision *decision) {
    TokenRange text = outcomes->flow.steps.items[decision->step].text;
    return (LineRange){token_line(&outcomes->tokens->code, text.first),
                       token_line(&outcomes->tokens->code, text.end - 1)};
}

Hiding hiding_beside(const Outcomes *outcomes, TokenRange text) {
    enum { MAX_TOKENS = 200 };
    const FileTokens *file = outcomes->tokens;
    if (text.end - text.first > MAX_TOKENS)
        return HIDES_LIKELY;
    Hiding hiding = tokens_hiding(&file->code, text);
    /* The end of a scope may run destructors, and then pick where to go on. */
    for (uint32_t at = text.first; at < text.end && file->language->id == LANGUAGE_CXX; at++)
        hiding = token_mark(&file->code, at) == '}' ? GREATER(hiding, HIDES_PERHAPS) : hiding;
    return hiding;
}

Hiding hiding_before(const Outcomes *outcomes, const Decision *decision) {
    uint32_t first = tokens_from_line(outcomes->tokens, decision_span(outcomes, decision).first);
    return hiding_beside(outcomes, (TokenRange){first, decision->condition.first});
}

Evidence outcomes_keep_arms(Outcomes *outcomes, const BranchCount *const *arms, size_t count) {
    const BranchCount **kept = ARENA_NEW(outcomes->arena, const BranchCount *, count);
    for (size_t i = 0; i < count; i++)
        kept[i] = arms[i];
    return (Evidence){.arms = kept, .arm_count = count};
}

void outcomes_set_evaluated(Outcomes *outcomes, uint32_t term, Evidence evidence) {
    outcomes->of_term.items[term].evaluated = evidence;
    outcomes->of_term.items[term].hits = evidence_sum(&evidence);
}

void outcomes_set_had(Outcomes *outcomes, Goal goal, Evidence evidence) {
    if (goal.value <= WAY_TRUE)
        outcomes->of_term.items[goal.term].had[goal.value] = evidence;
    for (size_t i = 0; i < evidence.arm_count; i++) {
        Goal *known =
            &outcomes->of_arm.items[evidence.arms[i] - outcomes->file->records.branches.items];
        *known = known->decision ? *known : goal;
    }
}

void outcomes_use_line(Outcomes *outcomes, uint32_t index, uint64_t hits) {
    const Tokens *code = &outcomes->tokens->code;
    const Decision *decision = &outcomes->flow.decisions.items[index];
    uint32_t first = outcomes->flow.steps.items[decision->step].text.first;
    Outcome *outcome = &outcomes->of_term.items[outcomes_read_terms(outcomes, index)];
    first -= TOKEN_IS(code, first - 1, "else");
    /* GCC can put the first test on any line of the head, which is then the most frequent. */
    uint32_t last = decision->kind == DECISION_LOOP ? decision->lines.first : decision->lines.last;
    last -=
        last > decision->lines.first && token_line(code, decision->sides[true].first + 1) == last;
    const LineCounts *lines = &outcomes->file->records.lines;
    for (size_t i = lines_from(lines, token_line(code, decision->condition.first));
         decision_is_statement(decision) && token_line(code, first - 1) < token_line(code, first) &&
         i < lines->count && lines->items[i].line <= last;
         i++)
        if (!outcome->evaluated.line || lines->items[i].count > outcome->evaluated.line->count)
            outcome->evaluated.line = &lines->items[i];
    outcome->hits = hits;
}

/* A term is evaluated whenever its first operand is. */
const Outcome *outcome_of_evaluation(const Outcomes *outcomes, uint32_t term) {
    while (outcomes->terms.items[term].kind != TERM_OPERAND &&
           !evidence_is_known(&outcomes->of_term.items[term].evaluated) &&
           outcomes->of_term.items[term].hits == 0)
        term++;
    return &outcomes->of_term.items[term];
}

Answer term_was_evaluated(const Outcomes *outcomes, const Hits *hits, uint32_t term) {
    return evidence_is_hit(&outcome_of_evaluation(outcomes, term)->evaluated, hits);
}

Answer term_had(const Outcomes *outcomes, const Hits *hits, uint32_t index, bool value) {
    const Term *term = &outcomes->terms.items[index];
    Answer answer = evidence_is_hit(&outcomes->of_term.items[index].had[value], hits);
    if (answer != ANSWER_UNKNOWN)
        return answer;
    if (term_was_evaluated(outcomes, hits, index) == ANSWER_NO)
        return ANSWER_NO;
    const Term *parent = term->parent == NO_TERM ? NULL : &outcomes->terms.items[term->parent];
    if (parent && term->end < parent->end && value == term_goes_on(parent))
        answer = term_was_evaluated(outcomes, hits, term->end);
    if (answer != ANSWER_UNKNOWN || term->kind == TERM_OPERAND)
        return answer;
    if (term->kind == TERM_NOT)
        return term_had(outcomes, hits, index + 1, !value);
    /* Only the last operand can make && true, and any can make it false. */
    answer = ANSWER_NO;
    for (uint32_t child = index + 1; child < term->end && answer != ANSWER_YES;
         child = outcomes->terms.items[child].end)
        if (value != term_goes_on(term) || outcomes->terms.items[child].end == term->end) {
            Answer own = term_had(outcomes, hits, child, value);
            answer = own == ANSWER_NO ? answer : own;
        }
    return answer;
}

/* `a && b` that was never true is down to one of them. One that was never false is not. */
Goal goal_narrow(const Outcomes *outcomes, const Hits *hits, Goal goal) {
    const Term *terms = outcomes->terms.items, *term = &terms[goal.term];
    Goal inner = goal;
    inner.term++;
    if (term->kind == TERM_NOT) {
        inner.value = goal.value == WAY_TRUE ? WAY_FALSE : WAY_TRUE;
        inner = goal_narrow(outcomes, hits, inner);
        return inner.term == goal.term + 1 ? goal : inner;
    }
    if (term->kind == TERM_OPERAND || (goal.value == WAY_TRUE) != term_goes_on(term))
        return goal;
    bool sure = true;
    for (uint32_t child = terms[inner.term].end; child < term->end; child = terms[child].end) {
        Answer evaluated = term_was_evaluated(outcomes, hits, child);
        if (evaluated == ANSWER_NO)
            break;
        sure = evaluated == ANSWER_YES;
        inner.term = child;
    }
    if (!sure)
        return goal;
    return goal_narrow(outcomes, hits, inner);
}
