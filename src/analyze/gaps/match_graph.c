/* Notes give a test only its line. So the decisions of a function that share lines form a group,
 * and the tests on those lines are shared out among them. */
#include "analyze/gaps/match_graph.h"

#include "model/function_nesting.h"
#include "source/decision_groups.h"

typedef struct {
    size_t first_term, term_count; /* none if nothing will be asked about it */
    bool matched;
    bool mixed; /* instances add different tests to the same records */
} GroupState;

typedef struct {
    uint32_t group, block;
} GroupedTest;

typedef struct {
    GraphMatcher matcher;
    DecisionGroups groups;
    GroupState *states; /* for each of those */
    VECTOR(GroupedTest) tests;
    Indices blocks, order;
    Map shapes; /* for each record of a test, that of all the records of its group in its graph */
    VECTOR(Outcome) earlier;
} Grouping;

/* Where every arm was taken in every run, nothing will be asked. */
static bool is_settled(const Outcomes *outcomes, LineRange lines) {
    const FileCoverage *file = outcomes->file;
    const BranchCounts *all = &file->records.branches;
    for (size_t i = branches_from(all, lines.first);
         i < all->count && all->items[i].line <= lines.last; i++)
        if (all->items[i].taken == 0 || file->run_hits.count > 0)
            return false;
    return outcomes->miscounted.count == 0;
}

static int compare_tests(const void *left, const void *right) {
    const GroupedTest *a = left, *b = right;
    return ORDER_OF(map_pair(a->group, a->block), map_pair(b->group, b->block));
}

static void find_tests(Grouping *grouping, const FunctionCount *function) {
    const GraphShape *shape = &grouping->matcher.shape;
    const FlowGraph *graph = shape->graph;
    grouping->tests.count = 0;
    for (uint32_t i = FLOW_EXIT + 1; i < graph->block_count; i++) {
        const FlowBlock *block = &graph->blocks[i];
        if (shape->ahead.items[i] != i)
            continue;
        /* gcov has no records for GCC's last block, nor for a test of which one arc is left. */
        FlowLine at = {0};
        EACH_ARC_OF (shape, i)
            at = at.line ? at : arc->branch_at;
        bool is_unrecorded = at.line == 0 && block->line_count > 0;
        at = is_unrecorded ? graph->lines[block->first_line + block->line_count - 1] : at;
        uint32_t group = group_at(&grouping->groups, function->line, at.line);
        if (at.file != 0 || group == NO_GROUP || grouping->states[group].term_count == 0)
            continue;
        VECTOR_PUSH(&grouping->tests, (GroupedTest){group, i});
        grouping->states[group].mixed |= is_unrecorded && !shape->by_clang;
    }
    VECTOR_SORT(&grouping->tests, compare_tests);
}

/* The line on which an arc enters a miscounted block from another line; else 0. */
static uint32_t line_entered_in_doubt(const FlowGraph *graph, const FlowArc *arc) {
    const FlowBlock *from = &graph->blocks[arc->source], *to = &graph->blocks[arc->target];
    if (!(to->miscounts & MISCOUNT_ENTRIES) || to->line_count == 0 || from->line_count == 0)
        return 0;
    FlowLine at = graph->lines[to->first_line];
    return at.file == 0 && at.line != graph->lines[from->first_line + from->line_count - 1].line
               ? at.line
               : 0;
}

/* Whether a line ran is in doubt if the count of a block that control enters it by is. */
static void note_miscounts(Outcomes *outcomes, const FlowGraph *graph) {
    if (!flow_graph_has_miscounts(graph))
        return;
    const FlowBlock *end = graph->blocks + graph->block_count;
    Map seen = {0};
    for (const FlowBlock *block = graph->blocks; block < end; block++) {
        for (const FlowLine *at = graph->lines + block->first_line;
             at < graph->lines + block->first_line + block->line_count; at++)
            if (at->file == 0 && (*map_at(&seen, at->line))++ == 0 &&
                block->miscounts & MISCOUNT_ENTRIES)
                map_set(&outcomes->miscounted, at->line, 0);
        for (uint32_t i = 0; i < block->arc_count; i++) {
            const FlowArc *arc = &graph->arcs[block->first_arc + i];
            if (block->miscounts & miscount_of_arc(i))
                map_set(&outcomes->miscounted, record_key(arc), 0);
            uint32_t line = line_entered_in_doubt(graph, arc);
            if (line != 0)
                map_set(&outcomes->miscounted, line, 0);
        }
    }
    map_free(&seen);
}

