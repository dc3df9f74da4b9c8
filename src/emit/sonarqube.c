/* SonarQube's generic test coverage format, for sonar.coverageReportPaths. */
#include "analyze/totals.h"
#include "base/limits.h"
#include "base/xml.h"
#include "emit/export_formats.h"
#include "emit/ordered_output.h"

static const NoticeKind outside_file = {
    "lines-not-exported",
    "lines that are not in their file are left out, as SonarQube stops at one",
    "they mostly come from #line in generated code; --exclude leaves such a file out",
    NOTICE_EXPECTED};

static void write_file(const Export *export, XmlWriter *xml, const FileCoverage *file) {
    const SourceProvider *sources = &export->dataset->sources;
    SourceText source = {0};
    bool has_text = file->has_source && sources->load(sources->context, file->path, &source);
    size_t last = has_text ? source_line_count(&source) : LIMIT_LINE_NUMBER;
    source_free(&source);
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

/* The first piece opens the root, each file has one, and the last closes it. */
static void render_piece(Buffer *out, const void *context, size_t piece) {
    const Export *export = context;
    const Coverage *coverage = &export->dataset->coverage;
    XmlWriter *xml = xml_writer_open(out);
    if (piece == 0) {
        xml_write_prolog(xml, NULL, NULL);
        xml_write_elements(xml, STR("<coverage version=\"1\">\n"));
    } else if (piece <= coverage->files.count) {
        write_file(export, xml, &coverage->files.items[piece - 1]);
    } else {
        xml_write_elements(xml, STR("</coverage>\n"));
    }
    xml_writer_close(xml);
}

static bool write_sonarqube(const Export *export, Error *error) {
    export_notice_stray_branches(export);
    return ordered_output_write(export->path, export->workers,
                                export->dataset->coverage.files.count + 2, render_piece, export,
                                error);
}

const ExportFormat sonarqube_export = {"sonarqube", false, write_sonarqube};
