// The importer of FBX, STL, PLY and the other formats that Assimp reads. Assimp parses a file
// whole, and that copy is kept for decoding until the asset is trimmed.
#include "asset/assimp/convert.h"
#include "asset/number.h"
#include "asset/polygons.h"
#include "base/arith.h"
#include "base/space.h"
#include "os/thread.h"

#include <string.h>

typedef struct assimp_asset {
    const assimp_format *format;
    uint32_t mesh_count;
    uint64_t *scratch_bytes; // by Assimp's mesh

    os_mutex lock;
    os_condition parsed;
    assimp_scene scene;
    uint32_t users;
    bool parsing, unwanted;
} assimp_asset;

// While the asset is opened. Entries are ASSET_NONE until they are added.
typedef struct indexer {
    asset *asset;
    const struct aiScene *scene;
    uint32_t *meshes; // ASSIMP_KINDS for each of Assimp's
    uint32_t *materials, *embedded;
    berth_error *error;
} indexer;

static bool recognise(const uint8_t *start, size_t size, const char *name) {
    return assimp_format_of(start, size, name);
}

static bool warn_of_rest(asset *asset, const struct aiMesh *mesh) {
    bool more = mesh->mNumBones || mesh->mNumAnimMeshes || mesh->mTangents || mesh->mColors[1] ||
                mesh->mTextureCoords[POLYGON_UV_SETS];
    return !more ||
           asset_warn(
               asset, BERTH_ACCURACY_EXACT,
               "skin weights, morph targets, tangents and further sets of colours or coordinates are neither loaded nor costed");
}

static bool add_mesh(indexer *index, uint32_t number) {
    asset *asset = index->asset;
    const struct aiMesh *mesh = index->scene->mMeshes[number];
    ((assimp_asset *)asset->importer_state)->scratch_bytes[number] = assimp_scratch_bytes(mesh);
    uint32_t material = ASSET_NONE;
    if (mesh->mMaterialIndex < index->scene->mNumMaterials) {
        uint32_t *known = &index->materials[mesh->mMaterialIndex];
        if (*known == ASSET_NONE)
            *known = assimp_add_material(asset, index->scene, mesh->mMaterialIndex, index->embedded,
                                         index->error);
        material = *known;
        if (material == ASSET_NONE)
            return false;
    }
    for (uint32_t kind = 0; kind < ASSIMP_KINDS; kind++) {
        whole_mesh described;
        if (!assimp_describe_mesh(asset->host, mesh, kind, &described, index->error))
            return false;
        if (!described.index_count)
            continue;
        described.material = material;
        described.origin = number * ASSIMP_KINDS + kind;
        index->meshes[described.origin] = asset_add_whole_mesh(asset, &described, index->error);
        if (index->meshes[described.origin] == ASSET_NONE)
            return false;
        asset->counts.vertices += described.vertex_count;
        if (described.topology == BERTH_TOPOLOGY_TRIANGLES)
            asset->counts.triangles += described.index_count / 3;
    }
    return warn_of_rest(asset, mesh) || fail_memory(index->error);
}

static berth_transform transform_of(const struct aiMatrix4x4 *matrix) {
    berth_transform transform;
    memcpy(&transform, matrix, sizeof transform); // its first three rows
    return transform;
}

static bool place_node(indexer *index, const struct aiNode *node, const berth_transform *outer,
                       uint32_t depth) {
    asset *asset = index->asset;
    if (depth > asset->host->limits.nesting)
        return fail(index->error, BERTH_ERROR_LIMIT, "nodes are nested more than %u deep",
                    asset->host->limits.nesting);
    berth_transform local = transform_of(&node->mTransformation);
    berth_transform transform = transform_multiply(outer, &local);
    for (size_t i = 0; i < (size_t)node->mNumMeshes * ASSIMP_KINDS; i++) {
        size_t number = node->mMeshes[i / ASSIMP_KINDS];
        uint32_t mesh = number < index->scene->mNumMeshes
                            ? index->meshes[number * ASSIMP_KINDS + i % ASSIMP_KINDS]
                            : ASSET_NONE;
        asset->counts.instances += mesh != ASSET_NONE;
        if (mesh != ASSET_NONE && asset->options.depth == ASSET_PLACED &&
            !asset_place(asset, mesh, &transform, index->error))
            return false;
    }
    for (unsigned i = 0; i < node->mNumChildren; i++)
        if (!place_node(index, node->mChildren[i], &transform, depth + 1))
            return false;
    return true;
}

