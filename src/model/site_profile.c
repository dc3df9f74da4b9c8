#include "model/site_profile.h"

#include "base/number.h"

enum { MAX_ITEMS = INT32_MAX };

SiteProfile *site_profile_new(void) {
    return allocate_zeroed(1, sizeof(SiteProfile));
}

uint32_t site_profile_add_record(SiteProfile *profile, SiteRecord record) {
    VECTOR_PUSH(&profile->records, record);
    return (uint32_t)(profile->records.count - 1);
}

uint32_t site_profile_add_function(SiteProfile *profile, const Name *symbol, const Name *scope) {
    return site_profile_add_record(
        profile, (SiteRecord){.symbol = symbol, .scope = scope, .parent = SITE_NO_PARENT});
}

static size_t size_of(const SiteProfile *profile) {
    return profile->records.count + profile->blocks.count;
}

bool site_profile_is_full(const SiteProfile *profile) {
    return size_of(profile) >= MAX_ITEMS;
}

int site_location_compare(SiteLocation a, SiteLocation b) {
    return ORDER_OF(map_pair(a.offset, a.discriminator), map_pair(b.offset, b.discriminator));
}

int site_record_compare(const SiteRecord *a, const SiteRecord *b) {
    int order = site_location_compare(a->at, b->at);
    order = order ? order : name_compare(a->symbol, b->symbol);
    return order ? order : name_compare(a->scope, b->scope);
}

/* A record on its way to its final place. Most of the order is told without a look at it. */
typedef struct {
    SiteRecord *record;
    const Name *function; /* its symbol, if it has no parent */
    uint32_t parent, depth;
} Pending;

static int compare_depths(const void *left, const void *right) {
    return ORDER_OF(((const Pending *)left)->depth, ((const Pending *)right)->depth);
}

static int compare_keys(const void *left, const void *right) {
    const Pending *a = left, *b = right;
    int order = ORDER_OF(a->parent, b->parent);
    order = order ? order : name_compare(a->function, b->function);
    return order ? order : site_record_compare(a->record, b->record);
}

static int compare_keys_stably(const void *left, const void *right) {
    int order = compare_keys(left, right);
    return order ? order
                 : ORDER_OF(((const Pending *)left)->record, ((const Pending *)right)->record);
}

static Pending *records_by_depth(const SiteProfile *profile) {
    Pending *pending = allocate(profile->records.count, sizeof *pending);
    for (size_t i = 0; i < profile->records.count; i++) {
        SiteRecord *record = &profile->records.items[i];
        pending[i] = record->parent < i
                         ? (Pending){record, .depth = pending[record->parent].depth + 1}
                         : (Pending){record, .function = record->symbol};
    }
    qsort(pending, profile->records.count, sizeof *pending, compare_depths);
    return pending;
}

static void place_record(SiteProfile *out, const SiteRecord *from) {
    uint32_t index = site_profile_add_record(
        out, (SiteRecord){from->symbol, from->scope, from->at, .parent = from->parent});
    if (from->parent == SITE_NO_PARENT) {
        out->function_count++;
        return;
    }
    SiteRecord *parent = &out->records.items[from->parent];
    if (parent->child_count++ == 0)
        parent->first_child = index;
}

/* Orders and joins the records a depth at a time, since a key holds the parent's final index.
 * Returns each old record's new index. */
static uint32_t *finish_records(SiteProfile *profile) {
    size_t count = profile->records.count;
    Pending *pending = records_by_depth(profile);
    uint32_t *moved = allocate_zeroed(count, sizeof *moved);
    SiteProfile out = {0};
    VECTOR_RESERVE(&out.records, count + 1);
    for (size_t first = 0, end = 0; first < count; first = end) {
        for (; end < count && pending[end].depth == pending[first].depth; end++)
            if (pending[end].depth > 0)
                pending[end].parent = pending[end].record->parent =
                    moved[pending[end].record->parent];
        qsort(pending + first, end - first, sizeof *pending, compare_keys_stably);
        for (size_t i = first; i < end; i++) {
            if (i == first || compare_keys(&pending[i - 1], &pending[i]) != 0)
                place_record(&out, pending[i].record);
            if (pending[i].record->duplicated || pending[i].record->restated)
                VECTOR_LAST(&out.records).duplicated = pending[i].record->duplicated;
            moved[pending[i].record - profile->records.items] = (uint32_t)out.records.count - 1;
        }
    }
    free(pending);
    VECTOR_FREE(&profile->records);
    profile->records = out.records;
    profile->function_count = out.function_count;
    return moved;
}

