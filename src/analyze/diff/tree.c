#include "analyze/diff/tree.h"

typedef struct {
    DiffTree tree;
    Map symbols; /* numbers them */
    Map children;
} Overlay;

static uint32_t child_of(Overlay *overlay, uint32_t parent, const Name *symbol) {
    DiffTree *tree = &overlay->tree;
    size_t number = map_index(&overlay->symbols, name_key(symbol), overlay->symbols.count);
    size_t index = map_index(&overlay->children, map_pair(parent, (uint32_t)number), tree->count);
    if (index == tree->count) {
        DiffNode node = {.symbol = symbol,
                         .parent = parent,
                         .function = {PROFILE_NONE, PROFILE_NONE},
                         .depth = parent == PROFILE_NONE ? 0 : tree->items[parent].depth + 1,
                         .origin = (uint32_t)index};
        VECTOR_PUSH(tree, node);
    }
    return (uint32_t)index;
}

static void lay_over(Overlay *overlay, const Diff *diff, const DiffSide *side, size_t run) {
    const Profile *profile = side->input.dataset->profile;
    const Name **symbols = allocate(profile->functions.count, sizeof *symbols);
    for (size_t i = 0; i < profile->functions.count; i++)
        symbols[i] = paired_name(&diff->pairing, profile->functions.items[i].symbol);
    uint32_t *placed = allocate(side->event->nodes.count, sizeof *placed);
    for (size_t i = 0; i < side->event->nodes.count; i++) {
        const CallNode *node = &side->event->nodes.items[i];
        placed[i] = PROFILE_NONE;
        if (node->parent == PROFILE_NONE)
            continue;
        uint32_t function = profile->frames.items[node->frame].function;
        placed[i] = child_of(overlay, placed[node->parent], symbols[function]);
        DiffNode *merged = &overlay->tree.items[placed[i]];
        merged->function[run] =
            merged->total[run] == 0 || merged->function[run] == function ? function : PROFILE_NONE;
        merged->total[run] = saturating_add(merged->total[run], node->total.value);
        merged->self[run] = saturating_add(merged->self[run], node->self.value);
    }
    free(placed);
    free(symbols);
}

static int compare_nodes(const void *left, const void *right) {
    const DiffNode *a = left, *b = right;
    int order = ORDER_OF(a->depth, b->depth);
    order = order ? order : name_compare(a->symbol, b->symbol);
    return order ? order : ORDER_OF(a->origin, b->origin);
}

static void put_in_order(DiffTree *tree) {
    VECTOR_SORT(tree, compare_nodes);
    uint32_t *moved = allocate(tree->count, sizeof *moved);
    for (size_t i = 0; i < tree->count; i++) {
        DiffNode *node = &tree->items[i];
        moved[node->origin] = (uint32_t)i;
        if (node->parent != PROFILE_NONE)
            node->parent = moved[node->parent];
    }
    free(moved);
}

DiffTree diff_tree(const Diff *diff, size_t side) {
    Overlay overlay = {0};
    lay_over(&overlay, diff, &diff->sides.items[0], 0);
    lay_over(&overlay, diff, &diff->sides.items[side], 1);
    map_free(&overlay.symbols);
    map_free(&overlay.children);
    put_in_order(&overlay.tree);
    return overlay.tree;
}
