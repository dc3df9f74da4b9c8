/* Gives gaps the places that name their functions. */
#include "analyze/causes/steps.h"

static Caller caller_of(const Project *project, const Chained *entry) {
    const Unit *unit = &project->units.items[entry->unit];
    const Link *link = entry->item;
    uint64_t hits = link_hits(project, entry->unit, link);
    bool hidden = hits == 0 || (link->naming == NAMING_CALL && !link_callee(project, link)->called);
    const Gap *gap = link->gap != 0 && hidden ? &unit->gaps[link->gap - 1] : NULL;
    return (Caller){unit->path, unit->name, unit->file, gap, hits, link->line, link->naming};
}

/* What ran says most about how a test gets there. */
static int standing(const Caller *caller) {
    static const int standings[][2] = {
        [NAMING_CALL] = {4, 0},      [NAMING_PASSED] = {4, 1},  [NAMING_CONSTRUCTS] = {4, 4},
        [NAMING_PERHAPS] = {7, 5},   [NAMING_VIRTUAL] = {6, 3}, [NAMING_TABLE] = {2, 2},
        [NAMING_UNMEASURED] = {8, 8}};
    return standings[caller->naming][caller->hits > 0];
}

static int compare_callers(const void *left, const void *right) {
    const Caller *a = left, *b = right;
    int order = ORDER_OF(standing(a), standing(b));
    order = order ? order : ORDER_OF(b->hits, a->hits);
    order = order ? order : name_compare(a->path, b->path);
    order = order ? order : ORDER_OF(a->line, b->line);
    order = order ? order : ORDER_OF(a->naming, b->naming);
    return order ? order : ORDER_OF((uintptr_t)a->gap, (uintptr_t)b->gap);
}

static uint32_t unit_of_function(const Project *project, const Gap *gap) {
    return (uint32_t)(gap->function_file - project->units.items[0].file);
}

Callers project_callers(const Project *project, const Gap *gap, Arena *arena) {
    uint64_t key = map_pair(unit_of_function(project, gap), gap->function->line);
    size_t count = 0;
    CHAIN_EACH (entry, &project->callers, key)
        count++;
    Caller *callers = ARENA_NEW(arena, Caller, count), *next = callers;
    /* An override needs only an object if none was made, and a virtual call waits for one. */
    bool awaited = gap->node->destructor, made = false;
    CHAIN_EACH (entry, &project->callers, key) {
        *next = caller_of(project, entry);
        awaited |= next->naming == NAMING_VIRTUAL;
        made |= next->naming == NAMING_CONSTRUCTS && !next->gap;
        next++;
    }
    qsort(callers, count, sizeof *callers, compare_callers);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if ((kept == 0 || compare_callers(&callers[kept - 1], &callers[i]) != 0) &&
            ((awaited && !made) || callers[i].naming != NAMING_CONSTRUCTS))
            callers[kept++] = callers[i];
    return (Callers){callers, kept};
}

typedef struct {
    const Project *project;
    GapList *list;
} Work;

static bool add_callers(void *context, size_t index, unsigned worker, Error *error) {
    (void)error;
    const Work *work = context;
    const Project *project = work->project;
    const Gap *gap = &work->list->found.items[index];
    if (gap->kind != GAP_FUNCTION)
        return true;
    const Outline *outline = &project->units.items[unit_of_function(project, gap)].outline;
    size_t first = callables_from(outline, gap->function->line),
           end = callables_from(outline, gap->function->line + 1);
    bool needs_name = first < end, destructor = false;
    for (size_t i = first; i < end; i++) {
        const Callable *callable = &outline->callables.items[i];
        if (callable->called) /* the text does not say which instance a call means */
            return true;
        destructor |= callable->word == WORD_DESTRUCTOR;
        needs_name &= !callable->implicit;
    }
    gap->node->destructor = destructor;
    gap->node->callers = project_callers(project, gap, &work->list->arenas.items[worker]);
    gap->node->unnamed = needs_name && gap->node->callers.count == 0;
    return true;
}

void gaps_add_callers(GapList *list, Project *project, Workers workers) {
    size_t links = 0;
    VECTOR_EACH (const Unit, unit, &project->units)
        links += unit->links.count;
    chains_reserve(&project->callers, LESSER(links, list->found.count / 2), links);
    for (uint32_t unit = (uint32_t)project->units.count; unit-- > 0;)
        for (size_t i = project->units.items[unit].links.count; i-- > 0;) {
            const Link *link = &project->units.items[unit].links.items[i];
            chains_add(&project->callers, map_pair(link->unit, link_callee(project, link)->line),
                       link, unit);
        }
    parallel_for(workers, NULL, list->found.count, add_callers, &(Work){project, list},
                 &(Error){0});
}
