// An entry is a file's evidence and then a cooked picture's payload. It holds the levels from the
// finest that has been asked for, and serves every coarser first level too.
#include "cache/pictures.h"

#include "base/arith.h"
#include "cache/inputs.h"
#include "cook/part.h"
#include "source/digest.h"

enum {
    SAMPLE_BYTES = 4096,
    LEAST_PIXELS = 128 * 128, // fewer are decoded as fast as an entry is found
};

// Exact texels of more than this are read from a disk no faster than they are decoded.
#define MOST_EXACT_BYTES (32 * BERTH_MIB)

bool cache_suits_picture(const cache *cache, const image_header *header,
                         const berth_image_desc *desc) {
    if (!cache || !image_is_worked_out(header, desc) ||
        (uint64_t)header->width * header->height < LEAST_PIXELS)
        return false;
    uint64_t bytes = berth_shape_bytes(image_shape(header, desc));
    return bytes <= MIN(MAX(MOST_EXACT_BYTES, (uint64_t)header->width * header->height * 2),
                        cache_largest_entry(cache));
}

// A sample of the file only finds the entry. Its evidence says whether it is this file's.
static bool make_key(source *source, const image_header *header, berth_image_desc desc,
                     fingerprint *key) {
    uint64_t sample;
    if (!source_digest(source, SAMPLE_BYTES, &sample, NULL))
        return false;
    fingerprint content = {{0}};
    fingerprint_add_number(&content, sample);
    if (!desc.target.single_level)
        desc.first_level = 0;
    *key = picture_fingerprint(&content, header, &desc);
    return true;
}

// ---- Reading

typedef struct cached_producer {
    producer base;
    producer *levels;
    cache *cache;
    fingerprint key;
} cached_producer;

static step_result step_cached(producer *base, band *band, berth_error *error) {
    cached_producer *self = (cached_producer *)base;
    step_result result = self->levels->step(self->levels, band, error);
    if (result == STEP_FAILED && error->code != BERTH_ERROR_MEMORY) {
        cache_distrust(self->cache, &self->key);
        error->code = BERTH_ERROR_IO;
    }
    return result;
}

static void destroy_cached(producer *base) {
    cached_producer *self = (cached_producer *)base;
    self->levels->destroy(self->levels);
    mem_free(self->cache->host, self);
}

static bool same_shape(berth_shape a, berth_shape b) {
    return a.format == b.format && a.width == b.width && a.height == b.height &&
           a.depth == b.depth && a.layers == b.layers && a.levels == b.levels && a.cube == b.cube &&
           a.srgb == b.srgb;
}

// NULL unless the levels hold the wanted shape, in rows no longer than the source's bands.
static producer *open_levels(source *levels, const image_header *header,
                             const berth_image_desc *wanted) {
    image_header stored;
    berth_error ignored;
    if (!image_probe(levels, &stored, &ignored))
        return NULL;
    berth_shape shape = image_shape(header, wanted);
    berth_image_desc desc = {wanted->usage};
    desc.first_level = (uint32_t)sat_sub(image_start_levels(&stored, &desc), shape.levels);
    bool serves = same_shape(image_shape(&stored, &desc), shape) &&
                  image_band_needs(&stored, &desc, 1, 16).least <=
                      image_band_needs(header, wanted, 1, 16).least;
    return serves ? image_open(levels, &stored, &desc, &ignored) : NULL;
}

static producer *open_entry(cache *cache, source *file, const image_header *header,
                            const berth_image_desc *desc, const fingerprint *key) {
    source *entry = cache_find(cache, key, source_name(file));
    reader *reader = entry ? reader_open(entry, NULL) : NULL;
    evidence kept;
    bool fresh = reader && reader_read(reader, 0, &kept, sizeof kept, NULL);
    reader_close(reader);
    source *levels = fresh && evidence_holds(&kept, file)
                         ? source_slice(entry, sizeof kept, source_size(entry) - sizeof kept,
                                        source_name(file), NULL)
                         : NULL;
    producer *opened = levels ? open_levels(levels, header, desc) : NULL;
    source_release(levels);
    source_release(entry);
    cached_producer *self = opened ? mem_alloc(cache->host, sizeof *self) : NULL;
    if (self)
        *self = (cached_producer){
            {step_cached, destroy_cached, opened->block_error}, opened, cache, *key};
    else if (opened)
        opened->destroy(opened);
    return (producer *)self;
}

