/* SonarQube's generic test coverage format, for sonar.coverageReportPaths. */
#include "analyze/totals.h"
#include "base/limits.h"
#include "base/output.h"
#include "base/xml.h"
#include "emit/export_formats.h"

static const NoticeKind outside_file = {
    "lines-not-exported",
    "lines that are not in their file are left out, as SonarQube stops at one",
    "they mostly come from #line in generated code; --exclude leaves such a file out",
    NOTICE_EXPECTED};

static void write_file(const Export *export, XmlWriter *xml, const FileCoverage *file,
                       SourceText *source) {
    const SourceProvider *sources = &export->dataset->sources;
    bool has_text = file->has_source && sources->load(sources->context, file->path, source);
    size_t last = has_text ? source_line_count(source) : LIMIT_LINE_NUMBER;
    xml_begin(xml, "file");
    xml_write_attribute(xml, "path", file->name);
    xml_write_text(xml, STR("\n"));
    size_t next_branch = 0;
    VECTOR_EACH (const LineCount, line, &file->records.lines) {
        if (line->line == 0 || line->line > last) {
            notices_add(export->notices, &outside_file, 1, "%.*s:%u", STR_SHOWN(file->name),
                        line->line);
            continue;
        }
        Tally arms = tally_line_branches(&file->records.branches, line->line, &next_branch);
        xml_begin(xml, "lineToCover");
        xml_write_u64(xml, "lineNumber", line->line);
        xml_write_attribute(xml, "covered", line->count > 0 ? STR("true") : STR("false"));
        if (arms.found > 0) {
            xml_write_u64(xml, "branchesToCover", arms.found);
            xml_write_u64(xml, "coveredBranches", arms.hit);
        }
        xml_end(xml);
    }
    xml_end(xml);
}

static bool write_sonarqube(const Export *export, Error *error) {
    Output *output = output_open(export->path, error);
    if (output == NULL)
        return false;
    export_notice_stray_branches(export);
    Buffer text = {0};
    XmlWriter *xml = xml_writer_open(&text);
    xml_write_prolog(xml, NULL, NULL);
    xml_begin(xml, "coverage");
    xml_write_u64(xml, "version", 1);
    xml_write_text(xml, STR("\n"));
    const Coverage *coverage = &export->dataset->coverage;
    SourceText source = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < coverage->files.count; i++) {
        write_file(export, xml, &coverage->files.items[i], &source);
        ok = output_write(output, buffer_str(&text), error);
        text.size = 0;
    }
    xml_end(xml);
    xml_writer_close(xml);
    ok = ok && output_write(output, buffer_str(&text), error);
    buffer_free(&text);
    source_free(&source);
    return output_close(output, ok, error);
}

const ExportFormat sonarqube_export = {"sonarqube", false, write_sonarqube};
