/* The one name by which every page and the terminal know a function. */
#ifndef COVLAP_ANALYZE_FUNCTION_NAMES_H
#define COVLAP_ANALYZE_FUNCTION_NAMES_H

#include "model/profile_join.h"
#include "model/table.h"

/* Appends its display name (model/symbol_display.h), and nothing for NULL. Where the symbol cannot
 * be decoded, that is what the source has at its line. False if it stays mangled all the same. */
bool function_add_name(Buffer *out, const FileCoverage *file, const FunctionCount *function);

/* Whether it is the part of a virtual destructor that `delete` calls, and the records also have the
 * part that does the work. `function` is one of them. */
bool is_deleting_destructor(const Records *records, const FunctionCount *function);

/* A function in a list that has a row or a frame for each instance. All but `symbol` may be 0. */
typedef struct {
    Str symbol;
    const FileCoverage *file; /* with `function`, its coverage */
    const FunctionCount *function;
    Str path, module;
    uint32_t line;
    uint32_t entry; /* as in ProfileFunction */
    bool inlined;
    Str name; /* the result; it may start as what function_add_name gives */
} ListedFunction;

/* A sampled function goes by the name of the coverage function that it matches. */
ListedFunction listed_profile_function(const ProfileJoin *join, uint32_t function);

/* Gives each its display name. Different functions that would share one get the first of these that
 * tells them apart: template arguments, file and line, module, a hash of the symbol. */
void functions_name_apart(ListedFunction *functions, size_t count, Arena *arena);

/* That for each function of a profile, in order. */
const ListedFunction *profile_functions_named(const ProfileJoin *join, Arena *arena);

/* Does that to a table's column `name`, from its column `symbol`, if it has both: for the
 * first `top` rows, or for all if that is 0. */
void table_use_display_names(Table *table, size_t top);

#endif
