#include "base/arith.h"
#include "prewarm/prewarm.h"
#include "source/files.h"

#include <string.h>

static void run_probe(task *task) {
    picture *picture = CONTAINER_OF(task, struct picture, probe);
    picture->probe_ran = true;
    picture->found =
        files_find(picture->owner->files, picture->request.path, &picture->probe_error);
    if (picture->found &&
        !image_probe(picture->found, &picture->found_header, &picture->probe_error)) {
        source_release(picture->found);
        picture->found = NULL;
    }
}

// The smallest level that is no smaller than the picture is drawn when fitted into its box.
static uint32_t display_level(const picture *picture, berth_image_desc desc) {
    uint32_t width = picture->request.display_width, height = picture->request.display_height;
    uint32_t levels = image_start_levels(&picture->header, &desc);
    for (desc.first_level = 1; desc.first_level < levels; desc.first_level++) {
        berth_shape shape = image_shape(&picture->header, &desc);
        if (!(width && shape.width >= width) && !(height && shape.height >= height))
            break;
    }
    return desc.first_level - 1;
}

void picture_forget(picture *picture) {
    picture_release(picture, "its file changed");
    source_release(picture->source);
    picture->source = NULL;
    picture->failed = false;
}

void picture_fail(picture *picture, const berth_error *error) {
    berth_error kept = *error;
    picture_forget(picture);
    picture->failed = true;
    picture->error = kept;
}

static void adopt_source(picture *picture, source *found) {
    const engine *engine = picture->owner->engine;
    picture->header = picture->found_header;
    picture->desc = (berth_image_desc){.usage = picture->request.usage,
                                       .premultiply = picture->request.premultiply,
                                       .orient = true,
                                       .target = engine->desc.gpu.target};
    picture->desc.first_level = display_level(picture, picture->desc);
    picture->failed = !texture_foresee(engine, found, &picture->header, picture->desc,
                                       &picture->forecast, &picture->error);
    if (picture->failed)
        error_name(&picture->error, source_name(found));
    else
        picture->source = source_retain(found);
}

static void probe_done(task *task) {
    picture *picture = CONTAINER_OF(task, struct picture, probe);
    picture->owner->outdated = true;
    if (!picture->probe_ran)
        return;
    source *found = picture->found;
    picture->found = NULL;
    picture->mounts = picture->probed_mounts;
    // The same file under the new mounts keeps its texture.
    if (!found || !picture->source || strcmp(source_key(found), source_key(picture->source)) != 0) {
        picture_forget(picture);
        if (found)
            adopt_source(picture, found);
        else
            picture_fail(picture, &picture->probe_error);
        if (picture->failed)
            log_line(picture->owner->engine->host, BERTH_LOG_WARNING, "%s", picture->error.message);
    }
    source_release(found);
}

static void picture_changed(claim *claim) {
    prewarmer *owner = CONTAINER_OF(claim, picture, claim)->owner;
    owner->outdated = true;
    if (claim->resource->error)
        log_line(owner->engine->host, BERTH_LOG_WARNING, "%s", claim->resource->error->message);
}

// The settings, then the path with its terminator.
enum {
    KEY_WORDS = 4
};

static size_t make_key(prewarmer *prewarmer, const berth_picture *request) {
    const char *path = OR_DEFAULT(request->path, "");
    uint32_t settings[KEY_WORDS] = {request->display_width, request->display_height, request->usage,
                                    request->premultiply};
    size_t size = sizeof settings + strlen(path) + 1;
    if (!array_reserve(prewarmer->engine->host, &prewarmer->key, size))
        return 0;
    memcpy(prewarmer->key.items, settings, sizeof settings);
    memcpy(prewarmer->key.items + sizeof settings, path, size - sizeof settings);
    return size;
}

picture *picture_find(prewarmer *prewarmer, const berth_picture *request, bool create) {
    const berth_host *host = prewarmer->engine->host;
    size_t size = make_key(prewarmer, request);
    if (!size)
        return NULL;
    map_value *entry = map_find(&prewarmer->by_key, prewarmer->key.items, size);
    if (entry || !create)
        return entry ? entry->pointer : NULL;

    picture *picture = mem_zalloc(host, sizeof *picture + size);
    entry = picture ? map_insert(host, &prewarmer->by_key, prewarmer->key.items, size) : NULL;
    if (!entry) {
        mem_free(host, picture);
        return NULL;
    }
    entry->pointer = picture;
    picture->owner = prewarmer;
    picture->key_size = size;
    memcpy(picture->key, prewarmer->key.items, size);
    picture->request = *request;
    picture->request.path = picture->key + KEY_WORDS * sizeof(uint32_t);
    picture->probe = (task){.run = run_probe, .done = probe_done};
    picture->claim.changed = picture_changed;
    picture->waiting_as = BERTH_PICTURE_LOADING;
    list_append(&prewarmer->pictures, &picture->node);
    return picture;
}

void picture_free(picture *picture) {
    prewarmer *owner = picture->owner;
    picture_release(picture, "no longer wanted");
    source_release(picture->source);
    list_remove(&picture->node);
    map_remove(owner->engine->host, &owner->by_key, picture->key, picture->key_size);
    mem_free(owner->engine->host, picture);
}

bool picture_outdated(const picture *picture) {
    // What is on screen stays as it is, whatever happens to its pack.
    if (picture->claim.wish.need == BERTH_NEED_PINNED && picture->demands &&
        picture_resident(picture))
        return false;
    return (picture->source || picture->failed) &&
           picture->mounts != files_generation(picture->owner->files);
}

const berth_error *picture_error(const picture *picture) {
    if (picture->failed)
        return &picture->error;
    return picture->claim.resource && !picture_resident(picture) ? picture->claim.resource->error
                                                                 : NULL;
}

static bool fail_for_memory(picture *picture) {
    berth_error error = {BERTH_ERROR_MEMORY, "out of memory"};
    error_name(&error, picture->request.path);
    picture_fail(picture, &error);
    picture->mounts = files_generation(picture->owner->files);
    picture->owner->outdated = true;
    return false;
}

bool picture_prepare(picture *picture, berth_need need, uint8_t priority) {
    engine *engine = picture->owner->engine;
    if (task_running(&picture->probe)) {
        if (need > picture->probe_need)
            task_rank(engine, &picture->probe, need, priority);
        picture->probe_need = MAX(need, picture->probe_need);
        return false;
    }
    if ((picture->source || picture->failed) && !picture_outdated(picture))
        return !picture->failed;

    picture->probe_need = need;
    picture->probe_ran = false;
    picture->probed_mounts = files_generation(picture->owner->files);
    if (!task_start(engine, &picture->probe, need, priority))
        fail_for_memory(picture);
    return false;
}

bool picture_wish(picture *picture, berth_need need, uint8_t priority) {
    engine *engine = picture->owner->engine;
    if (!picture->claim.resource &&
        !texture_claim(engine, &picture->claim, picture->source, &picture->header, picture->desc))
        return fail_for_memory(picture);
    claim_wish(engine, &picture->claim,
               (wish){.need = (uint8_t)need,
                      .priority = priority,
                      .worth = priority,
                      .level = (uint8_t)picture->forecast.finest_level});
    return true;
}

void picture_release(picture *picture, const char *reason) {
    if (picture_resident(picture))
        picture->owner->shed_bytes += picture->forecast.cost;
    claim_drop(picture->owner->engine, &picture->claim, reason);
    picture->account = ACCOUNT_NONE;
}
