#include "read/gcov/object.h"

#include "read/gcov/graph.h"

static LinePage *page_of(Object *object, uint32_t source, uint32_t line) {
    uint32_t first_line = line - line % LINES_PER_PAGE;
    if (object->pages.count > 0) {
        LinePage *latest = &object->pages.items[object->latest_page];
        if (latest->first_line == first_line && latest->source == source)
            return latest;
    }
    object->latest_page =
        map_index(&object->page_by_place, map_pair(source, first_line), object->pages.count);
    if (object->latest_page == object->pages.count) {
        VECTOR_RESERVE(&object->pages, object->pages.count + 1);
        LinePage *page = &object->pages.items[object->pages.count++];
        page->source = source;
        page->first_line = first_line;
        for (size_t i = 0; i < LINES_PER_PAGE; i++)
            page->parts[i].first = page->parts[i].last = NO_INDEX;
    }
    return &object->pages.items[object->latest_page];
}

/* The part of the function at hand in a line, as an index into `open`. */
static uint32_t open_part(Object *object, uint32_t source, uint32_t line) {
    uint32_t next = (uint32_t)object->parts.count, first_open = next - (uint32_t)object->open.count;
    LinePage *page = page_of(object, source, line);
    uint32_t *last = &page->parts[line % LINES_PER_PAGE].last;
    if (*last != NO_INDEX && *last >= first_open)
        return *last - first_open;
    if (*last == NO_INDEX)
        page->parts[line % LINES_PER_PAGE].first = next;
    else
        object->parts.items[*last].next = next;
    *last = next;
    VECTOR_PUSH(&object->parts,
                (LinePart){.function = (uint32_t)object->functions.count - 1, .next = NO_INDEX});
    VECTOR_PUSH(&object->open, (OpenPart){source, line, NO_INDEX, NO_INDEX});
    return next - first_open;
}

static LinePart *part_of(const Object *object, uint32_t open) {
    return &object->parts.items[object->parts.count - object->open.count + open];
}

static void claim(Object *object, uint32_t open, uint32_t block, bool has_arms) {
    OpenPart *part = &object->open.items[open];
    uint32_t index = (uint32_t)object->claims.count;
    VECTOR_PUSH(&object->claims, (Claim){block, NO_INDEX, has_arms});
    if (part->last_claim == NO_INDEX)
        part->first_claim = index;
    else
        object->claims.items[part->last_claim].next = index;
    part->last_claim = index;
    if (has_arms)
        object->last_claim_of_block.items[block] = index;
}

/* gcov gives a block to the highest line of each of its runs; an empty run repeats the previous.
 * It leaves out the entry and, from before the exit became block 1, the last block. */
static void claim_as_gcov(Object *object, const NotedFunction *function, uint32_t index) {
    const NotedBlock *block = &function->blocks.items[index];
    uint32_t owner = NO_INDEX;
    for (uint32_t r = block->first_run; r < block->first_run + block->run_count; r++) {
        const LineRun *run = &function->runs.items[r];
        bool kept = object->sources->files.items[run->source].kept;
        owner = kept || run->line_count == 0 ? owner : NO_INDEX;
        for (uint32_t i = 0, highest = 0; kept && i < run->line_count; i++) {
            uint32_t line = function->lines.items[run->first_line + i];
            uint32_t open = open_part(object, run->source, line);
            part_of(object, open)->count += block->count;
            part_of(object, open)->unexecuted |= !block->exceptional && block->count == 0;
            owner = line > highest ? open : owner;
            highest = GREATER(highest, line);
        }
        if (owner != NO_INDEX && index != FLOW_ENTRY && index != function->block_count - 1)
            claim(object, owner, index, true);
    }
}

/* llvm-cov gives a block to all its lines, and its branches to the last. */
static void claim_as_llvm(Object *object, const NotedFunction *function, uint32_t index) {
    const NotedBlock *block = &function->blocks.items[index];
    uint32_t last = 0, end = block->first_run + block->run_count;
    for (uint32_t r = block->first_run; r < end; r++) {
        const LineRun *run = &function->runs.items[r];
        last =
            run->line_count ? function->lines.items[run->first_line + run->line_count - 1] : last;
    }
    for (uint32_t r = block->first_run; r < end; r++) {
        const LineRun *run = &function->runs.items[r];
        for (uint32_t i = 0; object->sources->files.items[run->source].kept && i < run->line_count;
             i++) {
            uint32_t line = function->lines.items[run->first_line + i];
            uint32_t open = open_part(object, run->source, line);
            part_of(object, open)->unexecuted |= block->count == 0;
            claim(object, open, index, line == last);
        }
    }
}

