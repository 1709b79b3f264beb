// Detail as a host meets it: through a context, with a GPU that keeps what it is given.
#include "shapes.h"

#include "base/arith.h"

#include <berth/berth.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    TRIANGLES = 4, // glTF's mode
    MOST_SLOTS = 1024,
    KIB = 1024
};

typedef struct game {
    berth_context *context;
    berth_scene scene;
    watched_allocator watched;
    uint8_t *buffers[MOST_SLOTS];
    uint64_t held_bytes, ceiling, now_ns;
    uint32_t warnings;
    char warning[600];
    bool closed;     // every change of the draws is checked to be so
    bool never_away; // once it has drawn all, every frame is checked to
    berth_scene_status status;
    uint64_t loads_checked;
} game;

static uint64_t tick(void *user) {
    return ((game *)user)->now_ns += 500000;
}

static void note_warning(void *user, berth_log_level level, const char *line) {
    game *self = user;
    if (level == BERTH_LOG_WARNING && !self->warnings++)
        snprintf(self->warning, sizeof self->warning, "%s", line);
}

static void look_from(game *self, float x, float y, float z) {
    berth_set_views(self->context, &(berth_view){{x, y, z}, {-x, -y, -z}, .up = {0, 0, 1}}, 1);
}

static void start(game *self, berth_desc desc, const char *path, berth_detail detail) {
    *self = (game){.ceiling = desc.gpu_budget};
    desc.host = watched_host(&self->watched);
    desc.host.log = (berth_log){note_warning, self};
    desc.clock = (berth_clock){tick, self};
    desc.unconfined = true;
    self->context = berth_create(&desc, NULL);
    require(self->context);
    self->scene = berth_scene_open(self->context, path, &(berth_scene_desc){.detail = detail});
    look_from(self, 14, 0, 6);
}

static void finish(game *self) {
    berth_destroy(self->context);
    for (size_t i = 0; i < MOST_SLOTS; i++)
        test_free(self->buffers[i]);
    assert_int_equal(self->watched.live_bytes, 0);
}

static void carry_out(game *self, const berth_command *command) {
    require(command->slot < MOST_SLOTS);
    uint8_t **buffer = &self->buffers[command->slot];
    if (command->kind == BERTH_COMMAND_CREATE) {
        *buffer = test_malloc(command->resource.bytes);
        self->held_bytes += command->resource.bytes;
        assert_in_range(self->held_bytes, 0, self->ceiling);
    } else if (command->kind == BERTH_COMMAND_UPLOAD) {
        require(*buffer);
        memcpy(*buffer + command->region.offset, command->region.data, command->region.size);
    } else {
        test_free(*buffer);
        *buffer = NULL;
        self->held_bytes -= command->resource.bytes;
    }
    berth_acknowledge(self->context, command->ticket, true);
}

// The positions of what is drawn of a mesh at the placement with this X, corner by corner.
static shape drawn(game *self, uint32_t mesh, float x) {
    berth_draws draws = berth_scene_draws(self->context, self->scene);
    size_t most = 1;
    for (size_t i = 0; i < draws.count; i++)
        most += draws.draws[i].index_count;
    shape made = {calloc(most, sizeof(shape_vertex)), calloc(most, sizeof(uint32_t))};
    require(made.vertices && made.indices);
    for (const berth_draw *draw = draws.draws; draw < draws.draws + draws.count; draw++) {
        bool placed = false;
        for (uint32_t i = 0; i < draw->placement_count; i++)
            placed |= draw->placements[i].m[0][3] == x;
        for (uint32_t i = 0; placed && draw->mesh == mesh && i < draw->index_count; i++) {
            const berth_attribute *indices = draw->indices, *positions = draw->attributes;
            const uint8_t *at =
                self->buffers[indices->slot] + indices->offset + (size_t)i * indices->stride;
            size_t index = indices->stride == 2 ? load_le16(at) : load_le32(at);
            require(index < draw->vertex_count && positions->stride == sizeof(vec3));
            memcpy(&made.vertices[made.vertex_count++].position,
                   self->buffers[positions->slot] + positions->offset + index * sizeof(vec3),
                   sizeof(vec3));
            made.indices[made.index_count] = made.index_count;
            made.index_count++;
        }
    }
    return made;
}

