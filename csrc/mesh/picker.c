#include "mesh/picker.h"

// Sorting a triangle into the tree takes about as long as this many tests of it.
#define TESTS_PER_BUILD 8

void picker_lay_out(MeshPicker *picker, Layout *layout, const Mesh *mesh) {
    *picker = (MeshPicker){
        .mesh = mesh, .boxes.bounds = {BOXES, mesh->primitive_count, NULL}, .bvh.set = &picker->boxes};
    bounds_set_layout(&picker->boxes, layout);
    bvh_layout(&picker->bvh, layout);
}

void picker_note_change(MeshPicker *picker, bool of_corners) {
    picker->has_moved = true;
    if (of_corners) {
        picker->has_tree = false;
        picker->tests = 0;
    }
}

typedef struct {
    const Mesh *mesh;
    ShearedRay ray;
    Vec3 weights; // of the latest hit
} Cast;

static double hit_triangle(void *context, uint32_t triangle) {
    Cast *cast = context;
    Vec3 corners[3];
    for (int k = 0; k < 3; k++)
        corners[k] = mesh_position(cast->mesh, cast->mesh->corners[k][triangle - 1]);
    double t = 0;
    return ray_triangle(&cast->ray, corners[0], corners[1], corners[2], &t, &cast->weights) ? t : NAN;
}

// The box is padded, so that rounding cannot hide a triangle that touches its side.
static bool may_hit(const MeshBounds *bounds, Ray ray, RaySpan range) {
    Extent box = extent_of(bounds);
    Vec3 sizes = vec3_add(vec3_abs(ray.origin), vec3_add(vec3_abs(box.min), vec3_abs(box.max)));
    double pad = 0x1p-30 * (sizes.x + sizes.y + sizes.z);
    return !isfinite(pad) || ray_box(ray, vec3_sub(box.min, (Vec3){pad, pad, pad}),
                                     vec3_add(box.max, (Vec3){pad, pad, pad}), &range);
}

static MeshHit cast_through_clusters(MeshPicker *picker, Cast *cast, Ray ray, RaySpan range) {
    const Mesh *mesh = picker->mesh;
    MeshHit hit = {0};
    for (uint32_t first = 0; first < mesh->primitive_count; first += CLUSTER_SIZE) {
        uint32_t last = may_hit(&mesh->clusters[first / CLUSTER_SIZE], ray, range)
                            ? MIN(first + CLUSTER_SIZE, mesh->primitive_count)
                            : first;
        picker->tests += 1 + last - first;
        for (uint32_t triangle = first + 1; triangle <= last; triangle++) {
            double t = hit_triangle(cast, triangle);
            if (t >= range.enter && t < range.exit) {
                hit.triangle = triangle;
                hit.t = range.exit = t;
            }
        }
    }
    return hit;
}

static MeshHit cast_through_tree(MeshPicker *picker, Cast *cast, Ray ray, RaySpan range) {
    if (picker->has_moved || !picker->has_tree) {
        DISPATCH(mesh_triangle_boxes)(picker->mesh, &picker->boxes.bounds);
        bounds_note_all_changed(&picker->boxes);
    }
    if (picker->has_tree)
        bvh_refit(&picker->bvh);
    else
        bvh_build(&picker->bvh);
    picker->has_tree = true;
    picker->has_moved = false;
    MeshHit hit = {0};
    hit.triangle = DISPATCH(bvh_raycast)(&picker->bvh, ray, range, hit_triangle, cast, &hit.t);
    return hit;
}

MeshHit picker_raycast(MeshPicker *picker, Ray ray, RaySpan range) {
    Cast cast = {picker->mesh, ray_shear(ray), {0, 0, 0}};
    bool tree_pays = picker->tests >= TESTS_PER_BUILD * (size_t)picker->mesh->primitive_count;
    MeshHit hit = (tree_pays ? cast_through_tree : cast_through_clusters)(picker, &cast, ray, range);
    if (hit.triangle)
        hit_triangle(&cast, hit.triangle);
    hit.weights = cast.weights;
    return hit;
}
