// Puts a model's parts in their places, floors first, and writes the records that point to them.
#include "base/arith.h"
#include "cook/edition.h"
#include "detail/table.h"

// A buffer of a mesh that is too small to have a root is its own floor.
#define MOST_FLOOR_BUFFER_BYTES 4096

static span span_of(const store_record *record, uint64_t offset, uint64_t size) {
    return (span){record, .offset = offset, .size = size};
}

// Places the bytes from `from` on, unless that was done.
static uint64_t place_rest(span_list *data, part *part, uint64_t from) {
    if (!part->placed.has_rest)
        part->placed.rest = spans_add(data, span_of(&part->record, from, part->record.size - from));
    part->placed.has_rest = true;
    return part->placed.rest;
}

// NULL for a mesh that gets no table.
static const detail *detail_of(const edition *edition, size_t mesh) {
    const edition_mesh *own = &edition->meshes[mesh];
    return own->detail && !own->twin ? own->detail->detail : NULL;
}

static void place_patches(span_list *data, const edition *edition, size_t mesh, bool floors) {
    const detail *detail = detail_of(edition, mesh);
    if (!detail || !detail->rung_count)
        return;
    part *part = edition->meshes[mesh].detail;
    bool *placed = floors ? &part->placed.has_floor : &part->placed.has_rest;
    if (!part->placed.patches && !mem_table(data->host, part->placed.patches, detail->patch_count))
        data->failed = true;
    for (uint32_t i = 0; !*placed && !data->failed && i < detail->patch_count; i++) {
        const detail_patch *patch = &detail->patches[i];
        uint64_t size =
            detail_patch_bytes(&edition->flat, &edition->flat.meshes.items[mesh], patch);
        if (detail_patch_in_rung(patch, detail->rungs[0].error) == floors)
            part->placed.patches[i] =
                spans_add(data, span_of(&detail->record, patch->offset, size));
    }
    *placed = true;
}

static void place_meshes(span_list *data, const edition *edition, bool floors) {
    const asset *flat = &edition->flat;
    for (size_t m = 0; m < flat->meshes.count; m++) {
        const asset_mesh *mesh = &flat->meshes.items[m];
        const part *built = edition->meshes[m].detail;
        bool rootless = !built || !built->detail || !built->detail->rung_count;
        for (uint32_t a = 0; a < mesh->attribute_count; a++) {
            part *home = edition->homes.items[asset_mesh_array(flat, mesh, a)->origin].part;
            if (!floors || (rootless && home->record.size <= MOST_FLOOR_BUFFER_BYTES))
                place_rest(data, home, 0);
        }
        place_patches(data, edition, m, floors);
    }
}

static void place_images(span_list *data, const edition *edition, bool floors) {
    for (size_t i = 0; i < edition->image_parts.count; i++) {
        form_image *image = &edition->places.images.items[i];
        part *part = edition->image_parts.items[i];
        if (!part)
            continue;
        if (!part->placed.has_floor)
            part->placed.floor = spans_add(data, span_of(&part->record, 0, image->floor.size));
        part->placed.has_floor = true;
        image->floor.offset = part->placed.floor;
        if (!floors && image->floor.size < part->record.size)
            image->rest = place_rest(data, part, image->floor.size);
    }
}

// ---- Records

static bool write_tables(cooked_model *model, edition *edition) {
    wire *tables = &model->sections[FORM_DETAILS];
    for (size_t m = 0; m < edition->flat.meshes.count; m++) {
        const detail *built = detail_of(edition, m);
        size_t start = tables->bytes.count;
        if (built && built->rung_count)
            detail_write_table(tables, built, edition->meshes[m].detail->placed.patches);
        else if (built)
            detail_write_table(tables, &(detail){.uv_span = {-1, -1}}, NULL);
        if (!array_push(model->host, &edition->places.detail_bytes,
                        (uint32_t)(tables->bytes.count - start)))
            return false;
    }
    return true;
}

