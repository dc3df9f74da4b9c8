#include "analyze/causes/find.h"

#include "analyze/causes/callers.h"
#include "analyze/causes/dead.h"
#include "analyze/causes/mentions.h"
#include "analyze/causes/reach.h"
#include "analyze/causes/settings.h"

static void read_file(void *project, const FileGaps *file) {
    project_read_file(project, file);
}

void causes_find_in_project(const GapSearch *search, GapList *list, Project *project) {
    size_t file_count = search->coverage->files.count, total = 0;
    Units *units = &project->units;
    VECTOR_ZEROED(units, file_count);
    gaps_find(search, (GapVisitor){read_file, project}, &list->found, &list->arenas);
    size_t *first_gaps = allocate(file_count, sizeof *first_gaps);
    for (size_t i = 0; i < file_count; total += units->items[i++].gap_count)
        first_gaps[i] = total;
    project_add_headers(project, search->sources, search->workers);
    project_link(project, search->workers);
    gaps_add_callers(list, search->coverage, units, first_gaps, search->root);
    gaps_confirm_unnamed(list, units);
    VECTOR_EACH (Unit, unit, units)
        outline_drop_mentions(&unit->outline);
    project_find_settings(project);
    gaps_find_heads(list, search->workers);
    free(first_gaps);
}

void causes_find(const GapSearch *search, GapList *list) {
    Project project = {0};
    causes_find_in_project(search, list, &project);
    project_free(&project);
}
