#include "codec/obj_parts.h"

#include "codec/polygon.h"
#include "math/numbers.h"

// Things are told apart by 64-bit hashes alone.
static uint64_t mix(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * 0x9E3779B97F4A7C15u;
    hash = (hash ^ hash >> 32) * 0xD6E8FEB86659FD93u;
    return hash ^ hash >> 32;
}

static uint64_t mix_bytes(uint64_t hash, Bytes bytes) {
    for (size_t i = 0; i < bytes.size; i += 8)
        hash = mix(hash, peek_eight(bytes.data + i, bytes.data + bytes.size));
    return mix(hash, bytes.size);
}

// Numbers the distinct hashes from 1, in order of first use. `halves` holds their low words, then their high.
static const uint32_t *number_hashes(Memory *memory, const uint32_t *halves, size_t count, Weld *weld) {
    weld_corners(memory, (const uint32_t *[]){halves, halves + count}, 2, count, weld);
    return (const uint32_t *)weld->indices.data;
}

static void set_hash(uint32_t *halves, size_t count, size_t index, uint64_t hash) {
    halves[index] = (uint32_t)hash;
    halves[count + index] = (uint32_t)(hash >> 32);
}

static size_t run_count(const Obj *obj) {
    return obj->runs.size / sizeof(ObjRun);
}

// Where a run starts.
static ObjRun run_before(const Obj *obj, size_t index) {
    return index ? ((const ObjRun *)obj->runs.data)[index - 1] : (ObjRun){0};
}

static const uint64_t *hash_positions(Memory *memory, const Obj *obj) {
    size_t count = obj->positions.size / (3 * sizeof(double));
    uint64_t *hashes = allocate_array(memory, count, sizeof(uint64_t));
    for (size_t i = 0; i < count; i++) {
        const double *at = (const double *)obj->positions.data + 3 * i;
        double position[] = {at[0] + 0.0, at[1] + 0.0, at[2] + 0.0}; // without -0
        hashes[i] = mix_bytes(0, (Bytes){(const char *)position, sizeof position});
    }
    return hashes;
}

// A face's hash is the sum of those of its directed edges. An edge's is odd in its direction, so the reverse
// of a face has the negated hash.
static void hash_faces(Memory *memory, const Obj *obj, int64_t *hashes) {
    const uint64_t *points = hash_positions(memory, obj);
    const uint32_t *sizes = (const uint32_t *)obj->face_sizes.data;
    for (size_t i = 0; i < run_count(obj); i++) {
        ObjRun start = run_before(obj, i);
        const uint32_t *corners = (const uint32_t *)obj->corners[OBJ_POSITION].data + start.corner_end;
        for (size_t face = start.face_end; face < run_before(obj, i + 1).face_end; corners += sizes[face++]) {
            uint64_t sum = 0, from = points[corners[sizes[face] - 1] - 1];
            for (uint32_t k = 0; k < sizes[face]; k++) {
                uint64_t to = points[corners[k] - 1];
                sum += from * (to >> 29) - to * (from >> 29);
                from = to;
            }
            hashes[face] = (int64_t)sum;
        }
    }
}

enum { FORWARD = 1, REVERSE = 2 };

// Gives for each face whether it is doubled, or NULL if none is.
static const bool *find_doubled_faces(Memory *memory, const Obj *obj, Weld *weld) {
    size_t count = obj->face_sizes.size / sizeof(uint32_t);
    int64_t *hashes = allocate_array(memory, count, sizeof(int64_t));
    hash_faces(memory, obj, hashes);
    uint32_t *halves = allocate_array(memory, count, sizeof(uint64_t));
    for (size_t i = 0; i < count; i++)
        set_hash(halves, count, i, hashes[i] < 0 ? -(uint64_t)hashes[i] : (uint64_t)hashes[i]);
    const uint32_t *outlines = number_hashes(memory, halves, count, weld);
    if (weld->sources[0].size == count * sizeof(uint32_t))
        return NULL;
    uint8_t *sides = memset(allocate_array(memory, count + 1, 1), 0, count + 1);
    for (size_t i = 0; i < count; i++)
        sides[outlines[i]] |= hashes[i] < 0 ? REVERSE : FORWARD;
    bool *is_doubled = allocate_array(memory, count, sizeof(bool));
    for (size_t i = 0; i < count; i++)
        is_doubled[i] = sides[outlines[i]] == (FORWARD | REVERSE);
    return is_doubled;
}

// Ends a run wherever its faces start or stop being doubled.
static void split_runs(Memory *memory, Obj *obj, const bool *is_doubled) {
    Buffer runs = {0};
    for (size_t i = 0; i < run_count(obj); i++) {
        ObjRun start = run_before(obj, i), whole = run_before(obj, i + 1), piece = whole;
        piece.corner_end = start.corner_end;
        for (size_t face = start.face_end; face < whole.face_end; face++) {
            piece.corner_end += ((const uint32_t *)obj->face_sizes.data)[face];
            piece.face_end = face + 1;
            piece.is_doubled = is_doubled[face];
            if (face + 1 == whole.face_end || is_doubled[face + 1] != is_doubled[face])
                *BUFFER_ADD(memory, &runs, ObjRun, 1) = piece;
        }
        if (whole.kind != 'f')
            *BUFFER_ADD(memory, &runs, ObjRun, 1) = whole;
    }
    obj->runs = runs;
}

static uint64_t hash_run(const ObjRun *run) {
    uint64_t hash = mix(smoothing_of_run(run),
                        (uint64_t)(run->kind << 2 | run->has_normals << 1 | run->is_doubled) << 32);
    return mix_bytes(mix_bytes(hash, run->state.name), run->state.material);
}

