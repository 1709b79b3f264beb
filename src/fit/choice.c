// Every choice starts at its floor, and offers the arbiter a ladder: the rungs that remove the most
// loss for their bytes. That passes over some, so what room is left is offered again until nothing
// more fits.
#include "fit/choice.h"

// Losses are finer than the pixels that the arbiter's priorities span.
static const float GAIN_PER_LOSS = 1024;

// What the arbiter's steps and sums can hold.
static const uint64_t MOST_ROOM = UINT64_C(1) << 47;

typedef struct climb {
    ladder ladder;
    uint8_t *rungs; // that its steps lead to
} climb;

static uint32_t floor_of(const choice *choice) {
    uint32_t floor = 0;
    for (uint32_t i = 1; i < choice->count; i++)
        if (choice->rungs[i].bytes < choice->rungs[floor].bytes ||
            (choice->rungs[i].bytes == choice->rungs[floor].bytes &&
             choice->rungs[i].loss < choice->rungs[floor].loss))
            floor = i;
    return floor;
}

// The rung of at most `limit` bytes that removes the most loss for each byte; `from` if none does.
static uint32_t best_step(const choice *choice, uint32_t from, uint64_t limit) {
    uint32_t best = from;
    double most = 0;
    for (uint32_t i = 0; i < choice->count; i++) {
        const fit_rung *to = &choice->rungs[i];
        double rate = (double)(choice->rungs[from].loss - to->loss) /
                      (double)MAX(sat_sub(to->bytes, choice->rungs[from].bytes), 1);
        if (to->bytes <= limit && rate > most) {
            best = i;
            most = rate;
        }
    }
    return best;
}

static void offer_climb(arbiter *arbiter, const choice *choice, climb *climb, uint64_t left) {
    offer offers[FIT_MOST_RUNGS];
    uint32_t count = 0;
    uint64_t limit = sat_add(choice->rungs[choice->chosen].bytes, left);
    for (uint32_t at = choice->chosen, next; (next = best_step(choice, at, limit)) != at;
         at = next) {
        uint64_t bytes = sat_sub(choice->rungs[next].bytes, choice->rungs[at].bytes);
        float gain = GAIN_PER_LOSS * (choice->rungs[at].loss - choice->rungs[next].loss);
        climb->rungs[count] = (uint8_t)next;
        // The one tier that is given all the room, with none kept for replacing rungs.
        offers[count++] = (offer){bytes, rank_of(TIER_NEEDED, priority_of_gain(gain, bytes))};
    }
    arbiter_offer(arbiter, &climb->ladder, offers, count, 0, 0);
}

static uint64_t total_of(choice *const *choices, size_t count) {
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++)
        total = sat_add(total, choices[i]->rungs[choices[i]->chosen].bytes);
    return total;
}

// False if nothing was granted.
static bool share_out(arbiter *arbiter, choice *const *choices, climb *climbs, size_t count,
                      uint64_t left) {
    for (size_t i = 0; i < count; i++)
        offer_climb(arbiter, choices[i], &climbs[i], left);
    arbiter_set_room(arbiter, (amount){(int64_t)left, (int64_t)count});
    arbiter_review(arbiter, INT32_MAX);
    bool granted = false;
    for (size_t i = 0; i < count; i++) {
        if (climbs[i].ladder.granted) {
            choices[i]->chosen = climbs[i].rungs[climbs[i].ladder.granted - 1];
            granted = true;
        }
        arbiter_withdraw(arbiter, &climbs[i].ladder);
    }
    return granted;
}

bool choose_rungs(const berth_host *host, arbiter *arbiter, choice *const *choices, size_t count,
                  uint64_t budget) {
    size_t rung_count = 0;
    for (size_t i = 0; i < count; i++) {
        choices[i]->chosen = 0;
        rung_count += choices[i]->count;
    }
    if (total_of(choices, count) <= budget)
        return true;
    climb *climbs = NULL;
    step *steps = NULL;
    uint8_t *rungs = NULL;
    bool has_room = mem_table(host, climbs, count) && mem_table(host, steps, rung_count) &&
                    mem_table(host, rungs, rung_count);
    for (size_t i = 0, first = 0; has_room && i < count; first += choices[i++]->count) {
        climbs[i] = (climb){{steps + first}, rungs + first};
        choices[i]->chosen = floor_of(choices[i]);
    }
    for (bool more = has_room; more;) {
        uint64_t total = total_of(choices, count);
        more = total <= budget &&
               share_out(arbiter, choices, climbs, count, MIN(budget - total, MOST_ROOM));
    }
    mem_free(host, climbs);
    mem_free(host, steps);
    mem_free(host, rungs);
    return has_room;
}
