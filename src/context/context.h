// The public context: one engine, its two planners, and the host's handles.
#pragma once

#include "context/watch.h"
#include "prewarm/prewarm.h"
#include "stream/planner.h"

struct berth_context {
    engine engine;
    berth_files *files;
    shelf shelf;
    memory_watch watch;
    uint32_t pressure; // as of the last update
    stream_planner stream;
    prewarmer prewarm;
    handle_table opaques, textures, requests;
    list_node reloading_textures;
    bool woken;        // since the last update began
    uint32_t patience; // updates running that have found commands unacknowledged
    uint32_t misuses;
};

// After a call that may have given the next update something to do.
void context_wake(berth_context *context);

// Logs why the public function `call` ignores what it was given.
void context_misused(berth_context *context, const char *call, const char *cause);

// The object of a handle, or NULL. A stale one is logged; zero stands for nothing, and is not.
void *context_find(berth_context *context, const handle_table *table, uint64_t handle,
                   const char *call);

// Lets textures that have been loaded again take the place of the old.
void textures_review_reloads(berth_context *context);

// Each does so for all that the host has left, and frees their table.
void opaques_remove(berth_context *context);
void textures_close(berth_context *context);
void requests_close(berth_context *context);
