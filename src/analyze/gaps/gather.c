#include "analyze/gaps/gather.h"

#include "source/line_text.h"
#include "source/macro_bodies.h"

uint32_t gather_add_gap(Gathering *gathering, OpenGap gap) {
    gap.gap.file = gathering->file;
    VECTOR_PUSH(&gathering->gaps, gap);
    return (uint32_t)gathering->gaps.count;
}

uint32_t gather_add_line(Gathering *gathering, uint32_t number, size_t record) {
    Gap *gap = &gathering->gaps.items[number - 1].gap;
    gap->last_line = gathering->file->records.lines.items[record].line;
    gap->line = gap->line_count++ == 0 ? gap->last_line : gap->line;
    gathering->gap_numbers.items[record] = number;
    return number;
}

/* Nobody would name a closing brace as the guard: it only sends on what came into it. */
static bool is_end_of_scope(const Gathering *gathering, const Reason *reason) {
    return reason->way_in && reason->kind == GAP_BRANCH && reason->stop.file == gathering->file &&
           text_is_closing_brace(source_line(&gathering->source, reason->stop.line));
}

static Reason *standing_reason(const Gathering *gathering, const Claim *claim) {
    Reason *reason = claim->reason->same_as ? claim->reason->same_as : claim->reason;
    while (is_end_of_scope(gathering, reason))
        reason = reason->way_in;
    return reason->same_as ? reason->same_as : reason;
}

static uint32_t add_gap_for(Gathering *gathering, const Claim *claim) {
    const Reason *reason = standing_reason(gathering, claim);
    Gap gap = {
        .kind = reason->kind, .function_file = reason->function_file, .function = reason->function};
    return gather_add_gap(gathering,
                          (OpenGap){gap, reason->stop, .thrown = claim->strength == CLAIM_THROWN,
                                    .kind_in_source = reason->kind_in_source});
}

/* A handler is reached through the clean-up of each call in its `try`, so it has many reasons. */
static bool continues_run(const Gathering *gathering, const Claim *before, const Claim *claim) {
    if (!before || before->strength != claim->strength)
        return false;
    if (claim->strength != CLAIM_THROWN)
        return standing_reason(gathering, before) == standing_reason(gathering, claim);
    return before->reason->function_file == claim->reason->function_file &&
           before->reason->function->line == claim->reason->function->line;
}

/* A `try` inside a gap is part of it. Clean-up at the end of the function, past code that ran, is
 * not, even if only the gap leads there. */
static bool lies_in_gap_of(const Gathering *gathering, const Reason *reason,
                           uint32_t last_covered) {
    return reason->function_file == gathering->file && reason->gap_number != 0 &&
           gathering->gaps.items[reason->gap_number - 1].gap.last_line > last_covered;
}

/* A function's own lines make one gap for each reason. Lines that were inlined into it, and those
 * that only a throw leads to, lie anywhere, so that they make one for each unbroken run. */
static void gather_claimed(Gathering *gathering, const Claim *const *winners) {
    const LineCounts *lines = &gathering->file->records.lines;
    uint32_t last_covered = 0;
    for (size_t i = 0; i < lines->count; i++) {
        const Claim *claim = winners[i];
        last_covered = lines->items[i].count > 0 ? lines->items[i].line : last_covered;
        if (!claim)
            continue;
        Reason *reason = standing_reason(gathering, claim);
        bool own = claim->strength == CLAIM_GUARDED || claim->strength == CLAIM_UNCALLED ||
                   claim->strength == CLAIM_INSTANCE;
        if (own && reason->gap_number == 0)
            reason->gap_number = add_gap_for(gathering, claim);
        if (own ||
            (claim->strength == CLAIM_THROWN && lies_in_gap_of(gathering, reason, last_covered)))
            gather_add_line(gathering, reason->gap_number, i);
        else if (i > 0 && continues_run(gathering, winners[i - 1], claim))
            gather_add_line(gathering, gathering->gap_numbers.items[i - 1], i);
        else
            gather_add_line(gathering, add_gap_for(gathering, claim), i);
    }
}

static void fill_lines(Gathering *gathering) {
    size_t total = 0;
    VECTOR_EACH (const OpenGap, open, &gathering->gaps)
        total += open->gap.line_count;
    uint32_t *lines = ARENA_NEW(gathering->arena, uint32_t, total), *next = lines;
    VECTOR_EACH (OpenGap, open, &gathering->gaps) {
        open->gap.lines = next;
        next += open->gap.line_count;
        open->gap.line_count = 0;
    }
    for (size_t i = 0; i < gathering->gap_numbers.count; i++)
        if (gathering->gap_numbers.items[i] != 0) {
            Gap *gap = &gathering->gaps.items[gathering->gap_numbers.items[i] - 1].gap;
            lines[gap->lines - lines + gap->line_count++] =
                gathering->file->records.lines.items[i].line;
        }
}

/* The compiler puts its clean-up on closing braces, on spare lines of statements that ran, and in
 * inlined destructors. Without the source, only the last line of the function is known to be such a
 * one. */
