#include "raster/clipper.h"

#include <math.h>
#include <string.h>

#define NEW_CORNER (-1)

// All that is linear along an edge: the four rows' values, then these.
enum { POSITION = 4, WEIGHTS = POSITION + 3, VALUE_COUNT = WEIGHTS + 3 };

typedef struct {
    double values[VALUE_COUNT];
    int source; // or NEW_CORNER
} Vertex;

typedef struct {
    Vertex vertices[MAX_CLIPPED_CORNERS];
    int count;
} Polygon;

// A plane of the placement, or if that is NULL, a side of the guard band.
typedef struct {
    const Plane *plane;
    int axis;
    double limit;
} Boundary;

static double distance(Boundary boundary, const Vertex *vertex) {
    const double *v = vertex->values;
    if (!boundary.plane) {
        double beyond = v[boundary.axis] - boundary.limit * v[ROW_W];
        return boundary.limit < 0 ? beyond : -beyond;
    }
    Plane plane = *boundary.plane;
    double x = plane.x * v[POSITION], y = plane.y * v[POSITION + 1], z = plane.z * v[POSITION + 2];
    double sum = x + y + z + plane.w;
    return fabs(sum) <= TOUCHING * (fabs(x) + fabs(y) + fabs(z) + fabs(plane.w)) ? 0 : sum;
}

// Starts from the nearer end, which keeps the precision when the other is vastly far.
static Vertex crossing(Boundary boundary, const Vertex *inside, double depth, const Vertex *outside,
                       double excess) {
    const Vertex *from = depth <= excess ? inside : outside, *to = depth <= excess ? outside : inside;
    double share = MIN(depth, excess) / (depth + excess);
    Vertex vertex = {.source = NEW_CORNER};
    for (int k = 0; k < VALUE_COUNT; k++)
        vertex.values[k] = from->values[k] + share * (to->values[k] - from->values[k]);
    if (!boundary.plane)
        vertex.values[boundary.axis] = boundary.limit * vertex.values[ROW_W];
    return vertex;
}

// Rounding can make a sliver cross a plane more than twice, so the room is checked.
static void append(Polygon *polygon, Vertex vertex) {
    if (polygon->count < MAX_CLIPPED_CORNERS)
        polygon->vertices[polygon->count++] = vertex;
}

// Returns the polygon that holds the result: `in` if the boundary keeps all of it, otherwise `out`.
static Polygon *cut(Boundary boundary, Polygon *in, Polygon *out, bool closed) {
    double distances[MAX_CLIPPED_CORNERS];
    bool keeps_all = true;
    for (int k = 0; k < in->count; k++) {
        distances[k] = distance(boundary, &in->vertices[k]);
        keeps_all &= distances[k] >= 0;
    }
    if (keeps_all)
        return in;
    out->count = 0;
    for (int k = 0; k < in->count; k++) {
        int next = (k + 1) % in->count;
        if (distances[k] >= 0)
            append(out, in->vertices[k]);
        int inside = distances[k] > 0 ? k : next, outside = distances[k] > 0 ? next : k;
        if (distances[inside] > 0 && distances[outside] < 0 && (closed || next > 0))
            append(out, crossing(boundary, &in->vertices[inside], distances[inside], &in->vertices[outside],
                                 -distances[outside]));
    }
    return out;
}

static bool start_vertex(const Placement *placement, const SourceCorner source[3], int corner,
                         Vertex *vertex) {
    const float *p = source[corner].position;
    *vertex = (Vertex){.values = {[POSITION] = p[0], p[1], p[2]}, .source = corner};
    vertex->values[WEIGHTS + corner] = 1;
    bool finite = true;
    for (int k = 0; k < 4; k++) {
        vertex->values[k] = vec4_dot(placement->rows[k], (Vec4){p[0], p[1], p[2], 1});
        finite &= isfinite(vertex->values[k]) != 0;
    }
    return finite;
}

// NaN becomes `low`.
static double within(double value, double low, double high) {
    return value > low ? MIN(value, high) : low;
}

static bool finish_vertex(const Vertex *vertex, const SourceCorner source[3], ClippedCorner *corner) {
    const double *v = vertex->values;
    corner->position = (Vec3){v[POSITION], v[POSITION + 1], v[POSITION + 2]};
    memcpy(corner->weights, v + WEIGHTS, sizeof corner->weights);
    if (vertex->source != NEW_CORNER && source[vertex->source].has_screen) {
        corner->screen = source[vertex->source].screen;
        return true;
    }
    corner->screen =
        (ScreenPoint){(int32_t)lrint(within(v[ROW_X] / v[ROW_W], GUARD_LOW, GUARD_HIGH)),
                      (int32_t)lrint(within(v[ROW_Y] / v[ROW_W], GUARD_LOW, GUARD_HIGH)),
                      (float)within(v[ROW_Z] / v[ROW_W], 0, 1), (float)within(1 / v[ROW_W], 1e-36, 1e36)};
    return v[ROW_W] > 0;
}

int clip_primitive(const Placement *placement, const SourceCorner source[3], const int *chosen, int count,
                   ClippedCorner clipped[MAX_CLIPPED_CORNERS]) {
    static const Boundary GUARD[4] = {{NULL, ROW_X, GUARD_LOW},
                                      {NULL, ROW_X, GUARD_HIGH},
                                      {NULL, ROW_Y, GUARD_LOW},
                                      {NULL, ROW_Y, GUARD_HIGH}};
    Polygon buffers[2], *polygon = &buffers[0];
    polygon->count = count;
    for (int k = 0; k < count; k++)
        if (!start_vertex(placement, source, chosen[k], &polygon->vertices[k]))
            return 0;
    for (int k = 0; k < placement->plane_count + 4; k++) {
        Boundary boundary = k < placement->plane_count ? (Boundary){.plane = &placement->planes[k]}
                                                       : GUARD[k - placement->plane_count];
        polygon = cut(boundary, polygon, &buffers[polygon == &buffers[0]], count == 3);
        if (polygon->count < count)
            return 0;
    }
    for (int k = 0; k < polygon->count; k++)
        if (!finish_vertex(&polygon->vertices[k], source, &clipped[k]))
            return 0;
    return polygon->count;
}

static int64_t fan_area(const ClippedCorner *corners, int count, int apex, int step) {
    ScreenPoint a = corners[apex].screen, b = corners[(apex + step) % count].screen;
    ScreenPoint c = corners[(apex + step + 1) % count].screen;
    return (int64_t)(b.x - a.x) * (c.y - a.y) - (int64_t)(c.x - a.x) * (b.y - a.y);
}

int64_t clipped_area(const ClippedCorner *corners, int count) {
    int64_t area = 0;
    for (int step = 1; step < count - 1; step++)
        area += fan_area(corners, count, 0, step);
    return area;
}

int clipped_fan_apex(const ClippedCorner *corners, int count, int64_t area) {
    for (int apex = 0; apex < count; apex++) {
        int step = 1;
        while (step < count - 1 && fan_area(corners, count, apex, step) * (area > 0 ? 1 : -1) >= 0)
            step++;
        if (step == count - 1)
            return apex;
    }
    return 0;
}