// Gives `shown` the arrays that are in use, and each mesh its own attributes.
static bool gather_meshes(const berth_host *host, edition *edition, asset *shown) {
    const asset *flat = &edition->flat;
    uint32_t *numbers; // from 1
    bool gathered = mem_table(host, numbers, flat->arrays.count);
    for (size_t m = 0; gathered && m < flat->meshes.count; m++) {
        const asset_mesh *mesh = &flat->meshes.items[m];
        for (uint32_t a = 0; gathered && a < mesh->attribute_count; a++) {
            asset_attribute use = flat->attributes.items[mesh->first_attribute + a];
            const array_home *home = &edition->homes.items[use.array];
            if (!numbers[use.array]) {
                gathered = array_push(host, &shown->arrays, flat->arrays.items[use.array]) &&
                           array_push(host, &edition->places.arrays,
                                      home->part->placed.rest + home->offset);
                numbers[use.array] = (uint32_t)shown->arrays.count;
            }
            use.array = numbers[use.array] - 1;
            gathered = gathered && array_push(host, &shown->attributes, use);
        }
        gathered = gathered && array_push(host, &shown->meshes, *mesh);
    }
    mem_free(host, numbers);
    return gathered;
}

static bool write_content(span_list *data, edition *edition, asset *shown, form_range *range) {
    form_places *places = &edition->places;
    uint64_t offset = place_rest(data, edition->keys, 0);
    for (size_t i = 0; i < places->keys.count; i++) {
        if (!array_push(data->host, &places->key_offsets, offset))
            return false;
        offset +=
            (uint64_t)places->keys.items[i].count * asset_array_stride(&places->keys.items[i]);
    }
    asset_content content = *edition->source->content;
    content.channels.items = edition->channels.items;
    shown->content = &content;
    form_pass_content(&edition->content, shown, places);
    shown->content = NULL;
    range->size = edition->content.bytes.count;
    range->offset =
        spans_add(data, (span){.bytes = edition->content.bytes.items, .size = range->size});
    return true;
}

static bool write_edition(cooked_model *model, span_list *data, edition *edition) {
    const asset *source = edition->source;
    asset shown = {.format = edition->flat.format,
                   .counts = edition->flat.counts,
                   .accuracy = edition->flat.accuracy,
                   .placements = source->placements,
                   .materials = source->materials,
                   .textures = {edition->textures.items, edition->textures.count},
                   .custom_names = source->custom_names};
    if (source->variants)
        shown.materials.items = source->variants->materials.items;
    wire *indexes = &model->sections[FORM_INDEXES];
    form_edition listed = {{indexes->bytes.count},
                           .details = model->sections[FORM_DETAILS].bytes.count};
    bool written = write_tables(model, edition) && gather_meshes(model->host, edition, &shown);
    if (written)
        form_pass_index(indexes, &shown, &edition->places);
    listed.index.size = indexes->bytes.count - listed.index.offset;
    written = written &&
              (!source->content || write_content(data, edition, &shown, &listed.content)) &&
              array_push(model->host, &model->directory.editions, listed);
    array_free(model->host, &shown.arrays);
    array_free(model->host, &shown.attributes);
    array_free(model->host, &shown.meshes);
    return written;
}

static bool join_sections(cooked_model *self, const span_list *data, uint64_t floor_bytes,
                          berth_error *error) {
    form_pass_directory(&self->sections[FORM_DIRECTORY], &self->directory);
    spans_add(&self->payload, (span){.bytes = self->preamble, .size = sizeof self->preamble});
    for (size_t i = 0; i < FORM_FLOORS; i++) {
        const wire *section = &self->sections[i];
        if (!wire_check(section, "its index", error))
            return false;
        store_le64(self->preamble + 8 * i, section->bytes.count);
        spans_add(&self->payload,
                  (span){.bytes = section->bytes.items, .size = section->bytes.count});
    }
    store_le64(self->preamble + 8 * FORM_FLOORS, floor_bytes);
    spans_add_all(&self->payload, data);
    return !self->payload.failed || fail_memory(error);
}

bool cooked_model_lay_out(cooked_model *self, berth_error *error) {
    span_list data = {self->host};
    for (size_t i = 0; i < self->editions.count; i++) {
        place_meshes(&data, self->editions.items[i], true);
        place_images(&data, self->editions.items[i], true);
    }
    uint64_t floor_bytes = data.size;
    bool laid = true;
    for (size_t i = 0; laid && i < self->editions.count; i++) {
        edition *edition = self->editions.items[i];
        place_meshes(&data, edition, false);
        place_images(&data, edition, false);
        laid = ((!data.failed && write_edition(self, &data, edition)) || fail_memory(error)) &&
               wire_check(&edition->content, "its content", error);
    }
    laid = laid && join_sections(self, &data, floor_bytes, error);
    spans_free(&data);
    return laid;
}
