// Loads an asset's geometry as the engine would, and aborts if a producer breaks its contract.
// Free of cmocka, so that fuzz targets can use it too.
#pragma once

#include "asset/readout.h"
#include "base/arith.h"
#include "import/import.h"
#include "profile/profile.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    DRAIN_MOST_READOUTS = 4,
    DRAIN_MOST_CANCELS = 8 // more steps than a sweep's buffer has
};

// Watched while a file is opened, and while a buffer that is drained is opened.
static inline cancel_flag *drain_cancel(void) {
    static cancel_flag flag;
    return &flag;
}

static inline _Noreturn void drain_break(const char *rule) {
    fprintf(stderr, "broken: %s\n", rule);
    abort();
}

#define drain_expect(holds, rule) ((holds) ? (void)0 : drain_break(rule))

// A buffer's bytes, from malloc, gathered from bands of this size. NULL on an error. Destroys the
// producer.
static inline uint8_t *drain_producer(producer *producer, uint64_t size, size_t band_bytes,
                                      berth_error *error) {
    uint8_t *bytes = malloc((size_t)size), *staging = malloc(band_bytes);
    drain_expect(bytes && staging, "the test has memory");
    // Of regions that cover the buffer once, the squares of their ends and starts cancel out.
    uint64_t filled = 0, squares = 0;
    step_result result = STEP_FILLED;
    while (result == STEP_FILLED) {
        band band = {staging, band_bytes, .row_alignment = 1, .offset_alignment = 16};
        do
            result = producer->step(producer, &band, error);
        while (result == STEP_PAUSED);
        if (result == STEP_FAILED)
            break;
        drain_expect(band.region_count, "no band is empty");
        for (const berth_region *at = band.regions; at < band.regions + band.region_count; at++) {
            drain_expect(at->offset % 4 == 0 && range_within(at->offset, at->size, size),
                         "each region is aligned, and within the buffer");
            memcpy(bytes + at->offset, at->data, at->size);
            filled += at->size;
            squares += (at->offset + at->size) * (at->offset + at->size) - at->offset * at->offset;
        }
    }
    producer->destroy(producer);
    free(staging);
    drain_expect(result == STEP_FAILED || (filled == size && squares == size * size),
                 "the whole buffer is written, once");
    if (result == STEP_DONE)
        return bytes;
    free(bytes);
    return NULL;
}

static inline uint8_t *drain_buffer(const asset *asset, uint32_t buffer, size_t band_bytes,
                                    buffer_facts *facts, berth_error *error) {
    producer *producer = asset_open_buffer(asset, buffer, facts, drain_cancel(), error);
    return producer ? drain_producer(producer, facts->bytes, band_bytes, error) : NULL;
}

// Where one of a mesh's attributes lies, given the facts of its buffer.
static inline asset_array drained_array(const asset *asset, const asset_mesh *mesh,
                                        uint32_t attribute, const buffer_facts *facts) {
    if (!mesh->decoded_whole)
        return *asset_mesh_array(asset, mesh, attribute);
    asset_array *arrays = malloc(mesh->attribute_count * sizeof *arrays);
    drain_expect(arrays, "the test has memory");
    asset_decoded_arrays(asset, mesh, facts, arrays);
    asset_array array = arrays[attribute];
    free(arrays);
    return array;
}

static inline uint32_t drained_index(const uint8_t *buffer, const asset_array *array, size_t at) {
    const uint8_t *index = buffer + array->offset + at * asset_array_stride(array);
    return array->component == BERTH_COMPONENT_U16 ? load_le16(index) : load_le32(index);
}

static inline bool drain_all_buffers(const asset *asset, berth_error *error) {
    for (uint32_t i = 0; i < asset->buffers.count; i++) {
        buffer_facts facts;
        uint8_t *bytes = drain_buffer(asset, i, 4096, &facts, error);
        if (!bytes)
            return false;
        const asset_mesh *mesh = &asset->meshes.items[asset->buffers.items[i].first_mesh];
        drain_expect(mesh->decoded_whole || facts.bytes == asset->buffers.items[i].bytes,
                     "a buffer that is read by range is as large as its cost");
        asset_array last = drained_array(asset, mesh, mesh->attribute_count - 1, &facts);
        uint32_t vertices = drained_array(asset, mesh, 0, &facts).count;
        for (uint32_t at = 0; last.indices && last.buffer == i && at < last.count; at++)
            drain_expect(drained_index(bytes, &last, at) < vertices, "indices are in range");
        free(bytes);
    }
    return true;
}

// Destroys a buffer's producer after no step, after one, and so on until it would be done.
static inline bool cancel_at_each_step(const asset *asset, uint32_t buffer, berth_error *error) {
    step_result result = STEP_FILLED;
    for (uint32_t steps = 0; result == STEP_FILLED && steps <= DRAIN_MOST_CANCELS; steps++) {
        buffer_facts facts;
        producer *producer = asset_open_buffer(asset, buffer, &facts, NULL, error);
        if (!producer)
            return false;
        _Alignas(16) uint8_t staging[ASSET_LEAST_BAND];
        for (uint32_t i = 0; i < steps && result == STEP_FILLED; i++) {
            band band = {staging, sizeof staging, .row_alignment = 1, .offset_alignment = 16};
            result = producer->step(producer, &band, error);
        }
        producer->destroy(producer);
    }
    return result != STEP_FAILED;
}

static inline bool cancel_all_buffers(const asset *asset, berth_error *error) {
    for (uint32_t i = 0; i < asset->buffers.count; i++)
        if (!cancel_at_each_step(asset, i, error))
            return false;
    return true;
}

static inline bool drain_content(const asset *asset, berth_error *error) {
    const berth_content *content = &asset->content->view;
    for (uint32_t i = 0; i < content->placement_count; i++) {
        const berth_node *node = &content->nodes[content->placements[i].node];
        drain_expect(i - node->first_placement < node->placement_count,
                     "a node has its placements");
    }
    bool read = true;
    for (uint32_t i = 0; read && i < MIN(content->clip_count, DRAIN_MOST_READOUTS); i++) {
        berth_keys *keys = readout_keys(asset, i, error);
        read = keys != NULL;
        berth_keys_free(keys);
    }
    for (uint32_t i = 0; read && i < MIN(content->mesh_count, DRAIN_MOST_READOUTS); i++) {
        berth_geometry *geometry = readout_geometry(asset, i, error);
        read = geometry != NULL;
        berth_geometry_free(geometry);
    }
    return read;
}

// For sweeps and fuzzers: opens and profiles a file, and cancels and decodes all of its geometry.
static inline bool drain_file(berth_files *files, const char *path, void *importer,
                              berth_error *error) {
    source *source = files_find(files, path, error);
    asset_options options = {
        .depth = ASSET_PLACED, .importer = importer, .nodes = true, .cancel = drain_cancel()};
    asset *asset = source ? import_asset(files, source, &options, error) : NULL;
    berth_profile *profile =
        asset ? profile_of_asset(asset, &(berth_profile_desc){0}, error) : NULL;
    for (size_t i = 0; profile && i < asset->placements.count; i++)
        drain_expect(asset->placements.items[i].mesh < asset->meshes.count, "a mesh is placed");
    // The engine would not admit more, and a small file may rightly claim it.
    bool drained = profile && (profile->geometry_bytes > 16 * BERTH_MIB ||
                               (cancel_all_buffers(asset, error) &&
                                drain_all_buffers(asset, error) && drain_content(asset, error)));
    berth_profile_free(profile);
    asset_close(asset);
    source_release(source);
    return drained;
}
