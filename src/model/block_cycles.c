#include "model/block_cycles.h"

#include "base/number.h"

static uint32_t number_of(Map *map, uint64_t key) {
    return (uint32_t)map_index(map, key, map->count);
}

static TimedBlock *record_for(BlockCycles *set, const TimedBlock *key) {
    uint32_t symbol = number_of(&set->symbols, name_key(key->symbol));
    uint32_t module = number_of(&set->modules, name_key(key->module));
    uint32_t function = number_of(&set->functions, map_pair(symbol, module));
    size_t index = map_index(&set->by_key, map_pair(function, key->end), set->blocks.count);
    if (index == set->blocks.count)
        VECTOR_PUSH(&set->blocks, (TimedBlock){.symbol = key->symbol,
                                               .module = key->module,
                                               .start = BLOCK_START_UNKNOWN,
                                               .end = key->end});
    return &set->blocks.items[index];
}

void block_cycles_add(BlockCycles *set, const TimedBlock *block, uint32_t cycles) {
    TimedBlock *record = record_for(set, block);
    record->cycles = saturating_add(record->cycles, cycles);
    record->runs++;
    if (block->start > record->start)
        return;
    if (block->start < record->start)
        record->first_count = 0;
    record->start = block->start;
    if (record->first_count < BLOCK_FIRST_RUNS)
        record->first[record->first_count++] = cycles;
}

/* A total order, so that no input is favoured for coming first. */
static bool describes_better(const TimedBlock *a, const TimedBlock *b) {
    if (a->start != b->start)
        return a->start < b->start;
    if (a->first_count != b->first_count)
        return a->first_count > b->first_count;
    for (uint32_t i = 0; i < a->first_count; i++)
        if (a->first[i] != b->first[i])
            return a->first[i] < b->first[i];
    return false;
}

void block_cycles_merge(BlockCycles *into, BlockCycles *from) {
    VECTOR_EACH (const TimedBlock, block, &from->blocks) {
        TimedBlock *record = record_for(into, block);
        TimedBlock merged = describes_better(block, record) ? *block : *record;
        merged.cycles = saturating_add(record->cycles, block->cycles);
        merged.runs = saturating_add(record->runs, block->runs);
        *record = merged;
    }
    block_cycles_free(from);
}

static int compare_keys(const void *left, const void *right) {
    const TimedBlock *a = left, *b = right;
    int order = name_compare(a->symbol, b->symbol);
    order = order ? order : name_compare(a->module, b->module);
    return order ? order : ORDER_OF(a->end, b->end);
}

static void free_indices(BlockCycles *set) {
    map_free(&set->symbols);
    map_free(&set->modules);
    map_free(&set->functions);
    map_free(&set->by_key);
}

void block_cycles_finish(BlockCycles *set) {
    VECTOR_SORT(&set->blocks, compare_keys);
    free_indices(set);
}

void block_cycles_free(BlockCycles *set) {
    VECTOR_FREE(&set->blocks);
    free_indices(set);
}
