#include "image/relay.h"

enum {
    LONGEST_WAIT_NS = 500000
};

void relay_init(relay *relay, uint32_t slots, relay_fill *fill, void *user) {
    *relay = (struct relay){.fill = fill, .user = user, .slots = slots, .last = ROW_READY};
    os_mutex_init(&relay->lock);
    os_condition_init(&relay->changed);
}

void relay_destroy(relay *relay) {
    os_condition_destroy(&relay->changed);
    os_mutex_destroy(&relay->lock);
}

static bool is_over(const relay *relay) {
    return relay->last == ROW_END || relay->last == ROW_FAILED;
}

static bool can_fill(const relay *relay) {
    return !relay->filling && !is_over(relay) && relay->ready < relay->slots;
}

// Called with the lock, which it lets go of meanwhile.
static void fill_next(relay *relay, uint64_t *effort) {
    uint32_t slot = (relay->first + relay->ready) % relay->slots;
    relay->filling = true;
    os_mutex_unlock(&relay->lock);
    row_result result = relay->fill(relay->user, slot, effort, &relay->error);
    os_mutex_lock(&relay->lock);
    relay->filling = false;
    relay->last = result;
    relay->ready += result == ROW_READY;
    if (relay->assisted && (is_over(relay) || relay->ready >= relay->wanted))
        os_condition_broadcast(&relay->changed);
}

row_result relay_take(relay *relay, uint32_t count, uint32_t *first, uint64_t *effort,
                      berth_error *error) {
    os_mutex_lock(&relay->lock);
    relay->wanted = count;
    if (relay->ready < count && can_fill(relay)) {
        fill_next(relay, effort);
    } else if (relay->ready < count && relay->filling) {
        os_condition_wait_for(&relay->changed, &relay->lock, LONGEST_WAIT_NS);
        *effort += STEP_EFFORT / 2;
    }
    row_result result = relay->ready >= count ? ROW_READY
                        : is_over(relay)      ? relay->last
                                              : ROW_PENDING;
    if (result == ROW_FAILED && error)
        *error = relay->error;
    *first = relay->first;
    os_mutex_unlock(&relay->lock);
    return result;
}

void relay_give_back(relay *relay, uint32_t count) {
    os_mutex_lock(&relay->lock);
    relay->ready -= count;
    if (relay->assisted) {
        relay->first = (relay->first + count) % relay->slots;
        os_condition_broadcast(&relay->changed);
    }
    // Alone, the taker has filled no more than it took, and uses the same warm slots again.
    os_mutex_unlock(&relay->lock);
}

bool relay_assist(relay *relay) {
    os_mutex_lock(&relay->lock);
    relay->assisted = true;
    if (!can_fill(relay) && !is_over(relay))
        os_condition_wait_for(&relay->changed, &relay->lock, LONGEST_WAIT_NS);
    bool wanted = relay->filling || can_fill(relay);
    for (uint64_t effort = 0; effort < STEP_EFFORT && can_fill(relay);)
        fill_next(relay, &effort);
    // This thread may not come back, so a taker that waits must now fill for itself.
    if (relay->ready < relay->wanted)
        os_condition_broadcast(&relay->changed);
    os_mutex_unlock(&relay->lock);
    return wanted;
}
