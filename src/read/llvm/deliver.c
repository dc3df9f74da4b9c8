/* A line's count is the highest of its regions', so lines can be derived only once all counts are
 * summed: for the total, and then for each test. */
#include "base/parallel.h"
#include "read/llvm/catalogue.h"
#include "read/llvm/lines.h"
#include "read/llvm/mapping.h"

enum { FUNCTIONS_PER_TASK = 512 };

typedef struct {
    const Name *path;
    bool left_out, since_llvm_18;
    uint64_t built;
    VECTOR(LlvmRegion) regions; /* here `file` is the variant of their function */
    Map region_by_place;
    Records records; /* its functions */
    LlvmPoints points;
} FileTally;

/* What one thread has added up. */
typedef struct {
    VECTOR(FileTally) files;
    Map by_path;
    Mapping mapping;
    LlvmFunction *function;
} Tally;

typedef struct {
    const Catalogue *catalogue;
    const Reading *reading;
    Tally *tallies; /* for each worker */
    Tally *total;   /* has every region, so that a test's unrun ones still cut its lines */
    VECTOR(size_t) test_starts;
} Delivery;

static FileTally *file_of(Tally *tally, const Name *path) {
    size_t index = map_index(&tally->by_path, name_key(path), tally->files.count);
    if (index == tally->files.count)
        VECTOR_PUSH(&tally->files, (FileTally){.path = path});
    return &tally->files.items[index];
}

static void add_region(FileTally *file, const LlvmRegion *region) {
    uint64_t key = run_key(map_pair(region->line, region->column),
                           map_pair(region->end_line, region->end_column) * 8 + region->kind) +
                   region->file;
    size_t index = map_index(&file->region_by_place, key, file->regions.count);
    LlvmRegion *known = index < file->regions.count ? &file->regions.items[index] : NULL;
    if (known && known->line == region->line && known->column == region->column &&
        known->end_line == region->end_line && known->end_column == region->end_column &&
        known->kind == region->kind && known->file == region->file)
        known->count += region->count;
    else
        VECTOR_PUSH(&file->regions, *region);
}

static uint64_t not_negative(uint64_t count) {
    return count > INT64_MAX ? 0 : count;
}

static void add_details(Tally *tally, const SharedFunction *shared, const Counts *counts) {
    const Mapping *mapping = &tally->mapping;
    bool folds = shared->mapped->program->folds_halves;
    uint64_t hits = 0;
    bool entered = false;
    llvm_function_start(tally->function);
    VECTOR_EACH (const MappedRegion, mapped, &mapping->regions) {
        const LlvmRegion *region = &mapped->region;
        if (region->kind < LLVM_BRANCH) {
            hits = entered ? hits : not_negative(region->count);
            entered = true;
            llvm_function_add_region(tally->function, region);
        } else if (region->kind != LLVM_DECISION && (mapped->has_true || mapped->has_false)) {
            llvm_function_add_branch(tally->function, region, mapped->false_count,
                                     !folds ? ARMS_BOTH
                                            : (mapped->has_true ? ARM_TRUE : 0) |
                                                  (mapped->has_false ? ARM_FALSE : 0));
        }
    }
    if (mapping->has_decisions)
        mapping_add_decisions(mapping, counts, shared->vectors_by_value, tally->function);
    FileTally *file = file_of(tally, shared->mapped->path);
    if (entered)
        llvm_function_deliver(tally->function, shared->symbol, hits, &file->records, &file->points);
}

