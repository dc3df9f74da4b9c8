/* Building and merging profiles. */
#include "model/profile.h"

#include "model/tree_order.h"

/* Each map goes from an item's hash to its index. After a collision the next key is tried. */
struct ProfileIndex {
    Map events, functions, frames, threads;
};

static uint64_t hash_words(uint64_t a, uint64_t b, uint64_t c) {
    const uint64_t words[] = {a, b, c};
    return str_hash((Str){(const char *)words, sizeof words});
}

static int compare_homonyms(const ProfileFunction *a, const ProfileFunction *b) {
    int order = name_compare(a->symbol, b->symbol);
    order = order ? order : name_compare(a->module, b->module);
    order = order ? order : ORDER_OF(a->module != NULL, b->module != NULL);
    order = order ? order : ORDER_OF(a->kernel, b->kernel);
    return order ? order : ORDER_OF(a->inlined, b->inlined);
}

static int compare_functions(const void *left, const void *right) {
    const ProfileFunction *a = left, *b = right;
    int order = compare_homonyms(a, b);
    return order ? order : ORDER_OF(a->entry, b->entry);
}

static int compare_positions(SourcePosition a, SourcePosition b) {
    int order = name_compare(a.file, b.file);
    order = order ? order : ORDER_OF(a.line, b.line);
    return order ? order : ORDER_OF(a.relative, b.relative);
}

static int compare_frames(const void *left, const void *right) {
    const ProfileFrame *a = left, *b = right;
    int order = ORDER_OF(a->function, b->function);
    return order ? order : compare_positions(a->position, b->position);
}

static int compare_threads(const void *left, const void *right) {
    const ProfileThread *a = left, *b = right;
    int order = name_compare(a->comm, b->comm);
    order = order ? order : ORDER_OF(a->tid, b->tid);
    return order ? order : ORDER_OF(a->pid, b->pid);
}

static int compare_events(const void *left, const void *right) {
    const ProfileEvent *a = *(ProfileEvent *const *)left, *b = *(ProfileEvent *const *)right;
    int order = ORDER_OF(a->rank, b->rank);
    order = order ? order : name_compare(a->name, b->name);
    return order ? order : ORDER_OF(a->unit, b->unit);
}

Profile *profile_new(void) {
    Profile *profile = allocate_zeroed(1, sizeof *profile);
    profile->index = allocate_zeroed(1, sizeof *profile->index);
    return profile;
}

/* Names lie further apart than there are units. */
static uint64_t event_key(const Name *name, WeightUnit unit) {
    return name_key(name) + unit;
}

ProfileEvent *profile_event(Profile *profile, const Name *name, WeightUnit unit) {
    size_t count = profile->events.count;
    size_t index = map_index(&profile->index->events, event_key(name, unit), count);
    if (index == count) {
        ProfileEvent event = {.name = name, .unit = unit, .rank = (uint32_t)count};
        VECTOR_PUSH(&profile->events, duplicate(&event, 1, sizeof event));
    }
    return profile->events.items[index];
}

void profile_rename_event(Profile *profile, ProfileEvent *event, const Name *name) {
    event->name = name;
    map_clear(&profile->index->events);
    for (size_t i = 0; i < profile->events.count; i++) {
        const ProfileEvent *each = profile->events.items[i];
        map_set(&profile->index->events, event_key(each->name, each->unit), i);
    }
}

static uint32_t find_function(Profile *profile, ProfileFunction function) {
    uint64_t key = hash_words(name_key(function.symbol), name_key(function.module),
                              map_pair(function.entry, function.kernel * 2U + function.inlined));
    for (;; key++) {
        size_t index = map_index(&profile->index->functions, key, profile->functions.count);
        if (index == profile->functions.count)
            VECTOR_PUSH(&profile->functions, function);
        ProfileFunction *known = &profile->functions.items[index];
        if (compare_functions(known, &function) != 0)
            continue;
        known->aliased |= function.aliased;
        known->overloaded |= function.overloaded;
        if (function.definition.file &&
            (!known->definition.file ||
             compare_positions(function.definition, known->definition) < 0))
            known->definition = function.definition;
        return (uint32_t)index;
    }
}

