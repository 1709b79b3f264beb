#include "cook/part.h"

#include "derived/revision.h"
#include "image/chain.h"
#include "source/sealed.h"

#include <string.h>

enum {
    BAND_BYTES = 512 << 10
};

static const berth_host *host_of(const part *self) {
    return self->record.store->host;
}

static const asset_mesh *mesh_of(const part *self) {
    return &self->asset->meshes.items[self->number];
}

// A photo that is turned comes in columns, which are wider in a larger band.
static size_t picture_band_bytes(const part *self) {
    band_needs needs = image_band_needs(self->image.header, &self->image.desc, 1, SEALED_ALIGNMENT);
    return MAX(needs.least, (size_t)MIN(needs.whole, BAND_BYTES));
}

uint64_t part_scratch_bytes(const part *self) {
    switch (self->kind) {
    case PART_BUFFER:
        return sat_add(BAND_BYTES, asset_buffer_scratch_bytes(self->asset, self->number));
    case PART_PICTURE:
        return picture_band_bytes(self) +
               image_scratch_bytes(self->image.source, self->image.header, &self->image.desc);
    default:
        return 2 * BAND_BYTES;
    }
}

static bool open_band(const part *self, part_work *work, uint64_t size, berth_error *error) {
    work->band = (band){mem_alloc(host_of(self), size), (size_t)size, .row_alignment = 1,
                        .offset_alignment = SEALED_ALIGNMENT};
    return work->band.bytes || fail_memory(error);
}

// ---- Producers

// The store's room may hold anything, so the padding after each level is written too.
static bool open_picture(part *self, part_work *work, berth_error *error) {
    work->producer = image_open(self->image.source, self->image.header, &self->image.desc, error);
    if (!work->producer)
        return false;
    work->shape = image_shape(self->image.header, &self->image.desc);
    bool opened = open_band(self, work, picture_band_bytes(self), error) &&
                  store_grow(&self->record, cooked_payload_bytes(work->shape), error);
    for (uint32_t level = 1; opened && level < work->shape.levels; level++) {
        static const uint8_t zeros[SEALED_ALIGNMENT];
        uint64_t size = cooked_level_bytes(work->shape, level), padding = -size % sizeof zeros;
        opened = store_write(&self->record, cooked_level_offset(work->shape, level) + size, zeros,
                             (size_t)padding, error);
    }
    return opened;
}

static bool open_producer(part *self, part_work *work, berth_error *error) {
    if (self->kind == PART_PICTURE)
        return open_picture(self, work, error);
    if (self->kind == PART_RUNG) {
        self->facts.bytes = self->rung.detail->rungs[self->rung.number].bytes;
        work->producer = detail_open_rung(self->asset, mesh_of(self), self->rung.detail,
                                          self->rung.number, error);
    } else {
        work->producer = asset_open_buffer(self->asset, self->number, &self->facts, NULL, error);
    }
    return work->producer &&
           open_band(self, work, MIN(self->facts.bytes + ASSET_LEAST_BAND, BAND_BYTES), error);
}

static bool keep_texels(part *self, berth_shape shape, const berth_region *region,
                        berth_error *error) {
    const berth_format_info *format = berth_format_describe(shape.format);
    berth_shape level = berth_shape_from_level(shape, region->level);
    uint64_t pitch = format_row_bytes(format, level.width);
    uint64_t first_row = region->layer * div_up(level.height, format->block_height) +
                         region->y / format->block_height;
    uint64_t start = cooked_level_offset(shape, region->level) + first_row * pitch +
                     format_row_bytes(format, region->x);
    if (region->row_pitch == pitch)
        return store_write(&self->record, start, region->data, region->size, error);
    for (size_t at = 0; at < region->size; at += region->row_pitch, start += pitch)
        if (!store_write(&self->record, start, (const uint8_t *)region->data + at,
                         region->row_pitch, error))
            return false;
    return true;
}

static bool keep_band(part *self, part_work *work, berth_error *error) {
    band *band = &work->band;
    bool kept = true;
    for (const berth_region *region = band->regions;
         kept && region < band->regions + band->region_count; region++) {
        if (self->kind != PART_PICTURE)
            fingerprint_add(&self->print, region->data, region->size);
        kept = self->kind == PART_PICTURE
                   ? keep_texels(self, work->shape, region, error)
                   : store_append(&self->record, region->data, region->size, error);
    }
    band->used = band->region_count = 0;
    return kept;
}

static bool describe_picture(part *self, float block_error, berth_error *error) {
    cooked_picture picture = cooked_picture_of(self->image.header, &self->image.desc);
    picture.block_error = block_error;
    uint8_t description[COOKED_DESCRIPTION_BYTES];
    cooked_describe(&picture, description);
    return store_write(&self->record, 0, description, sizeof description, error);
}

