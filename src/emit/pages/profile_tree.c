/* The call tree and the flame graph. */
#include "emit/pages/profile.h"

#include "analyze/profile/tables.h"
#include <inttypes.h>

#include "base/escape.h"
#include "base/path.h"
#include "emit/pages/flame.h"

/* Browsers flatten elements that nest a few hundred deep. */
static const PruneLimits tree_limits = {.max_nodes = 4000, .max_depth = 150, .min_percent = 0.01};
static const PruneLimits data_limits = {.max_nodes = 500000, .max_depth = UINT32_MAX};
static const double open_percent = 5;

typedef struct {
    Site *site;
    CallView *view;
    const CallLinks *calls;
    Buffer detail;
} Labeller;

static void label_coverage(Labeller *labeller, const FunctionShare *share, FlameLabel *label) {
    double lines = share_lines_percent(share);
    Str level = site_level(labeller->site, lines);
    bool low = str_equal(level, STR("low")), high = str_equal(level, STR("high"));
    label->kind = low ? "flame-low" : high ? "flame-high" : "flame-medium";
    label->mark = low ? "\u25bc" : high ? "\u25b2" : "\u25c6";
    buffer_add_text(&labeller->detail, "; ");
    buffer_add_percent(&labeller->detail, lines, 1);
    buffer_add_text(&labeller->detail, "% of its lines run");
}

/* Without coverage, colour only tells neighbours apart. */
static const char *plain_kind(const ProfileJoin *join, const ProfileFunction *function) {
    static const char *const warm[] = {"flame-warm-1", "flame-warm-2", "flame-warm-3"};
    if (function->kernel)
        return "flame-kernel";
    return join->has_coverage ? NULL : warm[str_hash(name_str(function->symbol)) % COUNT_OF(warm)];
}

static FlameLabel label_node(void *context, size_t index) {
    Labeller *labeller = context;
    const ProfileJoin *join = labeller->view->join;
    const ViewNode *node = &labeller->view->nodes.items[index];
    FlameLabel label = {0};
    labeller->detail.size = 0;
    profile_describe_weight(&labeller->detail, join->event, node->total.weight);
    if (labeller->view->options.duration_ns > 0)
        buffer_format(&labeller->detail, "; about %.1f ms", node->total.time_ns / 1e6);
    if (node->function == PROFILE_NONE) {
        label.name = call_view_thread_name(labeller->view, node->thread);
        label.key = flame_key(name_str(join->profile->threads.items[node->thread].comm), NULL);
    } else {
        const ProfileFunction *function = &join->profile->functions.items[node->function];
        const FunctionMatch *match = &join->matches.items[node->function];
        label.name = call_view_name(labeller->view, node->function);
        label.key = flame_key(name_str(function->symbol), match->place.path);
        label.url = site_source_url(labeller->site, match->place.path, match->place.line);
        label.calls_url = call_links_url(labeller->calls, node->thread, node->function);
        label.kind = plain_kind(join, function);
        if (match->share != PROFILE_NONE)
            label_coverage(labeller, &join->shares.items[match->share], &label);
        else if (function->module)
            buffer_format(&labeller->detail, "; %.*s",
                          STR_SHOWN(path_base_name(name_str(function->module))));
    }
    label.detail = buffer_str(&labeller->detail);
    return label;
}

static bool has_kept_child(const CallView *view, const bool *kept, size_t index) {
    /* Children come heaviest first. */
    return index + 1 < view->nodes.items[index].end && kept[index + 1];
}

static Value *add_row(Labeller *labeller, Value *rows, size_t index, bool branch) {
    const ViewNode *node = &labeller->view->nodes.items[index];
    uint64_t total = labeller->view->join->total;
    Value *row = value_add_object(rows);
    flame_set_label(row, label_node(labeller, index));
    value_set_percent(row, "percent", percent_of(node->total.weight.value, total), 2);
    value_set_flag(row, "self_percent", false);
    if (node->self.weight.value > 0)
        value_set_percent(row, "self_percent", percent_of(node->self.weight.value, total), 2);
    value_set_flag(row, "branch", branch);
    value_set_flag(row, "open",
                   percent_of(node->total.weight.value, labeller->view->shown.value) >=
                       open_percent);
    return value_set_list(row, "closes");
}

/* Rows are flat: each says whether it opens a branch, and how many branches end after it. */
static void fill_tree(Labeller *labeller, const FlameNode *nodes, Value *page) {
    const CallView *view = labeller->view;
    bool *kept = flame_prune(nodes, view->nodes.count, tree_limits);
    Value *rows = value_set_list(page, "rows"), *closes = NULL;
    const Value *close = value_new_flag(value_arena(page), true);
    uint32_t open_branches = 0;
    size_t pruned = 0;
    for (size_t i = 0; i < view->nodes.count; i++) {
        pruned += !kept[i];
        if (!kept[i])
            continue;
        for (; open_branches > view->nodes.items[i].depth; open_branches--)
            value_add(closes, close);
        bool branch = has_kept_child(view, kept, i);
        closes = add_row(labeller, rows, i, branch);
        open_branches += branch;
    }
    for (; open_branches > 0; open_branches--)
        value_add(closes, close);
    flame_set_pruned(page, pruned, tree_limits);
    free(kept);
}

/* For scripts, which search and sum far more frames than are drawn. Line 1 has the whole weight and
 * whether every node follows; line 2 the depth, name and weight of each node; the rest the names.
 */
static void add_tree_data(Labeller *labeller, const FlameNode *nodes, Buffer *out) {
    const CallView *view = labeller->view;
    bool *kept = flame_prune(nodes, view->nodes.count, data_limits);
    Buffer names = {0};
    Map numbers = {0};
    buffer_format(out, "%" PRIu64 " %d\n", view->join->total,
                  view->nodes.count <= data_limits.max_nodes);
    for (size_t i = 0; i < view->nodes.count; i++) {
        const ViewNode *node = &view->nodes.items[i];
        if (!kept[i])
            continue;
        size_t next = numbers.count;
        size_t number = map_index(
            &numbers, map_pair(node->function, node->function == PROFILE_NONE ? node->thread : 0),
            next);
        if (number == next) {
            buffer_add_byte(&names, '\n');
            escape_terminal(&names, label_node(labeller, i).name);
        }
        const uint64_t fields[] = {node->depth, number, node->total.weight.value};
        for (size_t k = 0; k < COUNT_OF(fields); k++) {
            buffer_add_u64(out, fields[k]);
            buffer_add_byte(out, ' ');
        }
    }
    buffer_add(out, buffer_str(&names));
    buffer_free(&names);
    map_free(&numbers);
    free(kept);
}

void profile_tree_pages_fill(Site *site, CallView *view, const CallLinks *calls, Value *tree_page,
                             Value *flame_page) {
    FlameNode *nodes = allocate(view->nodes.count, sizeof *nodes);
    for (size_t i = 0; i < view->nodes.count; i++)
        nodes[i] =
            (FlameNode){view->nodes.items[i].total.weight.value, view->nodes.items[i].parent};
    Labeller labeller = {.site = site, .view = view, .calls = calls};
    add_tree_data(&labeller, nodes, site_add_data(site, "stacks"));
    fill_tree(&labeller, nodes, tree_page);
    FlameTree tree = {nodes, view->nodes.count, label_node, &labeller, view->join->total};
    value_set(flame_page, "graph", flame_graph(site, &tree));
    buffer_free(&labeller.detail);
    free(nodes);
}
