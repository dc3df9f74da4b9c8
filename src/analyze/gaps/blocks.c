#include "analyze/gaps/blocks.h"

#include "model/function_nesting.h"

bool is_own_line(const Subject *subject, FlowLine at) {
    const FunctionCount *function = subject->function;
    return subject->trace->files.items[at.file] == subject->file && at.line >= function->line &&
           (function->end_line == 0 || at.line <= function->end_line);
}

Reason blank_reason(const Subject *subject, GapKind kind) {
    return (Reason){.kind = kind,
                    .function_file = subject->file,
                    .function = subject->function,
                    .graph = subject->graph};
}

/* Where a block that ran ends. If that is not in the coverage, the last place before it that is. */
static FlowLine end_of_block(const Subject *subject, uint32_t index) {
    for (int step = 0; step < MAX_BLOCKS_WALKED && index != FLOW_ENTRY; step++) {
        const FlowBlock *block = &subject->graph->blocks[index];
        for (uint32_t i = block->line_count; i-- > 0;) {
            FlowLine at = subject->graph->lines[block->first_line + i];
            if (at.line != 0 && subject->trace->files.items[at.file])
                return at;
        }
        index = subject->trace->blocks.items[index].came_from;
    }
    return (FlowLine){0};
}

static Stop stop_on_line(const Subject *subject, FlowLine at) {
    if (at.line == 0)
        return (Stop){0};
    const FileCoverage *file = subject->trace->files.items[at.file];
    const LineCount *line = line_find(&file->records.lines, at.line);
    line = line ? line : line_find(&file->excluded, at.line);
    return (Stop){file, .hits = line ? line->count : 0, .line = at.line};
}

static bool has_other_instances(const Subject *subject) {
    return function_has_instances(&subject->file->records, subject->function);
}

static size_t arms_on_line(const Subject *subject, FlowLine at) {
    Map *counts = &subject->finder->arms_per_line;
    bool counted = counts->count > 0;
    for (uint32_t i = 0; !counted && i < subject->graph->arc_count; i++)
        if (subject->trace->arms.items[i])
            ++*map_at(counts, map_pair(subject->graph->arcs[i].branch_at.file,
                                       subject->graph->arcs[i].branch_at.line));
    return map_get(counts, map_pair(at.file, at.line));
}

/* Arms merge by their position on the line. If some other copy of the line has more arms than this
 * graph, the records mix different decisions, and do not say how often this one was evaluated. */
static bool arms_are_mixed(const Subject *subject, FlowLine at) {
    if (is_own_line(subject, at) && !has_other_instances(subject))
        return false;
    const BranchCounts *all = &subject->trace->files.items[at.file]->records.branches;
    return branches_from(all, at.line + 1) - branches_from(all, at.line) !=
           arms_on_line(subject, at);
}

static Stop stop_at_test(const Subject *subject, uint32_t index) {
    const FlowBlock *block = &subject->graph->blocks[index];
    FlowLine at = {0};
    uint64_t hits = 0;
    for (uint32_t i = block->first_arc; i < block->first_arc + block->arc_count; i++) {
        const FlowArc *arc = &subject->graph->arcs[i];
        if (arc->branch_at.line != 0 && subject->trace->files.items[arc->branch_at.file])
            at = arc->branch_at;
        if (subject->trace->arms.items[i])
            hits = saturating_add(hits, subject->trace->arms.items[i]->taken);
    }
    Stop stop = stop_on_line(subject, at.line ? at : end_of_block(subject, index));
    stop.lies_below = !subject->trace->marks_calls && block->line_count > 0 &&
                      subject->graph->lines[block->first_line].line > stop.line;
    stop.miscounted = block->miscounts;
    stop.hits = block->miscounts                               ? 0
                : hits > 0 && !arms_are_mixed(subject, at)     ? hits
                : at.line == 0 || has_other_instances(subject) ? 0
                                                               : subject->graph->counts[index];
    return stop;
}

