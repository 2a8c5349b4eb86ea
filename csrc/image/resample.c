#include "image/resample.h"

#include "base/parallel.h"

#include <math.h>
#include <string.h>

#define GAUSSIAN_REACH 4 // in sigmas
#define PIXELS_PER_BAND 16384

// A wide Gaussian is two narrower ones with a coarse grid between them, so its cost does not grow with sigma.
// With this many of the grid's samples per sigma, they differ from the whole by 2e-5.
#define MAX_DIRECT_SIGMA 3
#define SAMPLES_PER_SIGMA 1.5

static double reach_of(const FilterAxis *axis) {
    return axis->sigma > 0 ? ceil(GAUSSIAN_REACH * axis->sigma) + 0.5 : 0.5 * MAX(axis->step, 1) + 0.5;
}

static double weight_at(const FilterAxis *axis, double distance) {
    if (axis->sigma > 0)
        return exp(-0.5 * (distance / axis->sigma) * (distance / axis->sigma));
    return CLAMP(reach_of(axis) - fabs(distance), 0, 1);
}

static void lay_out_axis(FilterAxis *axis, Layout *layout) {
    axis->taps = (int)MIN(ceil(2 * reach_of(axis)), axis->source_size);
    axis->stride = round_up((size_t)axis->size, MAX_LANES);
    axis->first = LAYOUT_ARRAY(layout, uint32_t, axis->stride);
    axis->weights = LAYOUT_ARRAY(layout, float, axis->stride *(size_t)axis->taps);
}

static void fill_axis(const FilterAxis *axis) {
    memset(axis->first, 0, axis->stride * sizeof(uint32_t));
    memset(axis->weights, 0, axis->stride * (size_t)axis->taps * sizeof(float));
    double reach = reach_of(axis);
    for (int i = 0; i < axis->size; i++) {
        double center = axis->origin + i * axis->step, total = 0, before = 0, after = 0;
        int low = (int)floor(center - reach) + 1, end = low + (int)ceil(2 * reach);
        int first = CLAMP(low, 0, axis->source_size - axis->taps), last = axis->taps - 1;
        float *weights = axis->weights + i;
        for (int tap = low - first; tap < end - first; tap++) {
            double weight = weight_at(axis, first + tap - center);
            total += weight;
            if (tap < 0)
                before += weight;
            else if (tap > last)
                after += weight;
            else
                weights[(size_t)tap * axis->stride] = (float)weight;
        }
        weights[0] += (float)before;
        weights[(size_t)last * axis->stride] += (float)after;
        for (int tap = 0; tap <= last; tap++)
            weights[(size_t)tap * axis->stride] /= (float)total;
        axis->first[i] = (uint32_t)first;
    }
}

static void add_pass(Resampling *plan, Layout *layout, FilterAxis across, FilterAxis down, int threads) {
    FilterPass *pass = &plan->passes[plan->pass_count++];
    *pass = (FilterPass){.across = across, .down = down};
    lay_out_axis(&pass->across, layout);
    lay_out_axis(&pass->down, layout);
    // Boxes overlap by no more than a few rows.
    pass->ring_rows = down.sigma > 0 ? pass->down.taps : MIN(pass->down.taps, 3);
    size_t pixels = (size_t)MAX(across.size, across.source_size) * (size_t)MAX(down.size, down.source_size);
    pass->bands = (int)MIN(divide_up(pixels, PIXELS_PER_BAND), (size_t)MIN(threads, down.size));
    pass->band_floats = 4 * (round_up((size_t)across.source_size, MAX_LANES) +
                             (1 + (size_t)pass->ring_rows) * pass->across.stride);
    pass->scratch = LAYOUT_ARRAY(layout, float, pass->band_floats *(size_t)pass->bands);
}

static FilterAxis box_axis(int source_size, int size) {
    double step = (double)source_size / size;
    return (FilterAxis){.source_size = source_size, .size = size, .origin = 0.5 * step - 0.5, .step = step};
}

