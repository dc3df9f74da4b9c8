/* What was read, what was left out, and every notice. */
#include "base/path.h"
#include "emit/pages/standard.h"

enum { MAX_ROWS = 20000 };

static Str shown_path(const Site *site, const Name *path) {
    Str rest;
    return path_is_within(name_str(path), site->options.root, &rest) ? rest : name_str(path);
}

static const char *outcome_words(InputOutcome outcome) {
    static const char *const words[] = {
        [INPUT_READ] = "read",
        [INPUT_UNRUN] = "never ran: counted as zeros",
        [INPUT_LEFT_OUT] = "left out",
        [INPUT_STALE] = "stale: counts not used",
        [INPUT_SKIPPED_BAD] = "malformed: skipped",
    };
    return words[outcome];
}

static void add_optional_text(Table *table, Str text) {
    if (text.size > 0)
        table_add_text(table, text);
    else
        table_add_null(table);
}

/* The odd ones come first, so that a cut table still has them. */
static void set_inputs(Site *site, Value *values) {
    static const Column columns[] = {
        {.name = "input", .title = "Input"},
        {.name = "format", .title = "Format"},
        {.name = "outcome", .title = "Outcome"},
        {.name = "detail", .title = "Detail", .optional = true},
    };
    Table table = {.name = "inputs"};
    table_add_columns(&table, columns, COUNT_OF(columns));
    Value *outcomes = value_set_list(values, "outcomes");
    for (int outcome = INPUT_SKIPPED_BAD; outcome >= INPUT_READ; outcome--) {
        size_t before = table_row_count(&table);
        VECTOR_EACH (const InputNote, note, &site->options.dataset->inputs) {
            if ((int)note->outcome != outcome)
                continue;
            table_add_text(&table, shown_path(site, note->path));
            add_optional_text(&table, str_from(note->format));
            table_add_text(&table, str_from(outcome_words(note->outcome)));
            add_optional_text(&table, name_str(note->detail));
            table_end_row(&table);
        }
        if (table_row_count(&table) > before) {
            Value *tally = value_add_object(outcomes);
            value_set_text(tally, "outcome", str_from(outcome_words((InputOutcome)outcome)));
            value_set_count(tally, "count", table_row_count(&table) - before);
        }
    }
    value_set(values, "inputs", site_table(site, &table, (SiteTableStyle){.max_rows = MAX_ROWS}));
    table_free(&table);
}

static void set_omitted(Site *site, Value *values) {
    static const Column columns[] = {
        {.name = "source", .title = "Source file"},
        {.name = "reason", .title = "Reason"},
    };
    Table table = {.name = "omitted"};
    table_add_columns(&table, columns, COUNT_OF(columns));
    VECTOR_EACH (const OmittedFile, file, &site->options.dataset->omitted) {
        table_add_text(&table, shown_path(site, file->path));
        table_add_text(&table, str_from(file->reason));
        table_end_row(&table);
    }
    if (table_row_count(&table) > 0)
        value_set(values, "omitted",
                  site_table(site, &table, (SiteTableStyle){.max_rows = MAX_ROWS}));
    table_free(&table);
}

static void set_notices(Site *site, Value *values) {
    Value *list = value_set_list(values, "notices");
    if (!site->options.notices)
        return;
    VECTOR_EACH (const Notice, notice, notices_list(site->options.notices)) {
        Value *item = value_add_object(list);
        value_set_text(item, "id", str_from(notice->kind->id));
        value_set_text(item, "cause", str_from(notice->kind->cause));
        value_set_text(item, "remedy", str_from(notice->kind->remedy));
        value_set_flag(item, "expected", notice_is_expected(notice->kind));
        value_set_count(item, "count", notice->count);
        Value *examples = value_set_list(item, "examples");
        for (size_t i = 0; i < notice->example_count; i++)
            value_add(examples, value_new_text(&site->arena, str_from(notice->examples[i])));
    }
}

void add_inputs_page(Site *site) {
    Value *values = site_add_page(
        site, (SitePage){INPUTS_PAGE, "inputs.html", "Inputs", "Inputs", NULL, ORDER_INPUTS});
    set_inputs(site, values);
    set_omitted(site, values);
    set_notices(site, values);
}
