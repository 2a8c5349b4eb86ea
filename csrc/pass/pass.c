// A pass has up to four stages: the draws that go first, in their order; isosurfaces and slices; the sorted
// draws and the media, in depth order; and the draws that lie over all of that, in their order.
#include "pass/pass.h"

#include "math/transform.h"

// Boxes that touch may overlap by this share of a side.
#define OVERLAP 1e-6

static DrawList draw_list(const Pass *pass, size_t first, size_t end, bool is_sorted) {
    Target *target = pass->target;
    return (DrawList){&target->surface, &pass->view,      target->shades_samples, pass->draws, first, end,
                      is_sorted,        pass->sorted_end, pass->sorts_tints};
}

// Whether a face of the volume's box parts it from the mesh, with the eye on the volume's side.
static bool lies_behind(const Draw *mesh, const VolumeDraw *volume, const View *view) {
    Mat4 to_box;
    if (!mat4_inverse(&volume->model, &to_box))
        return true;
    Vec4 eye = mat4_mul_vec4(&to_box, view->eye);
    Extent bounds = extent_of(&mesh->style->mesh->bounds);
    to_box = mat4_mul(&to_box, &mesh->model);
    transform_box(&to_box, &bounds.min, &bounds.max);
    for (int axis = 0; axis < 3; axis++) {
        double side = vec3_at(grid_extent(volume->style.grid), axis), place = vec3_at(vec4_xyz(eye), axis);
        if ((vec3_at(bounds.max, axis) <= side * OVERLAP && place >= 0) ||
            (vec3_at(bounds.min, axis) >= side * (1 - OVERLAP) && place <= side * eye.w))
            return true;
    }
    return false;
}

static bool lies_behind_volumes(const Pass *pass, const Draw *mesh) {
    if (!pass->volumes || mesh->instances || mesh->style->shader->position ||
        mesh->style->depth_test == DEPTH_ALWAYS)
        return false;
    const VolumeDraw *volume = pass->volumes;
    while (volume && lies_behind(mesh, volume, &pass->view))
        volume = volume->next;
    return !volume;
}

// Where the last stage starts, or 0 if the pass has nothing to sort. Every opaque or sorted draw that tests
// depth comes before it, and so does an untested opaque one that is listed before a volume. The draws that
// come next are taken in too, as long as they can be sorted or lie behind every volume.
static size_t find_sorted_end(const Pass *pass) {
    size_t last_volume = 0, end = 0;
    for (const VolumeDraw *volume = pass->volumes; volume; volume = volume->next)
        last_volume = volume->place;
    bool sorts = pass->volumes != NULL;
    for (size_t k = 0; k < pass->draw_count; k++) {
        const Style *style = pass->draws[k].style;
        bool is_tested = style->depth_test != DEPTH_ALWAYS,
             is_sorted = style->blend == BLEND_SORTED && is_tested;
        if (is_sorted || (style->blend == BLEND_NONE && (is_tested || k < last_volume)))
            end = k + 1;
        sorts |= is_sorted;
    }
    while (sorts && end < pass->draw_count &&
           (can_be_sorted(pass->draws[end].style) || lies_behind_volumes(pass, &pass->draws[end])))
        end++;
    return sorts ? end : 0;
}

void pass_plan(Pass *pass) {
    pass->sorted_end = find_sorted_end(pass);
    bool writes_depth = false;
    pass->has_layers = pass->sorts_tints = pass->media.has_glow = false;
    for (size_t k = 0; k < pass->draw_count; k++) {
        const Style *style = pass->draws[k].style;
        bool is_sorted = k < pass->sorted_end && can_be_sorted(style);
        writes_depth |= style->depth_write;
        pass->has_layers |= is_sorted;
        pass->sorts_tints |= is_sorted && style_tints(style);
        pass->media.has_glow |= is_sorted && style->blend == BLEND_ADD;
    }
    for (const VolumeDraw *volume = pass->volumes; volume; volume = volume->next)
        writes_depth |= volume_is_surface(volume->style.mode);
    pass->depth.cleared = pass->clears ? pass->clear.rect : NO_RECT;
    pass->depth.written = writes_depth ? pass->view.drawn : NO_RECT;
    if (writes_depth)
        pass->depth.map = distance_map(&pass->view);
}

void pass_lay_out(Pass *pass, Layout *layout, int threads) {
    DrawList list = draw_list(pass, 0, pass->draw_count, false);
    workspace_lay_out(&pass->workspace, layout, &list, pass->has_layers, threads);
    if (pass->has_layers || pass->volumes)
        media_lay_out(&pass->media, layout, pass->volumes, threads);
}

static void draw_in_order(Pass *pass, size_t first, size_t end, const Clear *clear) {
    DrawList list = draw_list(pass, first, end, false);
    rasterize(&list, clear, &pass->workspace, target_tile_closed, pass->target);
}

static void composite(void *context, Canvas *canvas, int worker) {
    DISPATCH(composite_tile)(context, canvas, worker);
}

static bool starts_with_depth_order(const Pass *pass) {
    for (size_t k = 0; k < pass->sorted_end; k++)
        if (!can_be_sorted(pass->draws[k].style))
            return false;
    for (const VolumeDraw *volume = pass->volumes; volume; volume = volume->next)
        if (volume_is_surface(volume->style.mode))
            return false;
    return true;
}

static void draw_in_depth_order(Pass *pass, const Clear *clear) {
    const Target *target = pass->target;
    media_plan(&pass->media, target->image ? pass->volumes : NULL, &pass->view);
    bool shows = pass->has_layers && (target->image || target->surface.ids);
    DrawList list = draw_list(pass, 0, shows ? pass->sorted_end : 0, true);
    Compositing compositing = {composite, &pass->media, pass->media.pixels};
    rasterize_sorted(&list, clear, &compositing, &pass->workspace, target_tile_closed, pass->target);
}

void pass_run(Pass *pass) {
    const Clear *clear = pass->clears ? &pass->clear : NULL;
    Rect changed = clear ? clear->rect : pass->view.drawn;
    if (rect_is_empty(changed))
        return;
    target_begin(pass->target, &pass->depth);
    if (pass->has_layers || pass->volumes) {
        if (!starts_with_depth_order(pass)) {
            draw_in_order(pass, 0, pass->sorted_end, clear);
            volumes_draw_surfaces(pass->volumes, pass->target, &pass->view, &pass->workspace);
            clear = NULL;
        }
        draw_in_depth_order(pass, clear);
        clear = NULL;
    }
    if (clear || pass->sorted_end < pass->draw_count)
        draw_in_order(pass, pass->sorted_end, pass->draw_count, clear);
    target_end(pass->target, changed);
}
