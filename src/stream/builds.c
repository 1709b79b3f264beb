#include "stream/builds.h"

#include "cache/models.h"
#include "detail/build.h"
#include "detail/table.h"
#include "stream/gpu_asset.h"

// Enough to keep the workers busy from one update to the next.
#define MOST_RUNNING 128
#define MOST_STARTED 64 // in one update

typedef struct build {
    task task;
    retry retry;
    builds *owner;
    mesh_ladder *ladder;
    uint64_t scratch_bytes;
    uint32_t attempts;
    bool large, cancelled;

    // The worker's.
    detail_fetch *fetch; // from the cache, which is tried first
    detail_build *work;
    bool built; // rather than found
    build_result result;
    built_rungs *made;
    berth_error error;
} build;

void builds_init(builds *builds, engine *engine) {
    builds->engine = engine;
    store_init(&builds->store, engine->host, engine->desc.derived_limit);
    for (size_t i = 0; i < BUILD_QUEUES; i++)
        list_init(&builds->queues[i]);
}

void builds_free(builds *builds) {
    store_destroy(&builds->store);
}

static const asset *index_of(const build *build) {
    return build->ladder->buffer->owner->model->asset;
}

// ---- On a worker

static build_result fail_for_memory(build *self) {
    (void)fail_memory(&self->error);
    error_name(&self->error, source_name(index_of(self)->source));
    return BUILD_FAILED;
}

static build_result advance(build *self, detail **made) {
    const asset *asset = index_of(self);
    uint32_t mesh = self->ladder->mesh;
    if (detail_is_cooked(asset, mesh))
        return (*made = detail_read_cooked(asset, mesh, &self->error)) ? BUILD_DONE : BUILD_FAILED;
    if (!self->built && !self->fetch)
        self->fetch =
            detail_fetch_open(self->ladder->buffer->owner->model->tie, mesh, &self->owner->store);
    step_result fetched = self->fetch ? detail_fetch_step(self->fetch, made) : STEP_FAILED;
    if (fetched == STEP_PAUSED)
        return BUILD_PAUSED;
    detail_fetch_close(self->fetch);
    self->fetch = NULL;
    if (fetched == STEP_DONE)
        return BUILD_DONE;
    self->built = true;
    if (!self->work)
        self->work = detail_build_open(asset, &asset->meshes.items[mesh], &self->owner->store);
    if (!self->work)
        return fail_for_memory(self);
    detail_build_watch(self->work, &self->task.job.cancelled);
    return detail_build_step(self->work, made, &self->error);
}

static void take_step(task *task) {
    build *self = CONTAINER_OF(task, build, task);
    detail *made = NULL;
    self->result = advance(self, &made);
    if (made)
        self->made = built_rungs_create(self->ladder, made, self->result == BUILD_STAND_IN);
    if (made && !self->made)
        self->result = fail_for_memory(self);
    task->unfinished = self->result == BUILD_PAUSED;
    if (self->result >= BUILD_DONE) {
        detail_build_close(self->work);
        self->work = NULL;
    }
}

// ---- On the frame thread

static void paused(task *task);

// A job that has begun goes before the others of its need, so a long one has a need to itself.
static bool submit(build *self) {
    self->task = (task){take_step, paused};
    return task_start(self->owner->engine, &self->task,
                      self->large ? BERTH_NEED_NONE : BERTH_NEED_SOON, 0);
}

static void end(build *self) {
    builds *owner = self->owner;
    mesh_ladder *ladder = self->ladder;
    list_remove(&self->retry.node);
    detail_fetch_close(self->fetch);
    detail_build_close(self->work);
    ledger_refund_building(&owner->engine->ledger, self->scratch_bytes);
    owner->engine->review = true;
    owner->running--;
    owner->blocked = false;
    mem_free(owner->engine->host, self);
    ladder->build = NULL;
    ladder->buffer->owner->unfinished--;
    builds_follow(owner, ladder);
    gpu_asset_let_go(ladder->buffer->owner);
}

// The mesh goes on with its stand-in or its own bytes, so that is no failure of its scene.
static void give_up(mesh_ladder *ladder, const berth_error *error) {
    gpu_asset *asset = ladder->buffer->owner;
    if (asset->last_build_failure != error->code)
        log_line(asset->owner->engine->host, BERTH_LOG_WARNING, "%s", error->message);
    asset->last_build_failure = error->code;
    ladder_receive(ladder, NULL);
}

static void resume(retry *retry) {
    static const berth_error no_memory = {BERTH_ERROR_MEMORY, "out of memory"};
    build *self = CONTAINER_OF(retry, build, retry);
    if (submit(self))
        return;
    if (!self->owner->engine->halted)
        give_up(self->ladder, &no_memory);
    end(self);
}

