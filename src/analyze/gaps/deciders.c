/* Finds the outcome that decides whether a run hits a line: one that was met in exactly the runs
 * that hit it, and from which the source leads there through steps that no other run took. */
#include "analyze/gaps/arrival.h"

enum { MAX_STEPS = 128, MAX_TERMS = 64 };

typedef struct {
    Arrivals *missed;
    const Flow *flow;
    uint64_t runs;
    Origin found;
    uint32_t queue[MAX_STEPS], count; /* of steps */
} Search;

uint64_t hash_runs_that_met(const Outcomes *outcomes, Goal goal) {
    uint64_t hash = 0;
    for (size_t run = 0; run < file_run_count(outcomes->file); run++) {
        Hits hits = hits_in_run(outcomes->file, run);
        hash = map_key(hash, 1 + term_had(outcomes, &hits, goal.term, goal.value));
    }
    return hash;
}

/* An outcome decides nothing if the other runs never came to its test. */
static bool try_goal(Search *search, Goal goal) {
    const Outcomes *outcomes = &search->missed->outcomes;
    search->found =
        (Origin){goal, .step = search->flow->decisions.items[goal.decision - 1].step + 1};
    return term_was_evaluated(outcomes, &search->missed->hits, goal.term) != ANSWER_NO &&
           hash_runs_that_met(outcomes, goal) == search->runs;
}

/* No record need count an outcome that is the only way to a line which just those runs hit. */
static bool try_only_way(Search *search, uint32_t line) {
    const Outcomes *outcomes = &search->missed->outcomes;
    const LineCounts *lines = &outcomes->file->records.lines;
    const LineCount *record = line_find(lines, line);
    if (!record || hash_runs(outcomes->file, (size_t)(record - lines->items)) != search->runs ||
        line_is_miscounted(outcomes, line))
        return false;
    uint32_t step = step_of_line(search->flow, line),
             token = tokens_from_line(search->flow->file, line);
    Origin origin = search->found =
        origin_of(search->missed, GREATER(token, search->flow->steps.items[step].text.first));
    bool is_sure =
        origin.goal.decision != 0 && origin.is_needed && step != 0 &&
        (origin.step != step + 1 || outcomes->terms.items[origin.goal.term].text.end <= token);
    for (size_t run = 0; is_sure && origin.more_labels == 0 && run < file_run_count(outcomes->file);
         run++) {
        Hits hits = hits_in_run(outcomes->file, run);
        is_sure = !line_is_hit(&hits, record) ||
                  term_had(outcomes, &hits, origin.goal.term, origin.goal.value) != ANSWER_NO;
    }
    return is_sure || (origin.goal.decision != 0 && try_goal(search, origin.goal));
}

/* The whole, and then each term that leads where the whole does. */
static bool try_way(Search *search, Goal whole) {
    const Term *terms = search->missed->outcomes.terms.items;
    for (uint32_t i = whole.term; i < LESSER(terms[whole.term].end, whole.term + MAX_TERMS); i++)
        for (int value = 0; value < 2; value++)
            if (terms[i].next[value] == TERM_EXIT(whole.value) &&
                try_goal(search, (Goal){whole.decision, i, value == 1}))
                return true;
    return false;
}

/* Either value of each of the step's terms that ends before the token. */
static bool try_terms(Search *search, uint32_t step, uint32_t token) {
    uint32_t first = search->flow->steps.items[step].first_decision;
    for (uint32_t i = LESSER(flow_decisions_end(search->flow, step), first + MAX_TERMS);
         i-- > first;) {
        uint32_t root = outcomes_root(&search->missed->outcomes, i);
        const Term *terms = search->missed->outcomes.terms.items;
        for (uint32_t term = root; term < LESSER(terms[root].end, root + MAX_TERMS); term++)
            if (terms[term].text.end <= token && (try_goal(search, (Goal){i + 1, term, false}) ||
                                                  try_goal(search, (Goal){i + 1, term, true})))
                return true;
    }
    return false;
}

/* A step that the other runs took ends the search on that path. If it is a macro, it may jump. */
static bool go_back_to(Search *search, uint32_t step) {
    bool is_new = search->count < MAX_STEPS;
    for (uint32_t i = 0; is_new && i < search->count; i++)
        is_new = search->queue[i] != step;
    Answer ran = arrival_at(search->missed, step).ran;
    if (is_new && ran != ANSWER_YES)
        search->queue[search->count++] = step;
    return is_new && ran != ANSWER_NO && step_is_undecided(search->flow, step) &&
           try_terms(search, step, UINT32_MAX);
}

/* Any call or throw in the block before a handler may lead there. */
static void go_back_into_try(Search *search, uint32_t handler) {
    const FlowStep *steps = search->flow->steps.items;
    const Tokens *code = &search->flow->file->code;
    uint32_t first = flow_step_at(search->flow, token_partner(code, steps[handler].text.first - 1));
    for (uint32_t at = handler; at-- > first && search->count < MAX_STEPS;)
        if (at == first || TOKEN_IS(code, steps[at].text.first, "throw") ||
            tokens_hiding(code, steps[at].text))
            go_back_to(search, at);
}

static bool try_step(Search *search, uint32_t index) {
    const FlowStep *step = &search->flow->steps.items[index];
    if (try_only_way(search, step_lines(search->flow, step).first))
        return true;
    for (uint32_t at = step->ways; at != 0; at = search->flow->ways.items[at - 1].next) {
        const Way *way = &search->flow->ways.items[at - 1];
        if ((way->kind != WAY_ON &&
             try_way(search, goal_of_way(&search->missed->outcomes, way, index))) ||
            go_back_to(search, way->from))
            return true;
    }
    if (step_is_handler(search->flow, step))
        go_back_into_try(search, index);
    /* It ran although it follows a jump, which a macro then governs; or it is a brace. */
    return step->ways == 0 && index > 0 && go_back_to(search, index - 1);
}

Origin decider_of(Arrivals *missed, uint32_t line, uint64_t runs) {
    const Flow *flow = &missed->outcomes.flow;
    uint32_t token = tokens_from_line(flow->file, line),
             end = tokens_from_line(flow->file, line + 1);
    if (flow->steps.count == 0 || token >= tokens_count(&flow->file->code))
        return NO_ORIGIN;
    Search search = {missed, flow, runs, .queue = {flow_step_at(flow, token)}, .count = 1};
    bool found = try_only_way(&search, line) || try_terms(&search, search.queue[0], end);
    for (uint32_t at = search.queue[0] + 1;
         !found && at < flow->steps.count && flow->steps.items[at].text.first < end; at++)
        found = go_back_to(&search, at);
    for (uint32_t done = 0; !found && done < search.count; done++)
        found = try_step(&search, search.queue[done]);
    return found ? search.found : NO_ORIGIN;
}
