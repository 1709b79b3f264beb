// What a run leaves behind on request: a trace, and a page with a timeline.
#pragma once

#include "core/command.h"

#include <berth/context.h>

typedef struct recording recording;

extern const option option_trace;

// For a command's list of options.
#define RECORDING_OPTIONS &option_trace

// Opens the files that were asked for, and sets `desc->tracer`. NULL after reporting an error,
// which is STATUS_UNREADABLE.
recording *recording_begin(const arguments *arguments, berth_desc *desc);

// Call after each update.
void recording_frame(recording *recording, const berth_context *context);

// After berth_destroy: writes the files, and frees the recording.
exit_status recording_end(recording *recording);
