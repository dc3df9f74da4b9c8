/* covlap's own JSON, as emit/coverage_json.c writes it. Keys may come in any order, and unknown
 * ones are skipped. A file's own records are its total, and its "tests" the parts of that. */
#include "model/records.h"
#include "read/fields.h"
#include "read/formats.h"

typedef struct {
    Fields fields;
    VECTOR(Fragment) parts; /* of the current file: itself, then its tests */
    Buffer bytes;
    bool has_hits, has_line; /* in the current record */
} CovlapJson;

/* A string, or an array of bytes for text that is not UTF-8. */
static Str read_text(CovlapJson *report) {
    JsonReader *json = report->fields.json;
    if (json_peek(json) != JSON_ARRAY)
        return json_read_string(json);
    report->bytes.size = 0;
    for (json_enter_array(json); json_next_item(json);) {
        uint64_t byte = json_read_u64(json);
        if (byte > UINT8_MAX)
            json_reject(json, "a byte of a name is over 255");
        buffer_add_byte(&report->bytes, (char)byte);
    }
    return buffer_str(&report->bytes);
}

static const Name *read_optional_name(CovlapJson *report) {
    Str text = read_text(report);
    return text.size > 0 ? field_symbol(&report->fields, text) : NULL;
}

static uint32_t read_u32(JsonReader *json) {
    uint64_t value = json_read_u64(json);
    if (value > UINT32_MAX)
        json_reject(json, "an index is past the limit of %u", UINT32_MAX);
    return (uint32_t)value;
}

static uint64_t read_hits(CovlapJson *report) {
    report->has_hits = true;
    return field_json_count(&report->fields);
}

static uint32_t read_line_number(CovlapJson *report) {
    report->has_line = true;
    return field_json_number(&report->fields);
}

static void read_line(CovlapJson *report, Records *records) {
    JsonReader *json = report->fields.json;
    LineCount line = {0};
    for (Str key; json_next_key(json, &key);) {
        if (str_equal(key, STR("line")))
            line.line = read_line_number(report);
        else if (str_equal(key, STR("hits")))
            line.count = read_hits(report);
        else
            json_skip(json);
    }
    fields_add_line(&report->fields, records, line.line, line.count);
}

static void read_function(CovlapJson *report, Records *records) {
    Fields *fields = &report->fields;
    FunctionCount function = {0};
    for (Str key; json_next_key(fields->json, &key);) {
        if (str_equal(key, STR("symbol")))
            function.symbol = field_symbol(fields, read_text(report));
        else if (str_equal(key, STR("hits")))
            function.hits = read_hits(report);
        else if (str_equal(key, STR("line")))
            function.line = field_json_number(fields);
        else if (str_equal(key, STR("end_line")))
            function.end_line = field_json_number(fields);
        else
            json_skip(fields->json);
    }
    if (function.symbol == NULL)
        fields_reject(fields, "a function lacks \"symbol\"");
    VECTOR_PUSH(&records->functions, function);
}

static uint32_t read_flags(JsonReader *json) {
    uint32_t flags = 0;
    for (json_enter_array(json); json_next_item(json);) {
        Str name = json_read_string(json);
        for (size_t i = 0; i < BRANCH_FLAG_COUNT; i++)
            if (str_equal(name, str_from(branch_flag_names[i].name)))
                flags |= branch_flag_names[i].bit;
    }
    return flags;
}

static void read_branch(CovlapJson *report, Records *records) {
    JsonReader *json = report->fields.json;
    BranchCount arm = {0};
    uint32_t ordinal = 0;
    for (Str key; json_next_key(json, &key);) {
        if (str_equal(key, STR("line")))
            arm.line = read_line_number(report);
        else if (str_equal(key, STR("block")))
            arm.block = read_u32(json);
        else if (str_equal(key, STR("id")))
            arm.id = read_u32(json);
        else if (str_equal(key, STR("hits")))
            arm.taken = read_hits(report);
        else if (str_equal(key, STR("flags")))
            arm.flags = read_flags(json);
        else if (str_equal(key, STR("target_line")))
            arm.target_line = field_json_number(&report->fields);
        else if (str_equal(key, STR("column")))
            arm.column = read_u32(json);
        else if (str_equal(key, STR("ordinal")))
            ordinal = read_u32(json);
        else if (str_equal(key, STR("label")))
            arm.label = read_optional_name(report);
        else
            json_skip(json);
    }
    if (arm.column != 0) {
        arm.block = positioned_block(arm.column, ordinal);
        arm.id %= 2;
    }
    arm.id = arm.label != NULL ? 0 : arm.id;
    arm.flags |= arm.taken > 0 ? BRANCH_EVALUATED : 0;
    VECTOR_PUSH(&records->branches, arm);
}

static void read_condition(CovlapJson *report, Records *records) {
    JsonReader *json = report->fields.json;
    ConditionCount outcome = {0};
    for (Str key; json_next_key(json, &key);) {
        if (str_equal(key, STR("line")))
            outcome.line = read_line_number(report);
        else if (str_equal(key, STR("terms")))
            outcome.terms = read_u32(json);
        else if (str_equal(key, STR("decision")))
            outcome.decision = read_u32(json);
        else if (str_equal(key, STR("term")))
            outcome.term = read_u32(json);
        else if (str_equal(key, STR("sense")))
            outcome.sense = json_read_bool(json);
        else if (str_equal(key, STR("hits")))
            outcome.count = read_hits(report);
        else if (str_equal(key, STR("unreachable")))
            outcome.unreachable = json_read_bool(json);
        else if (str_equal(key, STR("expression")))
            outcome.expression = read_optional_name(report);
        else
            json_skip(json);
    }
    VECTOR_PUSH(&records->conditions, outcome);
}