// Requires that it is closed.
static uint32_t drawn_triangles(game *self, uint32_t mesh, float x) {
    shape surface = drawn(self, mesh, x);
    assert_int_not_equal(shape_closure(&surface), OPEN);
    shape_free(&surface);
    return surface.index_count / 3;
}

static berth_stats stats(const game *self) {
    return berth_get_stats(self->context);
}

static void frame(game *self) {
    berth_update(self->context);
    for (berth_command command; berth_next_command(self->context, &command);)
        carry_out(self, &command);
    uint32_t before = self->status.resident_meshes;
    self->status = berth_scene_query(self->context, self->scene);
    require(!self->never_away || self->status.resident_meshes >= before);
    uint64_t changes = stats(self).loads + stats(self).evictions;
    if (self->closed && self->status.resident_meshes && changes != self->loads_checked)
        drawn_triangles(self, 0, 0);
    self->loads_checked = changes;
}

static void settle(game *self) {
    uint32_t frames = 0;
    do {
        frame(self);
        require(++frames < 5000);
    } while (!berth_settled(self->context));
    self->ceiling = stats(self).budget_bytes;
    assert_in_range(self->held_bytes, 0, self->ceiling);
}

static void set_budget(game *self, uint64_t bytes) {
    self->ceiling = MAX(self->ceiling, bytes);
    berth_set_budget(self->context, bytes);
    settle(self);
}

static void require_all_there(const game *self) {
    const berth_scene_status *status = &self->status;
    require(!status->error && !status->absent_meshes && status->resident_meshes == status->meshes);
    require(status->coverage == 1 && status->progress == 1);
}

static void require_rest_while_trembling(game *self, float x, float y, float z) {
    rng dice = {1};
    uint64_t loads = stats(self).loads, evictions = stats(self).evictions;
    for (int i = 0; i < 100; i++) {
        look_from(self, x + rng_between(&dice, -0.01F, 0.01F),
                  y + rng_between(&dice, -0.01F, 0.01F), z);
        frame(self);
    }
    require(stats(self).loads == loads && stats(self).evictions == evictions);
}

static const char *write_torus(uint32_t around, uint32_t across) {
    shape torus = shape_torus(around, across, 1);
    const char *path = shape_write(&torus, TRIANGLES);
    shape_free(&torus);
    return path;
}

// Meshes that each have indices of their own into one torus, or the same ones, in a row along X.
static const char *write_sharers(uint32_t around, bool own_indices, uint32_t meshes, uint32_t nodes,
                                 int spacing) {
    shape torus = shape_torus(around, around / 2, 1);
    glb *file = glb_create();
    shape_add_accessors(&torus, file);
    for (uint32_t i = 0; i < meshes; i++) {
        uint32_t indices =
            own_indices ? glb_accessor(file, torus.indices, torus.index_count * sizeof(uint32_t),
                                       5125, torus.index_count, "SCALAR")
                        : 3;
        glb_add(file, "meshes", "{\"primitives\":[{\"indices\":%u," SHAPE_ATTRIBUTES "}]}",
                indices);
    }
    for (uint32_t i = 0; i < nodes; i++)
        glb_root(file, glb_add(file, "nodes", "{\"mesh\":%u,\"translation\":[%d,0,0]}", i % meshes,
                               spacing * (int)i));
    shape_free(&torus);
    return glb_write(file, own_indices ? "sharers.glb" : "twins.glb");
}

