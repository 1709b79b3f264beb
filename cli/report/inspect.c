// Looking into a set's images: their bytes, to find copies, and their pixels.
#include "report/inspect.h"

#include "survey/parallel.h"

#include <string.h>

enum {
    SAMPLE_BYTES = 4096,
    SAMPLES = 3,
    BLOCK_BYTES = 64 << 10,
    THUMBNAIL_SIDE = 64,
    MOST_THUMBNAILS = 300
};

// What the decoder is told that a stored image is called.
#define STORED_NAME "image"

typedef struct inspection {
    const survey *survey;
    inspector *inspect;
    image_choice images;  // by asset, and within one in its own order
    ARRAY(size_t) starts; // where each asset's begin, and then the end
} inspection;

typedef struct visit {
    const inspection *work;
    const berth_profile *profile;
    set_image **next, **end;
} visit;

// Without the names that a report gives anyway.
static void note_problem(set_image *image, const berth_profile *owner, const berth_error *error) {
    const char *cause = without_name(without_name(error->message, STORED_NAME), owner->name);
    image->problem = must_have(strdup(without_name(cause, image->texture->name)));
}

static bool visit_image(void *user, size_t texture, berth_stored_image *file) {
    visit *at = user;
    set_image *image = *at->next;
    if (texture != (size_t)(image->texture - at->profile->textures))
        return true;
    berth_error error;
    if (!at->work->inspect(image, file, &error) && error.code != BERTH_ERROR_UNSUPPORTED)
        note_problem(image, at->profile, &error);
    return ++at->next < at->end;
}

static void inspect_asset(void *user, size_t item) {
    const inspection *work = user;
    set_image **first = work->images.items + work->starts.items[item];
    const surveyed *asset = &work->survey->assets.items[(*first)->asset];
    visit at = {work, asset->profile, first, work->images.items + work->starts.items[item + 1]};
    berth_error error = {.message = "the file has changed"};
    berth_visit_images(work->survey->files, asset->path, work->survey->desc, visit_image, &at,
                       &error);
    for (; at.next < at.end; at.next++)
        note_problem(*at.next, asset->profile, &error);
}

static int compare_places(const void *left, const void *right) {
    const set_image *a = *(set_image *const *)left, *b = *(set_image *const *)right;
    return a->asset != b->asset ? ORDER(a->asset, b->asset) : ORDER(a->texture, b->texture);
}

void inspect_images(const report *report, const char *label, image_choice choice,
                    inspector *inspect) {
    inspection work = {&report->survey, inspect, choice};
    list_sort(&work.images, compare_places);
    for (size_t i = 0; i < choice.count; i++)
        if (!i || choice.items[i]->asset != choice.items[i - 1]->asset)
            list_push(&work.starts, i);
    list_push(&work.starts, choice.count);
    run_parallel(report->survey.arguments, label, work.starts.count - 1, inspect_asset, &work);
    free(work.starts.items);
    free((void *)choice.items);
}

static image_choice choose_images(const report *report,
                                  bool (*wanted)(const struct report *, const set_image *)) {
    image_choice choice = {0};
    for (size_t i = 0; i < report->images.count; i++) {
        set_image *image = &report->images.items[i];
        if (!image->problem && wanted(report, image))
            list_push(&choice, image);
    }
    return choice;
}

// Copies.

static bool hash_range(set_image *image, berth_stored_image *file, uint64_t offset, uint64_t size,
                       berth_error *error) {
    uint64_t words[BLOCK_BYTES / sizeof(uint64_t) + 1];
    for (uint64_t end = offset + size; offset < end; offset += size) {
        size = end - offset < BLOCK_BYTES ? end - offset : BLOCK_BYTES;
        words[size / sizeof *words] = 0;
        if (!berth_read_stored_image(file, offset, words, (size_t)size, error))
            return false;
        for (size_t i = 0; i * sizeof *words < size; i++) {
            uint64_t mixed = (image->fingerprint ^ words[i]) * 0xd6e8feb86659fd93U + 1;
            image->fingerprint = mixed ^ mixed >> 29;
        }
    }
    return true;
}

static bool is_sampled(const set_image *image) {
    return image->texture->file_bytes > SAMPLES * SAMPLE_BYTES;
}

static bool hash_whole(set_image *image, berth_stored_image *file, berth_error *error) {
    return hash_range(image, file, 0, image->texture->file_bytes, error);
}

