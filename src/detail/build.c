// A small mesh is read into one cell, which descends to a root. A large one is copied to the store
// and sorted into leaves, which also gives its stand-in; then levels of pages are built until one
// cell holds it all, and that descends.
#include "detail/build.h"

#include "detail/intake.h"
#include "detail/levels.h"

// Enough to halve a cell down to a root.
#define MOST_DESCENT_PATCHES 16

typedef enum build_stage {
    STAGE_READING,
    STAGE_SAMPLING,
    STAGE_FIRST_WALLS,
    STAGE_SORTING,
    STAGE_STAND_IN,
    STAGE_NEXT_WALLS,
    STAGE_LOADING_PAGE,
    STAGE_REDUCING_PAGE,
    STAGE_TOP_PAGES,
    STAGE_DESCENDING,
    STAGE_DONE,
} build_stage;

struct detail_build {
    const asset *asset;
    const asset_mesh *mesh;
    vertex_format format;
    bool large;
    build_stage stage;
    intake intake;
    workbench bench;
    levels levels;
    detail *made;
};

// Draco may decode to a little more than it declares.
static uint32_t with_spare(const asset_mesh *mesh, uint32_t count, uint32_t most) {
    return (uint32_t)MIN(mesh->decoded_whole ? (uint64_t)count + count / 2 + 64 : count, most);
}

static void carve_build(detail_build *self, carver *carver, const asset *asset,
                        const asset_mesh *mesh) {
    *self = (detail_build){asset, mesh, .large = detail_is_large(asset, mesh)};
    carve_bytes(carver, sizeof *self);
    vertex_format_of(asset, mesh, &self->format);
    uint32_t vertices = intake_vertex_count(asset, mesh);
    uint32_t primitives = intake_primitive_count(asset, mesh);
    workbench *bench = &self->bench;
    intake_carve(&self->intake, carver, asset, mesh, &self->format);
    if (self->large) {
        cell_carve(&bench->cell, carver, &self->format, CELL_MOST_PRIMITIVES * self->format.corners,
                   CELL_MOST_PRIMITIVES);
        draft_carve(&bench->draft, carver, levels_most_patches(primitives),
                    levels_most_pages(primitives));
        levels_carve(&self->levels, carver, bench, vertices, primitives);
    } else {
        cell_carve(&bench->cell, carver, &self->format,
                   with_spare(mesh, vertices, CELL_MOST_VERTICES),
                   with_spare(mesh, primitives, CELL_MOST_PRIMITIVES));
        draft_carve(&bench->draft, carver, MOST_DESCENT_PATCHES, 0);
    }
    reduce_carve(&bench->reducer, carver, &bench->cell);
    patch_carve(&bench->packer, carver, &bench->cell);
}

uint64_t detail_build_scratch_bytes(const asset *asset, const asset_mesh *mesh) {
    detail_build plan;
    carver measure = {0};
    carve_build(&plan, &measure, asset, mesh);
    // The importer is done with before anything is reduced, and that before anything is published.
    uint64_t passing =
        MAX(collapse_library_bytes(&plan.bench.cell), draft_publishing_bytes(&plan.bench.draft));
    uint64_t stored = (plan.format.bytes + 12 + sizeof(sorter_link)) * 3 *
                      (uint64_t)intake_primitive_count(asset, mesh);
    uint64_t records = store_record_memory(stored) +
                       (plan.large ? VERTEX_MOST_ARRAYS * store_record_memory(0) : 0);
    return sat_add(measure.used + MEM_OVERHEAD + records,
                   MAX(passing, intake_importer_bytes(&plan.intake)));
}

detail_build *detail_build_open(const asset *asset, const asset_mesh *mesh, derived_store *store) {
    detail_build plan;
    carver carver = {0};
    carve_build(&plan, &carver, asset, mesh);
    detail_build *self = mem_alloc(asset->host, carver.used);
    if (!self)
        return NULL;
    carver = (struct carver){(uint8_t *)self};
    carve_build(self, &carver, asset, mesh);
    self->bench.draft.record.store = store;
    if (self->large) {
        spill_start(&self->levels.spill, store);
        sorter_start(&self->levels.sorter, store);
    }
    return self;
}

void detail_build_watch(detail_build *self, const cancel_flag *cancel) {
    self->intake.decoded.cancel = cancel;
}

void detail_build_close(detail_build *self) {
    if (!self)
        return;
    intake_close(&self->intake);
    spill_drop(&self->levels.spill);
    sorter_drop(&self->levels.sorter);
    store_drop(&self->bench.draft.record);
    mem_free(self->asset->host, self);
}

static bool fill_cell(cell *cell, const batch *batch, berth_error *error) {
    bool elements = batch->kind == BATCH_ELEMENTS;
    if (!range_within(batch->first, batch->count,
                      elements ? cell->most_vertices : cell->most_primitives))
        return fail(error, BERTH_ERROR_CORRUPT, "it is far larger than its file declares");
    if (elements) {
        cell_set_elements(cell, batch->array, batch->first, batch->count, batch->data);
        cell->vertex_count = batch->first + batch->count;
    } else {
        size_t corners = cell->format->corners;
        memcpy(cell->corners + batch->first * corners, batch->data,
               batch->count * corners * sizeof *cell->corners);
        cell->count = batch->first + batch->count;
    }
    return true;
}

