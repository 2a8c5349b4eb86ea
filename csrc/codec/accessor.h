// The numbers of glTF's accessors, in the forms that meshes and skinning take.
#pragma once

#include "codec/memory.h"
#include "math/numbers.h"

#define MAX_COMPONENTS 16

// `count` elements, `stride` bytes apart, all within the data.
typedef struct {
    const char *data;
    size_t stride, count, components;
    NumberType type;
} Accessor;

// Writes `width` floats for each element. `fill` stands for the components that the accessor lacks.
void read_floats(const Accessor *accessor, bool is_normalized, size_t width, float fill, float *to);

// Writes the first component of each element, plus 1. Fails unless all are below `vertex_count`.
bool read_indices(Memory *memory, const Accessor *accessor, uint32_t vertex_count, uint32_t *to);

// Makes each vertex's weights add up to 1, and turns its joints into indices that count from 1. A vertex with
// no weight follows its first joint.
bool bind_joints(Memory *memory, const float *joints, size_t vertex_count, size_t influences,
                 uint32_t joint_count, uint32_t *indices, float *weights);
