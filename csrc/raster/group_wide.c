// Sets up a group of visible records for interpolation, a vector of them at a time. Only here are attributes
// fetched and taken to world space, so hidden triangles never pay for them.
#include "raster/canvas_wide.h"
#include "raster/corners_wide.h"

INLINE void set_shape(Group *group, int shape, int at, wfloat value) {
    wf_store(group->shapes[shape].values + at, value);
}

// A corner's weight is its screen barycentric over its w, up to a common factor.
INLINE void set_up_weights(Group *group, int at, const WidePoint p[3], wfloat area, Rect tile) {
    wfloat greatest = wf_max(wf_max(p[0].inverse_w, p[1].inverse_w), p[2].inverse_w), unit = 1 / greatest;
    wfloat scale = (float)SUBPIXELS / area;
    set_shape(group, SHAPE_X, at, wf_from_int(p[0].x - tile.x0 * SUBPIXELS) * (1.0f / SUBPIXELS));
    set_shape(group, SHAPE_Y, at, wf_from_int(p[0].y - tile.y0 * SUBPIXELS) * (1.0f / SUBPIXELS));
    set_shape(group, SHAPE_FIRST_WEIGHT, at, p[0].inverse_w * unit);
    UNROLL for (int k = 0; k < 3; k++) {
        const WidePoint *from = &p[(k + 1) % 3], *to = &p[(k + 2) % 3];
        wfloat factor = p[k].inverse_w * unit * scale;
        set_shape(group, SHAPE_WEIGHT_DX + k, at, wf_from_int(from->y - to->y) * factor);
        set_shape(group, SHAPE_WEIGHT_DY + k, at, wf_from_int(to->x - from->x) * factor);
    }
}

INLINE void set_up_depth(Group *group, int at, const WidePoint p[3], wfloat area, Rect tile) {
    WideDepthPlane plane = triangle_depth_plane(p, area);
    wfloat biased = biased_depth(plane, group->style);
    set_shape(group, SHAPE_DEPTH_X, at, plane.x - (float)tile.x0);
    set_shape(group, SHAPE_DEPTH_Y, at, plane.y - (float)tile.y0);
    set_shape(group, SHAPE_DEPTH_FARTHEST, at, biased);
    set_shape(group, SHAPE_DEPTH_DX, at, plane.dx);
    set_shape(group, SHAPE_DEPTH_DY, at, plane.dy);
    set_shape(group, SHAPE_DEPTH_NEAREST, at, nearest_depth(p) + (biased - plane.z));
}

typedef struct {
    uint32_t primitives[GROUP_SIZE + LANES], sources[GROUP_SIZE + LANES];
    int32_t first_corners[GROUP_SIZE + LANES];
} Sources;

// Attributes are interpolated from a record's first corner, and the values at a far one would drown those
// nearby. So a corner that is much nearer goes first.
INLINE wint choose_first_corner(const WidePoint p[3]) {
    wmask is_far = wf_lt(8 * p[0].inverse_w, wf_max(p[1].inverse_w, p[2].inverse_w));
    return wi_select(is_far, wi_select(wf_lt(p[1].inverse_w, p[2].inverse_w), wi(2), wi(1)), wi(0));
}

INLINE wint pick_of_three(wint pick, wint first, wint second, wint third) {
    return wi_select(wi_eq(pick, wi(0)), first, wi_select(wi_eq(pick, wi(1)), second, third));
}

INLINE void turn_corners(WidePoint p[3], wint first) {
    const WidePoint old[3] = {p[0], p[1], p[2]};
    UNROLL for (int k = 0; k < 3; k++) {
        const WidePoint *a = &old[k], *b = &old[(k + 1) % 3], *c = &old[(k + 2) % 3];
        p[k].x = pick_of_three(first, a->x, b->x, c->x), p[k].y = pick_of_three(first, a->y, b->y, c->y);
        p[k].inverse_w =
            (wfloat)pick_of_three(first, (wint)a->inverse_w, (wint)b->inverse_w, (wint)c->inverse_w);
    }
}

static void set_up_shapes(Canvas *canvas, Sources *sources) {
    Group *group = &canvas->group;
    bool needs_depth = group->style->discards || canvas->list->is_sorted ||
                       group->style->shader->fragment->reads >> SLOT_DEPTH & 1;
    for (int at = 0; at < group->count; at += LANES) {
        WideRecord record = load_records(canvas->arena, group->records + at);
        wfloat area = triangle_area(record.corners);
        if (needs_depth)
            set_up_depth(group, at, record.corners, area, canvas->tile.rect);
        wint first = choose_first_corner(record.corners);
        if (mask_bits(wi_lt(wi(0), first)))
            turn_corners(record.corners, first);
        wi_store(sources->first_corners + at, first);
        set_up_weights(group, at, record.corners, area, canvas->tile.rect);
        set_shape(group, SHAPE_FRONT, at, wf_select(wi_lt(record.primitive, wi(0)), wf(0), wf(1)));
        wi_store(group->instances + at, record.instance);
        wi_store(sources->primitives + at, record.primitive & (int32_t)~BACK_FACE);
        wi_store(sources->sources + at, record.source);
    }
}

