// Which entries of a list a mesh uses. The work follows the mesh's size, however far apart they
// lie.
#pragma once

#include "base/alloc.h"

// Each of `corners` is below `span`, or else UINT32_MAX, which stays. It becomes a place in
// `entries`, which gets the distinct ones in order, and needs room for MIN(span, count). False if
// memory ran out.
bool obj_list_used(const berth_host *host, uint32_t *corners, uint32_t count, uint64_t span,
                   uint32_t *entries, uint32_t *entry_count);

uint64_t obj_used_scratch_bytes(uint64_t count, uint64_t span);
