// What the engine's own files call in one another.
#pragma once

#include "residency/engine.h"
#include "residency/production.h"

typedef enum load_stage {
    LOAD_WORKING, // the workers have it
    LOAD_SENDING, // only its parcels and commands are left
} load_stage;

typedef enum load_fate {
    FATE_GOOD,
    FATE_ABANDONED,
    FATE_FAILED,
} load_fate;

// Bringing one rung of a resource to the GPU.
typedef struct load {
    engine *engine;
    resource *resource;
    list_node node, finished_node;
    load_stage stage;
    load_fate fate;
    const char *reason;       // why it was abandoned
    const berth_error *error; // why it failed
    uint32_t rung;
    berth_resource_desc desc;
    berth_need need;
    bool speculative; // for a hint
    charge charge;
    uint64_t scratch, peak;
    uint64_t start_ns;
    uint32_t slot;        // once its create is queued
    uint32_t outstanding; // parcels in the outbox, and unacknowledged commands
    uint64_t sent_bytes;
    production production;
} load;

// resource.c

extern const berth_error out_of_memory;

void rolls_init(rolls *rolls);

// Puts a resource in the rolls that its state calls for, and tells its claims.
void resource_changed(engine *engine, resource *resource);

// Whether it takes a load to bring its grant about.
bool resource_lacks_grant(const resource *resource);

// What a load does to its resource. The last may release it.
void resource_begin_load(engine *engine, resource *resource, load *load);
void resource_learn_bytes(engine *engine, resource *resource, uint64_t bytes);
void resource_end_load(engine *engine, const load *load);

// Sets both of its names, which must outlast their use.
void resource_rename(resource *resource, const char *name);

// Takes it off the GPU, without a word in the trace.
void resource_forget(engine *engine, resource *resource);

void resource_fail(engine *engine, resource *resource, const berth_error *error);

// Whether it has failed in a way that only a change of the budget or of its wishes can mend.
bool resource_given_up(const resource *resource);

// Keeps admission from looking at it until its next grant.
void resource_set_aside(resource *resource);

// Lets every resource try again that failed only for want of memory.
void resources_retry(engine *engine);

// Moves a slot's bytes to those retiring, and queues its destroy.
void slot_retire(engine *engine, uint32_t slot, book from);

// bidding.c

void bidding_init(bidding *bidding);

// Has the resource, or every one, bid anew in a coming dispatch.
void bid_outdate(engine *engine, resource *resource);
void bids_renew(engine *engine);

// Forgets what it has learnt of the host's slack, so those that displaced others in vain try again.
void bids_forgive(engine *engine);

// As bid_outdate, where a claim's wish has changed.
void bid_follow_wish(engine *engine, resource *resource, wish before, wish after);

// As bid_outdate, where its costs have changed too.
void bid_forget_costs(engine *engine, resource *resource);

// It has arrived or left, and a failure may have begun or ended.
void bid_follow_rung(engine *engine, resource *resource);

// Bids at once with the rungs of `desc`.
void bid_change_ladder(engine *engine, resource *resource, step *steps, uint64_t *costs,
                       uint32_t rungs);

void bid_note_displacing(resource *resource);
void bid_withdraw(engine *engine, resource *resource);

// The tier of its floor, and where its next load stands among all others.
tier bid_tier(const resource *resource);
uint32_t bid_load_order(const resource *resource);

// The granted one; or first its floor, if that can be on screen long before.
uint32_t bid_next_rung(const resource *resource);

// Bids, has the arbiter review, and passes its grants on.
void bidding_advance(engine *engine);
bool bidding_settled(const engine *engine);

// load.c

void loads_init(loads *loads);
berth_need need_of_tier(tier tier);

// Charges and starts it, or fails the resource.
void load_start(engine *engine, resource *resource, uint32_t rung, const estimate *estimate);

// Follows a change of the resource's grant from the rung `before`.
void load_steer(load *load, uint32_t before);
void load_abandon(load *load, const char *reason);

// Takes over parcels from the workers.
void loads_receive(engine *engine, list_node *parcels);

// Queues the commands of waiting parcels, up to the frame's cap.
void loads_send(engine *engine);
void load_acknowledge(const order *order, bool succeeded);

// Ends the loads that wait for nothing any more.
void loads_conclude(engine *engine);

// admission.c

// Starts the loads of what is granted, as room is made for them.
void admission_review(engine *engine);

// engine.c

void engine_trace(const engine *engine, berth_event event);
