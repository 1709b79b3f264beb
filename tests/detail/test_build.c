#include "shapes.h"
#include "starve.h"

#include "asset/importer.h"
#include "base/arith.h"
#include "detail/cut.h"

#include <math.h>

enum {
    POINTS = 0, // glTF's modes
    LINES = 1,
    TRIANGLES = 4,
    STRIP = 5,
    FAN = 6,
    MOST_PAGES = 256
};

static void set_cut(const detail *detail, bool *in_cut, rng *dice, uint32_t percent) {
    require(detail->page_count <= MOST_PAGES);
    for (uint32_t page = 0; page < detail->page_count; page++)
        in_cut[page] = page >= detail->first_top_page || rng_below(dice, 100) < percent;
    require(cut_close(detail, in_cut));
}

static shape read_finest_cut(const built *built) {
    bool in_cut[MOST_PAGES];
    set_cut(built->detail, in_cut, &(rng){0}, 100);
    return read_cut(built, in_cut);
}

// The same for the same triangles with the same attributes, in any order.
static uint64_t fingerprint(const shape *shape) {
    uint64_t sum = 0;
    for (uint32_t first = 0; first < shape->index_count; first += 3) {
        uint64_t hash = 0;
        for (uint32_t i = first; i < first + 3; i++)
            hash = hash_next(hash,
                             hash_bytes(&shape->vertices[shape->indices[i]], sizeof(shape_vertex)));
        sum += hash;
    }
    return sum;
}

static void check_cuts(const built *built, closure least, uint64_t seed) {
    rng dice = {seed};
    uint32_t last_count = 0, changes = 0;
    for (uint32_t percent = 50; percent < 100; percent += 9) {
        bool in_cut[MOST_PAGES];
        set_cut(built->detail, in_cut, &dice, percent);
        shape cut = read_cut(built, in_cut);
        assert_in_range(shape_closure(&cut), least, BALANCED);
        changes += cut.index_count != last_count;
        last_count = cut.index_count;
        shape_free(&cut);
    }
    require(changes > 2);
}

static void check_rungs_closed(const built *built, const detail *detail) {
    require(detail->rung_count >= 4);
    // The coarsest grid has 8 boxes, among which there can be 112 triangles.
    assert_in_range(detail->rungs[0].size.indices, 3, 3 * 112);
    for (uint32_t rung = 0; rung < detail->rung_count; rung++) {
        shape drawn = read_rung(built, detail, rung, rung % 2 ? 4096 : 1 << 22);
        assert_int_not_equal(shape_closure(&drawn), OPEN);
        shape_free(&drawn);
    }
}

static void every_cut_of_a_closed_mesh_is_closed(void **state) {
    (void)state;
    for (uint32_t seed = 0; seed < 3; seed++) {
        shape torus = seed ? shape_torus(200, 100 + 10 * seed, seed) : shape_torus(420, 200, 9);
        if (seed == 1)
            shape_facet(&torus);
        if (seed == 2)
            shape_shuffle(&torus, seed);
        assert_int_equal(shape_closure(&torus), BALANCED);
        built built;
        build_all(&built, shape_open(&torus, TRIANGLES));
        check_cuts(&built, BALANCED, seed);
        check_rungs_closed(&built, built.detail);
        check_rungs_closed(&built, built.stand_in);
        shape finest = read_finest_cut(&built);
        assert_int_equal(finest.index_count, torus.index_count);
        assert_int_equal(fingerprint(&finest), fingerprint(&torus));
        finest.index_count -= 3;
        assert_int_equal(shape_closure(&finest), OPEN);
        shape_free(&finest);
        built_free(&built);
        shape_free(&torus);
    }
}

static void check_errors(const built *built, const detail *detail, const shape *own,
                         uint32_t samples) {
    double closest = 0;
    for (uint32_t rung = 0; rung < detail->rung_count; rung++) {
        shape drawn = read_rung(built, detail, rung, 1 << 16);
        double error = detail->rungs[rung].error * 1.001;
        double from_file = farthest_from(own, true, &drawn, samples);
        double to_file = farthest_from(&drawn, false, own, samples);
        // Whichever made the rung, one distance is promised, and on this shape the other is near.
        if (MIN(from_file, to_file) > error || MAX(from_file, to_file) > 1.5 * error)
            fail_msg("rung %u states %g, but is %g from the file and %g back", rung, error,
                     from_file, to_file);
        closest = MAX(closest, from_file / error);
        shape_free(&drawn);
    }
    require(closest > 0.3);
}

