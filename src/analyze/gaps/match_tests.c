/* A condition takes one of three forms. Its operands' tests may lead straight to its two sides. Or,
 * as GCC has it where temporaries must be destroyed, they set a flag that a last test reads. Or, as
 * clang has it there and in loops, the last operand has no test and its value is that flag. */
#include "analyze/gaps/match_graph.h"

/* Its ordinary ones, as `arc`. */
#define EACH_ARC_OF(graph, block)                                                                  \
    for (const FlowArc *arc = (graph)->arcs + (graph)->blocks[block].first_arc,                    \
                       *arcs_end = arc + (graph)->blocks[block].arc_count;                         \
         arc < arcs_end; arc++)                                                                    \
        if (arc_is_ordinary(arc))

/* The two blocks at which control leaves some tests, the lower first; zeros if there are not two.
 */
typedef struct {
    uint32_t to[2];
} Exits;

static Tests slice(Tests tests, uint32_t first, uint32_t count) {
    return (Tests){tests.blocks + first, count};
}

static bool leaves(const GraphMatcher *matcher, Tests tests, const FlowArc *arc) {
    uint32_t ahead = matcher->ahead.items[arc->target];
    return arc->target <= arc->source || ahead == 0 || ahead > tests.blocks[tests.count - 1];
}

static Exits exits_of(const GraphMatcher *matcher, Tests tests) {
    Exits exits = {0};
    for (uint32_t i = 0; i < tests.count; i++)
        EACH_ARC_OF(matcher->graph, tests.blocks[i]) {
            uint32_t *slot = &exits.to[exits.to[0] != 0 && exits.to[0] != arc->target];
            if (!leaves(matcher, tests, arc))
                continue;
            if (*slot != 0 && *slot != arc->target)
                return (Exits){0};
            *slot = arc->target;
        }
    return exits.to[1] == 0
               ? (Exits){0}
               : (Exits){{LESSER(exits.to[0], exits.to[1]), GREATER(exits.to[0], exits.to[1])}};
}

/* The records of the arcs that lead to a block, or with 0 of all. Unknown if one has no record, or
 * shares it with an exception's arm in some other instance. */
static Evidence arms_to(GraphMatcher *matcher, Tests tests, uint32_t target) {
    matcher->arms.count = 0;
    for (uint32_t i = 0; i < tests.count; i++)
        EACH_ARC_OF(matcher->graph, tests.blocks[i]) {
            if (target != 0 && arc->target != target)
                continue;
            const BranchCount *arm = branch_find(&matcher->outcomes->file->records.branches,
                                                 arc->branch_at.line, 0, arc->branch_id);
            if (!arm || arm->flags & (BRANCH_EXCEPTION | BRANCH_BESIDE_EXCEPTION))
                return (Evidence){0};
            VECTOR_PUSH(&matcher->arms, arm);
        }
    return outcomes_keep_arms(matcher->outcomes, matcher->arms.items, matcher->arms.count);
}

static uint32_t first_line_of(const FlowGraph *graph, uint32_t index) {
    const FlowBlock *block = &graph->blocks[index];
    return block->line_count > 0 && graph->lines[block->first_line].file == 0
               ? graph->lines[block->first_line].line
               : 0;
}

static bool ends_in_call(const FlowGraph *graph, uint32_t index) {
    const FlowBlock *block = &graph->blocks[index];
    for (uint32_t i = block->first_arc; i < block->first_arc + block->arc_count; i++)
        if (graph->arcs[i].flags & ARC_FAKE)
            return true;
    return false;
}

/* GCC turns `c ? 1 : x` and `!c ? x : y` round, and puts simple sides on the line of the colon. */
static Answer gcc_ternary_is_in_order(const GraphMatcher *matcher, const Decision *decision,
                                      Exits exits) {
    const Tokens *code = &matcher->outcomes->tokens->code;
    Hiding yes = tokens_hiding(code, decision->sides[true]);
    Hiding no = tokens_hiding(code, decision->sides[false]);
    bool calls[2] = {ends_in_call(matcher->graph, exits.to[0]),
                     ends_in_call(matcher->graph, exits.to[1])};
    if (calls[0] != calls[1] && (yes == HIDES_NOTHING) != (no == HIDES_NOTHING))
        return calls[0] == (no == HIDES_NOTHING) ? ANSWER_YES : ANSWER_NO;
    uint32_t lines[2] = {first_line_of(matcher->graph, exits.to[0]),
                         first_line_of(matcher->graph, exits.to[1])};
    if (!calls[0] || !calls[1])
        return ANSWER_UNKNOWN;
    if (lines[0] != lines[1] && token_line(code, decision->sides[true].end - 1) <
                                    token_line(code, decision->sides[false].first))
        return lines[0] < lines[1] ? ANSWER_YES : ANSWER_NO;
    for (uint32_t at = decision->condition.first; at < decision->condition.end; at++)
        if (token_mark(code, at) == '!' || TOKEN_IS(code, at, "0") ||
            token_is_among(code, at, " not false true "))
            return ANSWER_UNKNOWN;
    return ANSWER_YES;
}

