// Between the claims and the arbiter: a resource's wishes become one ladder, and its grant a rung.
#include "residency/estimate.h"
#include "residency/internal.h"

#include <string.h>

enum {
    BID_EFFORT = 20,
    STEP_EFFORT = 8,
    GRANT_EFFORT = 20,
    TEMPER_EFFORT = 30, // such a recipe keeps its rungs apart, and they are seldom in the cache
    REVIEW_EFFORT = 12, // for a step that is tried or revoked
    FAVOURED_SHARE = 4,
    // What is seen and has a bid already waits behind what has none, unless it is far larger.
    DETAILS_DELAY = 3 * RANKS_PER_BID_QUEUE,
};

// Compression hardly shows while it adds less than this share to a level's error. Such steps have
// the few lowest priorities of their tier.
static const float SLIGHT_LOSS = 0.25F;
enum {
    LAST_PRIORITIES_DIVISOR = 32
};

void bidding_init(bidding *bidding) {
    arbiter_init(&bidding->arbiter);
    list_init(&bidding->current);
    for (size_t i = 0; i < BID_QUEUES; i++)
        list_init(&bidding->outdated[i]);
    list_init(&bidding->in_vain);
}

uint64_t resource_cost(const engine *engine, resource *resource, uint32_t rung) {
    uint64_t *costs = resource->desc.costs;
    if (resource->bid.costs_device != engine->device) {
        resource->bid.costs_device = engine->device;
        memset(costs, 0, resource->desc.rungs * sizeof *costs);
    }
    if (!costs[rung]) {
        berth_resource_desc desc = resource_describe(resource, rung);
        costs[rung] = measure_cost(engine, &desc);
    }
    return costs[rung];
}

// ---- From wishes to a ladder

// Next to a lossy rung, an exact one takes as much as a level more would. So it is of use only as
// the finest that is wanted.
static bool passed_over(const resource *resource, uint32_t rung) {
    return !rung_is_lossy(resource, rung) &&
           (rung_is_lossy(resource, rung - 1) || rung_is_lossy(resource, rung + 1));
}

static uint32_t stop_below(const resource *resource, uint32_t rung) {
    return rung + 1 + passed_over(resource, rung + 1);
}

// What a claim asks for as things stand.
static wish in_effect(const engine *engine, const resource *resource, wish wish) {
    // Alone, it is stale instead, so that the longest unwanted leaves first.
    if (!wish.tier && wish.fitted && resource->claims.next != resource->claims.previous)
        wish.tier = TIER_KEPT;
    if (!wish.tier || engine->thrift.tiers >> wish.tier & 1 ||
        (wish.tier == TIER_KEPT && !resource_resident(resource)))
        return (struct wish){0};
    uint8_t coarsest = (uint8_t)(resource->desc.rungs - 1);
    wish.floor = MIN(wish.floor, coarsest);
    uint32_t finest = wish.finest;
    for (uint32_t i = 0; i < engine->thrift.rungs; i++)
        finest = stop_below(resource, finest);
    wish.finest = (uint8_t)MIN(finest, wish.floor);
    if (resource->desc.recipe->temper)
        wish = resource->desc.recipe->temper(resource, wish);
    // It cannot be fitted, so all of it counts. A retry is for that level, exact.
    if (wish.tier == TIER_PINNED && resource->failure)
        wish.floor = wish.finest =
            (uint8_t)MIN(wish.finest, resource->rung - rung_is_lossy(resource, resource->rung));
    if (wish.tier == TIER_KEPT || resource_given_up(resource)) {
        wish.finest = MAX(wish.finest, resource->rung);
        wish.floor = MAX(wish.floor, resource->rung);
    }
    return wish.finest > coarsest ? (struct wish){0} : wish;
}

// Where floors and upgrades share a tier, the floors have its upper half. Making exact what hardly
// shows its compression comes after all else that the scenes want.
static uint32_t rank_of_upgrade(const resource *resource, wish wish, uint32_t from, uint32_t rung,
                                uint64_t bytes) {
    const recipe *recipe = resource->desc.recipe;
    float left = recipe->error(resource, rung), removed = recipe->error(resource, from) - left;
    uint32_t priority = priority_of_gain(wish.weight * removed, bytes);
    if (rung_is_lossy(resource, from) && removed < SLIGHT_LOSS * left)
        return rank_of(MIN(wish.tier, TIER_EAGER), priority / LAST_PRIORITIES_DIVISOR);
    return wish.tier == TIER_FLOORS ? rank_of(TIER_UPGRADES, priority)
                                    : rank_of(wish.tier, priority / 2);
}

