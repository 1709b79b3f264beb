#include "stream/planner.h"

#include "stream/opening.h"
#include "stream/paging.h"

enum {
    CHORE_EFFORT = 20000,
    PLANTING_EFFORT = 8000,
    RELOAD_EFFORT = 8000,
    DETAIL_EFFORT = 6000,
    LOOKOUT_EFFORT = 500,
    TEND_EFFORT = 40,
    BUNDLE_EFFORT = 20,
    ROUTE_EFFORT = 150,
    BUFFER_EFFORT = 12,
    TEXTURE_EFFORT = 25,
};

// In updates.
enum {
    MOST_WAITING = 20,   // for which detail waits for a first round, which can take longer
    LONG_ROUND = 64,     // of travel; beside a shorter one a lookout takes more than it gives
    LOOKOUT_UPDATES = 8, // after which it begins again with what looks largest
};

// ---- Chores

static chore_result route_waiting(stream_planner *planner, gpu_asset *asset, int64_t *effort) {
    static const berth_error no_memory = {BERTH_ERROR_MEMORY, "out of memory"};
    while (!list_empty(&asset->waiting)) {
        chore_result joined = gpu_asset_join(asset, effort);
        if (joined == CHORE_PAUSED || *effort <= 0)
            return CHORE_PAUSED;
        instance *instance = CONTAINER_OF(asset->waiting.next, struct instance, waiting);
        *effort -= ROUTE_EFFORT;
        if (joined == CHORE_FAILED)
            instance_fail(planner->engine->host, instance, &no_memory);
        else
            instance_route(instance);
        if (instance->state == BERTH_SCENE_OPEN)
            world_moved(&planner->world, instance);
    }
    return CHORE_DONE;
}

// One asset after another, so that each is routed with the knowledge of all before it.
static void do_chores(stream_planner *planner, int64_t *effort) {
    const list_node *busy = &planner->assets.busy;
    while (!list_empty(busy) && *effort > 0) {
        gpu_asset *asset = CONTAINER_OF(busy->next, gpu_asset, node);
        if (route_waiting(planner, asset, effort) == CHORE_PAUSED ||
            gpu_asset_finish_chores(asset, effort) == CHORE_PAUSED)
            break;
    }
}

// ---- Rounds

static void begin_round(stream_planner *planner) {
    planner->outdated = false;
    planner->round = gpu_assets_begin_round(&planner->assets);
    world_begin_round(&planner->world, planner->round);
    survey_begin(&planner->survey, &planner->world, &planner->sightings, planner->round);
    planner->phase = PHASE_SURVEY;
    planner->round_updates = 0;
}

static bool conclude_all(interests *interests, void (*conclude)(interest *, uint32_t),
                         uint32_t round, int each, int64_t *effort) {
    for (interest *next; *effort > 0 && (next = interests_next_due(interests)); *effort -= each)
        conclude(next, round);
    return list_empty(&interests->due);
}

static void continue_round(stream_planner *planner, int64_t *effort) {
    interests *buffers = &planner->assets.buffers, *textures = &planner->assets.textures.interests;
    if (planner->phase == PHASE_SURVEY &&
        survey_continue(&planner->survey, &planner->views, effort)) {
        sightings_fall_due(&planner->sightings);
        planner->phase = PHASE_ASK;
    }
    if (planner->phase == PHASE_ASK && sightings_ask(&planner->sightings, planner->round, effort)) {
        interests_fall_due(buffers);
        interests_fall_due(textures);
        planner->phase = PHASE_WISH;
    }
    if (planner->phase == PHASE_WISH &&
        conclude_all(buffers, gpu_buffer_conclude, planner->round, BUFFER_EFFORT, effort) &&
        conclude_all(textures, texture_conclude, planner->round, TEXTURE_EFFORT, effort)) {
        world_end_round(&planner->world);
        planner->last_round = planner->round;
        planner->last_round_updates = planner->round_updates;
        planner->interrupted = false;
        planner->phase = PHASE_IDLE;
    }
}

