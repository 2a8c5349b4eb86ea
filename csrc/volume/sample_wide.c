// Trilinear samples of a grid, and the light on its gradient.
#include "volume/sample_wide.h"

#include "volume/voxels_wide.h"

#define AMBIENT 0.2F
#define CUT_DEPTH 2.0F // in voxels

// Integers are weighed along one axis in fixed point.
#define WEIGHT_BITS 14

INLINE wfloat lerp(wfloat a, wfloat b, wfloat fraction) {
    return wf_fma(b - a, fraction, a);
}

// Interpolates along x in one row. Integers come out shifted up by WEIGHT_BITS.
INLINE wfloat along_row(const Grid *grid, const char *row, const Cells *cells, wint weights,
                        NumberType type) {
    wfloat words[4];
    load_words(row, cells->index, type, words);
    wint word = (wint)words[0];
    if (type == NUMBER_F32) // what follows a row of one float may be anything, even NaN
        return grid->size[0] == 1 ? words[0] : lerp(words[0], words[1], cells->fraction[0]);
    if (type == NUMBER_U16) // the halves are taken as signed
        return wf_from_int(wi_dot_halves(word ^ (int32_t)0x80008000, weights) + (0x8000 << WEIGHT_BITS));
    if (type == NUMBER_U8)
        word = (word & 0xFF) | (word & 0xFF00) << 8;
    return wf_from_int(wi_dot_halves(word, weights));
}

INLINE wint fixed_weights(wfloat fraction) {
    wint second = wf_round(fraction * (1 << WEIGHT_BITS));
    return second << 16 | ((1 << WEIGHT_BITS) - second);
}

INLINE wfloat within_rows(const Grid *grid, const Cells *cells, NumberType type) {
    size_t row = grid->stride[1] * number_size(type), slice = grid->stride[2] * number_size(type);
    wint weights = fixed_weights(cells->fraction[0]);
    wfloat faces[2];
    UNROLL for (size_t z = 0; z < 2; z++) {
        const char *first = (const char *)grid->voxels + z * slice;
        faces[z] = lerp(along_row(grid, first, cells, weights, type),
                        along_row(grid, first + row, cells, weights, type), cells->fraction[1]);
    }
    return lerp(faces[0], faces[1], cells->fraction[2]);
}

// One face along x, at its two places in y.
INLINE void weigh_face(wfloat word, wint weights, wfloat face[2]) {
    face[0] = wf_from_int(wi_dot_halves((wint)word & 0x00FF00FF, weights));
    face[1] = wf_from_int(wi_dot_halves((wint)word >> 8 & 0x00FF00FF, weights));
}

// The first and the last word of a load are the cell's two faces along x.
INLINE wfloat within_bundle(const Grid *grid, const Cells *cells) {
    wfloat words[4], faces[2];
    load_words(grid->voxels, cells->index, NUMBER_U8, words);
    wint weights = fixed_weights(cells->fraction[2]);
    UNROLL for (size_t x = 0; x < 2; x++) {
        wfloat face[2];
        weigh_face(words[3 * x], weights, face);
        faces[x] = lerp(face[0], face[1], cells->fraction[1]);
    }
    return lerp(faces[0], faces[1], cells->fraction[0]);
}

INLINE void interpolate_as(const Grid *restrict grid, const Cells *cells, int count, wfloat *restrict values,
                           NumberType type, bool is_bundled) {
    float unit = type == NUMBER_F32 ? 1 : 1.0F / (1 << WEIGHT_BITS);
    wfloat slope = wf((float)grid->slope * unit), intercept = wf((float)grid->intercept);
    for (int i = 0; i < count; i++) {
        wfloat number = is_bundled ? within_bundle(grid, &cells[i]) : within_rows(grid, &cells[i], type);
        values[i] = number * slope + intercept;
    }
}

static void interpolate(const Grid *grid, const Cells *cells, int count, wfloat values[]) {
    WITH_STORAGE(grid, interpolate_as, grid, cells, count, values);
}

void WIDE(grid_sample_rows)(const Grid *grid, const float *const coordinates[3], size_t count,
                            float *values) {
    for (size_t first = 0; first < count; first += (size_t)RUN * LANES) {
        Cells cells[RUN];
        wfloat found[RUN];
        wmask is_number[RUN];
        int vectors = (int)MIN(divide_up(count - first, LANES), RUN);
        for (int i = 0; i < vectors; i++) {
            wfloat point[3];
            UNROLL for (int a = 0; a < 3; a++) {
                point[a] = wf_load(coordinates[a] + first + (size_t)i * LANES) * (float)grid->size[a] - 0.5F;
            }
            is_number[i] = wf_eq(point[0], point[0]) & wf_eq(point[1], point[1]) & wf_eq(point[2], point[2]);
            locate(grid, point, &cells[i]);
        }
        interpolate(grid, cells, vectors, found);
        for (int i = 0; i < vectors; i++)
            wf_store(values + first + (size_t)i * LANES, wf_select(is_number[i], found[i], wf(NAN)));
    }
}

