#include "emit/pages/function_rows.h"

#include <math.h>

#include "analyze/function_names.h"
#include "analyze/risk.h"
#include "model/symbol.h"
#include "model/symbol_display.h"
#include "model/symbol_match.h"
#include "model/symbol_parts.h"

enum { MAX_BYTES_WITH_PARAMETERS = 32 }; /* an instance's parameters mostly repeat its arguments */

static const Field instance_fields[] = {
    FIELD(Instance, name, FIELD_TEXT),
    FIELD(Instance, symbol, FIELD_TEXT),
    FIELD(Instance, hits, FIELD_COUNT),
    FIELD(Instance, called, FIELD_FLAG),
    FIELD(Instance, uncalled_variants, FIELD_LINE),
};
static const Field row_fields[] = {
    {"name", FIELD_TEXT, offsetof(FunctionRow, first.name)},
    {"symbol", FIELD_TEXT, offsetof(FunctionRow, first.symbol)},
    {"hits", FIELD_COUNT, offsetof(FunctionRow, first.hits)},
    {"called", FIELD_FLAG, offsetof(FunctionRow, first.called)},
    {"uncalled_variants", FIELD_LINE, offsetof(FunctionRow, first.uncalled_variants)},
    FIELD(FunctionRow, instance_name, FIELD_TEXT),
    FIELD(FunctionRow, line, FIELD_LINE),
    FIELD(FunctionRow, instance_count, FIELD_COUNT),
    FIELD(FunctionRow, uncalled, FIELD_LINE),
    FIELD(FunctionRow, folded, FIELD_FLAG),
    FIELD(FunctionRow, share, FIELD_TEXT),
    FIELD(FunctionRow, instances_url, FIELD_TEXT),
    FIELD(FunctionRow, cause_url, FIELD_TEXT),
    FIELD(FunctionRow, cause_rank, FIELD_NUMBER),
    FIELD(FunctionRow, complexity, FIELD_LINE),
    FIELD(FunctionRow, risk, FIELD_COUNT),
    FIELD(FunctionRow, rates, FIELD_STRUCTS),
    FIELD(FunctionRow, instances, FIELD_STRUCTS),
};
const Shape instance_shape = SHAPE(Instance, instance_fields);
const Shape function_row_shape = SHAPE(FunctionRow, row_fields);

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

static Str share_of(const FunctionTable *table, const FunctionRow *row) {
    double percent = 0;
    for (size_t i = row->index; i < row->index + row->count + row->variant_count; i++) {
        const Name *symbol = table->instances[i].function->symbol;
        size_t at = map_get(&table->share_by_symbol, name_key(symbol));
        percent += at == MAP_ABSENT ? 0 : table->file->shares.items[at].percent;
    }
    return percent > 0 ? page_percent(table->writer, percent, 2) : STR("");
}

static uint64_t family_of(Buffer *text, Str name) {
    text->size = 0;
    symbol_add_short_name(text, name);
    return str_hash(buffer_str(text));
}

/* Overloads that one macro defines share their line and their name, but are no instances. */
static void part_overloads(Buffer *text, Instance *instance) {
    if (instance->name.size == 0 || instance->family != str_hash(instance->name))
        return;
    text->size = 0;
    symbol_add_display_name(text, name_str(instance->function->symbol));
    instance->family = str_hash(buffer_str(text));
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
    instance->family = family_of(name, instance->name);
}

static void name_row(FunctionTable *table, FunctionRow *row) {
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

static void fill_row(FunctionTable *table, FunctionRow *row) {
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
    bool has_namesakes = false;
    for (size_t i = 0; i < count && count > 1; i++) {
        if (i + 1 < count)
            name_prefetch(instances[i + 1].function->symbol);
        name_instance(table->writer, &instances[i]);
        size_t before = map_get(&by_name, str_hash(instances[i].name));
        if (before != MAP_ABSENT)
            fold_variant(table, &instances[before], &instances[i]);
        has_namesakes |= before != MAP_ABSENT && !instances[before].is_variant;
        map_set(&by_name, str_hash(instances[i].name), i);
    }
    map_free(&by_name);
    for (size_t i = 0; i < count && has_namesakes; i++)
        part_overloads(&table->writer->text, &instances[i]);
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
    VECTOR(FunctionRow) rows = {0};
    for (size_t first = 0, end = 0; first < functions->count; first = end) {
        uint32_t line = functions->items[end++].line;
        while (line != 0 && end < functions->count && functions->items[end].line == line)
            end++;
        sort_into_families(table, instances + first, end - first);
        for (size_t i = first; i < end; i++) {
            if (i == first || instances[i].family != instances[i - 1].family)
                VECTOR_PUSH(&rows, (FunctionRow){.index = i});
            VECTOR_LAST(&rows).count += !instances[i].is_variant;
            VECTOR_LAST(&rows).variant_count += instances[i].is_variant;
        }
    }
    VECTOR_EACH (FunctionRow, row, &rows) {
        if (row < &VECTOR_LAST(&rows))
            function_prefetch(instances[row[1].index].function);
        fill_row(table, row);
    }
    table->rows = rows.items;
    table->row_count = rows.count;
}

static void link_causes(FunctionTable *table) {
    VECTOR_EACH (const FileCause, cause, &table->file->causes) {
        size_t at = first_from(table->rows, table->row_count, sizeof(FunctionRow),
                               offsetof(FunctionRow, line), cause->function_line);
        for (FunctionRow *row = table->rows + at;
             cause->function_line != 0 && row < table->rows + table->row_count &&
             row->line == cause->function_line;
             row++)
            if (row->uncalled > 0 && row->cause_rank == 0) {
                row->cause_url = page_link(table->writer, table->file->url, cause->url);
                row->cause_rank = cause->rank;
            }
    }
}

Structs function_row_instances(const FunctionTable *table, const FunctionRow *row) {
    Instance *instances = &table->instances[row->index];
    for (size_t i = 0; i < row->count; i++) {
        table->writer->text.size = 0;
        if (instances[i].name.size <= MAX_BYTES_WITH_PARAMETERS &&
            symbol_add_instance_name(&table->writer->text, name_str(instances[i].function->symbol)))
            set_name(table->writer, &instances[i]);
    }
    return (Structs){&instance_shape, instances, row->count};
}

FunctionTable function_table_build(PageWriter *writer, SiteFile *file) {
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
    return table;
}
