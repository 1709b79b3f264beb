// A report as JSON, for --json and for the page.
#include "core/devices.h"
#include "report/fitting.h"

#include <string.h>

const char *largest_part(const berth_profile *profile, uint64_t *bytes) {
    const char *name = profile->largest_mesh;
    *bytes = profile->largest_mesh_bytes;
    for (size_t i = 0; i < profile->texture_count; i++) {
        if (profile->textures[i].gpu_bytes > *bytes) {
            *bytes = profile->textures[i].gpu_bytes;
            name = profile->textures[i].name;
        }
    }
    return name;
}

static void write_cost(json *json, set_cost cost) {
    json_number(json, "geometry_bytes", cost.geometry);
    json_number(json, "texture_bytes", cost.textures);
    json_number(json, "total_bytes", cost.total);
    json_number(json, "least_bytes", cost.least);
}

static void write_refusals(const report *report, const judgement *judgement, json *json) {
    json_open_array(json, "refused");
    for (size_t i = 0; i < judgement->refusals.count; i++) {
        const refusal *refusal = &judgement->refusals.items[i];
        json_open_object(json, NULL);
        json_text(json, "path", report->survey.assets.items[refusal->asset].shown);
        json_text(json, "image", refusal->image);
        json_text(json, "cause", refusal->cause);
        json_close_object(json);
    }
    json_close_array(json);
}

static void write_passed_over(const survey *survey, json *json) {
    json_open_array(json, "passed_over");
    for (size_t i = 0; i < survey->passed_over.count; i++) {
        json_open_object(json, NULL);
        json_text(json, "path", survey->passed_over.items[i].path);
        json_text(json, "cause", survey->passed_over.items[i].cause);
        json_close_object(json);
    }
    json_close_array(json);
}

static void write_refused_numbers(const judgement *judgement, json *json) {
    json_open_array(json, "refused_numbers");
    for (size_t i = 0; i < judgement->refusals.count; i++)
        json_number(json, NULL, judgement->refusals.items[i].source->number);
    json_close_array(json);
}

static void write_devices(const report *report, json *json, bool for_page) {
    json_text(json, "compress", compress_name(report->options->desc.compress));
    json_open_array(json, "devices");
    for (size_t i = 0; i < report->judgements.count; i++) {
        const judgement *judgement = &report->judgements.items[i];
        json_open_object(json, NULL);
        device_write(json, judgement->device);
        json_bool(json, "chosen", judgement->chosen);
        json_bool(json, "incomplete", judgement->incomplete);
        json_number(json, "refused_images", judgement->refusals.count);
        if (judgement->chosen)
            write_refusals(report, judgement, json);
        if (for_page)
            write_refused_numbers(judgement, json);
        json_text(json, "verdict", verdict_name(judgement->verdict));
        write_cost(json, judgement->cost);
        json_open_object(json, "assets");
        for (verdict each = FITS_WHOLE; each < NO_VERDICT; each++)
            json_number(json, verdict_name(each), judgement->tally[each]);
        json_close_object(json);
        json_close_object(json);
    }
    json_close_array(json);
}

static void write_largest_part(const berth_profile *profile, json *json) {
    uint64_t bytes;
    json_text(json, "largest_part", largest_part(profile, &bytes));
    json_number(json, "largest_part_bytes", bytes);
}

static void write_offenders(const report *report, json *json, size_t most) {
    json_open_array(json, "offenders");
    for (size_t i = 0; i < report->offenders.count && i < most; i++) {
        const surveyed *asset = report->offenders.items[i];
        json_open_object(json, NULL);
        json_text(json, "path", asset->shown);
        write_cost(json, cost_of_asset(asset->profile));
        write_largest_part(asset->profile, json);
        json_close_object(json);
    }
    json_close_array(json);
}

static void write_advice(const report *report, json *json) {
    json_open_array(json, "advice");
    for (size_t i = 0; i < report->advice.count; i++) {
        const advice *advice = &report->advice.items[i];
        json_open_object(json, NULL);
        json_text(json, "kind", advice->kind->name);
        json_text(json, "path", report->survey.assets.items[advice->asset].shown);
        json_text(json, "subject", advice->subject);
        json_text(json, "text", advice->text);
        json_number(json, "saves_bytes", advice->saves);
        json_text(json, "saves_from", advice->kind->from);
        json_close_object(json);
    }
    json_close_array(json);
    json_open_array(json, "advice_totals");
    for (size_t i = 0; i < report->advice_groups.count; i++) {
        const advice_group *group = &report->advice_groups.items[i];
        json_open_object(json, NULL);
        json_text(json, "kind", group->kind->name);
        json_text(json, "text", group->kind->title);
        json_number(json, "count", group->count);
        json_number(json, "saves_bytes", group->saves);
        json_text(json, "saves_from", group->kind->from);
        json_close_object(json);
    }
    json_close_array(json);
}

