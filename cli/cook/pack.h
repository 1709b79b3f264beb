// `berth cook PATH... -o DIR|OUT.zip`: a cooked pack.
#pragma once

#include "core/asset_options.h"
#include "core/json.h"

#include <berth/cook.h>

// What both ways to cook take.
extern const option option_output, option_premultiply;

// Optional. It is called on any thread after each berth_cook_open, which may be twice for a file,
// and may change textures' levels and formats and meshes' rungs. `path` is berth's.
typedef struct pack_chooser {
    void (*choose)(void *user, const char *path, berth_cooking *cooking);
    void *user;
    void (*describe)(void *user, json *json); // adds to the result of --json
} pack_chooser;

exit_status cook_pack(const arguments *arguments, const asset_options *options,
                      pack_chooser chooser);
