/* One item of an export's "functions". */
#ifndef COVLAP_READ_LLVM_JSON_JSON_FUNCTION_H
#define COVLAP_READ_LLVM_JSON_JSON_FUNCTION_H

#include "read/fields.h"
#include "read/llvm/json/function.h"

typedef struct {
    LlvmRegion region;
    uint64_t false_count;
} JsonBranch;

/* Set `function`, and leave the rest zero. It can be read into again and again. */
typedef struct {
    LlvmFunction *function;
    const Name *symbol;
    uint64_t hits;
    VECTOR(const Name *) paths; /* by file number */
    VECTOR(LlvmRegion) code;    /* its regions of code */
    VECTOR(JsonBranch) branches;
    VECTOR(bool) covered;
    VECTOR(const Name *) known_paths;
    VECTOR(SourceText) sources; /* beside those; loaded when first needed */
    Map path_by_spelling, source_by_path;
} JsonFunction;

/* False if it fails the reading. Otherwise `function` is ready to deliver. */
bool json_function_read(JsonFunction *item, Fields *fields);
void json_function_free(JsonFunction *item);

#endif