static bool read_small(detail_build *self, berth_error *error) {
    for (batch batch; intake_next(&self->intake, &batch, error);) {
        if (batch.kind == BATCH_END) {
            cell_weld(&self->bench.cell);
            self->stage = STAGE_DESCENDING;
            return workbench_start_descent(&self->bench, 0, 0, false, error);
        }
        if (!fill_cell(&self->bench.cell, &batch, error))
            return false;
    }
    return false;
}

static bool read_large(detail_build *self, berth_error *error) {
    batch batch;
    if (!intake_next(&self->intake, &batch, error))
        return false;
    if (batch.kind == BATCH_ELEMENTS)
        return store_append(&self->levels.spill.arrays[batch.array], batch.data,
                            (size_t)batch.count * self->format.arrays[batch.array].bytes, error);
    if (batch.kind == BATCH_PRIMITIVES)
        return sorter_add(&self->levels.sorter, batch.data, batch.count, error);
    self->stage = STAGE_SAMPLING;
    return true;
}

static bool descend_from_stand_in(detail_build *self, build_stage stage, berth_error *error) {
    levels *levels = &self->levels;
    float its_error;
    if (!stand_in_load(&levels->stand_in, &levels->spill, &self->bench.cell, &its_error, error))
        return false;
    cell_weld(&self->bench.cell);
    self->stage = stage;
    return workbench_start_descent(&self->bench, its_error, levels->first_page, true, error);
}

static bool publish(detail_build *self, berth_error *error) {
    self->made = draft_publish(&self->bench.draft, self->asset, self->mesh, error);
    if (!self->made)
        return false;
    self->made->first_top_page = self->levels.first_page;
    elements_uv_span(&self->intake.uvs, self->made->uv_span);
    return true;
}

static void start_level(detail_build *self) {
    self->stage = levels_plan_next(&self->levels) ? STAGE_NEXT_WALLS : STAGE_TOP_PAGES;
}

static bool load_page(detail_build *self, berth_error *error) {
    bool found;
    if (!levels_load_page(&self->levels, &found, error))
        return false;
    if (!found) {
        levels_advance(&self->levels);
        start_level(self);
    } else if (self->bench.cell.count) {
        self->stage = STAGE_REDUCING_PAGE;
    }
    return true;
}

// The last level is one page, unless the levels stalled. The stand-in then takes over from it.
static bool load_top_page(detail_build *self, berth_error *error) {
    levels *levels = &self->levels;
    bool found;
    if (!levels_load_page(levels, &found, error))
        return false;
    if (!found)
        return descend_from_stand_in(self, STAGE_DESCENDING, error);
    if (levels->now->walls.leaf_count > 1 || levels->crowded || !self->bench.cell.count)
        return true;
    self->stage = STAGE_DESCENDING;
    float own_error = self->bench.draft.pages[levels->first_page].own_error;
    return workbench_start_descent(&self->bench, own_error, levels->first_page, false, error);
}

static bool advance(detail_build *self, berth_error *error) {
    levels *levels = &self->levels;
    bool done = false;
    switch (self->stage) {
    case STAGE_READING:
        return self->large ? read_large(self, error) : read_small(self, error);
    case STAGE_SAMPLING:
        if (!sorter_fetch_samples(&levels->sorter, &levels->spill, &done, error))
            return false;
        if (done) {
            levels_start(levels);
            self->stage = STAGE_FIRST_WALLS;
        }
        return true;
    case STAGE_FIRST_WALLS:
        self->stage = walls_raise(&levels->now->walls) ? STAGE_SORTING : self->stage;
        return true;
    case STAGE_SORTING:
        return sorter_sort(&levels->sorter, &levels->spill, &levels->now->walls, &levels->stand_in,
                           &done, error) &&
               (!done || descend_from_stand_in(self, STAGE_STAND_IN, error));
    case STAGE_STAND_IN:
        if (!workbench_descend(&self->bench, &done, error))
            return false;
        if (done)
            start_level(self);
        return !done || publish(self, error);
    case STAGE_NEXT_WALLS:
        self->stage = walls_raise(&levels->next->walls) ? STAGE_LOADING_PAGE : self->stage;
        return true;
    case STAGE_LOADING_PAGE:
        return load_page(self, error);
    case STAGE_REDUCING_PAGE:
        self->stage = STAGE_LOADING_PAGE;
        return levels_reduce_page(levels, error);
    case STAGE_TOP_PAGES:
        return load_top_page(self, error);
    case STAGE_DESCENDING:
        if (!workbench_descend(&self->bench, &done, error))
            return false;
        self->stage = done ? STAGE_DONE : self->stage;
        return !done || publish(self, error);
    case STAGE_DONE:
        break;
    }
    return fail(error, BERTH_ERROR_ARGUMENT, "it has been built already");
}

build_result detail_build_step(detail_build *self, detail **made, berth_error *error) {
    berth_error cause;
    self->made = NULL;
    if (!advance(self, &cause)) {
        error_set(error, cause.code, "cannot make less detail of mesh '%s': %s", self->mesh->name,
                  cause.message);
        error_name(error, source_name(self->asset->source));
        return BUILD_FAILED;
    }
    *made = self->made;
    return self->stage == STAGE_DONE ? BUILD_DONE : self->made ? BUILD_STAND_IN : BUILD_PAUSED;
}
