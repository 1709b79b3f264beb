// Which parts of a texture its triangles lie on. A model may use a corner of an atlas, or only the
// middles of a palette's swatches.
#pragma once

#include <berth/mesh.h>

#define COVERAGE_SIDE 64

// A bit for each cell of a grid over the texture. A zeroed one is empty.
typedef struct coverage {
    uint64_t rows[COVERAGE_SIDE];
} coverage;

void coverage_fill(coverage *self);
void coverage_add(coverage *self, const coverage *other);

// Adds the rectangle around three corners, each a pair in `uvs`, as `binding` lays them.
void coverage_add_triangle(coverage *self, const berth_binding *binding, const float *uvs,
                           const uint32_t *corners);

// Whether the two lay any coordinates on the same places.
bool coverage_lays_alike(const berth_binding *one, const berth_binding *other);

// Lists the cells as row * COVERAGE_SIDE + column, and returns how many there are.
uint32_t coverage_list(const coverage *self, uint16_t cells[COVERAGE_SIDE * COVERAGE_SIDE]);
