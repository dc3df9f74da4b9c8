/* Finds the two ways out of a decision's tests, and which of them is the true one. */
#include "analyze/gaps/match_graph.h"

enum { MAX_INNER = 8 };

Evidence arms_to(GraphMatcher *matcher, Tests tests, uint32_t target) {
    matcher->arms.count = 0;
    for (uint32_t i = 0; i < tests.count; i++)
        EACH_ARC_OF (&matcher->shape, tests.blocks[i]) {
            if (target != 0 && arc->target != target)
                continue;
            const BranchCount *arm = branch_find(&matcher->outcomes->file->records.branches,
                                                 arc->branch_at.line, 0, arc->branch_id);
            if (!arm || arm->flags & (BRANCH_EXCEPTION | BRANCH_BESIDE_EXCEPTION) ||
                map_has(&matcher->outcomes->miscounted, record_key(arc)))
                return (Evidence){0};
            VECTOR_PUSH(&matcher->arms, arm);
        }
    return outcomes_keep_arms(matcher->outcomes, matcher->arms.items, matcher->arms.count);
}

/* GCC turns `c ? 1 : x` and `!c ? x : y` round, and puts simple sides on the line of the colon. */
static Answer gcc_ternary_is_in_order(const GraphMatcher *matcher, const Decision *decision,
                                      Exits exits) {
    const Tokens *code = &matcher->outcomes->tokens->code;
    Hiding yes = tokens_hiding(code, decision->sides[true]);
    Hiding no = tokens_hiding(code, decision->sides[false]);
    bool calls[2] = {ends_in_call(matcher->shape.graph, exits.to[0]),
                     ends_in_call(matcher->shape.graph, exits.to[1])};
    if (matcher->in_operand)
        return decision_may_be_negated(&matcher->outcomes->flow, decision) ? ANSWER_UNKNOWN
                                                                           : ANSWER_YES;
    if (calls[0] != calls[1] && (yes == HIDES_NOTHING) != (no == HIDES_NOTHING))
        return calls[0] == (no == HIDES_NOTHING) ? ANSWER_YES : ANSWER_NO;
    uint32_t lines[2] = {first_line_of(matcher->shape.graph, exits.to[0]),
                         first_line_of(matcher->shape.graph, exits.to[1])};
    if (yes == HIDES_NOTHING || (!calls[0] && !calls[1]))
        return ANSWER_UNKNOWN;
    if (calls[0] && calls[1] && lines[0] != lines[1] &&
        token_line(code, decision->sides[true].end - 1) <
            token_line(code, decision->sides[false].first))
        return lines[0] < lines[1] ? ANSWER_YES : ANSWER_NO;
    return decision_may_be_negated(&matcher->outcomes->flow, decision) ? ANSWER_UNKNOWN
                                                                       : ANSWER_YES;
}

/* clang picks one of two constants without a test, so any that is there belongs to a macro. */
static Answer clang_ternary_is_in_order(const GraphMatcher *matcher, const Decision *decision) {
    const Tokens *code = &matcher->outcomes->tokens->code;
    return tokens_hiding(code, decision->condition) == HIDES_LIKELY &&
                   tokens_may_be_constant(code, decision->sides[true]) &&
                   tokens_may_be_constant(code, decision->sides[false])
               ? ANSWER_UNKNOWN
               : ANSWER_YES;
}

/* Whether the lower exit is the true one. A side that compiles to nothing has no block, and nor has
 * a jump in optimised code, so the block's line has to agree. */
static Answer lower_exit_is_true(const GraphMatcher *matcher, const Decision *decision, Tests tests,
                                 Exits exits) {
    const Tokens *code = &matcher->outcomes->tokens->code;
    TokenRange yes = decision->sides[true], no = decision->sides[false];
    if (!decision_is_statement(decision))
        return matcher->shape.by_clang ? clang_ternary_is_in_order(matcher, decision)
                                       : gcc_ternary_is_in_order(matcher, decision, exits);
    if (decision->kind != DECISION_IF && exits.to[0] <= tests.blocks[0] &&
        exits.to[1] > tests.blocks[0])
        return ANSWER_YES;
    uint32_t last = token_line(code, yes.end - 1 - (token_mark(code, yes.end - 1) == '}'));
    uint32_t lines[2] = {first_line_of(matcher->shape.graph, exits.to[0]),
                         first_line_of(matcher->shape.graph, exits.to[1])};
    bool inside[2];
    for (int i = 0; i < 2; i++)
        inside[i] = lines[i] > decision->lines.last && lines[i] <= last &&
                    lines[i] < token_line(code, yes.end + (token_mark(code, yes.end) == '}'));
    /* clang gives the way into a label the line of the statement before it. */
    if (matcher->shape.by_clang && inside[1] && lines[1] == last && !inside[0] &&
        token_mark(code, yes.end + 1) == ':')
        return ANSWER_UNKNOWN;
    if (inside[0] != inside[1])
        return inside[0] ? ANSWER_YES : ANSWER_NO;
    bool may_be_empty = yes.end - yes.first <= 1U + (token_mark(code, yes.first) == '{') ||
                        tokens_hiding(code, yes) == HIDES_LIKELY;
    if (!matcher->shape.by_clang && token_line(code, yes.end) == last &&
        token_mark(code, yes.end) != '}' &&
        TOKEN_IS_AMONG(code, yes.first, " break continue goto "))
        return ANSWER_UNKNOWN;
    if (matcher->shape.by_clang ||
        (lines[0] >= decision->lines.first && lines[0] <= last &&
         !(may_be_empty && no.first < no.end && token_line(code, no.first + 1) <= last)))
        return ANSWER_YES;
    return ANSWER_UNKNOWN;
}

