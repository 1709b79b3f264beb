#include "base/arith.h"
#include "os/host.h"
#include "os/thread.h"
#include "residency/internal.h"
#include "residency/task.h"

enum {
    MOST_THREADS = 256,
    MOST_JOBS_FINISHED = 512, // in one update
    LEAST_STAGING = 4 * STAGING_GRANULE
};

static uint64_t system_clock(void *user) {
    (void)user;
    return os_now_ns();
}

static bool valid_alignment(uint32_t alignment) {
    return (alignment & (alignment - 1)) == 0 && alignment <= STAGING_GRANULE;
}

// Checks a description, fills in its defaults and prepares its staging area.
static bool prepare_gpu(const berth_host *host, berth_gpu *gpu, staging *staging,
                        berth_error *error) {
    if (!valid_alignment(gpu->row_alignment) || !valid_alignment(gpu->offset_alignment))
        return fail(error, BERTH_ERROR_ARGUMENT, "an alignment must be a power of two up to %zu",
                    STAGING_GRANULE);
    if ((gpu->staging || gpu->staging_bytes) && gpu->staging_bytes < LEAST_STAGING)
        return fail(error, BERTH_ERROR_ARGUMENT, "staging_bytes must be at least %d",
                    LEAST_STAGING);
    gpu->row_alignment = MAX(gpu->row_alignment, 1);
    gpu->offset_alignment = MAX(gpu->offset_alignment, 1);
    if ((uintptr_t)gpu->staging % MAX(gpu->offset_alignment, 16))
        return fail(error, BERTH_ERROR_ARGUMENT, "staging is not aligned to offset_alignment");
    gpu->staging_bytes = OR_DEFAULT(gpu->staging_bytes, 8 * BERTH_MIB) & ~(STAGING_GRANULE - 1);
    return staging_init(staging, host, gpu->staging, gpu->whole_uploads ? 0 : gpu->staging_bytes) ||
           fail_memory(error);
}

bool engine_init(engine *engine, const berth_desc *given, shelf *shelf, berth_error *error) {
    berth_desc *desc = &engine->desc;
    *desc = *given;
    desc->host = host_resolve(&given->host);
    engine->host = &desc->host;
    if (desc->threads > MOST_THREADS)
        return fail(error, BERTH_ERROR_ARGUMENT, "at most %d threads can be used", MOST_THREADS);
    if ((unsigned)desc->compress > BERTH_COMPRESS_ALWAYS)
        return fail(error, BERTH_ERROR_ARGUMENT, "%d is not a berth_compress", (int)desc->compress);
    desc->compress = OR_DEFAULT(desc->compress, BERTH_COMPRESS_WHEN_SHORT);
    staging staging;
    if (!prepare_gpu(engine->host, &desc->gpu, &staging, error))
        return false;
    desc->clock.now = OR_DEFAULT(desc->clock.now, system_clock);
    desc->time_slice_us = OR_DEFAULT(desc->time_slice_us, 2000);
    desc->upload_per_frame = OR_DEFAULT(desc->upload_per_frame, desc->gpu.staging_bytes);
    desc->preparation_limit = OR_DEFAULT(desc->preparation_limit, 512 * BERTH_MIB);
    desc->derived_limit = OR_DEFAULT(desc->derived_limit, 8 * BERTH_GIB);
    desc->cache_limit = OR_DEFAULT(desc->cache_limit, 4 * BERTH_GIB);
    desc->cache_folder = NULL; // the host need not keep it

    engine->device = 1;
    list_init(&engine->tasks);
    list_init(&engine->ended_jobs);
    loads_init(&engine->loads);
    retries_init(&engine->retries);
    rolls_init(&engine->rolls);
    bidding_init(&engine->bidding);
    ledger_set_budget(&engine->ledger, OR_DEFAULT(desc->gpu_budget, 1024 * BERTH_MIB));
    ledger_limit_objects(&engine->ledger, desc->gpu.max_resources);
    bidding_advance(engine);

    engine->workers = workers_create(desc, shelf, error);
    if (!engine->workers) {
        staging_free(&staging, engine->host);
        return false;
    }
    workers_set_staging(engine->workers, staging);
    caching_init(engine, given->cache_folder);
    return true;
}

static void collect_from_workers(engine *engine) {
    list_node parcels;
    list_init(&parcels);
    workers_collect(engine->workers, &parcels, &engine->ended_jobs);
    loads_receive(engine, &parcels);
}

