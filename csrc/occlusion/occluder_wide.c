// The part of baking that follows each move of a mesh's vertices.
#include "base/reduce_wide.h"
#include "occlusion/occluder.h"

#include <math.h>

// Spare lanes repeat the last triangle; what they write is replaced by the next batch. Bounds leave out NaN.
static void refit_batch(const Occluder *occluder, uint32_t first, uint32_t end, float sides[6]) {
    wfloat min[3] = {wf(INFINITY), wf(INFINITY), wf(INFINITY)}, max[3] = {-min[0], -min[0], -min[0]};
    for (uint32_t at = first; at < end; at += LANES) {
        UNROLL for (int corner = 0; corner < 3; corner++) {
            uint32_t vertices[LANES];
            for (uint32_t lane = 0; lane < LANES; lane++)
                vertices[lane] = occluder->mesh->corners[corner][occluder->sources[MIN(at + lane, end - 1)]];
            wfloat position[4];
            wf_gather4(occluder->mesh->positions, vertices, 3, position);
            UNROLL for (int k = 0; k < 3; k++) {
                wf_store(occluder->corners[corner][k] + at, position[k]);
                min[k] = wf_min(position[k], min[k]), max[k] = wf_max(position[k], max[k]);
            }
        }
    }
    UNROLL for (int k = 0; k < 3; k++) {
        sides[k] = wf_least(min[k])[0], sides[3 + k] = wf_greatest(max[k])[0];
    }
}

void WIDE(occluder_refit)(Occluder *occluder) {
    for (uint32_t index = 0; index < occluder->piece_count; index++) {
        const Piece *piece = &occluder->pieces[index];
        for (uint32_t batch = 0; batch < piece_batch_count(piece); batch++) {
            uint32_t first = piece->first + batch * BATCH_TRIANGLES;
            float sides[6];
            refit_batch(occluder, first, MIN(first + BATCH_TRIANGLES, piece->first + piece->count), sides);
            for (int k = 0; k < 6; k++) {
                float *whole = &occluder->piece_boxes.sides[k][index];
                occluder->batch_boxes.sides[k][piece->first_batch + batch] = sides[k];
                *whole = batch == 0 || (sides[k] < *whole) == (k < 3) ? sides[k] : *whole;
            }
        }
    }
}
