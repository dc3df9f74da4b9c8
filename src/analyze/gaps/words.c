#include "analyze/gaps/words.h"

#include "base/escape.h"
#include "model/symbol.h"

/* The brackets of a Rust path such as <T as Trait>::name follow no name, and stay. */
static bool opens_arguments(Str before, Str rest) {
    if (str_starts_with(rest, STR("[abi:")))
        return true;
    return rest.data[0] == '<' && before.size > 0 && !str_ends_with(before, STR("operator")) &&
           !str_ends_with(before, STR("<")) && !str_ends_with(before, STR(":"));
}

/* Stored ids depend on this to the byte, so it does not follow model/symbol_parts.h. */
void function_short_name(Buffer *out, const FunctionCount *function) {
    size_t start = out->size, kept = start, depth = 0;
    if (!function || !symbol_demangle(out, name_str(function->symbol), SYMBOL_BRIEF, NULL))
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

uint64_t function_stable_hash(Buffer *scratch, const FunctionCount *function) {
    scratch->size = 0;
    function_short_name(scratch, function);
    size_t size = 0;
    for (size_t i = 0; i < scratch->size; i++) {
        Str kept = {scratch->data, size};
        if (!is_digit(scratch->data[i]) ||
            !(str_ends_with(kept, STR("#")) || str_ends_with(kept, STR("$_")) ||
              str_ends_with(kept, STR("anonymous_"))))
            scratch->data[size++] = scratch->data[i];
    }
    return str_hash((Str){scratch->data, size});
}

static void add_place(Buffer *out, Str file, uint32_t line) {
    buffer_add(out, file);
    buffer_add_byte(out, ':');
    buffer_add_u64(out, line);
}

void gap_location(Buffer *out, const Gap *gap) {
    add_place(out, gap->file->name, gap->line);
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

void condition_verdict(Buffer *out, const Condition *condition, bool was_met) {
    bool holds = str_equal(condition->needs, STR("true"));
    const char *never = was_met ? " " : " never ";
    if (condition->over_range) {
        buffer_add_text(out, never);
        buffer_add_text(out, holds ? "had an element" : "came to its end");
        return;
    }
    if (holds || str_equal(condition->needs, STR("false"))) {
        buffer_add_text(out, " was");
        buffer_add_text(out, never);
    } else {
        buffer_add_text(out, never);
        buffer_add_text(out, condition->by_pattern ? "matched " : "went to ");
    }
    buffer_add(out, condition->needs);
}

static void add_function_reason(Buffer *out, const Gap *gap) {
    static const char *const namings[] = {
        [NAMING_CALL] = "; it is called from ",
        [NAMING_PASSED] = "; it is passed on at ",
        [NAMING_PERHAPS] = "; it may be what is named at ",
        [NAMING_VIRTUAL] = "; a virtual call could reach it from ",
        [NAMING_TABLE] = "; it is named in a table at ",
    };
    buffer_add_text(out, gap->destructor ? "no object of the class was ever destroyed"
                                         : wordings[GAP_FUNCTION].unguarded);
    if (gap->unnamed)
        buffer_add_text(out, ", and no file here names it: it is dead code, an untested entry "
                             "point, or called from a file left out");
    if (!gap->caller)
        return;
    buffer_add_text(out, gap->destructor ? "; one would be, after " : namings[gap->caller->naming]);
    add_place(out, gap->caller->name, gap->caller->line);
    if (gap->head == gap && gap->caller->naming != NAMING_TABLE)
        buffer_add_text(out, gap->caller->hits > 0 ? ", which ran" : ", which never ran");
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
    if (gap->guard.hits == 1)
        buffer_add_text(out, "once");
    else
        add_counted(out, gap->guard.hits, "", " times");
    buffer_add_text(out, wording->after);
}

void gap_reason_after_condition(Buffer *out, const Gap *gap) {
    bool has_condition = gap->condition.text.size > 0;
    if (gap->kind == GAP_FUNCTION) {
        add_function_reason(out, gap);
    } else if (gap->in_macro) {
        buffer_add_text(out, "no use of the macro got here");
    } else if (gap->only_inlined) {
        buffer_add_text(out, "the function ran only where it was inlined");
    } else if (has_condition) {
        condition_verdict(out, &gap->condition, false);
        buffer_add_text(out, " (");
        add_counted(out, gap->condition.evaluations, " evaluation)", " evaluations)");
    } else if (gap->guard.file) {
        add_guard_reason(out, gap);
    } else {
        buffer_add_text(out, wordings[gap->kind].unguarded);
    }
    if (gap->one_instance && gap->kind == GAP_BRANCH)
        buffer_add_text(out, " in this instance");
    if (gap->shared && gap->kind == GAP_BRANCH)
        buffer_add_text(out, has_condition ? ", and no other way there was taken"
                                           : ", nor did the others that lead there");
    if (gap->inferred && gap->guard.file && gap->kind != GAP_ARM)
        buffer_add_text(out, " (inferred)");
}

static void add_quoted(Buffer *out, const char *before, Str text) {
    if (text.size == 0)
        return;
    buffer_add_text(out, before);
    buffer_add_byte(out, '`');
    buffer_add(out, text);
    buffer_add_byte(out, '`');
}

void gap_reason(Buffer *out, const Gap *gap) {
    add_quoted(out, "", gap->condition.text);
    gap_reason_after_condition(out, gap);
}

Str gap_description(const Gap *gap, Arena *arena) {
    Buffer raw = {0}, line = {0};
    buffer_add(&raw, gap->file->name);
    buffer_add_text(&raw, ": ");
    function_short_name(&raw, gap->function);
    buffer_add_text(&raw, gap->function ? ": " : "");
    buffer_add_text(&raw, gap_kind_name(gap->kind));
    if (gap->guard_text.size > 0 && gap->kind != GAP_CATCH && gap->kind != GAP_UNWIND) {
        buffer_add_text(&raw, " at ");
        buffer_add(&raw, gap->guard_text);
    }
    buffer_add_text(&raw, gap->unsteady ? UNSTEADY_MARK : "");
    escape_terminal(&line, buffer_str(&raw));
    /* A # after a space would start the reason. */
    for (size_t i = 0; i < line.size; i++)
        if (line.data[i] == '#' && (i == 0 || line.data[i - 1] == ' '))
            line.data[i] = '?';
    Str description = arena_copy(arena, buffer_str(&line));
    buffer_free(&raw);
    buffer_free(&line);
    return description;
}

void cause_location(Buffer *out, const Cause *cause) {
    GapPlace place = gap_place(cause->head);
    if (cause->head->whole_file)
        buffer_add(out, cause->head->file->name);
    else
        add_place(out, place.file->name, place.line);
}

void cause_extent(Buffer *out, const Cause *cause) {
    buffer_add_text(out, "hides ");
    add_counted(out, cause->lines, " line", " lines");
    if (cause->functions > 0) {
        buffer_add_text(out, " and ");
        add_counted(out, cause->functions, " function", " functions");
    }
}

void cause_share(Buffer *out, const Cause *cause) {
    bool own = cause->sampled_percent > 0;
    if (!own && cause->function_percent == 0)
        return;
    double percent = own ? cause->sampled_percent : cause->function_percent;
    buffer_add_text(out, own ? "" : "its function has ");
    buffer_add_percent(out, percent, percent < 0.1 ? 2 : 1);
    buffer_add_text(out, "% of samples");
}

void cause_reason_after_condition(Buffer *out, const Cause *cause) {
    if (cause->head->whole_file)
        buffer_add_text(out, "nothing in this file ran");
    else
        gap_reason_after_condition(out, cause->head);
}

void cause_reason(Buffer *out, const Cause *cause) {
    add_quoted(out, "", cause->head->condition.text);
    cause_reason_after_condition(out, cause);
}

static void add_cause_of(Buffer *out, const Gap *gap) {
    const Cause *cause = gap->cause;
    if (gap->head == gap && cause->gap_count == 1)
        return;
    if (gap->head != gap) {
        buffer_add_text(out, ". Its cause is at ");
        cause_location(out, cause);
    }
    if (gap->head != gap || gap->whole_file) {
        buffer_add_text(out, ": ");
        cause_reason(out, cause);
    }
    buffer_add_text(out, ". In all, that ");
    cause_extent(out, cause);
}

void gap_message(Buffer *out, const Gap *gap) {
    gap_extent(out, gap);
    if (gap->function) {
        buffer_add_text(out, " in ");
        function_short_name(out, gap->function);
    }
    buffer_add_text(out, ": ");
    gap_reason(out, gap);
    if (gap->condition.text.size == 0)
        add_quoted(out, ": ", gap->guard_text);
    if (gap->self_percent > 0) {
        buffer_add_text(out, "; the function has ");
        buffer_add_percent(out, gap->self_percent, 1);
        buffer_add_text(out, "% of the samples");
    }
    add_cause_of(out, gap);
}

void gaps_overview(Buffer *out, const GapList *list) {
    uint64_t lines = 0;
    VECTOR_EACH (const Cause, cause, &list->causes)
        lines += cause->lines;
    if (list->gaps.count == 0) {
        buffer_add_text(out, "No gaps.");
    } else {
        add_counted(out, list->gaps.count, " gap hides ", " gaps hide ");
        add_counted(out, lines, " line, for ", " lines, for ");
        add_counted(out, list->causes.count, " cause.", " causes.");
    }
    if (list->accepted_count > 0) {
        buffer_add_byte(out, ' ');
        add_counted(out, list->accepted_count, " accepted gap is left out.",
                    " accepted gaps are left out.");
    }
}

void gaps_left_out(Buffer *out, const GapList *list) {
    size_t lines = list->minor_lines_left_out, arms = list->arms_left_out;
    if (lines + arms == 0)
        return;
    buffer_add_text(out, out->size > 0 ? " Not listed: " : "Not listed: ");
    if (lines > 0)
        add_counted(out, lines, " uncovered line that is only clean-up after an exception",
                    " uncovered lines that are only clean-up after exceptions");
    buffer_add_text(out, lines > 0 && arms > 0 ? ", and " : "");
    if (arms > 0)
        add_counted(out, arms, " untaken arm that hides no line",
                    " untaken arms that hide no line");
    buffer_add_text(out, ". To see them, run covlap gaps --all.");
}

const char *gaps_inference_note(const GapList *list) {
    VECTOR_EACH (const Gap, gap, &list->found)
        if (gap->inferred && gap->listed)
            return "Where there is no flow graph, guards are inferred from the nearest branch "
                   "record. For C and C++, add the folder of .gcno files to get exact ones.";
    return NULL;
}