static double setting(const struct aiScene *scene, const char *name, double fallback) {
    const struct aiMetadata *all = scene->mMetaData;
    for (unsigned i = 0; all && i < all->mNumProperties; i++) {
        const struct aiMetadataEntry *entry = &all->mValues[i];
        if (strcmp(all->mKeys[i].data, name) == 0 && entry->mData)
            return entry->mType == AI_INT32    ? *(const int32_t *)entry->mData
                   : entry->mType == AI_FLOAT  ? *(const float *)entry->mData
                   : entry->mType == AI_DOUBLE ? *(const double *)entry->mData
                                               : fallback;
    }
    return fallback;
}

// FBX states its axes, and its unit in centimetres. From version 5.3 Assimp applies both itself,
// in the root node.
static berth_transform fbx_correction(const struct aiScene *scene) {
    static const char *const names[3][2] = {
        {"CoordAxis", "CoordAxisSign"}, {"UpAxis", "UpAxisSign"}, {"FrontAxis", "FrontAxisSign"}};
    const struct aiMatrix4x4 *root = &scene->mRootNode->mTransformation;
    bool applied = root->a1 != 1 || root->b2 != 1 || root->c3 != 1;
    double centimetres = applied ? 1 : setting(scene, "UnitScaleFactor", 1);
    float unit = number_to_float(centimetres > 0 ? centimetres / 100 : 0.01);
    berth_transform correction = {0};
    for (int row = 0; row < 3; row++) {
        double axis = applied ? row : setting(scene, names[row][0], row);
        bool reversed = !applied && setting(scene, names[row][1], 1) < 0;
        correction.m[row][axis >= 0 && axis <= 2 ? (int)axis : row] = reversed ? -unit : unit;
    }
    return correction;
}

static bool index_scene(asset *asset, assimp_asset *state, berth_error *error) {
    const struct aiScene *scene = state->scene.parsed;
    if (!scene->mRootNode || !scene->mNumMeshes)
        return fail(error, BERTH_ERROR_UNSUPPORTED, "it has no meshes");
    if (scene->mNumMeshes > asset->host->limits.objects / ASSIMP_KINDS)
        return fail(error, BERTH_ERROR_LIMIT, "it has too many meshes: %u", scene->mNumMeshes);
    state->mesh_count = scene->mNumMeshes;
    state->scratch_bytes = arena_alloc(&asset->arena, state->mesh_count * sizeof(uint64_t));
    size_t parts = (size_t)scene->mNumMeshes * ASSIMP_KINDS;
    size_t size = (parts + scene->mNumMaterials + scene->mNumTextures) * sizeof(uint32_t);
    uint32_t *numbers = state->scratch_bytes ? mem_alloc(asset->host, size) : NULL;
    if (!numbers)
        return fail_memory(error);
    memset(numbers, 0xff, size);
    indexer index = {asset, scene, numbers, numbers + parts, numbers + parts + scene->mNumMaterials,
                     error};
    bool ok = true;
    for (uint32_t i = 0; ok && i < scene->mNumMeshes; i++)
        ok = add_mesh(&index, i);
    berth_transform root =
        strcmp(state->format->name, "fbx") == 0 ? fbx_correction(scene) : TRANSFORM_IDENTITY;
    ok = ok && place_node(&index, scene->mRootNode, &root, 0);
    asset->counts.meshes = asset->meshes.count;
    asset->counts.materials = asset->materials.count;
    mem_free(asset->host, numbers);
    return ok;
}

