// Nodes, skins, cameras, lights and clips.
#include "base/arith.h"
#include "derived/form.h"

// The least that each takes.
enum {
    NODE_BYTES = 172,
    JOINT_BYTES = 52,
    SKIN_BYTES = 8,
    CAMERA_BYTES = 41,
    LIGHT_BYTES = 45,
    CLIP_BYTES = 12,
    CHANNEL_BYTES = 26,
};

static void pass_weights(wire *wire, uint32_t *count, const float **weights) {
    wire_count(wire, count, sizeof(float));
    float *list = wire_list(wire, *weights, *count, sizeof *list);
    if (list)
        wire_floats(wire, list, *count * sizeof *list);
    if (wire->reading)
        *weights = list;
}

static void pass_mesh(wire *wire, berth_mesh *mesh) {
    wire_text_or_null(wire, &mesh->extras);
    pass_weights(wire, &mesh->target_count, &mesh->weights);
    const char **names = wire_list(wire, mesh->target_names, mesh->target_count, sizeof *names);
    form_pass_texts(wire, names, mesh->target_count);
    if (wire->reading)
        mesh->target_names = names;
}

static void pass_camera(wire *wire, berth_camera *camera) {
    wire_text(wire, &camera->name);
    wire_text_or_null(wire, &camera->extras);
    wire_bool(wire, &camera->orthographic);
    WIRE_FLOATS(wire, camera->forward);
    WIRE_FLOATS(wire, camera->fov_y);
    WIRE_FLOATS(wire, camera->aspect);
    WIRE_FLOATS(wire, camera->half_width);
    WIRE_FLOATS(wire, camera->half_height);
    WIRE_FLOATS(wire, camera->near_distance);
    WIRE_FLOATS(wire, camera->far_distance);
}

static void pass_light(wire *wire, berth_light *light) {
    wire_text(wire, &light->name);
    wire_text_or_null(wire, &light->extras);
    WIRE_SMALL(wire, light->kind, BERTH_LIGHT_UNKNOWN);
    WIRE_FLOATS(wire, light->forward);
    WIRE_FLOATS(wire, light->color);
    WIRE_FLOATS(wire, light->intensity);
    WIRE_FLOATS(wire, light->range);
    WIRE_FLOATS(wire, light->inner_angle);
    WIRE_FLOATS(wire, light->outer_angle);
}

static void pass_node(wire *wire, const asset_content *content, berth_node *node) {
    wire_text(wire, &node->name);
    wire_text_or_null(wire, &node->extras);
    wire_index_or_none(wire, &node->parent, content->nodes.count);
    WIRE_FLOATS(wire, node->local);
    WIRE_FLOATS(wire, node->world);
    WIRE_FLOATS(wire, node->translation);
    WIRE_FLOATS(wire, node->rotation);
    WIRE_FLOATS(wire, node->scale);
    wire_u32(wire, &node->first_placement);
    wire_u32(wire, &node->placement_count);
    wire_u32(wire, &node->skin);
    wire_index_or_none(wire, &node->camera, content->cameras.count);
    wire_index_or_none(wire, &node->light, content->lights.count);
    pass_weights(wire, &node->weight_count, &node->weights);
    if (wire->reading)
        node->first_child = node->next_sibling = ASSET_NONE;
}

static void pass_skin(wire *wire, berth_skin *skin, size_t nodes) {
    wire_text(wire, &skin->name);
    wire_text_or_null(wire, &skin->extras);
    wire_count(wire, &skin->joint_count, JOINT_BYTES);
    uint32_t *joints = wire_list(wire, skin->joints, skin->joint_count, sizeof *joints);
    berth_transform *binds = wire_list(wire, skin->inverse_binds, skin->joint_count, sizeof *binds);
    for (uint32_t i = 0; joints && binds && i < skin->joint_count; i++) {
        wire_index(wire, &joints[i], nodes);
        WIRE_FLOATS(wire, binds[i]);
    }
    if (wire->reading) {
        skin->joints = joints;
        skin->inverse_binds = binds;
    }
}

static void pass_keys(wire *wire, const form_places *places, asset_array *array) {
    wire_index(wire, &array->origin, places->keys.count);
    if (!wire->reading || wire->failure)
        return;
    uint32_t number = array->origin;
    *array = places->keys.items[number];
    array->origin = number;
}

static void pass_channel(wire *wire, const asset_content *content, const form_places *places,
                         content_channel *channel) {
    berth_channel *described = &channel->described;
    WIRE_SMALL(wire, described->property, BERTH_PROPERTY_POINTER);
    wire_index_or_none(wire, &described->node, content->nodes.count);
    wire_text_or_null(wire, &described->pointer);
    WIRE_SMALL(wire, described->interpolation, BERTH_INTERPOLATION_CUBIC);
    wire_u32(wire, &described->key_count);
    wire_u32(wire, &described->components);
    pass_keys(wire, places, &channel->times);
    pass_keys(wire, places, &channel->values);
    bool points = described->property == BERTH_PROPERTY_POINTER;
    uint64_t values = (uint64_t)described->key_count *
                      (described->interpolation == BERTH_INTERPOLATION_CUBIC ? 3 : 1);
    uint32_t width = described->property == BERTH_PROPERTY_ROTATION ? 4 : 3;
    wire_expect(wire, points ? described->pointer != NULL : described->node != ASSET_NONE);
    wire_expect(wire, described->property > BERTH_PROPERTY_SCALE || described->components == width);
    wire_expect(wire, !channel->times.indices && !channel->values.indices &&
                          channel->times.components == 1 &&
                          channel->times.count == described->key_count &&
                          sat_mul(values, described->components) ==
                              (uint64_t)channel->values.count * channel->values.components);
}

