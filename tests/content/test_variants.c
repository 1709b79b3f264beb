// Switching a glTF's variant.
#include "base/arith.h"
#include "context/viewing.h"
#include "support/glb.h"

#include <string.h>

enum {
    MESHES = 4
};

static const char *const names[] = {"oak", "steel", "cloth", "torn", NULL};

// Material m has a texture whose side is 32 + 4 * m, but for the last, whose file is not there.
// Mesh 3 has no variants, and mesh 2 no material by default.
static const char *write_chair(bool torn) {
    static const char *const mappings[] = {
        "{\"material\":1,\"variants\":[0]},{\"material\":2,\"variants\":[1,2]}",
        "{\"material\":3,\"variants\":[2]},{\"material\":5,\"variants\":[3]}",
        "{\"material\":0,\"variants\":[1]}", ""};
    static const char *const defaults[] = {"\"material\":0,", "\"material\":0,", "",
                                           "\"material\":4,"};
    glb *glb = glb_create();
    for (uint32_t m = 0; m < 6; m++)
        glb_material(glb, m == 5 && torn ? glb_texture_file(glb, "lost.png")
                                         : glb_texture(glb, 32 + 4 * m, 32, m + 1));
    for (uint32_t i = 0; i < MESHES; i++) {
        uint32_t positions =
            glb_accessor(glb, (float[]){0, 0, 0, 1, 0, 0, 0, 1, 0}, 36, 5126, 3, "VEC3");
        glb_add(glb, "meshes",
                "{\"primitives\":[{\"attributes\":{\"POSITION\":%u},%s\"extensions\":{"
                "\"KHR_materials_variants\":{\"mappings\":[%s]}}}]}",
                positions, defaults[i], mappings[i]);
        glb_root(glb, glb_add(glb, "nodes", "{\"mesh\":%u}", i));
    }
    glb_member(glb, "\"extensions\":{\"KHR_materials_variants\":{\"variants\":[{\"name\":\"oak\"},"
                    "{\"name\":\"steel\"},{\"name\":\"cloth\"},{\"name\":\"torn\"}]}}");
    return glb_write(glb, "chair.glb");
}

static rig *rig_on_disk(void) {
    rig *rig = rig_create((berth_desc){.gpu_budget = 8 * MIB});
    berth_error error;
    require_ok(berth_mount(rig->context, scratch_folder(), &error), error);
    look(rig, view_from(0, 2, -1));
    return rig;
}

static berth_scene open_chair(rig *rig, berth_scene_desc desc, const char *variant) {
    desc.variants = &(berth_variant){.name = variant};
    desc.variant_count = variant != NULL;
    berth_scene scene = berth_scene_open(rig->context, "chair.glb", &desc);
    settle(rig, scene);
    return scene;
}

// Of the texture that a mesh is drawn with, which must be there; 0 if it has none.
static uint32_t side_on(rig *rig, berth_scene scene, uint32_t mesh) {
    const berth_material *material = find_draw(rig, scene, mesh)->material;
    if (!material->binding_count)
        return 0;
    return rig_drawable(rig, texture(rig, scene, material->bindings[0].texture).slot)
        ->desc.shape.width;
}

static berth_scene_status switch_to(rig *rig, berth_scene scene, const char *variant) {
    require(berth_scene_set_variants(rig->context, scene, &(berth_variant){.name = variant},
                                     variant != NULL));
    for (int frames = 0; berth_scene_query(rig->context, scene).reloading; frames++) {
        rig_frame(rig);
        rig_check_scene(rig, scene);
        for (uint32_t mesh = 0; mesh < MESHES; mesh++)
            side_on(rig, scene, mesh);
        require(frames < 100);
    }
    return settle(rig, scene);
}

static void require_as_if_opened(rig *ours, berth_scene scene, berth_scene_desc desc,
                                 const char *variant) {
    rig *theirs = rig_on_disk();
    berth_scene fresh = open_chair(theirs, desc, variant);
    berth_scene_status got = settle(ours, scene), wanted = settle(theirs, fresh);
    require(got.textures == wanted.textures && got.resident_textures == wanted.resident_textures);
    require(got.profile->texture_bytes == wanted.profile->texture_bytes && got.progress == 1);
    for (uint32_t mesh = 0; mesh < MESHES; mesh++) {
        assert_int_equal(side_on(ours, scene, mesh), side_on(theirs, fresh, mesh));
        const berth_material *listed = got.content->meshes[mesh].material;
        require(listed ? listed == find_draw(ours, scene, mesh)->material
                       : !wanted.content->meshes[mesh].material);
    }
    rig_destroy(theirs);
}

