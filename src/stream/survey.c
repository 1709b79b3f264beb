#include "stream/survey.h"

#include "base/prefetch.h"
#include "base/space.h"
#include "stream/paging.h"

// Meshes that are smaller than these on screen are not worth their memory.
static const float SMALLEST_SEEN_PIXELS = 1, SMALLEST_UNSEEN_PIXELS = 4; // the second is weighted

// A mesh stays wanted down to this share of the size at which it becomes so.
static const float KEEPING = 0.5F;

// How far outside a frustum, as the sine of an angle, a mesh on screen may go and still count so.
static const float EDGE = 0.1F;

enum {
    NODE_EFFORT = 2,
    ITEM_EFFORT = 2,
    LENS_EFFORT = 10,
    BRANCH_EFFORT = 6,
    INSTANCE_EFFORT = 20, // these two are seldom in the cache
    ASSET_EFFORT = 60,
    SMALL_BRANCH = 16, // nodes; it is walked whole
};

// The cameras as seen from one copy, or from the world.
typedef struct focus {
    instance *instance; // NULL for the world
    uint32_t copy;
    const tree *tree;
    float priority;
    lens lenses[BERTH_MAX_VIEWS + 1];
} focus;

// One update's part of a survey.
typedef struct pass {
    survey *survey;
    camera cameras[BERTH_MAX_VIEWS + 1];
    uint32_t camera_count;
    focus world, copy;
    int64_t effort;
} pass;

static void set_lenses(pass *pass, focus *focus, const berth_transform *to_world) {
    for (uint32_t i = 0; i < pass->camera_count; i++)
        lens_init(&focus->lenses[i], &pass->cameras[i], to_world);
    pass->effort -= LENS_EFFORT * (int64_t)pass->camera_count;
}

static focus *focus_on_copy(pass *pass, instance *instance, uint32_t copy) {
    focus *focus = &pass->copy;
    if (!instance || copy >= instance->copy_count || !instance->asset->model->tree.node_count)
        return NULL;
    if (focus->instance != instance || focus->copy != copy) {
        pass->effort -= focus->tree == &instance->asset->model->tree ? 0 : ASSET_EFFORT;
        focus->instance = instance;
        focus->copy = copy;
        focus->tree = &instance->asset->model->tree;
        focus->priority = instance->priority;
        set_lenses(pass, focus, &instance->copies[copy]);
    }
    return focus;
}

// NULL if the copy is gone.
static focus *focus_on(pass *pass, const branch *branch) {
    if (!branch->handle)
        return &pass->world;
    return focus_on_copy(pass, handle_find(&pass->survey->world->instances, branch->handle),
                         branch->copy);
}

// ---- Looking

static bool in_view(const camera *camera, look look, float edge) {
    return !camera->ahead &&
           (look.outside <= edge || (camera->panoramic && look.distance <= camera->far_distance));
}

// Whether a thing of at most this size, and at best so placed, could be noted. With a radius, all
// that is within it must be, or it would count as beyond.
static bool matters(const pass *pass, const focus *focus, const camera *camera, float pixels,
                    look look) {
    if (focus->instance && focus->instance->terms.bounded)
        return !camera->ahead && look.distance <= focus->instance->reach;
    if (!focus->instance && look.distance < pass->survey->world->current.reach)
        return true;
    if (in_view(camera, look, EDGE))
        return pixels >= SMALLEST_SEEN_PIXELS * KEEPING;
    return pixels * pixel_worth(camera, look.outside) >= SMALLEST_UNSEEN_PIXELS * KEEPING;
}

// The most pixels that anything in a sphere can span, weighted, or negative if nothing matters.
static float promise_of(pass *pass, const focus *focus, const float center[3], float radius,
                        float largest_radius) {
    float best = -1;
    pass->effort -= NODE_EFFORT * (int64_t)pass->camera_count;
    for (const lens *lens = focus->lenses; lens < focus->lenses + pass->camera_count; lens++) {
        const camera *camera = lens->camera;
        look look = look_at_sphere(lens, center, radius * lens->stretch);
        float pixels =
            pixels_of(camera, largest_radius * lens->stretch, look.distance) * focus->priority;
        // A thing at the far side is outside by a smaller angle.
        if (!camera->orthographic)
            look.outside *= look.distance / (look.distance + 2 * radius * lens->stretch + FLT_MIN);
        if (matters(pass, focus, camera, pixels, look))
            best = MAX(pixels * pixel_worth(camera, look.outside), MAX(best, 0));
    }
    return best;
}

