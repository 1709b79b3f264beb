#include "cook/edition.h"

#include "base/arith.h"

#include <string.h>

void cooked_model_init(cooked_model *self, derived_store *store) {
    const berth_host *host = store->host;
    *self = (cooked_model){host, store, .arena.host = host, .payload.host = host};
    for (size_t i = 0; i < COUNT_OF(self->sections); i++)
        self->sections[i].host = host;
}

static void free_edition(const berth_host *host, edition *self) {
    array_free(host, &self->flat.arrays);
    array_free(host, &self->flat.attributes);
    array_free(host, &self->flat.meshes);
    array_free(host, &self->homes);
    array_free(host, &self->channels);
    array_free(host, &self->image_parts);
    array_free(host, &self->textures);
    form_places_free(host, &self->places);
    wire_free(&self->content);
}

void cooked_model_free(cooked_model *self) {
    const berth_host *host = self->host;
    for (size_t i = 0; i < self->parts.count; i++)
        part_close(self->parts.items[i]);
    for (size_t i = 0; i < self->editions.count; i++)
        free_edition(host, self->editions.items[i]);
    for (size_t i = 0; i < COUNT_OF(self->sections); i++)
        wire_free(&self->sections[i]);
    array_free(host, &self->parts);
    array_free(host, &self->editions);
    form_directory_free(host, &self->directory);
    map_free(host, &self->buffers);
    map_free(host, &self->details);
    map_free(host, &self->rungs);
    spans_free(&self->payload);
    arena_free(&self->arena);
}

part *cooked_model_queue(cooked_model *self, part part) {
    struct part *queued = arena_alloc(&self->arena, sizeof *queued);
    if (!queued || !array_push(self->host, &self->parts, queued))
        return NULL;
    *queued = part;
    queued->record.store = self->store;
    if (part.kind >= PART_PICTURE)
        source_retain(part.image.source);
    return queued;
}

bool edition_add_image(cooked_model *model, edition *self, form_image image, part *bytes) {
    return array_push(model->host, &self->places.images, image) &&
           array_push(model->host, &self->image_parts, bytes);
}

// ---- The flat asset's importer

typedef struct flat_reader {
    array_reader base;
    const edition *edition;
} flat_reader;

static bool read_flat(array_reader *base, const asset_array *array, uint32_t first, uint32_t count,
                      void *out, berth_error *error) {
    const array_home *home = &((flat_reader *)base)->edition->homes.items[array->origin];
    size_t stride = asset_array_stride(array);
    return store_read(&home->part->record, home->offset + (uint64_t)first * stride, out,
                      count * stride, error);
}

static void destroy_flat(array_reader *base) {
    mem_free(((flat_reader *)base)->edition->flat.host, base);
}

static array_reader *open_flat(const asset *asset, berth_error *error) {
    flat_reader *made = mem_alloc(asset->host, sizeof *made);
    if (!made)
        return (void)fail_memory(error), NULL;
    *made = (flat_reader){{read_flat, destroy_flat}, asset->importer_state};
    return &made->base;
}

static const importer flat_importer = {.open_arrays = open_flat};

// ---- Buffers and keys

// Channels often share their times.
static bool number_keys(const berth_host *host, edition *self, map *numbers, asset_array *array) {
    map_value *known = map_insert(host, numbers, &array->origin, sizeof array->origin);
    if (!known || (!known->number && !array_push(host, &self->places.keys, *array)))
        return false;
    known->number = OR_DEFAULT(known->number, self->places.keys.count);
    array->origin = (uint32_t)known->number - 1;
    return true;
}

static bool queue_keys(cooked_model *model, edition *self) {
    const berth_host *host = model->host;
    map numbers = {0};
    bool numbered = array_copy(host, &self->channels, &self->source->content->channels);
    for (size_t i = 0; numbered && i < self->channels.count; i++)
        numbered = number_keys(host, self, &numbers, &self->channels.items[i].times) &&
                   number_keys(host, self, &numbers, &self->channels.items[i].values);
    map_free(host, &numbers);
    part keys = {PART_KEYS, self->source, (uint32_t)self->places.keys.count,
                 .keys = self->places.keys.items};
    return numbered && (self->keys = cooked_model_queue(model, keys));
}

