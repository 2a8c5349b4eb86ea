// Builds the tree from the top down by the surface area heuristic (MacDonald and Booth, "Heuristics for Ray
// Tracing Using Space Subdivision", 1990). Each lane tries one split, on a sample of the triangles.
#include "base/parallel.h"
#include "base/reduce_wide.h"
#include "mesh/picker_wide.h"

#include <float.h>

#define SPLITS 16 // five along each axis, and one between large and small triangles
#define SIZE_AXIS 3
#define FEWEST_SAMPLES 32
#define SAMPLE_STEP 3                   // beyond those
#define SMALL_LEAF (LANES == 4 ? 4 : 8) // is not split, even if its node has lanes to spare
#define THREADED_TRIANGLES 8192

// While the tree is built, these lie where the leaves will. `min + max` is what splits compare.
typedef struct {
    float min[4], max[4];
    uint32_t triangle, unused;
} TriangleBox;

_Static_assert(sizeof(TriangleBox) == TREE_WORDS * sizeof(float), "a leaf replaces its own boxes");

typedef struct {
    uint32_t first, count;
    float area; // estimated
} TreePart;

INLINE wfloat half_area(const wfloat min[3], const wfloat max[3]) {
    wfloat x = max[0] - min[0], y = max[1] - min[1], z = max[2] - min[2];
    return x * y + (x + y) * z;
}

INLINE void gather_corners(const Mesh *mesh, const uint32_t vertices[3][LANES], wfloat corners[3][4],
                           wfloat min[3], wfloat max[3]) {
    wfloat zero_if_finite = wf(0);
    UNROLL for (int k = 0; k < 3; k++) {
        wf_gather4(mesh->positions, vertices[k], 3, corners[k]);
        zero_if_finite += corners[k][0] * 0 + corners[k][1] * 0 + corners[k][2] * 0;
    }
    // No ray hits a triangle that is not finite, so its box is empty.
    wmask is_finite = wf_eq(zero_if_finite, wf(0));
    UNROLL for (int k = 0; k < 3; k++) {
        wfloat a = corners[0][k], b = corners[1][k], c = corners[2][k];
        min[k] = wf_select(is_finite, wf_min(wf_min(a, b), c), wf(FLT_MAX));
        max[k] = wf_select(is_finite, wf_max(wf_max(a, b), c), wf(-FLT_MAX));
    }
}

static void box_triangles(const Mesh *mesh, TriangleBox *boxes) {
    for (uint32_t first = 0; first < mesh->primitive_count; first += LANES) {
        uint32_t vertices[3][LANES];
        wfloat corners[3][4], min[4], max[4];
        UNROLL for (int k = 0; k < 3; k++) {
            wi_store(vertices[k], wi_load(mesh->corners[k] + first));
        }
        gather_corners(mesh, vertices, corners, min, max);
        min[SIZE_AXIS] = wf(0);
        max[SIZE_AXIS] = wf_max(max[0] - min[0] + max[1] - min[1] + max[2] - min[2], wf(0));
        float sides[LANES][8];
        wf_scatter4(sides[0], 8, min);
        wf_scatter4(sides[0] + 4, 8, max);
        for (uint32_t k = 0; k < MIN(LANES, mesh->primitive_count - first); k++) {
            memcpy(&boxes[first + k], sides[k], sizeof sides[k]);
            boxes[first + k].triangle = first + k;
        }
    }
}

// The four keys of a box, in each four lanes.
INLINE wfloat keys_of(const TriangleBox *box) {
    return wf_repeat_quad(box->min) + wf_repeat_quad(box->max);
}

typedef struct {
    int axis;
    float limit, cost, areas[2];
} TreeSplit;

