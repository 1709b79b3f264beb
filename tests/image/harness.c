#include "harness.h"

#include "base/alloc.h"
#include "base/arith.h"
#include "source/files.h"
#include "support/heap.h"

#include <stdlib.h>
#include <string.h>

uint32_t level_width(const chain *chain, uint32_t level) {
    return berth_shape_from_level(chain->shape, level).width;
}

uint32_t level_height(const chain *chain, uint32_t level) {
    return berth_shape_from_level(chain->shape, level).height;
}

size_t level_bytes(const chain *chain, uint32_t level) {
    berth_shape shape = berth_shape_from_level(chain->shape, level);
    shape.levels = 1;
    return berth_shape_bytes(shape);
}

typedef struct receiver {
    chain *chain;
    band band;
    uint8_t *seen[32]; // a flag for each block
    uint64_t received;
} receiver;

static void receive(receiver *to, const berth_region *region) {
    const chain *chain = to->chain;
    const berth_format_info *format = berth_format_describe(chain->shape.format);
    require(region->level < chain->shape.levels);
    berth_shape level = berth_shape_from_level(chain->shape, region->level);
    size_t offset = (size_t)((const uint8_t *)region->data - to->band.bytes);
    require(offset % to->band.offset_alignment == 0 && offset + region->size <= to->band.capacity);
    require(region->row_pitch % to->band.row_alignment == 0);
    require(region->x + region->width <= level.width && region->y + region->height <= level.height);
    require(region->layer < level.layers * level.depth && region->y % format->block_height == 0);
    require(region->x % format->block_width == 0);
    require(region->width % format->block_width == 0 || region->x + region->width == level.width);
    require(region->height % format->block_height == 0 ||
            region->y + region->height == level.height);

    size_t across = div_up(level.width, format->block_width);
    size_t down = div_up(level.height, format->block_height);
    size_t blocks = div_up(region->width, format->block_width);
    for (size_t y = 0; y < div_up(region->height, format->block_height); y++) {
        size_t at = (region->layer * down + region->y / format->block_height + y) * across +
                    region->x / format->block_width;
        require(!memchr(to->seen[region->level] + at, 1, blocks));
        memset(to->seen[region->level] + at, 1, blocks);
        memcpy(chain->levels[region->level] + at * format->block_bytes,
               (const uint8_t *)region->data + y * region->row_pitch, blocks * format->block_bytes);
        to->received += blocks * format->block_bytes;
    }
}

static bool run_steps(producer *producer, receiver *to, berth_error *error) {
    step_result result = STEP_PAUSED;
    while (result != STEP_DONE && result != STEP_FAILED) {
        result = producer->step(producer, &to->band, error);
        to->chain->steps++;
        if (result != STEP_FILLED && result != STEP_DONE)
            continue;
        for (uint32_t i = 0; i < to->band.region_count; i++)
            receive(to, &to->band.regions[i]);
        to->chain->bands++;
        to->chain->regions += to->band.region_count;
        to->band.used = to->band.region_count = 0;
    }
    return result == STEP_DONE;
}

static bool produce(source *source, const decode_options *options, watched_allocator *watched,
                    chain *chain, berth_error *error) {
    const berth_image_desc *desc = &options->desc;
    receiver to = {chain,
                   {.row_alignment = OR_DEFAULT(options->row_alignment, 1),
                    .offset_alignment = OR_DEFAULT(options->offset_alignment, 16)}};
    band_needs needs =
        image_band_needs(&chain->header, desc, to.band.row_alignment, to.band.offset_alignment);
    require(needs.least <= needs.whole);
    to.band.capacity =
        MAX(needs.least, MIN(needs.whole, OR_DEFAULT(options->band_bytes, 512 << 10)));
    to.band.bytes = malloc(to.band.capacity);
    chain->shape = image_shape(&chain->header, desc);
    chain->estimate = image_scratch_bytes(source, &chain->header, desc);
    for (uint32_t level = 0; level < chain->shape.levels; level++) {
        size_t size = level_bytes(chain, level);
        chain->levels[level] = malloc(size);
        to.seen[level] = calloc(size / berth_format_describe(chain->shape.format)->block_bytes, 1);
    }

    size_t held = watched->live_bytes;
    watched->peak_bytes = held;
    heap_watch();
    producer *producer = image_open(source, &chain->header, desc, error);
    bool done = producer && run_steps(producer, &to, error);
    if (producer) {
        chain->block_error = producer->block_error;
        chain->flaw = producer->flaw;
        producer->destroy(producer);
    }
    // The watched allocator adds a little to each block that it takes from malloc.
    chain->peak = MAX(watched->peak_bytes - held, sat_sub(heap_peak_growth(), 1024));
    if (done && chain->peak > chain->estimate)
        fail_msg("held %llu bytes, with an estimate of %llu", (unsigned long long)chain->peak,
                 (unsigned long long)chain->estimate);
    require(!done || to.received == berth_shape_bytes(chain->shape));
    for (uint32_t level = 0; level < chain->shape.levels; level++)
        free(to.seen[level]);
    free(to.band.bytes);
    return done;
}

