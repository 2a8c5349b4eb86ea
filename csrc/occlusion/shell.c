#include "occlusion/shell.h"

#include <math.h>
#include <string.h>

#define NONE UINT32_MAX

// So many unpaired edges of a vertex are tried, which keeps the time linear. A missed link only hides less.
#define MAX_TRIES 64

#define FLAT_BEND 1e-4 // in radians

void shell_lay_out(Shell *shell, Layout *layout, const Mesh *mesh) {
    shell->is_current = shell->is_linked = false;
    shell->twins = LAYOUT_ARRAY(layout, uint32_t, mesh->vertex_count);
    shell->places = LAYOUT_ARRAY(layout, uint32_t, mesh->vertex_count);
    shell->pieces = LAYOUT_ARRAY(layout, Piece, MIN(mesh->primitive_count, mesh->vertex_count / 3));
    for (int k = 0; k < 3; k++) {
        shell->positions[k] = LAYOUT_ARRAY(layout, float, mesh->vertex_count);
        shell->corners[k] = LAYOUT_ARRAY(layout, uint32_t, mesh->primitive_count + MAX_LANES);
        shell->links[k] = LAYOUT_ARRAY(layout, uint32_t, mesh->primitive_count);
    }
}

size_t shell_scratch_words(const Mesh *mesh) {
    return mesh_twin_table_words(mesh) + 2 * (size_t)mesh->vertex_count + 6 * (size_t)mesh->primitive_count;
}

typedef struct {
    Shell *shell;
    const Mesh *mesh;
    uint32_t *parents, *pieces;   // by the mesh's vertex
    uint32_t *order, order_count; // of the triangles that are kept
} Builder;

INLINE bool welded_corners(const Builder *builder, uint32_t triangle, uint32_t v[3]) {
    UNROLL for (int k = 0; k < 3; k++) {
        v[k] = builder->shell->twins[builder->mesh->corners[k][triangle]];
    }
    bool is_finite = v[0] != NONE && v[1] != NONE && v[2] != NONE;
    return is_finite && v[0] != v[1] && v[1] != v[2] && v[2] != v[0];
}

static uint32_t find_root(uint32_t *parents, uint32_t vertex) {
    while (parents[vertex] != vertex)
        vertex = parents[vertex] = parents[parents[vertex]];
    return vertex;
}

// A vertex that no triangle uses is left with no parent.
static void join_vertices(const Builder *builder) {
    uint32_t *parents = builder->parents, v[3];
    memset(parents, 0xFF, builder->mesh->vertex_count * sizeof *parents);
    for (uint32_t triangle = 0; triangle < builder->mesh->primitive_count; triangle++) {
        if (!welded_corners(builder, triangle, v))
            continue;
        for (int k = 0; k < 3; k++) {
            parents[v[k]] = MIN(parents[v[k]], v[k]);
            uint32_t a = find_root(parents, v[0]), b = find_root(parents, v[k]);
            parents[MAX(a, b)] = MIN(a, b);
        }
    }
}

// Its place along Morton's curve through a grid of 8^levels cells around the mesh.
static uint32_t cell_of(const Mesh *mesh, uint32_t vertex, int levels) {
    uint32_t cell = 0;
    for (int k = 0; k < 3; k++) {
        float min = mesh->bounds.min[k], max = mesh->bounds.max[k];
        float share = (mesh->positions[3 * (size_t)vertex + k] - min) / (max - min);
        uint32_t step = share > 0 ? (uint32_t)(MIN(share, 0.999f) * (float)(1 << levels)) : 0;
        for (int level = 0; level < levels; level++)
            cell |= (step >> level & 1) << (3 * level + k);
    }
    return cell;
}

// Neighbours end up together, so that a vector of triangles mostly faces one way and its vertices are at
// hand.
static void order_triangles(Builder *builder) {
    const Mesh *mesh = builder->mesh;
    int levels = (31 - __builtin_clz(mesh->primitive_count)) / 3;
    uint32_t *cells = builder->order + mesh->primitive_count, *starts = cells + mesh->primitive_count;
    uint32_t cell_count = 1u << 3 * levels;
    memset(starts, 0, (cell_count + 1) * sizeof *starts);
    for (uint32_t triangle = 0, v[3]; triangle < mesh->primitive_count; triangle++) {
        cells[triangle] = welded_corners(builder, triangle, v) ? cell_of(mesh, v[0], levels) : NONE;
        if (cells[triangle] != NONE)
            starts[cells[triangle] + 1]++;
    }
    for (uint32_t cell = 0; cell < cell_count; cell++)
        starts[cell + 1] += starts[cell];
    builder->order_count = starts[cell_count];
    for (uint32_t triangle = 0; triangle < mesh->primitive_count; triangle++)
        if (cells[triangle] != NONE)
            builder->order[starts[cells[triangle]]++] = triangle;
}