static uint32_t find_frame(Profile *profile, ProfileFrame frame) {
    uint64_t key = hash_words(name_key(frame.position.file), frame.position.relative,
                              map_pair(frame.function, frame.position.line));
    for (;; key++) {
        size_t index = map_index(&profile->index->frames, key, profile->frames.count);
        if (index == profile->frames.count)
            VECTOR_PUSH(&profile->frames, frame);
        if (compare_frames(&profile->frames.items[index], &frame) == 0)
            return (uint32_t)index;
    }
}

static uint32_t find_thread(Profile *profile, ProfileThread thread) {
    uint64_t key = hash_words(name_key(thread.comm), (uint32_t)thread.pid, (uint32_t)thread.tid);
    for (;; key++) {
        size_t index = map_index(&profile->index->threads, key, profile->threads.count);
        if (index == profile->threads.count)
            VECTOR_PUSH(&profile->threads, thread);
        if (compare_threads(&profile->threads.items[index], &thread) == 0)
            return (uint32_t)index;
    }
}

uint32_t profile_frame(Profile *profile, ProfileFunction function, SourcePosition position) {
    if (position.file && position.file->size == 0)
        position.file = NULL;
    return find_frame(profile, (ProfileFrame){find_function(profile, function), position});
}

uint32_t profile_child(ProfileEvent *event, uint32_t parent, uint32_t frame) {
    size_t index = map_index(&event->children, map_pair(parent, frame), event->nodes.count);
    if (index == event->nodes.count) {
        if (index == PROFILE_NONE)
            out_of_memory();
        VECTOR_PUSH(&event->nodes, (CallNode){.parent = parent, .frame = frame});
    }
    return (uint32_t)index;
}

uint32_t profile_root(Profile *profile, ProfileEvent *event, ProfileThread thread) {
    if (thread.comm && thread.comm->size == 0)
        thread.comm = NULL;
    return profile_child(event, PROFILE_NONE, find_thread(profile, thread));
}

void profile_add(ProfileEvent *event, uint32_t node, Weight weight) {
    weight_add(&event->nodes.items[node].self, weight);
    weight_add(&event->total, weight);
}

void profile_replace_frames(Profile *profile, const FrameRuns *runs) {
    for (size_t e = 0; e < profile->events.count; e++) {
        ProfileEvent *event = profile->events.items[e], replaced = {.nodes = event->nodes};
        memset(&event->nodes, 0, sizeof event->nodes);
        event->total = (Weight){0};
        map_clear(&event->children);
        /* Each old node's frame makes way for its new index, which its children need. */
        VECTOR_EACH (CallNode, old, &replaced.nodes) {
            if (old->parent == PROFILE_NONE) {
                old->frame = profile_child(event, PROFILE_NONE, old->frame);
                continue;
            }
            uint32_t node = replaced.nodes.items[old->parent].frame;
            for (size_t i = runs->starts.items[old->frame]; i < runs->starts.items[old->frame + 1];
                 i++)
                node = profile_child(event, node, runs->frames.items[i]);
            profile_add(event, node, old->self);
            old->frame = node;
        }
        VECTOR_FREE(&replaced.nodes);
    }
}

/* A collision would only keep entries that are not needed. */
static uint64_t homonym_key(const ProfileFunction *function) {
    return hash_words(name_key(function->symbol), name_key(function->module), function->inlined);
}

void profile_mark_overloads(Profile *profile) {
    Map first_of_name = {0};
    ProfileFunction *functions = profile->functions.items;
    for (size_t i = 0; i < profile->functions.count; i++) {
        size_t first = map_index(&first_of_name, homonym_key(&functions[i]), i);
        if (first != i)
            functions[i].overloaded = functions[first].overloaded = true;
    }
    map_free(&first_of_name);
}

/* A rebuilt program has other addresses, so entries only count where they are needed. */
static void forget_needless_entries(Profile *profile) {
    Map overloaded = {0};
    VECTOR_EACH (const ProfileFunction, function, &profile->functions)
        if (function->overloaded)
            map_set(&overloaded, homonym_key(function), 0);
    VECTOR_EACH (ProfileFunction, function, &profile->functions) {
        function->overloaded = map_get(&overloaded, homonym_key(function)) != MAP_ABSENT;
        function->entry = function->overloaded ? function->entry : 0;
    }
    map_free(&overloaded);
}

