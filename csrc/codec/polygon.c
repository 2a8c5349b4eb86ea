// Fans for convex polygons, and ear clipping (Meisters, "Polygons have ears") for the rest.
#include "codec/polygon.h"

#include <math.h>

typedef struct {
    double x, y;
    uint32_t previous, next;
    bool is_blocked; // known to be no ear, until a neighbor is cut off
} Corner;

// Positive if a, b, c run counter-clockwise.
static double turn(const Corner *a, const Corner *b, const Corner *c) {
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static bool coincide(const Corner *a, const Corner *b) {
    return a->x == b->x && a->y == b->y;
}

// Drops the axis nearest to the polygon's normal, and orders the others so that it runs counter-clockwise.
static void flatten(const double *positions, const uint32_t *indices, uint32_t size, Corner *ring) {
    const double *origin = positions + 3 * (size_t)(indices[0] - 1);
    double normal[3] = {0}, last[3] = {0};
    for (uint32_t i = 1; i < size; i++) {
        const double *position = positions + 3 * (size_t)(indices[i] - 1);
        double point[3] = {position[0] - origin[0], position[1] - origin[1], position[2] - origin[2]};
        UNROLL for (int k = 0; k < 3; k++) {
            normal[k] += last[(k + 1) % 3] * point[(k + 2) % 3] - last[(k + 2) % 3] * point[(k + 1) % 3];
        }
        UNROLL for (int k = 0; k < 3; k++) {
            last[k] = point[k];
        }
    }
    int axis = fabs(normal[0]) > fabs(normal[1]) ? 0 : 1;
    axis = fabs(normal[axis]) > fabs(normal[2]) ? axis : 2;
    int x = (axis + (normal[axis] < 0 ? 2 : 1)) % 3, y = 3 - axis - x;
    for (uint32_t i = 0; i < size; i++) {
        const double *position = positions + 3 * (size_t)(indices[i] - 1);
        ring[i] = (Corner){position[x] - origin[x], position[y] - origin[y], (i ? i : size) - 1,
                           i + 1 < size ? i + 1 : 0, false};
    }
}

// True of every convex polygon, and of any other that its first corner sees the whole of.
static bool is_fan(const Corner *ring, uint32_t size) {
    for (uint32_t i = 2; i < size; i++) {
        if (turn(&ring[0], &ring[i - 1], &ring[i]) < 0)
            return false;
    }
    return true;
}

// Corners at the same place as the ear's own do not block it: that is how a polygon reaches a hole.
static bool is_ear(const Corner *ring, const Corner *b) {
    const Corner *a = &ring[b->previous], *c = &ring[b->next];
    if (coincide(a, b) || coincide(b, c))
        return true;
    if (turn(a, b, c) <= 0)
        return false;
    for (const Corner *p = &ring[c->next]; p != a; p = &ring[p->next]) {
        if (turn(c, a, p) >= 0 && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && !coincide(p, a) &&
            !coincide(p, b) && !coincide(p, c))
            return false;
    }
    return true;
}

// A polygon that crosses itself may have no ear. Then the corner that covers least is cut.
static uint32_t find_ear(Corner *ring, uint32_t start, uint32_t size) {
    uint32_t at = start, flattest = start;
    double least = INFINITY;
    for (uint32_t tried = 0; tried < size; tried++, at = ring[at].next) {
        if (!ring[at].is_blocked && is_ear(ring, &ring[at]))
            return at;
        ring[at].is_blocked = true;
        double area = fabs(turn(&ring[ring[at].previous], &ring[at], &ring[ring[at].next]));
        if (area < least) {
            least = area;
            flattest = at;
        }
    }
    return flattest;
}

static void clip_ears(Corner *ring, const uint32_t *indices, uint32_t size, uint32_t *out) {
    for (uint32_t at = 1; size >= 3; size--) {
        uint32_t ear = find_ear(ring, at, size), previous = ring[ear].previous, next = ring[ear].next;
        *out++ = indices[previous];
        *out++ = indices[ear];
        *out++ = indices[next];
        ring[previous].next = next;
        ring[next].previous = previous;
        ring[previous].is_blocked = ring[next].is_blocked = false;
        at = ring[next].next; // skipping a corner avoids a fan of slivers
    }
}

bool triangulate(Memory *memory, const Polygons *polygons, Buffer *triangles) {
    size_t total = 0, largest = 0;
    for (size_t i = 0; i < polygons->count; i++) {
        total += MAX(polygons->sizes[i], 2) - 2;
        largest = MAX(largest, polygons->sizes[i]);
    }
    uint32_t *out = BUFFER_ADD(memory, triangles, uint32_t, 3 * total);
    Corner *ring = allocate_array(memory, largest, sizeof(Corner));

    const uint32_t *indices = polygons->corners;
    for (size_t i = 0; i < polygons->count; indices += polygons->sizes[i++]) {
        uint32_t size = polygons->sizes[i];
        if (size > 3)
            flatten(polygons->positions, indices, size, ring);
        if (size <= 3 || is_fan(ring, size)) {
            for (uint32_t k = 2; k < size; k++) {
                *out++ = indices[0];
                *out++ = indices[k - 1];
                *out++ = indices[k];
            }
        } else if (size <= MAX_CONCAVE_CORNERS) {
            clip_ears(ring, indices, size, out);
            out += 3 * (size_t)(size - 2);
        } else {
            return fail(memory, "a concave polygon of %u corners is over the limit of %d", size,
                        MAX_CONCAVE_CORNERS);
        }
    }
    return true;
}
