// Brings the grants about in a safe order: room is made before it is filled, and no more of it than
// is needed. What should be there is the arbiter's affair.
#include "residency/estimate.h"
#include "residency/internal.h"

// These bound the work of one update; the rest wait in order.
enum {
    MOST_LOADS = 512,   // of each need
    MOST_CHANGES = 256, // evictions, and loads started but for pins
    CHANGE_EFFORT = 70,
};

// One pass over the resources that lack their granted rung, in the order of loading.
typedef struct review {
    engine *engine;
    amount leaving;  // charged now, but on its way out without our doing more
    amount promised; // to those that wait for what is leaving
    uint32_t changes, passed_over;
    bool took_wanted; // something that is wanted has had to leave or shrink
    // Oversize resources that cannot shrink just yet, and what they will free. They are kept apart
    // so that each is looked at once, however many loads wait for them.
    list_node delayed;
    int64_t delayed_bytes;
    uint32_t oversize_seen;
} review;

static amount held_by(const engine *engine, const resource *resource) {
    return one_object(commands_slot(&engine->commands, resource->slot)->cost);
}

static amount sum_leaving(const engine *engine) {
    amount leaving = engine->ledger.books[BOOK_RETIRING];
    LIST_FOR_EACH (node, &engine->loads.all) {
        const load *load = CONTAINER_OF(node, struct load, node);
        if (load->fate != FATE_GOOD)
            leaving = amount_plus(leaving, one_object(load->charge.cost));
        else if (load->resource->slot)
            leaving = amount_plus(leaving, held_by(engine, load->resource));
    }
    return leaving;
}

// ---- Making room

static bool exhausted(const review *review) {
    return review->changes >= MOST_CHANGES;
}

static amount evict(review *review, resource *victim, const char *reason) {
    amount freed = held_by(review->engine, victim);
    resource_evict(review->engine, victim, reason);
    review->changes++;
    review->leaving = amount_plus(review->leaving, freed);
    return freed;
}

static void start(review *review, resource *resource, uint32_t rung, const estimate *estimate) {
    load_start(review->engine, resource, rung, estimate);
    review->changes += bid_tier(resource) < TIER_PINNED;
    if (resource->load && resource->slot)
        review->leaving = amount_plus(review->leaving, held_by(review->engine, resource));
}

// Replaces a resource by the finest rung from `rung` on that fits beside it and costs at most
// `most`, and returns what that frees. If room is on its way, it waits for that; only if none is
// and nothing fits does the resource leave outright.
static amount shrink(review *review, resource *victim, uint32_t rung, uint64_t most,
                     const char *reason) {
    engine *engine = review->engine;
    const ledger *ledger = &engine->ledger;
    amount held = held_by(engine, victim);
    // Its coarser rungs are yet to be made. What is on screen is worth waiting for.
    if (rung < victim->desc.rungs && !resource_ready(victim, rung))
        return bid_tier(victim) >= TIER_FLOORS ? (amount){(int64_t)victim->surplus, 0}
                                               : evict(review, victim, reason);
    most = MIN(most, sat_sub(ledger->ceiling, (uint64_t)ledger_charged(ledger).bytes));
    for (; rung < victim->desc.rungs && !victim->failure; rung++) {
        uint64_t cost = resource_cost(engine, victim, rung);
        if (cost <= most && ledger_excess(ledger).objects < 0) {
            estimate estimate = estimate_load(engine, victim, rung);
            start(review, victim, rung, &estimate);
            if (!victim->load)
                break;
            return amount_minus(held, one_object(cost));
        }
        if (amount_any(review->leaving))
            return (amount){(int64_t)victim->surplus, 0};
    }
    return evict(review, victim, reason);
}

// Each of these returns what is left of the deficit.

static amount evict_all(review *review, tenure tenure, amount deficit, const char *reason) {
    list_node *list = &review->engine->rolls.holding[tenure];
    while (amount_any(deficit) && !list_empty(list) && !exhausted(review)) {
        resource *oldest = CONTAINER_OF(list->next, resource, holding);
        review->took_wanted |= tenure == TENURE_DENIED;
        deficit = amount_minus(deficit, evict(review, oldest, reason));
    }
    return deficit;
}