/* The first line in the branch's file, other than its own, of the block that an arc leads to; else
 * its own line. Blocks without a line there are passed through. */
static uint32_t target_line(const NotedFunction *function, uint32_t target, const OpenPart *from) {
    enum { MAX_HOPS = 8 };
    for (size_t hop = 0; hop < MAX_HOPS; hop++) {
        const NotedBlock *block = &function->blocks.items[target];
        bool stays = false;
        for (uint32_t r = block->first_run; r < block->first_run + block->run_count; r++) {
            const LineRun *run = &function->runs.items[r];
            for (uint32_t i = 0; run->source == from->source && i < run->line_count; i++) {
                if (function->lines.items[run->first_line + i] != from->line)
                    return function->lines.items[run->first_line + i];
                stays = true;
            }
        }
        if (stays || block->real_arcs != 1)
            return stays ? from->line : 0;
        const NotedArc *arc = &function->arcs.items[block->first_arc];
        while (arc->flags & ARC_FAKE)
            arc++;
        target = arc->target;
    }
    return 0;
}

static void add_arms(Object *object, const NotedFunction *function, const NotedBlock *block,
                     const OpenPart *at, bool names_arcs) {
    uint32_t shared = BRANCH_FROM_GRAPH | (is_positive(block->count) ? BRANCH_EVALUATED : 0) |
                      (block->exceptional ? BRANCH_AFTER_THROW : 0);
    uint32_t ordinary = block->real_arcs == block->throwing_arcs + 1 ? BRANCH_BESIDE_EXCEPTION : 0;
    for (uint32_t i = block->first_arc; i < block->first_arc + block->arc_count; i++) {
        const NotedArc *arc = &function->arcs.items[i];
        if (arc->flags & ARC_FAKE)
            continue;
        uint32_t flags = shared | (arc->flags & ARC_THROW ? BRANCH_EXCEPTION : ordinary) |
                         (arc->flags & ARC_FALLTHROUGH ? BRANCH_FALLTHROUGH : 0);
        VECTOR_PUSH(&object->arms, (Arm){arc->count, flags, target_line(function, arc->target, at),
                                         names_arcs ? i : NO_INDEX});
    }
}

static void close_part(Object *object, const NotedFunction *function, uint32_t open) {
    const OpenPart *at = &object->open.items[open];
    LinePart *part = part_of(object, open);
    part->owns_blocks = at->first_claim != NO_INDEX;
    part->first_arm = (uint32_t)object->arms.count;
    part->first_decision = (uint32_t)object->decisions.count;
    object->owned.count = 0;
    for (uint32_t i = at->first_claim; i != NO_INDEX; i = object->claims.items[i].next) {
        const Claim *claim = &object->claims.items[i];
        const NotedBlock *block = &function->blocks.items[claim->block];
        VECTOR_PUSH(&object->owned, claim->block);
        if (claim->has_arms && block->real_arcs > 1)
            add_arms(object, function, block, at,
                     object->last_claim_of_block.items[claim->block] == i);
        if (function->decisions.count > 0 && object->decision_of_block.items[claim->block] != 0)
            VECTOR_PUSH(
                &object->decisions,
                function->decisions.items[object->decision_of_block.items[claim->block] - 1]);
    }
    part->arm_count = (uint32_t)object->arms.count - part->first_arm;
    part->decision_count = (uint32_t)object->decisions.count - part->first_decision;
    if (part->owns_blocks && function->ran)
        part->count =
            line_count(&object->counter, function, object->owned.items, object->owned.count);
}

static void add_lines(Object *object, const NotedFunction *function) {
    object->open.count = object->claims.count = 0;
    VECTOR_RESERVE(&object->last_claim_of_block, function->block_count);
    if (function->decisions.count > 0)
        VECTOR_ZEROED(&object->decision_of_block, function->block_count);
    for (uint32_t i = 0; i < function->decisions.count; i++)
        object->decision_of_block.items[function->decisions.items[i].block] = i + 1;
    for (uint32_t block = 0; block < function->block_count; block++)
        (function->by_clang ? claim_as_llvm : claim_as_gcov)(object, function, block);
    for (uint32_t open = 0; open < object->open.count; open++)
        close_part(object, function, open);
}

/* The items must have no padding. */
static uint64_t hash_items(const void *items, size_t count, size_t size) {
    return str_hash((Str){items, count * size});
}

