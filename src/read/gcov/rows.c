/* Adds up each line's rows, which object.h describes, into the records of a fragment. */
#include "read/gcov/graph.h"
#include "read/gcov/object.h"

/* What a row has numbered so far. */
typedef struct {
    uint32_t arms;
    uint32_t decisions[MAX_TERMS + 1]; /* by number of terms; valid only once `decided` */
    bool decided;
} Numbering;

typedef struct {
    Object *object;
    bool forget_counts;
    size_t negative_counts;
    Fragment *fragments; /* for each source */
    uint32_t source, line;
    size_t first_branch; /* of the line at hand */
} Delivery;

/* The sum over `rows` rows that all have the count. */
static uint64_t usable(Delivery *delivery, uint64_t count, uint32_t rows) {
    uint64_t sum;
    delivery->negative_counts += !delivery->forget_counts && count != clamped(count) ? rows : 0;
    if (__builtin_mul_overflow(delivery->forget_counts ? 0 : clamped(count), rows, &sum))
        return UINT64_MAX;
    return sum;
}

static void add_arm(Delivery *delivery, const Arm *arm, uint32_t id, uint32_t rows,
                    bool row_unexecuted) {
    BranchCounts *branches = &delivery->fragments[delivery->source].records.branches;
    if (delivery->first_branch + id == branches->count)
        VECTOR_PUSH(branches, (BranchCount){.line = delivery->line, .id = id});
    BranchCount added = {.taken = usable(delivery, arm->taken, rows),
                         .target_line = arm->target_line,
                         .flags = arm->flags};
    if (delivery->object->reading->options->evaluated_by_line)
        added.flags =
            (added.flags & ~(uint32_t)BRANCH_EVALUATED) | (row_unexecuted ? 0 : BRANCH_EVALUATED);
    else if (delivery->forget_counts)
        added.flags &= ~(uint32_t)BRANCH_EVALUATED;
    branch_add(&branches->items[delivery->first_branch + id], &added);
}

static void add_decision(Delivery *delivery, const Decision *decision, Numbering *numbering) {
    if (!numbering->decided)
        memset(numbering->decisions, 0, sizeof numbering->decisions);
    numbering->decided = true;
    ConditionCount outcome = {.line = delivery->line,
                              .terms = decision->terms,
                              .decision = numbering->decisions[decision->terms]++};
    for (uint32_t i = 0; i < 2 * decision->terms; i++) {
        outcome.term = i / 2;
        outcome.sense = i % 2 == 0;
        uint64_t seen = outcome.sense ? decision->seen_true : decision->seen_false;
        outcome.count = usable(delivery, seen >> outcome.term & 1, 1);
        VECTOR_PUSH(&delivery->fragments[delivery->source].records.conditions, outcome);
    }
}

static void add_to_row(Delivery *delivery, const LinePart *part, Numbering *numbering,
                       bool row_unexecuted) {
    const Object *object = delivery->object;
    const ObjectFunction *function = &object->functions.items[part->function];
    FlowGraph *graph = function->original == part->function ? function->count.graph : NULL;
    for (uint32_t i = part->first_arm; i < part->first_arm + part->arm_count; i++) {
        const Arm *arm = &object->arms.items[i];
        if (graph != NULL && arm->arc != NO_INDEX) {
            const Name *path = object->sources->files.items[delivery->source].path;
            graph->arcs[arm->arc].branch_at =
                (FlowLine){graph_file_index(graph, path), delivery->line};
            graph->arcs[arm->arc].branch_id = numbering->arms;
        }
        add_arm(delivery, arm, numbering->arms++, function->rows, row_unexecuted);
    }
    for (uint32_t i = part->first_decision; i < part->first_decision + part->decision_count; i++)
        add_decision(delivery, &object->decisions.items[i], numbering);
}

static bool has_own_row(const Delivery *delivery, const LinePart *part) {
    const ObjectFunction *function = &delivery->object->functions.items[part->function];
    return function->grouped && function->source == delivery->source &&
           function->count.line <= delivery->line && delivery->line <= function->count.end_line;
}