void find_obj_parts(Memory *memory, Obj *obj, ObjParts *parts) {
    const bool *is_doubled = obj->has_materials ? find_doubled_faces(memory, obj, &parts->weld) : NULL;
    if (is_doubled)
        split_runs(memory, obj, is_doubled);
    size_t count = run_count(obj);
    uint32_t *halves = allocate_array(memory, count, sizeof(uint64_t));
    for (size_t i = 0; i < count; i++)
        set_hash(halves, count, i, hash_run((const ObjRun *)obj->runs.data + i));
    const uint32_t *owners = number_hashes(memory, halves, count, &parts->weld);
    parts->obj = obj;
    parts->count = parts->weld.sources[0].size / sizeof(uint32_t);
    parts->first_runs = memset(halves, 0, count * sizeof(uint32_t));
    parts->next_runs = halves + count;
    for (size_t run = count; run > 0; run--) {
        parts->next_runs[run - 1] = parts->first_runs[owners[run - 1] - 1];
        parts->first_runs[owners[run - 1] - 1] = (uint32_t)run;
    }
}

static Bytes bytes_of(Buffer buffer) {
    return (Bytes){buffer.data, buffer.size};
}

// The words of a part's runs, from a buffer that has one for each face or for each corner.
static Bytes select_words(Memory *memory, const ObjParts *parts, size_t index, Buffer words, bool by_face,
                          Buffer *scratch) {
    if (words.size == 0 || parts->count == 1)
        return bytes_of(words);
    scratch->size = 0;
    for (uint32_t run = parts->first_runs[index]; run; run = parts->next_runs[run - 1]) {
        ObjRun start = run_before(parts->obj, run - 1), end = run_before(parts->obj, run);
        size_t first = by_face ? start.face_end : start.corner_end;
        size_t size = ((by_face ? end.face_end : end.corner_end) - first) * sizeof(uint32_t);
        memcpy(buffer_add(memory, scratch, size), words.data + first * sizeof(uint32_t), size);
    }
    return bytes_of(*scratch);
}

static Bytes gather(Memory *memory, Buffer from, size_t size, Buffer indices, Buffer *scratch) {
    size_t count = from.size ? indices.size / sizeof(uint32_t) : 0;
    scratch->size = 0;
    numbers_gather(buffer_add(memory, scratch, count * size), from.data, size, (const uint32_t *)indices.data,
                   count);
    return bytes_of(*scratch);
}

static bool names_any(Bytes corners) {
    for (size_t i = 0; i < corners.size / sizeof(uint32_t); i++) {
        if (((const uint32_t *)corners.data)[i] != OBJ_NONE)
            return true;
    }
    return false;
}

// Gives the part its own vertices: one for each combination of position, uv and normal.
static void weld_part(Memory *memory, ObjParts *parts, const Bytes corners[OBJ_ATTRIBUTES], bool has_uvs,
                      ObjPart *part) {
    const Obj *obj = parts->obj;
    const uint32_t *streams[OBJ_ATTRIBUTES] = {(const uint32_t *)corners[OBJ_POSITION].data};
    size_t count = 1;
    if (has_uvs)
        streams[count++] = (const uint32_t *)corners[OBJ_UV].data;
    if (part->run->has_normals)
        streams[count++] = (const uint32_t *)corners[OBJ_NORMAL].data;
    weld_corners(memory, streams, count, corners[OBJ_POSITION].size / sizeof(uint32_t), &parts->weld);
    const Buffer *sources = parts->weld.sources;
    part->indices = bytes_of(parts->weld.indices);
    part->positions = gather(memory, obj->positions, 3 * sizeof(double), sources[0], &parts->positions);
    part->colors = gather(memory, obj->colors, 4 * sizeof(float), sources[0], &parts->colors);
    if (has_uvs)
        part->uvs = gather(memory, obj->uvs, 2 * sizeof(float), sources[1], &parts->uvs);
    if (part->run->has_normals)
        part->normals = gather(memory, obj->normals, 3 * sizeof(float), sources[count - 1], &parts->normals);
}

bool gather_obj_part(Memory *memory, ObjParts *parts, size_t index, ObjPart *part) {
    const Obj *obj = parts->obj;
    Bytes corners[OBJ_ATTRIBUTES];
    for (int k = 0; k < OBJ_ATTRIBUTES; k++)
        corners[k] = select_words(memory, parts, index, obj->corners[k], false, &parts->corners[k]);
    *part = (ObjPart){.run = (const ObjRun *)obj->runs.data + parts->first_runs[index] - 1,
                      .positions = bytes_of(obj->positions),
                      .colors = bytes_of(obj->colors),
                      .indices = corners[OBJ_POSITION]};
    bool has_uvs = names_any(corners[OBJ_UV]);
    if (has_uvs || part->run->has_normals || parts->count > 1)
        weld_part(memory, parts, corners, has_uvs, part);

    Bytes sizes = select_words(memory, parts, index, obj->face_sizes, true, &parts->face_sizes);
    if (part->run->kind != 'f' || 3 * sizes.size == part->indices.size)
        return true;
    Polygons polygons = {(const double *)part->positions.data, (const uint32_t *)part->indices.data,
                         (const uint32_t *)sizes.data, sizes.size / sizeof(uint32_t)};
    parts->triangles.size = 0;
    bool is_cut = triangulate(memory, &polygons, &parts->triangles);
    part->indices = bytes_of(parts->triangles);
    return is_cut;
}
