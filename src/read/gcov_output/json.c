/* The JSON of `gcov --json-format`, one document for each object:
 *
 *     {"format_version", "gcc_version", "current_working_directory", "files": [{"file",
 *       "functions": [{"name", "start_line", "end_line", "execution_count"}],
 *       "lines": [{"line_number", "count", "branches": [...], "conditions": [...]}]}]}
 *
 * Before GCC 13 keys come in any order, so files wait for the end of their document. */
#include "read/formats.h"
#include "read/gcov_output/row.h"

enum { NEWEST_FORMAT_VERSION = 2 };

typedef struct {
    Fields fields;
    VECTOR(Fragment) files; /* the last is being read */
    const Name *folder;
    GcovRow row;
} GcovJson;

static void read_each(GcovJson *report, void (*read)(GcovJson *)) {
    for (json_enter_array(report->fields.json); json_next_item(report->fields.json);)
        read(report);
}

static void read_function(GcovJson *report) {
    Fields *fields = &report->fields;
    FunctionCount function = {0};
    bool has_count = false;
    json_enter_object(fields->json);
    for (Str key; json_next_key(fields->json, &key);) {
        has_count |= str_equal(key, STR("execution_count"));
        if (str_equal(key, STR("name")))
            function.symbol = field_symbol(fields, json_read_string(fields->json));
        else if (str_equal(key, STR("execution_count")))
            function.hits = field_json_count(fields);
        else if (str_equal(key, STR("start_line")))
            function.line = field_json_number(fields);
        else if (str_equal(key, STR("end_line")))
            function.end_line = field_json_number(fields);
        else
            json_skip(fields->json);
    }
    if (function.symbol == NULL || !has_count)
        fields_reject(fields, "a function lacks \"name\" or \"execution_count\"");
    VECTOR_PUSH(&VECTOR_LAST(&report->files).records.functions, function);
}

static void read_branch(GcovJson *report) {
    JsonReader *json = report->fields.json;
    GcovArm arm = {0};
    bool has_count = false;
    json_enter_object(json);
    for (Str key; json_next_key(json, &key);) {
        has_count |= str_equal(key, STR("count"));
        if (str_equal(key, STR("count")))
            arm.taken = field_json_count(&report->fields);
        else if (str_equal(key, STR("throw")))
            arm.flags |= json_read_bool(json) ? BRANCH_EXCEPTION : 0;
        else if (str_equal(key, STR("fallthrough")))
            arm.flags |= json_read_bool(json) ? BRANCH_FALLTHROUGH : 0;
        else if (str_equal(key, STR("source_block_id")))
            arm.block = field_json_number(&report->fields) + 1;
        else
            json_skip(json);
    }
    if (!has_count)
        fields_reject(&report->fields, "a branch lacks \"count\"");
    VECTOR_PUSH(&report->row.arms, arm);
}

static uint64_t read_terms(Fields *fields) {
    uint64_t mask = 0;
    for (json_enter_array(fields->json); json_next_item(fields->json);)
        mask |= gcov_term_bit(fields, field_json_number(fields));
    return mask;
}

static void read_decision(GcovJson *report) {
    Fields *fields = &report->fields;
    uint64_t outcomes = 0, never_true = 0, never_false = 0;
    json_enter_object(fields->json);
    for (Str key; json_next_key(fields->json, &key);) {
        if (str_equal(key, STR("count")))
            outcomes = field_json_count(fields);
        else if (str_equal(key, STR("not_covered_true")))
            never_true = read_terms(fields);
        else if (str_equal(key, STR("not_covered_false")))
            never_false = read_terms(fields);
        else
            json_skip(fields->json);
    }
    gcov_row_add_decision(&report->row, fields, outcomes);
    VECTOR_LAST(&report->row.decisions).missed[true] = never_true;
    VECTOR_LAST(&report->row.decisions).missed[false] = never_false;
}

