#include "cli/steps/gates.h"

#include <inttypes.h>

#include "base/number.h"
#include "cli/command.h"
#include "cli/load.h"

enum { MAX_NAMED = 20, MAX_EXAMPLES = 5 };

typedef enum { READS_COVERAGE, READS_PATCH, READS_BASELINE, READS_EITHER, READS_PROFILES } Reads;

static const struct {
    OptionId option;
    Reads reads;
} all_gates[] = {
    {OPT_FAIL_UNDER_LINES, READS_COVERAGE},    {OPT_FAIL_UNDER_FUNCTIONS, READS_COVERAGE},
    {OPT_FAIL_UNDER_BRANCHES, READS_COVERAGE}, {OPT_FAIL_UNDER_CONDITIONS, READS_COVERAGE},
    {OPT_FAIL_UNDER_REGIONS, READS_COVERAGE},  {OPT_FAIL_UNDER_FILE, READS_COVERAGE},
    {OPT_FAIL_UNDER_PATH, READS_COVERAGE},     {OPT_FAIL_ON_GAPS, READS_COVERAGE},
    {OPT_FAIL_UNDER_PATCH, READS_PATCH},       {OPT_FAIL_UNDER_PATCH_BRANCHES, READS_PATCH},
    {OPT_FAIL_ON_LOST, READS_BASELINE},        {OPT_FAIL_ON_LOST_BRANCHES, READS_BASELINE},
    {OPT_FAIL_ON_UNMEASURED, READS_EITHER},    {OPT_FAIL_ABOVE, READS_PROFILES},
};

static const char *name_of(OptionId gate) {
    return option_get(gate)->name;
}

static bool parse_path_gate(const char *value, Str *glob, double *least) {
    Str percent;
    if (!str_cut_last(str_from(value), '=', glob, &percent))
        return false;
    *glob = str_trim(*glob);
    percent = str_trim(percent);
    str_strip_suffix(&percent, STR("%"));
    return glob->size > 0 && str_to_double(percent, least) && *least >= 0 && *least <= 100;
}

Status gates_check_usage(Run *run) {
    const Arguments *arguments = run->arguments;
    bool patch = option_given(arguments, OPT_PATCH) || option_given(arguments, OPT_SINCE);
    bool baseline = option_given(arguments, OPT_BASELINE);
    for (size_t i = 0; i < COUNT_OF(all_gates); i++) {
        Reads reads = all_gates[i].reads;
        const char *needs = reads == READS_PATCH && !patch         ? "--patch or --since"
                            : reads == READS_BASELINE && !baseline ? "--baseline"
                            : reads == READS_EITHER && !patch && !baseline
                                ? "--patch, --since or --baseline"
                                : NULL;
        if (needs && option_given(arguments, all_gates[i].option))
            return run_usage(run, "--%s needs %s", name_of(all_gates[i].option), needs);
    }
    Str glob;
    double least;
    VECTOR_EACH (const char *const, value, &arguments->values[OPT_FAIL_UNDER_PATH])
        if (!parse_path_gate(*value, &glob, &least))
            return run_usage(
                run, "--fail-under-path takes GLOB=PERCENT, such as 'src/core=90', not '%s'",
                *value);
    return STATUS_DONE;
}

bool gates_are_given(const Run *run) {
    for (size_t i = 0; i < COUNT_OF(all_gates); i++)
        if (option_given(run->arguments, all_gates[i].option))
            return true;
    return false;
}

bool gates_need_baseline(const Run *run) {
    for (size_t i = 0; i < COUNT_OF(all_gates); i++)
        if ((all_gates[i].reads == READS_BASELINE || all_gates[i].reads == READS_EITHER) &&
            option_given(run->arguments, all_gates[i].option))
            return true;
    return false;
}

