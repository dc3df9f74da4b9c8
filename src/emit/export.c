#include "emit/export.h"

#include "emit/export_formats.h"

static const ExportFormat *const formats[] = {
    &lcov_export, &lcov2_export, &cobertura_export, &sonarqube_export, &json_export, &folded_export,
};

const ExportFormat *export_format_at(size_t index) {
    return index < COUNT_OF(formats) ? formats[index] : NULL;
}

const ExportFormat *export_format_named(Str name) {
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (str_equal(name, str_from(formats[i]->name)))
            return formats[i];
    return NULL;
}

bool export_write(const ExportFormat *format, const Export *export, Error *error) {
    const Dataset *dataset = export->dataset;
    if (format->needs_profile && dataset->profile == NULL)
        return FAIL(error, "the %s format holds sampled stacks, and no input has any",
                    format->name);
    bool other_kinds =
        dataset->profile || dataset->sites || dataset->instrumented || dataset->counters;
    if (!format->needs_profile && dataset->coverage.files.count == 0 && other_kinds)
        return FAIL(error, "the %s format holds coverage, and no input has any%s", format->name,
                    dataset->profile ? "; --format folded writes stacks" : "");
    return format->write(export, error);
}

static const NoticeKind stray_branches = {
    "branches-not-exported", "branches on lines without a count are not in the XML export",
    "--format lcov2 and --format json keep them", NOTICE_EXPECTED};

void export_notice_stray_branches(const Export *export) {
    VECTOR_EACH (const FileCoverage, file, &export->dataset->coverage.files) {
        size_t strays = 0;
        VECTOR_EACH (const BranchCount, arm, &file->records.branches)
            strays += line_find(&file->records.lines, arm->line) == NULL;
        notices_add(export->notices, &stray_branches, strays, "%.*s", STR_SHOWN(file->name));
    }
}

bool export_is_incomplete(const Export *export) {
    VECTOR_EACH (const Notice, notice, notices_list(export->notices))
        if (notice->kind->flags & NOTICE_FAILS_GATES && notice->count > notice->baseline_count)
            return true;
    return false;
}
