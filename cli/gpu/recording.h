// What a run leaves behind on request: a trace, and a page with a timeline.
#pragma once

#include "gpu/scenes.h"
#include "report/timeline.h"

#include <berth/context.h>

typedef struct recording recording;

extern const option option_trace;

// For a command's list of options.
#define RECORDING_OPTIONS &option_trace, &option_html

// Opens the files that were asked for, and sets `desc->tracer`. NULL after reporting an error,
// which is STATUS_UNREADABLE.
recording *recording_begin(const arguments *arguments, berth_desc *desc);

// Call one of these two, with things that last. For scenes, the page judges them by the options,
// and shows the GPU budget as what is allowed. For pictures that is the pinned ones and the
// allowances.
void recording_of_scenes(recording *recording, const scene_set *set, const asset_options *options);
void recording_of_pictures(recording *recording, const slideshow *show);

// Call after each update.
void recording_frame(recording *recording, const berth_context *context);

// After berth_destroy: writes the files, and frees the recording.
exit_status recording_end(recording *recording);
