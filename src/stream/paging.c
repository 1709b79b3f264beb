#include "stream/paging.h"

#include "base/space.h"
#include "stream/gpu_asset.h"

#include <string.h>

// In the units of a planner's effort.
enum {
    LOOK_EFFORT = 4,
    PAGE_EFFORT = 4,
    LEAVE_EFFORT = 30
};

// A placement is drawn without the pages that would remove less error than this.
static const float UNSEEN_PIXELS = 0.25F;
// A page's weight must change by this factor to count, so that a trembling camera swaps no pages.
static const float WEIGHT_STEP = 1.25F;

static gpu_asset *asset_of(const paging *paging) {
    return paging->ladder->buffer->owner;
}

static const asset_mesh *mesh_of(const paging *paging) {
    return &asset_of(paging)->model->asset->meshes.items[paging->ladder->mesh];
}

static uint32_t placement_count(const paging *paging) {
    const uint32_t *starts = asset_of(paging)->model->placement_starts + paging->ladder->mesh;
    return starts[1] - starts[0];
}

// ---- A page as a resource

static const gpu_page *page_of(const resource *resource) {
    return CONTAINER_OF(resource, const gpu_page, resource);
}

static uint64_t page_bytes(const paging *paging, size_t page) {
    return detail_arrays(asset_of(paging)->model->asset, mesh_of(paging),
                         paging->detail->pages[page].size, NULL);
}

static berth_resource_desc describe_page(const resource *resource, uint32_t rung) {
    (void)rung;
    const paging *paging = page_of(resource)->paging;
    return (berth_resource_desc){BERTH_RESOURCE_BUFFER,
                                 page_bytes(paging, (size_t)(page_of(resource) - paging->pages))};
}

static void estimate_page(const engine *engine, const resource *resource, uint32_t rung,
                          estimate *estimate) {
    (void)engine, (void)rung;
    estimate->scratch_bytes =
        detail_producer_bytes(asset_of(page_of(resource)->paging)->model->asset);
    estimate->bands = (band_needs){ASSET_LEAST_BAND, estimate->desc.bytes};
}

static producer *open_page(resource *resource, uint32_t rung, uint64_t *bytes,
                           const cancel_flag *cancel, berth_error *error) {
    (void)rung, (void)bytes, (void)cancel;
    const paging *paging = page_of(resource)->paging;
    return detail_open_page(asset_of(paging)->model->asset, mesh_of(paging), paging->detail,
                            (uint32_t)(page_of(resource) - paging->pages), error);
}

static void release_page(engine *engine, resource *resource) {
    (void)engine;
    gpu_asset_let_go(asset_of(page_of(resource)->paging));
}

static const recipe page_recipe = {describe_page, estimate_page, open_page, release_page};

static void page_changed(claim *claim) {
    gpu_page *page = CONTAINER_OF(claim, gpu_page, claim);
    gpu_asset *asset = asset_of(page->paging);
    const resource *resource = &page->resource;
    bool coming = resource->bid.granted < resource->rung && !resource_error(resource);
    asset->unfinished += (uint32_t)coming - page->coming;
    page->coming = coming;
    page_draws_outdate(&asset->page_draws);
}

// ---- Beginning and ending

// The whole rung is only there until the top pages are, so it need not come near them.
static uint32_t choose_finest_rung(const paging *paging) {
    const detail *detail = paging->detail;
    uint64_t top_bytes = 0;
    for (uint32_t page = detail->first_top_page; page < detail->page_count; page++)
        top_bytes += page_bytes(paging, page);
    uint32_t count = 1;
    while (count < detail->rung_count && detail->rungs[count].bytes <= top_bytes / 3 * 2)
        count++;
    return detail->rung_count + 1 - count;
}

paging *paging_create(mesh_ladder *ladder, const detail *detail) {
    const asset *asset = ladder->buffer->owner->model->asset;
    size_t count = detail->page_count;
    uint32_t placements = placement_count(&(paging){ladder});
    paging *made = mem_zalloc(
        asset->host, sizeof *made + count * (sizeof(gpu_page) + sizeof(bool)) + placements);
    if (!made)
        return NULL;
    made->ladder = ladder;
    made->detail = detail;
    made->in_cut = (bool *)(made->pages + count);
    made->grades = (uint8_t *)(made->in_cut + count);
    made->next_page = detail->page_count;
    made->finest_rung = choose_finest_rung(made);
    for (gpu_page *page = made->pages; page < made->pages + count; page++) {
        *page = (gpu_page){made, {.changed = page_changed}};
        resource_init(&page->resource,
                      (resource_desc){&page_recipe, mesh_of(made)->name, source_name(asset->source),
                                      &page->step, &page->cost, 1, .stands_in = true});
        claim_attach(&page->claim, &page->resource);
    }
    return made;
}

