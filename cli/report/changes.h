// What has changed since a baseline, by asset and by shared image.
#pragma once

#include "report/baseline.h"

// Fills in `changes`, `unreadable` and `overlapping`, for the device that is `itemised`.
void list_changes(baseline *baseline, const report *report);
