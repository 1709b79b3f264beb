// The residency engine: planners claim resources and state wishes, the arbiter grants what fits,
// and the engine brings that about safely. Everything here belongs to the frame thread.
#pragma once

#include "arbiter/slack.h"
#include "base/map.h"
#include "residency/caching.h"
#include "residency/commands.h"
#include "residency/ledger.h"
#include "residency/pace.h"
#include "residency/resource.h"
#include "residency/retry.h"
#include "residency/workers.h"

// What to give up although there is room, when the machine is short of memory.
typedef struct thrift {
    uint8_t rungs;  // taken off whatever has more than one; finer ones are not kept either
    uint16_t tiers; // a bit for each tier that leaves; that of TIER_NONE is for what nobody wants
} thrift;

// What a planner knows of its next wishes. A rung whose grant is about to fall is not worth
// loading.
typedef enum foresight {
    FORESEE_NOTHING,
    FORESEE_CHANGE, // while room is short, nothing is replaced by a finer rung
    FORESEE_MANY,   // nothing is loaded that has several rungs
} foresight;

// Outdated bids wait by rank, so that what is near does not wait behind a crowd that is far. All
// from TIER_NEEDED up are in the last queue.
enum {
    RANKS_PER_BID_QUEUE = 32,
    BID_QUEUES = (TIER_NEEDED - TIER_KEPT) * PRIORITIES / RANKS_PER_BID_QUEUE + 1
};

// bidding.c's
typedef struct bidding {
    arbiter arbiter;
    list_node current, outdated[BID_QUEUES]; // of bids
    list_node in_vain;                       // current, but DISPLACED_IN_VAIN
    uint64_t waiting;                        // a bit for each queue that may have some
    uint32_t favoured;                       // the queue whose turn it was to jump the others
    uint64_t wishes;                         // rises whenever one changes
    slack_belief slack;
    bool grants_left; // untaken by the last update
    bool slack_rose;  // since the arbiter's news was last taken in full
    uint64_t wanted_bytes, short_bytes, standing_in_bytes;
} bidding;

// resource.c's
typedef struct rolls {
    list_node wanting[RANK_COUNT];   // granted, not there and not loading; in the order of loading
    list_node holding[TENURE_COUNT]; // least recently changed first
    list_node refused;               // failures for want of memory
    uint64_t surplus, pinned_bytes;
} rolls;

// load.c's
typedef struct loads {
    list_node all, finished;
    list_node outbox; // parcels
    uint32_t by_need[BERTH_NEED_PINNED + 1];
    uint64_t abandoned_speculation; // the peaks of hints' loads that have yet to let go
} loads;

// The table of textures is in parts, so that no update has to rebuild all of it.
enum {
    TEXTURE_TABLES = 256
};

struct engine {
    berth_desc desc; // with its defaults filled in
    const berth_host *host;
    workers *workers;
    command_queue commands;
    ledger ledger;
    retries retries;
    list_node tasks, ended_jobs;
    loads loads;
    thrift thrift;
    uint32_t device; // rises with each reset
    bool halted;
    foresight foresight;
    pace pace;

    bool review;        // something changed that admission has not seen
    uint64_t releases;  // rises whenever charged bytes come back
    berth_stats counts; // only its counters

    map textures[TEXTURE_TABLES]; // by what makes two the same
    rolls rolls;
    bidding bidding;
    caching caching;
};

bool engine_init(engine *engine, const berth_desc *desc, shelf *shelf, berth_error *error);

// Stops calling the host's adapter and tracer, which may be gone before the context is.
void engine_detach_host(engine *engine);

// Ends all work and forgets what is on the GPU. Tasks that have not worked are done without.
void engine_halt(engine *engine);

// After engine_halt, and after every claim was dropped.
void engine_free(engine *engine);

bool engine_reset_gpu(engine *engine, const berth_gpu *gpu, berth_error *error);
void engine_set_budget(engine *engine, uint64_t bytes);
void engine_set_slack(engine *engine, uint64_t bytes);
void engine_set_thrift(engine *engine, thrift thrift);

void engine_set_foresight(engine *engine, foresight foresight);

// An update is: collect, let the planners wish, dispatch.
void engine_collect(engine *engine);
void engine_dispatch(engine *engine);

// What a planner may take of this update. It leaves most for wishes that have yet to be judged.
int64_t engine_planning_effort(const engine *engine);

// False if the ticket is not one that the host holds, or held before a reset.
bool engine_acknowledge(engine *engine, uint64_t ticket, bool succeeded);

// Whether an update would do something now, and whether anything is under way at all.
bool engine_has_news(const engine *engine);
bool engine_settled(const engine *engine);

// The nanoseconds until a retry is due, or UINT64_MAX if none waits.
uint64_t engine_next_retry_ns(const engine *engine);

// Whether one waits that keeps the engine from being settled.
bool engine_retries_quickly(const engine *engine);

// Whether the arbiter's answers in this tier are final, as things stand.
static inline bool engine_decided(const engine *engine, tier tier) {
    return engine->bidding.arbiter.undecided < tier;
}

// And whether every resource has heard of its own.
static inline bool engine_grants_are_final(const engine *engine, tier tier) {
    return engine_decided(engine, tier) && list_empty(&engine->bidding.arbiter.news);
}

// The room that the pins leave, as of the last dispatch.
static inline uint64_t engine_unpinned_bytes(const engine *engine) {
    const arbiter *arbiter = &engine->bidding.arbiter;
    return (uint64_t)MAX(arbiter->room.bytes - arbiter->demands.tiers[TIER_PINNED].total.bytes, 0);
}

// What a scene's or a texture's choice comes to. Never the default.
static inline berth_compress engine_compress(const engine *engine, berth_compress asked) {
    return asked && (unsigned)asked <= BERTH_COMPRESS_ALWAYS ? asked : engine->desc.compress;
}

uint64_t engine_now(const engine *engine);
berth_stats engine_stats(const engine *engine);
