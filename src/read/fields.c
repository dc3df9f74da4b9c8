#include "read/fields.h"

#include <stdio.h>

#include "base/limits.h"
#include "base/path.h"

static const NoticeKind zero_line = {"report-line-zero", "records for line 0 were left out",
                                     "check the tool that wrote the report", NOTICE_ODD};

void fields_reject(Fields *fields, const char *format, ...) {
    if (fields->failed)
        return;
    fields->failed = true;
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (fields->json != NULL)
        json_reject(fields->json, "%s", cause);
    else if (fields->xml != NULL)
        xml_reject(fields->xml, "%s", cause);
    else
        input_line_error(fields->reading->input, &fields->cause, "%s", cause);
}

bool fields_finish(Fields *fields, Error *error) {
    const Reading *reading = fields->reading;
    const char *name = input_name(reading->input);
    notices_add(reading->notices, &negative_counts_notice, fields->negative_counts, "%s", name);
    notices_add(reading->notices, &unusable_name_notice, fields->unusable_names, "%s", name);
    notices_add(reading->notices, &zero_line, fields->zero_lines, "%s", name);
    if (fields->json != NULL)
        return json_reader_close(fields->json, error);
    if (fields->failed && fields->xml == NULL)
        return FAIL(error, "%s", fields->cause.message);
    return true;
}

uint64_t field_count(Fields *fields, Str text, const char *what) {
    uint64_t count = 0;
    double real = 0;
    if (str_to_u64(text, &count) || str_to_u64(str_trim(text), &count))
        return count;
    /* A fraction is no count: "1.234" may be a thousand with a separator. */
    bool fraction = str_find_byte(text, '.') != STR_NOT_FOUND && !str_ends_with(text, STR(".0")) &&
                    str_find_byte(text, 'e') == STR_NOT_FOUND &&
                    str_find_byte(text, 'E') == STR_NOT_FOUND;
    if (fraction || !str_to_double(text, &real)) {
        fields_reject(fields, "%s is \"%.*s\", which is not a count", what, STR_SHOWN(text));
        return 0;
    }
    fields->negative_counts += real < 0;
    return real <= 0 ? 0 : real >= 0x1p64 ? UINT64_MAX : (uint64_t)real;
}

uint32_t field_number(Fields *fields, Str text, const char *what) {
    uint64_t number = 0;
    if (!str_to_u64(text, &number) && !str_to_u64(str_trim(text), &number))
        fields_reject(fields, "%s is \"%.*s\", which is not a whole number", what, STR_SHOWN(text));
    else if (number > LIMIT_LINE_NUMBER)
        fields_reject(fields, "%s is past the limit of %d", what, LIMIT_LINE_NUMBER);
    else
        return (uint32_t)number;
    return 0;
}

const Name *field_path(Fields *fields, Str folder, Str path) {
    Buffer joined = {0};
    Str normal = path_normalise(&joined, folder, path);
    if (normal.size > LIMIT_NAME_BYTES) {
        fields_reject(fields, "a path is longer than the limit of %d bytes", LIMIT_NAME_BYTES);
    } else if (path.size == 0 || normal.size > LIMIT_PATH_BYTES) {
        fields->unusable_names++;
        normal = STR("");
    }
    if (str_find_byte(normal, '\0') != STR_NOT_FOUND)
        fields_reject(fields, "a path holds a zero byte");
    const Name *name = name_intern(fields->reading->names, fields->failed ? STR("?") : normal);
    buffer_free(&joined);
    return name;
}

const Name *field_symbol(Fields *fields, Str symbol) {
    fields->unusable_names += symbol.size == 0;
    if (symbol.size > LIMIT_NAME_BYTES)
        fields_reject(fields, "a name is longer than the limit of %d bytes", LIMIT_NAME_BYTES);
    return name_intern(fields->reading->names, fields->failed ? STR("?") : symbol);
}

uint64_t field_json_count(Fields *fields) {
    uint64_t small;
    if (json_read_small_counts(fields->json, &small, 1) > 0)
        return small;
    return field_count(fields, json_read_scalar(fields->json), "a value");
}

uint32_t field_json_number(Fields *fields) {
    uint64_t small;
    if (json_read_small_counts(fields->json, &small, 1) > 0)
        return (uint32_t)small;
    return field_number(fields, json_read_scalar(fields->json), "a line, column or index");
}

static Str required_attribute(Fields *fields, const char *attribute) {
    Str value = xml_attribute(fields->xml, str_from(attribute));
    if (value.data != NULL)
        return value;
    fields_reject(fields, "the attribute \"%s\" is missing", attribute);
    return STR("0");
}

uint64_t field_xml_count(Fields *fields, const char *attribute) {
    return field_count(fields, required_attribute(fields, attribute), attribute);
}

uint32_t field_xml_number(Fields *fields, const char *attribute) {
    return field_number(fields, required_attribute(fields, attribute), attribute);
}

void fields_check_line_ends(Fields *fields, Str row) {
    if (str_find_byte(row, '\r') != STR_NOT_FOUND)
        fields_reject(fields, "lines end in a bare carriage return; save the file with LF or CRLF");
}

bool fields_allow_implied(Fields *fields, uint64_t records) {
    uint64_t allowed =
        IMPLIED_RECORDS_FREE + IMPLIED_RECORDS_PER_BYTE * input_offset(fields->reading->input);
    if (records > allowed - fields->implied_records)
        fields_reject(fields,
                      "ranges and ratios stand for more records than the limit of %d, plus %d for "
                      "each byte of input",
                      IMPLIED_RECORDS_FREE, IMPLIED_RECORDS_PER_BYTE);
    else
        fields->implied_records += records;
    return !fields->failed;
}

void fields_add_line(Fields *fields, Records *records, uint32_t line, uint64_t count) {
    if (line == 0)
        fields->zero_lines++;
    else
        VECTOR_PUSH(&records->lines, (LineCount){.count = count, .line = line});
}

void fields_add_ratio(Fields *fields, Records *records, uint32_t line, bool ran, uint64_t taken,
                      uint64_t total) {
    if (total > LIMIT_LINE_NUMBER)
        total = UINT64_MAX; /* no input is large enough to be allowed so many */
    if (line == 0 || !fields_allow_implied(fields, total))
        return;
    uint32_t flags = BRANCH_ANONYMOUS | (ran || taken > 0 ? BRANCH_EVALUATED : 0);
    for (uint32_t arm = 0; arm < total; arm++)
        VECTOR_PUSH(&records->branches,
                    (BranchCount){.taken = arm < taken, .line = line, .id = arm, .flags = flags});
}

bool json_head_has(Str head, Str key) {
    return str_starts_with(str_trim(head), STR("{")) && str_contains(head, key);
}