// A parent always comes before its child.
static void count_pieces(const Builder *builder) {
    Shell *shell = builder->shell;
    shell->piece_count = 0;
    memset(shell->places, 0xFF, builder->mesh->vertex_count * sizeof *shell->places);
    for (uint32_t vertex = 0; vertex < builder->mesh->vertex_count; vertex++) {
        uint32_t parent = builder->parents[vertex];
        if (parent == NONE)
            continue;
        if (parent == vertex)
            shell->pieces[shell->piece_count++] = (Piece){0};
        builder->pieces[vertex] = parent == vertex ? shell->piece_count - 1 : builder->pieces[parent];
    }
    for (uint32_t at = 0, v[3]; at < builder->order_count; at++) {
        welded_corners(builder, builder->order[at], v);
        Piece *piece = &shell->pieces[builder->pieces[v[0]]];
        piece->triangle_count++;
        for (int k = 0; k < 3; k++)
            if (shell->places[v[k]] == NONE)
                shell->places[v[k]] = piece->vertex_count++;
    }
}

static void sort_into_pieces(const Builder *builder) {
    Shell *shell = builder->shell;
    uint32_t vertices = 0, triangles = 0;
    for (Piece *piece = shell->pieces; piece < shell->pieces + shell->piece_count; piece++) {
        piece->first_vertex = vertices, piece->first_triangle = triangles;
        vertices += piece->vertex_count, triangles += piece->triangle_count;
        piece->triangle_count = 0;
    }
    for (uint32_t at = 0, v[3]; at < builder->order_count; at++) {
        welded_corners(builder, builder->order[at], v);
        Piece *piece = &shell->pieces[builder->pieces[v[0]]];
        for (int k = 0; k < 3; k++)
            shell->corners[k][piece->first_triangle + piece->triangle_count] = shell->places[v[k]];
        piece->triangle_count++;
    }
    for (int k = 0; k < 3; k++)
        memset(shell->corners[k] + triangles, 0, MAX_LANES * sizeof(uint32_t));
    for (uint32_t vertex = 0; vertex < builder->mesh->vertex_count; vertex++)
        if (shell->places[vertex] != NONE)
            shell->places[vertex] += shell->pieces[builder->pieces[vertex]].first_vertex;
}

// An edge is three times its triangle, plus its first corner.
static uint32_t edge_vertex(const Shell *shell, const Piece *piece, uint32_t edge, uint32_t step) {
    return shell->corners[(edge + step) % 3][piece->first_triangle + edge / 3];
}

static uint32_t *edge_link(const Shell *shell, const Piece *piece, uint32_t edge) {
    return &shell->links[edge % 3][piece->first_triangle + edge / 3];
}

// Unpaired edges wait in a list at one of their ends. `waiting` holds, for each, the next and its other end.
static void pair_edges(const Shell *shell, Piece *piece, uint32_t twist, uint32_t *heads,
                       uint32_t (*waiting)[2]) {
    memset(heads, 0xFF, piece->vertex_count * sizeof *heads);
    uint32_t unpaired = 0;
    for (uint32_t edge = 0; edge < 3 * piece->triangle_count; edge++) {
        if (*edge_link(shell, piece, edge) != 2 * piece->triangle_count)
            continue;
        uint32_t from = edge_vertex(shell, piece, edge, 0), to = edge_vertex(shell, piece, edge, 1);
        uint32_t end = MIN(from, to), *head = &heads[MAX(from, to)], *at = head, match = NONE;
        for (int tries = 0; *at != NONE && tries < MAX_TRIES; tries++, at = &waiting[*at][0]) {
            // The back of a two-sided triangle is no neighbor.
            if (waiting[*at][1] == end && edge_vertex(shell, piece, *at, 0) == (twist ? from : to) &&
                edge_vertex(shell, piece, *at, 2) != edge_vertex(shell, piece, edge, 2)) {
                match = *at;
                break;
            }
        }
        if (match == NONE) {
            waiting[edge][0] = *head, waiting[edge][1] = end;
            *head = edge;
            unpaired++;
        } else {
            *at = waiting[match][0];
            *edge_link(shell, piece, edge) = match / 3 * 2 + twist;
            *edge_link(shell, piece, match) = edge / 3 * 2 + twist;
            piece->is_twisted |= twist;
            unpaired--;
        }
    }
    piece->is_open = unpaired > 0;
}

