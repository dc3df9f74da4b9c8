/* Every export format. Each is defined beside its writer, and has a row in export.c. */
#ifndef COVLAP_EMIT_EXPORT_FORMATS_H
#define COVLAP_EMIT_EXPORT_FORMATS_H

#include "emit/export.h"

extern const ExportFormat lcov_export, lcov2_export, cobertura_export, sonarqube_export,
    json_export, folded_export;

#endif
