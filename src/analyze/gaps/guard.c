#include "analyze/gaps/guard.h"

static const Decision *decision_of(const Gathering *gathering, Goal goal) {
    return &gathering->outcomes.flow.decisions.items[goal.decision - 1];
}

static Str text_of(Gathering *gathering, TokenRange range) {
    gathering->scratch.size = 0;
    tokens_join(&gathering->scratch, &gathering->tokens.code, range.first, range.end);
    return arena_copy(gathering->arena, buffer_str(&gathering->scratch));
}

static Str truth_name(bool value) {
    return value ? STR("true") : STR("false");
}

/* The largest term whose value the goal's would settle, and which never had that either. */
static Goal widen(const Gathering *gathering, Goal goal) {
    const Outcomes *outcomes = &gathering->outcomes;
    for (Goal wider = goal; outcomes->terms.items[goal.term].parent != NO_TERM; goal = wider) {
        wider.term = outcomes->terms.items[goal.term].parent;
        wider.value =
            (goal.value == WAY_TRUE) != (outcomes->terms.items[wider.term].kind == TERM_NOT);
        if (term_had(outcomes, &gathering->arrivals.hits, wider.term, wider.value) != ANSWER_NO)
            break;
    }
    return goal;
}

static bool is_label_of(const Flow *flow, uint32_t label, uint32_t head) {
    for (uint32_t at = flow->steps.items[label].ways; at != 0; at = flow->ways.items[at - 1].next)
        if (flow->ways.items[at - 1].kind == WAY_LABEL && flow->ways.items[at - 1].from == head)
            return true;
    return false;
}

/* An arm of a switch knows only the first line that it leads to. That tells its label if no other
 * code and no other group of labels stands between the two. */
static Goal goal_of_switch_arm(const Gathering *gathering, Goal goal, const BranchCount *arm) {
    const Flow *flow = &gathering->outcomes.flow;
    const Tokens *code = &gathering->tokens.code;
    const Decision *decision = decision_of(gathering, goal);
    uint32_t token = tokens_from_line(&gathering->tokens, arm->target_line);
    if (!token_range_holds(decision->sides[true], token))
        return (Goal){0};
    uint32_t at = flow_step_at(flow, token);
    for (uint32_t later = at + 1;
         later < flow->steps.count &&
         token_line(code, flow->steps.items[later].text.first) == arm->target_line;
         later++)
        if (flow->steps.items[later].kind == STEP_LABEL &&
            flow->steps.items[later - 1].kind != STEP_LABEL)
            return (Goal){0};
    for (at -= flow->steps.items[at].kind != STEP_LABEL;
         token_mark(code, flow->steps.items[at].text.first) == '{' && at > 0;)
        at--;
    for (; is_label_of(flow, at, decision->step); at--)
        goal.label = at;
    /* With clang, each of a group has an arm of its own. */
    const LineCount *line = line_find(&gathering->file->records.lines, arm->target_line);
    return goal.label && (flow->steps.items[goal.label + 1].kind != STEP_LABEL ||
                          (line && line->count == 0))
               ? goal
               : (Goal){0};
}

/* LLVM has an arm on each label, and one on the subject for a `default` that is not written. */
static Goal goal_of_label_arm(Gathering *gathering, const BranchCount *arm, uint32_t step) {
    const Flow *flow = &gathering->outcomes.flow;
    uint32_t head = step;
    for (uint32_t at = flow->steps.items[step].ways; at != 0; at = flow->ways.items[at - 1].next)
        head = flow->ways.items[at - 1].kind == WAY_LABEL ? flow->ways.items[at - 1].from : head;
    uint32_t index = flow->steps.items[head].first_decision;
    if (!(arm->flags & BRANCH_IF_TRUE) || flow->steps.items[head].kind != STEP_HEAD ||
        flow->decisions.items[index].kind != DECISION_SWITCH)
        return (Goal){0};
    uint32_t root = outcomes_root(&gathering->outcomes, index);
    if (head != step)
        return (Goal){index + 1, root, WAY_LABEL, step};
    ArmRange arms = arms_at(&gathering->outcomes, flow->decisions.items[index].condition);
    return arms.first == arm && arms.end - arm <= 2 && !gathering->outcomes.terms.items[root].hiding
               ? (Goal){index + 1, root, WAY_DEFAULT, 0}
               : (Goal){0};
}

static const BranchCount *own_arm(const Gathering *gathering, const BranchCount *arm) {
    return &gathering->outcomes.file->records.branches.items[arm_index(gathering, arm)];
}

