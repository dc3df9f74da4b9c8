#include "merge/assemble.h"

#include "base/file.h"
#include "base/path.h"
#include "merge/cross_check.h"
#include "merge/exclusion.h"
#include "merge/option_checks.h"
#include "merge/source_fit.h"
#include "merge/test_code.h"

static const NoticeKind missing_source = {
    "missing-source", "source files were not found, so their text and markers are unknown",
    "name their folder with --source-dir, or rewrite their paths with --path-map OLD=NEW",
    NOTICE_ODD};
/* The same where the text is not shown. */
static const NoticeKind missing_markers = {
    "missing-source", "source files were not found, so any exclusion markers in them do not apply",
    "name their folder with --source-dir, or rewrite their paths with --path-map OLD=NEW",
    NOTICE_EXPECTED};
static const NoticeKind changed_source = {
    "changed-source",
    "source files do not fit their counts, so lines, markers and gaps may be misplaced",
    "build and test again, or check out the revision that was measured", NOTICE_FAILS_GATES};
static const NoticeKind unreadable_source = {
    "unreadable-source", "source files could not be read, so their text and markers are unknown",
    "check their permissions and size", NOTICE_ODD};
static const NoticeKind ambiguous_source = {
    "ambiguous-source", "paths fit a source file in more than one way, so none was picked",
    "say which with --path-map OLD=NEW", NOTICE_ODD};
static const NoticeKind source_by_suffix = {
    "source-by-suffix", "source files were found by the end of their path",
    "if that is wrong, use --path-map OLD=NEW", NOTICE_EXPECTED};
static const NoticeKind confined_source = {
    "confined-source",
    "source files lie outside the root and the source folders, and were not read",
    "add their folder with --source-dir", NOTICE_EXPECTED};
static const NoticeKind withheld_source = {
    "withheld-source",
    "files may be private, so their text is not shown; their counts and markers still apply",
    "if they are sources, name their folder with --source-dir; a file that has no source suffix "
    "must lie under the root and be tracked by git",
    NOTICE_EXPECTED};
static const NoticeKind system_headers = {"system-headers", "system headers were left out", NULL,
                                          NOTICE_EXPECTED | NOTICE_UNPRINTED};

/* The placements of one file of the coverage. */
typedef struct {
    const Placement *placements;
    size_t count;
    size_t file;
    size_t weight;
} FileTask;

typedef struct {
    SourceText source;
    LineMarks marks;
} Scratch;

typedef struct {
    const Assembly *assembly;
    Dataset *dataset;
    VECTOR(FileTask) tasks;
    MarkerRules markers;
    Regex *excluded_functions;
    unsigned origins; /* of all files */
    Scratch *scratch;
} Assembler;

static FileCoverage new_file(const Assembly *assembly, const Name *path) {
    FileCoverage file = {
        .path = path, .name = name_str(path), .sources = source_finder_provider(assembly->finder)};
    path_is_within(name_str(path), name_str(assembly->root), &file.name);
    return file;
}

/* Whether the file can be read; says why not. */
static bool report_placement(const Assembly *assembly, const ResolvedPath *resolved) {
    const char *given = resolved->given->text;
    if (resolved->outcome == PATH_AMBIGUOUS || resolved->outcome == PATH_MISSING) {
        if (resolved->outcome == PATH_AMBIGUOUS)
            notices_add(assembly->notices, &ambiguous_source, 1, "%s", given);
        return false;
    }
    if (resolved->outcome == PATH_BY_SUFFIX)
        notices_add(assembly->notices, &source_by_suffix, 1, "%s is %s", given,
                    resolved->path->text);
    return true;
}

static void read_text(Assembler *assembler, FileCoverage *file, Scratch *scratch) {
    Notices *notices = assembler->assembly->notices;
    file->source_size = scratch->source.bytes.size;
    source_index(&scratch->source);
    uint32_t misfit = source_misfit(file, &scratch->source);
    if (misfit != 0 && !notices_allowed(notices, &changed_source)) {
        notices_add(notices, &changed_source, 1, "%s:%u", file->name.data, misfit);
        file->doubt = "The source has changed since these counts were recorded, so they may stand "
                      "beside the wrong lines.";
    }
    markers_scan(&assembler->markers, &scratch->source, file, notices, &scratch->marks);
}

