// Turns JSON into Lua tables under a schema, as yajl reads it. What the schema does not name is skipped, so
// it costs no memory and may nest to any depth.
#include "bind/codec/json.h"

#include "bind/codec/schema.h"
#include "codec/text.h"

#include <math.h>
#include <yajl/yajl_parse.h>

#define ABSENT UINT32_MAX // in a record
#define MAX_DROPPED 256   // more than the warnings that a model keeps

// A collection's table lies on Lua's stack, below one that numbers its keys. An item that has been referred
// to, but not yet read, has the collection as its metatable.
typedef struct {
    int table;
    uint32_t width; // of its records, after a first word that is ABSENT until the record is read
    Buffer records;
    uint32_t key_count;
    size_t referred; // records: the highest index so far; tables: how many are not yet read
} JsonCollection;

// An open array or object. Its table is on Lua's stack; above it, a map or a collection has the current key.
typedef struct {
    const JsonRule *rule, *next; // `next` is for the coming value, or NULL to skip it
    bool is_array, is_miscast;
    int table, count;
    uint32_t seen;              // a bit for each field
    JsonCollection *collection; // of a collection, or of one of its records
    uint32_t record;            // from 1
} JsonLevel;

typedef struct {
    lua_State *L;
    Memory *memory;
    JsonCollection collections[MAX_COLLECTIONS];
    JsonLevel levels[MAX_RULE_DEPTH + 1], *level; // the first is a list that holds the document
    size_t skipped_depth;
    bool knows_all;             // in a second reading, which looks for the reference that names nothing
    int dropped, dropped_count; // a list on Lua's stack, of what was wrong with each dispensable value
    Buffer digits;
} JsonReader;

// Skips the rest of the innermost dispensable value, if one is being read. Its problem is on top of the
// stack.
static bool drop_value(JsonReader *reader) {
    lua_State *L = reader->L;
    JsonLevel *holder = reader->level;
    while (holder > reader->levels && !(holder->next && holder->next->is_dispensable))
        holder--;
    if (holder == reader->levels || holder->is_array)
        return false;
    if (reader->dropped_count < MAX_DROPPED)
        lua_rawseti(L, reader->dropped, ++reader->dropped_count);
    reader->skipped_depth += (size_t)(reader->level - holder);
    reader->level = holder;
    if (holder->rule->kind == RULE_OBJECT) { // an earlier reading may have stored it
        lua_pushnil(L);
        lua_setfield(L, holder->table, holder->next->key);
    }
    lua_settop(L, holder->table);
    return true;
}

// Records a problem with the value that `last` is reading, after the path to it. Gives whether to read on.
static int refuse(JsonReader *reader, const JsonLevel *last, const char *problem, const char *suffix) {
    lua_State *L = reader->L;
    lua_pushstring(L, last == reader->levels ? ".bad JSON" : "");
    for (const JsonLevel *level = reader->levels + 1; level <= last; level++, lua_concat(L, 2)) {
        if (level->rule->kind == RULE_OBJECT)
            lua_pushfstring(L, ".%s", level->next->key);
        else if (level->is_array)
            lua_pushfstring(L, "[%d]", level->count - 1);
        else
            lua_pushfstring(L, ".%s", lua_tostring(L, level->table + 1));
    }
    fail(reader->memory, "%.120s: %s%s", lua_tostring(L, -1) + 1, problem, suffix);
    lua_pushstring(L, reader->memory->problem);
    return drop_value(reader);
}

static int refuse_value(JsonReader *reader, const JsonRule *rule) {
    return refuse(reader, reader->level, rule->expected, " expected");
}

