#include "emit/pages/diff_flame.h"

#include <math.h>

#include "analyze/diff/tree.h"
#include "emit/pages/flame.h"
#include "model/symbol_display.h"

enum { SHADES = 3 };
/* In points. Tooltips have two decimals, so a smaller change would read as none. */
static const double min_change = 0.005;

typedef struct {
    DiffLinks *links;
    DiffTree tree;
    const Profile *profiles[2];
    Weight totals[2];
    bool knows_noise;
    double largest_change;
    Buffer name, detail;
} Labeller;

static double change_of(const Labeller *labeller, const uint64_t *weights) {
    return percent_of(weights[1], labeller->totals[1].value) -
           percent_of(weights[0], labeller->totals[0].value);
}

static bool is_noise(const Labeller *labeller, const DiffNode *node) {
    return labeller->knows_noise && shares_within_noise(node->total[0], labeller->totals[0],
                                                        node->total[1], labeller->totals[1]);
}

static FlameLabel label_node(void *context, size_t index) {
    static const char *const kinds[2][SHADES] = {
        {"diff-colder-1", "diff-colder-2", "diff-colder-3"},
        {"diff-hotter-1", "diff-hotter-2", "diff-hotter-3"}};
    Labeller *labeller = context;
    const DiffNode *node = &labeller->tree.items[index];
    double change = change_of(labeller, node->total);
    bool changed = fabs(change) >= min_change, noise = changed && is_noise(labeller, node);
    labeller->name.size = labeller->detail.size = 0;
    /* The call path says which of several namesakes it is. The later run fits today's source. */
    const DiffPlaces *places = &labeller->links->places;
    size_t run = node->total[1] > 0;
    const RunFunction *function =
        diff_run_function(places, labeller->profiles[run], node->function[run]);
    Place place = diff_place_of_symbol(places, node->symbol);
    if (function && function->place.path && (run == 1 || !place.path))
        place = function->place;
    if (function)
        buffer_add(&labeller->name, function->name);
    else
        symbol_add_display_name(&labeller->name, name_str(node->symbol));
    buffer_format(&labeller->detail, "from %.2f%% to %.2f%%: %+.2f points, %+.2f in itself%s",
                  percent_of(node->total[0], labeller->totals[0].value),
                  percent_of(node->total[1], labeller->totals[1].value), change,
                  change_of(labeller, node->self), noise ? "; within noise" : "");
    FlameLabel label = {.name = buffer_str(&labeller->name),
                        .detail = buffer_str(&labeller->detail),
                        .key = flame_key(name_str(node->symbol), place.path),
                        .url = diff_place_url(labeller->links, place),
                        .kind = "diff-same"};
    if (changed && !noise) {
        size_t shade = (size_t)(SHADES * fabs(change) / labeller->largest_change);
        label.kind = kinds[change > 0][LESSER(shade, (size_t)SHADES - 1)];
        label.mark = change > 0 ? "▲" : "▼";
    }
    return label;
}

static const Value *graph_of_run(Labeller *labeller, size_t run) {
    if (labeller->totals[run].value == 0)
        return NULL;
    FlameNode *nodes = allocate(labeller->tree.count, sizeof *nodes);
    for (size_t i = 0; i < labeller->tree.count; i++) {
        const DiffNode *node = &labeller->tree.items[i];
        nodes[i] =
            (FlameNode){.weight = node->total[run],
                        .parent = node->parent == PROFILE_NONE ? FLAME_NO_PARENT : node->parent};
    }
    FlameTree tree = {
        .nodes = nodes, .count = labeller->tree.count, .label = label_node, .context = labeller};
    const Value *graph = flame_graph(labeller->links->site, &tree);
    free(nodes);
    return graph;
}

const Value *diff_flame(DiffLinks *links, const Diff *diff, size_t side) {
    const DiffSide *base = &diff->sides.items[0], *other = &diff->sides.items[side];
    if (!base->event || !other->event)
        return NULL;
    Labeller labeller = {.links = links,
                         .tree = diff_tree(diff, side),
                         .profiles = {base->input.dataset->profile, other->input.dataset->profile},
                         .totals = {base->event->total, other->event->total},
                         .knows_noise = diff_knows_noise(diff, side),
                         .largest_change = min_change};
    VECTOR_EACH (const DiffNode, node, &labeller.tree)
        labeller.largest_change =
            GREATER(labeller.largest_change, fabs(change_of(&labeller, node->total)));
    Value *value = site_object(links->site);
    value_set_text(value, "base_input", str_from(base->input.label));
    value_set_text(value, "other_input", str_from(other->input.label));
    value_set_flag(value, "knows_noise", labeller.knows_noise);
    value_set_real(value, "largest_change", labeller.largest_change, 2);
    value_set(value, "other_graph", graph_of_run(&labeller, 1));
    value_set(value, "base_graph", graph_of_run(&labeller, 0));
    VECTOR_FREE(&labeller.tree);
    buffer_free(&labeller.name);
    buffer_free(&labeller.detail);
    return value;
}
