#include "asset/content.h"

#include "asset/variants.h"
#include "base/arith.h"
#include "base/space.h"

#include <string.h>

bool content_create(asset *asset, berth_error *error) {
    if (!mem_table(asset->host, asset->content, 1))
        return fail_memory(error);
    asset->content->asset = asset;
    return true;
}

void content_free(asset *asset) {
    asset_content *content = asset->content;
    if (!content)
        return;
    const void *blocks[] = {content->nodes.items,
                            content->placements.items,
                            content->meshes.items,
                            content->skins.items,
                            content->cameras.items,
                            content->lights.items,
                            content->clips.items,
                            content->first_channels.items,
                            content->channels.items,
                            content->by_name,
                            content};
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        mem_free(asset->host, blocks[i]);
}

berth_node content_node(const char *name, uint32_t parent, const berth_transform *local,
                        const berth_transform *world) {
    berth_node node = {.name = OR_DEFAULT(name, ""),
                       .parent = parent,
                       .first_child = ASSET_NONE,
                       .next_sibling = ASSET_NONE,
                       .local = *local,
                       .world = *world,
                       .skin = ASSET_NONE,
                       .camera = ASSET_NONE,
                       .light = ASSET_NONE};
    transform_split(local, node.translation, node.rotation, node.scale);
    return node;
}

uint32_t content_add_node(asset *asset, const berth_node *node, berth_error *error) {
    asset_content *content = asset->content;
    uint32_t limit = asset->host->limits.objects;
    bool added = may_go_on(asset->options.cancel, error) &&
                 (content->nodes.count < limit ||
                  fail(error, BERTH_ERROR_LIMIT, "more than %u nodes", limit)) &&
                 (array_push(asset->host, &content->nodes, *node) || fail_memory(error));
    return added ? (uint32_t)content->nodes.count - 1 : ASSET_NONE;
}

bool content_place(asset *asset, berth_placement placement, berth_error *error) {
    asset_content *content = asset->content;
    if (placement.node == ASSET_NONE) {
        berth_node own = content_node(asset->meshes.items[placement.mesh].name, ASSET_NONE,
                                      &placement.transform, &placement.transform);
        placement.node = content_add_node(asset, &own, error);
        if (placement.node == ASSET_NONE)
            return false;
    }
    berth_node *node = &content->nodes.items[placement.node];
    if (!node->placement_count++)
        node->first_placement = (uint32_t)content->placements.count;
    return array_push(asset->host, &content->placements, placement) || fail_memory(error);
}

// Where a name is in the table, or would go.
static uint32_t *place_of_name(const asset_content *content, const char *name) {
    size_t at = (size_t)hash_bytes(name, strlen(name)) & content->name_mask;
    while (content->by_name[at] &&
           strcmp(content->nodes.items[content->by_name[at] - 1].name, name) != 0)
        at = (at + 1) & content->name_mask;
    return &content->by_name[at];
}

static bool link_nodes(asset_content *content) {
    size_t size = 1;
    while (size < 2 * content->nodes.count)
        size *= 2;
    content->name_mask = size - 1;
    if (!mem_table(content->asset->host, content->by_name, size))
        return false;
    for (uint32_t n = (uint32_t)content->nodes.count; n--;) {
        berth_node *node = &content->nodes.items[n];
        if (*node->name)
            *place_of_name(content, node->name) = n + 1;
        if (node->parent == ASSET_NONE)
            continue;
        node->next_sibling = content->nodes.items[node->parent].first_child;
        content->nodes.items[node->parent].first_child = n;
    }
    return true;
}

static bool describe_meshes(asset_content *content) {
    const asset *asset = content->asset;
    for (size_t m = 0; m < asset->meshes.count; m++) {
        if (m == content->meshes.count &&
            !array_push(asset->host, &content->meshes, (berth_mesh){0}))
            return false;
        const asset_mesh *given = &asset->meshes.items[m];
        berth_mesh *mesh = &content->meshes.items[m];
        mesh->name = given->name;
        mesh->bounds = given->bounds;
        if (given->material != ASSET_NONE)
            mesh->material = &asset->materials.items[given->material];
    }
    return true;
}

bool content_finish(asset *asset, berth_error *error) {
    asset_content *content = asset->content;
    if (!link_nodes(content) || !describe_meshes(content))
        return fail_memory(error);
    content->view = (berth_content){
        .nodes = content->nodes.items,
        .placements = content->placements.items,
        .meshes = content->meshes.items,
        .materials = asset->materials.items,
        .skins = content->skins.items,
        .clips = content->clips.items,
        .cameras = content->cameras.items,
        .lights = content->lights.items,
        .warnings = asset->warnings.items,
        .node_count = (uint32_t)content->nodes.count,
        .placement_count = (uint32_t)content->placements.count,
        .mesh_count = (uint32_t)content->meshes.count,
        .material_count = (uint32_t)asset->materials.count,
        .skin_count = (uint32_t)content->skins.count,
        .clip_count = (uint32_t)content->clips.count,
        .camera_count = (uint32_t)content->cameras.count,
        .light_count = (uint32_t)content->lights.count,
        .warning_count = (uint32_t)asset->warnings.count,
        .extras = content->extras,
        .variants = asset->variants ? asset->variants->names.items : NULL,
        .variant_count = asset->variants ? (uint32_t)asset->variants->names.count : 0,
    };
    return true;
}

uint32_t berth_find_node(const berth_content *content, const char *name) {
    return content && name ? *place_of_name(content_of(content), name) - 1 : BERTH_NONE;
}

uint32_t berth_find_clip(const berth_content *content, const char *name) {
    for (uint32_t i = 0; content && name && i < content->clip_count; i++)
        if (strcmp(content->clips[i].name, name) == 0)
            return i;
    return BERTH_NONE;
}
