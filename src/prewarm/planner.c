#include "prewarm/prewarm.h"
#include "source/files.h"

#include <string.h>

// Work is counted, not timed, so that it can be repeated. One unit is about ten nanoseconds.
enum {
    REVIEWING_EFFORT = 36000,
    WALKING_EFFORT = 20000,
    REVIEW_EFFORT = 20,
    CHANGE_EFFORT = 50, // a probe or a claim begins or ends, or the picture is freed
};

void prewarm_init(prewarmer *prewarmer, engine *engine, berth_files *files) {
    prewarmer->engine = engine;
    prewarmer->files = files;
    prewarmer->mounts = files_generation(files);
    list_init(&prewarmer->reviewed);
    list_init(&prewarmer->outdated);
    list_init(&prewarmer->urgent);
    groups_init(&prewarmer->groups);
    allowances_init(&prewarmer->allowances);
}

void prewarm_free(prewarmer *prewarmer) {
    const berth_host *host = prewarmer->engine->host;
    list_node *lists[] = {&prewarmer->reviewed, &prewarmer->outdated, &prewarmer->urgent};
    list_node all;
    list_init(&all);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        list_splice(&all, lists[i]);
    // A probe stops only once its siblings have stopped waiting for it, so it may take two tries.
    for (int tries = 0; tries < 2; tries++)
        LIST_FOR_EACH (node, &all)
            picture_stop_preparing(CONTAINER_OF(node, picture, reckoning.node));
    LIST_FOR_EACH (node, &all)
        picture_free(CONTAINER_OF(node, picture, reckoning.node));
    groups_free(prewarmer);
    array_free(host, &prewarmer->shown);
    array_free(host, &prewarmer->window);
    array_free(host, &prewarmer->scratch);
    array_free(host, &prewarmer->key);
    map_free(host, &prewarmer->by_key);
    map_free(host, &prewarmer->rings);
}

// What is in demand goes first, also so that a picture that goes by two names does not leave before
// the other has claimed it.
void prewarm_outdate(picture *picture) {
    prewarmer *owner = picture->owner;
    if (picture->naming.shown || (picture->naming.groups && !picture->reckoning.outdated))
        list_append(&owner->urgent, &picture->reckoning.node);
    else if (!picture->reckoning.outdated)
        list_append(&owner->outdated, &picture->reckoning.node);
    picture->reckoning.outdated = true;
}

void prewarm_reckon(picture *picture) {
    prewarmer *owner = picture->owner;
    reckoning *counted = &picture->reckoning;
    bool awaited = picture->naming.shown && !picture->is_preview && !picture_ready(picture) &&
                   !picture_error(picture);
    bool unclaimed = picture->naming.hint && picture->finding.knowledge == KNOWN_HEADER &&
                     !picture->claim.resource;
    uint64_t bytes = unclaimed ? picture->finding.forecast.cost : 0;
    owner->awaited += (size_t)awaited - counted->awaited;
    owner->unclaimed_bytes += bytes - counted->unclaimed_bytes;
    counted->awaited = awaited;
    counted->unclaimed_bytes = bytes;
    if (picture->preview && picture_moot(picture->preview) != picture->preview->reckoning.moot)
        prewarm_outdate(picture->preview);
}

// Headers are read even without an allowance, so that the statistics can say what is wanted.
static int review(picture *picture) {
    uint32_t hint = picture->naming.hint;
    bool was_idle = !picture->claim.resource && !probe_running(&picture->finding.probe);
    picture->reckoning.outdated = false;
    list_append(&picture->owner->reviewed, &picture->reckoning.node);
    picture->reckoning.moot = picture_moot(picture);
    picture_review_former(picture);
    allowances_rebook(picture);
    berth_need need = picture->naming.shown ? BERTH_NEED_PINNED : BERTH_NEED_NOW;
    if (picture->reckoning.moot)
        picture_stop_preparing(picture);
    else if (picture_in_demand(picture) && picture_prepare(picture, need, TOP_PRECEDENCE))
        picture_wish(picture);
    else if (!picture_in_demand(picture) && hint && picture_imminent(picture))
        picture_prepare(picture, BERTH_NEED_PINNED, IMMINENT_PRECEDENCE);
    else if (!picture_in_demand(picture) && hint)
        picture_prepare(picture, hint == 1 ? BERTH_NEED_NOW : BERTH_NEED_SOON, hint_priority(hint));
    prewarm_reckon(picture);

    bool idle = !picture->claim.resource && !probe_running(&picture->finding.probe);
    bool unused = !picture_in_demand(picture) && !hint && !picture->booking.account;
    if (unused && picture_stop_preparing(picture))
        picture_free(picture);
    return REVIEW_EFFORT + (unused || idle != was_idle ? CHANGE_EFFORT : 0);
}

static void review_outdated(prewarmer *prewarmer, int64_t *effort) {
    while (*effort > 0) {
        list_node *list =
            list_empty(&prewarmer->urgent) ? &prewarmer->outdated : &prewarmer->urgent;
        if (list_empty(list))
            break;
        *effort -= review(CONTAINER_OF(list->next, picture, reckoning.node));
    }
}

static void outdate_all(prewarmer *prewarmer) {
    list_splice(&prewarmer->outdated, &prewarmer->reviewed);
    groups_outdate(&prewarmer->groups, true);
}

void prewarm_renew(prewarmer *prewarmer) {
    outdate_all(prewarmer);
    allowances_renew(&prewarmer->allowances);
}

void prewarm_reload(prewarmer *prewarmer, const char *path) {
    list_node *lists[] = {&prewarmer->reviewed, &prewarmer->outdated, &prewarmer->urgent};
    list_node changed;
    list_init(&changed);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        LIST_FOR_EACH (node, lists[i])
            if (strcmp(CONTAINER_OF(node, picture, reckoning.node)->request.path, path) == 0)
                list_append(&changed, node);
    for (list_node *node; (node = list_pop(&changed));) {
        picture *picture = CONTAINER_OF(node, struct picture, reckoning.node);
        picture->reckoning.outdated = false;
        prewarm_outdate(picture);
        picture_forget_changed(picture);
    }
    groups_outdate(&prewarmer->groups, true);
}

void prewarm_update(prewarmer *prewarmer, berth_allowance allowance) {
    allowances_set(&prewarmer->allowances, allowance);
    uint64_t mounts = files_generation(prewarmer->files);
    if (mounts != prewarmer->mounts)
        outdate_all(prewarmer);
    prewarmer->mounts = mounts;
    int64_t effort = WALKING_EFFORT;
    groups_judge(prewarmer, &effort);
    effort = REVIEWING_EFFORT;
    review_outdated(prewarmer, &effort);
    allowances_walk(prewarmer, WALKING_EFFORT);
}

bool prewarm_settled(const prewarmer *prewarmer) {
    return list_empty(&prewarmer->outdated) && list_empty(&prewarmer->urgent) &&
           (prewarmer->mounts == files_generation(prewarmer->files) || !prewarmer->by_key.count) &&
           groups_settled(prewarmer) && allowances_settled(prewarmer);
}
