// Makes the levels of a filtered texture.
#include "image/texels_wide.h"

typedef uint64_t wpairs __attribute__((vector_size(LANES * 8)));

INLINE void store_texels(TexelKind kind, uint32_t *to, Texels texels) {
    if (kind == TEXEL_FLOAT) {
        wf_scatter4(to, 4, texels.words);
    } else if (kind == TEXEL_FIXED) {
        wpairs pairs = __builtin_convertvector((wuint)texels.words[0], wpairs) |
                       __builtin_convertvector((wuint)texels.words[1], wpairs) << 32;
        memcpy(to, &pairs, sizeof pairs);
    } else {
        wf_store(to, texels.words[0]);
    }
}

INLINE uint32_t *row_of(const Texture *texture, int level, int y) {
    return texture->texels + (size_t)(texture->corners[level] + (y + 1) * texture->pitch + 1) * texture->kind;
}

INLINE bool copy_row(TexelKind kind, const Texture *texture, int y) {
    const Image image = *texture->image;
    uint32_t *row = row_of(texture, 0, y);
    unsigned opaque = ALL_LANES;
    for (int x = 0; x < image.width; x += LANES) {
        Texels texels;
        wfloat *rgba = texels.words;
        pixels_load(&image, x, y, rgba);
        if (texture->ignores_alpha)
            rgba[3] = wf(1);
        opaque &= mask_bits(wf_eq(rgba[3], wf(1)));
        if (kind == TEXEL_FIXED) {
            wfloat weight = rgba[3] * FIXED_ONE;
            rgba[0] = (wfloat)(wf_round(rgba[0] * weight) | wf_round(rgba[1] * weight) << 16);
            rgba[1] = (wfloat)(wf_round(rgba[2] * weight) | wf_round(weight) << 16);
        } else if (kind == TEXEL_FLOAT) {
            color_premultiply(rgba);
        }
        store_texels(kind, row + (size_t)x * kind, texels);
    }
    return opaque == ALL_LANES;
}

// A box filter along one axis. Over an even side it is the middle of two texels. Over an odd one it covers
// parts of three, and is a mix of two positions: one between the first two, and one between the last two.
typedef struct {
    wint fractions[2], second_share;
    bool is_odd;
} Box;

INLINE Box box_at(wint position, int larger_side) {
    if (larger_side == 1 || larger_side % 2 == 0)
        return (Box){.fractions = {wi(larger_side == 1 ? 0 : FRACTION_ONE / 2)}};
    int side = larger_side / 2;
    wfloat first = wf_from_int(side - position), last = wf_from_int(position + 1);
    float half_middle = 0.5f * (float)side;
    return (Box){{wf_round(FRACTION_ONE * half_middle / (first + half_middle)),
                  wf_round(FRACTION_ONE * last / (last + half_middle))},
                 wf_round((last + half_middle) * (FRACTION_ONE / (float)larger_side)),
                 true};
}

INLINE Texels box_across(TexelKind kind, const uint32_t *texels, size_t pitch, wint x, const Box *box,
                         wint down) {
    Footprint at = {.across = box->fractions[0], .down = down};
    wi_store(at.top_left, 2 * x);
    Texels first = texels_bilinear(kind, texels, pitch, &at);
    if (!box->is_odd)
        return first;
    at.across = box->fractions[1];
    return texels_lerp(kind, first, texels_bilinear(kind, texels + kind, pitch, &at), box->second_share);
}

INLINE void reduce_row(TexelKind kind, const Texture *texture, int level, int y) {
    int larger_width = level_side(texture->image->width, level - 1), width = level_side(larger_width, 1);
    Box down = box_at(wi(y), level_side(texture->image->height, level - 1));
    const uint32_t *larger = row_of(texture, level - 1, 2 * y);
    uint32_t *row = row_of(texture, level, y);
    size_t pitch = (size_t)texture->pitch;
    for (int first = 0; first < width; first += LANES) {
        wint x = wi_min(first + wi_lanes(), wi(width - 1));
        Box across = box_at(x, larger_width);
        Texels mean = box_across(kind, larger, pitch, x, &across, down.fractions[0]);
        if (down.is_odd) {
            Texels lower = box_across(kind, larger + pitch * kind, pitch, x, &across, down.fractions[1]);
            mean = texels_lerp(kind, mean, lower, down.second_share);
        }
        store_texels(kind, row + (size_t)first * kind, mean);
    }
}

INLINE bool fill(TexelKind kind, const Texture *texture, int level, int first_row, int end_row) {
    bool is_opaque = true;
    for (int y = first_row; y < end_row; y++) {
        if (level == 0)
            is_opaque &= copy_row(kind, texture, y);
        else
            reduce_row(kind, texture, level, y);
    }
    return is_opaque;
}

bool WIDE(texture_fill)(const Texture *texture, int level, int first_row, int end_row) {
    if (texture->kind == TEXEL_FIXED)
        return fill(TEXEL_FIXED, texture, level, first_row, end_row);
    if (texture->kind == TEXEL_FLOAT)
        return fill(TEXEL_FLOAT, texture, level, first_row, end_row);
    return fill(TEXEL_GRAY, texture, level, first_row, end_row);
}
