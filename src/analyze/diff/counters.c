#include "analyze/diff/counters.h"

#include <inttypes.h>
#include <math.h>

#include "analyze/diff/tables.h"

static const NoticeKind no_shared_counter = {
    .id = "diff-no-shared-counter",
    .cause = "an input has values for none of the baseline's counters",
    .remedy = "record the same counters, in the same units and scopes, in both runs",
    .flags = NOTICE_FAILS_GROWTH_GATE};

static double amount_of(const CounterPair *pair, size_t side) {
    const CounterSum *sum = &pair->sums[side];
    if (sum->values == 0)
        return NAN;
    return pair->counter->kind == COUNTER_DELTA ? sum->sum : sum->sum / (double)sum->values;
}

static double rate_of(const CounterPair *pair, size_t side) {
    const CounterSum *sum = &pair->sums[side];
    return sum->seconds > 0 ? sum->rated / sum->seconds : NAN;
}

static double growth(double before, double after) {
    if (before == after)
        return 0;
    if (before == 0 && !isnan(after))
        return after > 0 ? INFINITY : -INFINITY;
    return 100 * (after - before) / fabs(before);
}

double counter_growth(const CounterPair *pair, size_t side) {
    return growth(amount_of(pair, 0), amount_of(pair, side));
}

static double value_of(const DiffOptions *options, const CounterPair *pair, size_t side) {
    double before = amount_of(pair, 0), after = amount_of(pair, side);
    if (options->method == DIFF_RATIO)
        return before != 0 ? after / before : NAN;
    if (options->method == DIFF_WEIGHTED)
        return after * (double)options->other_factor - before * (double)options->baseline_factor;
    return after - before;
}

static void add_series(CounterSum *sum, const CounterSeries *series) {
    const CounterFigures *figures = &series->figures;
    if (figures->values == 0)
        return;
    sum->values += figures->values;
    sum->sum += series->counter->kind == COUNTER_DELTA ? figures->total
                                                       : figures->mean * (double)figures->values;
    if (isnan(figures->rate))
        return;
    double seconds = (double)counter_rated_span(series) / 1e9;
    sum->rated += figures->rate * seconds;
    sum->seconds += seconds;
}

/* Amounts in different units, or of different kinds, do not pair. */
static uint64_t key_of(const Counter *counter, NamePool *names) {
    const Name *parts[] = {counter->name, counter->scope, counter->unit,
                           counter->kind == COUNTER_DELTA ? NULL : counter->name};
    return name_key(name_intern(names, (Str){(const char *)parts, sizeof parts}));
}

static void add_view(CounterDiff *diff, const CounterView *view, size_t side, Map *by_key) {
    DiffOptions *options = diff->options;
    VECTOR_EACH (const CounterSeries, series, &view->series) {
        const Counter *counter = series->counter;
        if (!name_filter_passes(&options->symbols, options->names, name_str(counter->name)))
            continue;
        size_t index = map_index(by_key, key_of(counter, options->names), diff->pairs.count);
        if (index == diff->pairs.count) {
            CounterSum *sums = ARENA_NEW(&diff->arena, CounterSum, diff->side_count);
            VECTOR_PUSH(&diff->pairs,
                        (CounterPair){.counter = counter, .sums = sums, .position = index});
        }
        add_series(&diff->pairs.items[index].sums[side], series);
    }
}

static bool is_shared(const CounterPair *pair, size_t side) {
    return pair->sums[0].values > 0 && pair->sums[side].values > 0;
}

/* Differences in different units have no order, so relative growth gives it. */
static double rank_of(const DiffOptions *options, const CounterPair *pair) {
    if (options->order == 0)
        return 0;
    double rank = options->method == DIFF_WEIGHTED ? value_of(options, pair, options->order)
                                                   : counter_growth(pair, options->order);
    if (isnan(rank))
        return -INFINITY;
    return options->method == DIFF_DELTA_ABS ? fabs(rank) : rank;
}

static int compare_pairs(const void *left, const void *right) {
    const CounterPair *a = left, *b = right;
    int order = ORDER_OF(b->rank, a->rank);
    return order ? order : ORDER_OF(a->position, b->position);
}

