// Hiding and moving nodes, and reloading.
#include "base/arith.h"
#include "base/space.h"
#include "context/viewing.h"
#include "support/glb.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    NODES = 60
};

static const berth_scene_desc with_nodes = {.preset = BERTH_PRESET_COMBINED_STREAMING,
                                            .nodes = true};

static rig *rig_on_disk(void) {
    rig *rig = rig_create((berth_desc){.gpu_budget = 8 * MIB});
    berth_error error;
    require_ok(berth_mount(rig->context, scratch_folder(), &error), error);
    return rig;
}

// The node of each placement that is drawn, with its transform.
static size_t list_drawn(rig *rig, berth_scene scene, const berth_transform *drawn[NODES]) {
    berth_draws draws = berth_scene_draws(rig->context, scene);
    size_t count = 0;
    for (size_t n = 0; n < NODES; n++)
        drawn[n] = NULL;
    for (size_t d = 0; d < draws.count; d++)
        for (uint32_t i = 0; i < draws.draws[d].placement_count; i++, count++)
            drawn[draws.draws[d].nodes[i]] = &draws.draws[d].placements[i];
    return count;
}

static void draws_follow_any_edits_of_a_random_tree(void **state) {
    (void)state;
    rng rng = {5};
    glb *glb = glb_create();
    for (int i = 0; i < 3; i++)
        glb_grid(glb, 2, GLB_NONE);
    for (uint32_t n = 0; n < NODES; n++)
        glb_add(
            glb, "nodes",
            "{\"mesh\":%u,\"translation\":[%u,1,0],\"rotation\":[0,0.6,0,0.8],\"children\":[%d,%d]}",
            rng_below(&rng, 3), rng_below(&rng, 4), 2 * n + 1 < NODES ? (int)(2 * n + 1) : -1,
            2 * n + 2 < NODES ? (int)(2 * n + 2) : -1);
    glb_root(glb, 0);
    glb_write(glb, "tree.glb");
    rig *rig = rig_on_disk();
    berth_scene_desc desc = {.preload = true, .nodes = true};
    berth_scene scene = berth_scene_open(rig->context, "tree.glb", &desc);
    berth_scene other = berth_scene_open(rig->context, "tree.glb", &desc);
    const berth_node *nodes = settle(rig, scene).content->nodes;
    berth_transform locals[NODES], worlds[NODES];
    bool hidden[NODES] = {0}, gone[NODES];
    for (uint32_t n = 0; n < NODES; n++)
        locals[n] = nodes[n].local;
    const berth_transform *drawn[NODES];
    for (int round = 0; round < 400; round++) {
        uint32_t node = rng_below(&rng, NODES), kind = rng_below(&rng, 4);
        if (kind < 2) {
            locals[node] = kind ? moved_to(rng_between(&rng, -9, 9), 1) : nodes[node].local;
            require(berth_scene_move_node(rig->context, scene, node, kind ? &locals[node] : NULL));
        } else {
            hidden[node] = !rng_below(&rng, 4);
            require(berth_scene_hide_node(rig->context, scene, node, hidden[node]));
        }
        rig_frames(rig, rng_below(&rng, 2));
        size_t count = list_drawn(rig, scene, drawn);
        for (uint32_t n = 0; n < NODES; n++) {
            worlds[n] = n ? transform_multiply(&worlds[(n - 1) / 2], &locals[n]) : locals[n];
            gone[n] = hidden[n] || (n && gone[(n - 1) / 2]);
            count -= !gone[n];
            require(gone[n] == !drawn[n]);
            for (int i = 0; drawn[n] && i < 12; i++)
                assert_float_equal(drawn[n]->m[i / 4][i % 4], worlds[n].m[i / 4][i % 4], 1e-4F);
        }
        assert_int_equal(count, 0);
    }
    assert_int_equal(list_drawn(rig, other, drawn), NODES);
    assert_memory_equal(drawn[NODES - 1], &nodes[NODES - 1].world, sizeof(berth_transform));
    assert_false(berth_scene_hide_node(rig->context, scene, NODES, true));
    assert_non_null(strstr(rig->last_warning, "no such node"));
    rig_destroy(rig);
}

// A wall at the origin, and a door too far off to be seen. With `extra`, another node comes first.
static glb *level_glb(uint32_t side, bool extra) {
    glb *glb = glb_create();
    if (extra)
        glb_add(glb, "nodes", "{\"name\":\"New\"}");
    glb_root(glb, glb_add(glb, "nodes", "{\"name\":\"Wall\",\"mesh\":%u}",
                          glb_grid(glb, side, GLB_NONE)));
    glb_root(glb,
             glb_add(glb, "nodes", "{\"name\":\"Door\",\"mesh\":%u,\"translation\":[0,0,-90000]}",
                     glb_grid(glb, 2, GLB_NONE)));
    return glb;
}

static bool is_wanted(rig *rig, berth_scene scene, uint32_t mesh) {
    settle(rig, scene);
    return find_draw(rig, scene, mesh) && find_draw(rig, scene, mesh)->wanted;
}

