// An entry is the 64-bit size of its list of inputs, that list, and then any serialized asset.
#include "cache/models.h"

#include "base/arith.h"
#include "cook/edition.h"
#include "derived/revision.h"
#include "import/cooked/cooked.h"
#include "import/import.h"
#include "import/spooled.h"
#include "source/digest.h"
#include "source/spool.h"

#include <string.h>

enum {
    SAMPLE_BYTES = 4096,
    LEAST_DEAR_INDEX_BYTES = 64 << 10,
    LIST_AT = SEALED_ALIGNMENT,
};

// More would take longer to copy and check than a scene should take to open.
#define MOST_GEOMETRY_BYTES (256 * BERTH_MIB)

// A sample of the file only finds the entry. Its inputs say whether it is this file's.
static bool make_key(source *file, const asset_options *options, fingerprint *key) {
    uint64_t sample;
    if (!source_digest(file, SAMPLE_BYTES, &sample, NULL))
        return false;
    const berth_target *target = &options->target;
    const berth_limits *limits = &source_host(file)->limits;
    const uint64_t settings[] = {sample,
                                 options->nodes,
                                 options->premultiply,
                                 target->families,
                                 target->max_texture_side,
                                 target->index16_only,
                                 target->partial_blocks,
                                 target->transcoder.transcode != NULL,
                                 limits->nesting,
                                 limits->composition_depth,
                                 limits->decompression_ratio};
    *key = revision_fingerprint();
    fingerprint_add(key, settings, sizeof settings);
    fingerprint_add_text(key, source_name(file));
    for (size_t i = 0; i < options->variant_count; i++) {
        fingerprint_add_text(key, options->variants[i].prim);
        fingerprint_add_text(key, options->variants[i].set);
        fingerprint_add_text(key, options->variants[i].name);
    }
    return true;
}

static void identify(model_tie *self) {
    fingerprint inputs = inputs_identity(&self->inputs);
    self->identity = self->key;
    fingerprint_add(&self->identity, &inputs, sizeof inputs);
    self->identified = true;
}

void model_tie_close(model_tie *self) {
    if (!self)
        return;
    array_free(self->cache->host, &self->inputs);
    mem_free(self->cache->host, self->path);
    mem_free(self->cache->host, self);
}

// ---- Reading

// An entry on its way to an asset, as whose importer it stands.
typedef struct opening {
    importer importer;
    source *entry;
    uint64_t asset_at; // in the entry
    model_inputs inputs;
    arena references;
} opening;

static bool read_inputs(opening *self) {
    reader *reader = reader_open(self->entry, NULL);
    uint8_t size[sizeof(uint64_t)];
    wire wire = {0};
    bool read = reader && reader_read(reader, 0, size, sizeof size, NULL) &&
                range_within(LIST_AT, load_le64(size), source_size(self->entry)) &&
                wire_load(&wire, reader, LIST_AT, load_le64(size), &self->references, NULL);
    if (read)
        inputs_pass(&wire, &self->inputs);
    read = read && wire_check(&wire, "", NULL);
    self->asset_at = align_up(LIST_AT + wire.bytes.count, SEALED_ALIGNMENT);
    wire_free(&wire);
    reader_close(reader);
    return read;
}

// So all of it is checked now, and a scene holds no descriptor and outlasts the entry.
static source *copy_asset(const opening *self, source *file, berth_error *error) {
    spool spool = {source_host(file)};
    uint8_t *chunk = mem_alloc(spool.host, SEALING_CHUNK_BYTES);
    reader *reader = chunk ? reader_open(self->entry, error) : NULL;
    bool copied = reader != NULL;
    for (uint64_t at = self->asset_at, size; copied && at < source_size(self->entry); at += size) {
        size = MIN(source_size(self->entry) - at, SEALING_CHUNK_BYTES);
        copied = reader_read(reader, at, chunk, (size_t)size, error) &&
                 spool_append(&spool, chunk, (size_t)size, error);
    }
    source *copy = copied ? spool_finish(&spool, file, error) : NULL;
    spool_close(&spool);
    reader_close(reader);
    mem_free(spool.host, chunk);
    return copy;
}

static bool index_entry(asset *asset, berth_error *error) {
    opening *self = (opening *)asset->importer;
    asset->importer = asset->options.importer = &cooked_importer;
    if (!inputs_replay(asset, &self->inputs))
        return fail(error, BERTH_ERROR_NOT_FOUND, "it has changed");
    source **found = arena_alloc(&self->references, self->inputs.count * sizeof(source *));
    for (size_t i = 0; found && i < self->inputs.count; i++)
        found[i] = self->inputs.items[i].source;
    source *payload = found ? copy_asset(self, asset->source, error) : NULL;
    bool indexed = payload && cooked_index(asset, payload, found, self->inputs.count, error);
    source_release(payload);
    return indexed;
}

