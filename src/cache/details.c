// An entry is the 64-bit size of a detail's table, that table, and then its patches.
#include "base/arith.h"
#include "cache/models.h"
#include "detail/table.h"

enum {
    TABLE_AT = SEALED_ALIGNMENT
};

static fingerprint make_key(const fingerprint *model, uint32_t mesh) {
    fingerprint key = *model;
    fingerprint_add_number(&key, mesh);
    return key;
}

// ---- Reading

struct detail_fetch {
    cache *cache;
    source *entry;
    reader *reader;
    uint64_t patches_at;
    detail *detail;
    uint8_t *chunk;
};

void detail_fetch_close(detail_fetch *self) {
    if (!self)
        return;
    detail_free(self->detail);
    reader_close(self->reader);
    source_release(self->entry);
    mem_free(self->cache->host, self->chunk);
    mem_free(self->cache->host, self);
}

static bool read_table(detail_fetch *self, const asset *asset, uint32_t mesh) {
    uint64_t total = source_size(self->entry);
    uint8_t size[sizeof(uint64_t)];
    wire wire = {0};
    if (reader_read(self->reader, 0, size, sizeof size, NULL) &&
        range_within(TABLE_AT, load_le64(size), total) &&
        wire_load(&wire, self->reader, TABLE_AT, load_le64(size), &(arena){asset->host}, NULL)) {
        self->patches_at = MIN(align_up(TABLE_AT + wire.bytes.count, SEALED_ALIGNMENT), total);
        self->detail = detail_read_table(&wire, asset, &asset->meshes.items[mesh],
                                         total - self->patches_at, NULL);
    }
    wire_free(&wire);
    return self->detail != NULL;
}

detail_fetch *detail_fetch_open(model_tie *model, uint32_t mesh, derived_store *store) {
    detail_fetch *self;
    if (!model || !model->identified || !mem_table(model->cache->host, self, 1))
        return NULL;
    fingerprint key = make_key(&model->identity, mesh);
    self->cache = model->cache;
    if ((self->entry = cache_find(self->cache, &key, "")) &&
        (self->reader = reader_open(self->entry, NULL)) && read_table(self, model->asset, mesh) &&
        (self->chunk =
             mem_alloc(self->cache->host, MIN(source_size(self->entry), SEALING_CHUNK_BYTES)))) {
        self->detail->record.store = store;
        return self;
    }
    detail_fetch_close(self);
    return NULL;
}

step_result detail_fetch_step(detail_fetch *self, detail **fetched) {
    store_record *record = &self->detail->record;
    uint64_t at = self->patches_at + record->size, left = source_size(self->entry) - at;
    size_t size = (size_t)MIN(left, SEALING_CHUNK_BYTES);
    if (!reader_read(self->reader, at, self->chunk, size, NULL) ||
        !store_append(record, self->chunk, size, NULL))
        return STEP_FAILED;
    if (size < left)
        return STEP_PAUSED;
    self->cache->hits++;
    *fetched = self->detail;
    self->detail = NULL;
    return STEP_DONE;
}

// ---- Writing

typedef struct detail_deposit {
    model_deposit base;
    uint32_t mesh;
    const detail *detail;
    uint8_t size[sizeof(uint64_t)];
    wire table;
} detail_deposit;

static step_result make_entry(deposit *base, berth_error *error) {
    detail_deposit *self = (detail_deposit *)base;
    step_result result = model_deposit_check(&self->base, error);
    if (result != STEP_DONE)
        return result;
    base->key = make_key(&self->base.model->identity, self->mesh);
    self->table.host = base->cache->host;
    detail_write_table(&self->table, self->detail, NULL);
    store_le64(self->size, self->table.bytes.count);
    spans_add(&base->payload, (span){.bytes = self->size, .size = sizeof self->size});
    spans_add(&base->payload,
              (span){.bytes = self->table.bytes.items, .size = self->table.bytes.count});
    spans_add(&base->payload, (span){&self->detail->record, .size = self->detail->record.size});
    return wire_check(&self->table, "", error) ? STEP_DONE : STEP_FAILED;
}

static void close_entry(deposit *base) {
    inputs_check_close(&((detail_deposit *)base)->base.check);
    wire_free(&((detail_deposit *)base)->table);
}

bool cache_deposit_detail(model_tie *model, uint32_t mesh, const detail *detail,
                          void (*let_go)(void *owner), void *owner) {
    static const deposit_kind kind = {make_entry, close_entry};
    detail_deposit *self;
    if (!model || !mem_table(model->cache->host, self, 1))
        return false;
    self->base = (model_deposit){{&kind, model->cache, make_key(&model->key, mesh),
                                  CACHE_READING_BYTES, .let_go = let_go, .owner = owner},
                                 model};
    self->mesh = mesh;
    self->detail = detail;
    return cache_queue(&self->base.base);
}
