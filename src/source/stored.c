// A stored zip entry, whose checksum is worked out as it is read, in any order.
//
// The first read to touch a block sums all of it. Once every block has a sum, they are combined.
#include "source/kind.h"

#include "base/alloc.h"
#include "base/arith.h"
#include "os/thread.h"
#include "source/inflate.h"

#include <string.h>
#include <zlib.h>

enum {
    BLOCK_BYTES = 32 << 10,
    LONGEST_GAP = 2 // in blocks, that are read only for the checksum
};

typedef struct block_sum {
    uint32_t crc;
    atomic_bool known;
} block_sum;

typedef struct stored_source {
    source source;
    uint32_t crc;
    size_t block_count;
    os_mutex lock; // over the rest, though `known` may be read without it
    size_t unknown_count;
    bool damaged;
    block_sum sums[];
} stored_source;

typedef struct stored_reader {
    reader *input;
    uint8_t *block; // bytes are summed here, since their destination may not be read back
    size_t verified_blocks;
} stored_reader;

static size_t block_bytes(const source *entry, size_t block) {
    return (size_t)MIN(entry->size - (uint64_t)block * BLOCK_BYTES, BLOCK_BYTES);
}

static bool open_stored(source *source, void *state, berth_error *error) {
    return (((stored_reader *)state)->input = reader_open(source->parent, error));
}

static void close_stored(source *source, void *state) {
    stored_reader *work = state;
    reader_close(work->input);
    mem_free(source->host, work->block);
}

static bool check_sound(stored_source *entry, berth_error *error) {
    os_mutex_lock(&entry->lock);
    bool damaged = entry->damaged;
    os_mutex_unlock(&entry->lock);
    return !damaged || fail_entry_checksum(error);
}

static uint32_t combine_sums(const stored_source *entry) {
    uLong crc = 0;
    for (size_t i = 0; i < entry->block_count; i++)
        crc = crc32_combine(crc, entry->sums[i].crc, (z_off_t)block_bytes(&entry->source, i));
    return (uint32_t)crc;
}

// Returns the block's bytes, which last until the reader's next block.
static const uint8_t *sum_block(stored_source *entry, stored_reader *work, size_t block,
                                berth_error *error) {
    const source *source = &entry->source;
    uint64_t offset = (uint64_t)block * BLOCK_BYTES;
    size_t size = block_bytes(source, block);
    if (!source->memory) {
        if (!work->block && !(work->block = mem_alloc(source->host, block_bytes(source, 0))))
            return (void)fail_memory(error), NULL;
        if (!reader_read(work->input, offset, work->block, size, error))
            return NULL;
    }
    const uint8_t *bytes = source->memory ? source->memory + offset : work->block;
    uint32_t crc = crc32_update(0, bytes, size);

    os_mutex_lock(&entry->lock);
    if (!entry->sums[block].known) {
        entry->sums[block].crc = crc;
        entry->sums[block].known = true;
        if (!--entry->unknown_count)
            entry->damaged = combine_sums(entry) != entry->crc;
    }
    os_mutex_unlock(&entry->lock);
    return bytes;
}

static bool sum_blocks(stored_source *entry, stored_reader *work, size_t first, size_t end,
                       berth_error *error) {
    for (size_t block = first; block < end; block++)
        if (!entry->sums[block].known && !sum_block(entry, work, block, error))
            return false;
    return true;
}

// Padding and data that nothing uses must not keep the rest from being checked. So a short run of
// unread blocks beside the ones just read is summed too, if it ends at a summed one or at an end.
static bool close_gaps(stored_source *entry, stored_reader *work, size_t first, size_t end,
                       berth_error *error) {
    size_t before = first, after = end;
    while (before && !entry->sums[before - 1].known && first - before <= LONGEST_GAP)
        before--;
    while (after < entry->block_count && !entry->sums[after].known && after - end <= LONGEST_GAP)
        after++;
    return (first - before > LONGEST_GAP || sum_blocks(entry, work, before, first, error)) &&
           (after - end > LONGEST_GAP || sum_blocks(entry, work, end, after, error));
}

static bool read_stored(source *source, void *state, uint64_t offset, void *bytes, size_t size,
                        berth_error *error) {
    stored_source *entry = (stored_source *)source;
    stored_reader *work = state;
    uint64_t end = offset + size;
    size_t first_block = (size_t)(offset / BLOCK_BYTES);
    size_t end_block = (size_t)div_up(end, BLOCK_BYTES);
    for (size_t block = first_block, next; block < end_block; block = next) {
        bool known = entry->sums[block].known;
        for (next = block + 1; known && next < end_block && entry->sums[next].known;)
            next++;
        uint64_t from = MAX(offset, (uint64_t)block * BLOCK_BYTES);
        size_t taken = (size_t)(MIN(end, (uint64_t)next * BLOCK_BYTES) - from);
        uint8_t *out = (uint8_t *)bytes + (from - offset);
        const uint8_t *summed = known ? NULL : sum_block(entry, work, block, error);
        if (summed)
            memcpy(out, summed + from % BLOCK_BYTES, taken);
        else if (!known || !reader_read(work->input, from, out, taken, error))
            return false;
    }
    return close_gaps(entry, work, first_block, end_block, error) && check_sound(entry, error);
}

static bool verify_stored(source *source, void *state, bool *done, berth_error *error) {
    stored_source *entry = (stored_source *)source;
    stored_reader *work = state;
    size_t first = work->verified_blocks;
    while (first < entry->block_count && entry->sums[first].known)
        first++;
    work->verified_blocks = MIN(first + VERIFIED_AT_ONCE / BLOCK_BYTES, entry->block_count);
    *done = work->verified_blocks == entry->block_count;
    return sum_blocks(entry, work, first, work->verified_blocks, error) &&
           check_sound(entry, error);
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
    size_t block_count = (size_t)div_up(desc.size, BLOCK_BYTES);
    desc.kind = &stored_kind;
    desc.struct_bytes = sizeof(stored_source) + block_count * sizeof(block_sum);
    desc.key = bytes->key;
    desc.parent = bytes;
    stored_source *entry = (stored_source *)source_create(&desc, error);
    if (entry) {
        entry->source.memory = bytes->memory;
        entry->source.reader_bytes += bytes->memory ? 0 : MEM_OVERHEAD + block_bytes(bytes, 0);
        entry->source.checks_parent = true;
        entry->crc = crc;
        entry->block_count = entry->unknown_count = block_count;
        os_mutex_init(&entry->lock);
    }
    source_release(bytes);
    return entry ? &entry->source : NULL;
}