static void finish_jobs(engine *engine, size_t most) {
    for (list_node *node; most-- && (node = list_pop(&engine->ended_jobs));) {
        job *job = CONTAINER_OF(node, struct job, node);
        job->finish(job);
    }
}

static void acknowledge_everything(engine *engine) {
    while (!commands_idle(&engine->commands)) {
        berth_command command;
        commands_next(&engine->commands, &command);
        engine_acknowledge(engine, engine->commands.oldest, true);
    }
}

// Winds everything down in the usual way, but answers the commands in the host's place.
static void forget_gpu(engine *engine, const char *reason) {
    LIST_FOR_EACH (node, &engine->loads.all)
        load_abandon(CONTAINER_OF(node, load, node), reason);
    LIST_FOR_EACH (node, &engine->loads.all)
        if (CONTAINER_OF(node, load, node)->stage == LOAD_WORKING)
            workers_drain(engine->workers, &CONTAINER_OF(node, load, node)->production.job);
    collect_from_workers(engine);
    finish_jobs(engine, SIZE_MAX);
    loads_send(engine);
    acknowledge_everything(engine);
    loads_conclude(engine);
    for (tenure tenure = 0; tenure < TENURE_COUNT; tenure++)
        LIST_FOR_EACH (node, &engine->rolls.holding[tenure])
            resource_forget(engine, CONTAINER_OF(node, resource, holding));
    acknowledge_everything(engine);
    commands_clear(&engine->commands);
    ledger_set_slack(&engine->ledger, 0);
}

void engine_detach_host(engine *engine) {
    engine->desc.gpu.measure = NULL;
    engine->desc.tracer.record = NULL;
}

void engine_halt(engine *engine) {
    engine->halted = true;
    LIST_FOR_EACH (node, &engine->tasks)
        task_cancel(engine, CONTAINER_OF(node, task, node));
    LIST_FOR_EACH (node, &engine->tasks)
        workers_drain(engine->workers, &CONTAINER_OF(node, task, node)->job);
    forget_gpu(engine, "shut down");
    caching_halt(engine);
}

void engine_free(engine *engine) {
    workers_destroy(engine->workers);
    caching_free(engine);
    commands_free(&engine->commands, engine->host);
    for (size_t i = 0; i < TEXTURE_TABLES; i++)
        map_free(engine->host, &engine->textures[i]);
}

bool engine_reset_gpu(engine *engine, const berth_gpu *given, berth_error *error) {
    berth_gpu gpu = *given;
    staging staging;
    if (!prepare_gpu(engine->host, &gpu, &staging, error))
        return false;
    engine->desc.gpu.measure = NULL;
    forget_gpu(engine, "device lost");
    gpu.target = engine->desc.gpu.target;
    engine->desc.gpu = gpu;
    engine->device++;
    ledger_limit_objects(&engine->ledger, gpu.max_resources);
    workers_set_staging(engine->workers, staging);
    resources_retry(engine);
    bids_renew(engine);
    return true;
}

void engine_set_budget(engine *engine, uint64_t bytes) {
    uint64_t before = engine->ledger.budget;
    ledger_set_budget(&engine->ledger, bytes);
    if (engine->ledger.budget == before)
        return;
    engine->review = true;
    resources_retry(engine);
    bids_forgive(engine);
}

void engine_set_slack(engine *engine, uint64_t bytes) {
    uint64_t before = engine->ledger.slack;
    ledger_set_slack(&engine->ledger, bytes);
    engine->review |= engine->ledger.slack != before;
}

void engine_set_thrift(engine *engine, thrift thrift) {
    if (thrift.rungs == engine->thrift.rungs && thrift.tiers == engine->thrift.tiers)
        return;
    engine->thrift = thrift;
    engine->review = true;
    bids_renew(engine);
}

void engine_set_foresight(engine *engine, foresight foresight) {
    engine->review |= foresight != engine->foresight;
    engine->foresight = foresight;
}

static bool retries_wait(const engine *engine, uint32_t attempts) {
    return retries_next_ns(&engine->retries, attempts) != UINT64_MAX;
}

void engine_collect(engine *engine) {
    ledger_take_stock(&engine->ledger);
    engine->counts.frames++;
    pace_begin_update(&engine->pace);
    collect_from_workers(engine);
    finish_jobs(engine, MOST_JOBS_FINISHED);
    loads_conclude(engine);
    if (retries_wait(engine, LONGEST_BACKOFF))
        retries_advance(&engine->retries, engine_now(engine));
}

int64_t engine_planning_effort(const engine *engine) {
    return pace_allow(&engine->pace, bidding_settled(engine) ? 1 : 3);
}

