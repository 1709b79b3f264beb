// Assets are paired by path, and images through the assets that use them. An image that several
// assets use, on either side, is a change by itself and no part of theirs.
#include "report/changes.h"

#include "report/matching.h"

#include <string.h>

#define NO_PARTNER SIZE_MAX

typedef struct listed_image {
    set_change change; // with its own bytes as `after`
    uint64_t users;
    size_t partner;
    bool unknown; // an asset that used it cannot be read now
} listed_image;

typedef struct listed_use {
    size_t image;
    const char *name;
    uint64_t bytes;
} listed_use;

typedef struct listed_asset {
    const char *path;
    uint64_t bytes;
    size_t first_use, use_count;
    size_t partner;
    bool complete;
} listed_asset;

// The set at one time.
typedef struct side {
    listing paths;
    ARRAY(listed_asset) assets;
    ARRAY(listed_use) uses;
    ARRAY(listed_image) images;
} side;

static void add_asset(side *side, const char *path, uint64_t bytes, bool complete) {
    listing_add(&side->paths, path, side->assets.count);
    list_push(&side->assets,
              (listed_asset){path, bytes, side->uses.count, 0, NO_PARTNER, complete});
}

// For the last asset.
static void add_use(side *side, listed_use use) {
    if (!use.name || use.image >= side->images.count)
        return;
    list_push(&side->uses, use);
    side->assets.items[side->assets.count - 1].use_count++;
}

// An embedded image has no `file`, and goes by its first asset.
static void add_image(side *side, const char *file, const char *asset, const char *name,
                      uint64_t bytes, uint64_t users) {
    set_change change = {file ? file : asset, 0, bytes, file ? "" : name};
    list_push(&side->images, (listed_image){change, users, NO_PARTNER});
}

// ---- The baseline's side. What a file lacks reads as nothing.

static size_t length_of(yajl_val array) {
    return YAJL_IS_ARRAY(array) ? array->u.array.len : 0;
}

static uint64_t number_at(yajl_val object, const char *key) {
    uint64_t number;
    return json_whole_number(json_member(object, key), &number) ? number : 0;
}

static const char *text_at(yajl_val object, const char *key, const char *fallback) {
    yajl_val text = json_member(object, key);
    return YAJL_IS_STRING(text) ? text->u.string : fallback;
}

static void list_earlier(side *side, yajl_val assets, yajl_val images) {
    for (size_t i = 0; i < length_of(images); i++) {
        yajl_val image = images->u.array.values[i];
        uint64_t first = number_at(image, "asset");
        add_image(
            side, text_at(image, "path", NULL),
            text_at(first < length_of(assets) ? assets->u.array.values[first] : NULL, "path", ""),
            text_at(image, "name", ""), number_at(image, "bytes"), number_at(image, "users"));
    }
    for (size_t i = 0; i < length_of(assets); i++) {
        yajl_val asset = assets->u.array.values[i], uses = json_member(asset, "images");
        const char *path = text_at(asset, "path", NULL);
        if (!path || !json_member(asset, "total_bytes"))
            continue;
        add_asset(side, path, number_at(asset, "total_bytes"),
                  strcmp(text_at(asset, "accuracy", ""), "incomplete") != 0);
        for (size_t u = 0; u < length_of(uses); u++) {
            yajl_val use = uses->u.array.values[u];
            add_use(side, (listed_use){(size_t)number_at(use, "image"), text_at(use, "name", NULL),
                                       number_at(use, "bytes")});
        }
    }
}

// ---- Today's side

static void list_later(side *side, const report *report, const judgement *device, bool images) {
    const survey *survey = &report->survey;
    for (size_t i = 0; images && i < report->images.count; i++) {
        const set_image *image = &report->images.items[i];
        if (image_as_loaded(image) == image)
            add_image(side, image->texture->path, survey->assets.items[image->asset].shown,
                      image->texture->name, image->bytes, image->users);
    }
    for (size_t i = 0; i < survey->folders.count; i++)
        listing_bound(&side->paths, survey->folders.items[i]);
    for (size_t i = 0; i < survey->assets.count; i++) {
        const surveyed *asset = &survey->assets.items[i];
        add_asset(side, asset->shown, device->totals[i], is_complete(asset));
        for (size_t t = 0; asset->profile && t < asset->profile->texture_count; t++) {
            const berth_profile_texture *texture = &asset->profile->textures[t];
            const set_image *image = report_find_image(report, i, t);
            if (image)
                add_use(side, (listed_use){image->number, texture->name, texture->gpu_bytes});
        }
    }
}

static void side_free(side *side) {
    listing_free(&side->paths);
    free(side->assets.items);
    free(side->uses.items);
    free(side->images.items);
}

// ---- Pairing

static void pair_assets(side *earlier, side *later) {
    listings_align(&earlier->paths, &later->paths);
    for (size_t i = 0, j = 0; i < earlier->assets.count && j < later->assets.count;) {
        int order = strcmp(path_in_set(&earlier->paths, i), path_in_set(&later->paths, j));
        size_t then = earlier->paths.paths.items[i].index, now = later->paths.paths.items[j].index;
        if (!order) {
            earlier->assets.items[then].partner = now;
            later->assets.items[now].partner = then;
        }
        i += order <= 0;
        j += order >= 0;
    }
}

// What two uses must have in common, from the surest sign to the weakest.
typedef enum likeness {
    SAME_NAME_AND_BYTES,
    SAME_NAME,
    SAME_PLACE,
} likeness;

