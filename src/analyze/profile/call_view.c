#include "analyze/profile/call_view.h"

#include "analyze/function_names.h"
#include "model/symbol.h"
#include "model/tree_order.h"

static void cost_add(Cost *sum, Cost part) {
    weight_add(&sum->weight, part.weight);
    sum->time_ns += part.time_ns;
}

Str call_view_name(CallView *view, uint32_t function) {
    Str *name = &view->names[function];
    if (!name->data) {
        Str symbol = name_str(view->join->profile->functions.items[function].symbol);
        view->scratch.size = 0;
        bool demangled =
            symbol_demangle(&view->scratch, symbol, SYMBOL_FULL, view->options.notices);
        *name = demangled ? arena_copy(&view->arena, buffer_str(&view->scratch)) : symbol;
    }
    return *name;
}

void call_view_use_display_names(CallView *view) {
    const ListedFunction *listed = profile_functions_named(view->join, &view->arena);
    for (size_t i = 0; i < view->join->profile->functions.count; i++)
        view->names[i] = listed[i].name;
    view->for_people = true;
}

Str call_view_thread_name(CallView *view, uint32_t thread) {
    const Profile *profile = view->join->profile;
    const ProfileThread *known = &profile->threads.items[thread];
    Str *name = &view->names[profile->functions.count + thread];
    if (!name->data)
        *name = !known->comm && known->tid == 0
                    ? STR("all threads")
                    : arena_format(&view->arena, "%.*s (%d)", STR_SHOWN(name_str(known->comm)),
                                   known->tid);
    return *name;
}

enum { IN_FOCUS = 1, IGNORED = 2 };

static bool function_matches(CallView *view, const Regex *regex, uint32_t function) {
    const Name *symbol = view->join->profile->functions.items[function].symbol;
    return regex && (regex_matches(regex, name_str(symbol)) ||
                     regex_matches(regex, call_view_name(view, function)));
}

/* For each node of the event, the marks of all the frames on its path. */
static uint8_t *filter_nodes(CallView *view) {
    const Profile *profile = view->join->profile;
    const ProfileEvent *event = view->join->event;
    uint8_t *of_function = allocate(profile->functions.count, 1);
    for (uint32_t i = 0; i < profile->functions.count; i++)
        of_function[i] = (uint8_t)((function_matches(view, view->options.focus, i) ? IN_FOCUS : 0) |
                                   (function_matches(view, view->options.ignore, i) ? IGNORED : 0));
    uint8_t *marks = allocate(event->nodes.count, 1);
    for (size_t i = 0; i < event->nodes.count; i++) {
        const CallNode *node = &event->nodes.items[i];
        marks[i] =
            node->parent == PROFILE_NONE
                ? (view->options.focus ? 0 : IN_FOCUS)
                : marks[node->parent] | of_function[profile->frames.items[node->frame].function];
    }
    free(of_function);
    return marks;
}

static bool passes(const CallNode *node, uint8_t marks) {
    return marks == IN_FOCUS && (node->self.samples > 0 || node->self.value > 0);
}

static bool *needed_nodes(const ProfileEvent *event, const uint8_t *marks) {
    bool *needed = allocate_zeroed(event->nodes.count, sizeof *needed);
    for (size_t i = event->nodes.count; i-- > 0;) {
        const CallNode *node = &event->nodes.items[i];
        needed[i] |= passes(node, marks[i]);
        if (needed[i] && node->parent != PROFILE_NONE)
            needed[node->parent] = true;
    }
    return needed;
}

static double time_of(const CallView *view, uint64_t value, const CallNode *root) {
    if (view->options.duration_ns == 0)
        return view->timed ? (double)value : 0;
    return value == 0 ? 0 : view->options.duration_ns * (double)value / (double)root->total.value;
}

/* Merges the nodes that differ only by line, and by thread unless those are kept apart. */
static void collapse(CallView *view) {
    const ProfileEvent *event = view->join->event;
    uint8_t *marks = view->node_marks = filter_nodes(view);
    bool *needed = needed_nodes(event, marks);
    uint32_t *merged = allocate(event->nodes.count, sizeof *merged);
    Map children = {0};
    VECTOR_RESERVE(&view->nodes, 1);
    const CallNode *root = event->nodes.items;
    for (size_t i = 0; i < event->nodes.count; i++) {
        const CallNode *node = &event->nodes.items[i];
        bool is_root = node->parent == PROFILE_NONE;
        root = is_root ? node : root;
        merged[i] = PROFILE_NONE;
        if (!needed[i] || (is_root && !view->options.threads))
            continue;
        ViewNode added = {.parent = is_root ? PROFILE_NONE : merged[node->parent],
                          .function = is_root
                                          ? PROFILE_NONE
                                          : view->join->profile->frames.items[node->frame].function,
                          .thread = view->options.threads ? node->thread : PROFILE_NONE};
        uint64_t key = map_pair(added.parent, is_root ? added.thread : added.function);
        merged[i] = (uint32_t)map_index(&children, key, view->nodes.count);
        if (merged[i] == view->nodes.count)
            VECTOR_PUSH(&view->nodes, added);
        if (passes(node, marks[i])) {
            cost_add(&view->nodes.items[merged[i]].self,
                     (Cost){node->self, time_of(view, node->self.value, root)});
            weight_add(&view->shown, node->self);
        }
    }
    map_free(&children);
    free(merged);
    free(needed);
}

bool call_view_shows(const CallView *view, size_t node) {
    return passes(&view->join->event->nodes.items[node], view->node_marks[node]);
}

