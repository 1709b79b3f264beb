// The context: one budget, and the engine that keeps what is wanted within it.
//
// A context belongs to one thread at a time, the frame thread, except where a function says so.
#ifndef BERTH_CONTEXT_H
#define BERTH_CONTEXT_H

#include "files.h"
#include "gpu.h"
#include "memory.h"
#include "profile.h"

// The host's job system. `submit` must have `run(argument)` called once, soon, on any thread. A run
// never waits for another, and returns within a time slice unless a step cannot be paused. A run
// with work left submits itself again. One that comes after berth_destroy only frees its argument.
typedef struct berth_jobs {
    void (*submit)(void *user, void (*run)(void *argument), void *argument);
    void *user;
} berth_jobs;

// Monotonic nanoseconds. Called on any thread that does berth's work.
typedef struct berth_clock {
    uint64_t (*now)(void *user);
    void *user;
} berth_clock;

// Tells an idle host that berth_update has something to do; no redraw is implied. One update and
// its commands for each wake are all that is needed. Called on any thread, also from within
// berth's own functions, so it should only post an event.
typedef struct berth_waker {
    void (*wake)(void *user);
    void *user;
} berth_waker;

typedef enum berth_event_kind {
    BERTH_EVENT_JOB,    // from admission to its end
    BERTH_EVENT_UPLOAD, // a band was given out
    BERTH_EVENT_EVICT,
} berth_event_kind;

typedef struct berth_event {
    berth_event_kind kind;
    const char *name;   // the file or mesh
    const char *reason; // how a job ended, or why something left
    uint64_t start_ns, end_ns;
    uint64_t bytes;
    uint32_t level;
} berth_event;

// Called on the frame thread. The event's strings last until it returns.
typedef struct berth_tracer {
    void (*record)(void *user, const berth_event *event);
    void *user;
} berth_tracer;

typedef struct berth_desc {
    uint64_t gpu_budget; // 1024 MiB
    berth_gpu gpu;
    // Worker threads, or with `jobs` the most runs at once. With neither, berth_update does the
    // work.
    uint32_t threads;
    berth_jobs jobs;
    uint32_t time_slice_us;     // 2,000: the work in one update without threads, or in one run
    uint64_t upload_per_frame;  // as much as staging holds; at least one band always goes
    uint64_t preparation_limit; // 512 MiB: the estimated peaks of all jobs together
    bool sample_memory;         // start a thread that samples the machine's memory
    berth_memory_rules memory_rules;
    berth_policy_rules rules;
    berth_host host;
    bool unconfined; // see berth_files_desc
    berth_clock clock;
    berth_waker waker;
    berth_tracer tracer;
    berth_compress compress; // when short: for the textures of scenes, and those of texture.h
    uint64_t derived_limit;  // 8 GiB: of the temporary file that holds meshes with less detail
    // Where what is dear to make is kept for later runs. By default nothing is kept. A folder that
    // cannot be used costs a warning, and no more.
    const char *cache_folder;
    uint64_t cache_limit; // 4 GiB
} berth_desc;

typedef struct berth_stats {
    uint64_t budget_bytes;
    uint64_t gpu_bytes; // the next four together; only pins take it over the budget
    uint64_t resident_bytes, uploading_bytes, retiring_bytes, slack_bytes;
    uint64_t padding_bytes;   // the driver's share of gpu_bytes
    uint64_t pinned_bytes;    // the share that cannot be evicted
    uint64_t wanted_bytes;    // what scenes and images would take with no budget
    uint64_t shortfall_bytes; // the part of that which does not fit
    uint64_t staging_bytes;   // in use
    uint64_t scratch_bytes;   // charged to jobs
    uint64_t peak_gpu_bytes, peak_staging_bytes, peak_scratch_bytes;

    berth_allowance allowance;
    uint64_t preparation_bytes; // held by speculative work
    uint64_t warm_bytes;        // held by images that are ready but not shown
    uint64_t peak_preparation_bytes, peak_warm_bytes;

    uint64_t resident_buffers, resident_textures;
    uint64_t uploaded_bytes; // payload, since creation, like the counts below
    uint64_t loads, evictions, cancellations, failures, frames;
    uint32_t jobs;                     // under way
    uint64_t builds;                   // meshes whose coarser rungs have been made
    uint64_t derived_bytes;            // in the temporary file
    const char *no_allowance_reason;   // as berth_memory_reason, at the last update
    uint64_t cache_hits, cache_writes; // of models, meshes' details and textures
} berth_stats;

BERTH_API berth_context *berth_create(const berth_desc *desc, berth_error *error);

// Stops all work and frees everything, without commands: the host frees its own GPU objects. First
// make sure that the GPU no longer reads uploads. Runs given to `jobs` must still be run.
BERTH_API void berth_destroy(berth_context *context);

// Mounts a folder or pack at the root. berth_context_files gives access to the other kinds.
BERTH_API bool berth_mount(berth_context *context, const char *path, berth_error *error);
BERTH_API berth_files *berth_context_files(berth_context *context);

// Call once a frame, and when woken: collects finished work, plans, evicts and queues commands.
BERTH_API void berth_update(berth_context *context);

// True when nothing more will happen until the host changes something or a sample arrives, but for
// later tries at reads that have been failing for over a second. Writing the cache counts too.
BERTH_API bool berth_settled(const berth_context *context);

// For loops without frames: sleeps until berth_update has something to do, or the time is up.
BERTH_API void berth_wait(berth_context *context, uint32_t timeout_ms);

// A lower budget is reached by shrinking and evicting, as fast as the host acknowledges.
BERTH_API void berth_set_budget(berth_context *context, uint64_t bytes);

// Supplies a sample in place of berth's sampler, about once a second. Safe from any thread.
BERTH_API void berth_supply_sample(berth_context *context, const berth_memory_sample *sample);

// For low-memory events: acts as a sample under pressure. Safe from any thread.
BERTH_API void berth_trim(berth_context *context);

// Cheap enough for every frame.
BERTH_API berth_stats berth_get_stats(const berth_context *context);

#endif
