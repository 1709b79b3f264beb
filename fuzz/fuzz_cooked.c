#include "cook/drain_cooked.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_file("cooked", data, size, drain_payload);
}
