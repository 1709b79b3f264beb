#include <berth/gpu.h>

#include <string.h>

static uint64_t sum_bytes(const uint8_t *bytes, size_t size) {
    uint64_t sums[4] = {0}, words[4];
    for (; size >= sizeof words; size -= sizeof words, bytes += sizeof words) {
        memcpy(words, bytes, sizeof words);
        for (size_t i = 0; i < 4; i++)
            sums[i] += words[i];
    }
    while (size--)
        sums[0] += *bytes++;
    return sums[0] + sums[1] + sums[2] + sums[3];
}

uint64_t berth_null_sync(berth_context *context) {
    uint64_t sum = 0;
    for (berth_command command; berth_next_command(context, &command);) {
        if (command.kind == BERTH_COMMAND_UPLOAD)
            sum += sum_bytes(command.region.data, command.region.size);
        berth_acknowledge(context, command.ticket, true);
    }
    return sum;
}
