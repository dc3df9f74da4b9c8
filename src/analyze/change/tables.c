#include "analyze/cells.h"
#include "analyze/change/change.h"
#include "base/buffer.h"

Table change_table(const Change *change) {
    static const Column columns[] = {
        {.name = "category", .title = "Category", .style = COLUMN_TEXT},
        {.name = "meaning", .title = "Meaning", .style = COLUMN_TEXT},
        {.name = "lines", .title = "Lines", .style = COLUMN_COUNT},
    };
    Table table = {.name = "change", .title = "Lines by what changed"};
    table_add_columns(&table, columns, COUNT_OF(columns));
    for (ChangeCategory category = 0; category < CHANGE_NONE; category++) {
        if (!change->has_baseline && category != CHANGE_UNC && category != CHANGE_GNC)
            continue;
        table_add_text(&table, str_from(change_code(category)));
        table_add_text(&table, str_from(change_words(category)));
        table_add_count(&table, change->counts.of[category]);
        table_end_row(&table);
    }
    return table;
}

static const Column patch_columns[] = {
    {.name = "lines_hit", .title = "New, covered", .style = COLUMN_COUNT, .optional = true},
    {.name = "lines_found", .title = "New code", .style = COLUMN_COUNT, .optional = true},
    {.name = "lines_percent",
     .title = "New %",
     .style = COLUMN_RATE,
     .decimals = 1,
     .optional = true},
};

static void add_patch_cells(Table *table, const Change *change, const ChangeCounts *counts) {
    Tally added = change_patch_tally(counts);
    table_add_count_if(table, change->has_patch, added.hit);
    table_add_count_if(table, change->has_patch, added.found);
    table_add_percent(table, added.hit, added.found);
}

Table change_patch_table(const Change *change) {
    Table table = {.name = "patch", .title = "Added lines"};
    table_add_columns(&table, patch_columns, COUNT_OF(patch_columns));
    add_patch_cells(&table, change, &change->counts);
    table_end_row(&table);
    if (change->patch_mismatch.stray)
        table_add_note(&table, "The diff's paths match no file of the coverage.");
    else if (change_patch_tally(&change->counts).found == 0)
        table_add_note(&table, "The change adds no measured code.");
    return table;
}

void change_describe_regressions(Buffer *text, const FileChange *file) {
    enum { MAX_RUNS = 8 };
    LineRanges runs = {0};
    change_regression_runs(file, &runs);
    text->size = 0;
    for (size_t i = 0; i < runs.count && i < MAX_RUNS; i++) {
        buffer_add_text(text, i > 0 ? ", " : "");
        buffer_add_u64(text, runs.items[i].first);
        if (runs.items[i].last > runs.items[i].first) {
            buffer_add_byte(text, '-');
            buffer_add_u64(text, runs.items[i].last);
        }
    }
    if (runs.count > MAX_RUNS)
        buffer_format(text, ", and %zu more", runs.count - MAX_RUNS);
    VECTOR_FREE(&runs);
}

Table change_files_table(const Change *change) {
    static const Column name = {.name = "name", .title = "File", .style = COLUMN_TEXT};
    static const Column rest[] = {
        {.name = "lost", .title = "Lost", .style = COLUMN_COUNT, .optional = true},
        {.name = "gained", .title = "Gained", .style = COLUMN_COUNT, .optional = true},
        {.name = "uncovered",
         .title = "Newly uncovered lines",
         .style = COLUMN_TEXT,
         .optional = true},
    };
    Table table = {.name = "changed_files", .title = "Changed files"};
    table_add_columns(&table, &name, 1);
    table_add_columns(&table, patch_columns, COUNT_OF(patch_columns));
    table_add_columns(&table, rest, COUNT_OF(rest));
    FileChangeList files = change_worst_first(change);
    Buffer text = {0};
    for (size_t i = 0; i < files.count; i++) {
        const FileChange *file = files.items[i];
        table_add_text(&table, file->file->name);
        add_patch_cells(&table, change, &file->counts);
        table_add_count_if(&table, change->has_baseline, file->counts.of[CHANGE_LBC]);
        table_add_count_if(&table, change->has_baseline, file->counts.of[CHANGE_GBC]);
        change_describe_regressions(&text, file);
        table_add_optional_text(&table, arena_copy(&table.arena, buffer_str(&text)));
        table_end_row(&table);
    }
    buffer_free(&text);
    VECTOR_FREE(&files);
    return table;
}

Table change_unmeasured_table(const Change *change) {
    static const Column columns[] = {{.name = "name", .title = "File"},
                                     {.name = "why", .title = "Why"}};
    Table table = {.name = "unmeasured", .title = "Not measured"};
    table_add_columns(&table, columns, COUNT_OF(columns));
    VECTOR_EACH (const Unmeasured, file, &change->unmeasured) {
        table_add_text(&table, file->name);
        table_add_text(&table, str_from(file->why));
        table_end_row(&table);
    }
    return table;
}
