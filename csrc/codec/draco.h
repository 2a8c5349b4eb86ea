// Meshes and point clouds compressed with Draco, whose library has only a C++ interface.
#pragma once

#include "codec/memory.h"
#include "math/numbers.h"

// What `memory` holds after decoding.
typedef struct {
    size_t point_count, attribute_count;
    Bytes indices; // three uint32 for each triangle, counting from 0
} DracoMesh;

typedef struct {
    uint32_t id;
    NumberType type;
    size_t components;
    Bytes values; // packed, for each point
} DracoAttribute;

bool decode_draco(Memory *memory, Bytes file, DracoMesh *mesh);

// One of the attributes of the mesh just decoded. Its values last until the next call.
bool read_draco_attribute(Memory *memory, size_t index, Buffer *scratch, DracoAttribute *attribute);
