// Loads all of a cooked file. Free of cmocka, so that the fuzz target can use it too.
#pragma once

#include "asset/variants.h"
#include "derived/sealing.h"
#include "detail/cut.h"
#include "detail/table.h"
#include "image/stored/cooked.h"
#include "support/drain.h"

// `*sum` stands for its shape and its blocks, in whatever regions they come.
static inline bool drain_texture(const asset *asset, const asset_texture *texture, uint64_t *sum,
                                 berth_error *error) {
    const asset_image *image = &asset->images.items[texture->image];
    berth_image_desc desc = asset_texture_desc(asset, texture);
    berth_shape shape = image_shape(&image->header, &desc);
    const berth_format_info *format = berth_format_describe(shape.format);
    producer *producer = image_open(image->source, &image->header, &desc, error);
    if (!producer)
        return false;
    size_t capacity = MAX(image_band_needs(&image->header, &desc, 1, 16).least, 1 << 16);
    band band = {malloc(capacity), capacity, .row_alignment = 1, .offset_alignment = 16};
    *sum = berth_shape_bytes(shape) + shape.format + ((uint64_t)shape.srgb << 32);
    step_result result = STEP_PAUSED;
    while (result < STEP_DONE) {
        if ((result = producer->step(producer, &band, error)) == STEP_PAUSED)
            continue;
        for (const berth_region *at = band.regions;
             result != STEP_FAILED && at < band.regions + band.region_count; at++)
            for (size_t byte = 0; byte < at->size; byte += format->block_bytes) {
                uint64_t place[] = {
                    at->level, at->layer,
                    at->x / format->block_width + byte % at->row_pitch / format->block_bytes,
                    at->y / format->block_height + byte / at->row_pitch,
                    hash_bytes((const uint8_t *)at->data + byte, format->block_bytes)};
                *sum += hash_bytes(place, sizeof place);
            }
        band.used = band.region_count = 0;
    }
    producer->destroy(producer);
    free(band.bytes);
    return result == STEP_DONE;
}

// A rung's or a page's.
static inline bool drain_patches(const asset *asset, const asset_mesh *mesh, producer *producer,
                                 detail_size size, berth_error *error) {
    asset_array arrays[32];
    uint64_t bytes = detail_arrays(asset, mesh, size, arrays);
    uint8_t *buffer = producer ? drain_producer(producer, bytes, 4096, error) : NULL;
    uint32_t last =
        mesh->attribute_count - asset_mesh_array(asset, mesh, mesh->attribute_count - 1)->indices;
    for (uint32_t i = 0; buffer && i < size.indices; i++)
        drain_expect(drained_index(buffer, &arrays[last], i) < size.vertices,
                     "indices are in range");
    free(buffer);
    return buffer != NULL;
}

static inline bool drain_detail(const asset *asset, uint32_t number, berth_error *error) {
    const asset_mesh *mesh = &asset->meshes.items[number];
    if (!detail_suits(asset, mesh) || !detail_is_cooked(asset, number))
        return true;
    detail *detail = detail_read_cooked(asset, number, error);
    bool drained = detail != NULL;
    for (uint32_t i = 0; drained && i < detail->rung_count; i++)
        drained = drain_patches(asset, mesh, detail_open_rung(asset, mesh, detail, i, error),
                                detail->rungs[i].size, error);
    for (uint32_t i = 0; drained && i < detail->page_count; i++)
        drained = drain_patches(asset, mesh, detail_open_page(asset, mesh, detail, i, error),
                                detail->pages[i].size, error);
    bool *in_cut = drained ? calloc(detail->page_count + 1, sizeof *in_cut) : NULL;
    if (in_cut && detail->page_count) {
        memset(in_cut + 1, true, detail->page_count - 1);
        cut_close(detail, in_cut);
    }
    free(in_cut);
    detail_free(detail);
    return drained;
}

// A lost image counts as a failure.
static inline bool drain_cooked_source(berth_files *files, source *file, berth_error *error) {
    asset_options options = {ASSET_PLACED, .variants = &(berth_variant){.name = "blue"},
                             .variant_count = 1, .nodes = true};
    asset *asset = import_asset(files, file, &options, error);
    berth_profile *profile =
        asset ? profile_of_asset(asset, &(berth_profile_desc){0}, error) : NULL;
    bool drained = profile && drain_all_buffers(asset, error) && drain_content(asset, error);
    for (uint32_t i = 0; drained && i < asset->meshes.count; i++)
        drained = drain_detail(asset, i, error);
    for (uint32_t i = 0; drained && i < variants_texture_count(asset); i++) {
        const asset_texture *texture = variants_texture(asset, i);
        const berth_error *problem = asset->images.items[texture->image].problem;
        drained = problem ? fail(error, problem->code, "%s", problem->message)
                          : drain_texture(asset, texture, &(uint64_t){0}, error);
    }
    berth_profile_free(profile);
    asset_close(asset);
    return drained;
}

static inline bool write_sealed(void *file, uint64_t offset, const void *bytes, size_t size,
                                berth_error *error) {
    (void)error;
    return memcpy((uint8_t *)file + offset, bytes, size);
}

// For sweeps and the fuzzer: the file is a payload, which gets the checksums that let it be parsed.
static inline bool drain_payload(berth_files *files, const char *path, void *user,
                                 berth_error *error) {
    (void)user;
    const berth_host *host = files_host(files);
    source *file = files_find(files, path, error);
    reader *reader = file ? reader_open(file, error) : NULL;
    size_t size = file ? (size_t)source_size(file) : 0,
           sealed_size = (size_t)sealed_head_bytes(size) + size;
    uint8_t *payload = calloc(size + 1, 1), *sealed = reader ? mem_alloc(host, sealed_size) : NULL;
    span_list spans = {host};
    spans_add(&spans, (span){.bytes = payload, .size = size});
    sealing sealing = {&spans, .sink = {write_sealed, sealed}};
    step_result result =
        reader && (sealed || fail_memory(error)) && reader_read(reader, 0, payload, size, error)
            ? STEP_PAUSED
            : STEP_FAILED;
    sealing.kind =
        *payload == 0x89 && size > 1 && payload[1] == 'L' ? SEALED_PICTURE : SEALED_MODEL;
    while (result == STEP_PAUSED)
        result = sealing_step(&sealing, error);
    sealing_close(&sealing);
    spans_free(&spans);
    free(payload);
    reader_close(reader);
    source_release(file);
    if (result != STEP_DONE)
        mem_free(host, sealed);
    file = result == STEP_DONE ? source_adopt(host, sealed, sealed_size, path, error) : NULL;
    bool drained = file && drain_cooked_source(files, file, error);
    source_release(file);
    return drained;
}
