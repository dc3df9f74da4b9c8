/* The .gcov text of gcov and `llvm-cov gcov`. Several files may follow each other.
 *
 *             -:    0:Source:shapes.c
 *     function area called 2 returned 100% blocks executed 80%
 *            2*:    7:    if (a && b)
 *     branch  0 taken 2 (fallthrough)
 *     condition outcomes covered 3/4
 *     condition  1 not covered (false)
 *
 * Where functions share lines, the summed rows are followed by each function's own rows, between
 * rules of dashes. Only their branches are new. */
#include "read/formats.h"
#include "read/gcov_output/row.h"

static const NoticeKind percentages = {
    "gcov-percentages", "branches are given as percentages, so each taken one counts as 1",
    "run gcov with -b -c", NOTICE_ODD};
static const NoticeKind unknown_row = {"gcov-unknown-row", "rows of gcov text were not understood",
                                       "check that the file is gcov's own output",
                                       NOTICE_FAILS_GATES};

static const NoticeKind no_rows = {
    "gcov-without-source", "gcov text has no rows for some files, because gcov did not find them",
    "run gcov in the folder where the compiler ran, or use its JSON", NOTICE_FAILS_GATES};

typedef struct {
    Fields fields;
    Fragment fragment;
    GcovRow row;
    uint32_t line;
    size_t placed_functions; /* the later ones start on the next source row */
    bool after_rule, in_instance;
    size_t percentages, unknown_rows;
} GcovText;

static void end_file(GcovText *report) {
    gcov_row_flush(&report->row, report->line, &report->fragment.records);
    if (report->fragment.path != NULL && report->line == 0)
        notices_add(report->fields.reading->notices, &no_rows, 1, "%s",
                    report->fragment.path->text);
    else if (report->fragment.path != NULL && !report->fields.failed)
        gcov_deliver(report->fields.reading, &report->fragment);
    report->placed_functions = report->line = 0;
}

static void read_header(GcovText *report, Str text) {
    if (!str_strip_prefix(&text, STR("Source:")))
        return;
    fields_check_line_ends(&report->fields, text);
    end_file(report);
    Str folder = str_from(report->fields.reading->options->compile_dir);
    report->fragment.path = field_path(&report->fields, folder, str_trim(text));
}

static uint64_t read_count(Fields *fields, Str text) {
    if (text.size > 1 && is_digit(text.data[0]) &&
        str_find_byte(STR("kMGTPE"), text.data[text.size - 1]) != STR_NOT_FOUND)
        fields_reject(fields, "the count %.*s is rounded; run gcov without --human-readable",
                      STR_SHOWN(text));
    return field_count(fields, text, "the count");
}

static void read_source_row(GcovText *report, Str count, uint32_t line) {
    Records *records = &report->fragment.records;
    gcov_row_flush(&report->row, report->line, records);
    report->line = line;
    for (; report->placed_functions < records->functions.count; report->placed_functions++)
        records->functions.items[report->placed_functions].line = line;
    if (report->in_instance || str_equal(count, STR("-")))
        return;
    str_strip_suffix(&count, STR("*"));
    bool never = str_equal(count, STR("#####")) || str_equal(count, STR("====="));
    fields_add_line(&report->fields, records, line, never ? 0 : read_count(&report->fields, count));
}

/* "NAME called 2 returned ...", where a demangled name may hold spaces. */
static void read_function(GcovText *report, Str text) {
    size_t name_size = str_find(text, STR(" called "));
    Str hits, rest;
    if (name_size == STR_NOT_FOUND || !str_cut(str_drop(text, name_size + 8), ' ', &hits, &rest)) {
        fields_reject(&report->fields, "expected \"function NAME called COUNT returned ...\"");
        return;
    }
    FunctionCount function = {.symbol = field_symbol(&report->fields, str_take(text, name_size))};
    function.hits = read_count(&report->fields, hits);
    VECTOR_PUSH(&report->fragment.records.functions, function);
}

static Str next_word(Str *text) {
    *text = str_trim(*text);
    Str word = str_take(*text, str_find_byte(*text, ' '));
    *text = str_trim(str_drop(*text, word.size));
    return word;
}

static void read_branch(GcovText *report, Str text) {
    GcovArm arm = {0};
    next_word(&text); /* gcov's own number also counts calls */
    if (str_strip_prefix(&text, STR("taken "))) {
        Str count = next_word(&text);
        bool percentage = str_strip_suffix(&count, STR("%"));
        report->percentages += percentage;
        arm.taken = read_count(&report->fields, count);
        arm.taken = percentage ? arm.taken > 0 : arm.taken;
        arm.flags = BRANCH_EVALUATED;
    } else if (!str_strip_prefix(&text, STR("never executed"))) {
        fields_reject(&report->fields, "a branch is neither \"taken\" nor \"never executed\"");
    }
    arm.flags |= str_contains(text, STR("(fallthrough)")) ? BRANCH_FALLTHROUGH : 0;
    arm.flags |= str_contains(text, STR("(throw)")) ? BRANCH_EXCEPTION : 0;
    VECTOR_PUSH(&report->row.arms, arm);
}

