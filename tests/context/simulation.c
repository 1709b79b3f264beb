#include "context/simulation.h"

#include "base/arith.h"
#include "context/audit.h"
#include "context/context.h"
#include "support/glb.h"
#include "support/pictures.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    HANDLES = 5,
    PICTURES = 14,
    STEPS_PER_SEED = 1000
};

typedef struct simulation {
    rig *rig;
    rng rng;
    berth_scene scenes[HANDLES], closed_scene;
    berth_group groups[HANDLES], closed_group;
    berth_opaque opaques[HANDLES], removed_opaque;
    berth_texture textures[HANDLES], closed_texture;
    berth_request requests[HANDLES];
    berth_picture pictures[PICTURES];
    berth_picture shown[3];
    uint32_t shown_slots[3];
    size_t shown_count;
    berth_view view;
    size_t view_count;
    bool reads_failed;
} simulation;

static const char *const scene_names[] = {"small.glb",  "shared.glb", "large.glb",  "broken.glb",
                                          "absent.glb", "t0.png",     "joined.glb", "grids.glb"};

static uint64_t unfinished_seed;

int report_seed(void **state) {
    (void)state;
    if (unfinished_seed)
        print_error("repeat with BERTH_SEED=%" PRIu64 "\n", unfinished_seed);
    return 0;
}

static uint32_t pick(simulation *sim, size_t bound) {
    return rng_below(&sim->rng, (uint32_t)bound);
}

static float between(simulation *sim, float low, float high) {
    return rng_between(&sim->rng, low, high);
}

static uint64_t some_budget(simulation *sim) {
    return (uint64_t)(2000 + pick(sim, 2000)) << pick(sim, 9);
}

// One of them may be large enough for pages, which takes long to build.
static void add_grids(rig *rig, bool large) {
    glb *glb = glb_create();
    for (uint32_t i = 0; i < 3; i++)
        glb_grid(glb, i ? 12 * i : large ? 110 : 30, GLB_NONE);
    for (uint32_t i = 0; i < 5; i++)
        glb_root(glb,
                 glb_add(glb, "nodes", "{\"mesh\":%u,\"scale\":[9,9,9],\"translation\":[%u,0,%u]}",
                         i % 3, 5 * i, 20 * i));
    size_t size;
    uint8_t *bytes = glb_finish(glb, GLB_BINARY, &size);
    rig_add_file(rig, "grids.glb", bytes, size);
    free(bytes);
}

static void add_files(simulation *sim) {
    rig *rig = sim->rig;
    const uint32_t sides[] = {128, 33, 96, 8, 64, 150};
    for (uint32_t i = 0; i < PICTURES - 2; i++) {
        char name[16];
        snprintf(name, sizeof name, "t%u.png", i % 8);
        rig_file *file = i < 8 ? rig_add_png(rig, name, sides[i % 6], sides[(i + i / 6) % 6])
                               : &rig->files[i % 8];
        sim->pictures[i] = (berth_picture){file->name, .display_width = i < 8 ? 0 : 1U << (i - 4)};
    }
    rig->files[5].bytes[rig->files[5].size - 20] ^= 1;
    sim->pictures[7].path = "absent.png";
    static encoded photo;
    if (!photo.bytes) {
        uint8_t *texels = texels_flat(1024, 1024, 0);
        photo = jpeg_from_texels(texels, 1024, 1024, (jpeg_recipe){JPEG_GREY});
        free(texels);
    }
    const char *name = rig_add_file(rig, "photo.jpg", photo.bytes, photo.size)->name;
    sim->pictures[PICTURES - 1] = (berth_picture){name, 64};
    sim->pictures[PICTURES - 2] = (berth_picture){name, 20};
    rig_add_town(rig, "small.glb", (town){2, .textures = 3}, 0);
    rig_add_town(rig, "shared.glb", (town){5, .meshes = 11, .textures = 9, .shared_uvs = true}, 0);
    rig_add_town(rig, "large.glb", (town){8, .vertices = 300, .textures = 5, .uv_span = 0.3F}, 0);
    rig_add_town(rig, "joined.glb", (town){3, .vertices = 300, .shared_uvs = true}, 0);
    add_grids(rig, !pick(sim, 4));
    rig_add_town(rig, "broken.glb", (town){2}, 0);
    rig->files[rig->file_count - 1].size -= 100;
}

