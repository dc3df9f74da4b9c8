#include "cli/steps/comparison.h"

#include "base/file.h"
#include "cli/command.h"
#include "cli/steps/gates.h"
#include "merge/source_finder.h"
#include "model/instr_profile.h"
#include "read/formats.h"
#include "read/git.h"
#include "read/patch/patch_reader.h"

static const NoticeKind newer_source = {
    "newer-source",
    "source files are newer than their build, so the gates may be judging an earlier version",
    "build and test again", NOTICE_EXPECTED};

static bool has_patch(const Arguments *arguments) {
    return option_given(arguments, OPT_PATCH) || option_given(arguments, OPT_SINCE);
}

static size_t count_standard_input(const TextList *paths) {
    size_t count = 0;
    for (size_t i = 0; i < paths->count; i++)
        count += strcmp(paths->items[i], "-") == 0;
    return count;
}

Status comparison_check_usage(Run *run) {
    const Arguments *arguments = run->arguments;
    const char *revision = option_text(arguments, OPT_SINCE, NULL);
    if (revision && option_given(arguments, OPT_PATCH))
        return run_usage(run, "give either --patch or --since, not both");
    if (arguments->values[OPT_PATCH].count > 1)
        return run_usage(run, "--patch takes one diff; join the files, or diff the whole change");
    if (revision && (revision[0] == '-' || revision[0] == '\0'))
        return run_usage(run, "--since takes a git revision, not '%s'", revision);
    if (option_is(arguments, OPT_BY, "change") && !has_patch(arguments) &&
        !option_given(arguments, OPT_BASELINE))
        return run_usage(run, "--by change needs --patch, --since or --baseline");
    size_t readers = count_standard_input(&arguments->values[OPT_PATCH]) +
                     count_standard_input(&arguments->values[OPT_BASELINE]);
    if (readers > 0 && readers + count_standard_input(&arguments->inputs) > 1)
        return run_usage(run,
                         "only one of the inputs, --patch and --baseline can be standard input");
    return gates_check_usage(run);
}

static bool read_patch_file(Run *run, const char *path, Patch *patch) {
    Input *input = input_open(path, &run->error);
    if (!input)
        return false;
    return input_finish(input, patch_read(input, run->names, run->notices, patch, &run->error),
                        &run->error);
}

static bool load_patch(Run *run, Patch *patch, ChangeInputs *inputs) {
    const char *revision = option_text(run->arguments, OPT_SINCE, NULL);
    inputs->patch = patch;
    if (!revision)
        return read_patch_file(run, option_text(run->arguments, OPT_PATCH, NULL), patch);
    Repository repository = {.remedy = "install git, or give the diff with --patch",
                             .names = run->names,
                             .notices = run->notices};
    if (!git_open(&repository, run->root, &run->error))
        return false;
    inputs->patch_folder = name_str(repository.top);
    return git_read_change(&repository, revision, &inputs->current->coverage, patch, &run->error);
}

/* Today's source text says nothing about old line numbers, and path filters nothing about another
 * checkout, so both are applied once the files have been paired. */
static LoadPlan baseline_plan(const LoadPlan *current) {
    LoadPlan plan = *current;
    plan.filter = (FilterOptions){.no_markers = true,
                                  .exclude_functions = current->filter.exclude_functions,
                                  .no_exception_branches = current->filter.no_exception_branches,
                                  .substitutions = current->filter.substitutions,
                                  .paths_as_given = current->filter.paths_as_given};
    plan.read.graphs = false;
    plan.read.earlier_build = true;
    plan.read.notes_dirs = (TextList){0};
    plan.tests = TESTS_IGNORED;
    plan.input_format = NULL;
    plan.needs_sources = false;
    return plan;
}

/* Only a report compares samples: with the current ones, or else with the current coverage. */
static void notice_unused(Run *run, const Dataset *baseline, const Dataset *current) {
    static const NoticeKind unused_baseline = {
        "unused-baseline",
        "the baseline holds counters, or samples that have nothing to be compared with; they are "
        "ignored",
        "compare counters and samples with `covlap diff`, or give a report samples on both sides",
        NOTICE_ODD};
    bool compares_samples = run->arguments->command->bit & IN_REPORT &&
                            (current->profile || baseline->coverage.files.count == 0);
    if (baseline->counters)
        notices_add(run->notices, &unused_baseline, 1, "its counters");
    if (baseline->profile && !compares_samples)
        notices_add(run->notices, &unused_baseline, 1, "its samples");
}

