// Fills a fragment program's inputs from a group's triangles.
#include "raster/canvas_wide.h"

#define VECTORS (ROW_LENGTH / LANES)

// How many records a batch's fragments come from. The fewer, the cheaper it is to fetch their values.
typedef enum { ONE_RECORD, VECTOR_OF_RECORDS, MANY_RECORDS } Spread;

// The records of a vector of fragments are consecutive, so one load and a permutation fetch a value for each.
typedef struct {
    size_t first[VECTORS];
    wint offset[VECTORS];
    wfloat share[2][VECTORS], share_dx[2][VECTORS], share_dy[2][VECTORS]; // of the second and third corners
} FragmentShares;

INLINE void locate_records(FragmentShares *batch, const uint32_t *fragments, int vector, Spread spread) {
    const uint32_t *own = fragments + (size_t)vector * LANES;
    uint32_t first = FRAGMENT_RECORD(spread == MANY_RECORDS ? own[0] : fragments[0]);
    batch->first[vector] = first;
    batch->offset[vector] = FRAGMENT_RECORD(wi_load(own)) - (int32_t)first;
}

// What `fetch` needs of a row for a whole batch, whose first record is given.
INLINE wfloat load_shared(const GroupRow *row, size_t record, Spread spread) {
    return spread == ONE_RECORD ? wf(row->values[record]) : wf_load(row->values + record);
}

INLINE wfloat fetch(const FragmentShares *batch, int vector, const GroupRow *row, wfloat shared,
                    Spread spread) {
    if (spread == ONE_RECORD)
        return shared;
    wfloat values = spread == MANY_RECORDS ? wf_load(row->values + batch->first[vector]) : shared;
    return (wfloat)wi_permute((wint)values, batch->offset[vector]);
}

// In pixels from `origin`, which counts from the tile's top left: x for axis 0, and y for axis 1.
INLINE wfloat fragment_place(wint fragment, int axis, wfloat origin) {
    const int shift = axis * FRAGMENT_BITS;
    wfloat steps = wf_from_int(fragment & ((1 << FRAGMENT_BITS) - 1) << shift);
    return wf_fma(steps, wf(1.0f / (float)(16 << shift)), -origin);
}

// Clamping the weights keeps a pixel's center inside a triangle that covers only its other samples.
INLINE void find_shares(FragmentShares *batch, const Group *group, const uint32_t *fragments, int vectors,
                        bool with_slopes, Spread spread) {
    wfloat shared[SHAPE_DEPTH_X], shape[SHAPE_DEPTH_X];
    UNROLL for (int k = 0; k < SHAPE_DEPTH_X; k++) {
        shared[k] = load_shared(&group->shapes[k], FRAGMENT_RECORD(fragments[0]), spread);
    }
    for (int v = 0; v < vectors; v++) {
        wint fragment = wi_load(fragments + (size_t)v * LANES);
        if (spread != ONE_RECORD)
            locate_records(batch, fragments, v, spread);
        UNROLL for (int k = 0; k < SHAPE_DEPTH_X; k++) {
            shape[k] = fetch(batch, v, &group->shapes[k], shared[k], spread);
        }
        const wfloat *dx = shape + SHAPE_WEIGHT_DX, *dy = shape + SHAPE_WEIGHT_DY;
        wfloat x = fragment_place(fragment, 0, shape[SHAPE_X]),
               y = fragment_place(fragment, 1, shape[SHAPE_Y]);
        wfloat first = wf_max(wf_fma(dx[0], x, wf_fma(dy[0], y, shape[SHAPE_FIRST_WEIGHT])), wf(1e-30f));
        wfloat others[2] = {wf_max(wf_fma(dx[1], x, dy[1] * y), wf(0)),
                            wf_max(wf_fma(dx[2], x, dy[2] * y), wf(0))};
        wfloat scale = 1 / (first + others[0] + others[1]);
        UNROLL for (int k = 0; k < 2; k++) {
            wfloat share = batch->share[k][v] = others[k] * scale;
            if (with_slopes) {
                batch->share_dx[k][v] = wf_fma(-share, dx[0] + dx[1] + dx[2], dx[k + 1]) * scale;
                batch->share_dy[k][v] = wf_fma(-share, dy[0] + dy[1] + dy[2], dy[k + 1]) * scale;
            }
        }
    }
}

// For `count` consecutive slots, at most three, which share the loads of their shares.
INLINE void interpolate_slots(const Canvas *canvas, const FragmentShares *batch, size_t record, int vectors,
                              int first_slot, int count, bool with_slopes, Spread spread) {
    const InputRows *inputs = canvas->group.style->shader->fragment->inputs + first_slot;
    GroupRow(*corners)[3] = canvas->programs->corners.rows + first_slot;
    Row *rows = canvas->programs->rows;
    wfloat shared[3][3];
    float *outputs[3][3];
    UNROLL for (int n = 0; n < count; n++) {
        const int16_t numbers[3] = {inputs[n].value, inputs[n].dx, inputs[n].dy};
        UNROLL for (int k = 0; k < 3; k++) {
            shared[n][k] = load_shared(&corners[n][k], record, spread);
            outputs[n][k] = k == 0 || with_slopes ? rows[numbers[k]].values : NULL;
        }
    }
    for (int v = 0; v < vectors; v++) {
        const size_t at = (size_t)v * LANES;
        const wfloat second = batch->share[0][v], third = batch->share[1][v];
        wfloat values[3][3];
        UNROLL for (int k = 0; k < 3 * count; k++) {
            values[k / 3][k % 3] = fetch(batch, v, &corners[k / 3][k % 3], shared[k / 3][k % 3], spread);
        }
        UNROLL for (int n = 0; n < count; n++) {
            const wfloat *value = values[n];
            wf_store(outputs[n][0] + at, wf_fma(second, value[1], wf_fma(third, value[2], value[0])));
            if (!with_slopes)
                continue;
            wf_store(outputs[n][1] + at,
                     wf_fma(batch->share_dx[0][v], value[1], batch->share_dx[1][v] * value[2]));
            wf_store(outputs[n][2] + at,
                     wf_fma(batch->share_dy[0][v], value[1], batch->share_dy[1][v] * value[2]));
        }
    }
}

