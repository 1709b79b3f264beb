#include "base/arith.h"
#include "prewarm/prewarm.h"
#include "source/files.h"

// Warm pictures that nothing names. Tiny ones would fit the allowance without end, but each has a
// record, and each plan looks at them all.
enum {
    MOST_UNHINTED = 1024
};

static uint8_t hint_priority(const picture *picture) {
    return (uint8_t)(UINT8_MAX - MIN(picture->hint - 1, UINT8_MAX - DISPLACEMENT_MARGIN));
}

static uint64_t charge_of(const picture *picture) {
    if (picture->account == ACCOUNT_NONE)
        return 0;
    return picture->account == ACCOUNT_PREPARING ? picture->forecast.peak : picture->forecast.cost;
}

static void book(picture *picture, int sign) {
    prewarmer *owner = picture->owner;
    uint64_t change = (uint64_t)sign * charge_of(picture);
    if (picture->account == ACCOUNT_WARM)
        owner->warm_bytes += change;
    else
        owner->preparation_bytes += change;
    if (picture->account == ACCOUNT_WARM && !picture->hint) {
        owner->unhinted_bytes += change;
        owner->unhinted_count += (uint64_t)sign;
    }
    if (picture->account == ACCOUNT_WAITING)
        owner->waiting_bytes += change;
}

static void move_to(picture *picture, account account) {
    book(picture, -1);
    picture->account = account;
    book(picture, 1);
}

// A cancelled load's bytes stay charged to preparation until the engine says that they are back.
static void shed(picture *picture, const char *reason) {
    prewarmer *owner = picture->owner;
    bool cancelling = picture->claim.resource && picture->claim.resource->load;
    uint64_t abandoned = cancelling ? engine_abandoned_speculation(owner->engine) : 0;
    move_to(picture, ACCOUNT_NONE);
    picture_release(picture, reason);
    if (cancelling) {
        abandoned = engine_abandoned_speculation(owner->engine) - abandoned;
        owner->preparation_bytes += abandoned;
        owner->abandoned_bytes += abandoned;
    }
}

static void shed_until_renewed(picture *picture) {
    shed(picture, "over the allowance");
    picture->shed_epoch = picture->owner->epoch;
}

static void demand(picture *picture) {
    prewarmer *owner = picture->owner;
    picture->account = ACCOUNT_NONE;
    berth_need need = picture->demands ? BERTH_NEED_PINNED : BERTH_NEED_NOW;
    if (picture_prepare(picture, need, UINT8_MAX) && picture_wish(picture, need, UINT8_MAX) &&
        !picture_error(picture))
        owner->demand_bytes += picture->forecast.cost;
}

// The account that a picture not in demand belongs to, now that the engine has moved on.
static account account_for(const picture *picture) {
    if (!picture_resident(picture)) {
        // One that was in demand may go on loading, but only as a hint, if that fits.
        bool loading = picture->claim.resource && picture->claim.resource->load;
        bool admitted = picture->account == ACCOUNT_PREPARING || loading;
        return picture->hint && admitted && !picture_error(picture) ? ACCOUNT_PREPARING
                                                                    : ACCOUNT_NONE;
    }
    if (picture->account == ACCOUNT_PREPARING || picture->account == ACCOUNT_WAITING)
        return ACCOUNT_WAITING;
    return ACCOUNT_WARM;
}

static void rebook(picture *picture) {
    account account = account_for(picture);
    picture->account = ACCOUNT_NONE;
    if (picture_outdated(picture) && (!picture->hint || !account)) {
        // It must not keep an unmounted pack alive.
        shed(picture, "its file changed");
        picture_forget(picture);
    } else if (account) {
        move_to(picture, account);
        picture_wish(picture, picture->hint ? BERTH_NEED_SOON : BERTH_NEED_NONE,
                     picture->hint ? hint_priority(picture) : 0);
    } else if (picture_error(picture)) {
        picture_fail(picture, picture_error(picture));
    } else {
        shed(picture, "no longer wanted");
    }
}

static void free_if_unused(picture *picture) {
    if (picture_in_demand(picture) || picture->hint || picture->account)
        return;
    if (task_running(&picture->probe))
        task_cancel(picture->owner->engine, &picture->probe);
    else
        picture_free(picture);
}

