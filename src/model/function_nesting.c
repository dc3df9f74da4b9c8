#include "model/function_nesting.h"

static bool is_rust_closure(const FunctionCount *function) {
    Str symbol = name_str(function->symbol);
    return str_starts_with(symbol, STR("_RNC")) || str_contains(symbol, STR("$u7b$closure$u7d$"));
}

FunctionPosition function_position_next(const FunctionCounts *functions, size_t *next) {
    const FunctionCount *first = &functions->items[(*next)++];
    FunctionPosition position = {first, first->end_line};
    for (; *next < functions->count; ++*next) {
        const FunctionCount *other = &functions->items[*next], *chosen = position.function;
        bool one_async = chosen->hits == 0 && other->hits == 0 &&
                         (other->line == first->line ||
                          (other->line == chosen->end_line && is_rust_closure(other))) &&
                         is_rust_closure(other) != is_rust_closure(chosen);
        if (one_async)
            position = (FunctionPosition){is_rust_closure(other) ? chosen : other,
                                          GREATER(position.end_line, other->end_line)};
        else if (other->line != first->line && other->line != other[-1].line)
            break;
        else if (chosen->hits == 0 && other->hits > 0)
            position = (FunctionPosition){other, other->end_line};
    }
    return position;
}

/* Without its end line, an uncalled function ends at the next line that ran: that belongs to the
 * function around it. Its first line may have run, as a definition. */
static bool has_ended(FunctionPosition position, uint32_t line, bool line_ran) {
    if (position.end_line != 0)
        return line > position.end_line;
    return position.function->hits == 0 && line_ran && line > position.function->line;
}

const FunctionCount *function_at(FunctionNesting *nesting, uint32_t line, bool line_ran) {
    const FunctionCounts *functions = nesting->functions;
    while (nesting->next < functions->count && functions->items[nesting->next].line <= line) {
        FunctionPosition position = function_position_next(functions, &nesting->next);
        if (position.function->line != 0)
            VECTOR_PUSH(&nesting->open, position);
    }
    while (nesting->open.count > 0 && has_ended(VECTOR_LAST(&nesting->open), line, line_ran))
        nesting->open.count--;
    return nesting->open.count > 0 ? VECTOR_LAST(&nesting->open).function : NULL;
}

bool function_has_instances(const Records *records, const FunctionCount *function) {
    const FunctionCounts *all = &records->functions;
    return function && ((function->graph && function->graph->next) ||
                        (function > all->items && function[-1].line == function->line) ||
                        (function < &VECTOR_LAST(all) && function[1].line == function->line));
}

bool graphs_hold_every_call(const FunctionCount *function) {
    uint64_t calls = 0;
    for (const FlowGraph *graph = function->graph; graph; graph = graph->next)
        calls = saturating_add(calls, graph->counts[FLOW_ENTRY]);
    return calls == function->hits;
}
