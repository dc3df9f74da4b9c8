/* The steps of causes_find and gaps_rank, in order. Each has a file of its own. */
#ifndef COVLAP_ANALYZE_CAUSES_STEPS_H
#define COVLAP_ANALYZE_CAUSES_STEPS_H

#include "analyze/causes/causes.h"
#include "analyze/causes/classes.h"

/* A GapVisitor. It gives each gap its node, outlines the file, and says in which gap each of its
 * mentions lies. */
void project_read_file(void *context, const FileGaps *file);
/* Its part: reads the outline, with just the references that give guards their values. */
void unit_read_outline(Unit *unit, const FileGaps *file, bool assignments);
/* Appends the project's headers that the units include. */
void project_add_headers(Project *project, const GapSearch *search);
/* Fills each unit's links, and frees its mentions. */
void project_link(Project *project, Workers workers);
/* Gives each uncalled function its callers. */
void gaps_add_callers(GapList *list, Project *project, Workers workers);
/* Clears GapNode.unnamed wherever it is not certain. */
void gaps_confirm_unnamed(GapList *list, const Project *project);
/* Sets GapNode.setting. */
void project_find_settings(Project *project);
/* Gives every gap its head, and its place in the tree below that. */
void gaps_find_heads(GapList *list);
/* The causes are gathered, and the join has a profile. */
void gaps_add_samples(GapList *list, const ProfileJoin *join);

/* Equal for the instances of a template, and other functions that start on one line. */
static inline uint64_t position_key(const FileCoverage *file, const FunctionCount *function) {
    return function->line ? map_key((uintptr_t)file, function->line) : (uintptr_t)function;
}

#endif
