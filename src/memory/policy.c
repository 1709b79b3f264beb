#include "memory/rules.h"

#include "base/arith.h"

static uint32_t stale_ms_of(const berth_memory_rules *given) {
    return OR_DEFAULT(given->stale_ms, 3000);
}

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
        .stale_ms = stale_ms_of(&given),
        .stall_percent = OR_DEFAULT(given.stall_percent, 10),
    };
}

static bool makes_sense(const berth_memory_sample *sample) {
    return sample && sample->total_bytes && sample->process_bytes &&
           sample->available_bytes <= sample->total_bytes;
}

static const char no_sample[] =
    "there is no fresh memory sample: set berth_desc.sample_memory, or report samples";

typedef struct term {
    uint64_t bytes;
    const char *reason; // for when it makes the allowance zero
} term;

static term tighter(term a, term b) {
    return b.bytes < a.bytes ? b : a;
}

static term each_allowance(const berth_memory_rules *rules, const berth_memory_sample *sample,
                           uint64_t cached_bytes) {
    if (sample && sample->pressure)
        return (term){0, "the system is under memory pressure; on Linux, see stall_percent"};
    if (!makes_sense(sample))
        return (term){0, no_sample};
    uint64_t total = sample->total_bytes, own = MIN(cached_bytes, sample->process_bytes);
    uint64_t available = MIN(sat_add(sample->available_bytes, own), total);
    uint64_t process = sample->process_bytes - own;

    uint64_t reserve = MAX(rules->min_reserve, total / rules->reserve_divisor);
    uint64_t target = MIN(rules->max_target, total / rules->target_divisor);
    term free = {sat_sub(available, reserve) / rules->headroom_divisor,
                 reserve == rules->min_reserve
                     ? "too little is available beyond the reserve: lower min_reserve"
                     : "too little is available beyond the reserve: raise reserve_divisor"};
    term room = {sat_sub(target, process) / rules->headroom_divisor,
                 target == rules->max_target
                     ? "the process is near or over its target: raise max_target"
                     : "the process is near or over its target: lower target_divisor"};
    term share = {total / rules->combined_divisor,
                  "the share of total memory is too small: lower combined_divisor"};
    term cap = {rules->max_combined, "the cap is too small: raise max_combined"};
    term least = tighter(tighter(free, room), tighter(share, cap));
    uint64_t combined = least.bytes - least.bytes % rules->granule;
    least.bytes = combined < rules->min_combined ? 0 : combined / 2;
    return least;
}

berth_allowance berth_memory_formula(const berth_memory_rules *rules,
                                     const berth_memory_sample *sample) {
    berth_memory_rules resolved = memory_rules_resolve(rules);
    uint64_t each = each_allowance(&resolved, sample, 0).bytes;
    return (berth_allowance){each, each};
}

static bool is_fresh(const berth_memory_policy *policy, uint64_t now_ns) {
    uint64_t stale_ns = stale_ms_of(&policy->rules) * UINT64_C(1000000);
    return sat_sub(now_ns, policy->sampled_ns) < stale_ns;
}

berth_allowance berth_memory_allowance(const berth_memory_policy *policy, uint64_t now_ns) {
    uint64_t each = is_fresh(policy, now_ns) ? policy->each_bytes : 0;
    return (berth_allowance){each, each};
}

const char *berth_memory_reason(const berth_memory_policy *policy, uint64_t now_ns) {
    if (berth_memory_allowance(policy, now_ns).resident_bytes)
        return NULL;
    return is_fresh(policy, now_ns) && policy->reason ? policy->reason : no_sample;
}

void berth_memory_observe(berth_memory_policy *policy, const berth_memory_sample *sample,
                          uint64_t cached_bytes, uint64_t now_ns) {
    berth_memory_rules rules = memory_rules_resolve(&policy->rules);
    uint64_t before = berth_memory_allowance(policy, now_ns).resident_bytes;
    term least = each_allowance(&rules, sample, cached_bytes);
    uint64_t result = least.bytes;
    policy->reason =
        result ? "a rise has not yet been seen often enough: lower rise_samples" : least.reason;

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
