#include "codec/obj.h"

#include "codec/statement.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define MAX_VERTEX_NUMBERS 7

static const char *const ATTRIBUTE_NAMES[] = {"vertex", "texture vertex", "normal"};

typedef struct {
    Memory *memory;
    Text text;
    Obj *obj;
    int64_t counts[OBJ_ATTRIBUTES];
    // An element may come before its vertices, so the highest indices are checked last.
    int64_t highest[OBJ_ATTRIBUTES];
    const char *highest_at[OBJ_ATTRIBUTES];
    size_t corner_count;
    ObjState state;
    Bytes object;
    bool has_new_state;
    // The first position with a misspelled number. It does no harm if the elements use only earlier ones.
    const char *misspelled_at;
    int64_t before_misspelled;
} Scanner;

// Gives how many there were, or 0 if it stops at something else. Any beyond MAX_VERTEX_NUMBERS are left.
static int scan_numbers(Scanner *scanner, int needed, double numbers[MAX_VERTEX_NUMBERS]) {
    int count = 0;
    for (; count < MAX_VERTEX_NUMBERS && (has_more(&scanner->text) || count < needed); count++) {
        if (!scan_number(&scanner->text, &numbers[count]))
            return 0;
    }
    return count;
}

static void add_floats(Scanner *scanner, Buffer *buffer, const double *numbers, int count) {
    float *to = BUFFER_ADD(scanner->memory, buffer, float, (size_t)count);
    for (int k = 0; k < count; k++)
        to[k] = (float)numbers[k];
}

static void whiten_uncolored_vertices(Scanner *scanner) {
    while (scanner->obj->colors.size < (size_t)scanner->counts[OBJ_POSITION] * 4 * sizeof(float))
        add_floats(scanner, &scanner->obj->colors, (double[]){NAN, NAN, NAN, NAN}, 4);
}

// A fourth number is a weight for curves, which does not move the vertex.
static bool scan_position(Scanner *scanner) {
    double numbers[MAX_VERTEX_NUMBERS] = {[6] = NAN};
    int count = scan_numbers(scanner, 3, numbers);
    if (count >= 6) {
        whiten_uncolored_vertices(scanner);
        add_floats(scanner, &scanner->obj->colors, numbers + 3, 4);
    }
    if (count == 0 && at_line_end(&scanner->text))
        return fail_expecting(scanner->memory, &scanner->text, "number");
    if (count == 0 && !scanner->misspelled_at) {
        scanner->misspelled_at = scanner->text.at;
        scanner->before_misspelled = scanner->counts[OBJ_POSITION];
    }
    memcpy(BUFFER_ADD(scanner->memory, &scanner->obj->positions, double, 3), numbers, 3 * sizeof(double));
    scanner->counts[OBJ_POSITION]++;
    return true;
}

static bool scan_attribute(Scanner *scanner, int attribute) {
    double numbers[MAX_VERTEX_NUMBERS] = {0};
    int count = scan_numbers(scanner, attribute == OBJ_UV ? 1 : 3, numbers);
    if (attribute == OBJ_UV)
        add_floats(scanner, &scanner->obj->uvs, (double[]){numbers[0], 1 - numbers[1]}, 2);
    else
        add_floats(scanner, &scanner->obj->normals, numbers, 3);
    scanner->counts[attribute]++;
    return count > 0 || fail_expecting(scanner->memory, &scanner->text, "number");
}

static bool fail_out_of_range(Scanner *scanner, int attribute, const char *at) {
    Text text = {scanner->text.start, at, scanner->text.end};
    char expected[64];
    (void)snprintf(expected, sizeof expected, "%s index in the range 1 to %lu", ATTRIBUTE_NAMES[attribute],
                   (unsigned long)scanner->counts[attribute]);
    return fail_expecting(scanner->memory, &text, expected);
}

static inline bool scan_index(Scanner *scanner, int attribute, uint32_t *index) {
    const char *start = scanner->text.at, *at = start + (*start == '-' || *start == '+');
    uint64_t digits = 0;
    at += peek_digits(at, scanner->text.end, &digits);
    int64_t value = (int64_t)digits;
    for (; is_digit(*at) && value <= UINT32_MAX; at++)
        value = value * 10 + (*at - '0');
    if (*start == '-' && value > 0)
        value = scanner->counts[attribute] + 1 - value;
    if (value < 1 || value >= UINT32_MAX || !(is_space(*at) || *at == '/' || *at == '#' || *at == '\\'))
        return fail_out_of_range(scanner, attribute, start);
    if (value > scanner->counts[attribute] && value > scanner->highest[attribute]) {
        scanner->highest[attribute] = value;
        scanner->highest_at[attribute] = start;
    }
    *index = (uint32_t)value + (attribute != OBJ_POSITION);
    scanner->text.at = at;
    return true;
}

static inline bool scan_corner(Scanner *scanner, uint32_t corner[OBJ_ATTRIBUTES]) {
    Text *text = &scanner->text;
    corner[OBJ_POSITION] = corner[OBJ_UV] = corner[OBJ_NORMAL] = OBJ_NONE;
    if (!scan_index(scanner, OBJ_POSITION, &corner[OBJ_POSITION]))
        return false;
    for (int attribute = OBJ_UV; attribute < OBJ_ATTRIBUTES && *text->at == '/'; attribute++) {
        text->at++;
        if (*text->at == '0' && !is_digit(text->at[1])) // some exporters write 0 for "none"
            text->at++;
        else if (*text->at != '/' && !is_space(*text->at) &&
                 !scan_index(scanner, attribute, &corner[attribute]))
            return false;
    }
    return true;
}

