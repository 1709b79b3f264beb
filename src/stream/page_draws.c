#include "stream/page_draws.h"

#include "detail/cut.h"
#include "stream/gpu_asset.h"
#include "stream/own_draws.h"
#include "stream/paging.h"

typedef struct adding {
    page_list *list;
    const draw_list *whole;
    const own_draws *own; // or NULL
    const paging *paging;
    uint32_t mesh;
    const berth_transform *placements;
    uint32_t placement_count;
} adding;

void page_list_free(page_list *list, const berth_host *host) {
    array_free(host, &list->draws);
    array_free(host, &list->attributes);
    array_free(host, &list->placements);
    array_free(host, &list->nodes);
}

// Leaves the cut of the resident pages that remove more than `error`. False if there is none.
static bool choose_cut(const paging *paging, float error) {
    const detail *detail = paging->detail;
    for (uint32_t page = 0; page < detail->page_count; page++)
        paging->in_cut[page] =
            resource_resident(&paging->pages[page].resource) &&
            (page >= detail->first_top_page || detail->pages[page].error > error);
    return cut_close(detail, paging->in_cut);
}

// The patches in the cut of all resident pages, which no cut has more ranges than; or 0 if the mesh
// is better drawn whole.
static size_t patches_to_draw(const paging *paging, const draw_list *whole) {
    const mesh_ladder *ladder = paging->ladder;
    if (!whole->meshes[ladder->mesh].missing || !choose_cut(paging, 0))
        return 0;
    size_t patches = 0;
    uint64_t elements = 0;
    for (uint32_t page = 0; page < paging->detail->page_count; page++) {
        if (!paging->in_cut[page])
            continue;
        patches += paging->detail->pages[page].patch_count;
        cut_range range;
        for (uint32_t patch = 0;
             cut_next_range(paging->detail, paging->in_cut, page, &patch, &range);)
            elements += range.count;
    }
    detail_size size = ladder->resident.size;
    return elements >= OR_DEFAULT(size.indices, size.vertices) ? patches : 0;
}

static void add_range(const adding *work, uint32_t page, cut_range range) {
    page_list *list = work->list;
    const detail_page *given = &work->paging->detail->pages[page];
    const gpu_page *held = &work->paging->pages[page];
    berth_attribute *attributes = list->attributes.items + list->attributes.count;
    berth_draw draw = draws_describe_coarse(
        work->whole->model, work->mesh,
        (coarse_draw){held->resource.slot, given->size, range.error}, attributes);
    list->attributes.count += draw.attribute_count + 1;
    for (uint32_t i = draw.indices ? draw.attribute_count : 0;
         i < draw.attribute_count + (draw.indices != NULL); i++)
        attributes[i].offset += (uint64_t)range.first * attributes[i].stride;
    *(draw.indices ? &draw.index_count : &draw.vertex_count) = range.count;
    draw.bounds = given->bounds;
    if (work->own && work->own->materials)
        draw.material = work->own->materials[work->mesh];
    draw.placements = work->placements;
    if (draw.nodes)
        draw.nodes = list->nodes.items + (work->placements - list->placements.items);
    draw.placement_count = work->placement_count;
    draw.wanted = held->resource.bid.granted != NO_RUNG;
    list->draws.items[list->draws.count++] = draw;
}

static void add_cut(const adding *work, bool nearest) {
    const paging *paging = work->paging;
    for (uint32_t page = 0; page < paging->detail->page_count; page++) {
        cut_range range;
        for (uint32_t patch = 0;
             paging->in_cut[page] &&
             cut_next_range(paging->detail, paging->in_cut, page, &patch, &range);) {
            add_range(work, page, range);
            if (nearest)
                work->list->worst_pixels =
                    MAX(work->list->worst_pixels, range.error * paging->pages[page].scale);
        }
    }
}

// A mesh that differs from the ladder's first only in its material has other placements, which were
// not graded. Nor were those that are edited.
static void add_placements(adding *work, uint32_t grade) {
    const model *model = work->whole->model;
    page_list *list = work->list;
    const edited_mesh *edited =
        work->own && work->own->meshes ? work->own->meshes[work->mesh] : NULL;
    uint32_t first = model->placement_starts[work->mesh];
    uint32_t count = edited ? edited->shown : model->placement_starts[work->mesh + 1] - first;
    work->placements = list->placements.items + list->placements.count;
    work->placement_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t original = edited ? edited->originals[i] : i;
        bool graded =
            work->mesh == work->paging->ladder->mesh && !(edited && edited->strays[original]);
        if ((graded ? work->paging->grades[original] : 0) != grade)
            continue;
        size_t at = list->placements.count++;
        list->placements.items[at] = edited ? edited->placements[i] : model->placements[first + i];
        if (model->placement_nodes)
            list->nodes.items[at] = model->placement_nodes[first + original];
        work->placement_count++;
    }
}

