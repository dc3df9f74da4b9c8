#include "model/gap.h"

const char *gap_kind_name(GapKind kind) {
    static const char *const names[GAP_KIND_COUNT] = {"function", "branch", "call",
                                                      "catch",    "arm",    "unwind"};
    return names[kind];
}

const char *cause_kind_name(const Cause *cause) {
    return cause->head->whole_file ? "file" : gap_kind_name(cause->head->kind);
}

GapPlace gap_place(const Gap *gap) {
    if (gap->guard.file && gap->kind != GAP_CATCH && gap->kind != GAP_UNWIND)
        return (GapPlace){gap->guard.file, gap->guard.line};
    if (gap->kind == GAP_FUNCTION && gap->function_file == gap->file && gap->function->line != 0)
        return (GapPlace){gap->file, gap->function->line};
    return (GapPlace){gap->file, gap->line};
}

bool gap_is_minor(const Gap *gap) {
    return gap->line_count == 0 || gap->kind == GAP_UNWIND;
}

void gap_list_free(GapList *list) {
    VECTOR_EACH (Arena, arena, &list->arenas)
        arena_free(arena);
    VECTOR_FREE(&list->arenas);
    VECTOR_FREE(&list->gaps);
    VECTOR_FREE(&list->found);
    VECTOR_FREE(&list->causes);
    VECTOR_FREE(&list->by_cause);
    *list = (GapList){0};
}
