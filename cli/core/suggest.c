#include "core/suggest.h"

#include "core/arith.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum {
    LONGEST_WORD = 32
};

// Insertions, deletions, replacements and swaps of neighbours, ignoring case.
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = {0};
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (!i || !j) {
                cost[i][j] = i + j;
                continue;
            }
            size_t replace = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            cost[i][j] = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + replace);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[a_length][b_length];
}

void suggestion_offer(suggestion *suggestion, const char *candidate) {
    size_t typed_length = strlen(suggestion->typed), length = strlen(candidate);
    if (typed_length > LONGEST_WORD || length > LONGEST_WORD)
        return;
    size_t distance = edit_distance(suggestion->typed, typed_length, candidate, length);
    if (typed_length >= 3 && strncasecmp(suggestion->typed, candidate, typed_length) == 0)
        distance = MIN(distance, 1);
    if (distance <= (length + 1) / 3 && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}
