// Chooses between the tree and the mesh's clusters, and shares many rays among threads.
#include "mesh/picker.h"

#include "base/parallel.h"

#include <float.h>

#define TESTS_PER_BUILD 8 // sorting a triangle into the tree takes about as long as this many tests of it
#define TESTS_PER_RAY 32  // and a ray through a tight tree as long as this many
#define RAYS_PER_TASK 256

void picker_lay_out(MeshPicker *picker, Layout *layout, const Mesh *mesh) {
    size_t count = mesh->primitive_count;
    *picker = (MeshPicker){.mesh = mesh};
    picker->tree.nodes = LAYOUT_ARRAY(layout, float, (count + MAX_LANES) * TREE_WORDS);
    picker->tree.leaves = LAYOUT_ARRAY(layout, float, count *TREE_WORDS);
}

// Catches up with the mesh before `ray_count` rays. Returns whether they are to go through the tree.
static bool prepare_tree(MeshPicker *picker, size_t ray_count) {
    const Mesh *mesh = picker->mesh;
    TriangleTree *tree = &picker->tree;
    if (picker->corners_version != mesh->corners_version)
        picker->has_tree = false, picker->wasted_tests = 0;
    if (picker->has_tree && picker->shape_version != mesh->shape_version)
        DISPATCH(triangle_tree_refit)(tree, mesh);
    picker->shape_version = mesh->shape_version, picker->corners_version = mesh->corners_version;
    if (picker->has_tree && tree->area > 2 * tree->built_area) {
        double tests = fmin(TESTS_PER_RAY * tree->area / tree->built_area, mesh->primitive_count);
        picker->wasted_tests += ray_count * (size_t)tests;
    }
    size_t build_tests = TESTS_PER_BUILD * (size_t)mesh->primitive_count;
    if (picker->wasted_tests >= build_tests || (!picker->has_tree && ray_count > TESTS_PER_BUILD)) {
        DISPATCH(triangle_tree_build)(tree, mesh);
        picker->has_tree = true, picker->wasted_tests = 0;
    }
    return picker->has_tree;
}

static bool hit_triangle(const Mesh *mesh, const ShearedRay *ray, uint32_t triangle, double *t,
                         Vec3 *weights) {
    Vec3 corners[3];
    for (int k = 0; k < 3; k++)
        corners[k] = mesh_position(mesh, mesh->corners[k][triangle - 1]);
    return ray_triangle(ray, corners[0], corners[1], corners[2], t, weights);
}

// The box is padded, so that rounding cannot hide a triangle that touches its side.
static bool may_hit(const MeshBounds *bounds, Ray ray, RaySpan range) {
    Extent box = extent_of(bounds);
    Vec3 sizes = vec3_add(vec3_abs(ray.origin), vec3_add(vec3_abs(box.min), vec3_abs(box.max)));
    double pad = 0x1p-30 * (sizes.x + sizes.y + sizes.z);
    return !isfinite(pad) || ray_box(ray, vec3_sub(box.min, (Vec3){pad, pad, pad}),
                                     vec3_add(box.max, (Vec3){pad, pad, pad}), &range);
}

static MeshHit cast_through_clusters(MeshPicker *picker, Ray ray, double t_min) {
    const Mesh *mesh = picker->mesh;
    ShearedRay sheared = ray_shear(ray);
    MeshHit hit = {0, INFINITY};
    for (uint32_t first = 0; first < mesh->primitive_count; first += CLUSTER_SIZE) {
        uint32_t last = may_hit(&mesh->clusters[first / CLUSTER_SIZE], ray, (RaySpan){t_min, hit.t})
                            ? MIN(first + CLUSTER_SIZE, mesh->primitive_count)
                            : first;
        picker->wasted_tests += 1 + last - first;
        for (uint32_t triangle = first + 1; triangle <= last; triangle++) {
            double t = 0;
            if (hit_triangle(mesh, &sheared, triangle, &t, &(Vec3){0}))
                keep_nearer_hit(&hit, triangle, t, t_min);
        }
    }
    return hit;
}

MeshHit picker_cast(MeshPicker *picker, Ray ray, double t_min, Vec3 *weights) {
    MeshHit hit;
    if (prepare_tree(picker, 1))
        DISPATCH(triangle_tree_cast)(&picker->tree, &ray, 1, t_min, &hit);
    else
        hit = cast_through_clusters(picker, ray, t_min);
    ShearedRay sheared = ray_shear(ray);
    if (hit.triangle)
        hit_triangle(picker->mesh, &sheared, hit.triangle, &hit.t, weights);
    return hit;
}

typedef struct {
    MeshPicker *picker;
    const void *rays;
    bool are_doubles;
    size_t count;
    float *t;
    uint32_t *triangles;
} CastJob;

static Ray ray_of(const CastJob *job, size_t index) {
    double v[6];
    UNROLL for (size_t k = 0; k < 6; k++) {
        v[k] = job->are_doubles ? ((const double *)job->rays)[6 * index + k]
                                : ((const float *)job->rays)[6 * index + k];
    }
    return (Ray){{v[0], v[1], v[2]}, {v[3], v[4], v[5]}};
}

static void cast_task(void *context, size_t task, int worker) {
    (void)worker;
    const CastJob *job = context;
    Ray rays[RAYS_PER_TASK];
    MeshHit hits[RAYS_PER_TASK];
    size_t places[RAYS_PER_TASK] = {0}, count = 0;
    for (size_t i = task * RAYS_PER_TASK; i < MIN((task + 1) * RAYS_PER_TASK, job->count); i++) {
        Ray ray = rays[count] = ray_of(job, i);
        job->t[i] = INFINITY, job->triangles[i] = 0;
        places[count] = i;
        count += vec3_is_finite(ray.origin) && vec3_is_finite(ray.direction) &&
                 vec3_sum_of_sizes(ray.direction) > 0;
    }
    if (job->picker->has_tree && count > 0) {
        DISPATCH(triangle_tree_cast)(&job->picker->tree, rays, count, 0, hits);
    } else {
        for (size_t k = 0; k < count; k++)
            hits[k] = cast_through_clusters(job->picker, rays[k], 0);
    }
    for (size_t k = 0; k < count; k++) {
        if (hits[k].triangle) {
            job->t[places[k]] = (float)MIN(hits[k].t, FLT_MAX);
            job->triangles[places[k]] = hits[k].triangle;
        }
    }
}

void picker_cast_many(MeshPicker *picker, const void *rays, bool are_doubles, size_t count, float *t,
                      uint32_t *triangles) {
    prepare_tree(picker, count);
    size_t tasks = divide_up(count, RAYS_PER_TASK);
    parallel_for(tasks, tasks > 2 ? parallel_threads() : 1, cast_task,
                 &(CastJob){picker, rays, are_doubles, count, t, triangles});
}
