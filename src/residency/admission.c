#include "base/arith.h"
#include "residency/internal.h"

// Of each need. It bounds the work of one update; the rest wait in order.
enum {
    MOST_LOADS = 512
};

// One pass over the unmet wishes, from the highest rank down.
typedef struct review {
    engine *engine;
    amount leaving;          // charged now, but on its way out without our doing more
    amount promised;         // to wishes that wait for what is leaving
    uint32_t takeable_below; // the rank that `takeable` was summed for
    amount takeable;
} review;

typedef enum verdict {
    VERDICT_GO,
    VERDICT_WAIT,    // room is being made
    VERDICT_BLOCKED, // no room can be made
    VERDICT_STOP,    // neither this nor any lesser wish can start now
} verdict;

static amount plus(amount a, amount b) {
    return (amount){a.bytes + b.bytes, a.objects + b.objects};
}

static amount minus(amount a, amount b) {
    return (amount){a.bytes - b.bytes, a.objects - b.objects};
}

static amount one_object(uint64_t bytes) {
    return (amount){(int64_t)bytes, 1};
}

static bool lacking(amount deficit) {
    return deficit.bytes > 0 || deficit.objects > 0;
}

static amount held_by(const engine *engine, const resource *resource) {
    return one_object(commands_slot(&engine->commands, resource->slot)->charged);
}

// How far the ledger is over the limits; negative when there is room.
static amount excess(const engine *engine) {
    uint32_t most_objects = OR_DEFAULT(engine->desc.gpu.max_resources, UINT32_MAX);
    return (amount){(int64_t)ledger_charged(&engine->ledger) - (int64_t)engine->ledger.budget,
                    (int64_t)engine->ledger.objects - most_objects};
}

static bool doomed(const load *load) {
    return load->abandoned || load->refusal;
}

static amount sum_leaving(const engine *engine) {
    amount leaving = {(int64_t)engine->ledger.retiring, engine->ledger.retiring_objects};
    LIST_FOR_EACH (node, &engine->loads) {
        const load *load = CONTAINER_OF(node, struct load, node);
        if (doomed(load))
            leaving = plus(leaving, one_object(load->charged));
        else if (load->resource->slot)
            leaving = plus(leaving, held_by(engine, load->resource));
    }
    return leaving;
}

static bool load_is_takeable(const load *load, uint32_t below) {
    wish wish = load->resource->wish;
    return !doomed(load) && !load->resource->slot && wish_rank(wish.need, wish.worth) < below;
}

// All that could be freed by shrinking, and by taking from the ranks under `below`.
static amount takeable(review *review, uint32_t below) {
    const engine *engine = review->engine;
    if (review->takeable_below != below) {
        amount sum = {(int64_t)engine->surplus, 0};
        for (uint32_t rank = 0; rank < below; rank++)
            sum = plus(sum, engine->holding[rank].total);
        LIST_FOR_EACH (node, &engine->loads)
            if (load_is_takeable(CONTAINER_OF(node, load, node), below))
                sum = plus(sum, one_object(CONTAINER_OF(node, load, node)->charged));
        review->takeable = sum;
        review->takeable_below = below;
    }
    return review->takeable;
}

static amount release(review *review, amount freed) {
    review->leaving = plus(review->leaving, freed);
    review->takeable = minus(review->takeable, freed);
    return freed;
}

static amount evict(review *review, resource *victim, const char *reason) {
    amount freed = held_by(review->engine, victim);
    resource_evict(review->engine, victim, reason);
    return release(review, freed);
}

// Replaces a texture by the finest wished-for level that fits beside it. If room is on its way, it
// waits for that; only if none is and nothing fits does the texture leave outright.
static amount shrink(review *review, resource *victim, const char *reason) {
    engine *engine = review->engine;
    amount held = held_by(engine, victim);
    uint64_t room = sat_sub(engine->ledger.ceiling, ledger_charged(&engine->ledger));
    for (uint32_t level = victim->wish.level; level < victim->levels && !victim->error; level++) {
        load_plan plan = plan_load(engine, victim, level);
        uint64_t cost = plan_cost(engine, &plan);
        if (cost <= room && excess(engine).objects < 0) {
            load_start(engine, victim, level, &plan, cost);
            review->takeable_below = 0;
            if (!victim->load)
                break;
            review->leaving = plus(review->leaving, held);
            return minus(held, one_object(cost));
        }
        if (lacking(review->leaving))
            return (amount){(int64_t)victim->surplus, 0};
    }
    return evict(review, victim, reason);
}

