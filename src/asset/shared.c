#include "asset/shared.h"

void shared_init(shared_blocks *all, const berth_host *host) {
    all->host = host;
    os_mutex_init(&all->lock);
    list_init(&all->held);
    atomic_init(&all->held_bytes, 0);
}

void shared_destroy(shared_blocks *all) {
    shared_trim(all);
    os_mutex_destroy(&all->lock);
}

const void *shared_pin(shared_blocks *all, shared_block *block) {
    os_mutex_lock(&all->lock);
    const void *bytes = block->bytes;
    block->pins += bytes != NULL;
    os_mutex_unlock(&all->lock);
    return bytes;
}

const void *shared_offer(shared_blocks *all, shared_block *block, void *made, uint64_t size) {
    if (!made)
        return NULL;
    os_mutex_lock(&all->lock);
    if (!block->bytes) {
        block->bytes = made;
        block->size = size;
        all->held_bytes += size;
        list_append(&all->held, &block->node);
    }
    const void *bytes = block->bytes;
    block->pins++;
    os_mutex_unlock(&all->lock);
    if (bytes != made)
        mem_free(all->host, made);
    return bytes;
}

static void drop_if_idle(shared_blocks *all, shared_block *block) {
    if (block->pins)
        return;
    all->held_bytes -= block->size;
    list_remove(&block->node);
    mem_free(all->host, block->bytes);
    *block = (shared_block){.users = block->users};
}

void shared_unpin(shared_blocks *all, shared_block *block) {
    os_mutex_lock(&all->lock);
    block->pins--;
    if (++block->served >= block->users)
        drop_if_idle(all, block);
    os_mutex_unlock(&all->lock);
}

void shared_trim(shared_blocks *all) {
    os_mutex_lock(&all->lock);
    LIST_FOR_EACH (node, &all->held)
        drop_if_idle(all, CONTAINER_OF(node, shared_block, node));
    os_mutex_unlock(&all->lock);
}