static void open_or_close_scene(simulation *sim) {
    berth_context *context = sim->rig->context;
    berth_scene *scene = &sim->scenes[pick(sim, HANDLES)];
    berth_scene_close(context, *scene);
    sim->closed_scene = *scene;
    berth_scene_desc desc = {.preset = pick(sim, 5),
                             .preload = !pick(sim, 5),
                             .premultiply = !pick(sim, 5),
                             .nodes = pick(sim, 2),
                             .detail = pick(sim, 3)};
    if (sim->rig->desc.gpu.target.families && pick(sim, 2))
        desc.compress = pick(sim, 4);
    if (!pick(sim, 4)) {
        desc.load_radius = between(sim, 0, 20);
        desc.unload_radius = between(sim, 0, 30);
        desc.priority = between(sim, 0, 4);
    }
    *scene = pick(sim, 4)
                 ? berth_scene_open(context, scene_names[pick(sim, COUNT_OF(scene_names))], &desc)
                 : (berth_scene){0};
}

static void place_scene(simulation *sim) {
    // Enough for the world to plant them in a tree.
    berth_transform copies[70];
    size_t count = pick(sim, 4) ? pick(sim, 3) : COUNT_OF(copies);
    for (size_t i = 0; i < count; i++) {
        float scale = between(sim, -2, 2), x = between(sim, -20, 20) * (float)(1 + i * i);
        copies[i] = (berth_transform){{{scale, 0, 0, x}, {0, 1, 0, 0}, {0, 0, scale, 0}}};
    }
    berth_scene_place_copies(sim->rig->context, sim->scenes[pick(sim, HANDLES)], copies, count);
}

static void request_data(simulation *sim) {
    berth_context *context = sim->rig->context;
    berth_request *request = &sim->requests[pick(sim, HANDLES)];
    berth_request_close(context, *request);
    berth_scene scene = sim->scenes[pick(sim, HANDLES)];
    *request =
        (pick(sim, 8) ? berth_request_geometry : berth_request_keys)(context, scene, pick(sim, 6));
}

static void edit_node(simulation *sim) {
    berth_context *context = sim->rig->context;
    berth_scene scene = sim->scenes[pick(sim, HANDLES)];
    uint32_t node = pick(sim, 6), kind = pick(sim, 3);
    float x = between(sim, -60, 60);
    bool undo = !pick(sim, 3);
    if (kind == 0)
        berth_scene_hide_node(context, scene, node, !undo);
    else if (kind == 1)
        berth_scene_move_node(
            context, scene, node,
            undo ? NULL : &(berth_transform){{{2, 0, 0, x}, {0, 1, 0, 0}, {0, 0, 1, 0}}});
    else
        berth_scene_bound_node(context, scene, node,
                               undo ? NULL : &(berth_box){{x}, {x + 1, 1, 1}});
}

// Another variant makes another asset, as a changed file would.
static void reload(simulation *sim) {
    berth_context *context = sim->rig->context;
    uint32_t which = pick(sim, HANDLES), kind = pick(sim, 4);
    if (kind == 0)
        berth_texture_reload(context, sim->textures[which]);
    else if (kind == 1)
        berth_scene_reload(context, sim->scenes[which]);
    else
        berth_scene_set_variants(context, sim->scenes[which], &(berth_variant){.name = "other"},
                                 pick(sim, 2));
}

static void move_camera(simulation *sim) {
    bool jump = !pick(sim, 10);
    for (int axis = 0; axis < 3; axis += 2) {
        sim->view.position[axis] =
            jump ? between(sim, -10, 40) : sim->view.position[axis] + between(sim, -0.3F, 0.6F);
        sim->view.forward[axis] = (jump ? 0 : sim->view.forward[axis]) + between(sim, -0.2F, 0.2F);
    }
    sim->view.height = 300;
    berth_view views[2] = {sim->view, {.position = {5, 3, 40}}};
    sim->view_count = pick(sim, 20) ? 1 : pick(sim, 3);
    berth_set_views(sim->rig->context, views, sim->view_count);
}

static size_t pick_pictures(simulation *sim, berth_picture *pictures, size_t most) {
    size_t count = pick(sim, most + 1);
    for (size_t i = 0; i < count; i++)
        pictures[i] = sim->pictures[pick(sim, PICTURES)];
    for (size_t i = 0; i < count; i++)
        pictures[i].preview = !pick(sim, 2);
    return count;
}

static void change_hints(simulation *sim) {
    berth_picture pictures[8];
    berth_hint_pictures(sim->rig->context, pictures, pick_pictures(sim, pictures, 8));
}