// The rule for a value that begins, or NULL to skip it. `natural` is the kind that suits its type.
static const JsonRule *begin_value(JsonReader *reader, RuleKind natural) {
    JsonLevel *level = reader->level;
    if (reader->skipped_depth)
        return NULL;
    level->count += level->is_array;
    const JsonRule *rule = level->next;
    if (!rule || rule->kind != RULE_EITHER)
        return rule;
    for (const JsonRule *each = rule->inner; each < rule->inner + rule->inner_count; each++) {
        RuleKind kind = each->kind == RULE_SIZE        ? RULE_NUMBER
                        : each->kind == RULE_REFERENCE ? RULE_STRING
                                                       : each->kind;
        if (kind == natural)
            return each;
    }
    return NULL;
}

// Replaces a key on top of the stack with the collection's item, and gives whether that had to be made.
static bool find_item(lua_State *L, const JsonCollection *collection) {
    lua_pushvalue(L, -1);
    bool is_new = lua_rawget(L, collection->table) != LUA_TTABLE;
    if (is_new) {
        lua_pop(L, 1);
        lua_createtable(L, 0, 4);
        lua_pushvalue(L, -2);
        lua_pushvalue(L, -2);
        lua_rawset(L, collection->table);
    }
    lua_replace(L, -2);
    return is_new;
}

// Records are numbered. A string on top of the stack, which this pops, gets the next number if it has none.
static uint32_t number_key(lua_State *L, JsonCollection *collection) {
    lua_pushvalue(L, -1);
    bool is_new = lua_rawget(L, collection->table + 1) != LUA_TNUMBER;
    uint32_t number = is_new ? ++collection->key_count : (uint32_t)lua_tointeger(L, -1);
    lua_pop(L, 1);
    lua_pushinteger(L, number);
    lua_rawset(L, collection->table + 1);
    return number;
}

static size_t record_count(const JsonCollection *collection) {
    return collection->records.size / ((collection->width + 1) * sizeof(uint32_t));
}

static uint32_t *record_at(const JsonCollection *collection, size_t number) {
    return (uint32_t *)collection->records.data + (number - 1) * (collection->width + 1);
}

static bool has_record(const JsonCollection *collection, size_t number) {
    return number <= record_count(collection) && *record_at(collection, number) != ABSENT;
}

static void note_field(JsonLevel *level) {
    level->seen |= 1u << (level->next - level->rule->inner);
}

// Stores the value on top of the stack. What a record cannot hold goes into a table of that number.
static int end_value(JsonReader *reader) {
    lua_State *L = reader->L;
    JsonLevel *level = reader->level;
    if (level->rule->kind != RULE_OBJECT) {
        if (level->is_array)
            lua_rawseti(L, level->table, level->count);
        else
            lua_rawset(L, level->table);
        return true;
    }
    note_field(level);
    if (level->record) {
        lua_pushinteger(L, level->record);
        find_item(L, level->collection);
        lua_insert(L, -2);
    }
    lua_setfield(L, level->record ? -2 : level->table, level->next->key);
    lua_settop(L, level->table);
    return true;
}

// Gives false if the value has no slot in a record.
static bool end_in_slot(JsonReader *reader, uint32_t value) {
    JsonLevel *level = reader->level;
    if (!level->record || !level->next->slot || level->next->slot > level->collection->width)
        return false;
    record_at(level->collection, level->record)[level->next->slot] = value;
    note_field(level);
    return true;
}

static int end_integer(JsonReader *reader, uint32_t value) {
    if (end_in_slot(reader, value))
        return true;
    lua_pushinteger(reader->L, value);
    return end_value(reader);
}

// `number` is 0 if the key is a string, on top of the stack.
static int end_reference(JsonReader *reader, const JsonRule *rule, uint32_t number) {
    lua_State *L = reader->L;
    JsonCollection *collection = &reader->collections[rule->collection];
    if (collection->width) {
        number = number ? number : number_key(L, collection);
        collection->referred = MAX(collection->referred, number);
        return reader->knows_all && !has_record(collection, number) ? refuse_value(reader, rule)
                                                                    : end_integer(reader, number);
    }
    if (number)
        lua_pushinteger(L, number);
    if (find_item(L, collection)) {
        lua_pushvalue(L, collection->table);
        lua_setmetatable(L, -2);
        collection->referred++;
    }
    return reader->knows_all && lua_getmetatable(L, -1) ? refuse_value(reader, rule) : end_value(reader);
}

