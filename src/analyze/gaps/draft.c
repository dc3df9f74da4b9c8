#include "analyze/gaps/draft.h"

#include <math.h>

#include "analyze/gaps/text.h"

uint32_t draft_add_gap(Draft *draft, DraftGap gap) {
    gap.gap.file = draft->file;
    VECTOR_PUSH(&draft->gaps, gap);
    return (uint32_t)draft->gaps.count;
}

uint32_t draft_add_line(Draft *draft, uint32_t number, size_t record) {
    Gap *gap = &draft->gaps.items[number - 1].gap;
    gap->last_line = draft->file->records.lines.items[record].line;
    gap->line = gap->line_count++ == 0 ? gap->last_line : gap->line;
    draft->gap_numbers.items[record] = number;
    return number;
}

/* Nobody would name a closing brace as the guard: it only sends on what came into it. */
static bool is_end_of_scope(const Draft *draft, const Reason *reason) {
    return reason->way_in && reason->kind == GAP_BRANCH && reason->guard.file == draft->file &&
           text_is_closing_brace(source_line(&draft->source, reason->guard.line));
}

static Reason *standing_reason(const Draft *draft, const Claim *claim) {
    Reason *reason = claim->reason->same_as ? claim->reason->same_as : claim->reason;
    while (is_end_of_scope(draft, reason))
        reason = reason->way_in;
    return reason->same_as ? reason->same_as : reason;
}

static uint32_t add_gap_for(Draft *draft, const Claim *claim) {
    const Reason *reason = standing_reason(draft, claim);
    Gap gap = {
        .kind = reason->kind,
        .function_file = reason->function_file,
        .function = reason->function,
        .guard = reason->guard,
    };
    gap.guard.shared = reason->shared;
    gap.guard.one_instance = reason->one_instance;
    return draft_add_gap(draft, (DraftGap){.gap = gap,
                                           .thrown = claim->strength == CLAIM_THROWN,
                                           .kind_in_source = reason->kind_in_source});
}

/* A handler is reached through the clean-up of each call in its `try`, so it has many reasons. */
static bool continues_run(const Draft *draft, const Claim *before, const Claim *claim) {
    if (!before || before->strength != claim->strength)
        return false;
    if (claim->strength != CLAIM_THROWN)
        return standing_reason(draft, before) == standing_reason(draft, claim);
    return before->reason->function_file == claim->reason->function_file &&
           before->reason->function->line == claim->reason->function->line;
}

/* A `try` inside a gap is part of it. Clean-up at the end of the function, past code that ran, is
 * not, even if only the gap leads there. */
static bool lies_in_gap_of(const Draft *draft, const Reason *reason, uint32_t last_covered) {
    return reason->function_file == draft->file && reason->gap_number != 0 &&
           draft->gaps.items[reason->gap_number - 1].gap.last_line > last_covered;
}

/* A function's own lines make one gap for each reason. Lines that were inlined into it, and those
 * that only a throw leads to, lie anywhere, so that they make one for each unbroken run. */
void draft_add_claimed(Draft *draft, const Claim *const *winners) {
    const LineCounts *lines = &draft->file->records.lines;
    uint32_t last_covered = 0;
    for (size_t i = 0; i < lines->count; i++) {
        const Claim *claim = winners[i];
        last_covered = lines->items[i].count > 0 ? lines->items[i].line : last_covered;
        if (!claim)
            continue;
        Reason *reason = standing_reason(draft, claim);
        bool own = claim->strength == CLAIM_GUARDED || claim->strength == CLAIM_UNCALLED ||
                   claim->strength == CLAIM_INSTANCE;
        if (own && reason->gap_number == 0)
            reason->gap_number = add_gap_for(draft, claim);
        if (own || (claim->strength == CLAIM_THROWN && lies_in_gap_of(draft, reason, last_covered)))
            draft_add_line(draft, reason->gap_number, i);
        else if (i > 0 && continues_run(draft, winners[i - 1], claim))
            draft_add_line(draft, draft->gap_numbers.items[i - 1], i);
        else
            draft_add_line(draft, add_gap_for(draft, claim), i);
    }
}

static void fill_lines(Draft *draft) {
    size_t total = 0;
    VECTOR_EACH (const DraftGap, draft_gap, &draft->gaps)
        total += draft_gap->gap.line_count;
    uint32_t *lines = ARENA_NEW(draft->arena, uint32_t, total), *next = lines;
    VECTOR_EACH (DraftGap, draft_gap, &draft->gaps) {
        draft_gap->gap.lines = next;
        next += draft_gap->gap.line_count;
        draft_gap->gap.line_count = 0;
    }
    for (size_t i = 0; i < draft->gap_numbers.count; i++)
        if (draft->gap_numbers.items[i] != 0) {
            Gap *gap = &draft->gaps.items[draft->gap_numbers.items[i] - 1].gap;
            lines[gap->lines - lines + gap->line_count++] =
                draft->file->records.lines.items[i].line;
        }
}

