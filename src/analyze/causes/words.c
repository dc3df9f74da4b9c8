#include "analyze/causes/words.h"

#include "base/escape.h"

static const struct {
    const char *label, *clause;
} namings[] = {
    [NAMING_CALL] = {"", "; it is called from "},
    [NAMING_PASSED] = {"passes it on", "; it is passed on at "},
    [NAMING_CONSTRUCTS] = {"makes the object", "; an object of its class would be made at "},
    [NAMING_PERHAPS] = {"perhaps a namesake", "; it may be what is named at "},
    [NAMING_VIRTUAL] = {"virtual call", "; a virtual call could reach it from "},
    [NAMING_TABLE] = {"in a table", "; it is named in a table at "},
    [NAMING_UNMEASURED] = {"not measured",
                           "; it is named, in a macro or in code without counts, at "},
};

const char *naming_label(Naming naming) {
    return namings[naming].label;
}

static void add_function_reason(Buffer *out, const Gap *gap) {
    const Caller *caller = gap->node->caller;
    buffer_add_text(out, gap->node->destructor ? "no object of the class was ever destroyed"
                                               : "the function was never called");
    if (gap->node->unnamed)
        buffer_add_text(out, ", and no file here names it: it is dead code, an untested entry "
                             "point, or called from a file left out");
    if (!caller)
        return;
    buffer_add_text(out, gap->node->destructor ? "; one would be, after "
                                               : namings[caller->naming].clause);
    words_add_place(out, caller->name, caller->line);
    if (gap->node->head == gap && caller->naming < NAMING_TABLE)
        buffer_add_text(out, caller->hits > 0 ? ", which ran" : ", which never ran");
}

void gap_reason_after_condition(Buffer *out, const Gap *gap) {
    if (gap->kind == GAP_FUNCTION)
        add_function_reason(out, gap);
    else
        gap_guard_reason(out, gap);
}

static void add_condition(Buffer *out, const Gap *gap) {
    Str text = gap->guard.condition.text;
    if (text.size > 0)
        buffer_format(out, "`%.*s`", (int)text.size, text.data);
}

void gap_reason(Buffer *out, const Gap *gap) {
    add_condition(out, gap);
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

void cause_reason_after_condition(Buffer *out, const Cause *cause) {
    if (cause->head->node->whole_file)
        buffer_add_text(out, "nothing in this file ran");
    else
        gap_reason_after_condition(out, cause->head);
}

void cause_reason(Buffer *out, const Cause *cause) {
    add_condition(out, cause->head);
    cause_reason_after_condition(out, cause);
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
