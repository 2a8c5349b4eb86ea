#include "bind/codec/schema.h"

#include <string.h>

static const char *const KIND_NAMES[] = {"number", "size", "string", "boolean",    "choice", "reference",
                                         "either", "list", "map",    "collection", "object", NULL};

// Reads a field of the table on top of the stack.
static size_t get_text(lua_State *L, const char *key, char *to, size_t capacity) {
    Bytes text = lua_getfield(L, -1, key) == LUA_TNIL ? (Bytes){"", 0} : check_bytes(L, -1);
    size_t size = MIN(text.size, capacity - 1);
    memcpy(to, text.data, size);
    to[size] = 0;
    lua_pop(L, 1);
    return size;
}

// Reads the rule on top of the stack, and leaves it there.
static void read_rule(lua_State *L, JsonSchema *schema, JsonRule *rule, int depth) {
    luaL_checktype(L, -1, LUA_TTABLE);
    size_t count = lua_rawlen(L, -1);
    luaL_argcheck(L, depth < MAX_RULE_DEPTH && count <= MAX_FIELDS && schema->count + count <= MAX_RULES, 2,
                  "too large");
    lua_getfield(L, -1, "kind");
    *rule = (JsonRule){(RuleKind)luaL_checkoption(L, -1, NULL, KIND_NAMES), schema->rules + schema->count,
                       .inner_count = (int)count};
    lua_pop(L, 1);
    luaL_argcheck(L, count > 0 || rule->kind < RULE_LIST || rule->kind == RULE_OBJECT, 2,
                  "no rule for the items");
    schema->count += (int)count;
    rule->required = (uint32_t)get_size(L, "required", UINT32_MAX);
    rule->length = (uint32_t)get_size(L, "length", rule->kind == RULE_COLLECTION ? MAX_SLOTS : UINT32_MAX);
    rule->is_dispensable = get_size(L, "dispensable", 1);
    rule->slot = (uint32_t)get_size(L, "slot", MAX_SLOTS);
    rule->collection = (uint32_t)get_size(L, "collection", MAX_COLLECTIONS - 1);
    rule->key_size = get_text(L, "key", rule->key, sizeof rule->key);
    get_text(L, "expected", rule->expected, sizeof rule->expected);
    if (rule->kind == RULE_COLLECTION)
        schema->widths[rule->collection] = rule->length;
    for (int i = 0; i < rule->inner_count; i++, lua_pop(L, 1)) {
        lua_rawgeti(L, -1, i + 1);
        read_rule(L, schema, rule->inner + i, depth + 1);
    }
}

JsonSchema check_schema(lua_State *L, Memory *memory, int index) {
    JsonSchema schema = {.rules = allocate_array(memory, MAX_RULES, sizeof(JsonRule)), .count = 1};
    luaL_checkstack(L, MAX_RULE_DEPTH + LUA_MINSTACK, NULL);
    lua_pushvalue(L, index);
    read_rule(L, &schema, schema.rules, 0);
    lua_pop(L, 1);
    return schema;
}