// The earlier use that stands for the one at `place` of `count`, or NULL.
static const listed_use *find_use(const side *earlier, const listed_asset *asset,
                                  const listed_use *use, size_t place, size_t count,
                                  likeness likeness) {
    if (likeness == SAME_PLACE)
        return asset->use_count == count ? &earlier->uses.items[asset->first_use + place] : NULL;
    for (size_t i = 0; i < asset->use_count; i++) {
        const listed_use *old =
            &earlier->uses.items[asset->first_use + (place + i) % asset->use_count];
        if (strcmp(old->name, use->name) == 0)
            return likeness == SAME_NAME || old->bytes == use->bytes ? old : NULL;
    }
    return NULL;
}

static void pair_images(side *earlier, side *later, likeness likeness) {
    for (size_t a = 0; a < later->assets.count; a++) {
        const listed_asset *asset = &later->assets.items[a];
        for (size_t i = 0; asset->partner != NO_PARTNER && i < asset->use_count; i++) {
            const listed_use *use = &later->uses.items[asset->first_use + i], *old = NULL;
            if (later->images.items[use->image].partner == NO_PARTNER)
                old = find_use(earlier, &earlier->assets.items[asset->partner], use, i,
                               asset->use_count, likeness);
            if (old && earlier->images.items[old->image].partner == NO_PARTNER) {
                earlier->images.items[old->image].partner = use->image;
                later->images.items[use->image].partner = old->image;
            }
        }
    }
}

// ---- Listing

static bool stands_apart(const listed_image *image, const side *other) {
    return image->users > 1 ||
           (image->partner != NO_PARTNER && other->images.items[image->partner].users > 1);
}

static uint64_t own_bytes(const side *own, size_t number, const side *other) {
    if (number == NO_PARTNER)
        return 0;
    const listed_asset *asset = &own->assets.items[number];
    uint64_t bytes = asset->bytes;
    for (size_t i = 0; i < asset->use_count; i++) {
        const listed_use *use = &own->uses.items[asset->first_use + i];
        if (stands_apart(&own->images.items[use->image], other))
            bytes -= use->bytes < bytes ? use->bytes : bytes;
    }
    return bytes;
}

static void note(baseline *baseline, set_change change) {
    if (change.before != change.after)
        list_push(&baseline->changes, change);
}

// False unless the asset has lost what it had.
static bool note_unreadable(baseline *baseline, side *earlier, const listed_asset *asset) {
    if (asset->complete || asset->partner == NO_PARTNER)
        return false;
    const listed_asset *old = &earlier->assets.items[asset->partner];
    if (!old->complete && asset->bytes >= old->bytes)
        return false;
    list_push(&baseline->unreadable, (set_change){asset->path, old->bytes});
    for (size_t i = 0; i < old->use_count; i++)
        earlier->images.items[earlier->uses.items[old->first_use + i].image].unknown = true;
    return true;
}

static void note_assets(baseline *baseline, side *earlier, const side *later) {
    for (size_t i = 0; i < later->assets.count; i++) {
        const listed_asset *asset = &later->assets.items[i];
        if (!note_unreadable(baseline, earlier, asset))
            note(baseline, (set_change){asset->path, own_bytes(earlier, asset->partner, later),
                                        own_bytes(later, i, earlier)});
    }
    for (size_t i = 0; i < earlier->assets.count; i++)
        if (earlier->assets.items[i].partner == NO_PARTNER)
            note(baseline,
                 (set_change){earlier->assets.items[i].path, own_bytes(earlier, i, later)});
}

static void note_images(baseline *baseline, const side *earlier, const side *later) {
    for (size_t i = 0; i < later->images.count; i++) {
        const listed_image *image = &later->images.items[i];
        set_change change = image->change;
        if (image->partner != NO_PARTNER)
            change.before = earlier->images.items[image->partner].change.after;
        if (stands_apart(image, earlier))
            note(baseline, change);
    }
    for (size_t i = 0; i < earlier->images.count; i++) {
        const listed_image *image = &earlier->images.items[i];
        if (image->partner == NO_PARTNER && image->users > 1 && !image->unknown)
            note(baseline,
                 (set_change){image->change.path, image->change.after, 0, image->change.image});
    }
}

static uint64_t size_of(const set_change *change) {
    return change->after > change->before ? change->after - change->before
                                          : change->before - change->after;
}

static int compare_changes(const void *left, const void *right) {
    const set_change *a = left, *b = right;
    int order = ORDER(size_of(b), size_of(a));
    return order ? order : strcmp(a->path, b->path);
}

void list_changes(baseline *baseline, const report *report) {
    // Images have their bytes for one device, and none in a baseline of version 0.1.0.
    yajl_val images =
        baseline->itemised == report->main ? json_member(baseline->root, "images") : NULL;
    side earlier = {0}, later = {0};
    list_earlier(&earlier, json_member(baseline->root, "assets"), images);
    list_later(&later, report, baseline->itemised, images);
    pair_assets(&earlier, &later);
    for (likeness each = SAME_NAME_AND_BYTES; each <= SAME_PLACE; each++)
        pair_images(&earlier, &later, each);
    note_assets(baseline, &earlier, &later);
    note_images(baseline, &earlier, &later);
    list_sort(&baseline->changes, compare_changes);
    for (size_t i = 0; !images && i < report->images.count; i++)
        baseline->overlapping |= report->images.items[i].users > 1;
    side_free(&earlier);
    side_free(&later);
}
