// Everything known about one request, for as long as it is named or holds memory. Requests that
// differ only in their display size are *siblings*, and share a texture.
#pragma once

#include "residency/probe.h"
#include "residency/texture.h"

#include <berth/prewarm.h>

typedef struct prewarmer prewarmer;
typedef struct picture picture;

// window.c's and groups.c's: how the host names it.
typedef struct naming {
    uint32_t shown; // places on screen
    uint32_t hint;  // its place in the window, from 1
    uint32_t groups;
    uint32_t firm_groups; // those that can fit
    uint64_t counted_in;  // the last count of a group's bytes to include it
} naming;

// Which allowance a picture is charged to.
typedef enum account {
    ACCOUNT_NONE,      // it holds nothing, or is in demand
    ACCOUNT_PREPARING, // its estimated peak, to preparation
    ACCOUNT_WAITING,   // finished, but still charged to preparation
    ACCOUNT_WARM,      // to the resident allowance
    ACCOUNT_SPARE,     // likewise, but outside the window
    ACCOUNT_COUNT
} account;

// allowances.c's
typedef struct booking {
    account account;
    uint64_t bytes;
    list_node age;       // among the spare
    uint64_t shed_epoch; // when the allowances last pushed it out
    bool deferred;
} booking;

// planner.c's: what it last counted the picture for.
typedef struct reckoning {
    list_node node; // among the reviewed, or those to review
    bool outdated;
    bool awaited;             // shown, and neither ready nor failed
    bool moot;                // of a preview
    uint64_t unclaimed_bytes; // of a hint that is not yet admitted
} reckoning;

typedef enum knowledge {
    KNOWN_NOTHING,
    KNOWN_HEADER,
    KNOWN_FAILURE,
} knowledge;

// Why its file is to be looked at again.
typedef enum doubt {
    DOUBT_NONE,
    DOUBT_UNREAD, // a read of it has failed, as one does after it was replaced
    DOUBT_ANEW,   // nobody named it for a while; until the answer, nothing of it is given out
} doubt;

// finding.c's: what is known of its file.
typedef struct finding {
    probe probe;
    bool superseded; // the probe began before the last doubt
    // These two are the worker's, as the probe's header is.
    bool probed_preview;
    uint64_t probed_stamp;
    list_node waiters; // siblings that will take this probe's answer
    list_node waiting;

    knowledge knowledge;
    doubt doubt;
    uint64_t mounts; // with `device`, what this was true under
    uint32_t device;
    source *source;
    uint64_t stamp; // of a file that could change and keep its key
    uint32_t level; // that it is wanted at
    texture_forecast forecast;
    const berth_error *error;
} finding;

// What it last heard of its texture.
typedef enum texture_news {
    NEWS_NONE,
    NEWS_COARSER,
    NEWS_READY,
    NEWS_FINER,
    NEWS_UNREAD, // a read has failed, and will be tried again
    NEWS_FAILED,
} texture_news;

struct picture {
    prewarmer *owner;
    berth_picture request; // its path points into `key`
    naming naming;
    booking booking;
    reckoning reckoning;
    finding finding;

    // table.c's. A preview is a picture of its own, named wherever its subject is named with one.
    bool is_preview;
    picture *preview, *subject;
    list_node siblings; // a ring without a head
    picture **recent;   // its last place among the recent, which another may have taken since

    // picture.c's
    supply supply;
    claim claim;
    texture_news news;
    claim former; // without mips, the texture of its last size, until its own is there

    size_t key_size;
    char key[];
};

// table.c

// NULL if there is none, or if memory ran out. A new one is freed unless it is then named.
picture *picture_find(prewarmer *prewarmer, const berth_picture *request, bool create);

// Finds or makes the preview of a picture. NULL if memory ran out.
picture *picture_find_preview(picture *subject);
void picture_free(picture *picture);

// A host has a picture at two or three sizes. However many there are, a search stays short.
enum {
    MOST_SIBLINGS_SEEN = 8
};

// The first of a few siblings, newest first, that passes the test; or NULL.
static inline picture *picture_sibling(const picture *of,
                                       bool (*test)(const picture *sibling, const picture *of)) {
    const list_node *node = of->siblings.previous;
    for (int seen = 0; seen < MOST_SIBLINGS_SEEN && node != &of->siblings;
         seen++, node = node->previous)
        if (test(CONTAINER_OF(node, picture, siblings), of))
            return CONTAINER_OF(node, picture, siblings);
    return NULL;
}

// finding.c

void finding_init(picture *picture);

// The host has just named it in a new way. A new picture takes what its siblings know, and one that
// was spare comes into doubt.
void picture_note_naming(picture *picture);

// Has its header read, unless that is known or under way. Returns whether it is ready to be
// claimed.
bool picture_prepare(picture *picture, berth_need need, uint8_t precedence);

// Returns whether its header is no longer being read. That goes on while a sibling waits for it.
bool picture_stop_preparing(picture *picture);

// These release it and forget its header. A failure is remembered, so the file is not tried again.
void picture_forget(picture *picture);
void picture_forget_changed(picture *picture);
void picture_fail(picture *picture, const berth_error *error);
void picture_fail_for_memory(picture *picture);

void picture_doubt(picture *picture, doubt doubt);

// Whether it is in doubt, or its header was read before the latest mount or unmount, or for another
// device.
bool picture_outdated(const picture *picture);

// Of its texture, in which the level is left to the wish unless the target has no mips.
berth_image_desc picture_desc(const picture *picture);
compression picture_compression(const picture *picture);

// picture.c

// Of a hint: whether it is a preview for the next screenful. Under a scroll, refining what is shown
// would take all the time that there is, and every place would come on screen empty.
bool picture_imminent(const picture *picture);

// Wishes for it as it is named, and claims it if need be. False if that failed the picture.
bool picture_wish(picture *picture);

// If it is shown, it holds the texture that a sibling of the same file is drawn with, until its own
// is there.
void picture_borrow(picture *picture, const struct picture *sibling);

// Claims its texture, wishes for it if it is shown, and borrows the sibling's.
void picture_succeed(picture *picture, const struct picture *sibling);

// Lets go of that once it is of no more use.
void picture_review_former(picture *picture);
void picture_release(picture *picture, const char *reason);

const berth_error *picture_error(const picture *picture);
berth_picture_status picture_status(const picture *picture);
berth_picture_state picture_state(const picture *picture);

// Whether its image is there at any level, or at its last size.
bool picture_drawable(const picture *picture);

// Whether it is a preview whose subject has something better to draw, or has failed.
bool picture_moot(const picture *picture);

// At its own level: a sibling or a scene may hold the same texture at a coarser one.
static inline bool picture_ready(const picture *picture) {
    const resource *texture = picture->claim.resource;
    return texture && resource_has(texture, picture->finding.forecast.rung);
}

static inline bool picture_in_demand(const picture *picture) {
    return picture->naming.shown || picture->naming.groups;
}

// A group that cannot fit takes only what the scenes leave, as does one that is not yet judged.
static inline tier picture_tier(const picture *picture) {
    const naming *naming = &picture->naming;
    return naming->shown         ? TIER_PINNED
           : naming->firm_groups ? TIER_NEEDED
           : naming->groups      ? TIER_SOON
           : naming->hint        ? TIER_HINTED
                                 : TIER_NONE;
}

// The soonest has the highest. From some way down the window on, all are alike.
static inline uint8_t hint_priority(uint32_t hint) {
    return (uint8_t)(UINT8_MAX - MIN(hint - 1, UINT8_MAX));
}