void engine_dispatch(engine *engine) {
    bidding_advance(engine);
    if (engine->review)
        admission_review(engine);
    caching_advance(engine);
    if (list_empty(&engine->loads.all) && list_empty(&engine->tasks))
        return;
    workers_lend_thread(engine->workers);
    workers_kick(engine->workers);
    collect_from_workers(engine);
    finish_jobs(engine, MOST_JOBS_FINISHED);
    if (!list_empty(&engine->loads.outbox)) {
        loads_send(engine);
        workers_kick(engine->workers);
    }
}

bool engine_acknowledge(engine *engine, uint64_t ticket, bool succeeded) {
    const order *order = commands_acknowledge(&engine->commands, ticket);
    if (!order)
        return ticket < engine->commands.forgotten;
    if (order->load) {
        load_acknowledge(order, succeeded);
        return true;
    }
    const gpu_slot *slot = commands_slot(&engine->commands, order->command.slot);
    ledger_move(&engine->ledger, (charge){slot->desc.bytes, slot->cost}, BOOK_RETIRING, BOOK_NONE);
    commands_close_slot(&engine->commands, order->command.slot);
    engine->releases++;
    engine->review = true;
    return true;
}

bool engine_has_news(const engine *engine) {
    return engine->review || !list_empty(&engine->loads.outbox) ||
           !list_empty(&engine->loads.finished) || !list_empty(&engine->ended_jobs) ||
           !bidding_settled(engine) || caching_has_news(engine);
}

bool engine_settled(const engine *engine) {
    return !engine_has_news(engine) && list_empty(&engine->loads.all) &&
           list_empty(&engine->tasks) && commands_idle(&engine->commands) &&
           !engine_retries_quickly(engine);
}

bool engine_retries_quickly(const engine *engine) {
    return retries_wait(engine, QUICK_ATTEMPTS);
}

uint64_t engine_next_retry_ns(const engine *engine) {
    uint64_t due_ns = retries_next_ns(&engine->retries, LONGEST_BACKOFF);
    return due_ns == UINT64_MAX ? due_ns : sat_sub(due_ns, engine_now(engine));
}

uint64_t engine_now(const engine *engine) {
    return engine->desc.clock.now(engine->desc.clock.user);
}

void engine_trace(const engine *engine, berth_event event) {
    if (!engine->desc.tracer.record)
        return;
    event.end_ns = engine_now(engine);
    if (event.kind != BERTH_EVENT_JOB)
        event.start_ns = event.end_ns;
    event.reason = OR_DEFAULT(event.reason, "");
    engine->desc.tracer.record(engine->desc.tracer.user, &event);
}

berth_stats engine_stats(const engine *engine) {
    const ledger *ledger = &engine->ledger;
    berth_stats stats = engine->counts;
    stats.budget_bytes = ledger->budget;
    stats.gpu_bytes = (uint64_t)ledger_charged(ledger).bytes;
    stats.resident_bytes = (uint64_t)ledger->books[BOOK_RESIDENT].bytes;
    stats.uploading_bytes = (uint64_t)ledger->books[BOOK_UPLOADING].bytes;
    stats.retiring_bytes = (uint64_t)ledger->books[BOOK_RETIRING].bytes;
    stats.slack_bytes = ledger->slack;
    stats.padding_bytes = ledger->padding;
    stats.wanted_bytes = engine->bidding.wanted_bytes;
    stats.shortfall_bytes = sat_sub(engine->bidding.short_bytes, engine->bidding.standing_in_bytes);
    stats.scratch_bytes = ledger->scratch;
    stats.peak_gpu_bytes = MAX(ledger->peak_gpu, stats.gpu_bytes);
    stats.peak_scratch_bytes = ledger->peak_scratch;
    workers_staging_use(engine->workers, &stats.staging_bytes, &stats.peak_staging_bytes);

    stats.pinned_bytes = engine->rolls.pinned_bytes;
    LIST_FOR_EACH (node, &engine->loads.all) {
        const load *load = CONTAINER_OF(node, struct load, node);
        stats.jobs++;
        if (load->need == BERTH_NEED_PINNED)
            stats.pinned_bytes += load->charge.cost;
        // A pin stays beside the rung that replaces it, even over the budget.
        if (load->resource->slot && bid_tier(load->resource) == TIER_PINNED)
            stats.pinned_bytes += commands_slot(&engine->commands, load->resource->slot)->cost;
    }
    return stats;
}
