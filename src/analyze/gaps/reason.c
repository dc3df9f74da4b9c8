/* Code that never ran is split by dominance. With all that did run taken as one node, each block
 * that this node dominates directly starts a reason, and the blocks below it in the dominator tree
 * belong to the same one. */
#include "analyze/gaps/blocks.h"

static Reason *keep_reason(const Subject *subject, Reason reason) {
    Reason *kept = ARENA_NEW(&subject->finder->arena, Reason, 1);
    *kept = reason;
    return kept;
}

static void claim_lines(const Subject *subject, uint32_t first, uint32_t count, Reason *reason,
                        ClaimStrength own, ClaimStrength other) {
    Claim *last = NULL;
    for (uint32_t i = first; i < first + count; i++) {
        const LineCount *line = subject->trace->lines.items[i];
        if (!line || line->count > 0)
            continue;
        FlowLine at = subject->trace->places[i];
        Claim claim = {subject->trace->files.items[at.file], line, reason,
                       is_own_line(subject, at) ? own : other, 1};
        if (last && last->file == claim.file && last->strength == claim.strength &&
            line >= last->line && line <= last->line + last->count) {
            last->count += line == last->line + last->count;
        } else {
            VECTOR_PUSH(&subject->claims->claims, claim);
            last = &VECTOR_LAST(&subject->claims->claims);
        }
    }
}

static void claim_uncalled(const Subject *subject) {
    ClaimStrength strength = CLAIM_UNCALLED;
    for (uint32_t i = 0; i < subject->graph->line_count; i++) {
        const LineCount *line = subject->trace->lines.items[i];
        if (line && line->count > 0 && is_own_line(subject, subject->trace->places[i]))
            strength = CLAIM_INSTANCE;
    }
    claim_lines(subject, 0, subject->graph->line_count,
                keep_reason(subject, blank_reason(subject, GAP_FUNCTION)), strength,
                CLAIM_LEFT_OVER);
}

/* Of several reasons for the same code, people name the test that was passed over most often. */
static bool is_better_reason(const Reason *a, const Reason *b) {
    if ((a->kind == GAP_CATCH) != (b->kind == GAP_CATCH))
        return b->kind == GAP_CATCH;
    return a->stop.hits != b->stop.hits ? a->stop.hits > b->stop.hits : a->stop.line < b->stop.line;
}

/* At the end of a scope, every way out passes through the destructors, and a test of the compiler's
 * then picks where to go on. The way that falls off the end is the last one into that stretch. */
static Reason *reason_of_way_in(const Subject *subject, uint32_t index) {
    const TracedBlock *blocks = subject->trace->blocks.items;
    for (int step = 0; step < MAX_BLOCKS_WALKED && blocks[index].in_count == 1 &&
                       blocks[blocks[index].came_from].calls;
         step++)
        index = blocks[index].came_from;
    for (uint32_t i = blocks[index].in_count; i-- > 0;) {
        uint32_t arc = subject->trace->incoming.items[blocks[index].first_in + i];
        uint32_t source = subject->graph->arcs[arc].source;
        if (!blocks[source].ran && !subject->graph->blocks[source].exceptional)
            return subject->finder->block_reasons.items[source];
    }
    return NULL;
}

/* A block that ran has one reason for all its arcs, which is only ever copied. */
static Reason reason_for_arc(const Subject *subject, const FlowArc *arc) {
    if (arc->flags & ARC_THROW)
        return reason_of_no_throw(subject, arc->source);
    Reason **known = &subject->finder->block_reasons.items[arc->source];
    if (!*known) {
        *known = keep_reason(subject, reason_at_block(subject, arc->source));
        (*known)->way_in = reason_of_way_in(subject, arc->source);
    }
    Reason reason = **known;
    if (reason.kind == GAP_BRANCH && !reason.stop.one_instance &&
        subject->trace->files.items[arc->branch_at.file] == reason.stop.file)
        reason.stop.arm = subject->trace->arms.items[arc - subject->graph->arcs];
    return reason;
}

/* Inherits the reason of the predecessors if they all have the same, and else starts one. Arcs that
 * close a loop come from blocks that have none yet. */
