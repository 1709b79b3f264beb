// What a run wanted, held and was allowed over time, for the page that --html writes.
#pragma once

#include "core/asset_options.h"

extern const option option_html;

typedef struct timeline_sample {
    double ms; // since the run began
    uint64_t wanted_bytes, resident_bytes, allowed_bytes;
} timeline_sample;

enum {
    TIMELINE_MOST_SAMPLES = 2048
};

// A zeroed one is empty. It keeps its size however long the run, by merging neighbouring samples
// into their peaks.
typedef struct timeline {
    timeline_sample samples[TIMELINE_MOST_SAMPLES];
    size_t count;
    size_t merged, halvings; // samples in the last entry; each entry takes 2^halvings
} timeline;

// Cheap enough for every frame.
void timeline_add(timeline *timeline, timeline_sample sample);

// Does nothing without --html. Otherwise writes the page for the assets or images at `paths` (as
// the user would type them), with the timeline. `options` may be NULL. Reports its own error.
exit_status timeline_write_page(const timeline *timeline, const arguments *arguments,
                                const char *const *paths, size_t path_count,
                                const asset_options *options);
