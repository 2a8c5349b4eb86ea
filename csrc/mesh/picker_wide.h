// The tree of a mesh's triangles. A node has a child in each lane, and a leaf a triangle in each.
#pragma once

#include "base/wide.h"
#include "mesh/picker.h"

#include <math.h>

#define LANE_BITS (LANES == 16 ? 4 : LANES == 8 ? 3 : 2)

// Down to the first depth, splits follow the cost. From there on they are even, which bounds the second.
#define UNEVEN_DEPTH (48 / LANE_BITS)
#define MAX_TREE_DEPTH (UNEVEN_DEPTH + 27 / LANE_BITS + 2)

// A link is the index of a node or, with the sign bit, the place and size of a leaf. The root is nobody's
// child, so 0 means none; its box is empty.
typedef struct {
    wfloat sides[6]; // min x, y, z, then max x, y, z
    wint links;
} TreeNode;

// Each node has over LANES triangles under it, and those with nodes for children are full.
_Static_assert(sizeof(TreeNode) <= (LANES - 1) * TREE_WORDS * sizeof(float), "the nodes always fit");

// A leaf has TREE_WORDS rows of `count` words: x, y and z of each corner, then the triangles, counted from 0.
typedef struct {
    float *rows;
    size_t count;
} TreeLeaf;

#define TRIANGLE_ROW 9

INLINE int32_t link_to_leaf(uint32_t first, uint32_t count) {
    return (int32_t)(1u << 31 | first << 4 | (count - 1));
}

INLINE TreeLeaf leaf_at(const TriangleTree *tree, int32_t link) {
    return (TreeLeaf){tree->leaves + (size_t)((link & INT32_MAX) >> 4) * TREE_WORDS, (size_t)(link & 15) + 1};
}

INLINE TreeNode *node_at(const TriangleTree *tree, int32_t link) {
    return (TreeNode *)tree->nodes + link;
}
