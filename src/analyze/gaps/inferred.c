/* Gaps from line, function and branch records alone. */
#include "analyze/gaps/draft.h"
#include "analyze/gaps/text.h"
#include "base/number.h"

enum { MAX_DECISIONS_BACK = 32 };

/* Follows the nesting of functions down a file. */
typedef struct {
    const FunctionCounts *functions;
    size_t next;
    VECTOR(const FunctionCount *) open; /* the innermost last */
} Nesting;

/* Of the functions that start where the next one does, one that was called if there is any. */
static const FunctionCount *next_position(const FunctionCounts *functions, size_t *next) {
    const FunctionCount *chosen = &functions->items[(*next)++];
    for (; *next < functions->count && functions->items[*next].line == chosen->line; ++*next)
        if (chosen->hits == 0 && functions->items[*next].hits > 0)
            chosen = &functions->items[*next];
    return chosen;
}

/* Without its end line, an uncalled function ends at the next line that ran: that belongs to the
 * function around it. Its first line may have run, as a definition. */
static bool has_ended(const FunctionCount *function, uint32_t line, bool line_ran) {
    if (function->end_line != 0)
        return line > function->end_line;
    return function->hits == 0 && line_ran && line > function->line;
}

/* Lines come in ascending order. NULL outside every function. */
static const FunctionCount *function_at(Nesting *nesting, uint32_t line, bool line_ran) {
    const FunctionCounts *functions = nesting->functions;
    while (nesting->next < functions->count && functions->items[nesting->next].line <= line) {
        const FunctionCount *function = next_position(functions, &nesting->next);
        if (function->line != 0)
            VECTOR_PUSH(&nesting->open, function);
    }
    while (nesting->open.count > 0 && has_ended(VECTOR_LAST(&nesting->open), line, line_ran))
        nesting->open.count--;
    return nesting->open.count > 0 ? VECTOR_LAST(&nesting->open) : NULL;
}

static bool is_untaken(const BranchCount *arm) {
    return arm->taken == 0 && !(arm->flags & (BRANCH_EXCEPTION | BRANCH_UNREACHABLE));
}

static bool is_guarding(const Draft *draft, const BranchCount *arm) {
    return map_get(draft->guarding_arms, arm_key(arm)) != MAP_ABSENT ||
           map_get(&draft->inferred_arms, arm_key(arm)) != MAP_ABSENT;
}

/* A line that ran, and has an arm that was never taken. */
typedef struct {
    const LineCount *line;
    const FunctionCount *function;
    size_t next_arm, end_arm; /* those before `next_arm` are taken, or have a gap */
    size_t indent;            /* of the statement; SIZE_MAX until it is needed */
} Decision;

typedef VECTOR(Decision) Decisions;

static bool find_free_arm(const Draft *draft, Decision *decision) {
    const BranchCount *arms = draft->file->records.branches.items;
    while (
        decision->next_arm < decision->end_arm &&
        (!is_untaken(&arms[decision->next_arm]) || is_guarding(draft, &arms[decision->next_arm])))
        decision->next_arm++;
    return decision->next_arm < decision->end_arm;
}

static size_t statement_indent(const Draft *draft, uint32_t line) {
    return text_indent(source_line(&draft->source, text_statement(&draft->source, line).first));
}

/* How deeply the guard of code that starts on `line` may be nested: as deeply as that code, or as
 * the `else` or brace above it that opens its block. */
static size_t deepest_guard_indent(const Draft *draft, uint32_t line) {
    size_t indent = text_indent(source_line(&draft->source, line));
    Str above = source_line(&draft->source, line - 1);
    bool opens = str_contains(above, STR("else")) || str_ends_with(str_trim(above), STR("{"));
    return opens ? LESSER(indent, text_indent(above)) : indent;
}

/* The nearest decision above that has an arm to spare. One that is nested more deeply than the gap
 * is in some other arm, unless the gap follows it directly. */
static Decision *nearest_decision(const Draft *draft, Decisions *decisions, const LineCount *start,
                                  const FunctionCount *function) {
    size_t indent = deepest_guard_indent(draft, start->line);
    for (size_t back = 1; back <= LESSER(decisions->count, MAX_DECISIONS_BACK); back++) {
        Decision *decision = &decisions->items[decisions->count - back];
        if (decision->function != function)
            continue;
        if (decision->indent == SIZE_MAX)
            decision->indent = statement_indent(draft, decision->line->line);
        if (decision->indent <= indent || decision->line + 1 == start)
            return decision;
    }
    return NULL;
}

static uint32_t add_guarded_gap(Draft *draft, Decisions *decisions, const LineCount *start,
                                const FunctionCount *function) {
    Gap gap = {.kind = GAP_BRANCH,
               .function_file = draft->file,
               .function = function,
               .guard.inferred = true};
    Decision *decision = nearest_decision(draft, decisions, start, function);
    if (decision) {
        gap.guard = (Guard){draft->file, .hits = decision->line->count,
                            .line = decision->line->line, .inferred = true};
        map_set(&draft->inferred_arms,
                arm_key(&draft->file->records.branches.items[decision->next_arm]), 0);
        if (!find_free_arm(draft, decision)) {
            size_t after = (size_t)(&VECTOR_LAST(decisions) - decision);
            memmove(decision, decision + 1, after * sizeof *decision);
            decisions->count--;
        }
    }
    return draft_add_gap(draft, (DraftGap){.gap = gap, .kind_in_source = true});
}

