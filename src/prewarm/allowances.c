// Keeps the pictures that are not in demand within the two allowances, and starts hints in order.
#include "prewarm/prewarm.h"

// Tiny pictures would fit the allowance without end, but each has a record and a GPU object. For
// those there must be this much of the resident allowance.
enum {
    BYTES_PER_SPARE = 2048
};

// In the units of a planner's effort.
enum {
    LOOK_EFFORT = 5,
    CHANGE_EFFORT = 80
};

void allowances_init(allowances *allowances) {
    allowances->epoch = 1;
    list_init(&allowances->spare);
}

static void walk_anew(allowances *allowances) {
    allowances->pass = HINTS_IDLE;
    allowances->outdated = true;
}

void allowances_renew(allowances *allowances) {
    allowances->epoch++;
    walk_anew(allowances);
}

void allowances_set(allowances *allowances, berth_allowance allowed) {
    if (allowed.resident_bytes > allowances->allowed.resident_bytes)
        allowances_renew(allowances);
    else if (allowed.resident_bytes < allowances->allowed.resident_bytes)
        walk_anew(allowances);
    allowances->allowed = allowed;
}

// ---- Accounts

static void book_to(picture *picture, account account) {
    allowances *allowances = &picture->owner->allowances;
    booking *booking = &picture->booking;
    allowances->bytes[booking->account] -= booking->bytes;
    allowances->spare_count +=
        (size_t)(account == ACCOUNT_SPARE) - (booking->account == ACCOUNT_SPARE);
    if (account != ACCOUNT_SPARE)
        list_remove(&booking->age);
    else if (booking->account != ACCOUNT_SPARE)
        list_append(&allowances->spare, &booking->age);
    booking->account = account;
    booking->bytes = account == ACCOUNT_NONE        ? 0
                     : account == ACCOUNT_PREPARING ? picture->finding.forecast.peak
                                                    : picture->finding.forecast.cost;
    allowances->bytes[account] += booking->bytes;
}

// A cancelled load's bytes stay charged to preparation until the engine says that they are back.
static void shed(picture *picture, const char *reason) {
    prewarmer *owner = picture->owner;
    if (picture_ready(picture))
        owner->allowances.shed_bytes += picture->finding.forecast.cost;
    book_to(picture, ACCOUNT_NONE);
    picture_release(picture, reason);
    owner->allowances.abandoned_bytes = owner->engine->loads.abandoned_speculation;
}

static void push_out(picture *picture, const char *reason, int64_t *effort) {
    shed(picture, reason);
    prewarm_reckon(picture);
    if (!picture->naming.hint)
        prewarm_outdate(picture);
    *effort -= CHANGE_EFFORT;
}

static void shed_until_renewed(picture *picture, int64_t *effort) {
    picture->booking.shed_epoch = picture->owner->allowances.epoch;
    push_out(picture, "over the allowance", effort);
}

static bool is_twin(const picture *sibling, const picture *of) {
    return sibling->claim.resource == of->claim.resource &&
           sibling->finding.forecast.rung == of->finding.forecast.rung;
}

// Only one picture keeps a texture that nobody names: the one that is charged for all of it.
static bool worth_keeping(const picture *picture) {
    return picture->claim.resource->rung == picture->finding.forecast.rung &&
           !picture_sibling(picture, is_twin);
}

// The account that a picture not in demand belongs to, now that the engine has moved on.
static account account_for(const picture *picture) {
    account before = picture->booking.account;
    bool hinted = picture->naming.hint;
    if (!picture_ready(picture)) {
        // One that was in demand may go on loading, but only as a hint, if that fits.
        const resource *texture = picture->claim.resource;
        bool started = texture && (before == ACCOUNT_PREPARING || texture->load);
        return hinted && started && !picture_error(picture) ? ACCOUNT_PREPARING : ACCOUNT_NONE;
    }
    if (before == ACCOUNT_PREPARING || before == ACCOUNT_WAITING)
        return hinted ? ACCOUNT_WAITING : ACCOUNT_NONE;
    return hinted ? ACCOUNT_WARM : worth_keeping(picture) ? ACCOUNT_SPARE : ACCOUNT_NONE;
}

void allowances_rebook(picture *picture) {
    picture->owner->allowances.outdated = true;
    uint32_t hint = picture->naming.hint;
    account account = account_for(picture);
    if (picture_moot(picture)) {
        shed(picture, "its picture has come");
        picture_forget(picture);
    } else if (picture_in_demand(picture)) {
        book_to(picture, ACCOUNT_NONE);
    } else if (picture_outdated(picture) && (!hint || !account)) {
        // It must not keep an unmounted pack alive.
        shed(picture, "its file changed");
        picture_forget(picture);
    } else if (account) {
        book_to(picture, account);
        picture_wish(picture);
    } else if (picture->claim.resource && picture_error(picture)) {
        book_to(picture, ACCOUNT_NONE);
        picture_fail(picture, picture_error(picture));
    } else {
        shed(picture, "no longer wanted");
    }
}