// Evicts warm pictures, inside the window or outside it, until `room` more would fit. `*oldest`
// moves along the pictures, from the least recently used.
static void evict_warm(prewarmer *prewarmer, list_node **oldest, bool hinted, uint64_t room) {
    for (; *oldest != &prewarmer->pictures &&
           (prewarmer->warm_bytes + room > prewarmer->allowance.resident_bytes ||
            prewarmer->unhinted_count > MOST_UNHINTED);
         *oldest = (*oldest)->next) {
        picture *picture = CONTAINER_OF(*oldest, struct picture, node);
        if (picture->account == ACCOUNT_WARM && (picture->hint != 0) == hinted)
            shed_until_renewed(picture);
    }
}

static void keep_within_allowances(prewarmer *prewarmer) {
    list_node *oldest_unhinted = prewarmer->pictures.next, *oldest_hinted = oldest_unhinted;
    evict_warm(prewarmer, &oldest_unhinted, false, 0);
    evict_warm(prewarmer, &oldest_hinted, true, 0);
    for (size_t i = 0; i < prewarmer->window.count; i++) {
        picture *picture = prewarmer->window.items[i];
        uint64_t hinted_bytes = prewarmer->warm_bytes - prewarmer->unhinted_bytes;
        if (picture->account == ACCOUNT_WAITING &&
            hinted_bytes + picture->forecast.cost <= prewarmer->allowance.resident_bytes) {
            evict_warm(prewarmer, &oldest_unhinted, false, picture->forecast.cost);
            move_to(picture, ACCOUNT_WARM);
        }
    }
    LIST_FOR_EACH (node, &prewarmer->pictures) {
        picture *picture = CONTAINER_OF(node, struct picture, node);
        if (picture->account == ACCOUNT_WAITING && !picture->hint)
            shed(picture, "no longer wanted");
    }
    for (size_t i = prewarmer->window.count; i--;) {
        picture *picture = prewarmer->window.items[i];
        if (prewarmer->preparation_bytes - prewarmer->abandoned_bytes <=
            prewarmer->allowance.preparation_bytes)
            break;
        if (picture->hint == i + 1 &&
            (picture->account == ACCOUNT_PREPARING || picture->account == ACCOUNT_WAITING))
            shed_until_renewed(picture);
    }
}

// One walk down the window.
typedef struct admission {
    uint64_t sooner_waiting_bytes; // of the finished pictures that it has passed
    size_t end;                    // from here on, none waits any more
    bool paused; // a hint waits for something that will soon be over, so later ones wait too
} admission;

// A finished picture far down the window must not keep a sooner one from being prepared. Returns
// whether `peak` fits once what is leaving has left.
static bool clear_preparation(prewarmer *prewarmer, admission *admission, uint64_t peak) {
    uint64_t allowed = prewarmer->allowance.preparation_bytes;
    uint64_t staying = prewarmer->preparation_bytes - prewarmer->abandoned_bytes;
    if (staying - prewarmer->waiting_bytes + admission->sooner_waiting_bytes + peak > allowed)
        return false;
    for (; staying + peak > allowed && admission->end; admission->end--) {
        picture *picture = prewarmer->window.items[admission->end - 1];
        if (picture->account == ACCOUNT_WAITING && picture->hint == admission->end) {
            staying -= charge_of(picture);
            shed(picture, "a sooner picture needs the room");
        }
    }
    return true;
}

static berth_picture_state admit_hint(prewarmer *prewarmer, picture *picture,
                                      admission *admission) {
    berth_allowance allowance = prewarmer->allowance;
    if (!allowance.preparation_bytes)
        return BERTH_PICTURE_NO_ALLOWANCE;
    if (picture->shed_epoch == prewarmer->epoch)
        return BERTH_PICTURE_EVICTED;
    if (!picture_prepare(picture, BERTH_NEED_SOON, hint_priority(picture))) {
        admission->paused |= !picture->failed;
        return BERTH_PICTURE_LOADING;
    }
    if (picture->account || picture_error(picture) || admission->paused)
        return BERTH_PICTURE_LOADING;

    uint64_t peak = picture->forecast.peak;
    if (!clear_preparation(prewarmer, admission, peak))
        return BERTH_PICTURE_DEFERRED;
    uint64_t leaving = MIN(prewarmer->shed_bytes, prewarmer->engine->ledger.retiring);
    uint64_t preparation = prewarmer->preparation_bytes + peak;
    if (preparation > allowance.preparation_bytes ||
        prewarmer->warm_bytes + preparation + leaving >
            allowance.resident_bytes + allowance.preparation_bytes)
        admission->paused = prewarmer->awaiting_releases = true;
    else if (picture_wish(picture, BERTH_NEED_SOON, hint_priority(picture)))
        move_to(picture, ACCOUNT_PREPARING);
    // Another request for the same image may have loaded it already.
    prewarmer->outdated |=
        picture->account && (picture_resident(picture) || picture_error(picture));
    return BERTH_PICTURE_LOADING;
}

