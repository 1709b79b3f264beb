// Produces a buffer's bytes, from arrays that are read by range or from a mesh decoded whole.
#include "asset/decoding.h"
#include "asset/elements.h"
#include "asset/layout.h"
#include "base/arith.h"

#include <string.h>

enum {
    BATCH_BYTES = 64 << 10, // of data that is looked at on its way: small enough to stay in cache
    STEP_BYTES = 1 << 20,
    MOST_TOGETHER = 16
};

// One of the buffer's arrays.
typedef struct part {
    asset_array array;
    bool is_uv;
    uint32_t done; // elements
} part;

// The same elements of some parts, which are read by turns.
typedef struct stretch {
    part *parts[MOST_TOGETHER];
    uint32_t part_count;
    uint32_t count, turn; // elements
} stretch;

typedef struct buffer_producer {
    producer base;
    const asset *asset;
    const asset_mesh *mesh;
    buffer_facts *facts;
    array_reader *reader;
    uint8_t *batch;
    decoded_mesh decoded;
    uv_extent uvs;

    uint32_t part_count, next; // the second is the first that is not done
    part parts[];
} buffer_producer;

static const asset_mesh *mesh_of(const asset *asset, uint32_t buffer) {
    return &asset->meshes.items[asset->buffers.items[buffer].first_mesh];
}

static uint64_t producer_bytes(const asset_mesh *mesh) {
    return sizeof(buffer_producer) + (uint64_t)mesh->attribute_count * sizeof(part);
}

// Stored indices may be twice as wide as those delivered.
static size_t batch_bytes(const asset *asset, uint32_t buffer) {
    return (size_t)MIN(sat_mul(asset->buffers.items[buffer].bytes, 2), BATCH_BYTES);
}

uint64_t asset_buffer_scratch_bytes(const asset *asset, uint32_t buffer) {
    const asset_mesh *mesh = mesh_of(asset, buffer);
    uint64_t own = producer_bytes(mesh) + 3 * MEM_OVERHEAD;
    if (mesh->decoded_whole)
        return sat_add(own, decoding_scratch_bytes(asset, mesh));
    return sat_add(own + batch_bytes(asset, buffer),
                   asset->importer->reader_scratch_bytes(asset, buffer));
}

static uint64_t next_offset(const part *part) {
    return part->array.offset + (uint64_t)part->done * asset_array_stride(&part->array);
}

// The rest of the next part, with those that are interleaved with it.
static stretch rest_of_next(buffer_producer *self) {
    part *lead = &self->parts[self->next];
    stretch rest = {{lead}, 1, lead->array.count - lead->done, UINT32_MAX};
    bool weaves = self->reader && self->reader->turn_length && !lead->array.indices;
    for (part *other = lead + 1; weaves && other < self->parts + self->part_count; other++) {
        bool alike = other->done == lead->done && other->array.count == lead->array.count &&
                     !other->array.indices && rest.part_count < MOST_TOGETHER;
        uint32_t turn =
            alike ? self->reader->turn_length(self->reader, &lead->array, &other->array) : 0;
        if (turn) {
            rest.parts[rest.part_count++] = other;
            rest.turn = turn;
        }
    }
    return rest;
}

// How many of its elements the band takes. A region ends on a multiple of four, but for the last.
static uint32_t fitting(const stretch *stretch, const band *band) {
    uint64_t element_bytes = 0, end = next_offset(stretch->parts[0]);
    bool adjoining = true;
    for (uint32_t i = 0; i < stretch->part_count; i++) {
        uint64_t stride = asset_array_stride(&stretch->parts[i]->array);
        adjoining &= next_offset(stretch->parts[i]) == end;
        element_bytes += stride;
        end += stretch->count * stride;
    }
    uint64_t room = MIN(band_room_at(band, next_offset(stretch->parts[0])), STEP_BYTES);
    if (adjoining && stretch->count * element_bytes <= room)
        return stretch->count;
    if (band->region_count + stretch->part_count > BAND_MAX_REGIONS)
        return 0;
    room = sat_sub(room, (uint64_t)(stretch->part_count - 1) * band->offset_alignment);
    return (uint32_t)MIN(stretch->count, (room & ~UINT64_C(3)) / element_bytes);
}

// Writes up to `*count` of a part's next elements, and says how many it wrote.
static bool write_batch(buffer_producer *self, const part *part, uint32_t *count, uint8_t *out,
                        berth_error *error) {
    const asset_array *array = &part->array;
    size_t stride = asset_read_stride(array);
    const uint8_t *batch = self->batch;
    if (!self->reader) {
        batch = array->indices ? (const void *)self->decoded.indices
                               : self->decoded.vertices[part - self->parts];
        batch += part->done * stride;
    } else if (array->indices || part->is_uv) {
        *count = (uint32_t)MIN(*count, BATCH_BYTES / stride);
        if (!self->reader->read(self->reader, array, part->done, *count, self->batch, error))
            return false;
    } else {
        return self->reader->read(self->reader, array, part->done, *count, out, error);
    }

    if (array->indices) {
        if (!elements_indices_in_range(array, batch, *count))
            return fail(error, BERTH_ERROR_CORRUPT, "mesh '%s' has an index past its %u vertices",
                        self->mesh->name, array->index_limit);
        elements_convert_indices(array, batch, *count, out);
        return true;
    }
    if (part->is_uv)
        elements_add_uvs(array, batch, *count, &self->uvs);
    memcpy(out, batch, *count * stride);
    return true;
}

