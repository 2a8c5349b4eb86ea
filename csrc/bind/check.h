// Reads arguments and options, and raises the error for misuse. Every message has the form
//
//     bad argument 'near' to 'perspective' (a positive number expected, got -1)
//
// Nothing here converts between strings and numbers, calls a metamethod, or lets the collector run before it
// raises. So no Lua code can run between two checks, and what has been checked stays true.
#pragma once

#include "base/common.h"
#include "bind/compat.h"

// Raises with `reason` in the brackets. It is a format for lua_pushfstring, so never users' text.
_Noreturn void bad_argument(lua_State *L, const char *name, const char *reason, ...);

// Raises "<expected> expected, got <the value at index>".
_Noreturn void bad_value(lua_State *L, int index, const char *name, const char *expected);

// Where in a nested argument the reading has got to. While it is on the running function's stack, where it
// takes two slots, bad_argument ends its message with the string that `describe` pushes.
typedef struct ErrorPlace {
    void (*describe)(lua_State *L, const struct ErrorPlace *place);
} ErrorPlace;

void push_error_place(lua_State *L, ErrorPlace *place);

// Pushes nil and the message, for what can fail in a correct program: `return push_failure(L, "...")`.
int push_failure(lua_State *L, const char *message);

#define NOT_GIVEN 0 // no stack index; only for is_absent and the opt_ functions

static inline bool is_absent(lua_State *L, int index) {
    return index == NOT_GIVEN || lua_type(L, index) <= LUA_TNIL;
}

// Any number, NaN and infinities included.
static inline double check_number(lua_State *L, int index, const char *name) {
    if (lua_type(L, index) != LUA_TNUMBER)
        bad_value(L, index, name, "number");
    return lua_tonumber(L, index);
}

double check_finite(lua_State *L, int index, const char *name);
double check_positive(lua_State *L, int index, const char *name); // and finite
int64_t check_integer(lua_State *L, int index, const char *name, int64_t low, int64_t high);
void check_table(lua_State *L, int index, const char *name);

// The position of a string in `choices`, which ends with NULL.
int check_choice(lua_State *L, int index, const char *name, const char *const choices[]);

// These give `fallback` for nil.
double opt_finite(lua_State *L, int index, const char *name, double fallback);
bool opt_boolean(lua_State *L, int index, const char *name, bool fallback);
int opt_choice(lua_State *L, int index, const char *name, const char *const choices[], int fallback);

// Pushes the table's value for each of `keys`, which ends with NULL, and returns the first one's stack index.
// Any other key is misuse.
//
//     enum { WIDTH, HEIGHT };
//     int options = push_options(L, 1, "options", (const char *const[]){"width", "height", NULL});
//     int width = check_integer(L, options + WIDTH, "width", 1, 100);
int push_options(lua_State *L, int index, const char *name, const char *const keys[]);

typedef struct {
    int first;      // as push_options gives
    uint32_t given; // a bit for each key that has a value
    size_t length;  // of the list
} Options;

// The same for a table that also holds a list. A gap in the list is misuse.
Options push_options_and_list(lua_State *L, int index, const char *name, const char *const keys[]);

// The length of a table that is a list and nothing else.
static inline size_t check_list(lua_State *L, int index, const char *name) {
    return push_options_and_list(L, index, name, (const char *const[]){NULL}).length;
}

// The stack index of an option that need not be given. Asking Lua about each of many would take longer.
static inline int option_at(Options options, int key) {
    return options.given >> key & 1 ? options.first + key : NOT_GIVEN;
}
