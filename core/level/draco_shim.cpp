#include "level/draco_shim.h"

#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>

struct DracoMesh {
    draco::Mesh mesh;
};

bool draco_measure(const uint8_t *bytes, size_t size, DracoCounts *counts) try {
    draco::DecoderBuffer buffer;
    buffer.Init(reinterpret_cast<const char *>(bytes), size);
    draco::DracoHeader header;
    draco::GeometryMetadata metadata;
    if (!draco::PointCloudDecoder::DecodeHeader(&buffer, &header).ok()) return false;
    if (header.encoder_type != draco::TRIANGULAR_MESH || header.version_major != 2 || header.version_minor != 2)
        return false;
    if ((header.flags & METADATA_FLAG_MASK) && !draco::MetadataDecoder().DecodeGeometryMetadata(&buffer, &metadata))
        return false;
    if (header.encoder_method == draco::MESH_SEQUENTIAL_ENCODING)
        return draco::DecodeVarint(&counts->triangles, &buffer) && draco::DecodeVarint(&counts->vertices, &buffer);
    uint8_t traversal;
    return buffer.Decode(&traversal) && draco::DecodeVarint(&counts->vertices, &buffer) &&
           draco::DecodeVarint(&counts->triangles, &buffer);
} catch (const std::exception &) {
    return false;
}

DracoMesh *draco_decode(const uint8_t *bytes, size_t size, DracoCounts *counts) try {
    draco::DecoderBuffer buffer;
    buffer.Init(reinterpret_cast<const char *>(bytes), size);
    auto decoded = std::make_unique<DracoMesh>();
    if (!draco::Decoder().DecodeBufferToGeometry(&buffer, &decoded->mesh).ok()) return nullptr;
    *counts = {decoded->mesh.num_faces(), decoded->mesh.num_points()};
    return decoded.release();
} catch (const std::exception &) {
    return nullptr;
}

void draco_free(DracoMesh *mesh) { delete mesh; }

void draco_copy_indices(const DracoMesh *mesh, uint32_t *indices) {
    for (draco::FaceIndex i(0); i < mesh->mesh.num_faces(); ++i)
        for (draco::PointIndex corner : mesh->mesh.face(i)) *indices++ = corner.value();
}

bool draco_copy_attribute(DracoMesh *mesh, uint32_t id, size_t width, bool normalized, float *values) {
    int index = mesh->mesh.GetAttributeIdByUniqueId(id);
    draco::PointAttribute *attribute = index < 0 ? nullptr : mesh->mesh.attribute(index);
    uint32_t count = mesh->mesh.num_points();
    if (!attribute || attribute->num_components() != width) return false;
    if (!attribute->is_mapping_identity() && attribute->indices_map_size() < count) return false;
    attribute->set_normalized(normalized);
    for (draco::PointIndex i(0); i < count; ++i, values += width) {
        draco::AttributeValueIndex value = attribute->mapped_index(i);
        if (value.value() >= attribute->size() || !attribute->ConvertValue(value, int8_t(width), values)) return false;
    }
    return true;
}