// The inputs take their references from the asset, whose look-ups are theirs in order.
static asset *open_from_entry(model_tie *tie, opening *self, berth_files *files, source *file,
                              asset_options options) {
    self->importer.index = index_entry;
    options.importer = &self->importer;
    asset *asset = asset_open(files, file, &options, NULL);
    if (!asset)
        return NULL;
    for (size_t i = 0; i < self->inputs.count; i++)
        self->inputs.items[i].reference = i ? asset->lookups.items[i - 1].reference : NULL;
    tie->inputs = self->inputs;
    tie->has_entry = true;
    self->inputs = (model_inputs){0};
    return asset;
}

// For an asset that was imported: whether the entry's inputs are its own. They then spare reading.
static bool take_evidence(model_inputs *own, const model_inputs *kept) {
    bool same = own->count == kept->count;
    for (size_t i = 0; same && i < own->count; i++) {
        model_input *input = &own->items[i];
        const evidence *evidence = &kept->items[i].evidence;
        same = input->found == kept->items[i].found &&
               (!input->found ||
                (input->read ? fingerprints_equal(&input->evidence.content, &evidence->content)
                             : evidence_holds(evidence, input->source)));
        if (same) {
            input->evidence.content = evidence->content;
            input->read = true;
        }
    }
    return same;
}

// Whether its arrays are parsed, decoded or converted, where others' are only copied; or its file
// is mostly index.
static bool keeps_geometry(const cache *cache, const asset *asset) {
    bool dear = asset->importer->open_arrays == spooled_open_arrays;
    uint64_t bytes = 0, rest = source_size(asset->source);
    for (size_t i = 0; i < asset->buffers.count; i++) {
        dear |= asset->meshes.items[asset->buffers.items[i].first_mesh].decoded_whole;
        bytes = sat_add(bytes, asset->buffers.items[i].bytes);
    }
    for (size_t i = 0; i < asset->images.count; i++)
        rest = sat_sub(rest, asset->images.items[i].path ? 0 : asset->images.items[i].file_bytes);
    dear |= rest >= LEAST_DEAR_INDEX_BYTES && rest / 4 >= bytes;
    return dear && bytes <= MIN(MOST_GEOMETRY_BYTES, cache_largest_entry(cache) / 2);
}

static bool tie_to_imported(model_tie *tie, const opening *entry, asset *asset) {
    if (asset->lone_image || asset->importer == &cooked_importer || asset->read_failed ||
        !inputs_list(asset, &tie->inputs))
        return false;
    asset->keeps_placements = keeps_geometry(tie->cache, asset);
    tie->has_entry = !asset->keeps_placements && take_evidence(&tie->inputs, &entry->inputs);
    return true;
}

asset *cache_open_asset(cache *cache, berth_files *files, const char *path, source *file,
                        const asset_options *options, model_tie **result, berth_error *error) {
    model_tie *tie = *result = NULL;
    fingerprint key;
    if (!cache || !make_key(file, options, &key) || !mem_table(cache->host, tie, 1))
        return import_asset(files, file, options, error);
    tie->cache = cache;
    tie->key = key;
    tie->path = mem_text(cache->host, path);
    opening entry = {.entry = cache_find(cache, &key, source_name(file)),
                     .references.host = cache->host};
    if (entry.entry && !read_inputs(&entry))
        array_free(cache->host, &entry.inputs);
    asset *asset = entry.inputs.count && entry.asset_at < source_size(entry.entry)
                       ? open_from_entry(tie, &entry, files, file, *options)
                       : NULL;
    source_release(entry.entry);
    bool tied = asset || ((asset = import_asset(files, file, options, error)) &&
                          tie_to_imported(tie, &entry, asset));
    array_free(cache->host, &entry.inputs);
    arena_free(&entry.references);
    if (!tied || !tie->path) {
        model_tie_close(tie);
        return asset;
    }
    tie->asset = asset;
    if (tie->has_entry)
        identify(tie);
    cache->hits += tie->has_entry;
    *result = tie;
    return asset;
}

// ---- Writing

step_result model_deposit_check(model_deposit *self, berth_error *error) {
    model_tie *model = self->model;
    if (model->changed || model->checked_ticket >= self->base.ticket)
        return model->changed ? STEP_FAILED : STEP_DONE;
    if (!self->check.asset) {
        self->check = (inputs_check){model->asset, model->path, &model->inputs};
        os_mutex_lock(&model->cache->lock);
        self->last_ticket = model->cache->tickets;
        os_mutex_unlock(&model->cache->lock);
    }
    step_result result = inputs_check_step(&self->check, error);
    model->changed = result == STEP_FAILED;
    if (result == STEP_DONE)
        model->checked_ticket = self->last_ticket;
    if (result == STEP_DONE && !model->identified)
        identify(model);
    return result;
}

typedef enum asset_stage {
    ASSET_UNMADE,
    ASSET_MAKING,
    ASSET_MADE,
} asset_stage;

typedef struct asset_deposit {
    model_deposit base;
    asset_stage stage;
    cooked_model cooked;
    size_t made_parts;
    part_work work;
    uint8_t size[sizeof(uint64_t)];
    wire inputs;
} asset_deposit;

