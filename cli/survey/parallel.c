#include "survey/parallel.h"

#include "core/terminal.h"
#include "system/system.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    MOST_THREADS = 64
};

const option option_jobs = {"threads", OPTION_NUMBER, "N",
                            "read this many files at once (default: one for each processor)",
                            .most = MOST_THREADS};

typedef struct batch {
    const char *label;
    size_t count;
    void (*run)(void *user, size_t item);
    void *user;
    atomic_size_t next;
} batch;

static void *work(void *argument) {
    batch *batch = argument;
    for (size_t item; (item = batch->next++) < batch->count;) {
        if (batch->count > 1)
            progress_show(batch->label, item, batch->count);
        batch->run(batch->user, item);
    }
    return NULL;
}

uint32_t parallel_threads(const arguments *arguments) {
    return (uint32_t)option_number(arguments, &option_jobs, system_processors());
}

void run_parallel(const arguments *arguments, const char *label, size_t count,
                  void (*run)(void *user, size_t item), void *user) {
    batch batch = {label, count, run, user};
    uint64_t wanted = parallel_threads(arguments);
    pthread_t helpers[MOST_THREADS];
    size_t started = 0;
    while (started + 1 < wanted && started + 1 < count && started < MOST_THREADS &&
           pthread_create(&helpers[started], NULL, work, &batch) == 0)
        started++;
    work(&batch);
    while (started)
        pthread_join(helpers[--started], NULL);
    progress_clear();
}
