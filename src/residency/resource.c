#include "residency/internal.h"

const berth_error out_of_memory = {BERTH_ERROR_MEMORY, "out of memory"};

// After so many refusals running, a new wish has another try only so much later.
enum {
    MOST_REFUSALS = 4,
    UPDATES_AFTER_REFUSALS = 256
};

// Why a resource's last load failed. It lasts until one succeeds.
typedef struct failure {
    retry retry; // of a failed read; a lack of memory is in the roll of the refused instead
    engine *engine;
    resource *resource;
    uint32_t attempts;
    uint64_t update; // in which it came
    berth_error error;
} failure;

// Stands in where not even a record could be made.
static const failure unrecorded = {.error = {BERTH_ERROR_MEMORY, "out of memory"}};

void rolls_init(rolls *rolls) {
    for (size_t i = 0; i < COUNT_OF(rolls->wanting); i++)
        list_init(&rolls->wanting[i]);
    for (size_t i = 0; i < COUNT_OF(rolls->holding); i++)
        list_init(&rolls->holding[i]);
    list_init(&rolls->refused);
}

void resource_init(resource *resource, resource_desc desc) {
    *resource = (struct resource){
        .desc = desc, .bid = {.ladder.steps = desc.steps, .granted = NO_RUNG}, .rung = NO_RUNG};
    list_init(&resource->claims);
}

void resource_rename(resource *resource, const char *name) {
    resource->desc.name = resource->desc.file = name;
}

// ---- Failures

static bool lacked_memory(const failure *failure) {
    return failure &&
           (failure->error.code == BERTH_ERROR_MEMORY || failure->error.code == BERTH_ERROR_GPU);
}

bool resource_given_up(const resource *resource) {
    return resource->failure && resource->failure->error.code != BERTH_ERROR_IO;
}

const berth_error *resource_error(const resource *resource) {
    const failure *failure = resource->failure;
    bool reported = resource_given_up(resource) || (failure && failure->attempts > QUICK_ATTEMPTS);
    return reported ? &failure->error : NULL;
}

static void clear_failure(engine *engine, resource *resource) {
    if (resource->failure && resource->failure != &unrecorded) {
        list_remove(&resource->failure->retry.node);
        mem_free(engine->host, resource->failure);
    }
    resource->failure = NULL;
}

static void read_again(retry *retry) {
    const failure *failure = CONTAINER_OF(retry, struct failure, retry);
    resource_changed(failure->engine, failure->resource);
}

static void record_failure(engine *engine, resource *resource, const berth_error *error) {
    bool reported = resource_error(resource) != NULL;
    uint32_t attempts = resource->failure ? MIN(resource->failure->attempts, LONGEST_BACKOFF) : 0;
    clear_failure(engine, resource);
    failure *made = mem_alloc(engine->host, sizeof *made);
    resource->failure = made ? made : (failure *)&unrecorded;
    if (made) {
        *made =
            (failure){{read_again}, engine, resource, attempts + 1, engine->counts.frames, *error};
        error_name(&made->error, resource->desc.file);
        if (error->code == BERTH_ERROR_IO)
            retry_later(&engine->retries, &made->retry, made->attempts, engine_now(engine));
    }
    if (lacked_memory(resource->failure))
        resource->refusals = (uint8_t)MIN(resource->refusals + 1, MOST_REFUSALS);
    engine->counts.failures += !reported && resource_error(resource);
}

void resource_fail(engine *engine, resource *resource, const berth_error *error) {
    record_failure(engine, resource, error);
    bid_outdate(engine, resource);
    resource_changed(engine, resource);
}

static void retry_refused(engine *engine, resource *resource) {
    clear_failure(engine, resource);
    bid_outdate(engine, resource);
    resource_changed(engine, resource);
}

// A refusal frees room, which can itself change a wish, and so on for ever.
static bool may_ask_again(const engine *engine, const resource *resource) {
    return lacked_memory(resource->failure) &&
           (resource->refusals < MOST_REFUSALS ||
            engine->counts.frames > resource->failure->update + UPDATES_AFTER_REFUSALS);
}

void resource_hurry(engine *engine, resource *resource) {
    if (resource->bid.outdated)
        bid_outdate(engine, resource);
}

void resource_rebid(engine *engine, resource *resource) {
    if (resource->failure && resource->failure->error.code == BERTH_ERROR_UNSUPPORTED)
        clear_failure(engine, resource);
    bid_outdate(engine, resource);
    resource_changed(engine, resource);
}

void resource_set_rungs(engine *engine, resource *resource, step *steps, uint64_t *costs,
                        uint32_t rungs) {
    if (resource->rung && resource_resident(resource))
        resource->rung = FORMER_RUNG;
    bid_change_ladder(engine, resource, steps, costs, rungs);
    resource_changed(engine, resource);
}

