#include "image/texture.h"

#include "base/pages.h"
#include "base/parallel.h"

#include <stdatomic.h>
#include <string.h>

#define TEXELS_PER_TASK 32768

void texture_lay_out(Texture *texture, Layout *layout) {
    if (texture_is_nearest(texture))
        return;
    const Image *image = texture->image;
    texture->kind = format_is_bytes(image->format) ? TEXEL_FIXED : (TexelKind)format_words(image->format);
    texture->level_count = 1;
    int mipmaps_width = 0, rows = image->height + 2;
    while (texture->filter >= FILTER_TRILINEAR && MAX(image->width, image->height) >> texture->level_count)
        mipmaps_width += level_side(image->width, texture->level_count++) + 2;

    // Whole vectors are written to each row.
    texture->pitch = MAX(image->width + 2, mipmaps_width) + MAX_LANES;
    for (int entry = 0; entry <= texture->level_count; entry++) {
        int level = MIN(entry, texture->level_count - 1);
        texture->widths[entry] = (float)level_side(image->width, level) * FRACTION_ONE;
        texture->heights[entry] = (float)level_side(image->height, level) * FRACTION_ONE;
        if (level < 2)
            texture->corners[entry] = level * rows * texture->pitch;
        else
            texture->corners[entry] = texture->corners[level - 1] + level_side(image->width, level - 1) + 2;
    }
    if (texture->level_count > 1)
        rows += level_side(image->height, 1) + 2;
    size_t words = (size_t)rows * (size_t)texture->pitch * texture->kind;
    texture->texels = LAYOUT_ARRAY(layout, uint32_t, words);
    if (texture->texels)
        prefer_huge_pages(texture->texels, words * sizeof(uint32_t));
}

typedef struct {
    const Texture *texture;
    int level, width, height, rows_per_task;
    atomic_bool is_translucent;
} LevelJob;

// The border is at -1 and at the width or height.
static uint32_t *texel_at(const LevelJob *job, int x, int y) {
    const Texture *texture = job->texture;
    int index = texture->corners[job->level] + (y + 1) * texture->pitch + x + 1;
    return texture->texels + (size_t)index * texture->kind;
}

static void fill_rows(void *context, size_t index, int worker) {
    (void)worker;
    LevelJob *job = context;
    int first = (int)index * job->rows_per_task, end = MIN(first + job->rows_per_task, job->height);
    if (!DISPATCH(texture_fill)(job->texture, job->level, first, end))
        job->is_translucent = true;

    size_t bytes = 4 * (size_t)job->texture->kind;
    int last = job->width - 1, before = job->texture->wrap[0] == WRAP_REPEAT ? last : 0;
    for (int y = first; y < end; y++) {
        memcpy(texel_at(job, -1, y), texel_at(job, before, y), bytes);
        memcpy(texel_at(job, last + 1, y), texel_at(job, last - before, y), bytes);
    }
}

// Returns whether the level is opaque.
static bool fill_level(const Texture *texture, int level) {
    int width = level_side(texture->image->width, level), height = level_side(texture->image->height, level);
    LevelJob job = {texture, level, width, height, TEXELS_PER_TASK / width, false};
    parallel_for(divide_up((size_t)height, (size_t)job.rows_per_task), parallel_threads(), fill_rows, &job);

    size_t bytes = 4 * (size_t)texture->kind * ((size_t)width + 2);
    int last = height - 1, above = texture->wrap[1] == WRAP_REPEAT ? last : 0;
    memcpy(texel_at(&job, -1, -1), texel_at(&job, -1, above), bytes);
    memcpy(texel_at(&job, -1, last + 1), texel_at(&job, -1, last - above), bytes);
    return !job.is_translucent;
}

void texture_refresh(Texture *texture) {
    image_make_current(texture->image);
    if (texture->level_count == 0 || (texture->is_filled && texture->version == texture->image->version))
        return;
    texture->is_opaque = fill_level(texture, 0);
    for (int level = 1; level < texture->level_count; level++)
        fill_level(texture, level);
    texture->is_filled = true;
    texture->version = texture->image->version;
}
