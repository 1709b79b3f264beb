#include "residency/texture.h"

#include "cache/pictures.h"
#include "image/stored/cooked.h"
#include "residency/estimate.h"
#include "residency/internal.h"

#include <string.h>

enum {
    MOST_LEVELS = MOST_RUNGS / 2
};

// What compression loses, as a share of what dropping a level does. It is the square of the
// measured error over WORST_BLOCK_ERROR, in codes, within these bounds; the greater for what is
// delicate.
static const float LEAST_LOSS = 1 / 16.0F, MOST_LOSS = 15 / 16.0F, WORST_BLOCK_ERROR = 8;

// The settings that keep two textures of one image apart. The image's identity follows them.
typedef struct key_settings {
    uint32_t usage, first_level, premultiply, orient, compress, file_colors, in_gamma;
    uint32_t keep_depth, keep_grey, preview;
    berth_crop crop;
    float alpha_cutoff;
} key_settings;

// Its steps, its costs and its key follow it.
typedef struct texture {
    resource resource;
    list_node supplies;
    source *source; // the first supply's, as of when no load was under way
    cache *cache;   // or NULL
    image_header header;
    berth_image_desc desc;
    berth_compress compress;
    bool delicate;
    uint8_t block_errors[MOST_LEVELS]; // as measured, in whole codes; 0 until then
    uint32_t finest_rung;
    uint32_t key_size; // 0 once it is disowned
    const char *key;
} texture;

static const texture *texture_of(const resource *resource) {
    return CONTAINER_OF(resource, const texture, resource);
}

static berth_image_desc desc_at(const texture *texture, uint32_t rung) {
    berth_image_desc desc = texture->desc;
    desc.first_level += rung_level(&texture->resource, rung);
    if (texture->compress == BERTH_COMPRESS_ALWAYS || rung_is_lossy(&texture->resource, rung))
        desc.format = image_block_format(&texture->header, &desc);
    return desc;
}

const image_header *texture_header(const resource *resource) {
    return &texture_of(resource)->header;
}

berth_shape texture_shape(const resource *resource, uint32_t rung) {
    berth_image_desc desc = desc_at(texture_of(resource), rung);
    return image_shape(&texture_of(resource)->header, &desc);
}

uint32_t texture_rung_at(const resource *resource, uint32_t level) {
    level = MIN(level, rung_level(resource, resource->desc.rungs - 1U));
    uint32_t rung = 0;
    while (level--)
        rung += 1U + rung_is_lossy(resource, rung + 1);
    return MAX(rung, texture_of(resource)->finest_rung);
}

uint32_t texture_rung_within(const resource *resource, uint32_t side) {
    berth_shape shape = texture_shape(resource, 0);
    uint32_t level = 0;
    while (MAX(shape.width, shape.height) >> level > side)
        level++;
    return texture_rung_at(resource, level);
}

// ---- The recipe

static berth_resource_desc describe_texture(const resource *resource, uint32_t rung) {
    berth_shape shape = texture_shape(resource, rung);
    return (berth_resource_desc){BERTH_RESOURCE_TEXTURE, berth_shape_bytes(shape), shape};
}

static void estimate_texture(const engine *engine, const resource *resource, uint32_t rung,
                             estimate *estimate) {
    const texture *texture = texture_of(resource);
    const berth_gpu *gpu = &engine->desc.gpu;
    berth_image_desc desc = desc_at(texture, rung);
    estimate->scratch_bytes = image_scratch_bytes(texture->source, &texture->header, &desc);
    if (cache_suits_picture(texture->cache, &texture->header, &desc))
        estimate->scratch_bytes += CACHE_READING_BYTES;
    estimate->bands = image_band_needs(&texture->header, &desc, gpu->row_alignment,
                                       MAX(gpu->offset_alignment, 16));
}

static producer *open_texture(resource *resource, uint32_t rung, uint64_t *bytes,
                              const cancel_flag *cancel, berth_error *error) {
    (void)bytes, (void)cancel;
    const texture *texture = texture_of(resource);
    berth_image_desc desc = desc_at(texture, rung);
    return cache_open_picture(texture->cache, texture->source, &texture->header, &desc, error);
}