static bool write_turn(buffer_producer *self, part *part, uint32_t left, uint8_t **out,
                       berth_error *error) {
    for (uint32_t count; (count = left); left -= count) {
        if (!write_batch(self, part, &count, *out, error))
            return false;
        part->done += count;
        *out += (size_t)count * asset_array_stride(&part->array);
    }
    return true;
}

static bool write_stretch(buffer_producer *self, const stretch *stretch, band *band,
                          berth_error *error) {
    uint8_t *outs[MOST_TOGETHER];
    for (uint32_t i = 0; i < stretch->part_count; i++) {
        const part *part = stretch->parts[i];
        outs[i] = band_join_bytes(band, next_offset(part),
                                  (size_t)stretch->count * asset_array_stride(&part->array));
    }
    for (uint32_t left = stretch->count, turn; (turn = MIN(left, stretch->turn)); left -= turn)
        for (uint32_t i = 0; i < stretch->part_count; i++)
            if (!write_turn(self, stretch->parts[i], turn, &outs[i], error))
                return false;
    return true;
}

static step_result step_buffer(producer *base, band *band, berth_error *error) {
    buffer_producer *self = (buffer_producer *)base;
    for (size_t pause = band->used + STEP_BYTES; self->next < self->part_count;) {
        stretch stretch = rest_of_next(self);
        if (!stretch.count) {
            self->next++;
            continue;
        }
        if (band->used >= pause)
            return STEP_PAUSED;
        uint32_t count = fitting(&stretch, band);
        // A band that is too small to have a region for each takes one part at a time.
        if (!count && !band->region_count) {
            stretch.part_count = 1;
            count = fitting(&stretch, band);
        }
        if (!(stretch.count = count))
            return STEP_FILLED;
        if (!write_stretch(self, &stretch, band, error)) {
            error_name(error, source_name(self->asset->source));
            return STEP_FAILED;
        }
    }
    elements_uv_span(&self->uvs, self->facts->uv_span);
    return STEP_DONE;
}

static void destroy_buffer(producer *base) {
    buffer_producer *self = (buffer_producer *)base;
    const berth_host *host = self->asset->host;
    if (self->reader)
        self->reader->destroy(self->reader);
    decoding_free(self->asset, self->mesh, &self->decoded);
    mem_free(host, self->batch);
    mem_free(host, self);
}

static bool add_part(buffer_producer *self, const asset_attribute *attribute,
                     const asset_array *array, berth_error *error) {
    if (array->indices && array->component == BERTH_COMPONENT_U32 &&
        self->asset->options.target.index16_only)
        return fail(error, BERTH_ERROR_UNSUPPORTED,
                    "mesh '%s' has %u vertices, too many for the target's 16-bit indices",
                    self->mesh->name, array->index_limit);
    bool is_uv = attribute->semantic == BERTH_SEMANTIC_TEXCOORD && attribute->set == 0 &&
                 !attribute->morph_target && array->components >= 2;
    self->parts[self->part_count++] = (part){*array, is_uv};
    self->facts->bytes = array->offset + (uint64_t)array->count * asset_array_stride(array);
    return true;
}

static bool open_ranged(buffer_producer *self, uint32_t buffer, berth_error *error) {
    const asset *asset = self->asset;
    for (uint32_t a = 0; a < self->mesh->attribute_count; a++) {
        const asset_attribute *attribute =
            &asset->attributes.items[self->mesh->first_attribute + a];
        const asset_array *array = &asset->arrays.items[attribute->array];
        if (array->buffer == buffer && !attribute->repeats &&
            !add_part(self, attribute, array, error))
            return false;
    }
    self->batch = mem_alloc(asset->host, batch_bytes(asset, buffer));
    if (!self->batch)
        return fail_memory(error);
    self->reader = asset->importer->open_arrays(asset, error);
    return self->reader &&
           (!self->reader->expect || self->reader->expect(self->reader, buffer, error));
}

static bool open_whole(buffer_producer *self, berth_error *error) {
    const asset *asset = self->asset;
    const asset_mesh *mesh = self->mesh;
    if (!decoding_whole(asset, mesh, &self->decoded, error))
        return false;
    self->facts->vertex_count = self->decoded.vertex_count;
    self->facts->index_count = self->decoded.index_count;

    asset_array *arrays = mem_alloc(asset->host, mesh->attribute_count * sizeof *arrays);
    if (!arrays)
        return fail_memory(error);
    asset_decoded_arrays(asset, mesh, self->facts, arrays);
    bool added = true;
    for (uint32_t a = 0; added && a < mesh->attribute_count; a++)
        added =
            add_part(self, &asset->attributes.items[mesh->first_attribute + a], &arrays[a], error);
    mem_free(asset->host, arrays);
    return added && (self->decoded.vertex_count ||
                     fail(error, BERTH_ERROR_CORRUPT, "mesh '%s' has no vertices", mesh->name));
}

producer *asset_open_buffer(const asset *asset, uint32_t buffer, buffer_facts *facts,
                            const cancel_flag *cancel, berth_error *error) {
    const asset_mesh *mesh = mesh_of(asset, buffer);
    *facts = (buffer_facts){.uv_span = {-1, -1}};
    buffer_producer *self = mem_alloc(asset->host, producer_bytes(mesh));
    if (self) {
        *self = (buffer_producer){.base = {step_buffer, destroy_buffer},
                                  .asset = asset,
                                  .mesh = mesh,
                                  .facts = facts,
                                  .decoded.cancel = cancel,
                                  .uvs = UV_EXTENT_EMPTY};
        if (mesh->decoded_whole ? open_whole(self, error) : open_ranged(self, buffer, error))
            return &self->base;
        destroy_buffer(&self->base);
    } else {
        (void)fail_memory(error);
    }
    error_name(error, source_name(asset->source));
    return NULL;
}
