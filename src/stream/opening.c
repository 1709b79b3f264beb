#include "stream/opening.h"

#include "cache/models.h"

#include <string.h>

// A turn at a large parse is asked for again every few updates.
enum {
    TURN_BACKOFF = 3
};

typedef struct opening {
    task task;
    retry retry;
    instance *instance; // NULL once it is closed
    gpu_assets *assets;
    berth_files *files;
    berth_target target; // a copy, as the engine's is written when the device is replaced
    scene_spec *spec;    // with a hold, since the instance may close first
    uint32_t attempts;

    // The worker's. Each asset has a hold, which only the frame thread may release.
    gpu_asset *present, *found, *outdated[2];
    gpu_asset *made; // the one that was found, if it is new; with no hold of its own
    bool must_wait;
    berth_error error;
} opening;

// ---- On a worker

static char *append_part(const berth_host *host, char *key, const char *part) {
    char *longer =
        key ? mem_format(host, "%s%zu:%s", key, part ? strlen(part) + 1 : 0, OR_DEFAULT(part, ""))
            : NULL;
    mem_free(host, key);
    return longer;
}

// The name counts, since references are looked up from it and messages use it. The file's own key
// does not, so that a changed file takes the place of the old.
static char *make_key(const opening *opening, const source *file) {
    const berth_scene_desc *desc = &opening->spec->desc;
    const berth_host *host = opening->assets->engine->host;
    char *key = append_part(host,
                            mem_format(host, "%d,%d,%d,%d,", desc->nodes, desc->premultiply,
                                       desc->compress, desc->detail),
                            source_name(file));
    for (size_t i = 0; i < desc->variant_count; i++) {
        const berth_variant *variant = &desc->variants[i];
        key = append_part(host, append_part(host, key, variant->prim), variant->set);
        key = append_part(host, key, variant->name);
    }
    return key;
}

static bool take_if_current(opening *opening, catalog_entry *entry, source *file, size_t attempt) {
    gpu_asset *asset = entry ? CONTAINER_OF(entry, gpu_asset, entry) : NULL;
    bool current = asset && model_is_current(asset->model, file);
    *(current ? &opening->found : &opening->outdated[attempt]) = asset;
    return current;
}

static model *read_model(opening *opening, source *file) {
    const berth_scene_desc *desc = &opening->spec->desc;
    asset_options options = {ASSET_PLACED,
                             opening->target,
                             desc->variants,
                             desc->variant_count,
                             .must_wait = &opening->must_wait,
                             .premultiply = desc->premultiply,
                             .nodes = desc->nodes,
                             .cancel = &opening->task.job.cancelled};
    model_tie *tie;
    asset *asset = cache_open_asset(opening->assets->engine->caching.cache, opening->files,
                                    opening->spec->path, file, &options, &tie, &opening->error);
    if (asset && asset->read_failed && opening->attempts < QUICK_ATTEMPTS) {
        asset_close(asset);
        asset = NULL;
        error_set(&opening->error, BERTH_ERROR_IO, "a read failed");
    }
    model *model = asset
                       ? model_build(asset, &opening->assets->twins, desc->premultiply,
                                     desc->compress, desc->detail, options.cancel, &opening->error)
                       : NULL;
    if (model)
        model->tie = tie;
    else
        model_tie_close(tie);
    return model;
}

// Two workers may read the same file, so that neither waits. The later takes the earlier's asset.
static void open_file(opening *opening, source *file) {
    gpu_assets *assets = opening->assets;
    if (opening->present && gpu_asset_prepare(opening->present, file, &opening->spec->desc)) {
        opening->found = opening->present;
        opening->present = NULL;
        return;
    }
    char *key = make_key(opening, file);
    catalog_entry *listed = key ? catalog_find(&assets->catalog, key) : NULL;
    model *model =
        key && !take_if_current(opening, listed, file, 0) ? read_model(opening, file) : NULL;
    if (!model) {
        mem_free(assets->engine->host, key);
        return;
    }
    gpu_asset *made = gpu_asset_create(assets, model, key, &opening->task.job.cancelled);
    if (made &&
        take_if_current(opening, catalog_add(&assets->catalog, &made->entry, listed), file, 1))
        gpu_asset_destroy(made);
    else
        opening->found = opening->made = made;
}

static void find_asset(task *task) {
    opening *opening = CONTAINER_OF(task, struct opening, task);
    opening->must_wait = false;
    source *file = files_find(opening->files, opening->spec->path, &opening->error);
    if (!file)
        return;
    opening->error.code = BERTH_OK;
    open_file(opening, file);
    if (!opening->found && !opening->error.code) {
        (void)fail_memory(&opening->error);
        error_name(&opening->error, source_name(file));
    }
    source_release(file);
}

// ---- On the frame thread

static void opened(task *task) {
    opening *opening = CONTAINER_OF(task, struct opening, task);
    engine *engine = opening->assets->engine;
    for (size_t i = 0; i < COUNT_OF(opening->outdated); i++) {
        gpu_asset_release(opening->outdated[i]);
        opening->outdated[i] = NULL;
    }
    if (opening->made)
        opening->made->unreleased +=
            cache_deposit_model(opening->made->model->tie, gpu_asset_deposited, opening->made);
    if (!opening->instance) {
        gpu_asset_release(opening->found);
    } else if (opening->found) {
        instance_adopt(opening->instance, opening->found);
    } else if (opening->must_wait ||
               (opening->error.code == BERTH_ERROR_IO && ++opening->attempts <= QUICK_ATTEMPTS)) {
        retry_later(&engine->retries, &opening->retry,
                    opening->must_wait ? TURN_BACKOFF : opening->attempts, engine_now(engine));
        return;
    } else {
        instance_fail(engine->host, opening->instance, &opening->error);
    }
    gpu_asset_release(opening->present);
    spec_release(engine->host, opening->spec);
    mem_free(engine->host, opening);
}

static bool start_task(opening *opening) {
    opening->task = (task){find_asset, opened};
    return task_start(opening->assets->engine, &opening->task, BERTH_NEED_NOW,
                      opening->instance->terms.precedence);
}

static void open_again(retry *retry) {
    opening *opening = CONTAINER_OF(retry, struct opening, retry);
    if (start_task(opening))
        return;
    opening->must_wait = false;
    (void)fail_memory(&opening->error);
    error_name(&opening->error, opening->spec->path);
    opened(&opening->task);
}

bool opening_start(instance *instance, gpu_assets *assets, berth_files *files, gpu_asset *present) {
    const berth_host *host = assets->engine->host;
    opening *made = mem_alloc(host, sizeof *made);
    if (!made)
        return false;
    *made = (opening){.retry = {open_again},
                      .instance = instance,
                      .assets = assets,
                      .files = files,
                      .target = assets->engine->desc.gpu.target,
                      .spec = spec_hold(instance->spec),
                      .present = present};
    if (present)
        catalog_hold(&assets->catalog, &present->entry);
    if (!start_task(made)) {
        gpu_asset_release(present);
        spec_release(host, made->spec);
        mem_free(host, made);
        return false;
    }
    instance_set_opening(instance, made);
    return true;
}

void opening_cancel(opening *opening) {
    opening->instance = NULL;
    list_remove(&opening->retry.node);
    if (task_running(&opening->task))
        task_cancel(opening->assets->engine, &opening->task);
    else
        opened(&opening->task);
}
