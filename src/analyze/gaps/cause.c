/* Code that never ran is split by dominance. With all that did run taken as one node, each block
 * that this node dominates directly starts a cause, and the blocks below it in the dominator tree
 * belong to the same one. */
#include "analyze/gaps/cause.h"

#include "base/number.h"

/* One graph being examined. */
typedef struct {
    CauseFinder *finder;
    const Trace *trace;
    const FlowGraph *graph;
    const FileCoverage *file;
    const FunctionCount *function;
    Claims *claims;
} Subject;

static bool is_own_line(const Subject *subject, FlowLine at) {
    const FunctionCount *function = subject->function;
    return subject->trace->files.items[at.file] == subject->file && at.line >= function->line &&
           (function->end_line == 0 || at.line <= function->end_line);
}

static Cause blank_cause(const Subject *subject, GapKind kind) {
    return (Cause){.kind = kind,
                   .function_file = subject->file,
                   .function = subject->function,
                   .graph = subject->graph};
}

static Cause *keep_cause(const Subject *subject, Cause cause) {
    Cause *kept = ARENA_NEW(subject->finder->arena, Cause, 1);
    *kept = cause;
    return kept;
}

static void claim_lines(const Subject *subject, uint32_t first, uint32_t count, Cause *cause,
                        ClaimStrength own, ClaimStrength other) {
    for (uint32_t i = first; i < first + count; i++) {
        const LineCount *line = subject->trace->lines.items[i];
        FlowLine at = subject->graph->lines[i];
        if (line && line->count == 0)
            VECTOR_PUSH(&subject->claims->claims,
                        (Claim){subject->trace->files.items[at.file], line, cause,
                                is_own_line(subject, at) ? own : other});
    }
}

static void claim_uncalled(const Subject *subject) {
    ClaimStrength strength = CLAIM_UNCALLED;
    for (uint32_t i = 0; i < subject->graph->line_count; i++) {
        const LineCount *line = subject->trace->lines.items[i];
        if (line && line->count > 0 && is_own_line(subject, subject->graph->lines[i]))
            strength = CLAIM_INSTANCE;
    }
    claim_lines(subject, 0, subject->graph->line_count,
                keep_cause(subject, blank_cause(subject, GAP_FUNCTION)), strength, CLAIM_LEFT_OVER);
}

