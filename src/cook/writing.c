// Writing what is open for cooking.
#include "base/arith.h"
#include "cook/cooking.h"
#include "cook/edition.h"
#include "derived/revision.h"
#include "image/blocks/blocks.h"
#include "source/path.h"

#include <string.h>

enum {
    MOST_THREADS = 64
};

typedef struct writer {
    const cooking *cooking;
    cooking *warned; // the same, unless threads share it
    const berth_cook_output *output;
    derived_store store;
    cooked_model model;
    part **pictures; // beside the cooking's textures
    atomic_size_t next_part, made_parts;
    atomic_bool stopped;
    bool flawed; // something failed that opening does not show
    berth_error error;
} writer;

static bool fail_stopped(berth_error *error) {
    return fail(error, BERTH_ERROR_CANCELLED, "cooking was stopped");
}

static bool report_progress(writer *self, berth_error *error) {
    const berth_cook_output *output = self->output;
    return (!self->stopped &&
            (!output->progress ||
             output->progress(output->user, self->made_parts, self->model.parts.count + 1))) ||
           fail_stopped(error);
}

// ---- Making parts

// A model does without a damaged image, and without a mesh's coarser rungs.
static bool is_fatal(const part *part) {
    berth_code code = part->failure->code;
    return (part->kind != PART_PICTURE && part->kind != PART_DETAIL) ||
           code == BERTH_ERROR_MEMORY || code == BERTH_ERROR_IO || code == BERTH_ERROR_CANCELLED;
}

static void make_part(writer *self, part *part) {
    part_work work = {0};
    berth_error error;
    step_result result = STEP_PAUSED;
    while (result == STEP_PAUSED)
        result = report_progress(self, &error) ? part_step(part, &work, &error) : STEP_FAILED;
    part_work_close(part, &work);
    self->made_parts++;
    if (result == STEP_DONE || (self->stopped && error.code == BERTH_ERROR_CANCELLED))
        return;
    if ((part->failure = mem_alloc(self->model.host, sizeof error)))
        *part->failure = error;
    if (!part->failure || is_fatal(part))
        self->stopped = true;
}

static void make_some_parts(void *argument) {
    writer *self = argument;
    for (size_t next; !self->stopped && (next = self->next_part++) < self->model.parts.count;)
        make_part(self, self->model.parts.items[next]);
}

// `queued` is the result of queueing them.
static bool make_parts(writer *self, bool queued) {
    if (!queued)
        return fail_memory(&self->error);
    size_t first = self->made_parts, count = self->model.parts.count, started = 0;
    os_thread helpers[MOST_THREADS];
    self->next_part = first;
    while (started + 1 < MIN(MIN(self->output->threads, MOST_THREADS), count - first) &&
           os_thread_start(&helpers[started], make_some_parts, self))
        started++;
    make_some_parts(self);
    while (started)
        os_thread_join(&helpers[--started]);
    for (size_t i = first; self->stopped && i < count; i++) {
        const part *part = self->model.parts.items[i];
        if (part->failure && is_fatal(part))
            return self->error = *part->failure, false;
    }
    return !self->stopped || fail_memory(&self->error);
}

// ---- Pictures

static const asset_image *image_of(const cooking *cooking, size_t texture) {
    const texture_origin *origin = &cooking->origins.items[texture];
    return &origin->asset->images.items[origin->texture->image];
}

static fingerprint print_of_texture(const cooking *cooking, size_t texture) {
    fingerprint content;
    memcpy(&content, cooking->textures.items[texture].fingerprint, sizeof content);
    berth_image_desc desc = cooking_texture_desc(cooking, texture);
    return picture_fingerprint(&content, &image_of(cooking, texture)->header, &desc);
}

static berth_shape shape_of_texture(const cooking *cooking, size_t texture) {
    berth_image_desc desc = cooking_texture_desc(cooking, texture);
    return image_shape(&image_of(cooking, texture)->header, &desc);
}

