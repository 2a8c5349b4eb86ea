#include "codec/stl.h"

#include <string.h>

#define VERTEX_SIZE (3 * sizeof(double))

static bool fail_at_word(Memory *memory, Text *text, Bytes word, const char *expected) {
    text->at = word.data;
    return fail_expecting(memory, text, expected);
}

// `corner` is how many vertices the facet has so far. A fourth or later one adds a triangle to a fan.
static bool scan_vertex(Memory *memory, Text *text, size_t corner, Buffer *positions) {
    if (corner >= 3) {
        char *added = buffer_add(memory, positions, 2 * VERTEX_SIZE);
        memcpy(added, added - 3 * VERTEX_SIZE, VERTEX_SIZE);
        memcpy(added + VERTEX_SIZE, added - VERTEX_SIZE, VERTEX_SIZE);
    }
    double *position = buffer_add(memory, positions, VERTEX_SIZE);
    for (int k = 0; k < 3; k++) {
        skip_space(text);
        if (!scan_number(text, &position[k]))
            return fail_expecting(memory, text, "number");
    }
    return true;
}

// Of all that may follow "facet", only "vertex" holds a v.
static void skip_to_vertex(Text *text) {
    const char *at = text->at;
    for (int skipped = 8; skipped == 8 && at < text->end; at += skipped) {
        uint64_t differences = (peek_eight(at, text->end) | EACH_BYTE(0x20)) ^ EACH_BYTE('v');
        skipped = bytes_before_flag((differences - EACH_BYTE(1)) & ~differences);
    }
    text->at = MIN(at, text->end);
}

static bool scan_facet(Memory *memory, Text *text, Buffer *positions) {
    skip_to_vertex(text);
    for (size_t corners = 0;;) {
        skip_space(text);
        Bytes word = scan_word(text);
        if (word_is(word, "vertex")) {
            if (!scan_vertex(memory, text, corners++, positions))
                return false;
        } else if (word_is(word, "endfacet") || word_is(word, "facet") || word.size == 0) {
            if (corners < 3 || !word_is(word, "endfacet"))
                return fail_at_word(memory, text, word, corners < 3 ? "\"vertex\"" : "\"endfacet\"");
            return true;
        }
    }
}

// A solid's name may hold any word, so it runs to the end of its line; but some files are all one line.
static Bytes scan_solid_name(Text *text) {
    skip_blanks(text);
    Bytes name = {text->at, 0};
    for (; !at_line_end(text); skip_blanks(text)) {
        Text rest = *text;
        bool is_facet = word_is(scan_word(&rest), "facet");
        skip_blanks(&rest);
        if (is_facet && word_is(scan_word(&rest), "normal"))
            break;
        scan_word(text);
        name.size = (size_t)(text->at - name.data);
    }
    return name;
}

static void begin_solid(Memory *memory, Bytes name, Stl *stl) {
    const StlSolid *last = stl->solids.size ? (StlSolid *)(stl->solids.data + stl->solids.size) - 1 : NULL;
    if (!last || last->name.size != name.size || memcmp(last->name.data, name.data, name.size) != 0)
        *BUFFER_ADD(memory, &stl->solids, StlSolid, 1) = (StlSolid){name, stl->positions.size / VERTEX_SIZE};
}

bool scan_stl(Memory *memory, Text text, Stl *stl) {
    Buffer *positions = &stl->positions;
    bool in_solid = false;
    begin_solid(memory, (Bytes){"", 0}, stl);
    buffer_reserve(memory, positions, (size_t)(text.end - text.at) / 2); // enough for most files
    for (skip_space(&text); text.at < text.end; skip_space(&text)) {
        Bytes word = scan_word(&text);
        if (word_is(word, "facet")) {
            in_solid = true;
            if (!scan_facet(memory, &text, positions))
                return false;
        } else if (word_is(word, "solid") || word_is(word, "endsolid") || word_is(word, "end") ||
                   word_is(word, "color")) {
            in_solid = (word.data[0] | 0x20) != 'e';
            Bytes name = scan_solid_name(&text);
            if (word_is(word, "solid") && name.size)
                begin_solid(memory, name, stl);
        } else {
            return fail_at_word(memory, &text, word, "\"facet\" or \"endsolid\"");
        }
    }
    return !in_solid || fail_expecting(memory, &text, "\"endsolid\"");
}
