// The stages that draw a tile: cover, then shade, which sets up groups, interpolates, and merges.
#pragma once

#include "raster/canvas.h"
#include "raster/triangle_wide.h"
#include "target/tile_wide.h"

// Where a block is one vector, masking it costs less than mispredicting whether it is whole.
#define MASKS_ARE_FREE (PARTS == 1)

// A depth test, as integers: the bits of floats from 0 to 1 are in the order of their values.
typedef struct {
    wint kept, slack; // passes if depth > (stored & kept) - slack
    wmask writes;
} DepthRule;

INLINE DepthRule depth_rule(const Style *style, bool writes) {
    return (DepthRule){wi(style->depth_test == DEPTH_ALWAYS ? 0 : -1), wi(style->depth_test != DEPTH_LESS),
                       mask_from_bits(writes ? ALL_LANES : 0)};
}

INLINE wmask test_depth(const DepthRule *rule, void *stored, wfloat depth, wmask covered) {
    wint before = wi_load(stored), after = (wint)wf_clamp(depth, wf(0), wf(1));
    wmask passes = covered & wi_lt((before & rule->kept) - rule->slack, after);
    wi_store(stored, wi_select(passes & rule->writes, after, before));
    return passes;
}

// Without colors, alpha still decides whether a blended fragment writes its id.
INLINE bool needs_shading(const Canvas *canvas, const Style *style) {
    return canvas->tile.color_words || style->discards || style->blend != BLEND_NONE;
}

INLINE wmask keeps_sample(wfloat discarded, int sample) {
    return wi_eq(wf_round(discarded) & 1 << (sample & 3), wi(0));
}

// A fragment is the index of its record in the group, then y and x in sixteenths from the tile's top left.
#define FRAGMENT_BITS 10
#define FRAGMENT(index, x, y) ((index) << 2 * FRAGMENT_BITS | (y) << FRAGMENT_BITS | (x))
#define FRAGMENT_RECORD(fragment) ((fragment) >> 2 * FRAGMENT_BITS)

// Fills in the rest of a group whose style, count and records are set. The attributes' first corners, and the
// other two less the first, go to the program scratch's `corners`.
void WIDE(group_set_up)(Canvas *canvas);

// Fills the fragment program's inputs. The fragments are in the order of their records, which none skips, and
// the last is repeated to the end of its vector.
void WIDE(interpolate)(const Canvas *canvas, const uint32_t *fragments, int count);

// Writes the program's outputs, which are in the order of the fragments of those patches of the log.
void WIDE(merge_patches)(Canvas *canvas, int start, int end, int fragment_count);
