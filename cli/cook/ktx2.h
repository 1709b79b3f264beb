// `berth cook IMAGE -o OUT.ktx2`: an image's mip chain as a KTX2 file.
#pragma once

#include "core/command.h"

extern const option option_usage, option_format, option_max_size, option_file_colors;

exit_status cook_ktx2(const arguments *arguments);
