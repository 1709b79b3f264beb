// A deflated zip entry, inflated as it is read.
//
// Deflate cannot seek. So that a model's meshes do not each inflate all that comes before them, a
// reader that skips ahead leaves checkpoints in the source, from which later ones start. Once
// readers have skipped over the same bytes again and again, what they inflate is also mirrored.
#include "source/kind.h"

#include "base/alloc.h"
#include "base/arith.h"
#include "os/thread.h"
#include "source/inflate.h"
#include "source/mirror.h"

#include <inttypes.h>
#include <string.h>

enum {
    INPUT_BYTES = 32 << 10,
    WINDOW_BYTES = MIRROR_UNIT,
    LONGEST_TAIL = 4 << 10, // joins the last window, so that unread padding does not skip the check
    BUFFER_BYTES = WINDOW_BYTES + LONGEST_TAIL + INPUT_BYTES,
    MOST_CHECKPOINTS = 64,
    LEAST_SPACING = 16 * WINDOW_BYTES,
    MIRRORED_AFTER = 128, // windows that are skipped over, and not for the first time
    BEST_RATIO = 1032,    // that deflate can reach
    MOST_LAYERS = 4       // each multiplies the cost of reading backwards
};

#define RATIO_APPLIES_ABOVE (16 * BERTH_MIB)

typedef struct inflate_point {
    inflater *inflater;
    uint64_t consumed, produced;
    uint32_t crc;
} inflate_point;

typedef struct inflated_source {
    source source;
    uint32_t crc;
    atomic_bool damaged; // a reader has found the checksum wrong
    uint64_t spacing;    // a multiple of the window
    _Atomic(mirror *) mirror;
    os_mutex lock;                    // over the rest
    uint64_t furthest, skipped_again; // in bytes, and in windows
    size_t checkpoint_count;
    inflate_point checkpoints[]; // the one at index i has produced (i + 1) * spacing bytes
} inflated_source;

typedef struct inflating {
    reader *input;
    inflate_point at;
    bool broken;      // by a failure, so `at` cannot be trusted
    size_t in_window; // the last bytes produced
    const uint8_t *unused;
    size_t unused_size;
    uint8_t *buffers; // the window, then the input
} inflating;

static void close_inflated(source *source, void *state) {
    inflating *work = state;
    reader_close(work->input);
    inflater_destroy(work->at.inflater);
    mem_free(source->host, work->buffers);
}

static bool open_inflated(source *source, void *state, berth_error *error) {
    inflating *work = state;
    if (!(work->input = reader_open(source->parent, error)))
        return false;
    if ((work->buffers = mem_alloc(source->host, BUFFER_BYTES)))
        return true;
    close_inflated(source, state);
    return fail_memory(error);
}

// Moves to the best place from which to reach `offset`, unless the reader is there.
static bool start_before(inflated_source *entry, inflating *work, uint64_t offset,
                         berth_error *error) {
    os_mutex_lock(&entry->lock);
    size_t passed = (size_t)MIN(offset / entry->spacing, entry->checkpoint_count);
    while (passed && !entry->checkpoints[passed - 1].inflater)
        passed--;
    inflate_point best = passed ? entry->checkpoints[passed - 1] : (inflate_point){0};
    os_mutex_unlock(&entry->lock);
    if (work->at.inflater && !work->broken && work->at.produced <= offset &&
        work->at.produced >= best.produced)
        return true;

    inflater_destroy(work->at.inflater);
    work->at = best;
    work->at.inflater =
        passed ? inflater_copy(best.inflater) : inflater_create(entry->source.host, false);
    work->broken = false;
    work->in_window = work->unused_size = 0;
    return work->at.inflater || fail_memory(error);
}

