// F.compose_all, F.mul_all, F.flatten, F.skin and array:add_scaled. An operand is read where it lies if it
// can be, and is otherwise converted in the work block, so no kind of operand makes garbage.
#include "math/batch.h"

#include "bind/bulk.h"
#include "bind/module.h"
#include "bind/value.h"

typedef struct {
    Bulk bulk;
    NumberType type; // that the kernel takes
    size_t size;     // of an item
    size_t items;
    Mat4 single; // the numbers of a single value, which `bulk` then points to
} BatchOperand;

static void use_single(BatchOperand *operand, size_t count) {
    operand->bulk = (Bulk){&operand->single, NUMBER_F64, count, 0, operand->bulk.name};
}

// Bulk data or a single value. A size of 0 takes any number of numbers, as one item.
static void check_operand(lua_State *L, int index, const char *name, NumberType type, size_t size,
                          BatchOperand *operand) {
    operand->bulk.name = name;
    size_t count = test_array(L, index) ? 0 : read_single_value(L, index, &operand->single);
    if (count == MATRIX_FLOATS)
        operand->single = mat4_transpose(&operand->single);
    if (count && size && count != size)
        bad_value(L, index, name,
                  size == 3   ? "vec3 or bulk data"
                  : size == 4 ? "quat or bulk data"
                  : size == 1 ? "bulk data"
                              : "mat4 or bulk data");
    if (count)
        use_single(operand, count);
    else
        operand->bulk = check_bulk(L, index, name, type);
    operand->type = type;
    operand->size = size ? size : operand->bulk.count;
    operand->items = size ? bulk_items(L, &operand->bulk, size) : 1;
}

static void make_operand(Vec4 value, size_t size, BatchOperand *operand) {
    *operand = (BatchOperand){.type = NUMBER_F32, .size = size, .items = 1};
    operand->single = mat4_from_rows(value, value, value, value);
    use_single(operand, size);
}

// The count of items that the operands agree on. One item agrees with any.
static size_t agreed_count(lua_State *L, const BatchOperand *operands, int operand_count) {
    const BatchOperand *first = operands;
    for (const BatchOperand *other = operands + 1; other < operands + operand_count; other++) {
        if (first->items == 1)
            first = other;
        else if (other->items != 1 && other->items != first->items)
            bad_argument(L, other->bulk.name, "1 item or %I expected, as in '%s', got %I",
                         (lua_Integer)first->items, first->bulk.name, (lua_Integer)other->items);
    }
    return first->items;
}

// A string has no room after its end. `out` is overwritten before it is read, unless the items are alike.
static bool needs_copy(lua_State *L, const BatchOperand *operand, const TransformBatch *batch,
                       size_t out_size) {
    if (!operand->bulk.index || lua_type(L, operand->bulk.index) != LUA_TUSERDATA ||
        operand->bulk.type != operand->type)
        return true;
    bool is_alike = operand->size == out_size && operand->items == batch->count;
    return operand->bulk.data == batch->out && !(is_alike && batch->kind < BATCH_SKIN_POINTS);
}

// Fills in the inputs. No Lua code may run between this and the kernel, since they may lie in the work block.
static void place_inputs(lua_State *L, TransformBatch *batch, const BatchOperand *operands, int count,
                         size_t out_size) {
    bool copies[MAX_BATCH_INPUTS];
    Layout layout = {0};
    for (int i = 0; i < count; i++) {
        copies[i] = needs_copy(L, &operands[i], batch, out_size);
        if (copies[i])
            LAYOUT_ARRAY(&layout, float, operands[i].bulk.count);
    }
    take_work_block(L, &layout);
    for (int i = 0; i < count; i++) {
        const BatchOperand *operand = &operands[i];
        batch->inputs[i] = (BatchInput){operand->bulk.data, operand->items == 1 ? 0 : operand->size};
        if (copies[i]) {
            float *copy = LAYOUT_ARRAY(&layout, float, operand->bulk.count);
            bulk_read(L, &operand->bulk, 0, operand->bulk.count, operand->type, copy);
            batch->inputs[i].items = copy;
        }
    }
}

// Leaves the array for the result at `out`, unchanged as yet.
static Array *prepare(lua_State *L, TransformBatch *batch, const BatchOperand *operands, int count, int out,
                      size_t out_size) {
    size_t length = batch->count * out_size;
    Array *result = prepare_out_array(L, out, NUMBER_F32, length, length);
    batch->out = result->data;
    place_inputs(L, batch, operands, count, out_size);
    return result;
}

static int finish(lua_State *L, const TransformBatch *batch, Array *result, int out, size_t out_size) {
    batch_run(batch);
    return give_out_array(L, out, result, batch->count * out_size);
}

static int run(lua_State *L, TransformBatch *batch, const BatchOperand *operands, int count, int out,
               size_t out_size) {
    return finish(L, batch, prepare(L, batch, operands, count, out, out_size), out, out_size);
}

