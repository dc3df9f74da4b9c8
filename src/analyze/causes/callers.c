#include "analyze/causes/callers.h"

#include "base/path.h"

/* The functions that start on one line. */
typedef struct {
    Caller *callers;
    uint32_t count;
    bool wanted, called, implicit, destructor;
} Position;

typedef struct {
    GapList *list;
    const Coverage *coverage;
    const Units *units;
    Position *positions;
    size_t *first_positions; /* of each unit */
} Gathering;

/* NULL if the source does not show the function. */
static Position *position_at(const Gathering *gathering, size_t unit, uint32_t line) {
    const Outline *outline = &gathering->units->items[unit].outline;
    size_t at = callables_from(outline, line);
    return at < outline->callables.count && outline->callables.items[at].line == line
               ? &gathering->positions[gathering->first_positions[unit] + at]
               : NULL;
}

static Position *position_of_gap(const Gathering *gathering, const Gap *gap) {
    if (!gap->function)
        return NULL;
    size_t unit = (size_t)(gap->function_file - gathering->coverage->files.items);
    return position_at(gathering, unit, gap->function->line);
}

static Position *position_of_link(const Gathering *gathering, const Link *link) {
    const Callable *callables = gathering->units->items[link->unit].outline.callables.items;
    uint32_t at = link->callable;
    while (at > 0 && callables[at - 1].line == callables[at].line)
        at--;
    Position *position = &gathering->positions[gathering->first_positions[link->unit] + at];
    return position->wanted ? position : NULL;
}

static Caller caller_of(const Gathering *gathering, size_t unit, const Link *link,
                        const size_t *first_gaps, Str root) {
    Caller caller = {
        .path = gathering->units->items[unit].path, .line = link->line, .naming = link->naming};
    caller.name = name_str(caller.path);
    if (unit >= gathering->coverage->files.count) {
        path_is_within(caller.name, root, &caller.name);
        return caller;
    }
    caller.file = &gathering->coverage->files.items[unit];
    caller.name = caller.file->name;
    caller.hits = link->record ? caller.file->records.lines.items[link->record - 1].count : 0;
    bool called =
        gathering->units->items[link->unit].outline.callables.items[link->callable].called;
    if (link->gap != 0 && (caller.hits == 0 || (link->naming == NAMING_CALL && !called)))
        caller.gap = &gathering->list->found.items[first_gaps[unit] + link->gap - 1];
    return caller;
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

/* An override needs only an object if none was made, and a virtual call waits for one. */
static bool needs_object(const Position *position) {
    bool awaited = position->destructor;
    for (const Caller *caller = position->callers; caller < position->callers + position->count;
         caller++) {
        if (caller->naming == NAMING_CONSTRUCTS && !caller->gap)
            return false;
        awaited |= caller->naming == NAMING_VIRTUAL;
    }
    return awaited;
}

static void sort_distinct(Position *position) {
    Caller *callers = position->callers;
    bool keeps_constructions = needs_object(position);
    if (position->count > 1)
        qsort(callers, position->count, sizeof *callers, compare_callers);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < position->count; i++)
        if ((kept == 0 || compare_callers(&callers[kept - 1], &callers[i]) != 0) &&
            (keeps_constructions || callers[i].naming != NAMING_CONSTRUCTS))
            callers[kept++] = callers[i];
    position->count = kept;
}

static void fill_positions(Gathering *gathering, size_t count, const size_t *first_gaps, Str root) {
    const Units *units = gathering->units;
    Position *position;
    VECTOR_EACH (const Unit, unit, units)
        VECTOR_EACH (const Link, link, &unit->links)
            if ((position = position_of_link(gathering, link)) != NULL)
                position->count++;
    for (position = gathering->positions; position < gathering->positions + count; position++) {
        position->callers = ARENA_NEW(&gathering->list->arenas.items[0], Caller, position->count);
        position->count = 0;
    }
    for (size_t unit = 0; unit < units->count; unit++)
        VECTOR_EACH (const Link, link, &units->items[unit].links)
            if ((position = position_of_link(gathering, link)) != NULL)
                position->callers[position->count++] =
                    caller_of(gathering, unit, link, first_gaps, root);
    for (size_t i = 0; i < count; i++)
        sort_distinct(&gathering->positions[i]);
}

static void describe_positions(const Gathering *gathering, size_t unit) {
    const Outline *outline = &gathering->units->items[unit].outline;
    VECTOR_EACH (const Callable, callable, &outline->callables) {
        Position *position = position_at(gathering, unit, callable->line);
        position->called |= callable->called;
        position->destructor |= callable->word == WORD_DESTRUCTOR;
        position->implicit |= callable->implicit;
    }
}

void gaps_add_callers(GapList *list, const Coverage *coverage, const Units *units,
                      const size_t *first_gaps, Str root) {
    Gathering gathering = {list, coverage, units,
                           .first_positions = allocate(units->count, sizeof(size_t))};
    size_t count = 0;
    for (size_t i = 0; i < units->count; i++) {
        gathering.first_positions[i] = count;
        count += units->items[i].outline.callables.count;
    }
    gathering.positions = allocate_zeroed(count, sizeof(Position));
    for (size_t i = 0; i < coverage->files.count; i++)
        describe_positions(&gathering, i);
    Position *position;
    VECTOR_EACH (const Gap, gap, &list->found)
        if ((position = position_of_gap(&gathering, gap)) != NULL)
            position->wanted = true;
    fill_positions(&gathering, count, first_gaps, root);
    VECTOR_EACH (Gap, gap, &list->found) {
        position = position_of_gap(&gathering, gap);
        /* The text does not say which instance of a template a call means. */
        if (!position || (gap->kind == GAP_FUNCTION && position->called))
            continue;
        gap->node->destructor = position->destructor;
        gap->node->callers = position->callers;
        gap->node->caller_count = position->count;
        gap->node->unnamed =
            gap->kind == GAP_FUNCTION && position->count == 0 && !position->implicit;
    }
    free(gathering.positions);
    free(gathering.first_positions);
}
