// The pictures on screen and the window of hints, as the host states them.
#include "prewarm/prewarm.h"

#include <string.h>

// A crop is drawn over its whole picture, which is its preview.
static bool wants_preview(const berth_picture *request) {
    const berth_crop *crop = &request->crop;
    return request->preview && !(crop->x | crop->y | crop->width | crop->height);
}

// Into the scratch list, each followed by its preview.
static bool look_up(prewarmer *prewarmer, const berth_picture *requests, size_t count) {
    picture_list *list = &prewarmer->scratch;
    size_t places = count;
    for (size_t i = 0; i < count; i++)
        places += wants_preview(&requests[i]);
    list->count = 0;
    bool found = array_reserve(prewarmer->engine->host, list, places);
    for (size_t i = 0; found && i < count; i++) {
        picture *picture = list->items[list->count++] = picture_find(prewarmer, &requests[i], true);
        if (picture && wants_preview(&requests[i]))
            picture = list->items[list->count++] = picture_find_preview(picture);
        found = picture != NULL;
    }
    return found;
}

// If the scratch list differs from `list`, they change places, so that it is the old one.
static bool exchange(prewarmer *prewarmer, picture_list *list) {
    picture_list fresh = prewarmer->scratch;
    if (fresh.count == list->count &&
        (!fresh.count || memcmp(fresh.items, list->items, fresh.count * sizeof *fresh.items) == 0))
        return false;
    prewarmer->scratch = *list;
    *list = fresh;
    return true;
}

// A place in the new window is told from one in the old by this bit, until all have theirs.
#define NEWLY_PLACED (UINT32_C(1) << 31)

bool prewarm_hint(prewarmer *prewarmer, const berth_picture *requests, size_t count) {
    if (count >= NEWLY_PLACED / 2 || !look_up(prewarmer, requests, count))
        return false;
    if (!exchange(prewarmer, &prewarmer->window))
        return true;
    prewarmer->hints_previews = prewarmer->window.count > count;
    count = prewarmer->window.count;
    // A repeated picture has its first place.
    for (uint32_t place = 1; place <= count; place++) {
        picture *picture = prewarmer->window.items[place - 1];
        uint32_t before = picture->naming.hint;
        if (before & NEWLY_PLACED)
            continue;
        if (!before || hint_priority(before) != hint_priority(place))
            prewarm_outdate(picture);
        picture->naming.hint = place | NEWLY_PLACED;
        if (!before)
            picture_note_naming(picture);
    }
    // Backwards, so that the soonest of those that leave is the last to be evicted.
    for (size_t i = prewarmer->scratch.count; i--;) {
        picture *picture = prewarmer->scratch.items[i];
        if (picture->naming.hint & NEWLY_PLACED)
            continue;
        picture->naming.hint = 0;
        prewarm_outdate(picture);
    }
    for (size_t i = 0; i < count; i++)
        prewarmer->window.items[i]->naming.hint &= ~NEWLY_PLACED;
    allowances_renew(&prewarmer->allowances);
    return true;
}

bool prewarm_show(prewarmer *prewarmer, const berth_picture *requests, size_t count) {
    if (!look_up(prewarmer, requests, count))
        return false;
    if (!exchange(prewarmer, &prewarmer->shown))
        return true;
    for (size_t i = 0; i < prewarmer->shown.count; i++) {
        picture *picture = prewarmer->shown.items[i];
        if (picture->naming.shown++)
            continue;
        prewarm_outdate(picture);
        picture_note_naming(picture);
    }
    for (size_t i = 0; i < prewarmer->scratch.count; i++)
        if (!--prewarmer->scratch.items[i]->naming.shown)
            prewarm_outdate(prewarmer->scratch.items[i]);
    groups_outdate(&prewarmer->groups, true);
    return true;
}

berth_picture_status prewarm_query(prewarmer *prewarmer, const berth_picture *request) {
    const picture *picture = picture_find(prewarmer, request, false);
    return picture ? picture_status(picture) : (berth_picture_status){BERTH_PICTURE_UNKNOWN};
}
