#include "analyze/summary.h"

#include "analyze/cells.h"
#include "analyze/function_names.h"
#include "analyze/risk.h"
#include "base/path.h"
#include "model/symbol.h"

static Table totals_table(const char *name, const char *heading) {
    Table table = {.name = name};
    table_add_columns(&table, &(Column){.name = "name", .title = heading}, 1);
    totals_add_columns(&table, METRIC_LINES, METRIC_REGIONS);
    return table;
}

static void add_row(Table *table, Str name, Totals totals) {
    table_add_text(table, name);
    totals_add_cells(table, &totals, METRIC_LINES, METRIC_REGIONS);
    table_end_row(table);
}

Table summary_total(const Coverage *coverage, bool fold_instances) {
    Table table = totals_table("total", "");
    add_row(&table, STR("total"), totals_of_coverage(coverage, fold_instances));
    return table;
}

Table summary_metrics(Totals totals) {
    static const Column columns[] = {
        {.name = "metric", .title = ""},
        {.name = "hit", .title = "Hit", .style = COLUMN_COUNT},
        {.name = "found", .title = "Total", .style = COLUMN_COUNT},
        {.name = "percent", .title = "Coverage", .style = COLUMN_RATE, .decimals = 1},
    };
    Table table = {.name = "total"};
    table_add_columns(&table, columns, COUNT_OF(columns));
    for (Metric metric = METRIC_LINES; metric <= METRIC_REGIONS; metric++) {
        Tally tally = totals.of[metric];
        if (tally.found == 0 && metric != METRIC_LINES)
            continue;
        table_add_text(&table, str_from(metric_name(metric)));
        table_add_count(&table, tally.hit);
        table_add_count(&table, tally.found);
        table_add_percent(&table, tally.hit, tally.found);
        table_end_row(&table);
    }
    return table;
}

Table summary_files(const Coverage *coverage, bool fold_instances) {
    Table table = totals_table("files", "File");
    VECTOR_EACH (const FileCoverage, file, &coverage->files)
        add_row(&table, file->name, totals_of_records(&file->records, fold_instances));
    return table;
}

typedef struct {
    Str folder;
    Totals totals;
} FolderPart;

static int order_folders(const void *a, const void *b) {
    return str_compare(((const FolderPart *)a)->folder, ((const FolderPart *)b)->folder);
}

Table summary_directories(const Coverage *coverage, bool fold_instances) {
    VECTOR(FolderPart) parts = {0};
    VECTOR_EACH (const FileCoverage, file, &coverage->files) {
        Str folder = path_folder(file->name);
        VECTOR_PUSH(&parts, (FolderPart){folder.size > 0 ? folder : STR("."),
                                         totals_of_records(&file->records, fold_instances)});
    }
    VECTOR_SORT(&parts, order_folders);
    Table table = totals_table("directories", "Directory");
    for (size_t i = 0; i < parts.count; i++) {
        FolderPart *part = &parts.items[i];
        if (i + 1 < parts.count && order_folders(part, part + 1) == 0)
            totals_add(&part[1].totals, &part->totals);
        else
            add_row(&table, part->folder, part->totals);
    }
    VECTOR_FREE(&parts);
    return table;
}

typedef struct {
    const FileCoverage *file;
    const FunctionCount *function; /* of folded instances, the first */
    uint64_t hits;
    size_t instances;
    uint64_t self_weight;
} FunctionRow;

typedef VECTOR(FunctionRow) FunctionRows;

static void add_function_rows(FunctionRows *rows, const FileCoverage *file, bool fold_instances,
                              const ProfileJoin *join) {
    VECTOR_EACH (const FunctionCount, function, &file->records.functions) {
        if (!fold_instances || function == file->records.functions.items || function->line == 0 ||
            function->line != function[-1].line)
            VECTOR_PUSH(rows, (FunctionRow){.file = file, .function = function});
        FunctionRow *row = &VECTOR_LAST(rows);
        row->hits = saturating_add(row->hits, function->hits);
        row->instances++;
        const FunctionShare *share = profile_join_share(join, function);
        row->self_weight = saturating_add(row->self_weight, share ? share->self : 0);
    }
}

static int order_function_rows(const void *left, const void *right) {
    const FunctionRow *a = left, *b = right;
    if (a->hits != b->hits)
        return ORDER_OF(a->hits, b->hits);
    int order = name_compare(a->function->symbol, b->function->symbol);
    return order != 0 ? order : ORDER_OF(a->file, b->file);
}