static void note_decision(const Draft *draft, Decisions *decisions, const LineCount *line,
                          const FunctionCount *function) {
    const BranchCounts *arms = &draft->file->records.branches;
    Decision decision = {line, function, branches_from(arms, line->line),
                         branches_from(arms, line->line + 1), SIZE_MAX};
    if (find_free_arm(draft, &decision))
        VECTOR_PUSH(decisions, decision);
}

static uint32_t add_function_gap(Draft *draft, const FunctionCount *function) {
    Gap gap = {.kind = GAP_FUNCTION,
               .line = function->line,
               .last_line = function->line,
               .function_file = draft->file,
               .function = function};
    return draft_add_gap(draft, (DraftGap){.gap = gap});
}

static bool all_claimed(const Draft *draft) {
    for (size_t i = 0; i < draft->gap_numbers.count; i++)
        if (draft->file->records.lines.items[i].count == 0 && draft->gap_numbers.items[i] == 0)
            return false;
    return true;
}

/* Both sides of one choice are uncovered only where different runs missed them. */
static bool starts_other_way(const Draft *draft, const LineCount *line) {
    if (draft->file->unsteady.count == 0)
        return false;
    uint32_t end = tokens_from_line(&draft->tokens, line->line) + 2;
    for (uint32_t at = tokens_from_line(&draft->tokens, line[-1].line + 1); at < end; at++)
        if (token_is_among(&draft->tokens.code, at, " else case default "))
            return line_find(&draft->file->unsteady, line->line) ||
                   line_find(&draft->file->unsteady, line[-1].line);
    return false;
}

void draft_add_inferred(Draft *draft) {
    if (all_claimed(draft))
        return;
    const Records *records = &draft->file->records;
    Nesting nesting = {.functions = &records->functions};
    Decisions decisions = {0};
    uint32_t *function_gaps = allocate_zeroed(records->functions.count, sizeof(uint32_t));
    uint32_t run = 0; /* the number of the gap that an uncovered line would continue */
    for (size_t i = 0; i < records->lines.count; i++) {
        const LineCount *line = &records->lines.items[i];
        const FunctionCount *function = function_at(&nesting, line->line, line->count > 0);
        if (line->count > 0)
            note_decision(draft, &decisions, line, function);
        if (line->count > 0 || draft->gap_numbers.items[i] != 0) {
            run = 0;
        } else if (function && function->hits == 0) {
            uint32_t *number = &function_gaps[function - records->functions.items];
            *number =
                draft_add_line(draft, *number ? *number : add_function_gap(draft, function), i);
        } else {
            if (run == 0 || draft->gaps.items[run - 1].gap.function != function ||
                starts_other_way(draft, line))
                run = add_guarded_gap(draft, &decisions, line, function);
            draft_add_line(draft, run, i);
        }
    }
    free(function_gaps);
    VECTOR_FREE(&decisions);
    VECTOR_FREE(&nesting.open);
}

static void add_lineless_functions(Draft *draft) {
    const FunctionCounts *functions = &draft->file->records.functions;
    Map listed = {0};
    VECTOR_EACH (const DraftGap, draft_gap, &draft->gaps)
        if (draft_gap->gap.kind == GAP_FUNCTION && draft_gap->gap.function_file == draft->file)
            map_set(&listed, draft_gap->gap.function->line, 0);
    for (size_t next = 0; next < functions->count;) {
        const FunctionCount *function = next_position(functions, &next);
        if (function->hits == 0 && map_get(&listed, function->line) == MAP_ABSENT)
            add_function_gap(draft, function);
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

void draft_add_lineless(Draft *draft) {
    const Records *records = &draft->file->records;
    add_lineless_functions(draft);
    Nesting nesting = {.functions = &records->functions};
    VECTOR_EACH (const BranchCount, arm, &records->branches) {
        if (!is_untaken(arm) || !was_reached(arm) || is_guarding(draft, arm))
            continue;
        const LineCount *line = line_find(&records->lines, arm->line);
        if (!line || line->count == 0)
            continue;
        const FunctionCount *function = function_at(&nesting, arm->line, true);
        Gap gap = {.kind = GAP_ARM,
                   .line = arm->line,
                   .last_line = arm->line,
                   .function_file = draft->file,
                   .function = function,
                   .guard = {draft->file, .hits = line->count, .line = arm->line,
                             .inferred = !is_from_compiler(arm)}};
        draft_add_gap(draft, (DraftGap){.gap = gap, .arm = arm});
    }
    VECTOR_FREE(&nesting.open);
}
