// A draw: some instances of a mesh, and how to draw them.
#pragma once

#include "mesh/mesh.h"
#include "shade/program.h"
#include "target/view.h"

#define MAX_STROKE_WIDTH 1024 // of lines and points, in pixels

typedef enum { CULL_NONE, CULL_BACK, CULL_FRONT } Cull;
typedef enum { BLEND_NONE, BLEND_OVER, BLEND_ADD, BLEND_SORTED } Blend;
typedef enum { DEPTH_LESS, DEPTH_LESS_EQUAL, DEPTH_ALWAYS } DepthTest;

// All that decides what becomes of a covered sample.
typedef struct {
    const Mesh *mesh;
    const Shader *shader;
    const Bindings *bindings;
    float depth_bias, slope_bias;
    Blend blend;
    DepthTest depth_test;
    bool depth_write, id_write, discards, is_biased;
} Style;

typedef struct {
    const Style *style;
    uint32_t style_index; // the first of the consecutive draws that share the style, and are shaded together
    Mat4 model;
    const float *instances; // column-major matrices that act before `model`; NULL for just one instance
    uint32_t instance_count;
    uint32_t id, id_step; // of the first instance, and what each further one adds
    const Plane *clip_planes;
    int clip_plane_count;
    Cull cull;
    bool wireframe;
    float line_width, point_size;
} Draw;

// `matrix` times that of an instance, if there are any.
static inline Mat4 times_instance(const Mat4 *matrix, const float *instances, uint32_t instance) {
    if (!instances)
        return *matrix;
    Mat4 local = mat4_from_floats(instances + (size_t)instance * 16);
    return mat4_mul(matrix, &local);
}

// Only its linear part counts, which is quicker than mat4_mirrors.
static inline bool model_mirrors(const Mat4 *model) {
    return vec3_dot(mat4_axis(model, 0), vec3_cross(mat4_axis(model, 1), mat4_axis(model, 2))) < 0;
}

// Draws to be rasterized in order, and everything that they share.
typedef struct {
    Surface *surface;
    const View *view;
    bool shades_samples; // and not just pixels
    const Draw *draws;
    size_t first, end; // those to be drawn, none of which is empty
    // Of the draws before `sorted_end`, those that can be sorted are in a sorted list, and in no other.
    bool is_sorted;
    size_t sorted_end;
    bool sorts_tints; // the shader of one of those has a tint
} DrawList;

// What is added takes part too, so that it is dimmed by what lies before it.
static inline bool can_be_sorted(const Style *style) {
    return style->depth_test != DEPTH_ALWAYS &&
           (style->blend == BLEND_SORTED || (style->blend == BLEND_ADD && !style->depth_write));
}

static inline bool style_tints(const Style *style) {
    return (style->blend == BLEND_SORTED || style->blend == BLEND_OVER) && shader_tints(style->shader);
}

static inline bool list_has(const DrawList *list, size_t draw) {
    return list->is_sorted == (draw < list->sorted_end && can_be_sorted(list->draws[draw].style));
}
