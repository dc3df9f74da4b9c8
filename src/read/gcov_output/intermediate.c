/* What `gcov -i` wrote until GCC 8, and `llvm-cov gcov -i` still writes. Bazel collects it.
 *
 *     version:8.5.0                     GCC 8 only
 *     file:PATH
 *     function:LINE,COUNT,NAME          GCC 8: LINE,END_LINE,COUNT,NAME
 *     lcount:LINE,COUNT                 GCC 8 adds whether a block of the line never ran
 *     branch:LINE,taken                 or nottaken, or notexec
 *
 * An arm has no count, so a taken one counts 1. */
#include "read/formats.h"
#include "read/gcov_output/row.h"

typedef struct {
    Fields fields;
    Fragment fragment;
    uint32_t next_arm; /* on the last line */
} Report;

static void end_file(Report *report) {
    if (report->fragment.path != NULL && !report->fields.failed)
        gcov_deliver(report->fields.reading, &report->fragment);
    records_clear(&report->fragment.records);
}

static bool read_function(Report *report, uint32_t line, Str rest) {
    Fields *fields = &report->fields;
    FunctionCount function = {.line = line};
    Str count, name;
    if (!str_cut(rest, ',', &count, &name) || name.size == 0)
        return false;
    if (is_digit(name.data[0])) {
        function.end_line = field_number(fields, count, "the end line");
        if (!str_cut(name, ',', &count, &name))
            return false;
    }
    function.hits = field_count(fields, count, "the count");
    function.symbol = field_symbol(fields, name);
    VECTOR_PUSH(&report->fragment.records.functions, function);
    return true;
}

static bool read_count(Report *report, uint32_t line, Str count) {
    Str unexecuted;
    str_cut(count, ',', &count, &unexecuted);
    fields_add_line(&report->fields, &report->fragment.records, line,
                    field_count(&report->fields, count, "the count"));
    report->next_arm = 0;
    return true;
}

static bool read_arm(Report *report, uint32_t line, Str state) {
    bool taken = str_equal(state, STR("taken"));
    bool evaluated = taken || str_equal(state, STR("nottaken"));
    BranchCount arm = {.taken = taken,
                       .line = line,
                       .id = report->next_arm++,
                       .flags = evaluated ? BRANCH_EVALUATED : 0};
    if (line != 0)
        VECTOR_PUSH(&report->fragment.records.branches, arm);
    return evaluated || str_equal(state, STR("notexec"));
}

static bool read_record(Report *report, Str record) {
    Fields *fields = &report->fields;
    Str tag, value, number, rest;
    if (!str_cut(record, ':', &tag, &value))
        return false;
    if (str_equal(tag, STR("version")) || str_equal(tag, STR("cwd")))
        return true;
    if (str_equal(tag, STR("file"))) {
        end_file(report);
        report->fragment.path =
            field_path(fields, str_from(fields->reading->options->compile_dir), value);
        return true;
    }
    if (report->fragment.path == NULL || !str_cut(value, ',', &number, &rest))
        return false;
    uint32_t line = field_number(fields, number, "the line");
    if (str_equal(tag, STR("lcount")))
        return read_count(report, line, rest);
    if (str_equal(tag, STR("branch")))
        return read_arm(report, line, rest);
    return str_equal(tag, STR("function")) && read_function(report, line, rest);
}

static bool read_intermediate(Reading *reading, Error *error) {
    Report report = {.fields.reading = reading, .fragment.compiled = true};
    for (Str record; !report.fields.failed && input_next_line(reading->input, &record);) {
        record = str_trim(record);
        fields_check_line_ends(&report.fields, record);
        if (record.size > 0 && !read_record(&report, record))
            fields_reject(&report.fields,
                          "expected file:, and then function:, lcount: or branch:; found \"%.*s\"",
                          STR_SHOWN(record));
    }
    end_file(&report);
    records_free(&report.fragment.records);
    return fields_finish(&report.fields, error);
}

static bool recognise(Str head) {
    bool has_file = false;
    for (Str record; str_next_line(&head, &record);) {
        record = str_trim(record);
        if (str_starts_with(record, STR("file:")))
            has_file = true;
        else if (record.size > 0 && !str_starts_with(record, STR("version:")) &&
                 !str_starts_with(record, STR("cwd:")))
            return has_file && (str_starts_with(record, STR("function:")) ||
                                str_starts_with(record, STR("lcount:")));
    }
    return has_file;
}

const InputFormat gcov_intermediate_format = {"gcov-intermediate", ".gcov", recognise,
                                              read_intermediate, NULL};