static bool hash_samples(set_image *image, berth_stored_image *file, berth_error *error) {
    if (!is_sampled(image))
        return hash_whole(image, file, error);
    uint64_t step = (image->texture->file_bytes - SAMPLE_BYTES) / (SAMPLES - 1);
    for (uint64_t sample = 0; sample < SAMPLES; sample++)
        if (!hash_range(image, file, sample * step, SAMPLE_BYTES, error))
            return false;
    return true;
}

static int compare_likeness(const set_image *a, const set_image *b) {
    const berth_profile_texture *first = a->texture, *second = b->texture;
    if (first->file_bytes != second->file_bytes)
        return ORDER(first->file_bytes, second->file_bytes);
    if (first->width != second->width)
        return ORDER(first->width, second->width);
    return first->height != second->height ? ORDER(first->height, second->height)
                                           : ORDER(a->fingerprint, b->fingerprint);
}

static int compare_chosen(const void *left, const void *right) {
    int order = compare_likeness(*(set_image *const *)left, *(set_image *const *)right);
    return order ? order : compare_places(left, right);
}

// Loading knows a cooked model's images by what they were made from, and never compares them.
static bool may_have_copies(const report *report, const set_image *image) {
    return image->lone ||
           strcmp(report->survey.assets.items[image->asset].profile->format, "cooked") != 0;
}

// Those that nothing known so far tells from some other, with like ones together.
static image_choice choose_alike(const report *report, bool sampled_only) {
    image_choice all = choose_images(report, may_have_copies), alike = {0};
    list_sort(&all, compare_chosen);
    for (size_t i = 0; i < all.count; i++)
        if ((!sampled_only || is_sampled(all.items[i])) &&
            ((i && !compare_likeness(all.items[i], all.items[i - 1])) ||
             (i + 1 < all.count && !compare_likeness(all.items[i], all.items[i + 1]))))
            list_push(&alike, all.items[i]);
    free((void *)all.items);
    return alike;
}

void report_find_copies(report *report) {
    inspect_images(report, "comparing images", choose_alike(report, false), hash_samples);
    inspect_images(report, "comparing images", choose_alike(report, true), hash_whole);
    image_choice copies = choose_alike(report, false);
    for (size_t i = 1; i < copies.count; i++)
        if (!compare_likeness(copies.items[i], copies.items[i - 1]))
            copies.items[i]->original = copies.items[i - 1]->original;
    free((void *)copies.items);
}

// Pixels. The decoder reaches a stored image as the one file of a file system.

typedef struct stored_file {
    const set_image *image;
    berth_stored_image *file;
} stored_file;

static void *open_stored(void *user, const char *path, uint64_t *size) {
    (void)path;
    *size = ((stored_file *)user)->image->texture->file_bytes;
    return user;
}

static bool read_stored(void *user, void *handle, uint64_t offset, void *bytes, size_t size) {
    (void)handle;
    return berth_read_stored_image(((stored_file *)user)->file, offset, bytes, size, NULL);
}

static void close_stored(void *user, void *handle) {
    (void)user;
    (void)handle;
}

bool inspect_decode(const set_image *image, berth_stored_image *file, const berth_image_desc *desc,
                    bool (*receive)(void *user, const berth_region *region), void *user,
                    berth_error *error) {
    berth_mount_desc mount = {.file_system = {open_stored, read_stored, close_stored},
                              .user = &(stored_file){image, file}};
    berth_files *files = must_have(berth_files_create(NULL, NULL));
    bool decoded = berth_files_mount(files, &mount, error).id &&
                   berth_image_decode(files, STORED_NAME, desc, receive, user, error);
    berth_files_destroy(files);
    return decoded;
}

typedef struct decoding {
    set_image *image;
    bool begun;
    uint8_t first[4];
} decoding;

static bool decode(set_image *image, berth_stored_image *file, uint32_t most_side,
                   bool (*receive)(void *user, const berth_region *region), berth_error *error) {
    berth_image_desc desc = {.orient = image->lone,
                             .target = {.max_texture_side = most_side, .single_level = true},
                             .file_colors = !image->lone};
    return inspect_decode(image, file, &desc, receive, &(decoding){image}, error);
}

static bool has_plain_pixels(const report *report, const set_image *image) {
    (void)report;
    const berth_shape *shape = &image->texture->uses->shape;
    return shape->format == BERTH_FORMAT_RGBA8 && shape->layers <= 1 && shape->depth <= 1;
}

