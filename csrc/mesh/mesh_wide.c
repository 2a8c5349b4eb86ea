// The bounds of a mesh's clusters, which each update renews.
#include "base/reduce_wide.h"
#include "mesh/mesh.h"

#include <math.h>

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
        bounds.min[k] = wf_least(low[k])[0];
        bounds.max[k] = wf_greatest(high[k])[0];
    }
    return bounds;
}
