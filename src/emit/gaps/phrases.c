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
