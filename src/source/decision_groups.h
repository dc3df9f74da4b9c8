/* The decisions of a function that share lines, and so cannot be told apart by line alone. */
#ifndef COVLAP_SOURCE_DECISION_GROUPS_H
#define COVLAP_SOURCE_DECISION_GROUPS_H

#include "source/decisions.h"

#define NO_GROUP UINT32_MAX
enum { MAX_ORDERED_MEMBERS = 64 };

typedef struct {
    uint32_t function; /* its line */
    LineRange lines;
    uint32_t decision;
} GroupMember;

typedef struct {
    uint32_t function;
    LineRange lines;
    uint32_t first, end; /* its members */
} DecisionGroup;

/* Both are in order of function and line. */
typedef struct {
    const Flow *flow;
    VECTOR(GroupMember) members;
    VECTOR(DecisionGroup) all;
} DecisionGroups;

/* Fills a zeroed one, for the functions that have flow graphs. */
void groups_read(DecisionGroups *groups, const Flow *flow, const Records *records);
void groups_free(DecisionGroups *groups);
/* An index, or NO_GROUP. */
uint32_t group_at(const DecisionGroups *groups, uint32_t function, uint32_t line);

/* Lists the decisions in the order of their code, without those that lie in another's condition.
 * With `tests_last`, a loop's comes after its body. False if the order is unsure, as among the
 * arguments of a call. */
bool group_order(const DecisionGroups *groups, const DecisionGroup *group, bool tests_last,
                 Indices *order);
/* Of all the text on the group's lines that lies in no condition. */
Hiding group_hiding(const DecisionGroups *groups, const DecisionGroup *group);

#endif