/* No record counts calls. The graph does, unless some of the counts came from a tracefile. */
static void stop_at_call(const Subject *subject, uint32_t index, Reason *reason) {
    FlowLine at = end_of_block(subject, index);
    reason->stop = stop_on_line(subject, at);
    if (!graphs_hold_every_call(subject->function))
        return;
    /* The records cannot tell which of a line's calls failed to return. */
    for (int step = 0; step < MAX_BLOCKS_WALKED; step++) {
        if (index == FLOW_ENTRY || end_of_block(subject, index).line != at.line)
            return;
        if (subject->graph->counts[index] > 0) {
            reason->stop.hits = subject->graph->counts[index];
            reason->own_hits = true;
            return;
        }
        index = subject->trace->blocks.items[index].came_from;
    }
}

/* Whether the straight code after a call leads to a decision that was made. */
static bool returned_elsewhere(const Subject *subject, uint32_t index) {
    for (int step = 0; step < MAX_BLOCKS_WALKED; step++) {
        const FlowBlock *block = &subject->graph->blocks[index];
        const FlowArc *onward = NULL;
        for (uint32_t i = block->first_arc; i < block->first_arc + block->arc_count; i++)
            if (!(subject->graph->arcs[i].flags & (ARC_FAKE | ARC_THROW)))
                onward = &subject->graph->arcs[i];
        if (!onward || onward->target == FLOW_EXIT ||
            subject->trace->blocks.items[onward->target].in_count != 1)
            return false;
        index = onward->target;
        if (subject->trace->blocks.items[index].ran)
            return true;
    }
    return false;
}

/* The last decision on the way to a block that ran, or else the entry. */
static uint32_t decision_before(const Subject *subject, uint32_t index) {
    for (int step = 0; step < MAX_BLOCKS_WALKED && index != FLOW_ENTRY; step++) {
        index = subject->trace->blocks.items[index].came_from;
        if (!subject->trace->blocks.items[index].calls &&
            subject->graph->blocks[index].arc_count > 1)
            return index;
    }
    return FLOW_ENTRY;
}

Reason reason_at_block(const Subject *subject, uint32_t index) {
    const TracedBlock *block = &subject->trace->blocks.items[index];
    Reason reason = blank_reason(subject, GAP_BRANCH);
    reason.kind_in_source =
        !subject->trace->marks_calls || subject->graph->blocks[index].exceptional;
    if ((!block->calls && block->open_arcs > 0) || subject->graph->blocks[index].miscounts) {
        reason.stop = stop_at_test(subject, index);
        return reason;
    }
    /* A line that only this instance has, amid code that only other instances ran. */
    uint32_t decision = has_other_instances(subject) && returned_elsewhere(subject, index)
                            ? decision_before(subject, index)
                            : FLOW_ENTRY;
    if (decision != FLOW_ENTRY) {
        reason.stop = stop_at_test(subject, decision);
        reason.stop.one_instance = true;
    } else {
        reason.kind = GAP_CALL;
        stop_at_call(subject, index, &reason);
    }
    return reason;
}

Reason reason_of_no_throw(const Subject *subject, uint32_t index) {
    Reason reason = blank_reason(subject, GAP_CATCH);
    reason.stop = stop_at_test(subject, index);
    return reason;
}

/* GCC sends all of a function's computed gotos through one block without lines. */
Reason reason_of_no_jump(const Subject *subject) {
    Reason reason = blank_reason(subject, GAP_BRANCH);
    const TracedBlock *blocks = subject->trace->blocks.items, *exit = &blocks[FLOW_EXIT];
    for (uint32_t i = 0; i < LESSER(exit->in_count, MAX_BLOCKS_WALKED); i++) {
        const FlowArc *arc =
            &subject->graph->arcs[subject->trace->incoming.items[exit->first_in + i]];
        const FlowBlock *block = &subject->graph->blocks[arc->source];
        if ((arc->flags & ARC_FAKE) && block->arc_count == 1 && block->line_count == 0 &&
            blocks[arc->source].ran) {
            reason.stop = stop_on_line(subject, end_of_block(subject, arc->source));
            reason.stop.shared = blocks[arc->source].in_count > 1;
        }
    }
    return reason;
}
