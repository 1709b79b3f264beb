#include "base/arith.h"
#include "os/host.h"
#include "os/thread.h"
#include "residency/internal.h"

enum {
    MOST_THREADS = 256,
    LEAST_STAGING = 4 * STAGING_GRANULE
};

// Far above any GPU, and low enough for signed sums.
#define LARGEST_BUDGET (UINT64_C(1) << 56)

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

bool engine_init(engine *engine, const berth_desc *given, berth_error *error) {
    berth_desc *desc = &engine->desc;
    *desc = *given;
    desc->host = host_resolve(&given->host);
    engine->host = &desc->host;
    if (desc->threads > MOST_THREADS)
        return fail(error, BERTH_ERROR_ARGUMENT, "at most %d threads can be used", MOST_THREADS);
    staging staging;
    if (!prepare_gpu(engine->host, &desc->gpu, &staging, error))
        return false;
    desc->clock.now = OR_DEFAULT(desc->clock.now, system_clock);
    desc->time_slice_us = OR_DEFAULT(desc->time_slice_us, 2000);
    desc->upload_per_frame = OR_DEFAULT(desc->upload_per_frame, desc->gpu.staging_bytes);
    desc->preparation_limit = OR_DEFAULT(desc->preparation_limit, 512 * BERTH_MIB);

    for (uint32_t rank = 0; rank < RANK_COUNT; rank++) {
        list_init(&engine->wanting[rank]);
        list_init(&engine->holding[rank].list);
    }
    list_node *lists[] = {&engine->oversize,       &engine->failed, &engine->loads,
                          &engine->finished_loads, &engine->outbox, &engine->tasks};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        list_init(lists[i]);
    engine_set_budget(engine, OR_DEFAULT(desc->gpu_budget, 1024 * BERTH_MIB));

    engine->workers = workers_create(desc, error);
    if (!engine->workers) {
        staging_free(&staging, engine->host);
        return false;
    }
    workers_set_staging(engine->workers, staging);
    return true;
}

static void collect_from_workers(engine *engine) {
    list_node parcels, ended;
    list_init(&parcels);
    list_init(&ended);
    workers_collect(engine->workers, &parcels, &ended);
    LIST_FOR_EACH (node, &parcels)
        CONTAINER_OF(CONTAINER_OF(node, parcel, node)->job, load, job)->outstanding++;
    list_splice(&engine->outbox, &parcels);
    for (list_node *node; (node = list_pop(&ended));) {
        job *job = CONTAINER_OF(node, struct job, node);
        job->finish(job);
    }
}

static void acknowledge_everything(engine *engine) {
    berth_command command;
    while (commands_next(&engine->commands, &command))
        continue;
    while (!commands_idle(&engine->commands))
        engine_acknowledge(engine, engine->commands.oldest, true);
}

// Winds everything down in the usual way, but answers the commands in the host's place.
static void forget_gpu(engine *engine, const char *reason) {
    LIST_FOR_EACH (node, &engine->loads)
        load_abandon(CONTAINER_OF(node, load, node), reason);
    LIST_FOR_EACH (node, &engine->loads)
        if (CONTAINER_OF(node, load, node)->working)
            workers_drain(engine->workers, &CONTAINER_OF(node, load, node)->job);
    collect_from_workers(engine);
    loads_send(engine);
    acknowledge_everything(engine);
    loads_conclude(engine);
    for (uint32_t rank = 0; rank < RANK_COUNT; rank++)
        LIST_FOR_EACH (node, &engine->holding[rank].list)
            resource_forget(engine, CONTAINER_OF(node, resource, holding));
    acknowledge_everything(engine);
    commands_clear(&engine->commands);
    engine->ledger.slack = 0;
}

void engine_detach_host(engine *engine) {
    engine->desc.gpu.measure = NULL;
    engine->desc.tracer.record = NULL;
}

void engine_halt(engine *engine) {
    LIST_FOR_EACH (node, &engine->tasks)
        task_cancel(engine, CONTAINER_OF(node, task, node));
    LIST_FOR_EACH (node, &engine->tasks)
        workers_drain(engine->workers, &CONTAINER_OF(node, task, node)->job);
    forget_gpu(engine, "shut down");
}

void engine_free(engine *engine) {
    workers_destroy(engine->workers);
    commands_free(&engine->commands, engine->host);
    map_free(engine->host, &engine->textures);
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
    workers_set_staging(engine->workers, staging);
    resources_retry(engine);
    return true;
}

