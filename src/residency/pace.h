// Shares the work of one update among its stages, so that their peaks do not add up. Work is
// counted, not timed, so that it can be repeated. One unit of effort is about ten nanoseconds.
#pragma once

#include "base/arith.h"

enum {
    UPDATE_EFFORT = 20000,
    LEAST_STAGE_EFFORT = 4000, // so that none can starve another
};

typedef struct pace {
    int64_t left; // of this update's effort; it can be negative
    int64_t owed; // by stages that come last, and are paid for in the next update
} pace;

static inline void pace_begin_update(pace *pace) {
    *pace = (struct pace){UPDATE_EFFORT - pace->owed};
}

// What the next stage may take, if what is left is to do for so many.
static inline int64_t pace_allow(const pace *pace, int64_t stages) {
    return MAX(pace->left / stages, LEAST_STAGE_EFFORT);
}

static inline void pace_spend(pace *pace, int64_t effort) {
    pace->left -= effort;
}

static inline void pace_owe(pace *pace, int64_t effort) {
    pace->owed += effort;
}
