#include "residency/workers.h"

#include "base/arith.h"
#include "base/array.h"
#include "os/thread.h"

struct workers {
    berth_host host;
    berth_jobs host_jobs;
    berth_clock clock;
    berth_waker waker;
    uint64_t slice_ns;
    shelf *shelf;   // stocked while there are jobs
    uint32_t width; // threads, or the most runs at once

    os_mutex lock;
    os_condition work, news;
    ARRAY(job *) queue; // a binary heap, with room for every live job
    size_t live_jobs;
    uint64_t submitted, updates;
    uint64_t alarm_ns; // when an idle thread is to announce, unless it is 0
    staging staging;
    list_node parcels, ended;
    uint32_t idle_threads, runs, waking;
    bool announced, draining, stopping;

    uint32_t thread_count;
    os_thread threads[];
};

// These fill an empty place on screen. When more come than can be done, the oldest are about to
// be scrolled away, and a queue would finish each just too late.
static bool is_hasty(const job *job) {
    return job->urgency.need == BERTH_NEED_PINNED && job->urgency.precedence == UINT8_MAX;
}

// A started job finishes before others of its need begin, so that few hold scratch at once.
static uint32_t order_of(const job *job) {
    return (uint32_t)job->cancelled << 24 | (uint32_t)job->urgency.need << 22 |
           (uint32_t)is_hasty(job) << 21 | (uint32_t)job->started << 20 |
           (uint32_t)job->urgency.precedence << 12 | job->urgency.rank;
}

static bool goes_before(const job *a, const job *b) {
    if (order_of(a) != order_of(b))
        return order_of(a) > order_of(b);
    return is_hasty(a) && a->update != b->update ? a->update > b->update
                                                 : a->sequence < b->sequence;
}

// Puts `moved` at `place` in the heap, and then where it belongs.
static void sift(workers *workers, job *moved, size_t place) {
    job **items = workers->queue.items;
    size_t count = workers->queue.count;
    for (;;) {
        size_t next = place * 2;
        if (place > 1 && goes_before(moved, items[place / 2 - 1])) {
            next = place / 2;
        } else {
            next += next < count && goes_before(items[next], items[next - 1]);
            if (next > count || !goes_before(items[next - 1], moved))
                break;
        }
        (items[place - 1] = items[next - 1])->place = place;
        place = next;
    }
    (items[place - 1] = moved)->place = place;
}

static void enqueue(workers *workers, job *job) {
    sift(workers, job, ++workers->queue.count);
}

static void dequeue(workers *workers, job *job) {
    struct job *last = workers->queue.items[--workers->queue.count];
    if (last != job)
        sift(workers, last, job->place);
    job->place = 0;
}

static bool has_what_it_needs(const job *job) {
    return job->staging || !job->next_staging_bytes || job->cancelled;
}

// The first job that has what it needs: `best`, or one from `place` down in the heap. Only loads
// can lack it, and they are few, so this looks at few.
static job *first_ready(const workers *workers, size_t place, job *best) {
    job *at = place <= workers->queue.count ? workers->queue.items[place - 1] : NULL;
    if (!at || (best && goes_before(best, at)))
        return best;
    if (has_what_it_needs(at))
        return at;
    return first_ready(workers, 2 * place + 1, first_ready(workers, 2 * place, best));
}

// The job to step next, given its staging; it stays in the queue.
static job *next_ready(workers *workers) {
    if (!workers->queue.count)
        return NULL;
    job *best = workers->queue.items[0];
    if (has_what_it_needs(best))
        return best;
    best->staging = staging_take(&workers->staging, best->next_staging_bytes);
    if (best->staging) {
        best->staging_bytes = best->next_staging_bytes;
        return best;
    }
    // Staging is full. Jobs that hold part of it must go on, or it might never empty.
    return first_ready(workers, 1, NULL);
}

static void end_job(workers *workers, job *job) {
    if (job->staging)
        staging_trim(&workers->staging, job->staging, job->staging_bytes, 0);
    job->staging = NULL;
    workers->live_jobs--;
    list_append(&workers->ended, &job->node);
}

// Called with the lock, which it lets go of while the job's code runs. Returns whether there is
// news.
static bool take_step(workers *workers, job *job) {
    dequeue(workers, job);
    job->started = true;
    bool cancelled = job->cancelled;
    os_mutex_unlock(&workers->lock);
    bool ended = job->step(job, cancelled);
    os_mutex_lock(&workers->lock);
    // Before the last job's end is known, so that a host that is told of it finds no file open.
    while (ended && workers->live_jobs == 1 && workers->shelf->stocking) {
        os_mutex_unlock(&workers->lock);
        shelf_stop(workers->shelf);
        os_mutex_lock(&workers->lock);
    }

    parcel *filled = job->filled;
    if (filled) {
        if (filled->staging)
            staging_trim(&workers->staging, job->staging, job->staging_bytes,
                         filled->staging_bytes);
        job->staging = NULL;
        job->filled = NULL;
        list_append(&workers->parcels, &filled->node);
    }
    if (ended)
        end_job(workers, job);
    else
        enqueue(workers, job);
    if (workers->draining)
        os_condition_broadcast(&workers->news);
    return ended || filled;
}

