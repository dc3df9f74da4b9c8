#include "source/decision_groups.h"

static int compare_members(const void *left, const void *right) {
    const GroupMember *a = left, *b = right;
    uint64_t start_a = map_pair(a->function, a->lines.first),
             start_b = map_pair(b->function, b->lines.first);
    return start_a != start_b ? ORDER_OF(start_a, start_b) : ORDER_OF(a->decision, b->decision);
}

void groups_read(DecisionGroups *groups, const Flow *flow, const Records *records) {
    groups->flow = flow;
    const FunctionCount *function = NULL;
    VECTOR_EACH (const Decision, decision, &flow->decisions) {
        uint32_t index = (uint32_t)(decision - flow->decisions.items);
        if (index == 0 || decision[-1].body != decision->body)
            function = function_around(records, token_line(&flow->file->code, decision->body));
        if (function && function->graph)
            VECTOR_PUSH(&groups->members,
                        (GroupMember){function->line, decision_span(flow, decision), index});
    }
    VECTOR_SORT(&groups->members, compare_members);
    const GroupMember *members = groups->members.items;
    for (uint32_t i = 0; i < groups->members.count;) {
        DecisionGroup group = {members[i].function, members[i].lines, .first = i};
        for (; i < groups->members.count && members[i].function == group.function &&
               members[i].lines.first <= group.lines.last;
             i++)
            group.lines.last = GREATER(group.lines.last, members[i].lines.last);
        group.end = i;
        VECTOR_PUSH(&groups->all, group);
    }
}

void groups_free(DecisionGroups *groups) {
    VECTOR_FREE(&groups->members);
    VECTOR_FREE(&groups->all);
}

uint32_t group_at(const DecisionGroups *groups, uint32_t function, uint32_t line) {
    const DecisionGroup *all = groups->all.items;
    LOWER_BOUND(at, groups->all.count,
                map_pair(all[at].function, all[at].lines.last) < map_pair(function, line));
    return at < groups->all.count && all[at].function == function && all[at].lines.first <= line
               ? (uint32_t)at
               : NO_GROUP;
}

static uint32_t test_place(const Decision *decision, bool tests_last) {
    return tests_last && decision_is_loop(decision) ? 2 * decision->sides[true].end - 1
                                                    : 2 * decision->condition.first;
}

/* Of two in one statement, only a side of the first is sure to come after it. */
static bool surely_follows(const Decision *first, const Decision *second) {
    TokenRange sides = {first->sides[true].first, first->sides[false].end};
    return first->body == second->body &&
           (first->step != second->step ||
            (!decision_is_statement(first) && token_range_holds(sides, second->condition.first)));
}

bool group_order(const DecisionGroups *groups, const DecisionGroup *group, bool tests_last,
                 Indices *order) {
    const Decision *all = groups->flow->decisions.items;
    order->count = 0;
    for (uint32_t i = group->first, last = 0; i < group->end; i++) {
        uint32_t index = groups->members.items[i].decision;
        if (decision_is_nested(groups->flow, index))
            continue;
        if (order->count == MAX_ORDERED_MEMBERS ||
            (order->count > 0 && !surely_follows(&all[last], &all[index])))
            return false;
        last = index;
        VECTOR_PUSH(order, index);
        for (uint32_t *at = &VECTOR_LAST(order);
             at > order->items &&
             test_place(&all[at[-1]], tests_last) >= test_place(&all[index], tests_last);
             at--) {
            at[0] = at[-1];
            at[-1] = index;
        }
    }
    return order->count > 0;
}

Hiding group_hiding(const DecisionGroups *groups, const DecisionGroup *group) {
    const Flow *flow = groups->flow;
    uint32_t at = tokens_from_line(flow->file, group->lines.first),
             end = tokens_from_line(flow->file, group->lines.last + 1);
    Hiding hiding = HIDES_NOTHING;
    for (uint32_t i = group->first; i <= group->end; i++) {
        if (i < group->end && decision_is_nested(flow, groups->members.items[i].decision))
            continue;
        TokenRange next = i < group->end
                              ? flow->decisions.items[groups->members.items[i].decision].condition
                              : (TokenRange){end, end};
        Hiding own =
            at < next.first ? hiding_beside(flow, (TokenRange){at, next.first}) : HIDES_NOTHING;
        hiding = GREATER(hiding, own);
        at = GREATER(at, next.end + (token_mark(&flow->file->code, next.end) == '?'));
    }
    return hiding;
}
