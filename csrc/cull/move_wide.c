// Works in doubles, a vector of items at a time. The rare item that is not finite, or a sphere that is
// sheared, is done again by itself.
#include "cull/bounds_wide.h"
#include "cull/move.h"

// Whether LANES matrices all end in the row 0, 0, 0, 1.
INLINE bool are_affine(const float *models) {
    static const float identity[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
    const unsigned last_row = 0x8888 & ALL_LANES;
    wmask is_same = mask_from_bits(ALL_LANES);
    UNROLL for (size_t i = 0; i < 16; i++) {
        is_same &= wf_eq(wf_load(models + i * LANES), wf_load(identity + i * LANES % 16));
    }
    return (mask_bits(is_same) & last_row) == last_row;
}

size_t WIDE(bounds_check_move)(const BoundsMove *move, size_t first, size_t end) {
    BoundsShape shape = move->bounds->shape;
    size_t blocks = (end - first) / BLOCK_ITEMS, whole_end = first + blocks * BLOCK_ITEMS;
    if (move->items && WIDE(bounds_check_blocks)(shape, move->items + first * shape, blocks) < blocks)
        return 1;
    for (; first < end; first += LANES) {
        if (first < whole_end && are_affine(move->models + first * 16))
            continue;
        for (size_t item = first; item < MIN(first + LANES, end); item++) {
            if (!bounds_can_move_item(move, item))
                return 1;
        }
    }
    return 0;
}

// As float_below, for values in a float's range.
INLINE wfloat round_down(const wdouble *value) {
    wfloat nearest = NARROW(*value);
    return wf_select(wf_lt(NARROW(*value - WIDEN(nearest)), wf(0)), next_below(nearest), nearest);
}

INLINE wfloat round_up_wide(const wdouble *value) {
    wdouble negated = -*value;
    return -round_down(&negated);
}

// A factor is split into its positive and negative parts, one of which is 0, to choose each corner's term.
INLINE void move_boxes(wfloat columns[4][4], const wdouble box[BOXES], wfloat moved[BOXES]) {
    UNROLL for (int row = 0; row < 3; row++) {
        wdouble low = WIDEN(columns[3][row]), high = low;
        UNROLL for (int axis = 0; axis < 3; axis++) {
            wdouble up = WIDEN(wf_max(wf(0), columns[axis][row])),
                    down = WIDEN(wf_min(wf(0), columns[axis][row]));
            low += up * box[axis] + down * box[3 + axis];
            high += up * box[3 + axis] + down * box[axis];
        }
        moved[row] = round_down(&low);
        moved[3 + row] = round_up_wide(&high);
    }
}

// The largest scale is the first estimate of transform_largest_scale. Where that is too rough, the radius is
// NaN.
INLINE void move_spheres(wfloat columns[4][4], const wdouble sphere[BOXES], wfloat moved[BOXES]) {
    wdouble m[3][3], drift = {0}, squares[3], across[3];
    UNROLL for (int row = 0; row < 3; row++) {
        UNROLL for (int axis = 0; axis < 3; axis++) {
            m[axis][row] = WIDEN(columns[axis][row]);
        }
        wdouble center =
            m[0][row] * sphere[0] + m[1][row] * sphere[1] + m[2][row] * sphere[2] + WIDEN(columns[3][row]);
        moved[row] = NARROW(center);
        drift += WIDE_ABS(center - WIDEN(moved[row]));
    }
    UNROLL for (int i = 0; i < 3; i++) {
        const wdouble *a = m[(i + 1) % 3], *b = m[(i + 2) % 3];
        squares[i] = m[i][0] * m[i][0] + m[i][1] * m[i][1] + m[i][2] * m[i][2];
        across[i] = WIDE_ABS(a[0] * b[0] + a[1] * b[1] + a[2] * b[2]);
    }
    wdouble rest = across[0] + across[1] + across[2], largest, scale;
    const double *x = (const double *)&squares[0], *y = (const double *)&squares[1],
                 *z = (const double *)&squares[2];
    for (int lane = 0; lane < LANES; lane++) {
        double longer = MAX(y[lane], z[lane]);
        ((double *)&largest)[lane] = MAX(x[lane], longer);
    }
    scale = largest + rest;
    for (int lane = 0; lane < LANES; lane++)
        ((double *)&scale)[lane] = sqrt(((double *)&scale)[lane]);
    wdouble radius = sphere[3] * scale + drift, shear = rest / (largest + DBL_MIN);
    moved[3] =
        wf_select(wf_lt(NARROW(shear), wf(1.99f * (float)SCALE_LEEWAY)), round_up_wide(&radius), wf(NAN));
}

INLINE void move_range(const BoundsMove *move, BoundsShape shape, bool is_shared, size_t first, size_t end) {
    wdouble item[BOXES];
    UNROLL for (size_t i = 0; i < shape; i++) {
        item[i] = move->shared[i] - (wdouble){0};
    }
    for (; first + LANES <= end; first += LANES) {
        wfloat columns[4][4], numbers[BOXES], moved[BOXES], poison = wf(0);
        UNROLL for (size_t column = 0; column < 4; column++) {
            wf_gather4(move->models + first * 16 + 4 * column, IN_ORDER, 16, columns[column]);
        }
        if (!is_shared) {
            load_packed(move->items + first * shape, shape, numbers);
            UNROLL for (size_t i = 0; i < shape; i++) {
                item[i] = WIDEN(numbers[i]);
            }
        }
        if (shape == BOXES) {
            move_boxes(columns, item, moved);
        } else {
            move_spheres(columns, item, moved);
            poison += wf_abs(columns[0][3]) + wf_abs(columns[1][3]) + wf_abs(columns[2][3]) +
                      wf_abs(columns[3][3] - 1);
        }
        float *stored = bounds_item(move->bounds, first);
        UNROLL for (size_t i = 0; i < shape; i++) {
            wf_store(stored + i * BLOCK_ITEMS, moved[i]);
            poison += moved[i] * 0; // NaN unless it is finite
        }
        for (unsigned odd = ~mask_bits(wf_eq(poison, wf(0))) & ALL_LANES; odd; odd &= odd - 1)
            bounds_move_one(move, first + (size_t)__builtin_ctz(odd));
    }
    for (; first < end; first++)
        bounds_move_one(move, first);
}

void WIDE(bounds_make_move)(const BoundsMove *move, size_t first, size_t end) {
    if (move->bounds->shape == SPHERES)
        move_range(move, SPHERES, !move->items, first, end);
    else if (move->items)
        move_range(move, BOXES, false, first, end);
    else
        move_range(move, BOXES, true, first, end);
}