static map *table_of(engine *engine, const char *key, size_t size) {
    return &engine->textures[hash_bytes(key, size) >> 32 & (TEXTURE_TABLES - 1)];
}

void texture_disown(engine *engine, resource *resource) {
    texture *texture = CONTAINER_OF(resource, struct texture, resource);
    if (texture->key_size)
        map_remove(engine->host, table_of(engine, texture->key, texture->key_size), texture->key,
                   texture->key_size);
    texture->key_size = 0;
}

static void release_texture(engine *engine, resource *resource) {
    const texture *texture = texture_of(resource);
    texture_disown(engine, resource);
    source_release(texture->source);
    mem_free(engine->host, texture);
}

// In texels of rung 0.
static float texture_error(const resource *resource, uint32_t rung) {
    const texture *texture = texture_of(resource);
    uint32_t level = rung_level(resource, rung);
    float texel = (float)(UINT64_C(1) << level);
    if (!rung_is_lossy(resource, rung))
        return texel;
    float share = texture->delicate ? 1 : (float)texture->block_errors[level] / WORST_BLOCK_ERROR;
    return texel * (1 + MIN(MAX(share * share, LEAST_LOSS), MOST_LOSS));
}

static bool note_block_error(resource *resource, uint32_t rung, float block_error) {
    float before = texture_error(resource, rung);
    uint8_t *noted =
        &CONTAINER_OF(resource, texture, resource)->block_errors[rung_level(resource, rung)];
    *noted = (uint8_t)MIN(MAX(block_error, (float)*noted), UINT8_MAX);
    return texture_error(resource, rung) != before;
}

// After a failed read, another user's copy gets its turn.
static void follow_supplies(resource *resource, bool read_failed) {
    texture *texture = CONTAINER_OF(resource, struct texture, resource);
    if (resource->load || list_empty(&texture->supplies))
        return;
    if (read_failed)
        list_append(&texture->supplies, texture->supplies.next);
    source *first = source_retain(CONTAINER_OF(texture->supplies.next, supply, node)->source);
    source_release(texture->source);
    texture->source = first;
    resource_rename(resource, source_name(first));
}

static const recipe texture_recipe = {describe_texture,
                                      estimate_texture,
                                      open_texture,
                                      release_texture,
                                      texture_error,
                                      follow_supplies,
                                      .measured = note_block_error};

// ---- Finding

// Settings that change nothing for this image are cleared, so that they do not keep two apart.
static berth_image_desc plain_desc(const engine *engine, const image_header *header,
                                   berth_image_desc desc) {
    desc.target = engine->desc.gpu.target;
    return image_plain_desc(header, desc);
}

// All but its place in memory. One that cannot be compressed is the same whatever is asked.
static void plan_texture(const engine *engine, source *source, const image_header *header,
                         berth_image_desc desc, compression compression, texture *made) {
    *made = (texture){.source = source,
                      .cache = engine->caching.cache,
                      .header = *header,
                      .desc = plain_desc(engine, header, desc),
                      .compress = BERTH_COMPRESS_NEVER,
                      .delicate = compression.nearest || image_is_table(header)};
    berth_compress when = engine_compress(engine, compression.when);
    if (when == BERTH_COMPRESS_ALWAYS && made->delicate)
        when = BERTH_COMPRESS_WHEN_SHORT;
    resource_desc ladder = {&texture_recipe};
    desc = made->desc;
    uint32_t end = MIN(image_start_levels(header, &desc), desc.first_level + MOST_LEVELS);
    for (; desc.first_level < end; desc.first_level++) {
        ladder.rungs++;
        if (when == BERTH_COMPRESS_NEVER || image_block_format(header, &desc) == BERTH_FORMAT_RGBA8)
            continue;
        made->compress = when;
        if (when == BERTH_COMPRESS_WHEN_SHORT)
            ladder.lossy |= UINT64_C(1) << ladder.rungs++;
    }
    resource_init(&made->resource, ladder);
}

