// Reads the arrays of a PLY file's meshes by range, in any order.
#include "base/arith.h"
#include "import/ply/faces.h"
#include "import/triangulate.h"

#include <string.h>

typedef struct ply_reader {
    array_reader base;
    const asset *asset;
    const ply_file *file;
    ply_vertices vertices;
    scanner in; // of the faces
    ply_faces faces;
    batch_reader welded;

    // For the mesh with the file's own vertices.
    const batch *held; // whose triangles these are
    const uint32_t *triangles;
    uint32_t index_count;
    uint32_t *cut; // the triangles of a batch with other faces, then room for cutting up one
} ply_reader;

// Where all faces are triangles, their corners are the indices as they stand.
static bool needs_cutting(const ply_file *file) {
    return file->largest_face > 3 || file->meshes[0].batches.count || file->meshes[1].batches.count;
}

static uint64_t cutting_bytes(const ply_file *file) {
    return (uint64_t)file->unwelded->most_indices * sizeof(uint32_t) +
           file->largest_face * (3 * sizeof(float) + sizeof(uint32_t) + sizeof(outline_corner));
}

uint64_t ply_scratch_bytes(const asset *asset, uint32_t buffer) {
    const ply_file *file = asset->importer_state;
    const batched_mesh *mesh = &file->meshes[batched_origin(asset, buffer)];
    // A scanner grows to hold a whole binary vertex.
    uint64_t capacity = MAX(PLY_SCANNER_BYTES, 3 * (uint64_t)file->header.vertices->least_bytes);
    uint64_t bytes = sizeof(ply_reader) + 2 * scanner_bytes(asset->source, capacity) +
                     ply_faces_bytes(&file->header, file->most_corners) + 4 * MEM_OVERHEAD;
    if (mesh != file->unwelded)
        return bytes + ply_cache_bytes(file) + batch_reader_bytes(mesh);
    return bytes + (needs_cutting(file) ? ply_cache_bytes(file) + cutting_bytes(file) : 0);
}

static bool read_faces(ply_reader *self, uint64_t origin) {
    const ply_file *file = self->file;
    ply_place place = file->places.items[origin];
    self->held = NULL;
    return (self->faces.sizes ||
            ply_create_faces(self->asset->host, &file->header, file->most_corners, &self->faces,
                             self->in.error)) &&
           ply_read_faces(&self->in, &file->header, &place, &self->faces);
}

static bool gather(void *user, const batched_mesh *mesh, uint64_t origin, soup *soup,
                   berth_error *error) {
    (void)error;
    ply_reader *self = user;
    return read_faces(self, origin) &&
           ply_gather(&self->faces, mesh->described.origin, &self->vertices, soup);
}

// A polygon may be concave, so cutting it takes its positions.
static bool cut_polygon(ply_reader *self, const uint32_t *vertices, uint32_t size, uint32_t *out) {
    size_t largest = self->file->largest_face;
    uint32_t *corners = self->cut + self->file->unwelded->most_indices;
    float *positions = (float *)(corners + largest);
    for (size_t i = 0; i < size; i++) {
        float corner[CORNER_FLOATS];
        if (!ply_fetch_vertex(&self->vertices, vertices[i], corner))
            return false;
        memcpy(positions + i * 3, corner, 3 * sizeof *corner);
    }
    write_counting(corners, 0, size);
    triangulate(positions, corners, size, (outline_corner *)(positions + largest * 3), out);
    for (uint32_t i = 0; i < (size - 2) * 3; i++)
        out[i] = vertices[out[i]];
    return true;
}

static bool cut_faces(ply_reader *self, berth_error *error) {
    const ply_file *file = self->file;
    if (!self->cut && !(self->cut = mem_alloc(self->asset->host, cutting_bytes(file))))
        return fail_memory(error);
    self->triangles = self->cut;
    self->index_count = 0;
    const uint32_t *vertices = self->faces.vertices, *sizes = self->faces.sizes;
    for (uint32_t face = 0; face < self->faces.face_count; vertices += sizes[face++]) {
        uint32_t count = (uint32_t)polygon_index_count(BERTH_TOPOLOGY_TRIANGLES, sizes[face]);
        uint32_t *out = self->cut + self->index_count;
        self->index_count += count;
        if (sizes[face] > file->largest_face || self->index_count > file->unwelded->most_indices)
            return fail_changed(error);
        if (count <= 3)
            memcpy(out, vertices, count * sizeof *out);
        else if (!cut_polygon(self, vertices, sizes[face], out))
            return false;
    }
    return true;
}

