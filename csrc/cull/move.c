#include "cull/move.h"

#include "base/ranges.h"

#define FEWEST_MOVED_ITEMS 8192

static Mat4 read_item(const BoundsMove *move, size_t item, double values[BOXES]) {
    size_t size = move->bounds->shape;
    for (size_t i = 0; i < size; i++)
        values[i] = move->items ? move->items[item * size + i] : move->shared[i];
    return mat4_from_floats(move->models + item * 16);
}

bool bounds_can_move_item(const BoundsMove *move, size_t item) {
    double values[BOXES] = {0};
    Mat4 model = read_item(move, item, values);
    return !bounds_inside_out(move->bounds->shape, values) && mat4_is_model(&model);
}

void bounds_move_one(const BoundsMove *move, size_t item) {
    double values[BOXES] = {0};
    Mat4 model = read_item(move, item, values);
    bounds_move_item(move->bounds->shape, values, &model);
    bounds_store(move->bounds, item, values);
}

static size_t check_range(const void *move, size_t first, size_t end, uint32_t *list) {
    (void)list;
    return DISPATCH(bounds_check_move)(move, first, end);
}

static size_t move_range(const void *move, size_t first, size_t end, uint32_t *list) {
    (void)list;
    DISPATCH(bounds_make_move)(move, first, end);
    return 0;
}

bool bounds_move(const BoundsMove *move) {
    size_t count = move->bounds->count;
    if (bounds_inside_out(move->bounds->shape, move->shared) ||
        run_in_ranges(check_range, move, count, FEWEST_MOVED_ITEMS, NULL) > 0)
        return false;
    run_in_ranges(move_range, move, count, FEWEST_MOVED_ITEMS, NULL);
    return true;
}