static void admit_hints(prewarmer *prewarmer) {
    admission admission = {.end = prewarmer->window.count};
    // Hints begun now would compete with a picture that someone is waiting to see.
    for (size_t i = 0; i < prewarmer->shown.count; i++)
        admission.paused |= !picture_resident(prewarmer->shown.items[i]) &&
                            !picture_error(prewarmer->shown.items[i]);
    for (size_t i = 0; i < prewarmer->window.count; i++) {
        picture *picture = prewarmer->window.items[i];
        if (picture->hint != i + 1 || picture_in_demand(picture))
            continue;
        picture->waiting_as = admit_hint(prewarmer, picture, &admission);
        if (picture->account == ACCOUNT_WAITING)
            admission.sooner_waiting_bytes += charge_of(picture);
        prewarmer->hinted_bytes += picture->source ? picture->forecast.cost : 0;
    }
}

static void plan(prewarmer *prewarmer) {
    const engine *engine = prewarmer->engine;
    prewarmer->outdated = false;
    prewarmer->mounts = files_generation(prewarmer->files);
    prewarmer->releases = engine->releases;
    prewarmer->shed_bytes = MIN(prewarmer->shed_bytes, engine->ledger.retiring);
    prewarmer->demand_bytes = prewarmer->hinted_bytes = 0;
    prewarmer->unhinted_count = 0;
    prewarmer->warm_bytes = prewarmer->unhinted_bytes = prewarmer->waiting_bytes = 0;
    prewarmer->preparation_bytes = prewarmer->abandoned_bytes =
        engine_abandoned_speculation(engine);

    // Demand first: a picture that goes by two names must not leave before the other claims it.
    LIST_FOR_EACH (node, &prewarmer->pictures)
        if (picture_in_demand(CONTAINER_OF(node, picture, node)))
            demand(CONTAINER_OF(node, picture, node));
    LIST_FOR_EACH (node, &prewarmer->pictures)
        if (!picture_in_demand(CONTAINER_OF(node, picture, node)))
            rebook(CONTAINER_OF(node, picture, node));
    keep_within_allowances(prewarmer);
    prewarmer->awaiting_releases = prewarmer->abandoned_bytes > 0;
    admit_hints(prewarmer);
    LIST_FOR_EACH (node, &prewarmer->pictures)
        free_if_unused(CONTAINER_OF(node, picture, node));

    prewarmer->peak_warm_bytes = MAX(prewarmer->peak_warm_bytes, prewarmer->warm_bytes);
    prewarmer->peak_preparation_bytes =
        MAX(prewarmer->peak_preparation_bytes, prewarmer->preparation_bytes);
}

bool prewarm_settled(const prewarmer *prewarmer) {
    return !prewarmer->outdated && prewarmer->mounts == files_generation(prewarmer->files) &&
           !(prewarmer->awaiting_releases && prewarmer->releases != prewarmer->engine->releases);
}

void prewarm_renew(prewarmer *prewarmer) {
    prewarmer->epoch++;
    prewarmer->outdated = true;
}

void prewarm_update(prewarmer *prewarmer, berth_allowance allowance) {
    berth_allowance before = prewarmer->allowance;
    prewarmer->allowance = allowance;
    if (allowance.resident_bytes > before.resident_bytes)
        prewarm_renew(prewarmer);
    if (allowance.resident_bytes < before.resident_bytes || !prewarm_settled(prewarmer))
        plan(prewarmer);
}
