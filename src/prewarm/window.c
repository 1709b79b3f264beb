#include "prewarm/prewarm.h"
#include "source/files.h"

#include <string.h>

void prewarm_init(prewarmer *prewarmer, engine *engine, berth_files *files) {
    prewarmer->engine = engine;
    prewarmer->files = files;
    prewarmer->epoch = 1;
    prewarmer->mounts = files_generation(files);
    list_init(&prewarmer->pictures);
}

static void free_group(const berth_host *host, picture_list *group) {
    if (group)
        array_free(host, group);
    mem_free(host, group);
}

void prewarm_free(prewarmer *prewarmer) {
    const berth_host *host = prewarmer->engine->host;
    LIST_FOR_EACH (node, &prewarmer->pictures)
        picture_free(CONTAINER_OF(node, picture, node));
    for (size_t i = 0; i < prewarmer->groups.entries.count; i++)
        free_group(host, prewarmer->groups.entries.items[i].object);
    array_free(host, &prewarmer->groups.entries);
    array_free(host, &prewarmer->shown);
    array_free(host, &prewarmer->window);
    array_free(host, &prewarmer->spare);
    array_free(host, &prewarmer->key);
    map_free(host, &prewarmer->by_key);
}

// Pictures that this makes and nothing then names are freed by the next plan.
static bool look_up(prewarmer *prewarmer, picture_list *list, const berth_picture *requests,
                    size_t count) {
    list->count = 0;
    bool found = array_reserve(prewarmer->engine->host, list, count);
    for (size_t i = 0; found && i < count; i++)
        found = (list->items[list->count++] = picture_find(prewarmer, &requests[i], true)) != NULL;
    prewarmer->outdated |= !found;
    return found;
}

// If the spare list differs from `list`, they change places, so that the spare one is the old one.
static bool exchange(prewarmer *prewarmer, picture_list *list) {
    picture_list fresh = prewarmer->spare;
    if (fresh.count == list->count &&
        (!fresh.count || memcmp(fresh.items, list->items, fresh.count * sizeof *fresh.items) == 0))
        return false;
    prewarmer->spare = *list;
    *list = fresh;
    prewarmer->outdated = true;
    return true;
}

static void touch(picture *picture) {
    list_append(&picture->owner->pictures, &picture->node);
}

bool prewarm_hint(prewarmer *prewarmer, const berth_picture *requests, size_t count) {
    if (!look_up(prewarmer, &prewarmer->spare, requests, count))
        return false;
    if (!exchange(prewarmer, &prewarmer->window))
        return true;
    for (size_t i = 0; i < prewarmer->spare.count; i++)
        prewarmer->spare.items[i]->hint = 0;
    // Backwards, so that a repeated picture has its first place, and the soonest is the freshest.
    for (size_t i = count; i--;) {
        prewarmer->window.items[i]->hint = (uint32_t)i + 1;
        touch(prewarmer->window.items[i]);
    }
    prewarmer->epoch++;
    return true;
}

bool prewarm_show(prewarmer *prewarmer, const berth_picture *requests, size_t count) {
    if (!look_up(prewarmer, &prewarmer->spare, requests, count))
        return false;
    if (!exchange(prewarmer, &prewarmer->shown))
        return true;
    for (size_t i = 0; i < prewarmer->spare.count; i++) {
        prewarmer->spare.items[i]->demands--;
        touch(prewarmer->spare.items[i]);
    }
    for (size_t i = 0; i < count; i++)
        prewarmer->shown.items[i]->demands++;
    return true;
}

static berth_picture_state state_of(const picture *picture) {
    if (!picture_in_demand(picture) && !picture->hint && !picture_resident(picture))
        return BERTH_PICTURE_UNKNOWN;
    berth_picture_state waiting =
        picture_in_demand(picture) ? BERTH_PICTURE_LOADING : picture->waiting_as;
    if (picture_outdated(picture))
        return waiting;
    if (picture_resident(picture))
        return BERTH_PICTURE_READY;
    if (picture_error(picture))
        return BERTH_PICTURE_FAILED;
    return picture->claim.resource && picture->claim.resource->blocked ? BERTH_PICTURE_NO_ROOM
                                                                       : waiting;
}

berth_picture_status prewarm_query(prewarmer *prewarmer, const berth_picture *request) {
    const picture *picture = picture_find(prewarmer, request, false);
    berth_picture_status status = {.state = picture ? state_of(picture) : BERTH_PICTURE_UNKNOWN};
    if (status.state == BERTH_PICTURE_UNKNOWN)
        return status;
    if (status.state == BERTH_PICTURE_FAILED)
        status.error = picture_error(picture);
    if (picture->source) {
        status.shape = picture->forecast.shape;
        status.reduced = picture->forecast.finest_level > 0;
        status.peak_bytes = picture->forecast.peak;
    }
    if (status.state == BERTH_PICTURE_READY) {
        status.slot = picture->claim.resource->slot;
        status.shape = texture_shape(picture->claim.resource, picture->claim.resource->level);
    }
    return status;
}

uint64_t prewarm_open_group(prewarmer *prewarmer, const berth_picture *requests, size_t count) {
    const berth_host *host = prewarmer->engine->host;
    picture_list *group = mem_zalloc(host, sizeof *group);
    prewarmer->outdated = true;
    uint64_t handle = group && look_up(prewarmer, group, requests, count)
                          ? handle_add(host, &prewarmer->groups, group)
                          : 0;
    if (!handle) {
        free_group(host, group);
        return 0;
    }
    for (size_t i = 0; i < count; i++) {
        group->items[i]->groups++;
        touch(group->items[i]);
    }
    return handle;
}

berth_group_status prewarm_query_group(prewarmer *prewarmer, uint64_t handle, bool all_settled) {
    const picture_list *group = handle_find(&prewarmer->groups, handle);
    if (!group)
        return (berth_group_status){BERTH_GROUP_CLOSED};
    berth_group_status status = {.count = group->count};
    size_t without_room = 0;
    for (size_t i = 0; i < group->count; i++) {
        berth_picture_state state = state_of(group->items[i]);
        status.ready += state == BERTH_PICTURE_READY;
        status.failed += state == BERTH_PICTURE_FAILED;
        without_room += state == BERTH_PICTURE_NO_ROOM;
    }
    // Scenes give way to a group, so a lack of room is final only once they have had the time.
    const engine *engine = prewarmer->engine;
    bool final =
        !prewarmer->outdated && (prewarmer->demand_bytes > engine->ledger.budget || all_settled);
    if (status.ready + status.failed + (final ? without_room : 0) < status.count)
        status.state = BERTH_GROUP_LOADING;
    else if (without_room)
        status.state = BERTH_GROUP_CANNOT_FIT;
    else
        status.state = status.failed ? BERTH_GROUP_FAILED : BERTH_GROUP_READY;
    return status;
}

void prewarm_close_group(prewarmer *prewarmer, uint64_t handle) {
    picture_list *group = handle_remove(&prewarmer->groups, handle);
    for (size_t i = 0; group && i < group->count; i++)
        group->items[i]->groups--;
    free_group(prewarmer->engine->host, group);
    prewarmer->outdated = true;
}
