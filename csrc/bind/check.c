#include "bind/check.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

#define MAX_QUOTED_LENGTH 40

static const char *running_function(lua_State *L) {
    lua_Debug call;
    return lua_getstack(L, 0, &call) && lua_getinfo(L, "n", &call) ? call.name : NULL;
}

static char place_mark; // its address stands before a place on the stack

void push_error_place(lua_State *L, ErrorPlace *place) {
    lua_pushlightuserdata(L, &place_mark);
    lua_pushlightuserdata(L, place);
}

static const char *describe_place(lua_State *L) {
    for (int index = lua_gettop(L) - 1; index > 0; index--) {
        if (lua_touserdata(L, index) == &place_mark) {
            const ErrorPlace *place = lua_touserdata(L, index + 1);
            place->describe(L, place);
            return lua_tostring(L, -1);
        }
    }
    return "";
}

void bad_argument(lua_State *L, const char *name, const char *reason, ...) {
    luaL_checkstack(L, 8, NULL);
    va_list arguments;
    va_start(arguments, reason);
    const char *text = lua_pushvfstring(L, reason, arguments);
    va_end(arguments);
    const char *function = running_function(L), *place = describe_place(L);
    if (function)
        luaL_error(L, "bad argument '%s' to '%s' (%s)%s", name, function, text, place);
    luaL_error(L, "bad argument '%s' (%s)%s", name, text, place);
    abort();
}

static const char *describe(lua_State *L, int index) {
    luaL_checkstack(L, 4, NULL);
    switch (lua_type(L, index)) {
    case LUA_TNUMBER:
        lua_pushvalue(L, index);
        return isnan(lua_tonumber(L, -1)) ? "nan" : lua_tostring(L, -1);
    case LUA_TSTRING:
        if (lua_rawlen(L, index) > MAX_QUOTED_LENGTH)
            return "string";
        return lua_pushfstring(L, "string \"%s\"", lua_tostring(L, index));
    case LUA_TBOOLEAN:
        return lua_toboolean(L, index) ? "boolean true" : "boolean false";
    case LUA_TTABLE:
    case LUA_TUSERDATA:
        index = lua_absindex(L, index);
        if (luaL_getmetafield(L, index, "__name") && lua_type(L, -1) == LUA_TSTRING)
            return lua_tostring(L, -1);
        return luaL_typename(L, index);
    case LUA_TNONE:
        return "nil";
    default:
        return luaL_typename(L, index);
    }
}

void bad_value(lua_State *L, int index, const char *name, const char *expected) {
    bad_argument(L, name, "%s expected, got %s", expected, describe(L, index));
}

int push_failure(lua_State *L, const char *message) {
    lua_pushnil(L);
    lua_pushstring(L, message);
    return 2;
}

// NaN for anything but a number, which then fails every test.
static double number_or_nan(lua_State *L, int index) {
    return lua_type(L, index) == LUA_TNUMBER ? lua_tonumber(L, index) : NAN;
}

double check_finite(lua_State *L, int index, const char *name) {
    double value = number_or_nan(L, index);
    if (!isfinite(value))
        bad_value(L, index, name, "finite number");
    return value;
}

double check_positive(lua_State *L, int index, const char *name) {
    double value = number_or_nan(L, index);
    if (!(value > 0 && isfinite(value)))
        bad_value(L, index, name, "positive finite number");
    return value;
}

static bool is_integer_within(double value, int64_t low, int64_t high) {
    return value >= (double)low && value <= (double)high && value < 0x1p63 && value == (double)(int64_t)value;
}

// Pushing the expectation would move a relative index, or fill an absent one, so the value is described
// first.
int64_t check_integer(lua_State *L, int index, const char *name, int64_t low, int64_t high) {
    double value = number_or_nan(L, index);
    if (!is_integer_within(value, low, high))
        bad_argument(L, name, "integer from %I to %I expected, got %s", (lua_Integer)low, (lua_Integer)high,
                     describe(L, index));
    return (int64_t)value;
}

void check_table(lua_State *L, int index, const char *name) {
    if (!lua_istable(L, index))
        bad_value(L, index, name, "table");
}

// The position of the value in `words`, or -1.
static int find_word(lua_State *L, int index, const char *const words[]) {
    if (lua_type(L, index) != LUA_TSTRING)
        return -1;
    size_t length = 0;
    const char *word = lua_tolstring(L, index, &length);
    for (int i = 0; words[i]; i++) {
        size_t same = 0; // for words this short, a call to strcmp costs more
        while (words[i][same] && words[i][same] == word[same])
            same++;
        if (same == length && !words[i][same])
            return i;
    }
    return -1;
}

static const char *list_words(lua_State *L, const char *const words[]) {
    luaL_checkstack(L, 4, NULL);
    lua_pushliteral(L, "");
    for (int i = 0; words[i]; i++) {
        lua_pushfstring(L, "%s\"%s\"", i == 0 ? "" : words[i + 1] ? ", " : " or ", words[i]);
        lua_concat(L, 2);
    }
    return lua_tostring(L, -1);
}

int check_choice(lua_State *L, int index, const char *name, const char *const choices[]) {
    int choice = find_word(L, index, choices);
    if (choice < 0) {
        const char *value = describe(L, index);
        bad_argument(L, name, "%s expected, got %s", list_words(L, choices), value);
    }
    return choice;
}

double opt_finite(lua_State *L, int index, const char *name, double fallback) {
    return is_absent(L, index) ? fallback : check_finite(L, index, name);
}

bool opt_boolean(lua_State *L, int index, const char *name, bool fallback) {
    if (is_absent(L, index))
        return fallback;
    if (!lua_isboolean(L, index))
        bad_value(L, index, name, "boolean");
    return lua_toboolean(L, index);
}

int opt_choice(lua_State *L, int index, const char *name, const char *const choices[], int fallback) {
    return is_absent(L, index) ? fallback : check_choice(L, index, name, choices);
}

static Options push_values(lua_State *L, int index, const char *name, const char *const keys[],
                           bool has_list) {
    check_table(L, index, name);
    int table = lua_absindex(L, index), first = lua_gettop(L) + 1, count = 0;
    while (keys[count])
        count++;
    luaL_checkstack(L, count + LUA_MINSTACK, NULL);
    lua_settop(L, first + count); // the last nil starts the traversal

    size_t items = 0, last_item = 0;
    uint32_t given = 0;
    while (lua_next(L, table)) {
        int key = find_word(L, -2, keys);
        if (key >= 0) {
            lua_replace(L, first + key);
            given |= 1u << key;
        } else if (has_list && is_integer_within(number_or_nan(L, -2), 1, INT32_MAX)) {
            size_t item = (size_t)lua_tonumber(L, -2);
            last_item = MAX(last_item, item);
            items++;
            lua_pop(L, 1);
        } else {
            const char *unknown = describe(L, -2);
            bad_argument(L, name, "unknown option: %s expected, got %s", list_words(L, keys), unknown);
        }
    }
    if (items != last_item)
        bad_argument(L, name, "list without gaps expected, got a nil before item %d", (int)last_item);
    return (Options){first, given, items};
}

Options push_options_and_list(lua_State *L, int index, const char *name, const char *const keys[]) {
    return push_values(L, index, name, keys, true);
}

int push_options(lua_State *L, int index, const char *name, const char *const keys[]) {
    return push_values(L, index, name, keys, false).first;
}