static TreeSplit choose_split(const TriangleBox *boxes, size_t count) {
    static const int32_t AXES[SPLITS] = {0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, SIZE_AXIS};
    static const float SIXTHS[SPLITS] = {1, 2, 3, 4, 5, 1, 2, 3, 4, 5, 1, 2, 3, 4, 5, 2};
    size_t step = MIN(divide_up(count, FEWEST_SAMPLES), SAMPLE_STEP) | 1;
    wfloat least = wf(INFINITY), greatest = -least;
    for (size_t i = 0; i < count; i += step)
        least = wf_min(keys_of(boxes + i), least), greatest = wf_max(keys_of(boxes + i), greatest);
    TreeSplit best = {.cost = INFINITY};
    for (int at = 0; at < SPLITS; at += LANES) {
        wint axes = wi_load(AXES + at);
        wfloat limits = (wfloat)wi_permute((wint)least, axes) +
                        (wfloat)wi_permute((wint)(greatest - least), axes) * (wf_load(SIXTHS + at) / 6);
        wfloat min[2][3], max[2][3], counts[2] = {wf(0), wf(0)};
        UNROLL for (int k = 0; k < 3; k++) {
            min[0][k] = min[1][k] = wf(INFINITY), max[0][k] = max[1][k] = wf(-INFINITY);
        }
        for (const TriangleBox *box = boxes; box < boxes + count;
             box += MIN(step, (size_t)(boxes + count - box))) {
            wmask is_below = wf_lt((wfloat)wi_permute((wint)keys_of(box), axes), limits);
            UNROLL for (int side = 0; side < 2; side++) {
                wmask takes = side ? mask_not(is_below) : is_below;
                counts[side] = wf_select(takes, counts[side] + 1, counts[side]);
                UNROLL for (int k = 0; k < 3; k++) {
                    min[side][k] = wf_select(takes, wf_min(min[side][k], wf(box->min[k])), min[side][k]);
                    max[side][k] = wf_select(takes, wf_max(max[side][k], wf(box->max[k])), max[side][k]);
                }
            }
        }
        // An empty side makes the cost NaN.
        wfloat areas[2] = {half_area(min[0], max[0]), half_area(min[1], max[1])};
        wfloat costs = wf_min(areas[0] * counts[0] + areas[1] * counts[1], wf(INFINITY));
        int lane = __builtin_ctz(mask_bits(wf_eq(costs, wf_least(costs))));
        if (costs[lane] < best.cost)
            best = (TreeSplit){AXES[at + lane], limits[lane], costs[lane], {areas[0][lane], areas[1][lane]}};
    }
    return best;
}

// Moves the boxes below the limit to the front, without a branch, and gives their count.
static uint32_t partition_boxes(TriangleBox *boxes, uint32_t count, TreeSplit split) {
    uint32_t below = 0;
    for (uint32_t i = 0; i < count; i++) {
        TriangleBox box = boxes[i];
        bool is_below = boxes[i].min[split.axis] + boxes[i].max[split.axis] < split.limit;
        boxes[i] = boxes[below], boxes[below] = box;
        below += is_below;
    }
    return below;
}

// Splits the largest part until there are LANES, or only small leaves. Returns their number.
static int split_parts(TriangleBox *boxes, TreePart parts[LANES], bool is_even) {
    int count = 1;
    for (; count < LANES; count++) {
        TreePart *largest = NULL;
        for (TreePart *part = parts; part < parts + count; part++)
            if (part->count > SMALL_LEAF && (!largest || part->area > largest->area))
                largest = part;
        if (!largest)
            break;
        TreeSplit split = {.cost = INFINITY};
        if (!is_even)
            split = choose_split(boxes + largest->first, largest->count);
        uint32_t below = largest->count / 2;
        if (split.cost < INFINITY)
            below = partition_boxes(boxes + largest->first, largest->count, split);
        else
            split.areas[0] = split.areas[1] = largest->area / 2;
        parts[count] = (TreePart){largest->first + below, largest->count - below, split.areas[1]};
        *largest = (TreePart){largest->first, below, split.areas[0]};
    }
    return count;
}

typedef struct {
    TriangleTree *tree;
    const Mesh *mesh;
    TreeNode *node;
    int depth;
    const TreePart *parts; // NULL in a refit
    double areas[LANES];   // of all the boxes in each child
} NodeJob;

static double fill_node(NodeJob *job, size_t child_count, int workers);

// NOLINTNEXTLINE(misc-no-recursion): MAX_TREE_DEPTH bounds it
static double build_node(TriangleTree *tree, const Mesh *mesh, TreeNode *node, TreePart whole, int depth) {
    TreePart parts[LANES] = {{whole.first, whole.count, 1}};
    int count = split_parts((TriangleBox *)tree->leaves, parts, depth >= UNEVEN_DEPTH);
    UNROLL for (int k = 0; k < 3; k++) {
        node->sides[k] = wf(INFINITY), node->sides[3 + k] = wf(-INFINITY);
    }
    node->links = wi(0);
    int workers = depth == 0 && whole.count >= THREADED_TRIANGLES ? parallel_threads() : 1;
    return fill_node(&(NodeJob){tree, mesh, node, depth, parts, {0}}, (size_t)count, workers);
}