static void a_mesh_loses_detail_when_the_budget_falls_and_is_exact_with_room(void **state) {
    (void)state;
    game game;
    start(&game, (berth_desc){.gpu_budget = BERTH_MIB}, write_torus(100, 50), BERTH_DETAIL_WHOLE);
    game.closed = game.never_away = true;
    settle(&game);
    uint64_t bytes = game.status.profile->geometry_bytes;
    require(stats(&game).uploaded_bytes == bytes && !stats(&game).builds &&
            !stats(&game).derived_bytes);
    require(!game.status.reduced_meshes && game.status.worst_error_pixels == 0);

    float error = 0, pixels = 0;
    for (uint64_t budget = bytes - 1; budget > 3 * KIB; budget /= 4) {
        set_budget(&game, budget);
        require_all_there(&game);
        berth_draws draws = berth_scene_draws(game.context, game.scene);
        require(draws.count == 1 && draws.draws->error > error &&
                draws.draws->attribute_count == 3 && draws.draws->wanted);
        require(game.status.reduced_meshes == 1 && game.status.worst_error_pixels > pixels);
        require(game.held_bytes > budget / 3 && stats(&game).wanted_bytes == bytes);
        assert_int_equal(stats(&game).shortfall_bytes, bytes - game.held_bytes);
        error = draws.draws->error;
        pixels = game.status.worst_error_pixels;
    }
    set_budget(&game, bytes + 3 * KIB);
    require(stats(&game).builds == 1 && drawn_triangles(&game, 0, 0) == 10000 &&
            game.held_bytes == bytes);
    finish(&game);
}

static void a_large_mesh_has_a_stand_in_and_then_is_one_coarser_draw(void **state) {
    (void)state;
    game game;
    berth_desc desc = {.gpu_budget = 700 * KIB, .preparation_limit = 64 * BERTH_MIB};
    start(&game, desc, write_torus(300, 150), BERTH_DETAIL_WHOLE);
    game.closed = game.never_away = true;
    while (!game.status.resident_meshes)
        frame(&game);
    require(!stats(&game).builds && game.status.progress < 1 && !berth_settled(game.context));
    uint32_t stand_in = drawn_triangles(&game, 0, 0);
    settle(&game);
    require_all_there(&game);
    require(drawn_triangles(&game, 0, 0) > 2 * stand_in &&
            berth_scene_draws(game.context, game.scene).count == 1);
    assert_in_range(stats(&game).peak_scratch_bytes, game.watched.peak_bytes - 9 * BERTH_MIB,
                    desc.preparation_limit);
    require_rest_while_trembling(&game, 14, 0, 6);

    berth_scene_close(game.context, game.scene);
    game.never_away = false;
    settle(&game);
    require(!stats(&game).derived_bytes && !game.held_bytes);
    finish(&game);
}

// The greatest error of the draws whose bounds hold the point.
static float error_at(game *self, float x) {
    berth_draws draws = berth_scene_draws(self->context, self->scene);
    float error = -1;
    for (const berth_draw *draw = draws.draws; draw < draws.draws + draws.count; draw++) {
        const berth_box *box = &draw->bounds;
        bool holds =
            box->min[0] <= x && x <= box->max[0] && box->min[1] <= 0.1F && 0.1F <= box->max[1];
        error = holds && (error < 0 || draw->error < error) ? draw->error : error;
    }
    return error;
}

static void pages_follow_the_camera_without_a_crack(void **state) {
    (void)state;
    game game;
    start(&game, (berth_desc){.gpu_budget = 1700 * KIB}, write_torus(500, 120), BERTH_DETAIL_PAGES);
    game.closed = game.never_away = true;
    for (int side = 1; side >= -1; side -= 2) {
        for (int step = 0; step <= 6; step++) {
            look_from(&game, (float)side * (10.6F - (float)step), 0.1F, 0);
            frame(&game);
        }
        settle(&game);
        require_all_there(&game);
        require(error_at(&game, (float)side * 3.7F) == 0 &&
                error_at(&game, (float)side * -3.7F) > 0);
        require_rest_while_trembling(&game, (float)side * 4.6F, 0.1F, 0);
    }
    uint64_t bytes = game.status.profile->geometry_bytes;
    require(stats(&game).wanted_bytes == bytes &&
            stats(&game).shortfall_bytes < bytes - 1000 * KIB);
    set_budget(&game, 20 * KIB);
    require_all_there(&game);
    set_budget(&game, bytes + 20 * KIB);
    require(berth_scene_draws(game.context, game.scene).count == 1 && !game.status.reduced_meshes);
    assert_int_equal(drawn_triangles(&game, 0, 0), 120000);
    finish(&game);
}

