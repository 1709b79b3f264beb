// Reads accessors by range: de-interleaved, padded, and with sparse values applied.
#include "base/arith.h"
#include "import/gltf/excerpt.h"

#include <string.h>

enum {
    PIECE_BYTES = 64 << 10,
    LARGEST_ELEMENT = 64
};

typedef struct accessor_reader {
    array_reader base;
    gltf_input input;
    gltf_excerpt excerpt;
    // For the array that is being read:
    const gltf_accessor *accessor;
    size_t element, in_stride, out_stride;
    gltf_meshopt *pinned;
    const uint8_t *decoded; // all of the pinned view
    uint8_t *patched;       // a run that sparse values are put into
    uint8_t *sparse_indices, *sparse_values;
    uint32_t next_sparse;
} accessor_reader;

static const gltf_view *view_at(const gltf *document, uint32_t view) {
    return view == ASSET_NONE ? NULL : &document->views.items[view];
}

static size_t in_stride_of(const gltf_view *view, const asset_array *array) {
    return view && view->span.stride ? view->span.stride : gltf_element_bytes(array);
}

static size_t piece_bytes(const gltf_view *view, const asset_array *array) {
    size_t stride = MAX(in_stride_of(view, array), asset_read_stride(array));
    return (size_t)MIN((uint64_t)array->count * stride, PIECE_BYTES);
}

static bool lies_as_read(const gltf_view *view, const asset_array *array) {
    return in_stride_of(view, array) == gltf_element_bytes(array) &&
           asset_read_stride(array) == gltf_element_bytes(array);
}

// A decoded view outlasts the array that wanted it, so those add up. The rest is for one array.
typedef struct scratch_tally {
    const gltf *document;
    uint64_t decoded_bytes;
    const gltf_meshopt *recent[16]; // a view that drops out of these is only counted again
    size_t views;
    uint64_t excerpt_bytes;
} scratch_tally;

// Returns what is held only while the view is read.
static uint64_t tally_view(scratch_tally *tally, uint32_t index) {
    const gltf_view *view = view_at(tally->document, index);
    const gltf_meshopt *meshopt = view ? view->meshopt : NULL;
    if (!meshopt)
        return view ? gltf_span_scratch_bytes(tally->document, &view->span) : 0;
    bool counted = false;
    for (size_t i = 0; i < COUNT_OF(tally->recent); i++)
        counted |= tally->recent[i] == meshopt;
    if (!counted) {
        tally->recent[tally->views++ % COUNT_OF(tally->recent)] = meshopt;
        tally->decoded_bytes += (uint64_t)meshopt->count * meshopt->span.stride + MEM_OVERHEAD;
    }
    return meshopt->span.length + gltf_span_scratch_bytes(tally->document, &meshopt->span);
}

static uint64_t tally_array(scratch_tally *tally, const asset_array *array) {
    const gltf_accessor *accessor = &tally->document->accessors.items[array->origin];
    const gltf_view *view = view_at(tally->document, accessor->view);
    size_t piece = piece_bytes(view, array), stride = in_stride_of(view, array);
    if (view && !view->meshopt && !lies_as_read(view, array))
        tally->excerpt_bytes = MAX(
            tally->excerpt_bytes, MIN((uint64_t)array->count * stride, EXCERPT_BYTES) + 2 * stride);
    uint64_t bytes = tally_view(tally, accessor->view);
    const gltf_sparse *sparse = accessor->sparse;
    if (sparse) {
        bytes += piece + (uint64_t)sparse->count * (gltf_element_bytes(array) + sizeof(uint32_t));
        bytes += tally_view(tally, sparse->indices_view);
        bytes += tally_view(tally, sparse->values_view);
    }
    return bytes;
}

uint64_t gltf_reader_scratch_bytes(const asset *asset, uint32_t buffer) {
    scratch_tally tally = {.document = asset->importer_state,
                           .excerpt_bytes = gltf_compact_span(asset, buffer).length};
    const asset_mesh *mesh = &asset->meshes.items[asset->buffers.items[buffer].first_mesh];
    uint64_t most = 0;
    for (uint32_t a = 0; a < mesh->attribute_count; a++) {
        const asset_array *array = asset_mesh_array(asset, mesh, a);
        bool read = array->buffer == buffer;
        if (mesh->decoded_whole)
            read = !array->indices &&
                   gltf_draco_id(tally.document, &tally.document->primitives.items[mesh->origin],
                                 &asset->attributes.items[mesh->first_attribute + a]) == ASSET_NONE;
        else
            array = gltf_stored_array(tally.document, array);
        uint64_t bytes = read ? tally_array(&tally, array) : 0;
        most = MAX(most, bytes);
    }
    return sat_add(tally.decoded_bytes,
                   most + tally.excerpt_bytes + sizeof(accessor_reader) + 8 * MEM_OVERHEAD);
}

