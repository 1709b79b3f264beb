// The kernels on sixteen lanes.
#include "image/kernels/kernels.h"

#ifdef KERNELS_X86
#include <immintrin.h>

#define LANES 16
#define LANE_NUMBERS ((vint){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15})
#define KERNEL static __attribute__((target("avx512f,avx512bw,avx512vbmi")))
#define INLINE KERNEL inline __attribute__((always_inline))

#include "image/kernels/vectors.inc"

#define lanes_sqrt _mm512_sqrt_ps
#define lanes_max _mm512_max_ps
#define lanes_any(bits) _mm512_test_epi32_mask((__m512i)(bits), (__m512i)(bits))
#define lanes_channel(texels, channel) \
    _mm512_cvtepi32_ps(_mm512_shuffle_epi8((__m512i)(texels), (__m512i)channel_picker(channel)))

INLINE void lanes_store_some(uint8_t *to, vint texels, size_t count) {
    _mm512_mask_storeu_epi32(to, (__mmask16)((1U << count) - 1), (__m512i)texels);
}

INLINE vfloat lanes_below(vfloat value, vfloat limit, vfloat below, vfloat otherwise) {
    return _mm512_mask_mov_ps(otherwise, _mm512_cmp_ps_mask(value, limit, _CMP_LT_OQ), below);
}

#define EVEN_LANES (LANE_NUMBERS * 2)
#define lanes_even(low, high) _mm512_permutex2var_ps(low, (__m512i)EVEN_LANES, high)
#define lanes_odd(low, high) _mm512_permutex2var_ps(low, (__m512i)(EVEN_LANES + 1), high)
#define lanes_even_texels(low, high) ((vint)lanes_even((vfloat)(low), (vfloat)(high)))
#define lanes_odd_texels(low, high) ((vint)lanes_odd((vfloat)(low), (vfloat)(high)))
#define lanes_advance(values, later) \
    ((vfloat)_mm512_alignr_epi32((__m512i)(later), (__m512i)(values), 1))

#include "image/kernels/mips.inc"

#define ON_INTEGERS(operation, a, b) ((vint)operation((__m512i)(a), (__m512i)(b)))
#define bytes_min(a, b) ON_INTEGERS(_mm512_min_epu8, a, b)
#define bytes_max(a, b) ON_INTEGERS(_mm512_max_epu8, a, b)
#define bytes_excess(a, b) ON_INTEGERS(_mm512_subs_epu8, a, b)
#define bytes_mean(a, b) (~ON_INTEGERS(_mm512_avg_epu8, ~(a), ~(b)))

INLINE vint bytes_at_most(vint value, vint limit, vint within, vint otherwise) {
    __mmask64 is_within = _mm512_cmple_epu8_mask((__m512i)value, (__m512i)limit);
    return (vint)_mm512_mask_mov_epi8((__m512i)otherwise, is_within, (__m512i)within);
}

typedef struct arranger {
    vint shuffle;
    bool wide; // the pixels of a vector span two
} arranger;

INLINE arranger pixels_arranger(uint32_t pixel_bytes, const uint8_t from[4]) {
    return (arranger){arranged_bytes(pixel_bytes, from, LANES), pixel_bytes > 4};
}

INLINE vint pixels_load(const arranger *arranger, const uint8_t *raw) {
    if (!arranger->wide)
        return ON_INTEGERS(_mm512_permutexvar_epi8, arranger->shuffle, lanes_load(raw));
    return (vint)_mm512_permutex2var_epi8((__m512i)lanes_load(raw), (__m512i)arranger->shuffle,
                                          (__m512i)lanes_load(raw + sizeof(vint)));
}

// Taking every other lane of each pair of vectors, four times over, is a transposition.
INLINE void pixels_transpose(vint tile[LANES]) {
    _Pragma("GCC unroll 4") for (int round = 0; round < 4; round++) {
        vint dealt[LANES];
        _Pragma("GCC unroll 8") for (int i = 0; i < LANES / 2; i++) {
            dealt[i] = lanes_even_texels(tile[2 * i], tile[2 * i + 1]);
            dealt[i + LANES / 2] = lanes_odd_texels(tile[2 * i], tile[2 * i + 1]);
        }
        _Pragma("GCC unroll 16") for (int i = 0; i < LANES; i++) tile[i] = dealt[i];
    }
}

#define MOVE_UP(pixels, lanes, filler) \
    _mm512_alignr_epi32((__m512i)(pixels), filler, LANES - (lanes))

// Moves each pixel up a lane, and puts a new one in the first.
INLINE vint pixels_push(vint pixels, const uint8_t *first) {
    int32_t pixel;
    memcpy(&pixel, first, sizeof pixel);
    return (vint)MOVE_UP(pixels, 1, _mm512_set1_epi32(pixel));
}

INLINE vint pixels_running_sum(vint pixels) {
    __m512i zero = _mm512_setzero_si512();
    __m512i sums = _mm512_add_epi8((__m512i)pixels, MOVE_UP(pixels, 1, zero));
    sums = _mm512_add_epi8(sums, MOVE_UP(sums, 2, zero));
    sums = _mm512_add_epi8(sums, MOVE_UP(sums, 4, zero));
    return (vint)_mm512_add_epi8(sums, MOVE_UP(sums, 8, zero));
}

#define pixels_repeat_last(pixels) \
    ON_INTEGERS(_mm512_permutexvar_epi32, _mm512_set1_epi32(LANES - 1), pixels)

#include "image/kernels/unfilter.inc"

const pixel_kernels avx512_kernels = {"avx512", fold_texels, fold_planes,
                                      encode,   premultiply, unfilter};
#endif
