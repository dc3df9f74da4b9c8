#include "analyze/gaps/arrival.h"

/* Only so many of a statement's decisions are looked at, which keeps the time linear. */
enum { MAX_DECISIONS = 64 };

static Answer answer_of(bool yes) {
    return yes ? ANSWER_YES : ANSWER_NO;
}

/* `has_code` is false if no line of the step has a record, as in a part that #if leaves out. */
static Answer ran_by_lines(const Arrivals *arrivals, const FlowStep *step, bool *has_code) {
    const Tokens *code = &arrivals->outcomes.tokens->code;
    const LineCounts *lines = &arrivals->hits.records->lines;
    LineRange own = step_lines(&arrivals->outcomes.flow, step);
    uint32_t first = own.first, last = own.last;
    bool starts_line = token_line(code, step->text.first - 1 -
                                            TOKEN_IS(code, step->text.first - 1, "else")) < first;
    size_t at = lines_from(lines, first);
    *has_code = at < lines->count && lines->items[at].line <= last;
    for (; at < lines->count && lines->items[at].line <= last; at++)
        if (line_is_miscounted(&arrivals->outcomes, lines->items[at].line))
            return ANSWER_UNKNOWN;
        else if (line_is_hit(&arrivals->hits, &lines->items[at]))
            return starts_line && step->kind < STEP_JOIN &&
                           (lines->items[at].line == first || lines->items[at].line < last ||
                            token_line(code, step->text.end) > last)
                       ? ANSWER_YES
                       : ANSWER_UNKNOWN;
    return *has_code && (arrivals->hits.records->regions.count > 0 ||
                         step_is_counted_by_line(&arrivals->outcomes.flow, step))
               ? ANSWER_NO
               : ANSWER_UNKNOWN;
}

/* A use of a macro has no region in clang's data, so one around it proves only what did not run. */
static Answer step_ran(Arrivals *arrivals, const FlowStep *step, bool *has_code) {
    Outcomes *outcomes = &arrivals->outcomes;
    Answer answer = ran_by_lines(arrivals, step, has_code);
    /* clang 14 can give 0 to the line after a block that holds a jump. Its region is right. */
    if (answer == ANSWER_NO && step->kind < STEP_LABEL &&
        outcomes->file->records.regions.count > 0 &&
        outcomes->tokens->language->id <= LANGUAGE_CXX &&
        !TOKEN_IS(&outcomes->tokens->code, step->text.first, "while") &&
        (step->kind != STEP_PLAIN || !tokens_hiding(&outcomes->tokens->code, step->text))) {
        const RegionCount *around = region_around(&outcomes->positions, step->text.first);
        return answer_of(around && region_is_hit(&arrivals->hits, around));
    }
    if (answer == ANSWER_NO || !*has_code)
        return answer;
    if (step->kind == STEP_HEAD) {
        uint32_t root = outcomes_root(outcomes, step->first_decision);
        Answer evaluated = term_was_evaluated(outcomes, &arrivals->hits, root);
        return evaluated == ANSWER_UNKNOWN ? answer : evaluated;
    }
    if (arrivals->hits.records->regions.count == 0 || step->text.first == step->text.end)
        return answer;
    const RegionCount *region = region_of(&outcomes->positions, step->text);
    if (!region)
        return answer;
    bool hit = region_is_hit(&arrivals->hits, region);
    bool is_own = region_starts_in(&outcomes->positions, region, step->text);
    return is_own || (!hit && step->kind < STEP_JOIN) ? answer_of(hit) : answer;
}

static uint64_t hits_of(const Outcomes *outcomes, Origin origin) {
    return origin.goal.decision ? evaluation_count(outcomes, origin.goal.term) : 0;
}

/* People name a test before a call, a label before a `default` that is not written, and the test
 * that was passed over most often. */
static Origin better_origin(const Outcomes *outcomes, Origin a, Origin b) {
    if (a.step == 0 || b.step == 0) {
        a.is_needed = b.is_needed = false;
        return a.step ? a : b;
    }
    bool by_kind = !a.goal.decision != !b.goal.decision;
    uint64_t hits_a = hits_of(outcomes, a), hits_b = hits_of(outcomes, b);
    bool second = by_kind            ? b.goal.decision != 0
                  : hits_a != hits_b ? hits_b > hits_a
                                     : b.step < a.step;
    Origin best = second ? b : a;
    best.shared = a.shared || b.shared || (a.step != b.step && !by_kind);
    best.several = a.several || !origins_are_equal(a, b);
    /* Labels follow each other among a switch's terms, and the first is the best. */
    bool is_next_label = a.step == b.step && a.goal.decision != 0 &&
                         outcomes->terms.items[a.goal.term].kind == TERM_PART &&
                         b.goal.term == a.goal.term + a.more_labels + 1;
    best.is_needed = a.is_needed && b.is_needed &&
                     (is_next_label || (origins_are_equal(a, b) && a.more_labels == b.more_labels));
    best.more_labels += is_next_label ? 1 + b.more_labels : 0;
    return best;
}