// The place of the inner rule with this key, or -1.
static int find_key(const JsonRule *rule, const void *key, size_t size) {
    int i = rule->inner_count - 1;
    while (i >= 0 && (rule->inner[i].key_size != size || memcmp(rule->inner[i].key, key, size) != 0))
        i--;
    return i;
}

static int read_null(void *context) {
    JsonReader *reader = context;
    const JsonRule *rule = begin_value(reader, RULE_BOOLEAN);
    return !rule || reader->level->rule->kind == RULE_OBJECT || refuse_value(reader, rule);
}

static int read_boolean(void *context, int value) {
    JsonReader *reader = context;
    const JsonRule *rule = begin_value(reader, RULE_BOOLEAN);
    if (!rule || rule->kind != RULE_BOOLEAN)
        return !rule || refuse_value(reader, rule);
    if (end_in_slot(reader, value != 0))
        return true;
    lua_pushboolean(reader->L, value);
    return end_value(reader);
}

// yajl has checked the spelling. Unlike strtod, this is the same in every locale.
static double parse_number(JsonReader *reader, const char *digits, size_t size) {
    uint32_t whole = 0;
    size_t count = 0;
    for (; count < MIN(size, 9) && is_digit(digits[count]); count++)
        whole = whole * 10 + (uint32_t)(digits[count] - '0');
    if (count == size)
        return whole;
    reader->digits.size = 0;
    char *copy = memcpy(buffer_add(reader->memory, &reader->digits, size + 1), digits, size);
    copy[size] = 0;
    Text text = text_of((Bytes){copy, size});
    double number = NAN;
    scan_any_number(&text, &number);
    return number;
}

static int read_number(void *context, const char *digits, size_t size) {
    JsonReader *reader = context;
    const JsonRule *rule = begin_value(reader, RULE_NUMBER);
    if (!rule)
        return true;
    double number = parse_number(reader, digits, size);
    if (rule->kind == RULE_NUMBER && isfinite(number)) {
        lua_pushnumber(reader->L, number);
        return end_value(reader);
    }
    if (!(number >= 0 && number < ABSENT && number == (uint32_t)number))
        return refuse_value(reader, rule);
    if (rule->kind == RULE_REFERENCE)
        return end_reference(reader, rule, (uint32_t)number + 1);
    bool is_right = rule->kind == RULE_SIZE;
    for (int i = 0; rule->kind == RULE_CHOICE && i < rule->inner_count; i++)
        is_right |= rule->inner[i].key_size == 0 && rule->inner[i].length == number;
    return is_right ? end_integer(reader, (uint32_t)number) : refuse_value(reader, rule);
}

static int read_string(void *context, const unsigned char *text, size_t size) {
    JsonReader *reader = context;
    const JsonRule *rule = begin_value(reader, RULE_STRING);
    if (!rule)
        return true;
    int choice = rule->kind == RULE_CHOICE && size > 0 ? find_key(rule, text, size) : -1;
    if (choice < 0 && rule->kind != RULE_STRING && rule->kind != RULE_REFERENCE)
        return refuse_value(reader, rule);
    if (choice >= 0 && end_in_slot(reader, (uint32_t)choice + 1))
        return true;
    push_bytes(reader->L, (Bytes){(const char *)text, size});
    return rule->kind == RULE_REFERENCE ? end_reference(reader, rule, 0) : end_value(reader);
}