static bool check_choice(writer *self, size_t number) {
    if (number >= self->cooking->textures.count)
        return fail(&self->error, BERTH_ERROR_ARGUMENT, "it has no texture %zu", number);
    const berth_cook_texture *texture = &self->cooking->textures.items[number];
    if (!texture->reference != !texture->stored_at || (texture->stored_at && !self->output->files))
        return fail(&self->error, BERTH_ERROR_ARGUMENT,
                    "a texture that is stored apart needs `reference`, `stored_at` and `files`");
    return texture->format == BERTH_FORMAT_RGBA8 || blocks_can_encode(texture->format) ||
           fail(&self->error, BERTH_ERROR_ARGUMENT, "%d is not a format that berth encodes",
                (int)texture->format);
}

static part *queue_picture(writer *self, size_t texture) {
    const asset_image *image = image_of(self->cooking, texture);
    return cooked_model_queue(
        &self->model,
        (part){PART_PICTURE, .image = {image->source, &image->header,
                                       cooking_texture_desc(self->cooking, texture)}});
}

// The model gets a copy of the floor of a picture that is stored apart.
static part *queue_floor(writer *self, size_t texture) {
    const char *path = self->cooking->textures.items[texture].stored_at;
    fingerprint found, wanted = print_of_texture(self->cooking, texture);
    source *file = files_find(self->output->files, path, &self->error);
    source *payload = file ? sealed_open(file, SEALED_PICTURE, &found, &self->error) : NULL;
    part floor = {PART_COPY, .image = {payload}}, *queued = NULL;
    floor.image.size = cooked_floor_bytes(shape_of_texture(self->cooking, texture));
    if (payload && !fingerprints_equal(&found, &wanted))
        error_set(&self->error, BERTH_ERROR_ARGUMENT, "it is not that texture, as it is chosen");
    else if (payload && !(queued = cooked_model_queue(&self->model, floor)))
        (void)fail_memory(&self->error);
    if (!queued)
        error_name(&self->error, path);
    source_release(payload);
    source_release(file);
    return queued;
}

// Equal ones share a part.
static bool queue_pictures(writer *self) {
    const cooking *cooking = self->cooking;
    map parts = {0};
    self->pictures = arena_alloc(&self->model.arena, cooking->textures.count * sizeof(part *));
    bool queued = self->pictures || fail_memory(&self->error);
    for (size_t t = 0; queued && t < cooking->textures.count; t++) {
        bool apart = cooking->textures.items[t].reference;
        fingerprint key = print_of_texture(cooking, t);
        fingerprint_add_number(&key, apart);
        map_value *known = map_insert(cooking->host, &parts, &key, sizeof key);
        if (known && !known->pointer)
            known->pointer = apart ? queue_floor(self, t) : queue_picture(self, t);
        self->pictures[t] = known ? known->pointer : NULL;
        queued = self->pictures[t] || ((!known || !apart) && fail_memory(&self->error));
    }
    map_free(cooking->host, &parts);
    return queued;
}

// ---- Editions

// Without the source's folder or pack, so that the result is the same wherever that was. NULL if
// memory ran out.
static const char *portable(writer *self, const char *text) {
    const char *name = source_name(self->cooking->entry.source);
    const char *bracket = path_entry_bracket(name);
    size_t length = MAX(path_folder_length(name), bracket ? (size_t)(bracket + 1 - name) : 0);
    bool in_entry = false;
    char *copy = arena_text(&self->model.arena, text, strlen(text)), *out = copy;
    for (const char *in = text; copy && *in;) {
        if (length && (in == text || in[-1] == ' ') && strncmp(in, name, length) == 0) {
            in += length;
            in_entry = bracket;
        }
        if (in_entry && *in == ']' && (!in[1] || strchr(" :#", in[1]))) {
            in++;
            in_entry = false;
        }
        if (*in)
            *out++ = *in++;
    }
    if (copy)
        *out = 0;
    return copy;
}

static bool number_reference(writer *self, map *numbers, const char *reference, uint32_t *number) {
    form_directory *directory = &self->model.directory;
    map_value *known = map_insert(self->model.host, numbers, reference, strlen(reference));
    if (!known ||
        (!known->number && !array_push(self->model.host, &directory->references, reference)))
        return false;
    known->number = OR_DEFAULT(known->number, directory->references.count);
    *number = (uint32_t)known->number - 1;
    return true;
}

