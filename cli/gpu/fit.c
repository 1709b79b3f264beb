#include "fit.h"

#include "core/asset_options.h"
#include "core/terminal.h"
#include "core/text.h"
#include "system/system.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

enum {
    MOST_DEFAULT_THREADS = 8
};

const option option_threads = {"threads", OPTION_NUMBER, "N",
                               "worker threads; 0 for none (default: one a processor, up to 8)",
                               .most = 256};

const option option_cache = {"cache", OPTION_PATH, "DIR",
                             "keep what is dear to make in this folder, for later runs"};
const option option_cache_limit = {"cache-limit", OPTION_SIZE, "SIZE",
                                   "the most that the cache takes (default: 4GiB)", .least = 1};

void fit_cache(const arguments *arguments, berth_desc *desc) {
    desc->cache_folder = option_text(arguments, &option_cache);
    desc->cache_limit = option_number(arguments, &option_cache_limit, 0);
}

uint32_t fit_threads(const arguments *arguments) {
    uint64_t usual = system_processors();
    return (uint32_t)option_number(arguments, &option_threads,
                                   usual < MOST_DEFAULT_THREADS ? usual : MOST_DEFAULT_THREADS);
}

static uint32_t with_parts(uint32_t families) {
    uint32_t parts = BERTH_FAMILY_S3TC | BERTH_FAMILY_RGTC | BERTH_FAMILY_BPTC;
    return families & BERTH_FAMILY_BC ? families | parts : families;
}

static berth_target narrower(berth_target asked, berth_target real) {
    if (!asked.max_texture_side || asked.max_texture_side > real.max_texture_side)
        asked.max_texture_side = real.max_texture_side;
    asked.families = asked.families ? (with_parts(asked.families) & with_parts(real.families)) |
                                          BERTH_FAMILY_PLAIN
                                    : real.families;
    asked.partial_blocks &= real.partial_blocks;
    return asked;
}

// The rest is for staging, scene indexes, decoders, the driver and the machine's other programs.
uint64_t fit_machine_budget(void) {
    berth_memory_sample machine;
    if (!berth_memory_measure(&machine, NULL))
        return INT64_MAX;
    uint64_t available = machine.available_bytes / BERTH_MIB, kept = 48;
    return (available > kept ? (available - kept) / 3 * 2 + 1 : 1) * BERTH_MIB;
}

void fit_gpu(const arguments *arguments, berth_desc *desc, berth_gpu gpu, uint64_t device_bytes) {
    if (option_given(arguments, &option_device))
        gpu.target = narrower(desc->gpu.target, gpu.target);
    desc->gpu = gpu;
#ifdef __GLIBC__
    // A software driver takes its memory from malloc. Left alone, glibc raises this threshold, and
    // then keeps in RSS much of what was evicted.
    mallopt(M_MMAP_THRESHOLD, 64 << 10);
#endif
    uint64_t asked = desc->gpu_budget ? desc->gpu_budget : berth_devices(&(size_t){0})->gpu_budget;
    uint64_t machine_bytes = gpu.separate_memory ? UINT64_MAX : fit_machine_budget();
    uint64_t most = machine_bytes < device_bytes ? machine_bytes : device_bytes;
    if (most >= asked)
        return;
    desc->gpu_budget = most;
    report_warning("the budget is %s instead of %s, since %s", size_text(most).text,
                   size_text(asked).text,
                   most == device_bytes
                       ? "this GPU has no more room"
                       : "this GPU uses the machine's memory and no more of that can be spared");
}
