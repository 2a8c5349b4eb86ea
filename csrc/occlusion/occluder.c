#include "occlusion/occluder.h"

#include "cull/spatial_sort.h"
#include "mesh/union_find.h"

#include <string.h>

#define NONE UINT32_MAX

// So many of the edges that wait at a vertex are tried, which keeps the time linear. A missed link only costs
// time: its two edges cancel in the outline.
#define MAX_TRIES 64

void occluder_lay_out(Occluder *occluder, Layout *layout, const Mesh *mesh) {
    size_t triangles = mesh->primitive_count, pieces = MIN(triangles, mesh->vertex_count / 3);
    *occluder = (Occluder){.mesh = mesh};
    occluder->pieces = LAYOUT_ARRAY(layout, Piece, pieces);
    for (int k = 0; k < 6; k++) {
        occluder->piece_boxes.sides[k] = LAYOUT_ARRAY(layout, float, pieces);
        occluder->batch_boxes.sides[k] = LAYOUT_ARRAY(layout, float, pieces + triangles / BATCH_TRIANGLES);
    }
    occluder->sources = LAYOUT_ARRAY(layout, uint32_t, triangles);
    for (int k = 0; k < 9; k++)
        occluder->corners[k / 3][k % 3] = LAYOUT_ARRAY(layout, float, triangles);
    for (int k = 0; k < 3; k++)
        occluder->links[k] = LAYOUT_ARRAY(layout, uint32_t, triangles);
    occluder->twins = LAYOUT_ARRAY(layout, uint32_t, mesh->vertex_count);
    occluder->border = LAYOUT_ARRAY(layout, uint32_t, mesh->vertex_count);
}

size_t occluder_scratch_words(const Mesh *mesh) {
    return mesh_twin_table_words(mesh) + 4 * (size_t)mesh->vertex_count + 6 * (size_t)mesh->primitive_count;
}

// False if two of them are one.
INLINE bool welded_corners(const Occluder *occluder, uint32_t triangle, uint32_t v[3]) {
    UNROLL for (int k = 0; k < 3; k++) {
        v[k] = occluder->twins[occluder->mesh->corners[k][triangle]];
    }
    return v[0] != v[1] && v[1] != v[2] && v[2] != v[0];
}

static SortItem sort_item(const Mesh *mesh, uint32_t triangle, const uint32_t v[3]) {
    Vec3 sum =
        vec3_add(vec3_add(mesh_position(mesh, v[0]), mesh_position(mesh, v[1])), mesh_position(mesh, v[2]));
    // Any scale sorts alike, and this one fits a float.
    Vec3 center = vec3_is_finite(sum) ? vec3_scale(sum, 0.25) : (Vec3){0};
    return (SortItem){{(float)center.x, (float)center.y, (float)center.z}, triangle};
}

// Joins vertices by union-find, and lists each piece's triangles so that neighbors are mostly in one batch.
static void find_pieces(Occluder *occluder, uint32_t *scratch) {
    const Mesh *mesh = occluder->mesh;
    uint32_t *leaders = scratch, *piece_at = leaders + mesh->vertex_count, v[3];
    SortItem *items = (SortItem *)(piece_at + mesh->vertex_count);
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++)
        leaders[vertex] = vertex, piece_at[vertex] = NONE;
    for (uint32_t triangle = 0; triangle < mesh->primitive_count; triangle++) {
        for (int k = welded_corners(occluder, triangle, v) ? 2 : 0; k > 0; k--)
            join_sets(leaders, v[0], v[k]);
    }
    Piece *pieces = occluder->pieces;
    occluder->piece_count = 0;
    for (uint32_t triangle = 0; triangle < mesh->primitive_count; triangle++) {
        if (!welded_corners(occluder, triangle, v))
            continue;
        uint32_t *piece = &piece_at[leader_of(leaders, v[0])];
        if (*piece == NONE)
            *piece = occluder->piece_count++, pieces[*piece] = (Piece){0};
        pieces[*piece].count++;
    }
    for (uint32_t k = 0, end = 0, batches = 0; k < occluder->piece_count; k++) {
        pieces[k].first = end += pieces[k].count, pieces[k].first_batch = batches;
        batches += piece_batch_count(&pieces[k]);
    }
    for (uint32_t triangle = 0; triangle < mesh->primitive_count; triangle++)
        if (welded_corners(occluder, triangle, v))
            items[--pieces[piece_at[leader_of(leaders, v[0])]].first] = sort_item(mesh, triangle, v);
    for (const Piece *piece = pieces; piece < pieces + occluder->piece_count; piece++) {
        if (piece->count > BATCH_TRIANGLES)
            spatial_sort(items + piece->first, piece->count);
        for (uint32_t at = piece->first; at < piece->first + piece->count; at++)
            occluder->sources[at] = items[at].item;
    }
}

// An edge is three times its triangle's place in the piece, plus its first corner.
INLINE uint32_t edge_vertex(const Occluder *occluder, const Piece *piece, uint32_t edge, uint32_t step) {
    return occluder
        ->twins[occluder->mesh->corners[(edge + step) % 3][occluder->sources[piece->first + edge / 3]]];
}

