#include "read/gcov/graph.h"

#include "base/path.h"
#include "model/source.h"
#include "read/gcov/solve.h"

uint32_t graph_file_index(const FlowGraph *graph, const Name *path) {
    uint32_t index = 0;
    while (index < graph->file_count && graph->files[index] != path)
        index++;
    return index;
}

static uint32_t add_file(FlowGraph *graph, const Name *path) {
    uint32_t index = graph_file_index(graph, path);
    if (index == graph->file_count)
        graph->files[graph->file_count++] = path;
    return index;
}

static void copy_blocks(FlowGraph *graph, const NotedFunction *function,
                        const ObjectSources *sources) {
    uint32_t line_count = 0;
    for (uint32_t i = 0; i < graph->block_count; i++) {
        const NotedBlock *block = &function->blocks.items[i];
        uint32_t first_line = line_count;
        for (uint32_t r = block->first_run; r < block->first_run + block->run_count; r++) {
            const LineRun *run = &function->runs.items[r];
            uint32_t file = add_file(graph, sources->files.items[run->source].path);
            for (uint32_t l = run->first_line; l < run->first_line + run->line_count; l++)
                graph->lines[line_count++] = (FlowLine){file, function->lines.items[l]};
        }
        graph->blocks[i] = (FlowBlock){block->first_arc,        block->arc_count,   first_line,
                                       line_count - first_line, block->exceptional, .miscounts = 0};
    }
}

/* Inlined code lies in a header, or outside the function's own lines. */
static bool is_inlined(const FlowGraph *graph, const NotedFunction *function, FlowLine at) {
    if (at.file == 0)
        return at.line < function->line ||
               (function->end_line != 0 && at.line > function->end_line);
    Str name = path_base_name(name_str(graph->files[at.file]));
    return str_find_byte(name, '.') == STR_NOT_FOUND || str_contains(name, STR(".h")) ||
           is_system_header(name_str(graph->files[at.file]));
}

static uint32_t complexity_of(const FlowGraph *graph, const NotedFunction *function) {
    uint32_t sum = 1;
    for (const FlowBlock *block = graph->blocks; block < graph->blocks + graph->block_count;
         block++) {
        uint32_t arms = 0;
        for (uint32_t i = 0; i < block->arc_count && block->arc_count > 1 && !block->exceptional;
             i++)
            arms += !(graph->arcs[block->first_arc + i].flags & (ARC_FAKE | ARC_THROW));
        uint32_t lines = block->first_line + block->line_count; /* with none, the last before it */
        if (arms > 1 && (lines == 0 || !is_inlined(graph, function, graph->lines[lines - 1])))
            sum += arms - 1;
    }
    return sum;
}

static uint64_t mix(uint64_t hash, uint32_t high, uint32_t low) {
    hash = (hash ^ map_pair(high, low)) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 29;
}

/* Unlike code that is merely dead, the half of an arc has only the line of its test. */
static bool continues_line(const FlowGraph *graph, uint32_t source, uint32_t next) {
    const FlowBlock *a = &graph->blocks[source], *b = &graph->blocks[next];
    return b->arc_count == 1 && b->line_count <= 1 &&
           (a->line_count == 0 || b->line_count == 0 ||
            graph->lines[a->first_line + a->line_count - 1].line ==
                graph->lines[b->first_line].line);
}

/* Where clang splits an arc to count it, its notes lose the first half, and the counter. The second
 * half then starts at a block that nothing leads to, right after the arc's source. Each such arc is
 * given a count that no other has, nor any sum of others. */
static void restore_lost_arcs(FlowGraph *graph, NotedFunction *whole) {
    bool *entered = allocate_zeroed(graph->block_count, sizeof *entered);
    for (uint32_t i = 0; i < graph->arc_count; i++)
        entered[graph->arcs[i].target] = true;
    for (uint32_t lost = FLOW_EXIT + 2, source = FLOW_EXIT + 1; lost < graph->block_count; lost++) {
        if (entered[lost] || !continues_line(graph, source, lost)) {
            source = lost;
            continue;
        }
        graph->blocks[lost].miscounts = MISCOUNT_LOST_ARC;
        VECTOR_PUSH(&whole->arcs, (NotedArc){mix(0, lost, 1), source, lost, .flags = 0});
    }
    free(entered);
}