/* A condition may start with an operand `c ? a : b`, whose sides GCC leaves in order. */
static void match_ternary_operand(GraphMatcher *matcher, uint32_t outer, TokenRange text,
                                  Tests tests) {
    const Flow *flow = &matcher->outcomes->flow;
    uint32_t end = flow_decisions_end(flow, flow->decisions.items[outer].step);
    for (uint32_t i = outer + 1; i < LESSER(end, outer + MAX_INNER) && !matcher->in_operand; i++) {
        const Decision *inner = &flow->decisions.items[i];
        if (inner->kind != DECISION_TERNARY || inner->condition.first != text.first ||
            inner->sides[false].end != text.end)
            continue;
        uint32_t count = expected_tests(matcher, i);
        const Term *root = &matcher->outcomes->terms.items[matcher->outcomes->roots.items[i] - 1];
        matcher->in_operand = true;
        if (count < tests.count && !root->hiding && !root->may_be_constant && !root->may_fold)
            match_tests(matcher, i, tests_slice(tests, 0, count), true);
        matcher->in_operand = false;
    }
}

/* An arm knows only the first line that it leads to. */
static void match_switch(GraphMatcher *matcher, uint32_t index, Tests test) {
    Outcomes *outcomes = matcher->outcomes;
    uint32_t root = outcomes_read_terms(outcomes, index);
    Evidence all = arms_to(matcher, test, 0);
    outcomes->of_term.items[root].evaluated = all;
    Map arms = {0}; /* how many lead to each label */
    for (size_t i = 0; i < all.arm_count; i++)
        ++*map_at(&arms, label_before_line(&outcomes->flow, index, all.arms[i]->target_line));
    for (size_t i = 0; i < all.arm_count; i++) {
        uint32_t step = label_before_line(&outcomes->flow, index, all.arms[i]->target_line);
        if (step == 0 || map_value(&arms, step) > 1 || label_may_share_arm(&outcomes->flow, step))
            continue;
        uint32_t label =
            label_at(&outcomes->terms, root, outcomes->flow.steps.items[step].text.first);
        outcomes_set_had(outcomes, (Goal){index + 1, label, true},
                         (Evidence){.arms = all.arms + i, .arm_count = 1});
    }
    map_free(&arms);
}

void match_tests(GraphMatcher *matcher, uint32_t index, Tests tests, bool exact) {
    Outcomes *outcomes = matcher->outcomes;
    const Decision *decision = &outcomes->flow.decisions.items[index];
    uint32_t root = outcomes_read_terms(outcomes, index);
    if (decision->kind == DECISION_SWITCH) {
        if (tests.count == 1 || !exact)
            match_switch(matcher, index, tests_slice(tests, tests.count - 1, 1));
        return;
    }
    bool is_expected = tests.count == expected_tests(matcher, index);
    /* GCC drops the last tests of an `if` that has no body. */
    if ((decision->kind == DECISION_RANGE_LOOP && !is_expected) ||
        ((tests.count > 1 || !is_expected) && !matcher->shape.by_clang &&
         body_may_be_empty(&outcomes->flow, decision)))
        return;
    uint32_t true_exit = 0;
    bool matched = match_operands(matcher, index, tests, exact, &true_exit);
    if (!matched && exact && !is_expected)
        return;
    Exits exits = exits_of(&matcher->shape, tests);
    /* Other operands fit the tests if a name stands for a constant. The sides then change places.
     */
    if (true_exit != 0 && exits.to[0] != 0 && decision_is_statement(decision) &&
        lower_exit_is_true(matcher, decision, tests, exits) ==
            (true_exit == exits.to[0] ? ANSWER_NO : ANSWER_YES)) {
        outcomes_forget(outcomes, root);
        true_exit = exits.to[0] = 0;
    }
    uint32_t leading = root;
    while (outcomes->terms.items[leading].kind != TERM_OPERAND)
        leading++;
    match_ternary_operand(matcher, index, outcomes->terms.items[leading].text, tests);
    if (!evidence_is_known(evaluations_of(outcomes, root)))
        outcomes->of_term.items[root].evaluated = arms_to(matcher, tests_slice(tests, 0, 1), 0);
    bool may_end_in_clean_up = !decision_is_statement(decision) &&
                               (!is_expected || outcomes->terms.items[root].kind != TERM_OPERAND) &&
                               outcomes->tokens->language->id == LANGUAGE_CXX;
    /* With a constant among the operands, the tests that are left may decide nothing. */
    bool may_be_idle =
        !matched && !is_expected && term_may_join_constant(&outcomes->terms.items[root]);
    Answer lower = exits.to[0] == 0 || may_end_in_clean_up || may_be_idle ? ANSWER_UNKNOWN
                   : true_exit != 0 ? (true_exit == exits.to[0] ? ANSWER_YES : ANSWER_NO)
                   : decision->kind == DECISION_LOGIC
                       ? ANSWER_UNKNOWN
                       : lower_exit_is_true(matcher, decision, tests, exits);
    for (int i = 0; i < 2 && lower != ANSWER_UNKNOWN; i++)
        outcomes_set_had(outcomes, (Goal){index + 1, root, (i == 0) == (lower == ANSWER_YES)},
                         arms_to(matcher, tests, exits.to[i]));
}
