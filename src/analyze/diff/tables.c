#include "analyze/diff/tables.h"

#include <inttypes.h>

#include "model/symbol.h"

typedef struct {
    Table table;
    DiffLayout layout;
    Notices *notices;
    Buffer text;
    /* The hash of a brief name to the one symbol that has it, or to 0. A collision would only show
     * parameters that are not needed. */
    Map brief_owners;
} Builder;

const char *diff_method_title(DiffMethod method) {
    static const char *const titles[] = {[DIFF_DELTA_ABS] = "Delta",
                                         [DIFF_DELTA] = "Delta",
                                         [DIFF_RATIO] = "Ratio",
                                         [DIFF_WEIGHTED] = "Weighted diff",
                                         [DIFF_CYCLES] = "Cycles diff"};
    return titles[method];
}

void diff_add_side_column(Table *table, Column column, size_t side, size_t side_count) {
    column.name = arena_format(&table->arena, "%s_%zu", column.name, side).data;
    if (column.title && side_count > 2)
        column.title = arena_format(&table->arena, "%s/%zu", column.title, side).data;
    table_add_columns(table, &column, 1);
}

static uint64_t brief_hash(Builder *builder, const Name *symbol) {
    builder->text.size = 0;
    symbol_demangle(&builder->text, name_str(symbol), SYMBOL_BRIEF, builder->notices);
    return str_hash(buffer_str(&builder->text));
}

static void find_overloads(Builder *builder, const Diff *diff) {
    VECTOR_EACH (const DiffEntry, entry, &diff->entries) {
        uint64_t hash = brief_hash(builder, entry->key.symbol);
        size_t owner = (size_t)name_key(entry->key.symbol);
        if (map_index(&builder->brief_owners, hash, owner) != owner)
            map_set(&builder->brief_owners, hash, 0);
    }
}

static void add_name_cell(Builder *builder, const Name *symbol) {
    if (!symbol || builder->layout.undecoded) {
        table_add_name(&builder->table, symbol);
        return;
    }
    if (!builder->layout.for_people ||
        map_get(&builder->brief_owners, brief_hash(builder, symbol)) == 0) {
        builder->text.size = 0;
        symbol_demangle(&builder->text, name_str(symbol), SYMBOL_FULL, builder->notices);
    }
    table_add_copy(&builder->table, buffer_str(&builder->text));
}

/* A page starts its rows with the name. */
static bool name_leads(DiffLayout layout) {
    return layout.for_people && !layout.keys_last;
}

static void add_key_columns(Table *table, const Diff *diff, DiffLayout layout) {
    static const Column name = {"name", "Symbol", COLUMN_TEXT, .optional = true};
    table_add_columns(table, &name, name_leads(layout));
    const DiffGrouping *grouping = &diff->grouping;
    bool by_thread = diff_groups_by(grouping, DIFF_BY_PID);
    const char *module = diff->kind == DIFF_COVERAGE ? "File" : "Shared object";
    Column symbol = {.name = "symbol"}, dso = {"dso", module, COLUMN_TEXT, .optional = true};
    table_add_columns(table, &symbol, 1);
    table_add_columns(table, &dso, 1);
    if (by_thread)
        table_add_columns(table, &(Column){"pid", "Pid", .style = COLUMN_NUMBER}, 1);
    if (by_thread || diff_groups_by(grouping, DIFF_BY_COMM))
        table_add_columns(table, &(Column){.name = "comm", .title = "Command"}, 1);
    if (diff_groups_by(grouping, DIFF_BY_SRCLINE))
        table_add_columns(table, &(Column){.name = "srcline", .title = "Source:Line"}, 1);
    table_add_columns(table, &name, !name_leads(layout));
}

static void add_key_cells(Builder *builder, const DiffEntry *entry) {
    Table *table = &builder->table;
    const DiffKey *key = &entry->key;
    const DiffGrouping *grouping = &entry->diff->grouping;
    bool by_thread = diff_groups_by(grouping, DIFF_BY_PID);
    if (name_leads(builder->layout))
        add_name_cell(builder, key->symbol);
    table_add_name(table, key->symbol);
    table_add_name(table, key->dso);
    if (by_thread)
        table_add_integer(table, key->thread);
    if (by_thread || diff_groups_by(grouping, DIFF_BY_COMM))
        table_add_name(table, key->comm);
    if (key->source)
        table_add_text(table,
                       arena_format(&table->arena, "%s:%u", key->source->text, key->source_line));
    else if (diff_groups_by(grouping, DIFF_BY_SRCLINE))
        table_add_null(table);
    if (!name_leads(builder->layout))
        add_name_cell(builder, key->symbol);
}

static Column value_column(const DiffOptions *options) {
    const char *title = diff_method_title(options->method);
    if (diff_compares_shares(options))
        return (Column){"value", title, COLUMN_DELTA, .decimals = 2};
    return (Column){"value", title, COLUMN_NUMBER, options->method == DIFF_RATIO ? 6 : 0,
                    .optional = false};
}