// With many copies the scene is in the world's tree, whose bounds must follow too.
static void streaming_follows_edits(void **state) {
    (void)state;
    glb_write(level_glb(2, false), "level.glb");
    for (size_t count = 1; count <= 100; count += 99) {
        rig *rig = rig_on_disk();
        berth_scene scene = berth_scene_open(rig->context, "level.glb", &with_nodes);
        berth_transform copies[100], beside = moved_to(1e6F, 0);
        for (size_t i = 0; i < count; i++)
            copies[i] = moved_to(-10 * (float)i, 0);
        berth_scene_place_copies(rig->context, scene, copies, count);
        for (int i = 0; i < 8; i++) {
            look(rig, view_from((float)i, 5, -1));
            assert_true(is_wanted(rig, scene, 0) && !is_wanted(rig, scene, 1));
        }
        berth_scene_hide_node(rig->context, scene, 0, true);
        assert_false(is_wanted(rig, scene, 0));
        berth_scene_hide_node(rig->context, scene, 0, false);
        assert_true(is_wanted(rig, scene, 0));

        berth_scene_move_node(rig->context, scene, 1, &beside);
        for (int i = 0; i < 12; i++) {
            look(rig, view_from(1e6F + (float)(i % 2), 5, -1));
            assert_true(is_wanted(rig, scene, 1));
        }
        assert_false(is_wanted(rig, scene, 0));
        berth_scene_bound_node(rig->context, scene, 0, &(berth_box){{1e6F}, {1e6F + 1, 1, 1}});
        assert_true(is_wanted(rig, scene, 0));
        assert_true(find_draw(rig, scene, 0)->placements[0].m[0][3] == 0);
        rig_destroy(rig);
    }
}

// Something is drawn in every frame on the way.
static berth_scene_status finish_reload(rig *rig, berth_scene scene) {
    for (int frames = 0; berth_scene_query(rig->context, scene).reloading; frames++) {
        rig_frame(rig);
        rig_check_scene(rig, scene);
        require(frames < 200 && find_draw(rig, scene, 0));
    }
    return settle(rig, scene);
}

static berth_scene_status reload(rig *rig, berth_scene scene) {
    require(berth_scene_reload(rig->context, scene));
    return finish_reload(rig, scene);
}

static void a_reload_keeps_the_handle_the_place_and_the_edits(void **state) {
    (void)state;
    glb_write(level_glb(2, false), "level.glb");
    rig *rig = rig_on_disk();
    rig->lag = 3;
    berth_scene scene = open_at(rig, "level.glb", &with_nodes, 7, 0);
    look(rig, view_from(7, 5, -1));
    settle(rig, scene);
    berth_transform near = moved_to(1, 0);
    berth_scene_move_node(rig->context, scene, 1, &near);
    settle(rig, scene);
    uint64_t creates = rig->creates;
    assert_int_equal(reload(rig, scene).reloads, 0);
    assert_int_equal(rig->creates, creates);

    glb_write(level_glb(3, true), "level.glb");
    berth_scene_status status = reload(rig, scene);
    assert_true(status.reloads == 1 && !status.reload_error);
    assert_int_equal(find_draw(rig, scene, 0)->vertex_count, 9);
    assert_true(berth_scene_draws(rig->context, scene).transform.m[0][3] == 7);
    const berth_draw *door = find_draw(rig, scene, 1);
    require(door && door->nodes[0] == 2 && door->placements[0].m[0][3] == 1);
    assert_int_equal(rig->live_bytes, glb_grid_bytes(3) + glb_grid_bytes(2));
    rig_destroy(rig);
}

static void a_half_written_file_leaves_what_was_there(void **state) {
    (void)state;
    static const char *const names[][2] = {{"half.glb", "half.glb"},
                                           {"half.gltf", "half.gltf.bin"}};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        rig *rig = rig_on_disk();
        berth_scene scene = berth_scene_open(rig->context, names[i][0], &preloaded);
        assert_int_equal(settle(rig, scene).state, BERTH_SCENE_FAILED);
        glb_write(level_glb(2, false), names[i][0]);
        berth_scene_reload(rig->context, scene);
        assert_int_equal(settle(rig, scene).resident_meshes, 2);

        glb_write(level_glb(3, false), names[i][0]);
        char path[512];
        snprintf(path, sizeof path, "%s/%s", scratch_folder(), names[i][1]);
        require(truncate(path, 100) == 0);
        berth_scene_status status = reload(rig, scene);
        require(status.reload_error && !status.error && status.reloads == 1);
        assert_error(status.reload_error, BERTH_ERROR_CORRUPT, names[i][1]);
        assert_int_equal(find_draw(rig, scene, 0)->vertex_count, 4);

        glb_write(level_glb(4, false), names[i][0]);
        assert_null(reload(rig, scene).reload_error);
        assert_int_equal(find_draw(rig, scene, 0)->vertex_count, 16);
        berth_scene_reload(rig->context, scene);
        rig_destroy(rig);
    }
}

enum {
    CROWD = 3000,
    CROWD_MESHES = 300
};

