// A copy, in a temporary file, of bytes that are dear to reach. It is filled in any order, by any
// threads, in whole units.
#pragma once

#include <berth/base.h>

#define MIRROR_UNIT (64 * BERTH_KIB)

typedef struct mirror mirror;

// NULL if it cannot be made, or would be too large.
mirror *mirror_create(const berth_host *host, uint64_t size);
void mirror_destroy(mirror *self); // takes NULL

// `offset` is a multiple of the unit, and so is `size` unless it reaches the end. Once a write has
// failed, nothing more is added.
void mirror_add(mirror *self, uint64_t offset, const void *bytes, size_t size);
bool mirror_is_growing(const mirror *self);

// Reads as many of the first bytes as it holds, and returns how many that is.
size_t mirror_read(const mirror *self, uint64_t offset, void *bytes, size_t size);