static void stated_errors_hold(void **state) {
    (void)state;
    for (uint32_t seed = 0; seed < 5; seed++) {
        shape torus = seed ? shape_torus(20 + 15 * seed, 30, seed) : shape_torus(240, 100, 5);
        built built;
        build_all(&built, shape_open(&torus, TRIANGLES));
        check_errors(&built, built.detail, &torus, seed ? 300 : 60);
        if (built.stand_in)
            check_errors(&built, built.stand_in, &torus, 40);

        // The finest rung of a smooth shape comes from edge collapse, whose promise is exact.
        uint32_t finest = built.detail->rung_count - 1;
        shape drawn = read_rung(&built, built.detail, finest, 1 << 16);
        require(farthest_from(&torus, true, &drawn, seed ? 4000 : 400) <=
                built.detail->rungs[finest].error * 1.001);
        shape_free(&drawn);
        built_free(&built);
        shape_free(&torus);
    }
}

static void corners_of_boxes_keep_their_own_attributes(void **state) {
    (void)state;
    for (uint32_t count = 200; count < 10000; count *= 25) {
        shape boxes = shape_boxes(count, count);
        built built;
        build_all(&built, shape_open(&boxes, TRIANGLES));
        check_rungs_closed(&built, built.detail);
        if (built.stand_in)
            check_cuts(&built, WATERTIGHT, 1);
        for (uint32_t rung = 0; rung < built.detail->rung_count; rung++) {
            shape drawn = read_rung(&built, built.detail, rung, 256);
            for (uint32_t i = 0; i < drawn.index_count; i++) {
                const shape_vertex *corner = &drawn.vertices[drawn.indices[i]];
                int face = (int)drawn.vertices[drawn.indices[i - i % 3]].uv[0];
                require(corner->uv[0] == (float)face &&
                        corner->normal.at[face / 2] == (face % 2 ? 1 : -1));
            }
            require(farthest_from(&drawn, false, &boxes, 40) <=
                    built.detail->rungs[rung].error * 1.001);
            shape_free(&drawn);
        }
        assert_near(built.detail->uv_span[0], 5);
        built_free(&built);
        shape_free(&boxes);
    }
}

static void open_borders_are_simplified_and_walls_leave_no_gap(void **state) {
    (void)state;
    shape sheet = shape_sheet(200, 0);
    built built;
    build_all(&built, shape_open(&sheet, TRIANGLES));
    assert_in_range(built.detail->rungs[0].size.indices, 6, 36);
    rng dice = {3};
    for (int i = 0; i < 4; i++) {
        bool in_cut[MOST_PAGES];
        set_cut(built.detail, in_cut, &dice, 75);
        shape cut = read_cut(&built, in_cut);
        assert_float_equal((float)shape_cover(&cut), 1, 1e-6F);
        shape_free(&cut);
    }
    bool none[MOST_PAGES] = {0};
    assert_false(cut_close(built.detail, none));
    built_free(&built);
    shape_free(&sheet);
}

static void points_get_even_subsets(void **state) {
    (void)state;
    for (uint32_t side = 50; side < 400; side *= 5) {
        shape cloud = shape_sheet(side, 0.001F);
        cloud.index_count = 0;
        shape_shuffle(&cloud, side);
        built built;
        build_all(&built, shape_open(&cloud, POINTS));
        require(built.detail->rung_count >= 6);
        for (uint32_t rung = 0; rung < built.detail->rung_count; rung++) {
            shape drawn = read_rung(&built, built.detail, rung, 1 << 16);
            double error = built.detail->rungs[rung].error;
            require(farthest_from(&cloud, true, &drawn, 100) <= error * 1.001);
            require(error < 4 / sqrt(drawn.vertex_count));
            for (const shape_vertex *at = drawn.vertices; at < drawn.vertices + drawn.vertex_count;
                 at++)
                require(at->uv[0] == at->position.at[0] && at->uv[1] == at->position.at[1]);
            shape_free(&drawn);
        }
        if (built.stand_in) {
            shape finest = read_finest_cut(&built);
            assert_int_equal(finest.vertex_count, cloud.vertex_count);
            shape_free(&finest);
        }
        built_free(&built);
        shape_free(&cloud);
    }
}

static void strips_fans_and_plain_lists_become_indexed_triangles(void **state) {
    (void)state;
    for (int mode = TRIANGLES; mode <= FAN; mode++) {
        shape flat = shape_sheet(mode == FAN ? 14 : 20, 0);
        if (mode == TRIANGLES)
            shape_facet(&flat);
        for (uint32_t i = 0; mode != TRIANGLES && i < flat.vertex_count; i++) {
            float turn = 3 * (float)i / (float)flat.vertex_count, along = (float)(i >> 1) / 220;
            flat.vertices[i].position = mode == STRIP ? (vec3){{along, (float)(~i & 1)}}
                                        : i           ? (vec3){{cosf(turn), sinf(turn)}}
                                                      : (vec3){0};
        }
        flat.index_count = 0;
        built built;
        build_all(&built, shape_open(&flat, mode));
        shape drawn = read_rung(&built, built.detail, built.detail->rung_count - 1, 256);
        assert_float_equal((float)shape_area(&drawn), mode == FAN ? 1.49F : 1, 0.02F);
        for (const uint32_t *at = drawn.indices; at < drawn.indices + drawn.index_count; at += 3)
            require(vec_facing(drawn.vertices[at[0]].position, drawn.vertices[at[1]].position,
                               drawn.vertices[at[2]].position)
                        .at[2] >= 0);
        shape_free(&drawn);
        built_free(&built);
        shape_free(&flat);
    }
}

