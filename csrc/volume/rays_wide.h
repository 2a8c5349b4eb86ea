// A vector of rays through a volume's view.
#pragma once

#include "base/wide.h"
#include "volume/view.h"

// Bounds the work that a small step can ask for. Smaller ones would show no more.
#define MAX_STEPS_PER_VOXEL 32

// Samples lie at whole values of t. As t is 0 where a ray comes closest to a voxel's center, no plane or mesh
// can move them, and a ray along an axis samples where the data bends.
typedef struct {
    wfloat origin[3], direction[3]; // in voxel space, relative to the view's center
    wfloat inverse[3];              // of the direction, and finite
    wfloat step;                    // the length of the direction, in the units of extinction
    wfloat enter, exit;
    wfloat x, y; // the pixel positions
} Rays;

INLINE wfloat dot3(const wfloat a[3], const wfloat b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

INLINE wfloat dot_row(const float row[3], const wfloat v[3]) {
    return row[0] * v[0] + row[1] * v[1] + row[2] * v[2];
}

// In voxel space.
INLINE void point_at(const VolumeView *view, const Rays *rays, wfloat t, wfloat point[3]) {
    UNROLL for (int a = 0; a < 3; a++) {
        point[a] = wf_fma(t, rays->direction[a], rays->origin[a] + view->center[a]);
    }
}

// Keeps the part of enter..exit where height + t * slope >= 0.
INLINE void keep_side(wfloat height, wfloat slope, wfloat *enter, wfloat *exit) {
    wfloat t = -height / slope;
    *enter = wf_select(wf_lt(wf(0), slope), wf_max(t, *enter), *enter);
    *exit = wf_select(wf_lt(slope, wf(0)), wf_min(t, *exit), *exit);
    *exit = wf_select(wf_eq(slope, wf(0)) & wf_lt(height, wf(0)), wf(-INFINITY), *exit);
}

// The tiny margin lets in a ray that runs exactly along a face.
INLINE void cross_box(const VoxelBox *box, const Rays *rays, wfloat *enter, wfloat *exit) {
    *enter = wf(-INFINITY);
    *exit = wf(INFINITY);
    UNROLL for (int a = 0; a < 3; a++) {
        wfloat low = (box->low[a] - rays->origin[a] - 1e-10F) * rays->inverse[a];
        wfloat high = (box->high[a] - rays->origin[a] + 1e-10F) * rays->inverse[a];
        *enter = wf_max(*enter, wf_min(low, high));
        *exit = wf_min(*exit, wf_max(low, high));
    }
}

// The rays through these pixel positions. One that misses has no enter < exit. This uses no operation that
// differs between instruction sets.
INLINE void rays_through(const VolumeView *view, wfloat x, wfloat y, Rays *rays) {
    wfloat direction[3], moment[3], steps[3], longest = wf(0);
    UNROLL for (int a = 0; a < 3; a++) {
        direction[a] = view->direction[0][a] * x + view->direction[1][a] * y + view->direction[2][a];
        moment[a] = view->moment[0][a] * x + view->moment[1][a] * y + view->moment[2][a];
        steps[a] = direction[a] * view->spacing[a];
        longest = wf_max(wf_abs(direction[a]), longest);
    }
    wfloat length = wf_sqrt(dot3(steps, steps)), inverse_square = 1 / dot3(direction, direction);
    wfloat scale = 1 / wf_clamp(length, longest * (1.0F / MAX_VOLUME_SIDE), longest * MAX_STEPS_PER_VOXEL);
    rays->x = x;
    rays->y = y;
    rays->step = length * scale * view->step;

    UNROLL for (int a = 0; a < 3; a++) {
        int b = (a + 1) % 3, c = (a + 2) % 3;
        rays->origin[a] = (direction[b] * moment[c] - direction[c] * moment[b]) * inverse_square;
        rays->direction[a] = direction[a] * scale;
        rays->inverse[a] = wf_clamp(1 / rays->direction[a], wf(-1e20F), wf(1e20F));
    }
    wfloat enter, exit, first, last;
    cross_box(&view->box, rays, &enter, &exit);
    cross_box(&view->contents, rays, &first, &last);
    enter = wf_max(enter, wf_floor(first));
    exit = wf_select(wf_lt(first, last), wf_min(exit, wf_floor(last) + 1), enter);
    for (int i = 0; i < view->plane_count; i++) {
        const float *plane = view->planes[i];
        keep_side(dot_row(plane, rays->origin) + plane[3], dot_row(plane, rays->direction), &enter, &exit);
    }

    // No ray that meets the box gets this far, and below it a float can always take another step.
    wfloat farthest = wf(2.0F * MAX_VOLUME_SIDE * MAX_STEPS_PER_VOXEL);
    wmask hits = wf_lt(-farthest, enter) & wf_lt(enter, exit) & wf_lt(exit, farthest) &
                 wf_lt(dot3(rays->origin, rays->origin) + dot3(rays->direction, rays->direction), wf(1e12F));
    rays->enter = wf_select(hits, enter, wf(0));
    rays->exit = wf_select(hits, exit, wf(0));
}

// Where the rays reach the stored depth, between their enter and exit.
INLINE wfloat rays_stop(const VolumeView *view, const Rays *rays, wfloat depth) {
    const float *z = view->reversed_z, *w = view->w;
    wfloat height = dot_row(z, rays->origin) + z[3] - depth * (dot_row(w, rays->origin) + w[3]);
    wfloat slope = dot_row(z, rays->direction) - depth * dot_row(w, rays->direction);
    wfloat enter = rays->enter, exit = rays->exit;
    keep_side(height, slope, &enter, &exit);
    // Stored depth falls along every ray that the camera can see anything on.
    return wf_select(wf_lt(wf(0), depth), wf_max(exit, rays->enter), rays->exit);
}

INLINE wfloat rays_depth(const VolumeView *view, const Rays *rays, wfloat t) {
    const float *z = view->reversed_z, *w = view->w;
    return (dot_row(z, rays->origin) + z[3] + t * dot_row(z, rays->direction)) /
           (dot_row(w, rays->origin) + w[3] + t * dot_row(w, rays->direction));
}
