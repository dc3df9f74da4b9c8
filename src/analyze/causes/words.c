#include "analyze/causes/words.h"

#include "analyze/function_names.h"
#include "base/escape.h"

const char *naming_label(Naming naming) {
    static const char *const labels[] = {[NAMING_CALL] = "",
                                         [NAMING_PASSED] = "passes it on",
                                         [NAMING_CONSTRUCTS] = "makes the object",
                                         [NAMING_PERHAPS] = "perhaps a namesake",
                                         [NAMING_VIRTUAL] = "virtual call",
                                         [NAMING_TABLE] = "in a table",
                                         [NAMING_UNMEASURED] = "not measured"};
    return labels[naming];
}

static void add_function_reason(Buffer *out, const Gap *gap) {
    static const char *const namings[] = {
        [NAMING_CALL] = "; it is called from ",
        [NAMING_PASSED] = "; it is passed on at ",
        [NAMING_CONSTRUCTS] = "; an object of its class would be made at ",
        [NAMING_UNMEASURED] = "; it is named, in a macro or in code without counts, at ",
        [NAMING_PERHAPS] = "; it may be what is named at ",
        [NAMING_VIRTUAL] = "; a virtual call could reach it from ",
        [NAMING_TABLE] = "; it is named in a table at ",
    };
    buffer_add_text(out, gap->node->destructor ? "no object of the class was ever destroyed"
                                               : "the function was never called");
    if (gap->node->unnamed)
        buffer_add_text(out, ", and no file here names it: it is dead code, an untested entry "
                             "point, or called from a file left out");
    if (!gap->node->caller)
        return;
    buffer_add_text(out, gap->node->destructor ? "; one would be, after "
                                               : namings[gap->node->caller->naming]);
    words_add_place(out, gap->node->caller->name, gap->node->caller->line);
    if (gap->node->head == gap && gap->node->caller->naming < NAMING_TABLE)
        buffer_add_text(out, gap->node->caller->hits > 0 ? ", which ran" : ", which never ran");
}

void gap_reason_after_condition(Buffer *out, const Gap *gap) {
    if (gap->kind == GAP_FUNCTION)
        add_function_reason(out, gap);
    else
        gap_guard_reason(out, gap);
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
    add_quoted(out, "", gap->guard.condition.text);
    gap_reason_after_condition(out, gap);
}

Str gap_description(const Gap *gap, Arena *arena) {
    Buffer raw = {0}, line = {0};
    buffer_add(&raw, gap->file->name);
    buffer_add_text(&raw, ": ");
    function_short_name(&raw, gap->function);
    buffer_add_text(&raw, gap->function ? ": " : "");
    buffer_add_text(&raw, gap_kind_name(gap->kind));
    if (gap->guard.statement.size > 0 && gap->kind != GAP_CATCH && gap->kind != GAP_UNWIND) {
        buffer_add_text(&raw, " at ");
        buffer_add(&raw, gap->guard.statement);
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
    if (cause->head->node->whole_file)
        buffer_add(out, cause->head->file->name);
    else
        words_add_place(out, place.file->name, place.line);
}

static void add_extent(Buffer *out, const Cause *causes, size_t count) {
    uint64_t lines = 0, own_lines = 0, functions = 0;
    for (size_t i = 0; i < count; i++) {
        lines += causes[i].lines;
        own_lines += causes[i].own_lines;
        functions += causes[i].functions;
    }
    buffer_add_text(out, "hides ");
    words_add_counted(out, lines, " line", " lines");
    if (own_lines < lines) {
        buffer_add_text(out, " (");
        words_add_counted(out, own_lines, " its own)", " its own)");
    }
    if (functions > 0) {
        buffer_add_text(out, " and ");
        words_add_counted(out, functions, " function", " functions");
    }
}

void cause_extent(Buffer *out, const Cause *cause) {
    add_extent(out, cause, 1);
}

void cause_entry_extent(Buffer *out, const Cause *cause) {
    add_extent(out, cause, cause_entry_size(cause));
    if (cause_entry_size(cause) > 1)
        buffer_format(out, " in %zu places", cause->group_size);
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
    if (cause->head->node->whole_file)
        buffer_add_text(out, "nothing in this file ran");
    else
        gap_reason_after_condition(out, cause->head);
}

void cause_reason(Buffer *out, const Cause *cause) {
    add_quoted(out, "", cause->head->guard.condition.text);
    cause_reason_after_condition(out, cause);
}

static void add_cause_of(Buffer *out, const Gap *gap) {
    const Cause *cause = gap->node->cause;
    if (gap->node->head == gap && cause->gap_count == 1)
        return;
    if (gap->node->head != gap) {
        buffer_add_text(out, ". Its cause is at ");
        cause_location(out, cause);
    }
    if (gap->node->head != gap || gap->node->whole_file) {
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
        function_add_name(out, gap->function_file, gap->function);
    }
    buffer_add_text(out, ": ");
    gap_reason(out, gap);
    if (gap->guard.condition.text.size == 0)
        add_quoted(out, ": ", gap->guard.statement);
    if (gap->node->self_percent > 0) {
        buffer_add_text(out, "; the function has ");
        buffer_add_percent(out, gap->node->self_percent, 1);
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
        words_add_counted(out, list->gaps.count, " gap hides ", " gaps hide ");
        words_add_counted(out, lines, " line, for ", " lines, for ");
        words_add_counted(out, list->causes.count, " cause.", " causes.");
    }
    if (list->accepted_count > 0) {
        buffer_add_byte(out, ' ');
        words_add_counted(out, list->accepted_count, " accepted gap is left out.",
                          " accepted gaps are left out.");
    }
}

void gaps_left_out(Buffer *out, const GapList *list) {
    size_t lines = list->minor_lines_left_out, arms = list->arms_left_out;
    if (lines + arms == 0)
        return;
    buffer_add_text(out, out->size > 0 ? " Not listed: " : "Not listed: ");
    if (lines > 0)
        words_add_counted(out, lines,
                          " uncovered line that is only a brace, or clean-up after an exception",
                          " uncovered lines that are only braces, or clean-up after exceptions");
    buffer_add_text(out, lines > 0 && arms > 0 ? ", and " : "");
    if (arms > 0)
        words_add_counted(out, arms, " untaken arm that hides no line",
                          " untaken arms that hide no line");
    buffer_add_text(out, ". To see them, run covlap gaps --all.");
}

const char *gaps_inference_note(const GapList *list) {
    VECTOR_EACH (const Gap, gap, &list->found)
        if (gap->guard.inferred && gap->node->listed)
            return "Where there is no flow graph, guards are inferred from the nearest branch "
                   "record. For C and C++, add the folder of .gcno files to get exact ones.";
    return NULL;
}