static void a_huge_obj_mesh_is_read_in_pieces(void **state) {
    (void)state;
    shape torus = shape_torus(350, 200, 4);
    for (uint32_t i = 0; i < torus.vertex_count; i++)
        torus.vertices[i] = (shape_vertex){torus.vertices[i].position};
    built built;
    build_all(&built, model_open(shape_write_obj(&torus)));
    assert_int_equal(built.asset->importer->count_pieces(built.asset, built.asset->meshes.items),
                     3);
    shape finest = read_finest_cut(&built);
    assert_int_equal(finest.index_count, torus.index_count);
    assert_int_equal(shape_closure(&finest), BALANCED);
    assert_near(shape_area(&finest) / shape_area(&torus), 1);
    shape_free(&finest);
    built_free(&built);
    shape_free(&torus);

    shape cloud = shape_sheet(450, 0);
    cloud.index_count = 0;
    build_all(&built, model_open(shape_write_obj(&cloud)));
    finest = read_finest_cut(&built);
    assert_int_equal(finest.vertex_count, cloud.vertex_count);
    assert_near(farthest_from(&cloud, true, &finest, 20), 0);
    shape_free(&finest);
    built_free(&built);
    shape_free(&cloud);
}

static void spoil(shape *shape, uint32_t how, rng *dice) {
    static const float odd[] = {NAN, INFINITY, -INFINITY, 3e38F, -1e17F, 1e-42F, -0.0F};
    for (uint32_t i = 0; i < shape->vertex_count; i++) {
        shape_vertex *at = &shape->vertices[i];
        if (how == 0 && !rng_below(dice, 9))
            (rng_below(dice, 2) ? &at->position : &at->normal)->at[i % 3] =
                odd[rng_below(dice, COUNT_OF(odd))];
        if (how == 1) // all in one place
            at->position = (vec3){{1, 2, 3}};
        if (how == 2) // on a line
            at->position = (vec3){{(float)rng_below(dice, 1000)}};
        if (how == 3)
            at->position = vec_step((vec3){0}, at->position, 1e-30F);
        if (how == 4)
            at->position.at[0] = NAN;
    }
    for (uint32_t i = 0; i < shape->index_count; i++) {
        if (how == 5) // a tangle
            shape->indices[i] = rng_below(dice, shape->vertex_count);
        if (how == 6) // one triangle, over and over
            shape->indices[i] = shape->indices[i % 3];
        if (how == 7 && i % 3 < 2 && i % 30 < 3) // many on one edge
            shape->indices[i] = i % 3;
        if (how == 8 && i >= 3 && !rng_below(dice, 5)) // degenerate and torn
            shape->indices[i] = shape->indices[i - 1 - rng_below(dice, 3)];
    }
}

static void bad_meshes_are_built_all_the_same(void **state) {
    (void)state;
    for (uint32_t trial = 0; trial < 18; trial++) {
        rng dice = {trial};
        uint32_t how = trial / 2;
        shape bad = trial % 2 ? shape_torus(160, 80, trial) : shape_torus(20, 12, trial);
        spoil(&bad, how, &dice);
        built built;
        build_all(&built, shape_open(&bad, TRIANGLES));
        if (how == 1 || how == 4)
            assert_int_equal(built.detail->rung_count, 0);
        else if (how != 6)
            require(built.detail->rung_count > 0);
        for (uint32_t rung = 0; rung < built.detail->rung_count; rung++) {
            shape drawn = read_rung(&built, built.detail, rung, 1 << 16);
            require(isfinite(built.detail->rungs[rung].error));
            for (uint32_t i = 0; i < drawn.vertex_count; i++)
                require(isfinite(vec_dot(drawn.vertices[i].position, drawn.vertices[i].position)));
            shape_free(&drawn);
        }
        built_free(&built);
        shape_free(&bad);
    }
}

