#include "analyze/conditions/outcomes.h"

#include "base/number.h"

uint64_t fork_evaluations(Fork fork) {
    return saturating_add(fork.arms[0]->taken, fork.arms[1]->taken);
}

/* Finds none if the arms do not come in pairs. */
static void find_forks(Outcomes *outcomes, LineRange lines, const BranchCounts *branches) {
    const BranchCount *waiting = NULL;
    bool paired = true;
    outcomes->fork_count = 0;
    ArmGroup group = {0};
    for (size_t i = branches_from(branches, lines.first);
         paired && i < branches->count && branches->items[i].line <= lines.last; i++) {
        const BranchCount *arm = &branches->items[i];
        if (!group.arms || arm == group.arms + group.count)
            group = arm_group_at(branches, i);
        if (arm_goes_with_exceptions(group, (size_t)(arm - group.arms)))
            continue;
        paired = outcomes->fork_count < MAX_FORKS && (!waiting || waiting->line == arm->line);
        if (paired && waiting)
            outcomes->forks[outcomes->fork_count++] = (Fork){{waiting, arm}};
        waiting = waiting ? NULL : arm;
    }
    if (!paired || waiting)
        outcomes->fork_count = 0;
}

/* Where each outcome of each operand leads: an operand's number, or one past all of them. */
typedef struct {
    unsigned on[2];
} Exits;

enum { EXIT_FALSE = MAX_OPERANDS, EXIT_TRUE };

static void find_exits(const Term *term, Exits exits, Exits *all) {
    if (term->operation == 0) {
        all[term->first] = exits;
    } else if (term->operation == '!') {
        find_exits(term->left, (Exits){{exits.on[true], exits.on[false]}}, all);
    } else {
        Exits left = exits;
        left.on[term->operation == MARK_AND] = term->right->first;
        find_exits(term->left, left, all);
        find_exits(term->right, exits, all);
    }
}

static bool counts_fit(Outcomes *outcomes) {
    unsigned count = outcomes->tree.operand_count;
    Exits exits[MAX_OPERANDS] = {0};
    uint64_t arrived[EXIT_TRUE + 1] = {0};
    find_exits(outcomes->tree.root, (Exits){{EXIT_FALSE, EXIT_TRUE}}, exits);
    outcomes->negated = exits[count - 1].on[true] == EXIT_FALSE;
    for (unsigned i = 0; i + 1 < count; i++) {
        Fork fork = outcomes->forks[i];
        uint64_t onward = fork_evaluations(outcomes->forks[i + 1]) - arrived[i + 1];
        if (onward != fork.arms[0]->taken && onward != fork.arms[1]->taken)
            return false;
        bool goes_on = exits[i].on[true] == i + 1;
        arrived[exits[i].on[!goes_on]] += fork_evaluations(fork) - onward;
        outcomes->missing[i] = onward == 0 ? goes_on : !goes_on;
    }
    return true;
}

void outcomes_find(Outcomes *outcomes, const Tokens *tokens, const Choice *choice,
                   const BranchCounts *branches) {
    find_forks(outcomes, choice->lines, branches);
    terms_parse(&outcomes->tree, tokens, choice->condition, false);
    if (outcomes->fork_count > 0 && outcomes->fork_count < outcomes->tree.operand_count)
        terms_parse(&outcomes->tree, tokens, choice->condition, true);
    outcomes->matched =
        outcomes->fork_count == outcomes->tree.operand_count && counts_fit(outcomes);
}

Answer outcomes_evaluated(const Outcomes *outcomes, unsigned operand) {
    if (outcomes->matched)
        return fork_evaluations(outcomes->forks[operand]) > 0 ? ANSWER_YES : ANSWER_NO;
    if (outcomes->fork_count <= outcomes->tree.operand_count)
        return ANSWER_UNKNOWN;
    /* Macros and temporaries add tests, which leaves only the two extremes certain. */
    unsigned evaluated = 0;
    for (unsigned i = 0; i < outcomes->fork_count; i++)
        evaluated += fork_evaluations(outcomes->forks[i]) > 0;
    if (evaluated == outcomes->fork_count)
        return ANSWER_YES;
    return fork_evaluations(outcomes->forks[0]) > 0 && fork_evaluations(outcomes->forks[1]) == 0 &&
                   evaluated == 1
               ? ANSWER_NO
               : ANSWER_UNKNOWN;
}