/* A lost arc was never taken if any count of it would make another's negative. False if none is. */
static bool rule_out_lost_arcs(NotedFunction *whole, size_t lost) {
    Map by_count = {0};
    for (size_t i = 0; i < lost; i++)
        if (whole->arcs.items[i].count != 0)
            map_set(&by_count, 0 - whole->arcs.items[i].count, i);
    bool found = false;
    for (size_t i = lost; i < whole->arcs.count; i++) {
        size_t untaken = map_get(&by_count, whole->arcs.items[i].count);
        if (untaken != MAP_ABSENT)
            whole->arcs.items[untaken].count = 0;
        found |= untaken != MAP_ABSENT;
    }
    map_free(&by_count);
    return found;
}

/* Solves the graph again with the lost arcs. What then comes out differently cannot be trusted. */
static void mark_miscounts(FlowGraph *graph, const NotedFunction *function) {
    enum { MAX_ROUNDS = 4 };
    NotedFunction whole = {.block_count = function->block_count};
    restore_lost_arcs(graph, &whole);
    size_t lost = whole.arcs.count;
    /* Counts that contradict each other for another reason may be wrong anywhere. */
    for (uint32_t i = 0; lost == 0 && function->contradicts && i < graph->block_count; i++)
        graph->blocks[i].miscounts = ~(uint32_t)MISCOUNT_LOST_ARC;
    if (lost == 0)
        return;
    VECTOR_APPEND(&whole.arcs, function->arcs.items, function->arcs.count);
    Solver solver = {0};
    for (int round = 0; round < MAX_ROUNDS; round++) {
        VECTOR_EACH (NotedArc, arc, &whole.arcs)
            arc->count = arc->flags & ARC_ON_TREE ? 0 : arc->count;
        solve_tree(&solver, &whole);
        if (!function->ran || round + 1 == MAX_ROUNDS || !rule_out_lost_arcs(&whole, lost))
            break;
    }
    solver_free(&solver);
    uint64_t *errors = allocate_zeroed(graph->block_count, sizeof *errors); /* of what flows in */
    for (uint32_t i = 0; i < graph->arc_count; i++) {
        const NotedArc *arc = &function->arcs.items[i];
        uint64_t error = whole.arcs.items[lost + i].count - arc->count;
        errors[arc->target] += error;
        FlowBlock *source = &graph->blocks[arc->source];
        source->miscounts |= error != 0 ? miscount_of_arc(i - source->first_arc) : 0;
    }
    for (uint32_t i = 0; i < graph->block_count; i++)
        graph->blocks[i].miscounts |= errors[i] != 0 ? MISCOUNT_ENTRIES : 0;
    free(errors);
    VECTOR_FREE(&whole.arcs);
}

void graph_take_counts(FlowGraph *graph, const NotedFunction *function) {
    for (uint32_t i = 0; i < graph->block_count; i++)
        graph->counts[i] = clamped(function->blocks.items[i].count);
}

FlowGraph *graph_build(const NotedFunction *function, const ObjectSources *sources) {
    uint32_t most_files = 1;
    VECTOR_EACH (const LineRun, run, &function->runs)
        most_files += run->source != function->source;
    FlowGraph *graph = flow_graph_new(function->block_count, (uint32_t)function->arcs.count,
                                      (uint32_t)function->lines.count,
                                      (uint32_t)LESSER(most_files, sources->files.count));
    graph->file_count = 0;
    add_file(graph, sources->files.items[function->source].path);
    copy_blocks(graph, function, sources);
    graph_take_counts(graph, function);
    for (uint32_t i = 0; i < graph->arc_count; i++) {
        const NotedArc *arc = &function->arcs.items[i];
        graph->arcs[i] = (FlowArc){.source = arc->source,
                                   .target = arc->target,
                                   .flags = arc->flags & ~(uint32_t)ARC_ON_TREE};
    }
    if (function->by_clang)
        mark_miscounts(graph, function);
    graph->complexity = complexity_of(graph, function);
    return graph;
}

void graph_seal(FlowGraph *graph) {
    uint64_t shape = 0;
    for (FlowBlock *block = graph->blocks; block < graph->blocks + graph->block_count; block++)
        shape = mix(shape ^ block->miscounts, block->arc_count, block->line_count * 2);
    for (FlowArc *arc = graph->arcs; arc < graph->arcs + graph->arc_count; arc++)
        shape = mix(mix(shape, arc->target, arc->flags), arc->branch_at.line, arc->branch_id);
    for (uint32_t i = 0; i < graph->line_count; i++)
        shape = mix(shape, graph->lines[i].file, graph->lines[i].line);
    /* Only base names, so that the shape does not depend on where the checkout lies. */
    for (uint32_t i = 1; i < graph->file_count; i++)
        shape = mix(shape, i, (uint32_t)str_hash(path_base_name(name_str(graph->files[i]))));
    graph->shape = shape;
}