Goal goal_of_way(Outcomes *outcomes, const Way *way, uint32_t target) {
    uint32_t decision = outcomes->flow.steps.items[way->from].first_decision;
    uint32_t root = outcomes_root(outcomes, decision);
    if (way->kind <= WAY_TRUE)
        return (Goal){decision + 1, root, way->kind == WAY_TRUE};
    uint32_t token =
        way->kind == WAY_LABEL ? outcomes->flow.steps.items[target].text.first : UINT32_MAX;
    return (Goal){decision + 1, label_at(&outcomes->terms, root, token), true};
}

/* What would be to blame if control never went this way. */
static Arrival follow(Arrivals *arrivals, const Way *way, uint32_t target) {
    Outcomes *outcomes = &arrivals->outcomes;
    Arrival from = arrivals->of_step.items[way->from];
    if (from.ran == ANSWER_NO)
        return from;
    Origin origin = {.step = way->from + 1, .is_needed = way->kind != WAY_ON};
    if (way->kind != WAY_ON) {
        origin.goal = goal_of_way(outcomes, way, target);
        Answer taken = term_had(outcomes, &arrivals->hits, origin.goal.term, origin.goal.value);
        origin.several = way->kind == WAY_LABEL && taken == ANSWER_UNKNOWN &&
                         label_may_share_arm(&outcomes->flow, target);
        bool may_be_unreached = from.ran == ANSWER_UNKNOWN && from.origin.goal.decision != 0;
        return (Arrival){taken == ANSWER_YES || may_be_unreached ? NO_ORIGIN : origin,
                         .ran = taken};
    }
    if (!from.may_stop)
        return from;
    /* A call need not return, so what follows it no longer shows whether it was reached. */
    return (Arrival){from.origin.goal.decision ? NO_ORIGIN : origin, .ran = ANSWER_UNKNOWN};
}

static Arrival arrive(Arrivals *arrivals, uint32_t index) {
    const Flow *flow = &arrivals->outcomes.flow;
    const FlowStep *step = &flow->steps.items[index];
    bool has_code;
    Answer ran = step_ran(arrivals, step, &has_code);
    bool may_stop = has_code && ran != ANSWER_NO && step->kind == STEP_PLAIN &&
                    tokens_hiding(&arrivals->outcomes.tokens->code, step->text);
    if (ran == ANSWER_YES)
        return (Arrival){.ran = ran, .may_stop = may_stop};
    Arrival arrival = {.ran = ANSWER_NO};
    bool is_dead = true;
    for (uint32_t at = step->ways; at != 0; at = flow->ways.items[at - 1].next) {
        Arrival way = follow(arrivals, &flow->ways.items[at - 1], index);
        if (!way.is_dead)
            arrival.origin = is_dead
                                 ? way.origin
                                 : better_origin(&arrivals->outcomes, arrival.origin, way.origin);
        is_dead &= way.is_dead;
        arrival.ran = way.ran == ANSWER_NO || arrival.ran == ANSWER_YES ? arrival.ran : way.ran;
    }
    /* A function may be called from anywhere, and a handler has no way in. */
    if (arrival.ran == ANSWER_NO && !arrival.origin.goal.decision &&
        (step->kind == STEP_ENTRY || step->ways == 0) && has_code)
        arrival.ran = ANSWER_UNKNOWN;
    /* A jump may come from below, or from within a macro. */
    if (step->kind == STEP_LABEL && !step_is_case(flow, step))
        arrival.origin.is_needed = false;
    /* Where the records say that control came here and also that it did not, nothing is to blame.
     */
    if (ran == ANSWER_NO)
        arrival =
            (Arrival){arrival.ran == ANSWER_YES ? NO_ORIGIN : arrival.origin, .ran = ANSWER_NO};
    else if (arrival.ran == ANSWER_YES)
        arrival = (Arrival){.ran = step->kind == STEP_ENTRY ? ANSWER_UNKNOWN : ANSWER_YES};
    arrival.may_stop = may_stop;
    arrival.is_dead = is_dead && (step->kind == STEP_JOIN || step->kind == STEP_JUMP) &&
                      !step_is_handler(flow, step);
    return arrival;
}

/* The token lies in the condition. If an operand from there on was skipped, the one before it
 * always left early. GCC can put an operand's test on the line of the operator before it. */
