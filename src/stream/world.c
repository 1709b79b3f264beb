#include "stream/world.h"

#include "base/space.h"
#include "stream/instance.h"

enum {
    // A tree costs as much as looking at all its copies this many times.
    TREE_COST = 4,
    INSTANCE_EFFORT = 8,
    COPY_EFFORT = 6,
};

void world_init(world *world, engine *engine) {
    world->engine = engine;
    world->current.host = world->next.host = engine->host;
    list_init(&world->loose);
    list_init(&world->unvisited);
}

static void free_tree(world_tree *freed) {
    tree_free(&freed->tree, freed->host);
    mem_free(freed->host, freed->refs);
    *freed = (world_tree){freed->host};
}

static void destroy_tree(void *moved) {
    free_tree(moved);
    mem_free(((world_tree *)moved)->host, moved);
}

void world_free(world *world) {
    free_tree(&world->current);
    free_tree(&world->next);
    array_free(world->engine->host, &world->instances.entries);
}

static bool planted(const world *world, const plot *plot) {
    return plot->planted_in && plot->planted_in <= world->generation;
}

static void uproot(world *world, plot *plot, uint32_t copies) {
    world->dead += plot->planted_in ? plot->copies : 0;
    world->copies = world->copies - plot->copies + copies;
    plot->copies = copies;
    plot->planted_in = 0;
    plot->version++;
}

bool world_add(world *world, instance *instance) {
    instance->plot.handle = handle_add(world->engine->host, &world->instances, instance);
    return instance->plot.handle != 0;
}

void world_remove(world *world, instance *instance) {
    uproot(world, &instance->plot, 0);
    list_remove(&instance->plot.node);
    handle_remove(&world->instances, instance->plot.handle);
}

void world_moved(world *world, instance *instance) {
    plot *plot = &instance->plot;
    // A round under way may have been counting on finding it in the tree.
    if (planted(world, plot))
        list_append(&world->unvisited, &plot->node);
    else if (!list_linked(&plot->node))
        list_append(&world->loose, &plot->node);
    if (world->round >= instance->first_round)
        plot->moved_round = world->round + 1;
    uproot(world, plot, instance->copy_count);
}

void world_replace(world *world, instance *scene, const instance *other) {
    world_moved(world, scene);
    scene->plot.near_round = other->plot.near_round;
    scene->plot.seen_round = other->plot.seen_round;
}

instance *world_resolve(const world *world, const copy_ref *ref) {
    instance *found = handle_find(&world->instances, ref->handle);
    return found && found->plot.version == ref->version ? found : NULL;
}

void world_note_sight(world *world, instance *instance, bool on_screen) {
    instance->plot.near_round = world->round;
    if (on_screen)
        instance->plot.seen_round = world->round;
}

// ---- Rounds

static bool stands_still(const world *world, const plot *plot) {
    return !plot->moved_round || plot->moved_round + 1 < world->round;
}

void world_begin_round(world *world, uint32_t round) {
    world->round = round;
    world->still = 0;
    list_splice(&world->unvisited, &world->loose);
    if (world->planting != PLANTING_READY)
        return;
    world_tree *old = mem_alloc(world->engine->host, sizeof *old);
    if (old) {
        *old = world->current;
        task_dispose(world->engine, destroy_tree, old);
    } else {
        free_tree(&world->current);
    }
    world->current = world->next;
    world->next = (world_tree){world->engine->host};
    world->generation++;
    world->planting = PLANTING_NONE;
}

instance *world_next_loose(world *world, int64_t *effort) {
    for (list_node *node; *effort > 0 && (node = list_pop(&world->unvisited));) {
        instance *found = CONTAINER_OF(node, instance, plot.node);
        *effort -= INSTANCE_EFFORT;
        if (planted(world, &found->plot))
            continue;
        list_append(&world->loose, node);
        world->still += stands_still(world, &found->plot) ? found->copy_count : 0;
        return found;
    }
    return NULL;
}

void world_end_round(world *world) {
    size_t saving = world->still + world->dead;
    if (world->planting == PLANTING_STALLED)
        world->planting = PLANTING_GATHER;
    if (world->planting != PLANTING_NONE || saving < LEAST_PLANTED)
        return;
    world->debt += saving;
    if (world->debt < TREE_COST * world->copies && saving < world->copies / TREE_COST)
        return;
    const berth_host *host = world->engine->host;
    world->capacity = MIN(world->copies, UINT32_MAX);
    world->next.tree.items = mem_alloc(host, (uint64_t)world->capacity * sizeof(tree_item));
    world->next.refs = mem_alloc(host, (uint64_t)world->capacity * sizeof(copy_ref));
    world->debt = 0;
    if (!world->next.tree.items || !world->next.refs) {
        free_tree(&world->next);
        return;
    }
    world->dead = world->next_entry = 0;
    world->gathering = (copy_ref){0};
    world->planting = PLANTING_GATHER;
}

// ---- Planting

static void gather_copy(world *world, const instance *instance, uint32_t copy) {
    const model *model = instance->asset->model;
    tree *tree = &world->next.tree;
    const edits *edits = instance->edits;
    berth_box box = box_transform(edits ? &edits->bounds : &model->bounds, &instance->copies[copy]);
    tree_item *item = model->tree.node_count ? tree_add(tree, &box, tree->item_count) : NULL;
    if (!item)
        return;
    item->largest_radius = (edits ? edits->largest_radius : model->tree.nodes[0].largest_radius) *
                           MAX(instance->priority, 1) * transform_stretch(&instance->copies[copy]);
    world->next.refs[item->id] = (copy_ref){instance->plot.handle, copy, instance->plot.version};
    world->next.reach = MAX(world->next.reach, instance->reach);
}

// One that is in the present tree and finds no room in the next becomes loose.
static void begin_instance(world *world, instance *instance) {
    if (!instance || instance->state != BERTH_SCENE_OPEN)
        return;
    bool fits = world->next.tree.item_count + instance->copy_count <= world->capacity;
    if (!fits && planted(world, &instance->plot))
        world_moved(world, instance);
    if (fits && (planted(world, &instance->plot) || stands_still(world, &instance->plot)))
        world->gathering = (copy_ref){instance->plot.handle, 0, instance->plot.version};
}

static void build(task *task) {
    world *world = CONTAINER_OF(task, struct world, task);
    tree_build(&world->next.tree, world->engine->host, NULL);
}

static void built(task *task) {
    world *world = CONTAINER_OF(task, struct world, task);
    world->planting = world->next.tree.nodes ? PLANTING_READY : PLANTING_STALLED;
}

static void start_building(world *world) {
    world->task = (task){build, built};
    bool started = task_start(world->engine, &world->task, BERTH_NEED_NOW, USUAL_PRECEDENCE);
    world->planting = started ? PLANTING_BUILD : PLANTING_STALLED;
}

void world_gather(world *world, int64_t effort) {
    copy_ref *at = &world->gathering;
    while (world->planting == PLANTING_GATHER && effort > 0) {
        instance *instance = world_resolve(world, at);
        for (; instance && at->copy < instance->copy_count; at->copy++) {
            if ((effort -= COPY_EFFORT) < 0)
                return;
            gather_copy(world, instance, at->copy);
        }
        if (instance && !instance->plot.planted_in)
            instance->plot.planted_in = world->generation + 1;
        *at = (copy_ref){0};
        effort -= INSTANCE_EFFORT;
        if (world->next_entry < world->instances.entries.count)
            begin_instance(world, world->instances.entries.items[world->next_entry++].object);
        else
            start_building(world);
    }
}
