#include "codec/vertices.h"

#include "image/image.h"

#include <math.h>
#include <string.h>

static size_t hash_corner(const uint32_t *const streams[], size_t stream_count, size_t corner, int bits) {
    uint64_t hash = 0;
    for (size_t k = 0; k < stream_count; k++)
        hash = (hash ^ hash >> 32 ^ streams[k][corner]) * 0x9E3779B97F4A7C15u;
    return hash >> (64 - bits);
}

static bool is_vertex(const uint32_t *const streams[], size_t stream_count, size_t corner,
                      const Buffer sources[], uint32_t vertex) {
    for (size_t k = 0; k < stream_count; k++) {
        if (streams[k][corner] != ((const uint32_t *)sources[k].data)[vertex - 1])
            return false;
    }
    return true;
}

void weld_corners(Memory *memory, const uint32_t *const streams[], size_t stream_count, size_t corner_count,
                  Weld *weld) {
    int bits = 64 - __builtin_clzll(corner_count + corner_count / 4 + 1);
    size_t slot_count = (size_t)1 << bits;
    Buffer *sources = weld->sources;
    weld->slots.size = weld->indices.size = 0;
    for (size_t k = 0; k < MAX_STREAMS; k++)
        sources[k].size = 0;
    uint32_t *slots = BUFFER_ADD(memory, &weld->slots, uint32_t, slot_count), vertex_count = 0;
    memset(slots, 0, slot_count * sizeof(uint32_t));
    uint32_t *out = BUFFER_ADD(memory, &weld->indices, uint32_t, corner_count);
    for (size_t corner = 0; corner < corner_count; corner++) {
        size_t slot = hash_corner(streams, stream_count, corner, bits);
        while (slots[slot] && !is_vertex(streams, stream_count, corner, sources, slots[slot]))
            slot = (slot + 1) & (slot_count - 1);
        if (!slots[slot]) {
            slots[slot] = ++vertex_count;
            for (size_t k = 0; k < stream_count; k++)
                *BUFFER_ADD(memory, &sources[k], uint32_t, 1) = streams[k][corner];
        }
        out[corner] = slots[slot];
    }
}

void find_zero_normals(Memory *memory, const float *normals, size_t count, Buffer *vertices) {
    for (size_t i = 0; i < count; i++) {
        float size = fabsf(normals[3 * i]) + fabsf(normals[3 * i + 1]) + fabsf(normals[3 * i + 2]);
        if (!(size > 0 && size < INFINITY))
            *BUFFER_ADD(memory, vertices, uint32_t, 1) = (uint32_t)i + 1;
    }
}

bool linearize_colors(float *colors, size_t count) {
    float levels[256], to_level[2] = {255, 255}; // for color and for alpha
    for (int level = 0; level < 256; level++)
        levels[level] = (float)srgb_to_linear(level / 255.0);
    bool has_alpha = false, is_translucent = false;
    for (size_t i = 0; i < 4 * count; i++) {
        if (colors[i] >= 2)
            to_level[i % 4 == 3] = 1;
        has_alpha |= i % 4 == 3 && colors[i] != 0;
    }
    for (size_t i = 0; i < 4 * count; i++) {
        float level = colors[i] <= 0 ? 0 : MIN(colors[i] * to_level[i % 4 == 3], 255);
        if (i % 4 == 3) {
            colors[i] = has_alpha ? level / 255 : 1;
            is_translucent |= colors[i] < 1;
        } else {
            colors[i] =
                level == (float)(int)level ? levels[(int)level] : (float)srgb_to_linear(level / 255.0);
        }
    }
    return is_translucent;
}
