/* Matches operands to records without a flow graph. */
#include "analyze/gaps/outcomes.h"
#include "model/function_nesting.h"

static void set_both(Outcomes *outcomes, Goal goal, Evidence both) {
    for (size_t i = 0; i < 2; i++) {
        goal.value = both.arms[i]->flags & BRANCH_IF_TRUE;
        outcomes_set_had(outcomes, goal, (Evidence){.arms = both.arms + i, .arm_count = 1});
    }
}

/* A macro's tests all lie where it is used, and the first that it evaluates is the most frequent.
 * Only a test that stands alone there has the operand's own value. */
static bool match_arms(Outcomes *outcomes, Goal goal, TokenRange text) {
    const Term *term = &outcomes->terms.items[goal.term];
    ArmRange arms = arms_at(&outcomes->positions, text);
    const BranchCount *most = NULL;
    for (const BranchCount *arm = arms.first; arms.end - arm >= 2; arm++)
        if (arm[1].block == arm->block &&
            (!most || arm->taken + arm[1].taken > most->taken + most[1].taken))
            most = arm;
    bool leads = most && map_pair(most->line, most->column) <=
                             place_of(&outcomes->positions, term->text.first);
    if (!most || (!leads && term->hiding == HIDES_LIKELY &&
                  token_mark(&outcomes->tokens->code, term->text.first) != '!'))
        return false;
    Evidence both = outcomes_keep_arms(outcomes, (const BranchCount *[]){most, most + 1}, 2);
    outcomes->of_term.items[goal.term].evaluated = both;
    /* Beside a macro's tests, the operand's own comes first. */
    bool is_own = arms.end - arms.first == 2 ||
                  (most == arms.first &&
                   token_after(&outcomes->tokens->code, term->text.first + 1) < term->text.end &&
                   !(most->flags & BRANCH_IN_MACRO) && most[2].flags & BRANCH_IN_MACRO);
    if (is_own && (leads || !term->hiding) && !term->may_be_constant)
        set_both(outcomes, goal, both);
    return true;
}

/* Each of a macro's tests is a part of it. */
static void match_macro(Outcomes *outcomes, uint32_t index, uint32_t root) {
    TokenRange text = outcomes->terms.items[root].text;
    ArmRange arms = arms_at(&outcomes->positions, text);
    for (const BranchCount *arm = arms.first; arms.end - arm >= 2; arm++)
        if (arm[1].block == arm->block) {
            uint32_t part = terms_add_part(&outcomes->terms, root, text);
            Evidence both = outcomes_keep_arms(outcomes, (const BranchCount *[]){arm, arm + 1}, 2);
            VECTOR_PUSH(&outcomes->of_term, (Outcome){.evaluated = both});
            set_both(outcomes, (Goal){index + 1, part, true}, both);
        }
}

/* There is an arm on each label, and one on the subject for a `default` that is not written. */
static void match_label(Outcomes *outcomes, Goal label, const Decision *decision) {
    TokenRange text = outcomes->terms.items[label.term].text;
    bool is_written = text.first < text.end;
    ArmRange arms =
        arms_at(&outcomes->positions,
                is_written ? (TokenRange){text.first, text.first + 1} : decision->condition);
    if (arms.first && arms.first->flags & BRANCH_IF_TRUE &&
        (is_written ||
         (arms.end - arms.first <= 2 &&
          tokens_hiding(&outcomes->tokens->code, decision->condition) != HIDES_LIKELY)))
        outcomes_set_had(outcomes, label, outcomes_keep_arms(outcomes, &arms.first, 1));
}

/* Where a macro hides the condition's own test, the regions of its sides still count its values. */
static void match_side(Outcomes *outcomes, Goal goal, TokenRange side) {
    TokenRange start = {side.first, side.first + 1};
    const RegionCount *region = region_of(&outcomes->positions, start);
    if (region && region_starts_in(&outcomes->positions, region, start) &&
        !evidence_is_known(&outcomes->of_term.items[goal.term].had[goal.value]))
        outcomes_set_had(outcomes, goal, (Evidence){.region = region});
}

