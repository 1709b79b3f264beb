#include "fit/coverage.h"

#include "base/arith.h"

#include <math.h>
#include <string.h>

void coverage_fill(coverage *self) {
    memset(self, 0xff, sizeof *self);
}

void coverage_add(coverage *self, const coverage *other) {
    for (size_t y = 0; y < COVERAGE_SIDE; y++)
        self->rows[y] |= other->rows[y];
}

// A bit for each cell that a triangle spans along one axis.
static uint64_t span_of(const float row[3], berth_wrap wrap, const float *uvs,
                        const uint32_t *corners) {
    float low = INFINITY, high = -INFINITY;
    for (size_t c = 0; c < 3; c++) {
        const float *uv = uvs + 2 * (size_t)corners[c];
        float at = row[0] * uv[0] + row[1] * uv[1] + row[2];
        low = MIN(low, at);
        high = MAX(high, at);
    }
    float tile = wrap == BERTH_WRAP_REPEAT ? floorf(low) : 0;
    if (!(tile <= low && low <= high && high - tile <= 1))
        return UINT64_MAX;
    unsigned first = MIN((unsigned)((low - tile) * COVERAGE_SIDE), COVERAGE_SIDE - 1);
    unsigned last = MIN((unsigned)((high - tile) * COVERAGE_SIDE), COVERAGE_SIDE - 1);
    return UINT64_MAX << first & UINT64_MAX >> (COVERAGE_SIDE - 1 - last);
}

void coverage_add_triangle(coverage *self, const berth_binding *binding, const float *uvs,
                           const uint32_t *corners) {
    uint64_t columns = span_of(binding->uv_transform[0], binding->wrap_u, uvs, corners);
    uint64_t rows = span_of(binding->uv_transform[1], binding->wrap_v, uvs, corners);
    for (; rows; rows &= rows - 1)
        self->rows[__builtin_ctzll(rows)] |= columns;
}

bool coverage_lays_alike(const berth_binding *one, const berth_binding *other) {
    bool alike = one->uv_set == other->uv_set && one->wrap_u == other->wrap_u &&
                 one->wrap_v == other->wrap_v;
    for (size_t i = 0; i < 6; i++)
        alike &= one->uv_transform[i / 3][i % 3] == other->uv_transform[i / 3][i % 3];
    return alike;
}

uint32_t coverage_list(const coverage *self, uint16_t cells[COVERAGE_SIDE * COVERAGE_SIDE]) {
    uint32_t count = 0;
    for (uint32_t cell = 0; cell < COVERAGE_SIDE * COVERAGE_SIDE; cell++)
        if (self->rows[cell / COVERAGE_SIDE] >> cell % COVERAGE_SIDE & 1)
            cells[count++] = (uint16_t)cell;
    return count;
}