// Takes at most so many steps, closes the build, and requires that nothing stays in the store.
static build_result try_build(const asset *asset, uint64_t cap, uint32_t steps,
                              berth_error *error) {
    derived_store store;
    store_init(&store, asset->host, cap);
    detail_build *build = detail_build_open(asset, asset->meshes.items, &store);
    build_result result = build || fail_memory(error) ? BUILD_PAUSED : BUILD_FAILED;
    for (; steps && result < BUILD_DONE; steps--) {
        detail *made = NULL;
        result = detail_build_step(build, &made, error);
        detail_free(made);
    }
    detail_build_close(build);
    assert_int_equal(store_used_bytes(&store), 0);
    store_destroy(&store);
    return result;
}

static void a_build_can_end_anywhere(void **state) {
    (void)state;
    shape torus = shape_torus(140, 80, 1);
    const asset *asset = shape_open(&torus, TRIANGLES);
    berth_error error;
    for (uint32_t steps = 0; try_build(asset, BERTH_GIB, steps, &error) != BUILD_DONE; steps += 5)
        require(steps < 100);

    for (uint64_t cap = 0; cap < 2 * BERTH_MIB; cap += 700 * BERTH_KIB) {
        assert_int_equal(try_build(asset, cap, UINT32_MAX, &error), BUILD_FAILED);
        assert_error(&error, BERTH_ERROR_LIMIT, ".glb: cannot make less detail of mesh 'shape'");
        assert_error(&error, BERTH_ERROR_LIMIT, "is full");
    }

    torus.indices[torus.index_count - 1] = torus.vertex_count;
    assert_int_equal(try_build(shape_open(&torus, TRIANGLES), BERTH_GIB, UINT32_MAX, &error),
                     BUILD_FAILED);
    assert_error(&error, BERTH_ERROR_CORRUPT, "has an index past");
    shape_free(&torus);
}

static void any_allocation_may_fail(void **state) {
    (void)state;
    shape torus = shape_torus(30, 12, 1);
    const asset *asset = shape_open(&torus, TRIANGLES);
    watched_allocator *watched = model_allocator();
    berth_error error;
    size_t refused = 1;
    for (;; refused++) {
        watched->refuse = watched->allocations + refused;
        if (try_build(asset, BERTH_GIB, UINT32_MAX, &error) == BUILD_DONE)
            break;
        assert_int_equal(error.code, BERTH_ERROR_MEMORY);
    }
    require(refused > 5);
    watched->refuse = 0;
    shape_free(&torus);
}

static void clustering_takes_over_when_edge_collapse_runs_out_of_memory(void **state) {
    (void)state;
    shape torus = shape_torus(80, 30, 1);
    float errors[2];
    for (int starved = 0; starved < 2; starved++) {
        built built;
        starve_meshopt(starved);
        build_all(&built, shape_open(&torus, TRIANGLES));
        starve_meshopt(false);
        require(built.detail->rung_count >= 4);
        errors[starved] = built.detail->rungs[built.detail->rung_count - 1].error;
        built_free(&built);
    }
    require(errors[1] > errors[0]);
    shape_free(&torus);
}

static void estimates_are_near_and_odd_meshes_have_one_rung(void **state) {
    (void)state;
    for (int boxy = 0; boxy < 2; boxy++) {
        shape own = boxy ? shape_boxes(300, 1) : shape_torus(80, 30, 1);
        built built;
        build_all(&built, shape_open(&own, TRIANGLES));
        const detail_rung *finest = &built.detail->rungs[built.detail->rung_count - 1];
        detail_rung guess =
            detail_guess(built.asset, built.asset->meshes.items, DETAIL_GUESSES - 1);
        assert_in_range(guess.bytes, finest->bytes / 2, finest->bytes * 3 / 2);
        require(guess.error > finest->error / 30 && guess.error < finest->error * 2);
        guess = detail_guess(built.asset, built.asset->meshes.items, 0);
        assert_in_range(built.detail->rungs[0].bytes, guess.bytes / 5, guess.bytes * 5);
        built_free(&built);
        const asset *lines = shape_open(&own, LINES);
        assert_false(detail_suits(lines, lines->meshes.items));
        shape_free(&own);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MODEL_TEST(every_cut_of_a_closed_mesh_is_closed),
        MODEL_TEST(stated_errors_hold),
        MODEL_TEST(corners_of_boxes_keep_their_own_attributes),
        MODEL_TEST(open_borders_are_simplified_and_walls_leave_no_gap),
        MODEL_TEST(points_get_even_subsets),
        MODEL_TEST(strips_fans_and_plain_lists_become_indexed_triangles),
        MODEL_TEST(a_huge_obj_mesh_is_read_in_pieces),
        MODEL_TEST(bad_meshes_are_built_all_the_same),
        MODEL_TEST(a_build_can_end_anywhere),
        MODEL_TEST(any_allocation_may_fail),
        MODEL_TEST(clustering_takes_over_when_edge_collapse_runs_out_of_memory),
        MODEL_TEST(estimates_are_near_and_odd_meshes_have_one_rung),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
