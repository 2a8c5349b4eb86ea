// The passes over a whole mesh that each update makes.
#include "base/wide.h"
#include "mesh/mesh.h"

#include <math.h>

size_t WIDE(mesh_find_bad_index)(const uint32_t *indices, size_t count, uint32_t base,
                                 uint32_t vertex_count) {
    size_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        wint vertices = (wint)((wuint)wi_load(indices + i) - base);
        if (mask_bits(wi_lt(wi(-1), vertices) & wi_lt(vertices, wi((int32_t)vertex_count))) != ALL_LANES)
            break;
    }
    while (i < count && indices[i] - base < vertex_count)
        i++;
    return i;
}

MeshBounds WIDE(mesh_cluster_bounds)(const Mesh *mesh, size_t cluster) {
    size_t first = cluster * CLUSTER_SIZE, end = MIN(first + CLUSTER_SIZE, mesh->primitive_count);
    wfloat low[3] = {wf(INFINITY), wf(INFINITY), wf(INFINITY)}, high[3] = {-low[0], -low[0], -low[0]};
    for (int corner = 0; corner < (int)mesh->primitive; corner++) {
        for (size_t i = first; i < end; i += LANES) {
            wfloat p[4];
            wf_gather4(mesh->positions, mesh->corners[corner] + i, 3, p);
            wmask counts = mask_from_bits(first_lanes(end - i)) & wf_eq(p[0], p[0]) & wf_eq(p[1], p[1]) &
                           wf_eq(p[2], p[2]);
            UNROLL for (int k = 0; k < 3; k++) {
                wfloat value = wf_select(counts, p[k], wf(NAN));
                low[k] = wf_min(value, low[k]);
                high[k] = wf_max(value, high[k]);
            }
        }
    }
    MeshBounds bounds;
    UNROLL for (int k = 0; k < 3; k++) {
        for (int step = LANES / 2; step > 0; step /= 2) {
            low[k] = wf_min(low[k], (wfloat)wi_permute((wint)low[k], wi_lanes() ^ step));
            high[k] = wf_max(high[k], (wfloat)wi_permute((wint)high[k], wi_lanes() ^ step));
        }
        bounds.min[k] = low[k][0];
        bounds.max[k] = high[k][0];
    }
    return bounds;
}