edition *edition_add(cooked_model *model, const asset *asset) {
    edition *self = arena_alloc(&model->arena, sizeof *self);
    if (!self || !array_push(model->host, &model->editions, self))
        return NULL;
    self->source = asset;
    self->content.host = model->host;
    self->flat = (struct asset){.host = asset->host,
                                .source = asset->source,
                                .format = asset->format,
                                .counts = asset->counts,
                                .accuracy = asset->accuracy == BERTH_ACCURACY_INCOMPLETE
                                                ? asset->accuracy
                                                : BERTH_ACCURACY_EXACT,
                                .importer = &flat_importer,
                                .importer_state = self};
    self->buffers = arena_alloc(&model->arena, asset->buffers.count * sizeof(part *));
    self->meshes = arena_alloc(&model->arena, asset->meshes.count * sizeof *self->meshes);
    const asset_variants *variants = asset->variants;
    bool queued =
        self->buffers && self->meshes &&
        (!variants || (array_copy(model->host, &self->places.variant_names, &variants->names) &&
                       array_copy(model->host, &self->places.mappings, &variants->mappings)));
    for (uint32_t b = 0; queued && b < asset->buffers.count; b++)
        queued = (self->buffers[b] = cooked_model_queue(model, (part){PART_BUFFER, asset, b}));
    return queued && (!asset->content || queue_keys(model, self)) ? self : NULL;
}

// The first part with these bytes.
static part *first_equal(cooked_model *model, part *made) {
    map_value *first = map_insert(model->host, &model->buffers, &made->print, sizeof made->print);
    if (!first)
        return NULL;
    if (!first->pointer)
        first->pointer = made;
    else if (first->pointer != made)
        store_drop(&made->record);
    return first->pointer;
}

static bool take_decoded_counts(const berth_host *host, edition *self, const asset_mesh *mesh,
                                const buffer_facts *facts) {
    asset_array *arrays = mem_alloc(host, mesh->attribute_count * sizeof *arrays);
    if (!arrays)
        return false;
    asset_decoded_arrays(self->source, mesh, facts, arrays);
    for (uint32_t a = 0; a < mesh->attribute_count; a++)
        *asset_mesh_array(&self->flat, mesh, a) = arrays[a];
    mem_free(host, arrays);
    return true;
}

// Also finds the twins.
static bool identify_meshes(const berth_host *host, edition *self) {
    const asset *flat = &self->flat;
    map seen = {0};
    bool noted = true;
    for (size_t m = 0; noted && m < flat->meshes.count; m++) {
        const asset_mesh *mesh = &flat->meshes.items[m];
        fingerprint *geometry = &self->meshes[m].geometry, arrays = {{mesh->topology}};
        *geometry = arrays;
        fingerprint_add(geometry, &mesh->bounds, sizeof mesh->bounds);
        for (uint32_t a = 0; a < mesh->attribute_count; a++) {
            const asset_attribute *use = &flat->attributes.items[mesh->first_attribute + a];
            const asset_array *array = &flat->arrays.items[use->array];
            const array_home *home = &self->homes.items[use->array];
            const uint64_t meaning[] = {use->semantic, use->set, use->morph_target, use->repeats};
            const uint64_t bytes[] = {(uintptr_t)home->part, home->offset,      array->count,
                                      array->component,      array->components, array->normalized};
            fingerprint_add(geometry, meaning, sizeof meaning);
            fingerprint_add(geometry, bytes, sizeof bytes);
            fingerprint_add(&arrays, meaning, sizeof meaning);
            fingerprint_add_number(&arrays, use->array);
        }
        map_value *first = map_insert(host, &seen, &arrays, sizeof arrays);
        noted = first != NULL;
        self->meshes[m].twin = first && first->number++;
    }
    map_free(host, &seen);
    return noted;
}

bool edition_flatten(cooked_model *model, edition *self) {
    const berth_host *host = model->host;
    const asset *source = self->source;
    asset *flat = &self->flat;
    if (!array_copy(host, &flat->arrays, &source->arrays) ||
        !array_copy(host, &flat->attributes, &source->attributes) ||
        !array_copy(host, &flat->meshes, &source->meshes))
        return false;
    for (size_t b = 0; b < source->buffers.count; b++) {
        const asset_mesh *mesh = &source->meshes.items[source->buffers.items[b].first_mesh];
        if ((mesh->decoded_whole &&
             !take_decoded_counts(host, self, mesh, &self->buffers[b]->facts)) ||
            !(self->buffers[b] = first_equal(model, self->buffers[b])))
            return false;
    }
    for (uint32_t i = 0; i < flat->arrays.count; i++) {
        asset_array *array = &flat->arrays.items[i];
        array->origin = i;
        array->stored = array->component;
        part *home = array->offset == UINT64_MAX ? NULL : self->buffers[array->buffer];
        if (!array_push(host, &self->homes, (array_home){home, array->offset}))
            return false;
    }
    for (size_t m = 0; m < flat->meshes.count; m++)
        flat->meshes.items[m].decoded_whole = false;
    return identify_meshes(host, self);
}

// ---- Details

// The part that `parts` has under this key, or else `wanted`, queued.
static part *queue_once(cooked_model *model, map *parts, const fingerprint *key, part wanted) {
    map_value *known = map_insert(model->host, parts, key, sizeof *key);
    if (known && !known->pointer)
        known->pointer = cooked_model_queue(model, wanted);
    return known ? known->pointer : NULL;
}