void resources_retry(engine *engine) {
    LIST_FOR_EACH (node, &engine->rolls.refused)
        retry_refused(engine, CONTAINER_OF(node, resource, wanting));
}

// ---- The rolls

static const gpu_slot *slot_of(const engine *engine, const resource *resource) {
    return commands_slot(&engine->commands, resource->slot);
}

// Must come before any change to the resource's slot.
static void unlist(engine *engine, resource *resource) {
    rolls *rolls = &engine->rolls;
    if (resource->tenure == TENURE_PINNED)
        rolls->pinned_bytes -= slot_of(engine, resource)->cost;
    rolls->surplus -= resource->surplus;
    resource->surplus = 0;
    resource->tenure = TENURE_NONE;
    list_remove(&resource->holding);
    list_remove(&resource->wanting);
}

static bool may_load(const resource *resource) {
    return !resource->failure ||
           (!resource_given_up(resource) && !list_linked(&resource->failure->retry.node));
}

// What is merely kept stays as it is.
bool resource_lacks_grant(const resource *resource) {
    uint32_t granted = resource->bid.granted;
    if (resource->bid.fitted && bid_tier(resource) > TIER_KEPT && granted != NO_RUNG)
        return resource->rung != granted;
    return bid_tier(resource) > TIER_KEPT ? !resource_has(resource, granted)
                                          : granted < resource->rung;
}

static void list_holding(engine *engine, resource *resource) {
    rolls *rolls = &engine->rolls;
    const bid *bid = &resource->bid;
    uint64_t cost = slot_of(engine, resource)->cost;
    if (bid->granted == NO_RUNG) {
        resource->tenure = bid->ladder.count ? TENURE_DENIED : TENURE_STALE;
    } else if (bid_tier(resource) == TIER_PINNED) {
        resource->tenure = TENURE_PINNED;
        rolls->pinned_bytes += cost;
    } else {
        if (resource->rung < bid->granted || resource->rung == FORMER_RUNG)
            resource->surplus = sat_sub(cost, resource_cost(engine, resource, bid->granted));
        resource->tenure = resource->surplus ? TENURE_OVERSIZE : TENURE_GRANTED;
        rolls->surplus += resource->surplus;
    }
    list_append(&rolls->holding[resource->tenure], &resource->holding);
}

static void relist(engine *engine, resource *resource) {
    unlist(engine, resource);
    engine->review = true;
    if (resource->load)
        return;
    if (lacked_memory(resource->failure))
        list_append(&engine->rolls.refused, &resource->wanting);
    else if (!resource->bid.outdated && resource_lacks_grant(resource) && may_load(resource) &&
             resource_ready(resource, resource->bid.granted))
        list_append(&engine->rolls.wanting[bid_load_order(resource)], &resource->wanting);
    if (resource->slot)
        list_holding(engine, resource);
}

void resource_set_aside(resource *resource) {
    if (!lacked_memory(resource->failure))
        list_remove(&resource->wanting);
}

void resource_changed(engine *engine, resource *resource) {
    relist(engine, resource);
    LIST_FOR_EACH (node, &resource->claims) {
        claim *claim = CONTAINER_OF(node, struct claim, node);
        if (claim->changed)
            claim->changed(claim);
    }
}

// ---- Coming and going

void slot_retire(engine *engine, uint32_t slot, book from) {
    const gpu_slot *held = commands_slot(&engine->commands, slot);
    ledger_move(&engine->ledger, (charge){held->desc.bytes, held->cost}, from, BOOK_RETIRING);
    commands_push_destroy(&engine->commands, engine->host, slot);
}

static void count_resident(engine *engine, const resource *resource, int change) {
    berth_resource_kind kind = slot_of(engine, resource)->desc.kind;
    if (kind == BERTH_RESOURCE_BUFFER)
        engine->counts.resident_buffers += (uint64_t)change;
    else if (kind == BERTH_RESOURCE_TEXTURE)
        engine->counts.resident_textures += (uint64_t)change;
}

static void occupy(engine *engine, resource *resource, uint32_t slot, uint32_t rung) {
    unlist(engine, resource);
    if (resource->slot) {
        count_resident(engine, resource, -1);
        slot_retire(engine, resource->slot, BOOK_RESIDENT);
    }
    resource->slot = slot;
    resource->rung = (uint8_t)rung;
    if (slot)
        count_resident(engine, resource, 1);
    bid_follow_rung(engine, resource);
}

void resource_forget(engine *engine, resource *resource) {
    occupy(engine, resource, 0, NO_RUNG);
    resource_changed(engine, resource);
}

