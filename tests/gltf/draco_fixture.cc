#include "draco_fixture.h"

#include <draco/compression/encode.h>

#include <cstdlib>
#include <cstring>

void *draco_grid(uint32_t side, draco_kind kind, size_t *size) {
    using draco::GeometryAttribute;
    using draco::PointIndex;
    draco::Mesh mesh;
    mesh.set_num_points(side * side);
    GeometryAttribute position, color;
    position.Init(GeometryAttribute::POSITION, nullptr, 3, draco::DT_FLOAT32, false, 12, 0);
    color.Init(GeometryAttribute::COLOR, nullptr, 3,
               kind == DRACO_BOOLEAN_COLORS ? draco::DT_BOOL : draco::DT_UINT8, true, 3, 0);
    mesh.AddAttribute(position, true, side * side);
    mesh.AddAttribute(color, true, side * side);
    GeometryAttribute uv;
    uv.Init(GeometryAttribute::TEX_COORD, nullptr, 2, draco::DT_FLOAT32, false, 8, 0);
    for (int i = kind == DRACO_MANY_ATTRIBUTES ? 50 : kind == DRACO_WITH_UVS; i; i--)
        mesh.AddAttribute(uv, true, side * side);
    for (uint32_t i = 0; side && i < side * side; i++) {
        uint32_t x = i % side, y = i / side;
        const float point[] = {static_cast<float>(x), static_cast<float>(y), 0};
        const uint8_t bytes[] = {static_cast<uint8_t>(x), static_cast<uint8_t>(y), 7};
        mesh.attribute(0)->SetAttributeValue(draco::AttributeValueIndex(i), point);
        mesh.attribute(1)->SetAttributeValue(draco::AttributeValueIndex(i), bytes);
        for (int a = 2; a < mesh.num_attributes(); a++)
            mesh.attribute(a)->SetAttributeValue(draco::AttributeValueIndex(i), point);
        if (x + 1 < side && y + 1 < side) {
            mesh.AddFace({PointIndex(i), PointIndex(i + 1), PointIndex(i + side + 1)});
            mesh.AddFace({PointIndex(i), PointIndex(i + side + 1), PointIndex(i + side)});
        }
    }
    draco::Encoder encoder;
    encoder.SetEncodingMethod(kind == DRACO_EDGEBREAKER || kind == DRACO_WITH_UVS
                                  ? draco::MESH_EDGEBREAKER_ENCODING
                                  : draco::MESH_SEQUENTIAL_ENCODING);
    if (kind == DRACO_WITH_UVS) {
        encoder.SetAttributeQuantization(GeometryAttribute::POSITION, 10);
        encoder.SetAttributeQuantization(GeometryAttribute::TEX_COORD, 10);
        encoder.SetAttributePredictionScheme(GeometryAttribute::TEX_COORD,
                                             draco::MESH_PREDICTION_TEX_COORDS_PORTABLE);
    }
    draco::EncoderBuffer buffer;
    if (!encoder.EncodeMeshToBuffer(mesh, &buffer).ok())
        return nullptr;
    *size = buffer.size();
    void *copy = std::malloc(*size);
    return copy ? std::memcpy(copy, buffer.data(), *size) : nullptr;
}
