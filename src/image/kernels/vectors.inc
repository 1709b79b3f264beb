// What the vector instruction sets share, through the compiler's vector types.

#include <string.h>

typedef float vfloat __attribute__((vector_size(4 * LANES)));
typedef int32_t vint __attribute__((vector_size(4 * LANES)));
typedef uint32_t vunsigned __attribute__((vector_size(4 * LANES)));
typedef uint8_t vbytes __attribute__((vector_size(4 * LANES)));

INLINE vint lanes_load(const uint8_t *from) {
    vint texels;
    memcpy(&texels, from, sizeof texels);
    return texels;
}

INLINE void lanes_store(uint8_t *to, vint texels) {
    memcpy(to, &texels, sizeof texels);
}

INLINE vfloat lanes_index(void) {
    static const float indices[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return (vfloat)lanes_load((const uint8_t *)indices);
}

INLINE vfloat lanes_channel(vint texels, int channel) {
    return __builtin_convertvector((vint)((vunsigned)texels >> 8 * channel & 0xff), vfloat);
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
    vint pixel = __builtin_convertvector(lanes_index(), vint) & (pixels_per_load - 1);
    return pixel * (int32_t)(pixel_bytes * 0x01010101) + channels;
}
