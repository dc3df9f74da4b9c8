#include "emit/pages/overlap.h"

#include "analyze/overlap/figures.h"
#include "emit/table_format.h"

enum { MAX_ROWS = 2000, HEAT_STEPS = 5, ORDER_OVERLAP = ORDER_COMPARISON + 1 };

static void set_cell(Value *object, const char *key, const Cell *cell, int decimals) {
    Buffer text = {0};
    cell_display(&text, &(Column){.style = COLUMN_PERCENT, .decimals = decimals}, cell);
    value_set_text(object, key, buffer_str(&text));
    buffer_free(&text);
}

/* What the page and the card share. */
static void set_summary(Value *values, const Overlap *overlap) {
    value_set_text(values, "base", str_from(overlap->names[BASE_RUN]));
    value_set_text(values, "test", str_from(overlap->names[TEST_RUN]));
    value_set_flag(values, "tested", overlap->method == OVERLAP_TESTED);
    Value *headlines = value_set_list(values, "headlines");
    OverlapFigures figures = {0};
    overlap_figures(&figures, overlap);
    VECTOR_EACH (const OverlapFigure, figure, &figures) {
        if (!figure->headline)
            continue;
        Value *headline = value_add_object(headlines);
        value_set_text(headline, "label", str_from(figure->headline));
        value_set_text(headline, "meaning", str_from(figure->meaning));
        set_cell(headline, "value", &figure->value, 1);
    }
    VECTOR_FREE(&figures);
}

static void add_list(const OverlapPages *pages, const SitePage *page, Value *list,
                     const PlacedTable *placed) {
    const Table *table = &placed->table;
    Str *urls = allocate(placed->origins.count, sizeof *urls);
    for (size_t i = 0; i < placed->origins.count; i++) {
        const Origin *origin = &placed->origins.items[i];
        site_add_source(pages->site, origin->path);
        urls[i] = site_source_url(pages->site, origin->path, origin->line);
    }
    SiteTableStyle style = {
        .max_rows = MAX_ROWS,
        .link_column = table_column(table, "name") == SIZE_MAX ? "file" : "name",
        .urls = urls,
        .searched_page = page,
        .bar_columns = "base_percent|test_percent|self_percent",
    };
    value_set_text(list, "heading", str_from(table->title));
    value_set(list, "table", placed->origins.count ? site_table(pages->site, table, style) : NULL);
    free(urls);
}

static Value *add_page(const OverlapPages *pages, const Overlap *overlap, SitePage page) {
    page.template = "overlap.html";
    page.order = ORDER_OVERLAP;
    Value *values = site_add_page(pages->site, page);
    set_summary(values, overlap);
    value_set(values, "flame", NULL);

    Table program = overlap_program_table(overlap);
    value_set(values, "program",
              site_table(pages->site, &program, (SiteTableStyle){.plain = true}));
    table_free(&program);

    OverlapListing listing = pages->listing;
    listing.max_rows = MAX_ROWS;
    listing.keeps_least_similar = true;
    listing.for_people = true;
    PlacedTable placed[OVERLAP_MAX_LISTS];
    size_t count = overlap_lists(overlap, listing, placed);
    Value *lists = value_set_list(values, "lists");
    for (size_t i = 0; i < count; i++) {
        add_list(pages, &page, value_add_object(lists), &placed[i]);
        placed_table_free(&placed[i]);
    }
    return values;
}

Value *overlap_add_page(const OverlapPages *pages, const Overlap *overlap, bool front) {
    if (!front)
        set_summary(site_add_card(pages->site, "overlap-card.html", ORDER_OVERLAP), overlap);
    return add_page(pages, overlap,
                    (SitePage){.file = front ? "index.html" : "overlap.html",
                               .heading = "Overlap",
                               .tab = "Overlap"});
}

static Str pair_file(Arena *arena, size_t index) {
    return arena_format(arena, "overlap-%zu.html", index);
}

Value *overlap_add_pair_page(const OverlapPages *pages, const Overlap *overlap, size_t index) {
    Arena *arena = value_arena(site_object(pages->site));
    return add_page(pages, overlap,
                    (SitePage){.file = pair_file(arena, index).data,
                               .heading = arena_format(arena, "Overlap of 0 and %zu", index).data,
                               .parent = "index.html"});
}

static Value *add_matrix_cell(Value *cells, const Cell *similarity) {
    Value *cell = value_add_object(cells);
    set_cell(cell, "value", similarity, 1);
    uint64_t step = 0;
    if (similarity->type == CELL_REAL)
        step = 1 + (uint64_t)(similarity->real / 100 * HEAT_STEPS);
    value_set_number(cell, "step", LESSER(step, HEAT_STEPS));
    return cell;
}

static void fill_matrix(Value *values, const OverlapMatrix *matrix, bool linked) {
    value_set_flag(values, "linked", linked);
    Value *inputs = value_set_list(values, "inputs");
    for (size_t row = 0; row < matrix->size; row++) {
        Value *input = value_add_object(inputs);
        value_set_number(input, "number", row);
        value_set_text(input, "name", str_from(matrix->inputs[row].name));
        Value *cells = value_set_list(input, "cells");
        for (size_t column = 0; column < matrix->size; column++) {
            Value *cell = add_matrix_cell(cells, &matrix->cells[row * matrix->size + column]);
            bool has_page = linked && (row == 0) != (column == 0);
            value_set_text(cell, "url",
                           has_page ? pair_file(value_arena(cell), row + column) : STR(""));
        }
    }
}

const Value *overlap_heat_map(Site *site, const OverlapMatrix *matrix) {
    Value *values = site_object(site);
    fill_matrix(values, matrix, false);
    return values;
}

void overlap_add_matrix_page(const OverlapPages *pages, const OverlapMatrix *matrix) {
    SitePage page = {.file = "index.html",
                     .template = "overlap-matrix.html",
                     .heading = "Similarity",
                     .tab = "Similarity",
                     .order = ORDER_OVERLAP};
    fill_matrix(site_add_page(pages->site, page), matrix, true);
}
