/* Notes give a test only its line. So the decisions of a function that share lines form a group,
 * and the tests on those lines are shared out among them. */
#include "analyze/gaps/match_graph.h"

#include "analyze/gaps/blocks.h"

typedef struct {
    uint32_t function; /* its line */
    LineRange lines;
    uint32_t decision;
} Member;

typedef struct {
    uint32_t function;
    LineRange lines;
    uint32_t first, end; /* its members */
    bool matched;
    bool mixed; /* instances add different tests to the same records */
} Group;

typedef struct {
    uint32_t group, block;
} GroupedTest;

typedef struct {
    GraphMatcher matcher;
    VECTOR(Member) members;
    VECTOR(Group) groups;
    VECTOR(GroupedTest) tests;
    Indices blocks, order;
    Map shapes; /* for each record of a test, that of all the records of its group in its graph */
    VECTOR(Outcome) earlier;
} Grouping;

static int compare_members(const void *left, const void *right) {
    const Member *a = left, *b = right;
    uint64_t start_a = map_pair(a->function, a->lines.first),
             start_b = map_pair(b->function, b->lines.first);
    return start_a != start_b ? ORDER_OF(start_a, start_b) : ORDER_OF(a->decision, b->decision);
}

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

static void find_groups(Grouping *grouping) {
    const Outcomes *outcomes = grouping->matcher.outcomes;
    const FunctionCount *function = NULL;
    VECTOR_EACH (const Decision, decision, &outcomes->flow.decisions) {
        uint32_t index = (uint32_t)(decision - outcomes->flow.decisions.items);
        if (index == 0 || decision[-1].body != decision->body)
            function = function_around(&outcomes->file->records,
                                       token_line(&outcomes->tokens->code, decision->body));
        if (function && function->graph)
            VECTOR_PUSH(&grouping->members,
                        (Member){function->line, decision_span(&outcomes->flow, decision), index});
    }
    VECTOR_SORT(&grouping->members, compare_members);
    const Member *members = grouping->members.items;
    for (uint32_t i = 0; i < grouping->members.count;) {
        Group group = {members[i].function, members[i].lines, .first = i};
        for (; i < grouping->members.count && members[i].function == group.function &&
               members[i].lines.first <= group.lines.last;
             i++)
            group.lines.last = GREATER(group.lines.last, members[i].lines.last);
        group.end = i;
        if (!is_settled(outcomes, group.lines))
            VECTOR_PUSH(&grouping->groups, group);
    }
}

static int compare_tests(const void *left, const void *right) {
    const GroupedTest *a = left, *b = right;
    return ORDER_OF(map_pair(a->group, a->block), map_pair(b->group, b->block));
}

/* The function's first group that ends at or after the line; NULL if there is none. */
static Group *group_from(const Grouping *grouping, const FunctionCount *function, uint32_t line) {
    Group *all = grouping->groups.items;
    LOWER_BOUND(at, grouping->groups.count,
                map_pair(all[at].function, all[at].lines.last) < map_pair(function->line, line));
    return at < grouping->groups.count && all[at].function == function->line ? &all[at] : NULL;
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
        Group *group = at.file == 0 ? group_from(grouping, function, at.line) : NULL;
        if (!group || at.line < group->lines.first)
            continue;
        VECTOR_PUSH(&grouping->tests, (GroupedTest){(uint32_t)(group - grouping->groups.items), i});
        group->mixed |= is_unrecorded && !shape->by_clang;
    }
    VECTOR_SORT(&grouping->tests, compare_tests);
}

/* Whether a line ran is in doubt if the count of its first block is. */
static void note_miscounts(Outcomes *outcomes, const FlowGraph *graph) {
    const FlowBlock *end = graph->blocks + graph->block_count;
    uint32_t any = 0;
    for (const FlowBlock *block = graph->blocks; block < end; block++)
        any |= block->miscounts;
    Map seen = {0};
    for (const FlowBlock *block = graph->blocks; any && block < end; block++) {
        for (const FlowLine *at = graph->lines + block->first_line;
             at < graph->lines + block->first_line + block->line_count; at++)
            if (at->file == 0 && (*map_at(&seen, at->line))++ == 0 &&
                block->miscounts & MISCOUNT_ENTRIES)
                map_set(&outcomes->miscounted, at->line, 0);
        for (uint32_t i = 0; i < block->arc_count; i++)
            if (block->miscounts & miscount_of_arc(i))
                map_set(&outcomes->miscounted, record_key(&graph->arcs[block->first_arc + i]), 0);
    }
    map_free(&seen);
}

static const Decision *decision_at(const Grouping *grouping, uint32_t index) {
    return &grouping->matcher.outcomes->flow.decisions.items[index];
}