// Leaves the slots that the fragment program reads in `corners`, in model space.
static void fetch_attributes(Canvas *canvas, const uint32_t *primitives, Slots slots) {
    const Style *style = canvas->group.style;
    const Program *vertex = style->shader->vertex, *position = style->shader->position;
    ProgramScratch *programs = canvas->programs;
    int count = canvas->group.count;
    Slots given = vertex ? vertex->writes : 0;
    bool moves_faces = position && slots & NORMAL_SLOTS && !(given & NORMAL_SLOTS) &&
                       !mesh_has(style->mesh, NORMALS) && style->mesh->primitive == PRIMITIVE_TRIANGLES;
    Slots fetched = (slots & ~given) | (vertex ? vertex->reads : 0) | (moves_faces ? position->reads : 0);
    WIDE(corners_fetch)(style, primitives, count, fetched, &programs->corners);
    if (moves_faces) {
        WIDE(corners_run)
        (position, style->bindings, &programs->corners, count, programs->rows, &programs->moved);
        WIDE(corners_set_face_normals)(&programs->moved, count);
    }
    if (vertex)
        WIDE(corners_run)
    (vertex, style->bindings, &programs->corners, count, programs->rows, &programs->corners);
    if (moves_faces)
        memcpy(programs->corners.rows[SLOT_NORMAL], programs->moved.rows[SLOT_NORMAL], 9 * sizeof(GroupRow));
}

// The 3x4 matrix that lies `offset` bytes into each lane's instance.
INLINE void load_matrix(const Canvas *canvas, int at, size_t offset, wfloat matrix[3][4]) {
    const uint32_t *instances = canvas->group.instances + at;
    const float *rows = (const float *)((const char *)canvas->arena->slots + offset);
    if (mask_bits(wi_eq(wi_load(instances), wi((int32_t)instances[0]))) == ALL_LANES) {
        UNROLL for (int k = 0; k < 12; k++) {
            matrix[k / 4][k % 4] = wf(rows[(size_t)instances[0] * ARENA_SLOT_WORDS + (size_t)k]);
        }
    } else {
        UNROLL for (size_t k = 0; k < 3; k++) {
            wf_gather4(rows + 4 * k, instances, ARENA_SLOT_WORDS, matrix[k]);
        }
    }
}

INLINE void multiply(const Canvas *canvas, int at, wfloat matrix[3][4], int first_slot) {
    GroupRow(*slots)[3] = canvas->programs->corners.rows + first_slot;
    UNROLL for (int corner = 0; corner < 3; corner++) {
        wfloat v[3];
        UNROLL for (int k = 0; k < 3; k++) {
            v[k] = wf_load(slots[k][corner].values + at);
        }
        UNROLL for (int k = 0; k < 3; k++) {
            const wfloat *row = matrix[k];
            wf_store(slots[k][corner].values + at,
                     wf_fma(row[0], v[0], wf_fma(row[1], v[1], wf_fma(row[2], v[2], row[3]))));
        }
    }
}

INLINE void transform(const Canvas *canvas, int at, size_t offset, int first_slot) {
    wfloat matrix[3][4];
    load_matrix(canvas, at, offset, matrix);
    multiply(canvas, at, matrix, first_slot);
}

// A tangent is a direction. Its fourth number gives the bitangent's side, which a mirroring model swaps.
static void transform_tangents(const Canvas *canvas, int at, const Inputs *inputs) {
    wfloat m[3][4], determinant = wf(0);
    load_matrix(canvas, at, offsetof(Instance, model), m);
    UNROLL for (int k = 0; k < 3; k++) {
        determinant +=
            m[0][k] * (m[1][(k + 1) % 3] * m[2][(k + 2) % 3] - m[1][(k + 2) % 3] * m[2][(k + 1) % 3]);
        m[k][3] = wf(0);
    }
    multiply(canvas, at, m, inputs->tangent_slot);
    for (int corner = 0; corner < 3 && inputs->tangent_has_sign; corner++) {
        float *sides = canvas->programs->corners.rows[inputs->tangent_slot + 3][corner].values + at;
        wf_store(sides, wf_select(wf_lt(determinant, wf(0)), -wf_load(sides), wf_load(sides)));
    }
}

// Lines and points have no normal of their own, so they face the eye.
static void face_the_eye(const Canvas *canvas, int at) {
    const View *view = canvas->list->view;
    Vec3 place = vec3_sub(vec4_xyz(view->eye), vec3_scale(view->origin, view->eye.w));
    const float eye[4] = {(float)place.x, (float)place.y, (float)place.z, (float)view->eye.w};
    Corners *corners = &canvas->programs->corners;
    for (int k = 0; k < 9; k++) {
        wfloat position = wf_load(corners->rows[SLOT_POSITION + k / 3][k % 3].values + at);
        wf_store(corners->rows[SLOT_NORMAL + k / 3][k % 3].values + at, eye[k / 3] - position * eye[3]);
    }
}

