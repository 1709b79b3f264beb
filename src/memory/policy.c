#include "memory/rules.h"

#include "base/arith.h"

berth_memory_rules memory_rules_resolve(const berth_memory_rules *rules) {
    berth_memory_rules given = rules ? *rules : (berth_memory_rules){0};
    return (berth_memory_rules){
        .min_reserve = OR_DEFAULT(given.min_reserve, 256 * BERTH_MIB),
        .reserve_divisor = OR_DEFAULT(given.reserve_divisor, 10),
        .max_target = OR_DEFAULT(given.max_target, 2 * BERTH_GIB),
        .target_divisor = OR_DEFAULT(given.target_divisor, 4),
        .headroom_divisor = OR_DEFAULT(given.headroom_divisor, 2),
        .combined_divisor = OR_DEFAULT(given.combined_divisor, 16),
        .max_combined = OR_DEFAULT(given.max_combined, 512 * BERTH_MIB),
        .granule = OR_DEFAULT(given.granule, 8 * BERTH_MIB),
        .min_combined = OR_DEFAULT(given.min_combined, 16 * BERTH_MIB),
        .rise_samples = OR_DEFAULT(given.rise_samples, 3),
        .rise_step = OR_DEFAULT(given.rise_step, 32 * BERTH_MIB),
        .interval_ms = OR_DEFAULT(given.interval_ms, 1000),
        .stale_ms = OR_DEFAULT(given.stale_ms, 3000),
        .stall_percent = OR_DEFAULT(given.stall_percent, 10),
    };
}

static bool makes_sense(const berth_memory_sample *sample) {
    return sample && sample->total_bytes && sample->process_bytes &&
           sample->available_bytes <= sample->total_bytes;
}

static uint64_t each_allowance(const berth_memory_rules *rules, const berth_memory_sample *sample,
                               uint64_t cached_bytes) {
    if (!makes_sense(sample) || sample->pressure)
        return 0;
    uint64_t total = sample->total_bytes, own = MIN(cached_bytes, sample->process_bytes);
    uint64_t available = MIN(sat_add(sample->available_bytes, own), total);
    uint64_t process = sample->process_bytes - own;

    uint64_t reserve = MAX(rules->min_reserve, total / rules->reserve_divisor);
    uint64_t target = MIN(rules->max_target, total / rules->target_divisor);
    uint64_t headroom = MIN(sat_sub(available, reserve), sat_sub(target, process));
    uint64_t cap = MIN(total / rules->combined_divisor, rules->max_combined);
    uint64_t combined = MIN(headroom / rules->headroom_divisor, cap);
    combined -= combined % rules->granule;
    return combined < rules->min_combined ? 0 : combined / 2;
}

berth_allowance berth_memory_formula(const berth_memory_rules *rules,
                                     const berth_memory_sample *sample) {
    berth_memory_rules resolved = memory_rules_resolve(rules);
    uint64_t each = each_allowance(&resolved, sample, 0);
    return (berth_allowance){each, each};
}

berth_allowance berth_memory_allowance(const berth_memory_policy *policy, uint64_t now_ns) {
    uint64_t stale_ns = memory_rules_resolve(&policy->rules).stale_ms * UINT64_C(1000000);
    uint64_t each = sat_sub(now_ns, policy->sampled_ns) < stale_ns ? policy->each_bytes : 0;
    return (berth_allowance){each, each};
}

void berth_memory_observe(berth_memory_policy *policy, const berth_memory_sample *sample,
                          uint64_t cached_bytes, uint64_t now_ns) {
    berth_memory_rules rules = memory_rules_resolve(&policy->rules);
    uint64_t before = berth_memory_allowance(policy, now_ns).resident_bytes;
    uint64_t result = each_allowance(&rules, sample, cached_bytes);

    if (!policy->started || result <= policy->each_bytes) {
        policy->each_bytes = result;
        policy->higher_run = 0;
    } else if (policy->higher_run + 1 < rules.rise_samples) {
        policy->higher_run++;
    } else {
        policy->each_bytes = MIN(result, sat_add(policy->each_bytes, rules.rise_step));
    }
    policy->started |= makes_sense(sample) || (sample && sample->pressure);
    policy->sampled_ns = now_ns;
    policy->generation += policy->each_bytes > before;
}
