#include "model/dataset.h"

void dataset_free(Dataset *dataset) {
    coverage_free(&dataset->coverage);
    profile_free(dataset->profile);
    site_profile_free(dataset->sites);
    instr_profile_free(dataset->instrumented);
    counters_free(dataset->counters);
    VECTOR_FREE(&dataset->inputs);
    VECTOR_FREE(&dataset->omitted);
    *dataset = (Dataset){0};
}
