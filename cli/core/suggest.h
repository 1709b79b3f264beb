// The likeliest word that a mistyped one was meant to be.
#pragma once

#include <stddef.h>

// Set `typed`, and offer each candidate. `best` stays NULL if none is close.
typedef struct suggestion {
    const char *typed, *best;
    size_t distance;
} suggestion;

void suggestion_offer(suggestion *suggestion, const char *candidate);
