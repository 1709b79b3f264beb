// The defaults behind a host's zeroed fields.
#pragma once

#include <berth/base.h>

// A copy of `host`, which may be NULL, with an allocator and every limit filled in.
berth_host host_resolve(const berth_host *host);
