// The prewarm planner: turns the pictures on screen, in groups and in the window of hints into
// wishes, within the allowances.
#pragma once

#include "base/handles.h"
#include "image/image.h"
#include "residency/engine.h"
#include "residency/texture.h"

#include <berth/prewarm.h>

// Which allowance a picture is charged to.
typedef enum account {
    ACCOUNT_NONE,      // it holds nothing, or is in demand
    ACCOUNT_PREPARING, // its estimated peak, to preparation
    ACCOUNT_WAITING,   // finished, but still charged to preparation
    ACCOUNT_WARM,      // to the resident allowance
} account;

// Everything known about one request, for as long as it is named or holds memory.
typedef struct picture {
    struct prewarmer *owner;
    list_node node;
    berth_picture request; // its path points into `key`

    uint32_t demands; // places on screen
    uint32_t groups;
    uint32_t hint; // its place in the window, from 1

    task probe;
    berth_need probe_need;
    uint64_t probed_mounts; // the generation that the probe saw
    bool probe_ran;
    source *found; // the probe's until it is done, with the next two
    image_header found_header;
    berth_error probe_error;

    source *source; // once the header is known and good
    image_header header;
    berth_image_desc desc;
    texture_forecast forecast;
    uint64_t mounts; // the generation that this was true under
    bool failed;     // with `error`
    berth_error error;

    claim claim;
    account account;
    uint64_t shed_epoch; // when the allowances last pushed it out
    berth_picture_state waiting_as;

    size_t key_size;
    char key[];
} picture;

typedef ARRAY(picture *) picture_list;

typedef struct prewarmer {
    engine *engine;
    berth_files *files;
    map by_key;
    list_node pictures; // least recently used first
    picture_list shown, window, spare;
    handle_table groups;
    ARRAY(char) key;

    berth_allowance allowance;
    uint64_t epoch; // rises with the allowance and when the window changes
    uint64_t mounts;
    bool outdated;
    bool awaiting_releases;
    uint64_t releases;   // the engine's count at the last plan
    uint64_t shed_bytes; // evicted by us, and perhaps not yet destroyed

    uint64_t demand_bytes, hinted_bytes;
    uint64_t warm_bytes, preparation_bytes;
    uint64_t unhinted_bytes; // the share of the warm that is outside the window
    uint64_t unhinted_count;
    uint64_t waiting_bytes;   // the share of preparation that is finished
    uint64_t abandoned_bytes; // the share of preparation that cancelled loads still hold
    uint64_t peak_warm_bytes, peak_preparation_bytes;
} prewarmer;

// window.c: what the host says and asks

void prewarm_init(prewarmer *prewarmer, engine *engine, berth_files *files);
void prewarm_free(prewarmer *prewarmer); // after engine_halt

bool prewarm_hint(prewarmer *prewarmer, const berth_picture *requests, size_t count);
bool prewarm_show(prewarmer *prewarmer, const berth_picture *requests, size_t count);
berth_picture_status prewarm_query(prewarmer *prewarmer, const berth_picture *request);

uint64_t prewarm_open_group(prewarmer *prewarmer, const berth_picture *requests, size_t count);
berth_group_status prewarm_query_group(prewarmer *prewarmer, uint64_t handle, bool all_settled);
void prewarm_close_group(prewarmer *prewarmer, uint64_t handle);

// plan.c

void prewarm_update(prewarmer *prewarmer, berth_allowance allowance);
bool prewarm_settled(const prewarmer *prewarmer);

// Lets pictures that were shed, or lost with the device, come back.
void prewarm_renew(prewarmer *prewarmer);

// picture.c

// NULL if there is none, or if memory ran out.
picture *picture_find(prewarmer *prewarmer, const berth_picture *request, bool create);
void picture_free(picture *picture);

// Has its header read, unless that is known or under way. Returns whether it is ready to be
// claimed.
bool picture_prepare(picture *picture, berth_need need, uint8_t priority);

// Claims it if need be. False if that failed the picture.
bool picture_wish(picture *picture, berth_need need, uint8_t priority);
void picture_release(picture *picture, const char *reason);

// Both release it and forget its header. A failure is remembered, so the file is not tried again.
void picture_forget(picture *picture);
void picture_fail(picture *picture, const berth_error *error);

// Whether its header was read before the latest mount or unmount.
bool picture_outdated(const picture *picture);
const berth_error *picture_error(const picture *picture);

static inline bool picture_resident(const picture *picture) {
    return picture->claim.resource && picture->claim.resource->resident;
}

static inline bool picture_in_demand(const picture *picture) {
    return picture->demands || picture->groups;
}
