// What the scenes want of one buffer or texture, which any number of meshes may ask for.
#pragma once

#include "residency/engine.h"

// The area that anything eager is taken to cover, in pixels.
#define EAGER_AREA 4096.0F

// The rank of a floor. In the tiers that it shares with upgrades, it is above them all.
uint8_t floor_priority(tier tier, float area, uint64_t bytes);

// The priority of a floor that gains `factor` times as much for each byte as one of this rank.
uint8_t scaled_floor_priority(uint32_t rank, float factor);

// For a resource of one rung that only refines another, whose floor is in this tier.
wish upgrade_wish(tier floor, uint8_t priority, uint8_t precedence);

// As much as either, with the greater weight.
wish greater_wish(wish a, wish b);

// A host's priority with its default filled in, and the precedence that goes with that.
float plain_priority(float given);
uint8_t precedence_of(float priority);

// In place of a round's number, for the only mesh that uses a buffer: what it asks stands until it
// asks again or withdraws.
#define EVERY_ROUND UINT32_MAX

typedef struct interest {
    claim view;  // for what the cameras want
    claim eager; // for what is wanted wherever they are
    list_node node;
    uint32_t round; // the last in which it was asked for
} interest;

// Those that were asked for, and so must be looked at when a round ends.
typedef struct interests {
    list_node listed;
    list_node due; // yet to be looked at in this round
} interests;

void interests_init(interests *interests);

// Makes all that are listed due, and gives them one at a time. Each is no longer listed.
void interests_fall_due(interests *interests);
interest *interests_next_due(interests *interests);

// Set `view.changed` first. Safe on a worker.
void interest_attach(interest *interest, resource *resource);
void interest_drop(engine *engine, interest *interest);

void interest_list(interests *interests, interest *interest);

// A mesh asks for it. Returns whether that is the first of the round to do so.
static inline bool interest_note_round(interests *interests, interest *interest, uint32_t round) {
    if (interest->round == round && round != EVERY_ROUND)
        return false;
    interest->round = round;
    interest_list(interests, interest);
    return true;
}

void interest_withdraw(interests *interests, interest *interest);

static inline bool interest_is_asked(const interest *interest, uint32_t round) {
    return interest->round >= round;
}

// Wishes for at least this at once. Only the end of a round lowers a wish.
void interest_raise(engine *engine, interests *interests, interest *interest, wish wish);

// Wishes for what the round has asked, unless that is about what it wishes already.
void interest_state(engine *engine, interests *interests, interest *interest, wish wish);

// Of both claims together.
standing interest_standing(const interest *interest);
