/* What the files of the explainer share. */
#ifndef COVLAP_ANALYZE_EXPLAIN_PARTS_H
#define COVLAP_ANALYZE_EXPLAIN_PARTS_H

#include "analyze/causes/classes.h"
#include "analyze/explain/explain.h"

/* rows.c */
/* The text lasts until a few other files have been asked for, or another guard is read. */
const SourceText *quoted_source(Explainer *explainer, const Name *path);
void open_file(const Explainer *explainer, OpenFile *file, const Name *path);
void open_file_free(OpenFile *file);
/* NULL for a header that has none. */
const FileCoverage *coverage_of_unit(const Explainer *explainer, uint32_t unit);
uint32_t unit_of_file(const Explainer *explainer, const FileCoverage *file);
/* NULL if the test ran nothing in the file. */
const Records *records_of_test(const FileCoverage *file, const Name *test);
/* The gaps of a file. */
const Gap *gaps_in_file(const GapList *list, const FileCoverage *file, size_t *count);
Str name_of_function(Explainer *explainer, const FunctionCount *function);
void row_set_function(Explainer *explainer, SourceRow *row, const FileCoverage *file,
                      const FunctionCount *function);
/* Appends lines as they are written. */
void add_excerpt(Explainer *explainer, SourceRows *rows, const Name *path, LineRange lines);

/* explain.c */
void add_test(Explainer *explainer, const Name *name, Explanation *explanation);

/* members.c */
/* Fills Explainer.assignments, unless that is done. */
void index_assignments(Explainer *explainer);

/* origins.c */
/* Fills the origins, and what a debugger needs. With `deep` it follows arguments into callers. */
void add_origins(Explainer *explainer, const Gap *head, bool deep, Explanation *explanation);

/* failures.c */
/* Whether the condition needs that library call, whose result it tests, to fail. */
bool needs_failure(const Tokens *tokens, const Condition *condition, const Tokens *call_tokens,
                   uint32_t call);
/* A function such as strlen, whose result follows from its arguments. */
bool is_pure_call(const Tokens *tokens, uint32_t call);

/* declaration.c */
/* Adds nothing unless the gap is a function, and one declaration fits it best. */
void add_declaration(Explainer *explainer, const Gap *gap, Explanation *explanation);

/* route.c */
void add_route(Explainer *explainer, const Cause *cause, Explanation *explanation);

#endif
