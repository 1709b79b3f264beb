#include "detail/intake.h"

#include "asset/layout.h"

#include <string.h>

enum {
    BATCH_BYTES = 192 << 10,
    BATCH_INDICES = BATCH_BYTES / sizeof(uint32_t) // a multiple of three
};

static const asset_array *index_array(const asset *asset, const asset_mesh *mesh) {
    const asset_array *last = asset_mesh_array(asset, mesh, mesh->attribute_count - 1);
    return last->indices ? last : NULL;
}

uint32_t intake_vertex_count(const asset *asset, const asset_mesh *mesh) {
    return asset_mesh_array(asset, mesh, 0)->count;
}

static uint32_t declared_indices(const asset *asset, const asset_mesh *mesh) {
    const asset_array *indices = index_array(asset, mesh);
    return indices ? indices->count : intake_vertex_count(asset, mesh);
}

uint32_t intake_primitive_count(const asset *asset, const asset_mesh *mesh) {
    uint32_t indices = declared_indices(asset, mesh);
    if (mesh->topology == BERTH_TOPOLOGY_POINTS)
        return indices;
    return mesh->topology == BERTH_TOPOLOGY_TRIANGLES ? indices / 3 : (uint32_t)sat_sub(indices, 2);
}

static uint32_t batch_indices(const intake *self) {
    return (uint32_t)MIN(3 * (uint64_t)declared_indices(self->asset, self->mesh) + 3,
                         BATCH_INDICES);
}

static bool is_list(const asset_mesh *mesh) {
    return mesh->topology == BERTH_TOPOLOGY_TRIANGLES || mesh->topology == BERTH_TOPOLOGY_POINTS;
}

void intake_carve(intake *self, carver *carver, const asset *asset, const asset_mesh *mesh,
                  const vertex_format *format) {
    *self = (intake){asset, mesh, format, .uvs = UV_EXTENT_EMPTY};
    if (!mesh->decoded_whole)
        CARVE(carver, self->bytes, MIN(asset_mesh_bytes(asset, mesh) * 2, BATCH_BYTES));
    CARVE(carver, self->indices, batch_indices(self));
    if (!is_list(mesh))
        CARVE(carver, self->corners, 3 * batch_indices(self));
}

uint64_t intake_importer_bytes(const intake *self) {
    const asset *asset = self->asset;
    if (self->mesh->decoded_whole)
        return decoding_piece_scratch_bytes(asset, self->mesh);
    uint64_t bytes = 0;
    for (uint32_t a = 0; a < self->mesh->attribute_count; a++) {
        uint32_t buffer = asset_mesh_array(asset, self->mesh, a)->buffer;
        if (!a || buffer != asset_mesh_array(asset, self->mesh, a - 1)->buffer)
            bytes = sat_add(bytes, asset->importer->reader_scratch_bytes(asset, buffer));
    }
    return bytes;
}

void intake_close(intake *self) {
    if (self->reader)
        self->reader->destroy(self->reader);
    self->reader = NULL;
    decoding_free(self->asset, self->mesh, &self->decoded);
}

// A mesh that is read by range is one piece.
static bool open_piece(intake *self, berth_error *error) {
    const asset *asset = self->asset;
    const asset_mesh *mesh = self->mesh;
    self->first_vertex += self->vertex_count;
    self->array = self->element = 0;
    if (!mesh->decoded_whole) {
        self->pieces_read++;
        self->vertex_count = intake_vertex_count(asset, mesh);
        self->index_count = declared_indices(asset, mesh);
        self->reader = asset->importer->open_arrays(asset, error);
        return self->reader && (!self->reader->expect ||
                                self->reader->expect(
                                    self->reader, asset_mesh_array(asset, mesh, 0)->buffer, error));
    }
    if (!decoding_piece(asset, mesh, self->pieces_read++, &self->decoded, error))
        return false;
    self->vertex_count = self->decoded.vertex_count;
    self->index_count = index_array(asset, mesh) ? self->decoded.index_count : self->vertex_count;
    return self->vertex_count < ASSET_NONE - self->first_vertex ||
           fail(error, BERTH_ERROR_LIMIT, "mesh '%s' has too many vertices", mesh->name);
}

