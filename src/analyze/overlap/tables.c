#include "analyze/overlap/tables.h"

#include "analyze/cells.h"
#include "analyze/function_names.h"
#include "analyze/overlap/figures.h"
#include "model/site_stacks.h"
#include "model/symbol.h"
#include "model/symbol_display.h"

static Cell similarity_of(OverlapInput base, OverlapInput test, bool context_counts,
                          NamePool *names) {
    Overlap overlap;
    Error incomparable;
    Cell cell = {.type = CELL_NULL};
    if (overlap_measure(&overlap, base, test, context_counts, names, &incomparable) &&
        overlap_has_similarity(&overlap))
        cell = (Cell){.type = CELL_REAL, .real = overlap_percent(overlap.similarity)};
    overlap_free(&overlap);
    return cell;
}

OverlapMatrix overlap_matrix(const OverlapInput *inputs, size_t count, bool context_counts,
                             NamePool *names) {
    Cell *cells = allocate(count * count, sizeof *cells);
    for (size_t row = 0; row < count; row++) {
        for (size_t column = 0; column < count; column++) {
            /* Only instrumented overlap treats repeats in the base and in the test differently. */
            bool mirrored = column < row && !inputs[row].dataset->instrumented;
            cells[row * count + column] =
                mirrored ? cells[column * count + row]
                         : similarity_of(inputs[row], inputs[column], context_counts, names);
        }
    }
    return (OverlapMatrix){inputs, count, cells};
}

Table overlap_matrix_table(const OverlapMatrix *matrix) {
    static const Column first[] = {{.name = "number", .title = "#", .style = COLUMN_NUMBER},
                                   {.name = "input", .title = "Input"}};
    Table table = {.name = "matrix", .title = "Similarity"};
    table_add_columns(&table, first, COUNT_OF(first));
    for (size_t i = 0; i < matrix->size; i++) {
        Column column = {.name = arena_format(&table.arena, "similarity_%zu", i).data,
                         .title = arena_format(&table.arena, "%zu", i).data,
                         .style = COLUMN_PERCENT,
                         .decimals = 1};
        table_add_columns(&table, &column, 1);
    }
    for (size_t row = 0; row < matrix->size; row++) {
        table_add_count(&table, row);
        table_add_text(&table, str_from(matrix->inputs[row].name));
        VECTOR_APPEND(&table.cells, matrix->cells + row * matrix->size, matrix->size);
        table_end_row(&table);
    }
    return table;
}

static void add_program_notes(Table *table, const Overlap *overlap) {
    if (overlap->method != OVERLAP_STACKS)
        return;
    if (!overlap->has_lines)
        table_add_note(table, "Each function is one block: source lines are not in both profiles.");
    if (overlap->other_units)
        table_add_note(table, "The profiles count different things, so only shares are compared.");
}

Table overlap_program_table(const Overlap *overlap) {
    static const Column columns[] = {
        {.name = "metric", .title = "Metric"},
        {.name = "value", .title = "Value", .style = COLUMN_PERCENT, .decimals = 3},
        {.name = "unit"},
        {.name = "meaning", .title = "Meaning"},
        {.name = "base"},
        {.name = "test"},
    };
    Table table = {.name = "program"};
    table.title = arena_format(&table.arena,
                               overlap->method == OVERLAP_TESTED ? "Coverage %s, profile %s"
                                                                 : "Base %s, test %s",
                               overlap->names[BASE_RUN], overlap->names[TEST_RUN])
                      .data;
    table_add_columns(&table, columns, COUNT_OF(columns));
    OverlapFigures figures = {0};
    overlap_figures(&figures, overlap);
    VECTOR_EACH (const OverlapFigure, figure, &figures) {
        table_add_text(&table, str_from(figure->metric));
        VECTOR_PUSH(&table.cells, figure->value);
        table_add_text(&table, figure->is_percent ? STR("percent") : STR("count"));
        table_add_text(&table, str_from(figure->meaning));
        table_add_text(&table, str_from(overlap->names[BASE_RUN]));
        table_add_text(&table, str_from(overlap->names[TEST_RUN]));
        table_end_row(&table);
    }
    VECTOR_FREE(&figures);
    add_program_notes(&table, overlap);
    return table;
}

/* One list being filled. */
typedef struct {
    const Overlap *overlap;
    OverlapListing listing;
    PlacedTable *list;
    Buffer scratch;
} Lister;

static size_t rows_to_show(Lister *lister, size_t count) {
    size_t most = lister->listing.max_rows;
    if (count == 0)
        table_add_note(&lister->list->table, "There are none.");
    if (most == 0 || count <= most)
        return count;
    table_add_note(&lister->list->table,
                   "The heaviest %zu of %zu are shown; covlap overlap --top 0 lists them all.",
                   most, count);
    return most;
}

