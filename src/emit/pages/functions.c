/* A file's function table. The instances of one template fold into one row; in a file with very
 * many, the instances of the larger folds go to pages of their own. */
#include <math.h>

#include "analyze/risk.h"
#include "base/escape.h"
#include "base/number.h"
#include "base/path.h"
#include "emit/pages/standard.h"
#include "model/symbol.h"
#include "model/symbol_parts.h"

enum {
    INSTANCES_PER_PAGE = 1000, /* a file with more functions has instance pages */
    SMALL_FOLD = 8,            /* stays in the table even then */
    MAX_INDEXED_BYTES = 200,
    MAX_BYTES_WITH_PARAMETERS = 32, /* an instance's parameters mostly repeat its arguments */
    ROWS_PER_PAGE = 2000,
};

typedef struct {
    Str name;
    Str symbol; /* empty if it is the name */
    uint64_t hits;
    bool called;
    const FunctionCount *function;
    uint64_t family; /* a hash of what is left of its name without arguments of any kind */
} Instance;

typedef struct {
    Instance first; /* for a fold: a name for all, and the sum of their hits */
    uint32_t line;
    size_t index, count; /* in the file's functions */
    uint64_t instance_count;
    uint32_t uncalled;
    bool folded;
    Str share, instances_url, cause_url;
    uint64_t cause_rank, risk;
    uint32_t complexity;
    Structs rates, instances;
} Row;

static const Field instance_fields[] = {
    FIELD(Instance, name, FIELD_TEXT),
    FIELD(Instance, symbol, FIELD_TEXT),
    FIELD(Instance, hits, FIELD_COUNT),
    FIELD(Instance, called, FIELD_FLAG),
};
static const Field row_fields[] = {
    {"name", FIELD_TEXT, offsetof(Row, first.name)},
    {"symbol", FIELD_TEXT, offsetof(Row, first.symbol)},
    {"hits", FIELD_COUNT, offsetof(Row, first.hits)},
    {"called", FIELD_FLAG, offsetof(Row, first.called)},
    FIELD(Row, line, FIELD_LINE),
    FIELD(Row, instance_count, FIELD_COUNT),
    FIELD(Row, uncalled, FIELD_LINE),
    FIELD(Row, folded, FIELD_FLAG),
    FIELD(Row, share, FIELD_TEXT),
    FIELD(Row, instances_url, FIELD_TEXT),
    FIELD(Row, cause_url, FIELD_TEXT),
    FIELD(Row, cause_rank, FIELD_NUMBER),
    FIELD(Row, complexity, FIELD_LINE),
    FIELD(Row, risk, FIELD_COUNT),
    FIELD(Row, rates, FIELD_STRUCTS),
    FIELD(Row, instances, FIELD_STRUCTS),
};
static const Shape instance_shape = SHAPE(Instance, instance_fields);
static const Shape row_shape = SHAPE(Row, row_fields);

typedef struct {
    PageWriter *writer;
    const SiteFile *file;
    const Records *records;
    unsigned metrics;
    Map share_by_symbol;
    Instance *instances; /* in the order of the records, then sorted within each row */
    Row *rows;
    size_t row_count;
} FunctionTable;

static Str demangle(PageWriter *writer, const Name *symbol, SymbolStyle style) {
    writer->text.size = 0;
    symbol_demangle(&writer->text, name_str(symbol), style, writer->site->options.notices);
    return buffer_str(&writer->text);
}

static void name_instance(PageWriter *writer, Instance *instance, SymbolStyle style) {
    Str symbol = name_str(instance->function->symbol);
    Str name = demangle(writer, instance->function->symbol, style);
    bool mangled = !str_equal(name, symbol);
    instance->name = mangled ? arena_copy(&writer->arena, name) : symbol;
    instance->symbol = mangled ? symbol : STR("");
}

static int compare_instances(const void *a, const void *b) {
    const Instance *left = a, *right = b;
    return left->hits != right->hits
               ? ORDER_OF(left->hits, right->hits)
               : name_compare(left->function->symbol, right->function->symbol);
}