void paging_free(const berth_host *host, paging *paging) {
    mem_free(host, paging);
}

void paging_start(paging *paging) {
    gpu_asset *asset = asset_of(paging);
    paging->attached = paging->detail->page_count;
    asset->unreleased += paging->attached;
    list_append(&asset->owner->pagings, &paging->node);
    list_append(&asset->page_draws.pagings, &paging->asset_node);
    // No survey has looked for it yet.
    asset->learnt_round = asset->owner->next_round;
    asset->owner->outdated = true;
}

bool paging_leave(paging *paging, int64_t *effort) {
    list_remove(&paging->node);
    for (; paging->attached && *effort > 0; *effort -= LEAVE_EFFORT) {
        claim *claim = &paging->pages[--paging->attached].claim;
        claim->changed = NULL;
        claim_drop(asset_of(paging)->owner->engine, claim, "its scene was closed");
    }
    return !paging->attached;
}

// ---- Looking

static void keep_if_near(lookouts *kept, const camera *camera, const berth_transform *to_view,
                         float size) {
    lookout *place = kept->items;
    for (lookout *at = kept->items; at < kept->items + kept->count; at++) {
        if (memcmp((const char *)&at->to_view, (const char *)to_view, sizeof *to_view) == 0 &&
            at->camera.focal == camera->focal) {
            at->size = MAX(at->size, size);
            return;
        }
        place = at->size < place->size ? at : place;
    }
    if (kept->count < MOST_LOOKOUTS)
        place = &kept->items[kept->count++];
    else if (place->size >= size)
        return;
    *place = (lookout){*camera, *to_view, size};
}

void paging_note(paging *paging, uint32_t round, const lens *lens, float size,
                 const berth_transform *edited) {
    if (paging->round != round)
        paging->copies.count = paging->strays.count = 0;
    paging->round = round;
    berth_transform to_view = edited ? transform_multiply(&lens->to_view, edited) : lens->to_view;
    keep_if_near(edited ? &paging->strays : &paging->copies, lens->camera, &to_view, size);
}

typedef struct box_look {
    float scale; // pixels to a unit, at its nearest point
    float size;  // in pixels
    float worth;
    bool shown;
} box_look;

// It counts as at least `nearest` of its radii away.
static box_look look_at_box(const lens *lens, const berth_box *box, float nearest) {
    tree_item item = {0};
    for (int axis = 0; axis < 3; axis++) {
        item.half[axis] = (box->max[axis] - box->min[axis]) / 2;
        item.center[axis] = box->min[axis] + item.half[axis];
    }
    float radius = MAX(tree_item_radius(&item), 1e-30F);
    look look = look_at_sphere(lens, item.center, radius * lens->stretch);
    float distance = MAX(distance_to_box(lens, &item, look), radius * lens->stretch * nearest);
    float size = pixels_of(lens->camera, radius * lens->stretch, distance);
    return (box_look){size / (2 * radius), size,
                      lens->camera->panoramic ? 1 : pixel_worth(lens->camera, look.outside),
                      look.outside <= 0 && !lens->camera->ahead};
}

// Finds the nearest placements, and grades them all.
static void look_from_placements(paging *paging, int64_t *effort) {
    const model *model = asset_of(paging)->model;
    const berth_transform *placements =
        model->placements + model->placement_starts[paging->ladder->mesh];
    float nearest = FLT_MIN;
    for (const lookout *at = paging->strays.items; at < paging->strays.items + paging->strays.count;
         at++) {
        lens lens;
        lens_through(&lens, &at->camera, at->to_view);
        box_look look = look_at_box(&lens, &mesh_of(paging)->bounds, 0);
        nearest = MAX(nearest, look.scale);
        keep_if_near(&paging->placed, &at->camera, &at->to_view, look.size * look.worth);
    }
    for (int grading = 0; grading < 1 + (placement_count(paging) > 1); grading++) {
        for (uint32_t i = 0; i < placement_count(paging); i++) {
            float scale = FLT_MIN;
            for (const lookout *at = paging->copies.items;
                 at < paging->copies.items + paging->copies.count; at++) {
                lens lens;
                lens_through(&lens, &at->camera, transform_multiply(&at->to_view, &placements[i]));
                box_look look = look_at_box(&lens, &mesh_of(paging)->bounds, 0);
                scale = MAX(scale, look.scale);
                if (!grading)
                    keep_if_near(&paging->placed, &at->camera, &lens.to_view,
                                 look.size * look.worth);
                *effort -= 2 * LOOK_EFFORT;
            }
            nearest = MAX(nearest, scale);
            if (grading)
                paging->grades[i] = (uint8_t)MIN(log2f(nearest / scale) / 2, PAGING_GRADES - 1);
        }
    }
    paging->grade_error = UNSEEN_PIXELS / nearest;
}

