#include "volume/table.h"

// The most that a channel may change from one cell to the next. A value is off by half a cell at worst.
#define COLOR_CHANGE 0.002
#define EXTINCTION_CHANGE 0.002 // of the highest

// Rounding the integrals may change the optical depth across the whole box by this much.
#define ROUNDING_DEPTH 0.001

// Infinite if the transfer jumps.
static double cells_needed_per_value(const Grid *grid, const Transfer *transfer) {
    const TransferPoint *first = transfer->points, *last = first + transfer->point_count - 1;
    double steepest[4] = {0}, highest = 0;
    for (const TransferPoint *a = first, *b = a + 1; a < last; a++, b++) {
        if (b->value < grid->low || a->value > grid->high)
            continue;
        highest = fmax(highest, fmax(a->channels[EXTINCTION], b->channels[EXTINCTION]));
        for (int c = 0; c < 4; c++) {
            double rise = fabs(b->channels[c] - a->channels[c]);
            bool shows = c == EXTINCTION || a->channels[EXTINCTION] > 0 || b->channels[EXTINCTION] > 0;
            if (rise > 0 && shows)
                steepest[c] = fmax(steepest[c], rise / (b->value - a->value));
        }
    }
    double for_color = fmax(steepest[0], fmax(steepest[1], steepest[2])) / COLOR_CHANGE;
    return highest > 0 ? fmax(for_color, steepest[EXTINCTION] / (EXTINCTION_CHANGE * highest)) : 0;
}

static void sample_integrands(const Transfer *transfer, double value, double integrands[4]) {
    transfer_sample(transfer, value, integrands);
    for (int c = 0; c < 3; c++)
        integrands[c] *= integrands[EXTINCTION];
}

static bool make_table(TransferTable *table, const Grid *grid, const Transfer *transfer) {
    double level = fabs(grid->slope), range = grid->high - grid->low;
    if (!table->nodes || grid->type == NUMBER_F32 || !(range > 1e-30))
        return false;
    double cells_per_level = fmax(ceil(cells_needed_per_value(grid, transfer) * level), 1);
    double width = level / cells_per_level, cells = round(range / width) + 1;
    // Floats must be able to tell the cells apart.
    if (!(cells <= MAX_TABLE_CELLS && fmax(-grid->low, grid->high) + fabs(grid->intercept) < 0x1p19 * width))
        return false;

    double sums[4] = {0}, integrands[4];
    for (int i = 0; i < (int)cells; i++) {
        sample_integrands(transfer, grid->low + i * width, integrands);
        for (int c = 0; c < 4; c++)
            sums[c] += integrands[c];
    }
    double unit = fmax(fmax(sums[0], sums[1]), fmax(sums[2], sums[3])) / (INT32_MAX - MAX_TABLE_CELLS);
    if (!(unit > 1e-30 && unit * vec3_length(grid_extent(grid)) <= 2 * ROUNDING_DEPTH))
        return false;
    for (int c = 0; c < 4; c++)
        table->nodes[0][c] = 0;
    for (int i = 0; i < (int)cells; i++) {
        sample_integrands(transfer, grid->low + i * width, integrands);
        for (int c = 0; c < 4; c++)
            table->nodes[i + 1][c] = table->nodes[i][c] + (int32_t)lrint(integrands[c] / unit);
    }
    table->nodes_per_value = (float)(1 / width);
    table->first_node = (float)(0.5 - grid->low / width);
    table->unit = (float)unit;
    return true;
}

const TransferTable *table_for(Grid *grid, const Transfer *transfer) {
    TransferTable *table = &grid->bricks.table;
    if (!table->is_made)
        table->is_usable = make_table(table, grid, transfer);
    table->is_made = true;
    return table->is_usable ? table : NULL;
}