/* Within a family the same order, since the records of one line are ordered by symbol. */
static int compare_in_row(const void *a, const void *b) {
    const Instance *left = a, *right = b;
    if (left->family != right->family)
        return ORDER_OF(left->family, right->family);
    return left->hits != right->hits ? ORDER_OF(left->hits, right->hits)
                                     : ORDER_OF(left->function, right->function);
}

static Str share_of(const FunctionTable *table, const Row *row) {
    double percent = 0;
    for (size_t i = row->index; i < row->index + row->count; i++) {
        const Name *symbol = table->instances[i].function->symbol;
        size_t at = map_get(&table->share_by_symbol, name_key(symbol));
        percent += at == MAP_ABSENT ? 0 : table->file->shares.items[at].percent;
    }
    return percent > 0 ? page_percent(table->writer, percent, 2) : STR("");
}

static Str fold_name(PageWriter *writer, Str name) {
    writer->code.size = 0;
    symbol_add_short_name(&writer->code, name);
    return arena_copy(&writer->arena, buffer_str(&writer->code));
}

/* Lambdas, and what is local to a function, have parameters in the middle of their names. */
static uint64_t family_of(PageWriter *writer, Str name) {
    Buffer *text = &writer->code;
    text->size = 0;
    symbol_add_short_name(text, name);
    size_t kept = 0, depth = 0;
    for (size_t i = 0; i < text->size; i++) {
        depth += text->data[i] == '(';
        if (depth == 0)
            text->data[kept++] = text->data[i];
        depth -= depth > 0 && text->data[i] == ')';
    }
    return str_hash(str_take(buffer_str(text), kept));
}

static void fill_row(FunctionTable *table, Row *row) {
    PageWriter *writer = table->writer;
    const Instance *instances = &table->instances[row->index];
    const FunctionCount *first = instances->function;
    uint32_t last_line = 0;
    for (const Instance *instance = instances; instance < instances + row->count; instance++) {
        row->first.hits = saturating_add(row->first.hits, instance->hits);
        row->uncalled += instance->hits == 0;
        last_line = GREATER(last_line, instance->function->end_line);
        first = LESSER(first, instance->function);
    }
    row->line = first->line;
    row->instance_count = row->count;
    row->folded = row->count > 1;
    row->first.function = first;
    row->first.called = row->first.hits > 0;
    row->share = share_of(table, row);
    if (row->folded)
        row->first.name = fold_name(writer, instances->name);
    else
        name_instance(writer, &row->first, SYMBOL_FULL);
    Totals totals = {0};
    if (row->line > 0) {
        if (last_line == 0)
            last_line = function_last_line(
                table->records, functions_from(&table->records->functions, row->line + 1) - 1);
        totals = totals_of_range(table->records, row->line, last_line);
    }
    for (size_t metric = 0; metric < METRIC_COUNT && !row->first.called; metric++)
        totals.of[metric].hit = 0; /* another function on its lines may have run */
    row->rates = page_rates(writer, &totals, table->metrics);
    Risk risk = function_risk(table->file->coverage, first, row->first.called);
    row->complexity = (uint32_t)risk.complexity;
    row->risk = risk.complexity > 0 ? (uint64_t)llround(risk.score) : 0;
}

/* Only functions that share their line need their names to be told apart. */
static void sort_into_families(FunctionTable *table, Instance *instances, size_t count) {
    for (size_t i = 0; i < count && count > 1; i++) {
        if (i + 1 < count)
            name_prefetch(instances[i + 1].function->symbol);
        name_instance(table->writer, &instances[i], SYMBOL_BRIEF);
        instances[i].family = family_of(table->writer, instances[i].name);
    }
    qsort(instances, count, sizeof *instances, compare_in_row);
}