static void add_line(Delivery *delivery, uint32_t first_part) {
    const LinePart *parts = delivery->object->parts.items;
    Records *records = &delivery->fragments[delivery->source].records;
    delivery->first_branch = records->branches.count;
    Numbering numbering;
    /* On the shared row, blocks that only mention the line count unless some block belongs to it.
     */
    uint64_t total = 0, owned = 0, mentioned = 0;
    bool owns_blocks = false, unexecuted = false;
    for (uint32_t i = first_part; i != NO_INDEX; i = parts[i].next) {
        if (has_own_row(delivery, &parts[i])) {
            uint64_t count = usable(delivery, parts[i].count,
                                    delivery->object->functions.items[parts[i].function].rows);
            total = saturating_add(total, count);
            numbering.arms = numbering.decided = 0;
            add_to_row(delivery, &parts[i], &numbering, count == 0 && parts[i].unexecuted);
        } else {
            *(parts[i].owns_blocks ? &owned : &mentioned) += parts[i].count;
            owns_blocks |= parts[i].owns_blocks;
            unexecuted |= parts[i].unexecuted;
        }
    }
    uint64_t shared = usable(delivery, owns_blocks ? owned : mentioned, 1);
    numbering.arms = numbering.decided = 0;
    for (uint32_t i = first_part; owns_blocks && i != NO_INDEX; i = parts[i].next)
        if (!has_own_row(delivery, &parts[i]))
            add_to_row(delivery, &parts[i], &numbering, shared == 0 && unexecuted);
    VECTOR_PUSH(&records->lines,
                (LineCount){.count = saturating_add(total, shared), .line = delivery->line});
}

static int order_pages(const void *left, const void *right) {
    const LinePage *a = *(const LinePage *const *)left, *b = *(const LinePage *const *)right;
    return ORDER_OF(a->first_line, b->first_line);
}

static void add_lines(Delivery *delivery) {
    VECTOR(const LinePage *) pages = {0};
    VECTOR_EACH (const LinePage, page, &delivery->object->pages)
        VECTOR_PUSH(&pages, page);
    VECTOR_SORT(&pages, order_pages);
    for (size_t p = 0; p < pages.count; p++) {
        const LinePage *page = pages.items[p];
        delivery->source = page->source;
        for (uint32_t i = 0; i < LINES_PER_PAGE; i++) {
            delivery->line = page->first_line + i;
            if (page->parts[i].first != NO_INDEX)
                add_line(delivery, page->parts[i].first);
        }
    }
    VECTOR_FREE(&pages);
}

static FlowGraph *finish_graph(const Delivery *delivery, const ObjectFunction *function,
                               Buffer *scratch) {
    const ObjectFunction *original = &delivery->object->functions.items[function->original];
    FlowGraph *graph = function->count.graph;
    if (graph == NULL)
        return original->count.graph ? flow_graph_share(original->count.graph) : NULL;
    if (delivery->forget_counts)
        memset(graph->counts, 0, graph->block_count * sizeof(uint64_t));
    if (function != original) {
        graph->shape = original->count.graph->shape;
        return graph;
    }
    graph_seal(graph);
    return flow_graph_fold(graph, scratch);
}

static void add_functions(Delivery *delivery) {
    Buffer scratch = {0};
    VECTOR_EACH (ObjectFunction, function, &delivery->object->functions) {
        if (function->count.symbol == NULL)
            continue;
        function->count.hits = usable(delivery, function->count.hits, 1);
        function->count.graph = finish_graph(delivery, function, &scratch);
        VECTOR_PUSH(&delivery->fragments[function->source].records.functions, function->count);
    }
    delivery->object->functions.count = 0; /* the fragments own the graphs now */
    buffer_free(&scratch);
}

size_t object_deliver(Object *object, bool forget_counts) {
    const ObjectSources *sources = object->sources;
    Delivery delivery = {.object = object,
                         .forget_counts = forget_counts,
                         .fragments = allocate_zeroed(sources->files.count, sizeof(Fragment))};
    add_lines(&delivery);
    add_functions(&delivery);
    Sink *sink = object->reading->sink;
    const char *notes =
        object->share == SHARE_TEST ? NULL : input_plain_path(object->reading->input);
    uint64_t built = notes ? input_modified(object->reading->input) : 0;
    for (size_t i = 0; i < sources->files.count; i++) {
        Fragment *fragment = &delivery.fragments[i];
        fragment->path = sources->files.items[i].path;
        fragment->compiled = fragment->in_tree = true;
        fragment->built = built;
        fragment->test = object->test;
        fragment->share = object->share;
        fragment->stale = object->reading->note->outcome == INPUT_STALE;
        if (sources->files.items[i].kept)
            sink->add_coverage(sink, fragment);
        else if (object->share != SHARE_TEST)
            sink->omit_source(sink, fragment->path, "system header");
        records_free(&fragment->records);
    }
    free(delivery.fragments);
    return delivery.negative_counts;
}
