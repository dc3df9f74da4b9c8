#include "analyze/change/change.h"
#include "analyze/change/pairing.h"
#include "base/number.h"
#include "base/path.h"

static const NoticeKind stray_patch_notice = {
    .id = "patch-paths",
    .cause = "the diff's paths match no file of the coverage",
    .remedy = "set --root to the folder that the diff's paths start from, or use --path-map",
};

static const NoticeKind stray_baseline_notice = {
    .id = "baseline-paths",
    .cause = "the baseline's paths match no file of the coverage",
    .remedy = "map one to the other with --path-map",
};

typedef enum { NO_RECORD, NOT_HIT, HIT, STATE_COUNT } LineState;

/* Of a line that the patch leaves alone: [before][now]. */
static const ChangeCategory unchanged_categories[STATE_COUNT][STATE_COUNT] = {
    [NO_RECORD] = {CHANGE_NONE, CHANGE_UIC, CHANGE_GIC},
    [NOT_HIT] = {CHANGE_EUB, CHANGE_UBC, CHANGE_GBC},
    [HIT] = {CHANGE_ECB, CHANGE_LBC, CHANGE_CBC},
};

static LineState state_of(const LineCount *line) {
    return line->count > 0 ? HIT : NOT_HIT;
}

static void note_line(FileChange *file, uint32_t line, ChangeCategory category) {
    file->counts.of[category]++;
    if (category != CHANGE_CBC && category != CHANGE_UBC)
        VECTOR_PUSH(&file->lines, (ChangedLine){line, category});
}

static bool is_excluded(const FileCoverage *file, uint32_t line) {
    return file &&
           (line_ranges_contain(&file->excluded_ranges, line) || line_find(&file->excluded, line));
}

/* The baseline's surviving records under their current numbers. Deleted ones are counted. */
static void renumber_baseline(const FilePair *pair, FileChange *file, LineCounts *survivors) {
    survivors->count = 0;
    if (!pair->before)
        return;
    VECTOR_EACH (const LineCount, old, &pair->before->records.lines) {
        uint32_t line = patch_new_line(pair->patch, old->line);
        /* What the baseline hit only by luck is neither lost nor gained. */
        const LineCount *now = pair->now && line_find(&pair->before->unsteady, old->line)
                                   ? line_find(&pair->now->records.lines, line)
                                   : NULL;
        if (line == 0)
            file->counts.of[old->count > 0 ? CHANGE_DCB : CHANGE_DUB]++;
        else if (!is_excluded(pair->now, line))
            VECTOR_PUSH(survivors, (LineCount){.count = (now ? now : old)->count, .line = line});
    }
}

static void compare_lines(const LineCounts *before, const LineCounts *now, bool has_baseline,
                          FileChange *file) {
    for (size_t i = 0, j = 0; i < before->count || j < now->count;) {
        uint32_t old_line = i < before->count ? before->items[i].line : UINT32_MAX;
        uint32_t new_line = j < now->count ? now->items[j].line : UINT32_MAX;
        uint32_t line = LESSER(old_line, new_line);
        LineState was =
            i < before->count && old_line == line ? state_of(&before->items[i++]) : NO_RECORD;
        LineState is = j < now->count && new_line == line ? state_of(&now->items[j++]) : NO_RECORD;
        if (was == NO_RECORD && patch_adds(file->patch, line, line))
            note_line(file, line, is == HIT ? CHANGE_GNC : CHANGE_UNC);
        else if (has_baseline)
            note_line(file, line, unchanged_categories[was][is]);
    }
}

static void add_pair(Change *change, const FilePair *pair, LineCounts *scratch) {
    static const LineCounts no_lines;
    FileChange file = {.file = pair->now, .patch = pair->patch};
    renumber_baseline(pair, &file, scratch);
    if (pair->patch || change->has_baseline)
        compare_lines(scratch, pair->now ? &pair->now->records.lines : &no_lines,
                      change->has_baseline, &file);
    for (int i = 0; i < CHANGE_NONE; i++)
        change->counts.of[i] += file.counts.of[i];
    if (pair->now && (pair->patch || file.lines.count > 0))
        VECTOR_PUSH(&change->files, file);
    else
        VECTOR_FREE(&file.lines);
}

/* The file that a reader can best hold against a stray path: one of the same name, if any. */
static const Name *coverage_example(const Coverage *coverage, const Name *stray) {
    Str base_name = path_base_name(name_str(stray));
    VECTOR_EACH (const FileCoverage, file, &coverage->files)
        if (str_equal(path_base_name(name_str(file->path)), base_name))
            return file->path;
    return coverage->files.count > 0 ? coverage->files.items[0].path : NULL;
}

static PathMismatch mismatch_of(const ChangeInputs *inputs, const Name *stray,
                                const NoticeKind *notice) {
    if (!stray)
        return (PathMismatch){0};
    const Name *example = coverage_example(&inputs->current->coverage, stray);
    notices_add(inputs->notices, notice, 1, "it has %s, and the coverage has %s", stray->text,
                name_str(example).data);
    return (PathMismatch){stray, example};
}

void pairing_add_unmeasured(Pairing *pairing, const Name *path, const char *why) {
    Str name = name_str(path);
    path_is_within(name, pairing->inputs->root, &name);
    VECTOR_PUSH(&pairing->unmeasured, (Unmeasured){name, why});
}

static int compare_unmeasured(const void *a, const void *b) {
    return str_compare(((const Unmeasured *)a)->name, ((const Unmeasured *)b)->name);
}

Change change_measure(const ChangeInputs *inputs) {
    Pairing pairing = {.inputs = inputs};
    VECTOR_EACH (const FileCoverage, file, &inputs->current->coverage.files)
        VECTOR_PUSH(&pairing.pairs, (FilePair){.now = file});
    if (inputs->patch)
        pair_patch(&pairing);
    if (inputs->baseline)
        pair_baseline(&pairing);

    VECTOR_SORT(&pairing.unmeasured, compare_unmeasured);
    Change change = {
        .unmeasured = pairing.unmeasured,
        .has_patch = inputs->patch != NULL,
        .has_baseline = inputs->baseline != NULL,
        .patch_mismatch = mismatch_of(inputs, pairing.stray_patch_path, &stray_patch_notice),
        .baseline_mismatch =
            mismatch_of(inputs, pairing.stray_baseline_path, &stray_baseline_notice),
    };
    LineCounts scratch = {0};
    VECTOR_EACH (const FilePair, pair, &pairing.pairs)
        add_pair(&change, pair, &scratch);
    VECTOR_FREE(&scratch);
    VECTOR_FREE(&pairing.pairs);
    return change;
}

void change_free(Change *change) {
    VECTOR_EACH (FileChange, file, &change->files)
        VECTOR_FREE(&file->lines);
    VECTOR_FREE(&change->files);
    VECTOR_FREE(&change->unmeasured);
}
