#include "memory/sampler.h"

#include "base/alloc.h"
#include "memory/rules.h"
#include "os/memory.h"
#include "os/thread.h"

struct sampler {
    berth_host host;
    berth_memory_rules rules;
    void (*deliver)(void *user, const berth_memory_sample *sample);
    void *user;
    os_thread thread;
    os_mutex lock;
    os_condition stop_asked;
    bool stopping;
};

bool berth_memory_measure(berth_memory_sample *sample, berth_error *error) {
    return os_memory_measure(sample, memory_rules_resolve(NULL).stall_percent, error);
}

// False if the sampler is to stop.
static bool sleep_until(sampler *sampler, uint64_t deadline_ns) {
    os_mutex_lock(&sampler->lock);
    for (uint64_t now; !sampler->stopping && (now = os_now_ns()) < deadline_ns;)
        os_condition_wait_for(&sampler->stop_asked, &sampler->lock, deadline_ns - now);
    bool stopping = sampler->stopping;
    os_mutex_unlock(&sampler->lock);
    return !stopping;
}

static void run_sampler(void *argument) {
    sampler *self = argument;
    uint64_t started_ns;
    do {
        started_ns = os_now_ns();
        berth_memory_sample sample;
        bool measured = os_memory_measure(&sample, self->rules.stall_percent, NULL);
        self->deliver(self->user, measured ? &sample : NULL);
    } while (sleep_until(self, started_ns + self->rules.interval_ms * UINT64_C(1000000)));
}

static void free_sampler(sampler *sampler) {
    berth_host host = sampler->host;
    os_condition_destroy(&sampler->stop_asked);
    os_mutex_destroy(&sampler->lock);
    mem_free(&host, sampler);
}

sampler *sampler_start(const berth_host *host, const berth_memory_rules *rules,
                       void (*deliver)(void *user, const berth_memory_sample *sample), void *user) {
    sampler *made = mem_alloc(host, sizeof *made);
    if (!made)
        return NULL;
    *made = (sampler){*host, memory_rules_resolve(rules), deliver, user};
    os_mutex_init(&made->lock);
    os_condition_init(&made->stop_asked);
    if (os_thread_start(&made->thread, run_sampler, made))
        return made;
    free_sampler(made);
    return NULL;
}

void sampler_stop(sampler *sampler) {
    if (!sampler)
        return;
    os_mutex_lock(&sampler->lock);
    sampler->stopping = true;
    os_condition_signal(&sampler->stop_asked);
    os_mutex_unlock(&sampler->lock);
    os_thread_join(&sampler->thread);
    free_sampler(sampler);
}
