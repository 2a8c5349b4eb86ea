// Sorts the elements of an OBJ file into parts that can each be one mesh: those of one kind, name, material
// and smoothing group.
//
// Faces are "doubled" if another has the same corners in reverse, which is how SketchUp gives each side of a
// face its own material. They get parts of their own, whose backs the caller culls.
#pragma once

#include "codec/obj.h"
#include "codec/vertices.h"

typedef struct {
    Obj *obj;
    size_t count;
    uint32_t *first_runs, *next_runs; // each part's list of runs, which count from 1
    Buffer corners[OBJ_ATTRIBUTES], face_sizes, positions, colors, uvs, normals, triangles;
    Weld weld;
} ObjParts;

// What is absent is empty. The bytes last until the next part is gathered.
typedef struct {
    const ObjRun *run; // its first
    Bytes positions, colors, uvs, normals, indices;
} ObjPart;

// `parts` starts as {0}. They are in order of first use.
void find_obj_parts(Memory *memory, Obj *obj, ObjParts *parts);

bool gather_obj_part(Memory *memory, ObjParts *parts, size_t index, ObjPart *part);

static inline uint32_t smoothing_of_run(const ObjRun *run) {
    return run->kind == 'f' && !run->has_normals ? run->state.smoothing : 0;
}