INLINE void interpolate_corners(const Canvas *canvas, const uint32_t *fragments, int vectors, Spread spread) {
    const Group *group = &canvas->group;
    const Slots sloped = group->style->shader->fragment->slopes & group->varying;
    const size_t record = FRAGMENT_RECORD(fragments[0]);
    FragmentShares batch;
    if (sloped)
        find_shares(&batch, group, fragments, vectors, true, spread);
    else
        find_shares(&batch, group, fragments, vectors, false, spread);
    EACH_SLOT(slot, sloped) {
        interpolate_slots(canvas, &batch, record, vectors, (int)slot, 1, true, spread);
    }
    for (Slots left = group->varying & ~sloped; left;) {
        int slot = __builtin_ctzll(left), count = (left >> slot & 7) == 7 ? 3 : 1;
        if (count == 3)
            interpolate_slots(canvas, &batch, record, vectors, slot, 3, false, spread);
        else
            interpolate_slots(canvas, &batch, record, vectors, slot, 1, false, spread);
        left &= ~SLOTS_AT(slot, count);
    }
}

INLINE wfloat fetch_shape(const Group *group, const uint32_t *fragments, int shape) {
    uint32_t first = FRAGMENT_RECORD(fragments[0]);
    return (wfloat)wi_permute(wi_load(group->shapes[shape].values + first),
                              FRAGMENT_RECORD(wi_load(fragments)) - (int32_t)first);
}

static void fill_depth(const Group *group, const uint32_t *fragments, int count, InputRows input, Row *rows) {
    for (int at = 0; at < count; at += LANES) {
        wfloat shape[6];
        UNROLL for (int k = 0; k < 6; k++) {
            shape[k] = fetch_shape(group, fragments + at, SHAPE_DEPTH_X + k);
        }
        WideDepthPlane plane = {shape[0], shape[1], shape[2], shape[3], shape[4]};
        wint fragment = wi_load(fragments + at);
        wfloat depth =
            depth_at(plane, fragment_place(fragment, 0, wf(0.5f)), fragment_place(fragment, 1, wf(0.5f)));
        wf_store(rows[input.value].values + at,
                 1 - wf_clamp(wf_clamp(depth, plane.z, shape[5]), wf(0), wf(1)));
        if (input.dx != NO_ROW) {
            wf_store(rows[input.dx].values + at, -plane.dx);
            wf_store(rows[input.dy].values + at, -plane.dy);
        }
    }
}

// For a slot that does not come from the corners.
static void fill_other(const Canvas *canvas, const uint32_t *fragments, int count, Slots slot) {
    const Group *group = &canvas->group;
    InputRows input = group->style->shader->fragment->inputs[slot];
    Row *rows = canvas->programs->rows;
    float *values = rows[input.value].values;
    if (slot == SLOT_DEPTH) {
        fill_depth(group, fragments, count, input, rows);
        return;
    }
    if (slot == SLOT_PIXEL || slot == SLOT_PIXEL + 1) {
        float start = (float)(slot == SLOT_PIXEL ? canvas->tile.rect.x0 : canvas->tile.rect.y0);
        for (int at = 0; at < count; at += LANES)
            wf_store(values + at,
                     fragment_place(wi_load(fragments + at), (int)(slot - SLOT_PIXEL), wf(-start)));
    } else if (slot == SLOT_FRONT) {
        for (int at = 0; at < count; at += LANES)
            wf_store(values + at, fetch_shape(group, fragments + at, SHAPE_FRONT));
    } else {
        wf_fill(rows[input.value].values, group->style->shader->inputs->defaults[slot], count);
    }
    if (input.dx != NO_ROW)
        wf_fill(rows[input.dx].values, 0, count), wf_fill(rows[input.dy].values, 0, count);
}

void WIDE(interpolate)(const Canvas *canvas, const uint32_t *fragments, int count) {
    const Program *program = canvas->group.style->shader->fragment;
    int vectors = (int)divide_up((size_t)count, LANES);
    uint32_t records = FRAGMENT_RECORD(fragments[count - 1]) - FRAGMENT_RECORD(fragments[0]) + 1;
    if (canvas->group.varying && records == 1)
        interpolate_corners(canvas, fragments, vectors, ONE_RECORD);
    else if (canvas->group.varying && records <= LANES)
        interpolate_corners(canvas, fragments, vectors, VECTOR_OF_RECORDS);
    else if (canvas->group.varying)
        interpolate_corners(canvas, fragments, vectors, MANY_RECORDS);
    EACH_SLOT(slot, program->reads & ~canvas->group.varying) {
        fill_other(canvas, fragments, count, slot);
    }
}
