// The roots of some neighbouring meshes of one asset, as one buffer. A root is a few hundred bytes,
// which is far less than a GPU object is worth.
//
// It is wished for once enough of its members are down to their roots, or have been refused. While
// it is granted and there, it *lends* them their roots, and their own ladders start a rung higher.
#pragma once

#include "residency/engine.h"
#include "stream/draws.h"

struct gpu_asset;
struct mesh_ladder;

enum {
    MOST_MEMBERS = 64
};

// A member, as the bundle last saw it.
typedef struct member_state {
    uint16_t rank; // of its floor, or 0 if it is not wanted
    uint8_t precedence;
    uint8_t need;
} member_state;

// A bundle changes its members' grants, on which its own wish and grant rest, so it can go round in
// circles. This counts its turns for as long as the view and the budget stay the same.
typedef struct wavering {
    uint32_t round;
    uint64_t budget;
    uint32_t withdrawals;   // of its wish
    uint32_t oustings;      // losses of its grant while lending
    uint32_t self_oustings; // those that came as soon as it lent
} wavering;

typedef struct bundle {
    struct gpu_asset *owner;
    uint32_t count;
    uint64_t unbuilt; // a bit for each member
    bool formed;      // all are built, and `offsets` and `bytes` are true
    bool lends, awaits_builds, unfinished;
    uint32_t shown_slot;
    uint64_t lending_update; // in which it last began to lend
    wavering wavering;
    uint64_t bytes;
    list_node tending;

    claim claim;
    resource resource;
    step step;
    uint64_t cost;

    member_state states[MOST_MEMBERS];
    uint32_t offsets[MOST_MEMBERS]; // or ASSET_NONE for one that has no small root
    struct mesh_ladder *members[MOST_MEMBERS];
} bundle;

// A ladder's place in a bundle. Zeroed if it has none.
typedef struct membership {
    bundle *bundle;
    uint32_t index;
} membership;

// On a worker, once the asset has its ladders. False if memory ran out.
bool bundles_create(struct gpu_asset *asset);

// A member's wishes, grant or rungs have changed. It does not call the engine.
void bundle_follow_member(const struct mesh_ladder *ladder);

// False if it must be tended again in the next update.
bool bundle_tend(bundle *self);

void bundle_leave(bundle *self);

// The root that a member can draw from its bundle. The slot is 0 if there is none.
coarse_draw bundle_root(const struct mesh_ladder *ladder);

static inline bool bundle_lends_to(membership member) {
    return member.bundle && member.bundle->lends &&
           member.bundle->offsets[member.index] != ASSET_NONE;
}

static inline bool bundle_awaits(membership member) {
    return member.bundle && member.bundle->awaits_builds;
}
