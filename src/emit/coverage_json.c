/* covlap's own JSON. docs/exports.md describes it, and read/covlap_json.c reads it back. */
#include "analyze/totals.h"
#include "base/escape.h"
#include "base/json.h"
#include "emit/export_formats.h"
#include "emit/ordered_output.h"
#include "model/records.h"

typedef struct {
    JsonWriter *json;
    Buffer checked;
} Writer;

static void write_number(Writer *writer, const char *key, uint64_t value) {
    json_write_key(writer->json, key);
    json_write_u64(writer->json, value);
}

/* 0 stands for unknown, and is left out. */
static void write_known(Writer *writer, const char *key, uint32_t value) {
    if (value != 0)
        write_number(writer, key, value);
}

/* A JSON string cannot hold bytes that are not UTF-8, so such text becomes an array of them. */
static void write_text(Writer *writer, const char *key, Str text) {
    json_write_key(writer->json, key);
    writer->checked.size = 0;
    escape_utf8(&writer->checked, text);
    if (str_equal(text, buffer_str(&writer->checked))) {
        json_write_string(writer->json, text);
        return;
    }
    json_begin_array(writer->json);
    for (size_t i = 0; i < text.size; i++)
        json_write_u64(writer->json, (unsigned char)text.data[i]);
    json_end_array(writer->json);
}

static void begin_list(Writer *writer, const char *key) {
    json_write_key(writer->json, key);
    json_begin_array(writer->json);
}

static void write_lines(Writer *writer, const LineCounts *lines) {
    begin_list(writer, "lines");
    VECTOR_EACH (const LineCount, line, lines) {
        json_begin_object(writer->json);
        write_number(writer, "line", line->line);
        write_number(writer, "hits", line->count);
        json_end_object(writer->json);
    }
    json_end_array(writer->json);
}

static void write_functions(Writer *writer, const FunctionCounts *functions) {
    begin_list(writer, "functions");
    VECTOR_EACH (const FunctionCount, function, functions) {
        json_begin_object(writer->json);
        write_text(writer, "symbol", name_str(function->symbol));
        write_known(writer, "line", function->line);
        write_known(writer, "end_line", function->end_line);
        write_number(writer, "hits", function->hits);
        json_end_object(writer->json);
    }
    json_end_array(writer->json);
}

static void write_branches(Writer *writer, const BranchCounts *branches) {
    begin_list(writer, "branches");
    uint32_t ordinal = 0;
    VECTOR_EACH (const BranchCount, arm, branches) {
        json_begin_object(writer->json);
        write_number(writer, "line", arm->line);
        write_number(writer, "block", arm->block);
        if (arm->label != NULL)
            write_text(writer, "label", name_str(arm->label));
        else
            write_number(writer, "id", arm->id);
        write_number(writer, "hits", arm->taken);
        write_known(writer, "column", arm->column);
        if (arm > branches->items && arm->line == arm[-1].line && arm->column == arm[-1].column)
            ordinal += arm->block != arm[-1].block;
        else
            ordinal = 0;
        write_known(writer, "ordinal", arm->column ? ordinal : 0);
        write_known(writer, "target_line", arm->target_line);
        begin_list(writer, "flags");
        for (size_t i = 0; i < BRANCH_FLAG_COUNT; i++)
            if (arm->flags & branch_flag_names[i].bit)
                json_write_string(writer->json, str_from(branch_flag_names[i].name));
        json_end_array(writer->json);
        json_end_object(writer->json);
    }
    json_end_array(writer->json);
}

static void write_conditions(Writer *writer, const ConditionCounts *conditions) {
    begin_list(writer, "conditions");
    VECTOR_EACH (const ConditionCount, outcome, conditions) {
        json_begin_object(writer->json);
        write_number(writer, "line", outcome->line);
        write_number(writer, "terms", outcome->terms);
        write_number(writer, "decision", outcome->decision);
        write_number(writer, "term", outcome->term);
        json_write_key(writer->json, "sense");
        json_write_bool(writer->json, outcome->sense);
        write_number(writer, "hits", outcome->count);
        if (outcome->expression != NULL)
            write_text(writer, "expression", name_str(outcome->expression));
        if (outcome->unreachable) {
            json_write_key(writer->json, "unreachable");
            json_write_bool(writer->json, true);
        }
        json_end_object(writer->json);
    }
    json_end_array(writer->json);
}

static void write_regions(Writer *writer, const RegionCounts *regions) {
    begin_list(writer, "regions");
    VECTOR_EACH (const RegionCount, region, regions) {
        json_begin_object(writer->json);
        write_number(writer, "line", region->line);
        write_number(writer, "column", region->column);
        write_number(writer, "end_line", region->end_line);
        write_number(writer, "end_column", region->end_column);
        write_number(writer, "hits", region->count);
        json_end_object(writer->json);
    }
    json_end_array(writer->json);
}

static void write_records(Writer *writer, const Records *records) {
    write_lines(writer, &records->lines);
    write_functions(writer, &records->functions);
    write_branches(writer, &records->branches);
    write_conditions(writer, &records->conditions);
    if (records->regions.count > 0)
        write_regions(writer, &records->regions);
}

static void write_totals(Writer *writer, Totals totals) {
    json_write_key(writer->json, "totals");
    json_begin_object(writer->json);
    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        json_write_key(writer->json, metric_name((Metric)metric));
        json_begin_object(writer->json);
        write_number(writer, "hit", totals.of[metric].hit);
        write_number(writer, "found", totals.of[metric].found);
        json_end_object(writer->json);
    }
    json_end_object(writer->json);
}

static void write_file(Writer *writer, const Export *export, const FileCoverage *file) {
    json_begin_object(writer->json);
    write_text(writer, "path", export->relative ? file->name : name_str(file->path));
    write_totals(writer, totals_of_records(&file->records, export->fold_instances));
    write_records(writer, &file->records);
    if (export->tests) {
        begin_list(writer, "tests");
        VECTOR_EACH (const TestRecords, test, &file->tests) {
            json_begin_object(writer->json);
            write_text(writer, "name", name_str(test->test));
            write_records(writer, &test->records);
            json_end_object(writer->json);
        }
        json_end_array(writer->json);
    }
    json_end_object(writer->json);
}

static void write_head(Writer *writer, const Export *export) {
    json_begin_object(writer->json);
    write_text(writer, "format", STR(COVERAGE_JSON_FORMAT));
    write_number(writer, "version", COVERAGE_JSON_VERSION);
    if (export_is_incomplete(export)) {
        json_write_key(writer->json, "incomplete");
        json_write_bool(writer->json, true);
    }
    write_totals(writer, totals_of_coverage(&export->dataset->coverage, export->fold_instances));
    begin_list(writer, "files");
}

/* The head, and then each file. The last piece closes what the head left open. */
static void write_piece(Buffer *out, const void *context, size_t piece) {
    const Export *export = context;
    const Coverage *coverage = &export->dataset->coverage;
    buffer_add_text(out, piece > 1 ? "," : "");
    Writer writer = {.json = json_writer_open(out, false)};
    if (piece == 0)
        write_head(&writer, export);
    else
        write_file(&writer, export, &coverage->files.items[piece - 1]);
    json_writer_close(writer.json);
    out->size--; /* its line end */
    buffer_add_text(out, piece == coverage->files.count ? "]}\n" : "");
    buffer_free(&writer.checked);
}

static bool write_json(const Export *export, Error *error) {
    return ordered_output_write(export->path, export->workers,
                                1 + export->dataset->coverage.files.count, write_piece, export,
                                error);
}

const ExportFormat json_export = {"json", false, write_json};