// Each step gets the best rank that any claim gives it. Returns how many there are.
static uint32_t make_offers(const engine *engine, resource *resource, offer *offers) {
    bid *bid = &resource->bid;
    uint32_t finest = NO_RUNG, floor = 0, count = 0;
    bool lent = false;
    uint32_t exact_end = 0; // a fitted wish allows no lossy rung before this
    bid->stops = bid->precedence = 0;
    LIST_FOR_EACH (node, &resource->claims) {
        wish wish = in_effect(engine, resource, CONTAINER_OF(node, claim, node)->wish);
        if (wish.tier) {
            finest = MIN(finest, wish.finest);
            floor = MAX(floor, wish.floor);
            lent = wish.floor_is_lent;
            bid->precedence = MAX(bid->precedence, wish.precedence);
            exact_end = MAX(exact_end, wish.fitted ? wish.finest + 1U : 0);
        }
    }
    bid->fitted = exact_end > 0;
    uint8_t rungs[MOST_RUNGS];
    uint64_t below = 0;
    for (uint32_t rung = floor + !lent; rung-- > finest;) {
        // After a failure, what it has may be all that it can have.
        bool kept = rung == floor || (rung == resource->rung && resource_given_up(resource));
        if (!kept && (rung < exact_end ? rung_is_lossy(resource, rung)
                                       : rung != finest && passed_over(resource, rung)))
            continue;
        bid->stops |= UINT64_C(1) << rung;
        rungs[count] = (uint8_t)rung;
        offers[count] = (offer){sat_sub(resource_cost(engine, resource, rung), below)};
        below += offers[count++].bytes;
    }
    LIST_FOR_EACH (node, &resource->claims) {
        wish wish = in_effect(engine, resource, CONTAINER_OF(node, claim, node)->wish);
        for (uint32_t i = 0; wish.tier && i < count && rungs[i] >= wish.finest; i++) {
            uint32_t rank = (!i && !lent) || rungs[i] >= wish.floor
                                ? rank_of(wish.tier, wish.priority)
                                : rank_of_upgrade(resource, wish, i ? rungs[i - 1] : floor,
                                                  rungs[i], offers[i].bytes);
            offers[i].rank = MAX(offers[i].rank, rank);
        }
    }
    return count;
}

// How many of a ladder's `count` steps lead up to a rung.
static uint32_t steps_to(const bid *bid, uint32_t rung, uint32_t count) {
    return rung >= MOST_RUNGS ? 0 : MIN((uint32_t)__builtin_popcountll(bid->stops >> rung), count);
}

static uint8_t granted_rung(const bid *bid) {
    uint64_t stops = bid->stops;
    for (uint32_t refused = bid->ladder.count - bid->ladder.granted; refused; refused--)
        stops &= stops - 1;
    return bid->ladder.granted ? (uint8_t)__builtin_ctzll(stops) : NO_RUNG;
}

static uint64_t wanted_bytes(const engine *engine, resource *resource) {
    uint32_t finest = NO_RUNG;
    LIST_FOR_EACH (node, &resource->claims) {
        wish wish = CONTAINER_OF(node, claim, node)->wish;
        if (wish.tier > TIER_KEPT)
            finest = MIN(finest, wish.finest);
    }
    return finest == NO_RUNG || resource_given_up(resource) || resource->desc.stands_in
               ? 0
               : resource_cost(engine, resource, finest);
}

static void set_bytes(uint64_t *total, uint64_t *part, uint64_t bytes) {
    *total += bytes - *part;
    *part = bytes;
}

