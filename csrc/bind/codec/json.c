// Turns JSON into Lua tables under a schema, as yajl reads it. What the schema does not name is skipped, so
// it costs no memory and may nest to any depth. formats/gltf/rules.lua describes the rules.
#include "bind/codec/json.h"

#include "codec/text.h"

#include <math.h>
#include <yajl/yajl_parse.h>

#define MAX_RULE_DEPTH 32

typedef enum {
    RULE_NUMBER = 1,
    RULE_SIZE,
    RULE_STRING,
    RULE_BOOLEAN,
    RULE_CHOICE,
    RULE_REFERENCE,
    RULE_EITHER,
    RULE_LIST,
    RULE_MAP,
    RULE_COLLECTION,
    RULE_OBJECT,
} RuleKind;

// The items of a rule.
enum { KIND = 1, EXPECTED, INNER, LENGTH, REQUIRED = LENGTH, NAME = LENGTH };

// The arguments. An item that has been referred to, but not yet read, has UNREAD as its metatable.
enum { TEXT = 1, SCHEMA, COLLECTIONS, IS_COMPLETE, UNREAD };

// An open array or object has these on Lua's stack. KEY is that of the value being read, whose rule follows.
enum { RULE, INNER_RULES, TABLE, KEY, VALUE_RULE };

typedef struct {
    RuleKind kind;
    bool is_array, is_miscast;
    int base, count;
} JsonLevel;

typedef struct {
    lua_State *L;
    Memory *memory;
    JsonLevel levels[MAX_RULE_DEPTH], *level; // the first level stands above the document
    size_t skipped_depth, unread_count;
    Buffer digits;
} JsonReader;

static RuleKind kind_of(lua_State *L, int rule) {
    luaL_checktype(L, rule, LUA_TTABLE);
    lua_rawgeti(L, rule, KIND);
    RuleKind kind = (RuleKind)lua_tointeger(L, -1);
    lua_pop(L, 1);
    return kind;
}

// Records a problem with the value that `last` is reading, after the path to it.
static int refuse(JsonReader *reader, const JsonLevel *last, const char *problem, const char *suffix) {
    lua_State *L = reader->L;
    lua_pushliteral(L, "");
    for (const JsonLevel *level = reader->levels + 1; level <= last; level++) {
        if (level->is_array)
            lua_pushfstring(L, "[%d]", level->count - 1);
        else
            lua_pushfstring(L, level == reader->levels + 1 ? "%s" : ".%s",
                            lua_tostring(L, level->base + KEY));
        lua_concat(L, 2);
    }
    return fail(reader->memory, "%.120s: %s%s", last == reader->levels ? "bad JSON" : lua_tostring(L, -1),
                problem, suffix);
}

static int refuse_by_rule(JsonReader *reader, const JsonLevel *last, int rule) {
    lua_rawgeti(reader->L, rule, EXPECTED);
    return refuse(reader, last, luaL_optstring(reader->L, -1, "value"), " expected");
}

// Starts a value. Leaves its key and rule on the stack and gives the rule's kind, or 0 to skip.
static RuleKind begin_value(JsonReader *reader, const char *json_type) {
    lua_State *L = reader->L;
    JsonLevel *level = reader->level;
    if (reader->skipped_depth)
        return 0;
    if (level->is_array) {
        lua_settop(L, level->base + TABLE);
        lua_pushinteger(L, ++level->count);
        lua_pushvalue(L, level->base + INNER_RULES);
    }
    int rule = level->base + VALUE_RULE;
    RuleKind kind = lua_isnil(L, rule) ? 0 : kind_of(L, rule);
    if (kind != RULE_EITHER)
        return kind;
    lua_getfield(L, rule, json_type);
    lua_replace(L, rule);
    return lua_isnil(L, rule) ? 0 : kind_of(L, rule);
}

// Stores the value on top of the stack.
static int end_value(JsonReader *reader) {
    lua_pushvalue(reader->L, reader->level->base + KEY);
    lua_insert(reader->L, -2);
    lua_rawset(reader->L, reader->level->base + TABLE);
    return true;
}

static void push_collection(lua_State *L, int rule) {
    lua_rawgeti(L, rule, NAME);
    lua_rawget(L, COLLECTIONS);
    luaL_checktype(L, -1, LUA_TTABLE);
}

// Pushes the collection's item with this key, making it if it is not there. Gives whether it was.
static bool push_item(lua_State *L, int collection, int key) {
    lua_pushvalue(L, key);
    if (lua_rawget(L, collection) == LUA_TTABLE)
        return true;
    lua_pop(L, 1);
    lua_createtable(L, 0, 4);
    lua_pushvalue(L, key);
    lua_pushvalue(L, -2);
    lua_rawset(L, collection);
    return false;
}

