#include "source/positions.h"

#include "base/map.h"

void positions_start(Positions *positions, const FileTokens *tokens, const Records *records) {
    positions->tokens = tokens;
    positions->records = records;
    const RegionCounts *all = &positions->records->regions;
    VECTOR_ZEROED(&positions->outer_region, all->count);
    for (uint32_t i = 1; i < all->count; i++) {
        uint32_t outer = i;
        uint64_t start = map_pair(all->items[i].line, all->items[i].column);
        while (outer != 0 &&
               map_pair(all->items[outer - 1].end_line, all->items[outer - 1].end_column) <= start)
            outer = positions->outer_region.items[outer - 1];
        positions->outer_region.items[i] = outer;
    }
}

uint64_t place_of(const Positions *positions, uint32_t token) {
    return map_pair(token_line(&positions->tokens->code, token),
                    token_column(positions->tokens, token));
}

ArmRange arms_at(const Positions *positions, TokenRange range) {
    const BranchCounts *all = &positions->records->branches;
    uint64_t start = place_of(positions, range.first);
    LOWER_BOUND(first, all->count,
                map_pair(all->items[first].line, all->items[first].column) < start);
    if (first == all->count || all->items[first].column == 0 ||
        map_pair(all->items[first].line, all->items[first].column) >
            place_of(positions, range.end - 1))
        return (ArmRange){0};
    ArmRange arms = {all->items + first, all->items + first};
    while (arms.end < all->items + all->count && arms.end->line == arms.first->line &&
           arms.end->column == arms.first->column)
        arms.end++;
    return arms;
}

static size_t regions_up_to(const RegionCounts *all, uint64_t place) {
    LOWER_BOUND(passed, all->count,
                map_pair(all->items[passed].line, all->items[passed].column) <= place);
    return passed;
}

const RegionCount *region_around(const Positions *positions, uint32_t token) {
    const RegionCounts *all = &positions->records->regions;
    uint64_t place = place_of(positions, token);
    size_t around = regions_up_to(all, place);
    while (around != 0 &&
           map_pair(all->items[around - 1].end_line, all->items[around - 1].end_column) <= place)
        around = positions->outer_region.items[around - 1];
    return around ? &all->items[around - 1] : NULL;
}

const RegionCount *region_of(const Positions *positions, TokenRange range) {
    const RegionCounts *all = &positions->records->regions;
    const RegionCount *found = region_around(positions, range.first);
    if (found && found->count > 0)
        return found;
    for (size_t i = regions_up_to(all, place_of(positions, range.first));
         !(found && found->count > 0) && i < all->count &&
         region_starts_in(positions, &all->items[i], range);
         i++)
        found = !found || all->items[i].count > 0 ? &all->items[i] : found;
    return found;
}

bool region_starts_in(const Positions *positions, const RegionCount *region, TokenRange range) {
    uint64_t start = map_pair(region->line, region->column);
    return start >= place_of(positions, range.first) && start <= place_of(positions, range.end - 1);
}