static void add_name_and_symbol(Lister *lister, const Name *symbol) {
    Buffer *name = &lister->scratch;
    name->size = 0;
    if (!lister->listing.for_people)
        symbol_demangle(name, name_str(symbol), SYMBOL_FULL, lister->listing.notices);
    table_add_copy(&lister->list->table, buffer_str(name));
    table_add_text(&lister->list->table, name_str(symbol));
}

static void add_context(Lister *lister, Str context) {
    if (!lister->listing.for_people) {
        table_add_optional_text(&lister->list->table, context);
        return;
    }
    Buffer *callers = &lister->scratch;
    callers->size = 0;
    for (Str caller, place = {0}; site_context_next_caller(&context, &caller);) {
        str_cut_last(caller, ':', &caller, &place);
        buffer_add(callers, callers->size > 0 ? SITE_CONTEXT_SEPARATOR : STR(""));
        symbol_add_display_name(callers, caller);
        buffer_format(callers, ":%.*s", STR_SHOWN(place));
    }
    Table *table = &lister->list->table;
    table_add_optional_text(table, arena_copy(&table->arena, buffer_str(callers)));
}

/* The last three cells of every row. */
static void end_row(Lister *lister, Origin origin) {
    Table *table = &lister->list->table;
    table_add_optional_text(table, origin.name);
    table_add_line(table, origin.line);
    table_add_text(table, str_from(lister->overlap->names[TEST_RUN]));
    table_end_row(table);
    VECTOR_PUSH(&lister->list->origins, origin);
}

static void add_share_if(Table *table, bool meaningful, uint64_t part, uint64_t whole) {
    table_add_percent(table, part, meaningful ? whole : 0);
}

static void add_function_row(Lister *lister, const OverlapFunction *function) {
    static const char *const presences[] = {"both", "base", "test", "mismatch"};
    const Overlap *overlap = lister->overlap;
    Table *table = &lister->list->table;
    bool has_blocks = overlap->method != OVERLAP_INSTRUMENTED;
    for (int side = 0; side < RUN_SIDES; side++)
        table_add_percent(table, function->sum[side], overlap->total[side]);
    if (function->sum[BASE_RUN] == 0 && function->sum[TEST_RUN] == 0)
        table_add_null(table);
    else
        table_add_real(table, overlap_percent(function->similarity));
    add_share_if(table, has_blocks && !overlap->other_units, function->common, function->either);
    for (int side = 0; side < RUN_SIDES; side++)
        add_share_if(table, has_blocks, function->unique[side], function->sum[side]);
    for (int side = 0; side < RUN_SIDES; side++)
        table_add_count(table, function->sum[side]);
    table_add_text(table, str_from(presences[function->presence]));
    const Name *module = overlap->method == OVERLAP_STACKS ? function->scope : NULL;
    add_name_and_symbol(lister, function->symbol);
    add_context(lister, overlap->has_contexts ? name_str(function->scope) : STR(""));
    table_add_optional_text(table, name_str(module));
    end_row(lister, function->origin ? *function->origin : (Origin){0});
}

typedef struct {
    double weight, similarity;
    size_t index;
} Ranked;

static int compare_ranked(const void *left, const void *right) {
    const Ranked *a = left, *b = right;
    int order = ORDER_OF(b->weight, a->weight);
    return order ? order : ORDER_OF(a->index, b->index);
}

static int least_similar_first(const void *left, const void *right) {
    int order = ORDER_OF(((const Ranked *)left)->similarity, ((const Ranked *)right)->similarity);
    return order ? order : compare_ranked(left, right);
}

/* `ranked` is heaviest first, and so are the rows that are kept. Returns how many those are. */
static size_t choose_functions(Lister *lister, Ranked *ranked, size_t count) {
    size_t max = lister->listing.max_rows, heaviest = max / 4;
    if (!lister->listing.keeps_least_similar || count <= max)
        return rows_to_show(lister, count);
    qsort(ranked + heaviest, count - heaviest, sizeof *ranked, least_similar_first);
    qsort(ranked, max, sizeof *ranked, compare_ranked);
    table_add_note(&lister->list->table,
                   "Of %zu functions, these are the %zu heaviest and the %zu least similar of the "
                   "rest; covlap overlap --top 0 lists them all.",
                   count, heaviest, max - heaviest);
    return max;
}

