#include "analyze/causes/steps.h"

typedef struct {
    GapList *list;
    Project *project;
} Linked;

static void find_heads(void *context) {
    gaps_find_heads(((const Linked *)context)->list);
}

static void finish_with_outlines(void *context) {
    const Linked *linked = context;
    gaps_confirm_unnamed(linked->list, linked->project);
    project_find_settings(linked->project);
    VECTOR_EACH (Unit, unit, &linked->project->units)
        outline_drop_mentions(&unit->outline);
}

void causes_find(const GapSearch *search, GapList *list, Project *project) {
    VECTOR_ZEROED(&project->units, search->coverage->files.count);
    gaps_find(search, (GapVisitor){project_read_file, project}, &list->found, &list->arenas);
    for (size_t i = list->found.count; i-- > 0;) {
        const Gap *gap = &list->found.items[i];
        project->units.items[gap->file - search->coverage->files.items].gaps = gap;
    }
    memory_give_back();
    project_add_headers(project, search);
    memory_give_back();
    project_link(project, search->workers);
    memory_give_back();
    gaps_add_callers(list, project, search->workers);
    parallel_both(search->workers, find_heads, finish_with_outlines, &(Linked){list, project});
    memory_give_back();
}

void project_free(Project *project) {
    VECTOR_EACH (Unit, unit, &project->units) {
        outline_free(&unit->outline);
        VECTOR_FREE(&unit->links);
        VECTOR_FREE(&unit->setter_uses);
    }
    VECTOR_FREE(&project->units);
    map_free(&project->words);
    chains_free(&project->declarations);
    chains_free(&project->callers);
    memory_give_back();
}
