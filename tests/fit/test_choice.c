// Choosing rungs, against trying every combination.
#include "fit/choice.h"
#include "support/check.h"

#include <stdlib.h>

enum {
    MOST_CHOICES = 6,
    MOST_OWN_RUNGS = 5,
};

typedef struct problem {
    fit_rung rungs[MOST_CHOICES][MOST_OWN_RUNGS];
    choice choices[MOST_CHOICES], *listed[MOST_CHOICES];
    size_t count;
    uint64_t whole, floor;
} problem;

// Rungs are in no order, and some are of no use.
static void make_problem(rng *rng, problem *made) {
    *made = (problem){.count = 1 + rng_below(rng, MOST_CHOICES)};
    for (size_t i = 0; i < made->count; i++) {
        fit_rung *rungs = made->rungs[i];
        made->choices[i] = (choice){rungs, 1 + rng_below(rng, MOST_OWN_RUNGS)};
        made->listed[i] = &made->choices[i];
        uint64_t least = rungs[0].bytes = 16 + rng_below(rng, 1U << (6 + rng_below(rng, 8)));
        float weight = rng_between(rng, 1, 100);
        for (uint32_t r = 1; r < made->choices[i].count; r++) {
            uint32_t halvings = 1 + rng_below(rng, 4);
            rungs[r] = (fit_rung){rungs[0].bytes >> halvings,
                                  weight * (float)(1U << halvings) * rng_between(rng, 0.5F, 1.5F)};
            least = MIN(least, rungs[r].bytes);
        }
        made->whole += rungs[0].bytes;
        made->floor += least;
    }
}

static float least_loss(const problem *problem, uint64_t budget) {
    float least = INFINITY;
    uint32_t combinations = 1;
    for (size_t i = 0; i < problem->count; i++)
        combinations *= problem->choices[i].count;
    for (uint32_t number = 0; number < combinations; number++) {
        fit_rung sum = {0};
        for (uint32_t i = 0, rest = number; i < problem->count;
             rest /= problem->choices[i++].count) {
            const fit_rung *rung = &problem->rungs[i][rest % problem->choices[i].count];
            sum = (fit_rung){sum.bytes + rung->bytes, sum.loss + rung->loss};
        }
        least = sum.bytes <= budget ? MIN(least, sum.loss) : least;
    }
    return least;
}

static fit_rung chosen_sum(const problem *problem) {
    fit_rung sum = {0};
    for (size_t i = 0; i < problem->count; i++) {
        const fit_rung *rung = &problem->rungs[i][problem->choices[i].chosen];
        sum = (fit_rung){sum.bytes + rung->bytes, sum.loss + rung->loss};
    }
    return sum;
}

static void nothing_better_would_fit_and_the_loss_is_near_the_least(void **state) {
    (void)state;
    berth_host host = host_resolve(NULL);
    arbiter *arbiter = calloc(1, sizeof *arbiter);
    require(arbiter);
    arbiter_init(arbiter);
    rng rng = {1};
    double lost = 0, least = 0;
    for (int round = 0; round < 500; round++) {
        problem problem;
        make_problem(&rng, &problem);
        uint64_t budget =
            problem.floor - 8 + rng_below(&rng, (uint32_t)(problem.whole - problem.floor) + 16);
        require(choose_rungs(&host, arbiter, problem.listed, problem.count, budget));
        fit_rung sum = chosen_sum(&problem);
        if (budget < problem.floor) {
            assert_int_equal(sum.bytes, problem.floor);
            continue;
        }
        assert_in_range(sum.bytes, problem.floor, budget);
        for (size_t i = 0; i < problem.count; i++) {
            const fit_rung *rungs = problem.rungs[i], *chosen = &rungs[problem.choices[i].chosen];
            for (uint32_t r = 0; r < problem.choices[i].count; r++)
                require(rungs[r].loss >= chosen->loss ||
                        sum.bytes - chosen->bytes + rungs[r].bytes > budget);
        }
        lost += sum.loss;
        least += least_loss(&problem, budget);
    }
    print_message("the loss is %.3f times the least\n", lost / least);
    require(lost < 1.2 * least);
    free(arbiter);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_better_would_fit_and_the_loss_is_near_the_least),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