// Without memory for it, the checkpoint is simply left out.
static void leave_checkpoint(inflated_source *entry, const inflate_point *at) {
    uint64_t passed = at->produced / entry->spacing;
    if (at->produced % entry->spacing || !passed || passed > entry->checkpoint_count)
        return;
    os_mutex_lock(&entry->lock);
    inflate_point *checkpoint = &entry->checkpoints[passed - 1];
    if (!checkpoint->inflater) {
        *checkpoint = *at;
        checkpoint->inflater = inflater_copy(at->inflater);
    }
    os_mutex_unlock(&entry->lock);
}

static void count_skip(inflated_source *entry, uint64_t from) {
    os_mutex_lock(&entry->lock);
    bool due = from < entry->furthest && ++entry->skipped_again == MIRRORED_AFTER;
    entry->furthest = MAX(entry->furthest, from);
    os_mutex_unlock(&entry->lock);
    if (due)
        entry->mirror = mirror_create(entry->source.host, entry->source.size);
}

static bool fill_window(inflated_source *entry, inflating *work, berth_error *error) {
    inflate_point *at = &work->at;
    uint64_t left = entry->source.size - at->produced;
    size_t wanted = left <= WINDOW_BYTES + LONGEST_TAIL ? (size_t)left : WINDOW_BYTES;
    inflate_io io = {work->unused, work->unused_size, work->buffers, wanted};
    while (io.out_size) {
        if (!io.in_size) {
            uint8_t *input = work->buffers + BUFFER_BYTES - INPUT_BYTES;
            io.in = input;
            io.in_size = (size_t)MIN(entry->source.parent->size - at->consumed, INPUT_BYTES);
            if (!reader_read(work->input, at->consumed, input, io.in_size, error))
                return false;
        }
        size_t offered = io.in_size, room = io.out_size;
        if (!inflater_advance(at->inflater, &io, error))
            return false;
        at->consumed += offered - io.in_size;
        if (io.out_size && (io.finished || (io.in_size == offered && io.out_size == room)))
            return fail(error, BERTH_ERROR_CORRUPT, "truncated: the deflated entry ends early");
    }
    work->unused = io.in;
    work->unused_size = io.in_size;
    at->produced += wanted;
    at->crc = crc32_update(at->crc, work->buffers, wanted);
    if (at->produced == entry->source.size && at->crc != entry->crc) {
        entry->damaged = true;
        return fail_entry_checksum(error);
    }
    work->in_window = wanted;
    mirror *mirror = entry->mirror;
    if (mirror)
        mirror_add(mirror, at->produced - wanted, work->buffers, wanted);
    return true;
}

static bool advance_to(inflated_source *entry, inflating *work, uint64_t offset,
                       berth_error *error) {
    if (!start_before(entry, work, offset, error))
        return false;
    while (work->at.produced <= offset) {
        if (offset - work->at.produced >= WINDOW_BYTES) {
            leave_checkpoint(entry, &work->at);
            count_skip(entry, work->at.produced);
        }
        work->in_window = 0;
        work->broken = !fill_window(entry, work, error);
        if (work->broken)
            return false;
    }
    return true;
}

static bool window_holds(const inflating *work, uint64_t offset) {
    return offset < work->at.produced && work->at.produced - offset <= work->in_window;
}

// A mirror is filled from one checkpoint to the next, so that no reader need come this way again.
// What lies beyond the bytes that are wanted may be damaged; that is for its own reader to find.
static size_t read_mirrored(inflated_source *entry, inflating *work, uint64_t offset, void *bytes,
                            size_t size) {
    const mirror *mirror = entry->mirror;
    size_t taken = mirror ? mirror_read(mirror, offset, bytes, size) : 0;
    if (taken || !mirror || !mirror_is_growing(mirror))
        return taken;
    uint64_t end = MIN((offset / entry->spacing + 1) * entry->spacing, entry->source.size);
    if (advance_to(entry, work, offset, NULL) &&
        (work->at.produced >= end || advance_to(entry, work, end - 1, NULL)))
        leave_checkpoint(entry, &work->at);
    return mirror_read(mirror, offset, bytes, size);
}

