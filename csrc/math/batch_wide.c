// Composing and skinning give each lane an item. Products give each four lanes a column.
#include "base/wide.h"
#include "math/batch.h"

#include <float.h>

#define MATRIX_VECTORS (MATRIX_FLOATS / LANES)

typedef float FloatColumn __attribute__((vector_size(16)));

INLINE const float *floats_at(BatchInput input, size_t item) {
    return (const float *)input.items + item * input.stride;
}

// The first four numbers of `count` items of `size` numbers, a vector for each. Spare lanes repeat the last.
INLINE void load_items(BatchInput input, size_t size, size_t first, size_t count, wfloat numbers[4]) {
    const float *items = floats_at(input, first);
    if (input.stride == 0) {
        UNROLL for (int k = 0; k < 4; k++) {
            numbers[k] = wf(items[k]);
        }
    } else if (count == LANES) {
        wf_gather4(items, IN_ORDER, size, numbers);
    } else {
        uint32_t order[LANES];
        wi_store(order, wi_min(wi_lanes(), wi((int32_t)count - 1)));
        wf_gather4(items, order, size, numbers);
    }
}

// Dividing by the squared length normalizes the quaternion, with no square root.
INLINE void compose_vector(const BatchInput inputs[3], size_t first, size_t count, float *out) {
    wfloat q[4], s[4], zero = wf(0);
    load_items(inputs[1], 4, first, count, q);
    wfloat x = q[0], y = q[1], z = q[2], w = q[3];
    wfloat twice = 2 / wf_max(wf(FLT_MIN), (x * x + y * y) + (z * z + w * w));
    wfloat x2 = x * twice, y2 = y * twice, z2 = z * twice;
    wfloat xx = x * x2, yy = y * y2, zz = z * z2, xy = x * y2, xz = x * z2, yz = y * z2;
    wfloat wx = w * x2, wy = w * y2, wz = w * z2;
    load_items(inputs[2], 3, first, count, s);
    wf_scatter4(out, MATRIX_FLOATS,
                (wfloat[]){(1 - (yy + zz)) * s[0], (xy + wz) * s[0], (xz - wy) * s[0], zero});
    wf_scatter4(out + 4, MATRIX_FLOATS,
                (wfloat[]){(xy - wz) * s[1], (1 - (xx + zz)) * s[1], (yz + wx) * s[1], zero});
    wf_scatter4(out + 8, MATRIX_FLOATS,
                (wfloat[]){(xz + wy) * s[2], (yz - wx) * s[2], (1 - (xx + yy)) * s[2], zero});
    UNROLL for (size_t i = 0; i < count; i++) {
        FloatColumn last;
        memcpy(&last, floats_at(inputs[0], first + i), sizeof last);
        last[3] = 1;
        memcpy(out + i * MATRIX_FLOATS + 12, &last, sizeof last);
    }
}

static void compose(TransformBatch batch, size_t first, size_t end) {
    for (; first + LANES <= end; first += LANES)
        compose_vector(batch.inputs, first, LANES, batch.out + first * MATRIX_FLOATS);
    if (first < end) {
        float rest[LANES * MATRIX_FLOATS];
        compose_vector(batch.inputs, first, end - first, rest);
        memcpy(batch.out + first * MATRIX_FLOATS, rest, (end - first) * MATRIX_FLOATS * sizeof(float));
    }
}

INLINE void multiply(const float *a, const float *b, float *out) {
    wfloat columns[4];
    UNROLL for (size_t k = 0; k < 4; k++) {
        columns[k] = wf_repeat_quad(a + 4 * k);
    }
    UNROLL for (size_t part = 0; part < MATRIX_VECTORS; part++) {
        wint factors = wi_load(b + part * LANES);
        wfloat terms[4];
        UNROLL for (int k = 0; k < 4; k++) {
            terms[k] = columns[k] * (wfloat)wi_spread_in_quads(factors, k);
        }
        wf_store(out + part * LANES, (terms[0] + terms[1]) + (terms[2] + terms[3]));
    }
}

