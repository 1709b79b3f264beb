// All instances, and where they are. Those that stand still are in a tree, which a worker rebuilds
// when that pays; those that are new or moving are loose, and looked at one by one.
#pragma once

#include "base/handles.h"
#include "residency/task.h"
#include "stream/tree.h"

struct instance;

enum {
    LEAST_PLANTED = 64 // copies; fewer are looked at as quickly as a tree is walked
};

// An instance's place in the world.
typedef struct plot {
    uint64_t handle;
    list_node node;      // among the loose
    uint32_t version;    // rises when it moves
    uint32_t planted_in; // the first tree to have this version, or 0
    uint32_t copies;     // as counted
    uint32_t moved_round;
    uint32_t near_round, seen_round; // the last in which it was within reach, and on screen
} plot;

// What an item of the world's tree stands for, unless the instance has since closed or moved.
typedef struct copy_ref {
    uint64_t handle;
    uint32_t copy, version;
} copy_ref;

typedef struct world_tree {
    const berth_host *host;
    tree tree; // its items' ids index `refs`
    copy_ref *refs;
    float reach; // the longest of its instances'
} world_tree;

typedef enum planting {
    PLANTING_NONE,
    PLANTING_GATHER,
    PLANTING_BUILD,
    PLANTING_STALLED, // memory ran out; building is tried again when a round ends
    PLANTING_READY,   // it takes over between two rounds
} planting;

typedef struct world {
    engine *engine;
    handle_table instances;
    list_node loose, unvisited;
    uint32_t round;
    size_t copies; // of all open instances

    world_tree current;
    uint32_t generation;
    // What a new tree would save: loose copies that stand still, and items that are dead. Rounds
    // add it up as debt.
    size_t still, dead, debt;

    planting planting;
    world_tree next;
    size_t capacity, next_entry;
    copy_ref gathering;
    task task;
} world;

void world_init(world *world, engine *engine);
void world_free(world *world); // after engine_halt, and once every instance is removed

// False if memory ran out. A camera sees the instance only after world_moved, once it is open.
bool world_add(world *world, struct instance *instance);
void world_remove(world *world, struct instance *instance);
void world_moved(world *world, struct instance *instance);

// The instance has taken the asset of another that stood where it does.
void world_replace(world *world, struct instance *scene, const struct instance *other);

// A round begins, takes every loose instance in turn, and ends.
void world_begin_round(world *world, uint32_t round);
struct instance *world_next_loose(world *world, int64_t *effort);
void world_end_round(world *world);

static inline bool world_all_visited(const world *world) {
    return list_empty(&world->unvisited);
}

// NULL if the item is dead.
struct instance *world_resolve(const world *world, const copy_ref *ref);

void world_note_sight(world *world, struct instance *instance, bool on_screen);

// Goes on with a new tree, if one is under way.
void world_gather(world *world, int64_t effort);
