/* A flame graph of any weighted tree, as SVG inside a page. Its size is bounded: it leaves out the
 * narrowest and deepest frames, and says so. */
#ifndef COVLAP_EMIT_PAGES_FLAME_H
#define COVLAP_EMIT_PAGES_FLAME_H

#include "emit/site/site.h"

#define FLAME_NO_PARENT UINT32_MAX

/* Siblings are drawn from left to right in the order of their indices. */
typedef struct {
    uint64_t weight; /* at least the sum of its children's */
    uint32_t parent; /* a lower index, or FLAME_NO_PARENT for a frame just below "all" */
} FlameNode;

/* The text is copied before the next call. */
typedef struct {
    Str name;
    uint64_t key;       /* of its function, the same in every report: see flame_key */
    Str detail;         /* follows the name and the share in the tooltip; may be empty */
    Str url, calls_url; /* to its source, and to its callers and callees; either may be empty */
    const char *kind;   /* a static CSS class, which sets --flame-fill; may be NULL */
    const char *mark;   /* a static sign before the name, that says what the colour says; or NULL */
} FlameLabel;

typedef struct {
    const FlameNode *nodes;
    size_t count;
    /* Asked only for the frames that are drawn. */
    FlameLabel (*label)(void *context, size_t node);
    void *context;
    uint64_t whole; /* what shares are of, if filters have left the tree less; else 0 */
} FlameTree;

/* `path` may be NULL. The line is no part of it, since edits move that. */
uint64_t flame_key(Str symbol, const Name *path);

/* The values of {{#key}}{{>flame.html}}{{/key}}. Nothing of the tree is borrowed. */
const Value *flame_graph(Site *site, const FlameTree *tree);

/* Which nodes a page has room for: the heaviest, with their ancestors. */
typedef struct {
    size_t max_nodes;
    uint32_t max_depth;
    double min_percent;
} PruneLimits;

/* A flag for each node, to be freed. */
bool *flame_prune(const FlameNode *nodes, size_t count, PruneLimits limits);

/* For other views of such a tree: set `name`, `detail`, `url`, `kind` and `mark`; and `pruned`, for
 * {{>flame-pruned.html}}. */
void flame_set_label(Value *object, FlameLabel label);
void flame_set_pruned(Value *object, size_t count, PruneLimits limits);

#endif