static inline void add_corner(Scanner *scanner, const uint32_t corner[OBJ_ATTRIBUTES]) {
    UNROLL for (int attribute = 0; attribute < OBJ_ATTRIBUTES; attribute++) {
        Buffer *indices = &scanner->obj->corners[attribute];
        if (attribute != OBJ_POSITION && indices->size == 0) {
            if (corner[attribute] == OBJ_NONE)
                continue;
            for (size_t i = 0; i < scanner->corner_count; i++)
                *BUFFER_ADD(scanner->memory, indices, uint32_t, 1) = OBJ_NONE;
        }
        *BUFFER_ADD(scanner->memory, indices, uint32_t, 1) = corner[attribute];
    }
    scanner->corner_count++;
}

static inline void extend_runs(Scanner *scanner, char kind, bool has_normals) {
    Buffer *runs = &scanner->obj->runs;
    ObjRun *run = runs->size ? (ObjRun *)(runs->data + runs->size) - 1 : NULL;
    if (!run || scanner->has_new_state || run->kind != kind || run->has_normals != has_normals) {
        run = BUFFER_ADD(scanner->memory, runs, ObjRun, 1);
        *run = (ObjRun){.state = scanner->state, .kind = kind, .has_normals = has_normals};
        scanner->has_new_state = false;
    }
    run->corner_end = scanner->corner_count;
    run->face_end = scanner->obj->face_sizes.size / sizeof(uint32_t);
}

static bool scan_element(Scanner *scanner, char kind) {
    uint32_t count = 0, needed = kind == 'f' ? 3 : kind == 'l' ? 2 : 1, corner[OBJ_ATTRIBUTES];
    bool has_normals = true;
    for (; has_more(&scanner->text); count++) {
        if (kind == 'l' && count >= 2)
            add_corner(scanner, corner);
        if (!scan_corner(scanner, corner))
            return false;
        add_corner(scanner, corner);
        has_normals &= corner[OBJ_NORMAL] != OBJ_NONE;
    }
    if (count < needed)
        return fail_expecting(scanner->memory, &scanner->text, "another vertex index");
    if (kind == 'f')
        *BUFFER_ADD(scanner->memory, &scanner->obj->face_sizes, uint32_t, 1) = count;
    extend_runs(scanner, kind, has_normals);
    return true;
}

static uint32_t scan_smoothing_group(Text *text) {
    Bytes word = scan_argument(text);
    uint32_t group = word_is(word, "on");
    for (size_t i = 0; i < word.size && is_digit(word.data[i]); i++)
        group = group * 10 + (uint32_t)(word.data[i] - '0');
    return group;
}

static void scan_state(Scanner *scanner, Bytes word) {
    Text *text = &scanner->text;
    if (word_is(word, "usemtl")) {
        scanner->state.material = scan_name(text);
        scanner->obj->has_materials = true;
    } else if (word_is(word, "o")) {
        scanner->state.name = scanner->object = scan_name(text);
    } else if (word_is(word, "g")) {
        Bytes group = scan_name(text);
        scanner->state.name = group.size && !word_is(group, "default") ? group : scanner->object;
    } else if (word_is(word, "s")) {
        scanner->state.smoothing = scan_smoothing_group(text);
    } else {
        if (word_is(word, "mtllib"))
            *BUFFER_ADD(scanner->memory, &scanner->obj->libraries, Bytes, 1) = scan_argument(text);
        scanner->obj->has_curves |= word_is(word, "cstype");
        return;
    }
    scanner->has_new_state = true;
}

static bool scan_statement(Scanner *scanner) {
    Text *text = &scanner->text;
    Bytes word = scan_word(text);
    if (word_is(word, "v"))
        return scan_position(scanner);
    if (word_is(word, "f") || word_is(word, "l") || word_is(word, "p"))
        return scan_element(scanner, (char)(word.data[0] | 0x20));
    if (word_is(word, "vt") || word_is(word, "vn"))
        return scan_attribute(scanner, word_is(word, "vt") ? OBJ_UV : OBJ_NORMAL);
    scan_state(scanner, word);
    return true;
}

static bool check_misspelled_unused(Scanner *scanner) {
    const uint32_t *corners = (const uint32_t *)scanner->obj->corners[OBJ_POSITION].data;
    bool is_used = scanner->corner_count == 0;
    for (size_t i = 0; i < scanner->corner_count; i++)
        is_used |= corners[i] > scanner->before_misspelled;
    scanner->text.at = scanner->misspelled_at;
    fail_expecting(scanner->memory, &scanner->text, "number");
    return !is_used;
}

bool scan_obj(Memory *memory, Text text, Obj *obj) {
    Scanner scanner = {.memory = memory, .text = text, .obj = obj};
    add_floats(&scanner, &obj->uvs, (double[]){0, 1}, 2);
    add_floats(&scanner, &obj->normals, (double[]){0, 0, 0}, 3);
    for (skip_space(&scanner.text); scanner.text.at < text.end; skip_space(&scanner.text)) {
        if (!scan_statement(&scanner))
            return false;
        skip_to_line_end(&scanner.text);
    }
    for (int attribute = 0; attribute < OBJ_ATTRIBUTES; attribute++) {
        if (scanner.highest[attribute] > scanner.counts[attribute])
            return fail_out_of_range(&scanner, attribute, scanner.highest_at[attribute]);
    }
    if (obj->colors.size)
        whiten_uncolored_vertices(&scanner);
    return !scanner.misspelled_at || check_misspelled_unused(&scanner);
}
