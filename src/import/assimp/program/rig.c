#include "import/assimp/program/rig.h"

#include <string.h>

uint32_t rig_node_named(const rig *rig, const char *name, size_t length) {
    const map_value *found = map_find(&rig->numbers, name, length);
    return found ? (uint32_t)found->number - 1 : ASSIMP_NONE;
}

static size_t joint_for(rig_skin *skin, const struct aiBone *bone) {
    for (size_t i = 0; i < skin->count; i++)
        if (strcmp(skin->items[i]->mName.data, bone->mName.data) == 0 &&
            memcmp((const char *)&skin->items[i]->mOffsetMatrix, (const char *)&bone->mOffsetMatrix,
                   sizeof bone->mOffsetMatrix) == 0)
            return i;
    if (!array_push(link_host(), skin, bone))
        link_fail_memory();
    return skin->count - 1;
}

// A vertex keeps its four heaviest joints.
static void add_weight(const rig_mesh *mesh, size_t joint, struct aiVertexWeight given) {
    size_t first = (size_t)given.mVertexId * 4, lightest = first;
    for (size_t i = first + 1; i < first + 4; i++)
        lightest = mesh->weights[i] < mesh->weights[lightest] ? i : lightest;
    if (given.mWeight > mesh->weights[lightest]) {
        mesh->weights[lightest] = MIN(given.mWeight, 1);
        mesh->joints[lightest] = (float)joint;
    }
}

static void weigh_mesh(rig_skin *skin, const struct aiMesh *given, rig_mesh *mesh) {
    uint64_t size = (uint64_t)given->mNumVertices * 4 * sizeof(float);
    mesh->joints = link_alloc(size);
    mesh->weights = link_alloc(size);
    for (unsigned b = 0; b < given->mNumBones; b++) {
        const struct aiBone *bone = given->mBones[b];
        size_t joint = joint_for(skin, bone);
        for (unsigned i = 0; bone->mWeights && i < bone->mNumWeights; i++)
            if (bone->mWeights[i].mVertexId < given->mNumVertices)
                add_weight(mesh, joint, bone->mWeights[i]);
    }
    for (size_t v = 0; v < given->mNumVertices; v++) {
        float *four = mesh->weights + v * 4, sum = four[0] + four[1] + four[2] + four[3];
        for (int i = 0; sum > 0 && i < 4; i++)
            four[i] /= sum;
    }
}

static void find_in_node(rig *rig, const struct aiNode *node, uint32_t depth_left) {
    map_value *number =
        map_insert(link_host(), &rig->numbers, node->mName.data, strlen(node->mName.data));
    if (!number || !array_push(link_host(), &rig->nodes, node))
        link_fail_memory();
    number->number = OR_DEFAULT(number->number, rig->nodes.count);

    rig_skin skin = {0};
    for (unsigned i = 0; i < node->mNumMeshes; i++) {
        unsigned mesh = node->mMeshes[i];
        if (mesh >= rig->scene->mNumMeshes || !rig->scene->mMeshes[mesh]->mNumBones ||
            rig->meshes[mesh].joints)
            continue;
        rig->meshes[mesh].skin = (uint32_t)rig->skins.count;
        weigh_mesh(&skin, rig->scene->mMeshes[mesh], &rig->meshes[mesh]);
    }
    if (skin.count && !array_push(link_host(), &rig->skins, skin))
        link_fail_memory();
    // A tree that is too deep is refused when it is written.
    for (unsigned i = 0; depth_left && i < node->mNumChildren; i++)
        find_in_node(rig, node->mChildren[i], depth_left - 1);
}

rig rig_find(const struct aiScene *scene, const assimp_request *request) {
    rig found = {scene, link_alloc((uint64_t)scene->mNumMeshes * sizeof(rig_mesh))};
    if (request->wants_nodes)
        find_in_node(&found, scene->mRootNode, request->limits.nesting);
    return found;
}

uint32_t rig_skin_of(const rig *rig, const struct aiNode *node) {
    for (unsigned i = 0; i < node->mNumMeshes; i++)
        if (node->mMeshes[i] < rig->scene->mNumMeshes && rig->meshes[node->mMeshes[i]].joints)
            return rig->meshes[node->mMeshes[i]].skin;
    return ASSIMP_NONE;
}

static void write_skin(const rig *rig, const rig_skin *skin) {
    link_record(ASSIMP_SKIN, "", &(uint32_t){(uint32_t)skin->count}, sizeof(uint32_t));
    for (size_t i = 0; i < skin->count; i++) {
        const char *name = skin->items[i]->mName.data;
        assimp_joint joint = {.node = rig_node_named(rig, name, strlen(name))};
        if (joint.node == ASSIMP_NONE)
            link_fail(BERTH_ERROR_CORRUPT, "the joint '%s' is no node", name);
        memcpy(&joint.inverse_bind, &skin->items[i]->mOffsetMatrix, sizeof joint.inverse_bind);
        link_write(&joint, sizeof joint);
    }
}

void rig_write_skins(const rig *rig) {
    for (size_t i = 0; i < rig->skins.count; i++)
        write_skin(rig, &rig->skins.items[i]);
}
