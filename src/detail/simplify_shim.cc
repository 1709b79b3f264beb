#include "detail/simplify_shim.h"

#include <meshoptimizer.h>

#include <new>

size_t simplify_triangles(uint32_t *out, const uint32_t *indices, size_t index_count,
                          const float *positions, size_t vertex_count, size_t target_index_count,
                          float *error) {
    const size_t stride = 3 * sizeof *positions;
    try {
        size_t count = meshopt_simplify(out, indices, index_count, positions, vertex_count, stride,
                                        target_index_count, 1, 0, error);
        *error *= meshopt_simplifyScale(positions, vertex_count, stride);
        return count;
    } catch (const std::bad_alloc &) {
        return 0;
    }
}
