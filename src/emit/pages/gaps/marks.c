/* What source and function pages say about gaps. */
#include "emit/gaps/phrases.h"
#include "emit/pages/gaps/builder.h"
#include "model/accepted.h"

static void mark_gap(Builder *builder, const Cause *cause, const Gap *gap) {
    Buffer *text = &builder->text;
    GapPlace place = gap_place(gap);
    if (gap == cause->head && gap->kind != GAP_FUNCTION) {
        gap_reason_after_condition(text, gap);
        buffer_add_text(text, ". Cause ");
        buffer_add_u64(text, rank_of(builder, cause));
        buffer_add_byte(text, ' ');
        cause_extent(text, cause);
    } else {
        buffer_add_text(text, "Never called: cause ");
        buffer_add_u64(text, rank_of(builder, cause));
    }
    site_note_line(builder->site, place.file->path, place.line,
                   (LineNote){"gap-link", gap->guard.condition.text, buffer_str(text),
                              page_url_of(builder, cause)});
    text->size = 0;
}

static void mark_cause(Builder *builder, const Cause *cause) {
    FileCause entry = {
        .rank = rank_of(builder, cause), .url = page_url_of(builder, cause), .lines = cause->lines};
    cause_location(&builder->text, cause);
    entry.location = keep_text(builder);
    if (!cause->head->node->listed) {
        mark_gap(builder, cause, cause->head);
        site_add_file_cause(builder->site, gap_place(cause->head).file->path, entry);
    }
    for (size_t i = 0; i < cause->gap_count; i++) {
        const Gap *gap = cause->gaps[i];
        bool uncalled = gap->node->is_function;
        if (gap == cause->head ||
            (uncalled && !(cause->head->node->whole_file && gap->file == cause->head->file)))
            mark_gap(builder, cause, gap);
        entry.function_line = uncalled ? gap->function->line : 0;
        site_add_file_cause(builder->site, gap->file->path, entry);
    }
}

static void mark_unlisted(Builder *builder, const Gap *gap) {
    Buffer *text = &builder->text;
    if (gap->node->accepted_by && !gap_is_minor(gap)) {
        Str reason = gap->node->accepted_by->reason;
        buffer_add_text(text, reason.size > 0 ? "Accepted: " : "Accepted, with no reason given");
        buffer_add(text, reason);
        site_note_line(builder->site, gap->file->path, gap->line,
                       (LineNote){"accepted", STR(""), buffer_str(text), STR(ACCEPTED_PAGE)});
    }
    text->size = 0;
    if (gap->guard.condition.text.size > 0 && !(gap->node->head == gap && gap->node->cause)) {
        condition_verdict(text, &gap->guard.condition, false);
        site_mark_unmet(builder->site, gap->guard.file->path, gap->guard.line,
                        gap->guard.condition.text, buffer_str(text));
    }
    text->size = 0;
}

void mark_sources(Builder *builder) {
    VECTOR_EACH (const Cause, cause, &builder->list->causes)
        mark_cause(builder, cause);
    VECTOR_EACH (const Gap, gap, &builder->list->found)
        if (!gap->node->listed)
            mark_unlisted(builder, gap);
}
