#include "context/context.h"

#include "base/arith.h"
#include "os/host.h"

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
    if (!context->files || !engine_init(&context->engine, &given, error)) {
        if (context->files)
            berth_files_destroy(context->files);
        mem_free(&host, context);
        return NULL;
    }
    stream_init(&context->stream, &context->engine);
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
    scenes_close(context);
    opaques_remove(context);
    engine_halt(&context->engine);
    prewarm_free(&context->prewarm);
    stream_free(&context->stream);
    engine_free(&context->engine);
    berth_files_destroy(context->files);
    mem_free(&host, context);
}

bool berth_mount(berth_context *context, const char *path, berth_error *error) {
    return berth_files_mount(context->files, &(berth_mount_desc){.path = path}, error).id != 0;
}

berth_files *berth_context_files(berth_context *context) {
    return context->files;
}

static void respond_to_pressure(berth_context *context, uint32_t pressure) {
    if (pressure > context->pressure)
        LIST_FOR_EACH (node, &context->stream.scenes)
            scene_trim(&context->engine, CONTAINER_OF(node, stream_scene, node));
    context->pressure = pressure;
    engine_set_thrift(&context->engine, pressure >= PRESSURE_SHEDS_GEOMETRY ? THRIFT_STALE
                                        : pressure                          ? THRIFT_LEVELS
                                                                            : THRIFT_NONE);
}

// On a discrete GPU finished pictures are not in the process, but their decoders' memory is.
static uint64_t cached_in_process(const berth_context *context) {
    const prewarmer *prewarm = &context->prewarm;
    const engine *engine = &context->engine;
    if (engine->desc.gpu.separate_memory)
        return MIN(prewarm->preparation_bytes, engine->ledger.scratch);
    return prewarm->warm_bytes + prewarm->preparation_bytes +
           MIN(prewarm->shed_bytes, engine->ledger.retiring);
}

static stream_conditions conditions_for_scenes(const berth_context *context) {
    return (stream_conditions){context->prewarm.demand_bytes + context->opaque_bytes,
                               context->pressure};
}

void berth_update(berth_context *context) {
    uint64_t releases = context->engine.releases;
    engine_collect(&context->engine);
    memory_outlook outlook = watch_take(&context->watch);
    respond_to_pressure(context, outlook.pressure);
    prewarm_update(&context->prewarm, outlook.allowance);
    stream_update(&context->stream, conditions_for_scenes(context));
    engine_dispatch(&context->engine);
    if (context->engine.releases != releases && stream_limit_kept(&context->stream))
        engine_dispatch(&context->engine);
    watch_set_cached(&context->watch, cached_in_process(context));
}

static bool planners_settled(const berth_context *context) {
    // Looking takes the watch's lock, which is no change to the context.
    memory_watch *watch = (memory_watch *)&context->watch;
    return prewarm_settled(&context->prewarm) && !watch_has_news(watch) &&
           stream_settled(&context->stream) &&
           context->stream.conditions.reserved_bytes ==
               conditions_for_scenes(context).reserved_bytes;
}

bool berth_settled(const berth_context *context) {
    return engine_settled(&context->engine) && planners_settled(context);
}

void berth_wait(berth_context *context, uint32_t timeout_ms) {
    if (!engine_has_news(&context->engine) && planners_settled(context))
        workers_wait(context->engine.workers, timeout_ms * UINT64_C(1000000));
}

void berth_set_budget(berth_context *context, uint64_t bytes) {
    engine_set_budget(&context->engine, bytes);
}

void berth_supply_sample(berth_context *context, const berth_memory_sample *sample) {
    watch_observe(&context->watch, sample, 0);
}

// A low-memory event may not come again, so it sheds at once what samples would shed in stages.
void berth_trim(berth_context *context) {
    watch_observe(&context->watch, &(berth_memory_sample){.pressure = true},
                  PRESSURE_SHEDS_GEOMETRY);
}

berth_stats berth_get_stats(const berth_context *context) {
    const prewarmer *prewarm = &context->prewarm;
    berth_stats stats = engine_stats(&context->engine);
    stats.wanted_bytes = context->stream.wanted_bytes + prewarm->demand_bytes +
                         prewarm->hinted_bytes + context->opaque_bytes;
    stats.shortfall_bytes += context->stream.shortfall_bytes;
    stats.allowance = prewarm->allowance;
    stats.preparation_bytes = prewarm->preparation_bytes;
    stats.warm_bytes = prewarm->warm_bytes;
    stats.peak_preparation_bytes = prewarm->peak_preparation_bytes;
    stats.peak_warm_bytes = prewarm->peak_warm_bytes;
    return stats;
}

bool berth_next_command(berth_context *context, berth_command *command) {
    return commands_next(&context->engine.commands, command);
}

void berth_acknowledge(berth_context *context, uint64_t ticket, bool succeeded) {
    engine_acknowledge(&context->engine, ticket, succeeded);
}

void berth_set_slack(berth_context *context, uint64_t bytes) {
    engine_set_slack(&context->engine, bytes);
}

uint64_t berth_spare_bytes(const berth_context *context) {
    return sat_sub(context->engine.ledger.budget, ledger_charged(&context->engine.ledger));
}

bool berth_reset_gpu(berth_context *context, const berth_gpu *gpu, berth_error *error) {
    if (!engine_reset_gpu(&context->engine, gpu ? gpu : &(berth_gpu){0}, error))
        return false;
    prewarm_renew(&context->prewarm);
    context->stream.outdated = true;
    return true;
}