static void place_bid(engine *engine, resource *resource) {
    bidding *bidding = &engine->bidding;
    bid *bid = &resource->bid;
    offer offers[MOST_RUNGS];
    uint32_t count = make_offers(engine, resource, offers);
    uint32_t occupied = steps_to(bid, resource->rung, count);
    if (bid->displacement == DISPLACED_IN_VAIN && occupied < count)
        offers[occupied].rank = rank_of(TIER_KEPT, 0);
    arbiter_offer(&bidding->arbiter, &bid->ladder, offers, count,
                  steps_to(bid, bid->granted, count), occupied);
    set_bytes(&bidding->wanted_bytes, &bid->wanted_bytes, wanted_bytes(engine, resource));
    bid->outdated = false;
    list_append(bid->displacement == DISPLACED_IN_VAIN ? &bidding->in_vain : &bidding->current,
                &bid->node);
}

static uint8_t queue_of(uint32_t rank) {
    return (uint8_t)MIN(sat_sub(rank, rank_of(TIER_KEPT, 0)) / RANKS_PER_BID_QUEUE, BID_QUEUES - 1);
}

static void outdate_at(engine *engine, resource *resource, uint32_t rank) {
    bid *bid = &resource->bid;
    if (bid->outdated && bid->queue >= queue_of(rank))
        return;
    bid->outdated = true;
    bid->queue = queue_of(rank);
    list_append(&engine->bidding.outdated[bid->queue], &bid->node);
    engine->bidding.waiting |= UINT64_C(1) << bid->queue;
    resource_set_aside(resource);
}

void bid_outdate(engine *engine, resource *resource) {
    const ladder *ladder = &resource->bid.ladder;
    uint32_t rank = ladder->count ? ladder->steps[0].rank : 0;
    LIST_FOR_EACH (node, &resource->claims) {
        wish wish = CONTAINER_OF(node, claim, node)->wish;
        rank = MAX(rank, rank_of(wish.tier, wish.priority));
    }
    outdate_at(engine, resource, rank);
}

void bid_follow_wish(engine *engine, resource *resource, wish before, wish after) {
    engine->bidding.wishes++;
    resource->bid.displacement = DISPLACED_NOTHING;
    uint32_t rank = MAX(rank_of(before.tier, before.priority), rank_of(after.tier, after.priority));
    bool only_detail = rank_tier(rank) == TIER_FLOORS && bid_tier(resource) >= TIER_UPGRADES;
    outdate_at(engine, resource, rank - (only_detail ? DETAILS_DELAY : 0));
}

void bids_forgive(engine *engine) {
    engine->bidding.slack =
        (slack_belief){MIN(engine->bidding.slack.assumed, engine->ledger.slack)};
    LIST_FOR_EACH (node, &engine->bidding.in_vain) {
        resource *resource = CONTAINER_OF(node, struct resource, bid.node);
        resource->bid.displacement = DISPLACED_NOTHING;
        bid_outdate(engine, resource);
    }
}

void bids_renew(engine *engine) {
    bids_forgive(engine);
    // After what is needed now, and before what the scenes ask meanwhile.
    list_splice(&engine->bidding.outdated[BID_QUEUES - 2], &engine->bidding.current);
    engine->bidding.waiting |= UINT64_C(1) << (BID_QUEUES - 2);
}

void bid_forget_costs(engine *engine, resource *resource) {
    resource->bid.costs_device = 0;
    bid_outdate(engine, resource);
}

// The usual arrival, of what was granted, changes nothing for the arbiter until the grant falls.
void bid_follow_rung(engine *engine, resource *resource) {
    bid *bid = &resource->bid;
    bool as_granted = resource_resident(resource) && resource->rung == bid->granted;
    if (as_granted && bid->displacement != DISPLACED_IN_VAIN)
        arbiter_note_occupied(&bid->ladder, steps_to(bid, resource->rung, bid->ladder.count));
    else if (bid->ladder.count)
        bid_outdate(engine, resource);
    if (as_granted)
        bid->displacement = DISPLACED_NOTHING;
}

void bid_note_displacing(resource *resource) {
    if (resource->bid.displacement == DISPLACED_NOTHING)
        resource->bid.displacement = DISPLACED_OTHERS;
}

void bid_withdraw(engine *engine, resource *resource) {
    bidding *bidding = &engine->bidding;
    bid *bid = &resource->bid;
    arbiter_withdraw(&bidding->arbiter, &bid->ladder);
    set_bytes(&bidding->wanted_bytes, &bid->wanted_bytes, 0);
    set_bytes(&bidding->short_bytes, &bid->short_bytes, 0);
    set_bytes(&bidding->standing_in_bytes, &bid->standing_in_bytes, 0);
    list_remove(&bid->node);
    bid->outdated = false;
    bid->granted = NO_RUNG;
}

