#include "import/assimp/program/convert.h"
#include "import/assimp/program/morphs.h"
#include "import/number.h"

#include <assimp/anim.h>
#include <berth/content.h>

#include <math.h>
#include <string.h>

#define STRAY_CHANNEL "a channel whose node or morph targets are not there is left out"

// Where a file states none.
static const double USUAL_TICKS_PER_SECOND = 25;

// `curve` has keys of either type; `vectors` is NULL for rotations.
static void write_channel(const struct aiNodeAnim *curve, const struct aiVectorKey *vectors,
                          assimp_channel channel, double ticks) {
    const struct aiQuatKey *turns =
        channel.property == BERTH_PROPERTY_ROTATION ? curve->mRotationKeys : NULL;
    if (!channel.key_count || (!vectors && !turns))
        return;
    uint32_t last = channel.key_count - 1;
    channel.seconds = number_to_float((turns ? turns[last].mTime : vectors[last].mTime) / ticks);
    channel.components = turns ? 4 : 3;
    link_record(ASSIMP_CHANNEL, "", &channel, sizeof channel);
    for (uint32_t i = 0; i <= last; i++)
        link_write(&(float){number_to_float((turns ? turns[i].mTime : vectors[i].mTime) / ticks)},
                   sizeof(float));
    for (uint32_t i = 0; i <= last; i++) {
        if (turns)
            link_write((float[]){turns[i].mValue.x, turns[i].mValue.y, turns[i].mValue.z,
                                 turns[i].mValue.w},
                       4 * sizeof(float));
        else
            link_write(&vectors[i].mValue, 3 * sizeof(float));
    }
}

// FBX calls it after its node, with a star and the number of the node's geometry.
static uint32_t morphed_node(const rig *rig, const char *name) {
    const char *star = strrchr(name, '*');
    uint32_t node = rig_node_named(rig, name, strlen(name));
    return node == ASSIMP_NONE && star ? rig_node_named(rig, name, (size_t)(star - name)) : node;
}

static const struct aiMesh *morphed_mesh(const rig *rig, const struct aiNode *node) {
    for (unsigned i = 0; i < node->mNumMeshes; i++)
        if (node->mMeshes[i] < rig->scene->mNumMeshes &&
            morphs_are_whole(rig->scene->mMeshes[node->mMeshes[i]]))
            return rig->scene->mMeshes[node->mMeshes[i]];
    return NULL;
}

// An FBX's keys count its channels. One with in-between shapes gives several targets of one name,
// and the last is the full shape. Returns how many there are.
static uint32_t find_targets_of_channels(const struct aiMesh *mesh, uint32_t *targets) {
    uint32_t count = 0;
    for (uint32_t t = 0; t < mesh->mNumAnimMeshes; t++) {
        const char *name = mesh->mAnimMeshes[t]->mName.data;
        count += !t || !*name || strcmp(name, mesh->mAnimMeshes[t - 1]->mName.data) != 0;
        targets[count - 1] = t;
    }
    return count;
}

// A key gives only the weights that were keyed at its time. The others, which are NaN so far, lie
// on the line between their own keys. `stride` leads from one key's weight to the next's.
static void fill_between_keys(const struct aiMeshMorphAnim *curve, float *weights, size_t stride) {
    const struct aiMeshMorphKey *keys = curve->mKeys;
    for (size_t gap = 0, count = curve->mNumKeys, end; gap < count; gap = end + 1) {
        for (end = gap; end < count && isnan(weights[end * stride]);)
            end++;
        size_t from = gap ? gap - 1 : end, to = end < count ? end : from;
        for (size_t key = gap; key < end && from == count; key++)
            weights[key * stride] = 0;
        for (size_t key = gap; key < end && from < count; key++) {
            double span = keys[to].mTime - keys[from].mTime;
            double share = span > 0 ? (keys[key].mTime - keys[from].mTime) / span : 0;
            weights[key * stride] = number_to_float(weights[from * stride] * (1 - share) +
                                                    weights[to * stride] * share);
        }
    }
}