static void build_rows(FunctionTable *table) {
    const FunctionCounts *functions = &table->records->functions;
    Instance *instances = table->instances =
        ARENA_NEW(&table->writer->arena, Instance, functions->count);
    VECTOR_EACH (const FunctionCount, function, functions)
        instances[function - functions->items] =
            (Instance){.hits = function->hits, .called = function->hits > 0, .function = function};
    VECTOR(Row) rows = {0};
    for (size_t first = 0, end = 0; first < functions->count; first = end) {
        uint32_t line = functions->items[end++].line;
        while (line != 0 && end < functions->count && functions->items[end].line == line)
            end++;
        sort_into_families(table, instances + first, end - first);
        for (size_t i = first; i < end; i++) {
            if (i == first || instances[i].family != instances[i - 1].family)
                VECTOR_PUSH(&rows, (Row){.index = i});
            VECTOR_LAST(&rows).count++;
        }
    }
    VECTOR_EACH (Row, row, &rows)
        fill_row(table, row);
    table->rows = rows.items;
    table->row_count = rows.count;
}

static void link_causes(FunctionTable *table) {
    VECTOR_EACH (const FileCause, cause, &table->file->causes) {
        size_t at = first_from(table->rows, table->row_count, sizeof(Row), offsetof(Row, line),
                               cause->function_line);
        for (Row *row = table->rows + at;
             cause->function_line != 0 && row < table->rows + table->row_count &&
             row->line == cause->function_line;
             row++)
            if (row->uncalled > 0 && row->cause_rank == 0) {
                row->cause_url = page_link(table->writer, table->file->url, cause->url);
                row->cause_rank = cause->rank;
            }
    }
}

static Structs instances_of(const FunctionTable *table, const Row *row) {
    Instance *instances = &table->instances[row->index];
    for (size_t i = 0; i < row->count; i++)
        if (instances[i].name.size <= MAX_BYTES_WITH_PARAMETERS)
            name_instance(table->writer, &instances[i], SYMBOL_FULL);
    return (Structs){&instance_shape, instances, row->count};
}

static PageHead head_of(const FunctionTable *table, const char *role, const char *template) {
    const SiteFile *file = table->file;
    return (PageHead){.url = site_companion_url(&table->writer->arena, file, role),
                      .template = template,
                      .heading = path_base_name(file->name),
                      .tab = FILES_PAGE,
                      .totals = &file->totals,
                      .folder = file->folder};
}

static const char *instances_role(const FunctionTable *table, size_t page) {
    return arena_format(&table->writer->arena, "instances-%zu", page + 1).data;
}

static Str instances_url(const FunctionTable *table, size_t page) {
    return path_base_name(
        site_companion_url(&table->writer->arena, table->file, instances_role(table, page)));
}

static bool is_moved_out(const FunctionTable *table, const Row *row) {
    return table->records->functions.count > INSTANCES_PER_PAGE && row->count > SMALL_FOLD;
}

/* Where the next instance page starts. */
typedef struct {
    size_t row, done;
    uint32_t line; /* of the last fold on the page */
} Place;

static void add_folds(FunctionTable *table, Value *folds, Place *place, size_t page) {
    for (size_t room = INSTANCES_PER_PAGE; room > 0 && place->row < table->row_count;) {
        Row *row = &table->rows[place->row];
        if (is_moved_out(table, row) && place->done < row->count) {
            size_t count = LESSER(room, row->count - place->done);
            if (place->done == 0)
                row->instances_url = instances_url(table, page);
            Value *fold = value_add_object(folds);
            value_set_text(fold, "name", row->first.name);
            value_set_number(fold, "line", row->line);
            value_set_flag(fold, "shares_line", place->line == row->line);
            place->line = row->line;
            value_set_count(fold, "instance_count", row->count);
            value_set_flag(fold, "partial", count < row->count);
            value_set_count(fold, "from", place->done + 1);
            value_set_count(fold, "to", place->done + count);
            value_set_structs(
                fold, "instances",
                (Structs){&instance_shape, &table->instances[row->index + place->done], count});
            place->done += count;
            room -= count;
        } else {
            *place = (Place){place->row + 1, 0, place->line};
        }
    }
}