static bool is_failed_by(const Run *run, OptionId gate, Reads reads, const Notice *notice) {
    static const unsigned flags[] = {
        [READS_COVERAGE] = NOTICE_FAILS_TOTAL_GATES,
        [READS_PATCH] = NOTICE_FAILS_CHANGE_GATES | NOTICE_FAILS_PATCH_GATES,
        [READS_BASELINE] = NOTICE_FAILS_CHANGE_GATES | NOTICE_FAILS_LOST_GATES,
        [READS_EITHER] = NOTICE_FAILS_CHANGE_GATES | NOTICE_FAILS_LOST_GATES,
        [READS_PROFILES] = NOTICE_FAILS_GROWTH_GATE};
    /* With a change, `gaps` lists only the gaps of that. */
    if (gate == OPT_FAIL_ON_GAPS && run->arguments->command->bit == IN_GAPS &&
        (option_given(run->arguments, OPT_PATCH) || option_given(run->arguments, OPT_SINCE) ||
         option_given(run->arguments, OPT_BASELINE)))
        return is_failed_by(run, OPT_FAIL_ON_LOST, READS_BASELINE, notice) ||
               is_failed_by(run, OPT_FAIL_UNDER_PATCH, READS_PATCH, notice);
    return notice->kind->flags & (NOTICE_FAILS_GATES | flags[reads]) &&
           (reads >= READS_BASELINE || notice->count > notice->baseline_count);
}

void gates_check_notices(Run *run) {
    Buffer text = {0};
    VECTOR_EACH (const Notice, notice, notices_list(run->notices)) {
        text.size = 0;
        for (size_t i = 0; i < COUNT_OF(all_gates); i++)
            if (option_given(run->arguments, all_gates[i].option) &&
                is_failed_by(run, all_gates[i].option, all_gates[i].reads, notice))
                buffer_format(&text, "%s--%s", text.size > 0 ? ", " : "",
                              name_of(all_gates[i].option));
        if (text.size == 0)
            continue;
        buffer_format(&text, ": %s: ", notice->kind->cause);
        for (size_t i = 0; i < LESSER(notice->example_count, (size_t)MAX_EXAMPLES); i++)
            buffer_format(&text, "%s%s", i > 0 ? "; " : "", notice->examples[i]);
        if (notice->example_count > MAX_EXAMPLES)
            buffer_format(&text, "; and %zu more", notice->count - MAX_EXAMPLES);
        run_fail_gate(run, "%s (--allow %s accepts that)", buffer_text(&text), notice->kind->id);
    }
    buffer_free(&text);
}

/* Says whether it failed. A rate that would read as if it met the threshold is left out. */
static bool check_rate(Run *run, OptionId gate, Str what, Tally tally, double least) {
    double percent = percent_of(tally.hit, tally.found);
    if (percent >= least)
        return false;
    Buffer rate = {0};
    buffer_add_percent(&rate, percent, 1);
    bool reads_lower = strtod(buffer_text(&rate), NULL) < least;
    run_fail_gate(run, "--%s: %.*s: %" PRIu64 " of %" PRIu64 " covered%s%s%s under %.10g%%",
                  name_of(gate), (int)what.size, what.data, tally.hit, tally.found,
                  reads_lower ? " (" : "", reads_lower ? buffer_text(&rate) : "",
                  reads_lower ? "%)," : ", just", least);
    buffer_free(&rate);
    return true;
}

static double threshold(const Run *run, OptionId gate) {
    return option_real(run->arguments, gate, 0);
}

static void check_totals(Run *run, const Coverage *coverage) {
    static const OptionId gates[METRIC_COUNT] = {OPT_FAIL_UNDER_LINES, OPT_FAIL_UNDER_FUNCTIONS,
                                                 OPT_FAIL_UNDER_BRANCHES, OPT_FAIL_UNDER_CONDITIONS,
                                                 OPT_FAIL_UNDER_REGIONS};
    for (Metric metric = 0; metric <= METRIC_REGIONS; metric++) {
        double least = threshold(run, gates[metric]);
        if (least == 0)
            continue;
        Tally tally = run_totals(run, coverage).of[metric];
        if (tally.found > 0)
            check_rate(run, gates[metric], str_from(metric_name(metric)), tally, least);
        else
            run_fail_gate(run, "--%s: the inputs hold no %s to measure", name_of(gates[metric]),
                          metric_name(metric));
    }
}