// Placements are drawn in grades.
static void add_mesh(adding *work) {
    for (uint32_t grade = 0; grade < PAGING_GRADES; grade++) {
        add_placements(work, grade);
        if (work->placement_count &&
            choose_cut(work->paging, grade ? ldexpf(work->paging->grade_error, 2 * (int)grade) : 0))
            add_cut(work, !grade);
    }
}

// Makes room for all that the pages can come to, so that nothing moves while it is filled.
static bool reserve(page_list *list, const page_draws *pages, const draw_list *whole) {
    const model *model = whole->model;
    size_t draws = 0, attributes = 0, placements = 0;
    LIST_FOR_EACH (node, &pages->pagings) {
        const paging *paging = CONTAINER_OF(node, struct paging, asset_node);
        size_t patches = patches_to_draw(paging, whole);
        uint32_t count;
        const uint32_t *meshes = ladder_meshes(paging->ladder, &count);
        for (uint32_t i = 0; patches && i < count; i++) {
            size_t placed =
                model->placement_starts[meshes[i] + 1] - model->placement_starts[meshes[i]];
            size_t ranges = patches * MIN(placed, PAGING_GRADES);
            draws += ranges;
            attributes += ranges * (model->asset->meshes.items[meshes[i]].attribute_count + 1);
            placements += placed;
        }
    }
    const berth_host *host = model->asset->host;
    return draws && array_reserve(host, &list->draws, draws + whole->count) &&
           array_reserve(host, &list->attributes, attributes) &&
           array_reserve(host, &list->placements, placements) &&
           (!model->placement_nodes || array_reserve(host, &list->nodes, placements));
}

static void fill(page_list *list, const page_draws *pages, const draw_list *whole,
                 const own_draws *own) {
    list->draws.count = list->attributes.count = list->placements.count = 0;
    list->worst_pixels = 0;
    list->version = pages->version;
    if (!list->in_use)
        return;
    LIST_FOR_EACH (node, &pages->pagings) {
        const paging *paging = CONTAINER_OF(node, struct paging, asset_node);
        uint32_t count;
        const uint32_t *meshes = ladder_meshes(paging->ladder, &count);
        for (uint32_t i = 0; i < count; i++)
            if (whole->meshes[meshes[i]].paged)
                add_mesh(&(adding){list, whole, own, paging, meshes[i]});
    }
    const berth_draw *draws = own ? own->draws : whole->draws;
    for (uint32_t i = 0; i < whole->count; i++)
        if (!whole->meshes[draws[i].mesh].paged)
            list->draws.items[list->draws.count++] = draws[i];
}

void page_draws_refresh(page_draws *pages, draw_list *whole) {
    page_list *list = &pages->list;
    if (list_empty(&pages->pagings) || (list->version && pages->whole_changes == whole->changes))
        return;
    pages->rootless = pages->rootless_in_view = 0;
    list->in_use = reserve(list, pages, whole);
    LIST_FOR_EACH (node, &pages->pagings) {
        const paging *paging = CONTAINER_OF(node, struct paging, asset_node);
        bool paged = list->in_use && patches_to_draw(paging, whole);
        uint32_t count;
        const uint32_t *meshes = ladder_meshes(paging->ladder, &count);
        for (uint32_t i = 0; i < count; i++) {
            draws_set_paged(whole, meshes[i], paged);
            bool rootless = paged && !whole->meshes[meshes[i]].coarse.slot;
            pages->rootless += rootless;
            pages->rootless_in_view += rootless && whole->meshes[meshes[i]].area;
        }
    }
    pages->version++;
    pages->whole_changes = whole->changes;
    fill(list, pages, whole, NULL);
}

void page_draws_refresh_own(const page_draws *pages, const draw_list *whole, own_draws *own) {
    if (own->pages.version == pages->version)
        return;
    own->pages.in_use = pages->list.in_use && reserve(&own->pages, pages, whole);
    fill(&own->pages, pages, whole, own);
}