static Vec3 corner_position(const Shell *shell, const Piece *piece, uint32_t edge, uint32_t step) {
    uint32_t vertex = piece->first_vertex + edge_vertex(shell, piece, edge, step);
    return (Vec3){shell->positions[0][vertex], shell->positions[1][vertex], shell->positions[2][vertex]};
}

static Vec3 triangle_normal(const Shell *shell, const Piece *piece, uint32_t triangle) {
    Vec3 first = corner_position(shell, piece, 3 * triangle, 0);
    return vec3_cross(vec3_sub(corner_position(shell, piece, 3 * triangle, 1), first),
                      vec3_sub(corner_position(shell, piece, 3 * triangle, 2), first));
}

static bool has_negative_volume(const Shell *shell, const Piece *piece) {
    double volume = 0;
    for (uint32_t triangle = 0; triangle < piece->triangle_count; triangle++)
        volume +=
            vec3_dot(corner_position(shell, piece, 3 * triangle, 0), triangle_normal(shell, piece, triangle));
    return volume < 0;
}

static bool bends_inwards_only(const Shell *shell, const Piece *piece) {
    for (uint32_t edge = 0; edge < 3 * piece->triangle_count; edge++) {
        Vec3 own = triangle_normal(shell, piece, edge / 3);
        Vec3 other = triangle_normal(shell, piece, *edge_link(shell, piece, edge) / 2);
        Vec3 along = vec3_sub(corner_position(shell, piece, edge, 1), corner_position(shell, piece, edge, 0));
        double bend = vec3_dot(vec3_cross(own, other), along) * (piece->is_inside_out ? -1 : 1);
        if (bend < -FLAT_BEND * sqrt(vec3_dot(own, own) * vec3_dot(other, other) * vec3_dot(along, along)))
            return false;
    }
    return true;
}

static void find_pieces(Shell *shell, const Mesh *mesh, uint32_t *scratch) {
    size_t vertices = mesh->vertex_count;
    Builder builder = {shell, mesh, scratch, scratch + vertices, scratch + 2 * vertices, 0};
    join_vertices(&builder);
    order_triangles(&builder);
    count_pieces(&builder);
    sort_into_pieces(&builder);
    uint32_t(*waiting)[2] = (uint32_t(*)[2])(scratch + vertices);
    for (Piece *piece = shell->pieces; piece < shell->pieces + shell->piece_count; piece++) {
        for (uint32_t edge = 0; edge < 3 * piece->triangle_count; edge++)
            *edge_link(shell, piece, edge) = 2 * piece->triangle_count;
        pair_edges(shell, piece, 0, scratch, waiting);
        if (piece->is_open)
            pair_edges(shell, piece, LINK_IS_TWISTED, scratch, waiting);
    }
}

static void measure_piece(const Shell *shell, Piece *piece) {
    for (int k = 0; k < 3; k++) {
        float min = INFINITY, max = -INFINITY;
        for (uint32_t at = piece->first_vertex; at < piece->first_vertex + piece->vertex_count; at++)
            min = MIN(min, shell->positions[k][at]), max = MAX(max, shell->positions[k][at]);
        piece->bounds.min[k] = min, piece->bounds.max[k] = max;
    }
    piece->is_inside_out = !piece->is_open && has_negative_volume(shell, piece);
    piece->is_convex = !piece->is_open && !piece->is_twisted && bends_inwards_only(shell, piece);
}

void shell_build(Shell *shell, const Mesh *mesh, uint32_t *scratch) {
    uint32_t *twins = scratch;
    mesh_find_twins(mesh, twins, scratch + mesh->vertex_count);
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++)
        twins[vertex] = vec3_is_finite(mesh_position(mesh, vertex)) ? twins[vertex] : NONE;
    if (!shell->is_linked || memcmp(shell->twins, twins, mesh->vertex_count * sizeof *twins) != 0) {
        memcpy(shell->twins, twins, mesh->vertex_count * sizeof *twins);
        find_pieces(shell, mesh, scratch);
    }
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++)
        for (int k = 0; k < 3 && shell->places[vertex] != NONE; k++)
            shell->positions[k][shell->places[vertex]] = mesh->positions[3 * (size_t)vertex + k];
    for (Piece *piece = shell->pieces; piece < shell->pieces + shell->piece_count; piece++)
        measure_piece(shell, piece);
    shell->is_current = shell->is_linked = true;
}
