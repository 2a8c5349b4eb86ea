#include "raster/corners_wide.h"

// A size that the compiler knows lets it keep the components in registers.
static void fetch_any_size(Attribute source, const uint32_t *vertices, int count, int slot, int corner,
                           Corners *out) {
    UNROLL for (int size = 1; size <= 4; size++) {
        if (source.size == size)
            fetch_attribute(source.values, size, vertices, count, slot, corner, out);
    }
}

void WIDE(corners_fetch)(const Style *style, const uint32_t *primitives, int count, Slots slots,
                         Corners *out) {
    const Mesh *mesh = style->mesh;
    const Inputs *inputs = style->shader->inputs;
    bool needs_faces =
        slots & NORMAL_SLOTS && !mesh_has(mesh, NORMALS) && mesh->primitive == PRIMITIVE_TRIANGLES;
    if (needs_faces)
        slots = (slots & ~NORMAL_SLOTS) | POSITION_SLOTS;
    uint32_t vertices[3][GROUP_SIZE + LANES];
    for (int corner = 0; corner < 3; corner++) {
        const uint32_t *indices = mesh->corners[MIN(corner, (int)mesh->primitive - 1)];
        for (int k = 0; k < count; k++)
            vertices[corner][k] = indices[primitives[k]];
        wi_store(vertices[corner] + count, wi(0));
    }
    for (int input = 0; input < inputs->count; input++) {
        int slot = inputs->attributes[input].slot, size = inputs->attributes[input].size;
        if (!(slots & SLOTS_AT(slot, size)))
            continue;
        Attribute source = input_source(inputs, input, &mesh->attributes);
        for (int corner = 0; corner < 3 && source.values; corner++)
            fetch_any_size(source, vertices[corner], count, slot, corner, out);
        for (int k = 0; k < 3 * size && !source.values; k++)
            wf_fill(out->rows[slot + k / 3][k % 3].values, inputs->defaults[slot + k / 3], count);
    }
    if (needs_faces)
        WIDE(corners_set_face_normals)(out, count);
}

// Scaled to about 1, so that the squares of a tiny or a vast triangle stay in range.
INLINE void load_edge(const Corners *corners, int corner, int at, wfloat edge[3]) {
    wfloat size = wf(1e-37f);
    UNROLL for (int k = 0; k < 3; k++) {
        const GroupRow *rows = corners->rows[SLOT_POSITION + k];
        edge[k] = wf_load(rows[corner].values + at) - wf_load(rows[0].values + at);
        size = wf_max(wf_abs(edge[k]), size);
    }
    wfloat scale = (wfloat)(0x7F000000 - ((wint)size & 0x7F800000));
    UNROLL for (int k = 0; k < 3; k++) {
        edge[k] *= scale;
    }
}

void WIDE(corners_set_face_normals)(Corners *corners, int count) {
    for (int at = 0; at < count; at += LANES) {
        wfloat u[3], v[3], normal[3], square = wf(1e-37f);
        load_edge(corners, 1, at, u);
        load_edge(corners, 2, at, v);
        UNROLL for (int k = 0; k < 3; k++) {
            normal[k] = u[(k + 1) % 3] * v[(k + 2) % 3] - u[(k + 2) % 3] * v[(k + 1) % 3];
            square += normal[k] * normal[k];
        }
        wfloat scale = 1 / wf_sqrt(square);
        UNROLL for (int k = 0; k < 9; k++) {
            wf_store(corners->rows[SLOT_NORMAL + k / 3][k % 3].values + at, normal[k / 3] * scale);
        }
    }
}

static void copy_values(float *to, const float *from, int count) {
    for (int at = 0; at < count; at += LANES)
        wf_store(to + at, wf_load(from + at));
}

void WIDE(corners_run)(const Program *program, const Bindings *bindings, const Corners *in, int count,
                       Row *rows, Corners *out) {
    for (int corner = 0; corner < 3; corner++) {
        EACH_SLOT(slot, program->reads) {
            copy_values(rows[program->inputs[slot].value].values, in->rows[slot][corner].values, count);
        }
        WIDE(program_run)(program, bindings, rows, count);
        EACH_SLOT(slot, program->writes) {
            copy_values(out->rows[slot][corner].values, rows[program->outputs[slot]].values, count);
        }
    }
}
