// A resource is one GPU object at one of its rungs: a buffer, a texture, or an opaque thing of the
// host's. Whoever uses it holds a claim and states a wish. Frame thread only.
#pragma once

#include "arbiter/arbiter.h"
#include "base/cancel.h"
#include "cost/band.h"

#include <berth/gpu.h>

typedef struct engine engine;
typedef struct resource resource;

// Rungs count from 0, which is exact, to the coarsest. NO_RUNG is coarser than any.
enum {
    MOST_RUNGS = 48,
    FORMER_RUNG = MOST_RUNGS, // on the GPU, but of a ladder that the resource no longer has
    NO_RUNG = UINT8_MAX
};

// Among the jobs of one need, those of a higher precedence are worked on first. The top one,
// if pinned, also overtakes started jobs, and the newest of those goes first.
enum {
    USUAL_PRECEDENCE = 128,
    REFINING_PRECEDENCE = UINT8_MAX - 2,
    // A hint with this one is worked on among the pins, before those that refine.
    IMMINENT_PRECEDENCE = UINT8_MAX - 1,
    TOP_PRECEDENCE = UINT8_MAX
};

// A zeroed wish is for nothing.
typedef struct wish {
    uint8_t tier, priority; // the rank of its floor
    uint8_t floor, finest;  // the coarsest rung that is of use, and the finest
    uint8_t precedence;
    bool floor_is_lent; // another resource holds it, so only the rungs above are bid for
    // Its one rung is exact, and so is any finer one that others get. The resource then keeps no
    // more than it is granted. Without a tier, this keeps the rung while there is room.
    bool fitted;
    // Ranks the rungs above the floor: the pixels that one unit of the recipe's error spans on
    // screen, times the area covered.
    float weight;
} wish;

// One user's hold on a resource, which lives while it has a claim.
typedef struct claim {
    list_node node;
    resource *resource;
    wish wish;
    // Optional: the resource's rung, grant, load or error has changed. Must not call the engine.
    void (*changed)(struct claim *claim);
} claim;

// What it takes to load one rung.
typedef struct estimate {
    berth_resource_desc desc;
    uint64_t scratch_bytes;
    band_needs bands;
} estimate;

// What one kind of resource provides.
typedef struct recipe {
    berth_resource_desc (*describe)(const resource *resource, uint32_t rung);
    // These two are NULL for a resource that the host fills itself. The first sets all but `desc`.
    // The second is called on a worker, may correct `*bytes`, and watches `cancel` if it takes
    // long.
    void (*estimate)(const engine *engine, const resource *resource, uint32_t rung,
                     estimate *estimate);
    producer *(*open)(resource *resource, uint32_t rung, uint64_t *bytes, const cancel_flag *cancel,
                      berth_error *error);
    // Nothing uses the resource any more.
    void (*release)(engine *engine, resource *resource);
    // With more than one rung: how far each is from the truth, in any unit.
    float (*error)(const resource *resource, uint32_t rung);
    // Optional: a load has ended, so no worker uses the resource for now.
    void (*unloaded)(resource *resource, bool read_failed);
    // With lossy rungs: one was made, with this block_error. Returns whether `error` has changed.
    bool (*measured)(resource *resource, uint32_t rung, float block_error);
    // Optional: what a wish comes to as the resource now stands. See resource_rebid.
    wish (*temper)(const resource *resource, wish wish);
    // Optional: false for a rung that is only a guess. It may be granted, and is loaded once its
    // owner has made it and called resource_set_rungs.
    bool (*ready)(const resource *resource, uint32_t rung);
} recipe;

typedef struct resource_desc {
    const recipe *recipe;
    const char *name; // for the trace
    const char *file; // for errors
    // Room for one of each for every rung.
    step *steps;
    uint64_t *costs;
    uint8_t rungs;
    // A bit for each rung that is the one above it, compressed. A finer rung of that kind does not
    // do for an exact one.
    uint64_t lossy;
    // It stands in for some of what another is short of, so its bytes are not wanted as well.
    bool stands_in;
    // From this rung on its bytes are in memory, as a cooked model's floors are. 0 if none is.
    uint8_t held_rung;
} resource_desc;