/* Whether the lower exit is the true one. A side that compiles to nothing has no block, and nor has
 * a jump in optimised code, so the block's line has to agree. */
static Answer lower_exit_is_true(const GraphMatcher *matcher, const Decision *decision, Tests tests,
                                 Exits exits) {
    const Tokens *code = &matcher->outcomes->tokens->code;
    TokenRange yes = decision->sides[true], no = decision->sides[false];
    if (!decision_is_statement(decision))
        return matcher->by_clang || decision->kind == DECISION_LOGIC
                   ? (matcher->by_clang ? ANSWER_YES : ANSWER_UNKNOWN)
                   : gcc_ternary_is_in_order(matcher, decision, exits);
    if (decision->kind != DECISION_IF && exits.to[0] <= tests.blocks[0] &&
        exits.to[1] > tests.blocks[0])
        return ANSWER_YES;
    uint32_t last = token_line(code, yes.end - 1 - (token_mark(code, yes.end - 1) == '}'));
    uint32_t lines[2] = {first_line_of(matcher->graph, exits.to[0]),
                         first_line_of(matcher->graph, exits.to[1])};
    bool inside[2];
    for (int i = 0; i < 2; i++)
        inside[i] = lines[i] > decision->lines.last && lines[i] <= last &&
                    lines[i] < token_line(code, yes.end + (token_mark(code, yes.end) == '}'));
    if (inside[0] != inside[1])
        return inside[0] ? ANSWER_YES : ANSWER_NO;
    bool may_be_empty = yes.end - yes.first <= 1U + (token_mark(code, yes.first) == '{') ||
                        tokens_hiding(code, yes) == HIDES_LIKELY;
    if (matcher->by_clang ||
        (lines[0] >= decision->lines.first && lines[0] <= last &&
         !(may_be_empty && no.first < no.end && token_line(code, no.first + 1) <= last)))
        return ANSWER_YES;
    return ANSWER_UNKNOWN;
}

static void list_units(GraphMatcher *matcher, uint32_t root, bool fold) {
    const Term *terms = matcher->outcomes->terms.items;
    matcher->units.count = matcher->sizes.count = 0;
    for (uint32_t i = root; i < terms[root].end;) {
        bool is_unit = terms[i].kind == TERM_OPERAND || (fold && terms[i].is_range);
        if (is_unit) {
            VECTOR_PUSH(&matcher->units, i);
            VECTOR_PUSH(&matcher->sizes, 1);
        }
        i = is_unit ? terms[i].end : i + 1;
    }
}

uint32_t expected_tests(GraphMatcher *matcher, uint32_t decision) {
    list_units(matcher, outcomes_read_terms(matcher->outcomes, decision), false);
    return (uint32_t)matcher->units.count -
           (matcher->by_clang &&
            matcher->outcomes->flow.decisions.items[decision].kind == DECISION_LOGIC);
}

/* How many tests come before the point at which every way through them meets again; 0: none. */
static uint32_t count_before_flag(const GraphMatcher *matcher, Tests tests, uint32_t at_least) {
    uint32_t furthest = 0;
    for (uint32_t i = 0; i + 1 < tests.count; i++) {
        EACH_ARC_OF(matcher->graph, tests.blocks[i]) {
            uint32_t ahead = arc->target > arc->source ? matcher->ahead.items[arc->target] : 0;
            furthest = GREATER(furthest, ahead ? ahead : UINT32_MAX);
        }
        if (i + 1 >= at_least && furthest == tests.blocks[i + 1])
            return i + 1;
    }
    return 0;
}

/* Gives the spare tests to the one operand that can hide them. */
static bool share_out(GraphMatcher *matcher, uint32_t tests, bool last_has_none, bool exact) {
    const Term *terms = matcher->outcomes->terms.items;
    uint32_t count = (uint32_t)matcher->units.count, most = 0, as_many = 0;
    for (uint32_t i = 0; i < count; i++) {
        Hiding hiding = terms[matcher->units.items[i]].hiding;
        Hiding best = terms[matcher->units.items[most]].hiding;
        as_many = hiding > best ? 1 : as_many + (hiding == best);
        most = hiding > best ? i : most;
    }
    VECTOR_LAST(&matcher->sizes) = !last_has_none;
    if (tests + last_has_none == count)
        return true;
    matcher->sizes.items[most] += tests + last_has_none - count;
    return tests + last_has_none > count && !exact && as_many == 1 &&
           terms[matcher->units.items[most]].hiding != HIDES_NOTHING &&
           !(last_has_none && most + 1 == count);
}

/* Follows each operand's two exits, which must lead where the condition's text says. `targets` has
 * the block at which each term starts, and then those of the two exits. */