static void leave_array(accessor_reader *self) {
    gltf *document = self->input.document;
    if (self->pinned)
        gltf_unpin_meshopt(document, self->pinned);
    mem_free(document->host, self->patched);
    mem_free(document->host, self->sparse_indices);
    mem_free(document->host, self->sparse_values);
    *self = (accessor_reader){.base = self->base, .input = self->input, .excerpt = self->excerpt};
}

static bool load_block(accessor_reader *self, uint32_t view_index, uint64_t offset, uint64_t size,
                       uint8_t **block, berth_error *error) {
    gltf *document = self->input.document;
    const gltf_view *view = view_at(document, view_index);
    *block = mem_alloc(document->host, size);
    if (!*block)
        return fail_memory(error);
    if (!view->meshopt)
        return gltf_read_span(&self->input, &view->span, offset, *block, (size_t)size, error);
    const uint8_t *decoded = gltf_pin_meshopt(&self->input, view->meshopt, error);
    if (!decoded)
        return false;
    memcpy(*block, decoded + offset, (size_t)size);
    gltf_unpin_meshopt(document, view->meshopt);
    return true;
}

static uint32_t sparse_index(const accessor_reader *self, size_t position) {
    uint32_t bytes = gltf_index_bytes(self->accessor->sparse->indices_type);
    const uint8_t *at = self->sparse_indices + position * bytes;
    return bytes == 1 ? *at : bytes == 2 ? load_le16(at) : load_le32(at);
}

static bool load_sparse(accessor_reader *self, const asset_array *array, berth_error *error) {
    const gltf_sparse *sparse = self->accessor->sparse;
    uint64_t count = sparse->count;
    if (!load_block(self, sparse->indices_view, sparse->indices_offset,
                    count * gltf_index_bytes(sparse->indices_type), &self->sparse_indices, error) ||
        !load_block(self, sparse->values_view, sparse->values_offset, count * self->element,
                    &self->sparse_values, error))
        return false;
    for (size_t i = 0; i < count; i++)
        if (sparse_index(self, i) >= array->count ||
            (i && sparse_index(self, i) <= sparse_index(self, i - 1)))
            return fail(error, BERTH_ERROR_CORRUPT,
                        "the sparse indices of accessor %u are out of order or range",
                        array->origin);
    return true;
}

static bool is_packed(const accessor_reader *self) {
    return self->in_stride == self->element && self->out_stride == self->element;
}

static bool enter_array(accessor_reader *self, const asset_array *array, berth_error *error) {
    gltf *document = self->input.document;
    leave_array(self);
    self->accessor = &document->accessors.items[array->origin];
    const gltf_view *view = view_at(document, self->accessor->view);
    self->element = gltf_element_bytes(array);
    self->in_stride = in_stride_of(view, array);
    self->out_stride = asset_read_stride(array);
    if (self->accessor->sparse) {
        self->patched = mem_alloc(document->host, piece_bytes(view, array));
        if (!self->patched)
            return fail_memory(error);
        if (!load_sparse(self, array, error))
            return false;
    }
    if (view && view->meshopt) {
        self->decoded = gltf_pin_meshopt(&self->input, view->meshopt, error);
        self->pinned = self->decoded ? view->meshopt : NULL;
        return self->decoded != NULL;
    }
    return true;
}

// With constant sizes, each element becomes a move or two.
static inline void gather_as(const uint8_t *in, size_t in_stride, size_t count, uint8_t *out,
                             size_t element, size_t out_stride) {
    uint8_t padded[LARGEST_ELEMENT] = {0};
    for (size_t i = 0; i < count; i++, in += in_stride, out += out_stride) {
        if (element == out_stride) {
            memcpy(out, in, element);
        } else {
            memcpy(padded, in, element);
            memcpy(out, padded, out_stride);
        }
    }
}

static void gather(const accessor_reader *self, const uint8_t *in, size_t count, uint8_t *out) {
    size_t stride = self->in_stride;
    if (is_packed(self))
        memcpy(out, in, count * stride);
    else if (self->element == 12)
        gather_as(in, stride, count, out, 12, 12);
    else if (self->element == 8)
        gather_as(in, stride, count, out, 8, 8);
    else if (self->element == 16)
        gather_as(in, stride, count, out, 16, 16);
    else if (self->element == 4)
        gather_as(in, stride, count, out, 4, 4);
    else if (self->element == 6)
        gather_as(in, stride, count, out, 6, 8);
    else if (self->element == 3)
        gather_as(in, stride, count, out, 3, 4);
    else
        gather_as(in, stride, count, out, self->element, self->out_stride);
}

// A stride more at each end takes in the same elements of whatever is interleaved with these.
static gltf_span widened(const accessor_reader *self, gltf_span span) {
    uint64_t end = MIN(span.offset + span.length + self->in_stride,
                       self->input.document->buffers.items[span.buffer].length);
    span.offset = sat_sub(span.offset, self->in_stride);
    span.length = end - span.offset;
    return span;
}

