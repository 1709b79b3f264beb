// PNG, with its chunks' checksums put right, or no mutation would get past them.
#include "base/arith.h"
#include "image.h"
#include "source/inflate.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    uint8_t *png = memcpy(malloc(size + 1), data, size);
    for (size_t at = 8; at + 12 <= size && load_be32(png + at) <= size - at - 12;) {
        size_t end = at + 8 + load_be32(png + at);
        uint32_t crc = crc32_update(0, png + at + 4, end - at - 4);
        for (at = end; at < end + 4; at++, crc <<= 8)
            png[at] = (uint8_t)(crc >> 24);
    }
    fuzz_file("a.png", png, size, decode_image);
    free(png);
    return 0;
}