static void write_weights(const rig *rig, const struct aiMeshMorphAnim *curve, double start,
                          double ticks) {
    uint32_t node = morphed_node(rig, curve->mName.data), keys = curve->mNumKeys;
    const struct aiMesh *mesh =
        node == ASSIMP_NONE ? NULL : morphed_mesh(rig, rig->nodes.items[node]);
    if (!mesh)
        link_record(ASSIMP_WARNING, STRAY_CHANNEL, NULL, 0);
    if (!mesh || !keys)
        return;
    size_t width = mesh->mNumAnimMeshes;
    uint32_t *targets = link_alloc(width * sizeof *targets);
    uint32_t channels = find_targets_of_channels(mesh, targets);
    float *weights = link_alloc((uint64_t)keys * width * sizeof *weights);
    for (size_t i = 0; i < keys * width; i++)
        weights[i] = NAN;
    assimp_channel channel = {node, BERTH_PROPERTY_WEIGHTS, keys,
                              number_to_float((curve->mKeys[keys - 1].mTime - start) / ticks),
                              (uint32_t)width};
    link_record(ASSIMP_CHANNEL, "", &channel, sizeof channel);
    for (size_t k = 0; k < keys; k++) {
        const struct aiMeshMorphKey *key = &curve->mKeys[k];
        link_write(&(float){number_to_float((key->mTime - start) / ticks)}, sizeof(float));
        for (unsigned i = 0; i < key->mNumValuesAndWeights; i++)
            if (key->mValues[i] < channels)
                weights[k * width + targets[key->mValues[i]]] = number_to_float(key->mWeights[i]);
    }
    for (size_t target = 0; target < width; target++)
        fill_between_keys(curve, weights + target, width);
    link_write(weights, keys * width * sizeof *weights);
    mem_free(link_host(), weights);
    mem_free(link_host(), targets);
}

// Assimp starts an FBX clip that states no span at its first key of a node. Without one, it leaves
// the times far below zero, and the duration too.
static double start_of(const struct aiAnimation *clip) {
    double start = 0;
    for (unsigned i = 0; clip->mDuration < 0 && i < clip->mNumMorphMeshChannels; i++)
        if (clip->mMorphMeshChannels[i]->mNumKeys)
            start = MIN(start, clip->mMorphMeshChannels[i]->mKeys[0].mTime);
    return start;
}

void convert_clip(const rig *rig, const struct aiAnimation *clip) {
    double ticks = clip->mTicksPerSecond > 0 ? clip->mTicksPerSecond : USUAL_TICKS_PER_SECOND;
    link_record(ASSIMP_CLIP, clip->mName.data, NULL, 0);
    for (unsigned i = 0; i < clip->mNumChannels; i++) {
        const struct aiNodeAnim *curve = clip->mChannels[i];
        uint32_t node = rig_node_named(rig, curve->mNodeName.data, strlen(curve->mNodeName.data));
        if (node == ASSIMP_NONE) {
            link_record(ASSIMP_WARNING, STRAY_CHANNEL, NULL, 0);
            continue;
        }
        write_channel(curve, curve->mPositionKeys,
                      (assimp_channel){node, BERTH_PROPERTY_TRANSLATION, curve->mNumPositionKeys},
                      ticks);
        write_channel(curve, NULL,
                      (assimp_channel){node, BERTH_PROPERTY_ROTATION, curve->mNumRotationKeys},
                      ticks);
        write_channel(curve, curve->mScalingKeys,
                      (assimp_channel){node, BERTH_PROPERTY_SCALE, curve->mNumScalingKeys}, ticks);
    }
    double start = start_of(clip);
    for (unsigned i = 0; i < clip->mNumMorphMeshChannels; i++)
        write_weights(rig, clip->mMorphMeshChannels[i], start, ticks);
}