// Reads elements as they are before sparse values.
static bool read_dense(accessor_reader *self, size_t first, size_t count, uint8_t *out,
                       berth_error *error) {
    const gltf_view *view = view_at(self->input.document, self->accessor->view);
    if (!view) {
        memset(out, 0, count * self->out_stride);
        return true;
    }
    uint64_t offset = self->accessor->offset + (uint64_t)first * self->in_stride;
    gltf_span span = view->span;
    span.offset += offset;
    span.length = (count - 1) * self->in_stride + self->element;
    const uint8_t *in = self->decoded ? self->decoded + offset : excerpt_find(&self->excerpt, span);
    if (!in && is_packed(self))
        return gltf_read_span(&self->input, &span, 0, out, (size_t)span.length, error);
    if (!in && !excerpt_read(&self->excerpt, &self->input, widened(self, span), error))
        return false;
    gather(self, in ? in : excerpt_find(&self->excerpt, span), count, out);
    return true;
}

static void patch(accessor_reader *self, size_t first, size_t count) {
    for (; self->next_sparse < self->accessor->sparse->count; self->next_sparse++) {
        size_t position = sparse_index(self, self->next_sparse) - first;
        if (position >= count)
            break;
        memcpy(self->patched + position * self->out_stride,
               self->sparse_values + self->next_sparse * self->element, self->element);
    }
}

static bool read_array(array_reader *base, const asset_array *array, uint32_t first, uint32_t count,
                       void *out, berth_error *error) {
    accessor_reader *self = (accessor_reader *)base;
    self->input.reads_ahead = base->reads_ahead;
    bool entered = first && self->accessor == &self->input.document->accessors.items[array->origin];
    if (!entered && !enter_array(self, array, error))
        return false;
    size_t longest = self->patched     ? PIECE_BYTES / MAX(self->in_stride, self->out_stride)
                     : is_packed(self) ? count
                                       : EXCERPT_BYTES / self->in_stride;
    for (size_t done = 0, run; done < count; done += run) {
        run = MIN(count - done, longest);
        uint8_t *place = (uint8_t *)out + done * self->out_stride;
        if (!read_dense(self, first + done, run, OR_DEFAULT(self->patched, place), error))
            return false;
        if (self->patched) {
            patch(self, first + done, run);
            memcpy(place, self->patched, run * self->out_stride);
        }
    }
    return true;
}

static bool expect(array_reader *base, uint32_t buffer, berth_error *error) {
    accessor_reader *self = (accessor_reader *)base;
    const gltf *document = self->input.document;
    gltf_span span = gltf_compact_span(document->asset, buffer);
    const source *file = span.length ? document->buffers.items[span.buffer].source : NULL;
    return !file || source_memory(file) || excerpt_read(&self->excerpt, &self->input, span, error);
}

static uint32_t turn_length(const array_reader *base, const asset_array *first,
                            const asset_array *other) {
    const gltf *document = ((const accessor_reader *)base)->input.document;
    if (!gltf_array_is_plain(document, first) || !gltf_array_is_plain(document, other))
        return 0;
    gltf_span a = gltf_array_span(document, first), b = gltf_array_span(document, other);
    bool interleaved = a.buffer == b.buffer && a.stride == b.stride && a.offset != b.offset &&
                       MAX(a.offset, b.offset) - MIN(a.offset, b.offset) < a.stride;
    return interleaved ? (uint32_t)(EXCERPT_BYTES / a.stride) : 0;
}

static void destroy_reader(array_reader *base) {
    accessor_reader *self = (accessor_reader *)base;
    leave_array(self);
    gltf_close_input(&self->input);
    mem_free(self->input.document->host, self->excerpt.bytes);
    mem_free(self->input.document->host, self);
}

array_reader *gltf_open_arrays(const asset *asset, berth_error *error) {
    accessor_reader *self = mem_alloc(asset->host, sizeof *self);
    if (!self) {
        (void)fail_memory(error);
        return NULL;
    }
    *self = (accessor_reader){
        {read_array, destroy_reader, .expect = expect, .turn_length = turn_length},
        {.document = asset->importer_state}};
    return &self->base;
}

bool gltf_scan_array(const gltf *document, const asset_array *array, uint32_t count,
                     void (*visit)(void *user, const asset_array *array, const void *element,
                                   uint32_t position),
                     void *user, berth_error *error) {
    uint32_t stride = asset_array_stride(array);
    uint32_t longest = MIN(count, PIECE_BYTES / stride);
    uint8_t *run = mem_alloc(document->host, (uint64_t)longest * stride);
    array_reader *reader = run ? gltf_open_arrays(document->asset, error) : NULL;
    bool read = reader || fail_memory(error);
    for (uint32_t first = 0, size; read && first < count; first += size) {
        size = MIN(count - first, longest);
        read = read_array(reader, array, first, size, run, error);
        for (uint32_t i = 0; read && i < size; i++)
            visit(user, array, run + (size_t)i * stride, first + i);
    }
    if (reader)
        destroy_reader(reader);
    mem_free(document->host, run);
    return read;
}