static void a_switch_gives_what_opening_would_and_keeps_the_geometry(void **state) {
    (void)state;
    write_chair(false);
    rng rng = {2};
    for (int streams = 0; streams < 2; streams++) {
        berth_scene_desc desc = streams ? streamed : preloaded;
        desc.nodes = true;
        rig *rig = rig_on_disk();
        rig->lag = 2;
        berth_scene scene = open_chair(rig, desc, "oak"), other = open_chair(rig, desc, "oak");
        const berth_content *content = settle(rig, scene).content;
        require(content->variant_count == 4 && strcmp(content->variants[2], "cloth") == 0);
        uint32_t slot = find_draw(rig, scene, 0)->attributes[0].slot;
        berth_transform moved = moved_to(0.25F, 0);
        for (int turn = 0; turn < 16; turn++) {
            if (turn == 8)
                require(berth_scene_move_node(rig->context, scene, 1, &moved));
            const char *variant = names[rng_below(&rng, COUNT_OF(names))];
            berth_scene_status status = switch_to(rig, scene, variant);
            require(!status.reload_error && status.content->nodes == content->nodes);
            require(find_draw(rig, scene, 0)->attributes[0].slot == slot);
            require(find_draw(rig, scene, 1)->placements[0].m[0][3] == (turn < 8 ? 0 : 0.25F));
            require_as_if_opened(rig, scene, desc, variant);
            require(side_on(rig, other, 0) == 36);
        }
        rig_destroy(rig);
    }
}

static void what_nobody_wears_is_not_wanted(void **state) {
    (void)state;
    write_chair(false);
    rig *rig = rig_on_disk(), *fresh = rig_on_disk();
    berth_scene scene = open_chair(rig, preloaded, NULL);
    assert_int_equal(rig->live_bytes, MESHES * 36 + chain_bytes(32, 32) + chain_bytes(48, 32));
    switch_to(rig, scene, "cloth");
    open_chair(fresh, preloaded, "cloth");
    assert_int_equal(rig_stats(rig).wanted_bytes, rig_stats(fresh).wanted_bytes);

    uint32_t reloads = settle(rig, scene).reloads;
    berth_scene_reload(rig->context, scene);
    assert_int_equal(settle(rig, scene).reloads, reloads);
    write_chair(true);
    berth_scene_reload(rig->context, scene);
    require(settle(rig, scene).reload_error && side_on(rig, scene, 1) == 44);
    rig_destroy(rig);
    rig_destroy(fresh);
}

static void a_variant_that_cannot_be_had_says_why(void **state) {
    (void)state;
    write_chair(true);
    rig *rig = rig_on_disk();
    berth_scene scene = open_chair(rig, preloaded, "cloth");
    assert_null(settle(rig, scene).error);
    berth_scene_status status = switch_to(rig, scene, "torn");
    assert_error(status.reload_error, BERTH_ERROR_NOT_FOUND, "lost.png");
    require(!status.error && side_on(rig, scene, 1) == 44);
    require(!switch_to(rig, scene, "steel").reload_error && side_on(rig, scene, 0) == 40);

    status = switch_to(rig, scene, "velvet");
    require(side_on(rig, scene, 0) == 32 &&
            strstr(status.profile->warnings[0], "no variant 'velvet'"));
    rig_destroy(rig);
}

static void a_switch_without_memory_leaves_one_variant_or_the_other(void **state) {
    (void)state;
    write_chair(false);
    for (size_t refused = 1, made = 1; refused <= made; refused++) {
        rig *rig = rig_on_disk();
        berth_scene scene =
            open_chair(rig, (berth_scene_desc){.preload = true, .nodes = true}, NULL);
        berth_scene_hide_node(rig->context, scene, 3, true);
        size_t before = rig->watched.allocations;
        rig->watched.refuse = before + refused;
        bool began =
            berth_scene_set_variants(rig->context, scene, &(berth_variant){.name = "oak"}, 1);
        bool switched = !settle(rig, scene).reload_error && began;
        assert_int_equal(side_on(rig, scene, 0), switched ? 36 : 32);
        assert_int_equal(find_draw(rig, scene, 3)->placement_count, 0);
        made = MAX(made, rig->watched.allocations - before);
        rig_destroy(rig);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_switch_gives_what_opening_would_and_keeps_the_geometry),
        cmocka_unit_test(what_nobody_wears_is_not_wanted),
        cmocka_unit_test(a_variant_that_cannot_be_had_says_why),
        cmocka_unit_test(a_switch_without_memory_leaves_one_variant_or_the_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