bool edition_queue_details(cooked_model *model, edition *self) {
    for (uint32_t m = 0; m < self->flat.meshes.count; m++) {
        edition_mesh *mesh = &self->meshes[m];
        mesh->detail = NULL;
        if (detail_suits(&self->flat, &self->flat.meshes.items[m]) &&
            !(mesh->detail = queue_once(model, &model->details, &mesh->geometry,
                                        (part){PART_DETAIL, &self->flat, m})))
            return false;
    }
    return true;
}

bool edition_queue_rung(cooked_model *model, edition *self, uint32_t number, uint32_t rung) {
    edition_mesh *mesh = &self->meshes[number];
    const detail *detail = mesh->detail ? mesh->detail->detail : NULL;
    if (!detail || !detail->rung_count)
        return true;
    part wanted = {PART_RUNG, &self->flat, number,
                   .rung = {detail, (uint32_t)sat_sub(detail->rung_count, rung)}};
    fingerprint key = mesh->geometry;
    fingerprint_add_number(&key, wanted.rung.number);
    return (mesh->rung = queue_once(model, &model->rungs, &key, wanted));
}

static bool add_rung_arrays(cooked_model *model, edition *self, asset_mesh *mesh, part *rung) {
    const berth_host *host = model->host;
    asset *flat = &self->flat;
    detail_size size = rung->rung.detail->rungs[rung->rung.number].size;
    uint32_t first_array = (uint32_t)flat->arrays.count;
    uint32_t first_attribute = (uint32_t)flat->attributes.count;
    uint32_t vertex_arrays =
        mesh->attribute_count - asset_mesh_array(flat, mesh, mesh->attribute_count - 1)->indices;
    part *home = first_equal(model, rung);
    if (!home || !array_reserve(host, &flat->arrays, (size_t)first_array + vertex_arrays + 1))
        return false;
    detail_arrays(flat, mesh, size, flat->arrays.items + first_array);
    uint32_t count = vertex_arrays + (size.indices > 0);
    for (uint32_t a = 0; a < count; a++) {
        asset_array *array = &flat->arrays.items[flat->arrays.count];
        asset_attribute use = a < vertex_arrays
                                  ? flat->attributes.items[mesh->first_attribute + a]
                                  : (asset_attribute){.semantic = BERTH_SEMANTIC_INDEX};
        use.array = array->origin = (uint32_t)flat->arrays.count++;
        use.repeats = false;
        if (!array_push(host, &flat->attributes, use) ||
            !array_push(host, &self->homes, (array_home){home, array->offset}))
            return false;
    }
    mesh->first_attribute = first_attribute;
    mesh->attribute_count = count;
    return true;
}

static void count_reduction(asset *flat, const asset_mesh *mesh, detail_size size) {
    const asset_array *last = asset_mesh_array(flat, mesh, mesh->attribute_count - 1);
    uint32_t vertices = asset_mesh_array(flat, mesh, 0)->count;
    uint32_t corners = last->indices ? last->count : vertices;
    uint32_t triangles = mesh->topology == BERTH_TOPOLOGY_POINTS      ? 0
                         : mesh->topology == BERTH_TOPOLOGY_TRIANGLES ? corners / 3
                                                                      : corners - 2;
    flat->counts.vertices = sat_sub(flat->counts.vertices, vertices - MIN(size.vertices, vertices));
    flat->counts.triangles = sat_sub(flat->counts.triangles + size.indices / 3, triangles);
}

// Meshes that had the very same arrays, and take the same rung, share its arrays.
bool edition_take_rungs(cooked_model *model, edition *self) {
    asset *flat = &self->flat;
    map taken = {0};
    bool added = true;
    for (size_t m = 0; added && m < flat->meshes.count; m++) {
        asset_mesh *mesh = &flat->meshes.items[m];
        part *rung = self->meshes[m].rung;
        if (!rung)
            continue;
        fingerprint key = {{0}};
        fingerprint_add_number(&key, (uintptr_t)rung);
        for (uint32_t a = 0; a < mesh->attribute_count; a++)
            fingerprint_add_number(&key, flat->attributes.items[mesh->first_attribute + a].array);
        count_reduction(flat, mesh, rung->rung.detail->rungs[rung->rung.number].size);
        map_value *first = map_insert(model->host, &taken, &key, sizeof key);
        const asset_mesh *twin = first ? first->pointer : NULL;
        if (twin) {
            mesh->first_attribute = twin->first_attribute;
            mesh->attribute_count = twin->attribute_count;
        } else if ((added = first && add_rung_arrays(model, self, mesh, rung))) {
            first->pointer = mesh;
        }
        if (mesh->topology != BERTH_TOPOLOGY_POINTS)
            mesh->topology = BERTH_TOPOLOGY_TRIANGLES;
    }
    map_free(model->host, &taken);
    return added && identify_meshes(model->host, self);
}
