/* Finds how running code gets to a guard: the shortest chain of calls that ran, from a test if one
 * can be reached, and else from a function that nothing calls. */
#include "analyze/explain/parts.h"

enum { MAX_FUNCTIONS_SEARCHED = 2000 };

typedef struct {
    uint32_t unit;
    const FunctionCount *function;
    const Link *link; /* in this function, to the one at `callee`; NULL for the guard's */
    size_t callee;
} Stop;

/* With a test, by its own counts. */
static bool link_ran(const Explainer *explainer, uint32_t unit, const Link *link,
                     const Name *test) {
    const FileCoverage *file = coverage_of_unit(explainer, unit);
    if (link->naming == NAMING_CONSTRUCTS || link->naming == NAMING_PERHAPS ||
        link_hits(explainer, unit, link) == 0)
        return false;
    VECTOR_EACH (const TestRecords, records, &file->tests)
        if (records->test == test) {
            const LineCount *line = line_find(&records->records.lines,
                                              file->records.lines.items[link->record - 1].line);
            return line && line->count > 0;
        }
    return test == NULL;
}

void add_route(Explainer *explainer, const Cause *cause, Explanation *explanation) {
    const Gap *head = cause->head;
    if (!head->guard.file || !head->function)
        return;
    VECTOR(Stop) stops = {0};
    Map seen = {0};
    VECTOR_PUSH(&stops,
                (Stop){unit_of_file(explainer, head->function_file), head->function, NULL, 0});
    map_set(&seen, map_pair(stops.items[0].unit, head->function->line), 0);
    size_t start = 0;
    for (size_t at = 0; at < stops.count && at < MAX_FUNCTIONS_SEARCHED; at++) {
        Stop stop = stops.items[at];
        bool is_called = false;
        if (is_test_code(coverage_of_unit(explainer, stop.unit), stop.function->line)) {
            start = at;
            break;
        }
        for (const Chained *entry = callers_of(explainer, stop.unit, stop.function->line); entry;
             entry = chains_next(&explainer->callers, entry)) {
            const Link *link = entry->item;
            const Records *records = &coverage_of_unit(explainer, entry->unit)->records;
            const FunctionCount *caller =
                function_around(records, records->lines.items[link->record - 1].line);
            if (!caller || !link_ran(explainer, entry->unit, link, cause->nearest_test))
                continue;
            is_called = true;
            if (map_index(&seen, map_pair(entry->unit, caller->line), stops.count) == stops.count)
                VECTOR_PUSH(&stops, (Stop){entry->unit, caller, link, at});
        }
        start = start == 0 && !is_called ? at : start;
    }
    for (const Stop *stop = &stops.items[start]; stop->link; stop = &stops.items[stop->callee]) {
        CallRow row = {explainer_row(explainer, coverage_of_unit(explainer, stop->unit)->path,
                                     stop->link->line),
                       name_of_function(explainer, stops.items[stop->callee].function),
                       stop->link->naming};
        row.site.function = name_of_function(explainer, stop->function);
        VECTOR_PUSH(&explanation->route, row);
    }
    map_free(&seen);
    VECTOR_FREE(&stops);
}