static bool hold_triangles(ply_reader *self, const batch *wanted, berth_error *error) {
    if (self->held == wanted)
        return true;
    if (!read_faces(self, wanted->origin))
        return false;
    self->triangles = self->faces.vertices;
    self->index_count = self->faces.corner_count;
    if (needs_cutting(self->file) && !cut_faces(self, error))
        return false;
    self->held = wanted;
    return true;
}

static bool read_triangles(ply_reader *self, const asset_array *array, uint32_t first,
                           uint32_t count, uint32_t *out, berth_error *error) {
    for (uint32_t end, taken; count; first += taken, count -= taken, out += taken) {
        const batch *batch = batched_find(self->file->unwelded, array, first, &end);
        if (!hold_triangles(self, batch, error))
            return false;
        if (self->index_count != end - batch->first_index)
            return fail_changed(error);
        taken = MIN(count, end - first);
        memcpy(out, self->triangles + (first - batch->first_index), taken * sizeof *out);
    }
    return true;
}

// Values pass through the stack, since `out` is to be written once and in order.
static bool read_vertices(ply_reader *self, const asset_array *array, uint32_t first,
                          uint32_t count, float *out) {
    enum {
        MOST_AT_ONCE = 256
    };
    float values[MOST_AT_ONCE * 4];
    size_t width = array->components;
    if (!ply_seek_vertices(&self->vertices, first, count))
        return false;
    for (uint32_t taken; count; count -= taken, out += taken * width) {
        taken = MIN(count, MOST_AT_ONCE);
        if (!ply_decode_vertices(&self->vertices.in, self->file, array->origin, array->components,
                                 taken, values))
            return false;
        for (size_t i = 0; array->origin == CORNER_UV && i < taken; i++)
            values[i * 2 + 1] = 1 - values[i * 2 + 1];
        memcpy(out, values, taken * width * sizeof *out);
    }
    return true;
}

static bool read_array(array_reader *base, const asset_array *array, uint32_t first, uint32_t count,
                       void *out, berth_error *error) {
    ply_reader *self = (ply_reader *)base;
    const batched_mesh *mesh = &self->file->meshes[batched_origin(self->asset, array->buffer)];
    scanner_resume(&self->in, error);
    scanner_resume(&self->vertices.in, error);
    if (mesh != self->file->unwelded)
        return batch_read(&self->welded, mesh, array, first, count, out, error);
    if (!array->indices)
        return read_vertices(self, array, first, count, out);
    if (self->file->header.faces)
        return read_triangles(self, array, first, count, out, error);
    write_counting(out, first, count);
    return true;
}

static void destroy_reader(array_reader *base) {
    ply_reader *self = (ply_reader *)base;
    const berth_host *host = self->asset->host;
    batch_reader_close(&self->welded);
    ply_close_vertices(host, &self->vertices);
    scanner_close(&self->in);
    mem_free(host, self->faces.sizes);
    mem_free(host, self->cut);
    mem_free(host, self);
}

array_reader *ply_open_arrays(const asset *asset, berth_error *error) {
    ply_reader *self = mem_alloc(asset->host, sizeof *self);
    if (!self)
        return (void)fail_memory(error), NULL;
    const ply_file *file = asset->importer_state;
    *self = (ply_reader){
        {read_array, destroy_reader}, asset, file, {file}, .welded = {asset->host, gather, self}};
    if (scanner_open(&self->in, asset->source, PLY_SCANNER_BYTES, NULL, error) &&
        scanner_open(&self->vertices.in, asset->source, PLY_SCANNER_BYTES, NULL, error))
        return &self->base;
    destroy_reader(&self->base);
    return NULL;
}