// NOLINTNEXTLINE(misc-no-recursion): MAX_TREE_DEPTH bounds it
static double refit_node(TriangleTree *tree, const Mesh *mesh, TreeNode *node, int workers) {
    int count = LANES - __builtin_popcount(mask_bits(wi_eq(node->links, wi(0))));
    return fill_node(&(NodeJob){tree, mesh, node, 0, NULL, {0}}, (size_t)count, workers);
}

// Spare lanes repeat the last triangle. Its rows are put together aside, since other threads write next to
// it.
static void fill_leaf(const NodeJob *job, TreeLeaf leaf, wfloat min[3], wfloat max[3]) {
    uint32_t triangles[LANES], vertices[3][LANES];
    for (size_t lane = 0; lane < LANES; lane++) {
        size_t at = MIN(lane, leaf.count - 1);
        triangles[lane] = job->parts ? ((const TriangleBox *)leaf.rows)[at].triangle
                                     : ((const uint32_t *)leaf.rows)[TRIANGLE_ROW * leaf.count + at];
        UNROLL for (int k = 0; k < 3; k++) {
            vertices[k][lane] = job->mesh->corners[k][triangles[lane]];
        }
    }
    wfloat corners[3][4];
    gather_corners(job->mesh, vertices, corners, min, max);
    float rows[TREE_WORDS * LANES];
    UNROLL for (size_t row = 0; row < TRIANGLE_ROW; row++) {
        wf_store(rows + row * leaf.count, corners[row / 3][row % 3]);
    }
    memcpy(rows + TRIANGLE_ROW * leaf.count, triangles, sizeof triangles);
    memcpy(leaf.rows, rows, TREE_WORDS * leaf.count * sizeof(float));
}

// NOLINTNEXTLINE(misc-no-recursion): MAX_TREE_DEPTH bounds it
static void fill_child(void *context, size_t lane, int worker) {
    (void)worker;
    NodeJob *job = context;
    int32_t *link = (int32_t *)&job->node->links + lane;
    if (job->parts) {
        TreePart part = job->parts[lane];
        *link = part.count <= LANES ? link_to_leaf(part.first, part.count) : (int32_t)job->tree->node_count++;
    }
    wfloat sides[6];
    if (*link < 0) {
        fill_leaf(job, leaf_at(job->tree, *link), sides, sides + 3);
    } else {
        TreeNode *child = node_at(job->tree, *link);
        job->areas[lane] = job->parts
                               ? build_node(job->tree, job->mesh, child, job->parts[lane], job->depth + 1)
                               : refit_node(job->tree, job->mesh, child, 1);
        memcpy(sides, child->sides, sizeof sides);
    }
    UNROLL for (int k = 0; k < 6; k++) {
        sides[k] = k < 3 ? wf_least(sides[k]) : wf_greatest(sides[k]);
        ((float *)&job->node->sides[k])[lane] = sides[k][0];
    }
    float area = half_area(sides, sides + 3)[0];
    job->areas[lane] += area < INFINITY ? area : 0;
}

// NOLINTNEXTLINE(misc-no-recursion): MAX_TREE_DEPTH bounds it
static double fill_node(NodeJob *job, size_t child_count, int workers) {
    parallel_for(child_count, workers, fill_child, job);
    double area = 0;
    for (size_t lane = 0; lane < child_count; lane++)
        area += job->areas[lane];
    return area;
}

void WIDE(triangle_tree_build)(TriangleTree *tree, const Mesh *mesh) {
    box_triangles(mesh, (TriangleBox *)tree->leaves);
    tree->node_count = 1;
    tree->built_area = tree->area =
        build_node(tree, mesh, tree->nodes, (TreePart){0, mesh->primitive_count, 0}, 0);
}

void WIDE(triangle_tree_refit)(TriangleTree *tree, const Mesh *mesh) {
    int workers = mesh->primitive_count >= THREADED_TRIANGLES ? parallel_threads() : 1;
    tree->area = refit_node(tree, mesh, tree->nodes, workers);
}
