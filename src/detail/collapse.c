#include "detail/collapse.h"

#include "detail/simplify_shim.h"

#include <float.h>

// How many of a place's normals a corner chooses from.
#define MOST_NORMALS 32

void collapse_carve(collapser *self, carver *carver, const cell *cell) {
    *self = (collapser){cell};
    gauge_carve(&self->gauge, carver, cell);
    CARVE(carver, self->results[0], 3 * cell->most_primitives);
    CARVE(carver, self->results[1], 3 * cell->most_primitives);
    CARVE(carver, self->indices, 3 * cell->most_primitives);
    CARVE(carver, self->numbers, cell->most_vertices);
    CARVE(carver, self->vertices, cell->most_vertices);
    CARVE(carver, self->positions, 2 * cell->most_vertices);
}

uint64_t collapse_library_bytes(const cell *cell) {
    // Version 0.18 takes about 110 bytes for each vertex and 24 for each index.
    return 2 * (uint64_t)cell->most_vertices * 128 + 3 * (uint64_t)cell->most_primitives * 32 +
           4096;
}

void collapse_start(collapser *self) {
    self->last = cell_unreduced(self->cell);
}

// Lists the triangles with one vertex for each set of kin. Returns the number of vertices.
static uint32_t number_vertices(collapser *self) {
    const cell *cell = self->cell;
    uint32_t count = 0;
    memset(self->numbers, 0xff, cell->vertex_count * sizeof *self->numbers);
    for (size_t corner = 0; corner < 3 * (size_t)self->last.count; corner++) {
        uint32_t vertex = cell->kin[self->last.corners[corner]];
        if (self->numbers[vertex] == ASSET_NONE) {
            self->numbers[vertex] = count;
            self->vertices[count] = vertex;
            self->positions[count++] = cell->positions[vertex];
        }
        self->indices[corner] = self->numbers[vertex];
    }
    // Before 0.21 the library can lock only all open edges or none. But every version leaves a
    // vertex alone that shares its position with one that no triangle uses.
    for (uint32_t used = count, i = 0; i < used; i++)
        if (cell->locked[cell->place[self->vertices[i]]])
            self->positions[count++] = self->positions[i];
    return count;
}

// Returns the number of indices, and the library's own idea of the error in the cell's units.
static size_t simplify(collapser *self, uint32_t *out, uint32_t target, float *error) {
    uint32_t vertices = number_vertices(self);
#ifdef BERTH_HAS_MESHOPT
    return simplify_triangles(out, self->indices, 3 * (size_t)self->last.count, self->positions->at,
                              vertices, 3 * (size_t)target, error);
#else
    (void)vertices, (void)out, (void)target, (void)error;
    return 0;
#endif
}

static uint32_t best_facing(const cell *cell, uint32_t first, vec3 facing) {
    uint32_t best = first, vertex = first;
    float best_fit = -FLT_MAX;
    for (int i = 0; i < MOST_NORMALS && (!i || vertex != first);
         i++, vertex = cell->next_kin[vertex]) {
        float fit = vec_dot(cell_normal(cell, vertex), facing);
        if (fit > best_fit) {
            best_fit = fit;
            best = vertex;
        }
    }
    return best;
}

// Turns the library's indices into the cell's vertices. Returns the number of triangles.
static uint32_t choose_corners(const collapser *self, uint32_t *corners, size_t indices) {
    const cell *cell = self->cell;
    uint32_t *out = corners;
    for (const uint32_t *in = corners; in < corners + indices; in += 3) {
        uint32_t at[3] = {self->vertices[in[0]], self->vertices[in[1]], self->vertices[in[2]]};
        uint32_t a = cell->place[at[0]], b = cell->place[at[1]], c = cell->place[at[2]];
        if (a == b || b == c || c == a)
            continue;
        vec3 facing = vec_facing(cell->positions[a], cell->positions[b], cell->positions[c]);
        for (int i = 0; i < 3; i++) {
            bool has_choice = cell->next_kin[at[i]] != at[i] && cell->format->normal != ASSET_NONE;
            *out++ = has_choice ? best_facing(cell, at[i], facing) : at[i];
        }
    }
    return (uint32_t)((out - corners) / 3);
}

reduction collapse_reduce(collapser *self, uint32_t target) {
    reduction before = self->last, after = {self->results[before.corners == self->results[0]]};
    if (target >= before.count)
        return before;
    float least = 0;
    after.count =
        choose_corners(self, after.corners, simplify(self, after.corners, target, &least));
    if (!after.count)
        return before;
    if (before.corners == self->cell->corners)
        gauge_start(&self->gauge);
    least *= self->cell->unit;
    after.error = gauge_measure(&self->gauge, &before, &after, MAX(before.error, least));
    return self->last = after;
}
