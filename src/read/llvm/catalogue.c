#include "read/llvm/catalogue.h"

#include "read/llvm/selection.h"

static const NoticeKind no_program = {
    "profile-without-program",
    "LLVM profiles were written by a program that was not found; their counts are not used",
    "name the program or its folder with --binary, or delete profiles of earlier builds",
    NOTICE_FAILS_GATES};
static const NoticeKind other_build = {
    "profile-of-another-build",
    "LLVM profiles are from another build of their program; those counts are not used",
    "delete the profiles and run the tests again", NOTICE_FAILS_GATES};
static const NoticeKind shared_counters = {
    "shared-counters",
    "a .profdata has one set of counters for different functions of one name, such as two "
    "programs' main or the forms of an #ifdef; they may be shown as run where they were not",
    "give the .profraw files in its place, which say which program wrote them", NOTICE_FAILS_GATES};

typedef struct {
    Catalogue *catalogue;
    LlvmPrograms *programs;
    const Reading *reading;
    uint32_t *last_runs; /* for each function, 1 + the last run that counted for it */
} Builder;

static void share_functions(Catalogue *catalogue, LlvmPrograms *programs) {
    Map by_key = {0};
    VECTOR_EACH (LlvmProgram, program, programs)
        VECTOR_EACH (MappedFunction, function, &program->functions) {
            uint64_t key =
                run_key(function->name, llvm_mapping_hash(function)) + function->files_key;
            function->shared = (uint32_t)map_index(&by_key, key, catalogue->functions.count);
            if (function->shared == catalogue->functions.count)
                VECTOR_PUSH(&catalogue->functions, (SharedFunction){.mapped = function});
            SharedFunction *shared = &catalogue->functions.items[function->shared];
            shared->is_linked |= !program->unlinked;
        }
    map_free(&by_key);
}

static bool wrote(const LlvmProgram *program, const LlvmRun *run) {
    return program->build_id && run->build_id
               ? program->build_id == run->build_id
               : !program->unlinked && program->names_hash == run->names_hash;
}

static void add_counts(Catalogue *catalogue, uint32_t function, const LlvmRun *run, size_t record) {
    SharedFunction *shared = &catalogue->functions.items[function];
    const Counts *counts = &run->functions.items[record].counts;
    shared->vectors_by_value = run->vectors_by_value;
    counts_add(&shared->total, counts, &catalogue->arena);
    if (run->test)
        VECTOR_PUSH(&catalogue->by_test, (TestCounts){run->test, function, counts});
}

/* Returns how many of the program's functions the run has under another hash. With one build id,
 * those are only copies that the linker dropped, and are not counted. */
static size_t count_raw_run(Builder *builder, const LlvmProgram *program, const LlvmRun *run,
                            uint32_t number) {
    size_t mismatches = 0;
    VECTOR_EACH (const MappedFunction, function, &program->functions) {
        if (function->is_placeholder)
            continue;
        size_t at = map_get(&run->by_key, run_key(function->name, function->hash));
        if (at == MAP_ABSENT) {
            mismatches += !run->build_id && map_has(&run->by_name, function->name);
        } else if (builder->last_runs[function->shared] != number) {
            builder->last_runs[function->shared] = number;
            add_counts(builder->catalogue, function->shared, run, at);
        }
    }
    return mismatches;
}

/* A merged profile knows a function only by its name and hash, so each that fits gets the counts.
 */
static void count_merged_run(Catalogue *catalogue, const LlvmRun *run) {
    catalogue->has_merged_profile = true;
    for (uint32_t i = 0; i < catalogue->functions.count; i++) {
        const MappedFunction *function = catalogue->functions.items[i].mapped;
        size_t at = function->is_placeholder
                        ? MAP_ABSENT
                        : map_get(&run->by_key, run_key(function->name, function->hash));
        if (at != MAP_ABSENT && catalogue->functions.items[i].is_linked &&
            counts_any(&run->functions.items[at].counts))
            add_counts(catalogue, i, run, at);
    }
}

/* Only what is counted matters: an old program that was left out fits an old profile. Namesakes in
 * different files have surely not all run if there were fewer calls than there are of them. */
