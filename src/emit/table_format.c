#include "emit/table_format.h"

#include <stdio.h>

#include "base/escape.h"
#include "base/json.h"
#include "base/number.h"

/* A longer text, such as a template's name, overflows its column rather than widen every row. */
enum { WIDEST_COLUMN = 100, LOW_RATE_BELOW = 75, HIGH_RATE_FROM = 90 };

static void add_grouped_real(Buffer *out, double real, int decimals) {
    char text[400]; /* the largest double has 309 digits */
    snprintf(text, sizeof text, "%.*f", decimals, real);
    size_t whole = strcspn(text, ".");
    for (size_t i = 0; text[i] != '\0'; i++) {
        if (i > 0 && i < whole && (whole - i) % 3 == 0 && is_digit(text[i - 1]))
            buffer_add_byte(out, ',');
        buffer_add_byte(out, text[i]);
    }
}

static void display_real(Buffer *out, const Column *column, double real) {
    switch (column->style) {
    case COLUMN_PERCENT:
    case COLUMN_RATE:
        buffer_add_percent(out, real, column->decimals);
        buffer_add_byte(out, '%');
        break;
    case COLUMN_DELTA:
        buffer_format(out, "%+.*f%%", column->decimals, real);
        break;
    case COLUMN_COUNT:
        add_grouped_real(out, real, column->decimals);
        break;
    default:
        buffer_format(out, "%.*f", column->decimals, real);
    }
}

static void display_integer(Buffer *out, bool negative, uint64_t magnitude, bool grouped) {
    if (negative)
        buffer_add_byte(out, '-');
    (grouped ? buffer_add_grouped : buffer_add_u64)(out, magnitude);
}

static void add_value(Buffer *out, const Cell *cell, bool grouped) {
    if (cell->type == CELL_UNSIGNED)
        display_integer(out, false, cell->count, grouped);
    else
        display_integer(out, cell->integer < 0,
                        cell->integer < 0 ? 0 - (uint64_t)cell->integer : (uint64_t)cell->integer,
                        grouped);
}

void cell_display(Buffer *out, const Column *column, const Cell *cell) {
    switch (cell->type) {
    case CELL_NULL:
        buffer_add_byte(out, '-');
        break;
    case CELL_TEXT:
        buffer_add(out, cell->text);
        break;
    case CELL_BOOL:
        buffer_add_text(out, cell->truth ? "yes" : "no");
        break;
    case CELL_REAL:
        display_real(out, column, cell->real);
        break;
    case CELL_UNSIGNED:
    case CELL_SIGNED:
        add_value(out, cell, column->style != COLUMN_NUMBER && column->style != COLUMN_TEXT);
    }
}

static void write_csv_cell(Buffer *out, const Cell *cell) {
    if (cell->type == CELL_TEXT)
        escape_csv(out, cell->text);
    else if (cell->type == CELL_REAL)
        buffer_add_real(out, cell->real);
    else if (cell->type == CELL_BOOL)
        buffer_add_text(out, cell->truth ? "true" : "false");
    else if (cell->type != CELL_NULL)
        add_value(out, cell, false);
}

static void write_csv(Buffer *out, const Table *table, bool continued) {
    size_t width = table->columns.count;
    for (size_t i = 0; i < width && !continued; i++) {
        escape_csv(out, str_from(table->columns.items[i].name));
        buffer_add_byte(out, i + 1 < width ? ',' : '\n');
    }
    for (size_t i = 0; i < table_row_count(table) * width; i++) {
        write_csv_cell(out, &table->cells.items[i]);
        buffer_add_byte(out, (i + 1) % width != 0 ? ',' : '\n');
    }
}

static void write_json_cell(JsonWriter *json, const Cell *cell) {
    switch (cell->type) {
    case CELL_NULL:
        json_write_null(json);
        break;
    case CELL_TEXT:
        json_write_string(json, cell->text);
        break;
    case CELL_UNSIGNED:
        json_write_u64(json, cell->count);
        break;
    case CELL_SIGNED:
        json_write_i64(json, cell->integer);
        break;
    case CELL_REAL:
        json_write_real(json, cell->real);
        break;
    case CELL_BOOL:
        json_write_bool(json, cell->truth);
    }
}

static void write_json(Buffer *out, const Table *tables, size_t count) {
    JsonWriter *json = json_writer_open(out, true);
    json_begin_object(json);
    for (const Table *table = tables; table < tables + count; table++) {
        json_write_key(json, table->name);
        json_begin_array(json);
        for (size_t row = 0; row < table_row_count(table); row++) {
            json_begin_object(json);
            for (size_t i = 0; i < table->columns.count; i++) {
                json_write_key(json, table->columns.items[i].name);
                write_json_cell(json, &table_row(table, row)[i]);
            }
            json_end_object(json);
        }
        json_end_array(json);
    }
    json_end_object(json);
    json_writer_close(json);
}

/* The part of a table that people see. */
typedef struct {
    const Table *table;
    TableStyle style;
    size_t rows;
    VECTOR(size_t) columns;
    size_t *widths; /* for each of `columns` */
    Buffer raw, escaped;
} View;

#define TITLE_ROW SIZE_MAX

static const Column *column_of(const View *view, size_t shown) {
    return &view->table->columns.items[view->columns.items[shown]];
}

static Str escaped(View *view, Str text) {
    view->escaped.size = 0;
    (view->style.format == TABLE_MARKDOWN ? escape_markdown : escape_terminal)(&view->escaped,
                                                                               text);
    return buffer_str(&view->escaped);
}

