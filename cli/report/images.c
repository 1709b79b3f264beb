// The distinct images of a set, and which of them are copies of others.
#include "report/report.h"

#include <string.h>

static int compare_images(const void *left, const void *right) {
    const set_image *a = left, *b = right;
    int order = strcmp(a->texture->identity, b->texture->identity);
    return order ? order : ORDER(a->asset, b->asset);
}

static void merge_shared(set_images *images) {
    list_sort(images, compare_images);
    size_t kept = 0;
    for (size_t i = 0; i < images->count; i++) {
        const set_image *next = &images->items[i];
        if (!kept ||
            strcmp(next->texture->identity, images->items[kept - 1].texture->identity) != 0)
            images->items[kept++] = *next;
        set_image *image = &images->items[kept - 1];
        image->original = image;
        for (size_t u = 0; u < next->texture->use_count; u++)
            image->usages |= 1U << next->texture->uses[u].usage;
    }
    images->count = kept;
}

void report_list_images(report *report) {
    for (size_t asset = 0; asset < report->survey.assets.count; asset++) {
        const berth_profile *profile = report->survey.assets.items[asset].profile;
        for (size_t i = 0; profile && i < profile->texture_count; i++)
            if (profile->textures[i].use_count)
                list_push(&report->images, (set_image){&profile->textures[i], asset});
    }
    merge_shared(&report->images);
    for (set_image *each = report->images.items;
         each && each < report->images.items + report->images.count; each++)
        each->lone = each->texture->path && !*image_part_name(report, each);
    report_find_copies(report);
}

static int compare_identity(const void *identity, const void *image) {
    return strcmp(identity, ((const set_image *)image)->texture->identity);
}

set_image *report_find_image(const report *report, size_t asset, size_t texture) {
    const berth_profile *profile = report->survey.assets.items[asset].profile;
    if (texture >= profile->texture_count || !profile->textures[texture].use_count)
        return NULL;
    return bsearch(profile->textures[texture].identity, report->images.items, report->images.count,
                   sizeof(set_image), compare_identity);
}

bool image_is_loaded(const set_image *image) {
    return image->bytes != 0;
}

const set_image *image_as_loaded(const set_image *image) {
    return image_is_loaded(image) ? image : image->original;
}

void report_number_images(report *report) {
    set_image *images = report->images.items;
    for (size_t i = 0; i < report->images.count; i++)
        if (image_as_loaded(&images[i]) == &images[i])
            images[i].number = report->loaded_images++;
    for (size_t i = 0; i < report->images.count; i++)
        images[i].number = image_as_loaded(&images[i])->number;
    for (size_t asset = 0; asset < report->survey.assets.count; asset++) {
        const berth_profile *profile = report->survey.assets.items[asset].profile;
        for (size_t i = 0; profile && i < profile->texture_count; i++) {
            const set_image *image = report_find_image(report, asset, i);
            if (image)
                images[image_as_loaded(image) - images].users++;
        }
    }
}

const char *image_part_name(const report *report, const set_image *image) {
    const char *path = image->texture->path;
    bool lone = path && strcmp(path, report->survey.assets.items[image->asset].profile->name) == 0;
    return lone ? "" : image->texture->name;
}