static amount shrink_oversize(review *review, amount deficit, const char *reason) {
    deficit.bytes -= review->delayed_bytes;
    LIST_FOR_EACH (node, &review->engine->rolls.holding[TENURE_OVERSIZE]) {
        if (deficit.bytes <= 0 || exhausted(review))
            break;
        // The rest are seen to when some of these have shrunk.
        if (++review->oversize_seen > MOST_LOADS ||
            review->engine->loads.by_need[BERTH_NEED_NOW] >= 2 * MOST_LOADS)
            return (amount){0, deficit.objects};
        resource *victim = CONTAINER_OF(node, resource, holding);
        review->took_wanted |= victim->bid.short_bytes > 0;
        // A copy frees the room at once, but cannot cross formats. It is made exact afterwards.
        uint32_t rung = victim->bid.granted;
        rung += review->engine->desc.gpu.can_copy && !resource_has(victim, rung) &&
                rung_is_lossy(victim, rung + 1);
        amount freed = shrink(review, victim, rung, UINT64_MAX, reason);
        deficit = amount_minus(deficit, freed);
        if (victim->tenure == TENURE_OVERSIZE) {
            list_append(&review->delayed, &victim->holding);
            review->delayed_bytes += freed.bytes;
        }
    }
    return deficit;
}

// Loads of a finer rung than is now granted. Newest first, since those have cost the least so far.
static amount cancel_oversize(review *review, amount deficit, const char *reason) {
    list_node *loads = &review->engine->loads.all;
    for (list_node *node = loads->previous; node != loads && deficit.bytes > 0;
         node = node->previous) {
        load *load = CONTAINER_OF(node, struct load, node);
        if (load->fate == FATE_GOOD && load->rung < load->resource->bid.granted) {
            load_abandon(load, reason);
            amount freed = one_object(load->charge.cost);
            if (load->resource->slot)
                freed = amount_minus(freed, held_by(review->engine, load->resource));
            review->leaving = amount_plus(review->leaving, freed);
            deficit = amount_minus(deficit, freed);
        }
    }
    return deficit;
}

// Frees no more than the deficit, starting with what is missed least.
static amount make_room(review *review, amount deficit, const char *reason) {
    deficit = evict_all(review, TENURE_STALE, deficit, reason);
    deficit = evict_all(review, TENURE_DENIED, deficit, reason);
    return shrink_oversize(review, deficit, reason);
}

// ---- Admitting

// Whether the resource's load may start now. If not, room is on its way.
static bool find_room(review *review, resource *resource, uint64_t cost) {
    engine *engine = review->engine;
    amount needed = amount_plus(ledger_excess(&engine->ledger), one_object(cost));
    amount deficit = amount_plus(needed, review->promised);
    // What shrinks does so beside its old self, and its next rung is a quarter of it or less.
    amount kept_free = {
        MIN((int64_t)engine->rolls.surplus / 3, arbiter_reserve(&engine->bidding.arbiter).bytes)};
    if (!amount_any(amount_plus(deficit, kept_free)))
        return true;

    review->took_wanted = false;
    bool first = !review->promised.objects;
    amount unmet = amount_minus(amount_plus(deficit, kept_free), review->leaving);
    unmet = amount_minus(make_room(review, unmet, "room needed"), kept_free);
    if (first)
        unmet = cancel_oversize(review, unmet, "room needed");
    if (review->took_wanted)
        bid_note_displacing(resource);
    bool hopeless = amount_any(unmet) && !exhausted(review) && bidding_settled(engine);
    if (hopeless && bid_tier(resource) == TIER_PINNED)
        return true;
    // Everything else there is granted, so only its own old rung is in the way.
    if (hopeless && first && resource->slot && !amount_any(review->leaving))
        shrink(review, resource, resource->rung + 1U,
               sat_sub((uint64_t)held_by(engine, resource).bytes, (uint64_t)MAX(needed.bytes, 0)),
               "in the way of a finer level");
    review->promised = amount_plus(review->promised, one_object(cost));
    return false;
}

