#include "cli/run.h"

#include <unistd.h>

#include "base/output.h"
#include "base/suggest.h"
#include "cli/messages.h"
#include "cli/options/root.h"
#include "merge/source_finder.h"
#include "read/registry.h"

static Status read_date(Run *run) {
    const char *fixed = getenv("SOURCE_DATE_EPOCH");
    uint64_t seconds = (uint64_t)time(NULL), year_10000 = 253402300800;
    if (fixed != NULL && fixed[0] != '\0' &&
        !(str_to_u64(str_from(fixed), &seconds) && seconds < year_10000))
        return run_usage(run, "SOURCE_DATE_EPOCH must be seconds since 1970, not '%s'", fixed);
    run->date = (time_t)seconds;
    return STATUS_DONE;
}

static Status check_input_format(Run *run) {
    const char *name = option_text(run->arguments, OPT_INPUT_FORMAT, NULL);
    if (name == NULL || input_format_named(str_from(name)) != NULL)
        return STATUS_DONE;
    Buffer names = {0};
    input_formats_list_names(&names);
    run_usage(run, "--input-format takes %s; not '%s'", buffer_text(&names), name);
    buffer_free(&names);
    return STATUS_USAGE;
}

static Status allow_notice(Run *run, Str id) {
    for (size_t i = 0; i < notice_id_count; i++) {
        if (str_equal(id, str_from(notice_ids[i]))) {
            notices_allow(run->notices, notice_ids[i]);
            return STATUS_DONE;
        }
    }
    const char *nearest = suggest_nearest(id, notice_ids, notice_id_count);
    return run_usage(run, "--allow: no notice has the id '%.*s'; %s '%s'?", STR_SHOWN(id),
                     nearest ? "did you mean" : "is it the word in brackets, such as",
                     nearest ? nearest : "missing-source");
}

static Status allow_notices(Run *run) {
    VECTOR_EACH (const char *const, list, &run->arguments->values[OPT_ALLOW])
        for (Str id, rest = str_from(*list); str_next_field(&rest, ',', &id);)
            if (allow_notice(run, str_trim(id)) != STATUS_DONE)
                return STATUS_USAGE;
    return STATUS_DONE;
}

Status run_begin(Run *run, const Arguments *arguments) {
    *run = (Run){.arguments = arguments, .names = name_pool_new(), .notices = notices_new()};
    uint64_t jobs = option_count(arguments, OPT_JOBS, 0);
    run->workers =
        (Workers){jobs ? (unsigned)LESSER(jobs, PARALLEL_MAX_JOBS) : parallel_default_jobs(),
                  !option_given(arguments, OPT_QUIET) && isatty(STDERR_FILENO)};
    Buffer root = {0};
    run->root = name_intern(run->names, root_find(arguments, &root));
    buffer_free(&root);
    SourceRules rules = {run->root, arguments->values[OPT_SOURCE_DIR],
                         arguments->values[OPT_PATH_MAP], option_given(arguments, OPT_CONFINE)};
    run->finder = source_finder_new(run->names, &rules, &run->error);
    if (run->finder == NULL)
        return STATUS_USAGE;
    run->sources = source_finder_provider(run->finder);
    Status status = check_input_format(run);
    status = status == STATUS_DONE ? allow_notices(run) : status;
    return status == STATUS_DONE ? read_date(run) : status;
}

Status run_end(Run *run, Status status) {
    if (status == STATUS_DONE && !run_check_strict(run))
        status = STATUS_FAILED;
    if (!option_given(run->arguments, OPT_QUIET) ||
        (status == STATUS_FAILED && option_given(run->arguments, OPT_STRICT)))
        print_notices(run->notices);
    if (status == STATUS_FAILED)
        print_error(&run->error);
    else if (status == STATUS_USAGE)
        print_usage_error(run->arguments->command, &run->error);
    else if (status == STATUS_TESTS_FAILED)
        print_message("covlap", "error: ", STR("tests failed; their output is above the report"));
    for (Str line, gates = buffer_str(&run->failed_gates); str_next_line(&gates, &line);) {
        print_message("covlap", "gate failed: ", line);
        status = status == STATUS_DONE ? STATUS_GATE : status;
    }
    buffer_free(&run->failed_gates);
    source_finder_free(run->finder);
    notices_free(run->notices);
    name_pool_free(run->names);
    return status;
}

Status run_usage(Run *run, const char *format, ...) {
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    error_set(&run->error, "%s", buffer_text(&text));
    buffer_free(&text);
    return STATUS_USAGE;
}

void run_fail_gate(Run *run, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&run->failed_gates, format, arguments);
    va_end(arguments);
    buffer_add_byte(&run->failed_gates, '\n');
}

bool run_check_strict(Run *run) {
    if (!option_given(run->arguments, OPT_STRICT))
        return true;
    VECTOR_EACH (const Notice, notice, notices_list(run->notices))
        if (!notice_is_expected(notice->kind))
            return FAIL(&run->error, "--strict makes the notice [%s] fatal", notice->kind->id);
    return true;
}

Totals run_totals(const Run *run, const Coverage *coverage) {
    return totals_of_coverage(coverage, option_given(run->arguments, OPT_FOLD_INSTANCES));
}

static bool wants_color(const Arguments *arguments) {
    if (!option_is(arguments, OPT_COLOR, "auto"))
        return option_is(arguments, OPT_COLOR, "always");
    return isatty(STDOUT_FILENO) && str_from(getenv("NO_COLOR")).size == 0 &&
           !str_equal(str_from(getenv("TERM")), STR("dumb")) &&
           !(option_given(arguments, OPT_OUTPUT) && !(arguments->command->bit & IN_REPORT));
}

TableStyle run_table_style(const Run *run, size_t default_top) {
    const Arguments *arguments = run->arguments;
    return (TableStyle){
        .format = option_is(arguments, OPT_FORMAT, "csv")        ? TABLE_CSV
                  : option_is(arguments, OPT_FORMAT, "json")     ? TABLE_JSON
                  : option_is(arguments, OPT_FORMAT, "markdown") ? TABLE_MARKDOWN
                                                                 : TABLE_TEXT,
        .top = (size_t)option_count(arguments, OPT_TOP, default_top),
        .color = wants_color(arguments),
    };
}

bool run_print(Run *run, Str bytes) {
    return run_check_strict(run) &&
           output_replace(option_text(run->arguments, OPT_OUTPUT, NULL), bytes, &run->error);
}

bool run_print_tables(Run *run, const Table *tables, size_t count, TableStyle style) {
    Buffer out = {0};
    tables_write(&out, tables, count, style);
    bool ok = run_print(run, buffer_str(&out));
    buffer_free(&out);
    return ok;
}

void tables_free(Tables *tables) {
    VECTOR_EACH (Table, table, tables)
        table_free(table);
    VECTOR_FREE(tables);
}
