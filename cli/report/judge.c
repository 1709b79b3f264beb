// Totals, with shared and identical images counted once, and verdicts.
#include "core/terminal.h"
#include "report/report.h"
#include "survey/parallel.h"

#include <string.h>

const char *verdict_name(verdict verdict) {
    static const char *const names[] = {"fits_whole", "fits_by_streaming", "cannot_fit", "unknown"};
    return names[verdict];
}

set_cost cost_of_asset(const berth_profile *profile) {
    set_cost cost = {profile->geometry_bytes, profile->texture_bytes,
                     plus(profile->geometry_bytes, profile->texture_bytes),
                     plus(profile->root_bytes, profile->largest_fixed_mesh_bytes)};
    for (size_t i = 0; i < profile->texture_count; i++)
        for (size_t u = 0; u < profile->textures[i].use_count; u++)
            cost.least = plus(cost.least, profile->textures[i].uses[u].least_bytes);
    return cost;
}

static verdict verdict_of(set_cost cost, uint64_t budget) {
    return cost.total <= budget   ? FITS_WHOLE
           : cost.least <= budget ? FITS_BY_STREAMING
                                  : CANNOT_FIT;
}

typedef struct image_use {
    set_image *image;
    const berth_texture_use *use;
    size_t asset;
} image_use;

typedef ARRAY(image_use) image_uses;

// Zero if one texture could serve both.
static int compare_textures(const image_use *a, const image_use *b) {
    if (a->image->original != b->image->original)
        return ORDER(a->image->original, b->image->original);
    return a->use->usage != b->use->usage ? ORDER(a->use->usage, b->use->usage)
                                          : ORDER(a->use->alpha_cutoff, b->use->alpha_cutoff);
}

static int compare_uses(const void *left, const void *right) {
    const image_use *a = left, *b = right;
    int order = compare_textures(a, b);
    if (order || a->asset != b->asset)
        return order ? order : ORDER(a->asset, b->asset);
    return a->image->asset != b->image->asset ? ORDER(a->image->asset, b->image->asset)
                                              : ORDER(a->image->texture, b->image->texture);
}

// Lists the uses of the set's images, and costs the rest. A profile is NULL for an asset that could
// not be read.
static set_cost list_uses(const report *report, berth_profile *const *profiles, image_uses *uses) {
    set_cost cost = {0};
    uint64_t largest_fixed = 0;
    for (size_t asset = 0; asset < report->survey.assets.count; asset++) {
        const berth_profile *profile = profiles[asset];
        if (!profile)
            continue;
        cost.geometry = plus(cost.geometry, profile->geometry_bytes);
        cost.least = plus(cost.least, profile->root_bytes);
        largest_fixed = larger(largest_fixed, profile->largest_fixed_mesh_bytes);
        for (size_t i = 0; i < profile->texture_count; i++) {
            const berth_profile_texture *texture = &profile->textures[i];
            set_image *image = texture->identity ? report_find_image(report, asset, i) : NULL;
            cost.textures = plus(cost.textures, image ? 0 : texture->gpu_bytes);
            for (size_t u = 0; image && u < texture->use_count; u++)
                list_push(uses, (image_use){image, &texture->uses[u], asset});
        }
    }
    list_sort(uses, compare_uses);
    cost.least = plus(cost.least, largest_fixed);
    return cost;
}

// Assets share the textures of identical images, but two within one asset stay two. So there are as
// many as the asset with the most has. If `itemise`, each image is told what it adds.
static set_cost add_textures(set_cost cost, const image_uses *uses, bool compressed, bool itemise) {
    for (size_t i = 0, made = 0, in_asset = 0; i < uses->count; i++) {
        const image_use *at = &uses->items[i];
        bool alike = i && !compare_textures(at, at - 1);
        made = alike ? made : 0;
        in_asset = alike && at->asset == at[-1].asset ? in_asset + 1 : 1;
        if (in_asset <= made)
            continue;
        made++;
        uint64_t bytes = compressed ? at->use->compressed_bytes : berth_shape_bytes(at->use->shape);
        cost.textures = plus(cost.textures, bytes);
        cost.least = plus(cost.least, at->use->least_bytes);
        if (itemise) {
            at->image->bytes = plus(at->image->bytes, bytes);
            at->image->textures++;
        }
    }
    cost.total = plus(cost.geometry, cost.textures);
    return cost;
}

bool takes(const berth_target *target, berth_shape shape) {
    return berth_target_takes(target, shape.format) &&
           (!target->max_texture_side ||
            larger(larger(shape.width, shape.height), shape.depth) <= target->max_texture_side);
}

static int compare_refusals(const void *left, const void *right) {
    const refusal *a = left, *b = right;
    return a->asset != b->asset ? ORDER(a->asset, b->asset) : strcmp(a->image, b->image);
}