static amount evict_rank(review *review, uint32_t rank, amount deficit, const char *reason) {
    list_node *list = &review->engine->holding[rank].list;
    while (lacking(deficit) && !list_empty(list))
        deficit =
            minus(deficit, evict(review, CONTAINER_OF(list->next, resource, holding), reason));
    return deficit;
}

static amount shrink_oversize(review *review, amount deficit, const char *reason) {
    LIST_FOR_EACH (node, &review->engine->oversize) {
        if (deficit.bytes <= 0)
            break;
        deficit = minus(deficit, shrink(review, CONTAINER_OF(node, resource, oversize), reason));
    }
    return deficit;
}

// Newest first, since those have cost the least so far.
static amount cancel_loads(review *review, uint32_t below, amount deficit, const char *reason) {
    list_node *loads = &review->engine->loads;
    for (list_node *node = loads->previous; node != loads && lacking(deficit);
         node = node->previous) {
        load *load = CONTAINER_OF(node, struct load, node);
        if (load_is_takeable(load, below)) {
            load_abandon(load, reason);
            deficit = minus(deficit, release(review, one_object(load->charged)));
        }
    }
    return deficit;
}

// Frees no more than the deficit, starting with what is missed least. Returns whether it took
// anything that is wanted.
static bool make_room(review *review, amount deficit, uint32_t below, const char *reason) {
    deficit = evict_rank(review, RANK_STALE, deficit, reason);
    deficit = shrink_oversize(review, deficit, reason);
    if (!lacking(deficit))
        return false;
    uint32_t needed = wish_rank(BERTH_NEED_NOW, 0);
    deficit = cancel_loads(review, MIN(below, needed), deficit, reason);
    for (uint32_t rank = RANK_STALE + 1; rank < below && lacking(deficit); rank++)
        deficit = evict_rank(review, rank, deficit, reason);
    cancel_loads(review, below, deficit, reason);
    return true;
}

// The ranks under this one give way to the resource. A finer level never displaces its own need.
static uint32_t outranks(const resource *resource) {
    wish wish = resource->wish;
    if (resource->displaced_in_vain)
        return RANK_STALE + 1;
    if (resource->resident || wish.priority < DISPLACEMENT_MARGIN)
        return wish_rank(wish.need, 0);
    return wish_rank(wish.need, (uint8_t)(wish.priority - DISPLACEMENT_MARGIN + 1));
}

static verdict find_room(review *review, resource *resource, uint64_t cost) {
    engine *engine = review->engine;
    amount wanted = one_object(cost);
    amount deficit = plus(plus(excess(engine), review->promised), wanted);
    // A texture shrinks beside its old self, so a little stays free while any may have to.
    int64_t headroom = (int64_t)MIN(engine->surplus / 3, engine->ledger.budget / 32);
    deficit.bytes += headroom;
    if (!lacking(deficit))
        return VERDICT_GO;

    deficit = minus(deficit, review->leaving);
    if (lacking(deficit)) {
        uint32_t below = outranks(resource);
        amount unmet = minus(deficit, takeable(review, below));
        unmet.bytes -= headroom;
        if (lacking(unmet))
            return resource->wish.need == BERTH_NEED_PINNED ? VERDICT_GO : VERDICT_BLOCKED;
        // Only a real lack, not the headroom, takes what is wanted.
        deficit = shrink_oversize(review, evict_rank(review, RANK_STALE, deficit, "room needed"),
                                  "room needed");
        deficit.bytes -= headroom;
        resource->displacing |= make_room(review, deficit, below, "displaced");
    }
    review->promised = plus(review->promised, wanted);
    return VERDICT_WAIT;
}

// A load that is alone may exceed the limit, or a very large mesh could never start.
static bool preparation_fits(engine *engine, berth_need need, uint64_t peak) {
    uint64_t limit = engine->desc.preparation_limit;
    if (!engine->ledger.preparation || engine->ledger.preparation + peak <= limit)
        return true;
    uint64_t staying = 0;
    LIST_FOR_EACH (node, &engine->loads)
        if (!doomed(CONTAINER_OF(node, load, node)))
            staying += CONTAINER_OF(node, load, node)->peak;
    for (list_node *node = engine->loads.previous; node != &engine->loads && staying + peak > limit;
         node = node->previous) {
        load *load = CONTAINER_OF(node, struct load, node);
        if (!doomed(load) && load->need < need) {
            load_abandon(load, "something more urgent came");
            staying -= load->peak;
        }
    }
    return false;
}