// The key is on top of the stack.
static int end_reference(JsonReader *reader) {
    lua_State *L = reader->L;
    int rule = reader->level->base + VALUE_RULE, key = rule + 1;
    push_collection(L, rule);
    if (!push_item(L, key + 1, key)) {
        lua_pushvalue(L, UNREAD);
        lua_setmetatable(L, -2);
        reader->unread_count++;
    }
    if (lua_toboolean(L, IS_COMPLETE) && lua_getmetatable(L, -1))
        return refuse_by_rule(reader, reader->level, rule);
    return end_value(reader);
}

// The value is on top of the stack. A choice maps it to the one to keep.
static int end_scalar(JsonReader *reader, RuleKind kind, bool is_right) {
    lua_State *L = reader->L;
    int rule = reader->level->base + VALUE_RULE;
    if (kind == RULE_CHOICE && lua_rawgeti(L, rule, INNER) == LUA_TTABLE) {
        lua_insert(L, -2);
        is_right = lua_rawget(L, -2) != LUA_TNIL;
    }
    return is_right ? end_value(reader) : refuse_by_rule(reader, reader->level, rule);
}

static int read_null(void *context) {
    JsonReader *reader = context;
    RuleKind kind = begin_value(reader, "null");
    return !kind || reader->level->kind == RULE_OBJECT ||
           refuse_by_rule(reader, reader->level, reader->level->base + VALUE_RULE);
}

static int read_boolean(void *context, int value) {
    JsonReader *reader = context;
    RuleKind kind = begin_value(reader, "boolean");
    if (!kind)
        return true;
    lua_pushboolean(reader->L, value);
    return end_scalar(reader, kind, kind == RULE_BOOLEAN);
}

static int read_number(void *context, const char *digits, size_t size) {
    JsonReader *reader = context;
    RuleKind kind = begin_value(reader, "number");
    if (!kind)
        return true;
    reader->digits.size = 0;
    char *copy = memcpy(buffer_add(reader->memory, &reader->digits, size + 1), digits, size);
    copy[size] = 0;
    Text text = text_of((Bytes){copy, size});
    double number = NAN;
    scan_any_number(&text, &number);
    bool is_size = number >= 0 && number <= UINT32_MAX && number == (uint32_t)number;
    if (is_size && kind != RULE_NUMBER)
        lua_pushinteger(reader->L, (lua_Integer)number + (kind == RULE_REFERENCE));
    else
        lua_pushnumber(reader->L, number);
    if (kind == RULE_REFERENCE && is_size)
        return end_reference(reader);
    return end_scalar(reader, kind, kind == RULE_NUMBER ? isfinite(number) : kind == RULE_SIZE && is_size);
}

static int read_string(void *context, const unsigned char *text, size_t size) {
    JsonReader *reader = context;
    RuleKind kind = begin_value(reader, "string");
    if (!kind)
        return true;
    push_bytes(reader->L, (Bytes){(const char *)text, size});
    return kind == RULE_REFERENCE ? end_reference(reader) : end_scalar(reader, kind, kind == RULE_STRING);
}

static int read_key(void *context, const unsigned char *text, size_t size) {
    JsonReader *reader = context;
    lua_State *L = reader->L;
    if (reader->skipped_depth)
        return true;
    int base = reader->level->base;
    lua_settop(L, base + TABLE);
    push_bytes(L, (Bytes){(const char *)text, size});
    reader->level->count++;
    lua_pushvalue(L, base + (reader->level->kind == RULE_OBJECT ? KEY : INNER_RULES));
    if (reader->level->kind == RULE_OBJECT)
        lua_rawget(L, base + INNER_RULES);
    return true;
}

static int open_level(JsonReader *reader, bool is_array) {
    lua_State *L = reader->L;
    JsonLevel *outer = reader->level;
    RuleKind kind = begin_value(reader, is_array ? "array" : "object");
    if (!kind) {
        reader->skipped_depth++;
        return true;
    }
    int rule = outer->base + VALUE_RULE;
    if (kind < RULE_LIST)
        return refuse_by_rule(reader, outer, rule);
    luaL_argcheck(L, outer + 1 < reader->levels + MAX_RULE_DEPTH, SCHEMA, "too deep");
    luaL_argcheck(L, lua_rawgeti(L, rule, INNER) == LUA_TTABLE, SCHEMA, "bad rule");
    // Lua's and PHP's JSON writers cannot tell an empty array from an empty object.
    bool is_miscast = kind != RULE_COLLECTION && is_array != (kind == RULE_LIST);
    if (is_miscast) {
        lua_pop(L, 1);
        lua_pushnil(L);
    }
    if (kind == RULE_COLLECTION) {
        push_collection(L, rule);
    } else if (outer->kind != RULE_COLLECTION) {
        lua_createtable(L, is_array ? 1 : 0, is_array ? 0 : 4);
    } else if (push_item(L, outer->base + TABLE, outer->base + KEY) && lua_getmetatable(L, -1)) {
        lua_pop(L, 1);
        lua_pushnil(L);
        lua_setmetatable(L, -2);
        reader->unread_count--;
    }
    *++reader->level = (JsonLevel){kind, is_array, is_miscast, rule, 0};
    return true;
}

