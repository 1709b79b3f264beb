// An FBX's morph targets, tangents and properties.
#include "assimp/fixtures.h"
#include "gltf/fixtures.h"

static const float *find_array(const asset *asset, const uint8_t *bytes, berth_semantic semantic,
                               uint16_t target) {
    for (size_t a = 0; a < asset->attributes.count; a++) {
        const asset_attribute *use = &asset->attributes.items[a];
        if (use->semantic == semantic && use->morph_target == target)
            return (const float *)(bytes + asset->arrays.items[use->array].offset);
    }
    fail_msg("there is no such array");
}

static void targets_are_differences_of_welded_vertices(void **state) {
    (void)state;
    const char *path = scratch_write("a.fbx", rigged_fbx, sizeof rigged_fbx - 1);
    assert_true(has_warning(asset_of(open_path(path, NULL)), "only for a scene with nodes"));
    const asset *asset = asset_of(open_path(path, &(asset_options){.nodes = true}));
    const berth_mesh *mesh = asset->content->view.meshes;
    require(mesh->target_count == 2 && asset->warnings.count == 0);
    assert_non_null(strstr(mesh->target_names[0], "Smile"));
    assert_true(mesh->weights[0] == 0 && mesh->bounds.max[2] == 5);
    assert_int_equal(asset->arrays.items[0].count, 4);

    berth_error error;
    uint8_t *bytes = drain_buffer(asset, 0, 4096, &(buffer_facts){0}, &error);
    require_ok(bytes, error);
    const float *positions = find_array(asset, bytes, BERTH_SEMANTIC_POSITION, 0);
    const float *steps = find_array(asset, bytes, BERTH_SEMANTIC_POSITION, 1);
    const float *tangents = find_array(asset, bytes, BERTH_SEMANTIC_TANGENT, 0);
    for (size_t v = 0; v < 4; v++) {
        assert_true(steps[3 * v + 2] == 5 * positions[3 * v] * positions[3 * v + 1]);
        assert_true(steps[3 * v] == 0 && tangents[4 * v] == 1 && tangents[4 * v + 3] == 1);
    }
    free(bytes);
}

static void weights_are_keyed_together_and_properties_are_extras(void **state) {
    (void)state;
    const char *path = scratch_write("a.fbx", rigged_fbx, sizeof rigged_fbx - 1);
    const asset *asset = asset_of(open_path(path, &(asset_options){.nodes = true}));
    const berth_content *content = &asset->content->view;
    uint32_t face = berth_find_node(content, "Face");
    assert_string_equal(content->nodes[face].extras,
                        "{\"health\":3,\"mass\":0.1,\"path\":\"a\\\\b\"}");
    assert_null(content->nodes[0].extras);

    berth_error error;
    berth_keys *keys = berth_read_keys(content, berth_find_clip(content, "Greet"), &error);
    require_ok(keys, error);
    const berth_channel *channel = &keys->channels[keys->channel_count - 1];
    require(channel->node == face && channel->property == BERTH_PROPERTY_WEIGHTS);
    require(channel->key_count == 3 && channel->components == 2);
    assert_memory_equal(channel->times, ((float[]){0, 1, 4}), 12);
    assert_memory_equal(channel->values, ((float[]){0, 0.5F, 0.25F, 0.5F, 1, 0.5F}), 24);
    assert_true(content->clips[0].seconds == 4);
    assert_int_equal(content->skins[content->nodes[face].skin].joints[0],
                     berth_find_node(content, "Jaw"));
    berth_keys_free(keys);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(targets_are_differences_of_welded_vertices),
        cmocka_unit_test(weights_are_keyed_together_and_properties_are_extras)};
    return cmocka_run_group_tests(tests, NULL, close_opened);
}
