/* A folded graph has its lines, and then its blocks and arcs, as a run of LEB128 numbers after its
 * files. A line is given by its distance from the one before. */
#include "model/flow_graph.h"

enum { MAX_NUMBER_BYTES = 5, NUMBERS_OF_BLOCK = 3, NUMBERS_OF_ARC = 4, NUMBERS_OF_LINE = 2 };
enum { FLAG_BITS = 3, ARC_IS_COUNTED = 1 << FLAG_BITS };

static inline char *put_number(char *out, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        *out++ = (char)(value | 0x80);
    *out++ = (char)value;
    return out;
}

static uint64_t take_number(Str *numbers) {
    uint64_t value = 0;
    str_take_varint(numbers, &value);
    return value;
}

/* The sign is in the lowest bit. */
static uint64_t distance(uint32_t from, uint32_t to) {
    return to >= from ? (uint64_t)(to - from) * 2 : (uint64_t)(from - to) * 2 - 1;
}

static uint32_t moved(uint32_t from, uint64_t by) {
    return by % 2 == 0 ? from + (uint32_t)(by / 2) : from - (uint32_t)((by + 1) / 2);
}

static inline char *put_line(char *out, FlowLine line, FlowLine *latest) {
    bool changes_file = line.file != latest->file;
    out = put_number(out, distance(latest->line, line.line) * 2 + changes_file);
    *latest = line;
    return changes_file ? put_number(out, line.file) : out;
}

static inline FlowLine take_line(Str *numbers, FlowLine *latest) {
    uint64_t first = take_number(numbers);
    latest->line = moved(latest->line, first / 2);
    if (first % 2 == 1)
        latest->file = (uint32_t)take_number(numbers);
    return *latest;
}

static char *put_arc(char *out, const FlowArc *arc, FlowLine *latest) {
    bool is_counted = arc->branch_at.line != 0;
    out = put_number(out, (uint64_t)arc->target << (FLAG_BITS + 1) | arc->flags |
                              (is_counted ? ARC_IS_COUNTED : 0));
    return is_counted ? put_number(put_line(out, arc->branch_at, latest), arc->branch_id) : out;
}

static FlowArc take_arc(Str *numbers, uint32_t source, FlowLine *latest) {
    uint64_t first = take_number(numbers);
    FlowArc arc = {.source = source,
                   .target = (uint32_t)(first >> (FLAG_BITS + 1)),
                   .flags = first & (ARC_IS_COUNTED - 1)};
    if (first & ARC_IS_COUNTED) {
        arc.branch_at = take_line(numbers, latest);
        arc.branch_id = (uint32_t)take_number(numbers);
    }
    return arc;
}

/* Returns the numbers that follow. */
static Str take_lines(const FlowGraph *folded, FlowLine *lines) {
    Str numbers = {(const char *)(folded->files + folded->file_count), SIZE_MAX};
    FlowLine latest = {0};
    for (uint32_t i = 0; i < folded->line_count; i++)
        lines[i] = take_line(&numbers, &latest);
    return numbers;
}

const FlowLine *flow_graph_lines(const FlowGraph *graph, FlowLines *scratch) {
    if (graph->blocks != NULL)
        return graph->lines;
    VECTOR_RESERVE(scratch, graph->line_count);
    take_lines(graph, scratch->items);
    return scratch->items;
}

/* False if something ran after all, as it can after a fork. */
static bool put_graph(Buffer *numbers, const FlowGraph *graph) {
    char *start =
        buffer_reserve(numbers, MAX_NUMBER_BYTES * (NUMBERS_OF_BLOCK * (size_t)graph->block_count +
                                                    NUMBERS_OF_ARC * (size_t)graph->arc_count +
                                                    NUMBERS_OF_LINE * (size_t)graph->line_count));
    char *out = start;
    FlowLine latest = {0}, latest_branch = {0};
    for (uint32_t i = 0; i < graph->line_count; i++)
        out = put_line(out, graph->lines[i], &latest);
    uint64_t counts = 0;
    for (const FlowBlock *block = graph->blocks; block < graph->blocks + graph->block_count;
         block++) {
        out = put_number(out, (uint64_t)block->arc_count << 2 | (block->miscounts ? 2U : 0) |
                                  block->exceptional);
        out = block->miscounts ? put_number(out, block->miscounts) : out;
        out = put_number(out, block->line_count);
        counts |= graph->counts[block - graph->blocks];
        for (uint32_t i = block->first_arc; i < block->first_arc + block->arc_count; i++)
            out = put_arc(out, &graph->arcs[i], &latest_branch);
    }
    numbers->size = (size_t)(out - start);
    return counts == 0;
}

/* Moves all but the lines, blocks and arcs, and frees `from`. */
static FlowGraph *move_rest(FlowGraph *to, FlowGraph *from) {
    memcpy(to->files, from->files, from->file_count * sizeof(const Name *));
    to->next = from->next;
    to->shape = from->shape;
    to->complexity = from->complexity;
    from->next = NULL;
    flow_graph_free(from);
    return to;
}

FlowGraph *flow_graph_fold(FlowGraph *graph, Buffer *scratch) {
    scratch->size = 0;
    if (graph->block_count == 0 || graph->counts[FLOW_ENTRY] > 0 || graph->owner->users > 1 ||
        !put_graph(scratch, graph))
        return graph;
    FlowGraph *folded =
        allocate(1, sizeof *folded + graph->file_count * sizeof(const Name *) + scratch->size);
    *folded = (FlowGraph){.owner = folded,
                          .files = (const Name **)(folded + 1),
                          .block_count = graph->block_count,
                          .arc_count = graph->arc_count,
                          .line_count = graph->line_count,
                          .file_count = graph->file_count,
                          .users = 1};
    memcpy(folded->files + graph->file_count, scratch->data, scratch->size);
    return move_rest(folded, graph);
}

static FlowGraph *unfold(FlowGraph *folded) {
    FlowGraph *graph = flow_graph_new(folded->block_count, folded->arc_count, folded->line_count,
                                      folded->file_count);
    Str numbers = take_lines(folded, graph->lines);
    FlowLine latest_branch = {0};
    for (uint32_t i = 0, first_arc = 0, first_line = 0; i < graph->block_count; i++) {
        FlowBlock *block = &graph->blocks[i];
        graph->counts[i] = 0;
        *block = (FlowBlock){.first_arc = first_arc, .first_line = first_line};
        uint64_t arcs = take_number(&numbers);
        block->arc_count = (uint32_t)(arcs >> 2);
        block->exceptional = arcs & 1;
        block->miscounts = arcs & 2 ? (uint32_t)take_number(&numbers) : 0;
        block->line_count = (uint32_t)take_number(&numbers);
        first_arc += block->arc_count;
        first_line += block->line_count;
        for (uint32_t k = 0; k < block->arc_count; k++)
            graph->arcs[block->first_arc + k] = take_arc(&numbers, i, &latest_branch);
    }
    return move_rest(graph, folded);
}

void flow_graph_unfold(FlowGraph **chain) {
    for (; *chain != NULL; chain = &(*chain)->next)
        if ((*chain)->blocks == NULL)
            *chain = unfold(*chain);
}