// It keeps as much of its grant as the new rungs allow, so that what it holds is not up for grabs.
void bid_change_ladder(engine *engine, resource *resource, step *steps, uint64_t *costs,
                       uint32_t rungs) {
    bid *bid = &resource->bid;
    uint64_t given = 0;
    for (uint32_t i = 0; i < bid->ladder.granted; i++)
        given += bid->ladder.steps[i].bytes;
    arbiter_withdraw(&engine->bidding.arbiter, &bid->ladder);
    // A worker may be reading the rest of its description.
    bid->ladder.steps = resource->desc.steps = steps;
    resource->desc.costs = costs;
    resource->desc.rungs = (uint8_t)rungs;
    bid->costs_device = 0;
    if (bid->granted && bid->granted != NO_RUNG) {
        bid->granted = rungs > 1 ? 1 : NO_RUNG;
        while (bid->granted + 1U < rungs && resource_cost(engine, resource, bid->granted) > given)
            bid->granted++;
    }
    place_bid(engine, resource);
}

bool resource_grant_is_final(const engine *engine, const resource *resource) {
    tier floor = MAX(bid_tier(resource), TIER_KEPT);
    return !list_linked(&resource->bid.ladder.news) &&
           engine_decided(engine, floor == TIER_FLOORS ? TIER_UPGRADES : floor);
}

tier bid_tier(const resource *resource) {
    const ladder *ladder = &resource->bid.ladder;
    return ladder->count ? rank_tier(ladder->steps[0].rank) : TIER_NONE;
}

uint32_t bid_next_rung(const resource *resource) {
    const bid *bid = &resource->bid;
    if (!resource->desc.held_rung || resource_resident(resource) || bid->ladder.granted < 2 ||
        bid_tier(resource) != TIER_FLOORS)
        return bid->granted;
    uint32_t floor = 63U - (uint32_t)__builtin_clzll(bid->stops);
    return floor >= resource->desc.held_rung ? floor : bid->granted;
}

// Most loads go straight to the granted rung, so a floor's gain is spread over all those bytes.
uint32_t bid_load_order(const resource *resource) {
    const bid *bid = &resource->bid;
    const ladder *ladder = &bid->ladder;
    if (!ladder->count)
        return 0;
    const step *next = &ladder->steps[steps_to(bid, resource->rung, ladder->count - 1U)];
    uint32_t rank = next->rank;
    // Scenes are seldom idle, and neither the very next picture nor a group can wait until they
    // are.
    if (rank == rank_of(TIER_HINTED, PRIORITIES - 1) || rank == rank_of(TIER_SOON, PRIORITIES - 1))
        return rank_of(TIER_UPGRADES, PRIORITIES - 1);
    if (next != ladder->steps || ladder->granted < 2 || rank_tier(rank) >= TIER_NEEDED ||
        bid_next_rung(resource) != bid->granted)
        return rank;
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < ladder->granted; i++)
        bytes += ladder->steps[i].bytes;
    float octaves = log2f((float)(bytes + 1) / (float)(next->bytes + 1));
    return rank - MIN((uint32_t)(octaves * (float)PRIORITIES_PER_OCTAVE), rank % PRIORITIES);
}

// ---- From a grant to a rung

static void take_grant(engine *engine, resource *resource) {
    bidding *bidding = &engine->bidding;
    bid *bid = &resource->bid;
    uint32_t before = bid->granted, steps = bid->ladder.granted;
    bid->granted = granted_rung(bid);
    uint64_t given = steps ? resource_cost(engine, resource, bid->granted) : 0;
    set_bytes(&bidding->short_bytes, &bid->short_bytes, sat_sub(bid->wanted_bytes, given));
    set_bytes(&bidding->standing_in_bytes, &bid->standing_in_bytes,
              resource->desc.stands_in ? given : 0);
    if (bid->granted > before && bid->displacement == DISPLACED_OTHERS) {
        bid->displacement = bidding->slack_rose ? DISPLACED_IN_VAIN : DISPLACED_NOTHING;
        bid_outdate(engine, resource);
    }
    if (resource->load)
        load_steer(resource->load, before);
    resource_changed(engine, resource);
}