// Asks for about the voxels of the next run. Neighboring rays share their cache lines, so the outer two will
// do.
INLINE void prefetch_next_run(const Grid *grid, const Cells *cells, int count) {
    size_t size = number_size(grid->type), row = grid->stride[1] * size, slice = grid->stride[2] * size;
    UNROLL for (int lane = 0; lane < LANES; lane += LANES - 1) {
        uintptr_t ahead = (uintptr_t)cells[count - 1].index[lane] - cells[0].index[lane];
        for (int i = 0; i < count; i++) {
            uintptr_t first = (uintptr_t)grid->voxels + (ahead + cells[i].index[lane]) * size;
            UNROLL for (size_t k = 0; k < 4; k++) {
                if (k == 0 ||
                    !grid->is_bundled) // NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie outside
                    __builtin_prefetch((const void *)(first + k % 2 * row + k / 2 * slice));
            }
        }
    }
}

void WIDE(sample_rays)(const VolumeView *view, const Rays *rays, const wfloat t[], int count,
                       wfloat values[]) {
    const Grid *grid = view->style.grid;
    Cells cells[RUN + 1];
    wfloat first[3], last[3], point[3];
    point_at(view, rays, t[0], first);
    point_at(view, rays, t[count - 1], last);
    if (grid->is_bundled &&
        mask_bits(lanes_inside(grid, first, 0) & lanes_inside(grid, last, 0)) == ALL_LANES) {
        for (int i = 0; i < count; i++) {
            point_at(view, rays, t[i], point);
            locate_inside(grid, point, &cells[i]);
        }
    } else {
        for (int i = 0; i < count; i++) {
            point_at(view, rays, t[i], point);
            locate(grid, point, &cells[i]);
        }
    }
    if (count > 1)
        prefetch_next_run(grid, cells, count);
    interpolate(grid, cells, count, values);
}

enum { BEFORE = 0, AFTER = 3, HERE = 6, GRADIENT_POINTS };

// The values at a point and one voxel from it along each axis, but not beyond the faces. Gives one over the
// distances between the pairs.
static void sample_around(const Grid *grid, const wfloat here[3], wfloat values[GRADIENT_POINTS],
                          wfloat inverse_lengths[3]) {
    Cells cells[GRADIENT_POINTS];
    UNROLL for (int a = 0; a < 3; a++) {
        wfloat last = wf((float)(grid->size[a] - 1)), point[3] = {here[0], here[1], here[2]};
        wfloat inside = wf_clamp(here[a], wf(0), last);
        point[a] = inside - 1;
        locate(grid, point, &cells[BEFORE + a]);
        point[a] = inside + 1;
        locate(grid, point, &cells[AFTER + a]);
        inverse_lengths[a] = 1 / wf_max(wf_min(inside, wf(1)) + wf_min(last - inside, wf(1)), wf(1));
    }
    locate(grid, here, &cells[HERE]);
    interpolate(grid, cells, GRADIENT_POINTS, values);
}

// The same well inside a bundled grid, where the points share their fractions and most of their voxels. The
// values lack the intercept.
INLINE void sample_around_in_bundles(const Grid *grid, const wfloat here[3], wfloat values[GRADIENT_POINTS]) {
    Cells cells[3]; // before, at and after the point in z
    UNROLL for (int k = 0; k < 3; k++) {
        locate_inside(grid, (wfloat[]){here[0], here[1], wf_floor(here[2]) + (float)(k - 1)}, &cells[k]);
        cells[k].fraction[2] = here[2] - wf_floor(here[2]);
    }
    const wfloat *fraction = cells[1].fraction;
    wint weights = fixed_weights(fraction[2]);
    wfloat words[4], faces[4][2], along_x[4], beyond_y[2];
    UNROLL for (ptrdiff_t side = 0; side < 2; side++) {
        const char *voxels = grid->voxels;
        load_words(voxels + (2 * side - 1) * BUNDLE_RECORD, cells[1].index, NUMBER_U8, words);
        weigh_face(words[0], weights, faces[2 * side]);
        weigh_face(words[3], weights, faces[2 * side + 1]);
        wfloat near[2], far[2];
        load_words(voxels + (2 * side - 1) * (ptrdiff_t)grid->stride[1], cells[1].index, NUMBER_U8, words);
        weigh_face(words[0], weights, near);
        weigh_face(words[3], weights, far);
        beyond_y[side] = lerp(near[side], far[side], fraction[0]);
    }
    UNROLL for (int x = 0; x < 4; x++) {
        along_x[x] = lerp(faces[x][0], faces[x][1], fraction[1]);
    }
    values[BEFORE] = lerp(along_x[0], along_x[1], fraction[0]);
    values[HERE] = lerp(along_x[1], along_x[2], fraction[0]);
    values[AFTER] = lerp(along_x[2], along_x[3], fraction[0]);
    values[BEFORE + 1] = lerp(beyond_y[0], lerp(faces[1][0], faces[2][0], fraction[0]), fraction[1]);
    values[AFTER + 1] = lerp(lerp(faces[1][1], faces[2][1], fraction[0]), beyond_y[1], fraction[1]);
    values[BEFORE + 2] = within_bundle(grid, &cells[0]);
    values[AFTER + 2] = within_bundle(grid, &cells[2]);
    UNROLL for (int i = 0; i < GRADIENT_POINTS; i++) {
        values[i] *= (float)grid->slope * (1.0F / (1 << WEIGHT_BITS));
    }
}

