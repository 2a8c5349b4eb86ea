// Where a program's inputs lie, and which of a mesh's attributes fill them.
#pragma once

#include "mesh/attribute.h"

// One number each. A vertex program reads the mesh's attributes, in model space. A fragment program reads
// them in world space, with positions from the view's origin, and those before SLOT_PIXEL are interpolated
// across the triangle.
enum {
    SLOT_POSITION = 0,
    SLOT_NORMAL = 3,
    SLOT_UV = 6,
    SLOT_COLOR = 8,
    SLOT_VARYING = 12,           // varyings count up from here, and named attributes down from SLOT_PIXEL
    SLOT_PIXEL = 60,             // x and y
    SLOT_DEPTH = SLOT_PIXEL + 2, // 0 at the near plane, 1 at the far plane
    SLOT_FRONT,                  // 1 or 0
    SLOT_COUNT
};

typedef uint64_t Slots; // a bit for each

#define SLOTS_AT(first, count) ((((Slots)1 << (count)) - 1) << (first))

typedef struct {
    const char *name;
    int size, slot;
    bool is_required; // if not, a mesh may lack it
} AttributeInput;

typedef struct {
    int count;
    AttributeInput attributes[MAX_ATTRIBUTES]; // the built-in ones first, as in a mesh
    Slots slots;                               // all of theirs
    int tangent_slot;                          // 0 if there is none
    bool tangent_has_sign;
    float defaults[SLOT_PIXEL]; // for what a mesh lacks
} Inputs;

// The mesh's attribute for one of the inputs. Its values are NULL if there is none.
static inline Attribute input_source(const Inputs *inputs, int input, const Attributes *mesh) {
    int found = input < BUILT_IN_ATTRIBUTES ? input : attribute_find(mesh, inputs->attributes[input].name);
    return found < 0 ? (Attribute){0} : mesh->list[found];
}