void match_positions(Outcomes *outcomes, uint32_t index) {
    const Tokens *code = &outcomes->tokens->code;
    const Decision *decision = &outcomes->flow.decisions.items[index];
    uint32_t root = outcomes_read_terms(outcomes, index);
    if (decision->kind == DECISION_MACRO) {
        match_macro(outcomes, index, root);
        return;
    }
    /* What a step starts with is evaluated whenever the region around it runs. */
    bool is_first = outcomes->flow.steps.items[decision->step].first_decision == index;
    for (uint32_t i = root; i < outcomes->terms.items[root].end; i++) {
        TokenRange text = outcomes->terms.items[i].text;
        if (outcomes->terms.items[i].kind == TERM_PART)
            match_label(outcomes, (Goal){index + 1, i, true}, decision);
        if (outcomes->terms.items[i].kind != TERM_OPERAND)
            continue;
        while (text.first > decision->condition.first && token_mark(code, text.first - 1) == '(' &&
               token_partner(code, text.first - 1) == text.end)
            text = (TokenRange){text.first - 1, text.end + 1};
        /* The test of `for (x : xs)` lies on its colon. */
        if (decision->kind == DECISION_SWITCH || decision->kind == DECISION_TRY ||
            !match_arms(outcomes, (Goal){index + 1, i, true}, text)) {
            /* A use of a macro has no region, so the one around it need not count it. Nor does
             * clang count an operand that it folds to a constant. */
            const RegionCount *region = region_of(&outcomes->positions, text);
            while (token_mark(code, text.first - 1) == '(')
                text.first--;
            if (region && (is_first || (!outcomes->terms.items[i].may_be_constant &&
                                        region_starts_in(&outcomes->positions, region, text))))
                outcomes->of_term.items[i].evaluated = (Evidence){.region = region};
        }
        is_first = false;
    }
    for (int value = 0; value < 2 && decision->kind == DECISION_TERNARY; value++)
        match_side(outcomes, (Goal){index + 1, root, value == 1}, decision->sides[value]);
}

typedef VECTOR(const BranchCount *) Arms;

/* Without those of exceptions. Instances add their arms by position, so where only some can throw,
 * different tests mix, and then there are none. */
static void find_arms(const Records *records, LineRange lines, Arms *arms) {
    const BranchCounts *all = &records->branches;
    for (size_t i = branches_from(all, lines.first);
         i < all->count && all->items[i].line <= lines.last;) {
        ArmGroup group = arm_group_at(all, i);
        for (size_t k = 0; k < group.count; k++, i++)
            if (!arm_goes_with_exceptions(group, k))
                VECTOR_PUSH(arms, &group.arms[k]);
        if (group.exceptions > 0 &&
            function_has_instances(records, function_around(records, lines.first))) {
            arms->count = 0;
            return;
        }
    }
}

static uint64_t pair_sum(const BranchCount *const *pair) {
    return saturating_add(pair[0]->taken, pair[1]->taken);
}

/* Whether the first arm of the last test leads to the true side, by the count of that side. */
static Answer first_arm_enters(const Outcomes *outcomes, const Decision *decision,
                               const BranchCount *const *pair, uint64_t entered_before) {
    const Tokens *code = &outcomes->tokens->code;
    uint32_t first = decision->sides[true].first;
    first += token_mark(code, first) == '{';
    const LineCount *line = line_find(&outcomes->file->records.lines, token_line(code, first));
    if (!decision_is_statement(decision) || first + 1 >= decision->sides[true].end ||
        token_mark(code, first + 1) == ':')
        return ANSWER_UNKNOWN;
    /* GCC, which alone marks a fall-through, lists the arm into a loop's body or `if`'s first. */
    if (token_line(code, first) <= decision->lines.last)
        return (pair[0]->flags | pair[1]->flags) & BRANCH_FALLTHROUGH &&
                       decision->sides[false].first == decision->sides[false].end
                   ? ANSWER_YES
                   : ANSWER_UNKNOWN;
    const FlowStep *step = &outcomes->flow.steps.items[flow_step_at(&outcomes->flow, first)];
    if (!line || token_line(code, decision->sides[true].end) == line->line ||
        token_line(code, step->text.end - 1) != line->line ||
        tokens_hiding(code, step->text) == HIDES_LIKELY ||
        (step->kind == STEP_JUMP && outcomes->tokens->language->id == LANGUAGE_CXX) ||
        (pair[0]->taken == 0) == (pair[1]->taken == 0) ||
        (entered_before > 0 && line->count != entered_before))
        return ANSWER_UNKNOWN;
    return (line->count > entered_before) == (pair[0]->taken > 0) ? ANSWER_YES : ANSWER_NO;
}

/* Records do not say which arm is the true one. But one outcome of each operand leads to the next
 * operand, so the counts tell, and they also show when the records are not the operands' at all. */
