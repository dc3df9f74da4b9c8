#include "model/table.h"

#include "base/error.h"

#include <math.h>

#include "base/buffer.h"
#include "base/number.h"

void table_add_columns(Table *table, const Column *columns, size_t count) {
    VECTOR_APPEND(&table->columns, columns, count);
}

void table_add_note(Table *table, const char *format, ...) {
    Buffer note = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&note, format, arguments);
    va_end(arguments);
    VECTOR_PUSH(&table->notes, arena_copy(&table->arena, buffer_str(&note)).data);
    buffer_free(&note);
}

static void add(Table *table, Cell cell) {
    VECTOR_PUSH(&table->cells, cell);
}

void table_add_null(Table *table) {
    add(table, (Cell){.type = CELL_NULL});
}

void table_add_text(Table *table, Str text) {
    add(table, (Cell){.type = CELL_TEXT, .text = text});
}

void table_add_copy(Table *table, Str text) {
    table_add_text(table, arena_copy(&table->arena, text));
}

void table_add_count(Table *table, uint64_t count) {
    add(table, (Cell){.type = CELL_UNSIGNED, .count = count});
}

void table_add_line(Table *table, uint32_t line) {
    add(table, (Cell){.type = line ? CELL_UNSIGNED : CELL_NULL, .count = line});
}

void table_add_integer(Table *table, int64_t integer) {
    add(table, (Cell){.type = CELL_SIGNED, .integer = integer});
}

void table_add_real(Table *table, double real) {
    add(table, (Cell){.type = isfinite(real) ? CELL_REAL : CELL_NULL, .real = real});
}

void table_add_percent(Table *table, uint64_t part, uint64_t whole) {
    add(table, (Cell){.type = whole ? CELL_REAL : CELL_NULL, .real = percent_of(part, whole)});
}

void table_add_bool(Table *table, bool truth) {
    add(table, (Cell){.type = CELL_BOOL, .truth = truth});
}

static void check_width(const Table *table) {
    if (table->cells.count != table->row_count * table->columns.count)
        BUG("the table %s has %zu cells in %zu rows of %zu", table->name, table->cells.count,
            table->row_count, table->columns.count);
}

void table_end_row(Table *table) {
    table->row_count++;
    check_width(table);
}

size_t table_row_count(const Table *table) {
    check_width(table);
    return table->row_count;
}

const Cell *table_row(const Table *table, size_t row) {
    return &table->cells.items[row * table->columns.count];
}

size_t table_column(const Table *table, const char *name) {
    for (size_t i = 0; i < table->columns.count; i++)
        if (strcmp(table->columns.items[i].name, name) == 0)
            return i;
    return SIZE_MAX;
}

bool table_shows_column(const Table *table, size_t column) {
    const Column *about = &table->columns.items[column];
    if (about->title != NULL && about->shown_with != NULL)
        return table_shows_column(table, table_column(table, about->shown_with));
    if (about->title == NULL || !about->optional)
        return about->title != NULL;
    for (size_t row = 0; row < table_row_count(table); row++) {
        const Cell *cell = &table_row(table, row)[column];
        if (cell->type != CELL_NULL)
            return true;
    }
    return false;
}

void table_free(Table *table) {
    VECTOR_FREE(&table->columns);
    VECTOR_FREE(&table->cells);
    VECTOR_FREE(&table->notes);
    arena_free(&table->arena);
}