// Each corner takes the attributes of the one that its lane of `picks` names.
static void pick_corners(const Canvas *canvas, int at, const wint picks[3]) {
    EACH_SLOT(slot, canvas->group.varying) {
        GroupRow *rows = canvas->programs->corners.rows[slot];
        wint old[3] = {wi_load(rows[0].values + at), wi_load(rows[1].values + at),
                       wi_load(rows[2].values + at)};
        UNROLL for (int corner = 0; corner < 3; corner++) {
            wi_store(rows[corner].values + at, pick_of_three(picks[corner], old[0], old[1], old[2]));
        }
    }
}

static void mix_corners(const Canvas *canvas, int place, const ClippedSource *source) {
    EACH_SLOT(slot, canvas->group.varying) {
        GroupRow *rows = canvas->programs->corners.rows[slot];
        double first = rows[0].values[place];
        double second = rows[1].values[place] - first, third = rows[2].values[place] - first;
        for (int corner = 0; corner < 3; corner++) {
            const double *shares = source->shares[corner];
            rows[corner].values[place] = POSITION_SLOTS >> slot & 1
                                             ? source->positions[corner][slot - SLOT_POSITION]
                                             : (float)(first + shares[0] * second + shares[1] * third);
        }
    }
}

// Goes from the primitives' corners to the records'.
INLINE void find_record_corners(const Canvas *canvas, int at, const Sources *sources) {
    wint source = wi_load(sources->sources + at), first = wi_load(sources->first_corners + at);
    if (mask_bits(wi_eq(source | first, wi(OWN_CORNERS))) == ALL_LANES)
        return;
    wmask is_clipped = wi_lt(wi(FIXED_SLOTS - 1), source);
    for (unsigned left = mask_bits(is_clipped) & first_lanes((size_t)(canvas->group.count - at)); left;
         left &= left - 1) {
        int place = at + __builtin_ctz(left);
        mix_corners(canvas, place, (const ClippedSource *)&canvas->arena->slots[sources->sources[place]]);
    }
    wmask is_stroke = wi_lt(wi(OWN_CORNERS), source) & mask_not(is_clipped);
    wint from = (source - STROKE_CORNERS(0, 0)) / 3, to = source - STROKE_CORNERS(from, 0), picks[3];
    const wint own[3] = {wi_select(is_stroke, from, wi(0)), wi_select(is_stroke, from, wi(1)),
                         wi_select(is_stroke, to, wi(2))};
    UNROLL for (int k = 0; k < 3; k++) {
        picks[k] = pick_of_three(first, own[k], own[(k + 1) % 3], own[(k + 2) % 3]);
    }
    pick_corners(canvas, at, picks);
}

static Slots varying_slots(const Style *style) {
    const Program *vertex = style->shader->vertex;
    const Inputs *inputs = style->shader->inputs;
    Slots absent = 0;
    for (int k = UVS; k < inputs->count; k++) { // normals that are absent are made
        if (!input_source(inputs, k, &style->mesh->attributes).values)
            absent |= SLOTS_AT(inputs->attributes[k].slot, inputs->attributes[k].size);
    }
    return style->shader->fragment->reads & CORNER_SLOTS & ~(absent & ~(vertex ? vertex->writes : 0));
}

void WIDE(group_set_up)(Canvas *canvas) {
    Group *group = &canvas->group;
    const Style *style = group->style;
    Sources sources;
    set_up_shapes(canvas, &sources);
    group->varying = needs_shading(canvas, style) ? varying_slots(style) : 0;
    if (!group->varying)
        return;

    const Program *vertex = style->shader->vertex;
    bool faces_eye = group->varying & NORMAL_SLOTS && style->mesh->primitive != PRIMITIVE_TRIANGLES &&
                     !mesh_has(style->mesh, NORMALS) && !(vertex && vertex->writes & NORMAL_SLOTS);
    bool has_position = group->varying & POSITION_SLOTS || faces_eye,
         has_normal = group->varying & NORMAL_SLOTS;
    Slots slots = group->varying | (has_position ? POSITION_SLOTS : 0) | (has_normal ? NORMAL_SLOTS : 0);
    const Inputs *inputs = style->shader->inputs;
    bool has_tangent =
        inputs->tangent_slot && slots & SLOTS_AT(inputs->tangent_slot, 3 + inputs->tangent_has_sign);
    fetch_attributes(canvas, sources.primitives, slots);
    for (int at = 0; at < group->count; at += LANES) {
        if (has_position)
            transform(canvas, at, offsetof(Instance, model), SLOT_POSITION);
        if (faces_eye)
            face_the_eye(canvas, at);
        else if (has_normal)
            transform(canvas, at, offsetof(Instance, normal_matrix), SLOT_NORMAL);
        if (has_tangent)
            transform_tangents(canvas, at, inputs);
        find_record_corners(canvas, at, &sources);
        EACH_SLOT(slot, group->varying) {
            GroupRow *rows = canvas->programs->corners.rows[slot];
            wfloat first = wf_load(rows[0].values + at);
            wf_store(rows[1].values + at, wf_load(rows[1].values + at) - first);
            wf_store(rows[2].values + at, wf_load(rows[2].values + at) - first);
        }
    }
}
