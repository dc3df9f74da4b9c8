#include "analyze/gaps/words.h"

void words_add_place(Buffer *out, Str file, uint32_t line) {
    buffer_add(out, file);
    buffer_add_byte(out, ':');
    buffer_add_u64(out, line);
}

void gap_location(Buffer *out, const Gap *gap) {
    words_add_place(out, gap->file->name, gap->line);
    if (gap->last_line != gap->line) {
        buffer_add_byte(out, '-');
        buffer_add_u64(out, gap->last_line);
    }
}

void gap_extent(Buffer *out, const Gap *gap) {
    if (gap->line_count > 0)
        buffer_add_counted(out, gap->line_count, " line never ran", " lines never ran");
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
                    " and never went to line "},
    [GAP_CALL] = {"a call never returned", "the call on ", " was made ", " and never returned"},
    [GAP_CATCH] = {"no exception reached the handler", "no exception reached the handler from ",
                   ", which ran ", ""},
    [GAP_ARM] = {NULL, "", " ran ", " and has an arm that was never taken"},
    [GAP_UNWIND] = {"no exception needed the clean-up", "no exception needed the clean-up after ",
                    ", which ran ", ""},
    [GAP_BRACE] = {"no way leads to this brace", NULL, NULL, NULL},
};

void condition_verdict(Buffer *out, const Condition *condition, bool was_met) {
    bool holds = str_equal(condition->needs, STR("true"));
    const char *never = was_met ? " " : " never ";
    if (condition->form == CONDITION_RANGE) {
        buffer_add_text(out, never);
        buffer_add_text(out, holds ? "had an element" : "came to its end");
        return;
    }
    if (holds || str_equal(condition->needs, STR("false"))) {
        buffer_add_text(out, condition->form == CONDITION_MACRO ? " has a test that was" : " was");
        buffer_add_text(out, never);
    } else {
        buffer_add_text(out, never);
        buffer_add_text(out, condition->form == CONDITION_PATTERN ? "matched " : "went to ");
    }
    buffer_add(out, condition->needs);
}

static void add_guard_reason(Buffer *out, const Gap *gap) {
    const Wording *wording = &wordings[gap->kind];
    buffer_add_text(out, wording->before);
    buffer_add_text(out, "line ");
    buffer_add_u64(out, gap->guard.line);
    if (gap->guard.file != gap->file) {
        buffer_add_text(out, " of ");
        buffer_add(out, gap->guard.file->name);
    }
    buffer_add_text(out, wording->verb);
    if (gap->guard.hits == 0)
        out->size--;
    else if (gap->guard.hits == 1)
        buffer_add_text(out, "once");
    else
        buffer_add_counted(out, gap->guard.hits, "", " times");
    buffer_add_text(out, wording->after);
    if (gap->kind == GAP_BRANCH)
        buffer_add_u64(out, gap->line);
}

void gap_guard_reason(Buffer *out, const Gap *gap) {
    bool has_condition = gap->guard.condition.text.size > 0;
    if (gap->in_macro && !has_condition) {
        buffer_add_text(out, "no use of the macro got here");
    } else if (gap->only_inlined) {
        buffer_add_text(out, "the function ran only where it was inlined");
    } else if (has_condition) {
        condition_verdict(out, &gap->guard.condition, false);
        if (gap->guard.hits > 0) {
            buffer_add_text(out, " (");
            buffer_add_counted(out, gap->guard.hits, " evaluation)", " evaluations)");
        }
    } else if (gap->guard.file) {
        add_guard_reason(out, gap);
    } else {
        buffer_add_text(out, wordings[gap->kind].unguarded);
    }
    if (gap->guard.one_instance && gap->kind == GAP_BRANCH)
        buffer_add_text(out, " in this instance");
    if (gap->guard.shared && gap->kind == GAP_BRANCH)
        buffer_add_text(out, has_condition ? ", and no other way there was taken"
                                           : ", nor did the others that lead there");
    if (gap->guard.inferred && gap->guard.file && gap->kind != GAP_ARM)
        buffer_add_text(out, " (inferred)");
}
