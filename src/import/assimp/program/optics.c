// Cameras and lights. Assimp's angles and directions mean something else in each format, so only
// FBX's and Collada's are taken.
#include "import/assimp/program/convert.h"

#include <assimp/version.h>

#include <math.h>
#include <string.h>

#define PI 3.14159265F

// What Assimp gives for a camera whose angle it could not work out is at most a degree.
#define LEAST_ANGLE (1.001F * PI / 180)

// Assimp ties a camera or a light to its node by name alone. Those of one name take the nodes of
// that name in order, if they are as many.
typedef struct namesakes {
    uint32_t next_node;                          // of each node
    uint32_t node_count, taker_count, next_free; // of the first of a name
} namesakes;

static uint32_t first_named(const rig *rig, const struct aiString *name) {
    return rig_node_named(rig, name->data, strlen(name->data));
}

static namesakes *find_namesakes(const rig *rig) {
    namesakes *all = link_alloc(rig->nodes.count * sizeof *all);
    for (uint32_t node = (uint32_t)rig->nodes.count; node--;) {
        namesakes *first = &all[first_named(rig, &rig->nodes.items[node]->mName)];
        all[node].next_node = first->next_free;
        first->next_free = node;
        first->node_count++;
    }
    return all;
}

static void count_taker(const rig *rig, namesakes *all, const struct aiString *name) {
    uint32_t first = first_named(rig, name);
    if (first != ASSIMP_NONE)
        all[first].taker_count++;
}

static uint32_t take_node(const rig *rig, namesakes *all, const struct aiString *name) {
    uint32_t first = first_named(rig, name);
    if (first == ASSIMP_NONE || all[first].node_count != all[first].taker_count) {
        link_record(ASSIMP_WARNING,
                    "a camera or a light is on no node, since several share its name", NULL, 0);
        return ASSIMP_NONE;
    }
    uint32_t node = all[first].next_free;
    all[first].next_free = all[node].next_node;
    return node;
}

static float vertical_angle(const struct aiCamera *camera, bool is_fbx) {
    bool halved = is_fbx && aiGetVersionMajor() * 100 + aiGetVersionMinor() >= 503;
    float across = camera->mHorizontalFOV * (halved ? 2.0F : 1.0F);
    bool known = across > LEAST_ANGLE && across < PI && camera->mAspect > 0;
    return known ? 2 * atanf(tanf(across / 2) / camera->mAspect) : 0;
}

void convert_cameras(const rig *rig, bool is_fbx, float unit) {
    const struct aiScene *scene = rig->scene;
    namesakes *all = find_namesakes(rig);
    for (unsigned i = 0; i < scene->mNumCameras; i++)
        count_taker(rig, all, &scene->mCameras[i]->mName);
    for (unsigned i = 0; i < scene->mNumCameras; i++) {
        const struct aiCamera *given = scene->mCameras[i];
        assimp_camera camera = {take_node(rig, all, &given->mName),
                                {given->mLookAt.x, given->mLookAt.y, given->mLookAt.z},
                                vertical_angle(given, is_fbx),
                                given->mAspect,
                                given->mClipPlaneNear * unit,
                                given->mClipPlaneFar * unit};
        link_record(ASSIMP_CAMERA, given->mName.data, &camera, sizeof camera);
    }
}

static assimp_light describe_light(const struct aiLight *given) {
    bool is_spot = given->mType == aiLightSource_SPOT;
    struct aiColor3D color =
        given->mType == aiLightSource_AMBIENT ? given->mColorAmbient : given->mColorDiffuse;
    float intensity = fmaxf(fmaxf(color.r, color.g), color.b);
    float dimming = intensity > 0 ? 1 / intensity : 0;
    float outer = is_spot ? fminf(given->mAngleOuterCone, PI) / 2 : 0;
    return (assimp_light){.kind = is_spot                               ? BERTH_LIGHT_SPOT
                                  : given->mType == aiLightSource_POINT ? BERTH_LIGHT_POINT
                                  : given->mType == aiLightSource_DIRECTIONAL
                                      ? BERTH_LIGHT_DIRECTIONAL
                                      : BERTH_LIGHT_UNKNOWN,
                          {given->mDirection.x, given->mDirection.y, given->mDirection.z},
                          {color.r * dimming, color.g * dimming, color.b * dimming},
                          intensity,
                          fminf(given->mAngleInnerCone / 2, outer),
                          outer};
}

void convert_lights(const rig *rig) {
    const struct aiScene *scene = rig->scene;
    namesakes *all = find_namesakes(rig);
    for (unsigned i = 0; i < scene->mNumLights; i++)
        count_taker(rig, all, &scene->mLights[i]->mName);
    for (unsigned i = 0; i < scene->mNumLights; i++) {
        assimp_light light = describe_light(scene->mLights[i]);
        light.node = take_node(rig, all, &scene->mLights[i]->mName);
        link_record(ASSIMP_LIGHT, scene->mLights[i]->mName.data, &light, sizeof light);
    }
}