static bool write_instance_pages(FunctionTable *table, Error *error) {
    size_t moved = 0;
    for (const Row *row = table->rows; row < table->rows + table->row_count; row++)
        moved += is_moved_out(table, row) ? row->count : 0;
    size_t pages = (moved + INSTANCES_PER_PAGE - 1) / INSTANCES_PER_PAGE;

    Place place = {0};
    bool ok = true;
    for (size_t page = 0; ok && page < pages; page++) {
        Value *values = file_page_values(table->writer, table->file, false);
        place.line = 0;
        add_folds(table, value_set_list(values, "folds"), &place, page);
        value_set_number(values, "page_number", page + 1);
        value_set_number(values, "page_count", pages);
        if (page > 0)
            value_set_text(values, "previous_url", instances_url(table, page - 1));
        if (page + 1 < pages)
            value_set_text(values, "next_url", instances_url(table, page + 1));
        PageHead head = head_of(table, instances_role(table, page), "instances.html");
        ok = page_write(table->writer, &head, values, error);
    }
    return ok;
}

static void index_name(PageWriter *writer, Buffer *index, uint32_t line, Str name) {
    writer->text.size = 0;
    symbol_add_short_name(&writer->text, name);
    buffer_add_byte(index, '\t');
    buffer_add_u64(index, line);
    buffer_add_byte(index, '\t');
    escape_terminal(index, str_take(buffer_str(&writer->text), MAX_INDEXED_BYTES));
    buffer_add_byte(index, '\n');
}

static const char *table_role(const FunctionTable *table, size_t page) {
    return page == 0 ? "functions"
                     : arena_format(&table->writer->arena, "functions-%zu", page + 1).data;
}

static bool write_table_page(const FunctionTable *table, size_t page, Error *error) {
    PageWriter *writer = table->writer;
    const SiteFile *file = table->file;
    size_t first = page * ROWS_PER_PAGE, count = LESSER(table->row_count - first, ROWS_PER_PAGE);
    Value *values = file_page_values(writer, file, false);
    value_set_structs(values, "functions", (Structs){&row_shape, table->rows + first, count});
    value_set_structs(values, "columns", page_rates(writer, &file->totals, table->metrics));
    value_set_flag(values, "has_causes", file->causes.count > 0);
    value_set_flag(values, "has_risk", file->coverage->has_branch_data);
    value_set_flag(values, "sampled", file->shares.count > 0);
    if (count < table->row_count) {
        value_set_number(values, "page_number", page + 1);
        value_set_number(values, "page_count", (table->row_count - 1) / ROWS_PER_PAGE + 1);
    }
    if (page > 0)
        value_set_text(
            values, "previous_url",
            path_base_name(site_companion_url(&writer->arena, file, table_role(table, page - 1))));
    if (first + count < table->row_count)
        value_set_text(
            values, "next_url",
            path_base_name(site_companion_url(&writer->arena, file, table_role(table, page + 1))));
    PageHead head = head_of(table, table_role(table, page), "functions.html");
    return page_write(writer, &head, values, error);
}

bool write_function_pages(PageWriter *writer, SiteFile *file, Buffer *index, Error *error) {
    if (!file->coverage || file->coverage->records.functions.count == 0)
        return true;
    FunctionTable table = {.writer = writer,
                           .file = file,
                           .records = &file->coverage->records,
                           .metrics = metrics_found(&file->totals) & ~(1U << METRIC_FUNCTIONS)};
    for (size_t i = 0; i < file->shares.count; i++) {
        size_t first = map_index(&table.share_by_symbol, name_key(file->shares.items[i].symbol), i);
        if (first != i)
            file->shares.items[first].percent += file->shares.items[i].percent;
    }
    build_rows(&table);
    link_causes(&table);
    map_free(&table.share_by_symbol);
    bool ok = write_instance_pages(&table, error);
    for (Row *row = table.rows; row < table.rows + table.row_count; row++) {
        if (row->folded && !is_moved_out(&table, row))
            row->instances = instances_of(&table, row);
        index_name(writer, index, row->line, row->first.name);
    }
    /* A row starts with an Instance. */
    qsort(table.rows, table.row_count, sizeof *table.rows, compare_instances);
    for (size_t page = 0; ok && page * ROWS_PER_PAGE < table.row_count; page++)
        ok = write_table_page(&table, page, error);
    free(table.rows);
    return ok;
}