static bool add_function(const Delivery *delivery, Tally *tally, const SharedFunction *shared,
                         const Counts *counts, Error *error) {
    const MappedFunction *function = shared->mapped;
    bool keeps_system = delivery->reading->options->system_headers;
    if (!shared->counted)
        return true;
    if (function->in_system && !keeps_system) {
        file_of(tally, function->path)->left_out = true;
        return true;
    }
    Mapping *mapping = &tally->mapping;
    if (!mapping_decode(mapping, function, counts))
        return llvm_program_damaged(function->program, function->mapping.data,
                                    "a function's regions are damaged", error);
    for (size_t number = 0; number < mapping->paths.count; number++) {
        FileTally *file = file_of(tally, mapping->paths.items[number]);
        file->left_out = mapping->is_system.items[number] && !keeps_system;
        file->since_llvm_18 |= function->program->since_llvm_18;
        file->built = earliest_known(file->built, function->program->modified);
        const uint32_t *first = &mapping->first_regions.items[number];
        for (uint32_t i = first[0]; i < first[1] && !file->left_out; i++) {
            LlvmRegion region = mapping->regions.items[i].region;
            region.file = number == 0 ? shared->variant : 0; /* a macro has no variants */
            if (region.kind < LLVM_BRANCH)
                add_region(file, &region);
        }
    }
    if (shared->symbol && (!mapping->is_system.items[0] || keeps_system))
        add_details(tally, shared, counts);
    return true;
}

static bool add_totals(void *context, size_t index, unsigned worker, Error *error) {
    const Delivery *delivery = context;
    const SharedFunction *all = delivery->catalogue->functions.items;
    size_t end = LESSER((index + 1) * FUNCTIONS_PER_TASK, delivery->catalogue->functions.count);
    for (size_t i = index * FUNCTIONS_PER_TASK; i < end; i++)
        if (!add_function(delivery, &delivery->tallies[worker], &all[i], &all[i].total, error))
            return false;
    return true;
}

static void clear_tally(Tally *tally) {
    VECTOR_EACH (FileTally, file, &tally->files) {
        VECTOR_FREE(&file->regions);
        map_free(&file->region_by_place);
        records_free(&file->records);
        VECTOR_FREE(&file->points.all);
    }
    VECTOR_FREE(&tally->files);
    map_free(&tally->by_path);
}

static void absorb(Tally *total, Tally *part) {
    VECTOR_EACH (const FileTally, from, &part->files) {
        FileTally *file = file_of(total, from->path);
        file->left_out = from->left_out;
        file->since_llvm_18 |= from->since_llvm_18;
        file->built = earliest_known(file->built, from->built);
        VECTOR_EACH (const LlvmRegion, region, &from->regions)
            add_region(file, region);
        VECTOR_APPEND(&file->records.functions, from->records.functions.items,
                      from->records.functions.count);
        VECTOR_APPEND(&file->points.all, from->points.all.items, from->points.all.count);
    }
    clear_tally(part);
}

/* What one variant skips, another has as code, so each derives its lines by itself. The first goes
 * with all other code, which for the rest only cuts their lines, as a lambda does. */
static bool deliver_variant(const Reading *reading, FileTally *file, const Name *test,
                            uint32_t variant, Error *error) {
    enum { MAX_LINES = 16 << 20 };
    Fragment fragment = {.path = file->path,
                         .test = test,
                         .compiled = true,
                         .in_tree = true,
                         .built = file->built,
                         .share = test ? SHARE_TEST : SHARE_TOTAL,
                         .records = file->records};
    file->records = (Records){0};
    LineDeriver deriver = {.records = &fragment.records,
                           .code_after_skipped = file->since_llvm_18,
                           .most_lines = MAX_LINES};
    LlvmRegion *regions = allocate(file->regions.count, sizeof *regions);
    size_t count = 0;
    VECTOR_EACH (const LlvmRegion, region, &file->regions) {
        if (region->file != 0 && region->file != variant)
            continue;
        regions[count] = *region;
        regions[count++].count = region->file == 0 && variant > 1 ? 0 : region->count;
    }
    size_t negative = regions_to_records(regions, count, &deriver);
    free(regions);
    notices_add(reading->notices, &negative_counts_notice, test ? 0 : negative, "%s",
                file->path->text);
    if (variant == 1)
        llvm_points_to_records(&file->points, &fragment.records);
    if (file->left_out)
        reading->sink->omit_source(reading->sink, file->path, "system header");
    else if (!deriver.overflowed)
        reading->sink->add_coverage(reading->sink, &fragment);
    records_free(&fragment.records);
    return !deriver.overflowed ||
           FAIL(error, "%s: its regions span more than the limit of %d lines", file->path->text,
                MAX_LINES);
}

