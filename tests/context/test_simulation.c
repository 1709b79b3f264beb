#include "context/simulation.h"

static void random_use_breaks_no_invariant(void **state) {
    (void)state;
    simulate_many(0, 40000);
}

// The budget rises and falls between two updates, and a texture then shrinks.
static void a_budget_that_no_update_saw_gives_no_room(void **state) {
    (void)state;
    simulate((simulation_desc){.seed = 8188, .steps = 1000});
}

static void any_one_allocation_may_fail(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= 2; seed++) {
        simulation_desc desc = {.seed = seed, .steps = 70};
        size_t allocations = simulate(desc);
        require(allocations > 100);
        for (desc.refused_allocation = 1; desc.refused_allocation <= allocations;
             desc.refused_allocation++)
            simulate(desc);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(random_use_breaks_no_invariant, report_seed),
        cmocka_unit_test_teardown(a_budget_that_no_update_saw_gives_no_room, report_seed),
        cmocka_unit_test_teardown(any_one_allocation_may_fail, report_seed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
