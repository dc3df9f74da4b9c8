#include "emit/pages/diff_flame.h"

#include <math.h>

#include "analyze/diff/tree.h"
#include "emit/pages/flame.h"
#include "model/symbol.h"

enum { SHADES = 3 };
/* In points. Tooltips have two decimals, so a smaller change would read as none. */
static const double least_change = 0.005;

typedef struct {
    DiffLinks *links;
    DiffTree tree;
    Weight totals[2];
    bool knows_noise;
    double largest_change;
    Buffer name, detail;
} Painter;

static double change_of(const Painter *painter, const uint64_t *weights) {
    return percent_of(weights[1], painter->totals[1].value) -
           percent_of(weights[0], painter->totals[0].value);
}

static bool is_noise(const Painter *painter, const DiffNode *node) {
    return painter->knows_noise && shares_within_noise(node->total[0], painter->totals[0],
                                                       node->total[1], painter->totals[1]);
}

static FlameLabel label_node(void *context, size_t index) {
    static const char *const kinds[2][SHADES] = {
        {"diff-colder-1", "diff-colder-2", "diff-colder-3"},
        {"diff-hotter-1", "diff-hotter-2", "diff-hotter-3"}};
    Painter *painter = context;
    const DiffNode *node = &painter->tree.items[index];
    double change = change_of(painter, node->total);
    bool changed = fabs(change) >= least_change, noise = changed && is_noise(painter, node);
    painter->name.size = painter->detail.size = 0;
    symbol_demangle(&painter->name, name_str(node->symbol), SYMBOL_BRIEF, NULL);
    buffer_format(&painter->detail, "from %.2f%% to %.2f%%: %+.2f points, %+.2f in itself%s",
                  percent_of(node->total[0], painter->totals[0].value),
                  percent_of(node->total[1], painter->totals[1].value), change,
                  change_of(painter, node->self), noise ? "; within noise" : "");
    FlameLabel label = {
        .name = buffer_str(&painter->name),
        .detail = buffer_str(&painter->detail),
        .url = diff_place_url(painter->links,
                              diff_place_of_symbol(&painter->links->places, node->symbol)),
        .kind = "diff-same"};
    if (changed && !noise) {
        size_t shade = (size_t)(SHADES * fabs(change) / painter->largest_change);
        label.kind = kinds[change > 0][LESSER(shade, (size_t)SHADES - 1)];
        label.mark = change > 0 ? "▲" : "▼";
    }
    return label;
}

static const Value *graph_of_run(Painter *painter, size_t run) {
    if (painter->totals[run].value == 0)
        return NULL;
    FlameNode *nodes = allocate(painter->tree.count, sizeof *nodes);
    for (size_t i = 0; i < painter->tree.count; i++) {
        const DiffNode *node = &painter->tree.items[i];
        nodes[i] =
            (FlameNode){.weight = node->total[run],
                        .parent = node->parent == PROFILE_NONE ? FLAME_NO_PARENT : node->parent};
    }
    FlameTree tree = {
        .nodes = nodes, .count = painter->tree.count, .label = label_node, .context = painter};
    const Value *graph = flame_graph(painter->links->site, &tree);
    free(nodes);
    return graph;
}

const Value *diff_flame(DiffLinks *links, const Diff *diff, size_t side) {
    const DiffSide *base = &diff->sides.items[0], *other = &diff->sides.items[side];
    if (!base->event || !other->event)
        return NULL;
    Painter painter = {.links = links,
                       .tree = diff_tree(diff, side),
                       .totals = {base->event->total, other->event->total},
                       .knows_noise = diff_knows_noise(diff, side),
                       .largest_change = least_change};
    VECTOR_EACH (const DiffNode, node, &painter.tree)
        painter.largest_change =
            GREATER(painter.largest_change, fabs(change_of(&painter, node->total)));
    Value *value = site_object(links->site);
    value_set_text(value, "base_input", str_from(base->input.label));
    value_set_text(value, "other_input", str_from(other->input.label));
    value_set_flag(value, "knows_noise", painter.knows_noise);
    value_set_real(value, "largest_change", painter.largest_change, 2);
    value_set(value, "other_graph", graph_of_run(&painter, 1));
    value_set(value, "base_graph", graph_of_run(&painter, 0));
    VECTOR_FREE(&painter.tree);
    buffer_free(&painter.name);
    buffer_free(&painter.detail);
    return value;
}
