// How a set has changed since an earlier result of `berth check --json`.
#pragma once

#include "core/json_file.h"
#include "report/report.h"

typedef struct asset_change {
    const char *path;
    uint64_t before, after; // zero for an asset that was added or removed
} asset_change;

typedef struct baseline {
    yajl_val root; // NULL if there is no baseline
    uint64_t total;
    ARRAY(asset_change) changes; // the largest first
} baseline;

// Reports its own error, which is STATUS_UNREADABLE.
bool baseline_read(baseline *baseline, const arguments *arguments, const char *path);
void baseline_compare(baseline *baseline, const report *report);
void baseline_describe(const baseline *baseline, json *json);
void baseline_free(baseline *baseline);
