// What a run wanted, held and was allowed over time, for the page that --html writes.
#pragma once

#include "core/asset_options.h"
#include "core/pictures.h"

extern const option option_html;

typedef struct timeline_sample {
    double ms; // since the run began
    uint64_t wanted_bytes, resident_bytes, allowed_bytes;
    uint64_t short_bytes; // wanted, but left out or reduced
    uint64_t reduced_meshes, absent_meshes;
    float error_pixels;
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

// How a run of pictures went.
typedef struct slideshow {
    picture_list list;
    uint64_t shown, warm_hits;
    double first_wait_ms, worst_wait_ms;
} slideshow;

// Does nothing without --html. Otherwise writes the page with the timeline: for the pictures of
// `show` if it is given, or else for the operands under `options`. Reports its own error.
exit_status timeline_write_page(const timeline *timeline, const arguments *arguments,
                                const asset_options *options, const slideshow *show);