/* Whether a decision's tests may be fewer than its operands. */
static bool may_have_fewer(const GraphMatcher *matcher, const Decision *decision,
                           const Term *root) {
    const Tokens *code = &matcher->outcomes->tokens->code;
    return root->may_be_constant || (root->may_fold && !matcher->shape.by_clang) ||
           (decision->kind == DECISION_TERNARY && !tokens_hiding(code, decision->sides[true]) &&
            !tokens_hiding(code, decision->sides[false]));
}

/* Each decision gets as many tests as it has operands. If they are more or fewer, that must be one
 * decision's doing; or else only a plain one at the start is sure. */
static void match_group(Grouping *grouping, const DecisionGroup *group, Tests tests) {
    GraphMatcher *matcher = &grouping->matcher;
    const Outcomes *outcomes = matcher->outcomes;
    const Decision *decisions = outcomes->flow.decisions.items;
    Indices *order = &grouping->order;
    if (!group_order(&grouping->groups, group, !matcher->shape.by_clang, order))
        return;
    Hiding beside = group_hiding(&grouping->groups, group), most = beside;
    uint32_t expected = 0;
    uint64_t more = 0, fewer = 0; /* a bit for each decision that may have such */
    bool may_clean_up = order->count > 1 && outcomes->tokens->language->id == LANGUAGE_CXX;
    for (size_t i = 0; i < order->count; i++) {
        expected += expected_tests(matcher, order->items[i]);
        const Term *root = &outcomes->terms.items[outcomes->roots.items[order->items[i]] - 1];
        /* The test that destroys a temporary can make up for the one that a constant lacks. */
        most = may_clean_up && root->may_be_constant ? HIDES_LIKELY : GREATER(most, root->hiding);
        more |= (uint64_t)(root->hiding != HIDES_NOTHING) << i;
        fewer |= (uint64_t)may_have_fewer(matcher, &decisions[order->items[i]], root) << i;
    }
    bool agree = expected == tests.count && !(fewer && most == HIDES_LIKELY);
    uint64_t odd = agree                    ? 0
                   : tests.count < expected ? fewer
                                            : more | (most == HIDES_LIKELY ? fewer : 0);
    uint32_t first = order->items[0], spare = tests.count - expected;
    if (order->count == 1 && (!beside || agree || (odd && !fewer))) {
        match_tests(matcher, first, tests, beside && !(agree && beside == HIDES_PERHAPS));
        return;
    }
    if (!agree && (beside || __builtin_popcountll(odd) != 1)) {
        bool is_plain = !((more | fewer) & 1) &&
                        !hiding_before(&outcomes->flow, &decisions[first]) &&
                        first == grouping->groups.members.items[group->first].decision &&
                        (matcher->shape.by_clang || !decision_is_loop(&decisions[first]));
        order->count = is_plain;
        odd = 0;
    }
    for (size_t i = 0; i < order->count; i++) {
        uint32_t own = expected_tests(matcher, order->items[i]) + (odd >> i & 1 ? spare : 0);
        if (own > tests.count)
            return;
        if (own > 0)
            match_tests(matcher, order->items[i], tests_slice(tests, 0, own), !(odd >> i & 1));
        tests = tests_slice(tests, own, tests.count - own);
    }
}

/* GCC adds up the arms of instances by their place on the line, and clang lists them in turn. False
 * if an earlier graph had these records. The group is mixed if it had them for other tests. */
static bool has_new_records(Grouping *grouping, GroupState *group, Tests tests) {
    uint64_t shape = 0;
    size_t count = 0, known = grouping->shapes.count;
    for (uint32_t i = 0; i < tests.count; i++)
        EACH_ARC_OF (&grouping->matcher.shape, tests.blocks[i])
            shape = (shape ^ (record_key(arc) * 8 + arc->flags)) * 0x9e3779b97f4a7c15U;
    for (uint32_t i = 0; i < tests.count; i++)
        EACH_ARC_OF (&grouping->matcher.shape, tests.blocks[i]) {
            group->mixed |= map_index(&grouping->shapes, record_key(arc), (size_t)shape >> 1) !=
                            (size_t)shape >> 1;
            count++;
        }
    return grouping->shapes.count - known == count;
}

static Evidence join_evidence(GraphMatcher *matcher, Evidence a, Evidence b) {
    matcher->arms.count = 0;
    if (a.arm_count > 0 && b.arm_count > 0) {
        VECTOR_APPEND(&matcher->arms, a.arms, a.arm_count);
        VECTOR_APPEND(&matcher->arms, b.arms, b.arm_count);
    }
    return outcomes_keep_arms(matcher->outcomes, matcher->arms.items, matcher->arms.count);
}

