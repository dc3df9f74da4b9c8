#include "emit/gaps/phrases.h"

#include "analyze/function_names.h"

static void add_extent(Buffer *out, const Cause *causes, size_t count) {
    uint64_t lines = 0, own_lines = 0, functions = 0;
    for (size_t i = 0; i < count; i++) {
        lines += causes[i].lines;
        own_lines += causes[i].own_lines;
        functions += causes[i].functions;
    }
    buffer_add_text(out, "hides ");
    buffer_add_counted(out, lines, " line", " lines");
    if (own_lines < lines) {
        buffer_add_text(out, " (");
        buffer_add_counted(out, own_lines, " its own)", " its own)");
    }
    if (functions > 0) {
        buffer_add_text(out, " and ");
        buffer_add_counted(out, functions, " function", " functions");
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
    if (gap->guard.condition.text.size == 0 && gap->guard.statement.size > 0) {
        buffer_add_text(out, ": `");
        buffer_add(out, gap->guard.statement);
        buffer_add_byte(out, '`');
    }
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
        buffer_add_counted(out, list->gaps.count, " gap hides ", " gaps hide ");
        buffer_add_counted(out, lines, " line, for ", " lines, for ");
        buffer_add_counted(out, list->causes.count, " cause.", " causes.");
    }
    if (list->accepted_count > 0) {
        buffer_add_byte(out, ' ');
        buffer_add_counted(out, list->accepted_count, " accepted gap is left out.",
                           " accepted gaps are left out.");
    }
}

void gaps_left_out(Buffer *out, const GapList *list) {
    size_t lines = list->minor_lines_left_out, arms = list->arms_left_out;
    if (lines + arms == 0)
        return;
    buffer_add_text(out, out->size > 0 ? " Not listed: " : "Not listed: ");
    if (lines > 0)
        buffer_add_counted(out, lines,
                           " uncovered line that is only a brace, or clean-up after an exception",
                           " uncovered lines that are only braces, or clean-up after exceptions");
    buffer_add_text(out, lines > 0 && arms > 0 ? ", and " : "");
    if (arms > 0)
        buffer_add_counted(out, arms, " untaken arm that hides no line",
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

void gaps_add_notes(Table *table, const GapList *list) {
    Buffer text = {0};
    gaps_overview(&text, list);
    gaps_left_out(&text, list);
    table_add_note(table, "%s", buffer_text(&text));
    buffer_free(&text);
    const char *note = gaps_inference_note(list);
    if (note)
        table_add_note(table, "%s", note);
}
