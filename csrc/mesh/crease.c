// Splits a mesh's vertices along its sharp edges. The corners at one position form a smoothing group where
// their triangles are joined by edges that bend less than the crease angle.
#include "mesh/crease.h"

#include "mesh/union_find.h"

#include <math.h>
#include <string.h>

#define NONE UINT32_MAX
#define MOST_SHARERS 4 // of one edge in one direction; more would make a fan of sheets take quadratic time

// Corner 3 * triangle + k also stands for the edge from it to the next.
static uint32_t next_corner(uint32_t corner) {
    return corner % 3 == 2 ? corner - 2 : corner + 1;
}

static uint32_t vertex_at(const Mesh *mesh, uint32_t corner) {
    return mesh->corners[corner % 3][corner / 3];
}

static int table_bits(const Mesh *mesh) {
    return 64 - __builtin_clzll(4 * (uint64_t)mesh->primitive_count + 1);
}

void creases_lay_out(Creases *creases, Layout *layout, const Mesh *mesh) {
    size_t corners = 3 * (size_t)mesh->primitive_count;
    creases->indices = LAYOUT_ARRAY(layout, uint32_t, corners);
    creases->origins = LAYOUT_ARRAY(layout, uint32_t, mesh->vertex_count + corners);
    creases->groups = LAYOUT_ARRAY(layout, uint32_t, mesh->vertex_count + corners);
    creases->twins = LAYOUT_ARRAY(layout, uint32_t, mesh->vertex_count);
    creases->leaders = LAYOUT_ARRAY(layout, uint32_t, corners);
    creases->normals = LAYOUT_ARRAY(layout, Vec3, mesh->primitive_count);
    creases->table =
        LAYOUT_ARRAY(layout, uint32_t, MAX((size_t)1 << table_bits(mesh), mesh_twin_table_words(mesh)));
}

static size_t first_slot(uint32_t a, uint32_t b, int bits) {
    return (((uint64_t)a << 32 | b) * GOLDEN_HASH_FACTOR) >> (64 - bits);
}

static bool runs_between(const Creases *creases, const Mesh *mesh, uint32_t edge, uint32_t from,
                         uint32_t to) {
    return creases->twins[vertex_at(mesh, edge)] == from &&
           creases->twins[vertex_at(mesh, next_corner(edge))] == to;
}

// Both directions of an edge hash alike, so one search finds the neighbors and a place for the edge itself.
static void join_across_edges(Creases *creases, const Mesh *mesh, double least_cosine) {
    int bits = table_bits(mesh);
    size_t size = (size_t)1 << bits;
    memset(creases->table, 0xFF, size * sizeof(uint32_t));
    for (uint32_t edge = 0; edge < 3 * mesh->primitive_count; edge++) {
        uint32_t from = creases->twins[vertex_at(mesh, edge)];
        uint32_t to = creases->twins[vertex_at(mesh, next_corner(edge))];
        size_t slot = first_slot(MIN(from, to), MAX(from, to), bits);
        int sharers = 0;
        for (uint32_t other; (other = creases->table[slot]) != NONE; slot = (slot + 1) & (size - 1)) {
            sharers += runs_between(creases, mesh, other, from, to);
            if (runs_between(creases, mesh, other, to, from) &&
                vec3_dot(creases->normals[edge / 3], creases->normals[other / 3]) >= least_cosine) {
                join_sets(creases->leaders, edge, next_corner(other));
                join_sets(creases->leaders, next_corner(edge), other);
            }
        }
        if (sharers < MOST_SHARERS)
            creases->table[slot] = edge;
    }
}

// A vertex keeps its number in the first group that uses it, and gets a copy for each other.
static void number_vertices(Creases *creases, const Mesh *mesh) {
    int bits = table_bits(mesh);
    size_t size = (size_t)1 << bits;
    memset(creases->table, 0xFF, size * sizeof(uint32_t));
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++)
        creases->origins[vertex] = vertex, creases->groups[vertex] = NONE;
    creases->vertex_count = mesh->vertex_count;
    for (uint32_t corner = 0; corner < 3 * mesh->primitive_count; corner++) {
        uint32_t vertex = vertex_at(mesh, corner), leader = leader_of(creases->leaders, corner), other;
        size_t slot = first_slot(vertex, leader, bits);
        while ((other = creases->table[slot]) != NONE &&
               (vertex_at(mesh, other) != vertex || leader_of(creases->leaders, other) != leader))
            slot = (slot + 1) & (size - 1);
        if (other != NONE) {
            creases->indices[corner] = creases->indices[other];
            continue;
        }
        creases->table[slot] = corner;
        uint32_t copy = creases->indices[corner] =
            creases->groups[vertex] == NONE ? vertex : creases->vertex_count++;
        creases->origins[copy] = vertex;
        creases->groups[copy] = creases->indices[leader];
    }
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++)
        creases->groups[vertex] = creases->groups[vertex] == NONE ? vertex : creases->groups[vertex];
}

void creases_find(Creases *creases, const Mesh *mesh, double angle) {
    mesh_find_twins(mesh, creases->twins, creases->table);
    for (uint32_t corner = 0; corner < 3 * mesh->primitive_count; corner += 3) {
        Vec3 a = mesh_position(mesh, vertex_at(mesh, corner));
        Vec3 normal = vec3_cross(vec3_sub(mesh_position(mesh, vertex_at(mesh, corner + 1)), a),
                                 vec3_sub(mesh_position(mesh, vertex_at(mesh, corner + 2)), a));
        // A triangle with no area gets NaN, and so joins none.
        creases->normals[corner / 3] = vec3_scale(normal, 1 / sqrt(vec3_dot(normal, normal)));
        for (uint32_t k = corner; k < corner + 3; k++)
            creases->leaders[k] = k;
    }
    // An edge at just that angle is smooth, however it rounds.
    join_across_edges(creases, mesh, cos(angle) - 1e-6);
    number_vertices(creases, mesh);
}