// ---- The walk

// Each pass returns whether it is over. A picture that is hinted twice counts at its first place.
static picture *hint_at(const prewarmer *prewarmer, size_t place, int64_t *effort) {
    picture *picture = prewarmer->window.items[place - 1];
    *effort -= LOOK_EFFORT;
    return picture->naming.hint == place && !picture_in_demand(picture) ? picture : NULL;
}

// Until `room` more would fit, or none is left.
static bool shed_spare(allowances *allowances, uint64_t room, int64_t *effort) {
    while (
        !list_empty(&allowances->spare) &&
        (warm_bytes(allowances) + room > allowances->allowed.resident_bytes ||
         allowances->spare_count > div_up(allowances->allowed.resident_bytes, BYTES_PER_SPARE))) {
        if (*effort <= 0)
            return false;
        picture *oldest = CONTAINER_OF(allowances->spare.next, picture, booking.age);
        // One that has been named since only waits for its review.
        if (picture_in_demand(oldest) || oldest->naming.hint) {
            allowances_rebook(oldest);
            *effort -= CHANGE_EFFORT;
        } else {
            shed_until_renewed(oldest, effort);
        }
    }
    return true;
}

static bool over(const allowances *allowances) {
    if (allowances->pass == HINTS_SHED_WARM)
        return warm_bytes(allowances) > allowances->allowed.resident_bytes;
    return preparation_bytes(allowances) - allowances->abandoned_bytes >
           allowances->allowed.preparation_bytes;
}

static bool shed_backwards(prewarmer *prewarmer, int64_t *effort) {
    allowances *allowances = &prewarmer->allowances;
    for (; allowances->cursor < prewarmer->window.count && over(allowances); allowances->cursor++) {
        if (*effort <= 0)
            return false;
        picture *picture = hint_at(prewarmer, prewarmer->window.count - allowances->cursor, effort);
        account account = picture ? picture->booking.account : ACCOUNT_NONE;
        if (account && (account >= ACCOUNT_WARM) == (allowances->pass == HINTS_SHED_WARM))
            shed_until_renewed(picture, effort);
    }
    return true;
}

static bool promote(prewarmer *prewarmer, int64_t *effort) {
    allowances *allowances = &prewarmer->allowances;
    for (; allowances->cursor < prewarmer->window.count &&
           allowances->passed_bytes < allowances->bytes[ACCOUNT_WAITING];
         allowances->cursor++) {
        if (*effort <= 0)
            return false;
        picture *picture = hint_at(prewarmer, allowances->cursor + 1, effort);
        if (!picture || picture->booking.account != ACCOUNT_WAITING)
            continue;
        uint64_t bytes = picture->booking.bytes;
        if (allowances->bytes[ACCOUNT_WARM] + bytes > allowances->allowed.resident_bytes) {
            allowances->passed_bytes += bytes;
            allowances->last_waiting = allowances->cursor + 1;
        } else if (shed_spare(allowances, bytes, effort)) {
            book_to(picture, ACCOUNT_WARM);
        } else {
            return false;
        }
    }
    return true;
}

typedef enum verdict {
    VERDICT_NEXT,
    VERDICT_WAIT,  // for something that will soon be over, so later hints wait too
    VERDICT_PAUSE, // the effort has run out
} verdict;

// A finished picture far down the window must not keep a sooner one from being prepared.
static bool clear_preparation(prewarmer *prewarmer, uint64_t peak, int64_t *effort) {
    allowances *allowances = &prewarmer->allowances;
    for (; allowances->last_waiting > allowances->cursor &&
           preparation_bytes(allowances) - allowances->abandoned_bytes + peak >
               allowances->allowed.preparation_bytes;
         allowances->last_waiting--) {
        if (*effort <= 0)
            return false;
        picture *later = hint_at(prewarmer, allowances->last_waiting, effort);
        if (later && later->booking.account == ACCOUNT_WAITING)
            push_out(later, "a sooner picture needs the room", effort);
    }
    return true;
}