static bool fit_counts(Outcomes *outcomes, uint32_t index, Evidence all) {
    uint32_t root = outcomes_read_terms(outcomes, index), end = outcomes->terms.items[root].end;
    const Term *terms = outcomes->terms.items;
    uint64_t *arrived = allocate_zeroed(end - root, sizeof *arrived), entered = 0;
    const BranchCount *const *pair = all.arms;
    bool fits = true;
    for (uint32_t i = root; fits && i < end; i++) {
        if (terms[i].kind != TERM_OPERAND) {
            arrived[i + 1 - root] += arrived[i - root];
            continue;
        }
        outcomes->of_term.items[i].evaluated = (Evidence){.arms = pair, .arm_count = 2};
        bool value = terms[i].next[true] == (i + 1 < end ? i + 1 : TERM_EXIT(true));
        Answer by_first;
        if (i + 1 < end) {
            uint64_t onward = pair_sum(pair + 2) - arrived[i + 1 - root];
            uint32_t other = terms[i].next[!value];
            fits = onward == pair[0]->taken || onward == pair[1]->taken;
            by_first = pair[0]->taken == pair[1]->taken ? ANSWER_UNKNOWN
                       : onward == pair[0]->taken       ? ANSWER_YES
                                                        : ANSWER_NO;
            if (other != TERM_EXIT(false))
                *(other < end ? &arrived[other - root] : &entered) += pair_sum(pair) - onward;
        } else {
            by_first =
                first_arm_enters(outcomes, &outcomes->flow.decisions.items[index], pair, entered);
        }
        for (size_t k = 0; k < 2 && by_first != ANSWER_UNKNOWN; k++)
            outcomes_set_had(outcomes,
                             (Goal){index + 1, i, value == ((k == 0) == (by_first == ANSWER_YES))},
                             (Evidence){.arms = pair + k, .arm_count = 1});
        pair += 2;
    }
    free(arrived);
    return fits;
}

static bool shares_lines(const Outcomes *outcomes, uint32_t a, uint32_t b) {
    const Decision *all = outcomes->flow.decisions.items;
    return a < b && b < outcomes->flow.decisions.count &&
           decision_span(&outcomes->flow, &all[a]).last >=
               decision_span(&outcomes->flow, &all[b]).first;
}

static bool may_be_one_test_each(const Outcomes *outcomes, uint32_t index, const Arms *arms) {
    const Decision *decision = &outcomes->flow.decisions.items[index];
    uint32_t root = outcomes->roots.items[index] - 1;
    const Term *term = &outcomes->terms.items[root];
    size_t operands = 0;
    for (uint32_t i = root; i < term->end; i++)
        operands += outcomes->terms.items[i].kind == TERM_OPERAND;
    /* In a loop's head, clang's last test is that of the whole condition. */
    bool by_gcc =
        arms->count > 1 && (arms->items[0]->flags | arms->items[1]->flags) & BRANCH_FALLTHROUGH;
    /* GCC can put any test of an expression on its last line, which spoils their order. */
    if (arms->count > 0 && !decision_is_statement(decision) &&
        arms->items[0]->line != VECTOR_LAST(arms)->line)
        return false;
    /* A call that may throw looks like a test. */
    if (!by_gcc && operands > 1 && term->hiding && outcomes->tokens->language->id == LANGUAGE_CXX)
        return false;
    return arms->count == 2 * operands && terms_count_tests(&outcomes->terms, root) == operands &&
           !(term->may_fold && (term->hiding || hiding_after(&outcomes->flow, decision))) &&
           !(operands > 1 && decision->kind != DECISION_IF &&
             pair_sum(arms->items) == pair_sum(&VECTOR_LAST(arms) - 1) && !by_gcc);
}

void match_counts(Outcomes *outcomes, uint32_t index) {
    const Decision *decision = &outcomes->flow.decisions.items[index];
    const Records *records = &outcomes->file->records;
    uint32_t root = outcomes_read_terms(outcomes, index);
    bool alone = !shares_lines(outcomes, index - 1, index) &&
                 !shares_lines(outcomes, index, index + 1) &&
                 hiding_before(&outcomes->flow, decision) != HIDES_LIKELY;
    Arms arms = {0};
    if (alone && !outcomes->terms.items[root].may_be_constant)
        find_arms(records, decision_span(&outcomes->flow, decision), &arms);
    Evidence all = outcomes_keep_arms(outcomes, arms.items, arms.count);
    bool is_switch = decision->kind == DECISION_SWITCH;
    bool fitted = !is_switch && may_be_one_test_each(outcomes, index, &arms) &&
                  fit_counts(outcomes, index, all);
    VECTOR_FREE(&arms);
    if (fitted)
        return;
    outcomes_forget(outcomes, root);
    outcomes_use_line(outcomes, index);
    /* A line counts its statement only if no loop or later line comes back to it. With fewer tests
     * than operands, the first may be one that gcov leaves out. */
    bool lacks_tests = all.arm_count > 0 &&
                       all.arm_count < 2 * terms_count_tests(&outcomes->terms, root) &&
                       !outcomes->terms.items[root].may_fold;
    /* C++ comes back to the line to destroy temporaries, where a constant left no body between. */
    bool may_come_back = term_may_join_constant(&outcomes->terms.items[root]) &&
                         outcomes->tokens->language->id == LANGUAGE_CXX;
    outcomes->of_term.items[root].evaluated.line_counts =
        alone && !may_come_back && decision->lines.first == decision->lines.last &&
        (is_switch || (decision->kind == DECISION_IF && !lacks_tests));
}
