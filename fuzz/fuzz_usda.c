#include "../tests/support/drain.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_file("a.usda", data, size, drain_file);
}
