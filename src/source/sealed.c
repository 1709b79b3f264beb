#include "source/sealed.h"

#include "base/alloc.h"
#include "base/arith.h"
#include "source/kind.h"

#include <inttypes.h>
#include <string.h>

enum {
    FIRST_READ_BYTES = 2 << 10, // the whole head of most pictures
    LONGEST_RUN = 256 << 10,
};

// Whole blocks that were found sound.
typedef struct run {
    uint8_t *bytes;
    uint64_t start;
    size_t size, capacity;
} run;

typedef struct payload_source {
    source source;
    run held;
    uint64_t head_bytes;
    uint8_t head[];
} payload_source;

typedef struct payload_reader {
    reader *file; // opened when it is first needed
    run run;      // bytes are checked here, since their destination may not be read back
} payload_reader;

sealed_kind sealed_recognise(const uint8_t *start, size_t size) {
    if (size < SEALED_VERSION_AT || memcmp(start, SEALED_SIGNATURE, SEALED_VERSION_AT) != 0)
        return SEALED_NOTHING;
    return size >= SEALED_SIZE_AT && load_le32(start + SEALED_KIND_AT) == SEALED_PICTURE
               ? SEALED_PICTURE
               : SEALED_MODEL;
}

uint64_t sealed_head_bytes(uint64_t payload_bytes) {
    uint64_t checksums = div_up(payload_bytes, SEALED_BLOCK_BYTES) * sizeof(uint32_t);
    return align_up(SEALED_CHECKSUMS_AT + checksums + sizeof(uint64_t), SEALED_ALIGNMENT);
}

// Makes the run the blocks that cover a range.
static bool fill_run(const payload_source *payload, reader *file, run *run, uint64_t offset,
                     uint64_t size, berth_error *error) {
    uint64_t start = offset - offset % SEALED_BLOCK_BYTES;
    size = MIN(align_up(offset + size, SEALED_BLOCK_BYTES), payload->source.size) - start;
    run->size = 0;
    if (size > run->capacity) {
        mem_free(payload->source.host, run->bytes);
        run->bytes = mem_alloc(payload->source.host, size);
        run->capacity = run->bytes ? (size_t)size : 0;
        if (!run->bytes)
            return fail_memory(error);
    }
    if (!reader_read(file, payload->head_bytes + start, run->bytes, (size_t)size, error))
        return false;
    for (size_t at = 0; at < size; at += SEALED_BLOCK_BYTES) {
        const uint8_t *stated = payload->head + SEALED_CHECKSUMS_AT +
                                (start + at) / SEALED_BLOCK_BYTES * sizeof(uint32_t);
        if ((uint32_t)checksum_of(run->bytes + at, (size_t)MIN(size - at, SEALED_BLOCK_BYTES)) !=
            load_le32(stated))
            return fail(error, BERTH_ERROR_CORRUPT,
                        "damaged: the block at byte %" PRIu64 " fails its checksum",
                        payload->head_bytes + start + at);
    }
    run->start = start;
    run->size = (size_t)size;
    return true;
}

static bool run_has(const run *run, uint64_t offset) {
    return offset - run->start < run->size;
}

// A reader that goes straight on is given more each time, for storage that is slow to answer.
static bool advance(const payload_source *payload, payload_reader *self, uint64_t offset,
                    size_t size, berth_error *error) {
    run *run = &self->run;
    uint64_t ahead = offset == run->start + run->size ? 2 * (uint64_t)run->size : 0;
    return (self->file || (self->file = reader_open(payload->source.parent, error))) &&
           fill_run(payload, self->file, run, offset,
                    MIN(MAX(size, ahead), LONGEST_RUN - offset % SEALED_BLOCK_BYTES), error);
}

static bool read_payload(source *source, void *state, uint64_t offset, void *bytes, size_t size,
                         berth_error *error) {
    const payload_source *payload = (payload_source *)source;
    payload_reader *self = state;
    for (uint8_t *out = bytes; size;) {
        const run *from = run_has(&payload->held, offset) ? &payload->held : &self->run;
        if (!run_has(from, offset) && !advance(payload, self, offset, size, error))
            return false;
        size_t within = (size_t)(offset - from->start), taken = MIN(size, from->size - within);
        memcpy(out, from->bytes + within, taken);
        out += taken;
        offset += taken;
        size -= taken;
    }
    return true;
}

static void close_payload(source *source, void *state) {
    payload_reader *self = state;
    reader_close(self->file);
    mem_free(source->host, self->run.bytes);
}

static void destroy_payload(source *source) {
    mem_free(source->host, ((payload_source *)source)->held.bytes);
}

