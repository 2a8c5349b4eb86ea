#include "volume/cells_wide.h"

INLINE void load_corners(const Grid *grid, const Cells *cells, wfloat corners[8], NumberType type,
                         bool is_bundled) {
    wfloat words[4];
    if (is_bundled) {
        load_words(grid->voxels, cells->index, type, words);
        UNROLL for (int i = 0; i < 8; i++) {
            corners[i] = number_in((wint)words[i % 2 ? 3 : 0], i / 2, type);
        }
        return;
    }
    UNROLL for (size_t row = 0; row < 4; row++) {
        size_t first = row % 2 * grid->stride[1] + row / 2 * grid->stride[2];
        load_words((const char *)grid->voxels + first * number_size(type), cells->index, type, words);
        UNROLL for (int x = 0; x < 2; x++) {
            corners[2 * row + (size_t)x] = type == NUMBER_F32 ? words[x] : number_in((wint)words[0], x, type);
        }
    }
}

INLINE void load_walk(const Grid *restrict grid, Walk *restrict walk, NumberType type, bool is_bundled) {
    float slope = (float)grid->slope, intercept = (float)grid->intercept;
    for (int cell = 0; cell < WALK; cell++) {
        wfloat *numbers = walk->corners[cell];
        load_corners(grid, &walk->middles[cell], numbers, type, is_bundled);
        if (grid->size[0] == 1) { // what follows a row may be anything
            UNROLL for (int i = 0; i < 8; i += 2) {
                numbers[i + 1] = numbers[i];
            }
        }
        wfloat low = numbers[0], high = low;
        UNROLL for (int i = 1; i < 8; i++) {
            low = wf_min(low, numbers[i]);
            high = wf_max(high, numbers[i]);
        }
        low = low * slope + intercept, high = high * slope + intercept;
        walk->low[cell] = wf_min(low, high);
        walk->high[cell] = wf_max(low, high);
    }
}

void WIDE(walk_cells)(const VolumeView *view, const Rays *rays, wfloat start, wfloat end, Walk *walk) {
    Lattice lattice;
    lattice_begin(view, rays, 0, 1, start, &lattice);
    walk->t[0] = start;
    for (int cell = 0; cell < WALK; cell++) {
        walk->t[cell + 1] = wf_clamp(lattice_next(&lattice), walk->t[cell], end);
        wfloat middle[3];
        UNROLL for (int a = 0; a < 3; a++) {
            middle[a] = lattice.origin[a] + 0.5F * (walk->t[cell] + walk->t[cell + 1]) * rays->direction[a];
        }
        locate(view->style.grid, middle, &walk->middles[cell]);
    }
    WITH_STORAGE(view->style.grid, load_walk, view->style.grid, walk);
}

// Of the quadratic that is its slope. Without any, they come out as harmless places.
INLINE void find_turns(const Cubic *cubic, wfloat range, wfloat turns[2]) {
    wfloat scale = 1 / range; // keeps the squares within a float's range
    wfloat a = 3 * scale * cubic->terms[3], half_b = scale * cubic->terms[2], c = scale * cubic->terms[1];
    wfloat root = wf_sqrt(wf_max(half_b * half_b - a * c, wf(0)));
    wfloat q = wf_select(wf_lt(half_b, wf(0)), root, -root) - half_b;
    wfloat one = wf_clamp(q / a, wf(0), wf(1)), other = wf_clamp(c / q, wf(0), wf(1));
    turns[0] = wf_min(one, other);
    turns[1] = wf_max(one, other);
}

void WIDE(cubic_in_cell)(const Grid *grid, const Rays *rays, const Walk *walk, int cell, Cubic *cubic,
                         wfloat turns[2]) {
    Cubic parts[8] = {0};
    UNROLL for (int i = 0; i < 8; i++) {
        parts[i].terms[0] = walk->corners[cell][i];
    }
    // Each axis halves the count of polynomials, and raises their degree.
    UNROLL for (int a = 0; a < 3; a++) {
        wfloat middle = walk->middles[cell].fraction[a];
        // Beyond the outermost voxels, nothing changes along this axis.
        wfloat most = wf_min(middle, 1 - middle);
        wfloat half = wf_clamp(0.5F * (walk->t[cell + 1] - walk->t[cell]) * rays->direction[a], -most, most);
        wfloat first = middle - half, change = half + half;
        int count = 4 >> a;
        UNROLL for (int i = 0; i < count; i++) {
            Cubic low = parts[2 * i], high = parts[2 * i + 1];
            wfloat carried = wf(0);
            UNROLL for (int k = 0; k <= a; k++) {
                wfloat rise = high.terms[k] - low.terms[k];
                parts[i].terms[k] =
                    k > 0 ? low.terms[k] + rise * first + carried : low.terms[k] + rise * first;
                carried = rise * change;
            }
            parts[i].terms[a + 1] = carried;
        }
    }
    UNROLL for (int k = 0; k < 4; k++) {
        cubic->terms[k] = parts[0].terms[k] * (float)grid->slope;
    }
    cubic->terms[0] += (float)grid->intercept;
    find_turns(cubic, walk->high[cell] - walk->low[cell], turns);
}
