#include "pass/pass.h"

static DrawList draw_list(const Pass *pass, size_t first, size_t end) {
    return (DrawList){
        &pass->target->surface, &pass->view, pass->target->shades_samples, pass->draws, first, end};
}

static bool writes_depth(const Pass *pass) {
    for (size_t k = 0; k < pass->draw_count; k++)
        if (pass->draws[k].style->depth_write)
            return true;
    return pass->volumes != NULL;
}

void pass_lay_out(Pass *pass, Layout *layout, int threads) {
    DrawList list = draw_list(pass, 0, pass->draw_count);
    workspace_lay_out(&pass->workspace, layout, &list, threads);
}

void pass_plan(Pass *pass) {
    pass->depth.cleared = pass->clears ? pass->clear.rect : NO_RECT;
    pass->depth.written = writes_depth(pass) ? pass->view.drawn : NO_RECT;
    pass->depth.map = distance_map(&pass->view);
}

static void draw_meshes(Pass *pass, size_t first, size_t end, const Clear *clear) {
    DrawList list = draw_list(pass, first, end);
    rasterize(&list, clear, &pass->workspace, target_tile_closed, pass->target);
}

void pass_run(Pass *pass) {
    volumes_sort(&pass->volumes);
    size_t before_volumes = volumes_place(pass->volumes, pass->draws, pass->draw_count);
    target_begin(pass->target, &pass->depth);
    draw_meshes(pass, 0, before_volumes, pass->clears ? &pass->clear : NULL);
    volumes_draw(pass->volumes, pass->target, &pass->view, &pass->workspace);
    if (before_volumes < pass->draw_count)
        draw_meshes(pass, before_volumes, pass->draw_count, NULL);
    target_end(pass->target, pass->clears ? pass->clear.rect : pass->view.drawn);
}
