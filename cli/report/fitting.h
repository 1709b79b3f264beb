// --fit: the changes with which a set fits its device whole.
#pragma once

#include "report/report.h"

extern const option option_fit, option_protect, option_each;

// False after reporting wrong usage.
bool fit_check_usage(const arguments *arguments, const asset_options *options);

// Fills in `fit` and `fit_assets`, once the images are listed. An asset that turns out to be
// damaged gets its `error`, beside its profile.
void report_fit(report *report);

// The surveyed asset that a change is listed under.
size_t fit_asset_of(const report *report, const berth_change *change);

// What the fit comes to, in a sentence from malloc.
char *fit_explain(const report *report);

void fit_print(const report *report, size_t top);
void fit_describe(const report *report, json *json, bool for_page);
