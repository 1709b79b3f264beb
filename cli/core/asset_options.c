#include "core/asset_options.h"

#include "core/devices.h"
#include "core/process.h"

#include <stdlib.h>
#include <string.h>

// In the order of berth_preset.
static const char *const presets[] = {
    "auto", "full-load", "geometry-streaming", "texture-streaming", "combined-streaming", NULL};

// In the order of berth_compress, after its default.
static const char *const compressions[] = {"never", "when-short", "always", NULL};

const char *const usage_names[] = {
    [BERTH_USAGE_COLOR] = "color",
    [BERTH_USAGE_DATA] = "data",
    [BERTH_USAGE_NORMAL] = "normal",
    [BERTH_USAGE_CUTOUT] = "cutout",
    [BERTH_USAGE_OPAQUE_COLOR] = "opaque-color",
    NULL,
};

const option option_device = {
    "device", OPTION_TEXT, "NAME",
    "a built-in device or a .json file, for its budget and formats (default: desktop)"};
const option option_budget = {"budget", OPTION_SIZE, "SIZE", "the GPU budget, in place of a device",
                              .least = 1};
const option option_policy = {"policy", OPTION_CHOICE, "PRESET", "force a loading policy", presets};
const option option_variant = {"variant", OPTION_TEXT, "[[PRIM:]SET=]NAME",
                               "choose a variant; may be repeated"};

const option option_compress = {"compress", OPTION_CHOICE, "WHEN",
                                "when textures become GPU blocks, at a quarter of the bytes",
                                compressions};

const char *compress_name(berth_compress compress) {
    return compressions[compress ? compress - BERTH_COMPRESS_NEVER : 0];
}

// The variant's strings share one block, which starts with the first of them that is set.
static berth_variant parse_variant(const char *text) {
    char *copy = must_have(strdup(text)), *equals = strchr(copy, '=');
    if (!equals)
        return (berth_variant){.name = copy};
    *equals = 0;
    char *colon = strchr(copy, ':');
    if (!colon)
        return (berth_variant){.set = copy, .name = equals + 1};
    *colon = 0;
    return (berth_variant){.prim = copy, .set = colon + 1, .name = equals + 1};
}

static bool read_devices(const arguments *arguments, asset_options *options) {
    options->devices = must_have(calloc(arguments->given_count + 1, sizeof *options->devices));
    const char *name = option_text_at(arguments, &option_device, 0);
    do {
        if (!device_read(arguments, name ? name : "desktop",
                         &options->devices[options->device_count]))
            return false;
    } while ((name = option_text_at(arguments, &option_device, ++options->device_count)));
    if (option_given(arguments, &option_budget)) {
        device_free(options->devices);
        *options->devices = device_of_budget(option_number(arguments, &option_budget, 0));
    }
    return true;
}

bool asset_options_read(const arguments *arguments, asset_options *options) {
    bool has_budget = option_given(arguments, &option_budget);
    if (has_budget && option_given(arguments, &option_device)) {
        usage_error(arguments, "give --device or --budget, not both");
        return false;
    }
    *options = (asset_options){0};
    if (!read_devices(arguments, options)) {
        asset_options_free(options);
        return false;
    }
    const berth_device *device = &options->devices[options->device_count - 1];

    berth_variant *variants = must_have(calloc(arguments->given_count + 1, sizeof *variants));
    size_t count = 0;
    for (const char *text; (text = option_text_at(arguments, &option_variant, count)); count++)
        variants[count] = parse_variant(text);
    options->device_name = has_budget ? NULL : device->name;
    options->desc =
        (berth_profile_desc){.gpu_budget = device->gpu_budget,
                             .target = device->target,
                             .preset = (berth_preset)option_number(arguments, &option_policy, 0),
                             .variants = variants,
                             .variant_count = count};
    if (option_given(arguments, &option_compress))
        options->desc.compress =
            (berth_compress)(BERTH_COMPRESS_NEVER + option_number(arguments, &option_compress, 0));
    return true;
}

void asset_options_free(asset_options *options) {
    for (size_t i = 0; i < options->desc.variant_count; i++) {
        const berth_variant *variant = &options->desc.variants[i];
        free((char *)(variant->prim ? variant->prim : variant->set ? variant->set : variant->name));
    }
    free((berth_variant *)options->desc.variants);
    for (size_t i = 0; i < options->device_count; i++)
        device_free(&options->devices[i]);
    free(options->devices);
}
