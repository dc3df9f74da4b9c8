/* Puts a forest in depth-first order, without recursion. */
#ifndef COVLAP_MODEL_TREE_ORDER_H
#define COVLAP_MODEL_TREE_ORDER_H

#include <stddef.h>
#include <stdint.h>

#define TREE_NO_PARENT UINT32_MAX

typedef struct {
    uint64_t weight; /* heavier siblings come first, */
    uint32_t key;    /* and then lower keys; siblings' keys differ */
    uint32_t parent; /* a lower index, or TREE_NO_PARENT */
    uint32_t place;  /* result: the node's new index */
    uint32_t size;   /* result: how many nodes its subtree has, itself included */
} TreeLink;

void tree_order(TreeLink *links, size_t count);

#endif