/* Where the decision's tests come among the others. GCC puts those of a loop after its body. */
static uint32_t test_place(const Grouping *grouping, uint32_t index) {
    const Decision *decision = decision_at(grouping, index);
    bool is_loop = decision->kind == DECISION_LOOP || decision->kind == DECISION_RANGE_LOOP ||
                   (decision->kind == DECISION_MACRO &&
                    decision->sides[true].first < decision->sides[true].end);
    return is_loop && !grouping->matcher.shape.by_clang ? 2 * decision->sides[true].end - 1
                                                        : 2 * decision->condition.first;
}

/* Leaves out decisions within a condition, which its operand hides. False if the order is unsure,
 * as among the arguments of a call. */
static bool order_members(Grouping *grouping, const Group *group) {
    enum { MAX_MEMBERS = 64 };
    Indices *order = &grouping->order;
    order->count = 0;
    const Decision *last = NULL;
    for (uint32_t i = group->first; i < group->end; i++) {
        uint32_t index = grouping->members.items[i].decision;
        const Decision *decision = decision_at(grouping, index);
        if (decision_is_nested(&grouping->matcher.outcomes->flow, index))
            continue;
        if (order->count == MAX_MEMBERS || (last && last->body != decision->body) ||
            (last && last->step == decision->step &&
             !token_range_holds((TokenRange){last->sides[true].first, last->sides[false].end},
                                decision->condition.first)) ||
            (last && last->step == decision->step && decision_is_statement(last)))
            return false;
        last = decision;
        VECTOR_PUSH(order, index);
        for (uint32_t *at = &VECTOR_LAST(order);
             at > order->items && test_place(grouping, at[-1]) >= test_place(grouping, index);
             at--) {
            at[0] = at[-1];
            at[-1] = index;
        }
    }
    return order->count > 0;
}

/* How far a decision's tests may be more than its operands, or fewer. */
static Hiding may_have_more(const Grouping *grouping, uint32_t index) {
    const Outcomes *outcomes = grouping->matcher.outcomes;
    return outcomes->terms.items[outcomes->roots.items[index] - 1].hiding;
}

static bool may_have_fewer(const Grouping *grouping, uint32_t index) {
    const Outcomes *outcomes = grouping->matcher.outcomes;
    const Term *root = &outcomes->terms.items[outcomes->roots.items[index] - 1];
    const Decision *decision = decision_at(grouping, index);
    const Tokens *code = &outcomes->tokens->code;
    return root->may_be_constant || (root->may_fold && !grouping->matcher.shape.by_clang) ||
           (decision->kind == DECISION_TERNARY && !tokens_hiding(code, decision->sides[true]) &&
            !tokens_hiding(code, decision->sides[false]));
}

/* Of all the text on the group's lines that lies in no condition. */
static Hiding hiding_between(const Grouping *grouping, const Group *group) {
    const Outcomes *outcomes = grouping->matcher.outcomes;
    uint32_t at = tokens_from_line(outcomes->tokens, group->lines.first);
    Hiding hiding = HIDES_NOTHING;
    for (uint32_t i = group->first; i <= group->end; i++) {
        uint32_t end = tokens_from_line(outcomes->tokens, group->lines.last + 1);
        TokenRange next = {end, end};
        if (i < group->end &&
            decision_is_nested(&outcomes->flow, grouping->members.items[i].decision))
            continue;
        if (i < group->end)
            next = decision_at(grouping, grouping->members.items[i].decision)->condition;
        Hiding own = at < next.first ? hiding_beside(&outcomes->flow, (TokenRange){at, next.first})
                                     : HIDES_NOTHING;
        hiding = GREATER(hiding, own);
        at = GREATER(at, next.end + (token_mark(&outcomes->tokens->code, next.end) == '?'));
    }
    return hiding;
}

/* Each decision gets as many tests as it has operands. If they are more or fewer, that must be one
 * decision's doing; or else only the plain ones at the start are sure. */