// A travelling camera would pass things before a long round came back to them.
static void keep_lookout(stream_planner *planner) {
    uint32_t age = planner->round_updates++;
    if (MAX(age, planner->last_round_updates) < LONG_ROUND)
        return;
    if (age % LOOKOUT_UPDATES == 0 || planner->lookout.round != planner->round)
        survey_begin_lookout(&planner->lookout, &planner->world, &planner->sightings,
                             planner->round);
    int64_t effort = LOOKOUT_EFFORT;
    survey_continue(&planner->lookout, &planner->views, &effort);
    pace_spend(&planner->engine->pace, LOOKOUT_EFFORT - effort);
}

// A survey is cut short only once, or a camera that jumps every frame would never get a round.
static motion follow_views(stream_planner *planner) {
    motion motion = views_advance(&planner->views);
    bool viewed = planner->views.count > 0, first = viewed && !planner->assets.viewed;
    planner->outdated |= motion != MOTION_NONE;
    gpu_assets_set_viewed(&planner->assets, viewed);
    if (first)
        planner->viewed_round = planner->assets.next_round;
    if (motion == MOTION_JUMP)
        planner->jump_round = planner->assets.next_round;
    // One that began without a camera has missed too much, in whatever phase it is.
    if (first && planner->phase != PHASE_IDLE)
        planner->phase = PHASE_IDLE;
    if (motion == MOTION_JUMP && planner->phase != PHASE_IDLE && !planner->interrupted) {
        planner->phase = PHASE_IDLE;
        planner->interrupted = true;
    }
    return motion;
}

static bool round_due(const stream_planner *planner) {
    return planner->outdated || planner->assets.outdated ||
           planner->world.planting == PLANTING_READY;
}

// The first round from a new place shows what else there is to want. A camera that has begun to
// swing will either stop somewhere else, or go on until all round it counts as seen.
static foresight foresee(stream_planner *planner) {
    bool first = planner->phase != PHASE_IDLE &&
                 planner->last_round < MAX(planner->viewed_round, planner->jump_round);
    planner->first_round_updates = first ? planner->first_round_updates + 1 : 0;
    if (first && planner->first_round_updates <= MOST_WAITING)
        return FORESEE_MANY;
    if (views_swinging(&planner->views))
        planner->swing_round = planner->assets.next_round;
    return planner->last_round < planner->swing_round ? FORESEE_CHANGE : FORESEE_NOTHING;
}

static void tend_bundles(list_node *untended, int64_t effort) {
    list_node waiting;
    list_init(&waiting);
    for (; effort > 0 && !list_empty(untended); effort -= BUNDLE_EFFORT) {
        list_node *node = untended->next;
        if (!bundle_tend(CONTAINER_OF(node, bundle, tending)))
            list_append(&waiting, node);
    }
    list_splice(untended, &waiting);
}

static void look_after_detail(stream_planner *planner, int64_t effort) {
    gpu_assets *assets = &planner->assets;
    int64_t paging_effort = effort;
    LIST_FOR_EACH (node, &assets->pagings)
        if (paging_effort > 0)
            paging_advance(CONTAINER_OF(node, paging, node), planner->last_round, &paging_effort);
    // They take turns at being first.
    if (paging_effort <= 0)
        list_append(&assets->pagings, assets->pagings.next);
    tend_bundles(&assets->untended_bundles, effort / 4);
    for (list_node *node; effort > 0 && (node = list_pop(&assets->untended)); effort -= TEND_EFFORT)
        ladder_tend(CONTAINER_OF(node, mesh_ladder, tending));
    builds_start(&assets->builds);
}

static bool detail_settled(const stream_planner *planner) {
    LIST_FOR_EACH (node, &planner->assets.pagings)
        if (!paging_settled(CONTAINER_OF(node, paging, node), planner->last_round))
            return false;
    return list_empty(&planner->assets.untended) && list_empty(&planner->assets.untended_bundles) &&
           builds_settled(&planner->assets.builds);
}

