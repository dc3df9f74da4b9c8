#include "cli/steps/growth_gate.h"

#include <math.h>

#include "cli/steps/gates.h"

static const NoticeKind missing_counter = {
    "diff-missing-counter",
    "counters of the baseline have no value in another input, so their growth is unknown",
    "record the same counters in both runs, or name those to judge with --counter",
    NOTICE_EXPECTED | NOTICE_FAILS_GROWTH_GATE};

enum { MAX_NAMED = 10 };
/* So that rounding cannot fail a growth that is exactly the limit. */
static const double slack = 1e-9;

typedef struct {
    Run *run;
    double limit;
    size_t breaches;
    Buffer label;
} Gate;

static Gate gate_open(Run *run) {
    return (Gate){.run = run, .limit = option_real(run->arguments, OPT_FAIL_ABOVE, INFINITY)};
}

/* Counts a breach, and says whether it still gets a line of its own. */
static bool is_named_breach(Gate *gate, double growth) {
    gate->label.size = 0;
    return growth > gate->limit + slack && ++gate->breaches <= MAX_NAMED;
}

static void gate_close(Gate *gate) {
    gates_check_notices(gate->run);
    if (gate->breaches > MAX_NAMED)
        run_fail_gate(gate->run, "%zu more grew past the limit", gate->breaches - MAX_NAMED);
    buffer_free(&gate->label);
}

static void judge_shares(Gate *gate, const Diff *diff, size_t side) {
    VECTOR_EACH (const DiffEntry, entry, &diff->entries) {
        double before = diff_share(entry, 0), after = diff_share(entry, side);
        if (!is_named_breach(gate, after - before))
            continue;
        diff_add_label(&gate->label, entry);
        run_fail_gate(gate->run,
                      "%s: %.*s grew by %.2f points, from %.2f%% to %.2f%%; the limit is %g",
                      diff->sides.items[side].input.label, STR_SHOWN(buffer_str(&gate->label)),
                      after - before, before, after, gate->limit);
    }
}

void growth_gate_check_shares(Run *run, const Diffs *diffs) {
    Gate gate = gate_open(run);
    for (size_t i = 0; i < diffs->count; i++)
        for (size_t side = 1; side < diffs->items[i]->sides.count; side++)
            judge_shares(&gate, diffs->items[i], side);
    gate_close(&gate);
}

static void judge_counter(Gate *gate, const CounterPair *pair, size_t side, const char *input) {
    const Counter *counter = pair->counter;
    double growth = counter_growth(pair, side);
    if (isfinite(gate->limit) && pair->sums[0].values > 0 && pair->sums[side].values == 0) {
        gate->label.size = 0;
        counter_add_label(&gate->label, counter);
        notices_add(gate->run->notices, &missing_counter, 1, "%s: %s", input,
                    buffer_text(&gate->label));
    }
    if (!is_named_breach(gate, growth))
        return;
    counter_add_label(&gate->label, counter);
    if (isinf(growth))
        buffer_add_text(&gate->label, " grew from 0");
    else
        buffer_format(&gate->label, " grew by %.2f%%", growth);
    run_fail_gate(gate->run, "%s: %s; the limit is %g%%", input, buffer_text(&gate->label),
                  gate->limit);
}

void growth_gate_check_counters(Run *run, const CounterDiff *diff, const DiffInput *inputs) {
    Gate gate = gate_open(run);
    for (size_t side = 1; side < diff->side_count; side++)
        VECTOR_EACH (const CounterPair, pair, &diff->pairs)
            judge_counter(&gate, pair, side, inputs[side].label);
    gate_close(&gate);
}