static bool add_lost_image(writer *self, edition *edition, const char *name,
                           const berth_error *cause) {
    bool lasting = cause->code >= BERTH_ERROR_NOT_FOUND && cause->code != BERTH_ERROR_IO;
    form_image image = {name, FORM_LOST, lasting ? cause->code : BERTH_ERROR_CORRUPT,
                        portable(self, cause->message)};
    return image.problem && edition_add_image(&self->model, edition, image, NULL);
}

// Each texture gets an image of its own, since each has its own levels.
static bool add_image(writer *self, edition *edition, map *references, uint32_t own,
                      uint32_t texture) {
    const asset *asset = edition->source;
    const asset_image *given = &asset->images.items[variants_texture(asset, own)->image];
    const char *name = portable(self, given->name);
    if (!name)
        return false;
    if (texture == ASSET_NONE) {
        berth_error refusal = {BERTH_ERROR_UNSUPPORTED};
        error_set(&refusal, refusal.code, "%s: it could not be cooked for the target", name);
        return add_lost_image(self, edition, name, OR_DEFAULT(given->problem, &refusal));
    }
    part *bytes = self->pictures[texture];
    if (bytes->failure) {
        self->flawed = true;
        return cooking_warn(self->warned, true, "%s", bytes->failure->message) &&
               add_lost_image(self, edition, name, bytes->failure);
    }
    const char *reference = self->cooking->textures.items[texture].reference;
    berth_shape shape = shape_of_texture(self->cooking, texture);
    form_image image = {name, reference ? FORM_APART : FORM_WITHIN,
                        .print = print_of_texture(self->cooking, texture),
                        .size = cooked_payload_bytes(shape),
                        .floor.size = cooked_floor_bytes(shape)};
    return (!reference || number_reference(self, references, reference, &image.file)) &&
           edition_add_image(&self->model, edition, image, bytes);
}

static bool describe_edition(writer *self, edition *edition, const uint32_t *textures,
                             map *references) {
    const berth_host *host = self->model.host;
    const asset *asset = edition->source;
    edition->flat.format = "cooked";
    bool described = true;
    for (size_t i = 0; described && i < asset->warnings.count; i++) {
        const char *warning = portable(self, asset->warnings.items[i]);
        described = warning && array_push(host, &edition->places.warnings, warning);
    }
    for (uint32_t t = 0; described && t < variants_texture_count(asset); t++) {
        asset_texture texture = *variants_texture(asset, t);
        texture.image = t;
        described = array_push(host, &edition->textures, texture) &&
                    add_image(self, edition, references, t, textures[t]);
    }
    return described;
}

// A mesh of another edition follows the default's choice, if it is the same mesh.
static bool queue_rungs(writer *self) {
    cooked_model *model = &self->model;
    const edition *first = model->editions.items[0];
    const berth_cooking *view = &self->cooking->view;
    bool queued = true;
    for (size_t e = 0; e < model->editions.count; e++) {
        edition *edition = model->editions.items[e];
        for (uint32_t m = 0; queued && m < MIN(edition->flat.meshes.count, view->mesh_count); m++)
            if (view->mesh_rungs[m] &&
                fingerprints_equal(&edition->meshes[m].geometry, &first->meshes[m].geometry))
                queued = edition_queue_rung(model, edition, m, view->mesh_rungs[m]);
    }
    return queued;
}

static bool for_each_edition(cooked_model *model, bool (*call)(cooked_model *, edition *)) {
    for (size_t e = 0; e < model->editions.count; e++)
        if (!call(model, model->editions.items[e]))
            return false;
    return true;
}

// One edition at a time, so that the store holds equal buffers twice at most.
static bool make_geometry(writer *self) {
    cooked_model *model = &self->model;
    for (size_t e = 0; e < self->cooking->editions.count; e++) {
        const asset *asset = self->cooking->editions.items[e].asset;
        edition *edition = edition_add(model, asset);
        if (!make_parts(self, edition) ||
            !(edition_flatten(model, edition) || fail_memory(&self->error)))
            return false;
        shared_trim(asset->shared);
    }
    if (!make_parts(self, for_each_edition(model, edition_queue_details)) ||
        !make_parts(self, queue_rungs(self)))
        return false;
    return !model->rungs.count ||
           make_parts(self, for_each_edition(model, edition_take_rungs) &&
                                for_each_edition(model, edition_queue_details));
}