/* What is known of an operand is what every instance shows. A group's terms are read together. */
static void match_instance(Grouping *grouping, const DecisionGroup *group, const GroupState *state,
                           Tests tests) {
    Outcome *own = grouping->matcher.outcomes->of_term.items + state->first_term;
    grouping->earlier.count = 0;
    VECTOR_APPEND(&grouping->earlier, own, state->matched ? state->term_count : 0);
    memset(own, 0, state->term_count * sizeof *own);
    match_group(grouping, group, tests);
    VECTOR_EACH (const Outcome, earlier, &grouping->earlier) {
        own->evaluated = join_evidence(&grouping->matcher, earlier->evaluated, own->evaluated);
        for (int value = 0; value < 2; value++)
            own->had[value] =
                join_evidence(&grouping->matcher, earlier->had[value], own->had[value]);
        own++;
    }
}

static void match_graph(Grouping *grouping, const FunctionCount *function, const FlowGraph *graph) {
    graph_shape_read(&grouping->matcher.shape, graph,
                     grouping->matcher.outcomes->tokens->language->id == LANGUAGE_CXX);
    find_tests(grouping, function);
    for (size_t i = 0; i < grouping->tests.count;) {
        uint32_t index = grouping->tests.items[i].group;
        grouping->blocks.count = 0;
        /* Tests that only a throw leads to are clean-up, unless they all are, as in a handler. */
        bool in_handler = graph->blocks[grouping->tests.items[i].block].exceptional;
        for (; i < grouping->tests.count && grouping->tests.items[i].group == index; i++)
            if (graph->blocks[grouping->tests.items[i].block].exceptional == in_handler)
                VECTOR_PUSH(&grouping->blocks, grouping->tests.items[i].block);
        GroupState *state = &grouping->states[index];
        Tests tests = {grouping->blocks.items, (uint32_t)grouping->blocks.count};
        if (has_new_records(grouping, state, tests) && !state->mixed)
            match_instance(grouping, &grouping->groups.all.items[index], state, tests);
        state->matched = true;
    }
}

static void open_group(Grouping *grouping, const DecisionGroup *group, GroupState *state) {
    Outcomes *outcomes = grouping->matcher.outcomes;
    state->first_term = outcomes->terms.count;
    for (uint32_t i = group->first; i < group->end; i++)
        outcomes_read_terms(outcomes, grouping->groups.members.items[i].decision);
    state->term_count = outcomes->terms.count - state->first_term;
}

/* What the graphs could not match must not be guessed from the counts either. */
static void finish_group(Grouping *grouping, const DecisionGroup *group, const GroupState *state) {
    Outcomes *outcomes = grouping->matcher.outcomes;
    for (uint32_t i = group->first; i < group->end && state->term_count > 0; i++) {
        uint32_t index = grouping->groups.members.items[i].decision,
                 root = outcomes_read_terms(outcomes, index);
        if (state->mixed)
            outcomes_forget(outcomes, root);
        if (!evidence_is_known(evaluations_of(outcomes, root)))
            outcomes_use_line(outcomes, index);
    }
}

void match_graphs(Outcomes *outcomes) {
    const Records *records = &outcomes->file->records;
    VECTOR_EACH (const FunctionCount, function, &records->functions) {
        graphs_prefetch(&records->functions, function);
        for (const FlowGraph *graph = function->graph; graph && function->hits > 0;
             graph = graph->next)
            if (graph->counts[FLOW_ENTRY] > 0 || !graphs_hold_every_call(function))
                note_miscounts(outcomes, graph);
    }
    Grouping grouping = {.matcher.outcomes = outcomes};
    groups_read(&grouping.groups, &outcomes->flow, records);
    const DecisionGroup *groups = grouping.groups.all.items;
    grouping.states = allocate_zeroed(grouping.groups.all.count, sizeof(GroupState));
    Map open = {0}; /* the lines of functions that have such groups */
    for (size_t i = 0; i < grouping.groups.all.count; i++)
        if (!is_settled(outcomes, groups[i].lines)) {
            open_group(&grouping, &groups[i], &grouping.states[i]);
            map_set(&open, groups[i].function, 0);
        }
    VECTOR_EACH (const FunctionCount, function, &records->functions)
        for (const FlowGraph *graph = function->graph;
             graph && function->hits > 0 && map_has(&open, function->line); graph = graph->next)
            match_graph(&grouping, function, graph);
    for (size_t i = 0; i < grouping.groups.all.count; i++)
        finish_group(&grouping, &groups[i], &grouping.states[i]);
    graph_shape_free(&grouping.matcher.shape);
    groups_free(&grouping.groups);
    free(grouping.states);
    VECTOR_FREE(&grouping.matcher.arms);
    VECTOR_FREE(&grouping.tests);
    VECTOR_FREE(&grouping.blocks);
    VECTOR_FREE(&grouping.order);
    VECTOR_FREE(&grouping.earlier);
    map_free(&grouping.shapes);
    map_free(&open);
}
