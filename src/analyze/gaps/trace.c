#include "analyze/gaps/trace.h"

#include "base/number.h"

bool trace_lines(Trace *trace, const Coverage *coverage, const FlowGraph *graph) {
    trace->graph = graph;
    trace->places = flow_graph_lines(graph, &trace->unfolded);
    VECTOR_ZEROED(&trace->files, graph->file_count);
    for (uint32_t i = 0; i < graph->file_count; i++)
        trace->files.items[i] = coverage_find(coverage, graph->files[i]);

    bool uncovered = false;
    size_t near = 0;
    VECTOR_ZEROED(&trace->lines, graph->line_count);
    for (uint32_t i = 0; i < graph->line_count; i++) {
        FlowLine at = trace->places[i];
        const FileCoverage *file = trace->files.items[at.file];
        const LineCounts *lines = file ? &file->records.lines : &(LineCounts){0};
        near = lines_from_near(lines, near, at.line);
        if (near < lines->count && lines->items[near].line == at.line)
            uncovered |= (trace->lines.items[i] = &lines->items[near])->count == 0;
    }
    return uncovered;
}

static void find_arms(Trace *trace) {
    const FlowGraph *graph = trace->graph;
    VECTOR_ZEROED(&trace->arms, graph->arc_count);
    for (uint32_t i = 0; i < graph->arc_count; i++) {
        const FlowArc *arc = &graph->arcs[i];
        const FileCoverage *file =
            arc->branch_at.line ? trace->files.items[arc->branch_at.file] : NULL;
        if (file)
            trace->arms.items[i] =
                branch_find(&file->records.branches, arc->branch_at.line, 0, arc->branch_id);
    }
}

static bool arc_may_be_taken(const Trace *trace, uint32_t arc) {
    return !trace->arms.items[arc] || trace->arms.items[arc]->taken > 0;
}

static bool arc_was_taken(const Trace *trace, uint32_t arc) {
    return trace->arms.items[arc] && trace->arms.items[arc]->taken > 0;
}

static void link_blocks(Trace *trace) {
    const FlowGraph *graph = trace->graph;
    VECTOR_ZEROED(&trace->blocks, graph->block_count);
    VECTOR_ZEROED(&trace->incoming, graph->arc_count);
    TracedBlock *blocks = trace->blocks.items;
    trace->marks_calls = false;
    for (uint32_t i = 0; i < graph->arc_count; i++) {
        const FlowArc *arc = &graph->arcs[i];
        blocks[arc->target].first_in++;
        blocks[arc->source].open_arcs += arc_may_be_taken(trace, i);
        blocks[arc->source].calls |= (arc->flags & ARC_FAKE) && arc->source != FLOW_ENTRY;
        trace->marks_calls |= arc->flags != 0;
    }
    uint32_t total = 0;
    VECTOR_EACH (TracedBlock, block, &trace->blocks) {
        uint32_t count = block->first_in;
        block->first_in = total;
        total += count;
    }
    for (uint32_t i = 0; i < graph->arc_count; i++) {
        TracedBlock *target = &blocks[graph->arcs[i].target];
        trace->incoming.items[target->first_in + target->in_count++] = i;
    }
}

/* Finds an uncovered line that the block's count is part of. GCC credits a block only to the
 * highest line of each file that it names, so its other lines can read 0 although it ran. */
static const LineCount *uncovered_own_line(const Trace *trace, const FlowBlock *block) {
    const FlowLine *lines = trace->graph->lines;
    uint32_t end = block->first_line + block->line_count, highest = block->first_line;
    for (uint32_t i = block->first_line; i < end; i++) {
        if (!trace->marks_calls || lines[i].line > lines[highest].line)
            highest = i;
        if (trace->marks_calls && i + 1 < end && lines[i + 1].file == lines[i].file)
            continue;
        const LineCount *record = trace->lines.items[highest];
        if (record && record->count == 0)
            return record;
        highest = i + 1;
    }
    return NULL;
}

static bool entered_by_taken_arm(const Trace *trace, const TracedBlock *block) {
    for (uint32_t i = 0; i < block->in_count; i++)
        if (arc_was_taken(trace, trace->incoming.items[block->first_in + i]))
            return true;
    return false;
}