static bool deliver_file(const Reading *reading, FileTally *file, const Name *test, Error *error) {
    uint32_t variants = 1;
    VECTOR_EACH (const LlvmRegion, region, &file->regions)
        variants = GREATER(variants, region->file);
    for (uint32_t variant = 1; variant <= variants; variant++)
        if (!deliver_variant(reading, file, test, variant, error))
            return false;
    return true;
}

static bool deliver_total(void *context, size_t index, unsigned worker, Error *error) {
    (void)worker;
    const Delivery *delivery = context;
    return deliver_file(delivery->reading, &delivery->total->files.items[index], NULL, error);
}

static bool add_test(const Delivery *delivery, Tally *tally, const TestCounts *item,
                     const TestCounts *end, Error *error) {
    const Catalogue *catalogue = delivery->catalogue;
    bool whole = delivery->reading->sink->tests != TESTS_HITS, ok = true;
    Arena arena = {0};
    for (size_t i = 0; ok && i < catalogue->functions.count && (whole || item < end); i++) {
        i = whole ? i : item->function;
        Counts counts = {0};
        for (; item < end && item->function == i; item++)
            counts_add(&counts, item->counts, &arena);
        ok = add_function(delivery, tally, &catalogue->functions.items[i], &counts, error);
    }
    arena_free(&arena);
    return ok;
}

static bool deliver_test(void *context, size_t index, unsigned worker, Error *error) {
    const Delivery *delivery = context;
    Tally *tally = &delivery->tallies[worker];
    const TestCounts *all = delivery->catalogue->by_test.items,
                     *first = all + delivery->test_starts.items[index];
    bool ok = add_test(delivery, tally, first, all + delivery->test_starts.items[index + 1], error);
    VECTOR_EACH (FileTally, file, &tally->files) {
        const FileTally *whole =
            &delivery->total->files.items[map_get(&delivery->total->by_path, name_key(file->path))];
        size_t own = file->regions.count;
        VECTOR_APPEND(&file->regions, whole->regions.items, whole->regions.count);
        for (size_t i = own; i < file->regions.count; i++)
            file->regions.items[i].count = 0;
        ok = ok && deliver_file(delivery->reading, file, first->test, error);
    }
    clear_tally(tally);
    return ok;
}

bool catalogue_deliver(const Catalogue *catalogue, const LlvmRuns *runs, const Reading *reading,
                       Error *error) {
    Workers workers = {.jobs = reading->jobs};
    Tally total = {0};
    Delivery delivery = {catalogue, reading, allocate_zeroed(workers.jobs, sizeof(Tally)),
                         .total = &total};
    for (unsigned i = 0; i < workers.jobs; i++)
        delivery.tallies[i].function = llvm_function_new();
    size_t tasks = (catalogue->functions.count + FUNCTIONS_PER_TASK - 1) / FUNCTIONS_PER_TASK;
    bool ok = parallel_for(workers, NULL, tasks, add_totals, &delivery, error);
    for (unsigned i = 0; i < workers.jobs; i++)
        absorb(&total, &delivery.tallies[i]);
    const TestCounts *items = catalogue->by_test.items;
    for (size_t i = 0; i <= catalogue->by_test.count; i++)
        if (i == 0 || i == catalogue->by_test.count || items[i].test != items[i - 1].test)
            VECTOR_PUSH(&delivery.test_starts, i);
    ok =
        ok && parallel_for(workers, NULL, total.files.count, deliver_total, &delivery, error) &&
        parallel_for(workers, NULL, delivery.test_starts.count - 1, deliver_test, &delivery, error);
    VECTOR_EACH (const LlvmRun, run, &runs->all) /* even a test that hit nothing is one */
        if (run->test)
            reading->sink->add_coverage(reading->sink,
                                        &(Fragment){.test = run->test, .share = SHARE_TEST});
    for (unsigned i = 0; i < workers.jobs; i++) {
        clear_tally(&delivery.tallies[i]);
        mapping_free(&delivery.tallies[i].mapping);
        llvm_function_free(delivery.tallies[i].function);
    }
    free(delivery.tallies);
    clear_tally(&total);
    VECTOR_FREE(&delivery.test_starts);
    return ok;
}
