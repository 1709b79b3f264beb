// The same hash as fingerprint.c's, at about twice the speed.
#include "source/fingerprint.h"

#ifdef CHECKSUM_HAS_AVX2
#include <immintrin.h>
#include <stdlib.h>
#include <string.h>

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2"))), apply_to = function)
#else
#pragma GCC target("avx2")
#endif

#define XXH_INLINE_ALL
#define XXH_VECTOR 2 // XXH_AVX2
#include <xxhash.h>

uint64_t checksum_with_avx2(const void *bytes, size_t size) {
    return XXH3_64bits(bytes, size);
}

#ifdef __clang__
#pragma clang attribute pop
#endif
#endif
