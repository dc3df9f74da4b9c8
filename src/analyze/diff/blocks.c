/* Mean cycles for each basic block, against the baseline's block of the same function and range. */
#include <math.h>

#include "analyze/diff/tables.h"
#include "model/symbol.h"

enum { BAR_LEVELS = 8, BAR_SCALE = 256 };

typedef struct {
    size_t rank; /* of the function among the comparison's entries */
    uint32_t start, end;
    size_t side;
    const TimedBlock *block;
    const TimedBlock *partner; /* in the baseline; may be NULL */
    int64_t difference;
} BlockRow;

typedef VECTOR(BlockRow) BlockRows;

static uint64_t mean_cycles(const TimedBlock *block) {
    return block->cycles / block->runs;
}

static void collect_rows(const Diff *diff, BlockRows *rows) {
    for (size_t side = 0; side < diff->sides.count; side++) {
        const ProfileEvent *event = diff->sides.items[side].event;
        for (size_t i = 0; event && i < event->blocks.blocks.count; i++) {
            const TimedBlock *block = &event->blocks.blocks.items[i];
            DiffKey key;
            if (!diff_function_key(diff, block->symbol, name_str(block->module), &key))
                continue;
            uint32_t start = block->start == BLOCK_START_UNKNOWN ? 0 : block->start;
            VECTOR_PUSH(rows, (BlockRow){.rank = diff_find_entry(diff, &key),
                                         .start = start,
                                         .end = block->end,
                                         .side = side,
                                         .block = block});
        }
    }
}

static int compare_ranges(const BlockRow *a, const BlockRow *b) {
    int order = ORDER_OF(a->rank, b->rank);
    order = order ? order : ORDER_OF(a->start, b->start);
    return order ? order : ORDER_OF(a->end, b->end);
}

static int compare_for_pairing(const void *left, const void *right) {
    const BlockRow *a = left, *b = right;
    int order = compare_ranges(a, b);
    order = order ? order : ORDER_OF(a->side, b->side);
    return order ? order : ORDER_OF(a->block, b->block);
}

static int compare_for_display(const void *left, const void *right) {
    const BlockRow *a = left, *b = right;
    int order = ORDER_OF(a->side, b->side);
    order = order ? order : ORDER_OF(a->rank, b->rank);
    order = order ? order : ORDER_OF(llabs(b->difference), llabs(a->difference));
    return order ? order : compare_for_pairing(a, b);
}

/* Leaves the rows of the other sides. As in perf, a block with no partner has a difference of 0. */
static void pair_rows(BlockRows *rows, bool paired_only) {
    VECTOR_SORT(rows, compare_for_pairing);
    BlockRow base = {0};
    size_t kept = 0;
    VECTOR_EACH (BlockRow, row, rows) {
        if (row->side == 0) {
            base = *row;
            continue;
        }
        if (base.block && compare_ranges(&base, row) == 0) {
            row->partner = base.block;
            row->difference = (int64_t)mean_cycles(row->block) - (int64_t)mean_cycles(base.block);
        }
        if (row->partner || !paired_only)
            rows->items[kept++] = *row;
    }
    rows->count = kept;
    VECTOR_SORT(rows, compare_for_display);
}

/* How the first runs of the two blocks differ: the standard error of the mean difference as a
 * percentage of it, and a bar for each run. */
static void add_histogram(Table *table, const BlockRow *row) {
    static const char *const bars[BAR_LEVELS] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    size_t count = row->partner ? LESSER(row->block->first_count, row->partner->first_count) : 0;
    int64_t gaps[BLOCK_FIRST_RUNS], least = INT64_MAX, most = 0;
    double sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        gaps[i] = llabs((int64_t)row->block->first[i] - row->partner->first[i]);
        least = LESSER(least, gaps[i]);
        most = GREATER(most, gaps[i]);
        sum += (double)gaps[i];
    }
    if (count <= 1 || most == 0) {
        table_add_null(table);
        table_add_null(table);
        return;
    }
    double runs = (double)count, mean = sum / runs;
    int64_t step = GREATER(1, (most - least) * BAR_SCALE / (BAR_LEVELS - 1));
    Buffer text = {0};
    for (size_t i = 0; i < count; i++) {
        squares += ((double)gaps[i] - mean) * ((double)gaps[i] - mean);
        buffer_add_text(&text, bars[(gaps[i] - least) * BAR_SCALE / step]);
    }
    table_add_real(table, 100 * sqrt(squares / (runs - 1) / runs) / mean);
    table_add_copy(table, buffer_str(&text));
    buffer_free(&text);
}