// In a row along X under one root, which is the last node. Every other one has mesh 0.
static void write_crowd(uint32_t side) {
    glb *glb = glb_create();
    static char children[CROWD * 6];
    for (uint32_t mesh = 0; mesh < CROWD_MESHES; mesh++)
        glb_grid(glb, side, GLB_NONE);
    for (uint32_t n = 0, length = 0; n < CROWD; n++) {
        glb_add(glb, "nodes", "{\"mesh\":%u,\"translation\":[%u,0,0]}", n % 2 * (n / 10), n);
        length += (uint32_t)snprintf(children + length, 7, n ? ",%u" : "%u", n);
    }
    glb_root(glb, glb_add(glb, "nodes", "{\"children\":[%s]}", children));
    glb_write(glb, "crowd.glb");
}

// Each resident mesh is drawn once, with each of its nodes at its height.
static void compare_crowds(rig *rig, berth_scene edited, const float *heights) {
    rig_check_scene(rig, edited);
    berth_draws draws = berth_scene_draws(rig->context, edited);
    bool drawn[CROWD_MESHES] = {0};
    for (const berth_draw *draw = draws.draws; draw < draws.draws + draws.count; draw++) {
        require(!drawn[draw->mesh] && (!draw->mesh || draw->placement_count == 5));
        drawn[draw->mesh] = true;
        for (uint32_t i = 0; i < draw->placement_count; i++)
            require(draw->placements[i].m[1][3] == heights[draw->nodes[i]] + heights[CROWD]);
    }
}

static void lift(rig *rig, berth_scene scene, float *heights, uint32_t node, float height) {
    berth_transform local = moved_to((float)(node % CROWD), 0);
    local.m[1][3] = heights[node] = height;
    require(berth_scene_move_node(rig->context, scene, node, &local));
}

// Its edits are too many to reach the successor in one update, and more come meanwhile.
static void a_large_scene_keeps_its_edits_while_it_streams_and_reloads(void **state) {
    (void)state;
    static float heights[CROWD + 1];
    rng rng = {3};
    write_crowd(2);
    rig *rig = rig_on_disk();
    berth_scene_desc desc = with_nodes;
    desc.unload_radius = 200;
    berth_scene scene = berth_scene_open(rig->context, "crowd.glb", &desc);
    look(rig, view_from(0, 9, -1));
    settle(rig, scene);
    lift(rig, scene, heights, CROWD, 1);
    for (uint32_t n = 0; n < CROWD; n += 3)
        lift(rig, scene, heights, n, 2);
    uint32_t reloading = 0;
    for (uint32_t frame = 0; frame < 150; frame++) {
        if (frame == 40) {
            write_crowd(3);
            require(berth_scene_reload(rig->context, scene));
        }
        look(rig, view_from((float)frame * 15, 9, -1));
        lift(rig, scene, heights, frame == 46 ? CROWD : rng_below(&rng, CROWD), (float)(frame % 4));
        rig_frame(rig);
        // A host that skips frames finds the list as right as one that does not.
        if (frame < 10 || frame > 30)
            compare_crowds(rig, scene, heights);
        reloading += berth_scene_query(rig->context, scene).reloading;
    }
    assert_in_range(reloading, 10, 100);
    require(settle(rig, scene).resident_meshes > 10 && rig_stats(rig).evictions > 100);
    assert_int_equal(find_draw(rig, scene, 0)->vertex_count, 9);
    rig_destroy(rig);
}

static void write_png(uint32_t side, size_t halves) {
    size_t size;
    uint8_t *png = glb_png(side, side, 1, &size);
    scratch_write("decal.png", png, size * halves / 2);
    free(png);
}

static void a_texture_is_reloaded_without_a_gap(void **state) {
    (void)state;
    write_png(32, 2);
    rig *rig = rig_on_disk();
    rig->lag = 2;
    berth_texture texture = berth_texture_open(rig->context, "decal.png", NULL);
    berth_texture_want(rig->context, texture, 500);
    rig_settle(rig);
    for (size_t halves = 1; halves <= 2; halves++) {
        write_png(64, halves);
        require(berth_texture_reload(rig->context, texture));
        berth_texture_info info = {.reloading = true};
        for (int frames = 0; info.reloading; frames++) {
            rig_frame(rig);
            info = berth_texture_query(rig->context, texture);
            require(frames < 200 && rig_drawable(rig, info.status.slot)->desc.shape.width >= 32);
        }
        assert_int_equal(info.shape.width, 32 * halves);
        assert_int_equal(info.error != NULL, halves == 1);
    }
    rig_settle(rig);
    assert_int_equal(rig->live_bytes, chain_bytes(64, 64));
    rig_destroy(rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(draws_follow_any_edits_of_a_random_tree),
        cmocka_unit_test(streaming_follows_edits),
        cmocka_unit_test(a_reload_keeps_the_handle_the_place_and_the_edits),
        cmocka_unit_test(a_half_written_file_leaves_what_was_there),
        cmocka_unit_test(a_large_scene_keeps_its_edits_while_it_streams_and_reloads),
        cmocka_unit_test(a_texture_is_reloaded_without_a_gap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