// Each lane goes its own way, so that its rounding does not depend on the others.
__attribute__((noinline)) static void sample_around_anywhere(const Grid *grid, const wfloat here[3],
                                                             wmask is_inside, wmask wanted,
                                                             wfloat values[GRADIENT_POINTS],
                                                             wfloat inverse_lengths[3]) {
    sample_around(grid, here, values, inverse_lengths);
    if (!mask_bits(is_inside & wanted))
        return;
    wfloat inner[3], inner_values[GRADIENT_POINTS];
    UNROLL for (int a = 0; a < 3; a++) {
        inner[a] = wf_select(is_inside, here[a], wf(1));
    }
    sample_around_in_bundles(grid, inner, inner_values);
    UNROLL for (int i = 0; i < GRADIENT_POINTS; i++) {
        values[i] = wf_select(is_inside, inner_values[i], values[i]);
    }
}

// Central differences, which become one-sided at the faces. `ridge` is their size where the two sides
// disagree.
INLINE void gradient_at(const VolumeView *view, const Rays *rays, wfloat t, wmask wanted, wfloat gradient[3],
                        wfloat ridge[3]) {
    const Grid *grid = view->style.grid;
    wfloat here[3], inverse_lengths[3] = {wf(0.5F), wf(0.5F), wf(0.5F)}, values[GRADIENT_POINTS];
    point_at(view, rays, t, here);
    UNROLL for (int a = 0; a < 3; a++) { // so that no other lane forces the slower way
        here[a] = wf_select(wanted, here[a], wf(1));
    }
    wmask is_inside = grid->is_bundled ? lanes_inside(grid, here, 1) : mask_from_bits(0);
    if (LIKELY(mask_bits(is_inside) == ALL_LANES))
        sample_around_in_bundles(grid, here, values);
    else
        sample_around_anywhere(grid, here, is_inside, wanted, values, inverse_lengths);
    UNROLL for (int a = 0; a < 3; a++) {
        wfloat before = (values[HERE] - values[BEFORE + a]) * view->inverse_range;
        wfloat after = (values[AFTER + a] - values[HERE]) * view->inverse_range;
        gradient[a] = (before + after) * inverse_lengths[a];
        ridge[a] = wf_abs(before) + wf_abs(after) - wf_abs(before + after);
    }
}

// Behind a plane that has cut the volume open, the gradient is that of the inside, and often mere noise. What
// one sees there is the cut's flat face. `forward` is the rays' direction in the world.
static wfloat face_cuts(const VolumeView *view, const Rays *rays, wfloat t, const wfloat forward[3],
                        wfloat cosine) {
    for (int i = view->first_cut; i < view->plane_count; i++) {
        const float *plane = view->planes[i];
        wfloat slope = dot_row(plane, rays->direction),
               height = dot_row(plane, rays->origin) + plane[3] + t * slope;
        wfloat weight =
            wf_select(wf_lt(wf(0), slope), wf_clamp(2 - height * (2 / CUT_DEPTH), wf(0), wf(1)), wf(0));
        cosine =
            lerp(cosine, wf_abs(dot_row(view->plane_normals[i], forward)) / wf_sqrt(dot3(forward, forward)),
                 weight);
    }
    return cosine;
}

wfloat WIDE(light_at)(const VolumeView *view, const Rays *rays, wfloat t, wmask wanted) {
    wfloat gradient[3], ridge[3], normal[3], forward[3];
    gradient_at(view, rays, t, wanted, gradient, ridge);
    UNROLL for (int a = 0; a < 3; a++) {
        normal[a] = dot_row(view->normal_to_world[a], gradient);
        forward[a] = dot_row(view->to_world[a], rays->direction);
        ridge[a] *= view->normal_lengths[a];
    }
    // On a ridge the gradient points along it, and would draw dark rings. So ridges count as facing the eye.
    wfloat facing = dot3(normal, forward), doubt = dot3(ridge, ridge),
           inverse_square = 1 / dot3(forward, forward);
    wfloat square = (facing * (facing * inverse_square) + doubt) / (dot3(normal, normal) + doubt);
    // Without a gradient that is NaN, and the color stays whole.
    wfloat cosine = wf_sqrt(wf_min(square, wf(1)));
    if (view->style.mode == VOLUME_COMPOSITE)
        cosine = face_cuts(view, rays, t, forward, cosine);
    return AMBIENT + (1 - AMBIENT) * cosine;
}