static step_result step_producer(part *self, part_work *work, berth_error *error) {
    if (!work->producer && !open_producer(self, work, error))
        return STEP_FAILED;
    step_result result = work->producer->step(work->producer, &work->band, error);
    if (result == STEP_PAUSED || result == STEP_FAILED)
        return result;
    if (!keep_band(self, work, error) ||
        (result == STEP_DONE && self->kind == PART_PICTURE &&
         !describe_picture(self, work->producer->block_error, error)))
        return STEP_FAILED;
    return result == STEP_DONE ? STEP_DONE : STEP_PAUSED;
}

// ---- The others

static step_result step_detail(part *self, part_work *work, berth_error *error) {
    if (!work->build &&
        !(work->build = detail_build_open(self->asset, mesh_of(self), self->record.store)))
        return (void)fail_memory(error), STEP_FAILED;
    detail *made = NULL;
    build_result result = detail_build_step(work->build, &made, error);
    if (result == BUILD_DONE)
        self->detail = made;
    else
        detail_free(made);
    return result == BUILD_DONE ? STEP_DONE : result == BUILD_FAILED ? STEP_FAILED : STEP_PAUSED;
}

static step_result step_keys(part *self, part_work *work, berth_error *error) {
    if (work->next_key == self->number)
        return STEP_DONE;
    if (!work->arrays && !(open_band(self, work, BAND_BYTES, error) &&
                           (work->arrays = self->asset->importer->open_arrays(self->asset, error))))
        return STEP_FAILED;
    const asset_array *array = &self->keys[work->next_key];
    uint32_t stride = asset_array_stride(array);
    uint32_t count = MIN(array->count - work->next_element, BAND_BYTES / stride);
    if (!work->arrays->read(work->arrays, array, work->next_element, count, work->band.bytes,
                            error) ||
        !store_append(&self->record, work->band.bytes, (size_t)count * stride, error))
        return STEP_FAILED;
    work->next_element = (work->next_element + count) % array->count;
    work->next_key += !work->next_element;
    return STEP_PAUSED;
}

static step_result step_copy(part *self, part_work *work, berth_error *error) {
    size_t size = (size_t)MIN(self->image.size - self->record.size, BAND_BYTES);
    if (!work->reader && !(open_band(self, work, size, error) &&
                           (work->reader = reader_open(self->image.source, error))))
        return STEP_FAILED;
    if (!reader_read(work->reader, self->record.size, work->band.bytes, size, error) ||
        !store_append(&self->record, work->band.bytes, size, error))
        return STEP_FAILED;
    return self->record.size == self->image.size ? STEP_DONE : STEP_PAUSED;
}

step_result part_step(part *self, part_work *work, berth_error *error) {
    step_result result = self->kind == PART_DETAIL ? step_detail(self, work, error)
                         : self->kind == PART_KEYS ? step_keys(self, work, error)
                         : self->kind == PART_COPY ? step_copy(self, work, error)
                                                   : step_producer(self, work, error);
    if (result == STEP_FAILED)
        error_name(error, source_name(self->kind >= PART_PICTURE ? self->image.source
                                                                 : self->asset->source));
    return result;
}

void part_work_close(const part *part, part_work *work) {
    if (work->producer)
        work->producer->destroy(work->producer);
    if (work->arrays)
        work->arrays->destroy(work->arrays);
    detail_build_close(work->build);
    reader_close(work->reader);
    mem_free(host_of(part), work->band.bytes);
    memset(work, 0, sizeof *work);
}

void part_close(part *self) {
    if (self->kind >= PART_PICTURE)
        source_release(self->image.source);
    detail_free(self->detail);
    mem_free(host_of(self), self->failure);
    mem_free(host_of(self), self->placed.patches);
    store_drop(&self->record);
}

// What the target allows shows in the shape, and what changes nothing for this image is left out.
fingerprint picture_fingerprint(const fingerprint *content, const image_header *header,
                                const berth_image_desc *desc) {
    cooked_picture picture = cooked_picture_of(header, desc);
    uint8_t description[COOKED_DESCRIPTION_BYTES];
    cooked_describe(&picture, description);
    uint32_t cutoff;
    memcpy(&cutoff, &desc->alpha_cutoff, sizeof cutoff);
    const uint64_t settings[] = {desc->usage,
                                 desc->usage == BERTH_USAGE_CUTOUT ? cutoff : 0,
                                 desc->premultiply && desc->in_gamma,
                                 desc->orient ? header->orientation : 1,
                                 image_converts(header, desc),
                                 header->basis && desc->target.transcoder.transcode,
                                 header->preview,
                                 desc->crop.x,
                                 desc->crop.y,
                                 desc->crop.width,
                                 desc->crop.height};
    fingerprint print = revision_fingerprint();
    fingerprint_add(&print, content, sizeof *content);
    fingerprint_add_text(&print, header->format);
    fingerprint_add(&print, description, sizeof description);
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        fingerprint_add_number(&print, settings[i]);
    return print;
}
