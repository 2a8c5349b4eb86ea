#include "codec/accessor.h"

#include <math.h>
#include <string.h>

#define CHUNK 64 // elements

static void load_chunk(const Accessor *accessor, size_t first, size_t count, double *values) {
    char packed[sizeof(double) * CHUNK * MAX_COMPONENTS];
    numbers_pack(packed, accessor->data + first * accessor->stride,
                 accessor->components * number_size(accessor->type), accessor->stride, count);
    numbers_load(values, packed, accessor->type, count * accessor->components);
}

void read_floats(const Accessor *accessor, bool is_normalized, size_t width, float fill, float *to) {
    size_t components = accessor->components;
    if (accessor->type == NUMBER_F32 && width == components) {
        numbers_pack(to, accessor->data, width * sizeof(float), accessor->stride, accessor->count);
        return;
    }
    for (size_t first = 0; first < accessor->count; first += CHUNK) {
        double values[CHUNK * MAX_COMPONENTS];
        size_t count = MIN(CHUNK, accessor->count - first);
        load_chunk(accessor, first, count, values);
        if (is_normalized && !number_is_float(accessor->type))
            numbers_normalize(values, accessor->type, count * components);
        for (size_t i = 0; i < count; i++) {
            for (size_t k = 0; k < width; k++)
                *to++ = k < components ? (float)values[i * components + k] : fill;
        }
    }
}

// Gives how many leading indices are in range.
INLINE size_t copy_indices(const Accessor *accessor, size_t size, uint32_t vertex_count, uint32_t *to) {
    const char *from = accessor->data;
    size_t i = 0, count = accessor->count, stride = accessor->stride;
    for (uint32_t index = 0; i < count; to[i++] = index + 1) {
        memcpy(&index, from + i * stride, size);
        if (index >= vertex_count)
            break;
    }
    return i;
}

bool read_indices(Memory *memory, const Accessor *accessor, uint32_t vertex_count, uint32_t *to) {
    size_t i = accessor->type == NUMBER_U16   ? copy_indices(accessor, 2, vertex_count, to)
               : accessor->type == NUMBER_U32 ? copy_indices(accessor, 4, vertex_count, to)
                                              : 0;
    for (; i < accessor->count; i++) {
        double index = 0;
        numbers_load(&index, accessor->data + i * accessor->stride, accessor->type, 1);
        if (!(index >= 0 && index < vertex_count && index == floor(index)))
            return fail(memory, "index %lld is out of range for %u vertices",
                        fabs(index) < 1e18 ? (long long)index : -1, vertex_count);
        to[i] = (uint32_t)index + 1;
    }
    return true;
}

bool bind_joints(Memory *memory, const float *joints, size_t vertex_count, size_t influences,
                 uint32_t joint_count, uint32_t *indices, float *weights) {
    for (size_t first = 0; first < vertex_count * influences; first += influences) {
        double sum = 0;
        for (size_t i = first; i < first + influences; i++)
            sum += weights[i];
        for (size_t i = first; i < first + influences; i++) {
            weights[i] = sum > 0 && sum < INFINITY ? (float)(weights[i] / sum) : (float)(i == first);
            bool is_joint = joints[i] >= 0 && (double)joints[i] < joint_count;
            if (!is_joint && weights[i] != 0)
                return fail(memory, "vertex %zu has a joint that is not among the skin's %u",
                            first / influences, joint_count);
            indices[i] = is_joint ? (uint32_t)joints[i] + 1 : 1;
        }
    }
    return true;
}
