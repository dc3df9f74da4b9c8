/* The JSON of `llvm-cov export`:
 *
 *     {"data": [{"files": [{"filename", "segments", ...}], "functions": [...]}], "type", "version"}
 *
 * Lines come from each file's segments, and all else from the functions, because only they say
 * which instance a branch belongs to and where a macro was used. */
#include "base/map.h"
#include "read/formats.h"
#include "read/llvm/json/json_function.h"
#include "read/llvm/json/segments.h"

enum { NEWEST_MAJOR_VERSION = 3, REGIONS_HELD = 4096 };

static const NoticeKind no_functions = {"llvm-export-without-functions",
                                        "LLVM exports list no functions, so only lines were read",
                                        "run llvm-cov export without -skip-functions", NOTICE_ODD};

typedef struct {
    Fragment fragment;
    LlvmPoints points;
    bool listed; /* in "files"; llvm-cov's filters apply only there */
} SourceFile;

typedef struct {
    Fields fields;
    VECTOR(SourceFile) files;
    Map by_path;
    Fragment lines;
    JsonFunction item;
} LlvmExport;

static SourceFile *file_named(LlvmExport *export, const Name *path) {
    size_t index = map_index(&export->by_path, name_key(path), export->files.count);
    if (index == export->files.count)
        VECTOR_PUSH(&export->files, (SourceFile){.fragment = {.path = path, .compiled = true}});
    return &export->files.items[index];
}

static void read_file(LlvmExport *export) {
    Fields *fields = &export->fields;
    JsonReader *json = fields->json;
    bool has_segments = false;
    /* The version number stayed when the rule for lines changed, but this key came with it. */
    bool since_llvm_18 = false;
    export->lines.path = NULL;
    json_enter_object(json);
    for (Str key; json_next_key(json, &key);) {
        if (str_equal(key, STR("filename"))) {
            export->lines.path = field_path(fields, STR(""), json_read_string(json));
        } else if (str_equal(key, STR("segments"))) {
            has_segments = true;
            llvm_read_segments(fields, since_llvm_18, &export->lines.records);
        } else {
            since_llvm_18 |= str_equal(key, STR("mcdc_records"));
            json_skip(json);
        }
    }
    if (export->lines.path == NULL)
        fields_reject(fields, "a file lacks \"filename\"");
    if (!has_segments)
        fields_reject(fields,
                      "a file lacks \"segments\"; run llvm-cov export without -summary-only");
    if (json_failed(json))
        return;
    file_named(export, export->lines.path)->listed = true;
    fields->reading->sink->add_coverage(fields->reading->sink, &export->lines);
}

static void read_function(LlvmExport *export) {
    JsonFunction *item = &export->item;
    if (!json_function_read(item, &export->fields))
        return;
    SourceFile *own = file_named(export, item->paths.items[0]);
    llvm_function_deliver(item->function, item->symbol, item->hits, &own->fragment.records,
                          &own->points);
    Sink *sink = export->fields.reading->sink;
    VECTOR_EACH (const LlvmRegion, region, &item->code) {
        if (region->file >= item->paths.count)
            continue;
        SourceFile *file = file_named(export, item->paths.items[region->file]);
        llvm_region_record(region, &file->fragment.records);
        if (file->listed && file->fragment.records.regions.count >= REGIONS_HELD)
            sink->add_coverage(sink, &file->fragment);
    }
}

static void deliver_files(LlvmExport *export) {
    Sink *sink = export->fields.reading->sink;
    VECTOR_EACH (SourceFile, file, &export->files) {
        if (file->listed && !json_failed(export->fields.json)) {
            llvm_points_to_records(&file->points, &file->fragment.records);
            sink->add_coverage(sink, &file->fragment);
        }
        records_free(&file->fragment.records);
        VECTOR_FREE(&file->points.all);
    }
    VECTOR_FREE(&export->files);
    map_free(&export->by_path);
}

static void read_program(LlvmExport *export) {
    JsonReader *json = export->fields.json;
    bool has_functions = false;
    json_enter_object(json);
    for (Str key; json_next_key(json, &key);) {
        if (str_equal(key, STR("files"))) {
            for (json_enter_array(json); json_next_item(json);)
                read_file(export);
        } else if (str_equal(key, STR("functions"))) {
            has_functions = true;
            for (json_enter_array(json); json_next_item(json);)
                read_function(export);
        } else {
            json_skip(json);
        }
    }
    const Reading *reading = export->fields.reading;
    notices_add(reading->notices, &no_functions, !has_functions && !json_failed(json), "%s",
                input_name(reading->input));
    deliver_files(export);
}

static void check_version(Fields *fields) {
    Str version = json_read_string(fields->json);
    Str major = str_take(version, str_find_byte(version, '.'));
    if (field_number(fields, major, "the version") > NEWEST_MAJOR_VERSION)
        fields_reject(fields,
                      "LLVM export version %.*s is newer than %d.x, the last that covlap "
                      "reads; use llvm-cov export -format=lcov",
                      STR_SHOWN(version), NEWEST_MAJOR_VERSION);
}

static void read_document(LlvmExport *export) {
    JsonReader *json = export->fields.json;
    bool has_data = false;
    json_enter_object(json);
    for (Str key; json_next_key(json, &key);) {
        if (str_equal(key, STR("data"))) {
            has_data = true;
            for (json_enter_array(json); json_next_item(json);)
                read_program(export);
        } else if (str_equal(key, STR("version"))) {
            check_version(&export->fields);
        } else {
            json_skip(json);
        }
    }
    if (!has_data)
        fields_reject(&export->fields, "this is no llvm-cov export: it lacks \"data\"");
}

static bool read_llvm_export(Reading *reading, Error *error) {
    LlvmExport export = {.fields = {.reading = reading, .json = json_reader_open(reading->input)},
                         .lines.compiled = true,
                         .item.function = llvm_function_new()};
    do
        read_document(&export);
    while (json_peek(export.fields.json) != JSON_END);
    json_function_free(&export.item);
    records_free(&export.lines.records);
    return fields_finish(&export.fields, error);
}

/* The type comes last in the file, so a large export has to be known by its first keys. */
static bool recognise_llvm_export(Str head) {
    char packed[48];
    size_t size = 0;
    for (size_t i = 0; i < head.size && size < sizeof packed; i++)
        if (!is_space(head.data[i]))
            packed[size++] = head.data[i];
    Str start = {packed, size};
    if (str_strip_prefix(&start, STR("{\"data\":[{\"files\":[{")) &&
        (str_starts_with(start, STR("\"branches\"")) ||
         str_starts_with(start, STR("\"expansions\"")) ||
         str_starts_with(start, STR("\"filename\""))))
        return true;
    return json_head_has(head, STR("\"llvm.coverage.json.export\""));
}

const InputFormat llvm_export_format = {"llvm-json", ".json", recognise_llvm_export,
                                        read_llvm_export, NULL};
