/* Which records of a file count each outcome of each operand in its source. They are matched by
 * the shape of flow graphs, by LLVM's positions, or by their counts. What does not fit stays
 * unknown. */
#ifndef COVLAP_ANALYZE_GAPS_OUTCOMES_H
#define COVLAP_ANALYZE_GAPS_OUTCOMES_H

#include "base/arena.h"
#include "model/evidence.h"
#include "source/decisions.h"
#include "source/positions.h"
#include "source/step_lines.h"

typedef struct {
    Evidence evaluated; /* of a compound term, only if its first operand has none */
    uint64_t count;     /* its sum, once that was asked for, since a switch's is large */
    Evidence had[2];
} Outcome;

/* A value of a term. */
typedef struct {
    uint32_t decision; /* 1 + its index; 0: there is no goal */
    uint32_t term;
    bool value;
} Goal;

/* A zeroed one is ready for outcomes_start, which can be called again and again. */
typedef struct {
    const FileCoverage *file;
    const FileTokens *tokens;
    Arena *arena; /* for the evidence */
    Flow flow;
    Terms terms;
    VECTOR(Outcome) of_term;
    Indices roots;       /* for each decision, 1 + its term; 0 until it is needed */
    VECTOR(Goal) of_arm; /* for each branch record, the outcome that it counts */
    Map miscounted;      /* lines and arms whose counts are in doubt */
    Positions positions;
} Outcomes;

void outcomes_start(Outcomes *outcomes, const FileCoverage *file, const FileTokens *tokens,
                    Arena *arena);
void outcomes_free(Outcomes *outcomes);

static inline bool line_is_miscounted(const Outcomes *outcomes, uint32_t line) {
    return outcomes->miscounted.count > 0 && map_has(&outcomes->miscounted, line);
}

/* The whole condition of a decision, with its evidence. It may move the terms. */
uint32_t outcomes_root(Outcomes *outcomes, uint32_t decision);
/* The records that count how often the term was evaluated. */
const Evidence *evaluations_of(const Outcomes *outcomes, uint32_t term);
uint64_t evaluation_count(const Outcomes *outcomes, uint32_t term);

/* These three read the counts of `hits`, which is the file or a part of its runs. */
Answer term_was_evaluated(const Outcomes *outcomes, const Hits *hits, uint32_t term);
Answer term_had(const Outcomes *outcomes, const Hits *hits, uint32_t term, bool value);
/* For a value that the term never had: goes down to the operand that decides, if one does. */
Goal goal_narrow(const Outcomes *outcomes, const Hits *hits, Goal goal);

/* What the ways of matching share. */

void match_graphs(Outcomes *outcomes);
void match_positions(Outcomes *outcomes, uint32_t decision);
void match_counts(Outcomes *outcomes, uint32_t decision);

/* As outcomes_root, without evidence. */
uint32_t outcomes_read_terms(Outcomes *outcomes, uint32_t decision);
Evidence outcomes_keep_arms(Outcomes *outcomes, const BranchCount *const *arms, size_t count);
/* Of the term and all below it. */
void outcomes_forget(Outcomes *outcomes, uint32_t term);
/* An arm keeps the first meaning that it is given, so operands come before the whole. */
void outcomes_set_had(Outcomes *outcomes, Goal goal, Evidence evidence);
/* Falls back on the record of a line that starts with the decision. */
void outcomes_use_line(Outcomes *outcomes, uint32_t decision);

#endif