void resource_evict(engine *engine, resource *resource, const char *reason) {
    if (resource->slot) {
        engine->counts.evictions++;
        engine_trace(engine, (berth_event){.kind = BERTH_EVENT_EVICT,
                                           .name = resource->desc.name,
                                           .reason = reason,
                                           .bytes = slot_of(engine, resource)->desc.bytes,
                                           .level = rung_level(resource, resource->rung)});
    }
    if (resource->load)
        load_abandon(resource->load, reason);
    if (resource_resident(resource))
        resource_forget(engine, resource);
}

static void release_if_unused(engine *engine, resource *resource) {
    if (!list_empty(&resource->claims) || resource->load)
        return;
    unlist(engine, resource);
    clear_failure(engine, resource);
    bid_withdraw(engine, resource);
    resource->desc.recipe->release(engine, resource);
}

void resource_begin_load(engine *engine, resource *resource, load *load) {
    resource->load = load;
    relist(engine, resource);
}

void resource_learn_bytes(engine *engine, resource *resource, uint64_t bytes) {
    resource->learnt_bytes = bytes;
    bid_forget_costs(engine, resource);
}

static void log_flaw(const engine *engine, resource *resource, const char *flaw) {
    if (flaw && !resource->flaw_logged)
        log_line(engine->host, BERTH_LOG_WARNING, "%s: %s", resource->desc.file, flaw);
    resource->flaw_logged |= flaw != NULL;
}

void resource_end_load(engine *engine, const load *load) {
    resource *resource = load->resource;
    resource->load = NULL;
    if (load->fate == FATE_GOOD) {
        if (resource->failure)
            bid_outdate(engine, resource);
        clear_failure(engine, resource);
        resource->refusals = 0;
        log_flaw(engine, resource, load->production.flaw);
        occupy(engine, resource, load->slot, load->rung);
        if (rung_is_lossy(resource, load->rung) &&
            resource->desc.recipe->measured(resource, load->rung, load->production.block_error))
            bid_outdate(engine, resource);
    } else if (load->fate == FATE_FAILED) {
        record_failure(engine, resource, load->error);
        bid_outdate(engine, resource);
    }
    if (resource->desc.recipe->unloaded)
        resource->desc.recipe->unloaded(resource, load->fate == FATE_FAILED &&
                                                      load->error->code == BERTH_ERROR_IO);
    resource_changed(engine, resource);
    release_if_unused(engine, resource);
}

// ---- Claims

void claim_attach(claim *claim, resource *resource) {
    claim->resource = resource;
    claim->wish = (wish){0};
    list_append(&resource->claims, &claim->node);
}

void claim_wish(engine *engine, claim *claim, wish wish) {
    struct wish before = claim->wish;
    bool other_thing = before.tier != wish.tier || before.finest != wish.finest;
    if (!other_thing && before.priority == wish.priority && before.floor == wish.floor &&
        before.precedence == wish.precedence && before.fitted == wish.fitted &&
        before.weight == wish.weight)
        return;
    claim->wish = wish;
    // What is pinned as it stands must not be replaced by a lesser rung that is already under way.
    load *load = claim->resource->load;
    if (wish.tier == TIER_PINNED && load &&
        (load->rung > wish.finest || rung_is_lossy(claim->resource, load->rung)) &&
        resource_has(claim->resource, wish.finest))
        load_abandon(load, "another level is wanted");
    bid_follow_wish(engine, claim->resource, before, wish);
    if (other_thing && may_ask_again(engine, claim->resource))
        retry_refused(engine, claim->resource);
}

void claim_drop(engine *engine, claim *claim, const char *reason) {
    resource *resource = claim->resource;
    if (!resource)
        return;
    list_remove(&claim->node);
    if (list_empty(&resource->claims)) {
        bid_withdraw(engine, resource);
        resource_evict(engine, resource, reason);
    } else if (claim->wish.tier || claim->wish.fitted) {
        bid_outdate(engine, resource);
    }
    claim->resource = NULL;
    claim->wish = (wish){0};
    release_if_unused(engine, resource);
}

standing claim_standing(const claim *claim) {
    const resource *resource = claim->resource;
    if (claim->wish.tier <= TIER_KEPT)
        return STANDING_UNWANTED;
    if (resource_has(resource, claim->wish.finest))
        return STANDING_THERE;
    if (resource_error(resource))
        return STANDING_FAILED;
    if (resource->bid.outdated || list_linked(&resource->bid.ladder.news))
        return STANDING_COMING;
    if (resource->bid.granted > claim->wish.floor)
        return STANDING_NO_ROOM;
    return resource_has(resource, resource->bid.granted) ? STANDING_THERE : STANDING_COMING;
}