static verdict admit_level(review *review, resource *resource, uint32_t level) {
    engine *engine = review->engine;
    load_plan plan = plan_load(engine, resource, level);
    uint64_t cost = plan_cost(engine, &plan);
    verdict verdict = find_room(review, resource, cost);
    if (verdict == VERDICT_BLOCKED && level == resource->wish.level)
        engine->blocked_bytes +=
            cost - (resource->slot ? (uint64_t)held_by(engine, resource).bytes : 0);
    if (verdict != VERDICT_GO)
        return verdict;
    if (!preparation_fits(engine, resource->wish.need, plan_peak(engine, &plan, cost)))
        return VERDICT_STOP;
    load_start(engine, resource, level, &plan, cost);
    if (resource->load && resource->slot)
        review->leaving = plus(review->leaving, held_by(engine, resource));
    return VERDICT_GO;
}

static verdict admit(review *review, resource *resource) {
    engine *engine = review->engine;
    wish wish = resource->wish;
    if (engine->loads_by_need[wish.need] + review->promised.objects >= MOST_LOADS)
        return VERDICT_STOP;

    uint32_t end = resource->resident ? resource->level : resource->levels;
    verdict verdict = admit_level(review, resource, wish.level);
    for (uint32_t level = wish.level + 1U;
         verdict == VERDICT_BLOCKED && wish.flexible && level < end; level++)
        verdict = admit_level(review, resource, level);

    resource->blocked = verdict == VERDICT_BLOCKED;
    if (resource->blocked) {
        // What left for it turned into the host's slack. Were it to try again when those things are
        // back, they would come and go for ever.
        resource->displaced_in_vain |= resource->displacing;
        resource->displacing = false;
        engine->starved |= wish.flexible && !resource->resident;
    }
    return verdict;
}

static bool admit_rank(review *review, list_node *wanting) {
    // Admission moves resources between lists, so the ones still to see are kept apart.
    list_node unseen;
    list_init(&unseen);
    list_splice(&unseen, wanting);
    verdict verdict = VERDICT_GO;
    for (list_node *node; verdict != VERDICT_STOP && (node = list_pop(&unseen));) {
        list_append(wanting, node);
        verdict = admit(review, CONTAINER_OF(node, resource, wanting));
    }
    list_splice(wanting, &unseen);
    return verdict != VERDICT_STOP;
}

// After the budget fell, the host's slack grew, or a pin went over.
static void return_to_budget(review *review) {
    engine *engine = review->engine;
    if (excess(engine).bytes <= 0)
        engine->ledger.ceiling = engine->ledger.budget;
    if (!lacking(minus(excess(engine), review->leaving)))
        return;
    LIST_FOR_EACH (node, &engine->loads) {
        load *load = CONTAINER_OF(node, struct load, node);
        if (load->level < load->resource->wish.level)
            load_abandon(load, "over the budget");
    }
    review->leaving = sum_leaving(engine);
    make_room(review, minus(excess(engine), review->leaving), RANK_PINNED, "over the budget");
}

void admission_review(engine *engine) {
    engine->ledger.ceiling = MAX(engine->ledger.ceiling, engine->ledger.budget);
    review review = {.engine = engine, .leaving = sum_leaving(engine)};
    const amount everything = {INT64_MAX / 2, 0};
    if (engine->thrift >= THRIFT_STALE)
        evict_rank(&review, RANK_STALE, everything, "memory pressure");
    if (engine->thrift >= THRIFT_LEVELS)
        shrink_oversize(&review, everything, "memory pressure");
    return_to_budget(&review);

    engine->blocked_bytes = 0;
    engine->starved = false;
    for (uint32_t rank = RANK_PINNED; rank > RANK_STALE; rank--) {
        if (list_empty(&engine->wanting[rank]))
            continue;
        review.takeable_below = 0;
        if (!admit_rank(&review, &engine->wanting[rank]))
            break;
        if (rank == RANK_PINNED)
            return_to_budget(&review);
    }
    engine->review = false;
}