static void change_shown(simulation *sim) {
    sim->shown_count = pick(sim, 2) ? pick_pictures(sim, sim->shown, 3) : 0;
    if (!berth_show_pictures(sim->rig->context, sim->shown, sim->shown_count))
        sim->shown_count = 0;
    sim->shown_slots[0] = sim->shown_slots[1] = sim->shown_slots[2] = 0;
}

// What could be drawn before can be drawn after, unless memory runs out.
static void resize_shown(simulation *sim) {
    berth_context *context = sim->rig->context;
    bool had[COUNT_OF(sim->shown)] = {0};
    for (size_t i = 0; i < sim->shown_count; i++) {
        had[i] = sim->shown_slots[i] && !sim->rig->watched.refuse;
        sim->shown[i].display_width = 1 + pick(sim, 130);
        sim->shown_slots[i] = 0;
    }
    if (!berth_show_pictures(context, sim->shown, sim->shown_count))
        sim->shown_count = 0;
    for (size_t i = 0; i < sim->shown_count; i++) {
        berth_picture_status status = berth_picture_query(context, &sim->shown[i]);
        require(!had[i] || status.slot || status.preview);
    }
}

static void reload_pictures(simulation *sim) {
    berth_reload_pictures(sim->rig->context, sim->pictures[pick(sim, PICTURES)].path);
    sim->shown_slots[0] = sim->shown_slots[1] = sim->shown_slots[2] = 0;
}

static void change_group(simulation *sim) {
    berth_group *group = &sim->groups[pick(sim, 2)];
    berth_group_close(sim->rig->context, *group);
    sim->closed_group = *group;
    berth_picture pictures[4];
    *group = pick(sim, 2)
                 ? berth_group_open(sim->rig->context, pictures, pick_pictures(sim, pictures, 4))
                 : (berth_group){0};
}

static void change_opaque(simulation *sim) {
    berth_context *context = sim->rig->context;
    berth_opaque *opaque = &sim->opaques[pick(sim, HANDLES)];
    if (!pick(sim, 3)) {
        berth_opaque_remove(context, *opaque);
        sim->removed_opaque = *opaque;
        *opaque = berth_opaque_add(context, "opaque", some_budget(sim) / 8, NULL);
    }
    berth_opaque_want(context, *opaque, pick(sim, 8) ? pick(sim, 3) : BERTH_NEED_PINNED,
                      (uint8_t)pick(sim, 256));
}

static void change_texture(simulation *sim) {
    berth_context *context = sim->rig->context;
    berth_texture *texture = &sim->textures[pick(sim, HANDLES)];
    if (!pick(sim, 3)) {
        berth_texture_close(context, *texture);
        sim->closed_texture = *texture;
        *texture = berth_texture_open(context, sim->pictures[pick(sim, PICTURES - 2)].path, NULL);
    }
    berth_texture_want(context, *texture, (float)(pick(sim, 3) * pick(sim, 100)));
}

static void change_budget(simulation *sim) {
    berth_set_budget(sim->rig->context, some_budget(sim));
}

static void change_memory(simulation *sim) {
    if (!pick(sim, 10))
        berth_trim(sim->rig->context);
    else
        rig_sample(sim->rig, 16384, 8192, pick(sim, 5) ? 500 : 2046 + pick(sim, 3));
}

static void change_host(simulation *sim) {
    rig *rig = sim->rig;
    rig->lag = pick(sim, 3);
    rig->destroy_lag = pick(sim, 8) ? pick(sim, 3) : 30;
    rig->random_lag = pick(sim, 2) * 4;
    rig->stalled = !pick(sim, 10);
    rig->fail_one_in = pick(sim, 6) ? 0 : pick(sim, 3) ? 20 : 1;
    rig->failing_call = pick(sim, 4) ? 0 : rig->file_calls + pick(sim, 30);
    rig->reads_fail = !pick(sim, 12);
    sim->reads_failed |= rig->reads_fail;
    rig->tick_ns = pick(sim, 2) * UINT64_C(700000);
    berth_set_slack(rig->context, pick(sim, 3) ? 0 : MIN(berth_spare_bytes(rig->context), 20000));
}

static void lose_device(simulation *sim) {
    rig_lose_device(sim->rig);
    sim->shown_slots[0] = sim->shown_slots[1] = sim->shown_slots[2] = 0;
}

static void remount(simulation *sim) {
    berth_files *files = berth_context_files(sim->rig->context);
    berth_files_unmount(
        files,
        berth_files_mount(files, &(berth_mount_desc){.at = "x", .bytes = "x", .size = 1}, NULL));
    sim->rig->woken = true; // a host that changes mounts this way must update
}

