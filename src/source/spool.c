#include "source/spool.h"

#include "base/arith.h"
#include "base/map.h"
#include "os/temporary.h"
#include "source/kind.h"

#include <inttypes.h>
#include <string.h>

enum {
    MOST_HELD = 32 << 10,
    MAPPED_AT_ONCE = 2 << 20 // the most that the OS maps around a page that is touched
};

typedef struct spooled_source {
    source source;
    berth_host host;
    const uint8_t *mapped;
    uint8_t held[];
} spooled_source;

bool spool_append(spool *spool, const void *bytes, size_t size, berth_error *error) {
    if (spool->size + size <= MOST_HELD) {
        if (!spool->held && !(spool->held = mem_alloc(spool->host, MOST_HELD)))
            return fail_memory(error);
        memcpy(spool->held + spool->size, bytes, size);
    } else {
        if (!spool->has_file &&
            (!(spool->has_file = os_temporary_create(&spool->file, error)) ||
             !os_temporary_write(spool->file, 0, spool->held, (size_t)spool->size, error)))
            return false;
        if (!os_temporary_write(spool->file, spool->size, bytes, size, error))
            return false;
    }
    spool->size += size;
    spool->hash = spool->hash * 31 + hash_bytes(bytes, size);
    return true;
}

// What a reader has touched of the mapping. It is given back when the reader leaves it, and not
// after each read, since a small mesh's arrays would each have it mapped again.
typedef struct touched {
    uint64_t start, end;
} touched;

static void forget_touched(source *source, void *state) {
    touched *range = state;
    if (range->end)
        os_temporary_forget(((spooled_source *)source)->mapped + range->start,
                            (size_t)(range->end - range->start));
    *range = (touched){0};
}

static bool read_spooled(source *source, void *state, uint64_t offset, void *bytes, size_t size,
                         berth_error *error) {
    (void)error;
    const spooled_source *self = (spooled_source *)source;
    touched *range = state;
    if (offset < range->start || offset + size > range->end)
        forget_touched(source, range);
    memcpy(bytes, (self->mapped ? self->mapped : self->held) + offset, size);
    if (self->mapped)
        *range = (touched){offset - offset % MAPPED_AT_ONCE,
                           MIN(align_up(offset + size, MAPPED_AT_ONCE), source->size)};
    if (size > MOST_HELD || range->end - range->start > MAPPED_AT_ONCE)
        forget_touched(source, range);
    return true;
}

static void destroy_spooled(source *source) {
    const uint8_t *mapped = ((spooled_source *)source)->mapped;
    if (mapped)
        os_temporary_unmap(mapped, (size_t)source->size);
}

source *spool_finish(spool *spool, source *made_from, berth_error *error) {
    static const source_kind kind = {sizeof(touched), .read = read_spooled, .close = forget_touched,
                                     .destroy = destroy_spooled};
    size_t held = spool->has_file ? 0 : (size_t)spool->size;
    char *key = mem_format(spool->host, "s%" PRIx64 "@%s", spool->hash, made_from->key);
    source_desc desc = {&kind,       sizeof(spooled_source) + held,
                        spool->size, made_from->name,
                        key,         .host = spool->host};
    spooled_source *made = key ? (spooled_source *)source_create(&desc, error) : NULL;
    mem_free(spool->host, key);
    if (made) {
        made->host = *spool->host;
        made->source.host = &made->host;
    }
    if (made && spool->has_file && spool->size <= SIZE_MAX / 2)
        made->mapped = os_temporary_map(spool->file, (size_t)spool->size);
    if (!made || (spool->has_file && !made->mapped)) {
        source_release((source *)made);
        return (void)fail_memory(error), NULL;
    }
    if (held)
        memcpy(made->held, spool->held, held);
    return &made->source;
}

void spool_close(spool *spool) {
    if (spool->has_file)
        os_file_close(spool->file);
    mem_free(spool->host, spool->held);
}
