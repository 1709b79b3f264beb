// Produces a rung or a page: its patches' arrays joined end to end, straight from the store.
#include "detail/detail.h"
#include "detail/vertex.h"

#include "base/arith.h"

enum {
    RUN_INDICES = 4096,
    STEP_BYTES = 1 << 20
};

typedef struct patch_producer {
    producer base;
    const asset *asset;
    const store_record *record;
    reader *cooked; // in its place
    const detail_patch *first, *end;
    float rung_error; // negative for a page, which has all its patches
    asset_array arrays[VERTEX_MOST_ARRAYS + 1];
    uint64_t bytes;

    uint64_t offset; // in the buffer
    uint32_t array;
    uint32_t earlier_bytes; // of a vertex, in the arrays before
    const detail_patch *patch;
    uint32_t within;       // bytes of the patch's part of the array that are done
    uint32_t first_vertex; // of the patch
    uint8_t *out;
    size_t out_left;
    uint16_t run[RUN_INDICES];
} patch_producer;

uint64_t detail_producer_bytes(const asset *asset) {
    const source *cooked = asset->details.patches;
    return sizeof(patch_producer) + MEM_OVERHEAD + (cooked ? source_reader_bytes(cooked) : 0);
}

static bool read_patch(const patch_producer *self, uint64_t offset, void *bytes, size_t size,
                       berth_error *error) {
    return self->cooked ? reader_read(self->cooked, offset, bytes, size, error)
                        : store_read(self->record, offset, bytes, size, error);
}

static bool write_indices(patch_producer *self, uint64_t start, size_t *size, berth_error *error) {
    size_t width = asset_array_stride(&self->arrays[self->array]);
    size_t count = MIN(*size / width, RUN_INDICES);
    *size = count * width;
    if (!read_patch(self, start + self->within / width * sizeof *self->run, self->run,
                    count * sizeof *self->run, error))
        return false;
    uint16_t highest = 0;
    for (size_t i = 0; i < count; i++)
        highest = MAX(highest, self->run[i]);
    if (count && highest >= self->patch->vertices)
        return fail(error, BERTH_ERROR_CORRUPT, "a mesh's detail has an index past its vertices");
    for (size_t i = 0; width == 2 && i < count; i++)
        ((uint16_t *)self->out)[i] = (uint16_t)(self->first_vertex + self->run[i]);
    for (size_t i = 0; width == 4 && i < count; i++)
        ((uint32_t *)self->out)[i] = self->first_vertex + self->run[i];
    return true;
}

static void next_patch(patch_producer *self) {
    self->within = 0;
    if (++self->patch < self->end)
        return;
    self->earlier_bytes += asset_array_stride(&self->arrays[self->array++]);
    self->patch = self->first;
    self->first_vertex = 0;
}

// Writes some of the patch's part of the array.
static bool write_part(patch_producer *self, berth_error *error) {
    const detail_patch *patch = self->patch;
    const asset_array *array = &self->arrays[self->array];
    size_t whole =
        (size_t)(array->indices ? patch->indices : patch->vertices) * asset_array_stride(array);
    size_t size = MIN(whole - self->within, self->out_left);
    uint64_t start = patch->offset + (uint64_t)patch->vertices * self->earlier_bytes;
    if (!(array->indices ? write_indices(self, start, &size, error)
                         : read_patch(self, start + self->within, self->out, size, error)))
        return false;
    self->out += size;
    self->out_left -= size;
    self->offset += size;
    self->within += (uint32_t)size;
    if (self->within == whole) {
        self->first_vertex += patch->vertices;
        next_patch(self);
    }
    return true;
}

static step_result step_patches(producer *base, band *band, berth_error *error) {
    patch_producer *self = (patch_producer *)base;
    if (!self->out_left) {
        self->out_left = (size_t)MIN(self->bytes - self->offset, band_room(band) & ~(size_t)3);
        self->out = band_add_bytes(band, self->offset, self->out_left);
    }
    for (uint64_t pause = self->offset + STEP_BYTES; self->out_left;) {
        if (self->offset >= pause)
            return STEP_PAUSED;
        if (self->rung_error >= 0 && !detail_patch_in_rung(self->patch, self->rung_error)) {
            next_patch(self);
        } else if (!write_part(self, error)) {
            error_name(error, source_name(self->asset->source));
            return STEP_FAILED;
        }
    }
    return self->offset == self->bytes ? STEP_DONE : STEP_FILLED;
}

static void destroy_patches(producer *base) {
    patch_producer *self = (patch_producer *)base;
    reader_close(self->cooked);
    mem_free(self->asset->host, self);
}

static patch_producer *open_patches(const asset *asset, const asset_mesh *mesh,
                                    const detail *detail, detail_size size, berth_error *error) {
    patch_producer *self = mem_zalloc(asset->host, sizeof *self);
    if (!self)
        return (void)fail_memory(error), NULL;
    self->base = (producer){step_patches, destroy_patches};
    self->asset = asset;
    self->record = &detail->record;
    self->bytes = detail_arrays(asset, mesh, size, self->arrays);
    if (!detail->cooked || (self->cooked = reader_open(detail->cooked, error)))
        return self;
    destroy_patches(&self->base);
    return NULL;
}

producer *detail_open_rung(const asset *asset, const asset_mesh *mesh, const detail *detail,
                           uint32_t rung, berth_error *error) {
    patch_producer *self = open_patches(asset, mesh, detail, detail->rungs[rung].size, error);
    if (!self)
        return NULL;
    self->patch = self->first = detail->patches;
    self->end = self->first + detail->patch_count;
    self->rung_error = detail->rungs[rung].error;
    return &self->base;
}

producer *detail_open_page(const asset *asset, const asset_mesh *mesh, const detail *detail,
                           uint32_t page, berth_error *error) {
    patch_producer *self = open_patches(asset, mesh, detail, detail->pages[page].size, error);
    if (!self)
        return NULL;
    self->patch = self->first = detail->patches + detail->pages[page].first_patch;
    self->end = self->first + detail->pages[page].patch_count;
    self->rung_error = -1;
    return &self->base;
}