// Finds the first rung from `level` on whose peak, with or without its bytes on the GPU, is within
// the limit.
static bool foresee(const engine *engine, const texture *texture, uint32_t level, bool with_cost,
                    texture_forecast *forecast, berth_error *error) {
    if (!image_deliverable(&texture->header, &texture->desc, error))
        return false;
    uint64_t limit = engine->desc.preparation_limit;
    *forecast = (texture_forecast){0};
    uint32_t first = texture_rung_at(&texture->resource, level);
    for (uint32_t rung = first; rung < texture->resource.desc.rungs; rung++) {
        if (rung_is_lossy(&texture->resource, rung))
            continue;
        estimate estimate = estimate_load(engine, &texture->resource, rung);
        uint64_t cost = with_cost ? measure_cost(engine, &estimate.desc) : 0;
        *forecast = (texture_forecast){rung, rung > first, estimate.desc.shape, cost,
                                       estimate_peak(engine, &estimate, cost)};
        if (forecast->peak <= limit)
            return true;
    }
    return fail(error, BERTH_ERROR_CANNOT_FIT,
                "decoding it takes %.1f MiB at any size, over the preparation limit of %.1f MiB",
                (double)forecast->peak / BERTH_MIB, (double)limit / BERTH_MIB);
}

bool texture_foresee(const engine *engine, source *source, const image_header *header,
                     berth_image_desc desc, compression compression, uint32_t level,
                     texture_forecast *forecast, berth_error *error) {
    texture texture;
    plan_texture(engine, source, header, desc, compression, &texture);
    return foresee(engine, &texture, level, true, forecast, error);
}

// One block, with its key written.
static texture *allocate_texture(const engine *engine, const char *identity, const texture *plan) {
    const berth_image_desc *desc = &plan->desc;
    resource_desc ladder = plan->resource.desc;
    key_settings settings = {desc->usage,          desc->first_level, desc->premultiply,
                             desc->orient,         plan->compress,    desc->file_colors,
                             desc->in_gamma,       desc->keep_depth,  desc->keep_grey,
                             plan->header.preview, desc->crop,        desc->alpha_cutoff};
    size_t key_size = sizeof settings + strlen(identity);
    texture *made = mem_alloc(
        engine->host, sizeof *made + ladder.rungs * (sizeof(step) + sizeof(uint64_t)) + key_size);
    if (!made)
        return NULL;
    ladder.name = ladder.file = source_name(plan->source);
    ladder.steps = (step *)(made + 1);
    ladder.costs = (uint64_t *)(ladder.steps + ladder.rungs);
    char *key = memcpy(ladder.costs + ladder.rungs, &settings, sizeof settings);
    memcpy(key + sizeof settings, identity, key_size - sizeof settings);
    *made = *plan;
    made->key_size = (uint32_t)key_size;
    made->key = key;
    resource_init(&made->resource, ladder);
    list_init(&made->supplies);
    return made;
}

resource *texture_find(engine *engine, const char *identity, supply *supply,
                       const image_header *header, berth_image_desc desc, compression compression) {
    texture plan;
    plan_texture(engine, supply->source, header, desc, compression, &plan);
    texture *made = allocate_texture(engine, identity, &plan);
    map_value *entry =
        made ? map_insert_borrowed(engine->host, table_of(engine, made->key, made->key_size),
                                   made->key, made->key_size)
             : NULL;
    if (!entry || entry->pointer)
        mem_free(engine->host, made);
    if (!entry)
        return NULL;
    if (!entry->pointer) {
        entry->pointer = made;
        source_retain(made->source);
        if (source_is_keyed_by_content(made->source))
            made->resource.desc.held_rung =
                (uint8_t)texture_rung_within(&made->resource, COOKED_TAIL_SIDE);
        texture_forecast forecast;
        berth_error error;
        if (!foresee(engine, made, 0, false, &forecast, &error))
            resource_fail(engine, &made->resource, &error);
        else if ((made->finest_rung = forecast.rung))
            log_line(engine->host, BERTH_LOG_WARNING,
                     "%s: it is reduced to %ux%u, to be decoded within the preparation limit",
                     source_name(made->source), forecast.shape.width, forecast.shape.height);
    }
    texture *found = entry->pointer;
    if (plan.delicate && !found->delicate) {
        found->delicate = true;
        bid_outdate(engine, &found->resource);
    }
    list_append(&found->supplies, &supply->node);
    return &found->resource;
}

void texture_withdraw(resource *resource, supply *supply) {
    list_remove(&supply->node);
    follow_supplies(resource, false);
}