static void read_region(CovlapJson *report, Records *records) {
    JsonReader *json = report->fields.json;
    RegionCount region = {0};
    for (Str key; json_next_key(json, &key);) {
        if (str_equal(key, STR("line")))
            region.line = read_line_number(report);
        else if (str_equal(key, STR("column")))
            region.column = read_u32(json);
        else if (str_equal(key, STR("end_line")))
            region.end_line = field_json_number(&report->fields);
        else if (str_equal(key, STR("end_column")))
            region.end_column = read_u32(json);
        else if (str_equal(key, STR("hits")))
            region.count = read_hits(report);
        else
            json_skip(json);
    }
    VECTOR_PUSH(&records->regions, region);
}

/* Reads the value of any key that files and tests share, and skips that of any other. */
static void read_records(CovlapJson *report, Str key, Records *records) {
    JsonReader *json = report->fields.json;
    void (*read)(CovlapJson *, Records *) = str_equal(key, STR("lines"))        ? read_line
                                            : str_equal(key, STR("functions"))  ? read_function
                                            : str_equal(key, STR("branches"))   ? read_branch
                                            : str_equal(key, STR("conditions")) ? read_condition
                                            : str_equal(key, STR("regions"))    ? read_region
                                                                                : NULL;
    if (read == NULL) {
        json_skip(json);
        return;
    }
    for (json_enter_array(json); json_next_item(json);) {
        json_enter_object(json);
        report->has_hits = report->has_line = false;
        read(report, records);
        if (!report->has_hits || (!report->has_line && read != read_function))
            json_reject(json, "a record lacks \"%s\"", report->has_hits ? "line" : "hits");
    }
}

static void read_test(CovlapJson *report) {
    JsonReader *json = report->fields.json;
    Fragment test = {0};
    json_enter_object(json);
    for (Str key; json_next_key(json, &key);) {
        if (str_equal(key, STR("name")))
            test.test = read_optional_name(report);
        else
            read_records(report, key, &test.records);
    }
    VECTOR_PUSH(&report->parts, test);
}

static void deliver_parts(CovlapJson *report, const Name *path) {
    Sink *sink = report->fields.reading->sink;
    VECTOR_EACH (Fragment, part, &report->parts) {
        bool is_total = part == report->parts.items;
        part->share = report->parts.count == 1 ? SHARE_BOTH : is_total ? SHARE_TOTAL : SHARE_TEST;

        part->path = path;
        part->compiled = true; /* it was cross-checked before it was written */
        if ((is_total || sink->tests != TESTS_IGNORED) && !json_failed(report->fields.json))
            sink->add_coverage(sink, part);
        records_free(&part->records);
    }
    report->parts.count = 0;
}

static void read_file(CovlapJson *report) {
    JsonReader *json = report->fields.json;
    const Name *path = NULL;
    VECTOR_PUSH(&report->parts, (Fragment){0});
    json_enter_object(json);
    for (Str key; json_next_key(json, &key);) {
        if (str_equal(key, STR("path"))) {
            path = field_path(&report->fields, STR(""), read_text(report));
        } else if (str_equal(key, STR("tests"))) {
            for (json_enter_array(json); json_next_item(json);)
                read_test(report);
        } else {
            read_records(report, key, &report->parts.items[0].records);
        }
    }
    if (path == NULL)
        json_reject(json, "a file lacks \"path\"");
    deliver_parts(report, path);
}

static void read_document(CovlapJson *report) {
    JsonReader *json = report->fields.json;
    bool ours = false;
    uint64_t version = 0;
    json_enter_object(json);
    for (Str key; json_next_key(json, &key);) {
        if (str_equal(key, STR("format"))) {
            ours = str_equal(json_read_string(json), STR(COVERAGE_JSON_FORMAT));
        } else if (str_equal(key, STR("version"))) {
            if ((version = json_read_u64(json)) > COVERAGE_JSON_VERSION)
                json_reject(json,
                            "covlap JSON version %llu is newer than %d, the last that this "
                            "covlap reads",
                            (unsigned long long)version, COVERAGE_JSON_VERSION);
        } else if (str_equal(key, STR("incomplete"))) {
            if (json_read_bool(json))
                notice_incomplete_input(report->fields.reading);
        } else if (str_equal(key, STR("files"))) {
            for (json_enter_array(json); json_next_item(json);)
                read_file(report);
        } else {
            json_skip(json);
        }
    }
    if (!ours || version == 0)
        json_reject(json, "this is no covlap JSON: it needs \"format\": \"" COVERAGE_JSON_FORMAT
                          "\" and a \"version\"");
}

static bool read_covlap_json(Reading *reading, Error *error) {
    CovlapJson report = {.fields = {.reading = reading, .json = json_reader_open(reading->input)}};
    do
        read_document(&report);
    while (json_peek(report.fields.json) != JSON_END);
    VECTOR_FREE(&report.parts);
    buffer_free(&report.bytes);
    return fields_finish(&report.fields, error);
}

static bool recognise_covlap_json(Str head) {
    return json_head_has(head, STR("\"" COVERAGE_JSON_FORMAT "\"")) &&
           json_head_has(head, STR("\"format\""));
}

const InputFormat covlap_json_format = {"covlap-json", ".json", recognise_covlap_json,
                                        read_covlap_json, NULL};