/* `frames` and `threads` translate the indices of `from`. */
static void absorb_event(ProfileEvent *into, ProfileEvent *from, const uint32_t *frames,
                         const uint32_t *threads) {
    map_free(&from->children);
    uint32_t *nodes = allocate(from->nodes.count, sizeof *nodes);
    for (size_t i = 0; i < from->nodes.count; i++) {
        const CallNode *node = &from->nodes.items[i];
        nodes[i] = node->parent == PROFILE_NONE
                       ? profile_child(into, PROFILE_NONE, threads[node->frame])
                       : profile_child(into, nodes[node->parent], frames[node->frame]);
        profile_add(into, nodes[i], node->self);
    }
    into->uncounted |= from->uncounted;
    block_cycles_merge(&into->blocks, &from->blocks);
    VECTOR_FREE(&from->nodes);
    free(nodes);
}

static void absorb(Profile *into, Profile *from) {
    uint32_t *frames = allocate(from->frames.count, sizeof *frames);
    uint32_t *threads = allocate(from->threads.count, sizeof *threads);
    for (size_t i = 0; i < from->frames.count; i++) {
        const ProfileFrame *frame = &from->frames.items[i];
        frames[i] = profile_frame(into, from->functions.items[frame->function], frame->position);
    }
    for (size_t i = 0; i < from->threads.count; i++)
        threads[i] = find_thread(into, from->threads.items[i]);
    for (size_t i = 0; i < from->events.count; i++) {
        ProfileEvent *event = from->events.items[i];
        size_t known = into->events.count;
        ProfileEvent *sum = profile_event(into, event->name, event->unit);
        sum->rank = into->events.count > known ? event->rank : LESSER(sum->rank, event->rank);
        absorb_event(sum, event, frames, threads);
    }
    VECTOR_APPEND(&into->lineless, from->lineless.items, from->lineless.count);
    VECTOR_APPEND(&into->code_positions, from->code_positions.items, from->code_positions.count);
    free(threads);
    free(frames);
}

bool profile_merge(Profile *into, Profile *from, Error *error) {
    (void)error;
    absorb(into, from);
    profile_free(from);
    return true;
}

/* Numbers the functions, frames and threads of `from` in their canonical order. */
static void add_in_order(Profile *into, const Profile *from) {
    Profile copy = {0};
    VECTOR_APPEND(&copy.functions, from->functions.items, from->functions.count);
    VECTOR_SORT(&copy.functions, compare_functions);
    VECTOR_EACH (const ProfileFunction, function, &copy.functions)
        find_function(into, *function);

    VECTOR_APPEND(&copy.frames, from->frames.items, from->frames.count);
    VECTOR_EACH (ProfileFrame, frame, &copy.frames)
        frame->function = find_function(into, from->functions.items[frame->function]);
    VECTOR_SORT(&copy.frames, compare_frames);
    VECTOR_EACH (const ProfileFrame, frame, &copy.frames)
        find_frame(into, *frame);

    VECTOR_APPEND(&copy.threads, from->threads.items, from->threads.count);
    VECTOR_SORT(&copy.threads, compare_threads);
    VECTOR_EACH (const ProfileThread, thread, &copy.threads)
        find_thread(into, *thread);
    VECTOR_FREE(&copy.functions);
    VECTOR_FREE(&copy.frames);
    VECTOR_FREE(&copy.threads);
}

static void order_nodes(ProfileEvent *event) {
    size_t count = event->nodes.count;
    CallNode *old = event->nodes.items;
    TreeLink *links = allocate(count, sizeof *links);
    for (size_t i = 0; i < count; i++)
        links[i] = (TreeLink){.parent = old[i].parent, .key = old[i].frame};
    tree_order(links, count);

    CallNode *nodes = allocate(count, sizeof *nodes);
    for (size_t i = 0; i < count; i++)
        nodes[links[i].place] = (CallNode){
            .parent = old[i].parent == PROFILE_NONE ? PROFILE_NONE : links[old[i].parent].place,
            .frame = old[i].frame,
            .self = old[i].self,
            .total = old[i].self,
            .end = links[i].place + links[i].size};
    event->nodes.items = nodes;
    event->nodes.capacity = count;
    free(links);
    free(old);
}