INLINE uint32_t *edge_link(const Occluder *occluder, const Piece *piece, uint32_t edge) {
    return &occluder->links[edge % 3][piece->first + edge / 3];
}

// Edges without a link wait in a list at their higher vertex.
typedef struct {
    uint32_t next, lower_vertex;
} WaitingEdge;

// Links the edges that run against each other, as those of neighbors do, or else those that run the same way.
static void link_edges(const Occluder *occluder, Piece *piece, bool flipped, uint32_t *heads,
                       WaitingEdge *waiting) {
    uint32_t unlinked = 0;
    for (uint32_t edge = 0; edge < 3 * piece->count; edge++) {
        if (*edge_link(occluder, piece, edge))
            continue;
        uint32_t from = edge_vertex(occluder, piece, edge, 0), to = edge_vertex(occluder, piece, edge, 1);
        uint32_t *head = &heads[MAX(from, to)], *at = head, match = NONE;
        for (int tries = 0; *at != NONE && tries < MAX_TRIES; tries++, at = &waiting[*at].next) {
            // The back of a two-sided triangle is no neighbor.
            if (waiting[*at].lower_vertex == MIN(from, to) &&
                edge_vertex(occluder, piece, *at, 0) == (flipped ? from : to) &&
                edge_vertex(occluder, piece, *at, 2) != edge_vertex(occluder, piece, edge, 2)) {
                match = *at;
                break;
            }
        }
        if (match == NONE) {
            waiting[edge] = (WaitingEdge){*head, MIN(from, to)};
            *head = edge;
            unlinked++;
        } else {
            *at = waiting[match].next;
            *edge_link(occluder, piece, edge) = link_to_triangle(match / 3, flipped);
            *edge_link(occluder, piece, match) = link_to_triangle(edge / 3, flipped);
            piece->has_mixed_winding |= flipped;
            unlinked--;
        }
    }
    piece->is_open = unlinked > 0;
}

static void link_pieces(Occluder *occluder, uint32_t *scratch) {
    size_t vertices = occluder->mesh->vertex_count;
    uint32_t *heads[2] = {scratch, scratch + vertices}, *listed = scratch + 2 * vertices;
    WaitingEdge *waiting = (WaitingEdge *)(listed + vertices);
    memset(scratch, 0xFF, 3 * vertices * sizeof *scratch);
    for (int k = 0; k < 3; k++)
        memset(occluder->links[k], 0, occluder->mesh->primitive_count * sizeof(uint32_t));
    occluder->border_count = 0;
    for (Piece *piece = occluder->pieces; piece < occluder->pieces + occluder->piece_count; piece++) {
        link_edges(occluder, piece, false, heads[0], waiting);
        if (piece->is_open)
            link_edges(occluder, piece, true, heads[1], waiting);
        for (uint32_t edge = 0; piece->is_open && edge < 3 * piece->count; edge++) {
            for (uint32_t end = 0; end < 2 && !*edge_link(occluder, piece, edge); end++) {
                uint32_t vertex = edge_vertex(occluder, piece, edge, end);
                if (listed[vertex] == NONE)
                    occluder->border[occluder->border_count++] = listed[vertex] = vertex;
            }
        }
    }
}

static bool vertices_have_parted(const Occluder *occluder) {
    for (uint32_t vertex = 0; vertex < occluder->mesh->vertex_count; vertex++) {
        uint32_t twin = occluder->twins[vertex];
        if (twin != vertex && !vec3_is_zero(vec3_sub(mesh_position(occluder->mesh, vertex),
                                                     mesh_position(occluder->mesh, twin))))
            return true;
    }
    return false;
}

// Only there can a meeting close a crack.
static bool border_vertices_have_met(const Occluder *occluder, uint32_t *scratch) {
    Mesh border = {.vertex_count = occluder->border_count, .positions = (float *)scratch};
    uint32_t *twins = scratch + 3 * (size_t)border.vertex_count;
    for (size_t k = 0; k < border.vertex_count; k++)
        memcpy(border.positions + 3 * k, occluder->mesh->positions + 3 * (size_t)occluder->border[k],
               3 * sizeof(float));
    mesh_find_twins(&border, twins, twins + border.vertex_count);
    for (uint32_t k = 0; k < border.vertex_count; k++)
        if (twins[k] != k)
            return true;
    return false;
}

void occluder_bake(Occluder *occluder, uint32_t *scratch) {
    const Mesh *mesh = occluder->mesh;
    if (!occluder->is_baked || occluder->corners_version != mesh->corners_version ||
        vertices_have_parted(occluder) || border_vertices_have_met(occluder, scratch)) {
        mesh_find_twins(mesh, occluder->twins, scratch);
        find_pieces(occluder, scratch);
        link_pieces(occluder, scratch);
    }
    DISPATCH(occluder_refit)(occluder);
    occluder->is_baked = true;
    occluder->shape_version = mesh->shape_version, occluder->corners_version = mesh->corners_version;
}
