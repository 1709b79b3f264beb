// The command line of `berth view`, which the tool describes and berth-view carries out.
#pragma once

#include "core/asset_options.h"
#include "core/inputs.h"
#include "fit.h"

extern const option option_screenshot, option_window, option_camera, option_color_by, option_detail,
    option_fade_dwell, option_no_overlay, option_no_shadows;

#define VIEW_COMMAND_FIELDS                                                                       \
    .name = "view", .operands = "PATH...",                                                        \
    .summary = "look at scenes as they stream, or play pictures as a slideshow",                  \
    .description = "Models are drawn side by side. Drag to orbit, scroll to zoom, and fly with "  \
                   "W A S D Q E and the right button. Images or a pack of them are a slideshow. " \
                   "The foot of the window lists the keys.",                                      \
    .options = {ASSET_OPTIONS,    &option_screenshot, &option_window,     &option_camera,         \
                &option_color_by, &option_fade_dwell, &option_no_overlay, &option_no_shadows,     \
                &option_detail,   &option_threads,    &option_root,       CACHE_OPTIONS},         \
    .examples = {{"berth view city.gltf --budget 128MiB", "Watch it stream."},                    \
                 {"berth view photos/*.jpg", "Play pictures, each prepared before its turn."},    \
                 {"xvfb-run berth view helmet.glb --screenshot helmet.png",                       \
                  "Take a picture on a machine without a display."}}
