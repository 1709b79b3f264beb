// Shares out the budget and the count of GPU objects: ladders in, grants out. It is arithmetic
// alone, and allocates nothing.
//
// Steps are granted from the highest rank down, passing over those that do not fit. They are filed
// by rank with their totals, so a review costs what changes hands and not what is offered.
#pragma once

#include "arbiter/shares.h"
#include "base/list.h"

// The way up to one rung: from nothing for the first, which also takes a GPU object.
typedef struct offer {
    uint64_t bytes; // beyond the rung below
    uint32_t rank;  // counts as no higher than that of the step below
} offer;

typedef struct step {
    list_node node; // of a granted step, and of the first that is not
    struct ladder *ladder;
    uint64_t bytes : 48, rank : 16;
} step;

// Zero it, and point `steps` to room for the most that will be offered.
typedef struct ladder {
    step *steps;
    uint8_t count, granted;
    uint8_t occupied; // steps that are on the GPU
    uint8_t leading;  // steps with the holder's lead
    list_node news;
} ladder;

// The steps of one rank, with the lead counted in.
typedef struct bucket {
    list_node granted;         // oldest first
    list_node asking, refused; // those yet to be tried, and those that were
    amount total;              // of the granted
    // Lower bounds on the bytes of the later steps and the first steps: in both lists, and refused.
    int64_t least[2], least_refused[2];
} bucket;

typedef struct arbiter {
    amount room;
    demands demands;
    bucket buckets[RANK_COUNT];
    list_node news; // ladders that were offered anew, or whose grant may have changed
    bool outdated;
    tier undecided; // the highest tier in which the last review left some step untried
} arbiter;

void arbiter_init(arbiter *arbiter);
void arbiter_set_room(arbiter *arbiter, amount room);

// The room that stays free while rungs are being replaced, each beside its old self.
amount arbiter_reserve(const arbiter *arbiter);

// Replaces a ladder's steps. The first `granted` stay so unless the next review says otherwise.
void arbiter_offer(arbiter *arbiter, ladder *ladder, const offer *offers, uint32_t count,
                   uint32_t granted, uint32_t occupied);

// For granted steps that have arrived: they keep their lead also once they are revoked.
static inline void arbiter_note_occupied(ladder *ladder, uint32_t occupied) {
    ladder->occupied = (uint8_t)occupied;
}

// Forgets the ladder, which may then be freed.
void arbiter_withdraw(arbiter *arbiter, ladder *ladder);

// Tries `effort` steps and revokes as many, at most, and returns how many it has done in all. It is
// finished once `outdated` is clear.
int64_t arbiter_review(arbiter *arbiter, int64_t effort);

// The next ladder with news, or NULL. From here on its granted steps have the lead.
ladder *arbiter_next_news(arbiter *arbiter);
