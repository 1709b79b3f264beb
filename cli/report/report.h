// A set of assets judged as a whole: its cost, a verdict for each device, and what would help.
#pragma once

#include "core/json.h"
#include "survey/survey.h"

#include <berth/fit.h>

// From best to worst.
typedef enum verdict {
    FITS_WHOLE,
    FITS_BY_STREAMING,
    CANNOT_FIT,
    NO_VERDICT, // nothing could be read
} verdict;

typedef struct set_cost {
    uint64_t geometry, textures, total;
    uint64_t least; // to stream it: the largest mesh, and every texture at its coarse level
} set_cost;

// An image that the set uses, however many assets do.
typedef struct set_image {
    const berth_profile_texture *texture; // as the first of them has it
    size_t asset;
    const struct set_image *original; // the first whose file has the same bytes; perhaps itself
    // What loading it adds. A copy in another asset adds nothing: the original's texture serves.
    uint64_t bytes;
    size_t textures; // that those bytes are for
    size_t number;   // among the images that are loaded; a copy that is not has its original's
    size_t users;    // assets, with those that use such copies
    unsigned usages; // a bit for each berth_usage
    bool lone;       // an asset by itself, and so turned upright

    // What looking into it has shown.
    uint64_t fingerprint;
    bool flat;
    bool superfluous; // there is advice to remove it, which makes any other moot
    uint8_t *thumbnail;
    uint32_t thumbnail_width, thumbnail_height;
    struct comparison *comparison; // of it before and after a fit
    char *problem;
    char *no_thumbnail; // why not, if that is its only problem; no verdict depends on it
} set_image;

typedef ARRAY(set_image) set_images; // sorted by identity
typedef ARRAY(set_image *) image_choice;

// An image that would not load on a device.
typedef struct refusal {
    size_t asset;
    const set_image *source;
    char *image; // empty if it is the asset itself
    char *cause;
} refusal;

typedef struct judgement {
    const berth_device *device;
    bool chosen;     // by the user, and so it decides the exit status
    bool incomplete; // for this device alone
    ARRAY(refusal) refusals;
    set_cost cost;
    verdict verdict;
    uint8_t *verdicts; // of each asset by itself
    uint64_t *totals;  // likewise
    size_t tally[NO_VERDICT];
} judgement;

typedef struct advice_kind {
    const char *name;
    const char *from;  // "gpu", "file" or "least"
    const char *title; // with what it saves
} advice_kind;

typedef struct advice {
    const advice_kind *kind;
    size_t asset;
    const char *subject; // the texture's or mesh's name
    char *text;
    uint64_t saves;
} advice;

// All the advice of one kind, whose savings add up.
typedef struct advice_group {
    const advice_kind *kind;
    size_t count;
    uint64_t saves;
} advice_group;

typedef struct report {
    survey survey;
    const asset_options *options;
    bool each; // a device's verdict is that of its worst asset, not of the set
    set_images images;
    size_t loaded_images;
    ARRAY(judgement) judgements; // the chosen first, in their order
    const judgement *main;       // for the device that the figures are for
    ARRAY(advice) advice;        // what saves most first
    ARRAY(advice_group) advice_groups;
    ARRAY(const surveyed *) offenders; // every asset that could be read, the costliest first
    berth_fit *fit;                    // NULL without --fit
    ARRAY(size_t) fit_assets;          // beside its inputs
} report;

// images.c

// Fills in `images`, and finds the copies among them.
void report_list_images(report *report);

// The image of an asset's texture, by their numbers. NULL if it is unused or could not be read.
set_image *report_find_image(const report *report, size_t asset, size_t texture);

// Sets each image's `number` and `users`, once it has its bytes.
void report_number_images(report *report);

// The image that is loaded for this one: itself, or its original.
const set_image *image_as_loaded(const set_image *image);

// Whether loading makes a texture of it, rather than using its original's.
bool image_is_loaded(const set_image *image);

// Its name within its asset, which is empty for a lone image.
const char *image_part_name(const report *report, const set_image *image);

// judge.c

// Fills in all but the advice, once `survey`, `options` and `each` are set.
void report_judge(report *report);
void report_free(report *report);

set_cost cost_of_asset(const berth_profile *profile);
bool takes(const berth_target *target, berth_shape shape);
const char *verdict_name(verdict verdict);

// inspect.c: these read more than headers.

// Sets each image's `original`. Only files of equal size and shape are read.
void report_find_copies(report *report);

void report_find_flat_images(report *report);
void report_make_thumbnails(report *report);

// comparisons.c

void report_make_comparisons(report *report);

// Writes the before and after of a change, if it has them.
void describe_comparison(const report *report, const berth_change *change, json *json);

// advice.c

void report_advise(report *report, bool with_pixels);

// describe.c

// The costliest single texture or mesh of an asset.
const char *largest_part(const berth_profile *profile, uint64_t *bytes);

// Writes the report's members. For the page they include each asset's details, and thumbnails.
void report_describe(const report *report, json *json, size_t offenders, bool for_page);
