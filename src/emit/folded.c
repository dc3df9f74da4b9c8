/* Folded stacks, for other flame-graph tools. As in perf's stackcollapse script, the first frame is
 * the thread's name, and lines are sorted. Names are demangled. */
#include "base/escape.h"
#include "base/output.h"
#include "emit/export_formats.h"
#include "model/profile.h"
#include "model/symbol.h"
#include "model/tree_order.h"

enum { FLUSH_BYTES = 1 << 20 };

typedef struct {
    uint32_t parent;
    const Name *label;
    uint64_t weight;
    size_t path_size; /* while writing */
} Stack;

typedef struct {
    const Export *export;
    NamePool *labels;
    Buffer text, escaped;
    VECTOR(Stack) stacks; /* parents first; equal paths are merged */
} Folder;

static const Name *intern_label(Folder *folder, char space) {
    for (size_t i = 0; i < folder->text.size; i++) {
        char *c = &folder->text.data[i];
        if (*c == ';')
            *c = ':';
        else if (*c == ' ')
            *c = space;
    }
    folder->escaped.size = 0;
    escape_terminal(&folder->escaped, buffer_str(&folder->text));
    folder->text.size = 0;
    return name_intern(folder->labels, buffer_str(&folder->escaped));
}

static const Name *function_label(Folder *folder, const ProfileFunction *function) {
    symbol_demangle(&folder->text, name_str(function->symbol), SYMBOL_FULL,
                    folder->export->notices);
    if (function->kernel && !function->module)
        buffer_add_text(&folder->text, "_[k]");
    return intern_label(folder, ' ');
}

static const Name *thread_label(Folder *folder, const ProfileThread *thread) {
    buffer_add(&folder->text, name_str(thread->comm));
    return intern_label(folder, '_');
}

/* Counts of samples give the right shares only if every sample has the same period. */
static bool has_one_period(const ProfileEvent *event) {
    if (event->uncounted || event->total.samples == 0)
        return false;
    uint64_t period = event->total.value / event->total.samples;
    VECTOR_EACH (const CallNode, node, &event->nodes)
        if (node->self.value != node->self.samples * period)
            return false;
    return true;
}

static void collect_stacks(Folder *folder, const Profile *profile, const ProfileEvent *event) {
    bool count_samples = has_one_period(event);
    const Name **labels = allocate_zeroed(profile->functions.count, sizeof *labels);
    uint32_t *merged = allocate(event->nodes.count, sizeof *merged);
    VECTOR_RESERVE(&folder->stacks, 1);
    Map label_numbers = {0}, children = {0};
    for (size_t i = 0; i < event->nodes.count; i++) {
        const CallNode *node = &event->nodes.items[i];
        Stack stack = {.parent = TREE_NO_PARENT};
        if (node->parent == PROFILE_NONE) {
            stack.label = thread_label(folder, &profile->threads.items[node->frame]);
        } else {
            const Name **label = &labels[profile->frames.items[node->frame].function];
            *label = *label ? *label : function_label(folder, profile_function_at(profile, node));
            stack = (Stack){.parent = merged[node->parent], .label = *label};
        }
        merged[i] = TREE_NO_PARENT;
        if (stack.label->size == 0)
            continue;
        size_t number = map_index(&label_numbers, name_key(stack.label), label_numbers.count);
        merged[i] = (uint32_t)map_index(&children, map_pair(stack.parent, (uint32_t)number),
                                        folder->stacks.count);
        if (merged[i] == folder->stacks.count)
            VECTOR_PUSH(&folder->stacks, stack);
        uint64_t *weight = &folder->stacks.items[merged[i]].weight;
        *weight = saturating_add(*weight, count_samples ? node->self.samples : node->self.value);
    }
    map_free(&children);
    map_free(&label_numbers);
    free(merged);
    free(labels);
}

static int compare_labels(const void *left, const void *right) {
    return name_compare((*(const Stack *const *)left)->label,
                        (*(const Stack *const *)right)->label);
}

/* Depth first, with siblings by name. The caller frees the array. */
static Stack **order_stacks(Folder *folder) {
    size_t count = folder->stacks.count;
    Stack *stacks = folder->stacks.items;
    Stack **order = allocate(count, sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = &stacks[i];
    qsort(order, count, sizeof *order, compare_labels);
    TreeLink *links = allocate(count, sizeof *links);
    for (size_t i = 0; i < count; i++)
        links[order[i] - stacks] = (TreeLink){.key = (uint32_t)i, .parent = order[i]->parent};
    tree_order(links, count);
    for (size_t i = 0; i < count; i++)
        order[links[i].place] = &stacks[i];
    free(links);
    return order;
}

static bool write_stacks(Folder *folder, Output *output, Error *error) {
    Stack **order = order_stacks(folder);
    Buffer path = {0}, out = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < folder->stacks.count; i++) {
        Stack *stack = order[i];
        bool outermost = stack->parent == TREE_NO_PARENT;
        path.size = outermost ? 0 : folder->stacks.items[stack->parent].path_size;
        /* A line that starts with # would be read as a comment. */
        buffer_add_text(&path, !outermost ? ";" : stack->label->text[0] == '#' ? "_" : "");
        buffer_add(&path, name_str(stack->label));
        stack->path_size = path.size;
        if (stack->weight == 0)
            continue;
        buffer_add(&out, buffer_str(&path));
        buffer_add_byte(&out, ' ');
        buffer_add_u64(&out, stack->weight);
        buffer_add_byte(&out, '\n');
        if (out.size >= FLUSH_BYTES) {
            ok = output_write(output, buffer_str(&out), error);
            out.size = 0;
        }
    }
    ok = ok && output_write(output, buffer_str(&out), error);
    buffer_free(&out);
    buffer_free(&path);
    free(order);
    return ok;
}

static bool write_folded(const Export *export, Error *error) {
    const Profile *profile = export->dataset->profile;
    const ProfileEvent *event =
        profile_choose_event(profile, export->event, export->notices, error);
    Output *output = event ? output_open(export->path, error) : NULL;
    if (!output)
        return false;
    Folder folder = {.export = export, .labels = name_pool_new()};
    collect_stacks(&folder, profile, event);
    bool ok = write_stacks(&folder, output, error);
    VECTOR_FREE(&folder.stacks);
    buffer_free(&folder.text);
    buffer_free(&folder.escaped);
    name_pool_free(folder.labels);
    return output_close(output, ok, error);
}

const ExportFormat folded_export = {"folded", true, write_folded};