void resize_lay_out(Resampling *plan, Layout *layout, const Image *source, int width, int height,
                    int threads) {
    *plan = (Resampling){0};
    if (source->format != FORMAT_R32U && (width != source->width || height != source->height))
        add_pass(plan, layout, box_axis(source->width, width), box_axis(source->height, height), threads);
}

static FilterAxis direct_axis(int size, double sigma) {
    return (FilterAxis){.source_size = size, .size = size, .step = 1, .sigma = sigma};
}

// The coarse grid reaches past the edges, as far as the second Gaussian does.
static FilterAxis to_coarse(int size, double sigma) {
    double step = sigma / SAMPLES_PER_SIGMA, margin = ceil(GAUSSIAN_REACH * SAMPLES_PER_SIGMA * sqrt(0.5));
    return (FilterAxis){.source_size = size,
                        .size = (int)(ceil((size - 1) / step) + 1 + 2 * margin),
                        .origin = -margin * step,
                        .step = step,
                        .sigma = sigma * sqrt(0.5)};
}

static FilterAxis from_coarse(FilterAxis to) {
    return (FilterAxis){.source_size = to.size,
                        .size = to.source_size,
                        .origin = -to.origin / to.step,
                        .step = 1 / to.step,
                        .sigma = to.sigma / to.step};
}

void blur_lay_out(Resampling *plan, Layout *layout, const Image *source, double sigma, bool in_place,
                  int threads) {
    *plan = (Resampling){0};
    if (sigma > MAX_DIRECT_SIGMA) {
        FilterAxis across = to_coarse(source->width, sigma), down = to_coarse(source->height, sigma);
        image_lay_out(&plan->middle, layout, across.size, down.size, FORMAT_RGBA32F);
        add_pass(plan, layout, across, down, threads);
        add_pass(plan, layout, from_coarse(across), from_coarse(down), threads);
    } else if (sigma > 0.1) { // below this, the neighbors weigh less than 1e-21
        if (in_place)
            image_lay_out(&plan->middle, layout, source->width, source->height, source->format);
        add_pass(plan, layout, direct_axis(source->width, sigma), direct_axis(source->height, sigma),
                 threads);
    }
}

typedef struct {
    const FilterPass *pass;
    const Image *source, *result;
} PassJob;

static void run_band(void *context, size_t band, int worker) {
    (void)worker;
    const PassJob *job = context;
    DISPATCH(filter_band)(job->pass, job->source, job->result, (int)band);
}

static void run_pass(const FilterPass *pass, const Image *source, const Image *result) {
    fill_axis(&pass->across);
    fill_axis(&pass->down);
    parallel_for((size_t)pass->bands, pass->bands, run_band, &(PassJob){pass, source, result});
}

static void take_nearest(const Image *source, const Image *result) {
    for (int y = 0; y < result->height; y++) {
        const uint32_t *from = image_pixel(source, 0, (2 * y + 1) * source->height / (2 * result->height));
        uint32_t *to = image_pixel(result, 0, y);
        for (int x = 0; x < result->width; x++)
            to[x] = from[(2 * x + 1) * source->width / (2 * result->width)];
    }
}

void resample(Resampling *plan, const Image *source, Image *result) {
    if (plan->pass_count == 2) {
        run_pass(&plan->passes[0], source, &plan->middle);
        run_pass(&plan->passes[1], &plan->middle, result);
    } else if (plan->pass_count == 1) {
        if (plan->middle.pixels) {
            memcpy(plan->middle.pixels, source->pixels, image_bytes(source));
            source = &plan->middle;
        }
        run_pass(&plan->passes[0], source, result);
    } else if (source->width == result->width && source->height == result->height) {
        memmove(result->pixels, source->pixels, image_bytes(source));
    } else {
        take_nearest(source, result);
    }
    result->version++;
}
