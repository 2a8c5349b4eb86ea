// Smooth normals, after Thürmer and Wüthrich, "Computing vertex normals from polygonal facets".
#include "mesh/mesh.h"

#include <math.h>
#include <string.h>

#define RIGHT_ANGLE ((float)(PI / 2))

static int table_bits(const Mesh *mesh) {
    return 32 - __builtin_clz(mesh->vertex_count + mesh->vertex_count / 2 + 1);
}

size_t mesh_twin_table_words(const Mesh *mesh) {
    return (size_t)1 << table_bits(mesh);
}

// The bits of a position, with -0 as 0.
static void position_key(const Mesh *mesh, uint32_t vertex, uint32_t key[3]) {
    const float *position = mesh->positions + 3 * (size_t)vertex;
    memcpy(key, (float[]){position[0] + 0.0f, position[1] + 0.0f, position[2] + 0.0f}, 3 * sizeof(float));
}

void mesh_find_twins(const Mesh *mesh, uint32_t *twins, uint32_t *table) {
    int bits = table_bits(mesh);
    size_t size = (size_t)1 << bits;
    memset(table, 0xFF, size * sizeof *table);
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        uint32_t key[3], other[3];
        position_key(mesh, vertex, key);
        uint64_t hash = 0;
        for (int k = 0; k < 3; k++)
            hash = (hash ^ hash >> 32 ^ key[k]) * GOLDEN_HASH_FACTOR;
        size_t slot = hash >> (64 - bits);
        for (; table[slot] != UINT32_MAX; slot = (slot + 1) & (size - 1)) {
            position_key(mesh, table[slot], other);
            if (memcmp(key, other, sizeof key) == 0)
                break;
        }
        twins[vertex] = table[slot] = MIN(table[slot], vertex);
    }
}

static void add_triangle(Mesh *mesh, const uint32_t vertices[3]) {
    Vec3 a = mesh_position(mesh, vertices[0]), b = mesh_position(mesh, vertices[1]),
         c = mesh_position(mesh, vertices[2]);
    Vec3 ab = vec3_sub(b, a), ac = vec3_sub(c, a), normal = vec3_cross(ab, ac);
    double scale = 1 / sqrt(vec3_dot(normal, normal));
    if (!(scale > 0 && isfinite(scale)))
        return;
    // How far short of a right angle each corner is, from its cotangent.
    float short_a = atanf((float)(vec3_dot(ab, ac) * scale)),
          short_b = atanf((float)(vec3_dot(ab, vec3_sub(b, c)) * scale));
    float angles[3] = {RIGHT_ANGLE - short_a, RIGHT_ANGLE - short_b, short_a + short_b};
    for (int k = 0; k < 3; k++) {
        float *sum = mesh->attributes.list[NORMALS].values + 3 * (size_t)vertices[k];
        sum[0] += (float)(normal.x * scale) * angles[k];
        sum[1] += (float)(normal.y * scale) * angles[k];
        sum[2] += (float)(normal.z * scale) * angles[k];
    }
}

// Where the sides of a sheet cancel, or no triangle has area, any direction is better than none.
static void normalize(float normal[3]) {
    float length = sqrtf(normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2]);
    for (int k = 0; k < 3; k++)
        normal[k] = length > 0 ? normal[k] / length : (float)(k == 2);
}

void mesh_smooth_normals(Mesh *mesh, const uint32_t *groups) {
    float *normals = mesh->attributes.list[NORMALS].values;
    memset(normals, 0, 3 * sizeof(float) * mesh->vertex_count);
    for (size_t i = 0; i < mesh->primitive_count; i++)
        add_triangle(mesh, (uint32_t[]){groups[mesh->corners[0][i]], groups[mesh->corners[1][i]],
                                        groups[mesh->corners[2][i]]});
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        if (groups[vertex] == vertex)
            normalize(normals + 3 * vertex);
    }
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++)
        memmove(normals + 3 * vertex, normals + 3 * (size_t)groups[vertex], 3 * sizeof(float));
}