static Tally lines_of(const FileCoverage *file) {
    return totals_of_records(&file->records, false).of[METRIC_LINES];
}

static void check_files(Run *run, const Coverage *coverage) {
    double least = threshold(run, OPT_FAIL_UNDER_FILE);
    size_t failed = 0;
    VECTOR_EACH (const FileCoverage, file, &coverage->files) {
        Tally lines = lines_of(file);
        if (lines.found > 0)
            failed += failed < MAX_NAMED
                          ? check_rate(run, OPT_FAIL_UNDER_FILE, file->name, lines, least)
                          : percent_of(lines.hit, lines.found) < least;
    }
    if (failed > MAX_NAMED)
        run_fail_gate(run, "--fail-under-file: and %zu more; covlap summary lists every file",
                      failed - MAX_NAMED);
}

static void check_path(Run *run, const Coverage *coverage, const char *value) {
    Str pattern = {0};
    double least = 0;
    parse_path_gate(value, &pattern, &least);
    char *glob = str_duplicate(pattern);
    LoadPlan plan = load_plan(run);
    Tally lines = {0};
    VECTOR_EACH (const FileCoverage, file, &coverage->files)
        if (filter_glob_matches(&plan.filter, glob, name_str(run->root), name_str(file->path)))
            tally_add(&lines, lines_of(file));
    if (lines.found > 0)
        check_rate(run, OPT_FAIL_UNDER_PATH, pattern, lines, least);
    else
        run_fail_gate(run, "--fail-under-path: '%s' matches no file that has lines to cover", glob);
    free(glob);
}

/* Names where the code of one category is, a line for each file. */
static void locate(Run *run, OptionId gate, const Change *change, Metric metric,
                   ChangeCategory category) {
    static const char *const nouns[CHANGE_METRICS][2] = {
        [METRIC_LINES] = {"line", "lines"}, [METRIC_BRANCHES] = {"branch", "branches"}};
    uint64_t unnamed = 0;
    size_t files = 0;
    ChangeRuns runs = {0};
    Buffer places = {0};
    VECTOR_EACH (const FileChange, file, &change->files) {
        uint64_t count = file->counts[metric].of[category];
        if (count == 0 || files++ >= MAX_NAMED) {
            unnamed += count;
            continue;
        }
        change_runs(file, metric, RUNS_BY_CATEGORY, &runs);
        size_t kept = 0;
        VECTOR_EACH (const ChangeRun, place, &runs)
            if (place->category == category)
                runs.items[kept++] = *place;
        runs.count = kept;
        bool is_cut = change_describe_runs(&places, &runs);
        bool is_spread = runs.items[0].lines.first != VECTOR_LAST(&runs).lines.last;
        run_fail_gate(run, "--%s: %.*s:%" PRIu32 ": %" PRIu64 " %s %s%s%s%s", name_of(gate),
                      STR_SHOWN(file->name), runs.items[0].lines.first, count,
                      nouns[metric][count > 1],
                      category == CHANGE_LBC   ? "lost coverage"
                      : metric == METRIC_LINES ? "added and never run"
                                               : "added and never taken",
                      is_spread ? ", at " : "", is_spread ? buffer_text(&places) : "",
                      is_cut ? "; " CHANGE_FULL_LIST
                      : file->file && is_test_code(file->file, runs.items[0].lines.first)
                          ? "; --exclude-test-code leaves tests out"
                          : "");
    }
    if (unnamed > 0)
        run_fail_gate(run, "--%s: and %" PRIu64 " %s in %zu more files; " CHANGE_FULL_LIST,
                      name_of(gate), unnamed, nouns[metric][unnamed > 1], files - MAX_NAMED);
    buffer_free(&places);
    VECTOR_FREE(&runs);
}