static void read_marks(Assembler *assembler, FileCoverage *file, Scratch *scratch) {
    const Assembly *assembly = assembler->assembly;
    scratch->marks.count = 0;
    Error why;
    if (!file->has_source) {
        bool matters =
            assembly->needs_sources || assembler->markers.lines || assembler->markers.branches;
        notices_add(assembly->notices, matters ? &missing_source : &missing_markers,
                    matters ||
                        (assembler->markers.markers && !is_system_header(name_str(file->path))),
                    "%s", file->path->text);
        return;
    }
    SourceAccess access = source_access(assembly->finder, file->path);
    file->has_source = access == SOURCE_SHOWN;
    notices_add(assembly->notices, access == SOURCE_CONFINED ? &confined_source : &withheld_source,
                !file->has_source, "%s", file->path->text);
    if (access == SOURCE_CONFINED || !marker_rules_need_source(&assembler->markers))
        return;
    if (source_read(assembly->finder, file->path, &scratch->source.bytes, &why)) {
        read_text(assembler, file, scratch);
    } else {
        file->has_source = false;
        notices_add(assembly->notices, &unreadable_source, 1, "%s", why.message);
    }
}

/* Reports without branches say nothing about those in the notes beside them. */
static void settle_branches(const Assembler *assembler, const FileSum *sum, FileCoverage *file) {
    unsigned origins =
        sum->origins & FROM_REPORT ? sum->origins : sum->origins | assembler->origins;
    bool measured =
        !(origins & FROM_REPORT) || origins & (FROM_COUNTERS | FROM_REPORT_WITH_BRANCHES);
    if (!measured) {
        file->records.branches.count = 0;
        VECTOR_EACH (TestRecords, test, &file->tests)
            test->records.branches.count = 0;
    }
    file->has_branch_data =
        !assembler->assembly->filter->no_branches &&
        (sum->origins & FROM_NOTES ? measured
                                   : (assembler->origins & FROM_REPORT_WITH_BRANCHES) != 0);
}

static bool finish_file(void *context, size_t index, unsigned worker, Error *error) {
    (void)error;
    Assembler *assembler = context;
    const Assembly *assembly = assembler->assembly;
    const FileTask *task = &assembler->tasks.items[index];
    FileCoverage *file = &assembler->dataset->coverage.files.items[task->file];
    FileSum *sum = task->placements[0].sum;
    for (size_t i = 0; i < task->count; i++) {
        file->has_source |= report_placement(assembly, &task->placements[i].resolved);
        if (i > 0)
            file_sum_absorb(sum, task->placements[i].sum);
    }
    file_sum_finish(sum, file);
    cross_check(sum, file, assembly->notices);
    settle_branches(assembler, sum, file);
    if (sum->origins & FROM_STALE_COUNTERS)
        file->doubt = "Some of this file's counters are from another build and were not used, so "
                      "code that ran may read as uncovered.";
    Scratch *scratch = &assembler->scratch[worker];
    read_marks(assembler, file, scratch);
    test_code_find(assembly, file, &scratch->source, &scratch->marks);
    ExclusionRules rules = {assembly->filter, assembler->excluded_functions, assembly->notices};
    exclusion_apply(&rules, &scratch->marks, file);
    VECTOR_ZEROED(&file->display_names, file->records.functions.count);
    return true;
}

static void plan_file(Assembler *assembler, const Placement *group, size_t count) {
    const Assembly *assembly = assembler->assembly;
    Dataset *dataset = assembler->dataset;
    const Name *path = group->resolved.path;
    const char *reason = NULL;
    size_t weight = 0;
    for (size_t i = 0; i < count; i++) {
        const Records *records = &group[i].sum->total.records;
        weight += records->lines.count + records->branches.count + records->conditions.count +
                  records->regions.count + records->functions.count * 8;
        reason = reason ? reason : group[i].sum->omitted;
        assembler->origins |= group[i].sum->origins;
    }
    TextList aliases = placements_aliases(assembly, group, count);
    if (weight > 0)
        reason = filter_rejects_path(assembly->filter, name_str(assembly->root), name_str(path),
                                     &aliases);
    else if (is_system_header(name_str(path)))
        notices_add(assembly->notices, &system_headers, 1, "%s", path->text);
    VECTOR_FREE(&aliases);
    if (reason != NULL) {
        VECTOR_PUSH(&dataset->omitted, (OmittedFile){path, reason});
        return;
    }
    VECTOR_PUSH(&assembler->tasks, (FileTask){group, count, dataset->coverage.files.count, weight});
    VECTOR_PUSH(&dataset->coverage.files, new_file(assembly, path));
}

static int heaviest_first(const void *a, const void *b) {
    return ORDER_OF(((const FileTask *)b)->weight, ((const FileTask *)a)->weight);
}

typedef struct {
    const Assembly *assembly;
    Coverage *coverage;
    Map known; /* paths that inputs mention or that were added */
    bool *glob_used;
} SourceSearch;