static int open_object(void *context) {
    return open_level(context, false);
}

static int open_array(void *context) {
    return open_level(context, true);
}

static int close_level(void *context) {
    JsonReader *reader = context;
    lua_State *L = reader->L;
    if (reader->skipped_depth) {
        reader->skipped_depth--;
        return true;
    }
    JsonLevel *level = reader->level--;
    int base = level->base;
    bool has_length = level->kind == RULE_LIST && lua_rawgeti(L, base, LENGTH) != LUA_TNIL;
    if ((has_length && lua_tointeger(L, -1) != level->count) || (level->is_miscast && level->count > 0))
        return refuse_by_rule(reader, reader->level, base);
    level->is_array &= !level->is_miscast;
    for (int i = REQUIRED; level->kind == RULE_OBJECT; i++) {
        lua_settop(L, base + TABLE);
        if (lua_rawgeti(L, base, i) != LUA_TSTRING)
            break;
        lua_pushvalue(L, -1);
        if (lua_rawget(L, base + TABLE) == LUA_TNIL)
            return refuse(reader, level, "it is missing", "");
    }
    lua_settop(L, base + TABLE);
    return reader->level->kind == RULE_COLLECTION || end_value(reader);
}

// All of yajl's memory comes from the Memory, so an error may unwind through it.
static void *resize_block(void *context, void *block, size_t size) {
    Memory *memory = context;
    return memory->resize(memory, block, size);
}

static void *new_block(void *context, size_t size) {
    return resize_block(context, NULL, size);
}

static void keep_block(void *context, void *block) {
    (void)context, (void)block;
}

static bool fail_parsing(Memory *memory, yajl_handle parser, Text text) {
    const char *message = (const char *)yajl_get_error(parser, false, NULL, 0), *colon = strchr(message, ':');
    message = colon ? colon + 2 : message;
    char problem[sizeof memory->problem];
    (void)snprintf(problem, sizeof problem, "bad JSON: %.*s", (int)strcspn(message, ".\n"), message);
    return fail_on_line(memory, &text, problem);
}

int codec_decode_json(lua_State *L, Memory *memory) {
    static const yajl_callbacks CALLBACKS = {.yajl_null = read_null,
                                             .yajl_boolean = read_boolean,
                                             .yajl_number = read_number,
                                             .yajl_string = read_string,
                                             .yajl_start_map = open_object,
                                             .yajl_map_key = read_key,
                                             .yajl_end_map = close_level,
                                             .yajl_start_array = open_array,
                                             .yajl_end_array = close_level};
    Bytes bytes = check_bytes(L, TEXT);
    luaL_checktype(L, COLLECTIONS, LUA_TTABLE);
    luaL_checkstack(L, MAX_RULE_DEPTH * VALUE_RULE + LUA_MINSTACK, NULL);
    lua_newtable(L);
    lua_replace(L, UNREAD);
    JsonReader reader = {.L = L, .memory = memory};
    reader.level = reader.levels;
    reader.level->base = lua_gettop(L) + 1 - TABLE;
    lua_newtable(L);
    lua_pushinteger(L, 1);
    lua_pushvalue(L, SCHEMA);

    yajl_alloc_funcs allocator = {new_block, resize_block, keep_block, memory};
    yajl_handle parser = yajl_alloc(&CALLBACKS, &allocator, &reader);
    // Names come in any encoding, and a GLB's chunk may be padded with zeros.
    yajl_config(parser, yajl_dont_validate_strings, 1);
    yajl_config(parser, yajl_allow_trailing_garbage, 1);
    yajl_config(parser, yajl_allow_comments, 1);
    yajl_status status = yajl_parse(parser, (const unsigned char *)bytes.data, bytes.size);
    Text text = text_of(bytes);
    text.at += MIN(yajl_get_bytes_consumed(parser), bytes.size);
    if (status == yajl_status_ok)
        status = yajl_complete_parse(parser);
    if (status == yajl_status_error)
        fail_parsing(memory, parser, text);
    if (status != yajl_status_ok)
        return FAILED;
    lua_rawgeti(L, reader.levels->base + TABLE, 1);
    lua_pushboolean(L, reader.unread_count > 0);
    return 2;
}