static int compare_blocks(const void *left, const void *right) {
    return site_location_compare(((const SiteBlock *)left)->at, ((const SiteBlock *)right)->at);
}

/* A counting sort. It keeps each record's blocks in the input's order, which is usually right. */
static void group_blocks(SiteProfile *profile, const uint32_t *moved) {
    SiteRecord *records = profile->records.items;
    VECTOR_EACH (SiteBlock, block, &profile->blocks) {
        block->record = moved[block->record];
        records[block->record].block_count++;
    }
    uint32_t next = 0;
    VECTOR_EACH (SiteRecord, record, &profile->records) {
        record->first_block = next;
        next += record->block_count;
        record->block_count = 0;
    }
    SiteBlock *grouped = allocate(profile->blocks.count, sizeof *grouped);
    VECTOR_EACH (const SiteBlock, block, &profile->blocks) {
        SiteRecord *record = &records[block->record];
        grouped[record->first_block + record->block_count++] = *block;
    }
    free(profile->blocks.items);
    profile->blocks.items = grouped;
    profile->blocks.capacity = profile->blocks.count;
}

static void sort_blocks(SiteBlock *blocks, size_t count) {
    size_t ordered = 1;
    while (ordered < count && compare_blocks(&blocks[ordered - 1], &blocks[ordered]) <= 0)
        ordered++;
    if (ordered < count)
        qsort(blocks, count, sizeof *blocks, compare_blocks);
}

static void join_blocks(SiteProfile *profile) {
    SiteBlock *blocks = profile->blocks.items;
    uint32_t kept = 0;
    VECTOR_EACH (SiteRecord, record, &profile->records) {
        SiteBlock *own = blocks + record->first_block;
        sort_blocks(own, record->block_count);
        record->first_block = kept;
        for (size_t i = 0; i < record->block_count; i++) {
            if (i > 0 && compare_blocks(&blocks[kept - 1], &own[i]) == 0)
                blocks[kept - 1].count = saturating_add(blocks[kept - 1].count, own[i].count);
            else
                blocks[kept++] = own[i];
        }
        record->block_count = kept - record->first_block;
    }
    profile->blocks.count = kept;
}

void site_profile_finish(SiteProfile *profile) {
    if (profile->finished_size == size_of(profile))
        return;
    uint32_t *moved = finish_records(profile);
    group_blocks(profile, moved);
    free(moved);
    join_blocks(profile);
    profile->finished_size = size_of(profile);
}

static void append(SiteProfile *into, const SiteProfile *from) {
    uint32_t shift = (uint32_t)into->records.count;
    VECTOR_EACH (const SiteRecord, record, &from->records) {
        VECTOR_PUSH(&into->records, *record);
        if (record->parent != SITE_NO_PARENT)
            VECTOR_LAST(&into->records).parent += shift;
    }
    VECTOR_EACH (const SiteBlock, block, &from->blocks)
        site_profile_add_count(into, block->record + shift, block->at, block->count);
}

static bool check_mergeable(const SiteProfile *a, const SiteProfile *b, Error *error) {
    if (a->probe_based != b->probe_based)
        return FAIL(error, "cannot merge a probe-based sample profile with a line-based one");
    if (a->context_sensitive != b->context_sensitive)
        return FAIL(error, "cannot merge a context-sensitive sample profile with a plain one");
    if (size_of(a) + size_of(b) >= MAX_ITEMS)
        return FAIL(error, "the sample profiles pass the limit of %d records", MAX_ITEMS);
    return true;
}

bool site_profile_merge(SiteProfile *into, SiteProfile *from, Error *error) {
    bool ok = check_mergeable(into, from, error);
    if (ok)
        append(into, from);
    site_profile_free(from);
    /* Often enough that memory follows the distinct sites, and no more often. */
    if (size_of(into) > 2 * into->finished_size)
        site_profile_finish(into);
    return ok;
}

SiteProfile *site_profile_without_contexts(const SiteProfile *profile) {
    SiteProfile *copy = site_profile_new();
    append(copy, profile);
    VECTOR_EACH (SiteRecord, record, &copy->records)
        record->scope = NULL;
    site_profile_finish(copy);
    return copy;
}

void site_profile_free(SiteProfile *profile) {
    if (!profile)
        return;
    VECTOR_FREE(&profile->records);
    VECTOR_FREE(&profile->blocks);
    free(profile);
}
