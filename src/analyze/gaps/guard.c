/* Settles a gap's guard. */
#include "analyze/gaps/gather.h"
#include "source/line_text.h"

static const Decision *decision_of(const Outcomes *outcomes, Goal goal) {
    return &outcomes->flow.decisions.items[goal.decision - 1];
}

static Origin origin_of_arm(const Gathering *gathering, Stop stop) {
    const Arrivals *arrivals = &gathering->in_code;
    const Outcomes *outcomes = &arrivals->outcomes;
    Goal goal = stop.arm ? outcomes->of_arm.items[arm_index(gathering, stop.arm)] : (Goal){0};
    if (goal.decision == 0 ||
        term_was_evaluated(outcomes, &arrivals->hits, goal.term) != ANSWER_YES ||
        term_had(outcomes, &arrivals->hits, goal.term, goal.value) != ANSWER_NO)
        return NO_ORIGIN;
    return (Origin){goal, decision_of(outcomes, goal)->step + 1, .shared = stop.shared};
}

/* What the source blames, if the graph stops on the same lines. */
static Origin origin_in_source(Gathering *gathering, const OpenGap *open) {
    Arrivals *arrivals = &gathering->in_code;
    const Flow *flow = &arrivals->outcomes.flow;
    Origin origin = NO_ORIGIN;
    /* A gap that starts within a condition may go on in the side that it leads to. */
    for (uint32_t i = 0;
         i < open->gap.line_count && origin.goal.decision == 0 && flow->steps.count > 0; i++) {
        uint32_t token = tokens_from_line(&gathering->tokens, open->gap.lines[i]);
        const FlowStep *step = &flow->steps.items[flow_step_at(flow, token)];
        if (i == 0 || step->kind < STEP_LABEL)
            origin = origin_of(arrivals, token);
        if (step->text.first == token)
            break;
    }
    if (origin.goal.decision == 0)
        return NO_ORIGIN;
    /* GCC may have no record of a switch, and then the graph alone shows that it ran. */
    const Decision *decision = decision_of(&arrivals->outcomes, origin.goal);
    LineRange span = decision_span(flow, decision);
    Answer evaluated = term_was_evaluated(&arrivals->outcomes, &arrivals->hits, origin.goal.term);
    if (evaluated != ANSWER_YES && (evaluated == ANSWER_NO || decision->kind != DECISION_SWITCH ||
                                    span.first == decision->lines.first || open->stop.miscounted))
        return NO_ORIGIN;
    origin.shared = open->stop.shared;
    bool at_brace = text_is_closing_brace(source_line(&gathering->source, open->stop.line));
    return open->stop.shared || open->stop.miscounted || at_brace ||
                   (open->stop.line >= span.first && open->stop.line <= span.last)
               ? origin
               : NO_ORIGIN;
}

