// A scene is reloaded by a successor: a second instance, unknown to the host, that stands where it
// does. Once that has loaded as much, the scene takes its asset, or its outfit of the same asset.
#include "stream/planner.h"

#include <string.h>

// In the units of a planner's effort.
enum {
    REVIEW_EFFORT = 500,
    TEXTURE_EFFORT = 2,
};

bool stream_reload(stream_planner *planner, instance *scene, const berth_scene_desc *desc) {
    instance *next =
        stream_find(planner, stream_open(planner, scene->spec->path, desc, scene->asset));
    if (next &&
        stream_place(planner, next, scene->copies, scene->copy_count) == PLACING_NO_MEMORY) {
        stream_close(planner, next);
        next = NULL;
    }
    if (!next)
        return false;
    if (scene->successor)
        stream_close(planner, scene->successor);
    instance_set_successor(scene, next);
    list_append(&planner->reloading, &scene->reloading);
    return true;
}

static bool takes_edits(const instance *scene) {
    return scene->successor->state == BERTH_SCENE_OPEN &&
           !instance_is_like(scene, scene->successor);
}

void stream_pass_on_edit(stream_planner *planner, instance *scene, node_edit edit) {
    instance *next = scene->successor;
    if (!takes_edits(scene))
        return;
    edit.node = edits_same_node(instance_content(scene), edit.node, instance_content(next));
    if (edit.node != BERTH_NONE && !stream_edit(planner, next, &edit))
        edits_carry_anew(scene->edits);
}

// The two are mostly in the same order, so each search goes on from the last.
static const char *first_new_warning(const berth_profile *old, const berth_profile *new) {
    for (size_t i = 0, at = 0; i < new->warning_count; i++) {
        size_t left = old->warning_count;
        while (left && strcmp(old->warnings[at++ % old->warning_count], new->warnings[i]) != 0)
            left--;
        if (!left)
            return new->warnings[i];
    }
    return "it is incomplete";
}

// Why the new is worse than what is there, as a half-written file would be; or NULL.
static const berth_error *flaw_of(const berth_scene_status *old, const berth_scene_status *new,
                                  berth_error *room) {
    if (new->state == BERTH_SCENE_FAILED)
        return new->error;
    if (old->state != BERTH_SCENE_OPEN)
        return NULL;
    const berth_profile *profile = new->profile;
    if (profile->accuracy != BERTH_ACCURACY_INCOMPLETE ||
        old->profile->accuracy == BERTH_ACCURACY_INCOMPLETE)
        return old->failures && old->error->code != BERTH_ERROR_IO ? NULL : new->error;
    error_set(room, BERTH_ERROR_CORRUPT, "%s", first_new_warning(old->profile, profile));
    error_name(room, profile->name);
    return room;
}

// A camera that never rests may keep either from ever being done.
static bool has_caught_up(const berth_scene_status *old, const berth_scene_status *new) {
    return new->progress == 1 || (new->coverage >= old->coverage &&new->progress >= old->progress);
}

// Without a camera, one that streams has no progress however long it waits.
static bool lacks_only_a_camera(const stream_planner *planner, const instance *next) {
    const gpu_asset *asset = next->asset;
    return next->state == BERTH_SCENE_OPEN && !planner->assets.viewed &&
           planner->last_round >= next->first_round && !asset->busy && !asset->coming_bytes &&
           !asset->unfinished && engine_decided(planner->engine, TIER_EAGER);
}

typedef struct verdict {
    bool ready;
    const berth_error *flaw;
} verdict;

// Two outfits of one asset share its progress and its failures, so this looks at the textures that
// only the new one has. One that is there but for its finest level is near enough.
static verdict judge_outfit(const stream_planner *planner, const instance *scene, int64_t *effort) {
    const instance *next = scene->successor;
    const gpu_asset *asset = next->asset;
    verdict verdict = {planner->last_round >= next->first_round && !asset->busy};
    for (uint32_t i = 0; !verdict.flaw && i < asset->model->texture_count; i++) {
        if (!outfit_uses(asset->model, next->terms.outfit, i) ||
            outfit_uses(asset->model, scene->terms.outfit, i))
            continue;
        *effort -= TEXTURE_EFFORT;
        const berth_texture_status *status = &asset->draws.textures[i];
        verdict.flaw = gpu_texture_error(asset, i);
        if (!verdict.flaw &&
            interest_standing(&asset->uses[i].user.texture->interest) == STANDING_COMING)
            verdict.ready &= status->slot && status->level <= status->wanted_level + 1;
    }
    return verdict;
}

static verdict judge(const stream_planner *planner, const instance *scene, berth_error *room,
                     int64_t *effort) {
    const instance *next = scene->successor;
    berth_scene_status old = stream_status(planner, scene), new = stream_status(planner, next);
    if (scene->asset == next->asset && old.state == BERTH_SCENE_OPEN &&
        new.state == BERTH_SCENE_OPEN)
        return instance_is_like(scene, next) ? (verdict){true}
                                             : judge_outfit(planner, scene, effort);
    return (verdict){has_caught_up(&old, &new) || lacks_only_a_camera(planner, next),
                     flaw_of(&old, &new, room)};
}

// Brings the successor's edits and draws up to date, and holds the verdict back until they are.
static void equip(stream_planner *planner, instance *scene, verdict *verdict, int64_t *effort) {
    static const berth_error no_memory = {BERTH_ERROR_MEMORY, "out of memory"};
    instance *next = scene->successor;
    editing editing = instance_carry_edits(scene, effort);
    if (editing == EDITING_NO_MEMORY)
        verdict->flaw = &no_memory;
    if (editing != EDITING_SAME) {
        world_moved(&planner->world, next);
        planner->outdated = true;
    }
    own_draws *own = instance_own_draws(next);
    verdict->ready &= (!own || own_draws_follow(own, &next->asset->draws, effort)) &&
                      editing == EDITING_SAME && edits_carried(scene->edits);
}

// A survey under way remembers places in the old asset's tree.
static void review(stream_planner *planner, instance *scene, int64_t *effort) {
    instance *next = scene->successor;
    if (scene->state == BERTH_SCENE_OPENING || next->state == BERTH_SCENE_OPENING)
        return;
    berth_error room;
    verdict verdict = judge(planner, scene, &room, effort);
    if (!verdict.flaw && takes_edits(scene))
        equip(planner, scene, &verdict, effort);
    if (planner->phase == PHASE_SURVEY || (!verdict.flaw && !verdict.ready))
        return;
    if (verdict.flaw) {
        instance_refuse_successor(planner->engine->host, scene, verdict.flaw);
    } else {
        instance_take_over(planner->engine->host, scene);
        world_replace(&planner->world, scene, next);
        planner->outdated = true;
    }
    stream_close(planner, next);
}

void stream_review_reloads(stream_planner *planner, int64_t *effort) {
    const list_node *first = NULL;
    for (; *effort > 0 && !list_empty(&planner->reloading); *effort -= REVIEW_EFFORT) {
        list_node *node = planner->reloading.next;
        if (node == first)
            return;
        list_append(&planner->reloading, node);
        review(planner, CONTAINER_OF(node, instance, reloading), effort);
        first = first || !list_linked(node) ? first : node;
    }
}
