/* Decides what can be compared with what: kinds, events, spellings and keys. */
#include "analyze/diff/diff.h"

static const NoticeKind unpaired_event = {
    .id = "diff-unpaired-event",
    .cause = "an input lacks an event of the baseline, so its values for that event are missing",
    .remedy = "record the same events, or pick one with --event",
    .flags = NOTICE_FAILS_GROWTH_GATE};
static const NoticeKind empty_side = {
    .id = "diff-zero-total",
    .cause = "an input has a total of zero, so all its shares count as 0",
    .remedy = "check that the program ran, and the filters",
    .flags = NOTICE_FAILS_GROWTH_GATE};
static const NoticeKind nothing_in_common = {
    .id = "diff-nothing-in-common",
    .cause = "an input has nothing in common with the baseline, so every row is new or vanished",
    .remedy = "use --sort symbol: file names and thread ids can differ between runs"};
static const NoticeKind renamed_program = {
    .id = "diff-renamed-program",
    .cause = "a program has another name than in the baseline, so its functions do not pair up",
    .remedy = "use --sort symbol",
    .flags = NOTICE_EXPECTED};
static const NoticeKind different_units = {
    .id = "diff-different-units",
    .cause = "the inputs weigh samples in different units, so only their shares compare",
    .remedy = "use -c delta or -c delta-abs"};
static const NoticeKind brief_names = {
    .id = "diff-brief-names",
    .cause = "only some inputs have mangled names, so functions pair by demangled name, without "
             "parameters",
    .remedy = "use `perf script --no-demangle` to keep overloads apart",
    .flags = NOTICE_EXPECTED};
static const NoticeKind files_apart = {
    .id = "diff-files-apart",
    .cause = "an input shares no source file with the baseline, so functions pair by name alone",
    .remedy = "if the runs were built in different folders, use --path-map OLD=NEW",
    .flags = NOTICE_EXPECTED};

static const char *const kind_names[] = {[DIFF_PROFILES] = "a sampled profile",
                                         [DIFF_INSTRUMENTED] = "an instrumented profile",
                                         [DIFF_COVERAGE] = "coverage",
                                         [DIFF_COUNTERS] = "counters"};

static bool holds(const Dataset *dataset, DiffKind kind) {
    const bool held[] = {[DIFF_PROFILES] = dataset->profile != NULL,
                         [DIFF_INSTRUMENTED] = dataset->instrumented != NULL,
                         [DIFF_COVERAGE] = dataset->coverage.files.count > 0,
                         [DIFF_COUNTERS] = dataset->counters != NULL};
    return held[kind];
}

static const char *describe(const Dataset *dataset) {
    for (DiffKind kind = DIFF_PROFILES; kind <= DIFF_COUNTERS; kind++)
        if (holds(dataset, kind))
            return kind_names[kind];
    return "nothing";
}

bool diff_common_kind(const DiffInput *inputs, size_t count, DiffKind *kind, Error *error) {
    size_t odd = 1;
    for (*kind = DIFF_PROFILES; *kind <= DIFF_COUNTERS; ++*kind) {
        size_t holders = 0;
        while (holders < count && holds(inputs[holders].dataset, *kind))
            holders++;
        if (holders == count)
            return true;
        odd = GREATER(odd, holders);
    }
    const Dataset *base = inputs[0].dataset, *other = inputs[odd].dataset;
    bool overlaps = (base->profile && holds(other, DIFF_COVERAGE)) ||
                    (other->profile && holds(base, DIFF_COVERAGE));
    return FAIL(error, "cannot compare different kinds of input: %s holds %s, and %s holds %s%s",
                inputs[0].label, describe(base), inputs[odd].label, describe(other),
                overlaps ? "; `covlap overlap` measures coverage against a profile" : "");
}

static const Profile *profile_of(const Diff *diff, size_t side) {
    return diff->sides.items[side].input.dataset->profile;
}

static bool find_asked_event(DiffSide *side, Error *error) {
    const Profile *profile = side->input.dataset->profile;
    side->event = profile_find_event(
        profile, profile_is_anonymous(profile) ? NULL : side->input.event, error);
    return side->event || FAIL(error, "%s: %s", side->input.label, error->message);
}

static bool pair_events(Diff *diff, size_t event, Error *error) {
    const Profile *base = profile_of(diff, 0);
    VECTOR_EACH (DiffSide, side, &diff->sides) {
        if (side->input.event && !find_asked_event(side, error))
            return false;
        if (!side->input.event)
            side->event = side == diff->sides.items ? base->events.items[event]
                                                    : partner_event(base, base->events.items[event],
                                                                    side->input.dataset->profile);
        side->lacks_event = side->event == NULL;
    }
    return true;
}

static const char *first_event_name(const DiffInput *input) {
    Error unused;
    return profile_find_event(input->dataset->profile, NULL, &unused)->name->text;
}

