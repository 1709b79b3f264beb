// Finding an image by its path and reading its header, on a worker. Failed reads are tried again.
#pragma once

#include "image/image.h"
#include "residency/retry.h"
#include "residency/task.h"

#include <berth/files.h>

// Zero it and set the first four or five fields.
typedef struct probe {
    engine *engine;
    berth_files *files;
    const char *path;
    // On the frame thread. `found` is its to release. Without it there is `error`, or else the
    // probe was cancelled. It may free the probe.
    void (*done)(struct probe *probe, source *found, const berth_error *error);
    // Optional, on the worker, once the header is read. It may change that.
    void (*examine)(struct probe *probe, source *found);

    image_header header; // of what was found
    uint64_t mounts;     // the generation that it looked under
    urgency urgency;
    uint32_t attempts;
    bool cancelled;
    task task;
    retry retry;
    source *found;
    berth_error *error;
} probe;

// Or hurries one that is under way. False if memory ran out.
bool probe_start(probe *probe, berth_need need, uint8_t precedence);

// Returns whether it has ended. If not, `done` follows.
bool probe_cancel(probe *probe);

static inline bool probe_running(const probe *probe) {
    return task_running(&probe->task) || list_linked(&probe->retry.node);
}
