#include "context/context.h"

#include "base/arith.h"
#include "os/host.h"

// From this pressure on, what is not on screen leaves; before it, only fine levels do.
enum {
    PRESSURE_SHEDS_UNSEEN = 2
};

// A fault in a host's frame loop would otherwise fill the log.
enum {
    MOST_MISUSES_LOGGED = 100
};

// How long a host is given to acknowledge before it is woken to look again. It doubles, so far.
#define FIRST_PATIENCE_NS UINT64_C(1000000)
enum {
    MOST_DOUBLINGS = 5
};

berth_context *berth_create(const berth_desc *desc, berth_error *error) {
    berth_desc given = desc ? *desc : (berth_desc){0};
    berth_host host = host_resolve(&given.host);
    berth_context *context = mem_zalloc(&host, sizeof *context);
    if (!context) {
        error_set(error, BERTH_ERROR_MEMORY, "out of memory");
        return NULL;
    }
    context->files = berth_files_create(
        &(berth_files_desc){.host = host, .unconfined = given.unconfined}, error);
    shelf_init(&context->shelf);
    if (!context->files || !engine_init(&context->engine, &given, &context->shelf, error)) {
        berth_files_destroy(context->files);
        shelf_destroy(&context->shelf);
        mem_free(&host, context);
        return NULL;
    }
    files_use_shelf(context->files, &context->shelf);
    list_init(&context->reloading_textures);
    stream_init(&context->stream, &context->engine, context->files);
    prewarm_init(&context->prewarm, &context->engine, context->files);
    watch_start(&context->watch, &context->engine);
    return context;
}

void berth_destroy(berth_context *context) {
    if (!context)
        return;
    berth_host host = *context->engine.host;
    watch_stop(&context->watch);
    engine_detach_host(&context->engine);
    stream_close_all(&context->stream);
    textures_close(context);
    requests_close(context);
    opaques_remove(context);
    engine_halt(&context->engine);
    prewarm_free(&context->prewarm);
    stream_free(&context->stream);
    engine_free(&context->engine);
    berth_files_destroy(context->files);
    shelf_destroy(&context->shelf);
    mem_free(&host, context);
}

bool berth_mount(berth_context *context, const char *path, berth_error *error) {
    berth_mount_id mount =
        berth_files_mount(context->files, &(berth_mount_desc){.path = path}, error);
    context_wake(context);
    return mount.id != 0;
}

berth_files *berth_context_files(berth_context *context) {
    return context->files;
}

void context_misused(berth_context *context, const char *call, const char *cause) {
    if (context->misuses == MOST_MISUSES_LOGGED)
        return;
    log_line(context->engine.host, BERTH_LOG_WARNING, "%s: ignored, as %s%s", call, cause,
             ++context->misuses == MOST_MISUSES_LOGGED ? "; further misuses are not logged" : "");
}

void *context_find(berth_context *context, const handle_table *table, uint64_t handle,
                   const char *call) {
    void *found = handle_find(table, handle);
    if (handle && !found)
        context_misused(context, call, "the handle is closed, or was never given out");
    return found;
}

// Without a camera nothing is known to be unseen, so what is eager stays.
static void respond_to_pressure(berth_context *context, uint32_t pressure) {
    if (pressure > context->pressure)
        gpu_assets_trim(&context->stream.assets, true);
    context->pressure = pressure;
    uint16_t unseen = 1U << TIER_NONE | 1U << TIER_KEPT | 1U << TIER_AROUND;
    if (context->stream.views.count)
        unseen |= 1U << TIER_EAGER;
    engine_set_thrift(&context->engine,
                      (thrift){(uint8_t)pressure, pressure >= PRESSURE_SHEDS_UNSEEN ? unseen : 0});
}

// On a discrete GPU finished pictures are not in the process, but their decoders' memory is.
static uint64_t cached_in_process(const berth_context *context) {
    const allowances *allowances = &context->prewarm.allowances;
    const ledger *ledger = &context->engine.ledger;
    if (context->engine.desc.gpu.separate_memory)
        return MIN(preparation_bytes(allowances), ledger->scratch);
    return warm_bytes(allowances) + preparation_bytes(allowances) +
           MIN(allowances->shed_bytes, (uint64_t)ledger->books[BOOK_RETIRING].bytes);
}

static bool planners_settled(const berth_context *context) {
    // Looking takes the watch's lock, which is no change to the context.
    memory_watch *watch = (memory_watch *)&context->watch;
    return prewarm_settled(&context->prewarm) && stream_settled(&context->stream) &&
           list_empty(&context->reloading_textures) && !watch_has_news(watch);
}

static bool has_news(const berth_context *context) {
    return engine_has_news(&context->engine) || !planners_settled(context);
}

void context_wake(berth_context *context) {
    engine *engine = &context->engine;
    if (!engine->desc.waker.wake || context->woken ||
        !(has_news(context) || workers_need_update(engine->workers)))
        return;
    context->woken = true;
    workers_announce(engine->workers);
}

