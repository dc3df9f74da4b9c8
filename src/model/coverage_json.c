#include "model/coverage_json.h"

const BranchFlagName branch_flag_names[BRANCH_FLAG_COUNT] = {
    {"evaluated", BRANCH_EVALUATED},
    {"exception", BRANCH_EXCEPTION},
    {"fallthrough", BRANCH_FALLTHROUGH},
    {"unreachable", BRANCH_UNREACHABLE},
    {"beside_exception", BRANCH_BESIDE_EXCEPTION},
    {"anonymous", BRANCH_ANONYMOUS},
    {"from_graph", BRANCH_FROM_GRAPH},
    {"after_throw", BRANCH_AFTER_THROW},
    {"if_true", BRANCH_IF_TRUE},
    {"if_false", BRANCH_IF_FALSE},
};