static bool read_inflated(source *source, void *state, uint64_t offset, void *bytes, size_t size,
                          berth_error *error) {
    inflated_source *entry = (inflated_source *)source;
    inflating *work = state;
    for (uint8_t *out = bytes; size && !entry->damaged;) {
        size_t taken =
            window_holds(work, offset) ? 0 : read_mirrored(entry, work, offset, out, size);
        if (!taken) {
            if (!window_holds(work, offset) && !advance_to(entry, work, offset, error))
                return false;
            size_t ahead = (size_t)(work->at.produced - offset);
            taken = MIN(size, ahead);
            memcpy(out, work->buffers + work->in_window - ahead, taken);
        }
        out += taken;
        offset += taken;
        size -= taken;
    }
    return !entry->damaged || fail_entry_checksum(error);
}

static bool verify_inflated(source *source, void *state, bool *done, berth_error *error) {
    inflated_source *entry = (inflated_source *)source;
    inflating *work = state;
    uint64_t last = MIN(work->at.produced + VERIFIED_AT_ONCE, source->size) - 1;
    *done = last == source->size - 1;
    return (window_holds(work, last) || advance_to(entry, work, last, error)) &&
           (!entry->damaged || fail_entry_checksum(error));
}

static void destroy_inflated(source *source) {
    inflated_source *entry = (inflated_source *)source;
    for (size_t i = 0; i < entry->checkpoint_count; i++)
        inflater_destroy(entry->checkpoints[i].inflater);
    mirror_destroy(entry->mirror);
    os_mutex_destroy(&entry->lock);
}

static reader *input_of(void *state) {
    return ((inflating *)state)->input;
}

static const source_kind inflated_kind = {sizeof(inflating), open_inflated,    read_inflated,
                                          close_inflated,    destroy_inflated, verify_inflated,
                                          .input = input_of};

static bool check_limits(uint64_t size, const source *deflated, berth_error *error) {
    uint32_t most_ratio = deflated->host->limits.decompression_ratio;
    if (size > sat_mul(deflated->size, BEST_RATIO))
        return fail(error, BERTH_ERROR_CORRUPT, "the zip entry is too short for its stated size");

    // Through packs within packs, the ratio is to the bytes that are really stored.
    uint64_t stored = deflated->size;
    int layers = 1;
    for (const source *outer = deflated; outer; outer = outer->parent) {
        layers += outer->kind == &inflated_kind;
        stored = MIN(stored, outer->size);
    }
    if (layers > MOST_LAYERS)
        return fail(error, BERTH_ERROR_LIMIT, "deflated more than %d times over", MOST_LAYERS);
    return size <= RATIO_APPLIES_ABOVE || size <= sat_mul(stored, most_ratio) ||
           fail(error, BERTH_ERROR_LIMIT, "the zip entry expands more than %u times", most_ratio);
}

source *source_create_inflated(source_desc desc, source *deflated, uint32_t crc,
                               berth_error *error) {
    if (!check_limits(desc.size, deflated, error))
        return NULL;
    char *key = mem_format(deflated->host, "z%" PRIx64 "@%s", desc.size, deflated->key);
    if (!key)
        return (void)fail_memory(error), NULL;
    uint64_t spacing = MAX(align_up(desc.size / MOST_CHECKPOINTS, WINDOW_BYTES), LEAST_SPACING);
    size_t checkpoint_count = (size_t)(desc.size / spacing);
    desc.kind = &inflated_kind;
    desc.struct_bytes = sizeof(inflated_source) + checkpoint_count * sizeof(inflate_point);
    desc.key = key;
    desc.parent = deflated;
    inflated_source *entry = (inflated_source *)source_create(&desc, error);
    mem_free(deflated->host, key);
    if (!entry)
        return NULL;
    entry->source.reader_bytes += MEM_OVERHEAD + BUFFER_BYTES + inflater_bytes();
    entry->source.forward_only = true;
    entry->crc = crc;
    entry->spacing = spacing;
    entry->checkpoint_count = checkpoint_count;
    os_mutex_init(&entry->lock);
    return &entry->source;
}