// One that is an input, or lies in the asset's own file, stays where it is. Any other is copied as
// it is.
static bool add_image(asset_deposit *self, edition *edition, const map *inputs,
                      const asset_image *given) {
    form_image image = {given->name};
    part *copy = NULL;
    const char *key = given->source ? source_key(given->source) : "";
    const map_value *input = map_find(inputs, key, strlen(key));
    if (!given->source) {
        image.code = given->problem->code;
        image.problem = given->problem->message;
    } else if (input) {
        image.place = FORM_LOOKED_UP;
        image.file = (uint32_t)input->number;
    } else if (source_lies_in(given->source, edition->source->source, &image.floor.offset)) {
        image.place = FORM_LOOKED_UP;
        image.floor.size = source_size(given->source);
    } else {
        image.place = FORM_WITHIN;
        image.floor.offset = 0;
        image.size = source_size(given->source);
        copy = cooked_model_queue(&self->cooked,
                                  (part){PART_COPY, .image = {given->source, .size = image.size}});
    }
    return (copy || image.place != FORM_WITHIN) &&
           edition_add_image(&self->cooked, edition, image, copy);
}

static bool queue_parts(asset_deposit *self) {
    const model_tie *model = self->base.model;
    const asset *asset = model->asset;
    const berth_host *host = asset->host;
    edition *edition = edition_add(&self->cooked, asset);
    map inputs = {0};
    bool queued = edition && array_copy(host, &edition->places.warnings, &asset->warnings) &&
                  array_push(host, &self->cooked.directory.choices, (form_choice){0});
    for (size_t i = 1; queued && i < model->inputs.count; i++) {
        const source *file = model->inputs.items[i].source;
        map_value *number =
            file ? map_insert(host, &inputs, source_key(file), strlen(source_key(file))) : NULL;
        queued = number || !file;
        if (number)
            number->number = i;
    }
    for (size_t i = 0; queued && i < asset->images.count; i++)
        queued = add_image(self, edition, &inputs, &asset->images.items[i]);
    for (uint32_t t = 0; queued && t < variants_texture_count(asset); t++)
        queued = array_push(host, &edition->textures, *variants_texture(asset, t));
    map_free(host, &inputs);
    return queued;
}

static step_result make_asset(asset_deposit *self, berth_error *error) {
    cooked_model *cooked = &self->cooked;
    if (self->stage == ASSET_UNMADE) {
        cooked_model_init(cooked, &self->base.base.cache->store);
        self->stage = ASSET_MAKING;
        return queue_parts(self) ? STEP_PAUSED : STEP_FAILED;
    }
    if (self->made_parts == cooked->parts.count) {
        self->stage = ASSET_MADE;
        shared_trim(self->base.model->asset->shared);
        return edition_flatten(cooked, cooked->editions.items[0]) &&
                       cooked_model_lay_out(cooked, error)
                   ? STEP_PAUSED
                   : STEP_FAILED;
    }
    part *part = cooked->parts.items[self->made_parts];
    step_result result = part_step(part, &self->work, error);
    if (result != STEP_DONE)
        return result;
    part_work_close(part, &self->work);
    self->made_parts++;
    return STEP_PAUSED;
}

// The inputs are checked last, so that all was read from the files that they describe.
static step_result make_entry(deposit *base, berth_error *error) {
    asset_deposit *self = (asset_deposit *)base;
    model_tie *model = self->base.model;
    if (model->asset->keeps_placements && self->stage != ASSET_MADE)
        return make_asset(self, error);
    step_result result = model_deposit_check(&self->base, error);
    if (result != STEP_DONE)
        return result;
    self->inputs.host = base->cache->host;
    inputs_pass(&self->inputs, &model->inputs);
    store_le64(self->size, self->inputs.bytes.count);
    spans_add(&base->payload, (span){.bytes = self->size, .size = sizeof self->size});
    spans_add(&base->payload,
              (span){.bytes = self->inputs.bytes.items, .size = self->inputs.bytes.count});
    spans_add_all(&base->payload, &self->cooked.payload);
    return wire_check(&self->inputs, "", error) ? STEP_DONE : STEP_FAILED;
}

static void close_entry(deposit *base) {
    asset_deposit *self = (asset_deposit *)base;
    inputs_check_close(&self->base.check);
    wire_free(&self->inputs);
    if (self->stage == ASSET_UNMADE)
        return;
    if (self->made_parts < self->cooked.parts.count)
        part_work_close(self->cooked.parts.items[self->made_parts], &self->work);
    cooked_model_free(&self->cooked);
}

bool cache_deposit_model(model_tie *model, void (*let_go)(void *owner), void *owner) {
    static const deposit_kind kind = {make_entry, close_entry};
    asset_deposit *self;
    if (!model || model->has_entry || !mem_table(model->cache->host, self, 1))
        return false;
    const asset *asset = model->asset;
    uint64_t scratch_bytes = 0;
    for (uint32_t b = 0; asset->keeps_placements && b < asset->buffers.count; b++)
        scratch_bytes = MAX(scratch_bytes, part_scratch_bytes(&(part){PART_BUFFER, asset, b}));
    self->base =
        (model_deposit){{&kind, model->cache, model->key, scratch_bytes + CACHE_READING_BYTES,
                         .let_go = let_go, .owner = owner},
                        model};
    return cache_queue(&self->base.base);
}
