/* Any table as the values of table.html. */
#include <math.h>

#include "base/limits.h"
#include "base/number.h"
#include "emit/site/state.h"
#include "emit/table_format.h"

enum { DEFAULT_MAX_ROWS = 2000, MIN_FILTERED_ROWS = 12, MAX_BRIEF_BYTES = 32 };

typedef struct {
    Str text, url, level;
    Str bar; /* 0 to 100 */
    bool numeric, brief;
} HtmlCell;

typedef struct {
    Structs cells;
} HtmlRow;

static const Field cell_fields[] = {
    FIELD(HtmlCell, text, FIELD_TEXT),    FIELD(HtmlCell, url, FIELD_TEXT),
    FIELD(HtmlCell, level, FIELD_TEXT),   FIELD(HtmlCell, bar, FIELD_TEXT),
    FIELD(HtmlCell, numeric, FIELD_FLAG), FIELD(HtmlCell, brief, FIELD_FLAG),
};
static const Field row_fields[] = {FIELD(HtmlRow, cells, FIELD_STRUCTS)};
static const Shape cell_shape = SHAPE(HtmlCell, cell_fields);
static const Shape row_shape = SHAPE(HtmlRow, row_fields);

typedef struct {
    size_t index;
    bool linked;
    double full_bar; /* the value that fills the bar; 0: no bar */
} ShownColumn;

static bool is_among(const char *name, const char *names) {
    for (Str rest = str_from(names), one; str_next_field(&rest, '|', &one);)
        if (str_equal(one, str_from(name)))
            return true;
    return false;
}

/* NaN unless the cell is a number. */
static double cell_number(const Cell *cell) {
    switch (cell->type) {
    case CELL_UNSIGNED:
        return (double)cell->count;
    case CELL_SIGNED:
        return (double)cell->integer;
    case CELL_REAL:
        return cell->real;
    default:
        return NAN;
    }
}

static double full_bar_of(const Table *table, size_t index, const SiteTableStyle *style) {
    const Column *column = &table->columns.items[index];
    if (column->style != COLUMN_RATE && !is_among(column->name, style->bar_columns))
        return 0;
    if (column->style == COLUMN_RATE || column->style == COLUMN_PERCENT)
        return 100;
    double most = 0;
    for (size_t row = 0; row < table_row_count(table); row++)
        most = fmax(most, fabs(cell_number(&table_row(table, row)[index])));
    return most;
}

static Str source_url_of(Site *site, const Table *table, const Cell *row) {
    size_t file = table_column(table, "file"), line = table_column(table, "line");
    if (file == SIZE_MAX || row[file].type != CELL_TEXT)
        return STR("");
    bool has_line =
        line != SIZE_MAX && row[line].type == CELL_UNSIGNED && row[line].count <= LIMIT_LINE_NUMBER;
    return site_named_url(site, row[file].text, has_line ? (uint32_t)row[line].count : 0);
}

static HtmlCell convert_cell(Site *site, const Column *column, const Cell *cell, double full_bar,
                             Buffer *scratch) {
    scratch->size = 0;
    cell_display(scratch, column, cell);
    HtmlCell html = {.text = arena_copy(&site->arena, buffer_str(scratch)),
                     .numeric = column->style != COLUMN_TEXT};
    html.brief = !html.numeric && html.text.size <= MAX_BRIEF_BYTES;
    double number = cell_number(cell);
    if (!isnan(number) && column->style == COLUMN_RATE)
        html.level = site_level(site, number);
    if (!isnan(number) && full_bar > 0)
        html.bar = arena_format(&site->arena, "%.1f", fabs(number) / full_bar * 100);
    return html;
}

typedef struct {
    double number;
    size_t row;
} RankedCell;

static int compare_ranked(const void *left, const void *right) {
    const RankedCell *a = left, *b = right;
    return a->number != b->number ? ORDER_OF(a->number, b->number) : ORDER_OF(a->row, b->row);
}

/* Sorting a table that is cut should still bring the true first rows to the top. */
static size_t keep_extremes(const Table *table, size_t column, size_t each, bool *kept) {
    VECTOR(RankedCell) cells = {0};
    for (size_t row = 0; row < table_row_count(table); row++)
        if (!isnan(cell_number(&table_row(table, row)[column])))
            VECTOR_PUSH(&cells, (RankedCell){cell_number(&table_row(table, row)[column]), row});
    VECTOR_SORT(&cells, compare_ranked);
    size_t added = 0;
    for (size_t i = 0; i < 2 * LESSER(each, cells.count); i++) {
        bool *row = &kept[cells.items[i % 2 ? cells.count - 1 - i / 2 : i / 2].row];
        added += !*row;
        *row = true;
    }
    VECTOR_FREE(&cells);
    return added;
}

