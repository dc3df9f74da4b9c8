/* How often each operand of a condition was true and false, from the branch records of its lines.
 *
 * Records do not say which arm is the true one, and compilers differ. But one outcome of each
 * operand leads to the next operand, so the counts tell, and they also show when the records are
 * not those of the operands at all. Only the last operand needs other evidence. */
#ifndef COVLAP_ANALYZE_CONDITIONS_OUTCOMES_H
#define COVLAP_ANALYZE_CONDITIONS_OUTCOMES_H

#include "analyze/conditions/choice.h"

enum { MAX_FORKS = 2 * MAX_OPERANDS };

/* The two arms of one test. */
typedef struct {
    const BranchCount *arms[2];
} Fork;

typedef struct {
    TermTree tree;
    Fork forks[MAX_FORKS]; /* in order, without those of exceptions */
    unsigned fork_count;
    bool matched; /* fork N is operand N's */
    /* If matched: for each operand but the last, the value that its untaken arm stands for. */
    bool missing[MAX_OPERANDS];
    bool negated; /* the last operand is true when the whole is false */
} Outcomes;

void outcomes_find(Outcomes *outcomes, const Tokens *tokens, const Choice *choice,
                   const BranchCounts *branches);

uint64_t fork_evaluations(Fork fork);

typedef enum { ANSWER_NO, ANSWER_YES, ANSWER_UNKNOWN } Answer;

Answer outcomes_evaluated(const Outcomes *outcomes, unsigned operand);

#endif