static Goal goal_of_skipped(Arrivals *arrivals, Goal whole, uint32_t token) {
    const Outcomes *outcomes = &arrivals->outcomes;
    const Tokens *code = &outcomes->tokens->code;
    const Term *terms = outcomes->terms.items;
    uint32_t end = terms[whole.term].end, at = whole.term;
    at +=
        (uint32_t)first_from(terms + at, end - at, sizeof(Term), offsetof(Term, text.first), token);
    at -= at > whole.term && token < terms[at - 1].text.end;
    uint32_t last_line = token_line(code, token) + (outcomes->file->records.regions.count == 0);
    while (at < end && token_line(code, terms[at].text.first) <= last_line &&
           term_was_evaluated(outcomes, &arrivals->hits, at) == ANSWER_YES)
        at++;
    if (at == end || term_was_evaluated(outcomes, &arrivals->hits, at) != ANSWER_NO)
        return (Goal){0};
    while (at != whole.term && term_was_evaluated(outcomes, &arrivals->hits, at) != ANSWER_YES)
        at = terms[at].parent;
    for (uint32_t child = at + 1; child < terms[at].end && terms[child].end < terms[at].end;
         child = terms[child].end)
        if (term_was_evaluated(outcomes, &arrivals->hits, terms[child].end) == ANSWER_NO) {
            if (child != at + 1 &&
                term_was_evaluated(outcomes, &arrivals->hits, child) != ANSWER_YES)
                break;
            arrivals->skipped = (TokenRange){terms[child].text.end, terms[at].text.end};
            return arrivals->skipped_by = (Goal){whole.decision, child, term_goes_on(&terms[at])};
        }
    return (Goal){0};
}

static Goal goal_within(Arrivals *arrivals, uint32_t index, uint32_t token) {
    Outcomes *outcomes = &arrivals->outcomes;
    const Decision *decision = &outcomes->flow.decisions.items[index];
    bool is_statement = decision_is_statement(decision);
    if (token < decision->condition.first ||
        (!is_statement && token >= GREATER(decision->sides[false].end, decision->sides[true].end)))
        return (Goal){0};
    Goal goal = {index + 1, outcomes_root(outcomes, index), false};
    if (term_was_evaluated(outcomes, &arrivals->hits, goal.term) != ANSWER_YES)
        return (Goal){0};
    if (token < decision->condition.end)
        return goal_of_skipped(arrivals, goal, token);
    /* After a statement's condition comes the step of a `for`. */
    goal.value = is_statement || token < decision->sides[true].end;
    Answer had = term_had(outcomes, &arrivals->hits, goal.term, goal.value);
    const RegionCount *region = had == ANSWER_UNKNOWN && !is_statement
                                    ? region_of(&outcomes->positions, decision->sides[goal.value])
                                    : NULL;
    return had == ANSWER_NO || (region && !region_is_hit(&arrivals->hits, region)) ? goal
                                                                                   : (Goal){0};
}

Arrival arrival_at(Arrivals *arrivals, uint32_t step) {
    while (arrivals->of_step.count <= step) {
        Arrival next = arrive(arrivals, (uint32_t)arrivals->of_step.count);
        VECTOR_PUSH(&arrivals->of_step, next);
    }
    return arrivals->of_step.items[step];
}

static Origin origin_in_flow(Arrivals *arrivals, uint32_t token) {
    const Flow *flow = &arrivals->outcomes.flow;
    const Tokens *code = &arrivals->outcomes.tokens->code;
    if (flow->steps.count == 0 || token >= tokens_count(code))
        return NO_ORIGIN;
    uint32_t step = flow_step_at(flow, token), end = flow_decisions_end(flow, step);
    /* A line may start with steps that have no code. Regions count those too. */
    bool by_regions =
        arrivals->hits.records->regions.count > 0 && !TOKEN_IS(code, token + 1, "else");
    uint32_t first = 0, at = step;
    for (; at < flow->steps.count; at++) {
        Arrival arrival = arrival_at(arrivals, at);
        const FlowStep *own = &flow->steps.items[at];
        bool after_label = at > step && own[-1].kind == STEP_LABEL && !first;
        if (at > step && token_line(code, own->text.first) != token_line(code, token) &&
            !after_label)
            break;
        if (arrival.ran == ANSWER_NO && (own->kind < STEP_LABEL || by_regions))
            return arrival.origin;
        first = !first && arrival.ran == ANSWER_NO ? at + 1 : first;
        if (by_regions || (arrival.ran == ANSWER_YES && own->kind < STEP_LABEL))
            break;
    }
    /* A line of braces did run, whatever its record says, if what only it leads to did. */
    if (first != 0 && at < flow->steps.count &&
        token_mark(code, flow->steps.items[at - 1].text.first) == '{' &&
        arrivals->of_step.items[at].ran == ANSWER_YES && flow->steps.items[at].kind < STEP_LABEL)
        return NO_ORIGIN;
    if (first != 0)
        return arrivals->of_step.items[first - 1].origin;
    Origin origin = {.step = step + 1, .is_needed = true};
    if (token_range_holds(arrivals->skipped, token))
        origin.goal = arrivals->skipped_by;
    for (uint32_t i = flow->steps.items[step].first_decision, tried = 0;
         i < end && !origin.goal.decision && tried < MAX_DECISIONS; i++, tried++)
        origin.goal = goal_within(arrivals, i, token);
    return origin.goal.decision || step_is_undecided(flow, step) ? origin : NO_ORIGIN;
}