// Called with the lock, which it lets go of while the host is woken.
static void announce(workers *workers) {
    if (workers->announced)
        return;
    workers->announced = true;
    os_condition_broadcast(&workers->news);
    if (workers->waker.wake) {
        workers->waking++;
        os_mutex_unlock(&workers->lock);
        workers->waker.wake(workers->waker.user);
        os_mutex_lock(&workers->lock);
        if (!--workers->waking && workers->stopping)
            os_condition_broadcast(&workers->news);
    }
}

static void idle(workers *workers) {
    uint64_t left_ns = workers->alarm_ns ? sat_sub(workers->alarm_ns, os_now_ns()) : 0;
    if (workers->alarm_ns && !left_ns) {
        workers->alarm_ns = 0;
        announce(workers);
        return;
    }
    workers->idle_threads++;
    if (left_ns)
        os_condition_wait_for(&workers->work, &workers->lock, left_ns);
    else
        os_condition_wait(&workers->work, &workers->lock);
    workers->idle_threads--;
}

static void thread_main(void *argument) {
    workers *workers = argument;
    os_mutex_lock(&workers->lock);
    while (!workers->stopping) {
        job *job = next_ready(workers);
        if (job) {
            if (workers->idle_threads && workers->queue.count > 1)
                os_condition_signal(&workers->work);
            if (take_step(workers, job))
                announce(workers);
        } else {
            idle(workers);
        }
    }
    os_mutex_unlock(&workers->lock);
}

static uint64_t now(const workers *workers) {
    return workers->clock.now(workers->clock.user);
}

// Called with the lock. Runs at least one step, if any can run.
static void run_slice(workers *workers, bool announcing) {
    job *job = next_ready(workers);
    uint64_t deadline = job ? now(workers) + workers->slice_ns : 0;
    for (; job; job = next_ready(workers)) {
        if (take_step(workers, job) && announcing)
            announce(workers);
        if (workers->stopping || now(workers) >= deadline)
            break;
    }
}

static void free_workers(workers *workers) {
    berth_host host = workers->host;
    os_condition_destroy(&workers->work);
    os_condition_destroy(&workers->news);
    os_mutex_destroy(&workers->lock);
    mem_free(&host, workers);
}

static void host_run(void *argument) {
    workers *workers = argument;
    os_mutex_lock(&workers->lock);
    run_slice(workers, true);
    bool again = next_ready(workers) != NULL;
    workers->runs -= !again;
    bool last = workers->stopping && !workers->runs;
    os_mutex_unlock(&workers->lock);
    if (again)
        workers->host_jobs.submit(workers->host_jobs.user, host_run, workers);
    else if (last)
        free_workers(workers);
}

workers *workers_create(const berth_desc *desc, shelf *shelf, berth_error *error) {
    uint32_t threads = desc->jobs.submit ? 0 : desc->threads;
    workers *workers = mem_zalloc(&desc->host, sizeof *workers + threads * sizeof(os_thread));
    if (!workers) {
        error_set(error, BERTH_ERROR_MEMORY, "out of memory");
        return NULL;
    }
    workers->host = desc->host;
    workers->host_jobs = desc->jobs;
    workers->shelf = shelf;
    workers->clock = desc->clock;
    workers->waker = desc->waker;
    workers->slice_ns = desc->time_slice_us * UINT64_C(1000);
    workers->width = desc->jobs.submit ? MAX(desc->threads, 1) : threads;
    os_mutex_init(&workers->lock);
    os_condition_init(&workers->work);
    os_condition_init(&workers->news);
    list_init(&workers->parcels);
    list_init(&workers->ended);

    for (; workers->thread_count < threads; workers->thread_count++) {
        if (!os_thread_start(&workers->threads[workers->thread_count], thread_main, workers)) {
            error_set(error, BERTH_ERROR_MEMORY, "cannot start %u worker threads", threads);
            workers_destroy(workers);
            return NULL;
        }
    }
    return workers;
}

void workers_destroy(workers *workers) {
    os_mutex_lock(&workers->lock);
    workers->stopping = true;
    // Counted as a run, so that the host's last one does not free the lock from under this wait.
    workers->runs++;
    while (workers->waking)
        os_condition_wait(&workers->news, &workers->lock);
    workers->runs--;
    array_free(&workers->host, &workers->queue);
    staging_free(&workers->staging, &workers->host);
    os_condition_broadcast(&workers->work);
    bool runs_remain = workers->runs > 0;
    os_mutex_unlock(&workers->lock);
    if (runs_remain)
        return;
    for (uint32_t i = 0; i < workers->thread_count; i++)
        os_thread_join(&workers->threads[i]);
    free_workers(workers);
}

void workers_set_staging(workers *workers, staging fresh) {
    os_mutex_lock(&workers->lock);
    fresh.peak_bytes = workers->staging.peak_bytes;
    staging_free(&workers->staging, &workers->host);
    workers->staging = fresh;
    os_mutex_unlock(&workers->lock);
}