static void add_row(Table *table, const Diff *diff, const BlockRow *row, DiffLayout layout) {
    const DiffEntry *entry = &diff->entries.items[row->rank];
    table_add_name(table, entry->key.symbol);
    table_add_count(table, row->start);
    table_add_count(table, row->end);
    table_add_count(table, row->side);
    table_add_real(table, entry->cells[0].present ? diff_share(entry, 0) : NAN);
    if (row->partner)
        table_add_count(table, mean_cycles(row->partner));
    else
        table_add_null(table);
    table_add_count(table, mean_cycles(row->block));
    table_add_integer(table, row->difference);
    if (layout.histograms)
        add_histogram(table, row);
    table_add_text(table, arena_format(&table->arena, "[0x%x -> 0x%x]", row->start, row->end));
    table_add_name(table, entry->key.dso);
    Buffer name = {0};
    symbol_demangle(&name, name_str(entry->key.symbol), SYMBOL_FULL, NULL);
    table_add_copy(table, buffer_str(&name));
    buffer_free(&name);
    table_add_name(table, diff->sides.items[0].event->name);
    table_end_row(table);
}

static void add_columns(Table *table, size_t side_count, size_t event_count, DiffLayout layout) {
    const Column values[] = {
        {.name = "symbol"},
        {.name = "start"},
        {.name = "end"},
        {"index", side_count > 2 ? "Input" : NULL, .style = COLUMN_NUMBER},
        {"baseline_percent", "Baseline", COLUMN_PERCENT, .decimals = 2},
        {"baseline_cycles", "Base cycles", .style = COLUMN_NUMBER},
        {"cycles", "Cycles", .style = COLUMN_NUMBER},
        {"cycles_diff", diff_method_title(DIFF_CYCLES), .style = COLUMN_NUMBER},
        {"spread_percent", "Spread (%)", COLUMN_NUMBER, .decimals = 1},
        {"hist", "Hist", .style = COLUMN_TEXT},
    };
    const Column keys[] = {
        {"range", "Block", .style = COLUMN_TEXT},
        {"dso", "Shared object", COLUMN_TEXT, .optional = true},
        {"name", "Symbol", .style = COLUMN_TEXT},
        {"event", event_count > 1 ? "Event" : NULL, .style = COLUMN_TEXT},
    };
    table_add_columns(table, values, COUNT_OF(values) - (layout.histograms ? 0 : 2));
    table_add_columns(table, keys, COUNT_OF(keys));
}

static bool has_blocks(Diff *const *diffs, size_t count, size_t side) {
    for (size_t i = 0; i < count; i++) {
        const ProfileEvent *event = diffs[i]->sides.items[side].event;
        if (event && event->blocks.blocks.count > 0)
            return true;
    }
    return false;
}

bool diff_blocks_table(Table *table, Diff *const *diffs, size_t count, DiffLayout layout,
                       Error *error) {
    *table = (Table){.name = "blocks"};
    for (size_t side = 0; side < diffs[0]->sides.count; side++)
        if (!has_blocks(diffs, count, side))
            return FAIL(error,
                        "%s has no branch stacks with symbols and cycle counts, which -c cycles "
                        "needs; use `perf record -b` on hardware that counts them, and give "
                        "perf.data or the brstacksym field of perf script",
                        diffs[0]->sides.items[side].input.label);
    add_columns(table, diffs[0]->sides.count, count, layout);
    BlockRows rows = {0};
    for (size_t i = 0; i < count; i++) {
        rows.count = 0;
        collect_rows(diffs[i], &rows);
        pair_rows(&rows, diffs[i]->options->baseline_only);
        VECTOR_EACH (const BlockRow, row, &rows)
            add_row(table, diffs[i], row, layout);
    }
    VECTOR_FREE(&rows);
    return true;
}
