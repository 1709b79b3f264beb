#include "import/assimp/converted.h"

#include "asset/content.h"
#include "import/assimp/protocol.h"
#include "import/draft.h"
#include "import/number.h"
#include "import/polygons.h"
#include "import/scanner.h"
#include "import/spooled.h"

#include <string.h>

enum {
    SCANNER_BYTES = 16 << 10
};

// By aiTextureType.
static const struct {
    const char *name;
    berth_role role;
    bool color;
} slot_kinds[] = {
    {"texture", BERTH_ROLE_OTHER},           {"diffuse", BERTH_ROLE_BASE_COLOR},
    {"specular", BERTH_ROLE_OTHER, true},    {"ambient", BERTH_ROLE_OTHER, true},
    {"emissive", BERTH_ROLE_EMISSIVE},       {"height", BERTH_ROLE_OTHER},
    {"normals", BERTH_ROLE_NORMAL},          {"shininess", BERTH_ROLE_OTHER},
    {"opacity", BERTH_ROLE_OTHER},           {"displacement", BERTH_ROLE_OTHER},
    {"lightmap", BERTH_ROLE_OCCLUSION},      {"reflection", BERTH_ROLE_OTHER, true},
    {"base color", BERTH_ROLE_BASE_COLOR},   {"normal camera", BERTH_ROLE_NORMAL},
    {"emission color", BERTH_ROLE_EMISSIVE}, {"metalness", BERTH_ROLE_OTHER},
    {"roughness", BERTH_ROLE_OTHER},         {"ambient occlusion", BERTH_ROLE_OCCLUSION},
    {"texture", BERTH_ROLE_OTHER},           {"sheen", BERTH_ROLE_OTHER},
    {"clearcoat", BERTH_ROLE_OTHER},         {"transmission", BERTH_ROLE_OTHER},
    {"base weight", BERTH_ROLE_OTHER},       {"specular weight", BERTH_ROLE_OTHER},
    {"specular", BERTH_ROLE_OTHER, true},    {"specular roughness", BERTH_ROLE_OTHER},
};

typedef struct indexer {
    asset *asset;
    source *scene;
    scanner in;
    char name[ASSIMP_LONGEST_NAME + 1]; // of the current record
    ARRAY(uint32_t) embedded;           // the asset's image for each of the scene's
    material_draft draft;
    ARRAY(const char *) targets; // the names of the next mesh's
    bool is_rig;
    uint32_t node_count;
    uint32_t skins_named; // by the nodes so far
    berth_error *error;
} indexer;

static bool expect(const indexer *index, bool holds) {
    return holds ||
           fail(index->error, BERTH_ERROR_CORRUPT, "Assimp made nonsense of it; it may be damaged");
}

// For a structure that holds only floats.
static void make_finite(void *floats, size_t size) {
    for (float *number = floats; size; size -= sizeof *number, number++)
        *number = number_to_float(*number);
}

static void copy_finite(float to[3], const float from[3]) {
    make_finite(memcpy(to, from, 3 * sizeof *to), 3 * sizeof *to);
}

// Steps over bytes that stay where they are.
static bool pass_over(indexer *index, uint64_t size) {
    uint64_t offset = scanner_offset(&index->in);
    if (!expect(index, range_within(offset, size, index->in.limit)))
        return false;
    scanner_seek(&index->in, offset + size);
    return true;
}

static bool read_image(indexer *index) {
    asset *asset = index->asset;
    uint64_t size, offset = scanner_offset(&index->in) + sizeof size;
    if (!scanner_read(&index->in, &size, sizeof size) || !pass_over(index, size))
        return false;
    char *label = mem_format(asset->host, "%s[%s]", source_name(asset->source), index->name);
    if (!label)
        return fail_memory(index->error);
    source *bytes = source_slice(index->scene, offset, size, label, index->error);
    uint32_t image = bytes ? asset_add_image(asset, bytes, index->name, index->error) : ASSET_NONE;
    source_release(bytes);
    mem_free(asset->host, label);
    return image != ASSET_NONE &&
           (array_push(asset->host, &index->embedded, image) || fail_memory(index->error));
}

