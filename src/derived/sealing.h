// Writes a sealed file from spans of memory and of the store, a step at a time.
#pragma once

#include "cost/band.h"
#include "derived/store.h"
#include "source/sealed.h"

// Bytes in a record, or else in memory. They must last until the file is written.
typedef struct span {
    const store_record *record;
    const void *bytes;
    uint64_t offset, size; // the first is in the record
} span;

// Spans that each start on a multiple of SEALED_ALIGNMENT. Zero it and set `host`.
typedef struct span_list {
    const berth_host *host;
    ARRAY(span) spans;
    uint64_t size; // with the padding between them
    bool failed;   // for want of memory
} span_list;

// Returns where it starts.
uint64_t spans_add(span_list *list, span added);

// Where the next would.
static inline uint64_t spans_end(const span_list *list) {
    return (list->size + SEALED_ALIGNMENT - 1) / SEALED_ALIGNMENT * SEALED_ALIGNMENT;
}

void spans_add_all(span_list *list, const span_list *added);
void spans_free(span_list *list);

// Is given each byte of the file once: the payload in order, and then the head.
typedef struct sealing_sink {
    bool (*write)(void *user, uint64_t offset, const void *bytes, size_t size, berth_error *error);
    void *user;
} sealing_sink;

// Zero it and set the first four fields.
typedef struct sealing {
    const span_list *payload;
    sealed_kind kind;
    fingerprint print;
    sealing_sink sink;

    uint8_t *head, *chunk;
    size_t span;
    uint64_t span_start, written; // in the payload
} sealing;

#define SEALING_CHUNK_BYTES ((size_t)256 << 10)

// Never STEP_FILLED.
step_result sealing_step(sealing *self, berth_error *error);
void sealing_close(sealing *self);
