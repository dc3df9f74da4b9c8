/* The flat, tree and callers views. */
#include "analyze/profile/tables.h"

#include "analyze/cells.h"
#include "base/path.h"

enum { MAX_INDENT = 48 };

static Column share_column(const char *name, const char *title) {
    return (Column){name, title, COLUMN_PERCENT, .decimals = 2};
}

/* Where a weight is a time, people see that in its place. */
static Column weight_column(const CallView *view, const char *name, const char *title) {
    return (Column){name, view->join->event->unit == UNIT_NANOSECONDS ? NULL : title,
                    .style = COLUMN_COUNT};
}

static Column time_column(const char *name, const char *title) {
    return (Column){name, title, COLUMN_NUMBER, .decimals = 1, .optional = true};
}

static void add_cost_columns(Table *table, const CallView *view) {
    const Column columns[] = {
        share_column("inclusive_percent", "Inclusive %"),
        share_column("self_percent", "Self %"),
        weight_column(view, "inclusive", "Inclusive"),
        weight_column(view, "self", "Self"),
        time_column("inclusive_ms", "Inclusive ms"),
        time_column("self_ms", "Self ms"),
        {.name = "inclusive_samples", .style = COLUMN_COUNT},
        {.name = "self_samples", .title = "Samples", .style = COLUMN_COUNT, .optional = true},
    };
    table_add_columns(table, columns, COUNT_OF(columns));
}

static void add_time(Table *table, const CallView *view, Cost cost) {
    if (view->timed)
        table_add_real(table, cost.time_ns / 1e6);
    else
        table_add_null(table);
}

static void add_samples(Table *table, const CallView *view, Cost cost) {
    table_add_count_if(table, !view->join->event->uncounted, cost.weight.samples);
}

static void add_cost_cells(Table *table, const CallView *view, Cost inclusive, Cost self) {
    table_add_percent(table, inclusive.weight.value, view->join->total);
    table_add_percent(table, self.weight.value, view->join->total);
    table_add_count(table, inclusive.weight.value);
    table_add_count(table, self.weight.value);
    add_time(table, view, inclusive);
    add_time(table, view, self);
    add_samples(table, view, inclusive);
    add_samples(table, view, self);
}

static void add_thread(Table *table, CallView *view, uint32_t thread) {
    table_add_optional_text(table,
                            thread == PROFILE_NONE ? STR("") : call_view_thread_name(view, thread));
}

/* People see the indent and a prefix in the name; programs have columns. */
static void add_name(Table *table, CallView *view, uint32_t function, ProfileTableStyle style,
                     uint32_t indent, const char *prefix) {
    Str name = call_view_name(view, function);
    if (!style.for_people || (indent == 0 && !*prefix)) {
        table_add_text(table, name);
        return;
    }
    Buffer *text = &view->scratch;
    text->size = 0;
    buffer_add_repeated(text, ' ', LESSER(indent, MAX_INDENT));
    if (indent > MAX_INDENT)
        buffer_format(text, "[%u] ", indent);
    buffer_add_text(text, prefix);
    buffer_add(text, name);
    table_add_copy(table, buffer_str(text));
}

static void add_function_columns(Table *table) {
    static const Column columns[] = {
        {.name = "lines_percent",
         .title = "Lines run %",
         .style = COLUMN_RATE,
         .decimals = 1,
         .optional = true},
        {.name = "module", .title = "Module", .optional = true},
        {.name = "symbol"},
        {.name = "inlined"},
        {.name = "file"},
        {.name = "line", .style = COLUMN_NUMBER},
    };
    table_add_columns(table, columns, COUNT_OF(columns));
}

static void add_function_cells(Table *table, const CallView *view, uint32_t index, Str root) {
    const ProfileFunction *function = &view->join->profile->functions.items[index];
    const FunctionMatch *match = &view->join->matches.items[index];
    Str file = name_str(match->place.path);
    if (match->share == PROFILE_NONE) {
        table_add_null(table);
        if (root.size > 0)
            path_is_within(file, root, &file);
    } else {
        table_add_real(table, share_lines_percent(&view->join->shares.items[match->share]));
        file = view->join->shares.items[match->share].file->name;
    }
    table_add_optional_text(table, path_base_name(name_str(function->module)));
    table_add_text(table, name_str(function->symbol));
    table_add_bool(table, function->inlined);
    table_add_optional_text(table, file);
    table_add_line(table, match->place.line);
}

static int compare_self(const void *left, const void *right) {
    const ViewFunction *a = *(const ViewFunction *const *)left;
    const ViewFunction *b = *(const ViewFunction *const *)right;
    int order = ORDER_OF(b->self.weight.value, a->self.weight.value);
    return order ? order : ORDER_OF(a, b);
}

const ViewFunction **profile_ordered_functions(const CallView *view, bool by_self) {
    const ViewFunction **order = allocate(view->functions.count, sizeof *order);
    for (size_t i = 0; i < view->functions.count; i++)
        order[i] = &view->functions.items[i];
    if (by_self)
        qsort(order, view->functions.count, sizeof *order, compare_self);
    return order;
}

static const Column thread_column = {.name = "thread", .title = "Thread", .optional = true};
static const Column name_column = {.name = "name", .title = "Function"};

