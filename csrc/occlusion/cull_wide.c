// Tests spheres and boxes against the buffer: first by their centers, which settles most that show, then by
// their rectangles, which settles most that do not, and only then by their hulls.
#include "cull/bounds_wide.h"
#include "occlusion/depth_wide.h"

// A shape grows by this share of its coordinates, so that it still holds an object whose matrix was rounded,
// and by this share of its size, which covers footprints_of.
#define PLACE_ERROR 0x1p-22f
#define SIZE_ERROR 0x1p-20f

#define CUBE_IN_SPHERE 0.57f // just under 1 / sqrt(3): such a cube lies inside a sphere of radius 1

INLINE void add_plane(Hull *hull, Vec4 plane) {
    plane = vec4_scale(plane, 1 / vec3_sum_of_sizes(vec4_xyz(plane)));
    hull->planes[hull->count].x = (float)plane.x, hull->planes[hull->count].y = (float)plane.y;
    hull->planes[hull->count].z = (float)plane.z * (1 - DEPTH_SLACK),
    hull->planes[hull->count].w = (float)plane.w;
    hull->count += fabs(plane.w) < 1e30;
}

// Its front faces, and the edges that they share with back faces.
static void hull_of_box(const Occlusion *occlusion, Vec3 center, Vec3 half, Hull *hull) {
    Vec4 faces[6], w = mat4_row(&occlusion->to_world, 3);
    unsigned backs = 0;
    UNROLL for (int k = 0; k < 3; k++) {
        Vec4 offset = vec4_sub(mat4_row(&occlusion->to_world, k), vec4_scale(w, vec3_at(center, k)));
        Vec4 reach = vec4_scale(w, vec3_at(half, k));
        faces[2 * k] = vec4_add(reach, offset), faces[2 * k + 1] = vec4_sub(reach, offset);
        backs |= (unsigned)(faces[2 * k].z > 0) << 2 * k | (unsigned)(faces[2 * k + 1].z > 0) << (2 * k + 1);
    }
    for (unsigned fronts = ~backs & 63; fronts; fronts &= fronts - 1) {
        Vec4 front = faces[__builtin_ctz(fronts)];
        add_plane(hull, front);
        for (unsigned others = backs & ~(3u << (__builtin_ctz(fronts) & ~1)); others; others &= others - 1) {
            Vec4 back = faces[__builtin_ctz(others)];
            add_plane(hull, vec4_sub(vec4_scale(front, back.z), vec4_scale(back, front.z)));
        }
    }
}

// Adds the two planes `direction` = t that touch the sphere, where that is a mix of column, row and depth.
INLINE void add_tangents(Hull *hull, const Mat4 *to_screen, Vec3 direction, Vec3 center, double radius) {
    Vec4 row = mat4_row_times(vec4_from(direction, 0), to_screen), w = mat4_row(to_screen, SCREEN_W);
    Vec3 forward = vec4_xyz(w);
    double distance = vec4_dot(w, vec4_from(center, 1)), square = radius * radius;
    double clearance = distance * distance - square * vec3_dot(forward, forward);
    if (!(clearance > distance * distance * 1e-6))
        return;
    double middle = vec4_dot(row, vec4_from(center, 1)) / distance;
    Vec3 normal = vec3_sub(vec4_xyz(row), vec3_scale(forward, middle));
    double lean = square * vec3_dot(normal, forward);
    double reach = sqrt(lean * lean + clearance * square * vec3_dot(normal, normal));
    add_plane(hull, vec4_from(vec3_scale(direction, -1), middle - (lean - reach) / clearance));
    if (direction.z == 0)
        add_plane(hull, vec4_from(direction, (lean + reach) / clearance - middle));
}

static void hull_of_sphere(const Occlusion *occlusion, Vec3 center, double radius, Hull *hull) {
    static const Vec3 DIRECTIONS[] = {{0, 0, 1}, {1, 0, 0},  {5, 2, 0},  {1, 1, 0}, {2, 5, 0},
                                      {0, 1, 0}, {2, -5, 0}, {1, -1, 0}, {5, -2, 0}};
    for (size_t k = 0; k < COUNT_OF(DIRECTIONS); k++)
        add_tangents(hull, &occlusion->to_screen, DIRECTIONS[k], center, radius);
}

INLINE void boxes_around(BoundsShape shape, const wfloat numbers[BOXES], wfloat center[3], wfloat half[3]) {
    wfloat size = wf(0);
    UNROLL for (int k = 0; k < 3; k++) {
        center[k] = shape == SPHERES ? numbers[k] : numbers[k] / 2 + numbers[3 + k] / 2;
        half[k] = shape == SPHERES ? numbers[3] : numbers[3 + k] / 2 - numbers[k] / 2;
        size += half[k];
    }
    UNROLL for (int k = 0; k < 3; k++) {
        half[k] += wf_abs(center[k]) * PLACE_ERROR + size * SIZE_ERROR;
    }
}

