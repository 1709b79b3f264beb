// `berth cook --fit`: a pack with the changes that make it fit its device.
#pragma once

#include "core/asset_options.h"

exit_status cook_fit(const arguments *arguments, const asset_options *options);
