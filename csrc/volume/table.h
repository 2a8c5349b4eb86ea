// A smooth transfer as a table of running integrals, so that a step takes one lookup however many points
// there are. The table's cells are centered on the values that a voxel can have, which so stay exact.
#pragma once

#include "volume/grid.h"
#include "volume/transfer.h"

#define MAX_TABLE_CELLS 4096
#define LEAST_TABLED_BRICKS 4096 // the table would be much of a smaller grid's memory

static inline void table_layout(Bricks *bricks, Layout *layout) {
    size_t size = sizeof *bricks->table.nodes;
    bricks->table.nodes =
        bricks->count < LEAST_TABLED_BRICKS ? NULL : layout_take(layout, MAX_TABLE_CELLS + 1, size);
}

// The grid's table for the transfer that its clearance is for. NULL if the grid is small or holds floats, or
// if the transfer changes too quickly.
const TransferTable *table_for(Grid *grid, const Transfer *transfer);
