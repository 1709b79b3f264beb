// What is built for a mesh, so that it can be drawn with less detail.
//
// A *patch* is some primitives with their own vertices, in the store. A *page* is the patches that
// were simplified together, with the positions on their border locked; what came of them is in the
// patches whose `finer` it is. So a page and those patches can replace each other without a crack.
// A *rung* is the whole mesh at one error: every patch whose range of errors holds it.
//
// An error is a distance in the mesh's units. Where edge collapse was used, the file's vertices lie
// within it of the surface. Where clustering was, the surface lies within it of the file's, though
// parts that are thinner may be gone.
#pragma once

#include "asset/asset.h"
#include "derived/store.h"

#define DETAIL_MOST_RUNGS 30

typedef struct detail_size {
    uint32_t vertices;
    uint32_t indices; // 0 for points
} detail_size;

typedef struct detail_patch {
    uint64_t offset; // of its arrays, one after another, and then 16-bit indices
    uint16_t vertices, indices;
    uint32_t page, finer; // or ASSET_NONE
    float error, until;   // it is in the rungs with errors from the first to just below the second
} detail_patch;

// Pages come before those that hold what was made from them. Each takes 16-bit indices.
typedef struct detail_page {
    uint32_t first_patch, patch_count;
    detail_size size;
    berth_box bounds;
    float own_error; // left with it: the greatest of its patches'
    float error;     // left without it
} detail_page;

typedef struct detail_rung {
    uint64_t bytes;
    detail_size size;
    float error;
    // For ranking: no more than `error`, and such that no step up to the file's own mesh removes
    // more of it for each byte than the step below.
    float convex_error;
} detail_rung;

// Immutable. The rungs go from the root up, with rising bytes and falling errors, and the file's
// own mesh is not among them. There are none if nothing smaller could be made, and pages only for a
// mesh that is larger than a cell.
typedef struct detail {
    store_record record;
    const detail_rung *rungs;
    const detail_page *pages;
    const detail_patch *patches;
    uint32_t rung_count, page_count, patch_count;
    uint32_t first_top_page; // those from here on have no coarser pages, and are the whole mesh
    float uv_span[2];        // as in buffer_facts
    const berth_host *host;
    source *cooked; // the asset's, in place of the record; or NULL
} detail;

void detail_free(detail *self); // takes NULL

// False for a mesh that has one rung only: skinned, morphed, of lines, or as small as a root.
bool detail_suits(const asset *asset, const asset_mesh *mesh);

// Whether it is built in cells, with a stand-in and pages.
bool detail_is_large(const asset *asset, const asset_mesh *mesh);

// Guesses at a few rungs of a mesh that suits, from its counts and bounds alone; the first is its
// root. They err towards too little error, so that a mesh is built rather than kept whole in vain.
#define DETAIL_GUESSES 4U
detail_rung detail_guess(const asset *asset, const asset_mesh *mesh, uint32_t guess);

// The arrays of a rung's or a page's buffer: one for each vertex attribute of the mesh, with its
// type and stride, and then any indices, which list triangles. `arrays` has room for one more than
// the mesh's attributes, or is NULL. Returns the buffer's bytes.
uint64_t detail_arrays(const asset *asset, const asset_mesh *mesh, detail_size size,
                       asset_array *arrays);

// At least all that one of the producers below holds.
uint64_t detail_producer_bytes(const asset *asset);

// These advance with bands of ASSET_LEAST_BAND. The asset and the detail must outlive them.
producer *detail_open_rung(const asset *asset, const asset_mesh *mesh, const detail *detail,
                           uint32_t rung, berth_error *error);
producer *detail_open_page(const asset *asset, const asset_mesh *mesh, const detail *detail,
                           uint32_t page, berth_error *error);

static inline bool detail_patch_in_rung(const detail_patch *patch, float error) {
    return patch->error <= error && error < patch->until;
}
