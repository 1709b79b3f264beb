// For a program that is linked with the library's objects and --wrap=kernels_choose.
#include "image/kernels/kernels.h"

#include <string.h>

const pixel_kernels *__real_kernels_choose(uint32_t rank);
const pixel_kernels *__wrap_kernels_choose(uint32_t rank) {
    return __real_kernels_choose(rank + (strcmp(__real_kernels_choose(0)->name, "avx512") == 0));
}