static void use_stale_handles(simulation *sim) {
    berth_context *context = sim->rig->context;
    berth_scene_close(context, sim->closed_scene);
    berth_group_close(context, sim->closed_group);
    berth_opaque_want(context, sim->removed_opaque, BERTH_NEED_PINNED, 0);
    berth_texture_want(context, sim->closed_texture, 100);
    berth_acknowledge(context, UINT64_MAX - pick(sim, 3), false);
    require(berth_scene_query(context, sim->closed_scene).state == BERTH_SCENE_CLOSED);
    require(berth_group_query(context, sim->closed_group).state == BERTH_GROUP_CLOSED);
    require(!berth_opaque_slot(context, sim->removed_opaque));
}

static void check(simulation *sim) {
    rig *rig = sim->rig;
    for (size_t i = 0; i < HANDLES; i++) {
        rig_check_scene(rig, sim->scenes[i]);
        uint32_t slot = berth_texture_query(rig->context, sim->textures[i]).status.slot;
        if (slot)
            rig_drawable(rig, slot);
    }
    for (size_t i = 0; i < sim->shown_count; i++) {
        berth_picture_status status = berth_picture_query(rig->context, &sim->shown[i]);
        require(status.slot || !sim->shown_slots[i]);
        if ((sim->shown_slots[i] = status.slot))
            rig_drawable(rig, status.slot);
        if (status.preview)
            rig_drawable(rig, status.preview);
    }
    berth_stats stats = rig_stats(rig);
    require(stats.warm_bytes <= stats.allowance.resident_bytes);
}

// By what a host can see: a scene is done, and where nothing is short it has all that it wants.
static void require_arrival(simulation *sim, berth_scene scene) {
    berth_scene_status status = berth_scene_query(sim->rig->context, scene);
    berth_draws draws = berth_scene_draws(sim->rig->context, scene);
    if (status.state != BERTH_SCENE_OPEN || !sim->view_count)
        return;
    require(status.progress == 1);
    if (rig_stats(sim->rig).shortfall_bytes || status.failures)
        return;
    require(status.coverage == 1);
    for (size_t i = 0; i < draws.texture_count; i++) {
        const berth_texture_status *texture = &draws.textures[i];
        // One that is asked for at 64 texels may be one that nothing asks for.
        if (texture->slot && rig_drawable(sim->rig, texture->slot)->desc.shape.width > 64)
            require(texture->level <= texture->wanted_level);
    }
}

// Once the input stops, everything must come to an end and stay there: within a bound, and also if
// the host updates only when it is woken.
static void go_quiet(simulation *sim) {
    rig *rig = sim->rig;
    rig->stalled = false;
    rig->reads_fail = false;
    rig->tick_ns = 0;
    // Nothing but a sampler tells an idle host that its last sample has grown old.
    rig->woken |= watch_has_news(&rig->context->watch);
    // With threads, each frame that a command is late takes real time.
    bool prompt = !rig->desc.threads || (rig->lag + rig->destroy_lag + rig->random_lag <= 2 &&
                                         !rig->acks.count && !sim->reads_failed);
    if (pick(sim, 2) && prompt)
        rig_settle_on_wakes(rig);
    rig_settle(rig);
    if (sim->reads_failed) { // long enough for the last of the retries
        rig->failing_call = 0;
        rig->now_ns += UINT64_C(40000000000);
        rig_settle(rig);
    }
    sim->reads_failed = false;
    check(sim);
    berth_stats before = rig_stats(rig);
    require(!before.scratch_bytes && !before.jobs);
    require(before.gpu_bytes - before.slack_bytes == rig->live_bytes);
    require(before.preparation_bytes <= before.allowance.preparation_bytes);
    for (size_t i = 0; i < HANDLES; i++) {
        require(berth_group_query(rig->context, sim->groups[i]).state != BERTH_GROUP_LOADING);
        require(berth_scene_query(rig->context, sim->scenes[i]).state != BERTH_SCENE_OPENING);
        require(berth_request_query(rig->context, sim->requests[i]).state != BERTH_REQUEST_READING);
        require_arrival(sim, sim->scenes[i]);
    }
    for (size_t i = 0; i < sim->shown_count; i++) {
        berth_picture_state state = berth_picture_query(rig->context, &sim->shown[i]).state;
        require(state == BERTH_PICTURE_READY || state == BERTH_PICTURE_FAILED);
    }
    rig_frames(rig, 2);
    require(berth_settled(rig->context) && rig_stats(rig).loads == before.loads);
}

