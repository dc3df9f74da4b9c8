/* Until the end, each count of the steady copy is the number of runs that hit the record. */
#include "merge/runs.h"

void runs_start(Dataset *sum) {
    Coverage *steady = sum->steady = allocate_zeroed(1, sizeof *steady);
    steady->by_path = sum->coverage.by_path;
    VECTOR_EACH (const FileCoverage, file, &sum->coverage.files) {
        FileCoverage copy = *file;
        copy.records = (Records){0};
        copy.tests.count = 0;
#define COPY(kind, field)                                                                          \
    VECTOR_APPEND(&copy.records.kind, file->records.kind.items, file->records.kind.count);         \
    for (size_t i = 0; i < copy.records.kind.count; i++)                                           \
        copy.records.kind.items[i].field = 0;
        EACH_COUNTED_KIND(COPY)
#undef COPY
        VECTOR_PUSH(&steady->files, copy);
    }
}

static int lines_order(const LineCount *a, const LineCount *b) {
    return ORDER_OF(a->line, b->line);
}

static int functions_order(const FunctionCount *a, const FunctionCount *b) {
    return a->line != b->line ? ORDER_OF(a->line, b->line) : name_compare(a->symbol, b->symbol);
}

static int branches_order(const BranchCount *a, const BranchCount *b) {
    return branch_order(a, b);
}

static int regions_order(const RegionCount *a, const RegionCount *b) {
    return region_order(a, b);
}

/* `row` is zeroed. */
static void count_file(Records *tally, const Records *run, uint64_t *row) {
    size_t first = 0;
#define COUNT(kind, field)                                                                         \
    for (size_t i = 0, k = 0; i < tally->kind.count && k < run->kind.count;) {                     \
        int order = kind##_order(&tally->kind.items[i], &run->kind.items[k]);                      \
        uint64_t hit = order == 0 && run->kind.items[k].field > 0;                                 \
        tally->kind.items[i].field += hit;                                                         \
        row[(first + i) / 64] |= hit << (first + i) % 64;                                          \
        i += order <= 0;                                                                           \
        k += order >= 0;                                                                           \
    }                                                                                              \
    first += tally->kind.count;
    EACH_COUNTED_KIND(COUNT)
#undef COUNT
    (void)first;
}

bool runs_need_graphs(const Dataset *sum) {
    VECTOR_EACH (const FileCoverage, file, &sum->coverage.files)
        VECTOR_EACH (const FunctionCount, function, &file->records.functions)
            for (const FlowGraph *graph = function->graph; graph; graph = graph->next)
                if (flow_graph_has_miscounts(graph))
                    return true;
    return false;
}

static void add_miscounts(FlowGraph *sum, const FlowGraph *run) {
    for (; run; run = run->next)
        for (FlowGraph *graph = flow_graph_has_miscounts(run) ? sum : NULL; graph;
             graph = graph->next)
            if (graph->blocks && graph->block_count == run->block_count)
                for (uint32_t i = 0; i < run->block_count; i++)
                    graph->blocks[i].miscounts |= run->blocks[i].miscounts;
}

/* An arc that clang lost can spoil counts in one run that are right in the sum. */
static void share_miscounts(const FunctionCounts *sum, const FunctionCounts *run) {
    VECTOR_EACH (const FunctionCount, own, run) {
        LOWER_BOUND(at, own->graph ? sum->count : 0, functions_order(&sum->items[at], own) < 0);
        if (own->graph && at < sum->count && sum->items[at].symbol == own->symbol)
            add_miscounts(sum->items[at].graph, own->graph);
    }
}

void runs_count(Dataset *sum, const Coverage *run) {
    sum->coverage.run_count++;
    for (size_t i = 0; i < sum->coverage.files.count; i++) {
        FileCoverage *file = &sum->coverage.files.items[i];
        size_t start = file->run_hits.count;
        for (size_t word = 0; word < run_row_words(&file->records); word++)
            VECTOR_PUSH(&file->run_hits, 0);
        const FileCoverage *own = coverage_find(run, file->path);
        if (!own)
            continue;
        count_file(&sum->steady->files.items[i].records, &own->records,
                   file->run_hits.items + start);
        share_miscounts(&file->records.functions, &own->records.functions);
    }
}

/* If runs went different ways through a function, what they all hit is no path through its graph.
 */
static bool went_one_way(const Records *tally, size_t function, uint64_t runs) {
    uint32_t first = tally->functions.items[function].line,
             last = function_last_line(tally, function);
    for (size_t i = branches_from(&tally->branches, first);
         i < tally->branches.count && tally->branches.items[i].line <= last; i++)
        if (tally->branches.items[i].taken % runs != 0)
            return false;
    return true;
}

static void settle(Records *tally, const Records *sum, uint64_t runs) {
    for (size_t i = 0; runs > 0 && i < tally->functions.count; i++)
        if (tally->functions.items[i].graph && tally->functions.items[i].hits == runs &&
            !went_one_way(tally, i, runs))
            tally->functions.items[i].graph = NULL;
#define SETTLE(kind, field)                                                                        \
    for (size_t i = 0; i < tally->kind.count; i++)                                                 \
        tally->kind.items[i].field =                                                               \
            tally->kind.items[i].field == runs ? sum->kind.items[i].field : 0;
    EACH_COUNTED_KIND(SETTLE)
#undef SETTLE
}

void runs_finish(Dataset *sum) {
    uint64_t runs = sum->steady->run_count = sum->coverage.run_count;
    for (size_t i = 0; i < sum->coverage.files.count; i++) {
        FileCoverage *file = &sum->coverage.files.items[i], *steady = &sum->steady->files.items[i];
        VECTOR_EACH (const LineCount, line, &steady->records.lines)
            if (line->count > 0 && line->count < runs)
                VECTOR_PUSH(&file->unsteady, *line);
        steady->unsteady = file->unsteady;
        settle(&steady->records, &file->records, runs);
    }
}
