/* Entries, their values and their order. */
#include "analyze/diff/diff.h"

#include <float.h>
#include <math.h>

#include "model/symbol.h"

/* Two-sided, at 95 %. */
static const double noise_deviations = 1.96;

/* The key's place in `by_key`: its hash, or after a collision the next number that is free. */
static uint64_t slot_of(const Diff *diff, const DiffKey *key) {
    for (uint64_t slot = str_hash((Str){(const char *)key, sizeof *key});; slot++) {
        size_t index = map_get(&diff->by_key, slot);
        if (index == MAP_ABSENT || memcmp(&diff->entries.items[index].key, key, sizeof *key) == 0)
            return slot;
    }
}

size_t diff_find_entry(const Diff *diff, const DiffKey *key) {
    return map_get(&diff->by_key, slot_of(diff, key));
}

size_t diff_entry(Diff *diff, const DiffKey *key) {
    size_t index = map_index(&diff->by_key, slot_of(diff, key), diff->entries.count);
    if (index == diff->entries.count) {
        DiffCell *cells = ARENA_NEW(&diff->arena, DiffCell, diff->sides.count);
        VECTOR_PUSH(&diff->entries, (DiffEntry){.key = *key, .cells = cells, .diff = diff});
    }
    return index;
}

double diff_share(const DiffEntry *entry, size_t side) {
    return percent_of(entry->cells[side].weight.value, entry->diff->sides.items[side].total.value);
}

/* Unlike perf, a delta is given for an entry that vanished. */
static bool is_ranked(const DiffEntry *entry, size_t side) {
    const Diff *diff = entry->diff;
    return entry->cells[side].present ||
           (diff_compares_shares(diff->options) && entry->cells[0].present &&
            !diff->sides.items[side].lacks_event);
}

bool diff_has_value(const DiffEntry *entry, size_t side) {
    const DiffOptions *options = entry->diff->options;
    if (!is_ranked(entry, side))
        return false;
    if (options->method == DIFF_RATIO)
        return entry->cells[0].weight.value > 0;
    return options->method != DIFF_WEIGHTED || entry->cells[0].present;
}

double diff_value(const DiffEntry *entry, size_t side) {
    const DiffOptions *options = entry->diff->options;
    double before = (double)entry->cells[0].weight.value;
    double after = (double)entry->cells[side].weight.value;
    if (diff_compares_shares(options))
        return diff_share(entry, side) - diff_share(entry, 0);
    if (options->method == DIFF_RATIO)
        return after / GREATER(before, 1.0);
    return after * (double)options->other_factor - before * (double)options->baseline_factor;
}

static bool counts_samples(const DiffSide *side) {
    return side->event && !side->event->uncounted && side->total.samples > 0 &&
           side->total.value > 0;
}

bool diff_knows_noise(const Diff *diff, size_t side) {
    return counts_samples(&diff->sides.items[0]) && counts_samples(&diff->sides.items[side]);
}

/* The pooled test of two proportions. Its continuity correction keeps a single sample from passing
 * for a change. */
bool shares_within_noise(uint64_t before, Weight base, uint64_t after, Weight other) {
    double n0 = (double)base.samples, nk = (double)other.samples;
    double s0 = (double)before / (double)base.value, sk = (double)after / (double)other.value;
    double pooled = (s0 * n0 + sk * nk) / (n0 + nk);
    double variance = fabs(pooled * (1 - pooled)) * (1 / n0 + 1 / nk);
    return fabs(sk - s0) - (1 / n0 + 1 / nk) / 2 <= noise_deviations * sqrt(variance);
}

/* Of a weight whose number of samples follows a Poisson distribution. */
static double variance_of(double weight, uint64_t samples) {
    return samples > 0 ? weight * weight / (double)samples : 0;
}

bool diff_within_noise(const DiffEntry *entry, size_t side) {
    const DiffOptions *options = entry->diff->options;
    Weight base = entry->cells[0].weight, other = entry->cells[side].weight;
    const DiffSide *sides = entry->diff->sides.items;
    if (diff_compares_shares(options))
        return shares_within_noise(base.value, sides[0].total, other.value, sides[side].total);
    bool weighted = options->method == DIFF_WEIGHTED;
    double before = (double)base.value * (weighted ? (double)options->baseline_factor : 1);
    double after = (double)other.value * (weighted ? (double)options->other_factor : 1);
    double variance = variance_of(before, base.samples) + variance_of(after, other.samples);
    return fabs(after - before) <= noise_deviations * sqrt(variance);
}

static double ordering_value(const DiffEntry *entry, size_t side) {
    double value = diff_value(entry, side);
    return entry->diff->options->method == DIFF_DELTA_ABS ? fabs(value) : value;
}

static int compare_values(const DiffEntry *a, const DiffEntry *b, size_t side) {
    if (!is_ranked(a, side) || !is_ranked(b, side))
        return ORDER_OF(is_ranked(b, side), is_ranked(a, side));
    return ORDER_OF(ordering_value(b, side), ordering_value(a, side));
}