static void a_far_placement_is_drawn_coarser(void **state) {
    (void)state;
    game game;
    start(&game, (berth_desc){.gpu_budget = 1200 * KIB}, write_sharers(240, false, 1, 2, -2000),
          BERTH_DETAIL_PAGES);
    look_from(&game, 7, 0, 0);
    settle(&game);
    require_all_there(&game);
    require(drawn_triangles(&game, 0, 0) > 3 * drawn_triangles(&game, 0, -2000));
    finish(&game);
}

static bool is_absent(game *self, uint32_t mesh, float x) {
    shape surface = drawn(self, mesh, x);
    shape_free(&surface);
    return !surface.index_count;
}

// The mesh is at 0, -2000 and -4000 in its file, and one is moved to 500.
static void pages_follow_edits_of_nodes(void **state) {
    (void)state;
    game game;
    const char *path = write_sharers(360, false, 1, 3, -2000);
    start(&game, (berth_desc){.gpu_budget = 1700 * KIB}, path, BERTH_DETAIL_PAGES);
    berth_scene_close(game.context, game.scene);
    berth_scene_desc desc = {.detail = BERTH_DETAIL_PAGES, .nodes = true};
    game.scene = berth_scene_open(game.context, path, &desc);
    look_from(&game, 4.6F, 0.1F, 0);
    settle(&game);
    float near_side = error_at(&game, 3.7F), far_side = error_at(&game, -3.7F);
    berth_set_views(game.context, &(berth_view){{504.6F, 0.1F, 0}, {-1, 0, 0}, .up = {0, 0, 1}}, 1);
    settle(&game);

    berth_transform near = {{{1, 0, 0, 500}, {0, 1}, {0, 0, 1}}};
    require(berth_scene_move_node(game.context, game.scene, 1, &near));
    require(drawn_triangles(&game, 0, 500) && is_absent(&game, 0, -2000));
    settle(&game);
    require_all_there(&game);
    require(error_at(&game, 3.7F) == near_side && error_at(&game, -3.7F) == far_side &&
            near_side < far_side);
    berth_set_views(game.context, &(berth_view){{507, 0, 0}, {-1, 0, 0}, .up = {0, 0, 1}}, 1);
    settle(&game);
    require(drawn_triangles(&game, 0, 500) > 3 * drawn_triangles(&game, 0, -4000));

    near.m[0][3] = 499;
    require(berth_scene_move_node(game.context, game.scene, 1, &near));
    require(drawn_triangles(&game, 0, 499) && is_absent(&game, 0, 500));
    require(berth_scene_hide_node(game.context, game.scene, 2, true));
    require(drawn_triangles(&game, 0, 0) && is_absent(&game, 0, -4000));
    finish(&game);
}

static void a_16_bit_target_gets_a_large_mesh(void **state) {
    (void)state;
    shape torus = shape_torus(330, 200, 1);
    const char *paths[] = {shape_write(&torus, TRIANGLES), shape_write_obj(&torus)};
    for (int paged = 0; paged < 2; paged++) {
        game game;
        start(&game, (berth_desc){.gpu_budget = 64 * BERTH_MIB, .gpu.target.index16_only = true},
              paths[paged], paged ? BERTH_DETAIL_PAGES : BERTH_DETAIL_WHOLE);
        settle(&game);
        require_all_there(&game);
        require(game.warnings == 1 && game.status.profile->accuracy != BERTH_ACCURACY_INCOMPLETE);
        require(strstr(game.status.profile->warnings[0], "16-bit indices: it arrives in pages"));
        berth_draws draws = berth_scene_draws(game.context, game.scene);
        for (size_t i = 0; i < draws.count; i++)
            assert_int_equal(draws.draws[i].indices->component, BERTH_COMPONENT_U16);
        assert_in_range(drawn_triangles(&game, 0, 0), paged ? 132000 : 60000, 132000);
        finish(&game);
    }
    shape_free(&torus);
}