static const source_kind payload_kind = {sizeof(payload_reader), NULL, read_payload, close_payload,
                                         destroy_payload};

static bool check_start(const uint8_t *start, size_t size, uint64_t file_bytes,
                        berth_error *error) {
    if (!sealed_recognise(start, size))
        return fail(error, BERTH_ERROR_CORRUPT, "it is not a cooked file");
    if (size < SEALED_CHECKSUMS_AT)
        return fail(error, BERTH_ERROR_CORRUPT, "truncated");
    uint32_t version = load_le32(start + SEALED_VERSION_AT);
    if (version > SEALED_VERSION)
        return fail(error, BERTH_ERROR_UNSUPPORTED,
                    "it is cooked in version %u of the format, and this berth reads up to %d",
                    version, SEALED_VERSION);
    uint64_t payload_bytes = load_le64(start + SEALED_SIZE_AT);
    uint64_t stated = sat_add(sealed_head_bytes(payload_bytes), payload_bytes);
    return stated == file_bytes ||
           fail(error, BERTH_ERROR_CORRUPT, "%s: it has %" PRIu64 " bytes, and states %" PRIu64,
                stated > file_bytes ? "truncated" : "damaged", file_bytes, stated);
}

static bool check_head(const payload_source *payload, sealed_kind kind, berth_error *error) {
    size_t covered = (size_t)payload->head_bytes - sizeof(uint64_t);
    if (checksum_of(payload->head, covered) != load_le64(payload->head + covered))
        return fail(error, BERTH_ERROR_CORRUPT, "damaged: its head fails its checksum");
    return load_le32(payload->head + SEALED_KIND_AT) == kind ||
           fail(error, BERTH_ERROR_UNSUPPORTED, "it is not a cooked %s",
                kind == SEALED_PICTURE ? "picture" : "model");
}

static payload_source *read_head(source *file, reader *in, const char *name, sealed_kind kind,
                                 berth_error *error) {
    uint8_t start[FIRST_READ_BYTES];
    size_t size = (size_t)MIN(file->size, sizeof start);
    if (!reader_read(in, 0, start, size, error) || !check_start(start, size, file->size, error))
        return NULL;
    uint64_t payload_bytes = load_le64(start + SEALED_SIZE_AT);
    size_t head_bytes = (size_t)sealed_head_bytes(payload_bytes), known = MIN(size, head_bytes);
    source_desc desc = {&payload_kind, sizeof(payload_source) + head_bytes,
                        payload_bytes, name,
                        file->key,     .parent = file};
    payload_source *payload = (payload_source *)source_create(&desc, error);
    if (!payload)
        return NULL;
    payload->source.reader_bytes += MEM_OVERHEAD + MIN(payload_bytes, LONGEST_RUN);
    payload->head_bytes = head_bytes;
    memcpy(payload->head, start, known);
    if (reader_read(in, known, payload->head + known, head_bytes - known, error) &&
        check_head(payload, kind, error))
        return payload;
    source_release(&payload->source);
    return NULL;
}

source *sealed_open(source *file, sealed_kind kind, fingerprint *print, berth_error *error) {
    if (!fingerprints_supported(error))
        return NULL;
    if (file->kind == &payload_kind) {
        error_set(error, BERTH_ERROR_CORRUPT, "one cooked file holds another");
        return NULL;
    }
    // A zip's own checksum would add nothing but reads.
    source *plain = file->checks_parent ? file->parent : file;
    reader *in = reader_open(plain, error);
    payload_source *payload = in ? read_head(plain, in, file->name, kind, error) : NULL;
    reader_close(in);
    if (payload && print)
        memcpy(print, payload->head + SEALED_FINGERPRINT_AT, sizeof *print);
    return (source *)payload;
}

bool sealed_hold(source *opened, uint64_t offset, uint64_t size, berth_error *error) {
    if (!range_within(offset, size, opened->size))
        return fail(error, BERTH_ERROR_CORRUPT, "truncated");
    payload_source *payload = (payload_source *)opened;
    reader *file = reader_open(opened->parent, error);
    bool held = file && (!size || fill_run(payload, file, &payload->held, offset, size, error));
    reader_close(file);
    return held;
}

uint64_t sealed_open_bytes(const source *file) {
    uint64_t made = sizeof(payload_source) + sealed_head_bytes(file->size) + strlen(file->name) +
                    strlen(file->key) + 2;
    return made + sizeof(payload_reader) + MIN(file->size, LONGEST_RUN) + 4 * MEM_OVERHEAD +
           file->reader_bytes;
}