/* In the ordering column, entries with no value have no order among themselves. */
static double rank_of(const DiffEntry *entry) {
    const DiffOptions *options = entry->diff->options;
    if (options->method == DIFF_CYCLES || options->order == 0)
        return 0;
    return diff_has_value(entry, options->order) ? ordering_value(entry, options->order)
           : is_ranked(entry, options->order)    ? -DBL_MAX
                                                 : -INFINITY;
}

static bool is_unresolved(const DiffKey *key) {
    return str_equal(name_str(key->symbol), STR(UNKNOWN_SYMBOL));
}

static int compare_field(const DiffKey *a, const DiffKey *b, DiffField field) {
    int order = 0;
    switch (field) {
    case DIFF_BY_DSO:
        return name_compare(a->dso, b->dso);
    case DIFF_BY_SYMBOL:
        order = ORDER_OF(is_unresolved(a), is_unresolved(b));
        return order ? order : name_compare(a->symbol, b->symbol);
    case DIFF_BY_SRCLINE:
        order = name_compare(a->source, b->source);
        return order ? order : ORDER_OF(a->source_line, b->source_line);
    case DIFF_BY_PID:
        order = ORDER_OF(a->thread, b->thread);
        break;
    case DIFF_BY_COMM:
        break;
    }
    return order ? order : name_compare(a->comm, b->comm);
}

static int compare_entries(const void *left, const void *right) {
    const DiffEntry *a = left, *b = right;
    const Diff *diff = a->diff;
    int order = ORDER_OF(b->rank, a->rank);
    order = order ? order : ORDER_OF(b->cells[0].weight.value, a->cells[0].weight.value);
    for (size_t side = 1; !order && side < diff->sides.count; side++)
        order = compare_values(a, b, side);
    for (size_t i = 0; !order && i < diff->grouping.count; i++)
        order = compare_field(&a->key, &b->key, diff->grouping.fields[i]);
    return order;
}

static bool is_paired(const DiffEntry *entry) {
    for (size_t side = 1; side < entry->diff->sides.count; side++)
        if (entry->cells[0].present && entry->cells[side].present)
            return true;
    return false;
}

void diff_finish(Diff *diff) {
    /* With cycles it is blocks that pair, and a function may have blocks without samples. */
    if (diff->options->baseline_only && diff->options->method != DIFF_CYCLES) {
        size_t kept = 0;
        VECTOR_EACH (const DiffEntry, entry, &diff->entries)
            if (is_paired(entry))
                diff->entries.items[kept++] = *entry;
        diff->entries.count = kept;
    }
    VECTOR_EACH (DiffEntry, entry, &diff->entries)
        entry->rank = rank_of(entry);
    VECTOR_SORT(&diff->entries, compare_entries);
    map_clear(&diff->by_key);
    for (size_t i = 0; i < diff->entries.count; i++)
        map_set(&diff->by_key, slot_of(diff, &diff->entries.items[i].key), i);
}

DiffSummary diff_summary(const Diff *diff, size_t side) {
    DiffSummary summary = {0};
    const DiffSide *sides = diff->sides.items;
    VECTOR_EACH (const DiffEntry, entry, &diff->entries) {
        uint64_t before = entry->cells[0].weight.value, after = entry->cells[side].weight.value;
        double change = diff_share(entry, side) - diff_share(entry, 0);
        summary.moved_percent += fabs(change) / 2;
        if (change == 0 || (diff_knows_noise(diff, side) &&
                            shares_within_noise(before, sides[0].total, after, sides[side].total)))
            continue;
        summary.appeared += before == 0;
        summary.vanished += after == 0;
        summary.hotter += before > 0 && change > 0;
        summary.colder += after > 0 && change < 0;
    }
    return summary;
}

void diff_add_label(Buffer *out, const DiffEntry *entry) {
    const DiffKey *key = &entry->key;
    size_t start = out->size;
    symbol_demangle(out, name_str(key->symbol), SYMBOL_FULL, NULL);
    const Name *others[] = {key->dso, key->comm, key->source};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (others[i])
            buffer_format(out, "%s%s", out->size > start ? " in " : "", others[i]->text);
    if (key->source)
        buffer_format(out, ":%u", key->source_line);
    if (out->size == start)
        buffer_add_text(out, UNKNOWN_SYMBOL);
}

void diffs_free(Diffs *diffs) {
    for (size_t i = 0; i < diffs->count; i++) {
        Diff *diff = diffs->items[i];
        VECTOR_FREE(&diff->sides);
        VECTOR_FREE(&diff->entries);
        map_free(&diff->by_key);
        name_pairing_free(&diff->pairing);
        arena_free(&diff->arena);
        free(diff);
    }
    VECTOR_FREE(diffs);
}
