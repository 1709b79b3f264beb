// Reads a mesh's positions, indices, and skinning or texture coordinates, for the CPU.
#include "asset/decoding.h"
#include "asset/elements.h"
#include "asset/readout.h"
#include "base/arith.h"

typedef struct mesh_reader {
    readout *out;
    const asset *asset;
    const asset_mesh *mesh;
    array_reader *arrays; // NULL if it is decoded whole
    decoded_mesh decoded;
    void *stored; // the array that was read last
    berth_error *error;
    bool (*read_extras)(struct mesh_reader *self, berth_geometry *geometry);
} mesh_reader;

// An attribute's elements, until the next call. NULL on an error.
static const void *fetch(mesh_reader *self, uint32_t attribute, asset_array *array) {
    *array = *asset_mesh_array(self->asset, self->mesh, attribute);
    if (!self->arrays) {
        array->count = array->indices ? self->decoded.index_count : self->decoded.vertex_count;
        return array->indices ? self->decoded.indices : self->decoded.vertices[attribute];
    }
    mem_free(self->asset->host, self->stored);
    self->stored = readout_stored(self->asset, self->arrays, array, self->error);
    return self->stored;
}

// The first set, or 0, which is the position's place.
static uint32_t find_set(const mesh_reader *self, berth_semantic semantic, uint32_t components) {
    for (uint32_t a = 1; a < self->mesh->attribute_count; a++) {
        const asset_attribute *use =
            &self->asset->attributes.items[self->mesh->first_attribute + a];
        if (use->semantic == semantic && !use->set && !use->morph_target &&
            asset_mesh_array(self->asset, self->mesh, a)->components == components)
            return a;
    }
    return 0;
}

// Real files have weights that do not add up, and a vertex may have more than these four.
static float *normalize_weights(float *weights, uint32_t vertices) {
    for (size_t at = 0; weights && at < (size_t)vertices * 4; at += 4) {
        float sum = weights[at] + weights[at + 1] + weights[at + 2] + weights[at + 3];
        for (size_t i = at; sum > 0 && i < at + 4; i++)
            weights[i] /= sum;
    }
    return weights;
}

static bool read_skinning(mesh_reader *self, berth_geometry *geometry) {
    uint32_t of_joints = find_set(self, BERTH_SEMANTIC_JOINTS, 4);
    uint32_t of_weights = find_set(self, BERTH_SEMANTIC_WEIGHTS, 4);
    if (!of_joints || !of_weights)
        return true;
    asset_array array;
    const uint8_t *stored = fetch(self, of_weights, &array);
    geometry->weights = normalize_weights(readout_floats(self->out, &array, stored, self->error),
                                          geometry->vertex_count);
    stored = geometry->weights ? fetch(self, of_joints, &array) : NULL;
    uint16_t *joints =
        stored ? readout_alloc(self->out, geometry->vertex_count, 4 * sizeof *joints, self->error)
               : NULL;
    if (!joints)
        return false;
    array.normalized = false;
    size_t stride = asset_array_stride(&array);
    for (size_t i = 0; i < (size_t)geometry->vertex_count * 4; i++) {
        float joint = elements_value(&array, stored + i / 4 * stride, i % 4);
        // Writers leave anything in a joint that has no weight.
        if (geometry->weights[i] == 0)
            joint = 0;
        if (!(joint >= 0 && joint <= UINT16_MAX))
            return fail(self->error, BERTH_ERROR_CORRUPT, "mesh '%s' has a joint that is no index",
                        self->mesh->name);
        joints[i] = (uint16_t)joint;
        geometry->joint_count = MAX(geometry->joint_count, joints[i] + 1U);
    }
    geometry->joints = joints;
    return true;
}

static bool read_uvs(mesh_reader *self, berth_geometry *geometry) {
    (void)geometry;
    uint32_t attribute = find_set(self, BERTH_SEMANTIC_TEXCOORD, 2);
    if (!attribute)
        return true;
    asset_array array;
    const void *stored = fetch(self, attribute, &array);
    self->out->uvs = readout_floats(self->out, &array, stored, self->error);
    return self->out->uvs != NULL;
}

// The kind of list that `corners` make, and its length.
static berth_topology list_of(berth_topology topology, uint64_t corners, uint64_t *length) {
    switch (topology) {
    case BERTH_TOPOLOGY_TRIANGLES:
        *length = corners - corners % 3;
        return topology;
    case BERTH_TOPOLOGY_TRIANGLE_STRIP:
    case BERTH_TOPOLOGY_TRIANGLE_FAN:
        *length = sat_sub(corners, 2) * 3;
        return BERTH_TOPOLOGY_TRIANGLES;
    case BERTH_TOPOLOGY_LINES:
        *length = corners - corners % 2;
        return topology;
    case BERTH_TOPOLOGY_POINTS:
        *length = corners;
        return topology;
    default:
        *length = corners < 2 ? 0 : (corners - (topology == BERTH_TOPOLOGY_LINE_STRIP)) * 2;
        return BERTH_TOPOLOGY_LINES;
    }
}

