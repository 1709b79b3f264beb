#include "stream/survey.h"

#include "base/arith.h"
#include "base/space.h"

#include <math.h>

// How far outside a frustum, as the sine of an angle, a mesh on screen may go and still count so.
static const float EDGE = 0.1F;

// What a pixel is worth where it is not on screen. From beside the frustum to behind it the worth
// falls smoothly, since a step would make a trembling camera load and evict.
static const float AHEAD_WEIGHT = 1.0F / 4, BESIDE_WEIGHT = 1.0F / 8, BEHIND_WEIGHT = 1.0F / 32;

// In radii: from inside its bounds a mesh counts as this near.
static const float NEAREST = 1.0F / 1024;

enum {
    NODE_EFFORT = 2
};

typedef struct look {
    float distance; // to the sphere's surface, 0 from inside
    float outside;  // the frustum: at most 0 if any of it is in, else about the sine of an angle
} look;

static inline look look_at(const lens *lens, const float center[3], float radius) {
    const camera *camera = &lens->camera;
    float at[3];
    for (int row = 0; row < 3; row++) {
        const float *m = lens->to_view.m[row];
        at[row] = m[0] * center[0] + m[1] * center[1] + m[2] * center[2] + m[3];
    }
    float range = sqrtf(at[0] * at[0] + at[1] * at[1] + at[2] * at[2]);
    float side =
        fabsf(at[0]) * camera->cosine[0] - at[2] * camera->sine[0] - camera->half_extent[0];
    float top = fabsf(at[1]) * camera->cosine[1] - at[2] * camera->sine[1] - camera->half_extent[1];
    float depth = MAX(-at[2], at[2] - camera->far_distance);
    float outside = MAX(MAX(side, top), depth) - radius;
    float distance = MAX(range - radius, 0);
    float unit = camera->orthographic ? camera->half_extent[1] : distance;
    return (look){distance, outside / MAX(unit, FLT_MIN)};
}

static inline float pixels_of(const camera *camera, float radius, float distance) {
    float unit = camera->orthographic ? 1 : MAX(distance, radius * NEAREST + FLT_MIN);
    return 2 * camera->focal * (radius / unit);
}

static inline float unseen_weight(const lens *lens, float outside) {
    if (lens->ahead)
        return outside <= 0 ? AHEAD_WEIGHT : 0;
    return BESIDE_WEIGHT - (BESIDE_WEIGHT - BEHIND_WEIGHT) * MIN(MAX(outside, 0), 1);
}

static inline bool worth_noting(const lens *lens, float pixels, float outside) {
    if (!lens->ahead && outside <= EDGE)
        return pixels >= SMALLEST_SEEN_PIXELS * KEEPING;
    return pixels * unseen_weight(lens, outside) >= SMALLEST_UNSEEN_PIXELS * KEEPING;
}

// With an unload radius, all that is within it must be noted, or it would count as beyond.
static inline bool matters(const survey *survey, const lens *lens, float pixels, look look) {
    const stream_scene *scene = survey->scene;
    if (scene->unload_radius > 0 && !lens->ahead)
        return look.distance <= scene->unload_radius;
    return worth_noting(lens, pixels * MAX(scene->priority, 1), look.outside);
}

static void note_item(const survey *survey, const lens *lens, const tree_item *item,
                      mesh_list *candidates) {
    stream_scene *scene = survey->scene;
    float radius = item->bounds.radius * survey->scale;
    look look = look_at(lens, item->bounds.center, radius);
    float pixels = pixels_of(&lens->camera, radius, look.distance);
    if (!matters(survey, lens, pixels, look))
        return;

    sighting *sighting = &scene->sightings[item->mesh];
    if (sighting->round != survey->round) {
        *sighting = (struct sighting){.round = survey->round, .nearest = FLT_MAX};
        stream_mesh *mesh = &scene->meshes[item->mesh];
        if (!mesh->listed)
            candidates->items[candidates->count++] = mesh;
        mesh->listed = true;
    }
    sighting->around = MAX(sighting->around, pixels * unseen_weight(lens, look.outside));
    if (lens->ahead)
        return;
    sighting->nearest = MIN(sighting->nearest, look.distance);
    if (look.outside <= EDGE)
        sighting->edge = MAX(sighting->edge, pixels);
    if (look.outside <= 0) {
        sighting->seen = MAX(sighting->seen, pixels);
        sighting->area += MIN(pixels * pixels, lens->camera.screen_area);
    }
}

// Whether anything below a node could matter: its largest item, at its nearest and most central.
static bool node_matters(const survey *survey, const lens *lens, const tree_node *node) {
    float radius = node->bounds.radius * survey->scale;
    look look = look_at(lens, node->bounds.center, radius);
    float pixels = pixels_of(&lens->camera, node->largest_radius * survey->scale, look.distance);
    // An item at the node's far side is outside by a smaller angle.
    if (!lens->camera.orthographic)
        look.outside *= look.distance / (look.distance + 2 * radius + FLT_MIN);
    return matters(survey, lens, pixels, look);
}

bool survey_continue(survey *survey, mesh_list *candidates, int64_t *effort) {
    const tree *tree = &survey->scene->tree;
    while (survey->next_node < tree->node_count) {
        if (*effort <= 0)
            return false;
        const tree_node *node = &tree->nodes[survey->next_node];
        bool entered = false;
        for (const lens *lens = survey->lenses; lens < survey->lenses + survey->lens_count;
             lens++) {
            *effort -= NODE_EFFORT;
            if (!node_matters(survey, lens, node))
                continue;
            entered = true;
            if (!node->count)
                break;
            for (uint32_t i = 0; i < node->count; i++)
                note_item(survey, lens, &tree->items[node->first + i], candidates);
            *effort -= node->count;
        }
        survey->next_node = entered ? survey->next_node + 1 : node->after;
    }
    return true;
}

static void add_lens(survey *survey, const camera *camera, bool ahead) {
    berth_transform from_world;
    for (int row = 0; row < 3; row++) {
        from_world.m[row][3] = 0;
        for (int column = 0; column < 3; column++) {
            from_world.m[row][column] = camera->axes[row][column];
            from_world.m[row][3] -= camera->axes[row][column] * camera->position[column];
        }
    }
    survey->lenses[survey->lens_count++] =
        (lens){*camera, transform_multiply(&from_world, &survey->scene->transform), ahead};
}

void survey_begin(survey *survey, stream_scene *scene, const views *views, const camera *ahead,
                  uint32_t round) {
    survey->scene = scene;
    survey->round = round;
    survey->next_node = survey->lens_count = 0;
    survey->scale = 0;
    for (int column = 0; column < 3; column++) {
        float(*m)[4] = scene->transform.m;
        survey->scale =
            MAX(survey->scale, hypotf(hypotf(m[0][column], m[1][column]), m[2][column]));
    }
    for (uint32_t i = 0; i < views->count; i++)
        add_lens(survey, &views->cameras[i], false);
    if (ahead)
        add_lens(survey, ahead, true);
}