static char *explain_refusal(const berth_device *device, const berth_texture_use *use) {
    if (!berth_target_takes(&device->target, use->shape.format))
        return text_format("is %s, which %s lacks", berth_format_describe(use->shape.format)->name,
                           device->name);
    if (!takes(&device->target, use->shape))
        return text_format("stores no level within the %u pixels a side of %s",
                           device->target.max_texture_side, device->name);
    return text_format("is refused: %s", use->refusal);
}

// Each image once, under the first asset that uses it.
static void list_refusals(const report *report, judgement *judgement, const image_uses *uses) {
    bool *listed = must_have(calloc(report->images.count + 1, sizeof *listed));
    for (size_t i = 0; i < uses->count; i++) {
        const image_use *at = &uses->items[i];
        size_t number = (size_t)(at->image - report->images.items);
        if (!at->use->refusal || listed[number])
            continue;
        listed[number] = true;
        list_push(&judgement->refusals,
                  (refusal){at->image->asset, at->image,
                            must_have(strdup(image_part_name(report, at->image))),
                            explain_refusal(judgement->device, at->use)});
    }
    free(listed);
    list_sort(&judgement->refusals, compare_refusals);
}

// What every device asks of a surveyed asset. In a large set, going to each profile for it again
// would take longer than all the rest of judging.
typedef struct gist {
    set_cost cost;
    uint32_t longest_side;
    bool textured, stores_levels, has_large_mesh;
} gist;

static gist gist_of(const berth_profile *profile) {
    gist gist = {cost_of_asset(profile), .textured = profile->texture_count > 0,
                 .has_large_mesh = profile->largest_mesh_bytes > UINT16_MAX};
    for (size_t i = 0; i < profile->texture_count; i++) {
        const berth_profile_texture *texture = &profile->textures[i];
        gist.stores_levels |= !strcmp(texture->format, "ktx2") || !strcmp(texture->format, "dds");
        gist.longest_side =
            (uint32_t)larger(gist.longest_side, larger(texture->width, texture->height));
    }
    return gist;
}

// Most assets cost the same everywhere, and need not be read again for each device.
static bool may_differ(const gist *gist, const berth_target *a, const berth_target *b) {
    if (a->index16_only != b->index16_only && gist->has_large_mesh)
        return true;
    berth_shape longest = {.width = gist->longest_side};
    bool limited = gist->stores_levels || !takes(a, longest) || !takes(b, longest);
    return gist->textured && (a->single_level != b->single_level ||
                              (gist->stores_levels && a->families != b->families) ||
                              (limited && a->max_texture_side != b->max_texture_side));
}

typedef struct recosting {
    const survey *survey;
    berth_profile_desc desc;
    berth_profile **profiles;
    ARRAY(size_t) assets; // those that are read again
} recosting;

static void recost_one(void *user, size_t item) {
    const recosting *work = user;
    size_t asset = work->assets.items[item];
    work->profiles[asset] = berth_profile_file(
        work->survey->files, work->survey->assets.items[asset].path, &work->desc, NULL);
}

static bool has_warning(const berth_profile *profile, const char *warning) {
    for (size_t i = 0; i < profile->warning_count; i++)
        if (strcmp(profile->warnings[i], warning) == 0)
            return true;
    return false;
}

static void recost(recosting *work, const gist *gists, judgement *judgement, bool main) {
    const survey *survey = work->survey;
    work->desc.target = judgement->device->target;
    work->desc.gpu_budget = judgement->device->gpu_budget;
    bool compresses = !main && work->desc.compress > BERTH_COMPRESS_NEVER;
    for (size_t i = 0; i < survey->assets.count; i++) {
        work->profiles[i] = survey->assets.items[i].profile;
        if (work->profiles[i] && ((compresses && gists[i].textured) ||
                                  may_differ(&gists[i], &survey->desc->target, &work->desc.target)))
            list_push(&work->assets, i);
    }
    run_parallel(survey->arguments, judgement->device->name, work->assets.count, recost_one, work);
    for (size_t i = 0; i < work->assets.count; i++) {
        const surveyed *asset = &survey->assets.items[work->assets.items[i]];
        const berth_profile *profile = work->profiles[work->assets.items[i]];
        if (profile && profile->accuracy <= asset->profile->accuracy)
            continue;
        judgement->incomplete = true;
        for (size_t w = 0; judgement->chosen && profile && w < profile->warning_count; w++)
            if (!has_warning(asset->profile, profile->warnings[w]))
                report_warning("%s, on %s: %s", asset->shown, judgement->device->name,
                               without_name(profile->warnings[w], profile->name));
        if (judgement->chosen && !profile)
            report_error("%s: could not be read again", asset->shown);
    }
}

// The set as it was surveyed, which serves every device for which no asset is read again.
typedef struct listing {
    bool made;
    image_uses uses;
    set_cost rest;
} listing;