static void order_nodes(CallView *view) {
    size_t count = view->nodes.count;
    ViewNode *old = view->nodes.items;
    TreeLink *links = allocate(count, sizeof *links);
    for (size_t i = count; i-- > 0;) {
        cost_add(&old[i].total, old[i].self);
        if (old[i].parent != PROFILE_NONE)
            cost_add(&old[old[i].parent].total, old[i].total);
        links[i] =
            (TreeLink){.weight = old[i].total.weight.value,
                       .key = old[i].function == PROFILE_NONE ? old[i].thread : old[i].function,
                       .parent = old[i].parent};
    }
    tree_order(links, count);
    ViewNode *nodes = allocate(count, sizeof *nodes);
    for (size_t i = 0; i < count; i++) {
        ViewNode node = old[i];
        node.end = links[i].place + links[i].size;
        if (node.parent != PROFILE_NONE) {
            node.parent = links[node.parent].place;
            node.depth = nodes[node.parent].depth + 1;
        }
        nodes[links[i].place] = node;
    }
    view->nodes.items = nodes;
    view->nodes.capacity = count;
    free(links);
    free(old);
}

/* Adds a node's total unless it lies below one that was added: it comes before *counted_until. */
static void add_once(Cost *sum, uint32_t *counted_until, const ViewNode *node, size_t index) {
    if (index >= *counted_until) {
        cost_add(sum, node->total);
        *counted_until = node->end;
    }
}

static int compare_functions(const void *left, const void *right) {
    const ViewFunction *a = left, *b = right;
    int order = ORDER_OF(b->inclusive.weight.value, a->inclusive.weight.value);
    order = order ? order : ORDER_OF(b->self.weight.value, a->self.weight.value);
    order = order ? order : ORDER_OF(a->function, b->function);
    return order ? order : ORDER_OF(a->thread, b->thread);
}

static void sum_functions(CallView *view) {
    const ProfileFunction *functions = view->join->profile->functions.items;
    Map rows = {0};
    uint32_t *counted_until = allocate_zeroed(view->nodes.count, sizeof *counted_until);
    uint32_t *owners = allocate(view->nodes.count, sizeof *owners);
    for (size_t i = 0; i < view->nodes.count; i++) {
        const ViewNode *node = &view->nodes.items[i];
        owners[i] = PROFILE_NONE;
        if (node->function == PROFILE_NONE)
            continue;
        size_t row =
            map_index(&rows, map_pair(node->thread, node->function), view->functions.count);
        if (row == view->functions.count)
            VECTOR_PUSH(&view->functions,
                        (ViewFunction){.function = node->function, .thread = node->thread});
        uint32_t host = node->parent == PROFILE_NONE ? PROFILE_NONE : owners[node->parent];
        owners[i] =
            functions[node->function].inlined && host != PROFILE_NONE ? host : (uint32_t)row;
        cost_add(&view->functions.items[owners[i]].self, node->self);
        add_once(&view->functions.items[row].inclusive, &counted_until[row], node, i);
    }
    VECTOR_SORT(&view->functions, compare_functions);
    free(owners);
    free(counted_until);
    map_free(&rows);
}

static int compare_calls(const void *left, const void *right) {
    const ViewCall *a = left, *b = right;
    int order = ORDER_OF(b->cost.weight.value, a->cost.weight.value);
    return order ? order : ORDER_OF(map_pair(a->caller, a->callee), map_pair(b->caller, b->callee));
}

ViewCalls call_view_calls(const CallView *view) {
    Map rows = {0}, by_ends = {0};
    for (size_t i = 0; i < view->functions.count; i++)
        map_set(&rows, map_pair(view->functions.items[i].thread, view->functions.items[i].function),
                i);
    ViewCalls calls = {0};
    VECTOR_RESERVE(&calls, 1);
    uint32_t *counted_until = allocate_zeroed(view->nodes.count, sizeof *counted_until);
    for (size_t i = 0; i < view->nodes.count; i++) {
        const ViewNode *node = &view->nodes.items[i];
        const ViewNode *parent =
            node->parent == PROFILE_NONE ? NULL : &view->nodes.items[node->parent];
        if (!parent || parent->function == PROFILE_NONE)
            continue;
        ViewCall call = {
            .caller = (uint32_t)map_get(&rows, map_pair(node->thread, parent->function)),
            .callee = (uint32_t)map_get(&rows, map_pair(node->thread, node->function))};
        size_t index = map_index(&by_ends, map_pair(call.caller, call.callee), calls.count);
        if (index == calls.count)
            VECTOR_PUSH(&calls, call);
        add_once(&calls.items[index].cost, &counted_until[index], node, i);
    }
    VECTOR_SORT(&calls, compare_calls);
    free(counted_until);
    map_free(&by_ends);
    map_free(&rows);
    return calls;
}

CallView call_view_build(const ProfileJoin *join, CallViewOptions options) {
    const Profile *profile = join->profile;
    CallView view = {
        .join = join,
        .options = options,
        .timed = options.duration_ns > 0 || join->event->unit == UNIT_NANOSECONDS,
        .names = allocate_zeroed(profile->functions.count + profile->threads.count, sizeof(Str))};
    collapse(&view);
    view.options.focus = view.options.ignore = NULL;
    order_nodes(&view);
    sum_functions(&view);
    return view;
}

void call_view_free(CallView *view) {
    VECTOR_FREE(&view->nodes);
    VECTOR_FREE(&view->functions);
    free(view->names);
    free(view->node_marks);
    buffer_free(&view->scratch);
    arena_free(&view->arena);
}
