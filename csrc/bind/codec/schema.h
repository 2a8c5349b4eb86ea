// A schema for JSON, as a tree of rules. formats/gltf/rules.lua says what each kind means.
#pragma once

#include "bind/codec/call.h"

#define MAX_RULES 1024
#define MAX_RULE_DEPTH 16
#define MAX_COLLECTIONS 16
#define MAX_FIELDS 32
#define MAX_SLOTS 8 // in a record; all fit on the stack that Lua gives a call

typedef enum {
    RULE_NUMBER,
    RULE_SIZE,
    RULE_STRING,
    RULE_BOOLEAN,
    RULE_CHOICE,
    RULE_REFERENCE,
    RULE_EITHER,
    RULE_LIST, // this and the rest are arrays or objects
    RULE_MAP,
    RULE_COLLECTION,
    RULE_OBJECT,
} RuleKind;

typedef struct JsonRule {
    RuleKind kind;
    struct JsonRule *inner; // the fields, the choices, the alternatives, or the one rule for every item
    int inner_count;
    uint32_t required; // a bit for each field
    uint32_t length;   // of a list, or 0 for any; the slots in a collection's records; a choice's number
    uint32_t slot;     // from 1, for a field that a record holds
    uint32_t collection;
    bool is_dispensable;
    size_t key_size;
    char key[48], expected[80];
} JsonRule;

typedef struct {
    JsonRule *rules; // the first is the document's
    int count;
    uint32_t widths[MAX_COLLECTIONS]; // the slots in each collection's records, or 0 if it has tables
} JsonSchema;

JsonSchema check_schema(lua_State *L, Memory *memory, int index);