static void check_patch(Run *run, const Change *change) {
    Tally added = change_patch_tally(&change->counts[METRIC_LINES]);
    added.found += change->unused_lines;
    Str what = change->unused_lines > 0
                   ? STR("added lines, with those of functions that have no counts")
                   : STR("added lines");
    if (added.found > 0 &&
        check_rate(run, OPT_FAIL_UNDER_PATCH, what, added, threshold(run, OPT_FAIL_UNDER_PATCH)))
        locate(run, OPT_FAIL_UNDER_PATCH, change, METRIC_LINES, CHANGE_UNC);
}

static void check_patch_branches(Run *run, const Change *change) {
    OptionId gate = OPT_FAIL_UNDER_PATCH_BRANCHES;
    Tally added = change_patch_tally(&change->counts[METRIC_BRANCHES]);
    if (change->without_branches.size > 0)
        run_fail_gate(run, "--%s: the inputs hold no branches to measure for %.*s", name_of(gate),
                      STR_SHOWN(change->without_branches));
    if (added.found > 0 &&
        check_rate(run, gate, STR("added branches"), added, threshold(run, gate)))
        locate(run, gate, change, METRIC_BRANCHES, CHANGE_UNC);
}

/* Some formats cannot say whether branches were measured, but arms in only one run do. */
static void check_lost_branches(Run *run, const Change *change) {
    const ChangeCounts *arms = &change->counts[METRIC_BRANCHES];
    bool none_now = !change->measured[METRIC_BRANCHES] ||
                    (change->current.of[METRIC_BRANCHES].found == 0 && arms->of[CHANGE_ECB] > 0);
    bool none_before =
        !change->compared[METRIC_BRANCHES] ||
        (change_baseline_tally(arms).found == 0 && arms->of[CHANGE_UIC] + arms->of[CHANGE_GIC] > 0);
    if (none_now || none_before)
        run_fail_gate(run, "--fail-on-lost-branches: the %s no branches to measure",
                      none_now ? "inputs hold" : "baseline holds");
    locate(run, OPT_FAIL_ON_LOST_BRANCHES, change, METRIC_BRANCHES, CHANGE_LBC);
}

static void check_unmeasured(Run *run, const Change *change) {
    size_t count = change->unmeasured.count;
    for (size_t i = 0; i < LESSER(count, MAX_NAMED); i++) {
        const Unmeasured *item = &change->unmeasured.items[i];
        run_fail_gate(run, "--fail-on-unmeasured: %.*s%s%.0u: %s", STR_SHOWN(item->name),
                      item->line ? ":" : "", item->line, item->why);
    }
    if (count > MAX_NAMED)
        run_fail_gate(run, "--fail-on-unmeasured: and %zu more; covlap summary lists them all",
                      count - MAX_NAMED);
}

void gates_check(Run *run, const Coverage *coverage, const Change *change) {
    const Arguments *arguments = run->arguments;
    gates_check_notices(run);
    check_totals(run, coverage);
    if (option_given(arguments, OPT_FAIL_UNDER_FILE))
        check_files(run, coverage);
    VECTOR_EACH (const char *const, value, &arguments->values[OPT_FAIL_UNDER_PATH])
        check_path(run, coverage, *value);
    if (!change)
        return;
    if (option_given(arguments, OPT_FAIL_UNDER_PATCH))
        check_patch(run, change);
    if (option_given(arguments, OPT_FAIL_UNDER_PATCH_BRANCHES))
        check_patch_branches(run, change);
    if (option_given(arguments, OPT_FAIL_ON_LOST))
        locate(run, OPT_FAIL_ON_LOST, change, METRIC_LINES, CHANGE_LBC);
    if (option_given(arguments, OPT_FAIL_ON_LOST_BRANCHES))
        check_lost_branches(run, change);
    if (option_given(arguments, OPT_FAIL_ON_UNMEASURED))
        check_unmeasured(run, change);
}
