#include "detail/detail.h"

#include "asset/layout.h"
#include "base/space.h"
#include "detail/cell.h"
#include "detail/draft.h"
#include "detail/intake.h"

#include <math.h>

void detail_free(detail *self) {
    if (!self)
        return;
    store_drop(&self->record);
    mem_free(self->host, self);
}

bool detail_suits(const asset *asset, const asset_mesh *mesh) {
    vertex_format format;
    return intake_primitive_count(asset, mesh) > 2 * ROOT_PRIMITIVES &&
           vertex_format_of(asset, mesh, &format);
}

bool detail_is_large(const asset *asset, const asset_mesh *mesh) {
    return intake_primitive_count(asset, mesh) > CELL_MOST_PRIMITIVES ||
           intake_vertex_count(asset, mesh) > CELL_MOST_VERTICES;
}

uint64_t detail_arrays(const asset *asset, const asset_mesh *mesh, detail_size size,
                       asset_array *arrays) {
    uint64_t offset = 0;
    uint32_t a = 0;
    for (; a < mesh->attribute_count && !asset_mesh_array(asset, mesh, a)->indices; a++) {
        asset_array array = *asset_mesh_array(asset, mesh, a);
        array.offset = offset;
        array.count = size.vertices;
        offset += (uint64_t)array.count * asset_array_stride(&array);
        if (arrays)
            arrays[a] = array;
    }
    uint8_t width = size.vertices > MOST_SHORT_VERTICES ? BERTH_COMPONENT_U32 : BERTH_COMPONENT_U16;
    if (arrays && size.indices)
        arrays[a] = (asset_array){.offset = offset,
                                  .count = size.indices,
                                  .index_limit = size.vertices,
                                  .component = width,
                                  .stored = width,
                                  .components = 1,
                                  .indices = true};
    return offset + (uint64_t)size.indices * component_bytes(width);
}

detail_rung detail_guess(const asset *asset, const asset_mesh *mesh, uint32_t guess) {
    bool points = mesh->topology == BERTH_TOPOLOGY_POINTS;
    float own = (float)intake_primitive_count(asset, mesh);
    float sharing = MIN((float)intake_vertex_count(asset, mesh) / own, 2);
    float left = MIN(own / 4, ROOT_PRIMITIVES);
    if (guess)
        left *= powf(0.4F * own / left, (float)guess / (DETAIL_GUESSES - 1));
    detail_size size = {(uint32_t)left};
    if (!points)
        size = (detail_size){(uint32_t)(left * MAX(sharing, 0.5F)) + 3, 3 * (uint32_t)left};

    // Boxy meshes have more vertices than triangles, and lose more by each that goes.
    float roughness = points || sharing > 1 ? 0.6F : 0.2F;
    float error = roughness * box_diagonal(&mesh->bounds) * (1 / sqrtf(left) - 1 / sqrtf(own));
    return (detail_rung){detail_arrays(asset, mesh, size, NULL), size, error, error};
}
