/* A file's function table. The instances of one template fold into one row; in a file with very
 * many, the instances of the larger folds go to pages of their own. */
#include <math.h>

#include "analyze/function_names.h"
#include "analyze/risk.h"
#include "base/number.h"
#include "base/path.h"
#include "emit/pages/standard.h"
#include "emit/site/search_index.h"
#include "model/symbol.h"
#include "model/symbol_display.h"
#include "model/symbol_match.h"
#include "model/symbol_parts.h"

enum {
    INSTANCES_PER_PAGE = 1000,      /* a file with more functions has instance pages */
    SMALL_FOLD = 8,                 /* stays in the table even then */
    MAX_BYTES_WITH_PARAMETERS = 32, /* an instance's parameters mostly repeat its arguments */
    ROWS_PER_PAGE = 2000,
};

typedef struct {
    Str name;
    Str symbol; /* empty if it is the name */
    uint64_t hits;
    bool called;
    uint32_t variants, uncalled_variants; /* the second is 0 unless some were called */
    const FunctionCount *function;
    uint64_t family; /* a hash of what its name shares with the other instances */
    bool is_variant; /* of a constructor or destructor for which another instance stands */
} Instance;

typedef struct {
    Instance first;    /* for a fold: a name for all, and the sum of their hits */
    Str instance_name; /* of a template's only instance */
    uint32_t line;
    size_t index, count; /* in the file's functions; after `count` come their other variants */
    size_t variant_count;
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
    FIELD(Instance, uncalled_variants, FIELD_LINE),
};
static const Field row_fields[] = {
    {"name", FIELD_TEXT, offsetof(Row, first.name)},
    {"symbol", FIELD_TEXT, offsetof(Row, first.symbol)},
    {"hits", FIELD_COUNT, offsetof(Row, first.hits)},
    {"called", FIELD_FLAG, offsetof(Row, first.called)},
    {"uncalled_variants", FIELD_LINE, offsetof(Row, first.uncalled_variants)},
    FIELD(Row, instance_name, FIELD_TEXT),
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

static const NoticeKind mangled_name = {
    "mangled-name", "names that cannot be decoded, and whose source was not found, stay mangled",
    "name the folder of the sources with --source-dir; llvm-cxxfilt may also decode them",
    NOTICE_EXPECTED};

static Str keep_name(PageWriter *writer, const Name *symbol) {
    Str name = buffer_str(&writer->text);
    return str_equal(name, name_str(symbol)) ? name_str(symbol) : arena_copy(&writer->arena, name);
}

static void set_name(PageWriter *writer, Instance *instance) {
    const Name *symbol = instance->function->symbol;
    instance->name = keep_name(writer, symbol);
    instance->symbol = instance->name.data == symbol->text ? STR("") : name_str(symbol);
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
    if (left->is_variant != right->is_variant)
        return ORDER_OF(left->is_variant, right->is_variant);
    return left->hits != right->hits ? ORDER_OF(left->hits, right->hits)
                                     : ORDER_OF(left->function, right->function);
}

static Str share_of(const FunctionTable *table, const Row *row) {
    double percent = 0;
    for (size_t i = row->index; i < row->index + row->count + row->variant_count; i++) {
        const Name *symbol = table->instances[i].function->symbol;
        size_t at = map_get(&table->share_by_symbol, name_key(symbol));
        percent += at == MAP_ABSENT ? 0 : table->file->shares.items[at].percent;
    }
    return percent > 0 ? page_percent(table->writer, percent, 2) : STR("");
}

static uint64_t family_of(Buffer *text, Str name, Str symbol) {
    text->size = 0;
    symbol_add_short_name(text, name);
    if (!str_contains(buffer_str(text), STR(ELLIPSIS))) { /* overloads are no instances */
        text->size = 0;
        symbol_add_display_name(text, symbol);
    }
    return str_hash(buffer_str(text));
}

/* Without its parameters, which take long to decode. An instance that cannot be decoded has no
 * name until its row has one. */
static void name_instance(PageWriter *writer, Instance *instance) {
    Str symbol = name_str(instance->function->symbol);
    Buffer *name = &writer->code;
    name->size = writer->text.size = 0;
    if (symbol_demangle(name, symbol, SYMBOL_BRIEF, NULL)) {
        symbol_add_tidy_name(&writer->text, buffer_str(name));
    } else if (symbol_add_instance_name(&writer->text, symbol)) {
        writer->text.size = symbol_strip_parameters(buffer_str(&writer->text)).size;
    } else {
        instance->symbol = symbol;
        return;
    }
    set_name(writer, instance);
    instance->family = family_of(name, instance->name, symbol);
}

static void name_row(FunctionTable *table, Row *row) {
    PageWriter *writer = table->writer;
    const Name *symbol = row->first.function->symbol;
    writer->text.size = 0;
    if (!function_add_name(&writer->text, table->file->coverage, row->first.function) &&
        writer->site->options.notices)
        notices_add(writer->site->options.notices, &mangled_name, row->count, "%.*s",
                    STR_SHOWN(name_str(symbol)));
    set_name(writer, &row->first);
    for (size_t i = row->index; i < row->index + row->count; i++)
        if (table->instances[i].name.size == 0)
            table->instances[i].name = row->first.name;
    writer->text.size = 0;
    if (row->folded)
        row->first.symbol = STR("");
    else if (str_contains(row->first.name, STR(ELLIPSIS)) &&
             symbol_add_instance_name(&writer->text, name_str(symbol)))
        row->instance_name = keep_name(writer, symbol);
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
    row->first.uncalled_variants = row->folded ? 0 : instances->uncalled_variants;
    name_row(table, row);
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

/* A compiler emits up to three functions for one destructor, and two for one constructor. Their
 * symbols differ in one digit. Calls add up, except that the deleting one calls another. */
static void fold_variant(FunctionTable *table, Instance *before, Instance *instance) {
    const Name *symbol = before->function->symbol;
    if (symbol->size != instance->function->symbol->size || before->name.size == 0 ||
        !str_equal(before->name, instance->name))
        return;
    Buffer *other = &table->writer->text;
    other->size = 0;
    bool deleting = is_deleting_destructor(table->records, before->function);
    if (!deleting && !(symbol_other_variant(other, name_str(symbol)) &&
                       str_equal(buffer_str(other), name_str(instance->function->symbol))))
        return;
    before->is_variant = true;
    uint32_t uncalled = before->called ? before->uncalled_variants : before->variants;
    instance->variants += before->variants;
    instance->hits = deleting ? instance->hits : saturating_add(instance->hits, before->hits);
    instance->hits = GREATER(instance->hits, before->hits);
    uncalled += !instance->called;
    instance->called = instance->hits > 0;
    instance->uncalled_variants = instance->called ? uncalled : 0;
}

/* Only functions that share their line need their names to be told apart. */
static void sort_into_families(FunctionTable *table, Instance *instances, size_t count) {
    Map by_name = {0};
    for (size_t i = 0; i < count && count > 1; i++) {
        if (i + 1 < count)
            name_prefetch(instances[i + 1].function->symbol);
        name_instance(table->writer, &instances[i]);
        size_t before = map_get(&by_name, str_hash(instances[i].name));
        if (before != MAP_ABSENT)
            fold_variant(table, &instances[before], &instances[i]);
        map_set(&by_name, str_hash(instances[i].name), i);
    }
    map_free(&by_name);
    qsort(instances, count, sizeof *instances, compare_in_row);
}

static void build_rows(FunctionTable *table) {
    const FunctionCounts *functions = &table->records->functions;
    Instance *instances = table->instances =
        ARENA_NEW(&table->writer->arena, Instance, functions->count);
    VECTOR_EACH (const FunctionCount, function, functions)
        instances[function - functions->items] = (Instance){.hits = function->hits,
                                                            .called = function->hits > 0,
                                                            .variants = 1,
                                                            .function = function};
    VECTOR(Row) rows = {0};
    for (size_t first = 0, end = 0; first < functions->count; first = end) {
        uint32_t line = functions->items[end++].line;
        while (line != 0 && end < functions->count && functions->items[end].line == line)
            end++;
        sort_into_families(table, instances + first, end - first);
        for (size_t i = first; i < end; i++) {
            if (i == first || instances[i].family != instances[i - 1].family)
                VECTOR_PUSH(&rows, (Row){.index = i});
            VECTOR_LAST(&rows).count += !instances[i].is_variant;
            VECTOR_LAST(&rows).variant_count += instances[i].is_variant;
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
    for (size_t i = 0; i < row->count; i++) {
        table->writer->text.size = 0;
        if (instances[i].name.size <= MAX_BYTES_WITH_PARAMETERS &&
            symbol_add_instance_name(&table->writer->text, name_str(instances[i].function->symbol)))
            set_name(table->writer, &instances[i]);
    }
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
} PageStart;

static void add_folds(FunctionTable *table, Value *folds, PageStart *place, size_t page) {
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
            *place = (PageStart){place->row + 1, 0, place->line};
        }
    }
}

static bool write_instance_pages(FunctionTable *table, Error *error) {
    size_t moved = 0;
    for (const Row *row = table->rows; row < table->rows + table->row_count; row++)
        moved += is_moved_out(table, row) ? row->count : 0;
    size_t pages = (moved + INSTANCES_PER_PAGE - 1) / INSTANCES_PER_PAGE;

    PageStart place = {0};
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

static void index_row(const FunctionTable *table, const Row *row, Buffer *index) {
    search_index_add_function(index, row->line, row->first.name);
    for (size_t i = row->index; i < row->index + row->count + row->variant_count; i++)
        search_index_add_symbol(index, name_str(table->instances[i].function->symbol));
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
        index_row(&table, row, index);
    }
    /* A row starts with an Instance. */
    qsort(table.rows, table.row_count, sizeof *table.rows, compare_instances);
    for (size_t page = 0; ok && page * ROWS_PER_PAGE < table.row_count; page++)
        ok = write_table_page(&table, page, error);
    free(table.rows);
    return ok;
}
