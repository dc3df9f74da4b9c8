#include "analyze/gaps/draft.h"

#include <math.h>

#include "analyze/gaps/text.h"

uint32_t draft_add_gap(Draft *draft, DraftGap gap) {
    gap.gap.file = draft->file;
    gap.gap.self_percent = NAN;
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

static uint32_t add_gap_for(Draft *draft, const Cause *cause) {
    Gap gap = {.kind = cause->kind,
               .function_file = cause->function_file,
               .function = cause->function,
               .guard = cause->guard,
               .shared = cause->shared};
    return draft_add_gap(
        draft, (DraftGap){gap, cause->kind == GAP_CATCH, cause->kind_in_source, .arm = NULL});
}

static bool is_brace(const Draft *draft, uint32_t line) {
    return text_is_closing_brace(source_line(&draft->source, line));
}

/* A handler is reached through the clean-up of each call in its `try`, so it has many causes. */
static bool continues_thrown_code(const Claim *before, const Claim *claim) {
    return before->strength == CLAIM_THROWN &&
           before->cause->function_file == claim->cause->function_file &&
           before->cause->function->line == claim->cause->function->line;
}

static Cause *standing_cause(const Claim *claim) {
    return claim->cause->same_as ? claim->cause->same_as : claim->cause;
}

/* A function's own lines make one gap for each cause. Lines that were inlined into it, and those
 * that only a throw leads to, lie anywhere, so that they make one for each unbroken run. */
void draft_add_claimed(Draft *draft, const Claim *const *winners) {
    for (size_t i = 0; i < draft->file->records.lines.count; i++) {
        const Claim *claim = winners[i], *before = i > 0 ? winners[i - 1] : NULL;
        if (!claim)
            continue;
        Cause *cause = standing_cause(claim);
        bool continues = false;
        switch (claim->strength) {
        case CLAIM_GUARDED:
        case CLAIM_UNCALLED:
        case CLAIM_INSTANCE:
            if (cause->gap_number == 0)
                cause->gap_number = add_gap_for(draft, cause);
            draft_add_line(draft, (uint32_t)cause->gap_number, i);
            continue;
        case CLAIM_THROWN:
            continues = before && continues_thrown_code(before, claim);
            break;
        case CLAIM_INLINED:
        case CLAIM_LEFT_OVER:
            continues =
                before && before->strength == claim->strength && standing_cause(before) == cause;
            break;
        }
        draft_add_line(draft,
                       continues ? draft->gap_numbers.items[i - 1] : add_gap_for(draft, cause), i);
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

/* The first line that holds more than a closing brace, or 0. Without the source, only the last
 * line of the function is known to be one. */
static uint32_t first_real_line(const Draft *draft, const Gap *gap) {
    for (uint32_t i = 0; i < gap->line_count; i++)
        if (source_line_count(&draft->source) > 0
                ? !is_brace(draft, gap->lines[i])
                : !gap->function || gap->lines[i] != gap->function->end_line)
            return gap->lines[i];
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
    uint32_t line = first_real_line(draft, gap);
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
    VECTOR_FREE(&draft->gaps);
    VECTOR_FREE(&draft->gap_numbers);
    map_free(&draft->inferred_arms);
    buffer_free(&draft->scratch);
}
