// A large mesh in pages, each a resource of its own, wished for by the error that it removes where
// the cameras are. While memory is short they stand for all but its coarsest rungs.
#pragma once

#include "detail/detail.h"
#include "residency/engine.h"
#include "stream/lens.h"

enum {
    MOST_LOOKOUTS = 8,
    // Placements of one mesh are drawn in so many grades of detail, each with four times the error.
    PAGING_GRADES = 10
};

typedef struct gpu_page {
    struct paging *paging;
    claim claim;
    resource resource;
    step step;
    uint64_t cost;
    float scale;      // pixels to a unit of the mesh, or 0 if it is off screen
    float weight;     // how much of the screen its error touches, as it was last ranked
    uint8_t priority; // 0 if it is not wished for
    bool coming;
} gpu_page;

// A camera as seen from an instance's copy, or from one of the mesh's placements in that.
typedef struct lookout {
    camera camera;
    berth_transform to_view;
    float size; // of the mesh, in pixels
} lookout;

// The nearest few.
typedef struct lookouts {
    lookout items[MOST_LOOKOUTS];
    uint32_t count;
} lookouts;

typedef struct paging {
    struct mesh_ladder *ladder;
    const detail *detail;
    list_node node, asset_node; // among all, and among its asset's
    uint32_t finest_rung;

    uint32_t round;          // of `copies`
    lookouts copies, strays; // the second are from edited placements already

    // A pass over the pages, from the finest up.
    uint32_t passed_round, next_page;
    lookouts placed;
    wish mesh_wish;

    uint8_t *grades;   // of each placement
    float grade_error; // that the first grade may leave, in the mesh's units
    bool *in_cut;      // room for one
    uint32_t attached; // pages that are yet to leave
    gpu_page pages[];
} paging;

// On a worker. NULL if memory ran out.
paging *paging_create(struct mesh_ladder *ladder, const detail *detail);
void paging_free(const berth_host *host, paging *paging); // takes NULL

void paging_start(paging *paging);

// False if the effort ran out first.
bool paging_leave(paging *paging, int64_t *effort);

// The finest whole rung that is of use beside the pages.
static inline uint32_t paging_finest_rung(const paging *paging) {
    return paging->finest_rung;
}

// For each camera and copy that a survey finds the mesh with. `edited` is the placement, if it is
// not the model's.
void paging_note(paging *paging, uint32_t round, const lens *lens, float size,
                 const berth_transform *edited);

// Follows the last round that was completed. It takes what it does from `*effort`.
void paging_advance(paging *paging, uint32_t round, int64_t *effort);
bool paging_settled(const paging *paging, uint32_t round);