/* The numbers of `height` rows, in order. The caller frees them. */
static size_t *choose_rows(const Table *table, const ShownColumn *shown, size_t width,
                           size_t height, bool plain) {
    size_t count = table_row_count(table), chosen = 0, *rows = allocate(height, sizeof *rows);
    bool *kept = allocate_zeroed(count, sizeof *kept);
    for (size_t x = 0; x < width && height < count && !plain; x++)
        chosen += keep_extremes(table, shown[x].index, height / (8 * width), kept);
    for (size_t row = 0, y = 0, room = height - chosen; y < height; row++)
        if (kept[row] || room > 0) {
            room -= !kept[row];
            rows[y++] = row;
        }
    free(kept);
    return rows;
}

/* What has a name from site_name_symbol is found elsewhere already. */
static void name_row(Site *site, const SiteTableStyle *style, Str symbol, HtmlCell *cell) {
    size_t known = map_get(&site->name_by_symbol, str_hash(symbol));
    if (known != MAP_ABSENT && site->names.items[known].size > 0) {
        cell->text = site->names.items[known];
        cell->brief = cell->text.size <= MAX_BRIEF_BYTES;
    } else if (!style->plain) {
        const SitePage *page = style->searched_page;
        Str url = arena_format(&site->arena, "%s?rows=", page->file); /* a script adds the name */
        site_add_findable(site, (Findable){url, cell->text, page->heading, symbol});
    }
}

static Structs convert_rows(Site *site, const Table *table, const SiteTableStyle *style,
                            const ShownColumn *shown, size_t width, size_t height) {
    HtmlRow *rows = ARENA_NEW(&site->arena, HtmlRow, height);
    size_t *chosen = choose_rows(table, shown, width, height, style->plain);
    size_t second = style->second_urls ? table_column(table, style->second_column) : SIZE_MAX;
    size_t name = table_column(table, "name"), symbol = table_column(table, "symbol");
    Buffer scratch = {0};
    for (size_t y = 0; y < height; y++) {
        const Cell *row = table_row(table, chosen[y]);
        Str url = style->urls ? arena_copy(&site->arena, style->urls[chosen[y]])
                              : source_url_of(site, table, row);
        HtmlCell *cells = ARENA_NEW(&site->arena, HtmlCell, width);
        for (size_t x = 0; x < width; x++) {
            const Cell *cell = &row[shown[x].index];
            cells[x] = convert_cell(site, &table->columns.items[shown[x].index], cell,
                                    shown[x].full_bar, &scratch);
            if (shown[x].linked && cell->type != CELL_NULL)
                cells[x].url = url;
            else if (shown[x].index == second)
                cells[x].url = arena_copy(&site->arena, style->second_urls[chosen[y]]);
            if (style->searched_page && shown[x].index == name && cell->type == CELL_TEXT)
                name_row(site, style,
                         symbol != SIZE_MAX && row[symbol].type == CELL_TEXT ? row[symbol].text
                                                                             : STR(""),
                         &cells[x]);
        }
        rows[y].cells = (Structs){&cell_shape, cells, width};
    }
    buffer_free(&scratch);
    free(chosen);
    return (Structs){&row_shape, rows, height};
}

const Value *site_table(Site *site, const Table *table, SiteTableStyle style) {
    Value *values = site_object(site);
    Value *columns = value_set_list(values, "columns");
    ShownColumn *shown = ARENA_NEW(&site->arena, ShownColumn, table->columns.count);
    const char *linked = style.link_column ? style.link_column : "name|symbol|function|file|line";
    size_t width = 0;
    for (size_t i = 0; i < table->columns.count; i++) {
        const Column *column = &table->columns.items[i];
        if (!table_shows_column(table, i))
            continue;
        shown[width++] =
            (ShownColumn){i, is_among(column->name, linked), full_bar_of(table, i, &style)};
        Value *heading = value_add_object(columns);
        value_set_text(heading, "title", str_from(column->title));
        value_set_flag(heading, "numeric", column->style != COLUMN_TEXT);
    }

    size_t count = table_row_count(table);
    size_t height = LESSER(count, style.max_rows ? style.max_rows : DEFAULT_MAX_ROWS);
    value_set_structs(values, "rows", convert_rows(site, table, &style, shown, width, height));
    value_set_flag(values, "filtered", !style.plain && height >= MIN_FILTERED_ROWS);
    value_set_flag(values, "cut", height < count);
    value_set_flag(values, "with_extremes", !style.plain);
    value_set_count(values, "shown_rows", height);
    value_set_count(values, "all_rows", count);
    Value *notes = value_set_list(values, "notes");
    for (size_t i = 0; i < table->notes.count; i++)
        value_add(notes, value_new_text(&site->arena, str_from(table->notes.items[i])));
    return values;
}