static void read_line(GcovJson *report) {
    Fields *fields = &report->fields;
    LineCount line = {0};
    bool has_number = false, has_count = false;
    json_enter_object(fields->json);
    for (Str key; json_next_key(fields->json, &key);) {
        if (str_equal(key, STR("line_number"))) {
            line.line = field_json_number(fields);
            has_number = true;
        } else if (str_equal(key, STR("count"))) {
            line.count = field_json_count(fields);
            has_count = true;
        } else if (str_equal(key, STR("branches"))) {
            read_each(report, read_branch);
        } else if (str_equal(key, STR("conditions"))) {
            read_each(report, read_decision);
        } else {
            json_skip(fields->json);
        }
    }
    if (!has_number || !has_count)
        fields_reject(fields, "a line lacks \"line_number\" or \"count\"");
    Records *records = &VECTOR_LAST(&report->files).records;
    fields_add_line(fields, records, line.line, line.count);
    gcov_row_flush(&report->row, line.line, records);
}

static void read_file(GcovJson *report) {
    JsonReader *json = report->fields.json;
    VECTOR_PUSH(&report->files, (Fragment){0});
    json_enter_object(json);
    for (Str key; json_next_key(json, &key);) {
        if (str_equal(key, STR("file")))
            VECTOR_LAST(&report->files).path =
                field_path(&report->fields, STR(""), json_read_string(json));
        else if (str_equal(key, STR("functions")))
            read_each(report, read_function);
        else if (str_equal(key, STR("lines")))
            read_each(report, read_line);
        else
            json_skip(json);
    }
    if (VECTOR_LAST(&report->files).path == NULL)
        fields_reject(&report->fields, "a file lacks \"file\"");
}

static void deliver_files(GcovJson *report) {
    const Reading *reading = report->fields.reading;
    const char *override = reading->options->compile_dir;
    Str folder = override != NULL ? str_from(override) : name_str(report->folder);
    VECTOR_EACH (Fragment, file, &report->files) {
        file->path = field_path(&report->fields, folder, name_str(file->path));
        if (!json_failed(report->fields.json))
            gcov_deliver(reading, file);
        records_free(&file->records);
    }
    VECTOR_FREE(&report->files);
}

static void read_document(GcovJson *report) {
    Fields *fields = &report->fields;
    JsonReader *json = fields->json;
    bool has_files = false;
    report->folder = NULL;
    json_enter_object(json);
    for (Str key; json_next_key(json, &key);) {
        if (str_equal(key, STR("files"))) {
            has_files = true;
            read_each(report, read_file);
        } else if (str_equal(key, STR("current_working_directory"))) {
            report->folder = name_intern(fields->reading->names, json_read_string(json));
        } else if (str_equal(key, STR("format_version"))) {
            uint32_t version = field_number(fields, json_read_scalar(json), "the format version");
            if (version > NEWEST_FORMAT_VERSION)
                fields_reject(fields,
                              "gcov JSON version %u is newer than %d, the last that covlap "
                              "reads; use gcov's text output",
                              version, NEWEST_FORMAT_VERSION);
        } else {
            json_skip(json);
        }
    }
    if (!has_files)
        fields_reject(fields, "this is no gcov JSON: it lacks \"files\"");
    deliver_files(report);
}

static bool read_gcov_json(Reading *reading, Error *error) {
    GcovJson report = {.fields = {.reading = reading, .json = json_reader_open(reading->input)}};
    do
        read_document(&report);
    while (json_peek(report.fields.json) != JSON_END);
    gcov_row_free(&report.row);
    return fields_finish(&report.fields, error);
}

/* Any key may come first. The last two are in every line and function, and not in gcovr's JSON. */
static bool recognise_gcov_json(Str head) {
    return json_head_has(head, STR("\"gcc_version\"")) ||
           json_head_has(head, STR("\"unexecuted_block\"")) ||
           json_head_has(head, STR("\"blocks_executed\""));
}

const InputFormat gcov_json_format = {"gcov-json", ".json", recognise_gcov_json, read_gcov_json,
                                      NULL};