static Reason *reason_of_block(const Subject *subject, uint32_t index) {
    const TracedBlock *blocks = subject->trace->blocks.items;
    const uint32_t *incoming = subject->trace->incoming.items + blocks[index].first_in;
    Reason best = {0}, *inherited = NULL;
    size_t reasons = 0;
    bool shared = false, several = false, jumped_to = false;
    for (uint32_t i = 0; i < blocks[index].in_count; i++) {
        const FlowArc *arc = &subject->graph->arcs[incoming[i]];
        Reason *before = subject->finder->block_reasons.items[arc->source];
        bool ran = blocks[arc->source].ran;
        /* That a handler also falls through to ordinary code is no second reason for it. */
        bool from_handler = subject->graph->blocks[arc->source].exceptional &&
                            !subject->graph->blocks[index].exceptional;
        jumped_to |= (arc->flags & ARC_FAKE) && arc->source == FLOW_ENTRY;
        if ((arc->flags & ARC_FAKE) || (!ran && (!before || before == inherited || from_handler)))
            continue;
        Reason reason = ran ? reason_for_arc(subject, arc) : *before;
        inherited = ran ? inherited : before;
        shared |= reason.stop.shared || (reasons > 0 && reason.stop.line != best.stop.line);
        several |= reason.stop.several || reasons > 0;
        if (reasons++ == 0 || is_better_reason(&reason, &best))
            best = reason;
    }
    if (reasons == 0 && jumped_to)
        return keep_reason(subject, reason_of_no_jump(subject));
    if (reasons == 0 || (reasons == 1 && inherited))
        return inherited;
    best.stop.shared = shared;
    best.stop.several = several;
    return keep_reason(subject, best);
}

static void claim_block(const Subject *subject, uint32_t index, Reason *reason) {
    const FlowBlock *block = &subject->graph->blocks[index];
    bool thrown = reason->kind == GAP_CATCH || (block->exceptional && !reason->kind_in_source);
    claim_lines(subject, block->first_line, block->line_count, reason,
                thrown ? CLAIM_THROWN : CLAIM_GUARDED, thrown ? CLAIM_THROWN : CLAIM_INLINED);

    const TracedBlock *blocks = subject->trace->blocks.items;
    for (uint32_t i = 0; !thrown && i < blocks[index].in_count; i++) {
        uint32_t arc = subject->trace->incoming.items[blocks[index].first_in + i];
        if (subject->trace->arms.items[arc] && blocks[subject->graph->arcs[arc].source].ran)
            VECTOR_PUSH(
                &subject->claims->arms,
                (ReasonArm){subject->trace->files.items[subject->graph->arcs[arc].branch_at.file],
                            subject->trace->arms.items[arc], reason});
    }
}

static void claim_guarded(const Subject *subject) {
    ReasonFinder *finder = subject->finder;
    trace_blocks(&finder->trace);
    block_order_read(&finder->order, subject->graph);
    VECTOR_ZEROED(&finder->block_reasons, subject->graph->block_count);
    Reason **reasons = finder->block_reasons.items;
    const TracedBlock *blocks = subject->trace->blocks.items;
    for (size_t i = finder->order.blocks.count; i-- > 0;) {
        uint32_t index = finder->order.blocks.items[i];
        if (!blocks[index].ran && index != FLOW_EXIT)
            reasons[index] = reason_of_block(subject, index);
    }
    for (uint32_t index = 0; index < subject->graph->block_count; index++)
        if (!blocks[index].ran && reasons[index])
            claim_block(subject, index, reasons[index]);
    map_free(&finder->arms_per_line);
}

void reasons_find(ReasonFinder *finder, const FileCoverage *file, Claims *claims) {
    VECTOR_EACH (const FunctionCount, function, &file->records.functions) {
        graphs_prefetch(&file->records.functions, function);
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
}

static bool is_same_reason(const Reason *a, const Reason *b) {
    return a->graph != b->graph && a->kind == b->kind && a->stop.file == b->stop.file &&
           a->stop.line == b->stop.line && a->function_file == b->function_file &&
           a->function->line == b->function->line;
}

/* Instances that claim one line for one reason give one gap, even if one has a line more. */
static void join_instances(Reason *first, Reason *later) {
    first = first->same_as ? first->same_as : first;
    if (later->same_as || !is_same_reason(first, later))
        return;
    later->same_as = first;
    first->stop.hits = first->own_hits && later->own_hits
                           ? saturating_add(first->stop.hits, later->stop.hits)
                           : GREATER(first->stop.hits, later->stop.hits);
    first->own_hits &= later->own_hits;
    first->stop.several |= later->stop.several || later->stop.arm != first->stop.arm;
}

void claim_weigh(const Claim *claim, const Claim **winners) {
    for (const Claim **winner = winners; winner < winners + claim->count; winner++)
        if (!*winner || claim->strength < (*winner)->strength)
            *winner = claim;
        else if (claim->strength == (*winner)->strength)
            join_instances((*winner)->reason, claim->reason);
}

void reason_finder_free(ReasonFinder *finder) {
    arena_free(&finder->arena);
    trace_free(&finder->trace);
    VECTOR_FREE(&finder->block_reasons);
    block_order_free(&finder->order);
}
