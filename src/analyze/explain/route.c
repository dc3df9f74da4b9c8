/* Finds how running code gets to a guard: a chain of calls that ran, from a test if one can be
 * reached, and else from a function that nothing calls. A call that is seldom made is more likely
 * to be about this code than a common one, so it counts as shorter. */
#include "analyze/explain/parts.h"

enum { MAX_FUNCTIONS_SEARCHED = 2000 };

typedef struct {
    uint32_t unit;
    const FunctionCount *function;
    const Link *link; /* in this function, to the one at `callee`; NULL for the guard's */
    size_t callee;
    unsigned distance;
    bool searched;
} Stop;

/* With a test, by its own counts. */
static bool link_ran(const Explainer *explainer, uint32_t unit, const Link *link,
                     const Name *test) {
    const FileCoverage *file = coverage_of_unit(explainer, unit);
    if (link->naming == NAMING_CONSTRUCTS || link->naming == NAMING_PERHAPS ||
        !link_callee(explainer->project, link)->called ||
        link_hits(explainer->project, unit, link) == 0)
        return false;
    const Records *own = test ? records_of_test(file, test) : NULL;
    const LineCount *line =
        own ? line_find(&own->lines, file->records.lines.items[link->record - 1].line) : NULL;
    return !test || (line && line->count > 0);
}

/* `count` if there is none. */
static size_t nearest_unsearched(const Stop *stops, size_t count) {
    size_t nearest = count;
    for (size_t i = 0; i < count; i++)
        if (!stops[i].searched && (nearest == count || stops[i].distance < stops[nearest].distance))
            nearest = i;
    return nearest;
}

void add_route(Explainer *explainer, const Cause *cause, Explanation *explanation) {
    const Gap *head = cause->head;
    if (!head->guard.file || !head->function)
        return;
    VECTOR(Stop) stops = {0};
    Map seen = {0};
    VECTOR_PUSH(&stops,
                (Stop){unit_of_file(explainer, head->function_file), head->function, .link = NULL});
    map_set(&seen, map_pair(stops.items[0].unit, head->function->line), 0);
    size_t start = 0;
    for (size_t at = 0; at < stops.count && stops.count < MAX_FUNCTIONS_SEARCHED;
         at = nearest_unsearched(stops.items, stops.count)) {
        stops.items[at].searched = true;
        Stop stop = stops.items[at];
        bool is_called = false;
        bool in_test = is_test_code(coverage_of_unit(explainer, stop.unit), stop.function->line);
        CHAIN_EACH (entry, &explainer->project->callers, map_pair(stop.unit, stop.function->line)) {
            const Link *link = entry->item;
            if ((in_test && link->naming != NAMING_CALL) ||
                !link_ran(explainer, entry->unit, link, cause->nearest_test))
                continue;
            const Records *records = &coverage_of_unit(explainer, entry->unit)->records;
            const FunctionCount *caller =
                function_around(records, records->lines.items[link->record - 1].line);
            if (!caller)
                continue;
            is_called = true;
            Stop next = {
                entry->unit,
                caller,
                link,
                at,
                stop.distance + 64 -
                    (unsigned)__builtin_clzll(link_hits(explainer->project, entry->unit, link)),
                false};
            size_t known = map_index(&seen, map_pair(entry->unit, caller->line), stops.count);
            if (known == stops.count)
                VECTOR_PUSH(&stops, next);
            else if (next.distance < stops.items[known].distance)
                stops.items[known] = next;
        }
        start = !is_called && (start == 0 || in_test) ? at : start;
        if (in_test && !is_called)
            break;
    }
    for (const Stop *stop = &stops.items[start]; stop->link; stop = &stops.items[stop->callee]) {
        CallRow row = {explainer_row(explainer, coverage_of_unit(explainer, stop->unit)->path,
                                     stop->link->line),
                       name_of_function(explainer, stops.items[stop->callee].function),
                       stop->link->naming};
        row_set_function(explainer, &row.site, coverage_of_unit(explainer, stop->unit),
                         stop->function);
        VECTOR_PUSH(&explanation->route, row);
    }
    map_free(&seen);
    VECTOR_FREE(&stops);
}