static Str text_of(View *view, size_t row, size_t shown) {
    if (row == TITLE_ROW)
        return escaped(view, str_from(column_of(view, shown)->title));
    view->raw.size = 0;
    cell_display(&view->raw, column_of(view, shown),
                 &table_row(view->table, row)[view->columns.items[shown]]);
    return escaped(view, buffer_str(&view->raw));
}

static void measure(View *view) {
    view->widths = allocate(view->columns.count, sizeof(size_t));
    for (size_t shown = 0; shown < view->columns.count; shown++) {
        size_t widest = utf8_length(text_of(view, TITLE_ROW, shown));
        for (size_t row = 0; row < view->rows && widest < WIDEST_COLUMN; row++) {
            size_t width = utf8_length(text_of(view, row, shown));
            widest = GREATER(widest, LESSER(width, WIDEST_COLUMN));
        }
        view->widths[shown] = widest;
    }
}

/* The terminal's code for a cell's look; NULL for none. */
static const char *color_of(const View *view, size_t row, size_t shown) {
    if (!view->style.color)
        return NULL;
    if (row == TITLE_ROW)
        return "1";
    const Cell *cell = &table_row(view->table, row)[view->columns.items[shown]];
    ColumnStyle style = column_of(view, shown)->style;
    if (cell->type == CELL_REAL && style == COLUMN_RATE)
        return cell->real < LOW_RATE_BELOW ? "31" : cell->real < HIGH_RATE_FROM ? "33" : "32";
    if (cell->type == CELL_REAL && style == COLUMN_DELTA && cell->real != 0)
        return cell->real > 0 ? "31" : "32";
    return NULL;
}

static void write_text_row(Buffer *out, View *view, size_t row) {
    for (size_t shown = 0; shown < view->columns.count; shown++) {
        Str text = text_of(view, row, shown);
        size_t length = utf8_length(text), width = view->widths[shown];
        size_t padding = view->style.separator || length > width ? 0 : width - length;
        bool left = column_of(view, shown)->style == COLUMN_TEXT;
        const char *color = color_of(view, row, shown);
        if (shown > 0)
            buffer_add_text(out, view->style.separator ? view->style.separator : "  ");
        buffer_add_repeated(out, ' ', left ? 0 : padding);
        if (color != NULL)
            buffer_format(out, "\033[%sm", color);
        buffer_add(out, text);
        buffer_add_text(out, color ? "\033[0m" : "");
        buffer_add_repeated(out, ' ', left && shown + 1 < view->columns.count ? padding : 0);
    }
    buffer_add_byte(out, '\n');
}

static void write_markdown_row(Buffer *out, View *view, size_t row) {
    for (size_t shown = 0; shown < view->columns.count; shown++) {
        buffer_add(out, STR("| "));
        buffer_add(out, text_of(view, row, shown));
        buffer_add_byte(out, ' ');
    }
    buffer_add(out, STR("|\n"));
    if (row != TITLE_ROW)
        return;
    for (size_t shown = 0; shown < view->columns.count; shown++)
        buffer_add_text(out, column_of(view, shown)->style == COLUMN_TEXT ? "| --- " : "| ---: ");
    buffer_add(out, STR("|\n"));
}

static void write_note(Buffer *out, View *view, const char *note) {
    buffer_add_text(out, view->style.format == TABLE_MARKDOWN ? "\n" : "");
    buffer_add(out, escaped(view, str_from(note)));
    buffer_add_byte(out, '\n');
}

static void write_for_people(Buffer *out, const Table *table, TableStyle style) {
    bool markdown = style.format == TABLE_MARKDOWN;
    size_t all_rows = table_row_count(table);
    View view = {
        .table = table, .style = style, .rows = style.top ? LESSER(style.top, all_rows) : all_rows};
    for (size_t i = 0; i < table->columns.count; i++)
        if (table_shows_column(table, i))
            VECTOR_PUSH(&view.columns, i);
    if (table->title != NULL && style.separator == NULL) {
        buffer_add_text(out, markdown ? "### " : "");
        buffer_add(out, escaped(&view, str_from(table->title)));
        buffer_add_text(out, markdown ? "\n\n" : "\n");
    }
    if (!markdown)
        measure(&view);
    void (*write_row)(Buffer *, View *, size_t) = markdown ? write_markdown_row : write_text_row;
    write_row(out, &view, TITLE_ROW);
    for (size_t row = 0; row < view.rows; row++)
        write_row(out, &view, row);
    if (view.rows < all_rows)
        buffer_format(out, "%sThe first %zu of %zu rows; --top 0 shows all.\n",
                      markdown ? "\n" : "", view.rows, all_rows);
    for (size_t i = 0; i < table->notes.count; i++)
        write_note(out, &view, table->notes.items[i]);
    VECTOR_FREE(&view.columns);
    free(view.widths);
    buffer_free(&view.raw);
    buffer_free(&view.escaped);
}

void tables_write(Buffer *out, const Table *tables, size_t count, TableStyle style) {
    if (style.format == TABLE_JSON) {
        write_json(out, tables, count);
    } else if (style.format == TABLE_CSV) {
        if (count > 0)
            write_csv(out, tables, style.continued);
    } else {
        for (size_t i = 0; i < count; i++) {
            buffer_add_text(out, i > 0 ? "\n" : "");
            write_for_people(out, &tables[i], style);
        }
    }
}