// Each clip's channels follow those of the one before.
static void pass_clips(wire *wire, asset_content *content, form_places *places) {
    WIRE_ARRAY(wire, &places->keys, FORM_ARRAY_BYTES);
    if (wire->reading && !array_reserve(wire->host, &places->key_offsets, places->keys.count))
        wire->failure = BERTH_ERROR_MEMORY;
    form_pass_arrays(wire, places->keys.items, places->key_offsets.items, places->keys.count);
    WIRE_ARRAY(wire, &content->channels, CHANNEL_BYTES);
    for (size_t i = 0; i < content->channels.count; i++)
        pass_channel(wire, content, places, &content->channels.items[i]);
    WIRE_ARRAY(wire, &content->clips, CLIP_BYTES);
    uint64_t first = 0;
    for (size_t i = 0; i < content->clips.count; i++) {
        berth_clip *clip = &content->clips.items[i];
        wire_text(wire, &clip->name);
        wire_text_or_null(wire, &clip->extras);
        WIRE_FLOATS(wire, clip->seconds);
        wire_u32(wire, &clip->channel_count);
        if (wire->reading && !array_push(wire->host, &content->first_channels, (uint32_t)first))
            wire->failure = BERTH_ERROR_MEMORY;
        first += clip->channel_count;
    }
    wire_expect(wire, first == content->channels.count);
}

// Every placement is in the range of exactly one node.
static void place_nodes(wire *wire, const asset *asset) {
    asset_content *content = asset->content;
    size_t count = asset->placements.count, placed = 0;
    if (!array_reserve(wire->host, &content->placements, count)) {
        wire->failure = BERTH_ERROR_MEMORY;
        return;
    }
    berth_placement *placements = content->placements.items;
    for (size_t i = 0; i < count; i++)
        placements[i] = (berth_placement){asset->placements.items[i].transform,
                                          asset->placements.items[i].mesh, ASSET_NONE};
    content->placements.count = count;
    for (uint32_t n = 0; n < content->nodes.count; n++) {
        const berth_node *node = &content->nodes.items[n];
        wire_expect(wire, (node->skin == ASSET_NONE || node->skin < content->skins.count) &&
                              range_within(node->first_placement, node->placement_count, count));
        for (uint32_t i = 0; i < node->placement_count && !wire->failure; i++, placed++) {
            wire_expect(wire, placements[node->first_placement + i].node == ASSET_NONE);
            placements[node->first_placement + i].node = n;
        }
    }
    wire_expect(wire, placed == count);
}

// Each climb marks its way in `next_sibling`, which is not yet set, and ends at an earlier mark.
static void refuse_cycles(wire *wire, const asset_content *content) {
    berth_node *nodes = content->nodes.items;
    for (uint32_t start = 0; start < content->nodes.count; start++) {
        uint32_t at = start;
        for (; at != ASSET_NONE && nodes[at].next_sibling == ASSET_NONE; at = nodes[at].parent)
            nodes[at].next_sibling = start;
        wire_expect(wire, at == ASSET_NONE || nodes[at].next_sibling != start);
    }
    for (size_t n = 0; n < content->nodes.count; n++)
        nodes[n].next_sibling = ASSET_NONE;
}

void form_pass_content(wire *wire, asset *asset, form_places *places) {
    asset_content *content = asset->content;
    wire_text_or_null(wire, &content->extras);
    for (size_t i = 0; i < asset->materials.count; i++)
        wire_text_or_null(wire, &asset->materials.items[i].extras);
    WIRE_ARRAY(wire, &content->meshes, sizeof(uint32_t));
    wire_expect(wire, content->meshes.count == asset->meshes.count);
    for (size_t i = 0; i < content->meshes.count; i++)
        pass_mesh(wire, &content->meshes.items[i]);
    WIRE_ARRAY(wire, &content->cameras, CAMERA_BYTES);
    for (size_t i = 0; i < content->cameras.count; i++)
        pass_camera(wire, &content->cameras.items[i]);
    WIRE_ARRAY(wire, &content->lights, LIGHT_BYTES);
    for (size_t i = 0; i < content->lights.count; i++)
        pass_light(wire, &content->lights.items[i]);
    WIRE_ARRAY(wire, &content->nodes, NODE_BYTES);
    for (size_t i = 0; i < content->nodes.count; i++)
        pass_node(wire, content, &content->nodes.items[i]);
    WIRE_ARRAY(wire, &content->skins, SKIN_BYTES);
    for (size_t i = 0; i < content->skins.count; i++)
        pass_skin(wire, &content->skins.items[i], content->nodes.count);
    pass_clips(wire, content, places);
    if (wire->reading && !wire->failure) {
        place_nodes(wire, asset);
        refuse_cycles(wire, content);
    }
}