static bool describe_model(writer *self) {
    const cooking *cooking = self->cooking;
    cooked_model *model = &self->model;
    map references = {0};
    bool described = true;
    for (size_t i = 0; described && i < cooking->choices.count; i++)
        described = array_push(model->host, &model->directory.choices, cooking->choices.items[i]);
    for (size_t e = 0; described && e < model->editions.count; e++)
        described = describe_edition(self, model->editions.items[e],
                                     cooking->editions.items[e].textures, &references);
    for (size_t i = 0; described && i < model->parts.count; i++)
        if (model->parts.items[i]->kind == PART_DETAIL && model->parts.items[i]->failure)
            described =
                cooking_warn(self->warned, false, "%s", model->parts.items[i]->failure->message);
    map_free(model->host, &references);
    return described || fail_memory(&self->error);
}

// ---- What went into a model

static bool add_file(writer *self, map *seen, source *file, fingerprint *print) {
    map_value *known =
        map_insert(self->model.host, seen, source_key(file), strlen(source_key(file)));
    if (!known)
        return fail_memory(&self->error);
    if (known->number) {
        fingerprint_add_number(print, known->number);
        return true;
    }
    known->number = seen->count;
    fingerprint content;
    if (!fingerprint_source(file, &content, &self->error)) {
        error_name(&self->error, source_name(file));
        return false;
    }
    fingerprint_add(print, &content, sizeof content);
    return report_progress(self, &self->error);
}

// Images count by their textures.
static bool add_inputs(writer *self, map *seen, const asset *asset, fingerprint *print) {
    bool added = add_file(self, seen, asset->source, print);
    for (size_t i = 0; added && i < asset->lookups.count; i++) {
        const asset_lookup *lookup = &asset->lookups.items[i];
        fingerprint_add_number(print, lookup->found != NULL);
        added = !lookup->found || lookup->image || add_file(self, seen, lookup->found, print);
    }
    for (size_t i = 0; added && i < asset->warnings.count; i++) {
        const char *warning = portable(self, asset->warnings.items[i]);
        fingerprint_add_text(print, warning);
        added = warning || fail_memory(&self->error);
    }
    return added;
}

static bool print_of_model(writer *self, fingerprint *print) {
    const cooking *cooking = self->cooking;
    const char *name = portable(self, source_name(cooking->entry.source));
    if (!name)
        return fail_memory(&self->error);
    *print = revision_fingerprint();
    fingerprint_add_text(print, name);
    for (size_t t = 0; t < cooking->textures.count; t++) {
        fingerprint own = print_of_texture(cooking, t);
        fingerprint_add(print, &own, sizeof own);
        fingerprint_add_text(print, cooking->textures.items[t].reference);
    }
    for (size_t m = 0; m < cooking->view.mesh_count; m++)
        fingerprint_add_number(print, cooking->view.mesh_rungs[m]);
    for (size_t c = 0; c < cooking->choices.count; c++) {
        const form_choice *choice = &cooking->choices.items[c];
        fingerprint_add_number(print, choice->edition);
        for (uint32_t v = 0; v < choice->variant_count; v++) {
            fingerprint_add_text(print, choice->variants[v].prim);
            fingerprint_add_text(print, choice->variants[v].set);
            fingerprint_add_text(print, choice->variants[v].name);
        }
    }
    map seen = {0};
    bool added = true;
    for (size_t e = 0; added && e < cooking->editions.count; e++)
        added = add_inputs(self, &seen, cooking->editions.items[e].asset, print);
    map_free(cooking->host, &seen);
    return added;
}

// ---- The output

static bool write_output(void *user, uint64_t offset, const void *bytes, size_t size,
                         berth_error *error) {
    writer *self = user;
    return report_progress(self, error) &&
           (self->output->write(self->output->user, offset, bytes, size) || fail_stopped(error));
}

