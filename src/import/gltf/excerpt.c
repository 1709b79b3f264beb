#include "import/gltf/excerpt.h"

#include "base/arith.h"

// What may be read for nothing between a mesh's arrays: this share of them, and their padding.
enum {
    WASTE_DIVISOR = 32,
    PADDING_BYTES = 16
};

gltf_span gltf_array_span(const gltf *document, const asset_array *array) {
    const gltf_accessor *accessor = &document->accessors.items[array->origin];
    gltf_span span = document->views.items[accessor->view].span;
    span.stride = OR_DEFAULT(span.stride, gltf_element_bytes(array));
    span.offset += accessor->offset;
    span.length = sat_sub(array->count, 1) * span.stride + gltf_element_bytes(array);
    return span;
}

bool gltf_array_is_plain(const gltf *document, const asset_array *array) {
    const gltf_accessor *accessor = &document->accessors.items[array->origin];
    return accessor->view != ASSET_NONE && !accessor->sparse && array->count &&
           !document->views.items[accessor->view].meshopt;
}

gltf_span gltf_compact_span(const asset *asset, uint32_t buffer) {
    const gltf *document = asset->importer_state;
    const asset_mesh *mesh = &asset->meshes.items[asset->buffers.items[buffer].first_mesh];
    gltf_span all = {.offset = UINT64_MAX};
    uint64_t end = 0, packed_bytes = 0, interleaved_bytes = 0;
    uint32_t arrays = 0;
    for (uint32_t a = 0; !mesh->decoded_whole && a < mesh->attribute_count; a++) {
        const asset_array *array = asset_mesh_array(asset, mesh, a);
        if (array->buffer != buffer)
            continue;
        array = gltf_stored_array(document, array);
        if (!gltf_array_is_plain(document, array))
            return (gltf_span){0};
        gltf_span span = gltf_array_span(document, array);
        if (arrays++ && span.buffer != all.buffer)
            return (gltf_span){0};
        all.buffer = span.buffer;
        all.offset = MIN(all.offset, span.offset);
        end = MAX(end, span.offset + span.length);
        if (span.stride == gltf_element_bytes(array))
            packed_bytes += span.length + PADDING_BYTES;
        else
            interleaved_bytes = MAX(interleaved_bytes, span.length + span.stride);
    }
    uint64_t needed = packed_bytes + interleaved_bytes;
    all.length = arrays > 1 ? end - all.offset : 0;
    return all.length <= MIN(needed + needed / WASTE_DIVISOR, EXCERPT_BYTES) ? all : (gltf_span){0};
}

const uint8_t *excerpt_find(const gltf_excerpt *self, gltf_span span) {
    bool holds = self->held.length && span.buffer == self->held.buffer &&
                 span.offset >= self->held.offset &&
                 range_within(span.offset - self->held.offset, span.length, self->held.length);
    return holds ? self->bytes + (span.offset - self->held.offset) : NULL;
}

bool excerpt_read(gltf_excerpt *self, gltf_input *input, gltf_span span, berth_error *error) {
    self->held.length = 0;
    if (span.length > self->capacity) {
        mem_free(input->document->host, self->bytes);
        self->bytes = mem_alloc(input->document->host, span.length);
        self->capacity = self->bytes ? (size_t)span.length : 0;
        if (!self->bytes)
            return fail_memory(error);
    }
    if (!gltf_read_span(input, &span, 0, self->bytes, (size_t)span.length, error))
        return false;
    self->held = span;
    return true;
}