static void meshes_that_share_arrays_all_stay(void **state) {
    (void)state;
    for (int own_indices = 0; own_indices < 2; own_indices++) {
        game game;
        start(&game, (berth_desc){.gpu_budget = 16 * KIB}, write_sharers(60, own_indices, 3, 3, -9),
              BERTH_DETAIL_WHOLE);
        settle(&game);
        require_all_there(&game);
        require(game.status.reduced_meshes == 3 && stats(&game).builds == (own_indices ? 3 : 1));
        require(drawn_triangles(&game, 0, 0) >= drawn_triangles(&game, 2, -18));
        assert_int_equal(stats(&game).wanted_bytes, game.status.profile->geometry_bytes);
        require_rest_while_trembling(&game, 14, 0, 6);
        game.never_away = true;
        for (uint64_t budget = 30 * KIB; budget < 200 * KIB; budget += 15 * KIB) {
            set_budget(&game, budget);
            require_all_there(&game);
        }
        require(!game.status.reduced_meshes && drawn_triangles(&game, 1, -9) == 3600);
        set_budget(&game, 16 * KIB);
        require_all_there(&game);
        finish(&game);
    }
}

static shape torus_of_row(uint32_t mesh) {
    shape torus = shape_torus(20 + mesh % 5, 10, 1);
    for (uint32_t v = 0; v < torus.vertex_count; v++)
        torus.vertices[v].position.at[2] += (float)mesh / 64;
    return torus;
}

// Each is a mesh of its own, and they stand from 0 down along X.
static const char *write_row(uint32_t meshes) {
    glb *file = glb_create();
    for (uint32_t i = 0; i < meshes; i++) {
        shape torus = torus_of_row(i);
        shape_add_accessors(&torus, file);
        glb_add(file, "meshes",
                "{\"primitives\":[{\"indices\":%u,\"attributes\":{\"POSITION\":%u,"
                "\"NORMAL\":%u}}]}",
                4 * i + 3, 4 * i, 4 * i + 1);
        glb_root(file,
                 glb_add(file, "nodes", "{\"mesh\":%u,\"translation\":[%d,0,0]}", i, -10 * (int)i));
        shape_free(&torus);
    }
    return glb_write(file, "row.glb");
}

static uint64_t pad_to_64_kib(void *user, const berth_resource_desc *desc) {
    (void)user;
    return align_up(desc->bytes, 64 * KIB);
}

static bool has_position(const shape *shape, vec3 position) {
    for (const shape_vertex *at = shape->vertices; at < shape->vertices + shape->vertex_count; at++)
        if (vec_squared_distance(at->position, position) == 0)
            return true;
    return false;
}

static void require_each_its_own(game *self, uint32_t meshes) {
    require_all_there(self);
    for (uint32_t mesh = 0; mesh < meshes; mesh++) {
        shape surface = drawn(self, mesh, (float)(-10 * (int)mesh));
        shape own = torus_of_row(mesh);
        require(surface.index_count >= 6);
        for (uint32_t v = 0; v < surface.vertex_count; v++)
            require(has_position(&own, surface.vertices[v].position));
        shape_free(&own);
        shape_free(&surface);
    }
}

static uint32_t buffers_from(const game *self, uint32_t first_mesh) {
    bool used[MOST_SLOTS] = {0};
    uint32_t count = 0;
    berth_draws draws = berth_scene_draws(self->context, self->scene);
    for (const berth_draw *draw = draws.draws; draw < draws.draws + draws.count; draw++) {
        count += draw->mesh >= first_mesh && !used[draw->indices->slot];
        used[draw->indices->slot] |= draw->mesh >= first_mesh;
    }
    return count;
}

