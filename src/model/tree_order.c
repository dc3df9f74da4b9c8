#include "model/tree_order.h"

#include "base/memory.h"
#include "base/number.h"

static int compare_siblings(const void *left, const void *right) {
    const TreeLink *a = *(TreeLink *const *)left, *b = *(TreeLink *const *)right;
    return a->weight != b->weight ? ORDER_OF(b->weight, a->weight) : ORDER_OF(a->key, b->key);
}

/* The roots are family 0, and the children of node n are family n + 1. */
static size_t family_of(const TreeLink *link) {
    return link->parent == TREE_NO_PARENT ? 0 : (size_t)link->parent + 1;
}

void tree_order(TreeLink *links, size_t count) {
    uint32_t *starts = allocate_zeroed(count + 2, sizeof *starts);
    for (size_t i = 0; i < count; i++) {
        links[i].size = 1;
        starts[family_of(&links[i])]++;
    }
    for (size_t family = 1; family < count + 2; family++)
        starts[family] += starts[family - 1];

    TreeLink **members = allocate(count, sizeof *members);
    for (size_t i = count; i-- > 0;) {
        members[--starts[family_of(&links[i])]] = &links[i];
        if (links[i].parent != TREE_NO_PARENT)
            links[links[i].parent].size += links[i].size;
    }
    for (size_t family = 0; family <= count; family++) {
        TreeLink **siblings = members + starts[family];
        size_t sibling_count = starts[family + 1] - starts[family];
        if (sibling_count > 1)
            qsort(siblings, sibling_count, sizeof *siblings, compare_siblings);
        uint32_t place = family == 0 ? 0 : links[family - 1].place + 1;
        for (size_t i = 0; i < sibling_count; i++) {
            siblings[i]->place = place;
            place += siblings[i]->size;
        }
    }
    free(members);
    free(starts);
}