static source *source_of(const berth_host *host, encoded file) {
    uint8_t *copy = mem_alloc(host, file.size);
    require(copy);
    source *source =
        source_adopt(host, memcpy(copy, file.bytes, file.size), file.size, "fixture", NULL);
    require(source);
    return source;
}

static void *open_fixture(void *user, const char *path, uint64_t *size) {
    (void)path;
    *size = ((const encoded *)user)->size;
    return user;
}

static bool read_fixture(void *user, void *file, uint64_t offset, void *bytes, size_t size) {
    (void)user;
    return memcpy(bytes, ((const encoded *)file)->bytes + offset, size) != NULL;
}

static void close_fixture(void *user, void *file) {
    (void)user, (void)file;
}

bool try_decode(encoded file, const decode_options *options, chain *chain, berth_error *error) {
    watched_allocator watched = {0};
    berth_host host = host_resolve(&(berth_host){.allocator = watched_host(&watched).allocator,
                                                 .limits = options->limits,
                                                 options->decoder,
                                                 options->decoder != NULL});
    berth_files *files = berth_files_create(&(berth_files_desc){host}, NULL);
    berth_mount_desc mount = {.file_system = {open_fixture, read_fixture, close_fixture},
                              .user = &file};
    require(files && berth_files_mount(files, &mount, NULL).id);
    // Decoders read a file in memory in place, and make a copy of any other if they need it whole.
    source *source = file.size % 4 ? files_find(files, "fixture", NULL) : source_of(&host, file);
    require(source);
    *chain = (struct chain){0};
    bool done = image_probe(source, &chain->header, error);
    if (done && options->preview)
        done = image_probe_preview(source, &chain->header);
    done = done && produce(source, options, &watched, chain, error);
    source_release(source);
    berth_files_destroy(files);
    assert_int_equal(watched.live_bytes, 0);
    if (!done)
        chain_free(chain);
    return done;
}

chain decode(encoded file, decode_options options) {
    chain chain;
    berth_error error;
    require_ok(try_decode(file, &options, &chain, &error), error);
    return chain;
}

void assert_refused(encoded file, decode_options options, berth_code code, const char *text) {
    chain chain;
    berth_error error;
    require(!try_decode(file, &options, &chain, &error));
    assert_error(&error, code, text);
    assert_error(&error, code, "fixture: ");
}

image_header probe(encoded file) {
    berth_host host = host_resolve(NULL);
    source *source = source_of(&host, file);
    image_header header;
    berth_error error;
    require_ok(image_probe(source, &header, &error), error);
    source_release(source);
    return header;
}

void chain_free(chain *chain) {
    for (size_t level = 0; level < COUNT_OF(chain->levels); level++) {
        free(chain->levels[level]);
        chain->levels[level] = NULL;
    }
}

void assert_chains_equal(const chain *a, const chain *b) {
    assert_int_equal(a->shape.levels, b->shape.levels);
    for (uint32_t level = 0; level < a->shape.levels; level++) {
        assert_int_equal(level_bytes(a, level), level_bytes(b, level));
        if (memcmp(a->levels[level], b->levels[level], level_bytes(a, level)) != 0)
            fail_msg("level %u differs", level);
    }
}
