/* Coverage as a site profile. The blocks are the lines that ran, numbered from the start of their
 * function, so that an edit elsewhere in the file does not move them. */
#include "analyze/overlap/methods.h"
#include "analyze/totals.h"
#include "model/symbol_match.h"

/* The functions that start on one line, which share their lines. */
typedef struct {
    const Name *symbol;
    uint32_t line, last_line;
    uint32_t record; /* SITE_NO_PARENT until one of its lines has run */
} Owner;

typedef struct {
    Overlap *overlap;
    NamePool *names;
    Map symbols[RUN_SIDES];
    Map variants[RUN_SIDES]; /* by static_key: how many functions have it */
    Map statics;             /* by static_key: the index of its first origin */
    SiteProfile *sites;
    VECTOR(Owner) open; /* the file's outside, then the functions around a line */
} Converter;

/* Of its file and plain name, for a function that LLVM names after a unit; else 0. */
static uint64_t static_key(const FileCoverage *file, const Name *symbol) {
    Str unit, name = symbol_strip_unit(name_str(symbol), &unit);
    return unit.size > 0 ? map_key(str_hash(file->name), str_hash(name)) : 0;
}

static void list_symbols(Map *symbols, Map *variants, const Coverage *coverage) {
    VECTOR_EACH (const FileCoverage, file, &coverage->files)
        VECTOR_EACH (const FunctionCount, function, &file->records.functions) {
            map_set(symbols, name_key(function->symbol), 0);
            uint64_t key = static_key(file, function->symbol);
            if (key != 0)
                ++*map_at(variants, key);
        }
}

static bool is_in_both(const Converter *converter, const Name *symbol) {
    return map_get(&converter->symbols[BASE_RUN], name_key(symbol)) != MAP_ABSENT &&
           map_get(&converter->symbols[TEST_RUN], name_key(symbol)) != MAP_ABSENT;
}

/* Opens the functions from `index` that start on one line, and returns the index after them. A
 * template goes by the first instance that both runs have, so that both give it one name. */
static size_t open_owner(Converter *converter, const Records *records, size_t index) {
    const FunctionCounts *functions = &records->functions;
    Owner owner = {functions->items[index].symbol, functions->items[index].line, 0, SITE_NO_PARENT};
    for (; index < functions->count && functions->items[index].line == owner.line; index++) {
        const Name *symbol = functions->items[index].symbol;
        if (!is_in_both(converter, owner.symbol) && is_in_both(converter, symbol))
            owner.symbol = symbol;
        uint32_t last_line = function_last_line(records, index);
        owner.last_line = GREATER(owner.last_line, last_line);
    }
    VECTOR_PUSH(&converter->open, owner);
    return index;
}

/* The runs may name a header's static function after different units. Where `#if` gives it several
 * definitions, only the unit tells them apart. */
static const Name *name_in_both(Converter *converter, const FileCoverage *file,
                                const Name *symbol) {
    uint64_t key = static_key(file, symbol);
    if (map_value(&converter->variants[BASE_RUN], key) != 1 ||
        map_value(&converter->variants[TEST_RUN], key) != 1)
        return symbol;
    size_t next = converter->overlap->origins.count;
    size_t first = map_index(&converter->statics, key, next);
    return first == next ? symbol : converter->overlap->origins.items[first].symbol;
}

static void add_line(Converter *converter, const FileCoverage *file, const Name *scope,
                     const LineCount *line) {
    while (converter->open.count > 1 && VECTOR_LAST(&converter->open).last_line < line->line)
        converter->open.count--;
    Owner *owner = &VECTOR_LAST(&converter->open);
    if (owner->record == SITE_NO_PARENT) {
        owner->symbol = name_in_both(converter, file, owner->symbol);
        owner->record = site_profile_add_function(converter->sites, owner->symbol, scope);
        VECTOR_PUSH(&converter->overlap->origins,
                    (KnownOrigin){owner->symbol, scope, {file->path, file->name, owner->line}});
    }
    site_profile_add_count(converter->sites, owner->record,
                           (SiteLocation){line->line - owner->line, 0}, line->count);
}

static void add_file(Converter *converter, const FileCoverage *file) {
    const Records *records = &file->records;
    const Name *scope = name_intern(converter->names, file->name);
    const Name *outside = name_intern(converter->names, STR("[outside functions]"));
    converter->open.count = 0;
    VECTOR_PUSH(&converter->open, (Owner){outside, 0, UINT32_MAX, SITE_NO_PARENT});
    size_t next = functions_from(&records->functions, 1);
    VECTOR_EACH (const LineCount, line, &records->lines) {
        while (next < records->functions.count && records->functions.items[next].line <= line->line)
            next = open_owner(converter, records, next);
        if (line->count > 0)
            add_line(converter, file, scope, line);
    }
}

static SiteProfile *convert(Converter *converter, const Coverage *coverage) {
    converter->sites = site_profile_new();
    VECTOR_EACH (const FileCoverage, file, &coverage->files)
        add_file(converter, file);
    site_profile_finish(converter->sites);
    return converter->sites;
}

void overlap_of_coverage(Overlap *overlap, const Coverage *base, const Coverage *test,
                         NamePool *names) {
    Converter converter = {.overlap = overlap, .names = names};
    list_symbols(&converter.symbols[BASE_RUN], &converter.variants[BASE_RUN], base);
    list_symbols(&converter.symbols[TEST_RUN], &converter.variants[TEST_RUN], test);
    SiteProfile *base_sites = convert(&converter, base), *test_sites = convert(&converter, test);
    overlap->has_lines = true;
    overlap_of_sites(overlap, base_sites, test_sites);
    site_profile_free(base_sites);
    site_profile_free(test_sites);
    map_free(&converter.symbols[BASE_RUN]);
    map_free(&converter.symbols[TEST_RUN]);
    map_free(&converter.variants[BASE_RUN]);
    map_free(&converter.variants[TEST_RUN]);
    map_free(&converter.statics);
    VECTOR_FREE(&converter.open);
}