static float node_promise(pass *pass, const focus *focus, uint32_t index) {
    const tree_node *node = &focus->tree->nodes[index];
    return promise_of(pass, focus, node->center, node->radius, node->largest_radius);
}

// Every threshold is lower for staying than for coming, so a camera that trembles changes nothing.
static sight sight_of(const instance *instance, const camera *camera, sight before, float pixels,
                      look look) {
    bool was_seen = before == SIGHT_SEEN, was_wanted = before >= SIGHT_AROUND;
    if (in_view(camera, look, was_seen ? EDGE : 0) &&
        pixels >= SMALLEST_SEEN_PIXELS * (was_seen ? KEEPING : 1))
        return SIGHT_SEEN;
    if (pixels * pixel_worth(camera, look.outside) >=
        SMALLEST_UNSEEN_PIXELS * (was_wanted ? KEEPING : 1))
        return SIGHT_AROUND;
    if (!instance->terms.bounded)
        return SIGHT_NONE;
    return instance->terms.eager_geometry ? SIGHT_EAGER : SIGHT_IN_REACH;
}

static float area_of(const camera *camera, float pixels) {
    return MIN(pixels * pixels, camera->screen_area);
}

static void note_item(pass *pass, const focus *focus, const lens *lens, const tree_item *item,
                      const berth_transform *edited) {
    instance *instance = focus->instance;
    const camera *camera = lens->camera;
    float radius = item->largest_radius * lens->stretch;
    look look = look_at_sphere(lens, item->center, radius);
    look.distance = distance_to_box(lens, item, look);
    float pixels = pixels_of(camera, radius, look.distance), priority = instance->priority;
    if (!matters(pass, focus, camera, pixels * priority, look))
        return;

    sight before = instance->asset->sightings.of[item->id].held.sight;
    view_of_mesh view = {.sight = SIGHT_IN_REACH};
    if (!instance->terms.bounded || look.distance <= instance->load_radius ||
        before > SIGHT_IN_REACH) {
        float worth = pixel_worth(camera, look.outside);
        // While the camera turns, detail is the same all round, so that it need not change hands.
        bool all_round = worth < 1 && in_view(camera, look, 0);
        float detail_worth = (all_round ? 1 : worth) * camera->texture_weight;
        worth = all_round && instance->asset->model->meshes[item->id].housing ? 1 : worth;
        view = (view_of_mesh){area_of(camera, pixels) * (worth * priority) * (worth * priority),
                              area_of(camera, pixels) * (detail_worth * priority) *
                                  (detail_worth * priority),
                              pixels * detail_worth,
                              pixels,
                              (uint8_t)sight_of(instance, camera, before, pixels * priority, look),
                              instance->terms.precedence,
                              instance->terms.bounded && instance->terms.eager_textures};
    }
    if (!view.sight)
        return;
    if (pass->survey->is_lookout) {
        pass->effort -= sighting_spot(pass->survey->sightings, instance->asset, item->id,
                                      pass->survey->round, &view);
        return;
    }
    const mesh_ladder *ladder = list_empty(&instance->asset->page_draws.pagings)
                                    ? NULL
                                    : instance->asset->ladder_of[item->id];
    if (ladder && ladder->built && ladder->built->paging && view.sight >= SIGHT_AROUND)
        paging_note(ladder->built->paging, pass->survey->round, lens, pixels, edited);
    bool shown = view.sight == SIGHT_SEEN && look.outside <= 0;
    world_note_sight(pass->survey->world, instance, shown);
    pass->effort -= sighting_note(pass->survey->sightings, instance->asset, item->id,
                                  pass->survey->round, &view, shown ? area_of(camera, pixels) : 0);
}