static void judge(report *report, judgement *judgement, const gist *gists, listing *as_surveyed) {
    size_t count = report->survey.assets.count;
    recosting work = {&report->survey, *report->survey.desc,
                      must_have(calloc(count + 1, sizeof *work.profiles))};
    recost(&work, gists, judgement, judgement == report->main);
    listing own = {0}, *listed = work.assets.count ? &own : as_surveyed;
    if (!listed->made)
        listed->rest = list_uses(report, work.profiles, &listed->uses);
    listed->made = true;
    // Assets that each fit exact may be short of room together.
    bool compressed =
        work.desc.compress == BERTH_COMPRESS_WHEN_SHORT && !report->each &&
        add_textures(listed->rest, &listed->uses, false, false).total > work.desc.gpu_budget;
    judgement->cost =
        add_textures(listed->rest, &listed->uses, compressed, judgement == report->main);
    list_refusals(report, judgement, &listed->uses);
    free(own.uses.items);

    uint64_t budget = judgement->device->gpu_budget;
    judgement->verdict = report->each ? FITS_WHOLE : verdict_of(judgement->cost, budget);
    judgement->verdicts = must_have(calloc(count + 1, 1));
    judgement->totals = must_have(calloc(count + 1, sizeof *judgement->totals));
    bool any_read = false;
    for (size_t i = 0; i < count; i++) {
        if (!work.profiles[i])
            continue;
        any_read = true;
        bool read_again = work.profiles[i] != report->survey.assets.items[i].profile;
        set_cost cost = read_again ? cost_of_asset(work.profiles[i]) : gists[i].cost;
        verdict alone = verdict_of(cost, budget);
        judgement->totals[i] = cost.total;
        judgement->verdicts[i] = (uint8_t)alone;
        judgement->tally[alone]++;
        judgement->verdict = (verdict)larger(judgement->verdict, alone);
    }
    if (!any_read)
        judgement->verdict = NO_VERDICT;
    for (size_t i = 0; i < work.assets.count; i++)
        berth_profile_free(work.profiles[work.assets.items[i]]);
    free(work.assets.items);
    free((void *)work.profiles);
}

static void list_devices(report *report) {
    const asset_options *options = report->options;
    for (size_t i = 0; i < options->device_count; i++)
        list_push(&report->judgements, (judgement){&options->devices[i], .chosen = true});
    size_t count;
    const berth_device *built_in = berth_devices(&count);
    for (size_t i = 0; i < count; i++) {
        bool listed = false;
        for (size_t given = 0; given < options->device_count; given++)
            listed |= strcmp(options->devices[given].name, built_in[i].name) == 0;
        if (!listed)
            list_push(&report->judgements, (judgement){&built_in[i]});
    }
}

static int compare_offenders(const void *left, const void *right) {
    const surveyed *a = *(const surveyed *const *)left, *b = *(const surveyed *const *)right;
    uint64_t first = plus(a->profile->geometry_bytes, a->profile->texture_bytes);
    uint64_t second = plus(b->profile->geometry_bytes, b->profile->texture_bytes);
    return first != second ? ORDER(second, first) : ORDER(a, b);
}

void report_judge(report *report) {
    list_devices(report);
    report_list_images(report);
    judgement *main = &report->judgements.items[report->options->device_count - 1];
    report->main = main;
    gist *gists = must_have(calloc(report->survey.assets.count + 1, sizeof *gists));
    for (size_t i = 0; i < report->survey.assets.count; i++)
        if (report->survey.assets.items[i].profile)
            gists[i] = gist_of(report->survey.assets.items[i].profile);
    listing as_surveyed = {0};
    judge(report, main, gists, &as_surveyed);
    report_number_images(report);
    for (size_t i = 0; i < report->judgements.count; i++)
        if (&report->judgements.items[i] != main)
            judge(report, &report->judgements.items[i], gists, &as_surveyed);
    free(as_surveyed.uses.items);
    free(gists);

    for (size_t i = 0; i < report->survey.assets.count; i++)
        if (report->survey.assets.items[i].profile)
            list_push(&report->offenders, &report->survey.assets.items[i]);
    list_sort(&report->offenders, compare_offenders);
}

static void judgement_free(judgement *judgement) {
    for (size_t i = 0; i < judgement->refusals.count; i++) {
        free(judgement->refusals.items[i].image);
        free(judgement->refusals.items[i].cause);
    }
    free(judgement->refusals.items);
    free(judgement->verdicts);
    free(judgement->totals);
}

void report_free(report *report) {
    for (size_t i = 0; i < report->images.count; i++) {
        free(report->images.items[i].thumbnail);
        free(report->images.items[i].comparison);
        free(report->images.items[i].problem);
        free(report->images.items[i].no_thumbnail);
    }
    for (size_t i = 0; i < report->judgements.count; i++)
        judgement_free(&report->judgements.items[i]);
    for (size_t i = 0; i < report->advice.count; i++)
        free(report->advice.items[i].text);
    free(report->images.items);
    free(report->judgements.items);
    free(report->advice.items);
    free(report->advice_groups.items);
    free((void *)report->offenders.items);
    berth_fit_free(report->fit);
    free(report->fit_assets.items);
    survey_free(&report->survey);
}
