#include "analyze/change/unmeasured.h"

#include "base/limits.h"
#include "base/number.h"

static const NoticeKind no_data = {
    "patch-unmeasured", "the change adds statements to source files that have no coverage data",
    "build them with coverage, or leave them out with --exclude",
    NOTICE_EXPECTED | NOTICE_FAILS_PATCH_GATES};
static const NoticeKind not_compiled = {"patch-not-built",
                                        "changed source files were edited after they were compiled",
                                        "build and test again", NOTICE_FAILS_GATES};
static const NoticeKind untracked = {
    "since-untracked",
    "measured source files are unknown to git, so they are no part of the change",
    "if they are new, run git add -N on them; if generated, list them in .gitignore",
    NOTICE_EXPECTED | NOTICE_FAILS_PATCH_GATES};
static const NoticeKind unused_function = {
    "patch-unused-function",
    "the change adds to functions that have no counts, as an inline function or a template has "
    "none until something uses it; --fail-under-patch takes those statements as uncovered",
    "call them from a test, or mark them with LCOV_EXCL_START and LCOV_EXCL_STOP", NOTICE_EXPECTED};
static const NoticeKind vanished = {
    "lost-source", "source files that the baseline covered have no data now",
    "add the input that held them, or leave them out with --exclude",
    NOTICE_EXPECTED | NOTICE_FAILS_GATES};
static const NoticeKind not_in_baseline = {
    "baseline-lacks-source",
    "the baseline has no data for source files that existed then, so what they lost is unknown",
    "give the whole baseline, made with the same build options and filters",
    NOTICE_EXPECTED | NOTICE_FAILS_LOST_GATES};
static const NoticeKind taken_as_new = {
    "no-baseline-hits",
    "source files that the baseline lacks or never ran are taken to have lost nothing",
    "if they did run then, give the whole baseline; --since or --patch says which files are new",
    NOTICE_EXPECTED};
static const NoticeKind idle_baseline = {
    "baseline-never-ran", "the baseline covers no line at all, so nothing can be lost",
    "run the old version's tests, and keep its counters",
    NOTICE_EXPECTED | NOTICE_FAILS_LOST_GATES};

static void raise_notice(const Pairing *pairing, const NoticeKind *kind, Str name, uint32_t line) {
    notices_add(pairing->inputs->notices, kind, 1, "%.*s%s%.0u", STR_SHOWN(name), line ? ":" : "",
                line);
}

/* Whether any file in its language has an arm. Rust has none unless a nightly compiler is asked. */
static bool language_has_branches(const Coverage *coverage, Str name) {
    LanguageId language = GREATER(language_of(name)->id, LANGUAGE_CXX);
    VECTOR_EACH (const FileCoverage, file, &coverage->files)
        if (file->records.branches.count > 0 &&
            GREATER(language_of(file->name)->id, LANGUAGE_CXX) == language)
            return true;
    return false;
}

static void check_added_code(const Pairing *pairing, const FilePair *pair,
                             const ChangedSource *source, const FileChange *file, Change *change) {
    const ChangeInputs *inputs = pairing->inputs;
    if (pair->expects_data && source->adds_statements) {
        raise_notice(pairing, &no_data, file->name, 0);
        VECTOR_PUSH(&change->unmeasured,
                    (Unmeasured){file->name, "changed, but no input has data for it", 0});
    }
    if (!pair->now)
        return;
    if (source->adds_statements && inputs->tree.is_edited(inputs->tree.context, pair->now)) {
        raise_notice(pairing, &not_compiled, file->name, 0);
        VECTOR_PUSH(&change->unmeasured,
                    (Unmeasured){file->name, "edited after it was compiled", 0});
    } else if (!notices_allowed(inputs->notices, &unused_function)) {
        change->unused_lines += source->added_unused_count;
        VECTOR_EACH (const uint32_t, line, &source->added_unused) {
            raise_notice(pairing, &unused_function, file->name, *line);
            VECTOR_PUSH(&change->unmeasured,
                        (Unmeasured){file->name, "added to a function that has no counts", *line});
        }
    }
    if (change->without_branches.size == 0 &&
        change_patch_tally(&file->counts[METRIC_LINES]).found > 0 &&
        (!pair->now->has_branch_data ||
         (source->adds_decision && !language_has_branches(&inputs->current->coverage, file->name))))
        change->without_branches = file->name;
}

