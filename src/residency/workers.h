// Runs jobs a step at a time, most urgent first: on threads, on the host's job system, or inside
// berth_update. All that the frame thread shares with other threads is here, behind one lock.
#pragma once

#include "base/cancel.h"
#include "base/list.h"
#include "residency/staging.h"
#include "source/shelf.h"

#include <berth/context.h>
#include <berth/opaque.h>

typedef struct workers workers;

// Filled staging on its way to the frame thread.
typedef struct parcel {
    list_node node;
    struct job *job;
    uint8_t *staging; // NULL if the regions lie in memory of the job's own
    size_t staging_bytes;
    uint32_t unacknowledged;
    uint32_t region_count;
    berth_region regions[];
} parcel;

// The order of work, by each field in turn; a job that has started comes between the first two,
// but after one that is pinned with the top precedence.
typedef struct urgency {
    berth_need need;
    uint8_t precedence;
    uint32_t rank; // below 4,096
} urgency;

typedef struct job {
    // On a worker. Returns whether the job has ended, as it must if it is cancelled.
    bool (*step)(struct job *job, bool cancelled);
    // On the frame thread, once it has ended: maybe without a step, if it was cancelled.
    void (*finish)(struct job *job);

    // A step runs only when it has `staging` of `next_staging_bytes`, unless that is 0. It may
    // leave a parcel in `filled`, which takes the staging with it, and then set the size of the
    // next.
    uint8_t *staging;
    size_t staging_bytes, next_staging_bytes;
    parcel *filled;

    // The workers' own.
    list_node node;
    uint64_t sequence, update; // in which it was submitted
    size_t place;              // in the queue, from 1; 0 while it runs and once it has ended
    urgency urgency;
    bool started;
    cancel_flag cancelled; // a long step may watch it
} job;

workers *workers_create(const berth_desc *desc, shelf *shelf, berth_error *error);

// Every job must have been collected. Runs that the host has yet to call find nothing to do, and
// the last of them frees what is left.
void workers_destroy(workers *workers);

// Takes over `fresh`, and frees the old area, none of which may be in use.
void workers_set_staging(workers *workers, staging fresh);

// Its own fields must be zero. Idle workers see it at the next workers_kick. False if memory ran
// out.
bool workers_submit(workers *workers, job *job, urgency urgency);
void workers_rank(workers *workers, job *job, urgency urgency);
void workers_cancel(workers *workers, job *job);
bool workers_started(workers *workers, const job *job);

// Starts idle workers on what can run.
void workers_kick(workers *workers);

// Without threads or host jobs, works for one time slice.
void workers_lend_thread(workers *workers);

// Returns when this cancelled job has ended, running its last step here if it must.
void workers_drain(workers *workers, job *job);

// Appends new parcels, and the jobs that have ended; a job's parcels come no later than it does.
void workers_collect(workers *workers, list_node *parcels, list_node *ended);

// Frees a parcel and its staging.
void workers_return(workers *workers, parcel *parcel);

// Ends a wait and wakes the host, as finished work does. Safe from any thread.
void workers_announce(workers *workers);

// As above, after about this long. Without threads of its own nothing keeps time, and it is false.
bool workers_announce_in(workers *workers, uint64_t delay_ns);

// Whether a job waits for the next update: it was cancelled, or no other thread will take it.
bool workers_need_update(workers *workers);

// Sleeps until there is something to collect, announced, or for this thread to run.
void workers_wait(workers *workers, uint64_t timeout_ns);

void workers_staging_use(workers *workers, uint64_t *used_bytes, uint64_t *peak_bytes);
