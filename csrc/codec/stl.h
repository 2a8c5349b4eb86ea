// The text form of STL.
#pragma once

#include "codec/text.h"

typedef struct {
    Bytes name;
    size_t first_vertex;
} StlSolid;

typedef struct {
    Buffer positions; // nine doubles for each triangle
    Buffer solids;    // StlSolid: one wherever the name changes. It may have no triangles
} Stl;

// `stl` starts as {0}.
bool scan_stl(Memory *memory, Text text, Stl *stl);
