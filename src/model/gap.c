#include "model/gap.h"

const char *gap_kind_name(GapKind kind) {
    static const char *const names[GAP_KIND_COUNT] = {"function", "branch", "call",
                                                      "catch",    "arm",    "unwind"};
    return names[kind];
}

bool gap_is_minor(const Gap *gap) {
    return gap->line_count == 0 || gap->kind == GAP_UNWIND;
}

void gap_list_free(GapList *list) {
    VECTOR_EACH (Arena, arena, &list->arenas)
        arena_free(arena);
    VECTOR_FREE(&list->arenas);
    VECTOR_FREE(&list->gaps);
    list->accepted_count = 0;
}