InstanceKey instance_key(const NotedFunction *function, const FunctionCounters *counters) {
    if (function->by_clang || function->decisions.count > 0 ||
        !str_starts_with(buffer_str(&function->symbol), STR("_Z")))
        return (InstanceKey){0};
    uint64_t key = map_key(map_pair(function->source, function->line),
                           map_pair(function->end_line, function->block_count));
    key = map_key(key, hash_items(function->arcs.items, function->arcs.count, sizeof(NotedArc)));
    key = map_key(key, hash_items(function->runs.items, function->runs.count, sizeof(LineRun)));
    key = map_key(key, hash_items(function->lines.items, function->lines.count, sizeof(uint32_t)));
    return (InstanceKey){key, map_key(key, str_hash(counters ? counters->arcs.bytes : STR("")))};
}

static const Name *symbol_of(const Object *object, const NotedFunction *function) {
    return name_intern(object->reading->names, buffer_str(&function->symbol));
}

bool object_repeat_function(Object *object, const NotedFunction *function, InstanceKey key) {
    size_t index = map_get(&object->function_by_counters, key.with_counters);
    if (index == MAP_ABSENT)
        return false;
    ObjectFunction *same = &object->functions.items[index];
    same->rows++;
    same->grouped = true;
    ObjectFunction added = *same;
    added.count.symbol = symbol_of(object, function);
    added.count.graph = same->count.graph && same->ran ? flow_graph_share(same->count.graph) : NULL;
    if (added.count.graph != NULL)
        memcpy(added.count.graph->counts, same->count.graph->counts,
               function->block_count * sizeof(uint64_t));
    VECTOR_PUSH(&object->functions, added);
    return true;
}

/* Lines outside its range are on a shared row, where each instance's branches get other numbers. */
static bool keeps_to_own_row(const Object *object, const NotedFunction *function) {
    VECTOR_EACH (const OpenPart, part, &object->open)
        if (part->source != function->source || part->line < function->line ||
            part->line > function->end_line)
            return false;
    return true;
}

static FlowGraph *graph_of(const Object *object, const NotedFunction *function, size_t original) {
    if (!object->reading->options->graphs || object->share == SHARE_TEST)
        return NULL;
    if (original == object->functions.count)
        return graph_build(function, object->sources);
    if (!function->ran)
        return NULL;
    FlowGraph *graph = flow_graph_share(object->functions.items[original].count.graph);
    graph_take_counts(graph, function);
    return graph;
}

void object_add_function(Object *object, const NotedFunction *function, bool counted,
                         InstanceKey key) {
    size_t index = object->functions.count;
    size_t original = LESSER(map_get(&object->function_by_notes, key.notes), index);
    ObjectFunction added = {.count = {.line = function->line, .end_line = function->end_line},
                            .source = function->source,
                            .original = (uint32_t)original,
                            .rows = 1,
                            .ran = function->ran};
    size_t first =
        map_index(&object->function_by_start, map_pair(function->source, function->line), index);
    if (first != index && !function->by_clang)
        added.grouped = object->functions.items[first].grouped = true;
    if (counted && object->sources->files.items[function->source].kept) {
        added.count.symbol = symbol_of(object, function);
        added.count.hits = function->blocks.items[FLOW_ENTRY].count;
        added.count.graph = graph_of(object, function, original);
    }
    VECTOR_PUSH(&object->functions, added);
    if (counted)
        add_lines(object, function);
    if (key.notes != 0 && added.count.symbol != NULL && keeps_to_own_row(object, function)) {
        map_index(&object->function_by_notes, key.notes, index);
        map_set(&object->function_by_counters, key.with_counters, index);
    }
}

void object_free(Object *object) {
    VECTOR_EACH (ObjectFunction, function, &object->functions)
        flow_graph_free(function->count.graph);
    VECTOR_FREE(&object->functions);
    map_free(&object->function_by_start);
    map_free(&object->function_by_notes);
    map_free(&object->function_by_counters);
    VECTOR_FREE(&object->pages);
    map_free(&object->page_by_place);
    VECTOR_FREE(&object->parts);
    VECTOR_FREE(&object->arms);
    VECTOR_FREE(&object->decisions);
    VECTOR_FREE(&object->open);
    VECTOR_FREE(&object->claims);
    VECTOR_FREE(&object->last_claim_of_block);
    VECTOR_FREE(&object->decision_of_block);
    VECTOR_FREE(&object->owned);
    line_counter_free(&object->counter);
}
