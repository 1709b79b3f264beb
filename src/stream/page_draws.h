// An asset's draw list with cuts of pages in place of the meshes that have them. It is put together
// when it is asked for, and only if something has changed.
#pragma once

#include "stream/draws.h"

struct own_draws;

typedef struct page_list {
    bool in_use;      // else the plain list serves
    uint64_t version; // of the asset's pages when it was made; 0 if it is outdated
    float worst_pixels;
    ARRAY(berth_draw) draws;
    ARRAY(berth_attribute) attributes;
    ARRAY(berth_transform) placements;
    ARRAY(uint32_t) nodes; // beside them, for an asset that has content; its count is not kept
} page_list;

typedef struct page_draws {
    list_node pagings;      // the asset's
    uint64_t version;       // rises whenever `list` is made
    uint64_t whole_changes; // of the list that it was made from
    // Meshes that are drawn as pages although their root has left, and those of them in view.
    uint32_t rootless, rootless_in_view;
    page_list list;
} page_draws;

static inline void page_list_outdate(page_list *list) {
    list->version = 0;
}

static inline void page_draws_outdate(page_draws *pages) {
    page_list_outdate(&pages->list);
}

// If memory runs out, a list is not in use, and the meshes are drawn whole and coarse.
void page_draws_refresh(page_draws *pages, draw_list *whole);

// The same for a copy of the list, once both it and the asset's pages are up to date.
void page_draws_refresh_own(const page_draws *pages, const draw_list *whole, struct own_draws *own);

void page_list_free(page_list *list, const berth_host *host);