/* Control did not get past a macro. Of its tests, the last that went only one way is to blame. */
static Goal goal_in_macro(Arrivals *arrivals, uint32_t step) {
    Outcomes *outcomes = &arrivals->outcomes;
    uint32_t index = outcomes->flow.steps.items[step].first_decision;
    if (index == flow_decisions_end(&outcomes->flow, step) ||
        !step_is_undecided(&outcomes->flow, step))
        return (Goal){0};
    uint32_t root = outcomes_root(outcomes, index);
    for (uint32_t term = outcomes->terms.items[root].end; term-- > root;) {
        Answer was_true = term_had(outcomes, &arrivals->hits, term, true);
        Answer was_false = term_had(outcomes, &arrivals->hits, term, false);
        if (was_true != was_false && was_true != ANSWER_UNKNOWN && was_false != ANSWER_UNKNOWN)
            return (Goal){index + 1, term, was_true == ANSWER_NO};
    }
    return (Goal){0};
}

Origin origin_of(Arrivals *arrivals, uint32_t token) {
    Origin origin = origin_in_flow(arrivals, token);
    if (origin.step != 0 && origin.goal.decision == 0)
        origin = (Origin){goal_in_macro(arrivals, origin.step - 1), origin.step, origin.several,
                          origin.shared, .is_needed = false};
    return origin;
}

/* Whether its region ran less often than its side; or never, although the step did, or control came
 * to it past no macro with tests. */
static bool contradicts_flow(Arrivals *arrivals, uint32_t index) {
    const Flow *flow = &arrivals->outcomes.flow;
    const FlowStep *step = &flow->steps.items[index];
    const RegionCount *region = region_around(&arrivals->outcomes.positions, step->text.first);
    if (step->kind >= STEP_LABEL || !region)
        return false;
    if (region->count > 0) {
        const RegionCount *side = region_around(&arrivals->outcomes.positions, step->text.end);
        return TOKEN_IS(&flow->file->code, step->text.first, "if") && side &&
               side->count > region->count;
    }
    bool came = arrival_at(arrivals, index).ran == ANSWER_YES;
    for (uint32_t at = step->ways; at != 0 && !came; at = flow->ways.items[at - 1].next) {
        Arrival way = follow(arrivals, &flow->ways.items[at - 1], index);
        came = way.ran == ANSWER_YES ||
               (way.ran == ANSWER_UNKNOWN && way.origin.step != 0 && !way.origin.goal.decision &&
                !goal_in_macro(arrivals, way.origin.step - 1).decision);
    }
    return came;
}

/* clang has no counter after a `try` in which nothing can throw, and works out the counts of the
 * rest of the function from 0. */
void arrivals_find_miscounts(Arrivals *arrivals) {
    Outcomes *outcomes = &arrivals->outcomes;
    const Records *records = &outcomes->file->records;
    const Flow *flow = &outcomes->flow;
    LineRange suspect = {0}; /* from the function's first handler on */
    for (uint32_t i = 0; i < flow->steps.count && records->regions.count > 0; i++) {
        uint32_t line = step_lines(flow, &flow->steps.items[i]).first;
        const FunctionCount *function =
            line > suspect.last && step_is_handler(flow, &flow->steps.items[i])
                ? function_around(records, line)
                : NULL;
        suspect = function ? (LineRange){line, function->end_line} : suspect;
        if (line > suspect.last || !contradicts_flow(arrivals, i))
            continue;
        for (line = suspect.first; line <= LESSER(suspect.last, flow->file->line_starts.count);
             line++)
            map_set(&outcomes->miscounted, line, 0);
        suspect.last = 0;
    }
}

void arrivals_start(Arrivals *arrivals, const uint64_t *row) {
    arrivals->hits = (Hits){&arrivals->outcomes.file->records, row};
    arrivals->of_step.count = 0;
    arrivals->skipped = (TokenRange){0};
}

void arrivals_free(Arrivals *arrivals) {
    outcomes_free(&arrivals->outcomes);
    VECTOR_FREE(&arrivals->of_step);
}
