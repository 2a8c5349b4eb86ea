// F.transfer.
#include "volume/transfer.h"

#include "bind/module.h"
#include "bind/value.h"
#include "bind/volume.h"
#include "volume/grid.h"

#include <stdio.h>

const Type TRANSFER_TYPE = {"transfer", sizeof(Transfer), false};

static TransferPoint read_point(lua_State *L, int number, double least_value) {
    static const char *const FIELDS[] = {"value", "r", "g", "b", "extinction"};
    char name[40];
    (void)snprintf(name, sizeof name, "points[%d]", number);
    lua_rawgeti(L, 1, number);
    if (!lua_istable(L, -1))
        bad_value(L, -1, name, "{value, r, g, b, extinction}");
    if (lua_rawlen(L, -1) != COUNT_OF(FIELDS))
        bad_argument(L, name, "{value, r, g, b, extinction} expected, got %d items", (int)lua_rawlen(L, -1));

    double fields[COUNT_OF(FIELDS)];
    for (int i = 0; i < (int)COUNT_OF(FIELDS); i++) {
        lua_rawgeti(L, -1, i + 1);
        fields[i] = check_finite(L, -1, name);
        if (i > 0 && fields[i] < 0)
            bad_argument(L, name, "non-negative %s expected, got %f", FIELDS[i], fields[i]);
        lua_pop(L, 1);
    }
    lua_pop(L, 1);
    if (fabs(fields[0]) > MAX_VOLUME_VALUE)
        bad_argument(L, name, "value within 1e37 expected, got %f", fields[0]);
    if (fields[0] < least_value)
        bad_argument(L, name, "ascending values expected, got %f after %f", fields[0], least_value);
    return (TransferPoint){fields[0], {fields[1], fields[2], fields[3], fields[4]}};
}

static int new_transfer(lua_State *L) {
    Transfer shape = {.point_count = check_list(L, 1, "points")};
    if (shape.point_count < 1 || shape.point_count > MAX_TRANSFER_POINTS)
        bad_argument(L, "points", "1 to %d points expected, got %d", MAX_TRANSFER_POINTS,
                     (int)shape.point_count);

    Layout layout = {0};
    transfer_layout(&shape, &layout);
    Transfer *transfer = new_object_with_buffers(L, &TRANSFER_TYPE, &layout);
    *transfer = shape;
    transfer_layout(transfer, &layout);
    for (size_t i = 0; i < transfer->point_count; i++)
        transfer->points[i] = read_point(L, (int)i + 1, i > 0 ? transfer->points[i - 1].value : -INFINITY);
    transfer_finish(transfer);
    return 1;
}

static int sample(lua_State *L) {
    const Transfer *transfer = check_object(L, 1, "self", &TRANSFER_TYPE);
    double value = check_number(L, 2, "value"), channels[4];
    if (isnan(value))
        bad_value(L, 2, "value", "number");
    transfer_sample(transfer, value, channels);
    return push_numbers(L, channels, 4);
}

static int points(lua_State *L) {
    const Transfer *transfer = check_object(L, 1, "self", &TRANSFER_TYPE);
    lua_createtable(L, (int)transfer->point_count, 0);
    for (int i = 0; i < (int)transfer->point_count; i++) {
        const TransferPoint *point = &transfer->points[i];
        lua_createtable(L, 5, 0);
        const double *c = point->channels;
        set_numbers(L, (const double[]){point->value, c[0], c[1], c[2], c[3]}, 5);
        lua_rawseti(L, -2, i + 1);
    }
    return 1;
}

void open_transfer(lua_State *L) {
    register_type(L, &TRANSFER_TYPE,
                  (const luaL_Reg[]){{"sample", sample}, {"points", points}, {NULL, NULL}});
    luaL_setfuncs(L, (const luaL_Reg[]){{"transfer", new_transfer}, {NULL, NULL}}, 0);
}
