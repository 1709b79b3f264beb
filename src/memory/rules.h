// The defaults behind the zeroed fields of berth_memory_rules.
#pragma once

#include <berth/memory.h>

// `rules` may be NULL.
berth_memory_rules memory_rules_resolve(const berth_memory_rules *rules);
