#include "context/simulation.h"

static void random_use_breaks_no_invariant(void **state) {
    (void)state;
    simulate_many(0, 40000);
}

// A change to the simulation's choices makes these ordinary seeds, which can then go.
static void seeds_that_reach_rare_states_pass(void **state) {
    (void)state;
    const uint64_t seeds[] = {621, 700, 784, 812, 3269, 3300, 5991, 8791, 9499};
    for (size_t i = 0; i < sizeof seeds / sizeof *seeds; i++)
        simulate((simulation_desc){.seed = seeds[i], .steps = 1000});
}

static void any_one_allocation_may_fail(void **state) {
    (void)state;
    for (uint64_t seed = 1, busy = 0; busy < 2; seed++) {
        simulation_desc desc = {.seed = seed, .steps = 110};
        size_t allocations = simulate(desc);
        if (allocations <= 100)
            continue;
        busy++;
        for (desc.refused_allocation = 1; desc.refused_allocation <= allocations;
             desc.refused_allocation++)
            simulate(desc);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(random_use_breaks_no_invariant, report_seed),
        cmocka_unit_test_teardown(seeds_that_reach_rare_states_pass, report_seed),
        cmocka_unit_test_teardown(any_one_allocation_may_fail, report_seed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
