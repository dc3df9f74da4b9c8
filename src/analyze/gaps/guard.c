#include "analyze/gaps/guard.h"

#include "analyze/gaps/text.h"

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

static const BranchCount *own_arm(const Gathering *gathering, const BranchCount *arm) {
    return &gathering->outcomes.file->records.branches.items[arm_index(gathering, arm)];
}

/* By what the arm counts. Where several lead to the gap, they may all be one term's. */
static Origin origin_of_arm(Gathering *gathering, const OpenGap *open) {
    Outcomes *outcomes = &gathering->outcomes;
    const BranchCount *arm = own_arm(gathering, open->stop.arm);
    Goal goal = outcomes->of_arm.items[arm_index(gathering, open->stop.arm)];
    uint32_t step = 0;
    if (arm->column != 0 && outcomes->flow.steps.count > 0)
        step =
            1 + flow_step_at(&outcomes->flow, token_at(&gathering->tokens, arm->line, arm->column));
    if (goal.decision == 0 || goal.value == WAY_LABEL)
        goal = label_of_arm(outcomes, arm);
    else if (goal.decision != 0 &&
             term_had(outcomes, &gathering->arrivals.hits, goal.term, goal.value) == ANSWER_NO)
        goal = open->stop.several ? widen(gathering, goal) : goal;
    else
        goal = (Goal){0};
    return (Origin){goal, goal.decision ? decision_of(gathering, goal)->step + 1 : step,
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
    if (origin.goal.decision == 0 ||
        (term_was_evaluated(&gathering->outcomes, &gathering->arrivals.hits, origin.goal.term) !=
             ANSWER_YES &&
         (gathering->arrivals.hits.row ||
          outcome_of_evaluation(&gathering->outcomes, origin.goal.term)->hits == 0)))
        return NO_ORIGIN;
    LineRange span = decision_span(&gathering->outcomes, decision_of(gathering, origin.goal));
    origin.several |= open->stop.several;
    origin.shared = open->stop.shared;
    bool at_brace = text_is_closing_brace(source_line(&gathering->source, open->stop.line));
    return open->stop.shared || at_brace ||
                   (open->stop.line >= span.first && open->stop.line <= span.last)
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
    } else if (decision->kind == DECISION_RANGE_LOOP || decision->kind == DECISION_MACRO) {
        condition.form = decision->kind == DECISION_MACRO ? CONDITION_MACRO : CONDITION_RANGE;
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
    Outcomes *outcomes = &gathering->outcomes;
    const Term *terms = outcomes->terms.items;
    const BranchCount *arm = goal.value > WAY_TRUE ? arm_of_label(outcomes, goal) : NULL;
    bool marked = mark_arms(gathering, &(Evidence){.arms = &arm, .arm_count = arm != NULL});
    for (uint32_t i = goal.term; i < terms[goal.term].end && goal.value <= WAY_TRUE; i++)
        for (int value = 0; value < 2; value++)
            if (terms[i].next[value] == terms[goal.term].next[goal.value])
                marked |= mark_arms(gathering, &outcomes->of_term.items[i].had[value]);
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
        token_line(code, text.end) == lines.last ||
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
    if (decides && stop.file == gathering->file && open->origin.step == 0 && !stop.miscounted &&
        (!stop.guessed || open->gap.kind == GAP_ARM))
        open->origin = origin_of_stop(gathering, open);
    bool has_regions = gathering->file->records.regions.count > 0;
    Guard guard = {.inferred = stop.guessed && !has_regions,
                   .shared = open->origin.goal.decision ? open->origin.shared : stop.shared,
                   .one_instance = stop.one_instance};
    bool trusts_source = stop.guessed && open->gap.kind != GAP_ARM &&
                         source_line_count(&gathering->source) > 0 &&
                         (has_regions || gathering->tokens.language->id <= LANGUAGE_CXX);
    bool has_goal = open->origin.goal.decision != 0;
    bool named = has_goal || (open->origin.step != 0 && name_macro(gathering, open, &guard));
    if (has_goal) {
        name_operand(gathering, open, &guard);
    } else if (!named && trusts_source && open->origin.step != 0 && !open->gap.in_macro) {
        name_statement(gathering, open, &guard);
    } else if (!named && !trusts_source) {
        name_line(gathering, stop, &guard);
        if (stop.guessed && stop.arm)
            gathering->arm_has_gap.items[arm_index(gathering, stop.arm)] = true;
    }
    open->gap.guard = guard;
}

Answer guard_was_met(Gathering *gathering, const OpenGap *open, const Hits *hits) {
    const Guard *guard = &open->gap.guard;
    if (open->origin.goal.decision != 0)
        return goal_was_met(&gathering->outcomes, hits, open->origin.goal);
    return guard->condition.form == CONDITION_MACRO
               ? evidence_is_hit(&(Evidence){.arms = guard->evaluations.arms, .arm_count = 1}, hits)
               : ANSWER_UNKNOWN;
}