static void multiply_all(TransformBatch batch, size_t first, size_t end) {
    for (size_t i = first; i < end; i++)
        multiply(floats_at(batch.inputs[0], i), floats_at(batch.inputs[1], i), batch.out + i * MATRIX_FLOATS);
}

static void flatten(TransformBatch batch, size_t first, size_t end) {
    for (size_t i = first; i < end; i++) {
        size_t parent = ((const uint32_t *)batch.inputs[1].items)[i * batch.inputs[1].stride];
        float *world = batch.out + i * MATRIX_FLOATS;
        if (parent)
            multiply(batch.out + (parent - 1) * MATRIX_FLOATS, floats_at(batch.inputs[0], i), world);
        else
            memmove(world, floats_at(batch.inputs[0], i), MATRIX_FLOATS * sizeof(float));
    }
}

INLINE void add_run(const float *a, const float *b, float factor, size_t count, float *out) {
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        wf_store(out + i, wf_load(a + i) + wf_load(b + i) * factor);
    for (; i < count; i++)
        out[i] = a[i] + b[i] * factor;
}

// A repeating item is first written out until it fills whole vectors.
static void add_scaled(TransformBatch batch, size_t first, size_t end) {
    const float *a = batch.inputs[0].items, *b = batch.inputs[1].items;
    if (batch.inputs[1].stride) {
        add_run(a + first, b + first, batch.factor, end - first, batch.out + first);
        return;
    }
    float pattern[MATRIX_FLOATS * MAX_LANES];
    size_t length = batch.group * MAX_LANES;
    for (size_t i = 0; i < length; i++)
        pattern[i] = b[(first + i) % batch.group];
    for (; first < end; first += length)
        add_run(a + first, pattern, batch.factor, MIN(length, end - first), batch.out + first);
}

INLINE void blend_matrices(const TransformBatch *batch, size_t group, size_t item, float *blended) {
    const uint32_t *joints = (const uint32_t *)batch->inputs[1].items + item * batch->inputs[1].stride;
    const float *weights = floats_at(batch->inputs[2], item);
    wfloat sum[MATRIX_VECTORS] = {0};
    for (size_t four = 0; four < group; four += 4) {
        UNROLL for (size_t k = four; k < four + 4; k++) {
            const float *matrix = floats_at(batch->inputs[3], joints[k] - 1);
            UNROLL for (size_t part = 0; part < MATRIX_VECTORS; part++) {
                sum[part] += wf_load(matrix + part * LANES) * weights[k];
            }
        }
    }
    UNROLL for (size_t part = 0; part < MATRIX_VECTORS; part++) {
        wf_store(blended + part * LANES, sum[part]);
    }
}

// Zero stays zero. Dividing by the largest component first keeps the squares in a float's range.
INLINE void normalize(wfloat v[3]) {
    wfloat unit = 1 / wf_max(wf_max(wf_abs(v[0]), wf_abs(v[1])), wf_max(wf_abs(v[2]), wf(FLT_MIN)));
    wfloat x = v[0] * unit, y = v[1] * unit, z = v[2] * unit;
    wfloat scale = 1 / wf_sqrt(wf_max(wf(FLT_MIN), x * x + y * y + z * z));
    v[0] = x * scale, v[1] = y * scale, v[2] = z * scale;
}

// Replaces the axes with those of the inverse transpose, times the size of the determinant.
INLINE void make_normal_axes(wfloat axes[4][4]) {
    wfloat crosses[3][3];
    UNROLL for (int i = 0; i < 3; i++) {
        const wfloat *a = axes[(i + 1) % 3], *b = axes[(i + 2) % 3];
        UNROLL for (int k = 0; k < 3; k++) {
            crosses[i][k] = a[(k + 1) % 3] * b[(k + 2) % 3] - a[(k + 2) % 3] * b[(k + 1) % 3];
        }
    }
    wfloat determinant = axes[0][0] * crosses[0][0] + axes[0][1] * crosses[0][1] + axes[0][2] * crosses[0][2];
    wfloat sign = wf_select(wf_lt(determinant, wf(0)), wf(-1), wf(1));
    UNROLL for (int i = 0; i < 9; i++) {
        axes[i / 3][i % 3] = crosses[i / 3][i % 3] * sign;
    }
}

