// The order in which things that let light through are laid over each other.
#include "math/transform.h"
#include "pass/volumes.h"

// Boxes that touch may overlap by this share of a side.
#define OVERLAP 1e-6

// Whether a face of the volume's box parts it from another box, with the eye on the volume's side. The other
// can then hide none of it.
static bool is_beyond(const VolumeDraw *draw, Extent other, const Mat4 *model) {
    Mat4 to_box = mat4_mul(&draw->to_box, model);
    transform_box(&to_box, &other.min, &other.max);
    for (int axis = 0; axis < 3; axis++) {
        double side = vec3_at(grid_extent(draw->style.grid), axis), eye = vec3_at(vec4_xyz(draw->eye), axis);
        if ((vec3_at(other.max, axis) <= side * OVERLAP && eye >= 0) ||
            (vec3_at(other.min, axis) >= side * (1 - OVERLAP) && eye <= side * draw->eye.w))
            return true;
    }
    return false;
}

static bool is_behind(const VolumeDraw *back, const VolumeDraw *front) {
    bool back_cannot_hide = is_beyond(front, (Extent){.max = grid_extent(back->style.grid)}, &back->model);
    bool front_cannot_hide = is_beyond(back, (Extent){.max = grid_extent(front->style.grid)}, &front->model);
    return back_cannot_hide && !front_cannot_hide;
}

void volumes_insert(VolumeDraw **list, VolumeDraw *draw, const View *view) {
    if (!mat4_inverse(&draw->model, &draw->to_box))
        return;
    Vec4 eye = projection_eye(&view->camera);
    Vec3 center = mat4_transform_point(&draw->model, vec3_scale(grid_extent(draw->style.grid), 0.5));
    draw->eye = mat4_mul_vec4(&draw->to_box, eye);
    draw->is_waiting = false;
    draw->distance = draw->style.mode == VOLUME_ISO ? INFINITY
                     : eye.w == 0                   ? -vec3_dot(center, vec4_xyz(eye))
                                                    : vec3_length(vec3_sub(center, vec4_xyz(eye)));
    while (*list && (*list)->distance >= draw->distance)
        list = &(*list)->next;
    draw->next = *list;
    *list = draw;
}

// Newell's algorithm: centers mislead when sizes differ. One that waits for another never moves, so a cycle
// ends.
void volumes_sort(VolumeDraw **list) {
    while (*list) {
        VolumeDraw *first = *list, **link = &first->next;
        while (*link && (first->style.mode == VOLUME_ISO || (*link)->is_waiting || !is_behind(*link, first)))
            link = &(*link)->next;
        if (*link) {
            *list = *link;
            *link = (*list)->next;
            (*list)->next = first;
            first->is_waiting = true;
        } else {
            list = &first->next;
        }
    }
}

static bool is_behind_all(const Draw *mesh, const VolumeDraw *list) {
    if (mesh->instances || mesh->style->shader->position || mesh->style->depth_test == DEPTH_ALWAYS)
        return false;
    while (list && is_beyond(list, extent_of(&mesh->style->mesh->bounds), &mesh->model))
        list = list->next;
    return !list;
}

size_t volumes_place(const VolumeDraw *list, const Draw *meshes, size_t count) {
    size_t place = count;
    while (list && place > 0 && meshes[place - 1].style->blend != BLEND_NONE)
        place--;
    while (place < count && is_behind_all(&meshes[place], list))
        place++;
    return place;
}
