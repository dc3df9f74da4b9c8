/* Gaps from line, function and branch records alone. */
#include "analyze/gaps/gather.h"
#include "model/function_nesting.h"
#include "source/line_text.h"

enum { MAX_TESTS_BACK = 32 };

static bool is_untaken(const BranchCount *arm) {
    return arm->taken == 0 && !(arm->flags & (BRANCH_EXCEPTION | BRANCH_UNREACHABLE));
}

static bool is_guarding(const Gathering *gathering, const BranchCount *arm) {
    size_t index = arm_index(gathering, arm);
    return gathering->arm_has_gap.items[index] ||
           (gathering->arm_in_graph && gathering->arm_in_graph[index]);
}

/* A line that ran, and has an arm that was never taken. */
typedef struct {
    const LineCount *line;
    const FunctionCount *function;
    size_t next_arm, end_arm; /* those before `next_arm` are taken, or have a gap */
    size_t indent;            /* of the statement; SIZE_MAX until it is needed */
} OpenLine;

typedef VECTOR(OpenLine) OpenLines;

static bool find_free_arm(const Gathering *gathering, OpenLine *test) {
    const BranchCount *arms = gathering->file->records.branches.items;
    while (test->next_arm < test->end_arm &&
           (!is_untaken(&arms[test->next_arm]) || is_guarding(gathering, &arms[test->next_arm])))
        test->next_arm++;
    return test->next_arm < test->end_arm;
}

/* The nearest decision above that has an arm to spare. One that is nested more deeply than the gap
 * is in some other arm, unless the gap follows it directly. */
static OpenLine *nearest_test(const Gathering *gathering, OpenLines *above, const LineCount *start,
                              const FunctionCount *function) {
    const SourceText *source = &gathering->source;
    size_t indent = text_guard_indent(source, start->line);
    for (size_t back = 1; back <= LESSER(above->count, MAX_TESTS_BACK); back++) {
        OpenLine *test = &above->items[above->count - back];
        if (test->function != function)
            continue;
        if (test->indent == SIZE_MAX)
            test->indent =
                text_indent(source_line(source, text_statement(source, test->line->line).first));
        if (test->indent <= indent || test->line + 1 == start)
            return test;
    }
    return NULL;
}

static uint32_t add_guarded_gap(Gathering *gathering, OpenLines *above, const LineCount *start,
                                const FunctionCount *function) {
    Gap gap = {.kind = GAP_BRANCH, .function_file = gathering->file, .function = function};
    Stop stop = {.guessed = true};
    OpenLine *test = nearest_test(gathering, above, start, function);
    if (test) {
        stop = (Stop){gathering->file, test->line->count, test->line->line,
                      &gathering->file->records.branches.items[test->next_arm], .guessed = true};
        gathering->arm_has_gap.items[test->next_arm] = true;
        if (!find_free_arm(gathering, test)) {
            size_t after = (size_t)(&VECTOR_LAST(above) - test);
            memmove(test, test + 1, after * sizeof *test);
            above->count--;
        }
    }
    return gather_add_gap(gathering, (OpenGap){gap, stop, .kind_in_source = true});
}

static void note_test(const Gathering *gathering, OpenLines *above, const LineCount *line,
                      const FunctionCount *function) {
    const BranchCounts *arms = &gathering->file->records.branches;
    OpenLine test = {line, function, branches_from(arms, line->line),
                     branches_from(arms, line->line + 1), SIZE_MAX};
    if (find_free_arm(gathering, &test))
        VECTOR_PUSH(above, test);
}

static uint32_t add_function_gap(Gathering *gathering, const FunctionCount *function) {
    Gap gap = {.kind = GAP_FUNCTION,
               .line = function->line,
               .last_line = function->line,
               .function_file = gathering->file,
               .function = function};
    return gather_add_gap(gathering, (OpenGap){.gap = gap});
}

