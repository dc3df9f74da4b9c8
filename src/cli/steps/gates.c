#include "cli/steps/gates.h"

#include <inttypes.h>

#include "base/number.h"

enum { MAX_NAMED = 20 };

static bool is_under(const Run *run, OptionId gate, Tally tally) {
    return percent_of(tally.hit, tally.found) < option_real(run->arguments, gate, 0);
}

/* The rate is cut, not rounded, so that it never reads as if it met the threshold. */
static void fail_rate(Run *run, OptionId gate, Str what, Tally tally) {
    uint64_t hundredths = tally.hit * 10000 / tally.found;
    run_fail_gate(run, "--%s: %.*s: %" PRIu64 " of %" PRIu64 " covered (%.2f%%), under %.10g%%",
                  option_get(gate)->name, (int)what.size, what.data, tally.hit, tally.found,
                  (double)hundredths / 100, option_real(run->arguments, gate, 0));
}

static void check_totals(Run *run, const Coverage *coverage) {
    static const OptionId gates[METRIC_COUNT] = {OPT_FAIL_UNDER_LINES, OPT_FAIL_UNDER_FUNCTIONS,
                                                 OPT_FAIL_UNDER_BRANCHES, OPT_FAIL_UNDER_CONDITIONS,
                                                 OPT_FAIL_UNDER_REGIONS};
    for (Metric metric = 0; metric <= METRIC_REGIONS; metric++) {
        if (!option_given(run->arguments, gates[metric]))
            continue;
        Totals totals = run_totals(run, coverage);
        if (!is_under(run, gates[metric], totals.of[metric]))
            continue;
        if (totals.of[metric].found > 0)
            fail_rate(run, gates[metric], str_from(metric_name(metric)), totals.of[metric]);
        else
            run_fail_gate(run, "--%s: the inputs hold no %s to measure",
                          option_get(gates[metric])->name, metric_name(metric));
    }
}

static void check_files(Run *run, const Coverage *coverage) {
    size_t failed = 0;
    VECTOR_EACH (const FileCoverage, file, &coverage->files) {
        Tally lines = totals_of_records(&file->records, false).of[METRIC_LINES];
        if (lines.found > 0 && is_under(run, OPT_FAIL_UNDER_FILE, lines) && failed++ < MAX_NAMED)
            fail_rate(run, OPT_FAIL_UNDER_FILE, file->name, lines);
    }
    if (failed > MAX_NAMED)
        run_fail_gate(run, "--fail-under-file: and %zu more", failed - MAX_NAMED);
}

static bool fails_by_mismatch(Run *run, OptionId gate, const char *side, PathMismatch mismatch) {
    if (mismatch.stray)
        run_fail_gate(
            run, "--%s: the %s's paths match no coverage file: it has %s, and the coverage has %s",
            option_get(gate)->name, side, mismatch.stray->text, name_str(mismatch.covered).data);
    return mismatch.stray != NULL;
}

static void check_patch(Run *run, const Change *change) {
    Tally added = change_patch_tally(&change->counts);
    if (!fails_by_mismatch(run, OPT_FAIL_UNDER_PATCH, "diff", change->patch_mismatch) &&
        added.found > 0 && is_under(run, OPT_FAIL_UNDER_PATCH, added))
        fail_rate(run, OPT_FAIL_UNDER_PATCH, STR("added lines"), added);
}

static void check_lost(Run *run, const Change *change) {
    if (fails_by_mismatch(run, OPT_FAIL_ON_LOST, "diff", change->patch_mismatch) ||
        fails_by_mismatch(run, OPT_FAIL_ON_LOST, "baseline", change->baseline_mismatch))
        return;
    size_t failed = 0;
    VECTOR_EACH (const FileChange, file, &change->files) {
        uint64_t lost = file->counts.of[CHANGE_LBC];
        if (lost == 0 || failed++ >= MAX_NAMED)
            continue;
        const ChangedLine *first = file->lines.items;
        while (first->category != CHANGE_LBC)
            first++;
        run_fail_gate(run, "--fail-on-lost: %.*s:%" PRIu32 ": %" PRIu64 " %s lost coverage",
                      (int)file->file->name.size, file->file->name.data, first->line, lost,
                      lost == 1 ? "line" : "lines from here on");
    }
    if (failed > MAX_NAMED)
        run_fail_gate(run, "--fail-on-lost: and %zu more", failed - MAX_NAMED);
}

