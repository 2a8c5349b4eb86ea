// The bounded memory in which geometry hands triangles to the tiles. It is addressed by slots of one cache
// line, and emptied after each round.
#pragma once

#include "raster/clipper.h"

#include <stdatomic.h>

#define SLOT_BITS 19
#define MAX_ARENA_SLOTS (1u << SLOT_BITS)
#define ARENA_SLOT_WORDS 16
#define SLOTS_FOR(bytes) ((uint32_t)divide_up(bytes, sizeof(ArenaSlot)))

#define BACK_FACE 0x80000000u

// A triangle on the screen. Lines and points are two each.
typedef struct {
    ScreenPoint corners[3];
    uint32_t style;     // its draw's style_index
    uint32_t instance;  // the slot of an Instance
    uint32_t primitive; // in the mesh, plus BACK_FACE
    uint32_t source;    // where its corners lie in the primitive: see below
} Record;

#define RECORD_WORD(field) (offsetof(Record, field) / 4)

typedef union {
    Record record;
    uint32_t words[ARENA_SLOT_WORDS];
} ArenaSlot;

// The corners of a record that clipping has made. A vast triangle's own corners are too far off for floats
// to find these from.
typedef struct {
    double shares[3][2];   // of the primitive's second and third corners
    float positions[3][3]; // in the world, from the view's origin
} ClippedSource;

// A record's source is one of these, or the slot of a ClippedSource.
#define OWN_CORNERS 0
#define STROKE_CORNERS(from, to) (1 + 3 * (from) + (to)) // two corners at `from`, then one at `to`
#define FIXED_SLOTS 10                                   // which are never taken

#define NO_SLOT 0

typedef struct {
    ArenaSlot *slots;
    uint32_t capacity;
    _Alignas(ALIGNMENT) atomic_uint used;
} Arena;

// A thread takes slots from a page of its own, so that threads seldom meet.
#define PAGE_SLOTS 256u
typedef struct {
    uint32_t next, end;
} ArenaPage;

// Keeps that many slots after the fixed ones.
static inline void arena_reset(Arena *arena, uint32_t kept) {
    arena->used = FIXED_SLOTS + kept;
}

static inline bool arena_is_full(Arena *arena) {
    return atomic_load_explicit(&arena->used, memory_order_relaxed) > arena->capacity;
}

// The first of `count` slots, or NO_SLOT if the arena is full.
uint32_t arena_take(Arena *arena, ArenaPage *page, uint32_t count);