static bool read_elements(intake *self, batch *out, berth_error *error) {
    const vertex_array *array = &self->format->arrays[self->array];
    uint32_t count = MIN(self->vertex_count - self->element, BATCH_BYTES / array->bytes);
    const uint8_t *data = self->bytes;
    if (!self->reader)
        data =
            (uint8_t *)self->decoded.vertices[self->array] + (size_t)self->element * array->bytes;
    else if (!self->reader->read(self->reader,
                                 asset_mesh_array(self->asset, self->mesh, self->array),
                                 self->element, count, self->bytes, error))
        return false;
    if (self->array == self->format->uv)
        elements_add_uvs(&array->type, data, count, &self->uvs);
    *out = (batch){BATCH_ELEMENTS, self->array, self->first_vertex + self->element, count, data};
    self->element += count;
    if (self->element == self->vertex_count) {
        self->array++;
        self->element = 0;
    }
    return true;
}

// Leaves the next `count` indices in `indices`, counted from the mesh's first vertex.
static bool read_indices(intake *self, uint32_t count, berth_error *error) {
    const asset_array *array = index_array(self->asset, self->mesh);
    uint32_t *indices = self->indices, highest = 0;
    if (!array) {
        for (uint32_t i = 0; i < count; i++)
            indices[i] = self->element + i;
    } else if (!self->reader) {
        memcpy(indices, self->decoded.indices + self->element, count * sizeof *indices);
    } else {
        bool wide = array->stored == BERTH_COMPONENT_U32;
        if (!self->reader->read(self->reader, array, self->element, count,
                                wide ? (void *)indices : self->bytes, error))
            return false;
        for (size_t i = 0; !wide && i < count; i++)
            indices[i] =
                array->stored == BERTH_COMPONENT_U8 ? self->bytes[i] : ((uint16_t *)self->bytes)[i];
    }
    for (uint32_t i = 0; i < count; i++) {
        highest = MAX(highest, indices[i]);
        indices[i] += self->first_vertex;
    }
    return highest < self->vertex_count ||
           fail(error, BERTH_ERROR_CORRUPT, "mesh '%s' has an index past its %u vertices",
                self->mesh->name, self->vertex_count);
}

// Turns `count` indices of a strip or a fan into triangles, and returns how many.
static uint32_t unroll(intake *self, uint32_t count) {
    bool strip = self->mesh->topology == BERTH_TOPOLOGY_TRIANGLE_STRIP;
    uint32_t *corner = self->corners, *earlier = self->earlier;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t number = self->element + i;
        if (number >= 2) {
            bool turned = strip && number % 2;
            *corner++ = earlier[turned];
            *corner++ = earlier[!turned];
            *corner++ = self->indices[i];
        }
        if (strip || number == 1)
            earlier[0] = earlier[1];
        earlier[1] = self->indices[i];
    }
    return (uint32_t)(corner - self->corners) / 3;
}

static bool read_primitives(intake *self, batch *out, berth_error *error) {
    uint32_t count = MIN(self->index_count - self->element, batch_indices(self));
    if (!read_indices(self, count, error))
        return false;
    *out = (batch){BATCH_PRIMITIVES, 0, self->primitives, count / self->format->corners,
                   self->indices};
    if (!is_list(self->mesh)) {
        out->count = unroll(self, count);
        out->data = self->corners;
    }
    self->element += count;
    self->primitives += out->count;
    return true;
}

bool intake_next(intake *self, batch *out, berth_error *error) {
    for (;;) {
        if (self->vertex_count && self->array < self->format->array_count)
            return read_elements(self, out, error);
        if (self->element < self->index_count)
            return read_primitives(self, out, error);
        intake_close(self);
        if (self->pieces_read == decoding_piece_count(self->asset, self->mesh)) {
            *out = (batch){BATCH_END};
            return true;
        }
        if (!open_piece(self, error))
            return false;
    }
}
