// Scans the vertices and elements of a Wavefront OBJ file.
#pragma once

#include "codec/text.h"

enum { OBJ_POSITION, OBJ_UV, OBJ_NORMAL, OBJ_ATTRIBUTES };

#define OBJ_NONE 1 // the uv or normal of a corner that has none

// What the statements before an element say of it.
typedef struct {
    Bytes name; // of its group or, failing that, its object
    Bytes material;
    uint32_t smoothing; // its smoothing group, or 0
} ObjState;

// Consecutive elements that are alike.
typedef struct {
    ObjState state;
    char kind;        // 'f', 'l' or 'p'
    bool has_normals; // at every corner
    bool is_doubled;  // see obj_parts.h
    size_t corner_end, face_end;
} ObjRun;

typedef struct {
    Buffer positions; // 3 doubles each
    Buffer colors;    // 4 floats for each position, as written or NaN; or empty
    // 2 and 3 floats each, with v turned to run downwards. The first of each stands for "none".
    Buffer uvs, normals;
    // For each corner, a checked uint32 that counts from 1. Empty if no corner has that attribute. A polyline
    // becomes pairs of corners.
    Buffer corners[OBJ_ATTRIBUTES];
    Buffer face_sizes; // uint32
    Buffer runs;       // ObjRun
    Buffer libraries;  // Bytes: what follows each "mtllib"
    bool has_materials, has_curves;
} Obj;

// `obj` starts as {0}. A problem that is recorded on success is a warning.
bool scan_obj(Memory *memory, Text text, Obj *obj);
