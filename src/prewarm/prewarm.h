// The prewarm planner: turns the pictures on screen, in groups and in the window of hints into
// wishes, within the allowances. An update looks only at the pictures that have changed.
#pragma once

#include "base/handles.h"
#include "prewarm/picture.h"
#include "residency/engine.h"

typedef ARRAY(picture *) picture_list;

// One walk along the window, in four passes.
typedef enum hint_pass {
    HINTS_IDLE,
    HINTS_SHED_WARM,     // backwards, while the resident allowance is exceeded
    HINTS_PROMOTE,       // finished pictures move to it, where they fit
    HINTS_SHED_PREPARED, // backwards, while the preparation allowance is exceeded
    HINTS_START,         // hints are started in order
} hint_pass;

// allowances.c's
typedef struct allowances {
    berth_allowance allowed;
    uint64_t epoch; // rises with the allowance and when the window changes
    uint64_t bytes[ACCOUNT_COUNT];
    list_node spare; // least recently used first
    size_t spare_count;
    uint64_t abandoned_bytes; // that cancelled loads still hold, of preparation
    uint64_t shed_bytes;      // evicted, and perhaps not yet destroyed
    uint64_t peak_warm_bytes, peak_preparation_bytes;

    hint_pass pass;
    bool outdated;
    size_t cursor;
    size_t last_waiting;    // no picture after this place waits
    uint64_t passed_bytes;  // of the waiting pictures that this pass has passed
    size_t judged;          // the hints up to this place are known to be deferred or not
    bool awaiting_releases; // a hint waits for the engine's count to move on from `releases`
    uint64_t releases;
} allowances;

// groups.c's
typedef struct groups {
    handle_table handles;
    list_node all;
    uint64_t counts;
    uint64_t room; // that they were last judged by
    bool outdated;
} groups;

enum {
    RECENT_BITS = 9
};

struct prewarmer {
    engine *engine;
    berth_files *files;
    map by_key, rings;
    picture *recent[1 << RECENT_BITS]; // by the address of the path that found them
    ARRAY(char) key;
    picture_list shown, window, scratch;
    bool hints_previews;
    groups groups;
    allowances allowances;

    list_node reviewed, outdated, urgent;
    uint64_t mounts;
    size_t awaited;
    uint64_t unclaimed_bytes;
};

// planner.c

void prewarm_init(prewarmer *prewarmer, engine *engine, berth_files *files);
void prewarm_free(prewarmer *prewarmer); // after engine_halt

// Has a picture looked at in a coming update.
void prewarm_outdate(picture *picture);

// Counts a picture anew, as awaited or as unclaimed.
void prewarm_reckon(picture *picture);

void prewarm_update(prewarmer *prewarmer, berth_allowance allowance);
bool prewarm_settled(const prewarmer *prewarmer);

// Forgets every picture of this path.
void prewarm_reload(prewarmer *prewarmer, const char *path);

// After device loss: costs are taken anew, and pictures that were shed may come back.
void prewarm_renew(prewarmer *prewarmer);

// window.c: what the host says and asks

bool prewarm_hint(prewarmer *prewarmer, const berth_picture *requests, size_t count);
bool prewarm_show(prewarmer *prewarmer, const berth_picture *requests, size_t count);
berth_picture_status prewarm_query(prewarmer *prewarmer, const berth_picture *request);

// groups.c

void groups_init(groups *groups);
void groups_free(prewarmer *prewarmer);
uint64_t group_open(prewarmer *prewarmer, const berth_picture *requests, size_t count);
berth_group_status group_query(prewarmer *prewarmer, uint64_t handle);
void group_close(prewarmer *prewarmer, uint64_t handle);

// Finds out which groups can fit. `recount` is for when what they would take has changed.
void groups_outdate(groups *groups, bool recount);
void groups_judge(prewarmer *prewarmer, int64_t *effort);
bool groups_settled(const prewarmer *prewarmer);

// allowances.c

void allowances_init(allowances *allowances);
void allowances_set(allowances *allowances, berth_allowance allowed);

// Lets what was shed come back, and starts the walk anew.
void allowances_renew(allowances *allowances);

// Books a picture to the account that it now belongs to, and wishes for it if it is not in demand.
void allowances_rebook(picture *picture);

void allowances_walk(prewarmer *prewarmer, int64_t effort);
bool allowances_settled(const prewarmer *prewarmer);

static inline uint64_t warm_bytes(const allowances *allowances) {
    return allowances->bytes[ACCOUNT_WARM] + allowances->bytes[ACCOUNT_SPARE];
}

static inline uint64_t preparation_bytes(const allowances *allowances) {
    return allowances->bytes[ACCOUNT_PREPARING] + allowances->bytes[ACCOUNT_WAITING] +
           allowances->abandoned_bytes;
}