static bool read_slot(indexer *index) {
    asset *asset = index->asset;
    assimp_slot from;
    if (!scanner_read(&index->in, &from, sizeof from) ||
        !expect(index, MAX(from.wrap_u, from.wrap_v) <= BERTH_WRAP_MIRROR &&
                           from.uv_set < POLYGON_UV_SETS &&
                           (from.embedded == ASSIMP_NONE || from.embedded < index->embedded.count)))
        return false;
    uint32_t image = from.embedded == ASSIMP_NONE ? draft_image(asset, asset->source, asset->source,
                                                                index->name, index->error)
                                                  : index->embedded.items[from.embedded];
    size_t kind = from.type < COUNT_OF(slot_kinds) ? from.type : 0;
    draft_slot slot = draft_slot_for(slot_kinds[kind].role, slot_kinds[kind].name, image);
    if (slot_kinds[kind].color)
        slot.usage = BERTH_USAGE_COLOR;
    slot.binding.wrap_u = from.wrap_u;
    slot.binding.wrap_v = from.wrap_v;
    slot.binding.uv_set = from.uv_set;
    make_finite(from.shift_and_scale, sizeof from.shift_and_scale);
    draft_tile(&slot.binding, from.shift_and_scale, from.shift_and_scale + 2);
    return image != ASSET_NONE &&
           (array_push(asset->host, &index->draft.slots, slot) || fail_memory(index->error));
}

static bool read_material(indexer *index) {
    assimp_material from;
    if (!scanner_read(&index->in, &from, sizeof from))
        return false;
    berth_material *to = &index->draft.material;
    *to = asset_default_material();
    to->name = index->name;
    for (size_t i = 0; i < COUNT_OF(to->base_color); i++)
        to->base_color[i] = number_to_float(from.base_color[i]);
    copy_finite(to->emissive, from.emissive);
    to->metallic = number_to_float(from.metallic);
    if (from.roughness >= 0)
        to->roughness = number_to_float(from.roughness);
    else if (from.shininess >= 0)
        to->roughness = draft_roughness(from.shininess);
    to->double_sided = from.double_sided;
    draft_settle_maps(&index->draft, "opacity");
    return draft_finish(index->asset, &index->draft, index->error) != ASSET_NONE;
}

static bool locate_arrays(indexer *index, uint32_t mesh) {
    uint64_t start = scanner_offset(&index->in), end = start;
    return spooled_locate(index->asset, mesh, &end, index->error) && pass_over(index, end - start);
}

static bool read_target(indexer *index) {
    asset *asset = index->asset;
    if (!expect(index, asset->content && index->targets.count < UINT16_MAX))
        return false;
    const char *name = arena_text(&asset->arena, index->name, strlen(index->name));
    return (name && array_push(asset->host, &index->targets, name)) || fail_memory(index->error);
}

// Their weights are 0: Assimp gives those of an FBX as 1, whatever the file says.
static bool keep_targets(indexer *index) {
    asset *asset = index->asset;
    uint32_t count = (uint32_t)index->targets.count;
    const char **names = arena_alloc(&asset->arena, (uint64_t)count * sizeof *names);
    berth_mesh mesh = {.target_count = count,
                       .weights = arena_alloc(&asset->arena, count * sizeof(float)),
                       .target_names = names};
    for (uint32_t i = 0; names && i < count; i++)
        names[i] = index->targets.items[i];
    index->targets.count = 0;
    return (names && mesh.weights && array_push(asset->host, &asset->content->meshes, mesh)) ||
           fail_memory(index->error);
}

static bool read_mesh(indexer *index) {
    asset *asset = index->asset;
    assimp_mesh from;
    if (!scanner_read(&index->in, &from, sizeof from) ||
        !expect(index,
                from.topology <= BERTH_TOPOLOGY_POINTS && from.vertex_count && from.index_count &&
                    from.uv_sets <= POLYGON_UV_SETS &&
                    (from.material == ASSIMP_NONE || from.material < asset->materials.count)))
        return false;
    make_finite(&from.bounds, sizeof from.bounds);
    whole_mesh described = {.name = index->name,
                            .topology = from.topology,
                            .vertex_count = from.vertex_count,
                            .index_count = from.index_count,
                            .normals = from.normals,
                            .uv_sets = from.uv_sets,
                            .colors = from.colors,
                            .material = from.material,
                            .bounds = from.bounds,
                            .read_by_range = true,
                            .tangents = from.tangents,
                            .skinned = from.skinned,
                            .targets = (uint16_t)index->targets.count,
                            .target_normals = from.target_normals};
    uint32_t mesh = asset_add_whole_mesh(asset, &described, index->error);
    asset->counts.vertices += from.vertex_count;
    if (from.topology == BERTH_TOPOLOGY_TRIANGLES)
        asset->counts.triangles += from.index_count / 3;
    return mesh != ASSET_NONE && (!asset->content || keep_targets(index)) &&
           (asset->options.depth == ASSET_COSTED || locate_arrays(index, mesh));
}

