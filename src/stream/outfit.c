#include "stream/outfit.h"

#include "asset/variants.h"

#define TABLE(outfit, table, count) \
    (((table) = arena_alloc(&(outfit)->arena, (uint64_t)(count) * sizeof *(table))) != NULL)

// Marks the materials that only other variants use.
static void choose_materials(outfit *outfit, const asset *asset, uint32_t variant, bool *hidden) {
    for (size_t mesh = 0; mesh < asset->meshes.count; mesh++)
        outfit->material_of[mesh] = asset->meshes.items[mesh].material;
    for (size_t i = 0; i < asset->variants->mappings.count; i++) {
        variant_mapping mapping = asset->variants->mappings.items[i];
        if (mapping.variant == variant || mapping.variant == ASSET_NONE)
            outfit->material_of[mapping.mesh] = mapping.material;
        if (mapping.material != ASSET_NONE)
            hidden[mapping.material] = true;
    }
    for (size_t mesh = 0; mesh < asset->meshes.count; mesh++)
        if (outfit->material_of[mesh] != ASSET_NONE)
            hidden[outfit->material_of[mesh]] = false;
}

static bool renumber_bindings(outfit *outfit, berth_material *material) {
    berth_binding *bindings;
    if (!TABLE(outfit, bindings, material->binding_count))
        return false;
    for (uint32_t i = 0; i < material->binding_count; i++) {
        bindings[i] = material->bindings[i];
        uint32_t *number = &outfit->numbers[bindings[i].texture];
        if (!*number) {
            outfit->textures[outfit->texture_count++] = bindings[i].texture;
            *number = outfit->texture_count;
        }
        bindings[i].texture = *number - 1;
    }
    material->bindings = bindings;
    return true;
}

static bool make_profile(outfit *outfit, const model *model) {
    asset_texture *textures;
    if (!TABLE(outfit, textures, outfit->texture_count))
        return false;
    for (uint32_t i = 0; i < outfit->texture_count; i++)
        textures[i] = *variants_texture(model->asset, outfit->textures[i]);
    asset varied = *model->asset;
    varied.textures.items = textures;
    varied.textures.count = outfit->texture_count;
    outfit->profile = model_profile(model, &varied, &(berth_error){0});
    return outfit->profile != NULL;
}

static bool make_content(outfit *outfit, const asset *asset, const berth_material *materials) {
    berth_mesh *meshes;
    if (!TABLE(outfit, meshes, asset->meshes.count))
        return false;
    for (size_t mesh = 0; mesh < asset->meshes.count; mesh++) {
        meshes[mesh] = asset->content->meshes.items[mesh];
        meshes[mesh].material =
            outfit->material_of[mesh] == ASSET_NONE ? NULL : outfit->materials[mesh];
    }
    outfit->content = *asset->content;
    outfit->content.view.meshes = meshes;
    outfit->content.view.materials = materials;
    return true;
}

static bool fill_in(outfit *outfit, const model *model, uint32_t variant) {
    const asset *asset = model->asset;
    berth_material *materials;
    bool *hidden;
    outfit->materials = arena_alloc(&outfit->arena, (uint64_t)model->mesh_count * sizeof(void *));
    if (!outfit->materials || !TABLE(outfit, outfit->material_of, model->mesh_count) ||
        !TABLE(outfit, outfit->textures, model->texture_count) ||
        !TABLE(outfit, outfit->numbers, model->texture_count) ||
        !TABLE(outfit, materials, asset->materials.count) ||
        !TABLE(outfit, hidden, asset->materials.count))
        return false;
    choose_materials(outfit, asset, variant, hidden);
    for (size_t i = 0; i < asset->materials.count; i++) {
        materials[i] = asset->variants->materials.items[i];
        materials[i].binding_count *= !hidden[i];
        if (!renumber_bindings(outfit, &materials[i]))
            return false;
    }
    for (uint32_t mesh = 0; mesh < model->mesh_count; mesh++) {
        uint32_t material = outfit->material_of[mesh];
        outfit->materials[mesh] =
            material == ASSET_NONE ? &model->default_material : &materials[material];
    }
    outfit->draws.materials = outfit->materials;
    return TABLE(outfit, outfit->statuses, outfit->texture_count) && make_profile(outfit, model) &&
           (!asset->content || make_content(outfit, asset, materials)) &&
           own_draws_init(&outfit->draws, model);
}

outfit *outfit_create(const model *model, uint32_t variant) {
    outfit *made;
    if (!mem_table(model->asset->host, made, 1))
        return NULL;
    made->arena.host = model->asset->host;
    made->changes_seen = UINT64_MAX;
    if (fill_in(made, model, variant))
        return made;
    outfit_free(made);
    return NULL;
}

void outfit_free(outfit *outfit) {
    if (!outfit)
        return;
    const berth_host *host = outfit->arena.host;
    own_draws_free(&outfit->draws, host);
    berth_profile_free(outfit->profile);
    arena_free(&outfit->arena);
    mem_free(host, outfit);
}