// Why a resource that is on the GPU, and not being replaced, is there.
typedef enum tenure {
    TENURE_NONE,
    TENURE_STALE,    // nobody wants it
    TENURE_OVERSIZE, // it was granted a coarser rung
    TENURE_DENIED,   // it is wanted, but was granted nothing
    TENURE_GRANTED,
    TENURE_PINNED,
    TENURE_COUNT
} tenure;

// What leaves for a resource can turn into the host's slack, and so make no room. If it tried again
// once those things were back, they would come and go for ever.
typedef enum displacement {
    DISPLACED_NOTHING,
    DISPLACED_OTHERS,  // wanted things have left for it
    DISPLACED_IN_VAIN, // and it lost its grant to slack, so it may take only unwanted room
} displacement;

// What bidding.c made of the claims, and what the arbiter answered.
typedef struct bid {
    ladder ladder;
    list_node node; // among all that bid, or those that are to bid anew
    bool outdated;
    uint8_t queue;   // in which it then waits
    uint64_t stops;  // a bit for the rung of each of the ladder's steps
    uint8_t granted; // a rung
    uint8_t precedence;
    uint8_t displacement;
    bool fitted;           // a wish is
    uint32_t costs_device; // the device that `costs` hold for
    uint64_t wanted_bytes, short_bytes, standing_in_bytes;
} bid;

// Anyone may read it.
struct resource {
    resource_desc desc;
    list_node claims;
    bid bid;

    uint8_t rung; // on the GPU
    uint8_t tenure;
    uint8_t refusals; // for want of memory, since it last arrived
    bool flaw_logged;
    uint32_t slot; // 0 unless it is on the GPU, and for an empty buffer
    struct load *load;
    struct failure *failure;
    uint64_t learnt_bytes; // the payload, if loading showed it to differ from the estimate
    uint64_t surplus;      // what shrinking to the granted rung would free
    list_node wanting, holding;
};

// Safe on a worker, since it does not involve the engine.
void resource_init(resource *resource, resource_desc desc);
void claim_attach(claim *claim, resource *resource);

// Takes effect in the next dispatch.
void claim_wish(engine *engine, claim *claim, wish wish);

// With the last claim, the resource leaves the GPU and is released once no load uses it.
void claim_drop(engine *engine, claim *claim, const char *reason);

// Its recipe now tempers wishes differently. That may mend a rung that the target could not take.
void resource_rebid(engine *engine, resource *resource);

// A wish for more detail that has yet to be judged no longer waits for what is absent and smaller.
void resource_hurry(engine *engine, resource *resource);

// Gives a resource that has no load another ladder, with the same rung 0.
void resource_set_rungs(engine *engine, resource *resource, step *steps, uint64_t *costs,
                        uint32_t rungs);

// Whether the arbiter has had its last word on it, as things stand.
bool resource_grant_is_final(const engine *engine, const resource *resource);

// How a claim's wish stands.
typedef enum standing {
    STANDING_UNWANTED,
    STANDING_COMING,  // not yet judged, or granted and not yet there
    STANDING_THERE,   // as much of it as was granted, or more
    STANDING_NO_ROOM, // not even its floor was granted
    STANDING_FAILED,
} standing;

standing claim_standing(const claim *claim);

// NULL also while a failed read is being tried again quickly.
const berth_error *resource_error(const resource *resource);

void resource_evict(engine *engine, resource *resource, const char *reason);

// The GPU bytes that a rung is charged.
uint64_t resource_cost(const engine *engine, resource *resource, uint32_t rung);

static inline bool rung_is_lossy(const resource *resource, uint32_t rung) {
    return rung < MOST_RUNGS && resource->desc.lossy >> rung & 1;
}

// Counts rungs, but for the lossy ones.
static inline uint32_t rung_level(const resource *resource, uint32_t rung) {
    return rung - (uint32_t)__builtin_popcountll(resource->desc.lossy << (63 - MIN(rung, 63)));
}

// Whether what is on the GPU is at least as good as a rung, which may be NO_RUNG.
static inline bool resource_has(const resource *resource, uint32_t rung) {
    return resource->rung <= rung && (rung == NO_RUNG || rung_is_lossy(resource, rung) ||
                                      !rung_is_lossy(resource, resource->rung));
}

static inline bool resource_ready(const resource *resource, uint32_t rung) {
    const recipe *recipe = resource->desc.recipe;
    return !recipe->ready || recipe->ready(resource, rung);
}

static inline bool resource_resident(const resource *resource) {
    return resource->rung != NO_RUNG;
}