static void check_unmeasured(Run *run, const Change *change) {
    size_t count = change->unmeasured.count;
    fails_by_mismatch(run, OPT_FAIL_ON_UNMEASURED, "diff", change->patch_mismatch);
    fails_by_mismatch(run, OPT_FAIL_ON_UNMEASURED, "baseline", change->baseline_mismatch);
    for (size_t i = 0; i < LESSER(count, MAX_NAMED); i++)
        run_fail_gate(run, "--fail-on-unmeasured: %.*s: %s",
                      STR_SHOWN(change->unmeasured.items[i].name), change->unmeasured.items[i].why);
    if (count > MAX_NAMED)
        run_fail_gate(run, "--fail-on-unmeasured: and %zu more", count - MAX_NAMED);
}

/* What each gate depends on: the notices that fail it, and whether a baseline's do too. */
static const struct {
    OptionId option;
    unsigned failed_by;
    bool reads_baseline;
} dependencies[] = {
    {OPT_FAIL_UNDER_LINES, NOTICE_FAILS_GATES, false},
    {OPT_FAIL_UNDER_FUNCTIONS, NOTICE_FAILS_GATES, false},
    {OPT_FAIL_UNDER_BRANCHES, NOTICE_FAILS_GATES, false},
    {OPT_FAIL_UNDER_CONDITIONS, NOTICE_FAILS_GATES, false},
    {OPT_FAIL_UNDER_REGIONS, NOTICE_FAILS_GATES, false},
    {OPT_FAIL_UNDER_FILE, NOTICE_FAILS_GATES, false},
    {OPT_FAIL_ON_GAPS, NOTICE_FAILS_GATES, false},
    {OPT_FAIL_UNDER_PATCH, NOTICE_FAILS_GATES | NOTICE_FAILS_PATCH_GATES, false},
    {OPT_FAIL_ON_LOST, NOTICE_FAILS_GATES | NOTICE_FAILS_PATCH_GATES, true},
    {OPT_FAIL_ON_UNMEASURED, NOTICE_FAILS_GATES | NOTICE_FAILS_PATCH_GATES, true},
    {OPT_FAIL_ABOVE, NOTICE_FAILS_GATES | NOTICE_FAILS_GROWTH_GATE, true},
};

void gates_check_notices(Run *run) {
    VECTOR_EACH (const Notice, notice, notices_list(run->notices)) {
        Buffer gates = {0};
        for (size_t i = 0; i < COUNT_OF(dependencies); i++)
            if (option_given(run->arguments, dependencies[i].option) &&
                (notice->kind->flags & dependencies[i].failed_by) &&
                (dependencies[i].reads_baseline || notice->count > notice->baseline_count))
                buffer_format(&gates, "%s--%s", gates.size > 0 ? ", " : "",
                              option_get(dependencies[i].option)->name);
        if (gates.size > 0)
            run_fail_gate(run, "%s: %s (%s%s); --allow %s accepts that", buffer_text(&gates),
                          notice->kind->cause, notice->examples[0],
                          notice->example_count > 1 ? ", and more" : "", notice->kind->id);
        buffer_free(&gates);
    }
}

void gates_check(Run *run, const Coverage *coverage, const Change *change) {
    gates_check_notices(run);
    check_totals(run, coverage);
    if (option_given(run->arguments, OPT_FAIL_UNDER_FILE))
        check_files(run, coverage);
    if (change && option_given(run->arguments, OPT_FAIL_UNDER_PATCH))
        check_patch(run, change);
    if (change && option_given(run->arguments, OPT_FAIL_ON_LOST))
        check_lost(run, change);
    if (change && option_given(run->arguments, OPT_FAIL_ON_UNMEASURED))
        check_unmeasured(run, change);
}