void counter_diff_build(CounterDiff *diff, DiffOptions *options, const CounterView *views,
                        size_t count, Notices *notices) {
    *diff = (CounterDiff){.options = options, .side_count = count};
    Map by_key = {0};
    for (size_t side = 0; side < count; side++) {
        add_view(diff, &views[side], side, &by_key);
        bool shared = side == 0;
        VECTOR_EACH (const CounterPair, pair, &diff->pairs)
            shared |= is_shared(pair, side);
        notices_add(notices, &no_shared_counter, !shared, "%s",
                    views[side].counters->recordings.items[0].input->text);
    }
    map_free(&by_key);
    size_t kept = 0;
    VECTOR_EACH (CounterPair, pair, &diff->pairs) {
        bool wanted = !options->baseline_only;
        for (size_t side = 1; side < count; side++)
            wanted |= is_shared(pair, side);
        pair->rank = rank_of(options, pair);
        if (wanted)
            diff->pairs.items[kept++] = *pair;
    }
    diff->pairs.count = kept;
    VECTOR_SORT(&diff->pairs, compare_pairs);
    diff_report_unused_filters(options, notices);
}

static void add_columns(Table *table, const CounterDiff *diff, bool formulas) {
    static const Column first[] = {
        {"symbol", "Counter", .style = COLUMN_TEXT},
        {.name = "dso"},
        {"scope", "Scope", COLUMN_TEXT, .optional = true},
        {"unit", "Unit", COLUMN_TEXT, .optional = true},
        {"measure", "Measure", .style = COLUMN_TEXT},
        {"baseline_period", "Baseline", COLUMN_COUNT, .decimals = 2},
        {.name = "baseline_percent"},
        {"baseline_rate", "Base per second", COLUMN_COUNT, 2, .optional = true},
    };
    const DiffOptions *options = diff->options;
    const char *title = diff_method_title(options->method);
    const Column others[] = {
        {"period", "Amount", COLUMN_COUNT, .decimals = 2},
        {"value", title, COLUMN_COUNT, options->method == DIFF_RATIO ? 6 : 2, .optional = false},
        {"growth_percent", "Growth", COLUMN_DELTA, .decimals = 2},
        {"rate", "Per second", COLUMN_COUNT, 2, .optional = true},
        {"rate_growth_percent", "Rate growth", COLUMN_DELTA, 2, .optional = true},
        {"formula", "Formula", .style = COLUMN_TEXT},
    };
    table_add_columns(table, first, COUNT_OF(first));
    for (size_t side = 1; side < diff->side_count; side++)
        for (size_t i = 0; i < COUNT_OF(others) - !formulas; i++)
            diff_add_side_column(table, others[i], side, diff->side_count);
}

static Str formula_of(Arena *arena, const DiffOptions *options, double before, double after) {
    if (options->method == DIFF_WEIGHTED)
        return arena_format(arena, "(%.15g * %" PRId64 ") - (%.15g * %" PRId64 ")", after,
                            options->other_factor, before, options->baseline_factor);
    return arena_format(arena, "%.15g %c %.15g", after, options->method == DIFF_RATIO ? '/' : '-',
                        before);
}

static void add_row(Table *table, const CounterDiff *diff, const CounterPair *pair, bool formulas) {
    const Counter *counter = pair->counter;
    table_add_name(table, counter->name);
    table_add_null(table);
    table_add_name(table, counter->scope);
    table_add_name(table, counter->unit);
    table_add_text(table, counter->kind == COUNTER_DELTA ? STR("total") : STR("mean"));
    table_add_amount(table, amount_of(pair, 0));
    table_add_null(table);
    table_add_amount(table, rate_of(pair, 0));
    for (size_t side = 1; side < diff->side_count; side++) {
        table_add_amount(table, amount_of(pair, side));
        table_add_amount(table, value_of(diff->options, pair, side));
        table_add_real(table, counter_growth(pair, side));
        table_add_amount(table, rate_of(pair, side));
        table_add_real(table, growth(rate_of(pair, 0), rate_of(pair, side)));
        if (formulas && is_shared(pair, side))
            table_add_text(table, formula_of(&table->arena, diff->options, amount_of(pair, 0),
                                             amount_of(pair, side)));
        else if (formulas)
            table_add_null(table);
    }
    table_end_row(table);
}

Table counter_diff_table(const CounterDiff *diff, bool formulas) {
    Table table = {.name = "diff"};
    add_columns(&table, diff, formulas);
    VECTOR_EACH (const CounterPair, pair, &diff->pairs)
        add_row(&table, diff, pair, formulas);
    table_fit_decimals(&table);
    return table;
}

void counter_diff_free(CounterDiff *diff) {
    VECTOR_FREE(&diff->pairs);
    arena_free(&diff->arena);
}
