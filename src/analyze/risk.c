#include "analyze/risk.h"

#include <math.h>

#include "analyze/function_names.h"
#include "analyze/totals.h"
#include "model/flow_graph.h"
#include "model/short_name.h"

/* gcov lists all of a line's arms together. A two-way test has one that falls through, and a switch
 * none. Where even that is not recorded, an even number is taken for two-way tests. */
static uint64_t decisions_of_group(ArmGroup group) {
    uint64_t arms = 0, tests = 0;
    bool from_graph = false;
    for (size_t i = 0; i < group.count; i++) {
        if (arm_goes_with_exceptions(group, i))
            continue;
        arms++;
        tests += (group.arms[i].flags & BRANCH_FALLTHROUGH) != 0;
        from_graph |= group.arms[i].flags & BRANCH_FROM_GRAPH;
    }
    if (tests == 0 && !from_graph && group.arms->block == 0 && arms % 2 == 0)
        return arms / 2;
    return tests + (arms > 2 * tests ? arms - 2 * tests - 1 : 0);
}

/* Lambdas have their own. */
static uint64_t decisions_of_records(const Records *records, const FunctionCount *function,
                                     uint32_t last) {
    const BranchCounts *arms = &records->branches;
    size_t next = functions_from(&records->functions, function->line + 1);
    bool holds_others =
        next < records->functions.count && records->functions.items[next].line <= last;
    uint64_t sum = 0;
    for (size_t i = branches_from(arms, function->line);
         i < arms->count && arms->items[i].line <= last;) {
        ArmGroup group = arm_group_at(arms, i);
        const FunctionCount *owner =
            holds_others ? function_around(records, group.arms->line) : function;
        sum += !owner || owner->line == function->line ? decisions_of_group(group) : 0;
        i += group.count;
    }
    return sum;
}

static Tally lines_of(const Records *records, const FunctionCount *function, uint32_t last) {
    Tally tally = {0};
    for (size_t i = lines_from(&records->lines, function->line);
         i < records->lines.count && records->lines.items[i].line <= last; i++)
        tally_add(&tally, (Tally){records->lines.items[i].count > 0, 1});
    return tally;
}

/* Instances of a template have one name, and functions that a macro defines on one line do not. */
static bool shares_line(const FunctionCounts *all, const FunctionCount *function) {
    const FunctionCount *first = &all->items[functions_from(all, function->line)],
                        *last = &all->items[functions_from(all, function->line + 1) - 1];
    Buffer name = {0};
    bool shared =
        first != last && function_stable_hash(&name, first) != function_stable_hash(&name, last);
    buffer_free(&name);
    return shared;
}

/* Of a function with a graph, or alone on its line. */
static Risk measure_risk(const Records *records, const FunctionCount *function, bool called) {
    uint32_t last = function_last_line(records, (size_t)(function - records->functions.items));
    Tally lines = called ? lines_of(records, function, last) : (Tally){0, 1};
    double missed = lines.found > 0 ? 1 - (double)lines.hit / (double)lines.found : 0;
    uint64_t complexity = (function->graph ? function->graph->complexity
                                           : 1 + decisions_of_records(records, function, last));
    double c = (double)complexity;
    return (Risk){complexity, c * c * missed * missed * missed + c};
}

Risk function_risk(const FileCoverage *file, const FunctionCount *function, bool called) {
    if (!file->has_branch_data || function->line == 0 ||
        (!function->graph && shares_line(&file->records.functions, function)))
        return (Risk){0, NAN};
    return measure_risk(&file->records, function, called);
}

typedef struct {
    const FileCoverage *file;
    const FunctionCount *function;
    bool called;
    Risk risk;
} RiskRow;

static int riskiest_first(const void *left, const void *right) {
    const RiskRow *a = left, *b = right;
    int order = ORDER_OF(b->risk.score, a->risk.score);
    order = order ? order : ORDER_OF(a->file, b->file);
    return order ? order : ORDER_OF(a->function, b->function);
}

static void add_row(Table *table, const RiskRow *row, Buffer *name) {
    const Records *records = &row->file->records;
    Tally lines =
        lines_of(records, row->function,
                 function_last_line(records, (size_t)(row->function - records->functions.items)));
    name->size = 0;
    function_add_name(name, row->file, row->function);
    table_add_copy(table, buffer_str(name));
    table_add_text(table, row->file->name);
    table_add_line(table, row->function->line);
    table_add_real(table, row->risk.score);
    table_add_count(table, row->risk.complexity);
    table_add_percent(table, row->called ? lines.hit : 0, lines.found);
    table_end_row(table);
}