static bool load_baseline(Run *run, const LoadPlan *current, Dataset *baseline,
                          ChangeInputs *inputs) {
    const TextList *paths = &run->arguments->values[OPT_BASELINE];
    LoadPlan plan = baseline_plan(current);
    Notices *notices = run->notices;
    run->notices = notices_new_like(notices);
    bool ok = load_dataset(run, &plan, paths->items, paths->count, baseline);
    notices_absorb_baseline(notices, run->notices);
    notices_free(run->notices);
    run->notices = notices;
    if (!ok)
        return false;
    if (baseline->coverage.files.count > 0)
        inputs->baseline = baseline;
    else if (gates_need_baseline(run) || !(run->arguments->command->bit & IN_REPORT))
        return FAIL(&run->error, "the baseline %s holds no coverage", paths->items[0]);
    notice_unused(run, baseline, inputs->current);
    return true;
}

typedef struct {
    const Run *run;
    const FilterOptions *filter;
    SourceAges ages;
} Tree;

static bool keeps_path(void *context, Str path) {
    const Tree *tree = context;
    return filter_keeps_path(tree->filter, name_str(tree->run->root), path);
}

static bool is_test_file(void *context, Str path) {
    const Tree *tree = context;
    return filter_is_test_file(tree->filter, name_str(tree->run->root), path);
}

static bool is_edited(void *context, const FileCoverage *file) {
    Tree *tree = context;
    return source_is_edited(&tree->ages, file);
}

/* Without a diff nothing says whether code changed, or only a comment or the file's time. */
static void notice_newer_sources(Run *run, Tree *tree) {
    VECTOR_EACH (const FileCoverage, file, &tree->ages.coverage->files)
        notices_add(run->notices, &newer_source, is_edited(tree, file), "%.*s",
                    STR_SHOWN(file->name));
}

/* 0 if there is none. */
static uint64_t last_stored_test_time(const Dataset *dataset) {
    uint64_t last = 0;
    VECTOR_EACH (const InputNote, input, &dataset->inputs)
        if (input->format == test_data_format.name) {
            uint64_t stored = file_modified(input->path->text);
            last = GREATER(last, stored);
        }
    return last;
}

static const NoticeKind unused_counters = {
    .id = "unused-llvm-counters",
    .cause = "LLVM counters have no lines by themselves, so they are left out",
    .remedy = "name the instrumented program with --binary",
    .flags = NOTICE_FAILS_GATES,
};

/* Without their program, LLVM's counters can only be compared with a baseline's. */
static bool check_llvm_counters(Run *run, const Dataset *dataset, const Dataset *baseline) {
    if (!dataset->instrumented || baseline->instrumented)
        return true;
    if (dataset->coverage.files.count == 0 && !dataset->profile && !dataset->counters)
        return load_require_coverage(run, dataset);
    notices_add(run->notices, &unused_counters, 1, "%zu functions",
                dataset->instrumented->functions.count);
    return true;
}

bool comparison_load(Run *run, const LoadPlan *plan, const Dataset *current,
                     Comparison *comparison) {
    bool checks_ages = has_patch(run->arguments) || gates_are_given(run);
    Tree tree = {run,
                 &plan->filter,
                 {run->finder, &current->coverage,
                  .fingerprinted = checks_ages ? last_stored_test_time(current) : 0}};
    if (checks_ages && !has_patch(run->arguments))
        notice_newer_sources(run, &tree);
    ChangeInputs inputs = {.current = current,
                           .root = name_str(run->root),
                           .patch_folder = name_str(run->root),
                           .fold_instances = option_given(run->arguments, OPT_FOLD_INSTANCES),
                           .tree = {keeps_path, is_test_file, is_edited, &tree},
                           .names = run->names,
                           .notices = run->notices};
    if (has_patch(run->arguments) && !load_patch(run, &comparison->patch, &inputs))
        return false;
    if (option_given(run->arguments, OPT_BASELINE) &&
        !load_baseline(run, plan, &comparison->baseline, &inputs))
        return false;
    if (!check_llvm_counters(run, current, &comparison->baseline))
        return false;
    if (!inputs.patch && !inputs.baseline)
        return true;
    if (!load_require_coverage(run, current))
        return false;
    Change change = change_measure(&inputs);
    comparison->change = duplicate(&change, 1, sizeof change);
    return run_check_strict(run);
}

void comparison_free(Comparison *comparison) {
    if (comparison->change)
        change_free(comparison->change);
    free(comparison->change);
    patch_free(&comparison->patch);
    dataset_free(&comparison->baseline);
}