static bool match_units(GraphMatcher *matcher, uint32_t decision, Tests tests, uint32_t *targets) {
    Outcomes *outcomes = matcher->outcomes;
    uint32_t root = outcomes->roots.items[decision] - 1, end = outcomes->terms.items[root].end;
    bool last_has_none = VECTOR_LAST(&matcher->sizes) == 0;
    for (uint32_t i = 0, done = 0; i < matcher->units.count; done += matcher->sizes.items[i++]) {
        uint32_t unit = matcher->units.items[i];
        const Term *term = &outcomes->terms.items[unit];
        Tests own = slice(tests, done, matcher->sizes.items[i]);
        if (own.count == 0) {
            outcomes_set_evaluated(outcomes, unit, arms_to(matcher, tests, targets[unit - root]));
            break;
        }
        Exits exits = exits_of(matcher, own);
        uint32_t *slots[2];
        for (int value = 0; value < 2; value++)
            slots[value] = &targets[term->next[value] < end
                                        ? term->next[value] - root
                                        : end - root + (term->next[value] == TERM_EXIT(true))];
        /* The next operand follows at once, and the last shares an exit with one before it. */
        bool value = term->end < end ? term->next[true] == term->end : *slots[true] != 0;
        uint32_t known =
            term->end < end ? exits.to[exits.to[0] <= own.blocks[own.count - 1]] : *slots[value];
        if (exits.to[0] == 0 || (known != exits.to[0] && known != exits.to[1]) ||
            (term->end < end && matcher->sizes.items[i + 1] > 0 &&
             matcher->ahead.items[known] != own.blocks[own.count]))
            return false;
        outcomes_set_evaluated(outcomes, unit, arms_to(matcher, slice(own, 0, 1), 0));
        for (int k = 0; k < 2; k++, value = !value, known = exits.to[known == exits.to[0]]) {
            if (*slots[value] != 0 && *slots[value] != known &&
                !(last_has_none && term->next[value] >= end))
                return false;
            *slots[value] = known;
            outcomes_set_had(outcomes, (Goal){decision + 1, unit, value, 0},
                             arms_to(matcher, own, known));
        }
    }
    return true;
}

/* Sets `before_flag` unless the operands' tests are all there are. */
static bool match_operands(GraphMatcher *matcher, uint32_t index, Tests tests, bool exact,
                           bool *has_flag) {
    Outcomes *outcomes = matcher->outcomes;
    uint32_t root = outcomes->roots.items[index] - 1;
    const Term *term = &outcomes->terms.items[root];
    bool is_value = outcomes->flow.decisions.items[index].kind == DECISION_LOGIC;
    bool may_fold = term->may_fold && !matcher->by_clang;
    list_units(matcher, root, false);
    if (may_fold && tests.count < matcher->units.count)
        list_units(matcher, root, true);
    if (matcher->units.count == 1 || ((may_fold || term->may_be_constant) && term->hiding))
        return false;
    uint32_t least = (uint32_t)matcher->units.count - matcher->by_clang;
    uint32_t before_flag = is_value ? 0 : count_before_flag(matcher, tests, least);
    *has_flag = before_flag != 0;
    tests.count = *has_flag ? before_flag : tests.count;
    uint32_t *targets = allocate_zeroed(term->end - root + 2, sizeof *targets);
    bool fits =
        share_out(matcher, tests.count, matcher->by_clang && (*has_flag || is_value), exact) &&
        match_units(matcher, index, tests, targets);
    free(targets);
    if (!fits)
        memset(&outcomes->of_term.items[root], 0, (term->end - root) * sizeof(Outcome));
    return fits;
}

void match_tests(GraphMatcher *matcher, uint32_t index, Tests tests, bool exact) {
    Outcomes *outcomes = matcher->outcomes;
    const Decision *decision = &outcomes->flow.decisions.items[index];
    uint32_t root = outcomes_read_terms(outcomes, index);
    if (decision->kind == DECISION_SWITCH) {
        Evidence all = arms_to(matcher, slice(tests, 0, tests.count == 1), 0);
        outcomes_set_evaluated(outcomes, root, all);
        outcomes_set_had(outcomes, (Goal){index + 1, root, WAY_LABEL, 0}, all);
        return;
    }
    bool has_flag = false, is_expected = tests.count == expected_tests(matcher, index);
    bool matched = match_operands(matcher, index, tests, exact, &has_flag);
    if ((matched && !has_flag) || (!matched && exact && !is_expected) ||
        (decision->kind == DECISION_RANGE_LOOP && !is_expected))
        return;
    if (!matched)
        outcomes_set_evaluated(outcomes, root, arms_to(matcher, slice(tests, 0, 1), 0));
    Exits exits = exits_of(matcher, tests);
    Answer lower = exits.to[0] == 0 || decision->kind == DECISION_LOGIC
                       ? ANSWER_UNKNOWN
                       : lower_exit_is_true(matcher, decision, tests, exits);
    for (int i = 0; i < 2 && lower != ANSWER_UNKNOWN; i++)
        outcomes_set_had(outcomes, (Goal){index + 1, root, (i == 0) == (lower == ANSWER_YES), 0},
                         arms_to(matcher, tests, exits.to[i]));
}