static void close_everything(simulation *sim) {
    berth_context *context = sim->rig->context;
    for (size_t i = 0; i < HANDLES; i++) {
        berth_scene_close(context, sim->scenes[i]);
        berth_group_close(context, sim->groups[i]);
        berth_opaque_remove(context, sim->opaques[i]);
        berth_texture_close(context, sim->textures[i]);
    }
    berth_show_pictures(context, NULL, sim->shown_count = 0);
    berth_set_slack(context, 0);
    berth_trim(context);
    go_quiet(sim);
    berth_stats stats = rig_stats(sim->rig);
    require(!stats.gpu_bytes && !stats.derived_bytes && !stats.padding_bytes &&
            !stats.resident_buffers && !stats.resident_textures && !stats.preparation_bytes &&
            !sim->rig->live_objects);
}

static const struct {
    void (*act)(simulation *sim);
    uint32_t weight;
} actions[] = {
    {move_camera, 100}, {change_hints, 16}, {change_memory, 16},    {open_or_close_scene, 10},
    {change_shown, 6},  {change_opaque, 6}, {use_stale_handles, 4}, {change_host, 6},
    {change_budget, 4}, {change_group, 3},  {place_scene, 4},       {go_quiet, 3},
    {remount, 1},       {lose_device, 1},   {change_texture, 6},    {request_data, 3},
    {edit_node, 12},    {reload, 5},        {resize_shown, 10},     {reload_pictures, 1},
};

// The weights leave some steps without an action.
enum {
    WEIGHT_OF_ALL = 250
};

static berth_desc some_desc(simulation *sim, uint32_t threads) {
    return (berth_desc){
        .gpu_budget = some_budget(sim),
        .threads = threads,
        .upload_per_frame = pick(sim, 2) * UINT64_C(20000),
        .preparation_limit = pick(sim, 4) ? 0 : BERTH_MIB,
        .derived_limit = pick(sim, 6) ? 0 : 64 * BERTH_KIB,
        .memory_rules = {.max_combined = 2 * BERTH_MIB, .granule = 1, .min_combined = 1},
        .gpu = {.staging_bytes = (size_t)8192 << pick(sim, 6),
                .row_alignment = pick(sim, 2) * 64,
                .max_resources = pick(sim, 5) ? 0 : 20,
                .can_copy = pick(sim, 2),
                .whole_uploads = !pick(sim, 5),
                .separate_memory = true,
                .target.single_level = !pick(sim, 8),
                .measure = pick(sim, 2) ? rig_measure : NULL},
    };
}

size_t simulate(simulation_desc desc) {
    unfinished_seed = desc.seed;
    simulation sim = {.rng = {desc.seed}};
    berth_desc context = some_desc(&sim, desc.threads);
    context.gpu.target.families = desc.seed % 3 == 1 ? 0 : BERTH_FAMILY_BC;
    context.gpu.target.partial_blocks = desc.seed % 2;
    rig *rig = sim.rig = rig_new(context);
    rig->rng.state = desc.seed;
    rig->padding = 1024;
    rig->audits_every_acknowledgement = desc.seed % 4 == 0;
    rig->watched.refuse = desc.refused_allocation;
    add_files(&sim);
    berth_error error;
    bool started = rig_start(rig, &error);
    require(started || error.code == BERTH_ERROR_MEMORY);

    for (uint32_t step = 0; started && step < desc.steps; step++) {
        uint32_t ticket = pick(&sim, WEIGHT_OF_ALL);
        for (size_t i = 0; i < COUNT_OF(actions); ticket -= actions[i++].weight) {
            if (ticket < actions[i].weight) {
                actions[i].act(&sim);
                audit_books(rig->context);
                break;
            }
        }
        if (pick(&sim, 8)) {
            rig_frame(rig);
            check(&sim);
        }
    }
    // Half of the runs end in mid-flight.
    if (started && pick(&sim, 2))
        close_everything(&sim);
    size_t allocations = rig->watched.allocations;
    rig_destroy(rig);
    unfinished_seed = 0;
    return allocations;
}

static uint64_t setting(const char *name, uint64_t usual) {
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 10) : usual;
}

void simulate_many(uint32_t threads, uint64_t usual_steps) {
    uint64_t first = setting("BERTH_SEED", 1);
    for (uint64_t run = 0; run < div_up(setting("BERTH_STEPS", usual_steps), STEPS_PER_SEED); run++)
        simulate((simulation_desc){first + run, STEPS_PER_SEED, threads});
}
