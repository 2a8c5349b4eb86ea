// Vertex attributes: named lists of one to four floats a vertex.
#pragma once

#include "base/common.h"

#include <string.h>

// Every mesh has these, in this order, though only the positions are sure to have values.
enum { POSITIONS, NORMALS, UVS, COLORS, BUILT_IN_ATTRIBUTES };

#define MAX_ATTRIBUTES (BUILT_IN_ATTRIBUTES + 16)

typedef struct {
    const char *name;
    int size;
    float *values; // packed
} Attribute;

typedef struct {
    int count;
    Attribute list[MAX_ATTRIBUTES];
} Attributes;

// Its place in the list, or -1.
static inline int attribute_find(const Attributes *attributes, const char *name) {
    for (int k = 0; k < attributes->count; k++) {
        if (strcmp(attributes->list[k].name, name) == 0)
            return k;
    }
    return -1;
}