static void complete_nodes(const Profile *profile, ProfileEvent *event) {
    CallNode *nodes = event->nodes.items;
    for (uint32_t i = 0; i < event->nodes.count; i++) {
        CallNode *node = &nodes[i];
        const CallNode *parent = node->parent == PROFILE_NONE ? NULL : &nodes[node->parent];
        bool inlined =
            parent && parent->parent != PROFILE_NONE && profile_function_at(profile, node)->inlined;
        node->thread = parent ? parent->thread : node->frame;
        node->real = inlined ? parent->real : i;
    }
    for (size_t i = event->nodes.count; i-- > 0;)
        if (nodes[i].parent != PROFILE_NONE)
            weight_add(&nodes[nodes[i].parent].total, nodes[i].total);
}

static int compare_lineless(const void *left, const void *right) {
    const LinelessModule *a = left, *b = right;
    return a->module != b->module ? name_compare(a->module, b->module)
                                  : ORDER_OF(b->reason, a->reason);
}

static void order_lineless(Profile *profile) {
    VECTOR_SORT(&profile->lineless, compare_lineless);
    size_t kept = 0;
    VECTOR_EACH (const LinelessModule, each, &profile->lineless)
        if (kept == 0 || profile->lineless.items[kept - 1].module != each->module)
            profile->lineless.items[kept++] = *each;
    profile->lineless.count = kept;
}

static int compare_definitions(const void *left, const void *right) {
    const CodePosition *a = left, *b = right;
    return a->file != b->file ? name_compare(a->file, b->file)
                              : ORDER_OF(a->definition_line, b->definition_line);
}

CodePositions profile_code_positions(const Profile *profile, const ProfileFunction *function) {
    CodePosition key = {.file = function->definition.file,
                        .definition_line = function->definition.line};
    const CodePositions *all = &profile->code_positions;
    CodePosition *first =
        all->count ? bsearch(&key, all->items, all->count, sizeof key, compare_definitions) : NULL;
    if (!first)
        return (CodePositions){0};
    CodePosition *last = first;
    while (first > all->items && compare_definitions(first - 1, &key) == 0)
        first--;
    while (last < &VECTOR_LAST(all) && compare_definitions(last + 1, &key) == 0)
        last++;
    return (CodePositions){.items = first, .count = (size_t)(last - first) + 1};
}

static void free_index(Profile *profile) {
    if (!profile->index)
        return;
    map_free(&profile->index->events);
    map_free(&profile->index->functions);
    map_free(&profile->index->frames);
    map_free(&profile->index->threads);
    free(profile->index);
    profile->index = NULL;
}

void profile_finish(Profile *profile) {
    forget_needless_entries(profile);
    Profile *ordered = profile_new();
    add_in_order(ordered, profile);
    absorb(ordered, profile);
    free_index(ordered);
    order_lineless(ordered);
    VECTOR_SORT(&ordered->code_positions, compare_definitions);
    VECTOR_SORT(&ordered->events, compare_events);
    for (size_t i = 0; i < ordered->events.count; i++) {
        ProfileEvent *event = ordered->events.items[i];
        map_free(&event->children);
        order_nodes(event);
        complete_nodes(ordered, event);
        block_cycles_finish(&event->blocks);
    }
    Profile spent = *profile;
    *profile = *ordered;
    *ordered = spent;
    profile_free(ordered);
}

void profile_free(Profile *profile) {
    if (!profile)
        return;
    for (size_t i = 0; i < profile->events.count; i++) {
        ProfileEvent *event = profile->events.items[i];
        VECTOR_FREE(&event->nodes);
        map_free(&event->children);
        block_cycles_free(&event->blocks);
        free(event);
    }
    VECTOR_FREE(&profile->events);
    VECTOR_FREE(&profile->functions);
    VECTOR_FREE(&profile->frames);
    VECTOR_FREE(&profile->threads);
    VECTOR_FREE(&profile->lineless);
    VECTOR_FREE(&profile->code_positions);
    free_index(profile);
    free(profile);
}