static int read_key(void *context, const unsigned char *text, size_t size) {
    JsonReader *reader = context;
    JsonLevel *level = reader->level;
    if (reader->skipped_depth)
        return true;
    level->count++;
    if (level->rule->kind == RULE_OBJECT) {
        int field = find_key(level->rule, text, size);
        level->next = field < 0 ? NULL : level->rule->inner + field;
    } else {
        lua_settop(reader->L, level->table);
        push_bytes(reader->L, (Bytes){(const char *)text, size});
    }
    return true;
}

// Starts the item of a collection that `outer` has come to.
static void open_item(JsonReader *reader, const JsonLevel *outer, JsonLevel *level) {
    lua_State *L = reader->L;
    JsonCollection *collection = outer->collection;
    if (!outer->is_array)
        lua_pushvalue(L, outer->table + 1);
    if (collection->width) {
        level->collection = collection;
        level->record = outer->is_array ? (uint32_t)outer->count : number_key(L, collection);
        size_t size = (collection->width + 1) * sizeof(uint32_t);
        while (record_count(collection) < level->record)
            memset(buffer_add(reader->memory, &collection->records, size), 0xFF, size);
        *record_at(collection, level->record) = 0;
        return;
    }
    if (outer->is_array)
        lua_pushinteger(L, outer->count);
    if (!find_item(L, collection) && lua_getmetatable(L, -1)) {
        lua_pop(L, 1);
        lua_pushnil(L);
        lua_setmetatable(L, -2);
        collection->referred--;
    }
}

