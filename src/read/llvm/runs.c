#include "read/llvm/runs.h"

#include "base/bytes.h"
#include "base/number.h"

void runs_open(LlvmRuns *runs) {
    *runs = (LlvmRuns){0};
    pthread_mutex_init(&runs->lock, NULL);
}

static void make_room(Counts *sum, uint32_t counter_count, uint32_t bitmap_size, Arena *arena) {
    if (counter_count > sum->counter_count) {
        uint64_t *counters = ARENA_NEW(arena, uint64_t, counter_count);
        for (uint32_t i = 0; i < sum->counter_count; i++)
            counters[i] = sum->counters[i];
        sum->counters = counters;
        sum->counter_count = counter_count;
    }
    if (bitmap_size > sum->bitmap_size) {
        uint8_t *bitmap = ARENA_NEW(arena, uint8_t, bitmap_size);
        for (uint32_t i = 0; i < sum->bitmap_size; i++)
            bitmap[i] = sum->bitmap[i];
        sum->bitmap = bitmap;
        sum->bitmap_size = bitmap_size;
    }
}

void counts_add(Counts *sum, const Counts *part, Arena *arena) {
    make_room(sum, part->counter_count, part->bitmap_size, arena);
    for (uint32_t i = 0; i < part->counter_count; i++)
        sum->counters[i] = saturating_add(sum->counters[i], part->counters[i]);
    for (uint32_t i = 0; i < part->bitmap_size; i++)
        sum->bitmap[i] |= part->bitmap[i];
}

static bool all_zero(Str bytes) {
    return bytes.size == 0 ||
           (bytes.data[0] == 0 && memcmp(bytes.data, bytes.data + 1, bytes.size - 1) == 0);
}

static void add_function(LlvmRun *run, const ProfiledFunction *function, size_t stride,
                         Arena *arena) {
    size_t index =
        map_index(&run->by_key, run_key(function->name, function->hash), run->functions.count);
    if (index == run->functions.count) {
        VECTOR_PUSH(&run->functions, (RunFunction){.name = function->name, .hash = function->hash});
        map_set(&run->by_name, function->name, index);
    }
    Counts *sum = &run->functions.items[index].counts;
    make_room(sum, (uint32_t)(function->counters.size / 8),
              (uint32_t)(function->bitmap.size / stride), arena);
    Bytes counters = {.rest = function->counters};
    for (size_t i = 0; counters.rest.size > 0; i++)
        sum->counters[i] = saturating_add(sum->counters[i], bytes_number(&counters, 8));
    for (size_t i = 0; i < function->bitmap.size / stride; i++)
        sum->bitmap[i] |= (uint8_t)function->bitmap.data[i * stride];
}

void runs_add(LlvmRuns *runs, const LlvmProfile *profile, const Name *file, const Name *test,
              NamePool *names) {
    LlvmRun owner = {.build_id =
                         profile->build_id.size > 0 ? name_intern(names, profile->build_id) : NULL,
                     .names_hash = profile->names_hash,
                     .indexed = profile->indexed,
                     .vectors_by_value = profile->vectors_by_value,
                     .test = test,
                     .example = file};
    uint64_t key = run_key(run_key(owner.names_hash + owner.vectors_by_value, name_key(test)) * 3,
                           name_key(owner.build_id));
    pthread_mutex_lock(&runs->lock);
    size_t index = map_index(&runs->by_owner, key, runs->all.count);
    if (index == runs->all.count)
        VECTOR_PUSH(&runs->all, owner);
    LlvmRun *run = &runs->all.items[index];
    run->file_count++;
    run->example = name_compare(file, run->example) < 0 ? file : run->example;
    VECTOR_EACH (const ProfiledFunction, function, &profile->functions)
        if (profile->indexed || !all_zero(function->counters))
            add_function(run, function, profile->wide_bitmaps ? 8 : 1, &runs->arena);
    pthread_mutex_unlock(&runs->lock);
}

void runs_free(LlvmRuns *runs) {
    VECTOR_EACH (LlvmRun, run, &runs->all) {
        VECTOR_FREE(&run->functions);
        map_free(&run->by_key);
        map_free(&run->by_name);
    }
    VECTOR_FREE(&runs->all);
    map_free(&runs->by_owner);
    arena_free(&runs->arena);
    pthread_mutex_destroy(&runs->lock);
}