static bool all_claimed(const Gathering *gathering) {
    for (size_t i = 0; i < gathering->gap_numbers.count; i++)
        if (gathering->file->records.lines.items[i].count == 0 &&
            gathering->gap_numbers.items[i] == 0)
            return false;
    return true;
}

bool gather_inferred(Gathering *gathering) {
    if (all_claimed(gathering))
        return false;
    const Records *records = &gathering->file->records;
    FunctionNesting nesting = {.functions = &records->functions};
    OpenLines above = {0};
    uint32_t *function_gaps = allocate_zeroed(records->functions.count, sizeof(uint32_t));
    uint32_t run = 0; /* the number of the gap that an uncovered line would continue */
    for (size_t i = 0; i < records->lines.count; i++) {
        const LineCount *line = &records->lines.items[i];
        const FunctionCount *function = function_at(&nesting, line->line, line->count > 0);
        if (line->count > 0)
            note_test(gathering, &above, line, function);
        if (line->count > 0 || gathering->gap_numbers.items[i] != 0) {
            run = 0;
        } else if (function && function->hits == 0) {
            uint32_t *number = &function_gaps[function - records->functions.items];
            *number = gather_add_line(gathering,
                                      *number ? *number : add_function_gap(gathering, function), i);
        } else {
            if (run == 0 || gathering->gaps.items[run - 1].gap.function != function)
                run = add_guarded_gap(gathering, &above, line, function);
            gather_add_line(gathering, run, i);
        }
    }
    free(function_gaps);
    VECTOR_FREE(&above);
    VECTOR_FREE(&nesting.open);
    return true;
}

/* Only regions can tell that nothing leads to one. */
static bool is_idle_brace(const Gathering *gathering, uint32_t line) {
    return gathering->file->records.regions.count == 0 &&
           text_is_closing_brace(source_line(&gathering->source, line));
}

/* A line without code of its own, such as a comment, goes with the lines before it. */
static Origin origin_of_line(const Gathering *gathering, Arrivals *arrivals, uint32_t line,
                             bool is_first) {
    const FileTokens *tokens = arrivals->outcomes.tokens;
    uint32_t token = tokens_from_line(tokens, line);
    return is_first || (token_line(&tokens->code, token) == line && !is_idle_brace(gathering, line))
               ? origin_of(arrivals, token)
               : NO_ORIGIN;
}

static bool is_in_other_macro(const Flow *flow, const OpenGap *open, uint32_t line) {
    if (!open->gap.in_macro || open->origin.goal.decision == 0)
        return false;
    uint32_t body = flow->decisions.items[open->origin.goal.decision - 1].body;
    return line > token_line(&flow->file->code, token_partner(&flow->file->code, body));
}

void gather_split_inferred(Gathering *gathering) {
    const LineCounts *lines = &gathering->file->records.lines;
    for (uint32_t i = 0, run = 0, part = 0; i < lines->count; i++) {
        uint32_t number = gathering->gap_numbers.items[i], line = lines->items[i].line;
        OpenGap *open = number ? &gathering->gaps.items[number - 1] : NULL;
        if (!open || !open->stop.guessed || open->gap.kind != GAP_BRANCH)
            continue;
        if (number != run) {
            run = part = number;
            open->gap.line_count = 0;
        }
        Arrivals *arrivals = gather_arrivals(gathering, &open->gap);
        const Flow *flow = &arrivals->outcomes.flow;
        Origin origin = origin_of_line(gathering, arrivals, line, line == open->gap.line);
        OpenGap *last = &gathering->gaps.items[part - 1];
        uint32_t token = tokens_from_line(flow->file, last->gap.line);
        /* The rest of a condition belongs with the side that it would have led to. */
        bool adopts = last->origin.step == 0 && origin.step != 0 &&
                      origin.step - 1 == flow_step_at(flow, token);
        adopts |= last->gap.line_count == 1 && is_idle_brace(gathering, last->gap.line) &&
                  origin.step != 0;
        if (last->gap.line_count == 0 || adopts) {
            last->origin = origin;
        } else if ((origin.goal.decision != 0 || is_in_other_macro(flow, last, line)) &&
                   !origins_are_equal(origin, last->origin)) {
            OpenGap next = {open->gap, open->stop, .origin = origin, .split_from = run};
            next.gap.line_count = 0;
            part = gather_add_gap(gathering, next);
        }
        gather_add_line(gathering, part, i);
    }
}

