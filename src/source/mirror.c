#include "source/mirror.h"

#include "base/alloc.h"
#include "base/arith.h"
#include "os/temporary.h"

#include <stdatomic.h>

#define LARGEST_MIRROR (8 * BERTH_GIB)

struct mirror {
    const berth_host *host;
    os_file file;
    atomic_bool full;
    atomic_bool held[]; // each unit
};

mirror *mirror_create(const berth_host *host, uint64_t size) {
    mirror *made =
        size <= LARGEST_MIRROR
            ? mem_zalloc(host, sizeof *made + div_up(size, MIRROR_UNIT) * sizeof *made->held)
            : NULL;
    if (made && os_temporary_create(&made->file, NULL)) {
        made->host = host;
        return made;
    }
    mem_free(host, made);
    return NULL;
}

void mirror_destroy(mirror *self) {
    if (!self)
        return;
    os_file_close(self->file);
    mem_free(self->host, self);
}

void mirror_add(mirror *self, uint64_t offset, const void *bytes, size_t size) {
    if (self->full || self->held[offset / MIRROR_UNIT])
        return;
    if (!os_temporary_write(self->file, offset, bytes, size, NULL)) {
        self->full = true;
        return;
    }
    for (uint64_t at = offset; at < offset + size; at += MIRROR_UNIT)
        self->held[at / MIRROR_UNIT] = true;
}

bool mirror_is_growing(const mirror *self) {
    return !self->full;
}

size_t mirror_read(const mirror *self, uint64_t offset, void *bytes, size_t size) {
    uint64_t end = offset;
    while (end < offset + size && self->held[end / MIRROR_UNIT])
        end = align_up(end + 1, MIRROR_UNIT);
    size_t held = (size_t)MIN(end - offset, size), got;
    return held && os_file_read(self->file, offset, bytes, held, &got, NULL) ? got : 0;
}
