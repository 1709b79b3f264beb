#include "residency/caching.h"

#include "residency/engine.h"

enum {
    // A scene that has just opened, or a camera that has just moved, loads within so many.
    QUIET_UPDATES = 8,
    // Then the frame thread frees them.
    MOST_ENDED = 256,
};

#define LEAST_SCRATCH_BYTES (4 * BERTH_MIB)

void caching_init(engine *engine, const char *folder) {
    berth_error error;
    list_init(&engine->caching.ended);
    if (folder && *folder &&
        !(engine->caching.cache =
              cache_create(engine->host, folder, engine->desc.cache_limit, &error)))
        log_line(engine->host, BERTH_LOG_WARNING, "there will be no cache: %s", error.message);
}

// ---- On a worker

static void work(task *task) {
    caching *self = CONTAINER_OF(task, caching, task);
    if (self->current && deposit_step(self->current)) {
        deposit_close(self->current);
        list_append(&self->ended, &self->current->node);
        self->current = NULL;
        self->ended_count++;
    }
    if (!self->current && !self->yielding && self->ended_count < MOST_ENDED)
        self->current = cache_take(self->cache, self->scratch_bytes);
    task->unfinished = self->current != NULL;
}

// ---- On the frame thread

static void worked(task *task) {
    engine *engine = CONTAINER_OF(task, struct engine, caching.task);
    caching *self = &engine->caching;
    if (self->current)
        deposit_free(self->current);
    for (list_node *node; (node = list_pop(&self->ended));)
        deposit_free(CONTAINER_OF(node, deposit, node));
    self->current = NULL;
    self->ended_count = 0;
    ledger_refund_building(&engine->ledger, self->scratch_bytes);
    engine->review = true;
    if (self->cache->closed && !self->complained)
        log_line(engine->host, BERTH_LOG_WARNING, "%s: nothing more will be cached: %s",
                 self->cache->folder, self->cache->complaint.message);
    self->complained = self->cache->closed;
}

// Whether there is any work but this.
static bool is_busy(const engine *engine) {
    const list_node *own = &engine->caching.task.node, *tasks = &engine->tasks;
    return !list_empty(&engine->loads.all) ||
           (!list_empty(tasks) && (tasks->next != own || tasks->previous != own));
}

// A build that waits to be tried again holds its charge, and its end brings an update.
bool caching_has_news(const engine *engine) {
    const caching *self = &engine->caching;
    return self->cache && !task_running(&self->task) && !is_busy(engine) &&
           !engine->ledger.building && cache_next_scratch(self->cache);
}

void caching_advance(engine *engine) {
    caching *self = &engine->caching;
    if (!self->cache)
        return;
    self->yielding = is_busy(engine);
    self->quiet_updates = self->yielding ? 0 : MIN(self->quiet_updates + 1, QUIET_UPDATES);
    if (self->quiet_updates < QUIET_UPDATES || !caching_has_news(engine))
        return;
    self->scratch_bytes =
        MIN(MAX(cache_next_scratch(self->cache), LEAST_SCRATCH_BYTES), LARGEST_COST);
    if (!ledger_charge_building(&engine->ledger, self->scratch_bytes,
                                engine->desc.preparation_limit))
        return;
    self->task = (task){work, worked};
    if (task_start(engine, &self->task, BERTH_NEED_NONE, 0))
        return;
    self->current = cache_take(self->cache, UINT64_MAX);
    worked(&self->task);
}

void caching_halt(engine *engine) {
    cache *cache = engine->caching.cache;
    for (deposit *next; cache && (next = cache_take(cache, UINT64_MAX));)
        deposit_free(next);
}

void caching_free(engine *engine) {
    cache_destroy(engine->caching.cache);
}
