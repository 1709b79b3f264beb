// meshoptimizer's edge collapse, which allocates through `new`, with its exception caught.
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// `positions` has three floats for each vertex. Returns the number of indices, or 0 if memory ran
// out. `error` is in the positions' units.
size_t simplify_triangles(uint32_t *out, const uint32_t *indices, size_t index_count,
                          const float *positions, size_t vertex_count, size_t target_index_count,
                          float *error);

#ifdef __cplusplus
}
#endif
