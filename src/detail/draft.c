#include "detail/draft.h"

#include "asset/layout.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

// How the size of the whole mesh changes at an error.
typedef struct change {
    float error;
    int32_t vertices, indices;
} change;

void draft_carve(detail_draft *self, carver *carver, uint32_t most_patches, uint32_t most_pages) {
    *self = (detail_draft){.most_patches = most_patches, .most_pages = most_pages};
    CARVE(carver, self->patches, most_patches);
    CARVE(carver, self->pages, most_pages);
}

static uint64_t detail_bytes(uint64_t patches, uint64_t pages, uint64_t rungs) {
    return sizeof(detail) + rungs * sizeof(detail_rung) + patches * sizeof(detail_patch) +
           pages * sizeof(detail_page);
}

uint64_t draft_publishing_bytes(const detail_draft *self) {
    // The changes are gone before the detail comes, but qsort may copy them.
    uint64_t changes = 2 * (uint64_t)self->most_patches * sizeof(change);
    return MAX(2 * changes, detail_bytes(self->most_patches, self->most_pages, DETAIL_MOST_RUNGS)) +
           2 * MEM_OVERHEAD;
}

static int compare_changes(const void *left, const void *right) {
    float a = ((const change *)left)->error, b = ((const change *)right)->error;
    return (a < b) - (a > b);
}

// Walks from the root towards the file's own mesh, and keeps a rung at each clear step in size.
static uint32_t choose_rungs(const change *changes, size_t count, const asset *asset,
                             const asset_mesh *mesh, detail_rung *rungs) {
    uint64_t own_bytes = asset_mesh_bytes(asset, mesh), limit = own_bytes - own_bytes / 8;
    int64_t vertices = 0, indices = 0;
    uint32_t rung_count = 0;
    for (size_t i = 0; i + 1 < count; i++) {
        vertices += changes[i].vertices;
        indices += changes[i].indices;
        if (changes[i + 1].error == changes[i].error || vertices > UINT32_MAX ||
            indices > UINT32_MAX)
            continue;
        detail_size size = {(uint32_t)vertices, (uint32_t)indices};
        detail_rung rung = {detail_arrays(asset, mesh, size, NULL), size,
                            MAX(changes[i + 1].error, LEAST_ERROR)};
        if (rung.bytes > limit ||
            (asset->options.target.index16_only && indices && vertices > MOST_SHORT_VERTICES))
            continue;
        while (rung_count && rungs[rung_count - 1].bytes >= rung.bytes)
            rung_count--;
        // The steps are wider where otherwise the rungs would run out.
        uint64_t last = rung_count ? rungs[rung_count - 1].bytes : 0;
        bool scarce = last && limit / last >> (DETAIL_MOST_RUNGS - rung_count) / 2;
        if (rung_count < DETAIL_MOST_RUNGS &&
            rung.bytes >= last + (scarce ? last * 3 / 4 : last * 2 / 5))
            rungs[rung_count++] = rung;
    }
    return rung_count;
}

// Lowers each rung's error to the convex hull of all of them and the file's own mesh.
static void make_convex(detail_rung *rungs, uint32_t count, uint64_t own_bytes) {
    for (uint32_t from = 0; from < count; from++) {
        detail_rung *rung = &rungs[from];
        rung->convex_error = from ? rung->convex_error : rung->error;
        double steepest = rung->convex_error / (double)(own_bytes - rung->bytes);
        for (uint32_t to = from + 1; to < count; to++)
            steepest = MAX(steepest, (rung->convex_error - rungs[to].error) /
                                         (double)(rungs[to].bytes - rung->bytes));
        if (from + 1 < count)
            rung[1].convex_error =
                (float)(rung->convex_error - steepest * (double)(rung[1].bytes - rung->bytes));
    }
}

static void end_patches_with_pages(detail_draft *self) {
    for (uint32_t i = 0; i < self->patch_count; i++)
        if (self->patches[i].page != ASSET_NONE)
            self->patches[i].until = self->pages[self->patches[i].page].error;
}

static bool find_rungs(const detail_draft *self, const asset *asset, const asset_mesh *mesh,
                       detail_rung *rungs, uint32_t *rung_count) {
    size_t count = 2 * (size_t)self->patch_count;
    change *changes = mem_alloc(asset->host, count * sizeof *changes);
    if (!changes)
        return false;
    for (size_t i = 0; i < self->patch_count; i++) {
        const detail_patch *patch = &self->patches[i];
        changes[2 * i] = (change){patch->until, patch->vertices, patch->indices};
        changes[2 * i + 1] = (change){patch->error, -patch->vertices, -patch->indices};
    }
    qsort(changes, count, sizeof *changes, compare_changes);
    *rung_count = choose_rungs(changes, count, asset, mesh, rungs);
    make_convex(rungs, *rung_count, asset_mesh_bytes(asset, mesh));
    mem_free(asset->host, changes);
    return true;
}

// Each page's patches come together, and those of no page last.
static void order_patches(const detail_draft *self, detail_page *pages, detail_patch *patches) {
    uint32_t next = 0;
    for (uint32_t page = 0; page < self->page_count; page++) {
        pages[page] = self->pages[page];
        pages[page].first_patch = next;
        pages[page].patch_count = 0;
        next += self->pages[page].patch_count;
    }
    for (const detail_patch *patch = self->patches; patch < self->patches + self->patch_count;
         patch++) {
        if (patch->page == ASSET_NONE)
            patches[next++] = *patch;
        else
            patches[pages[patch->page].first_patch + pages[patch->page].patch_count++] = *patch;
    }
}

detail *draft_publish(detail_draft *self, const asset *asset, const asset_mesh *mesh,
                      berth_error *error) {
    detail_rung found[DETAIL_MOST_RUNGS];
    uint32_t rung_count;
    detail *made = NULL;
    end_patches_with_pages(self);
    if (find_rungs(self, asset, mesh, found, &rung_count))
        made = mem_alloc(self->record.store->host,
                         detail_bytes(self->patch_count, self->page_count, rung_count));
    if (!made)
        return (void)fail_memory(error), NULL;
    detail_rung *rungs = memcpy(made + 1, found, rung_count * sizeof *found);
    detail_patch *patches = (detail_patch *)(rungs + rung_count);
    detail_page *pages = (detail_page *)(patches + self->patch_count);
    order_patches(self, pages, patches);
    *made = (detail){self->record,
                     rungs,
                     pages,
                     patches,
                     rung_count,
                     self->page_count,
                     self->patch_count,
                     .host = self->record.store->host};
    self->record = (store_record){self->record.store};
    self->patch_count = self->page_count = 0;
    return made;
}