static void many_roots_are_a_few_buffers(void **state) {
    (void)state;
    enum {
        MESHES = 150
    };
    const berth_desc hosts[] = {
        {.gpu_budget = 200 * KIB},
        {.gpu_budget = 16 * BERTH_MIB, .gpu.max_resources = 10},
        {.gpu_budget = 640 * KIB, .gpu.measure = pad_to_64_kib},
    };
    const char *path = write_row(MESHES);
    for (size_t i = 0; i < COUNT_OF(hosts); i++) {
        game game;
        start(&game, hosts[i], path, BERTH_DETAIL_WHOLE);
        game.never_away = true;
        settle(&game);
        require_each_its_own(&game, MESHES);
        assert_in_range(stats(&game).resident_buffers, 3, i ? 10 : MESHES);
        assert_in_range(buffers_from(&game, MESHES - 40), 1, 10);
        require_rest_while_trembling(&game, 14, 0, 6);
        if (!hosts[i].gpu.max_resources) {
            set_budget(&game, 16 * BERTH_MIB);
            require_each_its_own(&game, MESHES);
            require(!game.status.reduced_meshes && !stats(&game).shortfall_bytes);
        }
        finish(&game);
    }
    game game;
    start(&game, (berth_desc){.gpu_budget = 16 * BERTH_MIB, .gpu.max_resources = MESHES + 1}, path,
          BERTH_DETAIL_WHOLE);
    settle(&game);
    require(!stats(&game).builds && !game.status.reduced_meshes);
    finish(&game);
}

static void a_host_may_ask_for_exact_meshes_only(void **state) {
    (void)state;
    game game;
    start(&game, (berth_desc){.gpu_budget = 100 * KIB}, write_torus(100, 50), BERTH_DETAIL_EXACT);
    settle(&game);
    require(game.status.absent_meshes == 1 && !stats(&game).builds);
    assert_error(game.status.error, BERTH_ERROR_CANNOT_FIT, "more than the whole budget");
    finish(&game);
}

static void without_room_in_the_store_it_says_so_and_shows_what_it_can(void **state) {
    (void)state;
    game game;
    start(&game, (berth_desc){.gpu_budget = 500 * KIB, .derived_limit = 3 * BERTH_MIB},
          write_torus(200, 100), BERTH_DETAIL_PAGES);
    settle(&game);
    require_all_there(&game);
    require(game.warnings == 1 && strstr(game.warning, "is full") && !stats(&game).builds);
    require(drawn_triangles(&game, 0, 0) > 1000);
    finish(&game);

    const char *path = write_sharers(60, true, 3, 3, -9);
    setenv("TMPDIR", path, 1);
    start(&game, (berth_desc){.gpu_budget = 110 * KIB}, path, BERTH_DETAIL_WHOLE);
    settle(&game);
    unsetenv("TMPDIR");
    require(game.warnings == 1 && strstr(game.warning, "cannot write a temporary file"));
    require(!game.status.error && game.status.resident_meshes == 2 &&
            game.status.absent_meshes == 1);
    finish(&game);
}

static void a_scene_may_close_at_any_point_of_a_build(void **state) {
    (void)state;
    const char *path = write_torus(140, 80);
    for (uint32_t frames = 3;; frames += 2) {
        game game;
        start(&game, (berth_desc){.gpu_budget = 400 * KIB}, path, BERTH_DETAIL_PAGES);
        for (uint32_t i = 0; i < frames; i++)
            frame(&game);
        bool last = berth_settled(game.context);
        if (frames % 4 == 1) {
            berth_scene_close(game.context, game.scene);
            settle(&game);
            require(!stats(&game).derived_bytes && !stats(&game).scratch_bytes && !game.held_bytes);
        }
        finish(&game);
        if (last)
            break;
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mesh_loses_detail_when_the_budget_falls_and_is_exact_with_room),
        cmocka_unit_test(a_large_mesh_has_a_stand_in_and_then_is_one_coarser_draw),
        cmocka_unit_test(pages_follow_the_camera_without_a_crack),
        cmocka_unit_test(a_far_placement_is_drawn_coarser),
        cmocka_unit_test(pages_follow_edits_of_nodes),
        cmocka_unit_test(a_16_bit_target_gets_a_large_mesh),
        cmocka_unit_test(meshes_that_share_arrays_all_stay),
        cmocka_unit_test(many_roots_are_a_few_buffers),
        cmocka_unit_test(a_host_may_ask_for_exact_meshes_only),
        cmocka_unit_test(without_room_in_the_store_it_says_so_and_shows_what_it_can),
        cmocka_unit_test(a_scene_may_close_at_any_point_of_a_build),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