static bool receive_while_flat(void *user, const berth_region *region) {
    decoding *state = user;
    if (!state->begun)
        memcpy(state->first, region->data, sizeof state->first);
    state->begun = true;
    for (uint32_t y = 0; y < region->height; y++) {
        const uint8_t *row = (const uint8_t *)region->data + (size_t)y * region->row_pitch;
        if (memcmp(row, state->first, 4) != 0 ||
            memcmp(row, row + 4, (region->width - 1) * 4U) != 0)
            return false;
    }
    return true;
}

static bool test_flat(set_image *image, berth_stored_image *file, berth_error *error) {
    image->flat = decode(image, file, 0, receive_while_flat, error);
    return image->flat || error->code == BERTH_ERROR_CANCELLED;
}

void report_find_flat_images(report *report) {
    inspect_images(report, "looking at pixels", choose_images(report, has_plain_pixels), test_flat);
}

static bool receive_thumbnail(void *user, const berth_region *region) {
    set_image *image = ((decoding *)user)->image;
    if (region->x + region->width > THUMBNAIL_SIDE || region->y + region->height > THUMBNAIL_SIDE)
        return false;
    image->thumbnail_width = (uint32_t)larger(image->thumbnail_width, region->x + region->width);
    image->thumbnail_height = (uint32_t)larger(image->thumbnail_height, region->y + region->height);
    for (size_t y = 0; y < region->height; y++)
        memcpy(image->thumbnail + ((region->y + y) * THUMBNAIL_SIDE + region->x) * 4,
               (const uint8_t *)region->data + y * region->row_pitch, (size_t)region->width * 4);
    return true;
}

static bool make_thumbnail(set_image *image, berth_stored_image *file, berth_error *error) {
    image->thumbnail = must_have(calloc((size_t)THUMBNAIL_SIDE * THUMBNAIL_SIDE, 4));
    if (!decode(image, file, THUMBNAIL_SIDE, receive_thumbnail, error)) {
        free(image->thumbnail);
        image->thumbnail = NULL;
        return false;
    }
    size_t row = (size_t)image->thumbnail_width * 4;
    for (size_t y = 1; y < image->thumbnail_height; y++)
        memmove(image->thumbnail + y * row, image->thumbnail + y * THUMBNAIL_SIDE * 4, row);
    return true;
}

static bool is_texture_file(const berth_profile *profile, const char *path) {
    for (size_t i = 0; i < profile->texture_count; i++)
        if (profile->textures[i].path && strcmp(profile->textures[i].path, path) == 0)
            return true;
    return false;
}

// A page may be passed around, so it shows nothing from outside what the user named, whatever a
// model refers to. An embedded image may lie in any of the model's other files.
static bool may_show(const report *report, const set_image *image) {
    const survey *survey = &report->survey;
    if (image->texture->path)
        return survey_covers(survey, image->texture->path);
    const surveyed *asset = &survey->assets.items[image->asset];
    bool covered = survey_covers(survey, asset->path);
    for (size_t i = 0; covered && i < asset->profile->file_count; i++)
        covered = survey_covers(survey, asset->profile->files[i]) ||
                  is_texture_file(asset->profile, asset->profile->files[i]);
    return covered;
}

bool image_can_be_shown(const report *report, const set_image *image) {
    return !image->problem && has_plain_pixels(report, image) && may_show(report, image);
}

static int compare_costs(const void *left, const void *right) {
    const set_image *a = *(set_image *const *)left, *b = *(set_image *const *)right;
    return a->bytes != b->bytes ? ORDER(b->bytes, a->bytes) : compare_places(left, right);
}

void report_make_thumbnails(report *report) {
    image_choice plain = choose_images(report, has_plain_pixels), shown = {0};
    list_sort(&plain, compare_costs);
    for (size_t i = 0; i < plain.count && shown.count < MOST_THUMBNAILS; i++) {
        set_image *image = plain.items[i];
        if (image_is_loaded(image) && may_show(report, image))
            list_push(&shown, image);
    }
    inspect_images(report, "making thumbnails", shown, make_thumbnail);
    for (size_t i = 0; i < plain.count; i++) {
        plain.items[i]->no_thumbnail = plain.items[i]->problem;
        plain.items[i]->problem = NULL;
    }
    free((void *)plain.items);
}