static void consider_source(void *context, Str path) {
    SourceSearch *search = context;
    const Assembly *assembly = search->assembly;
    const FilterOptions *filter = assembly->filter;
    bool wanted = false;
    for (size_t i = 0; i < filter->all_sources.count; i++)
        if (filter_glob_matches(filter, filter->all_sources.items[i], name_str(assembly->root),
                                path))
            wanted = search->glob_used[i] = true;
    if (!wanted || !filter_keeps_path(filter, name_str(assembly->root), path) ||
        !is_regular_file(path.data))
        return;
    FileCoverage file = new_file(assembly, name_intern(assembly->names, path));
    file.has_source = source_access(assembly->finder, file.path) == SOURCE_SHOWN;
    if (map_get(&search->known, name_key(file.path)) == MAP_ABSENT)
        VECTOR_PUSH(&search->coverage->files, file);
}

static int order_files(const void *a, const void *b) {
    return name_compare(((const FileCoverage *)a)->path, ((const FileCoverage *)b)->path);
}

static bool add_unmentioned_sources(const Assembly *assembly, const Placements *placements,
                                    Coverage *coverage, Error *error) {
    const TextList *globs = &assembly->filter->all_sources;
    if (globs->count == 0)
        return true;
    SourceSearch search = {assembly, coverage, {0}, allocate_zeroed(globs->count, sizeof(bool))};
    VECTOR_EACH (const Placement, placement, placements)
        map_set(&search.known, name_key(placement->resolved.path), 0);
    FolderVisitor visitor = {.file = consider_source, .context = &search};
    bool ok = folder_walk(assembly->root->text, &visitor, error);
    for (size_t i = 0; i < globs->count; i++)
        notices_add(assembly->notices, &unused_pattern_notice, !search.glob_used[i],
                    "--all-sources '%s'", globs->items[i]);
    VECTOR_SORT(&coverage->files, order_files);
    map_free(&search.known);
    free(search.glob_used);
    return ok;
}

static int order_names(const void *a, const void *b) {
    return name_compare(*(const Name *const *)a, *(const Name *const *)b);
}

static void index_coverage(Coverage *coverage, const Placements *placements,
                           const CoverageSum *sum) {
    for (size_t i = 0; i < coverage->files.count; i++)
        map_set(&coverage->by_path, name_key(coverage->files.items[i].path), i);
    VECTOR_EACH (const Placement, placement, placements) {
        size_t file = map_get(&coverage->by_path, name_key(placement->resolved.path));
        if (file != MAP_ABSENT) {
            map_index(&coverage->by_path, name_key(placement->sum->path), file);
            map_index(&coverage->by_path, name_key(placement->resolved.given), file);
        }
    }
    VECTOR_APPEND(&coverage->tests, sum->tests.items, sum->tests.count);
    VECTOR_SORT(&coverage->tests, order_names);
}

static bool finish_files(Assembler *assembler, const Placements *placements, Error *error) {
    const Assembly *assembly = assembler->assembly;
    for (size_t first = 0, end; first < placements->count; first = end) {
        end = placements_group_end(placements, first);
        plan_file(assembler, &placements->items[first], end - first);
    }
    VECTOR_SORT(&assembler->tasks, heaviest_first);
    assembler->scratch = allocate_zeroed(assembly->workers.jobs, sizeof(Scratch));
    bool ok = parallel_for(assembly->workers, "merging", assembler->tasks.count, finish_file,
                           assembler, error);
    for (unsigned i = 0; i < assembly->workers.jobs; i++) {
        source_free(&assembler->scratch[i].source);
        VECTOR_FREE(&assembler->scratch[i].marks);
    }
    free(assembler->scratch);
    VECTOR_FREE(&assembler->tasks);
    return ok;
}

bool coverage_assemble(const Assembly *assembly, CoverageSum *sum, Dataset *dataset, Error *error) {
    if (sum->files.count == 0)
        return true;
    const FilterOptions *filter = assembly->filter;
    Assembler assembler = {.assembly = assembly, .dataset = dataset};
    Placements placements = placements_find(assembly, sum);
    bool ok = marker_rules_compile(&assembler.markers, filter, assembly->notices, error) &&
              regex_compile_any(&filter->exclude_functions, assembly->notices,
                                &assembler.excluded_functions, error) &&
              finish_files(&assembler, &placements, error) &&
              add_unmentioned_sources(assembly, &placements, &dataset->coverage, error);
    index_coverage(&dataset->coverage, &placements, sum);
    check_root(assembly, &dataset->coverage);
    check_globs_are_used(assembly, &placements);
    check_regex_is_used(assembly, assembler.excluded_functions, "--exclude-functions");
    check_regex_is_used(assembly, assembler.markers.lines, "--exclude-lines");
    check_regex_is_used(assembly, assembler.markers.branches, "--exclude-branches");
    marker_rules_free(&assembler.markers);
    regex_free(assembler.excluded_functions);
    VECTOR_FREE(&placements);
    return ok;
}