static void write_details(const report *report, json *json, size_t asset) {
    const berth_profile *profile = report->survey.assets.items[asset].profile;
    json_text(json, "format", profile->format);
    json_number(json, "meshes", profile->meshes);
    json_number(json, "triangles", profile->triangles);
    write_largest_part(profile, json);
    json_number(json, "largest_mesh_bytes", profile->largest_mesh_bytes);
    json_open_array(json, "verdicts");
    for (size_t i = 0; i < report->judgements.count; i++)
        json_number(json, NULL, report->judgements.items[i].verdicts[asset]);
    json_close_array(json);
    json_open_array(json, "warnings");
    for (size_t i = 0; i < profile->warning_count; i++)
        json_text(json, NULL, profile->warnings[i]);
    json_close_array(json);
}

static void write_uses(const report *report, json *json, size_t asset) {
    const berth_profile *profile = report->survey.assets.items[asset].profile;
    json_open_array(json, "images");
    for (size_t i = 0; i < profile->texture_count; i++) {
        const set_image *image = report_find_image(report, asset, i);
        if (!image)
            continue;
        json_open_object(json, NULL);
        json_number(json, "image", image->number);
        json_text(json, "name", profile->textures[i].name);
        json_number(json, "bytes", profile->textures[i].gpu_bytes);
        json_close_object(json);
    }
    json_close_array(json);
}

static void write_assets(const report *report, json *json, bool for_page) {
    json_open_array(json, "assets");
    for (size_t i = 0; i < report->survey.assets.count; i++) {
        const surveyed *asset = &report->survey.assets.items[i];
        json_open_object(json, NULL);
        json_text(json, "path", asset->shown);
        if (asset->profile) {
            write_cost(json, cost_of_asset(asset->profile));
            json_text(json, "accuracy", berth_accuracy_name(asset->profile->accuracy));
            json_text(json, "verdict", verdict_name(report->main->verdicts[i]));
            write_uses(report, json, i);
        }
        if (asset->error)
            json_text(json, "error", asset->error);
        if (asset->profile && for_page)
            write_details(report, json, i);
        json_close_object(json);
    }
    json_close_array(json);
}

static void write_image_details(const set_image *image, json *json) {
    json_text(json, "format", image->texture->format);
    json_number(json, "width", image->texture->width);
    json_number(json, "height", image->texture->height);
    json_number(json, "textures", image->textures);
    json_number(json, "usages", image->usages);
    if (image->problem)
        json_text(json, "problem", image->problem);
    if (image->no_thumbnail)
        json_text(json, "no_thumbnail", image->no_thumbnail);
    if (image->thumbnail) {
        json_number(json, "thumbnail_width", image->thumbnail_width);
        json_base64(json, "thumbnail", image->thumbnail,
                    (size_t)image->thumbnail_width * image->thumbnail_height * 4);
    }
}

// Each that is loaded, for itself and the copies that it serves.
static void write_images(const report *report, json *json, bool for_page) {
    json_open_array(json, "images");
    for (size_t i = 0; i < report->images.count; i++) {
        const set_image *image = &report->images.items[i];
        if (image_as_loaded(image) != image)
            continue;
        json_open_object(json, NULL);
        json_text(json, "name", image->texture->name);
        json_text(json, "path", image->texture->path);
        json_number(json, "bytes", image->bytes);
        json_number(json, "asset", image->asset);
        json_number(json, "users", image->users);
        if (for_page)
            write_image_details(image, json);
        json_close_object(json);
    }
    json_close_array(json);
}

void report_describe(const report *report, json *json, size_t offenders, bool for_page) {
    const judgement *main = report->main;
    json_text(json, "device", main->device->name);
    json_number(json, "budget_bytes", main->device->gpu_budget);
    json_bool(json, "each", report->each);
    json_text(json, "verdict", verdict_name(main->verdict));
    json_number(json, "asset_count", report->survey.assets.count);
    json_number(json, "image_count", report->loaded_images);
    write_cost(json, main->cost);
    write_devices(report, json, for_page);
    write_offenders(report, json, offenders);
    if (report->fit)
        fit_describe(report, json, for_page);
    write_advice(report, json);
    write_assets(report, json, for_page);
    write_passed_over(&report->survey, json);
    write_images(report, json, for_page);
}