static void mark_dead(Trace *trace, uint32_t block) {
    if (block > FLOW_EXIT && !trace->blocks.items[block].dead) {
        trace->blocks.items[block].dead = true;
        VECTOR_PUSH(&trace->pending, block);
    }
}

/* A block that was never left did not run, unless it ends in a call. With clang any block may. */
static void mark_dead_if_never_left(Trace *trace, uint32_t index) {
    const TracedBlock *block = &trace->blocks.items[index];
    if (block->open_arcs == 0 && trace->graph->blocks[index].arc_count > 0 &&
        (trace->marks_calls || !entered_by_taken_arm(trace, block)))
        mark_dead(trace, index);
}

static void mark_dead_by_lines(Trace *trace) {
    const FlowGraph *graph = trace->graph;
    uint32_t last = graph->block_count - 1;
    /* GCC credits its last block to a line only if it credits no other block to it. */
    const LineCount *last_line = uncovered_own_line(trace, &graph->blocks[last]);
    for (uint32_t block = 0; block < last; block++) {
        const LineCount *line = uncovered_own_line(trace, &graph->blocks[block]);
        if (line)
            mark_dead(trace, block);
        if (line == last_line && trace->marks_calls)
            last_line = NULL;
    }
    if (last_line)
        mark_dead(trace, last);
}

static void find_dead_blocks(Trace *trace) {
    const FlowGraph *graph = trace->graph;
    mark_dead_by_lines(trace);
    for (uint32_t block = 0; block < graph->block_count; block++)
        mark_dead_if_never_left(trace, block);
    while (trace->pending.count > 0) {
        const TracedBlock *dead =
            &trace->blocks.items[trace->pending.items[--trace->pending.count]];
        for (uint32_t i = 0; i < dead->in_count; i++) {
            uint32_t arc = trace->incoming.items[dead->first_in + i];
            uint32_t source = graph->arcs[arc].source;
            if (arc_may_be_taken(trace, arc)) {
                trace->blocks.items[source].open_arcs--;
                mark_dead_if_never_left(trace, source);
            }
        }
    }
}

static void mark_ran(Trace *trace, uint32_t index, uint32_t came_from) {
    TracedBlock *block = &trace->blocks.items[index];
    if (!block->ran && !block->dead) {
        block->ran = true;
        block->came_from = came_from;
        VECTOR_PUSH(&trace->pending, index);
    }
}

/* A throw or a re-entry needs a record to show that it happened. */
static void spread_from(Trace *trace, uint32_t start) {
    const FlowGraph *graph = trace->graph;
    mark_ran(trace, start, FLOW_ENTRY);
    while (trace->pending.count > 0) {
        uint32_t source = trace->pending.items[--trace->pending.count];
        const FlowBlock *block = &graph->blocks[source];
        for (uint32_t i = block->first_arc; i < block->first_arc + block->arc_count; i++)
            if (graph->arcs[i].flags & (ARC_THROW | ARC_FAKE) ? arc_was_taken(trace, i)
                                                              : arc_may_be_taken(trace, i))
                mark_ran(trace, graph->arcs[i].target, source);
    }
}

static bool all_lines_covered(const Trace *trace, const FlowBlock *block) {
    for (uint32_t i = block->first_line; i < block->first_line + block->line_count; i++)
        if (!trace->lines.items[i] || trace->lines.items[i]->count == 0)
            return false;
    return block->line_count > 0;
}

void trace_blocks(Trace *trace) {
    const FlowGraph *graph = trace->graph;
    find_arms(trace);
    link_blocks(trace);
    find_dead_blocks(trace);
    spread_from(trace, FLOW_ENTRY);
    /* Some code that ran has no known way in: after longjmp, or a computed goto. */
    for (uint32_t i = 0; i < graph->arc_count; i++) {
        const FlowArc *arc = &graph->arcs[i];
        if (arc_was_taken(trace, i))
            spread_from(trace, arc->source);
        else if (arc->source == FLOW_ENTRY && all_lines_covered(trace, &graph->blocks[arc->target]))
            spread_from(trace, arc->target);
    }
}

void trace_free(Trace *trace) {
    VECTOR_FREE(&trace->unfolded);
    VECTOR_FREE(&trace->files);
    VECTOR_FREE(&trace->lines);
    VECTOR_FREE(&trace->arms);
    VECTOR_FREE(&trace->blocks);
    VECTOR_FREE(&trace->incoming);
    VECTOR_FREE(&trace->pending);
}