static void add_lineless_functions(Gathering *gathering) {
    const FunctionCounts *functions = &gathering->file->records.functions;
    Map listed = {0};
    VECTOR_EACH (const OpenGap, open, &gathering->gaps)
        if (open->gap.kind == GAP_FUNCTION && open->gap.function_file == gathering->file)
            map_set(&listed, open->gap.function->line, 0);
    for (size_t next = 0; next < functions->count;) {
        const FunctionCount *function = function_position_next(functions, &next).function;
        if (function->hits == 0 && map_get(&listed, function->line) == MAP_ABSENT) {
            add_function_gap(gathering, function);
            gather_settle(gathering, &VECTOR_LAST(&gathering->gaps));
        }
    }
    map_free(&listed);
}

static bool is_from_compiler(const BranchCount *arm) {
    return (arm->flags & BRANCH_FROM_GRAPH) || arm->column != 0;
}

/* Other tools write "-" for any untaken arm, so only compiler data can say that a decision on a
 * line that ran was never reached. Such an arm is hidden by another. */
static bool was_reached(const BranchCount *arm) {
    return (arm->flags & BRANCH_EVALUATED) || !is_from_compiler(arm);
}

static void add_arm(Gathering *gathering, const FunctionCount *function, Stop stop, Origin origin) {
    Gap gap = {.kind = GAP_ARM,
               .line = stop.line,
               .last_line = stop.line,
               .function_file = gathering->file,
               .function = function};
    gather_add_gap(gathering, (OpenGap){gap, stop, .origin = origin});
    gather_settle(gathering, &VECTOR_LAST(&gathering->gaps));
}

static uint64_t origin_key(Origin origin) {
    return map_pair(origin.goal.term, origin.goal.value);
}

/* Without branch records, regions are all that shows a way that hides no whole line. */
static void add_lineless_regions(Gathering *gathering) {
    const Records *records = &gathering->file->records;
    Map known = {0};
    VECTOR_EACH (const OpenGap, open, &gathering->gaps)
        if (open->origin.goal.decision != 0 && !open->gap.in_macro)
            map_set(&known, origin_key(open->origin), 0);
    VECTOR_EACH (const RegionCount, region, &records->regions) {
        const LineCount *line =
            region->count == 0 ? line_find(&records->lines, region->line) : NULL;
        if (!line || line->count == 0)
            continue;
        Origin origin = origin_of(&gathering->in_code,
                                  token_at(&gathering->tokens, region->line, region->column));
        size_t next = known.count + 1;
        if (origin.goal.decision != 0 && map_index(&known, origin_key(origin), next) == next)
            add_arm(gathering, function_around(records, region->line),
                    (Stop){gathering->file, line->count, region->line, .guessed = true}, origin);
    }
    map_free(&known);
}

void gather_lineless(Gathering *gathering) {
    const Records *records = &gathering->file->records;
    add_lineless_functions(gathering);
    FunctionNesting nesting = {.functions = &records->functions};
    VECTOR_EACH (const BranchCount, arm, &records->branches) {
        if (!is_untaken(arm) || !was_reached(arm) || is_guarding(gathering, arm))
            continue;
        const LineCount *line = line_find(&records->lines, arm->line);
        if (line && line->count > 0)
            add_arm(gathering, function_at(&nesting, arm->line, true),
                    (Stop){gathering->file, line->count, arm->line, arm,
                           .guessed = !is_from_compiler(arm)},
                    NO_ORIGIN);
    }
    VECTOR_FREE(&nesting.open);
    if (records->branches.count == 0)
        add_lineless_regions(gathering);
}