static int compose_all(lua_State *L) {
    lua_settop(L, 4);
    BatchOperand operands[3];
    check_operand(L, 1, "translations", NUMBER_F32, 3, &operands[0]);
    if (is_absent(L, 2))
        make_operand((Quat){0, 0, 0, 1}, 4, &operands[1]);
    else
        check_operand(L, 2, "rotations", NUMBER_F32, 4, &operands[1]);
    if (is_absent(L, 3) || lua_type(L, 3) == LUA_TNUMBER) {
        double scale = is_absent(L, 3) ? 1 : lua_tonumber(L, 3);
        make_operand((Vec4){scale, scale, scale, 0}, 3, &operands[2]);
    } else {
        check_operand(L, 3, "scales", NUMBER_F32, 3, &operands[2]);
    }
    TransformBatch batch = {BATCH_COMPOSE, .count = agreed_count(L, operands, 3)};
    return run(L, &batch, operands, 3, 4, MATRIX_FLOATS);
}

static int mul_all(lua_State *L) {
    lua_settop(L, 3);
    BatchOperand operands[2];
    check_operand(L, 1, "a", NUMBER_F32, MATRIX_FLOATS, &operands[0]);
    check_operand(L, 2, "b", NUMBER_F32, MATRIX_FLOATS, &operands[1]);
    TransformBatch batch = {BATCH_MUL, .count = agreed_count(L, operands, 2)};
    return run(L, &batch, operands, 2, 3, MATRIX_FLOATS);
}

static int flatten(lua_State *L) {
    lua_settop(L, 3);
    BatchOperand operands[2];
    check_operand(L, 1, "locals", NUMBER_F32, MATRIX_FLOATS, &operands[0]);
    check_operand(L, 2, "parents", NUMBER_U32, 1, &operands[1]);
    TransformBatch batch = {BATCH_FLATTEN, .count = agreed_count(L, operands, 2)};
    Array *result = prepare(L, &batch, operands, 2, 3, MATRIX_FLOATS);
    const uint32_t *parents = batch.inputs[1].items;
    size_t bad = DISPATCH(batch_find_bad_index)(parents, operands[1].items, 0, 1, 1);
    if (bad < operands[1].items)
        bad_argument(L, "parents", "0 or an earlier index expected at element %I, got %I",
                     (lua_Integer)bad + 1, (lua_Integer)parents[bad]);
    return finish(L, &batch, result, 3, MATRIX_FLOATS);
}

static int skin(lua_State *L, BatchKind kind, const char *name, size_t size) {
    enum { VECTORS, JOINTS, WEIGHTS, MATRICES };
    lua_settop(L, 5);
    BatchOperand operands[4];
    check_operand(L, 1, name, NUMBER_F32, size, &operands[VECTORS]);
    // A point has four joints, unless the data holds a larger multiple of four for each of several points.
    size_t points = operands[VECTORS].items, group = 4;
    check_operand(L, 2, "joints", NUMBER_U32, 0, &operands[JOINTS]);
    if (points > 1 && operands[JOINTS].size % (4 * points) == 0)
        group = MAX(operands[JOINTS].size / points, 4);
    check_operand(L, 3, "weights", NUMBER_F32, 0, &operands[WEIGHTS]);
    for (BatchOperand *operand = &operands[JOINTS]; operand <= &operands[WEIGHTS]; operand++) {
        operand->size = group;
        operand->items = bulk_items(L, &operand->bulk, group);
    }
    check_operand(L, 4, "matrices", NUMBER_F32, MATRIX_FLOATS, &operands[MATRICES]);
    TransformBatch batch = {kind, .count = agreed_count(L, operands, 3), .group = group};
    Array *result = prepare(L, &batch, operands, 4, 5, size);
    check_index_range(L, "joints", batch.inputs[JOINTS].items, 0, operands[JOINTS].bulk.count,
                      operands[MATRICES].items);
    return finish(L, &batch, result, 5, size);
}

static int skin_points(lua_State *L) {
    return skin(L, BATCH_SKIN_POINTS, "points", 3);
}

static int skin_normals(lua_State *L) {
    return skin(L, BATCH_SKIN_NORMALS, "normals", 3);
}

static int skin_tangents(lua_State *L) {
    return skin(L, BATCH_SKIN_TANGENTS, "tangents", 4);
}

int array_add_scaled(lua_State *L) {
    lua_settop(L, 4);
    check_object(L, 1, "self", &ARRAY_TYPE);
    BatchOperand operands[2];
    check_operand(L, 1, "self", NUMBER_F32, 1, &operands[0]);
    check_operand(L, 2, "other", NUMBER_F32, 0, &operands[1]);
    size_t count = operands[0].items, group = operands[1].size;
    if (group == count) {
        operands[1].size = group = 1;
        operands[1].items = count;
    } else if (group == 0 || group > MATRIX_FLOATS || count % group != 0) {
        bad_argument(L, "other", "%I numbers expected, or one item of up to 16 that divides them, got %I",
                     (lua_Integer)count, (lua_Integer)group);
    }
    TransformBatch batch = {BATCH_ADD_SCALED, .count = count, .group = group};
    batch.factor = is_absent(L, 3) ? 1 : (float)check_number(L, 3, "factor");
    return run(L, &batch, operands, 2, 4, 1);
}

void open_batch(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"compose_all", compose_all},
        {"mul_all", mul_all},
        {"flatten", flatten},
        {"skin", skin_points},
        {"skin_normals", skin_normals},
        {"skin_tangents", skin_tangents},
        {NULL, NULL},
    };
    luaL_setfuncs(L, functions, 0);
}