/* By what the arm counts. Where several lead to the gap, they may all be one term's. */
static Origin origin_of_arm(Gathering *gathering, const OpenGap *open) {
    Outcomes *outcomes = &gathering->outcomes;
    const BranchCount *arm = own_arm(gathering, open->stop.arm);
    Goal goal = outcomes->of_arm.items[arm_index(gathering, open->stop.arm)];
    if (goal.decision == 0 && arm->column != 0 && outcomes->flow.steps.count > 0) {
        uint32_t step =
            flow_step_at(&outcomes->flow, token_at(&gathering->tokens, arm->line, arm->column));
        return (Origin){goal_of_label_arm(gathering, arm, step), .step = step + 1};
    }
    if (goal.decision != 0 && goal.value == WAY_LABEL)
        goal = open->gap.kind == GAP_ARM &&
                       evidence_is_known(&outcomes->of_term.items[goal.term].evaluated)
                   ? goal_of_switch_arm(gathering, goal, arm)
                   : (Goal){0};
    else if (goal.decision != 0 &&
             term_had(outcomes, &gathering->arrivals.hits, goal.term, goal.value) == ANSWER_NO)
        goal = open->stop.several ? widen(gathering, goal) : goal;
    else
        goal = (Goal){0};
    return (Origin){goal, goal.decision ? decision_of(gathering, goal)->step + 1 : 0,
                    open->stop.several, open->stop.shared};
}

/* Where a graph's arm has no known meaning, the source may tell, if it blames the same lines. */
static Origin origin_of_stop(Gathering *gathering, const OpenGap *open) {
    Origin origin = open->stop.arm ? origin_of_arm(gathering, open) : NO_ORIGIN;
    if (origin.goal.decision != 0 || open->gap.kind == GAP_ARM)
        return origin;
    /* A gap that starts within a condition may go on in the side that it leads to. */
    for (uint32_t i = 0; i < open->gap.line_count && origin.goal.decision == 0; i++) {
        uint32_t token = tokens_from_line(&gathering->tokens, open->gap.lines[i]);
        const Flow *flow = &gathering->outcomes.flow;
        origin = origin_of(&gathering->arrivals, token);
        origin.several |= i > 0;
        if (flow->steps.count == 0 ||
            flow->steps.items[flow_step_at(flow, token)].text.first == token)
            break;
    }
    if (origin.goal.decision == 0)
        return NO_ORIGIN;
    LineRange span = decision_span(&gathering->outcomes, decision_of(gathering, origin.goal));
    origin.several |= open->stop.several;
    origin.shared = open->stop.shared;
    return open->stop.shared || (open->stop.line >= span.first && open->stop.line <= span.last)
               ? origin
               : NO_ORIGIN;
}

/* Whether the function around the token is declared to return an Option. */
static bool returns_option(const Gathering *gathering, uint32_t token) {
    const Tokens *tokens = &gathering->tokens.code;
    const FunctionCount *function =
        function_around(&gathering->file->records, token_line(tokens, token));
    uint32_t at = function ? tokens_from_line(&gathering->tokens, function->line) : token;
    while (at < token && token_mark(tokens, at) != MARK_ARROW && token_mark(tokens, at) != '{')
        at = token_after(tokens, at);
    return token_mark(tokens, at) == MARK_ARROW && TOKEN_IS(tokens, at + 1, "Option");
}

static Condition condition_of(Gathering *gathering, Goal goal) {
    const Tokens *code = &gathering->tokens.code;
    const Decision *decision = decision_of(gathering, goal);
    TokenRange text = gathering->outcomes.terms.items[goal.term].text;
    Condition condition = {
        text_of(gathering, text), truth_name(goal.value), CONDITION_TRUTH, text.first, text.end,
        .lines = decision->lines};
    if (decision->kind == DECISION_SWITCH) {
        TokenRange label = gathering->outcomes.flow.steps.items[goal.label].text;
        condition.form =
            gathering->tokens.language->id == LANGUAGE_RUST ? CONDITION_PATTERN : CONDITION_LABEL;
        condition.needs = goal.label ? text_of(gathering, label) : STR("default");
        condition.side_line = goal.label ? token_line(code, label.first) : 0;
    } else if (decision->kind == DECISION_TRY) {
        condition.form = CONDITION_PATTERN;
        condition.needs = returns_option(gathering, text.end) ? STR("None") : STR("Err");
    } else if (decision->kind == DECISION_RANGE_LOOP) {
        condition.form = CONDITION_RANGE;
    } else if (decision->kind == DECISION_IF &&
               gathering->outcomes.terms.items[goal.term].next[goal.value] == TERM_EXIT(false) &&
               decision->sides[false].first < decision->sides[false].end) {
        condition.side_line = token_line(code, decision->sides[false].first);
    }
    return condition;
}