static void read_condition(GcovText *report, Str text) {
    Fields *fields = &report->fields;
    Str covered, outcomes;
    if (str_starts_with(text, STR("outcomes covered ")) &&
        str_cut(text, '/', &covered, &outcomes)) {
        gcov_row_add_decision(&report->row, fields, field_count(fields, outcomes, "the count"));
        return;
    }
    Str term = next_word(&text);
    if (report->row.decisions.count == 0 || !str_starts_with(text, STR("not covered (")) ||
        !str_ends_with(text, STR(")"))) {
        fields_reject(fields, "expected \"condition outcomes covered K/N\" and then what is not");
        return;
    }
    uint64_t bit = gcov_term_bit(fields, field_number(fields, term, "the term"));
    GcovDecision *decision = &VECTOR_LAST(&report->row.decisions);
    decision->missed[true] |= str_contains(text, STR("true")) ? bit : 0;
    decision->missed[false] |= str_contains(text, STR("false")) ? bit : 0;
}

/* gcov's other rows, and what it says on the terminal when its output is piped. */
static bool is_remark(Str row) {
    static const char *const starts[] = {"call ",
                                         "unconditional ",
                                         "paths covered",
                                         "path ",
                                         "BB ",
                                         "File '",
                                         "Function '",
                                         "Lines executed",
                                         "Branches executed",
                                         "Taken at least",
                                         "Calls executed",
                                         "Condition outcomes",
                                         "No ",
                                         "Creating '",
                                         "Removing '"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (str_starts_with(row, str_from(starts[i])))
            return true;
    return false;
}

static bool starts_like_count(Str row) {
    return is_digit(row.data[0]) || str_find_byte(STR("-#=%$"), row.data[0]) != STR_NOT_FOUND;
}

static void read_numbered_row(GcovText *report, Str row) {
    Fields *fields = &report->fields;
    Str count, rest, number, text;
    if (str_cut(row, ':', &count, &rest) && str_cut(rest, ':', &number, &text)) {
        uint32_t line = field_number(fields, str_trim(number), "the line number");
        if (line == 0)
            read_header(report, text);
        else if (report->fragment.path == NULL)
            fields_reject(fields, "gcov text starts with a \"Source:\" row");
        else
            read_source_row(report, str_trim(count), line);
    } else if (!str_contains(row, STR("-block"))) {
        fields_reject(fields, "expected COUNT:LINE:TEXT");
    }
}

static void read_row(GcovText *report, Str row) {
    bool numbered = starts_like_count(row), after_rule = report->after_rule;
    report->after_rule = str_starts_with(row, STR("------------------"));
    if (report->after_rule) {
        report->in_instance = false;
    } else if (after_rule && !numbered && str_ends_with(row, STR(":"))) {
        report->in_instance = true;
    } else if (numbered) {
        read_numbered_row(report, row);
    } else if (report->fragment.path != NULL && str_strip_prefix(&row, STR("function "))) {
        read_function(report, row);
    } else if (str_strip_prefix(&row, STR("branch "))) {
        read_branch(report, row);
    } else if (str_strip_prefix(&row, STR("condition "))) {
        read_condition(report, row);
    } else {
        report->unknown_rows += !is_remark(row);
    }
}

static bool read_gcov_text(Reading *reading, Error *error) {
    GcovText report = {.fields.reading = reading, .row.states_evaluated = true};
    for (Str row; !report.fields.failed && input_next_line(reading->input, &row);)
        if ((row = str_trim(row)).size > 0)
            read_row(&report, row);
    end_file(&report);
    const char *name = input_name(reading->input);
    notices_add(reading->notices, &percentages, report.percentages, "%s", name);
    notices_add(reading->notices, &unknown_row, report.unknown_rows, "%s", name);
    records_free(&report.fragment.records);
    gcov_row_free(&report.row);
    return fields_finish(&report.fields, error);
}

static bool recognise_gcov_text(Str head) {
    for (Str row; str_next_line(&head, &row);) {
        row = str_trim(row);
        if (row.size > 0 && !is_remark(row))
            return str_strip_prefix(&row, STR("-:")) && str_starts_with(str_trim(row), STR("0:"));
    }
    return false;
}

const InputFormat gcov_text_format = {"gcov-text", ".gcov", recognise_gcov_text, read_gcov_text,
                                      NULL};