static bool check_events_pair(const DiffInput *inputs, size_t count, Error *error) {
    const Profile *base = inputs[0].dataset->profile;
    for (size_t side = 1; side < count && !inputs[0].event; side++) {
        const Profile *other = inputs[side].dataset->profile;
        bool paired = false;
        for (size_t i = 0; i < base->events.count && !paired; i++)
            paired = partner_event(base, base->events.items[i], other) != NULL;
        if (!paired)
            return FAIL(error,
                        "no event in common: %s has %s, and %s has %s; to compare different "
                        "events, give --event once for each input",
                        inputs[0].label, first_event_name(&inputs[0]), inputs[side].label,
                        first_event_name(&inputs[side]));
    }
    return true;
}

typedef struct {
    bool modules, lines, threads;
} Detail;

static Detail detail_of(const Profile *profile) {
    Detail detail = {0};
    VECTOR_EACH (const ProfileFunction, function, &profile->functions)
        detail.modules |= function->module != NULL;
    VECTOR_EACH (const ProfileFrame, frame, &profile->frames)
        detail.lines |= frame->position.file != NULL && !frame->position.relative;
    VECTOR_EACH (const ProfileThread, thread, &profile->threads)
        detail.threads |= thread->comm != NULL;
    return detail;
}

static void pair_names(Diff *diff) {
    const Profile **profiles = allocate(diff->sides.count, sizeof *profiles);
    for (size_t side = 0; side < diff->sides.count; side++)
        profiles[side] = profile_of(diff, side);
    diff->pairing = name_pairing_new(profiles, diff->sides.count, diff->options->names);
    free(profiles);
}

static bool shares_a_file(const Coverage *base, const Coverage *other) {
    VECTOR_EACH (const FileCoverage, file, &other->files)
        if (coverage_find(base, file->path))
            return true;
    return false;
}

static bool has_functions(const Coverage *coverage) {
    VECTOR_EACH (const FileCoverage, file, &coverage->files)
        if (file->records.functions.count > 0)
            return true;
    return false;
}

static bool check_detail(const Diff *diff, const DiffInput *input, Detail detail, Error *error) {
    const DiffOptions *options = diff->options;
    const DiffGrouping *asked = &options->grouping;
    if (!detail.modules && (diff_groups_by(asked, DIFF_BY_DSO) || options->dsos.wanted.count > 0))
        return FAIL(error, "%s names no modules, which --dsos and --sort dso need", input->label);
    if (!detail.threads && (diff_groups_by(asked, DIFF_BY_COMM) ||
                            diff_groups_by(asked, DIFF_BY_PID) || options->comms.wanted.count > 0))
        return FAIL(error, "%s names no threads, which --comms, --sort comm and --sort pid need",
                    input->label);
    if (!detail.lines && diff_groups_by(asked, DIFF_BY_SRCLINE))
        return FAIL(error,
                    "%s has no sampled source lines, which --sort srcline needs; build the program "
                    "with -g, "
                    "and name it with --binary if it has moved",
                    input->label);
    if (diff->kind != DIFF_PROFILES && (options->inclusive || options->method == DIFF_CYCLES))
        return FAIL(error, "%s holds %s, but %s needs sampled stacks", input->label,
                    kind_names[diff->kind], options->inclusive ? "--inclusive" : "-c cycles");
    if (diff->kind == DIFF_COVERAGE && !has_functions(&input->dataset->coverage))
        return FAIL(error,
                    "%s has no function records, which diff compares; `covlap overlap` compares "
                    "lines",
                    input->label);
    return true;
}

static void choose_grouping(Diff *diff, const Detail *details, Notices *notices) {
    diff->grouping = diff->options->grouping;
    if (diff->grouping.count > 0)
        return;
    bool by_module = true;
    const Coverage *base = &diff->sides.items[0].input.dataset->coverage;
    for (size_t side = 0; side < diff->sides.count; side++) {
        const DiffInput *input = &diff->sides.items[side].input;
        bool apart = diff->kind == DIFF_COVERAGE && !shares_a_file(base, &input->dataset->coverage);
        notices_add(notices, &files_apart, apart, "%s", input->label);
        by_module &= details[side].modules && !apart;
    }
    diff->grouping = by_module ? (DiffGrouping){{DIFF_BY_DSO, DIFF_BY_SYMBOL}, 2}
                               : (DiffGrouping){{DIFF_BY_SYMBOL}, 1};
}

/* What holds for every event is decided once, on the first comparison. */
static bool choose_keys(Diff *diff, Notices *notices, Error *error) {
    Detail *details = allocate_zeroed(diff->sides.count, sizeof *details);
    bool ok = true;
    for (size_t side = 0; ok && side < diff->sides.count; side++) {
        details[side] = diff->kind == DIFF_PROFILES
                            ? detail_of(profile_of(diff, side))
                            : (Detail){.modules = diff->kind == DIFF_COVERAGE};
        ok = check_detail(diff, &diff->sides.items[side].input, details[side], error);
    }
    if (ok) {
        choose_grouping(diff, details, notices);
        notices_add(notices, &brief_names, diff->pairing.brief, "%s",
                    diff->sides.items[0].input.label);
    }
    free(details);
    return ok;
}

