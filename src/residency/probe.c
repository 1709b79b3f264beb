#include "residency/probe.h"

#include "residency/internal.h"
#include "source/files.h"

static void look(task *task) {
    probe *probe = CONTAINER_OF(task, struct probe, task);
    berth_error error;
    probe->mounts = files_generation(probe->files);
    source *found = files_find(probe->files, probe->path, &error);
    if (found && image_probe(found, &probe->header, &error)) {
        if (probe->examine)
            probe->examine(probe, found);
        probe->found = found;
        return;
    }
    source_release(found);
    // Few fail, so the many do not carry room for a message.
    probe->error = mem_alloc(probe->engine->host, sizeof error);
    if (probe->error)
        *probe->error = error;
}

static void finish(task *task) {
    probe *probe = CONTAINER_OF(task, struct probe, task);
    engine *engine = probe->engine;
    source *found = probe->found;
    berth_error *error = probe->error;
    probe->found = NULL;
    probe->error = NULL;
    if (error && error->code == BERTH_ERROR_IO && ++probe->attempts <= QUICK_ATTEMPTS) {
        if (probe->cancelled)
            probe->done(probe, NULL, NULL);
        else
            retry_later(&engine->retries, &probe->retry, probe->attempts, engine_now(engine));
    } else {
        probe->done(probe, found,
                    found || !task->worked ? NULL : OR_DEFAULT(error, &out_of_memory));
    }
    mem_free(engine->host, error);
}

static bool start_task(probe *probe) {
    probe->task = (task){look, finish};
    return task_start(probe->engine, &probe->task, probe->urgency.need, probe->urgency.precedence);
}

static void look_again(retry *retry) {
    probe *probe = CONTAINER_OF(retry, struct probe, retry);
    if (!start_task(probe))
        probe->done(probe, NULL, &out_of_memory);
}

bool probe_start(probe *probe, berth_need need, uint8_t precedence) {
    bool running = probe_running(probe);
    bool more_urgent = need != probe->urgency.need ? need > probe->urgency.need
                                                   : precedence > probe->urgency.precedence;
    if (running && !more_urgent)
        return true;
    probe->urgency = (urgency){need, precedence};
    if (task_running(&probe->task))
        task_hurry(probe->engine, &probe->task, need, precedence);
    if (running)
        return true;
    probe->attempts = 0;
    probe->cancelled = false;
    probe->retry.again = look_again;
    probe->mounts = files_generation(probe->files);
    return start_task(probe);
}

bool probe_cancel(probe *probe) {
    list_remove(&probe->retry.node);
    probe->cancelled = true;
    if (task_running(&probe->task))
        task_cancel(probe->engine, &probe->task);
    return !task_running(&probe->task);
}
