// Allocating from a Memory may unwind without running destructors, so no C++ object is alive on the stack
// then. Without the library, this file is compiled as C.
#ifdef WITHOUT_DRACO
#include "codec/draco.h"

bool decode_draco(Memory *memory, Bytes file, DracoMesh *mesh) {
    (void)file, (void)mesh;
    return fail_without(memory, "libdraco");
}

bool read_draco_attribute(Memory *memory, size_t index, Buffer *scratch, DracoAttribute *attribute) {
    (void)index, (void)scratch, (void)attribute;
    return fail_without(memory, "libdraco");
}
#else
#include <cstdio>
#include <cstring>
#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>

#define restrict __restrict
extern "C" {
#include "codec/draco.h"
}

#define FREE_DRACO_COUNT (1 << 20)
#define DRACO_COUNT_PER_BYTE 256

static void release(void *cloud) {
    delete static_cast<draco::PointCloud *>(cloud);
}

// The library allocates for whatever counts follow the header, so a few false bytes could take all memory.
static bool claims_too_much(Bytes file) {
    draco::DecoderBuffer buffer;
    buffer.Init(file.data, file.size);
    draco::DracoHeader header;
    draco::GeometryMetadata metadata;
    if (!draco::PointCloudDecoder::DecodeHeader(&buffer, &header).ok())
        return false;
    int version = DRACO_BITSTREAM_VERSION(header.version_major, header.version_minor);
    if (version >= DRACO_BITSTREAM_VERSION(1, 3) && header.flags & METADATA_FLAG_MASK)
        draco::MetadataDecoder().DecodeGeometryMetadata(&buffer, &metadata);
    bool is_mesh = header.encoder_type == draco::TRIANGULAR_MESH;
    bool is_edgebreaker = is_mesh && header.encoder_method == draco::MESH_EDGEBREAKER_ENCODING;
    bool has_varints = is_mesh && version >= DRACO_BITSTREAM_VERSION(2, (is_edgebreaker ? 0 : 2));
    int counts = !is_mesh ? 1 : is_edgebreaker && version < DRACO_BITSTREAM_VERSION(2, 2) ? 3 : 2;
    buffer.Advance(is_edgebreaker); // past its kind of traversal
    for (uint32_t count = 0; counts > 0; counts--) {
        if ((has_varints ? draco::DecodeVarint(&count, &buffer) : buffer.Decode(&count)) &&
            count > FREE_DRACO_COUNT + DRACO_COUNT_PER_BYTE * file.size)
            return true;
    }
    return false;
}

// Gives a mesh if the data holds one.
static draco::PointCloud *decode(Memory *memory, Bytes file) noexcept {
    try {
        if (claims_too_much(file)) {
            fail(memory,
                 "its Draco data is over the limit of 2^20 vertices or faces and 256 more for each byte");
            return nullptr;
        }
        draco::DecoderBuffer buffer;
        buffer.Init(file.data, file.size);
        auto result = draco::Decoder().DecodePointCloudFromBuffer(&buffer);
        if (result.ok())
            return std::move(result).value().release();
        fail(memory, "its Draco data cannot be decoded: %s", result.status().error_msg());
    } catch (const std::exception &) {
        fail(memory, "its Draco data is damaged, or too large for the memory");
    }
    return nullptr;
}

bool decode_draco(Memory *memory, Bytes file, DracoMesh *mesh) {
    draco::PointCloud *cloud = decode(memory, file);
    if (!cloud)
        return false;
    memory->held = cloud;
    memory->release = release;
    *mesh = {cloud->num_points(), static_cast<size_t>(cloud->num_attributes()), {nullptr, 0}};
    const auto *faces = dynamic_cast<const draco::Mesh *>(cloud);
    static_assert(sizeof(draco::Mesh::Face) == 3 * sizeof(uint32_t), "faces are packed");
    if (faces && faces->num_faces() > 0)
        mesh->indices = {reinterpret_cast<const char *>(&faces->face(draco::FaceIndex(0))),
                         faces->num_faces() * sizeof(draco::Mesh::Face)};
    return true;
}

bool read_draco_attribute(Memory *memory, size_t index, Buffer *scratch, DracoAttribute *attribute) {
    static const NumberType TYPES[] = {NUMBER_I8,  NUMBER_U8,  NUMBER_I16, NUMBER_U16, NUMBER_I32,
                                       NUMBER_U32, NUMBER_I64, NUMBER_U64, NUMBER_F32, NUMBER_F64};
    const auto *cloud = static_cast<const draco::PointCloud *>(memory->held);
    const draco::PointAttribute *from = cloud->attribute(static_cast<int32_t>(index));
    size_t type = static_cast<size_t>(from->data_type() - draco::DT_INT8), count = cloud->num_points();
    if (type >= COUNT_OF(TYPES) || !from->buffer() ||
        (from->is_mapping_identity() ? from->size() : from->indices_map_size()) < count)
        return fail(memory, "its Draco data has a damaged attribute");
    size_t components = static_cast<uint8_t>(from->num_components());
    size_t size = components * number_size(TYPES[type]);
    scratch->size = 0;
    char *to = static_cast<char *>(buffer_add(memory, scratch, count * size));
    for (uint32_t point = 0; point < count; point++) {
        size_t offset = static_cast<size_t>(from->GetBytePos(from->mapped_index(draco::PointIndex(point))));
        if (offset + size > from->buffer()->data_size())
            return fail(memory, "its Draco data has a damaged attribute");
        memcpy(to + point * size, from->buffer()->data() + offset, size);
    }
    *attribute = {from->unique_id(), TYPES[type], components, {to, scratch->size}};
    return true;
}
#endif
