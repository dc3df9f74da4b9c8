/* Finds the coverage functions that a sampled symbol can stand for. */
#ifndef COVLAP_MERGE_JOIN_CANDIDATES_H
#define COVLAP_MERGE_JOIN_CANDIDATES_H

#include "model/profile_join.h"

typedef struct {
    const FileCoverage *file;
    const FunctionCount *function;
} Candidate;

typedef VECTOR(Candidate) Candidates;
typedef struct CandidateIndex CandidateIndex;

/* The coverage is borrowed. Its names are demangled only if a symbol needs that. */
CandidateIndex *candidate_index_new(const Coverage *coverage);
void candidate_index_free(CandidateIndex *index);

/* Replaces `found` with the functions that fit best, and says how they fit. Without any, the
 * result is UNMATCHED_NOT_COVERED. */
MatchKind candidates_find(CandidateIndex *index, const Name *symbol, Candidates *found);

#endif