// ---- Wishing

// A page is of no use without those that were made from it, so they rank above it.
static uint32_t least_priority(const paging *paging, const detail_page *page) {
    uint32_t least = 0;
    for (uint32_t i = 0; i < page->patch_count; i++) {
        uint32_t finer = paging->detail->patches[page->first_patch + i].finer;
        if (finer != ASSET_NONE && paging->pages[finer].priority)
            least = MAX(least, paging->pages[finer].priority + 2U);
    }
    return MIN(least, PRIORITIES - 1);
}

static void wish_for_page(paging *paging, const lens *lenses, uint32_t lens_count,
                          uint32_t number) {
    const detail_page *given = &paging->detail->pages[number];
    gpu_page *page = &paging->pages[number];
    float weight = 0;
    page->scale = 0;
    for (const lens *lens = lenses; lens < lenses + lens_count; lens++) {
        // Close to a box the distance says little of what is in it, and changes with any tremble.
        box_look look = look_at_box(lens, &given->bounds, 0.5F);
        weight += MIN(look.size * look.size, lens->camera->screen_area) * look.worth * look.worth *
                  look.scale;
        page->scale = MAX(page->scale, look.shown ? look.scale : 0);
    }
    if (weight > page->weight * WEIGHT_STEP || weight * WEIGHT_STEP < page->weight)
        page->weight = weight;
    float gain = page->weight * TYPICAL_ERROR_SHARE *
                 (MIN(given->error, paging->ladder->diagonal) - given->own_error);
    uint32_t priority =
        MAX(priority_of_gain(gain, page_bytes(paging, number)), least_priority(paging, given));
    page->priority = (uint8_t)(paging->placed.count ? MAX(priority, 1) : 0);
    wish wish = {0};
    if (page->priority)
        wish = upgrade_wish(paging->mesh_wish.tier, page->priority, paging->mesh_wish.precedence);
    claim_wish(asset_of(paging)->owner->engine, &page->claim, wish);
}

// With room for all that is wanted, the mesh goes back to the file's own buffer.
static bool should_be_paged(const paging *paging) {
    const mesh_ladder *ladder = paging->ladder;
    const gpu_assets *assets = asset_of(paging)->owner;
    const engine *engine = assets->engine;
    if (!assets->viewed || ladder->too_wide)
        return assets->viewed;
    if (ladder->spare)
        return ladder->refused;
    if (ladder->paged)
        return engine->bidding.wanted_bytes + engine->ledger.slack > engine->ledger.budget;
    return engine->bidding.wanted_bytes > engine->ledger.budget &&
           ladder->buffer->resource.bid.granted;
}

static bool pass_is_due(const paging *paging, uint32_t round) {
    return should_be_paged(paging) != paging->ladder->paged ||
           (paging->ladder->paged && paging->passed_round != round && paging->round <= round);
}

static void begin_pass(paging *paging, uint32_t round, int64_t *effort) {
    mesh_ladder *ladder = paging->ladder;
    if (should_be_paged(paging) != ladder->paged)
        ladder_set_paged(ladder, !ladder->paged);
    paging->passed_round = round;
    paging->next_page = paging->placed.count = 0;
    paging->mesh_wish = ladder->buffer->interest.view.wish;
    if (ladder->paged && paging->round >= round && paging->mesh_wish.tier)
        look_from_placements(paging, effort);
    asset_of(paging)->unfinished++;
}

void paging_advance(paging *paging, uint32_t round, int64_t *effort) {
    uint32_t count = paging->detail->page_count;
    if (paging->next_page == count && pass_is_due(paging, round))
        begin_pass(paging, round, effort);
    if (paging->next_page == count)
        return;
    lens lenses[MOST_LOOKOUTS];
    uint32_t lens_count = paging->placed.count;
    for (uint32_t i = 0; i < lens_count; i++)
        lens_through(&lenses[i], &paging->placed.items[i].camera, paging->placed.items[i].to_view);
    for (; *effort > 0 && paging->next_page < count; paging->next_page++) {
        wish_for_page(paging, lenses, lens_count, paging->next_page);
        *effort -= PAGE_EFFORT + LOOK_EFFORT * (int64_t)paging->placed.count;
    }
    if (paging->next_page == count) {
        asset_of(paging)->unfinished--;
        page_draws_outdate(&asset_of(paging)->page_draws);
    }
}

bool paging_settled(const paging *paging, uint32_t round) {
    return paging->next_page == paging->detail->page_count && !pass_is_due(paging, round);
}
