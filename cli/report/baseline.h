// How a set has changed since an earlier result of `berth check --json`.
#pragma once

#include "core/json_file.h"
#include "report/report.h"

// Of an asset, or of an image that several use.
typedef struct set_change {
    const char *path;
    uint64_t before, after; // zero for what was added or removed
    const char *image;      // NULL for an asset; else its name, or empty if `path` is its own file
} set_change;

typedef ARRAY(set_change) set_changes;

typedef struct baseline {
    yajl_val root;             // NULL if there is no baseline
    uint64_t *totals;          // for each chosen device
    const judgement *itemised; // the device that the changes are for; NULL if none is like it
    set_changes changes;       // the largest first
    set_changes unreadable;    // assets that can no longer be read in full, and so have no `after`
    bool comparable;           // the totals are: what is missing from today's is really gone
    bool overlapping;          // shared images could not be told apart, so changes do not add up
} baseline;

// Reports its own error. It is wrong usage if the file has no figures for a chosen device.
exit_status baseline_read(baseline *baseline, const arguments *arguments, const char *path,
                          const asset_options *options);
void baseline_compare(baseline *baseline, const report *report);
void baseline_describe(const baseline *baseline, const report *report, json *json);
void baseline_free(baseline *baseline);
