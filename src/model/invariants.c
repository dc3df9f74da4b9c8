#include "model/invariants.h"

#include "model/counters.h"
#include "model/profile.h"

/* Returns `words` unless `ordered` holds for each item `b` and the item `a` before it. */
#define REQUIRE_ORDER(Item, vector, ordered, words)                                                \
    for (size_t at = 1; at < (vector)->count; at++) {                                              \
        Item *a = &(vector)->items[at - 1]; /* NOLINT(bugprone-macro-parentheses): a type */       \
        Item *b = a + 1;                    /* NOLINT(bugprone-macro-parentheses): a type */       \
        if (!(ordered))                                                                            \
            return words;                                                                          \
    }

static const char *check_records(const Records *records) {
    REQUIRE_ORDER(const LineCount, &records->lines, a->line < b->line, "lines are out of order")
    REQUIRE_ORDER(const FunctionCount, &records->functions,
                  a->line != b->line ? a->line < b->line : name_compare(a->symbol, b->symbol) < 0,
                  "functions are out of order")
    REQUIRE_ORDER(const BranchCount, &records->branches, branch_order(a, b) < 0,
                  "branches are out of order")
    REQUIRE_ORDER(const ConditionCount, &records->conditions, condition_order(a, b) < 0,
                  "conditions are out of order")
    REQUIRE_ORDER(const RegionCount, &records->regions, region_order(a, b) < 0,
                  "regions are out of order")
    VECTOR_EACH (const FunctionCount, function, &records->functions)
        for (const FlowGraph *graph = function->graph; graph; graph = graph->next)
            for (uint32_t i = 0; function->hits > 0 && i < graph->arc_count; i++)
                if (!graph->arcs ||
                    GREATER(graph->arcs[i].source, graph->arcs[i].target) >= graph->block_count)
                    return "a called function's graph is folded, or an arc leaves it";
    return records->lines.count > 0 && records->lines.items[0].line == 0 ? "a line has the number 0"
                                                                         : NULL;
}

static const char *check_file(const Coverage *coverage, const FileCoverage *file) {
    if (coverage_find(coverage, file->path) != file)
        return "a file is not found by its path";
    REQUIRE_ORDER(const LineRange, &file->excluded_ranges, a->last < b->first,
                  "excluded ranges overlap")
    REQUIRE_ORDER(const TestRecords, &file->tests, name_compare(a->test, b->test) < 0,
                  "a file's tests are out of order")
    VECTOR_EACH (const LineCount, line, &file->excluded)
        if (line_find(&file->records.lines, line->line))
            return "an excluded line is still counted";
    VECTOR_EACH (const LineCount, line, &file->unsteady)
        if (line->count == 0 || line->count >= coverage->run_count)
            return "an unsteady line was hit by no run, or by all";
    const char *broken = check_records(&file->records);
    for (size_t i = 0; !broken && i < file->tests.count; i++)
        broken = check_records(&file->tests.items[i].records);
    return broken;
}

static const char *check_call_tree(const Profile *profile, const ProfileEvent *event) {
    for (uint32_t i = 0; i < event->nodes.count; i++) {
        const CallNode *nodes = event->nodes.items, *node = &nodes[i];
        bool is_root = node->parent == PROFILE_NONE;
        if (node->frame >= (is_root ? profile->threads.count : profile->frames.count))
            return "a call names no frame";
        if (node->end <= i || node->end > event->nodes.count ||
            (!is_root && (node->parent >= i || node->end > nodes[node->parent].end)))
            return "calls are not in depth-first order";
        Weight total = node->self;
        for (uint32_t child = i + 1; child < node->end;
             child = GREATER(nodes[child].end, child + 1))
            weight_add(&total, nodes[child].total);
        if (total.value != node->total.value || total.samples != node->total.samples)
            return "a call's total is not its own weight and its callees'";
    }
    return NULL;
}

static const char *check_recording(const CounterRecording *recording) {
    REQUIRE_ORDER(const Counter, &recording->counters, a->id <= b->id, "counters are out of order")
    VECTOR_EACH (const Counter, counter, &recording->counters)
        REQUIRE_ORDER(const CounterPoint, &counter->points, a->time_ns <= b->time_ns,
                      "a counter's values are out of order")
    return NULL;
}

const char *dataset_broken_invariant(const Dataset *dataset) {
    const Coverage *coverage = &dataset->coverage;
    REQUIRE_ORDER(const FileCoverage, &coverage->files, name_compare(a->path, b->path) < 0,
                  "files are out of order")
    REQUIRE_ORDER(const Name *const, &coverage->tests, name_compare(*a, *b) < 0,
                  "tests are out of order")
    const char *broken = NULL;
    for (size_t i = 0; !broken && i < coverage->files.count; i++)
        broken = check_file(coverage, &coverage->files.items[i]);
    for (size_t i = 0; !broken && dataset->profile && i < dataset->profile->events.count; i++)
        broken = check_call_tree(dataset->profile, dataset->profile->events.items[i]);
    for (size_t i = 0; !broken && dataset->counters && i < dataset->counters->recordings.count; i++)
        broken = check_recording(&dataset->counters->recordings.items[i]);
    return broken;
}
