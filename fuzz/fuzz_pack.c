// Zip and QPK directories, inflation, and references with their spellings.
#include "source/read_pack.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_file("a.pack", data, size, read_pack);
}
