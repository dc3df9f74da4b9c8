#include "analyze/cells.h"
#include "analyze/change/change.h"
#include "base/buffer.h"
#include "model/symbol.h"

/* Columns that came later stand after the earlier ones. */
static const Metric column_order[CHANGE_METRICS] = {METRIC_LINES, METRIC_BRANCHES,
                                                    METRIC_FUNCTIONS};

static bool is_added(ChangeCategory category) {
    return category == CHANGE_UNC || category == CHANGE_GNC;
}

Table change_table(const Change *change) {
    static const Column columns[] = {
        {.name = "category", .title = "Category", .style = COLUMN_TEXT},
        {.name = "meaning", .title = "Meaning", .style = COLUMN_TEXT},
        {.name = "lines", .title = "Lines", .style = COLUMN_COUNT},
        {.name = "branches", .title = "Branches", .style = COLUMN_COUNT, .optional = true},
        {.name = "functions", .title = "Functions", .style = COLUMN_COUNT, .optional = true},
    };
    Table table = {.name = "change", .title = "Code by what changed"};
    table_add_columns(&table, columns, COUNT_OF(columns));
    for (ChangeCategory category = 0; category < CHANGE_NONE; category++) {
        if (!change->has_baseline && !is_added(category))
            continue;
        table_add_text(&table, str_from(change_code(category)));
        table_add_text(&table, str_from(change_words(category)));
        const bool *known = is_added(category) ? change->measured : change->compared;
        for (size_t i = 0; i < CHANGE_METRICS; i++)
            table_add_count_if(&table, known[column_order[i]],
                               change->counts[column_order[i]].of[category]);
        table_end_row(&table);
    }
    return table;
}

enum { RATE_COLUMNS = 3 };

/* `titles` are for people, and may hold NULL. */
static void add_patch_columns(Table *table, Metric metric, const char *const titles[RATE_COLUMNS]) {
    static const char *const names[CHANGE_METRICS][RATE_COLUMNS] = {
        [METRIC_LINES] = {"lines_hit", "lines_found", "lines_percent"},
        [METRIC_BRANCHES] = {"branches_hit", "branches_found", "branches_percent"},
        [METRIC_FUNCTIONS] = {"functions_hit", "functions_found", "functions_percent"}};
    for (size_t i = 0; i < RATE_COLUMNS; i++) {
        bool is_rate = i == RATE_COLUMNS - 1;
        table_add_columns(
            table,
            &(Column){.name = names[metric][i],
                      .title = titles[i],
                      .style = is_rate ? COLUMN_RATE : COLUMN_COUNT,
                      .decimals = is_rate,
                      .optional = true,
                      .shown_with = metric == METRIC_LINES || is_rate ? NULL : names[metric][2]},
            1);
    }
}

static void add_patch_cells(Table *table, const Change *change, const ChangeCounts *counts,
                            Metric metric) {
    Tally added = change_patch_tally(&counts[metric]);
    bool known = change->has_patch && change->measured[metric];
    table_add_count_if(table, known, added.hit);
    table_add_count_if(table, known, added.found);
    table_add_percent(table, added.hit, added.found);
}

Table change_patch_table(const Change *change) {
    static const char *const titles[CHANGE_METRICS][RATE_COLUMNS] = {
        [METRIC_LINES] = {"Hit", "Lines", "Lines %"},
        [METRIC_BRANCHES] = {"Taken", "Branches", "Branches %"},
        [METRIC_FUNCTIONS] = {"Called", "Functions", "Functions %"}};
    Table table = {.name = "patch", .title = "Added code"};
    for (size_t i = 0; i < CHANGE_METRICS; i++)
        add_patch_columns(&table, column_order[i], titles[column_order[i]]);
    for (size_t i = 0; i < CHANGE_METRICS; i++)
        add_patch_cells(&table, change, change->counts, column_order[i]);
    table_end_row(&table);
    if (change->patch_mismatch.stray)
        table_add_note(&table, "The diff's paths match no file of the coverage.");
    else if (change_patch_tally(&change->counts[METRIC_LINES]).found == 0)
        table_add_note(&table, "The change adds no measured code.");
    return table;
}

bool change_describe_runs(Buffer *text, const ChangeRuns *runs) {
    enum { MAX_RUNS = 8 };
    text->size = 0;
    for (size_t i = 0; i < runs->count && i < MAX_RUNS; i++) {
        LineRange lines = runs->items[i].lines;
        buffer_add_text(text, i > 0 ? ", " : "");
        buffer_add_u64(text, lines.first);
        if (lines.last > lines.first)
            buffer_format(text, "-%u", lines.last);
    }
    if (runs->count > MAX_RUNS)
        buffer_format(text, ", and %zu more", runs->count - MAX_RUNS);
    return runs->count > MAX_RUNS;
}

bool change_describe_regressions(Buffer *text, const FileChange *file, Metric metric) {
    ChangeRuns runs = {0};
    change_runs(file, metric, RUNS_TO_REVIEW, &runs);
    bool is_cut = change_describe_runs(text, &runs);
    VECTOR_FREE(&runs);
    return is_cut;
}

