#include "model/cause.h"

const char *cause_kind_name(const Cause *cause) {
    return cause->head->node->whole_file ? "file" : gap_kind_name(cause->head->kind);
}

void gap_list_free(GapList *list) {
    arenas_free(&list->arenas);
    VECTOR_FREE(&list->gaps);
    VECTOR_FREE(&list->found);
    VECTOR_FREE(&list->causes);
    VECTOR_FREE(&list->by_cause);
    *list = (GapList){0};
}
