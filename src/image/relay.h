// A ring of slots between a decoder's serial first stage and the rest. The thread that needs a slot
// fills it itself, unless an assisting thread has got there first.
#pragma once

#include "image/codec.h"
#include "os/thread.h"

// Below this many pixels, waking a second thread costs more than it saves.
#define RELAY_LEAST_PIXELS (512 * 1024)

// Does a fraction of a step's work on `slot`. ROW_READY means that the slot is complete; ROW_END
// that the slot was not needed, and nothing follows.
typedef row_result relay_fill(void *user, uint32_t slot, uint64_t *effort, berth_error *error);

typedef struct relay {
    relay_fill *fill;
    void *user;
    uint32_t slots;
    os_mutex lock; // guards the rest, except `error`, which belongs to whoever is filling
    os_condition changed;
    uint32_t first, ready; // the oldest complete slot, and how many there are
    uint32_t wanted;       // by the taker, who is not woken for fewer
    row_result last;       // of the latest fill
    bool filling, assisted;
    berth_error error;
} relay;

void relay_init(relay *relay, uint32_t slots, relay_fill *fill, void *user);
void relay_destroy(relay *relay);

// Works or waits a little towards having `count` slots, from `*first` round the ring.
row_result relay_take(relay *relay, uint32_t count, uint32_t *first, uint64_t *effort,
                      berth_error *error);
void relay_give_back(relay *relay, uint32_t count);

// As a producer's `assist`.
bool relay_assist(relay *relay);
