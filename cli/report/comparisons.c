// A before and after of the pictures that lose most by being made smaller, at the place with the
// most detail. Both are exact texels: berth has no decoder for the blocks that it makes.
#include "core/arith.h"
#include "report/fitting.h"
#include "report/inspect.h"

#include <string.h>

enum {
    MOST_COMPARISONS = 6,
    PATCH_SIDE = 128,
    MOST_HALVINGS = 4, // between the two, so that the second still has 8 texels a side
    MOST_PATCHES = 32, // along each side, that are looked at
};

typedef struct patch {
    uint32_t x, y, width, height;
    uint8_t texels[PATCH_SIDE * PATCH_SIDE * 4];
} patch;

typedef struct comparison {
    const berth_change *change;
    berth_image_desc desc; // of the first patch
    patch before, after;
    uint64_t detail[MOST_PATCHES][MOST_PATCHES];
    bool made;
} comparison;

static bool add_detail(void *user, const berth_region *region) {
    comparison *self = user;
    for (uint32_t y = 0; y < region->height && (region->y + y) / PATCH_SIDE < MOST_PATCHES; y++) {
        const uint8_t *row = (const uint8_t *)region->data + (size_t)y * region->row_pitch;
        uint64_t *sums = self->detail[(region->y + y) / PATCH_SIDE];
        for (size_t x = 1; x < region->width && (region->x + x) / PATCH_SIDE < MOST_PATCHES; x++)
            sums[(region->x + x) / PATCH_SIDE] += (uint64_t)abs(row[4 * x + 1] - row[4 * x - 3]);
    }
    return true;
}

static bool fill_patch(void *user, const berth_region *region) {
    patch *patch = user;
    uint32_t left = MAX(region->x, patch->x),
             right = MIN(region->x + region->width, patch->x + patch->width);
    uint32_t bottom = MIN(region->y + region->height, patch->y + patch->height);
    for (size_t y = MAX(region->y, patch->y); left < right && y < bottom; y++)
        memcpy(patch->texels + ((y - patch->y) * patch->width + left - patch->x) * 4,
               (const uint8_t *)region->data + (y - region->y) * region->row_pitch +
                   (size_t)(left - region->x) * 4,
               (size_t)(right - left) * 4);
    return true;
}

static void place_patches(comparison *self) {
    uint32_t best = 0;
    for (uint32_t i = 0; i < MOST_PATCHES * MOST_PATCHES; i++)
        if (self->detail[i / MOST_PATCHES][i % MOST_PATCHES] >
            self->detail[best / MOST_PATCHES][best % MOST_PATCHES])
            best = i;
    const berth_change *change = self->change;
    patch *patches[] = {&self->before, &self->after};
    uint32_t levels[] = {self->desc.first_level, change->first_level};
    for (size_t i = 0; i < 2; i++) {
        uint32_t side = PATCH_SIDE >> (levels[i] - levels[0]);
        uint32_t width = MAX(change->before.width >> levels[i], 1),
                 height = MAX(change->before.height >> levels[i], 1);
        patches[i]->x = MIN(best % MOST_PATCHES, (width - 1) / side) * side;
        patches[i]->y = MIN(best / MOST_PATCHES, (height - 1) / side) * side;
        patches[i]->width = MIN(side, width - patches[i]->x);
        patches[i]->height = MIN(side, height - patches[i]->y);
    }
}

// A failure is left for the thumbnail to report.
static bool compare(set_image *image, berth_stored_image *file, berth_error *error) {
    comparison *self = image->comparison;
    berth_image_desc desc = self->desc;
    self->made = inspect_decode(image, file, &desc, add_detail, self, error);
    place_patches(self);
    self->made = self->made && inspect_decode(image, file, &desc, fill_patch, &self->before, error);
    desc.first_level = self->change->first_level;
    self->made = self->made && inspect_decode(image, file, &desc, fill_patch, &self->after, error);
    return true;
}

// NULL unless the change makes an image smaller.
static set_image *image_of(const report *report, const berth_change *change) {
    return change->first_level
               ? report_find_image(report, fit_asset_of(report, change), change->image)
               : NULL;
}

void report_make_comparisons(report *report) {
    image_choice chosen = {0};
    for (size_t i = 0; i < report->fit->change_count && chosen.count < MOST_COMPARISONS; i++) {
        const berth_change *change = &report->fit->changes[i];
        set_image *image = image_of(report, change);
        if (!image || image->comparison || !image_can_be_shown(report, image))
            continue;
        berth_image_desc desc = {.usage = change->usage,
                                 .orient = image->lone,
                                 .first_level =
                                     change->first_level - MIN(change->first_level, MOST_HALVINGS),
                                 .target = report->survey.desc->target,
                                 .file_colors = !image->lone};
        desc.target.single_level = true;
        image->comparison = must_have(calloc(1, sizeof(comparison)));
        image->comparison->change = change;
        image->comparison->desc = desc;
        list_push(&chosen, image);
    }
    inspect_images(report, "comparing pictures", chosen, compare);
}

static void write_patch(json *json, const char *key, const patch *patch) {
    json_open_object(json, key);
    json_number(json, "width", patch->width);
    json_base64(json, "pixels", patch->texels, (size_t)patch->width * patch->height * 4);
    json_close_object(json);
}

void describe_comparison(const report *report, const berth_change *change, json *json) {
    const set_image *image = image_of(report, change);
    const comparison *made = image ? image->comparison : NULL;
    if (!made || made->change != change || !made->made)
        return;
    write_patch(json, "before_patch", &made->before);
    write_patch(json, "after_patch", &made->after);
}
