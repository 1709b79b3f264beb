#include "import/obj/used.h"

#include "base/arith.h"

#include <stdlib.h>

// 32 entries in a row.
typedef struct used_word {
    uint32_t bits;
    uint32_t before; // how many are used in the words before
} used_word;

// Up to this many words for each corner, marking takes less time than sorting.
enum {
    MOST_WORDS_PER_CORNER = 4
};

static bool is_scattered(uint64_t count, uint64_t span) {
    return span / 32 > MOST_WORDS_PER_CORNER * count;
}

uint64_t obj_used_scratch_bytes(uint64_t count, uint64_t span) {
    return is_scattered(count, span) ? 0 : div_up(span, 32) * sizeof(used_word) + MEM_OVERHEAD;
}

static uint32_t count_bits(uint32_t bits) {
    bits -= bits >> 1 & 0x55555555;
    bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
    return ((bits + (bits >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
}

static uint32_t list_by_marking(uint32_t *corners, uint32_t count, used_word *words,
                                uint32_t word_count, uint32_t *entries) {
    for (uint32_t i = 0; i < count; i++)
        if (corners[i] != UINT32_MAX)
            words[corners[i] / 32].bits |= 1U << corners[i] % 32;
    uint32_t listed = 0;
    for (uint32_t word = 0; word < word_count; word++) {
        words[word].before = listed;
        for (uint32_t bits = words[word].bits; bits; bits &= bits - 1)
            entries[listed++] = 32 * word + (uint32_t)__builtin_ctz(bits);
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t entry = corners[i];
        if (entry != UINT32_MAX)
            corners[i] = words[entry / 32].before +
                         count_bits(words[entry / 32].bits & ((1U << entry % 32) - 1));
    }
    return listed;
}

static int compare_entries(const void *left, const void *right) {
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return a < b ? -1 : a > b;
}

static uint32_t list_by_sorting(uint32_t *corners, uint32_t count, uint32_t *entries) {
    for (uint32_t i = 0; i < count; i++)
        entries[i] = corners[i];
    qsort(entries, count, sizeof *entries, compare_entries);
    uint32_t listed = 0;
    for (uint32_t i = 0; i < count && entries[i] != UINT32_MAX; i++)
        if (!listed || entries[i] != entries[listed - 1])
            entries[listed++] = entries[i];
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t *found =
            bsearch(&corners[i], entries, listed, sizeof *entries, compare_entries);
        corners[i] = found ? (uint32_t)(found - entries) : UINT32_MAX;
    }
    return listed;
}

bool obj_list_used(const berth_host *host, uint32_t *corners, uint32_t count, uint64_t span,
                   uint32_t *entries, uint32_t *entry_count) {
    if (is_scattered(count, span)) {
        *entry_count = list_by_sorting(corners, count, entries);
        return true;
    }
    uint32_t word_count = (uint32_t)div_up(span, 32);
    used_word *words;
    if (!mem_table(host, words, word_count))
        return false;
    *entry_count = list_by_marking(corners, count, words, word_count, entries);
    mem_free(host, words);
    return true;
}
