#include "cook/fixtures.h"

#include "asset/variants.h"
#include "cook/drain_cooked.h"

bool cooked_file_write(void *user, uint64_t offset, const void *bytes, size_t size) {
    cooked_file *file = user;
    file->size = MAX(file->size, (size_t)offset + size);
    if (file->size > file->capacity)
        require(file->bytes = realloc(file->bytes, file->capacity = 2 * file->size));
    memcpy(file->bytes + offset, bytes, size);
    return true;
}

berth_cooking *open_cooking(const char *path, berth_cook_desc desc) {
    static berth_files *files;
    berth_error error;
    if (!files)
        files = berth_files_create(&(berth_files_desc){.unconfined = true}, NULL);
    berth_cooking *cooking = berth_cook_open(files, path, &desc, &error);
    require_ok(cooking, error);
    return cooking;
}

cooked_file cook_to_memory(berth_cooking *cooking, uint32_t threads) {
    cooked_file file = {0};
    berth_error error;
    berth_cook_output output = {cooked_file_write, .user = &file, .threads = threads};
    require_ok(berth_cook_write(cooking, &output, &error) == BERTH_COOK_WRITTEN, error);
    berth_cook_close(cooking);
    return file;
}

const char *cook_to_file(berth_cooking *cooking) {
    static unsigned count;
    char name[32];
    snprintf(name, sizeof name, "cooked%u", count++);
    cooked_file file = cook_to_memory(cooking, 2);
    const char *path = scratch_write(name, file.bytes, file.size);
    free(file.bytes);
    return path;
}

const char *cook_path(const char *path, berth_cook_desc desc) {
    return cook_to_file(open_cooking(path, desc));
}

glb *varied_glb(uint32_t grid_side, uint32_t texture_side) {
    glb *file = glb_create();
    for (uint32_t i = 0; i < 4; i++)
        glb_material(file, glb_texture(file, texture_side, texture_side, i + 1));
    glb_root(file, glb_add(file, "nodes", "{\"mesh\":%u}", glb_grid(file, grid_side, 3)));
    uint32_t corners =
        glb_accessor(file, (float[]){0, 0, 0, 1, 0, 0, 0, 1, 0}, 36, 5126, 3, "VEC3");
    uint32_t varied =
        glb_add(file, "meshes",
                "{\"primitives\":[{\"attributes\":{\"POSITION\":%u,\"_HEAT\":%u},"
                "\"material\":1,\"extensions\":{\"KHR_materials_variants\":{\"mappings\":["
                "{\"material\":0,\"variants\":[0]},{\"material\":2,\"variants\":[1]}]}}}]}",
                corners, corners);
    glb_root(file, glb_add(file, "nodes", "{\"mesh\":%u}", varied));
    glb_member(file, "\"extensions\":{\"KHR_materials_variants\":"
                     "{\"variants\":[{\"name\":\"red\"},{\"name\":\"blue\"}]}}");
    return file;
}

// ---- Comparing

#define SAME(field) assert_memory_equal(&a->field, &b->field, sizeof a->field)
#define SAME_TEXT(field) \
    require(a->field && b->field ? strcmp(a->field, b->field) == 0 : a->field == b->field)
#define SAME_LIST(field, count) \
    require((count) == 0 || memcmp(a->field, b->field, (count) * sizeof *a->field) == 0)
// The fields from one to another, which have no padding between them.
#define SAME_FIELDS(first, last)         \
    require(memcmp(&a->first, &b->first, \
                   (size_t)((const char *)(&a->last + 1) - (const char *)&a->first)) == 0)