static bool is_header(Str name) {
    return language_of(name)->id == LANGUAGE_CXX && path_is_header(name);
}

/* A header has no data once nothing uses it, and its lines are then lost. Any other file that is
 * still there means that a part of the data is missing. */
static void check_vanished(const Pairing *pairing, const FilePair *pair,
                           const ChangedSource *source, const FileChange *file, Change *change) {
    /* If the others are here and it is not, it was deleted or generated. */
    if (!source->has_text && pairing->has_sources)
        return;
    bool was_read = source->has_text && language_of(file->name)->id <= LANGUAGE_CXX;
    VECTOR_EACH (const ChangedPoint, point, &file->points[METRIC_LINES]) {
        if (point->category != (was_read ? CHANGE_LBC : CHANGE_ECB))
            continue;
        if (!was_read || !is_header(file->name))
            raise_notice(pairing, &vanished, file->name, point->line);
        if (!pair->expects_data || !source->adds_statements)
            VECTOR_PUSH(
                &change->unmeasured,
                (Unmeasured){file->name, "the baseline covered it, and it has no data now", 0});
        return;
    }
}

/* A header has data only once something uses its code, tests come and go, and lcov leaves out what
 * never ran. */
static void check_baseline_has(const Pairing *pairing, const FileChange *file, bool in_baseline) {
    const TreeFacts *tree = &pairing->inputs->tree;
    const ChangeCounts *lines = &file->counts[METRIC_LINES];
    bool never_ran = lines->of[CHANGE_GBC] > 0 && change_baseline_tally(lines).hit == 0;
    ChangeCategory unknown = in_baseline ? CHANGE_UBC : CHANGE_UIC;
    if ((!in_baseline || never_ran) &&
        lines->of[unknown] + file->counts[METRIC_BRANCHES].of[unknown] > 0 &&
        !is_header(file->name) && !pairing->stray_baseline_path &&
        !tree->is_test(tree->context, name_str(file->path)))
        raise_notice(pairing,
                     pairing->inputs->patch && !in_baseline && lines->of[CHANGE_GIC] > 0
                         ? &not_in_baseline
                         : &taken_as_new,
                     file->name, 0);
}

void unmeasured_check_file(const Pairing *pairing, const FilePair *pair,
                           const ChangedSource *source, const FileChange *file, Change *change) {
    if (source && pair->patch)
        check_added_code(pairing, pair, source, file, change);
    if (source && pair->before && !pair->now)
        check_vanished(pairing, pair, source, file, change);
    if (pair->now)
        check_baseline_has(pairing, file, pair->before != NULL);
}

static void check_unseen(const Pairing *pairing, const UnseenFile *file, ChangedSource *source,
                         Change *change) {
    const Dataset *current = pairing->inputs->current;
    Str name = pairing_name(pairing, file->path);
    if (coverage_find(&current->coverage, file->path)) {
        raise_notice(pairing, &untracked, name, 0);
    } else {
        FilePatch whole = {.edits = {&(Edit){.new_line = 1, .added = LIMIT_LINE_NUMBER}, 1, 1}};
        changed_source_read(source, &current->sources,
                            &(FilePair){.patch = &whole, .path = file->path});
        if (!source->adds_statements)
            return;
    }
    VECTOR_PUSH(&change->unmeasured,
                (Unmeasured){name,
                             file->tracked ? "changed, but git is told not to look at it"
                                           : "untracked, so git shows none of its lines",
                             0});
}

static int compare_unmeasured(const void *left, const void *right) {
    const Unmeasured *a = left, *b = right;
    return str_equal(a->name, b->name) ? ORDER_OF(a->line, b->line) : str_compare(a->name, b->name);
}

void unmeasured_finish(const Pairing *pairing, ChangedSource *scratch, Change *change) {
    VECTOR_EACH (const UnseenFile, file, &pairing->unseen)
        check_unseen(pairing, file, scratch, change);
    VECTOR_SORT(&change->unmeasured, compare_unmeasured);
    const Dataset *baseline = pairing->inputs->baseline;
    if (baseline && change_baseline_tally(&change->counts[METRIC_LINES]).hit == 0 &&
        totals_of_coverage(&baseline->coverage, false).of[METRIC_LINES].hit == 0)
        notices_add(pairing->inputs->notices, &idle_baseline, 1, "%s",
                    baseline->inputs.items[0].path->text);
}
