#include "analyze/gaps/outcomes.h"

void outcomes_start(Outcomes *outcomes, const FileCoverage *file, const FileTokens *tokens,
                    Arena *arena) {
    outcomes->file = file;
    outcomes->tokens = tokens;
    outcomes->arena = arena;
    map_clear(&outcomes->miscounted);
    flow_read(&outcomes->flow, tokens, &file->records);
    outcomes->terms.count = outcomes->of_term.count = 0;
    VECTOR_ZEROED(&outcomes->roots, outcomes->flow.decisions.count);
    VECTOR_ZEROED(&outcomes->of_arm, file->records.branches.count);
    positions_start(&outcomes->positions, tokens, &file->records);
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
    map_free(&outcomes->miscounted);
    flow_free(&outcomes->flow);
    VECTOR_FREE(&outcomes->terms);
    VECTOR_FREE(&outcomes->of_term);
    VECTOR_FREE(&outcomes->roots);
    VECTOR_FREE(&outcomes->of_arm);
    VECTOR_FREE(&outcomes->positions.outer_region);
}

uint32_t outcomes_read_terms(Outcomes *outcomes, uint32_t index) {
    if (outcomes->roots.items[index] == 0)
        outcomes->roots.items[index] =
            1 + decision_read_terms(&outcomes->flow, index, &outcomes->terms);
    while (outcomes->of_term.count < outcomes->terms.count)
        VECTOR_PUSH(&outcomes->of_term, (Outcome){0});
    return outcomes->roots.items[index] - 1;
}

uint32_t outcomes_root(Outcomes *outcomes, uint32_t decision) {
    bool is_new = outcomes->roots.items[decision] == 0;
    uint32_t root = outcomes_read_terms(outcomes, decision);
    if (is_new)
        (outcomes->file->records.regions.count > 0 ? match_positions : match_counts)(outcomes,
                                                                                     decision);
    return root;
}

Evidence outcomes_keep_arms(Outcomes *outcomes, const BranchCount *const *arms, size_t count) {
    const BranchCount **kept = ARENA_NEW(outcomes->arena, const BranchCount *, count);
    for (size_t i = 0; i < count; i++)
        kept[i] = arms[i];
    return (Evidence){.arms = kept, .arm_count = (uint32_t)count};
}

void outcomes_forget(Outcomes *outcomes, uint32_t term) {
    memset(&outcomes->of_term.items[term], 0,
           (outcomes->terms.items[term].end - term) * sizeof(Outcome));
}

void outcomes_set_had(Outcomes *outcomes, Goal goal, Evidence evidence) {
    outcomes->of_term.items[goal.term].had[goal.value] = evidence;
    for (size_t i = 0; i < evidence.arm_count; i++) {
        Goal *known =
            &outcomes->of_arm.items[evidence.arms[i] - outcomes->file->records.branches.items];
        *known = known->decision ? *known : goal;
    }
}

void outcomes_use_line(Outcomes *outcomes, uint32_t index) {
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
    if (line_is_miscounted(outcomes, decision->lines.first) ||
        step_is_dropped_if(&outcomes->flow, &outcomes->flow.steps.items[decision->step]))
        outcome->evaluated.line = NULL;
}

/* A term is evaluated whenever its first operand is, and a label whenever its switch is. */
static Outcome *outcome_of_evaluation(const Outcomes *outcomes, uint32_t index) {
    const Term *terms = outcomes->terms.items;
    while (terms[index].kind != TERM_OPERAND &&
           !evidence_is_known(&outcomes->of_term.items[index].evaluated))
        index = terms[index].kind == TERM_PART ? terms[index].parent : index + 1;
    return &outcomes->of_term.items[index];
}

const Evidence *evaluations_of(const Outcomes *outcomes, uint32_t term) {
    return &outcome_of_evaluation(outcomes, term)->evaluated;
}

uint64_t evaluation_count(const Outcomes *outcomes, uint32_t term) {
    Outcome *outcome = outcome_of_evaluation(outcomes, term);
    return outcome->count = outcome->count ? outcome->count : evidence_sum(&outcome->evaluated);
}

Answer term_was_evaluated(const Outcomes *outcomes, const Hits *hits, uint32_t term) {
    return !hits->row && evaluation_count(outcomes, term) > 0
               ? ANSWER_YES
               : evidence_is_hit(evaluations_of(outcomes, term), hits);
}

Answer term_had(const Outcomes *outcomes, const Hits *hits, uint32_t index, bool value) {
    const Term *term = &outcomes->terms.items[index];
    Answer answer = evidence_is_hit(&outcomes->of_term.items[index].had[value], hits);
    if (answer != ANSWER_UNKNOWN)
        return answer;
    if (term_was_evaluated(outcomes, hits, index) == ANSWER_NO)
        return ANSWER_NO;
    const Term *parent = term->parent == NO_TERM ? NULL : &outcomes->terms.items[term->parent];
    if (parent && term->end < parent->end && term->kind != TERM_PART &&
        value == term_goes_on(parent))
        answer = term_was_evaluated(outcomes, hits, term->end);
    if (answer != ANSWER_UNKNOWN || term_is_leaf(term))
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
        inner.value = !goal.value;
        inner = goal_narrow(outcomes, hits, inner);
        return inner.term == goal.term + 1 ? goal : inner;
    }
    if (term_is_leaf(term) || goal.value != term_goes_on(term))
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