bool workers_submit(workers *workers, job *job, urgency urgency) {
    os_mutex_lock(&workers->lock);
    bool room = array_reserve(&workers->host, &workers->queue, workers->live_jobs + 1);
    if (room) {
        job->urgency = urgency;
        job->sequence = workers->submitted++;
        job->update = workers->updates;
        workers->live_jobs++;
        shelf_start(workers->shelf);
        enqueue(workers, job);
    }
    os_mutex_unlock(&workers->lock);
    return room;
}

void workers_rank(workers *workers, job *job, urgency urgency) {
    os_mutex_lock(&workers->lock);
    job->urgency = urgency;
    if (job->place)
        sift(workers, job, job->place);
    os_mutex_unlock(&workers->lock);
}

void workers_cancel(workers *workers, job *job) {
    os_mutex_lock(&workers->lock);
    job->cancelled = true;
    if (job->place && !job->started) {
        dequeue(workers, job);
        end_job(workers, job);
    } else if (job->place) {
        sift(workers, job, job->place);
    }
    bool none_left = !workers->live_jobs;
    os_mutex_unlock(&workers->lock);
    if (none_left)
        shelf_stop(workers->shelf);
}

bool workers_started(workers *workers, const job *job) {
    os_mutex_lock(&workers->lock);
    bool started = job->started;
    os_mutex_unlock(&workers->lock);
    return started;
}

void workers_kick(workers *workers) {
    uint32_t fresh_runs = 0;
    os_mutex_lock(&workers->lock);
    // One thread is enough to wake: it wakes the next.
    bool wake = workers->idle_threads && next_ready(workers);
    if (workers->host_jobs.submit && workers->runs < workers->width && next_ready(workers)) {
        fresh_runs = (uint32_t)MIN(workers->width - workers->runs, workers->queue.count);
        workers->runs += fresh_runs;
    }
    os_mutex_unlock(&workers->lock);
    if (wake)
        os_condition_signal(&workers->work);
    while (fresh_runs--)
        workers->host_jobs.submit(workers->host_jobs.user, host_run, workers);
}

void workers_lend_thread(workers *workers) {
    if (workers->width)
        return;
    os_mutex_lock(&workers->lock);
    run_slice(workers, false);
    os_mutex_unlock(&workers->lock);
}

void workers_drain(workers *workers, job *job) {
    os_mutex_lock(&workers->lock);
    workers->draining = true;
    while (!list_linked(&job->node)) {
        if (job->place)
            take_step(workers, job);
        else
            os_condition_wait(&workers->news, &workers->lock);
    }
    workers->draining = false;
    os_mutex_unlock(&workers->lock);
}

void workers_collect(workers *workers, list_node *parcels, list_node *ended) {
    os_mutex_lock(&workers->lock);
    list_splice(parcels, &workers->parcels);
    list_splice(ended, &workers->ended);
    workers->announced = false;
    workers->updates++;
    os_mutex_unlock(&workers->lock);
}

void workers_return(workers *workers, parcel *parcel) {
    if (parcel->staging) {
        os_mutex_lock(&workers->lock);
        staging_trim(&workers->staging, parcel->staging, parcel->staging_bytes, 0);
        os_mutex_unlock(&workers->lock);
    }
    mem_free(&workers->host, parcel);
}

void workers_announce(workers *workers) {
    os_mutex_lock(&workers->lock);
    announce(workers);
    os_mutex_unlock(&workers->lock);
}

bool workers_announce_in(workers *workers, uint64_t delay_ns) {
    uint64_t alarm_ns = os_now_ns() + delay_ns;
    os_mutex_lock(&workers->lock);
    if (!workers->alarm_ns || alarm_ns < workers->alarm_ns) {
        workers->alarm_ns = alarm_ns;
        os_condition_signal(&workers->work);
    }
    os_mutex_unlock(&workers->lock);
    return workers->thread_count > 0;
}

// Called with the lock.
static bool need_update(workers *workers) {
    return !list_empty(&workers->ended) || (!workers->width && next_ready(workers));
}

bool workers_need_update(workers *workers) {
    os_mutex_lock(&workers->lock);
    bool needed = need_update(workers);
    os_mutex_unlock(&workers->lock);
    return needed;
}

void workers_wait(workers *workers, uint64_t timeout_ns) {
    uint64_t deadline = os_now_ns() + timeout_ns;
    os_mutex_lock(&workers->lock);
    while (timeout_ns && !workers->announced && !need_update(workers)) {
        os_condition_wait_for(&workers->news, &workers->lock, timeout_ns);
        timeout_ns = sat_sub(deadline, os_now_ns());
    }
    os_mutex_unlock(&workers->lock);
}

void workers_staging_use(workers *workers, uint64_t *used_bytes, uint64_t *peak_bytes) {
    os_mutex_lock(&workers->lock);
    *used_bytes = workers->staging.used_bytes;
    *peak_bytes = workers->staging.peak_bytes;
    os_mutex_unlock(&workers->lock);
}