static int open_level(JsonReader *reader, bool is_array) {
    lua_State *L = reader->L;
    const JsonRule *rule = begin_value(reader, is_array ? RULE_LIST : RULE_OBJECT);
    if (!rule) {
        reader->skipped_depth++;
        return true;
    }
    JsonLevel *outer = reader->level, *level = outer + 1;
    if (rule->kind < RULE_LIST || (outer->rule->kind == RULE_COLLECTION && rule->kind != RULE_OBJECT)) {
        reader->skipped_depth++;
        return refuse_value(reader, rule);
    }
    // Lua's and PHP's JSON writers cannot tell an empty array from an empty object.
    bool is_miscast = rule->kind != RULE_COLLECTION && is_array != (rule->kind == RULE_LIST);
    *level = (JsonLevel){rule, is_miscast || rule->kind == RULE_OBJECT ? NULL : rule->inner, is_array,
                         .is_miscast = is_miscast};
    if (rule->kind == RULE_COLLECTION) {
        level->collection = &reader->collections[rule->collection];
        lua_pushvalue(L, level->collection->table);
    } else if (outer->rule->kind == RULE_COLLECTION) {
        open_item(reader, outer, level);
    } else {
        lua_createtable(L, is_array ? (int)CLAMP(rule->length, 1, 16) : 0, is_array ? 0 : 4);
    }
    level->table = lua_gettop(L);
    reader->level = level;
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
    if (reader->skipped_depth) {
        reader->skipped_depth--;
        return true;
    }
    JsonLevel *level = reader->level--;
    const JsonRule *rule = level->rule;
    if ((rule->kind == RULE_LIST && rule->length && rule->length != (uint32_t)level->count) ||
        (level->is_miscast && level->count > 0))
        return refuse_value(reader, rule);
    for (int i = 0; rule->kind == RULE_OBJECT && (rule->required & ~level->seen) && i < rule->inner_count;
         i++) {
        level->next = rule->inner + i;
        if ((rule->required & ~level->seen) >> i & 1)
            return refuse(reader, level, "it is missing", "");
    }
    bool is_item = reader->level->rule->kind == RULE_COLLECTION;
    lua_settop(reader->L, level->table - (is_item && !level->record));
    return is_item || end_value(reader);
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

// Leaves the list of dropped values on the stack, and above it one that holds the document.
static bool read_document(JsonReader *reader, Bytes bytes, const JsonRule *rule) {
    static const yajl_callbacks CALLBACKS = {.yajl_null = read_null,
                                             .yajl_boolean = read_boolean,
                                             .yajl_number = read_number,
                                             .yajl_string = read_string,
                                             .yajl_start_map = open_object,
                                             .yajl_map_key = read_key,
                                             .yajl_end_map = close_level,
                                             .yajl_start_array = open_array,
                                             .yajl_end_array = close_level};
    static const JsonRule HOLDER = {.kind = RULE_LIST};
    lua_newtable(reader->L);
    reader->dropped = lua_gettop(reader->L);
    reader->dropped_count = 0;
    lua_newtable(reader->L);
    reader->level = reader->levels;
    *reader->level = (JsonLevel){&HOLDER, rule, .is_array = true, .table = lua_gettop(reader->L)};

    yajl_alloc_funcs allocator = {new_block, resize_block, keep_block, reader->memory};
    yajl_handle parser = yajl_alloc(&CALLBACKS, &allocator, reader);
    // Names come in any encoding, and a GLB's chunk may be padded with zeros.
    yajl_config(parser, yajl_dont_validate_strings, 1);
    yajl_config(parser, yajl_allow_trailing_garbage, 1);
    yajl_config(parser, yajl_allow_comments, 1);
    yajl_status status = yajl_parse(parser, (const unsigned char *)bytes.data, bytes.size);
    Text text = text_of(bytes);
    text.at += MIN(yajl_get_bytes_consumed(parser), bytes.size);
    if (status == yajl_status_ok)
        status = yajl_complete_parse(parser);
    return status == yajl_status_ok ||
           (status == yajl_status_error && fail_parsing(reader->memory, parser, text));
}

static bool lacks_items(const JsonCollection *collection) {
    if (!collection->width)
        return collection->referred > 0;
    size_t number = 1;
    while (number <= collection->referred && has_record(collection, number))
        number++;
    return number <= collection->referred;
}

int codec_decode_json(lua_State *L, Memory *memory) {
    Bytes bytes = check_bytes(L, 1);
    JsonSchema schema = check_schema(L, memory, 2);
    JsonReader reader = {.L = L, .memory = memory};
    luaL_checkstack(L, 2 * (MAX_COLLECTIONS + MAX_RULE_DEPTH) + LUA_MINSTACK, NULL);
    for (int i = 0; i < MAX_COLLECTIONS; i++) {
        reader.collections[i] = (JsonCollection){.table = lua_gettop(L) + 1, .width = schema.widths[i]};
        lua_newtable(L);
        lua_newtable(L); // the numbers of its keys
    }
    if (!read_document(&reader, bytes, schema.rules))
        return FAILED;
    for (int i = 0; i < MAX_COLLECTIONS; i++)
        reader.knows_all |= lacks_items(&reader.collections[i]);
    if (reader.knows_all && !read_document(&reader, bytes, schema.rules))
        return FAILED;
    for (const JsonCollection *each = reader.collections; each < reader.collections + MAX_COLLECTIONS;
         each++) {
        if (each->width) {
            push_buffer(L, each->records);
            lua_setfield(L, each->table, "records");
            lua_pushvalue(L, each->table + 1);
            lua_setfield(L, each->table, "numbers");
        }
    }
    lua_rawgeti(L, -1, 1);
    lua_pushvalue(L, reader.dropped);
    return 2;
}

int codec_record(lua_State *L, Memory *memory) {
    (void)memory;
    size_t width = check_size(L, 2, MAX_SLOTS), count = 0;
    const uint32_t *records = check_elements(L, 1, (width + 1) * sizeof(uint32_t), &count);
    size_t index = (size_t)luaL_checkinteger(L, 3) - 1;
    luaL_argcheck(L, index < count, 3, "out of range");
    for (const uint32_t *slot = records + index * (width + 1) + 1, *end = slot + width; slot < end; slot++) {
        if (*slot == ABSENT)
            lua_pushnil(L);
        else
            lua_pushinteger(L, *slot);
    }
    return (int)width;
}
