#include "detail/table.h"

#include "asset/layout.h"
#include "base/arith.h"

enum {
    RUNG_BYTES = 8,
    PAGE_BYTES = 36,
    PATCH_BYTES = 24,
};

uint64_t detail_patch_bytes(const asset *asset, const asset_mesh *mesh, const detail_patch *patch) {
    return detail_arrays(asset, mesh, (detail_size){patch->vertices, patch->indices}, NULL);
}

static void pass_counts(wire *wire, detail *detail) {
    wire_count(wire, &detail->rung_count, RUNG_BYTES);
    wire_count(wire, &detail->page_count, PAGE_BYTES);
    wire_count(wire, &detail->patch_count, PATCH_BYTES);
    wire_u32(wire, &detail->first_top_page);
    WIRE_FLOATS(wire, detail->uv_span);
}

// Sizes, and which page a patch is in, follow from the rest.
static void pass_lists(wire *wire, const detail *detail, const uint64_t *offsets) {
    for (detail_rung *rung = (detail_rung *)detail->rungs;
         rung < detail->rungs + detail->rung_count; rung++) {
        WIRE_FLOATS(wire, rung->error);
        WIRE_FLOATS(wire, rung->convex_error);
    }
    for (detail_page *page = (detail_page *)detail->pages;
         page < detail->pages + detail->page_count; page++) {
        wire_u32(wire, &page->patch_count);
        WIRE_FLOATS(wire, page->bounds);
        WIRE_FLOATS(wire, page->own_error);
        wire_unbounded(wire, &page->error);
    }
    for (uint32_t i = 0; i < detail->patch_count; i++) {
        detail_patch *patch = (detail_patch *)&detail->patches[i];
        wire_u64(wire, offsets ? (uint64_t *)&offsets[i] : &patch->offset);
        wire_u16(wire, &patch->vertices);
        wire_u16(wire, &patch->indices);
        wire_index_or_none(wire, &patch->finer, detail->page_count);
        WIRE_FLOATS(wire, patch->error);
        wire_unbounded(wire, &patch->until);
    }
}

void detail_write_table(wire *wire, const detail *detail, const uint64_t *offsets) {
    struct detail copy = *detail;
    pass_counts(wire, &copy);
    pass_lists(wire, &copy, offsets);
}

typedef struct checker {
    wire *wire;
    const asset *asset;
    const asset_mesh *mesh;
    detail *detail;
    detail_rung *rungs;
    detail_page *pages;
    detail_patch *patches;
} checker;

static void check_patches(const checker *self, uint64_t patch_bytes) {
    bool points = self->mesh->topology == BERTH_TOPOLOGY_POINTS;
    uint64_t vertex_bytes = detail_arrays(self->asset, self->mesh, (detail_size){1}, NULL);
    for (uint32_t i = 0; i < self->detail->patch_count; i++) {
        detail_patch *patch = &self->patches[i];
        uint64_t bytes = patch->vertices * vertex_bytes + patch->indices * sizeof(uint16_t);
        patch->page = ASSET_NONE;
        wire_expect(self->wire, (points ? !patch->indices : patch->indices % 3 == 0) &&
                                    (points || !patch->indices == !patch->vertices) &&
                                    range_within(patch->offset, bytes, patch_bytes));
    }
}

static void fill_pages(const checker *self) {
    const detail *detail = self->detail;
    uint32_t next = 0;
    for (uint32_t number = 0; number < detail->page_count; number++) {
        detail_page *page = &self->pages[number];
        if (!wire_expect(self->wire, page->patch_count && range_within(next, page->patch_count,
                                                                       detail->patch_count)))
            return;
        page->first_patch = next;
        for (; next < page->first_patch + page->patch_count && !self->wire->failure; next++) {
            detail_patch *patch = &self->patches[next];
            patch->page = number;
            page->size.vertices += patch->vertices;
            page->size.indices += patch->indices;
            wire_expect(self->wire, (patch->finer == ASSET_NONE || patch->finer < number) &&
                                        page->size.vertices <= MOST_SHORT_VERTICES &&
                                        page->size.indices <= UINT32_MAX / 2);
        }
        wire_expect(self->wire, page->size.vertices && page->own_error >= 0 && page->error >= 0);
    }
    wire_expect(self->wire, !detail->page_count || detail->first_top_page < detail->page_count);
}

static void fill_rungs(const checker *self) {
    detail *detail = self->detail;
    uint64_t own_bytes = asset_mesh_bytes(self->asset, self->mesh);
    for (uint32_t r = 0; r < detail->rung_count; r++) {
        detail_rung *rung = &self->rungs[r];
        uint64_t vertices = 0, indices = 0;
        for (const detail_patch *patch = self->patches; patch < self->patches + detail->patch_count;
             patch++) {
            vertices += detail_patch_in_rung(patch, rung->error) ? patch->vertices : 0;
            indices += detail_patch_in_rung(patch, rung->error) ? patch->indices : 0;
        }
        rung->size = (detail_size){(uint32_t)vertices, (uint32_t)indices};
        rung->bytes = detail_arrays(self->asset, self->mesh, rung->size, NULL);
        wire_expect(self->wire,
                    vertices && MAX(vertices, indices) <= UINT32_MAX && rung->bytes < own_bytes &&
                        rung->error > 0 &&
                        (!r || (rung->bytes > rung[-1].bytes && rung->error <= rung[-1].error)));
        if (self->asset->options.target.index16_only && indices && vertices > MOST_SHORT_VERTICES)
            detail->rung_count = r;
    }
}

detail *detail_read_table(wire *wire, const asset *asset, const asset_mesh *mesh,
                          uint64_t patch_bytes, berth_error *error) {
    detail counted = {.host = asset->host};
    pass_counts(wire, &counted);
    wire_expect(wire, counted.rung_count <= DETAIL_MOST_RUNGS);
    detail *made = mem_zalloc(asset->host,
                              sizeof counted + (uint64_t)counted.rung_count * sizeof(detail_rung) +
                                  (uint64_t)counted.patch_count * sizeof(detail_patch) +
                                  (uint64_t)counted.page_count * sizeof(detail_page));
    if (!made)
        return (void)fail_memory(error), NULL;
    *made = counted;
    checker self = {wire, asset, mesh, made, (detail_rung *)(made + 1)};
    made->rungs = self.rungs;
    made->patches = self.patches = (detail_patch *)(self.rungs + made->rung_count);
    made->pages = self.pages = (detail_page *)(self.patches + made->patch_count);
    pass_lists(wire, made, NULL);
    check_patches(&self, patch_bytes);
    fill_pages(&self);
    if (!wire->failure)
        fill_rungs(&self);
    if (wire_check(wire, "the table of a mesh's detail", error))
        return made;
    detail_free(made);
    return NULL;
}

bool detail_is_cooked(const asset *asset, uint32_t mesh) {
    const uint64_t *starts = asset->details.starts;
    return starts && starts[mesh + 1] > starts[mesh];
}

detail *detail_read_cooked(const asset *asset, uint32_t mesh, berth_error *error) {
    const asset_details *details = &asset->details;
    const uint64_t *start = &details->starts[mesh];
    reader *reader = reader_open(details->tables, error);
    wire wire = {0};
    detail *made = NULL;
    if (reader &&
        wire_load(&wire, reader, start[0], start[1] - start[0], &(arena){asset->host}, error))
        made = detail_read_table(&wire, asset, &asset->meshes.items[mesh],
                                 source_size(details->patches), error);
    wire_free(&wire);
    reader_close(reader);
    if (made)
        made->cooked = details->patches;
    else
        error_name(error, source_name(asset->source));
    return made;
}