static void note_leaf(pass *pass, const focus *focus, const tree_node *leaf) {
    const tree_item *items = focus->tree->items + leaf->first;
    const edits *edits = focus->instance->edits;
    for (uint32_t i = 0; i < leaf->count; i++)
        PREFETCH(focus->instance->asset->sightings.of[items[i].id]);
    for (const lens *lens = focus->lenses; lens < focus->lenses + pass->camera_count; lens++) {
        // Only what lies ahead counts for that camera, which is little.
        if (lens->camera->ahead &&
            look_at_sphere(lens, leaf->center, leaf->radius * lens->stretch).outside > 0)
            continue;
        for (uint32_t i = 0; i < leaf->count; i++)
            if (!edits || !edits_replace(edits, leaf->first + i))
                note_item(pass, focus, lens, &items[i], NULL);
        pass->effort -= ITEM_EFFORT * (int64_t)leaf->count;
    }
}

// ---- The heap of branches

static void push_branch(pass *pass, const focus *focus, branch branch) {
    survey *survey = pass->survey;
    branch.promise = node_promise(pass, focus, branch.node);
    if (branch.promise < 0)
        return;
    uint32_t place = survey->branch_count++;
    for (; place && survey->branches[(place - 1) / 2].promise < branch.promise;
         place = (place - 1) / 2)
        survey->branches[place] = survey->branches[(place - 1) / 2];
    survey->branches[place] = branch;
}

static branch pop_branch(survey *survey) {
    branch *heap = survey->branches, best = heap[0], last = heap[--survey->branch_count];
    uint32_t place = 0;
    for (uint32_t child; (child = 2 * place + 1) < survey->branch_count; place = child) {
        child += child + 1 < survey->branch_count && heap[child + 1].promise > heap[child].promise;
        if (heap[child].promise <= last.promise)
            break;
        heap[place] = heap[child];
    }
    heap[place] = last;
    return best;
}

// A small branch of the world has dozens of copies, which are more than a lookout has time for.
static bool worth_splitting(const survey *survey, const focus *focus, uint32_t node) {
    uint32_t small = survey->is_lookout && !focus->instance ? 1 : SMALL_BRANCH;
    return focus->tree->nodes[node].after - node > small &&
           survey->branch_count + 2 <= MOST_BRANCHES;
}

static void take_best_branch(pass *pass) {
    survey *survey = pass->survey;
    branch best = pop_branch(survey);
    pass->effort -= BRANCH_EFFORT;
    const focus *focus = focus_on(pass, &best);
    if (!focus)
        return;
    const tree_node *nodes = focus->tree->nodes;
    if (worth_splitting(survey, focus, best.node)) {
        push_branch(pass, focus, (branch){best.handle, best.copy, best.node + 1});
        push_branch(pass, focus, (branch){best.handle, best.copy, nodes[best.node + 1].after});
    } else {
        *(best.handle ? &survey->in_copy : &survey->in_world) =
            (walk){best, nodes[best.node].after};
    }
}

// ---- Walking

static void walk_copy(pass *pass, const focus *focus) {
    walk *walk = &pass->survey->in_copy;
    if (!focus)
        walk->end = 0;
    while (focus && walk->at.node < walk->end && pass->effort > 0) {
        const tree_node *node = &focus->tree->nodes[walk->at.node];
        bool entered = node->count == 1 || node_promise(pass, focus, walk->at.node) >= 0;
        if (entered && node->count)
            note_leaf(pass, focus, node);
        walk->at.node = entered ? walk->at.node + 1 : node->after;
    }
}

static void walk_strays(pass *pass, const focus *focus) {
    walk *walk = &pass->survey->in_strays;
    if (!focus)
        walk->end = 0;
    for (; focus && walk->at.node < walk->end && pass->effort > 0; walk->at.node++) {
        const stray *stray = &focus->instance->edits->strays.items[walk->at.node];
        for (uint32_t i = 0; stray->visible && i < pass->camera_count; i++)
            note_item(pass, focus, &focus->lenses[i], &stray->item, &stray->placement);
        pass->effort -= 1 + ITEM_EFFORT * (int64_t)pass->camera_count;
    }
}

static void enter_copy(pass *pass, instance *instance, uint32_t copy) {
    const focus *focus = focus_on_copy(pass, instance, copy);
    if (!focus)
        return;
    branch root = {instance->plot.handle, copy};
    if (instance->edits)
        pass->survey->in_strays = (walk){root, (uint32_t)instance->edits->strays.count};
    if (worth_splitting(pass->survey, focus, 0)) {
        push_branch(pass, focus, root);
    } else {
        pass->survey->in_copy = (walk){root, focus->tree->node_count};
        walk_copy(pass, focus);
    }
}

