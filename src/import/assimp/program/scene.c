#include "base/space.h"
#include "import/assimp/program/convert.h"
#include "import/number.h"
#include "import/polygons.h"

#include <string.h>

typedef struct converter {
    const struct aiScene *scene;
    const assimp_request *request;
    numbering meshes; // FACE_KINDS for each of Assimp's
    numbering materials, embedded;
    rig rig;
    uint32_t node_count;
} converter;

static numbering new_numbering(uint64_t count) {
    uint32_t *numbers = link_alloc(count * sizeof *numbers);
    return (numbering){memset(numbers, 0xff, (size_t)count * sizeof *numbers)};
}

static uint32_t material_of(converter *self, const struct aiMesh *mesh) {
    if (mesh->mMaterialIndex >= self->scene->mNumMaterials)
        return ASSIMP_NONE;
    uint32_t *number = &self->materials.numbers[mesh->mMaterialIndex];
    if (*number == ASSIMP_NONE) {
        convert_material(self->scene, self->scene->mMaterials[mesh->mMaterialIndex],
                         &self->embedded);
        *number = self->materials.count++;
    }
    return *number;
}

static void add_mesh(converter *self, size_t number) {
    const struct aiMesh *mesh = self->scene->mMeshes[number];
    uint32_t material = material_of(self, mesh);
    for (uint32_t kind = 0; kind < FACE_KINDS; kind++)
        if (convert_mesh(mesh, kind, material, &self->rig.meshes[number], self->request))
            self->meshes.numbers[number * FACE_KINDS + kind] = self->meshes.count++;
    if (!self->request->wants_nodes && (mesh->mNumBones || mesh->mNumAnimMeshes || mesh->mTangents))
        link_record(
            ASSIMP_WARNING,
            "skin weights, morph targets and tangents are loaded and costed only for a scene with nodes",
            NULL, 0);
    if (mesh->mColors[1] || mesh->mTextureCoords[POLYGON_UV_SETS])
        link_record(ASSIMP_WARNING,
                    "further sets of colours or coordinates are neither loaded nor costed", NULL,
                    0);
}

static berth_transform local_transform(const struct aiNode *node) {
    berth_transform local;
    memcpy(&local, &node->mTransformation, sizeof local); // its first three rows
    return local;
}

static void place_node(converter *self, const struct aiNode *node, assimp_node at, uint32_t depth) {
    if (depth > self->request->limits.nesting)
        link_fail(BERTH_ERROR_LIMIT, "nodes are nested more than %u deep",
                  self->request->limits.nesting);
    uint32_t own = self->node_count++;
    at.skin = rig_skin_of(&self->rig, node);
    if (self->request->wants_nodes) {
        link_record(ASSIMP_NODE, node->mName.data, &at, sizeof at);
        convert_extras(node->mMetaData);
    }
    assimp_placement placement = {at.world};
    for (size_t i = 0; i < (size_t)node->mNumMeshes * FACE_KINDS; i++) {
        size_t number = node->mMeshes[i / FACE_KINDS];
        placement.mesh = number < self->scene->mNumMeshes
                             ? self->meshes.numbers[number * FACE_KINDS + i % FACE_KINDS]
                             : ASSIMP_NONE;
        if (placement.mesh != ASSIMP_NONE)
            link_record(ASSIMP_PLACEMENT, "", &placement, sizeof placement);
    }
    for (unsigned i = 0; i < node->mNumChildren; i++) {
        berth_transform local = local_transform(node->mChildren[i]);
        place_node(self, node->mChildren[i],
                   (assimp_node){local, transform_multiply(&at.world, &local), own}, depth + 1);
    }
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

// FBX states its axes, and its unit in centimetres. Its root has no transform, and what Assimp puts
// there differs from version to version, so this takes its place.
static berth_transform fbx_root(const struct aiScene *scene) {
    static const char *const names[3][2] = {
        {"CoordAxis", "CoordAxisSign"}, {"UpAxis", "UpAxisSign"}, {"FrontAxis", "FrontAxisSign"}};
    double centimetres = setting(scene, "UnitScaleFactor", 1);
    float unit = number_to_float(centimetres > 0 ? centimetres / 100 : 0.01);
    berth_transform root = {0};
    for (int row = 0; row < 3; row++) {
        double axis = setting(scene, names[row][0], row);
        bool reversed = setting(scene, names[row][1], 1) < 0;
        root.m[row][axis >= 0 && axis <= 2 ? (int)axis : row] = reversed ? -unit : unit;
    }
    return root;
}

void convert_scene(const struct aiScene *scene, const assimp_request *request) {
    if (!scene->mRootNode)
        return;
    converter self = {scene,
                      request,
                      new_numbering((uint64_t)scene->mNumMeshes * FACE_KINDS),
                      new_numbering(scene->mNumMaterials),
                      new_numbering(scene->mNumTextures),
                      rig_find(scene, request)};
    for (size_t i = 0; i < scene->mNumMeshes; i++)
        add_mesh(&self, i);
    if (!scene->mNumMeshes && (scene->mNumAnimations || scene->mRootNode->mNumChildren))
        link_record(ASSIMP_RIG, "it has no meshes, only nodes or animation", NULL, 0);
    const char *format = strrchr(request->name, '.') + 1;
    bool is_fbx = strcmp(format, "fbx") == 0;
    berth_transform root = is_fbx ? fbx_root(scene) : local_transform(scene->mRootNode);
    place_node(&self, scene->mRootNode, (assimp_node){root, root, ASSIMP_NONE}, 0);
    if (!request->wants_nodes)
        return;
    rig_write_skins(&self.rig);
    for (unsigned i = 0; i < scene->mNumAnimations; i++)
        convert_clip(&self.rig, scene->mAnimations[i]);
    if (is_fbx || strcmp(format, "dae") == 0 || strcmp(format, "zae") == 0) {
        convert_cameras(&self.rig, is_fbx, transform_stretch(&root));
        convert_lights(&self.rig);
    }
}