static void add_file_columns(Table *table) {
    static const struct {
        const char *patch_titles[RATE_COLUMNS], *names[3], *titles[3];
    } of[CHANGE_METRICS] = {
        [METRIC_LINES] = {{"Hit", "New lines", "Lines %"},
                          {"lost", "gained", "uncovered"},
                          {"Lost", "Gained", "Uncovered lines"}},
        [METRIC_BRANCHES] = {{NULL, NULL, "Branches %"},
                             {"branches_lost", "branches_gained", "branches_uncovered"},
                             {NULL, NULL, "Untaken branches"}},
        [METRIC_FUNCTIONS] = {{NULL},
                              {"functions_lost", "functions_gained", "functions_uncovered"},
                              {NULL}},
    };
    table_add_columns(table, &(Column){.name = "name", .title = "File"}, 1);
    for (size_t i = 0; i < CHANGE_METRICS; i++) {
        Metric metric = column_order[i];
        add_patch_columns(table, metric, of[metric].patch_titles);
        for (size_t k = 0; k < 3; k++)
            table_add_columns(table,
                              &(Column){.name = of[metric].names[k],
                                        .title = of[metric].titles[k],
                                        .style = k < 2 ? COLUMN_COUNT : COLUMN_TEXT,
                                        .optional = true},
                              1);
    }
}

Table change_files_table(const Change *change) {
    Table table = {.name = "changed_files", .title = "Changed files"};
    add_file_columns(&table);
    FileChangeList files = change_worst_first(change);
    Buffer text = {0};
    bool is_cut = false;
    for (size_t i = 0; i < files.count; i++) {
        const FileChange *file = files.items[i];
        table_add_text(&table, file->name);
        for (size_t k = 0; k < CHANGE_METRICS; k++) {
            Metric metric = column_order[k];
            add_patch_cells(&table, change, file->counts, metric);
            table_add_count_if(&table, change->compared[metric],
                               file->counts[metric].of[CHANGE_LBC]);
            table_add_count_if(&table, change->compared[metric],
                               file->counts[metric].of[CHANGE_GBC]);
            is_cut |= change_describe_regressions(&text, file, metric);
            table_add_optional_text(&table, arena_copy(&table.arena, buffer_str(&text)));
        }
        table_end_row(&table);
    }
    if (is_cut)
        table_add_note(&table, CHANGE_FULL_LIST ".");
    buffer_free(&text);
    VECTOR_FREE(&files);
    return table;
}

static void add_regression(Table *table, const FileChange *file, Metric metric,
                           const ChangeRun *run) {
    Buffer function = {0};
    if (run->symbol)
        symbol_demangle(&function, name_str(run->symbol), SYMBOL_BRIEF, NULL);
    table_add_text(table, file->name);
    table_add_count_if(table, run->lines.first != 0, run->lines.first);
    table_add_count_if(table, run->lines.last != 0, run->lines.last);
    table_add_count(table, run->count);
    table_add_text(table, str_from(metric_name(metric)));
    table_add_text(table, str_from(change_code(run->category)));
    table_add_text(table, str_from(change_words(run->category)));
    table_add_optional_text(table, arena_copy(&table->arena, buffer_str(&function)));
    table_end_row(table);
    buffer_free(&function);
}

Table change_regressions_table(const Change *change) {
    static const Column columns[] = {
        {.name = "file", .title = "File"},
        {.name = "line", .title = "Line", .style = COLUMN_NUMBER},
        {.name = "last_line", .title = "To", .style = COLUMN_NUMBER},
        {.name = "count", .title = "Count", .style = COLUMN_COUNT},
        {.name = "kind", .title = "Of"},
        {.name = "category"},
        {.name = "meaning", .title = "Change"},
        {.name = "function", .title = "Function", .optional = true},
    };
    Table table = {.name = "newly_uncovered", .title = "Newly uncovered code"};
    table_add_columns(&table, columns, COUNT_OF(columns));
    ChangeRuns runs = {0};
    VECTOR_EACH (const FileChange, file, &change->files)
        for (size_t i = 0; i < CHANGE_METRICS; i++) {
            change_runs(file, column_order[i], RUNS_BY_CATEGORY, &runs);
            VECTOR_EACH (const ChangeRun, run, &runs)
                add_regression(&table, file, column_order[i], run);
        }
    VECTOR_FREE(&runs);
    return table;
}

Table change_unmeasured_table(const Change *change) {
    static const Column columns[] = {
        {.name = "name", .title = "File"},
        {.name = "why", .title = "Why"},
        {.name = "line", .title = "Line", .style = COLUMN_NUMBER, .optional = true}};
    Table table = {.name = "unmeasured", .title = "Not measured"};
    table_add_columns(&table, columns, COUNT_OF(columns));
    VECTOR_EACH (const Unmeasured, file, &change->unmeasured) {
        table_add_text(&table, file->name);
        table_add_text(&table, str_from(file->why));
        table_add_count_if(&table, file->line != 0, file->line);
        table_end_row(&table);
    }
    return table;
}