INLINE void skin_vector(const TransformBatch *batch, BatchKind kind, size_t first, size_t count) {
    size_t size = kind == BATCH_SKIN_TANGENTS ? 4 : 3;
    _Alignas(64) float blended[LANES][MATRIX_FLOATS], moved[LANES][4];
    if (LIKELY(batch->group == 4 && count == LANES)) {
        for (size_t lane = 0; lane < LANES; lane++)
            blend_matrices(batch, 4, first + lane, blended[lane]);
    } else {
        for (size_t lane = 0; lane < LANES; lane++)
            blend_matrices(batch, batch->group, first + MIN(lane, count - 1), blended[lane]);
    }
    wfloat axes[4][4], v[4], result[4];
    UNROLL for (size_t column = 0; column < 4; column++) {
        wf_gather4(blended[0] + 4 * column, IN_ORDER, MATRIX_FLOATS, axes[column]);
    }
    if (kind == BATCH_SKIN_NORMALS)
        make_normal_axes(axes);
    load_items(batch->inputs[0], size, first, count, v);
    UNROLL for (int k = 0; k < 3; k++) {
        result[k] = axes[0][k] * v[0] + axes[1][k] * v[1] + axes[2][k] * v[2];
        if (kind == BATCH_SKIN_POINTS)
            result[k] += axes[3][k];
    }
    if (kind != BATCH_SKIN_POINTS)
        normalize(result);
    result[3] = v[3];
    wf_scatter4(moved, 4, result);
    for (size_t lane = 0; lane < count; lane++)
        memcpy(batch->out + (first + lane) * size, moved[lane], size * sizeof(float));
}

INLINE void skin(TransformBatch batch, BatchKind kind, size_t first, size_t end) {
    for (; first < end; first += LANES)
        skin_vector(&batch, kind, first, MIN(end - first, LANES));
}

void WIDE(batch_run_range)(const TransformBatch *batch, size_t first, size_t end) {
    switch (batch->kind) {
    case BATCH_COMPOSE:
        compose(*batch, first, end);
        break;
    case BATCH_MUL:
        multiply_all(*batch, first, end);
        break;
    case BATCH_FLATTEN:
        flatten(*batch, first, end);
        break;
    case BATCH_ADD_SCALED:
        add_scaled(*batch, first, end);
        break;
    case BATCH_SKIN_POINTS:
        skin(*batch, BATCH_SKIN_POINTS, first, end);
        break;
    case BATCH_SKIN_NORMALS:
        skin(*batch, BATCH_SKIN_NORMALS, first, end);
        break;
    case BATCH_SKIN_TANGENTS:
        skin(*batch, BATCH_SKIN_TANGENTS, first, end);
        break;
    }
}

// No span reaches 2^31, so an offset that does is negative, and too low.
size_t WIDE(batch_find_bad_index)(const uint32_t *indices, size_t count, uint32_t base, uint32_t span,
                                  uint32_t rise) {
    wint spans = (int32_t)span + wi_lanes() * (int32_t)rise;
    size_t i = 0;
    for (; i + LANES <= count; i += LANES, spans += (int32_t)(LANES * rise)) {
        wint offsets = (wint)((wuint)wi_load(indices + i) - base);
        if (mask_bits(wi_lt(wi(-1), offsets) & wi_lt(offsets, spans)) != ALL_LANES)
            break;
    }
    while (i < count && indices[i] - base < span + rise * i)
        i++;
    return i;
}