static void list_functions(Lister *lister) {
    static const Column columns[] = {
        {.name = "base_percent", .title = "Base", .style = COLUMN_PERCENT, .decimals = 2},
        {.name = "test_percent", .title = "Test", .style = COLUMN_PERCENT, .decimals = 2},
        {.name = "similarity", .title = "Similarity", .style = COLUMN_PERCENT, .decimals = 2},
        {.name = "sample_overlap",
         .title = "Overlap",
         .style = COLUMN_PERCENT,
         .decimals = 2,
         .optional = true},
        {.name = "base_unique", .style = COLUMN_PERCENT, .decimals = 2},
        {.name = "test_unique", .style = COLUMN_PERCENT, .decimals = 2},
        {.name = "base_total", .style = COLUMN_COUNT},
        {.name = "test_total", .style = COLUMN_COUNT},
        {.name = "in", .title = "In"},
        {.name = "name", .title = "Function"},
        {.name = "symbol"},
        {.name = "context", .title = "Called from", .optional = true},
        {.name = "module", .title = "Module", .optional = true},
        {.name = "file", .title = "File", .optional = true},
        {.name = "line", .title = "Line", .style = COLUMN_NUMBER, .optional = true},
        {.name = "test"},
    };
    const Overlap *overlap = lister->overlap;
    const OverlapSelection *selection = lister->listing.selection;
    *lister->list = (PlacedTable){.table = {.name = "functions", .title = "Functions"}};
    table_add_columns(&lister->list->table, columns, COUNT_OF(columns));
    VECTOR(Ranked) ranked = {0};
    for (size_t i = 0; i < overlap->functions.count; i++) {
        const uint64_t *sum = overlap->functions.items[i].sum;
        double weight = fraction_of(sum[BASE_RUN], overlap->total[BASE_RUN]) +
                        fraction_of(sum[TEST_RUN], overlap->total[TEST_RUN]);
        double similarity =
            weight > 0 ? overlap_percent(overlap->functions.items[i].similarity) : INFINITY;
        if (!selection || overlap_selects(overlap, selection, i))
            VECTOR_PUSH(&ranked, (Ranked){weight, similarity, i});
    }
    VECTOR_SORT(&ranked, compare_ranked);
    ranked.count = choose_functions(lister, ranked.items, ranked.count);
    VECTOR_EACH (const Ranked, row, &ranked)
        add_function_row(lister, &overlap->functions.items[row->index]);
    VECTOR_FREE(&ranked);
}

static void list_untested(Lister *lister, const TestedWeight *tested, bool functions) {
    static const Column weight[] = {
        {.name = "self_percent", .title = "Samples", .style = COLUMN_PERCENT, .decimals = 2},
        {.name = "self", .style = COLUMN_COUNT}};
    static const Column name[] = {{.name = "name", .title = "Function"}, {.name = "symbol"}};
    static const Column place[] = {{.name = "file", .title = "File"},
                                   {.name = "line", .title = "Line", .style = COLUMN_NUMBER},
                                   {.name = "test"}};
    *lister->list =
        (PlacedTable){.table = {.name = functions ? "untested_functions" : "untested_lines",
                                .title = functions ? "Sampled functions that the tests never ran"
                                                   : "Sampled lines that the tests never ran"}};
    Table *table = &lister->list->table;
    table_add_columns(table, weight, COUNT_OF(weight));
    if (functions)
        table_add_columns(table, name, COUNT_OF(name));
    table_add_columns(table, place, COUNT_OF(place));
    size_t count = rows_to_show(lister, tested->heaviest.count);
    for (size_t i = 0; i < count; i++) {
        const Untested *row = &tested->heaviest.items[i];
        table_add_percent(table, row->weight, lister->overlap->total[TEST_RUN]);
        table_add_count(table, row->weight);
        if (functions)
            add_name_and_symbol(lister, row->symbol);
        end_row(lister, (Origin){row->file->path, row->file->name, row->line});
    }
}

size_t overlap_lists(const Overlap *overlap, OverlapListing listing,
                     PlacedTable lists[OVERLAP_MAX_LISTS]) {
    Lister lister = {.overlap = overlap, .listing = listing, .list = lists};
    if (overlap->method == OVERLAP_TESTED)
        list_untested(&lister, &overlap->in_functions, true);
    else
        list_functions(&lister);
    if (overlap->method == OVERLAP_TESTED && overlap->has_lines) {
        lister.list++;
        list_untested(&lister, &overlap->in_lines, false);
    }
    if (listing.for_people)
        table_use_display_names(&lists->table, 0);
    buffer_free(&lister.scratch);
    return (size_t)(lister.list - lists) + 1;
}

void placed_table_free(PlacedTable *list) {
    table_free(&list->table);
    VECTOR_FREE(&list->origins);
}
