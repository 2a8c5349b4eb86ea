// A pass's memory, and its strips.
#include "occlusion/render.h"

#include "base/parallel.h"

#include <string.h>

#define STRIP_TRIANGLES (1 << 19) // a pass gets a strip for each so many
#define MAX_STRIPS 8
#define SLAB_DEPTH 0.25 // as a share of its distance; in a parallel view, of a quarter of the width

void occluders_lay_out(OccluderPass *pass, Layout *layout, int threads) {
    size_t largest = 0, bake_words = 0, across = (size_t)pass->occlusion->width / TILE_WIDTH;
    double triangles = 0;
    for (const OccluderDraw *draw = pass->draws; draw < pass->draws + pass->draw_count; draw++) {
        const Mesh *mesh = draw->occluder->mesh;
        largest = MAX(largest, mesh->primitive_count);
        triangles += (double)draw->instance_count * mesh->primitive_count;
        if (occluder_is_stale(draw->occluder))
            bake_words = MAX(bake_words, occluder_scratch_words(mesh));
    }
    pass->strip_count = (int)CLAMP(triangles / STRIP_TRIANGLES, 1, (double)MIN(MAX_STRIPS, across));
    pass->worker_count = MIN(threads, pass->strip_count);
    pass->word_count = (largest + BATCH_TRIANGLES) / WORD_TRIANGLES + 2;
    pass->workers = LAYOUT_ARRAY(layout, OccluderScratch, (size_t)pass->worker_count);

    // Baking comes before drawing, so it borrows the memory that holds nothing until then.
    Layout borrowed = *layout;
    pass->bake_scratch = LAYOUT_ARRAY(&borrowed, uint32_t, bake_words);
    for (int k = 0; k < pass->worker_count; k++) {
        OccluderScratch scratch = {.occlusion = pass->occlusion};
        scratch.slabs = LAYOUT_ARRAY(layout, Slab, MAX_SLABS);
        scratch.sorted_slabs = LAYOUT_ARRAY(layout, Slab, MAX_SLABS);
        scratch.batches = LAYOUT_ARRAY(layout, uint32_t, largest / BATCH_TRIANGLES + 1);
        scratch.drawn = LAYOUT_ARRAY(layout, uint32_t, pass->word_count);
        for (int field = 0; field < EDGE_FIELDS; field++) {
            scratch.edges.fields[field] = LAYOUT_ARRAY(layout, float, MAX_OUTLINE_EDGES);
            scratch.split.fields[field] = LAYOUT_ARRAY(layout, float, MAX_OUTLINE_EDGES);
        }
        scratch.list = LAYOUT_ARRAY(layout, uint32_t, 2 * MAX_OUTLINE_EDGES);
        scratch.slopes = LAYOUT_ARRAY(layout, float, MAX_OUTLINE_EDGES);
        scratch.is_silhouette = LAYOUT_ARRAY(layout, uint32_t, MAX_OUTLINE_EDGES);
        scratch.band = LAYOUT_ARRAY(layout, uint32_t, across * (WINDING_BITS + 1) * MAX_LANES);
        if (pass->workers)
            pass->workers[k] = scratch;
    }
    layout->size = MAX(layout->size, borrowed.size);
}

static void render_strip(void *context, size_t strip, int worker) {
    const OccluderPass *pass = context;
    OccluderScratch scratch = pass->workers[worker];
    int across = pass->occlusion->width / TILE_WIDTH;
    scratch.strip =
        (Rect){across * (int)strip / pass->strip_count * TILE_WIDTH, 0,
               across * ((int)strip + 1) / pass->strip_count * TILE_WIDTH, pass->occlusion->height};
    memset(scratch.drawn, 0, pass->word_count * sizeof(uint32_t));
    memset(scratch.band, 0, (size_t)across * (WINDING_BITS + 1) * MAX_LANES * sizeof(uint32_t));
    DISPATCH(render_occluder_strip)(pass, &scratch);
}

static Vec2 slab_depth(const Occlusion *occlusion) {
    const Mat4 *rows = &occlusion->to_screen;
    Vec3 x = vec4_xyz(mat4_row(rows, SCREEN_X)), z = vec4_xyz(mat4_row(rows, SCREEN_Z)),
         w = vec4_xyz(mat4_row(rows, SCREEN_W));
    if (vec3_is_zero(w))
        return (Vec2){0, SLAB_DEPTH / 4 * occlusion->width * vec3_length(z) / vec3_length(x)};
    return (Vec2){SLAB_DEPTH, SLAB_DEPTH * fabs(vec3_dot(z, w)) / vec3_dot(w, w)};
}

void occluders_render(OccluderPass *pass) {
    occlusion_set_camera(pass->occlusion, pass->camera);
    pass->slab_depth = slab_depth(pass->occlusion);
    if (pass->camera->is_oblique)
        pass->planes[pass->plane_count++] = pass->camera->far_plane;
    for (const OccluderDraw *draw = pass->draws; draw < pass->draws + pass->draw_count; draw++)
        if (occluder_is_stale(draw->occluder))
            occluder_bake(draw->occluder, pass->bake_scratch);
    parallel_for((size_t)pass->strip_count, pass->worker_count, render_strip, pass);
}
