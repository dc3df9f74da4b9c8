#include "analyze/gaps/words.h"
#include "base/escape.h"
#include "emit/gaps/formats.h"

void accepted_describe(AcceptedGap *entry, const Gap *gap, Arena *arena) {
    Buffer raw = {0}, line = {0};
    buffer_add(&raw, gap->file->name);
    buffer_add_text(&raw, ": ");
    gap_short_name(&raw, gap);
    buffer_add_text(&raw, gap->function ? ": " : "");
    buffer_add_text(&raw, gap_kind_name(gap->kind));
    if (gap->guard_text.size > 0 && gap->kind != GAP_CATCH && gap->kind != GAP_UNWIND) {
        buffer_add_text(&raw, " at ");
        buffer_add(&raw, gap->guard_text);
    }
    escape_terminal(&line, buffer_str(&raw));
    /* A # after a space would start the reason. */
    for (size_t i = 0; i < line.size; i++)
        if (line.data[i] == '#' && (i == 0 || line.data[i - 1] == ' '))
            line.data[i] = '?';
    entry->description = arena_copy(arena, buffer_str(&line));
    buffer_free(&raw);
    buffer_free(&line);
}

static int compare_entries(const void *left, const void *right) {
    const AcceptedGap *a = left, *b = right;
    int order = str_compare(a->description, b->description);
    return order ? order : strcmp(a->id, b->id);
}

void accepted_write(Buffer *out, const Accepted *accepted) {
    VECTOR(AcceptedGap) sorted = {0};
    VECTOR_APPEND(&sorted, accepted->entries.items, accepted->entries.count);
    VECTOR_SORT(&sorted, compare_entries);
    buffer_format(out, ACCEPTED_TITLE " %d\n" ACCEPTED_LEGEND "\n", ACCEPTED_VERSION);
    VECTOR_EACH (const AcceptedGap, entry, &sorted) {
        buffer_add(out, entry->comments);
        buffer_add_text(out, entry->id);
        buffer_add_byte(out, ' ');
        buffer_add(out, entry->description);
        buffer_add_text(out, entry->reason.size > 0 ? " # " : " #");
        buffer_add(out, entry->reason);
        buffer_add_byte(out, '\n');
    }
    buffer_add(out, accepted->last_comments);
    VECTOR_FREE(&sorted);
}
