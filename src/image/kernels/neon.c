// The kernels on four lanes.
#include "image/kernels/kernels.h"

#ifdef KERNELS_NEON
#include <arm_neon.h>

#define LANES 4
#define LANE_NUMBERS ((vint){0, 1, 2, 3})
#define KERNEL static
#define INLINE static inline __attribute__((always_inline))

#include "image/kernels/vectors.inc"

#define lanes_sqrt vsqrtq_f32
#define lanes_max vmaxq_f32
#define lanes_min vminq_f32
#define lanes_any(bits) vmaxvq_u32((uint32x4_t)(bits))
#define lanes_channel(texels, channel) \
    vcvtq_f32_s32((vint)vqtbl1q_u8((uint8x16_t)(texels), (uint8x16_t)channel_picker(channel)))
#define lanes_even vuzp1q_f32
#define lanes_odd vuzp2q_f32
#define lanes_even_texels vuzp1q_s32
#define lanes_odd_texels vuzp2q_s32
#define lanes_advance(values, later) vextq_f32(values, later, 1)
#define lanes_below(value, limit, below, otherwise) \
    vbslq_f32(vcltq_f32(value, limit), below, otherwise)

#define ON_BYTES(operation, a, b) ((vint)operation((uint8x16_t)(a), (uint8x16_t)(b)))
#define bytes_min(a, b) ON_BYTES(vminq_u8, a, b)
#define bytes_max(a, b) ON_BYTES(vmaxq_u8, a, b)
#define bytes_excess(a, b) ON_BYTES(vqsubq_u8, a, b)
#define bytes_mean(a, b) ON_BYTES(vhaddq_u8, a, b)
#define bytes_at_most(value, limit, within, otherwise) \
    vbslq_s32((uint32x4_t)ON_BYTES(vcleq_u8, value, limit), within, otherwise)

INLINE void lanes_store_some(uint8_t *to, vint texels, size_t count) {
    memcpy(to, &texels, 4 * count);
}

#include "image/kernels/mips.inc"

#include "image/kernels/color.inc"

typedef vint arranger;

#define pixels_arranger(pixel_bytes, from) arranged_bytes(pixel_bytes, from, LANES)

INLINE vint pixels_load(const arranger *arranger, const uint8_t *raw) {
    uint8x16x2_t bytes = {{vld1q_u8(raw), vld1q_u8(raw + 16)}};
    return (vint)vqtbl2q_u8(bytes, (uint8x16_t)*arranger);
}

INLINE void pixels_transpose(vint tile[LANES]) {
    int32x4x2_t upper = vuzpq_s32(tile[0], tile[1]);
    int32x4x2_t lower = vuzpq_s32(tile[2], tile[3]);
    tile[0] = vuzp1q_s32(upper.val[0], lower.val[0]);
    tile[1] = vuzp1q_s32(upper.val[1], lower.val[1]);
    tile[2] = vuzp2q_s32(upper.val[0], lower.val[0]);
    tile[3] = vuzp2q_s32(upper.val[1], lower.val[1]);
}

// Moves each pixel up a lane, and puts a new one in the first.
INLINE vint pixels_push(vint pixels, const uint8_t *first) {
    int32_t pixel;
    memcpy(&pixel, first, sizeof pixel);
    return vextq_s32(vdupq_n_s32(pixel), pixels, 3);
}

INLINE vint pixels_running_sum(vint pixels) {
    vint sums = ON_BYTES(vaddq_u8, pixels, vextq_s32(vdupq_n_s32(0), pixels, 3));
    return ON_BYTES(vaddq_u8, sums, vextq_s32(vdupq_n_s32(0), sums, 2));
}

#define pixels_repeat_last(pixels) vdupq_laneq_s32(pixels, LANES - 1)

#define shorts_widen(bytes) ((vshort)vmovl_u8(vld1_u8(bytes)))

#define shorts_rounded_product vqrdmulhq_s16

INLINE vshort shorts_high_product(vshort a, vshort b) {
    return vuzp2q_s16((vshort)vmull_s16(vget_low_s16(a), vget_low_s16(b)),
                      (vshort)vmull_high_s16(a, b));
}

INLINE void shorts_store_texels(uint8_t *out, const vshort even[3], const vshort odd[3]) {
    uint8x16x4_t channels;
    UNROLLED
    for (size_t i = 0; i < 3; i++) {
        uint8x8x2_t halves = vzip_u8(vqmovun_s16(even[i]), vqmovun_s16(odd[i]));
        channels.val[i] = vcombine_u8(halves.val[0], halves.val[1]);
    }
    channels.val[3] = vdupq_n_u8(255);
    vst4q_u8(out, channels);
}

#include "image/kernels/adler.inc"
#include "image/kernels/unfilter.inc"
#include "image/kernels/ycc.inc"

const pixel_kernels neon_kernels = {"neon",           fold_texels, fold_planes, encode,
                                    premultiply,      unfilter,    adler32,     rgba_from_ycc,
                                    neon_encode_span, recolor};
#endif
