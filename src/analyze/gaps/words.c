#include "analyze/gaps/words.h"

#include "model/symbol.h"

/* The brackets of a Rust path such as <T as Trait>::name follow no name, and stay. */
static bool opens_arguments(Str before, Str rest) {
    if (str_starts_with(rest, STR("[abi:")))
        return true;
    return rest.data[0] == '<' && before.size > 0 && !str_ends_with(before, STR("operator")) &&
           !str_ends_with(before, STR("<")) && !str_ends_with(before, STR(":"));
}

void gap_short_name(Buffer *out, const Gap *gap) {
    size_t start = out->size, kept = start, depth = 0;
    if (!gap->function ||
        !symbol_demangle(out, name_str(gap->function->symbol), SYMBOL_BRIEF, NULL))
        return;
    for (size_t i = start; i < out->size; i++) {
        char c = out->data[i];
        if (depth > 0)
            depth = depth + (c == '<' || c == '[') - (c == '>' || c == ']');
        else if (opens_arguments((Str){out->data + start, kept - start},
                                 str_drop(buffer_str(out), i)))
            depth = 1;
        else
            out->data[kept++] = c;
    }
    out->size = kept;
}

void gap_location(Buffer *out, const Gap *gap) {
    buffer_add(out, gap->file->name);
    buffer_add_byte(out, ':');
    buffer_add_u64(out, gap->line);
    if (gap->last_line != gap->line) {
        buffer_add_byte(out, '-');
        buffer_add_u64(out, gap->last_line);
    }
}

static void add_counted(Buffer *out, uint64_t count, const char *one, const char *many) {
    buffer_add_grouped(out, count);
    buffer_add_text(out, count == 1 ? one : many);
}

void gap_extent(Buffer *out, const Gap *gap) {
    if (gap->line_count > 0)
        add_counted(out, gap->line_count, " line never ran", " lines never ran");
    else
        buffer_add_text(out, "no line is hidden");
}

/* A reason reads: before, the guard's line, verb, how often, after. */
typedef struct {
    const char *unguarded, *before, *verb, *after;
} Wording;

static const Wording wordings[GAP_KIND_COUNT] = {
    [GAP_FUNCTION] = {"the function was never called", NULL, NULL, NULL},
    [GAP_BRANCH] = {"no branch record says why", "the test on ", " was evaluated ",
                    " and never went that way"},
    [GAP_CALL] = {"a call never returned", "the call on ", " was made ", " and never returned"},
    [GAP_CATCH] = {"no exception reached the handler", "no exception reached the handler from ",
                   ", which ran ", ""},
    [GAP_ARM] = {NULL, "the test on ", " ran ", " and has an arm that was never taken"},
    [GAP_UNWIND] = {"no exception needed the clean-up", "no exception needed the clean-up after ",
                    ", which ran ", ""},
};

void gap_reason(Buffer *out, const Gap *gap) {
    const Wording *wording = &wordings[gap->kind];
    if (!gap->guard.file) {
        buffer_add_text(out, wording->unguarded);
        return;
    }
    buffer_add_text(out, wording->before);
    buffer_add_text(out, "line ");
    buffer_add_u64(out, gap->guard.line);
    if (gap->guard.file != gap->file) {
        buffer_add_text(out, " of ");
        buffer_add(out, gap->guard.file->name);
    }
    buffer_add_text(out, wording->verb);
    if (gap->guard.hits == 1)
        buffer_add_text(out, "once");
    else
        add_counted(out, gap->guard.hits, "", " times");
    buffer_add_text(out, wording->after);
    if (gap->one_instance && gap->kind == GAP_BRANCH)
        buffer_add_text(out, " in this instance");
    if (gap->shared && gap->kind == GAP_BRANCH)
        buffer_add_text(out, ", nor did the others that lead there");
    if (gap->inferred && gap->kind != GAP_ARM)
        buffer_add_text(out, " (inferred)");
}

void gap_message(Buffer *out, const Gap *gap) {
    gap_extent(out, gap);
    if (gap->function) {
        buffer_add_text(out, " in ");
        gap_short_name(out, gap);
    }
    buffer_add_text(out, ": ");
    gap_reason(out, gap);
    if (gap->guard_text.size > 0) {
        buffer_add_text(out, ": `");
        buffer_add(out, gap->guard_text);
        buffer_add_byte(out, '`');
    }
    if (gap->self_percent > 0) {
        buffer_add_text(out, "; the function has ");
        buffer_add_percent(out, gap->self_percent, 1);
        buffer_add_text(out, "% of the samples");
    }
}

void gaps_overview(Buffer *out, const GapList *list) {
    uint64_t lines = 0;
    VECTOR_EACH (const Gap, gap, &list->gaps)
        lines += gap->line_count;
    if (list->gaps.count == 0) {
        buffer_add_text(out, "No gaps.");
    } else {
        add_counted(out, list->gaps.count, " gap hides ", " gaps hide ");
        add_counted(out, lines, " line.", " lines.");
    }
    if (list->accepted_count > 0) {
        buffer_add_byte(out, ' ');
        add_counted(out, list->accepted_count, " accepted gap is left out.",
                    " accepted gaps are left out.");
    }
}

const char *gaps_inference_note(const GapList *list) {
    VECTOR_EACH (const Gap, gap, &list->gaps)
        if (gap->inferred)
            return "Where there is no flow graph, guards are inferred from the nearest branch "
                   "record. For C and C++, add the folder of .gcno files to get exact ones.";
    return NULL;
}