static void add_value_columns(Table *table, const Diff *diff, DiffLayout layout) {
    bool counted = diff->kind != DIFF_PROFILES, periods = layout.periods || counted;
    ColumnStyle style = layout.keys_last && !counted ? COLUMN_NUMBER : COLUMN_COUNT;
    const char *before = counted ? "Base hits" : "Base period",
               *after = counted ? "Hits" : "Period";
    const Column baseline[] = {
        {"baseline_period", periods ? before : NULL, style, .decimals = 0},
        {"baseline_percent", "Baseline", COLUMN_PERCENT, .decimals = 2},
    };
    const Column others[] = {
        {"period", periods ? after : NULL, style, .decimals = 0},
        {"percent", layout.shares ? "Share" : NULL, COLUMN_PERCENT, .decimals = 2},
        value_column(diff->options),
        {"noise", "Noise", COLUMN_TEXT, .optional = true},
        {"formula", "Formula", .style = COLUMN_TEXT},
    };
    table_add_columns(table, baseline, COUNT_OF(baseline));
    for (size_t side = 1; side < diff->sides.count; side++)
        for (size_t i = 0; i < COUNT_OF(others) - !layout.formulas; i++)
            diff_add_side_column(table, others[i], side, diff->sides.count);
}

/* What one unit of the column stands for, and its name. */
static double amount_unit(const Diff *diff, const char **name) {
    enum { LEAST_SECONDS = 100 };
    const DiffSide *base = diff->sides.items;
    WeightUnit unit = base->event->unit;
    bool is_long = (double)base->total.value >= LEAST_SECONDS * 1e9;
    *name = unit == UNIT_NANOSECONDS ? (is_long ? "s" : "ms")
            : unit == UNIT_BYTES     ? "bytes"
                                     : "count";
    return unit != UNIT_NANOSECONDS ? 1 : is_long ? 1e9 : 1e6;
}

static void add_amount_columns(Table *table, const Diff *diff) {
    const char *unit;
    int decimals = amount_unit(diff, &unit) > 1;
    table_add_columns(table,
                      &(Column){"baseline_amount",
                                arena_format(&table->arena, "Before, %s", unit).data, COLUMN_COUNT,
                                .decimals = decimals},
                      1);
    for (size_t side = 1; side < diff->sides.count; side++)
        diff_add_side_column(table,
                             (Column){"amount", arena_format(&table->arena, "After, %s", unit).data,
                                      COLUMN_COUNT, .decimals = decimals},
                             side, diff->sides.count);
}

static void add_amount_cells(Table *table, const DiffEntry *entry) {
    const char *name;
    double unit = amount_unit(entry->diff, &name);
    for (size_t side = 0; side < entry->diff->sides.count; side++)
        table_add_real(table, entry->cells[side].present
                                  ? (double)entry->cells[side].weight.value / unit
                                  : NAN);
}

static void add_share(Table *table, const DiffEntry *entry, size_t side) {
    if (entry->cells[side].present)
        table_add_percent(table, entry->cells[side].weight.value,
                          entry->diff->sides.items[side].total.value);
    else
        table_add_null(table);
}

/* Exact wherever it fits 64 bits. */
static bool weighted_difference(const DiffEntry *entry, size_t side, int64_t *value) {
    const DiffOptions *options = entry->diff->options;
    int64_t before = 0, after = 0;
    return !__builtin_mul_overflow(entry->cells[0].weight.value, options->baseline_factor,
                                   &before) &&
           !__builtin_mul_overflow(entry->cells[side].weight.value, options->other_factor,
                                   &after) &&
           !__builtin_sub_overflow(after, before, value);
}

static void add_value(Table *table, const DiffEntry *entry, size_t side) {
    bool has_value = diff_has_value(entry, side);
    int64_t exact = 0;
    if (!has_value)
        table_add_null(table);
    else if (entry->diff->options->method == DIFF_WEIGHTED &&
             weighted_difference(entry, side, &exact))
        table_add_integer(table, exact);
    else
        table_add_real(table, diff_value(entry, side));
    if (has_value && diff_knows_noise(entry->diff, side))
        table_add_bool(table, diff_within_noise(entry, side));
    else
        table_add_null(table);
}

