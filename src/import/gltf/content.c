// From the document to the asset's nodes, morph targets, skins, cameras and lights.
#include "asset/content.h"
#include "asset/elements.h"
#include "base/arith.h"
#include "base/space.h"
#include "import/gltf/data.h"
#include "import/number.h"

#include <string.h>

// A reference to something that is not there is dropped.
static bool keep_reference(gltf *document, uint32_t node, const char *kind, uint32_t given,
                           size_t count, uint32_t *kept) {
    *kept = given < count ? given : ASSET_NONE;
    return *kept == given || asset_warn(document->asset, BERTH_ACCURACY_EXACT,
                                        "node %u has %s %u, which is not there", node, kind, given);
}

// Padded with zeros to `count`. NULL if memory ran out.
static const float *keep_weights(gltf *document, gltf_range given, uint32_t count) {
    float *weights = arena_alloc(&document->asset->arena, count * sizeof(float));
    for (uint32_t i = 0; weights && i < MIN(given.count, count); i++)
        weights[i] = document->weights.items[given.first + i];
    return weights;
}

static bool add_details(gltf *document, uint32_t index, const gltf_details *details,
                        berth_node *node) {
    node->extras = details->extras;
    node->weight_count = details->weights.count;
    if (node->weight_count)
        node->weights = keep_weights(document, details->weights, node->weight_count);
    return (node->weights || !node->weight_count) &&
           keep_reference(document, index, "camera", details->camera, document->cameras.count,
                          &node->camera) &&
           keep_reference(document, index, "light", details->light, document->lights.count,
                          &node->light);
}

static void round_numbers(float *rounded, const double *precise, size_t count) {
    for (size_t i = 0; i < count; i++)
        rounded[i] = number_to_float(precise[i]);
}

bool gltf_add_node(gltf *document, uint32_t index, uint32_t parent, const affine *local,
                   const affine *world, berth_error *error) {
    const gltf_node *given = &document->nodes.items[index];
    berth_transform to_parent = affine_round(local), to_scene = affine_round(world);
    berth_node node = content_node(given->name, parent, &to_parent, &to_scene);
    if (given->pose && !given->pose->has_matrix) {
        round_numbers(node.rotation, given->pose->rotation, 4);
        round_numbers(node.scale, given->pose->scale, 3);
    }
    return keep_reference(document, index, "skin", given->skin, document->skins.count,
                          &node.skin) &&
           (!given->details ||
            add_details(document, index, &document->details.items[given->details - 1], &node)) &&
           content_add_node(document->asset, &node, error) != ASSET_NONE;
}

// All primitives of a mesh are meant to have the same targets. They get as many as any has.
static bool add_targets(gltf *document, const gltf_mesh *given, gltf_mesh_details details) {
    asset *asset = document->asset;
    berth_mesh mesh = {.extras = details.extras};
    for (uint32_t p = 0; p < given->primitives.count; p++)
        mesh.target_count =
            MAX(mesh.target_count, document->primitives.items[given->primitives.first + p].targets);
    if (mesh.target_count) {
        const char **names = arena_alloc(&asset->arena, mesh.target_count * sizeof *names);
        mesh.weights = keep_weights(document, details.weights, mesh.target_count);
        mesh.target_names = names;
        if (!names || !mesh.weights)
            return false;
        for (uint32_t i = 0; i < mesh.target_count; i++)
            names[i] =
                i < details.names.count ? document->names.items[details.names.first + i] : "";
    }
    for (uint32_t i = 0; i < given->added.count; i++)
        if (!array_push(asset->host, &asset->content->meshes, mesh))
            return false;
    return true;
}

static void store_bind(void *binds, const asset_array *array, const void *element, uint32_t at) {
    for (uint32_t row = 0; row < 3; row++)
        for (uint32_t column = 0; column < 4; column++)
            ((berth_transform *)binds)[at].m[row][column] =
                number_to_float(elements_value(array, element, column * 4 + row));
}

static bool add_skin(gltf *document, uint32_t index, berth_error *error) {
    asset *asset = document->asset;
    const gltf_skin *given = &document->skins.items[index];
    uint32_t count = given->joints.count;
    uint32_t *joints = arena_alloc(&asset->arena, count * sizeof *joints);
    berth_transform *binds = arena_alloc(&asset->arena, (uint64_t)count * sizeof *binds);
    if (!joints || !binds ||
        !array_push(asset->host, &asset->content->skins,
                    (berth_skin){OR_DEFAULT(given->name, ""), count, joints, binds, given->extras}))
        return fail_memory(error);
    for (uint32_t i = 0; i < count; i++) {
        joints[i] = document->numbers.items[given->joints.first + i];
        binds[i] = TRANSFORM_IDENTITY;
        if (joints[i] >= document->nodes.count)
            return fail(error, BERTH_ERROR_CORRUPT,
                        "joint %u of skin %u is node %u, which is not there", i, index, joints[i]);
    }
    return gltf_read_elements(document, given->inverse_binds, 16, count,
                              &(gltf_visitor){store_bind, binds, .counted = true}, error);
}

bool gltf_add_content(gltf *document, berth_error *error) {
    const berth_host *host = document->host;
    asset_content *content = document->asset->content;
    bool added = true;
    for (size_t i = 0, next = 0; added && i < document->meshes.count; i++) {
        bool stated =
            next < document->mesh_details.count && document->mesh_details.items[next].mesh == i;
        added = add_targets(document, &document->meshes.items[i],
                            stated ? document->mesh_details.items[next++] : (gltf_mesh_details){0});
    }
    for (size_t i = 0; added && i < document->cameras.count; i++) {
        document->cameras.items[i].forward[2] = -1;
        added = array_push(host, &content->cameras, document->cameras.items[i]);
    }
    for (size_t i = 0; added && i < document->lights.count; i++) {
        gltf_light *light = &document->lights.items[i];
        light->values.kind = light->kind;
        light->values.forward[2] = -1;
        added = array_push(host, &content->lights, light->values);
    }
    for (uint32_t i = 0; added && i < document->skins.count; i++)
        added = add_skin(document, i, error);
    return added && gltf_add_clips(document, error);
}
