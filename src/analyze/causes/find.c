#include "analyze/causes/find.h"

#include "analyze/causes/callers.h"
#include "analyze/causes/mentions.h"
#include "analyze/causes/reach.h"

static void read_file(void *context, const FileGaps *file) {
    Units *units = context;
    unit_read(&units->items[file->index], file);
}

void causes_find(const GapSearch *search, GapList *list) {
    size_t file_count = search->coverage->files.count, total = 0;
    Units units = {0};
    VECTOR_ZEROED(&units, file_count);
    gaps_find(search, (GapVisitor){read_file, &units}, &list->found, &list->arenas);
    size_t *first_gaps = allocate(file_count, sizeof *first_gaps);
    for (size_t i = 0; i < file_count; total += units.items[i++].gap_count)
        first_gaps[i] = total;
    units_add_headers(&units, search->sources, search->names, search->workers);
    units_link(&units, search->workers);
    gaps_add_callers(list, search->coverage, &units, first_gaps, search->root);
    gaps_find_heads(list, search->workers);
    free(first_gaps);
    units_free(&units);
}