static void add_formula(Table *table, const DiffEntry *entry, size_t side) {
    const DiffOptions *options = entry->diff->options;
    const DiffSide *sides = entry->diff->sides.items;
    uint64_t before = entry->cells[0].weight.value, after = entry->cells[side].weight.value;
    Arena *arena = &table->arena;
    if (!entry->cells[side].present && !diff_has_value(entry, side))
        table_add_null(table);
    else if (diff_compares_shares(options))
        table_add_text(table,
                       arena_format(arena,
                                    "(%" PRIu64 " * 100 / %" PRIu64 ") - (%" PRIu64
                                    " * 100 / %" PRIu64 ")",
                                    after, sides[side].total.value, before, sides[0].total.value));
    else if (options->method == DIFF_RATIO)
        table_add_text(table, arena_format(arena, "%" PRIu64 " / %" PRIu64, after, before));
    else
        table_add_text(
            table, arena_format(arena, "(%" PRIu64 " * %" PRId64 ") - (%" PRIu64 " * %" PRId64 ")",
                                after, options->other_factor, before, options->baseline_factor));
}

static void add_value_cells(Table *table, const DiffEntry *entry, DiffLayout layout) {
    table_add_count(table, entry->cells[0].weight.value);
    add_share(table, entry, 0);
    for (size_t side = 1; side < entry->diff->sides.count; side++) {
        table_add_count_if(table, !entry->diff->sides.items[side].lacks_event,
                           entry->cells[side].weight.value);
        add_share(table, entry, side);
        add_value(table, entry, side);
        if (layout.formulas)
            add_formula(table, entry, side);
    }
}

static const Name *event_name(const DiffSide *side) {
    return side->event ? side->event->name : NULL;
}

static void add_row(Builder *builder, const DiffEntry *entry) {
    if (!builder->layout.keys_last)
        add_key_cells(builder, entry);
    add_value_cells(&builder->table, entry, builder->layout);
    if (builder->layout.keys_last)
        add_key_cells(builder, entry);
    table_add_name(&builder->table, event_name(&entry->diff->sides.items[0]));
    if (builder->layout.amounts)
        add_amount_cells(&builder->table, entry);
    table_end_row(&builder->table);
}

static void add_notes(Table *table, const Diff *diff) {
    bool noisy = false;
    for (size_t side = 1; side < diff->sides.count; side++)
        noisy |= diff_knows_noise(diff, side);
    if (table_row_count(table) == 0)
        table_add_note(table, "Nothing is left to compare.");
    else if (noisy)
        table_add_note(table, "Noise: sampling alone could give this difference (95%% level).");
    if (diff->options->inclusive)
        table_add_note(table, "Weights include what each function calls.");
}

Table diff_table(Diff *const *diffs, size_t count, DiffLayout layout, Notices *notices) {
    layout.amounts &= diffs[0]->kind == DIFF_PROFILES;
    Builder builder = {.table = {.name = "diff"}, .layout = layout, .notices = notices};
    Table *table = &builder.table;
    if (!layout.keys_last)
        add_key_columns(table, diffs[0], layout);
    add_value_columns(table, diffs[0], layout);
    if (layout.keys_last)
        add_key_columns(table, diffs[0], layout);
    table_add_columns(table, &(Column){.name = "event", .title = count > 1 ? "Event" : NULL}, 1);
    if (layout.amounts)
        add_amount_columns(table, diffs[0]);
    for (size_t i = 0; layout.for_people && !layout.undecoded && i < count; i++)
        find_overloads(&builder, diffs[i]);
    for (size_t i = 0; i < count; i++)
        VECTOR_EACH (const DiffEntry, entry, &diffs[i]->entries)
            add_row(&builder, entry);
    add_notes(table, diffs[0]);
    buffer_free(&builder.text);
    map_free(&builder.brief_owners);
    return builder.table;
}

static const Column input_columns[] = {
    {"index", "#", .style = COLUMN_NUMBER},
    {"input", "Input", .style = COLUMN_TEXT},
    {"event", "Event", COLUMN_TEXT, .optional = true},
    {"total", "Total", .style = COLUMN_COUNT},
    {"samples", "Samples", COLUMN_COUNT, .optional = true},
};

static void add_input_row(Table *table, const Diff *diff, size_t index) {
    const DiffSide *side = &diff->sides.items[index];
    table_add_count(table, index);
    table_add_text(table, str_from(side->input.label));
    table_add_name(table, event_name(side));
    table_add_count(table, side->total.value);
    table_add_count_if(table, side->event && !side->event->uncounted, side->total.samples);
    table_end_row(table);
}

Table diff_inputs_table(Diff *const *diffs, size_t count) {
    Table table = {.name = "inputs"};
    table_add_columns(&table, input_columns, COUNT_OF(input_columns));
    for (size_t i = 0; i < count; i++)
        for (size_t side = 0; side < diffs[i]->sides.count; side++)
            if (!diffs[i]->sides.items[side].lacks_event)
                add_input_row(&table, diffs[i], side);
    return table;
}

Table diff_labels_table(const DiffInput *inputs, size_t count) {
    Table table = {.name = "inputs"};
    table_add_columns(&table, input_columns, 2);
    for (size_t i = 0; i < count; i++) {
        table_add_count(&table, i);
        table_add_text(&table, str_from(inputs[i].label));
        table_end_row(&table);
    }
    return table;
}
