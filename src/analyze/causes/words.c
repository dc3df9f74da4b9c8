#include "analyze/causes/words.h"

#include "base/escape.h"
#include "model/short_name.h"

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
        buffer_add_text(out, ", and nothing measured names it: it is dead code, an untested entry "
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
