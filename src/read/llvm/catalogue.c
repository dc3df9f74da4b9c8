#include "read/llvm/catalogue.h"

#include "base/path.h"

static const NoticeKind no_program = {
    "profile-without-program",
    "LLVM profiles were written by a program that was not found; their counts are not used",
    "name the program or its folder with --binary, or delete profiles of earlier builds",
    NOTICE_FAILS_GATES};
static const NoticeKind other_build = {
    "profile-of-another-build",
    "LLVM profiles are from another build of their program; those counts are not used",
    "delete the profiles and run the tests again", NOTICE_FAILS_GATES};
static const NoticeKind idle_program = {
    "program-left-out",
    "programs that no profile belongs to were left out, as leftovers or as no part of the project",
    "name one with --binary to count it as never run", NOTICE_EXPECTED};

typedef struct {
    Catalogue *catalogue;
    LlvmPrograms *programs;
    const Reading *reading;
    bool *ran;           /* for each program */
    uint32_t *last_runs; /* for each function, 1 + the last run that counted for it */
    bool *mismatched;    /* for each function */
} Builder;

static void share_functions(Catalogue *catalogue, LlvmPrograms *programs) {
    Map by_key = {0};
    VECTOR_EACH (LlvmProgram, program, programs)
        VECTOR_EACH (MappedFunction, function, &program->functions) {
            uint64_t key = run_key(function->name, function->hash) + function->files_key +
                           function->is_placeholder;
            function->shared = (uint32_t)map_index(&by_key, key, catalogue->functions.count);
            if (function->shared == catalogue->functions.count)
                VECTOR_PUSH(&catalogue->functions, (SharedFunction){.mapped = function});
        }
    map_free(&by_key);
}

static bool wrote(const LlvmProgram *program, const LlvmRun *run) {
    if (run->indexed)
        return true;
    return program->build_id && run->build_id ? program->build_id == run->build_id
                                              : program->names_hash == run->names_hash;
}

/* Returns how many of the program's functions the run has under another hash. */
static size_t count_run(Builder *builder, const LlvmProgram *program, const LlvmRun *run,
                        uint32_t number) {
    Catalogue *catalogue = builder->catalogue;
    size_t mismatches = 0;
    VECTOR_EACH (const MappedFunction, function, &program->functions) {
        if (function->is_placeholder)
            continue;
        size_t at = map_get(&run->by_key, run_key(function->name, function->hash));
        if (at == MAP_ABSENT) {
            bool differs = map_get(&run->by_name, function->name) != MAP_ABSENT;
            mismatches += differs;
            builder->mismatched[function->shared] |= differs && run->indexed;
        } else if (builder->last_runs[function->shared] != number) {
            SharedFunction *shared = &catalogue->functions.items[function->shared];
            const Counts *counts = &run->functions.items[at].counts;
            builder->last_runs[function->shared] = number;
            shared->vectors_by_value = run->vectors_by_value;
            counts_add(&shared->total, counts, &catalogue->arena);
            if (run->test)
                VECTOR_PUSH(&catalogue->by_test, (TestCounts){run->test, function->shared, counts});
        }
    }
    return mismatches;
}

/* It has nearly all the functions that ran, which a lone `main` does not show. */
static bool is_rebuild(const LlvmProgram *program, const LlvmRun *run) {
    size_t known = 0;
    VECTOR_EACH (const MappedFunction, function, &program->functions)
        known += map_get(&run->by_name, function->name) != MAP_ABSENT;
    return known > 1 && known * 10 >= run->functions.count * 9;
}

static void count_runs(Builder *builder, const LlvmRuns *runs) {
    const LlvmPrograms *programs = builder->programs;
    Notices *notices = builder->reading->notices;
    bool *placed = allocate_zeroed(runs->all.count, sizeof *placed);
    for (uint32_t k = 0; k < runs->all.count; k++) {
        const LlvmRun *run = &runs->all.items[k];
        size_t fewest = SIZE_MAX;
        for (size_t i = 0; i < programs->count; i++) {
            if (!wrote(&programs->items[i], run))
                continue;
            size_t mismatches = count_run(builder, &programs->items[i], run, k + 1);
            fewest = LESSER(fewest, mismatches);
            builder->ran[i] = placed[k] = true;
        }
        /* With one build id, a differing hash is only a copy that the linker dropped. */
        if (placed[k] && fewest > 0 && !run->build_id)
            notices_add(notices, &other_build, run->file_count, "%s", run->example->text);
    }
    for (size_t k = 0; k < runs->all.count; k++) {
        const LlvmRun *run = &runs->all.items[k];
        bool rebuilt = false;
        for (size_t i = 0; i < programs->count && !placed[k] && !rebuilt; i++)
            rebuilt = (!builder->ran[i] || programs->items[i].names_hash == run->names_hash) &&
                      is_rebuild(&programs->items[i], run);
        if (!placed[k] && run->functions.count > 0)
            notices_add(notices, rebuilt ? &other_build : &no_program, run->file_count, "%s",
                        run->example->text);
    }
    free(placed);
}

