#include "emit/pages/flame.h"

#include "base/number.h"
#include "base/path.h"
#include "model/symbol_parts.h"

enum { ROW_HEIGHT = 20, MAX_NAME_BYTES = 300 };

#define CHARACTERS_PER_PERCENT 1.5 /* in a desktop window */

static const PruneLimits flame_limits = {.max_nodes = 5000, .max_depth = 200, .min_percent = 0.02};

typedef struct {
    uint64_t weight;
    uint32_t index;
} Contender;

/* A parent comes before its children, so every prefix of this order is a tree. */
static int compare_contenders(const void *left, const void *right) {
    const Contender *a = left, *b = right;
    return a->weight != b->weight ? ORDER_OF(b->weight, a->weight) : ORDER_OF(a->index, b->index);
}

static uint64_t total_weight(const FlameNode *nodes, size_t count) {
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++)
        if (nodes[i].parent == FLAME_NO_PARENT)
            total = saturating_add(total, nodes[i].weight);
    return total;
}

bool *flame_prune(const FlameNode *nodes, size_t count, PruneLimits limits) {
    uint64_t total = total_weight(nodes, count);
    uint32_t *depths = allocate(count, sizeof *depths);
    VECTOR(Contender) contenders = {0};
    for (uint32_t i = 0; i < count; i++) {
        depths[i] = nodes[i].parent == FLAME_NO_PARENT ? 0 : depths[nodes[i].parent] + 1;
        if (depths[i] < limits.max_depth && nodes[i].weight > 0 &&
            percent_of(nodes[i].weight, total) >= limits.min_percent)
            VECTOR_PUSH(&contenders, (Contender){nodes[i].weight, i});
    }
    VECTOR_SORT(&contenders, compare_contenders);
    bool *kept = allocate_zeroed(count, sizeof *kept);
    for (size_t i = 0; i < LESSER(contenders.count, limits.max_nodes); i++) {
        uint32_t index = contenders.items[i].index;
        kept[index] = nodes[index].parent == FLAME_NO_PARENT || kept[nodes[index].parent];
    }
    VECTOR_FREE(&contenders);
    free(depths);
    return kept;
}

typedef struct {
    double next_child; /* its left edge, in percent */
    uint32_t row;
} Placement;

static void set_shortened(Value *object, const char *key, Str text) {
    if (text.size <= MAX_NAME_BYTES) {
        value_set_text(object, key, text);
        return;
    }
    int size = MAX_NAME_BYTES;
    while (size > 0 && (text.data[size] & 0xC0) == 0x80)
        size--;
    value_set_format(object, key, "%.*s\u2026", size, text.data);
}

void flame_set_label(Value *object, FlameLabel label) {
    set_shortened(object, "name", label.name);
    value_set_text(object, "detail", label.detail);
    value_set_text(object, "url", label.url);
    value_set_text(object, "calls_url", label.calls_url);
    value_set_text(object, "kind", str_from(label.kind));
    value_set_text(object, "mark", str_from(label.mark));
}

void flame_set_pruned(Value *object, size_t count, PruneLimits limits) {
    value_set_flag(object, "pruned", false);
    if (count == 0)
        return;
    Value *pruned = value_set_object(object, "pruned");
    value_set_count(pruned, "count", count);
    value_set_count(pruned, "most_nodes", limits.max_nodes);
    value_set_number(pruned, "most_depth", limits.max_depth);
    value_set_real(pruned, "least_percent", limits.min_percent, 2);
}

uint64_t flame_key(Str symbol, const Name *path) {
    return str_hash(symbol) + 3 * str_hash(path_base_name(name_str(path)));
}

/* `scale` is the share of the whole that the graph's width stands for. */
static void add_frame(Value *frames, FlameLabel label, double x, double width, uint32_t row,
                      double scale) {
    Value *frame = value_add_object(frames);
    value_set_real(frame, "x", x, 4);
    value_set_real(frame, "width", width, 4);
    value_set_number(frame, "y", row * ROW_HEIGHT);
    value_set_percent(frame, "percent", width * scale, 2);
    value_set_number(frame, "key", (uint32_t)label.key); /* only tells siblings apart */
    flame_set_label(frame, label);
    bool fits = (double)label.name.size < width * CHARACTERS_PER_PERCENT;
    set_shortened(frame, "label", fits ? label.name : symbol_without_scopes(label.name));
}

const Value *flame_graph(Site *site, const FlameTree *tree) {
    Value *graph = site_object(site);
    Value *frames = value_set_list(graph, "frames");
    uint64_t total = total_weight(tree->nodes, tree->count);
    bool filtered = tree->whole > total;
    double scale = filtered ? percent_of(total, tree->whole) / 100 : 1;
    add_frame(frames,
              (FlameLabel){.name = filtered ? STR("all that pass the filters") : STR("all")}, 0,
              100, 0, scale);

    bool *kept = flame_prune(tree->nodes, tree->count, flame_limits);
    Placement *places = allocate_zeroed(tree->count, sizeof *places);
    Placement all = {0};
    uint32_t last_row = 0;
    size_t pruned = 0;
    for (size_t i = 0; i < tree->count; i++) {
        const FlameNode *node = &tree->nodes[i];
        Placement *parent = node->parent == FLAME_NO_PARENT ? &all : &places[node->parent];
        double x = parent->next_child;
        double width = node->weight == total ? 100 : percent_of(node->weight, total);
        parent->next_child += width;
        places[i] = (Placement){x, parent->row + 1};
        if (kept[i]) {
            add_frame(frames, tree->label(tree->context, i), x, width, places[i].row, scale);
            last_row = GREATER(last_row, places[i].row);
        }
        pruned += !kept[i] && node->weight > 0;
    }
    value_set_number(graph, "height", (last_row + 1) * ROW_HEIGHT);
    flame_set_pruned(graph, pruned, flame_limits);
    free(places);
    free(kept);
    return graph;
}
