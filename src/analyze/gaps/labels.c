/* LLVM has an arm on each label, and one on the subject for a `default` that is not written. Other
 * arms know only the first line that they lead to. */
#include "analyze/gaps/labels.h"

#define SEVERAL (MAP_ABSENT - 1)

/* 1 + the index of the decision whose label the step is; 0 if it is none. */
static uint32_t switch_of(const Flow *flow, uint32_t step) {
    for (uint32_t at = flow->steps.items[step].ways; at != 0; at = flow->ways.items[at - 1].next)
        if (flow->ways.items[at - 1].kind == WAY_LABEL)
            return flow->steps.items[flow->ways.items[at - 1].from].first_decision + 1;
    return 0;
}

bool label_may_share_arm(const Outcomes *outcomes, uint32_t step) {
    const FlowStep *next = &outcomes->flow.steps.items[step],
                   *last = &VECTOR_LAST(&outcomes->flow.steps);
    const Tokens *code = &outcomes->tokens->code;
    while (++next < last &&
           (next->kind == STEP_JOIN ||
            (next->kind == STEP_PLAIN &&
             !line_find(&outcomes->file->records.lines, token_line(code, next->text.first)))))
        continue;
    return next <= last &&
           (next->kind == STEP_LABEL || next[-1].kind == STEP_PLAIN ||
            (next->kind == STEP_PLAIN &&
             token_line(code, next->text.first) == token_line(code, next[-1].text.first) &&
             tokens_hiding(code, next->text) == HIDES_LIKELY));
}

/* The first of the labels that stand right before the line's code, if no others start on it. */
static uint32_t label_of_line(const Outcomes *outcomes, uint32_t decision, uint32_t line) {
    const Flow *flow = &outcomes->flow;
    const FlowStep *steps = flow->steps.items;
    const Tokens *code = &outcomes->tokens->code;
    uint32_t token = tokens_from_line(outcomes->tokens, line), label = 0;
    if (!token_range_holds(flow->decisions.items[decision - 1].sides[true], token))
        return 0;
    uint32_t at = flow_step_at(flow, token);
    for (uint32_t later = at + 1;
         later < flow->steps.count && token_line(code, steps[later].text.first) == line; later++)
        if (steps[later].kind == STEP_LABEL && steps[later - 1].kind != STEP_LABEL)
            return 0;
    for (at -= steps[at].kind != STEP_LABEL;
         at > 0 && token_mark(code, steps[at].text.first) == '{';)
        at--;
    for (; switch_of(flow, at) == decision; at--)
        label = at;
    return label;
}

static Goal label_by_target(const Outcomes *outcomes, const BranchCount *arm) {
    Goal goal = outcomes->of_arm.items[arm - outcomes->file->records.branches.items];
    if (goal.value != WAY_LABEL || outcomes->of_term.items[goal.term].evaluated.arm_count == 0)
        return (Goal){0};
    goal.label = label_of_line(outcomes, goal.decision, arm->target_line);
    return goal.label ? goal : (Goal){0};
}

const BranchCount *arm_of_label(Outcomes *outcomes, Goal goal) {
    const Decision *decision = &outcomes->flow.decisions.items[goal.decision - 1];
    const BranchCount *all = outcomes->file->records.branches.items;
    if (outcomes->file->records.regions.count > 0) {
        uint32_t token = outcomes->flow.steps.items[goal.label].text.first;
        ArmRange arms =
            arms_at(outcomes, goal.label ? (TokenRange){token, token + 1} : decision->condition);
        bool is_own = goal.label ||
                      (arms.end - arms.first <= 2 &&
                       tokens_hiding(&outcomes->tokens->code, decision->condition) != HIDES_LIKELY);
        return arms.first && arms.first->flags & BRANCH_IF_TRUE && is_own ? arms.first : NULL;
    }
    /* The switch's own step stands for having been looked at. */
    const Evidence *arms = &outcomes->of_term.items[goal.term].evaluated;
    size_t count =
        map_get(&outcomes->label_arms, decision->step) == MAP_ABSENT ? arms->arm_count : 0;
    map_set(&outcomes->label_arms, decision->step, SEVERAL);
    for (size_t i = 0; i < count; i++) {
        uint32_t label = label_by_target(outcomes, arms->arms[i]).label;
        size_t index = (size_t)(arms->arms[i] - all);
        if (label != 0 && (map_index(&outcomes->label_arms, label, index) != index ||
                           label_may_share_arm(outcomes, label)))
            map_set(&outcomes->label_arms, label, SEVERAL);
    }
    size_t index = map_get(&outcomes->label_arms, goal.label);
    return goal.label != 0 && index < SEVERAL ? all + index : NULL;
}

Goal label_of_arm(Outcomes *outcomes, const BranchCount *arm) {
    const Flow *flow = &outcomes->flow;
    Goal goal = label_by_target(outcomes, arm);
    if (arm->column != 0 && flow->steps.count > 0) {
        uint32_t step = flow_step_at(flow, token_at(outcomes->tokens, arm->line, arm->column));
        uint32_t own = flow->steps.items[step].first_decision;
        if (flow->steps.items[step].kind == STEP_HEAD &&
            flow->decisions.items[own].kind == DECISION_SWITCH)
            goal = (Goal){own + 1, outcomes_root(outcomes, own), WAY_DEFAULT, 0};
        else if ((goal.decision = switch_of(flow, step)) != 0)
            goal =
                (Goal){goal.decision, outcomes_root(outcomes, goal.decision - 1), WAY_LABEL, step};
    }
    return goal.decision != 0 && arm_of_label(outcomes, goal) == arm ? goal : (Goal){0};
}
