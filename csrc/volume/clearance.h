// How far each brick is from the nearest one that holds something to draw, in bricks along the axis on which
// they are farthest apart. A ray may jump to the edge of that cube. After Cohen and Sheffer, "Proximity
// clouds".
#pragma once

#include "volume/table.h"

#define MAX_CLEARANCE 8

// Bricks that lie before and after the clearances, so that vectors can overlap either end.
#define CLEARANCE_MARGIN MAX_LANES

static inline void clearance_layout(Bricks *bricks, Layout *layout) {
    bricks->clearance = LAYOUT_ARRAY(layout, float, bricks->count + 2 * (size_t)CLEARANCE_MARGIN);
    bricks->spare = LAYOUT_ARRAY(layout, float, bricks->count + 2 * (size_t)CLEARANCE_MARGIN);
    table_layout(bricks, layout);
}

// Something to draw is any value that the transfer absorbs at or, if that is NULL, the level. Sets the
// bricks' `clearance`, `first` and `last`, and takes no time if they are already right.
KERNEL(void, find_clearance, Bricks *bricks, const Transfer *transfer, float level);
