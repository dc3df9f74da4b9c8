/* Finds the guards that one setting would meet together: those with the same operand and needed
 * value, where the operand reads only globals and members. */
#ifndef COVLAP_ANALYZE_CAUSES_SETTINGS_H
#define COVLAP_ANALYZE_CAUSES_SETTINGS_H

#include "analyze/causes/links.h"
#include "analyze/gaps/find.h"

/* For each code token, whether it is in an operand. The caller frees it. */
bool *operand_tokens(const FileGaps *file);
/* The unit's outline has the references of those tokens. */
void unit_add_operands(Unit *unit, const FileGaps *file);
/* Sets GapNode.setting. The project is linked. */
void project_find_settings(Project *project);

#endif
