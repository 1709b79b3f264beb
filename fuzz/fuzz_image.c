// JPEG, WebP, KTX2, DDS, TGA, BMP and HDR.
#include "image.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_file("image", data, size, decode_image);
}