// Reads all of it, and writes it if asked to.
static bool pass_through(writer *self, source *source, bool writes) {
    uint8_t *chunk = mem_alloc(self->model.host, SEALING_CHUNK_BYTES);
    reader *reader = chunk || fail_memory(&self->error) ? reader_open(source, &self->error) : NULL;
    bool passed = reader != NULL;
    for (uint64_t at = 0, size; passed && at < source_size(source); at += size) {
        size = MIN(source_size(source) - at, SEALING_CHUNK_BYTES);
        passed = reader_read(reader, at, chunk, (size_t)size, &self->error) &&
                 (!writes || write_output(self, at, chunk, (size_t)size, &self->error));
    }
    reader_close(reader);
    mem_free(self->model.host, chunk);
    return passed;
}

// The earlier result, if it is sound and has this fingerprint.
static source *find_unchanged(writer *self, sealed_kind kind, const fingerprint *print) {
    const berth_cook_output *output = self->output;
    berth_error ignored;
    fingerprint found;
    source *file = output->previous && output->files
                       ? files_find(output->files, output->previous, &ignored)
                       : NULL;
    source *payload = file ? sealed_open(file, kind, &found, &ignored) : NULL;
    bool same = payload && fingerprints_equal(&found, print) && pass_through(self, payload, false);
    source_release(payload);
    if (!same)
        source_release(file);
    return same ? file : NULL;
}

static bool seal(writer *self, sealed_kind kind, fingerprint print) {
    // What failed must fail again, and be told of, next time.
    sealing sealing = {&self->model.payload,
                       kind,
                       self->flawed ? (fingerprint){{0}} : print,
                       {write_output, self}};
    step_result result;
    while ((result = sealing_step(&sealing, &self->error)) == STEP_PAUSED) {
    }
    sealing_close(&sealing);
    return result == STEP_DONE;
}

static bool make_picture(writer *self, size_t texture) {
    part *picture = queue_picture(self, texture);
    if (!make_parts(self, picture))
        return false;
    if (picture->failure)
        return self->error = *picture->failure, false;
    spans_add(&self->model.payload, (span){&picture->record, .size = picture->record.size});
    return true;
}

static bool make_model(writer *self) {
    return queue_pictures(self) && make_geometry(self) && describe_model(self) &&
           cooked_model_lay_out(&self->model, &self->error);
}

// `texture` is the one to write as a picture, or NULL for the model.
static berth_cook_result write_file(writer *self, const size_t *texture) {
    if (!self->output || !self->output->write)
        return (void)fail(&self->error, BERTH_ERROR_ARGUMENT,
                          "cooking needs a function to write with"),
               BERTH_COOK_FAILED;
    bool valid = !texture || check_choice(self, *texture);
    for (size_t t = 0; !texture && valid && t < self->cooking->textures.count; t++)
        valid = check_choice(self, t);
    fingerprint print;
    if (valid && texture)
        print = print_of_texture(self->cooking, *texture);
    else if (!valid || !print_of_model(self, &print))
        return BERTH_COOK_FAILED;
    sealed_kind kind = texture ? SEALED_PICTURE : SEALED_MODEL;
    source *previous = find_unchanged(self, kind, &print);
    bool done = previous ? !self->output->copy_previous || pass_through(self, previous, true)
                         : (texture ? make_picture(self, *texture) : make_model(self)) &&
                               seal(self, kind, print);
    source_release(previous);
    return !done ? BERTH_COOK_FAILED : previous ? BERTH_COOK_UNCHANGED : BERTH_COOK_WRITTEN;
}

static berth_cook_result run_writer(writer *self, const size_t *texture, berth_error *error) {
    const cooking *cooking = self->cooking;
    store_init(&self->store, cooking->host, INT64_MAX);
    cooked_model_init(&self->model, &self->store);
    berth_cook_result result = write_file(self, texture);
    cooked_model_free(&self->model);
    store_destroy(&self->store);
    if (result == BERTH_COOK_FAILED && error) {
        *error = self->error;
        error_name(error, source_name(cooking->entry.source));
    }
    return result;
}

berth_cook_result berth_cook_write(berth_cooking *view, const berth_cook_output *output,
                                   berth_error *error) {
    writer self = {(cooking *)view, (cooking *)view, output};
    return run_writer(&self, view->picture ? &(size_t){0} : NULL, error);
}

berth_cook_result berth_cook_write_texture(const berth_cooking *view, size_t texture,
                                           const berth_cook_output *output, berth_error *error) {
    return run_writer(&(writer){(const cooking *)view, NULL, output}, &texture, error);
}
