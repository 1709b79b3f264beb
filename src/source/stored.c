// A stored zip entry, whose checksum is worked out as it is read.
//
// Its readers share one running checksum of the entry's start. A read that begins within it, or a
// little past it, carries it on. Any other read goes unchecked.
#include "source/kind.h"

#include "base/alloc.h"
#include "base/arith.h"
#include "os/thread.h"
#include "source/inflate.h"

#include <string.h>

enum {
    PIECE_BYTES = 32 << 10,
    LONGEST_GAP = 64 << 10 // that is read only for the checksum: before a read, or up to the end
};

typedef struct running_sum {
    uint64_t end;
    uint32_t crc;
} running_sum;

typedef struct stored_source {
    source source;
    uint32_t crc;
    os_mutex lock;
    running_sum sum;
} stored_source;

typedef struct stored_reader {
    reader *input;
    uint8_t *piece; // bytes are summed here, since their destination may not be read back
} stored_reader;

typedef struct wanted_range {
    uint64_t start, end;
    uint8_t *bytes;
} wanted_range;

static size_t piece_bytes(const source *entry) {
    return (size_t)MIN(entry->size, PIECE_BYTES);
}

static bool open_stored(source *source, void *state, berth_error *error) {
    return (((stored_reader *)state)->input = reader_open(source->parent, error));
}

static void close_stored(source *source, void *state) {
    stored_reader *work = state;
    reader_close(work->input);
    mem_free(source->host, work->piece);
}

// Gives the entry the longer of its sum and `*sum`, and returns that. False once it is known wrong.
static bool share_sum(stored_source *entry, running_sum *sum, berth_error *error) {
    os_mutex_lock(&entry->lock);
    if (sum->end > entry->sum.end)
        entry->sum = *sum;
    *sum = entry->sum;
    os_mutex_unlock(&entry->lock);
    return sum->end < entry->source.size || sum->crc == entry->crc || fail_entry_checksum(error);
}

static const uint8_t *read_piece(const source *entry, stored_reader *work, uint64_t offset,
                                 size_t size, berth_error *error) {
    if (entry->memory)
        return entry->memory + offset;
    if (!work->piece && !(work->piece = mem_alloc(entry->host, piece_bytes(entry))))
        return (void)fail_memory(error), NULL;
    return reader_read(work->input, offset, work->piece, size, error) ? work->piece : NULL;
}

// Carries the sum on to `end`, and copies out what it passes of `wanted`.
static bool sum_up_to(stored_source *entry, stored_reader *work, running_sum sum, uint64_t end,
                      wanted_range wanted, berth_error *error) {
    while (sum.end < end) {
        size_t size = (size_t)MIN(end - sum.end, PIECE_BYTES);
        const uint8_t *piece = read_piece(&entry->source, work, sum.end, size, error);
        if (!piece)
            return false;
        uint64_t from = MAX(sum.end, wanted.start), to = MIN(sum.end + size, wanted.end);
        if (from < to)
            memcpy(wanted.bytes + (from - wanted.start), piece + (from - sum.end),
                   (size_t)(to - from));
        sum = (running_sum){sum.end + size, crc32_update(sum.crc, piece, size)};
    }
    return share_sum(entry, &sum, error);
}

static bool read_stored(source *source, void *state, uint64_t offset, void *bytes, size_t size,
                        berth_error *error) {
    stored_source *entry = (stored_source *)source;
    stored_reader *work = state;
    running_sum sum = {0};
    if (!share_sum(entry, &sum, error))
        return false;
    uint64_t end = offset + size;
    if (end <= sum.end || sat_sub(offset, sum.end) > LONGEST_GAP)
        return reader_read(work->input, offset, bytes, size, error);
    return reader_read(work->input, offset, bytes, (size_t)sat_sub(sum.end, offset), error) &&
           sum_up_to(entry, work, sum, source->size - end <= LONGEST_GAP ? source->size : end,
                     (wanted_range){offset, end, bytes}, error);
}

static bool verify_stored(source *source, void *state, bool *done, berth_error *error) {
    stored_source *entry = (stored_source *)source;
    running_sum sum = {0};
    if (!share_sum(entry, &sum, error))
        return false;
    uint64_t end = MIN(sum.end + VERIFIED_AT_ONCE, source->size);
    *done = end == source->size;
    return sum_up_to(entry, state, sum, end, (wanted_range){0}, error);
}

static void destroy_stored(source *source) {
    os_mutex_destroy(&((stored_source *)source)->lock);
}

static const source_kind stored_kind = {sizeof(stored_reader), open_stored,    read_stored,
                                        close_stored,          destroy_stored, verify_stored};

source *source_create_stored(source_desc desc, source *pack, uint64_t offset, uint32_t crc,
                             berth_error *error) {
    // In a zip within a zip one checksum is enough, and nesting then adds no cost.
    source *bytes = source_slice(pack->kind == &stored_kind ? pack->parent : pack, offset,
                                 desc.size, "", error);
    if (!bytes)
        return NULL;
    desc.kind = &stored_kind;
    desc.struct_bytes = sizeof(stored_source);
    desc.key = bytes->key;
    desc.parent = bytes;
    stored_source *entry = (stored_source *)source_create(&desc, error);
    if (entry) {
        entry->source.memory = bytes->memory;
        entry->source.reader_bytes += bytes->memory ? 0 : MEM_OVERHEAD + piece_bytes(bytes);
        entry->crc = crc;
        os_mutex_init(&entry->lock);
    }
    source_release(bytes);
    return entry ? &entry->source : NULL;
}
