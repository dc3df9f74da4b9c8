/* What the writer and the reader of covlap's own JSON agree on. docs/exports.md describes it. */
#ifndef COVLAP_MODEL_COVERAGE_JSON_H
#define COVLAP_MODEL_COVERAGE_JSON_H

#include "model/records.h"

#define COVERAGE_JSON_FORMAT "covlap-coverage"
enum { COVERAGE_JSON_VERSION = 1 };

typedef struct {
    const char *name;
    uint32_t bit;
} BranchFlagName;

enum { BRANCH_FLAG_COUNT = 10 };
extern const BranchFlagName branch_flag_names[BRANCH_FLAG_COUNT];

#endif