void stream_update(stream_planner *planner) {
    bool travels = follow_views(planner) == MOTION_SMOOTH && views_travelling(&planner->views);
    pace *pace = &planner->engine->pace;
    int64_t effort = CHORE_EFFORT;
    do_chores(planner, &effort);
    pace_spend(pace, (CHORE_EFFORT - effort) / 2);
    effort = RELOAD_EFFORT;
    stream_review_reloads(planner, &effort);
    pace_spend(pace, RELOAD_EFFORT - effort);
    if (planner->phase != PHASE_IDLE && travels)
        keep_lookout(planner);
    if (planner->phase == PHASE_IDLE && round_due(planner))
        begin_round(planner);
    int64_t allowed = effort = engine_planning_effort(planner->engine);
    continue_round(planner, &effort);
    pace_spend(pace, allowed - effort);
    look_after_detail(planner, DETAIL_EFFORT);
    world_gather(&planner->world, PLANTING_EFFORT);
    engine_set_foresight(planner->engine, foresee(planner));
}

bool stream_settled(const stream_planner *planner) {
    return planner->phase == PHASE_IDLE && !round_due(planner) && views_settled(&planner->views) &&
           list_empty(&planner->assets.busy) && list_empty(&planner->reloading) &&
           planner->world.planting != PLANTING_GATHER && detail_settled(planner);
}

// ---- Scenes

void stream_init(stream_planner *planner, engine *engine, berth_files *files) {
    planner->engine = engine;
    planner->files = files;
    gpu_assets_init(&planner->assets, engine);
    world_init(&planner->world, engine);
    sightings_init(&planner->sightings);
    list_init(&planner->reloading);
}

void stream_close_all(stream_planner *planner) {
    const handle_table *instances = &planner->world.instances;
    for (size_t i = 0; i < instances->entries.count; i++)
        if (instances->entries.items[i].object)
            stream_close(planner, instances->entries.items[i].object);
}

void stream_free(stream_planner *planner) {
    do_chores(planner, &(int64_t){INT64_MAX});
    world_free(&planner->world);
    gpu_assets_free(&planner->assets);
}

uint64_t stream_open(stream_planner *planner, const char *path, const berth_scene_desc *desc,
                     gpu_asset *present) {
    berth_scene_desc plain = *desc;
    plain.compress = engine_compress(planner->engine, desc->compress);
    instance *instance = instance_create(planner->engine->host, path, &plain);
    if (!instance)
        return 0;
    if (world_add(&planner->world, instance) &&
        opening_start(instance, &planner->assets, planner->files, present))
        return instance->plot.handle;
    stream_close(planner, instance);
    return 0;
}

void stream_close(stream_planner *planner, instance *instance) {
    if (instance->successor)
        stream_close(planner, instance->successor);
    if (instance->opening)
        opening_cancel(instance->opening);
    world_remove(&planner->world, instance);
    instance_destroy(planner->engine->host, instance);
}

placing stream_place(stream_planner *planner, instance *instance, const berth_transform *copies,
                     uint32_t count) {
    placing placing = instance_place(planner->engine->host, instance, copies, count);
    if (placing == PLACING_MOVED && instance->state == BERTH_SCENE_OPEN) {
        world_moved(&planner->world, instance);
        planner->outdated = true;
    }
    // One that stays behind for want of memory only loads for the old place.
    if (placing == PLACING_MOVED && instance->successor)
        stream_place(planner, instance->successor, instance->copies, count);
    return placing;
}

bool stream_edit(stream_planner *planner, instance *instance, const node_edit *edit) {
    editing editing = instance_edit(instance, edit);
    if (editing >= EDITING_GREW)
        world_moved(&planner->world, instance);
    planner->outdated |= editing != EDITING_SAME;
    if (instance->successor && editing != EDITING_SAME)
        stream_pass_on_edit(planner, instance, edits_get(instance->edits, edit->node));
    return editing != EDITING_NO_MEMORY;
}