// A ladder keeps its last detail for as long as its asset lives, if that has any rungs.
static void deposit_detail(const mesh_ladder *ladder, const detail *detail) {
    gpu_asset *asset = ladder->buffer->owner;
    asset->unreleased +=
        detail->rung_count &&
        cache_deposit_detail(asset->model->tie, ladder->mesh, detail, gpu_asset_deposited, asset);
}

static void paused(task *task) {
    build *self = CONTAINER_OF(task, build, task);
    engine *engine = self->owner->engine;
    build_result result =
        task->worked && !self->cancelled && !engine->halted ? self->result : BUILD_PAUSED;
    if (result == BUILD_DONE && self->built)
        deposit_detail(self->ladder, self->made->detail);
    if (result == BUILD_STAND_IN || result == BUILD_DONE)
        ladder_receive(self->ladder, self->made);
    else
        built_rungs_free(engine->host, self->made);
    self->made = NULL;
    self->owner->finished += result == BUILD_DONE && self->built;
    if (result == BUILD_STAND_IN) {
        resume(&self->retry);
        return;
    }
    bool passing = self->error.code == BERTH_ERROR_IO || self->error.code == BERTH_ERROR_MEMORY;
    if (result == BUILD_FAILED && passing && ++self->attempts <= QUICK_ATTEMPTS) {
        retry_later(&engine->retries, &self->retry, self->attempts, engine_now(engine));
        return;
    }
    if (result == BUILD_FAILED)
        give_up(self->ladder, &self->error);
    end(self);
}

void builds_cancel(build *build) {
    build->cancelled = true;
    if (task_running(&build->task))
        task_cancel(build->owner->engine, &build->task);
    else
        end(build);
}

void builds_follow(builds *builds, mesh_ladder *ladder) {
    const resource *resource = &ladder->buffer->resource;
    bool needed = ladder_needs_building(ladder), queued = list_linked(&ladder->queued);
    // Others may be waiting for the room that one on the GPU will free.
    uint32_t rank = resource->slot || !needed ? RANK_COUNT - 1 : resource->bid.ladder.steps[0].rank;
    uint16_t queue = (uint16_t)(rank / RANKS_PER_QUEUE);
    if (needed == queued && (!needed || queue == ladder->queue))
        return;
    ladder->queue = queue;
    builds->blocked = false;
    builds->queued += (uint32_t)needed - queued;
    ladder->buffer->owner->unfinished += (uint32_t)needed - queued;
    list_remove(&ladder->queued);
    if (needed)
        list_append(&builds->queues[queue], &ladder->queued);
}

// With room nothing may be built, so a grant must be final. But under a fast camera none ever is,
// and where far more is wanted than fits, few builds are in vain.
static bool surely_needed(const engine *engine, const mesh_ladder *ladder) {
    return engine->bidding.wanted_bytes / 2 > engine->ledger.budget ||
           resource_grant_is_final(engine, &ladder->buffer->resource);
}

// False if it must wait.
static bool start(builds *builds, mesh_ladder *ladder) {
    engine *engine = builds->engine;
    gpu_asset *owner = ladder->buffer->owner;
    const asset *asset = owner->model->asset;
    const asset_mesh *mesh = &asset->meshes.items[ladder->mesh];
    uint64_t scratch_bytes = MIN(detail_build_scratch_bytes(asset, mesh), LARGEST_COST);
    if (owner->model->tie)
        scratch_bytes = MAX(scratch_bytes, CACHE_READING_BYTES);
    if (builds->running == MOST_RUNNING || !surely_needed(engine, ladder) ||
        !ledger_charge_building(&engine->ledger, scratch_bytes, engine->desc.preparation_limit))
        return false;
    build *made = mem_alloc(engine->host, sizeof *made);
    if (!made) {
        ledger_refund_building(&engine->ledger, scratch_bytes);
        give_up(ladder, &(berth_error){BERTH_ERROR_MEMORY, "out of memory"});
        builds_follow(builds, ladder);
        return true;
    }
    *made = (build){
        .retry = {resume}, builds, ladder, scratch_bytes, .large = detail_is_large(asset, mesh)};
    ladder->build = made;
    builds->running++;
    owner->unfinished++;
    owner->unreleased++;
    builds_follow(builds, ladder);
    resume(&made->retry);
    return true;
}

void builds_start(builds *builds) {
    for (size_t i = BUILD_QUEUES, left = MOST_STARTED; builds->queued && left && i--;) {
        for (; left && !list_empty(&builds->queues[i]); left--) {
            mesh_ladder *ladder = CONTAINER_OF(builds->queues[i].next, mesh_ladder, queued);
            if (!ladder_needs_building(ladder))
                builds_follow(builds, ladder);
            else if ((builds->blocked = !start(builds, ladder)))
                return;
        }
    }
}