/* The compiler puts its clean-up on closing braces, on spare lines of statements that ran, and in
 * inlined destructors. Without the source, only the last line of the function is known to be such a
 * one. */
static bool is_clean_up(const Draft *draft, const DraftGap *draft_gap, uint32_t line) {
    const FunctionCount *function = draft_gap->gap.function;
    if (source_line_count(&draft->source) == 0)
        return function && line == function->end_line;
    Str text = source_line(&draft->source, line);
    if (text_is_closing_brace(text))
        return true;
    if (!draft_gap->thrown || text_starts_handler(text))
        return false;
    if (draft_gap->gap.function_file != draft->file ||
        (function && (line < function->line || (function->end_line && line > function->end_line))))
        return true;
    const LineCounts *lines = &draft->file->records.lines;
    LineRange statement = text_statement(&draft->source, line);
    for (size_t i = lines_from(lines, statement.first);
         i < lines->count && lines->items[i].line <= statement.last; i++)
        if (lines->items[i].count > 0)
            return true;
    return false;
}

/* 0 if there is nothing but clean-up. */
static uint32_t first_real_line(const Draft *draft, const DraftGap *draft_gap) {
    for (uint32_t i = 0; i < draft_gap->gap.line_count; i++)
        if (!is_clean_up(draft, draft_gap, draft_gap->gap.lines[i]))
            return draft_gap->gap.lines[i];
    return 0;
}

/* clang gives the line of `catch` no record, so the line above counts too. */
static bool starts_handler(const Draft *draft, uint32_t line) {
    Str above = str_trim(source_line(&draft->source, line - 1));
    bool after_brace = str_equal(above, STR("{"));
    return text_starts_handler(source_line(&draft->source, line)) ||
           text_starts_handler(after_brace ? source_line(&draft->source, line - 2) : above);
}

static GapKind settled_kind(const Draft *draft, const DraftGap *draft_gap) {
    const Gap *gap = &draft_gap->gap;
    if (!draft_gap->thrown && !draft_gap->kind_in_source)
        return gap->kind;
    uint32_t line = first_real_line(draft, draft_gap);
    if (draft_gap->thrown)
        return line ? GAP_CATCH : GAP_UNWIND;
    if (line)
        return starts_handler(draft, line) ? GAP_CATCH : gap->kind;
    bool is_cxx = gap->function && str_contains(name_str(gap->function->symbol), STR("_Z"));
    return is_cxx ? GAP_UNWIND : gap->kind;
}

void draft_settle(Draft *draft) {
    fill_lines(draft);
    VECTOR_EACH (DraftGap, draft_gap, &draft->gaps)
        draft_gap->gap.kind = settled_kind(draft, draft_gap);
}

void draft_free(Draft *draft) {
    source_free(&draft->source);
    file_tokens_free(&draft->tokens);
    unmet_free(&draft->unmet);
    VECTOR_FREE(&draft->gaps);
    VECTOR_FREE(&draft->gap_numbers);
    map_free(&draft->inferred_arms);
    buffer_free(&draft->scratch);
}

/* An optimiser leaves a function's own copy uncalled where it inlined every call. */
static bool ran_only_inlined(const Gap *gap) {
    const Records *records = &gap->function_file->records;
    const FunctionCount *function = gap->function;
    for (size_t i = functions_from(&records->functions, function->line);
         i < records->functions.count && records->functions.items[i].line <= function->end_line;
         i++)
        if (records->functions.items[i].hits > 0)
            return false;
    for (size_t i = lines_from(&records->lines, function->line + 1);
         i < records->lines.count && records->lines.items[i].line < function->end_line; i++)
        if (records->lines.items[i].count > 0)
            return true;
    return false;
}

void draft_add_conditions(Draft *draft) {
    VECTOR_EACH (DraftGap, draft_gap, &draft->gaps) {
        Gap *gap = &draft_gap->gap;
        gap->only_inlined = gap->kind == GAP_FUNCTION && ran_only_inlined(gap);
        gap->kind = gap->only_inlined ? GAP_BRANCH : gap->kind;
        if (draft_gap->arm)
            gap->guard.condition = unmet_of_arm(&draft->unmet, draft_gap->arm);
        else if (gap->guard.condition.text.size == 0)
            unmet_of_gap(&draft->unmet, gap);
    }
}