Table profile_flat_table(CallView *view, ProfileTableStyle style) {
    Table table = {.name = "functions"};
    table_add_columns(&table, &name_column, 1);
    add_cost_columns(&table, view);
    table_add_columns(&table, &thread_column, 1);
    add_function_columns(&table);
    table_add_columns(&table, &(Column){.name = "calls", .title = "Calls"}, style.links_calls);
    const ViewFunction **order = profile_ordered_functions(view, style.by_self);
    for (size_t i = 0; i < view->functions.count; i++) {
        add_name(&table, view, order[i]->function, style, 0, "");
        add_cost_cells(&table, view, order[i]->inclusive, order[i]->self);
        add_thread(&table, view, order[i]->thread);
        add_function_cells(&table, view, order[i]->function, style.root);
        if (style.links_calls)
            table_add_text(&table, STR("callers"));
        table_end_row(&table);
    }
    free(order);
    return table;
}

Table profile_tree_table(CallView *view, ProfileTableStyle style, size_t first) {
    static const Column shape[] = {
        {.name = "id", .style = COLUMN_NUMBER},
        {.name = "parent", .style = COLUMN_NUMBER},
        {.name = "depth", .style = COLUMN_NUMBER},
        {.name = "thread"},
    };
    Table table = {.name = "tree"};
    table_add_columns(&table, &name_column, 1);
    add_cost_columns(&table, view);
    table_add_columns(&table, shape, COUNT_OF(shape));
    add_function_columns(&table);
    size_t end =
        style.max_rows ? LESSER(first + style.max_rows, view->nodes.count) : view->nodes.count;
    for (size_t i = first; i < end; i++) {
        const ViewNode *node = &view->nodes.items[i];
        if (node->function == PROFILE_NONE)
            add_thread(&table, view, node->thread);
        else
            add_name(&table, view, node->function, style, node->depth, "");
        add_cost_cells(&table, view, node->total, node->self);
        table_add_count(&table, i + 1);
        table_add_line(&table, node->parent == PROFILE_NONE ? 0 : node->parent + 1);
        table_add_count(&table, node->depth);
        add_thread(&table, view, node->thread);
        if (node->function != PROFILE_NONE)
            add_function_cells(&table, view, node->function, style.root);
        while (table.cells.count < (i + 1 - first) * table.columns.count)
            table_add_null(&table);
        table_end_row(&table);
    }
    return table;
}

/* For each function, a chain through the calls that have it at one end, heaviest first. */
typedef struct {
    uint32_t *first, *next;
} CallChains;

static CallChains chain_calls(const CallView *view, const ViewCalls *calls, bool by_callee) {
    CallChains chains = {allocate(view->functions.count, sizeof(uint32_t)),
                         allocate(calls->count, sizeof(uint32_t))};
    for (size_t i = 0; i < view->functions.count; i++)
        chains.first[i] = PROFILE_NONE;
    for (size_t i = calls->count; i-- > 0;) {
        uint32_t *first =
            &chains.first[by_callee ? calls->items[i].callee : calls->items[i].caller];
        chains.next[i] = *first;
        *first = (uint32_t)i;
    }
    return chains;
}

typedef struct {
    const char *name, *prefix;
} Relation;

static void add_relation(Table *table, CallView *view, ProfileTableStyle style, Relation relation,
                         const ViewFunction *subject, const ViewFunction *other, Cost cost) {
    add_name(table, view, other->function, style, 0, relation.prefix);
    table_add_percent(table, cost.weight.value, view->join->total);
    if (*relation.prefix)
        table_add_null(table);
    else
        table_add_percent(table, subject->self.weight.value, view->join->total);
    table_add_count(table, cost.weight.value);
    add_time(table, view, cost);
    add_thread(table, view, subject->thread);
    table_add_text(table, call_view_name(view, subject->function));
    table_add_text(table, str_from(relation.name));
    table_end_row(table);
}

Table profile_callers_table(CallView *view, ProfileTableStyle style) {
    const Column columns[] = {
        name_column,
        share_column("inclusive_percent", "Inclusive %"),
        share_column("self_percent", "Self %"),
        weight_column(view, "inclusive", "Inclusive"),
        time_column("inclusive_ms", "Inclusive ms"),
        thread_column,
        {.name = "function"},
        {.name = "relation"},
    };
    Table table = {.name = "callers"};
    table_add_columns(&table, columns, COUNT_OF(columns));
    ViewCalls calls = call_view_calls(view);
    CallChains callers = chain_calls(view, &calls, true),
               callees = chain_calls(view, &calls, false);
    const ViewFunction *functions = view->functions.items;
    const ViewFunction **order = profile_ordered_functions(view, style.by_self);
    for (size_t i = 0; i < view->functions.count; i++) {
        const ViewFunction *subject = order[i];
        size_t row = (size_t)(subject - functions);
        add_relation(&table, view, style, (Relation){"function", ""}, subject, subject,
                     subject->inclusive);
        for (uint32_t at = callers.first[row]; at != PROFILE_NONE; at = callers.next[at])
            add_relation(&table, view, style, (Relation){"caller", "  called by "}, subject,
                         &functions[calls.items[at].caller], calls.items[at].cost);
        for (uint32_t at = callees.first[row]; at != PROFILE_NONE; at = callees.next[at])
            add_relation(&table, view, style, (Relation){"callee", "  calls "}, subject,
                         &functions[calls.items[at].callee], calls.items[at].cost);
    }
    free(order);
    free(callers.first);
    free(callers.next);
    free(callees.first);
    free(callees.next);
    VECTOR_FREE(&calls);
    return table;
}