static void step_in_world(pass *pass) {
    survey *survey = pass->survey;
    const world_tree *world = &survey->world->current;
    if (survey->next_item < survey->end_item) {
        const tree_item *item = &world->tree.items[survey->next_item++];
        const copy_ref *ref = &world->refs[item->id];
        if (promise_of(pass, &pass->world, item->center, tree_item_radius(item),
                       item->largest_radius) < 0)
            return;
        pass->effort -= INSTANCE_EFFORT;
        enter_copy(pass, world_resolve(survey->world, ref), ref->copy);
        return;
    }
    uint32_t *index = &survey->in_world.at.node;
    const tree_node *node = &world->tree.nodes[*index];
    bool entered = node_promise(pass, &pass->world, *index) >= 0;
    survey->next_item = node->first;
    survey->end_item = entered ? node->first + node->count : 0;
    *index = entered ? *index + 1 : node->after;
}

static void step_among_loose(pass *pass) {
    survey *survey = pass->survey;
    branch *at = &survey->loose;
    instance *instance = at->handle ? handle_find(&survey->world->instances, at->handle)
                                    : world_next_loose(survey->world, &pass->effort);
    if (instance && pass->camera_count)
        enter_copy(pass, instance, at->copy);
    pass->effort--;
    bool more = instance && pass->camera_count && at->copy + 1 < instance->copy_count;
    *at = more ? (branch){instance->plot.handle, at->copy + 1} : (branch){0};
}

void survey_begin(survey *survey, world *world, sightings *sightings, uint32_t round) {
    survey->world = world;
    survey->sightings = sightings;
    survey->round = round;
    survey->next_item = survey->end_item = 0;
    survey->in_copy = survey->in_strays = survey->in_world = (walk){0};
    survey->loose = survey->branches[0] = (branch){.promise = FLT_MAX};
    survey->branch_count = world->current.tree.node_count > 0;
}

// Equal promises make a heap in any order. False when there is room for no more.
static bool add_copies(survey *lookout, const instance *loose) {
    for (uint32_t copy = 0; copy < MAX(loose->copy_count, 1); copy++) {
        if (lookout->branch_count > LEAST_PLANTED)
            return false;
        lookout->branches[lookout->branch_count++] = (branch){loose->plot.handle, copy, 0, FLT_MAX};
    }
    return true;
}

void survey_begin_lookout(survey *lookout, world *world, sightings *sightings, uint32_t round) {
    survey_begin(lookout, world, sightings, round);
    lookout->is_lookout = true;
    const list_node *lists[] = {&world->loose, &world->unvisited};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (const list_node *node = lists[i]->next;
             node != lists[i] && add_copies(lookout, CONTAINER_OF(node, instance, plot.node));)
            node = node->next;
}

bool survey_continue(survey *survey, const views *views, int64_t *effort) {
    pass pass = {survey, .world = {.tree = &survey->world->current.tree, .priority = 1},
                 .effort = *effort};
    pass.camera_count = views_list(views, pass.cameras);
    set_lenses(&pass, &pass.world, &TRANSFORM_IDENTITY);
    bool done = false;
    while (!done && pass.effort > 0) {
        bool loose =
            !survey->is_lookout && (survey->loose.handle || !world_all_visited(survey->world));
        // Many loose copies must not keep what is near waiting, so the two take turns.
        bool branch_first = survey->branch_count && pass.effort > *effort / 2;
        if (survey->in_copy.at.node < survey->in_copy.end)
            walk_copy(&pass, focus_on(&pass, &survey->in_copy.at));
        else if (survey->in_strays.at.node < survey->in_strays.end)
            walk_strays(&pass, focus_on(&pass, &survey->in_strays.at));
        else if (survey->next_item < survey->end_item ||
                 survey->in_world.at.node < survey->in_world.end)
            step_in_world(&pass);
        else if (loose && !branch_first)
            step_among_loose(&pass);
        else if (survey->branch_count)
            take_best_branch(&pass);
        else
            done = true;
    }
    *effort = pass.effort;
    return done;
}
