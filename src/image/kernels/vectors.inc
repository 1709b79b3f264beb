// What the vector instruction sets share, through the compiler's vector types.

#include <string.h>

typedef float vfloat __attribute__((vector_size(4 * LANES)));
typedef int32_t vint __attribute__((vector_size(4 * LANES)));
typedef uint32_t vunsigned __attribute__((vector_size(4 * LANES)));
typedef int16_t vshort __attribute__((vector_size(4 * LANES)));
typedef uint16_t vushort __attribute__((vector_size(4 * LANES)));
typedef uint8_t vbytes __attribute__((vector_size(4 * LANES)));

#define UNROLLED _Pragma("GCC unroll 16")

INLINE vint lanes_load(const uint8_t *from) {
    vint texels;
    memcpy(&texels, from, sizeof texels);
    return texels;
}

INLINE void lanes_store(uint8_t *to, vint texels) {
    memcpy(to, &texels, sizeof texels);
}

#define lanes_index() __builtin_convertvector(LANE_NUMBERS, vfloat)

#define lanes_unlike(a, b) ((vint)(a) ^ (vint)(b))

// For a shuffle within each 16 bytes: one channel of every texel, with zeros above it.
INLINE vint channel_picker(int channel) {
    return (LANE_NUMBERS & 3) * 4 + (channel - 0x100);
}

INLINE vunsigned truncated(vfloat code) {
    return (vunsigned) __builtin_convertvector(code, vint);
}

// Each code is from 0 to under 256.
INLINE vint lanes_pack(vfloat r, vfloat g, vfloat b, vfloat a) {
    return (vint)(truncated(r) | truncated(g) << 8 | truncated(b) << 16 | truncated(a) << 24);
}

// For each byte of a vector of arranged pixels, the raw byte that it comes from.
INLINE vint arranged_bytes(uint32_t pixel_bytes, const uint8_t from[4], int32_t pixels_per_load) {
    int32_t channels;
    memcpy(&channels, from, sizeof channels);
    vint pixel = LANE_NUMBERS & (pixels_per_load - 1);
    return pixel * (int32_t)(pixel_bytes * 0x01010101) + channels;
}
