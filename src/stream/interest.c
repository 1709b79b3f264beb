#include "stream/interest.h"

// A sum of weights must change by this factor to count, as its last digits depend on its order.
static const float CLEAR_CHANGE = 1.1F;

// Beyond these, areas would not fit a float.
static const float LEAST_PRIORITY = 1e-6F, TOP_PRIORITY = 1e6F;

uint8_t floor_priority(tier tier, float area, uint64_t bytes) {
    uint8_t priority = priority_of_gain(area, bytes);
    return (uint8_t)(tier == TIER_FLOORS ? priority : (PRIORITIES + priority) / 2);
}

uint8_t scaled_floor_priority(uint32_t rank, float factor) {
    bool shared = rank_tier(rank) != TIER_FLOORS;
    long priority = (long)(rank % PRIORITIES) +
                    lroundf(log2f(factor) * (float)PRIORITIES_PER_OCTAVE / (shared ? 2.0F : 1.0F));
    return (uint8_t)MIN(MAX(priority, shared ? PRIORITIES / 2 : 0), PRIORITIES - 1);
}

wish upgrade_wish(tier floor, uint8_t priority, uint8_t precedence) {
    return floor == TIER_FLOORS ? (wish){TIER_UPGRADES, priority, .precedence = precedence}
                                : (wish){(uint8_t)floor, priority / 2, .precedence = precedence};
}

float plain_priority(float given) {
    return given > 0 ? MIN(MAX(given, LEAST_PRIORITY), TOP_PRIORITY) : 1;
}

uint8_t precedence_of(float priority) {
    return (uint8_t)(USUAL_PRECEDENCE + lroundf(log2f(priority) * (float)PRIORITIES_PER_OCTAVE));
}

void interests_init(interests *interests) {
    list_init(&interests->listed);
    list_init(&interests->due);
}

void interests_fall_due(interests *interests) {
    list_splice(&interests->due, &interests->listed);
}

interest *interests_next_due(interests *interests) {
    list_node *node = list_pop(&interests->due);
    return node ? CONTAINER_OF(node, interest, node) : NULL;
}

void interest_attach(interest *interest, resource *resource) {
    claim_attach(&interest->view, resource);
    claim_attach(&interest->eager, resource);
}

void interest_drop(engine *engine, interest *interest) {
    list_remove(&interest->node);
    claim_drop(engine, &interest->eager, "its scene was closed");
    claim_drop(engine, &interest->view, "its scene was closed");
}

void interest_list(interests *interests, interest *interest) {
    if (!list_linked(&interest->node))
        list_append(&interests->listed, &interest->node);
}

wish greater_wish(wish a, wish b) {
    if (a.tier <= TIER_KEPT || b.tier <= TIER_KEPT)
        return a.tier > b.tier ? a : b;
    wish both = rank_of(a.tier, a.priority) > rank_of(b.tier, b.priority) ? a : b;
    both.finest = MIN(a.finest, b.finest);
    both.precedence = MAX(a.precedence, b.precedence);
    both.weight = MAX(a.weight, b.weight);
    return both;
}

void interest_withdraw(interests *interests, interest *interest) {
    interest->round = 0;
    interest_list(interests, interest);
}

void interest_raise(engine *engine, interests *interests, interest *interest, wish wish) {
    claim_wish(engine, &interest->view, greater_wish(interest->view.wish, wish));
    interest_list(interests, interest);
}

void interest_state(engine *engine, interests *interests, interest *interest, wish wish) {
    float weight = interest->view.wish.weight;
    if (wish.weight <= weight * CLEAR_CHANGE && weight <= wish.weight * CLEAR_CHANGE)
        wish.weight = weight;
    claim_wish(engine, &interest->view, wish);
    if (interest->round != EVERY_ROUND)
        interest_list(interests, interest);
}

standing interest_standing(const interest *interest) {
    standing view = claim_standing(&interest->view), eager = claim_standing(&interest->eager);
    return view == STANDING_UNWANTED || eager == STANDING_COMING ? eager : view;
}