/* Where several arms lead to the gap, the source knows whether they are all one term's. */
static Origin origin_of_stop(Gathering *gathering, const OpenGap *open) {
    Origin by_arm = origin_of_arm(gathering, open->stop);
    if (by_arm.step != 0 &&
        (!open->stop.several ||
         gathering->in_code.outcomes.terms.items[by_arm.goal.term].kind == TERM_PART))
        return by_arm;
    Origin in_source = origin_in_source(gathering, open);
    return by_arm.step == 0 || in_source.step == by_arm.step ? in_source : by_arm;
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

static void mark_arms_of(Gathering *gathering, const Outcomes *outcomes, Goal goal) {
    const Term *terms = outcomes->terms.items;
    bool marked = false;
    for (uint32_t i = goal.term; i < terms[goal.term].end; i++)
        for (int value = 0; value < 2; value++) {
            const Evidence *had = &outcomes->of_term.items[i].had[value];
            for (size_t k = 0;
                 k < had->arm_count && terms[i].next[value] == terms[goal.term].next[goal.value];
                 k++)
                marked = gathering->arm_has_gap.items[arm_index(gathering, had->arms[k])] = true;
        }
    if (!marked)
        mark_spare_arm(gathering, decision_span(&outcomes->flow, decision_of(outcomes, goal)));
}

static void name_operand(Gathering *gathering, const OpenGap *open, Guard *guard) {
    const Arrivals *arrivals = gather_arrivals(gathering, &open->gap);
    const Outcomes *outcomes = &arrivals->outcomes;
    Goal goal = goal_narrow(outcomes, &arrivals->hits, open->origin.goal);
    guard->file = gathering->file;
    guard->condition =
        condition_read(&outcomes->flow, decision_of(outcomes, goal), &outcomes->terms, goal.term,
                       goal.value, gathering->arena, &gathering->scratch);
    guard->line = token_line(&outcomes->tokens->code, guard->condition.first_token);
    if (open->gap.in_macro)
        guard->condition.first_token = guard->condition.end_token = 0;
    guard->evaluations = *evaluations_of(outcomes, goal.term);
    guard->hits = evaluation_count(outcomes, goal.term);
    guard->code_line =
        guard->evaluations.arm_count > 0 ? guard->evaluations.arms[0]->line : guard->line;
    if (open->stop.guessed && open->gap.kind != GAP_ARM)
        mark_arms_of(gathering, outcomes, goal);
}

static void name_line(Stop stop, Guard *guard) {
    guard->file = stop.file;
    guard->line = guard->code_line = stop.line;
    guard->hits = stop.lies_below ? 0 : stop.hits;
    guard->evaluations.line = stop.file ? line_find(&stop.file->records.lines, stop.line) : NULL;
}

/* clang can count the line after a block that ends in a jump, though nothing leads to it. */
static bool follows_only_jumps(const Flow *flow, const FlowStep *step) {
    for (uint32_t at = step->ways; at != 0; at = flow->ways.items[at - 1].next) {
        const FlowStep *from = &flow->steps.items[flow->ways.items[at - 1].from];
        if (from->kind != STEP_JOIN || from->ways != 0)
            return false;
    }
    return step->ways != 0;
}

/* A statement ran, and what follows it did not. That is a call, unless it has tests of its own. */
static void name_statement(Gathering *gathering, OpenGap *open, Guard *guard) {
    const Arrivals *arrivals = &gathering->in_code;
    const Tokens *code = &gathering->tokens.code;
    const Records *records = &gathering->file->records;
    const FlowStep *step = &arrivals->outcomes.flow.steps.items[open->origin.step - 1];
    LineRange lines = step_lines(&arrivals->outcomes.flow, step);
    const LineCount *line = line_find(&records->lines, lines.first);
    if (!line || !line_is_hit(&arrivals->hits, line) || open->gap.line <= lines.last ||
        token_line(code, step->text.first - 1) == lines.first ||
        token_line(code, step->text.end) == lines.last ||
        follows_only_jumps(&arrivals->outcomes.flow, step))
        return;
    bool untaken = false;
    for (size_t i = branches_from(&records->branches, lines.first);
         i < records->branches.count && records->branches.items[i].line <= lines.last; i++)
        untaken |= !arm_is_hit(&arrivals->hits, &records->branches.items[i]) &&
                   !(records->branches.items[i].flags & BRANCH_EXCEPTION);
    if (untaken)
        mark_spare_arm(gathering, lines);
    else if (token_mark(code, step->text.end - 1) == ';' &&
             tokens_hiding(code, step->text) == HIDES_PERHAPS)
        open->gap.kind = GAP_CALL;
    else
        return;
    name_line((Stop){gathering->file, line->count, line->line, .arm = NULL}, guard);
}

static Guard guard_of(Gathering *gathering, OpenGap *open) {
    Stop stop = open->stop;
    bool is_arm = open->gap.kind == GAP_ARM,
         has_regions = gathering->file->records.regions.count > 0;
    if (stop.file == gathering->file && open->origin.step == 0 &&
        (is_arm || (open->gap.kind == GAP_BRANCH && !stop.guessed)))
        open->origin = origin_of_stop(gathering, open);
    if (has_regions && line_is_miscounted(&gathering->in_code.outcomes, open->gap.line)) {
        open->origin = NO_ORIGIN;
        stop.hits = 0;
    }
    Guard guard = {.inferred = stop.guessed && !has_regions,
                   .shared = open->origin.goal.decision ? open->origin.shared : stop.shared,
                   .one_instance = stop.one_instance};
    bool trusts_source = stop.guessed && !is_arm && source_line_count(&gathering->source) > 0 &&
                         (has_regions || gathering->tokens.language->id <= LANGUAGE_CXX);
    if (open->origin.goal.decision != 0) {
        name_operand(gathering, open, &guard);
    } else if (!trusts_source) {
        name_line(stop, &guard);
        if (stop.guessed && stop.arm)
            gathering->arm_has_gap.items[arm_index(gathering, stop.arm)] = true;
    } else if (open->origin.step != 0 && !open->gap.in_macro) {
        name_statement(gathering, open, &guard);
    }
    return guard;
}

/* An optimiser leaves a function's own copy uncalled where it inlined every call. A tracefile may
 * not say where the function ends, but its braces do. */
static bool ran_only_inlined(const Gathering *gathering, const Gap *gap) {
    const Records *records = &gap->function_file->records;
    const FunctionCount *function = gap->function;
    LineRange body = {function->line, function->end_line};
    if (body.last == 0 && gap->function_file == gathering->file &&
        gathering->tokens.language->id <= LANGUAGE_CXX)
        body = body_from_line(&gathering->tokens, function->line);
    for (size_t i = functions_from(&records->functions, function->line);
         i < records->functions.count && records->functions.items[i].line == function->line; i++)
        if (records->functions.items[i].hits > 0)
            return false;
    for (size_t i = lines_from(&records->lines, body.first + 1);
         records->regions.count == 0 && i < records->lines.count &&
         records->lines.items[i].line < body.last;
         i++)
        if (records->lines.items[i].count > 0)
            return true;
    return false;
}

/* LLVM counts the brace after a jump, though there is no code on it. */
static bool is_stray_brace(const Gathering *gathering, const OpenGap *open) {
    const Flow *flow = &gathering->in_code.outcomes.flow;
    const Gap *gap = &open->gap;
    if (gathering->file->records.regions.count == 0 || flow->steps.count == 0 ||
        gap->line_count == 0 || gap->kind != GAP_BRANCH || open->origin.goal.decision != 0 ||
        gap->in_macro)
        return false;
    const Tokens *code = &gathering->tokens.code;
    for (uint32_t at = tokens_from_line(&gathering->tokens, gap->line);
         at < tokens_from_line(&gathering->tokens, gap->last_line + 1); at++)
        if (token_mark(code, at) != '}' && token_mark(code, at) != ';')
            return false;
    return true;
}

void gather_settle(Gathering *gathering, OpenGap *open) {
    open->record_kind = open->gap.kind;
    open->gap.only_inlined =
        open->gap.kind == GAP_FUNCTION && ran_only_inlined(gathering, &open->gap);
    open->gap.kind = open->gap.only_inlined ? GAP_BRANCH : open->gap.kind;
    if (is_stray_brace(gathering, open))
        open->gap.kind = GAP_BRACE;
    else
        open->gap.guard = guard_of(gathering, open);
}
