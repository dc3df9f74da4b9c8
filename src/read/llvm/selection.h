/* Which functions of the programs that were found are part of the coverage. A build tree also holds
 * programs of earlier builds, whose functions lie on lines that have since moved or gone. */
#ifndef COVLAP_READ_LLVM_SELECTION_H
#define COVLAP_READ_LLVM_SELECTION_H

#include "read/llvm/catalogue.h"

/* Sets `counted` and `variant`. The functions have their counts and their symbols. */
void catalogue_select(Catalogue *catalogue, const LlvmPrograms *programs, const Reading *reading);

#endif
