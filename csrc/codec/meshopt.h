// glTF buffer views compressed with meshoptimizer.
#pragma once

#include "codec/memory.h"

typedef enum { MESHOPT_ATTRIBUTES, MESHOPT_TRIANGLES, MESHOPT_INDICES } MeshoptMode;
typedef enum {
    MESHOPT_UNFILTERED,
    MESHOPT_OCTAHEDRAL,
    MESHOPT_QUATERNION,
    MESHOPT_EXPONENTIAL
} MeshoptFilter;

typedef struct {
    Bytes data;
    size_t count, stride;
    MeshoptMode mode;
    MeshoptFilter filter;
} MeshoptView;

// Adds `count` elements of `stride` bytes.
bool decode_meshopt(Memory *memory, const MeshoptView *view, Buffer *out);