static void same_material(const berth_material *a, const berth_material *b) {
    SAME_TEXT(name);
    SAME_TEXT(extras);
    SAME_FIELDS(base_color, unlit);
    SAME_FIELDS(factors->anisotropy, factors->specular_glossiness.used);
    SAME_FIELDS(factors->specular_glossiness.diffuse, factors->specular_glossiness.glossiness);
    SAME(binding_count);
    for (uint32_t i = 0; i < a->binding_count; i++) {
        SAME(bindings[i].role);
        SAME_TEXT(bindings[i].name);
        SAME_FIELDS(bindings[i].texture, bindings[i].nearest);
        SAME_FIELDS(bindings[i].min_filter, bindings[i].strength);
    }
}

static void same_meshes(const asset *source, const asset *cooked, uint32_t number) {
    const asset_mesh *a = &source->meshes.items[number], *b = &cooked->meshes.items[number];
    SAME_TEXT(name);
    SAME(bounds);
    SAME(material);
    SAME(topology);
    SAME(attribute_count);
    for (uint32_t i = 0; i < a->attribute_count; i++) {
        const asset_attribute *x = &source->attributes.items[a->first_attribute + i];
        const asset_attribute *y = &cooked->attributes.items[b->first_attribute + i];
        const asset_array *from = asset_mesh_array(source, a, i),
                          *to = asset_mesh_array(cooked, b, i);
        require(x->semantic == y->semantic && x->set == y->set &&
                x->morph_target == y->morph_target);
        require(from->buffer == to->buffer && from->components == to->components &&
                from->normalized == to->normalized);
        require(a->decoded_whole ||
                (from->offset == to->offset && from->component == to->component));
    }
}

static void same_buffers(const asset *source, const asset *cooked) {
    assert_int_equal(source->buffers.count, cooked->buffers.count);
    for (uint32_t i = 0; i < source->buffers.count; i++) {
        buffer_facts facts[2];
        berth_error error;
        uint8_t *a = drain_buffer(source, i, 1 << 20, &facts[0], &error);
        uint8_t *b = drain_buffer(cooked, i, 1 << 16, &facts[1], &error);
        require_ok(a && b, error);
        assert_int_equal(facts[0].bytes, cooked->buffers.items[i].bytes);
        require(memcmp(a, b, (size_t)facts[0].bytes) == 0);
        free(a);
        free(b);
    }
}

static void same_textures(const asset *source, const asset *cooked) {
    assert_int_equal(source->textures.count, cooked->textures.count);
    assert_int_equal(variants_texture_count(source), variants_texture_count(cooked));
    for (uint32_t i = 0; i < variants_texture_count(source); i++) {
        const asset_texture *a = variants_texture(source, i), *b = variants_texture(cooked, i);
        SAME_FIELDS(usage, alpha_cutoff);
        uint64_t sums[2];
        berth_error error;
        bool there = source->images.items[a->image].source;
        require(there == (cooked->images.items[b->image].source != NULL));
        require_ok(!there || (drain_texture(source, a, &sums[0], &error) &&
                              drain_texture(cooked, b, &sums[1], &error)),
                   error);
        require(!there || sums[0] == sums[1]);
    }
}

static void same_keys(const berth_keys *a, const berth_keys *b) {
    require(a && b);
    SAME(channel_count);
    for (uint32_t i = 0; i < a->channel_count; i++) {
        const berth_channel *channel = &a->channels[i];
        SAME_FIELDS(channels[i].node, channels[i].property);
        SAME_TEXT(channels[i].pointer);
        SAME_FIELDS(channels[i].interpolation, channels[i].components);
        SAME_LIST(channels[i].times, channel->key_count);
        SAME_LIST(channels[i].values,
                  (size_t)channel->key_count * channel->components *
                      (channel->interpolation == BERTH_INTERPOLATION_CUBIC ? 3 : 1));
    }
    berth_keys_free((berth_keys *)a);
    berth_keys_free((berth_keys *)b);
}

