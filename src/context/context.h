// The public context: one engine, its two planners, and the host's handles.
#pragma once

#include "context/watch.h"
#include "prewarm/prewarm.h"
#include "stream/planner.h"

struct berth_context {
    engine engine;
    berth_files *files;
    memory_watch watch;
    uint32_t pressure; // as of the last update
    stream_planner stream;
    prewarmer prewarm;
    handle_table scenes, opaques;
    uint64_t opaque_bytes; // of those that are needed now
};

// Each does so for all that the host has left, and frees their table.
void scenes_close(berth_context *context);
void opaques_remove(berth_context *context);