static bool at_rest(const engine *engine) {
    return list_empty(&engine->loads.all) && !engine->ledger.books[BOOK_RETIRING].objects;
}

static slack_belief believed_slack(const engine *engine) {
    const bidding *bidding = &engine->bidding;
    const ledger *ledger = &engine->ledger;
    return slack_believe(bidding->slack,
                         (slack_news){ledger->slack, ledger->budget, bidding->wishes,
                                      at_rest(engine), bidding->short_bytes > 0});
}

static amount room_to_share(const engine *engine, uint64_t slack) {
    return (amount){(int64_t)sat_sub(engine->ledger.budget, slack), engine->ledger.most_objects};
}

static int64_t temper_effort(const resource *resource) {
    return resource->desc.recipe->temper ? TEMPER_EFFORT : 0;
}

// Returns the effort that is left.
static int64_t place_from(engine *engine, uint32_t queue, int64_t effort) {
    const list_node *list = &engine->bidding.outdated[queue];
    while (effort > 0 && !list_empty(list)) {
        resource *resource = CONTAINER_OF(list->next, struct resource, bid.node);
        place_bid(engine, resource);
        effort -= BID_EFFORT + STEP_EFFORT * resource->bid.ladder.count + temper_effort(resource);
    }
    if (list_empty(list))
        engine->bidding.waiting &= ~(UINT64_C(1) << queue);
    return effort;
}

// From the top down. Then the queues take turns at a little more, so that none waits for ever.
static void place_bids(engine *engine, int64_t allowed) {
    bidding *bidding = &engine->bidding;
    int64_t favour = allowed / FAVOURED_SHARE, left = allowed - favour;
    while (left > 0 && bidding->waiting)
        left = place_from(engine, 63 - (uint32_t)__builtin_clzll(bidding->waiting), left);
    for (left += favour; left > 0 && bidding->waiting;) {
        uint64_t later = bidding->waiting & ~UINT64_C(1) << bidding->favoured;
        bidding->favoured = (uint32_t)__builtin_ctzll(OR_DEFAULT(later, bidding->waiting));
        left = place_from(engine, bidding->favoured, left);
    }
    pace_spend(&engine->pace, allowed - left);
}

static void take_grants(engine *engine, int64_t allowed) {
    ladder *ladder;
    while (allowed > 0 && (ladder = arbiter_next_news(&engine->bidding.arbiter))) {
        resource *granted = CONTAINER_OF(ladder, resource, bid.ladder);
        allowed -= GRANT_EFFORT + temper_effort(granted);
        take_grant(engine, granted);
    }
}

void bidding_advance(engine *engine) {
    bidding *bidding = &engine->bidding;
    arbiter *arbiter = &bidding->arbiter;
    pace *pace = &engine->pace;
    // What the host needs now has an allowance of its own.
    if (!list_empty(&bidding->outdated[BID_QUEUES - 1]))
        pace_spend(pace, -UPDATE_EFFORT);
    // A grant that waits to be taken holds its load up, so bids yield to them.
    place_bids(engine, pace_allow(pace, 2) / (bidding->grants_left ? 4 : 1));
    slack_belief slack = believed_slack(engine);
    bidding->slack_rose |= slack.assumed > bidding->slack.assumed;
    bidding->slack = slack;
    arbiter_set_room(arbiter, room_to_share(engine, slack.assumed));
    pace_spend(pace, REVIEW_EFFORT * arbiter_review(arbiter, pace_allow(pace, 2) / REVIEW_EFFORT));
    take_grants(engine, pace_allow(pace, 1));
    bidding->grants_left = !list_empty(&arbiter->news);
    bidding->slack_rose &= arbiter->outdated || bidding->grants_left;
}

bool bidding_settled(const engine *engine) {
    const bidding *bidding = &engine->bidding;
    const arbiter *arbiter = &bidding->arbiter;
    // While loads go on, a fall that is yet to be believed holds nothing up.
    amount room =
        room_to_share(engine, (at_rest(engine) ? believed_slack(engine) : bidding->slack).assumed);
    return !bidding->waiting && !arbiter->outdated && list_empty(&arbiter->news) &&
           room.bytes == arbiter->room.bytes && room.objects == arbiter->room.objects;
}