static bool is_node_or_none(const indexer *index, uint32_t node) {
    return index->asset->content && (node == ASSIMP_NONE || node < index->node_count);
}

static bool read_node(indexer *index) {
    asset *asset = index->asset;
    assimp_node from;
    if (!scanner_read(&index->in, &from, sizeof from) ||
        !expect(index, is_node_or_none(index, from.parent)))
        return false;
    make_finite(&from.local, sizeof from.local);
    make_finite(&from.world, sizeof from.world);
    const char *name = arena_text(&asset->arena, index->name, strlen(index->name));
    berth_node node = content_node(name, from.parent, &from.local, &from.world);
    node.skin = from.skin;
    index->skins_named = MAX(index->skins_named, from.skin + 1);
    index->node_count++;
    return (name || fail_memory(index->error)) &&
           content_add_node(asset, &node, index->error) != ASSET_NONE;
}

static bool read_extras(indexer *index) {
    uint32_t size;
    if (!scanner_read(&index->in, &size, sizeof size) ||
        !expect(index, index->node_count &&
                           range_within(scanner_offset(&index->in), size, index->in.limit)))
        return false;
    char *text = arena_alloc(&index->asset->arena, size + UINT64_C(1));
    asset_content *content = index->asset->content;
    content->nodes.items[content->nodes.count - 1].extras = text;
    return text ? scanner_read(&index->in, text, size) : fail_memory(index->error);
}

static bool read_skin(indexer *index) {
    asset *asset = index->asset;
    uint32_t count;
    if (!scanner_read(&index->in, &count, sizeof count) ||
        !expect(index, asset->content &&
                           range_within(scanner_offset(&index->in),
                                        (uint64_t)count * sizeof(assimp_joint), index->in.limit)))
        return false;
    uint32_t *joints = arena_alloc(&asset->arena, (uint64_t)count * sizeof *joints);
    berth_transform *binds = arena_alloc(&asset->arena, (uint64_t)count * sizeof *binds);
    if (!joints || !binds ||
        !array_push(asset->host, &asset->content->skins, (berth_skin){"", count, joints, binds}))
        return fail_memory(index->error);
    for (uint32_t i = 0; i < count; i++) {
        assimp_joint from;
        if (!scanner_read(&index->in, &from, sizeof from) ||
            !expect(index, from.node < index->node_count))
            return false;
        make_finite(&from.inverse_bind, sizeof from.inverse_bind);
        joints[i] = from.node;
        binds[i] = from.inverse_bind;
    }
    return true;
}

static bool read_clip(indexer *index) {
    asset *asset = index->asset;
    asset_content *content = asset->content;
    if (!content)
        return expect(index, false);
    berth_clip clip = {arena_text(&asset->arena, index->name, strlen(index->name))};
    return (clip.name &&
            array_push(asset->host, &content->first_channels, (uint32_t)content->channels.count) &&
            array_push(asset->host, &content->clips, clip)) ||
           fail_memory(index->error);
}

static bool read_channel(indexer *index) {
    asset *asset = index->asset;
    asset_content *content = asset->content;
    assimp_channel from;
    if (!content || !content->clips.count)
        return expect(index, false);
    if (!scanner_read(&index->in, &from, sizeof from) ||
        !expect(index,
                from.node < index->node_count && from.key_count &&
                    (from.property == BERTH_PROPERTY_WEIGHTS
                         ? from.components && from.components <= UINT32_MAX / from.key_count
                         : from.property <= BERTH_PROPERTY_SCALE &&
                               from.components == 3U + (from.property == BERTH_PROPERTY_ROTATION))))
        return false;
    content_channel channel = {
        {from.node, from.property, .key_count = from.key_count, .components = from.components},
        {.count = from.key_count, .components = 1},
        {.count = from.key_count * from.components, .components = 1}};
    berth_clip *clip = &content->clips.items[content->clips.count - 1];
    clip->channel_count++;
    clip->seconds = MAX(clip->seconds, number_to_float(from.seconds));
    uint64_t start = scanner_offset(&index->in), end = start;
    return spooled_locate_array(asset, &channel.times, &end, index->error) &&
           spooled_locate_array(asset, &channel.values, &end, index->error) &&
           pass_over(index, end - start) &&
           (array_push(asset->host, &content->channels, channel) || fail_memory(index->error));
}