static void match_group(Grouping *grouping, const Group *group, Tests tests) {
    GraphMatcher *matcher = &grouping->matcher;
    if (!order_members(grouping, group))
        return;
    Hiding beside = hiding_between(grouping, group), most = beside;
    uint32_t expected = 0, odd = 0, odd_count = 0;
    bool fewer = false;
    VECTOR_EACH (const uint32_t, index, &grouping->order) {
        expected += expected_tests(matcher, *index);
        most = GREATER(most, may_have_more(grouping, *index));
        fewer |= may_have_fewer(grouping, *index);
    }
    bool agree = expected == tests.count && !(fewer && most == HIDES_LIKELY);
    VECTOR_EACH (const uint32_t, index, &grouping->order)
        if ((tests.count >= expected && may_have_more(grouping, *index)) ||
            (may_have_fewer(grouping, *index) &&
             (tests.count < expected || most == HIDES_LIKELY))) {
            odd = *index;
            odd_count++;
        }
    bool alone = grouping->order.count == 1;
    if (alone && (!beside || !fewer || agree)) {
        match_tests(matcher, grouping->order.items[0], tests,
                    beside && !(agree && beside == HIDES_PERHAPS));
        if (!beside || agree || odd_count > 0)
            return;
    }
    bool one_is_odd = odd_count == 1 && !beside, sure = agree || one_is_odd;
    const Decision *first = decision_at(grouping, grouping->order.items[0]);
    if (!sure &&
        hiding_beside(&matcher->outcomes->flow,
                      (TokenRange){tokens_from_line(matcher->outcomes->tokens, group->lines.first),
                                   first->condition.first}))
        return;
    uint32_t spare = tests.count - expected;
    VECTOR_EACH (const uint32_t, index, &grouping->order) {
        bool takes_spare = !agree && one_is_odd && *index == odd;
        uint32_t own = expected_tests(matcher, *index) + (takes_spare ? spare : 0);
        if (own > tests.count ||
            (!sure && (decision_at(grouping, *index) != first || may_have_more(grouping, *index) ||
                       may_have_fewer(grouping, *index) ||
                       test_place(grouping, *index) != 2 * first->condition.first)))
            return;
        if (own > 0)
            match_tests(matcher, *index, tests_slice(tests, 0, own), !takes_spare);
        tests = tests_slice(tests, own, tests.count - own);
    }
}

/* GCC adds up the arms of instances by their place on the line, and clang lists them in turn. False
 * if an earlier graph had these records. The group is mixed if it had them for other tests. */
static bool has_new_records(Grouping *grouping, Group *group, Tests tests) {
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

/* What is known of an operand is what every instance shows. */
static void match_instance(Grouping *grouping, const Group *group, Tests tests) {
    GraphMatcher *matcher = &grouping->matcher;
    Outcomes *outcomes = matcher->outcomes;
    grouping->earlier.count = 0;
    for (int pass = 0; pass < 2; pass++) {
        const Outcome *earlier = grouping->earlier.items;
        if (pass == 1)
            match_group(grouping, group, tests);
        for (uint32_t i = group->first; i < group->end && group->matched; i++) {
            uint32_t root = outcomes_read_terms(outcomes, grouping->members.items[i].decision);
            for (uint32_t term = root; term < outcomes->terms.items[root].end; term++) {
                Outcome *own = &outcomes->of_term.items[term];
                if (pass == 0) {
                    VECTOR_PUSH(&grouping->earlier, *own);
                    *own = (Outcome){0};
                    continue;
                }
                for (int value = 0; value < 2; value++)
                    own->had[value] = join_evidence(matcher, earlier->had[value], own->had[value]);
                outcomes->of_term.items[term].evaluated =
                    join_evidence(matcher, earlier++->evaluated, own->evaluated);
            }
        }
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
        Group *group = &grouping->groups.items[index];
        Tests tests = {grouping->blocks.items, (uint32_t)grouping->blocks.count};
        if (has_new_records(grouping, group, tests) && !group->mixed)
            match_instance(grouping, group, tests);
        group->matched = true;
    }
}

/* What the graphs could not match must not be guessed from the counts either. */
static void finish_group(Grouping *grouping, const Group *group) {
    Outcomes *outcomes = grouping->matcher.outcomes;
    for (uint32_t i = group->first; i < group->end; i++) {
        uint32_t index = grouping->members.items[i].decision;
        uint32_t root = outcomes_read_terms(outcomes, index);
        if (group->mixed)
            outcomes_forget(outcomes, root);
        if (!evidence_is_known(evaluations_of(outcomes, root)))
            outcomes_use_line(outcomes, index);
    }
}

void match_graphs(Outcomes *outcomes) {
    Grouping grouping = {.matcher.outcomes = outcomes};
    VECTOR_EACH (const FunctionCount, function, &outcomes->file->records.functions)
        for (const FlowGraph *graph = function->graph; graph && function->hits > 0;
             graph = graph->next)
            if (graph->counts[FLOW_ENTRY] > 0 || !graphs_hold_every_call(function))
                note_miscounts(outcomes, graph);
    find_groups(&grouping);
    VECTOR_EACH (const FunctionCount, function, &outcomes->file->records.functions)
        for (const FlowGraph *graph = function->graph;
             graph && function->hits > 0 && group_from(&grouping, function, 0); graph = graph->next)
            match_graph(&grouping, function, graph);
    VECTOR_EACH (const Group, group, &grouping.groups)
        finish_group(&grouping, group);
    graph_shape_free(&grouping.matcher.shape);
    VECTOR_FREE(&grouping.matcher.arms);
    VECTOR_FREE(&grouping.members);
    VECTOR_FREE(&grouping.groups);
    VECTOR_FREE(&grouping.tests);
    VECTOR_FREE(&grouping.blocks);
    VECTOR_FREE(&grouping.order);
    VECTOR_FREE(&grouping.earlier);
    map_free(&grouping.shapes);
}
