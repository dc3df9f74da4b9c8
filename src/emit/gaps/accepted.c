#include "emit/gaps/formats.h"
#include <inttypes.h>

static int compare_reviewed(const void *left, const void *right) {
    const ReviewedCode *a = left, *b = right;
    int order = strcmp(a->id, b->id);
    order = order ? order : ORDER_OF(a->count, b->count);
    return order ? order
                 : memcmp(a->fingerprints, b->fingerprints, a->count * sizeof *a->fingerprints);
}

static void write_reviewed(Buffer *out, const Accepted *accepted) {
    VECTOR(ReviewedCode) sorted = {0};
    VECTOR_APPEND(&sorted, accepted->reviewed.items, accepted->reviewed.count);
    VECTOR_SORT(&sorted, compare_reviewed);
    buffer_add_text(out, sorted.count > 0 ? "\n" ACCEPTED_REVIEWED_LEGEND "\n" : "");
    VECTOR_EACH (const ReviewedCode, code, &sorted) {
        if (code > sorted.items && compare_reviewed(code - 1, code) == 0)
            continue;
        buffer_format(out, "= %s %s", code->id, code->head_id);
        for (size_t i = 0; i < code->count; i++)
            buffer_format(out, " %08" PRIx32 "%08" PRIx32, code->fingerprints[i].by_neighbours,
                          code->fingerprints[i].by_place);
        buffer_add_byte(out, '\n');
    }
    VECTOR_FREE(&sorted);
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
    VECTOR_EACH (const AcceptedGap, entry, &sorted)
        accepted_add_entry_text(out, entry);
    buffer_add(out, accepted->last_comments);
    write_reviewed(out, accepted);
    VECTOR_FREE(&sorted);
}
