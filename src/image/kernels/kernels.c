#include "image/kernels/kernels.h"

const pixel_kernels *kernels_choose(uint32_t rank) {
    const pixel_kernels *usable[3];
    uint32_t count = 0;
#if defined(KERNELS_X86)
    // Processors with VBMI are also those that keep their clock speed under AVX-512.
    if (__builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512bw"))
        usable[count++] = &avx512_kernels;
    if (__builtin_cpu_supports("avx2"))
        usable[count++] = &avx2_kernels;
#elif defined(KERNELS_NEON)
    usable[count++] = &neon_kernels;
#endif
    usable[count++] = &scalar_kernels;
    return rank < count ? usable[rank] : NULL;
}
