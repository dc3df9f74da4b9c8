#include "analyze/explain/parts.h"

enum {
    SIGNATURE_LINES = 3,
    LINES_BEFORE_GUARD = 14,
    GAP_LINES = 8,
    FUNCTION_LINES = 24,
    TEST_LINES = 24,
};

static bool is_only_tests(const Records *all, const FunctionCount *function) {
    for (size_t i = functions_from(&all->functions, function->line);
         i < all->functions.count && all->functions.items[i].line == function->line; i++)
        if (all->functions.items[i].symbol == function->symbol)
            return all->functions.items[i].hits == function->hits;
    return false;
}

static bool is_called_by_name(Explainer *explainer, uint32_t unit, uint32_t line) {
    CHAIN_EACH (entry, &explainer->project->callers, map_pair(unit, line)) {
        const Link *link = entry->item;
        if (link->naming <= NAMING_PASSED && link_hits(explainer->project, entry->unit, link) > 0 &&
            (link->naming == NAMING_CALL || entry->unit == unit))
            return true;
    }
    return false;
}

/* The one function of test code that only this test ran, and that only a runner calls. */
static SourceRow find_test_function(Explainer *explainer, const Name *test) {
    const FileCoverage *found_file = NULL;
    uint32_t found_line = 0;
    VECTOR_EACH (const FileCoverage, file, &explainer->coverage->files) {
        const Records *own = file->test_code.count > 0 ? records_of_test(file, test) : NULL;
        for (size_t i = 0; own && i < own->functions.count; i++) {
            const FunctionCount *function = &own->functions.items[i];
            if (function->hits == 0 || (file == found_file && function->line == found_line) ||
                !is_test_code(file, function->line) || !is_only_tests(&file->records, function) ||
                is_called_by_name(explainer, unit_of_file(explainer, file), function->line))
                continue;
            if (found_file)
                return (SourceRow){0};
            found_file = file;
            found_line = function->line;
        }
    }
    return explainer_row(explainer, found_file ? found_file->path : NULL, found_line);
}

void add_test(Explainer *explainer, const Name *name, Explanation *explanation) {
    TestRow test = {name, .stored = coverage_stored_test(explainer->coverage, name)};
    const StoredTest *stored = test.stored;
    if (stored && stored->source)
        test.source = explainer_row(
            explainer,
            explainer->sources.locate(explainer->sources.context, name_str(stored->source)),
            stored->line);
    if (test.source.line == 0 || language_of(name_str(test.source.path))->id == LANGUAGE_OTHER) {
        SourceRow function = find_test_function(explainer, name);
        test.source = function.path ? function : test.source;
    }
    if (stored && stored->command)
        test.command = explainer_command(explainer, name_str(stored->folder),
                                         name_str(stored->environment), name_str(stored->command));
    VECTOR_PUSH(&explanation->tests, test);
}

static CallRow call_row(Explainer *explainer, const Caller *caller, const Gap *callee) {
    CallRow row = {explainer_row(explainer, caller->path, caller->line),
                   name_of_function(explainer, callee->function), caller->naming};
    if (caller->gap)
        row_set_function(explainer, &row.site, caller->gap->function_file, caller->gap->function);
    return row;
}

static void add_chain(Explainer *explainer, const Gap *gap, CallRows *chain) {
    for (; gap != gap->node->head && gap->node->caller; gap = gap->node->caller->gap)
        VECTOR_PUSH(chain, call_row(explainer, gap->node->caller, gap));
    for (size_t i = 0; i < chain->count / 2; i++) {
        CallRow swapped = chain->items[i];
        chain->items[i] = chain->items[chain->count - 1 - i];
        chain->items[chain->count - 1 - i] = swapped;
    }
}

static uint32_t last_line_of(const FileCoverage *file, const FunctionCount *function) {
    return function_last_line(&file->records, (size_t)(function - file->records.functions.items));
}

