/* Every input format. Each is defined beside its reader, and has a row in registry.c. */
#ifndef COVLAP_READ_FORMATS_H
#define COVLAP_READ_FORMATS_H

#include "read/reader.h"

extern const InputFormat gcno_format, test_data_format, lcov_format, llvm_export_format,
    llvm_profile_data_format, gcov_json_format, gcov_text_format, gcov_intermediate_format,
    cobertura_format, jacoco_format, go_cover_format, covlap_json_format, perf_script_format,
    perf_data_format, folded_format, pprof_format, llvm_sample_format, llvm_proftext_format,
    armnn_format, perf_stat_format;

#endif
