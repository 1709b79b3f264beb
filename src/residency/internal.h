// What the engine's own files call in one another.
#pragma once

#include "residency/engine.h"

// Bringing one level of a resource to the GPU.
typedef struct load {
    job job;
    engine *engine;
    resource *resource;
    list_node node, finished_node;
    load_plan plan;
    uint32_t level;
    berth_need need;
    uint64_t charged, scratch, peak;
    uint64_t start_ns;
    uint32_t slot;        // once its create is queued
    uint32_t outstanding; // parcels in the outbox, and unacknowledged commands
    uint64_t sent_bytes;
    bool working;               // the workers have it
    const char *abandoned;      // why, if it is
    const berth_error *refusal; // a failure on the frame thread's side

    // The worker's, until it hands over a parcel or ends.
    producer *producer;
    uint64_t made_bytes, unmade_bytes;
    uint8_t *own_band, *whole_block;
    parcel *whole;
    berth_error error;
    band band;
} load;

// resource.c

uint32_t wish_rank(berth_need need, uint8_t priority);

// Puts a resource in the lists that its state calls for.
void resource_relist(engine *engine, resource *resource);

// These three tell the claims.
void resource_arrive(engine *engine, resource *resource, uint32_t slot, uint32_t level);
void resource_forget(engine *engine, resource *resource);
void resource_fail(engine *engine, resource *resource, const berth_error *error);

// Releases it if it has neither a claim nor a load.
void resource_collect(engine *engine, resource *resource);

// Lets every resource try again that failed only for want of memory, or of room.
void resources_retry(engine *engine);

// Moves a slot's bytes from `account` to those retiring, and queues its destroy.
void slot_retire(engine *engine, uint32_t slot, uint64_t *account);

// load.c

extern const berth_error out_of_memory;

load_plan plan_load(const engine *engine, const resource *resource, uint32_t level);
uint64_t plan_cost(const engine *engine, const load_plan *plan);

// What counts against the preparation limit.
uint64_t plan_peak(const engine *engine, const load_plan *plan, uint64_t cost);

// Charges and starts it, or fails the resource.
void load_start(engine *engine, resource *resource, uint32_t level, const load_plan *plan,
                uint64_t cost);
void load_rank(load *load);
void load_abandon(load *load, const char *reason);

// Queues the commands of waiting parcels, up to the frame's cap.
void loads_send(engine *engine);
void load_acknowledge(const order *order, bool succeeded);

// Ends the loads that wait for nothing any more.
void loads_conclude(engine *engine);

// admission.c

// Starts the loads that fit, and makes room for those that deserve it.
void admission_review(engine *engine);

// engine.c

void engine_trace(const engine *engine, berth_event event);
