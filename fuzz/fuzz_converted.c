#include "assimp/converted_file.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_file("converted", data, size, drain_converted);
}