typedef VECTOR(RiskRow) RiskRows;

typedef struct {
    RiskRows rows;
    size_t safe; /* how many functions are left out */
    Buffer name;
    Map row_by_name; /* for the line at hand */
} Found;

typedef struct {
    const Coverage *coverage;
    Found *by_worker;
} Search;

/* A row for each name. If a macro defines a class template, its members' instances alternate. */
static void add_rows_of_line(Found *found, const FileCoverage *file, const FunctionCount *functions,
                             size_t count) {
    uint64_t last_name = count > 1 ? function_stable_hash(&found->name, &functions[count - 1]) : 0;
    bool has_one_name = count == 1;
    map_clear(&found->row_by_name);
    for (size_t i = 0; i < count; i++) {
        uint64_t name = has_one_name || i + 1 == count
                            ? last_name
                            : function_stable_hash(&found->name, &functions[i]);
        has_one_name |= i == 0 && name == last_name; /* so most instances are never demangled */
        if (!has_one_name && !functions[i].graph)
            continue;
        size_t row = map_index(&found->row_by_name, name, found->rows.count);
        if (row == found->rows.count)
            VECTOR_PUSH(&found->rows, (RiskRow){file, &functions[i], false, {0}});
        found->rows.items[row].called |= functions[i].hits > 0;
    }
}

static void keep_risky_rows(Found *found, size_t first) {
    size_t kept = first;
    for (size_t i = first; i < found->rows.count; i++) {
        RiskRow row = found->rows.items[i];
        row.risk = measure_risk(&row.file->records, row.function, row.called);
        if (row.risk.score > fmin((double)row.risk.complexity, RISK_LIMIT))
            found->rows.items[kept++] = row;
        else
            found->safe += row.risk.complexity > 0;
    }
    found->rows.count = kept;
}

static bool search_file(void *context, size_t index, unsigned worker, Error *error) {
    (void)error;
    const Search *search = context;
    const FileCoverage *file = &search->coverage->files.items[index];
    const FunctionCounts *all = &file->records.functions;
    Found *found = &search->by_worker[worker];
    size_t first_row = found->rows.count;
    for (size_t first = functions_from(all, 1), end; file->has_branch_data && first < all->count;
         first = end) {
        for (end = first; end < all->count && all->items[end].line == all->items[first].line;)
            end++;
        if (end < all->count)
            function_prefetch(&all->items[end]);
        add_rows_of_line(found, file, &all->items[first], end - first);
    }
    keep_risky_rows(found, first_row);
    return true;
}

Table risk_table(const Coverage *coverage, size_t most, Workers workers) {
    static const Column columns[] = {
        {.name = "name", .title = "Function"},
        {.name = "file", .title = "File"},
        {.name = "line", .title = "Line", .style = COLUMN_NUMBER},
        {.name = "risk", .title = "Risk", .style = COLUMN_COUNT},
        {.name = "complexity", .title = "Complexity", .style = COLUMN_COUNT},
        {.name = "lines_percent", .title = "Lines run", .style = COLUMN_RATE, .decimals = 1},
    };
    Search search = {coverage, allocate_zeroed(workers.jobs, sizeof(Found))};
    Error never;
    parallel_for(workers, NULL, coverage->files.count, search_file, &search, &never);
    RiskRows rows = {0};
    size_t safe = 0;
    for (Found *found = search.by_worker; found < search.by_worker + workers.jobs; found++) {
        VECTOR_APPEND(&rows, found->rows.items, found->rows.count);
        safe += found->safe;
        VECTOR_FREE(&found->rows);
        buffer_free(&found->name);
        map_free(&found->row_by_name);
    }
    free(search.by_worker);
    VECTOR_SORT(&rows, riskiest_first);
    Table table = {.name = "risk"};
    table_add_columns(&table, columns, COUNT_OF(columns));
    Buffer name = {0};
    for (size_t i = 0; i < LESSER(rows.count, most); i++)
        add_row(&table, &rows.items[i], &name);
    if (rows.count > most)
        table_add_note(&table,
                       "These are the %zu riskiest of %zu. covlap summary --by function has every "
                       "function, and each file's Functions page has its own.",
                       most, rows.count);
    if (safe > 0)
        table_add_note(&table,
                       "Left out: %zu fully covered function%s with a complexity of %d or less.",
                       safe, safe == 1 ? "" : "s", RISK_LIMIT);
    buffer_free(&name);
    VECTOR_FREE(&rows);
    return table;
}
