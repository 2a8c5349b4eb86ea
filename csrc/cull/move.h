// Fills a set with the bounds of items under their model matrices, to the bit as bounds_move_item would.
#pragma once

#include "cull/bounds.h"

typedef struct {
    Bounds *bounds;
    const float *items; // packed, or NULL if `shared` stands for all
    double shared[BOXES];
    const float *models; // column by column
} BoundsMove;

// Fails, changing nothing, if an item is inside out or a matrix is not a model's.
bool bounds_move(const BoundsMove *move);

// The steps, for items `first` to `end` - 1. The first gives 1 if it finds such a fault, and else 0.
KERNEL(size_t, bounds_check_move, const BoundsMove *move, size_t first, size_t end);
KERNEL(void, bounds_make_move, const BoundsMove *move, size_t first, size_t end);

// The same for one item.
bool bounds_can_move_item(const BoundsMove *move, size_t item);
void bounds_move_one(const BoundsMove *move, size_t item);