static bool read_camera(indexer *index) {
    asset *asset = index->asset;
    asset_content *content = asset->content;
    assimp_camera from;
    if (!scanner_read(&index->in, &from, sizeof from) ||
        !expect(index, is_node_or_none(index, from.node)))
        return false;
    berth_camera camera = {arena_text(&asset->arena, index->name, strlen(index->name)),
                           .fov_y = number_to_float(from.fov_y),
                           .aspect = number_to_float(from.aspect),
                           .near_distance = number_to_float(from.near_distance),
                           .far_distance = number_to_float(from.far_distance)};
    copy_finite(camera.forward, from.forward);
    if (from.node != ASSIMP_NONE)
        content->nodes.items[from.node].camera = (uint32_t)content->cameras.count;
    return (camera.name && array_push(asset->host, &content->cameras, camera)) ||
           fail_memory(index->error);
}

static bool read_light(indexer *index) {
    asset *asset = index->asset;
    asset_content *content = asset->content;
    assimp_light from;
    if (!scanner_read(&index->in, &from, sizeof from) ||
        !expect(index, is_node_or_none(index, from.node) && from.kind <= BERTH_LIGHT_UNKNOWN))
        return false;
    berth_light light = {arena_text(&asset->arena, index->name, strlen(index->name)), from.kind,
                         .intensity = number_to_float(from.intensity),
                         .inner_angle = number_to_float(from.inner_angle),
                         .outer_angle = number_to_float(from.outer_angle)};
    copy_finite(light.forward, from.forward);
    copy_finite(light.color, from.color);
    if (from.node != ASSIMP_NONE)
        content->nodes.items[from.node].light = (uint32_t)content->lights.count;
    return (light.name && array_push(asset->host, &content->lights, light)) ||
           fail_memory(index->error);
}

static bool read_placement(indexer *index) {
    asset *asset = index->asset;
    assimp_placement from;
    if (!scanner_read(&index->in, &from, sizeof from) ||
        !expect(index, from.mesh < asset->meshes.count))
        return false;
    make_finite(&from.transform, sizeof from.transform);
    asset->counts.instances++;
    return asset->options.depth == ASSET_COSTED ||
           asset_place_at(asset, index->node_count - 1, from.mesh, &from.transform, index->error);
}

static bool read_warning(indexer *index) {
    return asset_warn(index->asset, BERTH_ACCURACY_EXACT, "%s", index->name) ||
           fail_memory(index->error);
}

static bool read_rig(indexer *index) {
    index->is_rig = true;
    return read_warning(index);
}

static bool read_record(indexer *index) {
    static bool (*const readers[])(indexer *) = {
        [ASSIMP_WARNING] = read_warning, [ASSIMP_IMAGE] = read_image,
        [ASSIMP_SLOT] = read_slot,       [ASSIMP_MATERIAL] = read_material,
        [ASSIMP_MESH] = read_mesh,       [ASSIMP_PLACEMENT] = read_placement,
        [ASSIMP_RIG] = read_rig,         [ASSIMP_NODE] = read_node,
        [ASSIMP_SKIN] = read_skin,       [ASSIMP_CLIP] = read_clip,
        [ASSIMP_CHANNEL] = read_channel, [ASSIMP_TARGET] = read_target,
        [ASSIMP_EXTRAS] = read_extras,   [ASSIMP_CAMERA] = read_camera,
        [ASSIMP_LIGHT] = read_light};
    assimp_record record;
    if (!scanner_read(&index->in, &record, sizeof record) ||
        !expect(index, record.kind < COUNT_OF(readers) && record.name_size < sizeof index->name) ||
        !scanner_read(&index->in, index->name, record.name_size))
        return false;
    index->name[record.name_size] = 0;
    return readers[record.kind](index);
}

bool converted_index(asset *asset, source *scene, berth_error *error) {
    if (!spooled_start(asset, error))
        return false;
    spooled_keep(asset, scene);
    indexer index = {asset, scene, .error = error};
    bool ok = scanner_open(&index.in, scene, SCANNER_BYTES, asset->options.cancel, error);
    while (ok && scanner_offset(&index.in) < index.in.limit)
        ok = read_record(&index);
    ok = ok && expect(&index, !asset->content || index.skins_named <= asset->content->skins.count);
    scanner_close(&index.in);
    array_free(asset->host, &index.embedded);
    array_free(asset->host, &index.targets);
    array_free(asset->host, &index.draft.slots);
    asset->counts.meshes = asset->meshes.count;
    asset->counts.materials = asset->materials.count;
    return ok && (asset->meshes.count || index.is_rig ||
                  fail(error, BERTH_ERROR_UNSUPPORTED, "it has no meshes"));
}
