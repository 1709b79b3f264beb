#include "derived/sealing.h"

#include "base/arith.h"

#include <string.h>

uint64_t spans_add(span_list *list, span added) {
    uint64_t start = spans_end(list);
    if (added.size) {
        list->failed |= !array_push(list->host, &list->spans, added);
        list->size = start + added.size;
    }
    return start;
}

void spans_add_all(span_list *list, const span_list *added) {
    list->failed |= added->failed;
    for (size_t i = 0; i < added->spans.count; i++)
        spans_add(list, added->spans.items[i]);
}

void spans_free(span_list *list) {
    if (list->host)
        array_free(list->host, &list->spans);
}

// With the next `size` bytes of the payload.
static bool fill_chunk(sealing *self, size_t size, berth_error *error) {
    for (uint64_t at = self->written, end = at + size, part; at < end; at += part) {
        const span *from = &self->payload->spans.items[self->span];
        uint8_t *out = self->chunk + (at - self->written);
        if (at < self->span_start) {
            part = MIN(self->span_start, end) - at;
            memset(out, 0, (size_t)part);
            continue;
        }
        uint64_t within = at - self->span_start;
        part = MIN(from->size - within, end - at);
        if (!from->record)
            memcpy(out, (const uint8_t *)from->bytes + within, (size_t)part);
        else if (!store_read(from->record, from->offset + within, out, (size_t)part, error))
            return false;
        if (within + part == from->size) {
            self->span++;
            self->span_start = align_up(at + part, SEALED_ALIGNMENT);
        }
    }
    return true;
}

static bool write_chunk(sealing *self, uint64_t head_bytes, berth_error *error) {
    size_t size = (size_t)MIN(self->payload->size - self->written, SEALING_CHUNK_BYTES);
    if (!fill_chunk(self, size, error))
        return false;
    for (size_t at = 0; at < size; at += SEALED_BLOCK_BYTES)
        store_le32(self->head + SEALED_CHECKSUMS_AT +
                       (self->written + at) / SEALED_BLOCK_BYTES * sizeof(uint32_t),
                   (uint32_t)checksum_of(self->chunk + at, MIN(size - at, SEALED_BLOCK_BYTES)));
    self->written += size;
    return self->sink.write(self->sink.user, head_bytes + self->written - size, self->chunk, size,
                            error);
}

static bool write_head(const sealing *self, size_t size, berth_error *error) {
    uint8_t *head = self->head;
    memcpy(head, SEALED_SIGNATURE, SEALED_VERSION_AT);
    store_le32(head + SEALED_VERSION_AT, SEALED_VERSION);
    store_le32(head + SEALED_KIND_AT, self->kind);
    store_le64(head + SEALED_SIZE_AT, self->payload->size);
    memcpy(head + SEALED_FINGERPRINT_AT, &self->print, sizeof self->print);
    size_t covered = size - sizeof(uint64_t);
    store_le64(head + covered, checksum_of(head, covered));
    return self->sink.write(self->sink.user, 0, head, size, error);
}

step_result sealing_step(sealing *self, berth_error *error) {
    const span_list *payload = self->payload;
    uint64_t head_bytes = sealed_head_bytes(payload->size);
    if (!self->head) {
        self->head = mem_zalloc(payload->host, head_bytes);
        self->chunk = mem_alloc(payload->host, MIN(payload->size, SEALING_CHUNK_BYTES));
    }
    if (!self->head || !self->chunk || payload->failed)
        return (void)fail_memory(error), STEP_FAILED;
    if (self->written < payload->size)
        return write_chunk(self, head_bytes, error) ? STEP_PAUSED : STEP_FAILED;
    return write_head(self, (size_t)head_bytes, error) ? STEP_DONE : STEP_FAILED;
}

void sealing_close(sealing *self) {
    if (!self->payload)
        return;
    mem_free(self->payload->host, self->head);
    mem_free(self->payload->host, self->chunk);
    self->head = self->chunk = NULL;
}