// Whether the front of a shape shows at the pixel of its center. A step along the third column of `to_world`
// changes only the depth.
INLINE wmask centers_show(const Occlusion *occlusion, const wfloat clip[4], const wfloat center[3],
                          const wfloat half[3], BoundsShape shape) {
    const double(*to_world)[4] = occlusion->to_world.m;
    wfloat step = wf(INFINITY), inverse_w = 1 / clip[SCREEN_W];
    UNROLL for (int k = 0; k < 3; k++) {
        Vec4 toward_eye = {-to_world[3][SCREEN_Z], 0, 0, to_world[k][SCREEN_Z]};
        step =
            wf_min(half[k] / wf_abs(apply_row(toward_eye, (const wfloat[]){center[k], wf(0), wf(0)})), step);
    }
    const wfloat point[3] = {clip[SCREEN_X] * inverse_w, clip[SCREEN_Y] * inverse_w,
                             (clip[SCREEN_Z] + step * (shape == SPHERES ? CUBE_IN_SPHERE : 1)) * inverse_w};
    wmask is_in_view = wf_le(wf(0), point[0]) & wf_lt(point[0], wf((float)occlusion->width)) &
                       wf_le(wf(0), point[1]) & wf_lt(point[1], wf((float)occlusion->height)) &
                       wf_le(point[2], wf(1));
    wint x = wf_truncate(wf_select(is_in_view, point[0], wf(0))),
         y = wf_truncate(wf_select(is_in_view, point[1], wf(0)));
    wint index = subtile_index(occlusion, x, y);
    wmask is_in_mask = has_bit(wi_gather(occlusion->tiles->layers[LAYERS - 1].mask, index), pixel_bit(x, y));
    return is_in_view & wf_le(wf_gather(occlusion->tiles->far, index), point[2]) &
           (mask_not(is_in_mask) | wf_le(wf_gather(occlusion->tiles->layers[0].depth, index), point[2]));
}

static bool hull_is_hidden(const Occlusion *occlusion, BoundsShape shape, const Footprints *footprints,
                           const wfloat center[3], const wfloat half[3], int lane) {
    Vec3 middle = {center[0][lane], center[1][lane], center[2][lane]};
    Vec3 reach = {half[0][lane], half[1][lane], half[2][lane]};
    Hull hull;
    hull.count = 0;
    if (shape == BOXES)
        hull_of_box(occlusion, middle, reach, &hull);
    else
        hull_of_sphere(occlusion, middle,
                       2 * MAX(MAX(reach.x, reach.y), reach.z) - MIN(MIN(reach.x, reach.y), reach.z), &hull);
    return is_hidden(occlusion, footprint_rect(footprints, lane), footprints->nearest[lane], &hull);
}

size_t WIDE(occlusion_cull_range)(const void *job, size_t first, size_t end, uint32_t *kept) {
    const OcclusionQuery *query = job;
    const Occlusion *occlusion = query->occlusion;
    BoundsShape shape = query->bounds->shape;
    size_t count = 0;
    for (size_t at = first; at < end; at += LANES) {
        unsigned shown = first_lanes(end - at);
        wfloat numbers[BOXES], center[3], half[3];
        wint items = gather_items(query->bounds, shape, query->items + at, end - at, numbers);
        boxes_around(shape, numbers, center, half);
        ClipBoxes boxes;
        UNROLL for (int k = 0; k < 4; k++) {
            boxes.parts[0][k] = apply_row(mat4_row(&occlusion->to_screen, k), center);
            UNROLL for (int axis = 0; axis < 3; axis++) {
                boxes.parts[axis + 1][k] = half[axis] * (float)occlusion->to_screen.m[k][axis];
            }
        }
        Footprints seen = footprints_of(&boxes, (Rect){0, 0, occlusion->width, occlusion->height});
        wmask shows = centers_show(occlusion, boxes.parts[0], center, half, shape);
        for (unsigned left = shown & mask_bits(wf_lt(seen.nearest, wf(1)) & mask_not(shows)); left;
             left &= left - 1) {
            int lane = __builtin_ctz(left);
            Rect pixels = footprint_rect(&seen, lane);
            if (rect_is_empty(pixels) || is_hidden(occlusion, pixels, seen.nearest[lane], NULL) ||
                hull_is_hidden(occlusion, shape, &seen, center, half, lane))
                shown ^= 1u << lane;
        }
        count += (size_t)wi_append(kept + count, items, shown);
    }
    return count;
}