/* To people, a virtual destructor is one function. */
static void drop_deleting_destructors(FunctionRows *rows) {
    size_t kept = 0;
    VECTOR_EACH (const FunctionRow, row, rows)
        if (row->instances > 1 || !is_deleting_destructor(&row->file->records, row->function))
            rows->items[kept++] = *row;
    rows->count = kept;
}

enum { NAMES_AT_ONCE = 2048 };

/* Some rows, and the names that they get. */
typedef struct {
    const FunctionRow *rows;
    bool for_people;
    Notices *notices;
    Buffer names[NAMES_AT_ONCE];
} Naming;

static bool decode_name(void *context, size_t index, unsigned worker, Error *error) {
    (void)worker, (void)error;
    Naming *naming = context;
    const FunctionRow *row = &naming->rows[index];
    Buffer name = naming->names[index]; /* local: neighbours share cache lines */
    name.size = 0;
    if (naming->for_people)
        function_add_name(&name, row->file, row->function);
    else
        symbol_demangle(&name, name_str(row->function->symbol), SYMBOL_FULL, naming->notices);
    naming->names[index] = name;
    return true;
}

/* For each row. The names are in the arena. */
static ListedFunction *name_rows(const FunctionRows *rows, bool for_people, Notices *notices,
                                 Workers workers, Arena *arena) {
    ListedFunction *listed = allocate_zeroed(rows->count, sizeof *listed);
    Naming *naming = allocate_zeroed(1, sizeof *naming);
    naming->for_people = for_people;
    naming->notices = notices;
    for (size_t first = 0; first < rows->count; first += NAMES_AT_ONCE) {
        size_t count = LESSER(rows->count - first, (size_t)NAMES_AT_ONCE);
        naming->rows = &rows->items[first];
        parallel_for(workers, NULL, count, decode_name, naming, &(Error){0});
        for (size_t i = 0; i < count; i++)
            listed[first + i] = (ListedFunction){
                name_str(naming->rows[i].function->symbol), naming->rows[i].file,
                naming->rows[i].function, .name = arena_copy(arena, buffer_str(&naming->names[i]))};
    }
    for (size_t i = 0; i < NAMES_AT_ONCE; i++)
        buffer_free(&naming->names[i]);
    free(naming);
    if (for_people)
        functions_name_apart(listed, rows->count, arena);
    return listed;
}

Table summary_functions(const Coverage *coverage, bool fold_instances, bool for_people,
                        const ProfileJoin *join, Notices *notices, Workers workers) {
    FunctionRows rows = {0};
    VECTOR_EACH (const FileCoverage, file, &coverage->files)
        add_function_rows(&rows, file, fold_instances, join);
    if (for_people)
        drop_deleting_destructors(&rows);
    VECTOR_SORT(&rows, order_function_rows);
    const Column columns[] = {
        {.name = "name", .title = "Function"},
        {.name = "symbol"},
        {.name = "file", .title = "File"},
        {.name = "line", .title = "Line", .style = COLUMN_NUMBER},
        {.name = "hits", .title = "Hits", .style = COLUMN_COUNT},
        {.name = "self_percent",
         .title = "Self",
         .style = COLUMN_PERCENT,
         .decimals = 2,
         .optional = true},
        {.name = "instances", .title = fold_instances ? "Instances" : NULL, .style = COLUMN_COUNT},
        {.name = "complexity", .title = "Complexity", .style = COLUMN_COUNT, .optional = true},
        {.name = "risk", .title = "Risk", .style = COLUMN_COUNT, .optional = true},
    };
    Table table = {.name = "functions"};
    table_add_columns(&table, columns, COUNT_OF(columns));
    ListedFunction *listed = name_rows(&rows, for_people, notices, workers, &table.arena);
    VECTOR_EACH (const FunctionRow, row, &rows) {
        if (row < &VECTOR_LAST(&rows))
            function_prefetch(row[1].function);
        table_add_text(&table, listed[row - rows.items].name);
        table_add_text(&table, listed[row - rows.items].symbol);
        table_add_text(&table, row->file->name);
        table_add_line(&table, row->function->line);
        table_add_count(&table, row->hits);
        table_add_percent(&table, row->self_weight, join->total);
        table_add_count(&table, row->instances);
        Risk risk = function_risk(row->file, row->function, row->hits > 0);
        table_add_count_if(&table, risk.complexity > 0, risk.complexity);
        table_add_real(&table, risk.score);
        table_end_row(&table);
    }
    free(listed);
    VECTOR_FREE(&rows);
    return table;
}
