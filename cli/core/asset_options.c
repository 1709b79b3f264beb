#include "core/asset_options.h"

#include "core/process.h"
#include "core/suggest.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// In the order of berth_preset.
static const char *const presets[] = {
    "auto", "full-load", "geometry-streaming", "texture-streaming", "combined-streaming", NULL};

const option option_device = {"device", OPTION_TEXT, "NAME",
                              "take the GPU budget and formats of this device (default: desktop)"};
const option option_budget = {"budget", OPTION_SIZE, "SIZE", "the GPU budget, in place of a device",
                              .least = 1};
const option option_policy = {"policy", OPTION_CHOICE, "PRESET", "force a loading policy", presets};
const option option_variant = {"variant", OPTION_TEXT, "[[PRIM:]SET=]NAME",
                               "choose a variant; may be repeated"};

static const berth_device *find_device(const arguments *arguments, const char *name) {
    size_t count;
    const berth_device *devices = berth_devices(&count);
    suggestion closest = {name};
    char known[512] = "";
    for (size_t i = 0; i < count; i++) {
        if (!name || strcmp(devices[i].name, name) == 0)
            return &devices[i];
        suggestion_offer(&closest, devices[i].name);
        size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s%s", i ? ", " : "", devices[i].name);
    }
    if (closest.best)
        usage_error(arguments, "unknown device '%s'; did you mean '%s'?", name, closest.best);
    else
        usage_error(arguments, "unknown device '%s'; there are %s", name, known);
    return NULL;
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

bool asset_options_read(const arguments *arguments, asset_options *options) {
    bool has_budget = option_given(arguments, &option_budget);
    if (has_budget && option_given(arguments, &option_device)) {
        usage_error(arguments, "give --device or --budget, not both");
        return false;
    }
    const berth_device *device = find_device(arguments, option_text(arguments, &option_device));
    if (!device)
        return false;

    berth_variant *variants = must_have(calloc(arguments->given_count + 1, sizeof *variants));
    size_t count = 0;
    for (const char *text; (text = option_text_at(arguments, &option_variant, count)); count++)
        variants[count] = parse_variant(text);
    *options = (asset_options){
        .device_name = has_budget ? NULL : device->name,
        .desc = {.gpu_budget = option_number(arguments, &option_budget, device->gpu_budget),
                 .target = device->target,
                 .preset = (berth_preset)option_number(arguments, &option_policy, 0),
                 .variants = variants,
                 .variant_count = count},
    };
    return true;
}

void asset_options_free(asset_options *options) {
    for (size_t i = 0; i < options->desc.variant_count; i++) {
        const berth_variant *variant = &options->desc.variants[i];
        free((char *)(variant->prim ? variant->prim : variant->set ? variant->set : variant->name));
    }
    free((berth_variant *)options->desc.variants);
}
