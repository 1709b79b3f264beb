// What a run leaves behind on request: a trace, and a page with a timeline.
#pragma once

#include "report/timeline.h"

#include <berth/context.h>

typedef struct recording recording;

extern const option option_trace;

// For a command's list of options.
#define RECORDING_OPTIONS &option_trace, &option_html

// Opens the files that were asked for, and sets `desc->tracer`. NULL after reporting an error,
// which is STATUS_UNREADABLE.
recording *recording_begin(const arguments *arguments, berth_desc *desc);

// For a run of scenes: the page judges them by these options, which must last, and shows the GPU
// budget as what is allowed. Otherwise it shows the pinned pictures and the allowances.
void recording_of_scenes(recording *recording, const asset_options *options);

// Call after each update.
void recording_frame(recording *recording, const berth_context *context);

// After berth_destroy: writes the files, and frees the recording.
exit_status recording_end(recording *recording);
