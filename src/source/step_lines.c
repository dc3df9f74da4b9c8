#include "source/step_lines.h"

#include "source/macro_bodies.h"
#include "source/terms.h"

bool step_is_dropped_if(const Flow *flow, const FlowStep *step) {
    if (step->kind != STEP_HEAD)
        return false;
    const Decision *decision = &flow->decisions.items[step->first_decision];
    const BranchCounts *arms = &flow->records->branches;
    return arms->count > 0 &&
           branches_from(arms, decision->lines.first) ==
               branches_from(arms, decision->lines.last + 1) &&
           body_may_be_empty(flow, decision);
}

bool step_is_counted_by_line(const Flow *flow, const FlowStep *step) {
    const Tokens *code = &flow->file->code;
    if (step_is_dropped_if(flow, step))
        return false;
    if (token_mark(code, step->text.first - 1) == '}' &&
        token_mark(code, step->text.first) != MARK_WORD && step->kind < STEP_HEAD)
        return false; /* the rest of a statement, after a lambda */
    if (step->kind == STEP_PLAIN && TOKEN_IS(code, step->text.end, "else") &&
        token_line(code, step->text.end) == token_line(code, step->text.first))
        return false; /* gcov may count only the other side */
    if (step->kind == STEP_HEAD ||
        (step->kind == STEP_JUMP && step->text.end - step->text.first > 2 &&
         !TOKEN_IS(code, step->text.first, "goto")) ||
        (step->kind == STEP_PLAIN && (tokens_hiding(code, step->text) != HIDES_LIKELY ||
                                      token_mark(code, step->text.first + 1) != '(')))
        return true;
    if (step->kind == STEP_LABEL && !step_is_case(flow, step))
        return false; /* its line may count only the jumps */
    uint32_t after = step->text.end + (step->kind == STEP_LABEL);
    after += token_mark(code, after) == '{' ||
             (step->kind == STEP_JOIN && TOKEN_IS(code, after, "else"));
    after += token_mark(code, after) == '{';
    return token_line(code, step->text.first - 1) < token_line(code, step->text.first) &&
           token_line(code, after) != token_line(code, step->text.end - 1);
}

/* The next step that is a label or may have code; the count if there is none. */
static uint32_t step_with_code_after(const Flow *flow, uint32_t step) {
    while (++step < flow->steps.count &&
           (flow->steps.items[step].kind == STEP_JOIN ||
            (flow->steps.items[step].kind == STEP_PLAIN &&
             !line_find(&flow->records->lines, step_lines(flow, &flow->steps.items[step]).first))))
        continue;
    return step;
}

bool label_may_share_arm(const Flow *flow, uint32_t step) {
    const FlowStep *next = flow->steps.items + step_with_code_after(flow, step);
    return next < flow->steps.items + flow->steps.count &&
           (next->kind == STEP_LABEL || (next[-1].kind == STEP_PLAIN && next->kind != STEP_JUMP) ||
            (next->kind == STEP_PLAIN &&
             step_lines(flow, next).first == step_lines(flow, next - 1).first &&
             tokens_hiding(&flow->file->code, next->text) == HIDES_LIKELY));
}

uint32_t step_of_line(const Flow *flow, uint32_t line) {
    const FlowStep *steps = flow->steps.items;
    uint32_t first = flow_step_at(flow, tokens_from_line(flow->file, line));
    uint32_t last = flow_step_at(flow, tokens_from_line(flow->file, line + 1) - 1);
    while (steps[first].kind == STEP_LABEL && flow->records->regions.count == 0 &&
           step_with_code_after(flow, first) < flow->steps.count)
        first = step_with_code_after(flow, first);
    /* In clang's notes, a label without code has the line of the statement before it. */
    if (last + 2 < flow->steps.count && steps[last].kind <= STEP_JUMP &&
        steps[last + 1].kind == STEP_LABEL && steps[last + 2].kind == STEP_LABEL)
        return 0;
    for (uint32_t step = first + 1; step <= last; step++) {
        if (step_is_handler(flow, &steps[step]))
            return 0;
        for (uint32_t at = steps[step].ways; at != 0; at = flow->ways.items[at - 1].next)
            if (flow->ways.items[at - 1].from < first)
                return 0;
    }
    return first;
}

bool body_may_be_empty(const Flow *flow, const Decision *decision) {
    const Tokens *code = &flow->file->code;
    TokenRange yes = decision->sides[true];
    uint32_t first = yes.first + (token_mark(code, yes.first) == '{');
    if (decision->kind != DECISION_IF)
        return false;
    uint32_t last_head = decision->lines.last;
    if (TOKEN_IS(code, first, "if")) {
        const FlowStep *inner = &flow->steps.items[flow_step_at(flow, first)];
        if (inner->text.first != first || !step_is_dropped_if(flow, inner))
            return false;
        last_head = step_lines(flow, inner).last;
    } else if (decision->sides[false].first < decision->sides[false].end ||
               macro_shape(&flow->macros, code, first).kind != MACRO_VALUE ||
               (token_mark(code, first) == MARK_WORD &&
                tokens_hiding(code, (TokenRange){first, first + 2}) != HIDES_LIKELY)) {
        return false;
    }
    const LineCounts *lines = &flow->records->lines;
    size_t at = lines_from(lines, last_head + 1);
    return token_mark(code, first) != '(' && token_mark(code, first) != '*' &&
           (at == lines->count || lines->items[at].line > token_line(code, yes.end - 1));
}