/* Which of the baseline and one other side have a module. */
enum { IN_BASE = 1, IN_SIDE = 2 };

static size_t presence_of(const DiffEntry *entry, size_t side) {
    return (entry->cells[0].present ? IN_BASE : 0U) | (entry->cells[side].present ? IN_SIDE : 0U);
}

/* Looks for a module that only this side has, and whose heaviest named function is in one that only
 * the baseline has. */
static void find_renamed_module(Diff *diff, size_t side) {
    Map presence = {0}, vanished = {0}, heaviest = {0};
    const DiffEntry *entries = diff->entries.items;
    VECTOR_EACH (const DiffEntry, entry, &diff->entries) {
        uint64_t module = name_key(entry->key.dso);
        map_set(&presence, module, map_index(&presence, module, 0) | presence_of(entry, side));
    }
    for (size_t i = 0; i < diff->entries.count; i++) {
        const DiffKey *key = &entries[i].key;
        size_t where = map_get(&presence, name_key(key->dso));
        if (!key->dso || !key->symbol || str_equal(name_str(key->symbol), STR(UNKNOWN_SYMBOL)))
            continue;
        if (where == IN_BASE)
            map_index(&vanished, name_key(key->symbol), i);
        const DiffEntry *rival = &entries[map_index(&heaviest, name_key(key->dso), i)];
        if (entries[i].cells[side].weight.value > rival->cells[side].weight.value)
            map_set(&heaviest, name_key(key->dso), i);
    }
    DiffSide *found = &diff->sides.items[side];
    for (size_t i = 0; i < diff->entries.count && !found->new_module; i++) {
        const DiffKey *key = &entries[i].key;
        size_t old = map_get(&vanished, name_key(key->symbol));
        if (old != MAP_ABSENT && map_get(&presence, name_key(key->dso)) == IN_SIDE &&
            map_get(&heaviest, name_key(key->dso)) == i) {
            found->old_module = entries[old].key.dso;
            found->new_module = key->dso;
        }
    }
    map_free(&presence);
    map_free(&vanished);
    map_free(&heaviest);
}

static void report_oddities(const Diff *diff, size_t index, Notices *notices) {
    const DiffSide *base = &diff->sides.items[0], *side = &diff->sides.items[index];
    const char *label = side->input.label;
    if (side->lacks_event) {
        notices_add(notices, &unpaired_event, 1, "%s: %s", label, base->event->name->text);
        return;
    }
    notices_add(notices, &empty_side, side->total.value == 0, "%s", label);
    bool shared = false, in_base = false, in_side = false;
    VECTOR_EACH (const DiffEntry, entry, &diff->entries) {
        shared |= entry->cells[0].present && entry->cells[index].present;
        in_base |= entry->cells[0].present;
        in_side |= entry->cells[index].present;
    }
    notices_add(notices, &nothing_in_common, in_base && in_side && !shared, "%s", label);
    if (side->new_module)
        notices_add(notices, &renamed_program, 1, "%s in %s is %s in %s", side->old_module->text,
                    base->input.label, side->new_module->text, label);
    DiffMethod method = diff->options->method;
    if (side->event && (method == DIFF_RATIO || method == DIFF_WEIGHTED))
        notices_add(notices, &different_units, side->event->unit != base->event->unit, "%s", label);
}

static Diff *add_diff(Diffs *diffs, DiffOptions *options, DiffKind kind, const DiffInput *inputs,
                      size_t count) {
    Diff *diff = allocate_zeroed(1, sizeof *diff);
    diff->options = options;
    diff->kind = kind;
    for (size_t i = 0; i < count; i++)
        VECTOR_PUSH(&diff->sides, (DiffSide){.input = inputs[i]});
    VECTOR_PUSH(diffs, diff);
    return diff;
}

bool diffs_build(Diffs *diffs, DiffOptions *options, DiffKind kind, const DiffInput *inputs,
                 size_t count, Notices *notices, Error *error) {
    bool profiles = kind == DIFF_PROFILES;
    if (profiles && !check_events_pair(inputs, count, error))
        return false;
    size_t events = profiles && !inputs[0].event ? inputs[0].dataset->profile->events.count : 1;
    for (size_t event = 0; event < events; event++) {
        Diff *diff = add_diff(diffs, options, kind, inputs, count);
        diff->grouping = diffs->items[0]->grouping;
        if (profiles)
            pair_names(diff);
        if ((event == 0 && !choose_keys(diff, notices, error)) ||
            (profiles && !pair_events(diff, event, error)))
            return false;
        for (size_t side = 0; side < count; side++)
            diff_weigh(diff, side);
        for (size_t side = 1; profiles && side < count; side++)
            find_renamed_module(diff, side);
        for (size_t side = 0; side < count; side++)
            report_oddities(diff, side, notices);
        diff_finish(diff);
    }
    diff_report_unused_filters(options, notices);
    return true;
}