/* Where a block that ran ends. If that is not in the coverage, the last place before it that is. */
static FlowLine end_of_block(const Subject *subject, uint32_t index) {
    enum { MOST_BLOCKS_BACK = 256 };
    for (int step = 0; step < MOST_BLOCKS_BACK && index != FLOW_ENTRY; step++) {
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

static Guard guard_on_line(const Subject *subject, FlowLine at) {
    if (at.line == 0)
        return (Guard){0};
    const FileCoverage *file = subject->trace->files.items[at.file];
    const LineCount *line = line_find(&file->records.lines, at.line);
    line = line ? line : line_find(&file->excluded, at.line);
    return (Guard){file, line ? line->count : 0, at.line};
}

static bool has_other_instances(const Subject *subject) {
    const FunctionCounts *all = &subject->file->records.functions;
    const FunctionCount *function = subject->function;
    return function->graph->next ||
           (function > all->items && function[-1].line == function->line) ||
           (function < &VECTOR_LAST(all) && function[1].line == function->line);
}

static size_t arms_on_line(const Subject *subject, FlowLine at) {
    Map *counts = &subject->finder->arms_per_line;
    bool counted = counts->count > 0;
    for (uint32_t i = 0; !counted && i < subject->graph->arc_count; i++)
        if (subject->trace->arms.items[i]) {
            FlowLine arm_at = subject->graph->arcs[i].branch_at;
            uint64_t key = map_pair(arm_at.file, arm_at.line);
            map_set(counts, key, map_index(counts, key, 0) + 1);
        }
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

static Guard branch_guard(const Subject *subject, uint32_t index) {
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
    Guard guard = guard_on_line(subject, at.line ? at : end_of_block(subject, index));
    if (hits > 0 && !arms_are_mixed(subject, at))
        guard.hits = hits;
    return guard;
}

static bool graphs_hold_every_call(const FunctionCount *function) {
    uint64_t calls = 0;
    for (const FlowGraph *graph = function->graph; graph; graph = graph->next)
        calls = saturating_add(calls, graph->blocks[FLOW_ENTRY].count);
    return calls == function->hits;
}

/* No record counts calls. The graph does, unless some of the counts came from a tracefile. */
static void set_call_guard(const Subject *subject, uint32_t index, Cause *cause) {
    enum { MOST_CALLS_ON_A_LINE = 64 };
    FlowLine at = end_of_block(subject, index);
    cause->guard = guard_on_line(subject, at);
    if (!graphs_hold_every_call(subject->function))
        return;
    /* The records cannot tell which of a line's calls failed to return. */
    for (int step = 0; step < MOST_CALLS_ON_A_LINE; step++) {
        if (index == FLOW_ENTRY || end_of_block(subject, index).line != at.line)
            return;
        if (subject->graph->blocks[index].count > 0) {
            cause->guard.hits = subject->graph->blocks[index].count;
            cause->own_hits = true;
            return;
        }
        index = subject->trace->blocks.items[index].came_from;
    }
}

/* Why a block that ran was not left by some arc: as the cause of the ordinary ones. */
static Cause cause_at_block(const Subject *subject, uint32_t index) {
    const TracedBlock *block = &subject->trace->blocks.items[index];
    bool decides = !block->calls && block->open_arcs > 0;
    Cause cause = blank_cause(subject, decides ? GAP_BRANCH : GAP_CALL);
    if (decides)
        cause.guard = branch_guard(subject, index);
    else
        set_call_guard(subject, index, &cause);
    cause.kind_in_source =
        !subject->trace->marks_calls || subject->graph->blocks[index].exceptional;
    return cause;
}

/* Of several reasons for the same code, people name the test that was passed over most often. */
static bool is_better_reason(const Cause *a, const Cause *b) {
    if ((a->kind == GAP_CATCH) != (b->kind == GAP_CATCH))
        return b->kind == GAP_CATCH;
    return a->guard.hits != b->guard.hits ? a->guard.hits > b->guard.hits
                                          : a->guard.line < b->guard.line;
}

/* A block that ran has one cause for all its arcs, which is only ever copied. */
static Cause reason_for_arc(const Subject *subject, const FlowArc *arc) {
    if (arc->flags & ARC_THROW) {
        Cause cause = blank_cause(subject, GAP_CATCH);
        cause.guard = branch_guard(subject, arc->source);
        return cause;
    }
    Cause **known = &subject->finder->block_causes.items[arc->source];
    if (!*known)
        *known = keep_cause(subject, cause_at_block(subject, arc->source));
    return **known;
}

/* Inherits the cause of the predecessors if they all have the same, and else starts one. Arcs that
 * close a loop come from blocks that have none yet. */
static Cause *cause_of_block(const Subject *subject, uint32_t index) {
    const TracedBlock *blocks = subject->trace->blocks.items;
    const uint32_t *incoming = subject->trace->incoming.items + blocks[index].first_in;
    Cause best = {0}, *inherited = NULL;
    size_t reasons = 0;
    for (uint32_t i = 0; i < blocks[index].in_count; i++) {
        const FlowArc *arc = &subject->graph->arcs[incoming[i]];
        Cause *before = subject->finder->block_causes.items[arc->source];
        bool ran = blocks[arc->source].ran;
        /* That a handler also falls through to ordinary code is no second reason for it. */
        bool from_handler = subject->graph->blocks[arc->source].exceptional &&
                            !subject->graph->blocks[index].exceptional;
        if ((arc->flags & ARC_FAKE) || (!ran && (!before || before == inherited || from_handler)))
            continue;
        Cause reason = ran ? reason_for_arc(subject, arc) : *before;
        inherited = ran ? inherited : before;
        if (reasons++ == 0 || is_better_reason(&reason, &best))
            best = reason;
    }
    if (reasons == 0 || (reasons == 1 && inherited))
        return inherited;
    best.shared = reasons > 1;
    /* Clean-up that several calls share is not behind the branch that hides some of them. */
    if (subject->graph->blocks[index].exceptional && best.shared && !best.kind_in_source)
        best.kind = GAP_CATCH;
    return keep_cause(subject, best);
}

/* Lists the blocks that the entry leads to, each after all that it leads to in turn. */
static void order_blocks(CauseFinder *finder, const FlowGraph *graph) {
    Indices *stack = &finder->trace.pending;
    VECTOR_ZEROED(&finder->next_arc, graph->block_count);
    uint32_t *next = finder->next_arc.items; /* 0: not seen; else 1 + the arcs already followed */
    finder->order.count = 0;
    next[FLOW_ENTRY] = 1;
    VECTOR_PUSH(stack, FLOW_ENTRY);
    while (stack->count > 0) {
        uint32_t index = VECTOR_LAST(stack);
        const FlowBlock *block = &graph->blocks[index];
        if (next[index] > block->arc_count) {
            VECTOR_PUSH(&finder->order, index);
            stack->count--;
            continue;
        }
        uint32_t target = graph->arcs[block->first_arc + next[index]++ - 1].target;
        if (next[target] == 0) {
            next[target] = 1;
            VECTOR_PUSH(stack, target);
        }
    }
}

static void claim_block(const Subject *subject, uint32_t index, Cause *cause) {
    const FlowBlock *block = &subject->graph->blocks[index];
    bool thrown = cause->kind == GAP_CATCH;
    claim_lines(subject, block->first_line, block->line_count, cause,
                thrown ? CLAIM_THROWN : CLAIM_GUARDED, thrown ? CLAIM_THROWN : CLAIM_INLINED);

    const TracedBlock *blocks = subject->trace->blocks.items;
    for (uint32_t i = 0; !thrown && i < blocks[index].in_count; i++) {
        uint32_t arc = subject->trace->incoming.items[blocks[index].first_in + i];
        if (subject->trace->arms.items[arc] && blocks[subject->graph->arcs[arc].source].ran)
            VECTOR_PUSH(&subject->claims->arms, (CauseArm){subject->trace->arms.items[arc], cause});
    }
}

static void claim_guarded(const Subject *subject) {
    CauseFinder *finder = subject->finder;
    trace_blocks(&finder->trace, finder->use_branches);
    order_blocks(finder, subject->graph);
    VECTOR_ZEROED(&finder->block_causes, subject->graph->block_count);
    Cause **causes = finder->block_causes.items;
    const TracedBlock *blocks = subject->trace->blocks.items;
    for (size_t i = finder->order.count; i-- > 0;) {
        uint32_t index = finder->order.items[i];
        if (!blocks[index].ran && index != FLOW_EXIT)
            causes[index] = cause_of_block(subject, index);
    }
    for (uint32_t index = 0; index < subject->graph->block_count; index++)
        if (!blocks[index].ran && causes[index])
            claim_block(subject, index, causes[index]);
    map_free(&finder->arms_per_line);
}

void causes_find(CauseFinder *finder, const FileCoverage *file, Claims *claims) {
    VECTOR_EACH (const FunctionCount, function, &file->records.functions)
        for (const FlowGraph *graph = function->graph; graph; graph = graph->next) {
            if (graph->block_count <= FLOW_EXIT ||
                !trace_lines(&finder->trace, finder->coverage, graph))
                continue;
            Subject subject = {finder, &finder->trace, graph, file, function, claims};
            if (function->hits == 0)
                claim_uncalled(&subject);
            else
                claim_guarded(&subject);
        }
}

void cause_finder_free(CauseFinder *finder) {
    trace_free(&finder->trace);
    VECTOR_FREE(&finder->block_causes);
    VECTOR_FREE(&finder->order);
    VECTOR_FREE(&finder->next_arc);
}