/* What the programs that ran hold. */
typedef struct {
    Map functions; /* by name and file: an index into the catalogue */
    Map stems;
    Str top; /* the folder that all their own sources lie in */
} Measured;

/* Cargo names each build of a target NAME-HASH. 0 for any other name. */
static uint64_t cargo_stem(const LlvmProgram *program) {
    Str stem, hash;
    uint64_t number;
    return str_cut_last(name_str(program->path), '-', &stem, &hash) && hash.size == 16 &&
                   str_to_hex(hash, &number)
               ? str_hash(stem)
               : 0;
}

static uint64_t place_key(const MappedFunction *function) {
    return run_key(function->name, name_key(function->path));
}

static void include(Builder *builder, const LlvmProgram *program, Measured *measured) {
    const Name *last_path = NULL;
    map_set(&measured->stems, cargo_stem(program), 0);
    VECTOR_EACH (const MappedFunction, function, &program->functions) {
        SharedFunction *shared = &builder->catalogue->functions.items[function->shared];
        if (shared->counted)
            continue;
        shared->counted = true;
        shared->mapped = function;
        if (!function->is_placeholder)
            map_set(&measured->functions, place_key(function), function->shared);
        if (function->in_system || function->path == last_path)
            continue;
        last_path = function->path;
        measured->top = measured->top.data ? measured->top : path_folder(name_str(last_path));
        while (measured->top.size > 1 && !path_is_within(name_str(last_path), measured->top, NULL))
            measured->top = path_folder(measured->top);
    }
}

static bool belongs(const Builder *builder, const LlvmProgram *program, const Measured *measured) {
    uint64_t stem = cargo_stem(program);
    if (stem != 0 && map_get(&measured->stems, stem) != MAP_ABSENT)
        return false;
    bool related = measured->top.data == NULL;
    VECTOR_EACH (const MappedFunction, function, &program->functions) {
        size_t twin = map_get(&measured->functions, place_key(function));
        const MappedFunction *other =
            twin == MAP_ABSENT ? NULL : builder->catalogue->functions.items[twin].mapped;
        if (other && !function->in_system && !function->is_placeholder &&
            !llvm_mapping_is_same(function, other))
            return false;
        related = related || (!function->in_system &&
                              path_is_within(name_str(function->path), measured->top, NULL));
    }
    return related;
}

static void choose_functions(Builder *builder) {
    const LlvmPrograms *programs = builder->programs;
    const Reading *reading = builder->reading;
    Measured measured = {0};
    for (size_t i = 0; i < programs->count; i++)
        if (builder->ran[i])
            include(builder, &programs->items[i], &measured);
    for (size_t i = 0; i < programs->count && !reading->options->skip_unrun; i++) {
        const LlvmProgram *program = &programs->items[i];
        if (!builder->ran[i] && (program->named || belongs(builder, program, &measured)))
            include(builder, program, &measured);
        else if (!builder->ran[i])
            notices_add(reading->notices, &idle_program, 1, "%s", program->path->text);
    }
    for (size_t i = 0; i < builder->catalogue->functions.count; i++) {
        SharedFunction *shared = &builder->catalogue->functions.items[i];
        bool idle = shared->total.counter_count == 0;
        if (idle && (builder->mismatched[i] ||
                     (shared->mapped->is_placeholder &&
                      map_get(&measured.functions, place_key(shared->mapped)) != MAP_ABSENT)))
            shared->counted = false;
    }
    map_free(&measured.functions);
    map_free(&measured.stems);
}

static int compare_test_counts(const void *left, const void *right) {
    const TestCounts *a = left, *b = right;
    return a->test != b->test ? name_compare(a->test, b->test) : ORDER_OF(a->function, b->function);
}

bool catalogue_build(Catalogue *catalogue, LlvmPrograms *programs, const LlvmRuns *runs,
                     const Reading *reading, Error *error) {
    share_functions(catalogue, programs);
    Builder builder = {catalogue,
                       programs,
                       reading,
                       allocate_zeroed(programs->count, sizeof(bool)),
                       allocate_zeroed(catalogue->functions.count, sizeof(uint32_t)),
                       allocate_zeroed(catalogue->functions.count, sizeof(bool))};
    count_runs(&builder, runs);
    choose_functions(&builder);
    VECTOR_SORT(&catalogue->by_test, compare_test_counts);
    free(builder.ran);
    free(builder.last_runs);
    free(builder.mismatched);
    return catalogue_name(catalogue, programs, reading, error);
}

void catalogue_free(Catalogue *catalogue) {
    VECTOR_FREE(&catalogue->functions);
    VECTOR_FREE(&catalogue->by_test);
    arena_free(&catalogue->arena);
}