// The last user lets go of a copy that was trimmed while it was in use.
static void update_users(assimp_asset *state, uint32_t leaving, bool trimming) {
    os_mutex_lock(&state->lock);
    state->users -= leaving;
    state->unwanted |= trimming && state->scene.parsed;
    assimp_scene dropped = {0};
    if (state->unwanted && !state->users) {
        dropped = state->scene;
        state->scene.parsed = NULL;
        state->unwanted = false;
    }
    os_mutex_unlock(&state->lock);
    assimp_release(dropped);
}

static void trim(asset *asset) {
    update_users(asset->importer_state, 0, true);
}

static bool index_file(asset *asset, berth_error *error) {
    const assimp_format *format = assimp_inspect(asset, error);
    assimp_asset *state = format ? arena_alloc(&asset->arena, sizeof *state) : NULL;
    if (!state)
        return format && fail_memory(error);
    asset->importer_state = state;
    asset->format = format->name;
    state->format = format;
    os_mutex_init(&state->lock);
    os_condition_init(&state->parsed);
    state->scene = assimp_parse(asset, asset, format, error);
    bool ok = state->scene.parsed && index_scene(asset, state, error);
    if (asset->options.depth == ASSET_COSTED)
        trim(asset);
    return ok;
}

static void close_file(asset *asset) {
    assimp_asset *state = asset->importer_state;
    if (!state)
        return;
    assimp_release(state->scene);
    os_condition_destroy(&state->parsed);
    os_mutex_destroy(&state->lock);
}

// The first to miss the copy rebuilds it, outside the lock so that trimming never waits.
static const struct aiScene *use_scene(const asset *asset, berth_error *error) {
    assimp_asset *state = asset->importer_state;
    os_mutex_lock(&state->lock);
    state->users++;
    while (state->parsing)
        os_condition_wait(&state->parsed, &state->lock);
    if (!state->scene.parsed) {
        state->parsing = true;
        os_mutex_unlock(&state->lock);
        assimp_scene scene = assimp_parse(asset, NULL, state->format, error);
        os_mutex_lock(&state->lock);
        state->scene = scene;
        state->parsing = false;
        os_condition_broadcast(&state->parsed);
    }
    const struct aiScene *scene = state->scene.parsed;
    os_mutex_unlock(&state->lock);
    return scene;
}

static uint64_t mesh_scratch_bytes(const asset *asset, const asset_mesh *mesh) {
    return ((const assimp_asset *)asset->importer_state)
        ->scratch_bytes[mesh->origin / ASSIMP_KINDS];
}

static bool decode_mesh(const asset *asset, const asset_mesh *mesh, decoded_mesh *out,
                        berth_error *error) {
    assimp_asset *state = asset->importer_state;
    const struct aiScene *scene = use_scene(asset, error);
    uint32_t vertices =
        asset->streams.items[asset->attributes.items[mesh->first_attribute].stream].count;
    const struct aiMesh *from = scene && scene->mNumMeshes == state->mesh_count
                                    ? scene->mMeshes[mesh->origin / ASSIMP_KINDS]
                                    : NULL;
    bool ok = scene && ((from && assimp_attribute_count(from) + 1 == mesh->attribute_count) ||
                        fail(error, BERTH_ERROR_IO, "the file has changed since it was opened"));
    ok = ok &&
         assimp_decode_mesh(asset->host, from, mesh->origin % ASSIMP_KINDS, vertices, out, error);
    update_users(state, 1, false);
    return ok;
}

const importer assimp_importer = {.recognise = recognise,
                                  .index = index_file,
                                  .close = close_file,
                                  .trim = trim,
                                  .mesh_scratch_bytes = mesh_scratch_bytes,
                                  .decode_mesh = decode_mesh};