/* The function's signature, what leads up to the line, and the line itself. */
static void add_lead_in(Explainer *explainer, SourceRows *rows, const FileCoverage *file,
                        LineRange lines, uint32_t before) {
    const FunctionCount *function = function_around(&file->records, lines.first);
    uint32_t top = function ? LESSER(function->line, lines.first) : lines.first;
    add_excerpt(explainer, rows, file->path,
                (LineRange){top, LESSER(top + SIGNATURE_LINES - 1, lines.last)});
    add_excerpt(explainer, rows, file->path,
                (LineRange){lines.first - LESSER(lines.first - top, before), lines.last});
}

static void add_excerpts(Explainer *explainer, const Gap *head, Explanation *explanation) {
    const Guard *guard = &head->guard;
    if (guard->file)
        add_lead_in(explainer, &explanation->excerpt, guard->file,
                    guard->condition.text.size > 0 ? guard->condition.lines
                                                   : (LineRange){guard->line, guard->line},
                    LINES_BEFORE_GUARD);
    uint32_t first = guard->file ? head->line : gap_place(head).line,
             side = guard->condition.side_line;
    if (guard->file == head->file && side != 0 && side < first && first - side <= GAP_LINES)
        first = side;
    if (!head->node->whole_file)
        add_excerpt(explainer, &explanation->excerpt, head->file->path,
                    (LineRange){first, LESSER(head->last_line,
                                              first + (guard->file ? GAP_LINES : FUNCTION_LINES))});

    const SourceRow *start =
        explanation->route.count > 0 ? &explanation->route.items[0].site : NULL;
    const SourceRow *test =
        explanation->tests.count > 0 ? &explanation->tests.items[0].source : NULL;
    const FileCoverage *file = start ? coverage_find(explainer->coverage, start->path) : NULL;
    if (file && is_test_code(file, start->line)) {
        add_lead_in(explainer, &explanation->test_excerpt, file,
                    (LineRange){start->line, start->line + 2}, TEST_LINES);
    } else if (test && test->line != 0) {
        file = coverage_find(explainer->coverage, test->path);
        const FunctionCount *function =
            file ? function_around(&file->records, test->line + 1) : NULL;
        add_excerpt(
            explainer, &explanation->test_excerpt, test->path,
            (LineRange){test->line, LESSER(function ? last_line_of(file, function) : UINT32_MAX,
                                           test->line + TEST_LINES)});
    }
}

static void explain_run(Explainer *explainer, Explanation *explanation) {
    const FileCoverage *file = coverage_find(explainer->coverage, explanation->place.path);
    uint32_t line = explanation->place.line;
    VECTOR_EACH (const TestRecords, test, &file->tests) {
        const LineCount *count = line_find(&test->records.lines, line);
        if (count && count->count > 0)
            add_test(explainer, test->test, explanation);
    }
    VECTOR_EACH (const Cause, cause, &explainer->list->causes) {
        const Gap *head = cause->head;
        const LineRange *lines = &head->guard.condition.lines;
        if ((head->guard.file == file &&
             (head->guard.line == line || (lines->first <= line && line <= lines->last))) ||
            (head->function_file == file && head->function && head->function->line == line))
            VECTOR_PUSH(&explanation->guarded, head);
    }
}

void explain_fully(Explainer *explainer, Explanation *explanation) {
    const Gap *gap = explanation->place.gap;
    if (!gap) {
        explain_run(explainer, explanation);
        return;
    }
    const Cause *cause = explanation->cause = gap->node->cause;
    const GapNode *head = cause->head->node;
    add_chain(explainer, gap, &explanation->chain);
    add_origins(explainer, cause->head, true, explanation);
    add_route(explainer, cause, explanation);
    if (cause->nearest_test)
        add_test(explainer, cause->nearest_test, explanation);
    add_excerpts(explainer, cause->head, explanation);
    const Gap *named = head->whole_file ? gap : cause->head;
    add_declaration(explainer, named, explanation);
    for (size_t i = 0; named->kind == GAP_FUNCTION && i < named->node->callers.count &&
                       (explainer->max_rows == 0 || i < explainer->max_rows);
         i++)
        VECTOR_PUSH(&explanation->callers,
                    call_row(explainer, &named->node->callers.items[i], named));
}
