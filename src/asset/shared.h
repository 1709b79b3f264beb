// Data that can only be decoded whole and that several meshes need. It is made once and kept until
// each of its users has been served, or until it is trimmed. Safe from any thread.
#pragma once

#include "base/alloc.h"
#include "base/list.h"
#include "os/thread.h"

#include <stdatomic.h>

// Zero it, and count its users while the asset is opened.
typedef struct shared_block {
    uint32_t users, pins, served;
    void *bytes;
    uint64_t size;
    list_node node;
} shared_block;

typedef struct shared_blocks {
    const berth_host *host;
    os_mutex lock;
    list_node held;
    _Atomic uint64_t held_bytes;
} shared_blocks;

void shared_init(shared_blocks *all, const berth_host *host);
void shared_destroy(shared_blocks *all); // once nothing is pinned

// The block's bytes, or NULL if they have to be made.
const void *shared_pin(shared_blocks *all, shared_block *block);

// Takes over `made`, from mem_alloc, and pins the block, unless `made` is NULL. Two threads may
// make the same block, so that neither waits; the later one gets the bytes of the earlier.
const void *shared_offer(shared_blocks *all, shared_block *block, void *made, uint64_t size);

void shared_unpin(shared_blocks *all, shared_block *block);

// Frees every block that is not pinned.
void shared_trim(shared_blocks *all);