// A load that is alone may exceed the limit, or a very large mesh could never start.
static bool preparation_fits(engine *engine, berth_need need, uint64_t peak) {
    uint64_t limit = sat_sub(engine->desc.preparation_limit, engine->ledger.building);
    if (!engine->ledger.preparation || engine->ledger.preparation + peak <= limit)
        return true;
    list_node *loads = &engine->loads.all;
    uint64_t staying = 0;
    LIST_FOR_EACH (node, loads)
        if (CONTAINER_OF(node, load, node)->fate == FATE_GOOD)
            staying += CONTAINER_OF(node, load, node)->peak;
    for (list_node *node = loads->previous; node != loads && staying + peak > limit;
         node = node->previous) {
        load *load = CONTAINER_OF(node, struct load, node);
        if (load->fate == FATE_GOOD && load->need < need) {
            load_abandon(load, "something more urgent came");
            staying -= load->peak;
        }
    }
    return false;
}

static bool grant_in_doubt(const engine *engine, const resource *resource) {
    const bid *bid = &resource->bid;
    if (list_linked(&bid->ladder.news))
        return true;
    if (bid->ladder.count < 2 || bid_tier(resource) >= TIER_NEEDED)
        return false;
    return engine->foresight == FORESEE_MANY ||
           (engine->foresight == FORESEE_CHANGE && resource_resident(resource) &&
            engine->bidding.short_bytes);
}

// False if neither this nor any later one can start now.
static bool admit(review *review, resource *resource, berth_need need) {
    engine *engine = review->engine;
    if (engine->loads.by_need[need] + review->promised.objects >= MOST_LOADS || exhausted(review))
        return false;
    uint32_t rung = bid_next_rung(resource);
    // No finer grant makes a floor a waste.
    if (rung == resource->bid.granted && grant_in_doubt(engine, resource))
        return ++review->passed_over < 4 * MOST_LOADS;
    uint64_t cost = resource_cost(engine, resource, rung);
    if (!find_room(review, resource, cost))
        return true;
    estimate estimate = estimate_load(engine, resource, rung);
    if (!preparation_fits(engine, need, estimate_preparation(engine, &estimate, cost)))
        return false;
    start(review, resource, rung, &estimate);
    return true;
}

static bool admit_rank(review *review, uint32_t rank) {
    // Admission moves resources between lists, so the ones still to see are kept apart.
    list_node *wanting = &review->engine->rolls.wanting[rank], unseen;
    list_init(&unseen);
    list_splice(&unseen, wanting);
    bool going = true;
    for (list_node *node; going && (node = list_pop(&unseen));) {
        list_append(wanting, node);
        going = admit(review, CONTAINER_OF(node, resource, wanting), need_of_tier(rank_tier(rank)));
    }
    list_splice(wanting, &unseen);
    return going;
}

// After the budget fell, the host's slack grew, or a pin went over.
static void return_to_budget(review *review) {
    const char *reason = "over the budget";
    amount deficit = amount_minus(ledger_excess(&review->engine->ledger), review->leaving);
    make_room(review, cancel_oversize(review, deficit, reason), reason);
}

void admission_review(engine *engine) {
    review review = {.engine = engine, .leaving = sum_leaving(engine)};
    list_init(&review.delayed);
    const amount everything = {INT64_MAX / 2, 0};
    if (engine->thrift.tiers & 1U << TIER_NONE)
        evict_all(&review, TENURE_STALE, everything, "memory pressure");
    if (engine->thrift.rungs)
        shrink_oversize(&review, everything, "memory pressure");
    return_to_budget(&review);
    for (uint32_t rank = RANK_COUNT; rank--;) {
        if (!list_empty(&engine->rolls.wanting[rank]) && !admit_rank(&review, rank))
            break;
        if (rank == rank_of(TIER_PINNED, 0))
            return_to_budget(&review);
    }
    list_splice(&review.delayed, &engine->rolls.holding[TENURE_OVERSIZE]);
    list_splice(&engine->rolls.holding[TENURE_OVERSIZE], &review.delayed);
    pace_owe(&engine->pace, (int64_t)review.changes * CHANGE_EFFORT);
    // Some of its choices wait for the arbiter to finish.
    engine->review = exhausted(&review) || !bidding_settled(engine);
}
