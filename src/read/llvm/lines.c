/* Regions nest, so a sweep through the file cuts it into segments that each have the count of the
 * innermost region there. The rules for empty regions and for ties decide some lines' counts. */
#include "read/llvm/lines.h"

#include "base/map.h"

typedef struct {
    LineDeriver *deriver;
    VECTOR(const LlvmRegion *) open; /* the innermost last */
    VECTOR(uint64_t) first_ends;     /* for each of those, the earliest end up to it */
    VECTOR(const LlvmRegion *) ended;
    Segment last;
    bool any;
} Sweep;

#define END_OF_FILE UINT64_MAX

static uint64_t start_of(const LlvmRegion *region) {
    return map_pair(region->line, region->column);
}

static uint64_t end_of(const LlvmRegion *region) {
    return map_pair(region->end_line, region->end_column);
}

static int compare_regions(const void *left, const void *right) {
    const LlvmRegion *a = left, *b = right;
    if (start_of(a) != start_of(b))
        return ORDER_OF(start_of(a), start_of(b));
    return end_of(a) != end_of(b) ? ORDER_OF(end_of(b), end_of(a)) : ORDER_OF(a->kind, b->kind);
}

/* From `place` on, the region's count holds; with `blank`, none does. */
static void cut(Sweep *sweep, const LlvmRegion *region, uint64_t place, bool enters, bool blank) {
    bool counted = !blank && region->kind != LLVM_SKIPPED;
    if (sweep->any && !enters && !blank && sweep->last.has_count == counted &&
        sweep->last.count == region->count && !sweep->last.enters_region)
        return;
    sweep->any = true;
    sweep->last = (Segment){counted ? region->count : 0, (uint32_t)(place >> 32), counted, enters,
                            counted && region->kind == LLVM_GAP};
    deriver_add(sweep->deriver, sweep->last);
}

static void open_region(Sweep *sweep, const LlvmRegion *region) {
    uint64_t before = sweep->open.count > 0 ? VECTOR_LAST(&sweep->first_ends) : END_OF_FILE;
    VECTOR_PUSH(&sweep->open, region);
    VECTOR_PUSH(&sweep->first_ends, LESSER(before, end_of(region)));
}

/* Moves the regions that end by `place` to `ended`, in the order in which they end. */
static void collect_ended(Sweep *sweep, uint64_t place) {
    size_t count = sweep->open.count;
    while (sweep->open.count > 0 && VECTOR_LAST(&sweep->first_ends) <= place)
        sweep->first_ends.count = --sweep->open.count;
    sweep->ended.count = 0;
    for (size_t i = sweep->open.count; i < count; i++) {
        const LlvmRegion *region = sweep->open.items[i];
        if (end_of(region) > place) {
            open_region(sweep, region);
            continue;
        }
        VECTOR_PUSH(&sweep->ended, region);
        const LlvmRegion **ended = sweep->ended.items;
        for (size_t at = sweep->ended.count - 1; at > 0 && end_of(ended[at - 1]) > end_of(region);
             at--) {
            ended[at] = ended[at - 1];
            ended[at - 1] = region;
        }
    }
}

static void advance(Sweep *sweep, uint64_t place) {
    collect_ended(sweep, place);
    const LlvmRegion **ended = sweep->ended.items;
    size_t count = sweep->ended.count;
    for (size_t i = 1; i < count && end_of(ended[i - 1]) != place; i++) {
        if (end_of(ended[i - 1]) == end_of(ended[i]))
            continue;
        size_t innermost = i;
        while (innermost + 1 < count && end_of(ended[innermost + 1]) == end_of(ended[i]))
            innermost++;
        cut(sweep, ended[innermost], end_of(ended[i - 1]), false, false);
        i = innermost;
    }
    if (count > 0 && end_of(ended[count - 1]) != place)
        cut(sweep, sweep->open.count > 0 ? VECTOR_LAST(&sweep->open) : ended[count - 1],
            end_of(ended[count - 1]), false, sweep->open.count == 0);
}

static void enter(Sweep *sweep, const LlvmRegion *region, const LlvmRegion *next) {
    uint64_t start = start_of(region);
    bool enters = region->kind != LLVM_GAP;
    advance(sweep, start);
    if (start != end_of(region)) {
        if (!next || start_of(next) != start)
            cut(sweep, region, start, enters, false);
        open_region(sweep, region);
        return;
    }
    bool blank = !next || region->kind == LLVM_SKIPPED;
    const LlvmRegion *around = sweep->open.count > 0 ? VECTOR_LAST(&sweep->open) : NULL;
    cut(sweep, around ? around : region, start, enters, blank);
    if (blank && around)
        cut(sweep, around, start, false, false);
}

size_t regions_to_records(LlvmRegion *regions, size_t count, LineDeriver *deriver) {
    if (count == 0)
        return 0;
    qsort(regions, count, sizeof *regions, compare_regions);
    size_t kept = 0, negative = 0;
    /* Of several kinds at one place, only the first counts. */
    for (size_t i = 0; i < count; i++) {
        LlvmRegion *last = kept > 0 ? &regions[kept - 1] : NULL;
        if (end_of(&regions[i]) < start_of(&regions[i]))
            continue;
        if (!last || start_of(last) != start_of(&regions[i]) || end_of(last) != end_of(&regions[i]))
            regions[kept++] = regions[i];
        else if (last->kind == regions[i].kind)
            last->count += regions[i].count;
    }
    for (LlvmRegion *region = regions; region < regions + kept; region++) {
        negative += region->count > INT64_MAX;
        region->count = region->count > INT64_MAX ? 0 : region->count;
        if (region->kind == LLVM_CODE)
            llvm_region_record(region, deriver->records);
    }
    Sweep sweep = {.deriver = deriver};
    for (size_t i = 0; i < kept; i++)
        enter(&sweep, &regions[i], i + 1 < kept ? &regions[i + 1] : NULL);
    advance(&sweep, END_OF_FILE);
    deriver_finish(deriver);
    VECTOR_FREE(&sweep.open);
    VECTOR_FREE(&sweep.first_ends);
    VECTOR_FREE(&sweep.ended);
    return negative;
}