// ---- Writing

// The file is read before and after the picture is made, so that both are of the same bytes.
typedef enum picture_stage {
    PICTURE_READING,
    PICTURE_MAKING,
    PICTURE_READING_AGAIN,
} picture_stage;

typedef struct picture_deposit {
    deposit base;
    image_header header;
    part part;
    picture_stage stage;
    fingerprinting reading;
    evidence evidence;
    part_work *work;
} picture_deposit;

static step_result make_picture(deposit *base, berth_error *error) {
    picture_deposit *self = (picture_deposit *)base;
    source *file = self->part.image.source;
    if (self->stage == PICTURE_MAKING) {
        step_result result = part_step(&self->part, self->work, error);
        self->stage = result == STEP_DONE ? PICTURE_READING_AGAIN : self->stage;
        // A file with a flaw is left to warn of it each time.
        return result == STEP_FAILED || self->work->producer->flaw ? STEP_FAILED : STEP_PAUSED;
    }
    bool done;
    self->reading.source = file;
    if (!fingerprinting_step(&self->reading, &done, error))
        return STEP_FAILED;
    if (!done)
        return STEP_PAUSED;
    evidence read = {source_stamp(file), self->reading.print};
    fingerprinting_close(&self->reading);
    self->reading = (fingerprinting){0};
    if (self->stage == PICTURE_READING) {
        self->evidence = read;
        self->stage = PICTURE_MAKING;
        return mem_table(base->cache->host, self->work, 1) ? STEP_PAUSED : STEP_FAILED;
    }
    spans_add(&base->payload, (span){.bytes = &self->evidence, .size = sizeof self->evidence});
    spans_add(&base->payload, (span){&self->part.record, .size = self->part.record.size});
    return fingerprints_equal(&read.content, &self->evidence.content) ? STEP_DONE : STEP_FAILED;
}

static void close_picture(deposit *base) {
    picture_deposit *self = (picture_deposit *)base;
    fingerprinting_close(&self->reading);
    if (self->work)
        part_work_close(&self->part, self->work);
    mem_free(base->cache->host, self->work);
    store_drop(&self->part.record);
}

static void release_picture(deposit *base) {
    part_close(&((picture_deposit *)base)->part);
}

static void queue_picture(cache *cache, source *file, const image_header *header,
                          const berth_image_desc *desc, const fingerprint *key) {
    static const deposit_kind kind = {make_picture, close_picture, release_picture};
    picture_deposit *self = mem_alloc(cache->host, sizeof *self);
    if (!self)
        return;
    *self = (picture_deposit){{&kind, cache, *key},
                              *header,
                              {PART_PICTURE, .image = {source_retain(file), &self->header, *desc},
                               .record.store = &cache->store}};
    self->base.scratch_bytes = part_scratch_bytes(&self->part) + FINGERPRINT_PIECE_BYTES;
    self->base.worth = berth_shape_bytes(image_shape(header, desc));
    cache_queue(&self->base);
}

producer *cache_open_picture(cache *cache, source *source, const image_header *header,
                             const berth_image_desc *desc, berth_error *error) {
    fingerprint key;
    if (!cache_suits_picture(cache, header, desc) || !make_key(source, header, *desc, &key))
        return image_open(source, header, desc, error);
    producer *cached = open_entry(cache, source, header, desc, &key);
    if (cached) {
        cache->hits++;
        return cached;
    }
    queue_picture(cache, source, header, desc, &key);
    return image_open(source, header, desc, error);
}
