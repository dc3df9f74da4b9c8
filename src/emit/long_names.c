#include "emit/long_names.h"

#include "model/symbol_parts.h"

static void add_without(Buffer *out, Str text, Str unwanted) {
    for (size_t at; (at = str_find(text, unwanted)) != STR_NOT_FOUND;) {
        buffer_add(out, str_take(text, at));
        text = str_drop(text, at + unwanted.size);
    }
    buffer_add(out, text);
}

void add_fitted_name(Buffer *out, Str name) {
    if (str_trim(name).size <= LONG_NAME_BYTES) {
        buffer_add(out, name);
        return;
    }
    Buffer plain = {0};
    add_without(&plain, name, STR("(anonymous namespace)::"));
    Str rest = buffer_str(&plain);
    bool inlined = str_strip_suffix(&rest, STR(" (inlined)"));
    size_t start = out->size;
    symbol_add_short_name(out, rest);
    Str added = str_drop(buffer_str(out), start), brief = symbol_strip_parameters(added);
    bool has_parameters = brief.size + 1 < added.size && added.data[brief.size] == '(' &&
                          added.data[brief.size + 1] != ')';
    if (str_trim(added).size > LONG_NAME_BYTES && has_parameters) {
        out->size = start + brief.size;
        buffer_add_text(out, "(\u2026)");
    }
    buffer_add_text(out, inlined ? " (inlined)" : "");
    buffer_free(&plain);
}

void table_fit_names(Table *table, size_t longest) {
    Buffer name = {0};
    for (size_t i = table_column(table, "name"); i < table->cells.count;
         i += table->columns.count) {
        Cell *cell = &table->cells.items[i];
        if (cell->type == CELL_TEXT && cell->text.size > longest) {
            name.size = 0;
            add_fitted_name(&name, cell->text);
            cell->text = arena_copy(&table->arena, buffer_str(&name));
        }
    }
    buffer_free(&name);
}
