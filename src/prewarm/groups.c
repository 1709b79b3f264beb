// A group takes room from the scenes only if all of it can fit beside the pins.
#include "prewarm/prewarm.h"

enum {
    PICTURE_EFFORT = 4
};

typedef enum fit {
    FIT_UNKNOWN,
    FIT_WHOLE,
    FIT_NOT,
} fit;

typedef struct group {
    list_node node;
    fit fit;
    size_t counted; // pictures whose bytes are in the sum
    uint64_t bytes, count_number;
    size_t firm; // pictures that count it among their firm groups
    size_t count;
    picture *pictures[];
} group;

void groups_init(groups *groups) {
    list_init(&groups->all);
}

void groups_free(prewarmer *prewarmer) {
    LIST_FOR_EACH (node, &prewarmer->groups.all)
        mem_free(prewarmer->engine->host, CONTAINER_OF(node, group, node));
    array_free(prewarmer->engine->host, &prewarmer->groups.handles.entries);
}

uint64_t group_open(prewarmer *prewarmer, const berth_picture *requests, size_t count) {
    const berth_host *host = prewarmer->engine->host;
    group *made = mem_zalloc(host, sat_add(sizeof *made, sat_mul(count, sizeof(picture *))));
    bool found = made != NULL;
    for (size_t i = 0; found && i < count; i++)
        found = (made->pictures[i] = picture_find(prewarmer, &requests[i], true)) != NULL;
    uint64_t handle = found ? handle_add(host, &prewarmer->groups.handles, made) : 0;
    if (!handle) {
        mem_free(host, made);
        return 0;
    }
    made->count = count;
    for (size_t i = 0; i < count; i++) {
        if (!made->pictures[i]->naming.groups++)
            picture_note_naming(made->pictures[i]);
        prewarm_outdate(made->pictures[i]);
    }
    list_append(&prewarmer->groups.all, &made->node);
    prewarmer->groups.outdated = true;
    return handle;
}

void group_close(prewarmer *prewarmer, uint64_t handle) {
    group *closed = handle_remove(&prewarmer->groups.handles, handle);
    for (size_t i = 0; i < closed->count; i++) {
        naming *naming = &closed->pictures[i]->naming;
        naming->groups--;
        naming->firm_groups -= i < closed->firm;
        prewarm_outdate(closed->pictures[i]);
    }
    list_remove(&closed->node);
    mem_free(prewarmer->engine->host, closed);
}

static bool judged(const group *group) {
    return group->counted == group->count &&
           group->firm == (group->fit == FIT_WHOLE ? group->count : 0);
}

berth_group_status group_query(prewarmer *prewarmer, uint64_t handle) {
    const group *group = handle_find(&prewarmer->groups.handles, handle);
    if (!group)
        return (berth_group_status){BERTH_GROUP_CLOSED};
    berth_group_status status = {.count = group->count};
    size_t without_room = 0;
    for (size_t i = 0; i < group->count; i++) {
        berth_picture_state state = picture_state(group->pictures[i]);
        status.ready += state == BERTH_PICTURE_READY;
        status.failed += state == BERTH_PICTURE_FAILED;
        without_room += state == BERTH_PICTURE_NO_ROOM;
    }
    bool final =
        judged(group) && prewarmer->groups.room == engine_unpinned_bytes(prewarmer->engine);
    if (status.ready + status.failed + (final ? without_room : 0) < status.count)
        status.state = BERTH_GROUP_LOADING;
    else if (without_room)
        status.state = BERTH_GROUP_CANNOT_FIT;
    else
        status.state = status.failed ? BERTH_GROUP_FAILED : BERTH_GROUP_READY;
    return status;
}

void groups_outdate(groups *groups, bool recount) {
    groups->outdated = !list_empty(&groups->all);
    if (!recount)
        return;
    LIST_FOR_EACH (node, &groups->all) {
        group *group = CONTAINER_OF(node, struct group, node);
        group->bytes = group->counted = 0;
    }
}

// It stops at a picture whose header is yet to come. Those on screen are among the pins already.
static void count_bytes(groups *groups, group *group, int64_t *effort) {
    if (!group->counted)
        group->count_number = ++groups->counts;
    for (; *effort > 0 && group->counted < group->count; group->counted++) {
        picture *picture = group->pictures[group->counted];
        if (picture->finding.knowledge == KNOWN_NOTHING || picture_outdated(picture))
            return;
        if (picture->finding.knowledge == KNOWN_HEADER && !picture->naming.shown &&
            picture->naming.counted_in != group->count_number)
            group->bytes += picture->finding.forecast.cost;
        picture->naming.counted_in = group->count_number;
        *effort -= PICTURE_EFFORT;
    }
}

static void tell_pictures(group *group, int64_t *effort) {
    for (; *effort > 0 && group->fit == FIT_WHOLE && group->firm < group->count; group->firm++) {
        group->pictures[group->firm]->naming.firm_groups++;
        prewarm_outdate(group->pictures[group->firm]);
        *effort -= PICTURE_EFFORT;
    }
    for (; group->fit != FIT_WHOLE && group->firm && *effort > 0; *effort -= PICTURE_EFFORT) {
        group->pictures[--group->firm]->naming.firm_groups--;
        prewarm_outdate(group->pictures[group->firm]);
    }
}

void groups_judge(prewarmer *prewarmer, int64_t *effort) {
    groups *groups = &prewarmer->groups;
    if (groups_settled(prewarmer))
        return;
    groups->room = engine_unpinned_bytes(prewarmer->engine);
    LIST_FOR_EACH (node, &groups->all) {
        group *group = CONTAINER_OF(node, struct group, node);
        count_bytes(groups, group, effort);
        if (group->counted == group->count)
            group->fit = group->bytes <= groups->room ? FIT_WHOLE : FIT_NOT;
        tell_pictures(group, effort);
    }
    groups->outdated = *effort <= 0;
}

bool groups_settled(const prewarmer *prewarmer) {
    const groups *groups = &prewarmer->groups;
    return list_empty(&groups->all) ||
           (!groups->outdated && groups->room == engine_unpinned_bytes(prewarmer->engine));
}