// A retry falls due, pressure passes and the GPU finishes a command, without anything to announce
// it. Where there is no thread to keep time, the host is woken at once, for as long as the context
// is not settled.
static void wake_later(berth_context *context) {
    engine *engine = &context->engine;
    if (!engine->desc.waker.wake || context->woken)
        return;
    uint64_t retry_ns = engine_next_retry_ns(engine),
             calm_ns = watch_pressure_left_ns(&context->watch);
    uint64_t delay_ns = MIN(retry_ns, calm_ns);
    bool unacknowledged = !commands_idle(&engine->commands);
    if (unacknowledged)
        delay_ns = MIN(delay_ns, FIRST_PATIENCE_NS << MIN(context->patience, MOST_DOUBLINGS));
    context->patience += unacknowledged;
    if (delay_ns != UINT64_MAX && !workers_announce_in(engine->workers, delay_ns) &&
        (unacknowledged || engine_retries_quickly(engine)))
        workers_announce(engine->workers);
}

void berth_update(berth_context *context) {
    engine *engine = &context->engine;
    uint64_t releases = engine->releases;
    context->woken = false;
    engine_collect(engine);
    memory_outlook outlook = watch_take(&context->watch);
    respond_to_pressure(context, outlook.pressure);
    prewarm_update(&context->prewarm, outlook.allowance);
    textures_review_reloads(context);
    stream_update(&context->stream);
    if (engine->releases != releases)
        gpu_assets_trim(&context->stream.assets, false);
    engine_dispatch(engine);
    watch_set_cached(&context->watch, cached_in_process(context));
    context_wake(context);
    wake_later(context);
}

bool berth_settled(const berth_context *context) {
    return engine_settled(&context->engine) && planners_settled(context);
}

void berth_wait(berth_context *context, uint32_t timeout_ms) {
    uint64_t timeout_ns = timeout_ms * UINT64_C(1000000);
    if (!has_news(context))
        workers_wait(context->engine.workers,
                     MIN(timeout_ns, engine_next_retry_ns(&context->engine)));
}

void berth_set_budget(berth_context *context, uint64_t bytes) {
    engine_set_budget(&context->engine, bytes);
    context_wake(context);
}

void berth_supply_sample(berth_context *context, const berth_memory_sample *sample) {
    watch_observe(&context->watch, sample, 0);
}

// A low-memory event may not come again, so it sheds at once what samples would shed in stages.
void berth_trim(berth_context *context) {
    watch_observe(&context->watch, &(berth_memory_sample){.pressure = true}, PRESSURE_SHEDS_UNSEEN);
}

berth_stats berth_get_stats(const berth_context *context) {
    const allowances *allowances = &context->prewarm.allowances;
    berth_stats stats = engine_stats(&context->engine);
    stats.wanted_bytes += context->prewarm.unclaimed_bytes;
    // Asking takes the store's lock, which is no change to the context.
    builds *builds = (struct builds *)&context->stream.assets.builds;
    stats.builds = builds->finished;
    stats.jobs += builds->running + task_running(&context->engine.caching.task);
    stats.derived_bytes = store_used_bytes(&builds->store);
    const cache *cache = context->engine.caching.cache;
    stats.cache_hits = cache ? cache->hits : 0;
    stats.cache_writes = cache ? cache->writes : 0;
    stats.allowance = allowances->allowed;
    stats.no_allowance_reason = context->watch.taken.reason;
    stats.preparation_bytes = preparation_bytes(allowances);
    stats.warm_bytes = warm_bytes(allowances);
    stats.peak_preparation_bytes = allowances->peak_preparation_bytes;
    stats.peak_warm_bytes = allowances->peak_warm_bytes;
    return stats;
}

bool berth_next_command(berth_context *context, berth_command *command) {
    return commands_next(&context->engine.commands, command);
}

void berth_acknowledge(berth_context *context, uint64_t ticket, bool succeeded) {
    if (!engine_acknowledge(&context->engine, ticket, succeeded)) {
        context_misused(context, __func__, "the ticket was answered before, or never given out");
        return;
    }
    context->patience = 0;
    context_wake(context);
}

void berth_set_slack(berth_context *context, uint64_t bytes) {
    engine_set_slack(&context->engine, bytes);
    context_wake(context);
}

uint64_t berth_spare_bytes(const berth_context *context) {
    return (uint64_t)MAX(-ledger_excess(&context->engine.ledger).bytes, 0);
}

bool berth_reset_gpu(berth_context *context, const berth_gpu *gpu, berth_error *error) {
    if (!engine_reset_gpu(&context->engine, gpu ? gpu : &(berth_gpu){0}, error))
        return false;
    prewarm_renew(&context->prewarm);
    // Resetting took in what the workers had announced.
    context->woken = false;
    context_wake(context);
    return true;
}