// The corner that stands at a place in that list, wound as glTF says.
static uint32_t corner_at(berth_topology topology, uint32_t corners, uint32_t place) {
    uint32_t triangle = place / 3, within = place % 3;
    switch (topology) {
    case BERTH_TOPOLOGY_TRIANGLE_STRIP:
        return triangle + (triangle % 2 && within ? 3 - within : within);
    case BERTH_TOPOLOGY_TRIANGLE_FAN:
        return within == 2 ? 0 : triangle + 1 + within;
    case BERTH_TOPOLOGY_LINE_STRIP:
    case BERTH_TOPOLOGY_LINE_LOOP:
        return (place / 2 + place % 2) % corners;
    default:
        return place;
    }
}

static uint32_t index_at(const asset_array *array, const void *stored, uint32_t corner) {
    return array->stored == BERTH_COMPONENT_U32   ? ((const uint32_t *)stored)[corner]
           : array->stored == BERTH_COMPONENT_U16 ? ((const uint16_t *)stored)[corner]
                                                  : ((const uint8_t *)stored)[corner];
}

static bool read_indices(mesh_reader *self, berth_geometry *geometry) {
    const asset_mesh *mesh = self->mesh;
    asset_array array = {.count = geometry->vertex_count};
    bool indexed = asset_mesh_array(self->asset, mesh, mesh->attribute_count - 1)->indices;
    const void *stored = indexed ? fetch(self, mesh->attribute_count - 1, &array) : NULL;
    if (indexed && !stored && self->arrays)
        return false;
    uint64_t length;
    geometry->topology = list_of(mesh->topology, array.count, &length);
    if (length > UINT32_MAX)
        return fail(self->error, BERTH_ERROR_LIMIT, "mesh '%s' is too long for a list", mesh->name);
    uint32_t *indices = readout_alloc(self->out, length, sizeof *indices, self->error);
    for (uint32_t i = 0; indices && i < length; i++) {
        uint32_t corner = corner_at(mesh->topology, array.count, i);
        indices[i] = stored ? index_at(&array, stored, corner) : corner;
        if (indices[i] >= geometry->vertex_count)
            return fail(self->error, BERTH_ERROR_CORRUPT,
                        "mesh '%s' has an index past its %u vertices", mesh->name,
                        geometry->vertex_count);
    }
    geometry->indices = indices;
    geometry->index_count = (uint32_t)length;
    return indices != NULL;
}

static bool read_arrays(mesh_reader *self, berth_geometry *geometry) {
    asset_array array;
    const void *stored = fetch(self, 0, &array);
    if (!array.count)
        return fail(self->error, BERTH_ERROR_CORRUPT, "mesh '%s' has no vertices",
                    self->mesh->name);
    geometry->vertex_count = array.count;
    geometry->positions = readout_floats(self->out, &array, stored, self->error);
    return geometry->positions && self->read_extras(self, geometry) && read_indices(self, geometry);
}

static bool fill(readout *out, const asset *asset, uint32_t index,
                 bool (*read_extras)(mesh_reader *self, berth_geometry *geometry),
                 berth_error *error) {
    const asset_mesh *mesh = &asset->meshes.items[index];
    mesh_reader self = {out, asset, mesh, .error = error, read_extras};
    if (!mesh->decoded_whole)
        self.arrays = asset->importer->open_arrays(asset, error);
    bool read = (mesh->decoded_whole ? decoding_whole(asset, mesh, &self.decoded, error)
                                     : self.arrays != NULL) &&
                read_arrays(&self, &out->geometry);
    if (self.arrays)
        self.arrays->destroy(self.arrays);
    decoding_free(asset, mesh, &self.decoded);
    mem_free(asset->host, self.stored);
    return read;
}

static bool fill_geometry(readout *out, const asset *asset, uint32_t index, berth_error *error) {
    return fill(out, asset, index, read_skinning, error);
}

static bool fill_surface(readout *out, const asset *asset, uint32_t index, berth_error *error) {
    return fill(out, asset, index, read_uvs, error);
}

readout *readout_surface(const asset *asset, uint32_t mesh, berth_error *error) {
    return readout_make(asset, "meshes", mesh, asset->meshes.count, fill_surface, error);
}

berth_geometry *readout_geometry(const asset *asset, uint32_t mesh, berth_error *error) {
    return (berth_geometry *)readout_make(asset, "meshes", mesh, asset->meshes.count, fill_geometry,
                                          error);
}