static void same_content(const berth_content *a, const berth_content *b) {
    SAME_FIELDS(node_count, light_count);
    SAME_TEXT(extras);
    SAME(variant_count);
    SAME_LIST(placements, a->placement_count);
    for (uint32_t i = 0; i < a->variant_count; i++)
        SAME_TEXT(variants[i]);
    for (uint32_t i = 0; i < a->node_count; i++) {
        SAME_TEXT(nodes[i].name);
        SAME_TEXT(nodes[i].extras);
        SAME_FIELDS(nodes[i].parent, nodes[i].weight_count);
        SAME_LIST(nodes[i].weights, a->nodes[i].weight_count);
    }
    for (uint32_t i = 0; i < a->mesh_count; i++) {
        SAME_TEXT(meshes[i].name);
        SAME_TEXT(meshes[i].extras);
        SAME(meshes[i].target_count);
        SAME_LIST(meshes[i].weights, a->meshes[i].target_count);
        for (uint32_t t = 0; t < a->meshes[i].target_count; t++)
            SAME_TEXT(meshes[i].target_names[t]);
    }
    for (uint32_t i = 0; i < a->skin_count; i++) {
        SAME_TEXT(skins[i].name);
        SAME_TEXT(skins[i].extras);
        SAME(skins[i].joint_count);
        SAME_LIST(skins[i].joints, a->skins[i].joint_count);
        SAME_LIST(skins[i].inverse_binds, a->skins[i].joint_count);
    }
    for (uint32_t i = 0; i < a->camera_count; i++) {
        SAME_TEXT(cameras[i].name);
        SAME_TEXT(cameras[i].extras);
        SAME(cameras[i].orthographic);
        SAME_FIELDS(cameras[i].forward, cameras[i].far_distance);
    }
    for (uint32_t i = 0; i < a->light_count; i++) {
        SAME_TEXT(lights[i].name);
        SAME_TEXT(lights[i].extras);
        SAME_FIELDS(lights[i].kind, lights[i].outer_angle);
    }
    for (uint32_t i = 0; i < a->clip_count; i++) {
        SAME_TEXT(clips[i].name);
        SAME_TEXT(clips[i].extras);
        SAME(clips[i].seconds);
        same_keys(berth_read_keys(a, i, NULL), berth_read_keys(b, i, NULL));
    }
}

void assert_same_asset(const asset *a, const asset *b) {
    SAME(counts);
    SAME(meshes.count);
    SAME(materials.count);
    SAME(placements.count);
    SAME_LIST(placements.items, a->placements.count);
    for (size_t i = 0; i < a->custom_names.count; i++)
        SAME_TEXT(custom_names.items[i]);
    for (uint32_t i = 0; i < a->meshes.count; i++)
        same_meshes(a, b, i);
    require(!a->variants == !b->variants && !a->content == !b->content);
    for (size_t i = 0; i < a->materials.count; i++) {
        same_material(&a->materials.items[i], &b->materials.items[i]);
        if (a->variants)
            same_material(&a->variants->materials.items[i], &b->variants->materials.items[i]);
    }
    if (a->variants) {
        SAME(variants->chosen);
        SAME(variants->mappings.count);
        SAME_LIST(variants->mappings.items, a->variants->mappings.count);
    }
    same_buffers(a, b);
    if (a->content)
        same_content(&a->content->view, &b->content->view);
    else
        same_textures(a, b);
}

void assert_same_files(const char *source, const char *cooked, asset_options options) {
    berth_files *files = berth_files_create(&(berth_files_desc){.unconfined = true}, NULL);
    options.depth = ASSET_PLACED;
    for (int nodes = 0; nodes < 2; nodes++) {
        options.nodes = nodes;
        asset *assets[2];
        for (int i = 0; i < 2; i++) {
            berth_error error;
            struct source *file = files_find(files, i ? cooked : source, &error);
            require_ok(file && (assets[i] = import_asset(files, file, &options, &error)), error);
            source_release(file);
        }
        assert_same_asset(assets[0], assets[1]);
        asset_close(assets[0]);
        asset_close(assets[1]);
    }
    berth_files_destroy(files);
}
