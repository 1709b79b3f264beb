// The options that say for which device, and how, assets are costed and loaded.
#pragma once

#include "core/command.h"

#include <berth/profile.h>

extern const option option_device, option_budget, option_policy, option_variant, option_compress;

// For a command's list of options.
#define ASSET_OPTIONS \
    &option_device, &option_budget, &option_policy, &option_variant, &option_compress

// As --compress spells it; the default is that of a profile.
const char *compress_name(berth_compress compress);

typedef struct asset_options {
    const char *device_name; // NULL under --budget
    berth_profile_desc desc; // with the budget always set
    // Each --device in order, or else one for --budget or the default. `desc` is for the last.
    berth_device *devices;
    size_t device_count;
} asset_options;

// Reports its own error, which is STATUS_USAGE. Free the result only after success.
bool asset_options_read(const arguments *arguments, asset_options *options);
void asset_options_free(asset_options *options);

extern const char *const usage_names[]; // by berth_usage, and then NULL