void engine_set_budget(engine *engine, uint64_t bytes) {
    bytes = MIN(bytes, LARGEST_BUDGET);
    if (bytes == engine->ledger.budget)
        return;
    engine->ledger.budget = bytes;
    resources_retry(engine);
}

void engine_set_slack(engine *engine, uint64_t bytes) {
    ledger *ledger = &engine->ledger;
    bytes = MIN(bytes, LARGEST_BUDGET);
    engine->review |= bytes != ledger->slack;
    ledger->slack = bytes;
}

void engine_set_thrift(engine *engine, thrift thrift) {
    engine->review |= thrift != engine->thrift;
    engine->thrift = thrift;
}

void engine_collect(engine *engine) {
    // The peak takes in slack only here: between updates a host may report it and acknowledge the
    // destroys that became slack in either order.
    engine->ledger.peak_gpu = MAX(engine->ledger.peak_gpu, ledger_charged(&engine->ledger));
    engine->counts.frames++;
    collect_from_workers(engine);
    loads_conclude(engine);
}

void engine_dispatch(engine *engine) {
    if (engine->review)
        admission_review(engine);
    if (list_empty(&engine->loads) && list_empty(&engine->tasks))
        return;
    workers_lend_thread(engine->workers);
    workers_kick(engine->workers);
    collect_from_workers(engine);
    if (!list_empty(&engine->outbox)) {
        loads_send(engine);
        workers_kick(engine->workers);
    }
}

void engine_acknowledge(engine *engine, uint64_t ticket, bool succeeded) {
    const order *order = commands_acknowledge(&engine->commands, ticket);
    if (order && order->load) {
        load_acknowledge(order, succeeded);
    } else if (order) {
        const gpu_slot *slot = commands_slot(&engine->commands, order->command.slot);
        engine->ledger.retiring -= slot->charged;
        engine->ledger.padding -= slot->charged - slot->desc.bytes;
        engine->ledger.retiring_objects--;
        engine->ledger.objects--;
        commands_close_slot(&engine->commands, order->command.slot);
        engine->releases++;
        engine->review = true;
    }
}

bool engine_has_news(const engine *engine) {
    return engine->review || !list_empty(&engine->outbox) || !list_empty(&engine->finished_loads);
}

bool engine_settled(const engine *engine) {
    return !engine->review && list_empty(&engine->loads) && list_empty(&engine->tasks) &&
           commands_idle(&engine->commands);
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
    stats.gpu_bytes = ledger_charged(ledger);
    stats.resident_bytes = ledger->resident;
    stats.uploading_bytes = ledger->uploading;
    stats.retiring_bytes = ledger->retiring;
    stats.slack_bytes = ledger->slack;
    stats.padding_bytes = ledger->padding;
    stats.shortfall_bytes = engine->blocked_bytes;
    stats.scratch_bytes = ledger->scratch;
    stats.peak_gpu_bytes = MAX(ledger->peak_gpu, stats.gpu_bytes);
    stats.peak_scratch_bytes = ledger->peak_scratch;
    workers_staging_use(engine->workers, &stats.staging_bytes, &stats.peak_staging_bytes);

    stats.pinned_bytes = (uint64_t)engine->holding[RANK_PINNED].total.bytes;
    LIST_FOR_EACH (node, &engine->loads) {
        const load *load = CONTAINER_OF(node, struct load, node);
        stats.jobs++;
        if (load->need == BERTH_NEED_PINNED)
            stats.pinned_bytes += load->charged;
    }
    return stats;
}

static bool step_task(job *job, bool cancelled) {
    task *task = CONTAINER_OF(job, struct task, job);
    if (!cancelled)
        task->run(task);
    return true;
}

static void finish_task(job *job) {
    task *task = CONTAINER_OF(job, struct task, job);
    list_remove(&task->node);
    task->done(task);
}

bool task_start(engine *engine, task *task, berth_need need, uint8_t priority) {
    task->job = (job){.step = step_task, .finish = finish_task};
    if (!workers_submit(engine->workers, &task->job, need, priority))
        return false;
    list_append(&engine->tasks, &task->node);
    return true;
}

void task_rank(engine *engine, task *task, berth_need need, uint8_t priority) {
    workers_rank(engine->workers, &task->job, need, priority);
}

void task_cancel(engine *engine, task *task) {
    workers_cancel(engine->workers, &task->job);
}