static bool mark_arms(Gathering *gathering, const Evidence *evidence) {
    for (size_t i = 0; i < evidence->arm_count; i++)
        gathering->arm_has_gap
            .items[evidence->arms[i] - gathering->outcomes.file->records.branches.items] = true;
    return evidence->arm_count > 0;
}

/* Some untaken arm of those lines leads to the gap, though it is not known which. */
static void mark_spare_arm(Gathering *gathering, LineRange lines) {
    const BranchCounts *arms = &gathering->file->records.branches;
    size_t at = gathering->next_spare_arm;
    if (at >= arms->count || arms->items[at].line < lines.first ||
        arms->items[at].line > lines.last)
        at = branches_from(arms, lines.first);
    for (; at < arms->count && arms->items[at].line <= lines.last; at++)
        if (arms->items[at].taken == 0 && !(arms->items[at].flags & BRANCH_EXCEPTION) &&
            !gathering->arm_has_gap.items[at]) {
            gathering->arm_has_gap.items[gathering->next_spare_arm = at] = true;
            return;
        }
}

static void mark_arms_of(Gathering *gathering, Goal goal) {
    const Outcomes *outcomes = &gathering->outcomes;
    const Term *terms = outcomes->terms.items;
    bool marked = goal.value == WAY_LABEL && label_arm(outcomes, goal.label);
    for (uint32_t i = goal.term; i < terms[goal.term].end && goal.value <= WAY_TRUE; i++)
        for (int value = 0; value < 2; value++)
            if (terms[i].next[value] == terms[goal.term].next[goal.value])
                marked |= mark_arms(gathering, &outcomes->of_term.items[i].had[value]);
    if (marked && goal.value == WAY_LABEL)
        mark_arms(gathering, &(Evidence){(const BranchCount *[]){label_arm(outcomes, goal.label)},
                                         1, NULL, NULL});
    if (!marked)
        mark_spare_arm(gathering, decision_span(outcomes, decision_of(gathering, goal)));
}

static void name_operand(Gathering *gathering, OpenGap *open, Guard *guard) {
    Goal goal = goal_narrow(&gathering->outcomes, &gathering->arrivals.hits, open->origin.goal);
    const Outcome *outcome = outcome_of_evaluation(&gathering->outcomes, goal.term);
    guard->file = gathering->file;
    guard->condition = condition_of(gathering, goal);
    guard->line = token_line(&gathering->tokens.code, guard->condition.first_token);
    guard->hits = outcome->hits;
    guard->evaluations = outcome->evaluated;
    guard->code_line =
        outcome->evaluated.arm_count > 0 ? outcome->evaluated.arms[0]->line : guard->line;
    if (open->stop.guessed && open->gap.kind != GAP_ARM)
        mark_arms_of(gathering, goal);
}

/* Of the tests that LLVM puts on a macro in the step, the last to be made that has an arm that was
 * never taken; or the gap's own arm. NULL if there is none. */
static const BranchCount *untaken_in_macro(const Gathering *gathering, const OpenGap *open) {
    const Outcomes *outcomes = &gathering->outcomes;
    const Hits *hits = &gathering->arrivals.hits;
    uint32_t index = open->origin.step - 1;
    const FlowStep *step = &outcomes->flow.steps.items[index];
    if (step->kind > STEP_JUMP || step->first_decision < flow_decisions_end(&outcomes->flow, index))
        return NULL;
    if (open->gap.kind == GAP_ARM)
        return open->stop.arm && open->stop.arm->column ? own_arm(gathering, open->stop.arm) : NULL;
    ArmRange arms = arms_at(outcomes, step->text);
    const BranchCount *found = NULL;
    for (const BranchCount *arm = arms.first; arms.end - arm >= 2; arm++)
        if (arm[1].block == arm->block && arm_is_hit(hits, arm) != arm_is_hit(hits, arm + 1))
            found = arm + arm_is_hit(hits, arm);
    return found;
}

static bool name_macro(Gathering *gathering, const OpenGap *open, Guard *guard) {
    const Tokens *code = &gathering->tokens.code;
    const BranchCount *arm = untaken_in_macro(gathering, open);
    uint32_t word = arm ? token_at(&gathering->tokens, arm->line, arm->column) : 0;
    ArmRange arms =
        arm ? arms_at(&gathering->outcomes, (TokenRange){word, word + 1}) : (ArmRange){0};
    const BranchCount *other = arm ? arm + (arm->flags & BRANCH_IF_TRUE ? 1 : -1) : NULL;
    if (!arms.first || token_mark(code, word) != MARK_WORD || other < arms.first ||
        other >= arms.end || other->block != arm->block)
        return false;
    TokenRange text = {word,
                       token_mark(code, word + 1) == '(' ? token_after(code, word + 1) : word + 1};
    guard->file = gathering->file;
    guard->line = guard->code_line = arm->line;
    guard->condition = (Condition){text_of(gathering, text),
                                   truth_name(arm->flags & BRANCH_IF_TRUE),
                                   CONDITION_MACRO,
                                   text.first,
                                   text.end,
                                   .lines = {arm->line, token_line(code, text.end - 1)}};
    guard->evaluations =
        outcomes_keep_arms(&gathering->outcomes, (const BranchCount *[]){arm, other}, 2);
    guard->hits = evidence_sum(&guard->evaluations);
    mark_arms(gathering, &(Evidence){.arms = &arm, .arm_count = 1});
    return true;
}