static void check_merged_run(const Catalogue *catalogue, const LlvmRun *run, Notices *notices) {
    uint32_t *users = allocate_zeroed(run->functions.count, sizeof *users);
    Map unmatched = {0}, forms = {0};
    VECTOR_EACH (const SharedFunction, shared, &catalogue->functions) {
        const MappedFunction *function = shared->mapped;
        if (!shared->counted || function->is_placeholder || !shared->is_linked)
            continue;
        size_t at = map_get(&run->by_key, run_key(function->name, function->hash));
        if (at == MAP_ABSENT) {
            map_set(&unmatched, function->name, 0);
            continue;
        }
        size_t form = map_index(&forms, run_key(at, name_key(function->path)), shared->variant);
        const Counts *counts = &run->functions.items[at].counts;
        if ((++users[at] > 1 && shared->symbol && counts_any(counts)) &&
            (form != shared->variant || counts->counters[0] < users[at]))
            notices_add(notices, &shared_counters, 1, "%s: %s in %s", run->example->text,
                        shared->symbol->text, function->path->text);
    }
    bool is_stale = false;
    for (size_t i = 0; i < run->functions.count; i++)
        is_stale |= users[i] == 0 && counts_any(&run->functions.items[i].counts) &&
                    map_get(&unmatched, run->functions.items[i].name) != MAP_ABSENT;
    notices_add(notices, &other_build, is_stale ? run->file_count : 0, "%s", run->example->text);
    map_free(&unmatched);
    map_free(&forms);
    free(users);
}

/* It has nearly all the functions that ran, which a lone `main` does not show. */
static bool is_rebuild(const LlvmProgram *program, const LlvmRun *run) {
    size_t known = 0;
    VECTOR_EACH (const MappedFunction, function, &program->functions)
        known += map_get(&run->by_name, function->name) != MAP_ABSENT;
    return known > 1 && known * 10 >= run->functions.count * 9;
}

static void count_runs(Builder *builder, const LlvmRuns *runs) {
    LlvmPrograms *programs = builder->programs;
    Notices *notices = builder->reading->notices;
    bool *placed = allocate_zeroed(runs->all.count, sizeof *placed);
    for (uint32_t k = 0; k < runs->all.count; k++) {
        const LlvmRun *run = &runs->all.items[k];
        size_t fewest = SIZE_MAX;
        placed[k] = run->indexed;
        if (run->indexed) {
            count_merged_run(builder->catalogue, run);
            continue;
        }
        for (size_t i = 0; i < programs->count; i++) {
            if (!wrote(&programs->items[i], run))
                continue;
            size_t mismatches = count_raw_run(builder, &programs->items[i], run, k + 1);
            fewest = LESSER(fewest, mismatches);
            programs->items[i].ran = placed[k] = true;
        }
        if (placed[k] && fewest > 0)
            notices_add(notices, &other_build, run->file_count, "%s", run->example->text);
    }
    for (size_t k = 0; k < runs->all.count; k++) {
        const LlvmRun *run = &runs->all.items[k];
        bool rebuilt = false;
        for (size_t i = 0; i < programs->count && !placed[k] && !rebuilt; i++)
            rebuilt =
                (!programs->items[i].ran || programs->items[i].names_hash == run->names_hash) &&
                is_rebuild(&programs->items[i], run);
        if (!placed[k] && run->functions.count > 0)
            notices_add(notices, rebuilt ? &other_build : &no_program, run->file_count, "%s",
                        run->example->text);
    }
    free(placed);
}

static int compare_test_counts(const void *left, const void *right) {
    const TestCounts *a = left, *b = right;
    return a->test != b->test ? name_compare(a->test, b->test) : ORDER_OF(a->function, b->function);
}

bool catalogue_build(Catalogue *catalogue, LlvmPrograms *programs, const LlvmRuns *runs,
                     const Reading *reading, Error *error) {
    share_functions(catalogue, programs);
    Builder builder = {catalogue, programs, reading,
                       allocate_zeroed(catalogue->functions.count, sizeof(uint32_t))};
    count_runs(&builder, runs);
    free(builder.last_runs);
    VECTOR_SORT(&catalogue->by_test, compare_test_counts);
    if (!catalogue_name(catalogue, programs, reading, error))
        return false;
    catalogue_select(catalogue, programs, reading);
    VECTOR_EACH (const LlvmRun, run, &runs->all)
        if (run->indexed)
            check_merged_run(catalogue, run, reading->notices);
    return true;
}

void catalogue_free(Catalogue *catalogue) {
    VECTOR_FREE(&catalogue->functions);
    VECTOR_FREE(&catalogue->by_test);
    arena_free(&catalogue->arena);
}
