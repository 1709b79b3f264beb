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
    for (uint32_t i = 0; side && i < side * side; i++) {
        uint32_t x = i % side, y = i / side;
        const float point[] = {static_cast<float>(x), static_cast<float>(y), 0};
        const uint8_t bytes[] = {static_cast<uint8_t>(x), static_cast<uint8_t>(y), 7};
        mesh.attribute(0)->SetAttributeValue(draco::AttributeValueIndex(i), point);
        mesh.attribute(1)->SetAttributeValue(draco::AttributeValueIndex(i), bytes);
        if (x + 1 < side && y + 1 < side) {
            mesh.AddFace({PointIndex(i), PointIndex(i + 1), PointIndex(i + side + 1)});
            mesh.AddFace({PointIndex(i), PointIndex(i + side + 1), PointIndex(i + side)});
        }
    }
    draco::Encoder encoder;
    encoder.SetEncodingMethod(kind != DRACO_EDGEBREAKER ? draco::MESH_SEQUENTIAL_ENCODING
                                                        : draco::MESH_EDGEBREAKER_ENCODING);
    draco::EncoderBuffer buffer;
    if (!encoder.EncodeMeshToBuffer(mesh, &buffer).ok())
        return nullptr;
    *size = buffer.size();
    void *copy = std::malloc(*size);
    return copy ? std::memcpy(copy, buffer.data(), *size) : nullptr;
}