static void name_line(const Gathering *gathering, Stop stop, Guard *guard) {
    guard->file = stop.file;
    guard->line = guard->code_line = stop.line;
    guard->hits = stop.hits;
    const FileCoverage *file = stop.file == gathering->file ? gathering->outcomes.file : stop.file;
    guard->evaluations.line = file ? line_find(&file->records.lines, stop.line) : NULL;
}

/* A statement ran, and what follows it did not. That is a call, unless it has tests of its own. */
static void name_statement(Gathering *gathering, OpenGap *open, Guard *guard) {
    const Tokens *code = &gathering->tokens.code;
    const Records *records = &gathering->file->records;
    TokenRange text = gathering->outcomes.flow.steps.items[open->origin.step - 1].text;
    LineRange lines = {token_line(code, text.first), token_line(code, text.end - 1)};
    const LineCount *line = line_find(&records->lines, lines.first);
    if (!line || line->count == 0 || open->gap.line <= lines.last)
        return;
    bool untaken = false;
    for (size_t i = branches_from(&records->branches, lines.first);
         i < records->branches.count && records->branches.items[i].line <= lines.last; i++)
        untaken |= records->branches.items[i].taken == 0 &&
                   !(records->branches.items[i].flags & BRANCH_EXCEPTION);
    if (token_line(code, text.first - 1) == lines.first ||
        (!untaken && token_mark(code, text.end - 1) != ';'))
        return;
    name_line(gathering, (Stop){gathering->file, line->count, line->line, .arm = NULL}, guard);
    if (untaken)
        mark_spare_arm(gathering, lines);
    else if (tokens_hiding(code, text) == HIDES_PERHAPS)
        open->gap.kind = GAP_CALL;
    else
        *guard = (Guard){.inferred = guard->inferred};
}

void guard_settle(Gathering *gathering, OpenGap *open) {
    Stop stop = open->stop;
    bool decides = open->gap.kind == GAP_BRANCH || open->gap.kind == GAP_ARM;
    if (decides && stop.file == gathering->file && open->origin.step == 0 &&
        (!stop.guessed || open->gap.kind == GAP_ARM))
        open->origin = origin_of_stop(gathering, open);
    bool has_regions = gathering->file->records.regions.count > 0;
    Guard guard = {.inferred = stop.guessed && !has_regions,
                   .shared = open->origin.goal.decision ? open->origin.shared : stop.shared,
                   .one_instance = stop.one_instance};
    bool trusts_source = stop.guessed && open->gap.kind != GAP_ARM &&
                         source_line_count(&gathering->source) > 0 &&
                         (has_regions || gathering->tokens.language->id <= LANGUAGE_CXX);
    if (open->origin.goal.decision != 0) {
        name_operand(gathering, open, &guard);
    } else if (open->origin.step != 0 && name_macro(gathering, open, &guard)) {
    } else if (trusts_source && open->origin.step != 0 && !open->gap.in_macro) {
        name_statement(gathering, open, &guard);
    } else if (!trusts_source) {
        name_line(gathering, stop, &guard);
        if (stop.guessed && stop.arm)
            gathering->arm_has_gap.items[arm_index(gathering, stop.arm)] = true;
    }
    open->gap.guard = guard;
}

Answer guard_was_met(const Gathering *gathering, const OpenGap *open, const Hits *hits) {
    Goal goal = open->origin.goal;
    const BranchCount *arm =
        goal.value == WAY_LABEL ? label_arm(&gathering->outcomes, goal.label) : NULL;
    if (open->gap.guard.condition.form == CONDITION_MACRO)
        arm = open->gap.guard.evaluations.arms[0];
    else if (goal.value >= WAY_LABEL && open->stop.arm && open->stop.file == gathering->file &&
             !open->stop.guessed && !open->origin.several)
        arm = own_arm(gathering, open->stop.arm);
    if (arm)
        return arm_is_hit(hits, arm) ? ANSWER_YES : ANSWER_NO;
    return goal.decision && goal.value <= WAY_TRUE
               ? term_had(&gathering->outcomes, hits, goal.term, goal.value)
               : ANSWER_UNKNOWN;
}