static bool is_clean_up(const Gathering *gathering, const OpenGap *open, uint32_t line) {
    const FunctionCount *function = open->gap.function;
    if (source_line_count(&gathering->source) == 0)
        return function && line == function->end_line;
    Str text = source_line(&gathering->source, line);
    if (text_is_closing_brace(text))
        return true;
    if (!open->thrown || text_starts_handler(text))
        return false;
    if (open->gap.function_file != gathering->file ||
        (function && (line < function->line || (function->end_line && line > function->end_line))))
        return true;
    const LineCounts *lines = &gathering->file->records.lines;
    LineRange statement = text_statement(&gathering->source, line);
    for (size_t i = lines_from(lines, statement.first);
         i < lines->count && lines->items[i].line <= statement.last; i++)
        if (lines->items[i].count > 0)
            return true;
    return false;
}

/* 0 if there is nothing but clean-up. */
static uint32_t first_real_line(const Gathering *gathering, const OpenGap *open) {
    for (uint32_t i = 0; i < open->gap.line_count; i++)
        if (!is_clean_up(gathering, open, open->gap.lines[i]))
            return open->gap.lines[i];
    return 0;
}

static GapKind settled_kind(const Gathering *gathering, const OpenGap *open) {
    const Gap *gap = &open->gap;
    if (!open->thrown && !open->kind_in_source)
        return gap->kind;
    uint32_t line = first_real_line(gathering, open);
    if (open->thrown)
        return line ? GAP_CATCH : GAP_UNWIND;
    if (line)
        return text_is_in_handler(&gathering->source, line) ? GAP_CATCH : gap->kind;
    bool is_cxx = gap->function && str_contains(name_str(gap->function->symbol), STR("_Z"));
    return is_cxx && gathering->file->records.regions.count == 0 ? GAP_UNWIND : gap->kind;
}

void gather_open(Gathering *gathering, const FileCoverage *file, SourceProvider sources) {
    gathering->file = file;
    gathering->gaps.count = gathering->next_spare_arm = 0;
    VECTOR_ZEROED(&gathering->gap_numbers, file->records.lines.count);
    VECTOR_ZEROED(&gathering->arm_has_gap, file->records.branches.count);
    sources.load(sources.context, file->path, &gathering->source);
    file_tokens_read(&gathering->tokens, &gathering->source, name_str(file->path));
    outcomes_start(&gathering->in_code.outcomes, file, &gathering->tokens, gathering->arena);
    arrivals_start(&gathering->in_code, NULL);
    arrivals_find_miscounts(&gathering->in_code);
    gathering->in_macros.outcomes.file = NULL;
}

bool gather_is_in_macro(const Gathering *gathering, uint32_t line) {
    const Tokens *directives = &gathering->tokens.directives;
    return gathering->file->records.regions.count > 0 &&
           token_line(directives, (uint32_t)FIRST_FROM(Token, &directives->all, line)) == line;
}

/* LLVM adds up all uses of a macro on the lines of its definition, which then reads as a function.
 */
Arrivals *gather_arrivals(Gathering *gathering, const Gap *gap) {
    Arrivals *arrivals = gap->in_macro ? &gathering->in_macros : &gathering->in_code;
    if (!arrivals->outcomes.file) {
        file_tokens_free(&gathering->macros);
        file_tokens_of_macros(&gathering->macros, &gathering->tokens);
        outcomes_start(&arrivals->outcomes, gathering->file, &gathering->macros, gathering->arena);
        arrivals_start(arrivals, NULL);
    }
    return arrivals;
}

void gather_lines(Gathering *gathering, const Claim *const *winners) {
    gather_claimed(gathering, winners);
    bool any_inferred = gather_inferred(gathering);
    fill_lines(gathering);
    VECTOR_EACH (OpenGap, open, &gathering->gaps) {
        open->gap.kind = settled_kind(gathering, open);
        open->gap.in_macro =
            open->gap.kind == GAP_BRANCH && gather_is_in_macro(gathering, open->gap.line);
    }
    size_t count = gathering->gaps.count;
    if (any_inferred) {
        VECTOR_ZEROED(&gathering->arm_has_gap, gathering->file->records.branches.count);
        gather_split_inferred(gathering);
    }
    if (gathering->gaps.count > count)
        fill_lines(gathering);
    VECTOR_EACH (OpenGap, open, &gathering->gaps)
        gather_settle(gathering, open);
}

void gather_free(Gathering *gathering) {
    source_free(&gathering->source);
    file_tokens_free(&gathering->tokens);
    file_tokens_free(&gathering->macros);
    arrivals_free(&gathering->in_code);
    arrivals_free(&gathering->in_macros);
    VECTOR_FREE(&gathering->gaps);
    VECTOR_FREE(&gathering->gap_numbers);
    VECTOR_FREE(&gathering->arm_has_gap);
    buffer_free(&gathering->scratch);
}
