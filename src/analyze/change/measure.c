#include "analyze/change/categories.h"
#include "analyze/change/unmeasured.h"
#include "base/number.h"
#include "base/path.h"

static const NoticeKind stray_patch_notice = {
    .id = "patch-paths",
    .cause = "the diff's paths match no file of the coverage",
    .remedy = "set --root to the folder that the diff's paths start from, or use --path-map",
    .flags = NOTICE_FAILS_CHANGE_GATES,
};

static const NoticeKind stray_baseline_notice = {
    .id = "baseline-paths",
    .cause = "the baseline's paths match no file of the coverage",
    .remedy = "map one to the other with --path-map",
    .flags = NOTICE_FAILS_LOST_GATES,
};

typedef struct {
    Pairing pairing;
    Categoriser categoriser;
    ChangedSource source;
    Change change;
} Measurer;

static void free_points(FileChange *file) {
    for (Metric metric = 0; metric <= METRIC_BRANCHES; metric++)
        VECTOR_FREE(&file->points[metric]);
}

static void categorise_file(Measurer *measurer, bool with_source, FileChange *file) {
    measurer->categoriser.source = with_source ? &measurer->source : NULL;
    for (Metric metric = 0; metric <= METRIC_BRANCHES; metric++) {
        file->points[metric].count = 0;
        file->counts[metric] = (ChangeCounts){0};
        categorise(&measurer->categoriser, metric, measurer->change.compared[metric], file);
    }
}

static void add_pair(Measurer *measurer, const FilePair *pair) {
    const ChangeInputs *inputs = measurer->pairing.inputs;
    Change *change = &measurer->change;
    FileChange file = {.path = pair->path,
                       .name = pairing_name(&measurer->pairing, pair->path),
                       .file = pair->now,
                       .patch = pair->patch};
    measurer->categoriser.pair = pair;
    const Coverage *steady = pair->before ? inputs->baseline->steady : NULL;
    measurer->categoriser.steady = steady ? coverage_find(steady, pair->before->path) : NULL;
    /* Most files are as they were, and need not be read. */
    if (!pair->patch || !pair->path)
        categorise_file(measurer, false, &file);
    bool with_source = pair->path && (pair->patch ? pair->now || pair->before || pair->expects_data
                                                  : file.counts[METRIC_LINES].of[CHANGE_ECB] > 0);
    if (with_source) {
        changed_source_read(&measurer->source, &inputs->current->sources, pair);
        categorise_file(measurer, true, &file);
    }
    unmeasured_check_file(&measurer->pairing, pair, with_source ? &measurer->source : NULL, &file,
                          change);
    bool differs = pair->patch != NULL;
    for (Metric metric = 0; metric <= METRIC_BRANCHES; metric++) {
        differs |= file.points[metric].count > 0;
        for (int i = 0; i < CHANGE_NONE; i++)
            change->counts[metric].of[i] += file.counts[metric].of[i];
    }
    if (pair->now ? differs : change_file_regressions(&file) > 0)
        VECTOR_PUSH(&change->files, file);
    else
        free_points(&file);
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

Str pairing_name(const Pairing *pairing, const Name *path) {
    Str name = name_str(path);
    path_is_within(name, pairing->inputs->root, &name);
    return name;
}

static void pair_files(Pairing *pairing) {
    const ChangeInputs *inputs = pairing->inputs;
    VECTOR_EACH (const FileCoverage, file, &inputs->current->coverage.files) {
        VECTOR_PUSH(&pairing->pairs, (FilePair){.now = file, .path = file->path});
        pairing->measures_tests |= is_test_code(file, 0);
        pairing->has_sources |= file->has_source && !is_system_header(name_str(file->path));
    }
    if (inputs->patch)
        pair_patch(pairing);
    if (inputs->baseline)
        pair_baseline(pairing);
}

/* Rust's compiler records branches only if a nightly one is asked to. */
static bool measures_branches(const FileCoverage *file) {
    return file->has_branch_data &&
           (file->records.branches.count > 0 || language_of(file->name)->id != LANGUAGE_RUST);
}

static bool measures(const Coverage *coverage, Metric metric) {
    VECTOR_EACH (const FileCoverage, file, &coverage->files)
        if (metric == METRIC_LINES ||
            (metric == METRIC_FUNCTIONS ? file->records.functions.count > 0
                                        : measures_branches(file)))
            return true;
    return false;
}

static int compare_files(const void *a, const void *b) {
    return name_compare(((const FileChange *)a)->path, ((const FileChange *)b)->path);
}

Change change_measure(const ChangeInputs *inputs) {
    Measurer measurer = {.pairing.inputs = inputs,
                         .categoriser.fold_instances = inputs->fold_instances};
    Pairing *pairing = &measurer.pairing;
    pair_files(pairing);
    Change *change = &measurer.change;
    *change = (Change){
        .has_patch = inputs->patch != NULL,
        .has_baseline = inputs->baseline != NULL,
        .patch_mismatch = mismatch_of(inputs, pairing->stray_patch_path, &stray_patch_notice),
        .baseline_mismatch =
            mismatch_of(inputs, pairing->stray_baseline_path, &stray_baseline_notice),
    };
    for (Metric metric = 0; metric <= METRIC_BRANCHES; metric++) {
        change->measured[metric] = measures(&inputs->current->coverage, metric);
        change->compared[metric] = change->measured[metric] && inputs->baseline &&
                                   measures(&inputs->baseline->coverage, metric);
    }
    if (inputs->baseline)
        change->current = totals_of_coverage(&inputs->current->coverage, false);
    VECTOR_EACH (const FilePair, pair, &pairing->pairs)
        if (pair->patch || inputs->baseline)
            add_pair(&measurer, pair);
    VECTOR_SORT(&change->files, compare_files);
    unmeasured_finish(pairing, &measurer.source, change);
    changed_source_free(&measurer.source);
    VECTOR_FREE(&measurer.categoriser.before);
    VECTOR_FREE(&measurer.categoriser.now);
    VECTOR_FREE(&pairing->pairs);
    VECTOR_FREE(&pairing->unseen);
    return *change;
}

void change_free(Change *change) {
    VECTOR_EACH (FileChange, file, &change->files)
        free_points(file);
    VECTOR_FREE(&change->files);
    VECTOR_FREE(&change->unmeasured);
}
