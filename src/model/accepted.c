#include "model/accepted.h"

uint64_t gap_id_key(const char *id) {
    uint64_t key = 0;
    str_to_hex((Str){id, GAP_ID_DIGITS}, &key);
    return key;
}

AcceptedGap *accepted_find(const Accepted *accepted, const char *id) {
    size_t index = map_get(&accepted->by_id, gap_id_key(id));
    return index == MAP_ABSENT ? NULL : &accepted->entries.items[index];
}

AcceptedGap *accepted_entry(Accepted *accepted, const char *id) {
    size_t index = map_index(&accepted->by_id, gap_id_key(id), accepted->entries.count);
    if (index == accepted->entries.count) {
        AcceptedGap entry = {0};
        memcpy(entry.id, id, GAP_ID_DIGITS);
        VECTOR_PUSH(&accepted->entries, entry);
    }
    return &accepted->entries.items[index];
}

AcceptedGap *accepted_owner(const Accepted *accepted, const ReviewedCode *code) {
    AcceptedGap *own = accepted_find(accepted, code->id);
    return own ? own : accepted_find(accepted, code->head_id);
}

Str accepted_file(const AcceptedGap *entry) {
    return str_take(entry->description, str_find(entry->description, STR(": ")));
}

void accepted_add_entry_text(Buffer *out, const AcceptedGap *entry) {
    buffer_add(out, entry->comments);
    buffer_add_text(out, entry->id);
    buffer_add_byte(out, ' ');
    buffer_add(out, entry->description);
    buffer_add_text(out, entry->reason.size > 0 ? " # " : " #");
    buffer_add(out, entry->reason);
    buffer_add_byte(out, '\n');
}

void accepted_free(Accepted *accepted) {
    VECTOR_FREE(&accepted->entries);
    VECTOR_FREE(&accepted->reviewed);
    map_free(&accepted->by_id);
    arena_free(&accepted->arena);
    *accepted = (Accepted){0};
}
