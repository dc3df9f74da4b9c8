#include "model/dataset.h"

static void free_steady(Coverage *steady) {
    VECTOR_EACH (FileCoverage, file, &steady->files) {
        file->records.functions.count = 0; /* their graphs are borrowed */
        records_free(&file->records);
    }
    VECTOR_FREE(&steady->files);
    free(steady);
}

void dataset_free(Dataset *dataset) {
    if (dataset->steady)
        free_steady(dataset->steady);
    coverage_free(&dataset->coverage);
    profile_free(dataset->profile);
    site_profile_free(dataset->sites);
    instr_profile_free(dataset->instrumented);
    counters_free(dataset->counters);
    VECTOR_FREE(&dataset->inputs);
    VECTOR_FREE(&dataset->omitted);
    *dataset = (Dataset){0};
}
