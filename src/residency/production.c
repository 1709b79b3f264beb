#include "residency/production.h"

#include "residency/assembly.h"

// Small enough to stay in a core's cache, large enough to make few commands.
#define BAND_BYTES (512 * BERTH_KIB)

// Every worker can fill one band while another of its own is being uploaded.
size_t band_bytes(const berth_desc *desc, size_t least, uint64_t unmade_bytes) {
    uint64_t share = desc->gpu.staging_bytes / (2 * MAX(desc->threads, 1));
    uint64_t usual = MAX(MIN(MIN(BAND_BYTES, share), desc->upload_per_frame), STAGING_GRANULE);
    return (size_t)MAX(least, MIN(usual, unmade_bytes));
}

static size_t next_band_bytes(const production *self) {
    return band_bytes(self->desc, self->least_band, self->unmade_bytes);
}

static bool open_producer(production *self) {
    const berth_host *host = &self->desc->host;
    const berth_gpu *gpu = &self->desc->gpu;
    self->band = mem_zalloc(host, sizeof *self->band);
    if (!self->band)
        return fail_memory(&self->error);
    self->producer = self->resource->desc.recipe->open(
        self->resource, self->rung, &self->made.bytes, &self->job.cancelled, &self->error);
    if (!self->producer || !gpu->whole_uploads || !self->made.bytes)
        return self->producer != NULL;

    self->own_band = mem_alloc(host, next_band_bytes(self));
    self->whole_block = mem_alloc(host, assembly_bytes(&self->made, gpu));
    if (self->own_band && self->whole_block)
        self->whole = assembly_begin(host, &self->made, gpu, self->whole_block);
    return self->whole || fail_memory(&self->error);
}

static void begin_band(production *self) {
    const berth_gpu *gpu = &self->desc->gpu;
    band *band = self->band;
    band->used = band->region_count = 0;
    band->bytes = self->whole ? self->own_band : self->job.staging;
    band->capacity = self->whole ? next_band_bytes(self) : self->job.staging_bytes;
    band->row_alignment = gpu->row_alignment;
    band->offset_alignment = self->whole ? 16 : MAX(gpu->offset_alignment, 16);
}

static bool hand_over_band(production *self) {
    const band *band = self->band;
    parcel *parcel =
        mem_alloc(&self->desc->host, sizeof *parcel + band->region_count * sizeof(berth_region));
    if (!parcel)
        return fail_memory(&self->error);
    *parcel =
        (struct parcel){.job = &self->job, .staging = band->bytes, .staging_bytes = band->used};
    for (; parcel->region_count < band->region_count; parcel->region_count++)
        parcel->regions[parcel->region_count] = band->regions[parcel->region_count];
    self->job.filled = parcel;

    // A producer that exceeds its estimate gets full bands again.
    self->unmade_bytes = OR_DEFAULT(sat_sub(self->unmade_bytes, band->used), UINT64_MAX);
    self->job.next_staging_bytes = next_band_bytes(self);
    return true;
}

static step_result produce(production *self) {
    if (!self->producer && !open_producer(self))
        return STEP_FAILED;
    if (!self->made.bytes)
        return STEP_DONE;
    if (!self->band->bytes)
        begin_band(self);
    step_result result = self->producer->step(self->producer, self->band, &self->error);
    if (result == STEP_PAUSED || result == STEP_FAILED)
        return result;

    if (self->whole)
        assembly_add(self->whole, &self->made, self->band);
    else if (self->band->region_count && !hand_over_band(self))
        return STEP_FAILED;
    self->band->bytes = NULL;
    if (self->whole && result == STEP_DONE) {
        self->whole->job = &self->job;
        self->job.filled = self->whole;
        self->whole = NULL;
    }
    return result;
}

static bool step_production(job *job, bool cancelled) {
    production *self = CONTAINER_OF(job, production, job);
    step_result result = cancelled ? STEP_DONE : produce(self);
    if (result == STEP_DONE || (result == STEP_FAILED && is_cancelled(&job->cancelled)))
        self->error.code = BERTH_OK;
    else if (result != STEP_FAILED)
        return false;
    if (self->producer) {
        self->block_error = self->producer->block_error;
        self->flaw = self->producer->flaw;
        self->producer->destroy(self->producer);
    }
    mem_free(&self->desc->host, self->band);
    mem_free(&self->desc->host, self->own_band);
    mem_free(&self->desc->host, self->whole);
    return true;
}

// The error's text is most of its size, and needs no clearing.
void production_init(production *self, const berth_desc *desc, resource *resource, uint32_t rung,
                     const estimate *estimate, void (*finish)(job *job)) {
    self->job = (job){.step = step_production, .finish = finish};
    self->desc = desc;
    self->resource = resource;
    self->rung = rung;
    self->made = estimate->desc;
    self->least_band = estimate->bands.least;
    self->unmade_bytes = estimate->bands.whole;
    self->producer = NULL;
    self->block_error = 0;
    self->flaw = NULL;
    self->own_band = self->whole_block = NULL;
    self->band = NULL;
    self->whole = NULL;
    self->error.code = BERTH_OK;
    if (!desc->gpu.whole_uploads)
        self->job.next_staging_bytes = next_band_bytes(self);
}