static verdict start_hint(prewarmer *prewarmer, picture *picture, int64_t *effort) {
    allowances *allowances = &prewarmer->allowances;
    berth_allowance allowed = allowances->allowed;
    picture->booking.deferred = false;
    if (picture->booking.account == ACCOUNT_WAITING)
        allowances->passed_bytes += picture->booking.bytes;
    if (picture->booking.shed_epoch == allowances->epoch || picture_moot(picture) ||
        (prewarmer->awaited && !picture->is_preview))
        return VERDICT_NEXT;
    if (picture->finding.knowledge == KNOWN_NOTHING || picture_outdated(picture))
        return VERDICT_WAIT;
    if (picture->booking.account || picture_error(picture))
        return VERDICT_NEXT;

    uint64_t peak = picture->finding.forecast.peak;
    picture->booking.deferred =
        allowances->bytes[ACCOUNT_PREPARING] + allowances->passed_bytes + peak >
        allowed.preparation_bytes;
    if (picture->booking.deferred)
        return VERDICT_NEXT;
    if (!clear_preparation(prewarmer, peak, effort))
        return VERDICT_PAUSE;
    uint64_t retiring = (uint64_t)prewarmer->engine->ledger.books[BOOK_RETIRING].bytes;
    uint64_t preparation = preparation_bytes(allowances) + peak;
    if (preparation > allowed.preparation_bytes ||
        warm_bytes(allowances) + preparation + MIN(allowances->shed_bytes, retiring) >
            allowed.resident_bytes + allowed.preparation_bytes) {
        allowances->awaiting_releases = true;
        return VERDICT_WAIT;
    }
    if (picture_wish(picture))
        book_to(picture, ACCOUNT_PREPARING);
    prewarm_reckon(picture);
    *effort -= CHANGE_EFFORT;
    return VERDICT_NEXT;
}

// Hints begun while a shown picture is loading would compete with it. Previews go on, since a host
// that scrolls or skips always has one loading.
static bool start_hints(prewarmer *prewarmer, int64_t *effort) {
    allowances *allowances = &prewarmer->allowances;
    bool may_start =
        allowances->allowed.preparation_bytes && (!prewarmer->awaited || prewarmer->hints_previews);
    for (; may_start && allowances->cursor < prewarmer->window.count; allowances->cursor++) {
        if (*effort <= 0)
            return false;
        picture *picture = hint_at(prewarmer, allowances->cursor + 1, effort);
        verdict verdict = picture ? start_hint(prewarmer, picture, effort) : VERDICT_NEXT;
        if (verdict == VERDICT_PAUSE)
            return false;
        if (verdict == VERDICT_WAIT)
            break;
    }
    allowances->judged = prewarmer->awaited ? 0 : allowances->cursor;
    return true;
}

static bool work_on_pass(prewarmer *prewarmer, int64_t *effort) {
    switch (prewarmer->allowances.pass) {
    case HINTS_PROMOTE:
        return promote(prewarmer, effort);
    case HINTS_START:
        return start_hints(prewarmer, effort);
    default:
        return shed_backwards(prewarmer, effort);
    }
}

static bool walk_due(const prewarmer *prewarmer) {
    const allowances *allowances = &prewarmer->allowances;
    return allowances->outdated ||
           ((allowances->awaiting_releases || allowances->abandoned_bytes) &&
            allowances->releases != prewarmer->engine->releases);
}

static void enter_pass(allowances *allowances, hint_pass pass) {
    allowances->pass = pass;
    allowances->cursor = allowances->passed_bytes = 0;
}

void allowances_walk(prewarmer *prewarmer, int64_t effort) {
    allowances *allowances = &prewarmer->allowances;
    const engine *engine = prewarmer->engine;
    if (allowances_settled(prewarmer))
        return;
    allowances->abandoned_bytes = engine->loads.abandoned_speculation;
    if (allowances->pass == HINTS_IDLE) {
        allowances->shed_bytes =
            MIN(allowances->shed_bytes, (uint64_t)engine->ledger.books[BOOK_RETIRING].bytes);
        allowances->outdated = allowances->awaiting_releases = false;
        allowances->releases = engine->releases;
        allowances->last_waiting = 0;
        enter_pass(allowances, HINTS_SHED_WARM);
    }
    if (shed_spare(allowances, 0, &effort))
        while (allowances->pass != HINTS_IDLE && work_on_pass(prewarmer, &effort))
            enter_pass(allowances,
                       allowances->pass == HINTS_START ? HINTS_IDLE : allowances->pass + 1);
    allowances->peak_warm_bytes = MAX(allowances->peak_warm_bytes, warm_bytes(allowances));
    allowances->peak_preparation_bytes =
        MAX(allowances->peak_preparation_bytes, preparation_bytes(allowances));
}

bool allowances_settled(const prewarmer *prewarmer) {
    return prewarmer->allowances.pass == HINTS_IDLE && !walk_due(prewarmer);
}
