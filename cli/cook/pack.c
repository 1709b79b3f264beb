#include "cook/pack.h"

#include "cook/sharing.h"
#include "cook/stage.h"
#include "core/inputs.h"
#include "core/json.h"
#include "core/terminal.h"
#include "survey/parallel.h"

#include <string.h>

enum {
    MOST_OPEN_MODELS = 256
};

// A model with more than this has all the threads to itself.
#define LARGE_MODEL_BYTES (16 * BERTH_MIB)

typedef ARRAY(listed_file *) selection;

typedef struct packer {
    const arguments *arguments;
    berth_cook_desc desc;
    pack_chooser chooser;
    berth_files *inputs, *outputs;
    sources sources;
    stage stage;
    shared_pictures shared;

    // Of the pass under way.
    selection files;
    shared_picture **pictures;
    uint32_t threads_each;
    bool alone; // one file has the progress bar
} packer;

static void run_pass(packer *self, const char *label, void (*run)(void *user, size_t item)) {
    run_parallel(self->arguments, label, self->files.count, run, self);
    free((void *)self->files.items);
    self->files = (selection){0};
}

// ---- One file

static void fail_file(listed_file *file, const char *message) {
    file->outcome = OUTCOME_FAILED;
    free(file->error);
    file->error = must_have(strdup(message));
}

static void copy_file(packer *self, listed_file *file) {
    staged_file copy = {&self->stage, file->packed};
    berth_error error;
    bool unchanged;
    if (stage_copy(&copy, self->inputs, file->path, &unchanged, &error))
        file->outcome = unchanged ? OUTCOME_UNCHANGED : OUTCOME_COPIED;
    else
        fail_file(file, error.message);
}

// A file of a rare kind, or with a name that only looks like one, is copied if it cannot be cooked.
static bool open_file(packer *self, listed_file *file) {
    berth_error error;
    file->cooking = berth_cook_open(self->inputs, file->path, &self->desc, &error);
    if (file->cooking && self->chooser.choose)
        self->chooser.choose(self->chooser.user, file->path, file->cooking);
    if (file->cooking)
        return true;
    if (file->kind == FOUND_OTHER)
        list_push(&file->warnings, text_format("it is copied as it is: %s",
                                               without_name(error.message, file->path)));
    if (file->kind == FOUND_MODEL || file->kind == FOUND_IMAGE)
        fail_file(file, error.message);
    else
        file->kind = FOUND_UNKNOWN;
    return false;
}

static void close_file(listed_file *file) {
    berth_cook_close(file->cooking);
    file->cooking = NULL;
}

typedef struct sink {
    staged_file file;
    const char *label; // of its progress bar, or NULL
} sink;

static bool write_to_stage(void *user, uint64_t offset, const void *bytes, size_t size) {
    return staged_write(&((sink *)user)->file, offset, bytes, size);
}

static bool show_progress(void *user, uint64_t done, uint64_t total) {
    const sink *sink = user;
    if (sink->label)
        progress_show(sink->label, done, total);
    return !stage_stopped(sink->file.stage);
}

// Of the whole file, or else of one texture.
static outcome write_cooked(packer *self, berth_cooking *cooking, const size_t *texture,
                            const char *packed, berth_error *error) {
    sink sink = {{&self->stage, packed}, self->alone ? "cooking" : NULL};
    char *previous = self->stage.exists ? stage_old_path(&self->stage, packed) : NULL;
    berth_cook_output output = {write_to_stage, show_progress, &sink,          self->threads_each,
                                self->outputs,  previous,      self->stage.zip};
    berth_cook_result result = texture ? berth_cook_write_texture(cooking, *texture, &output, error)
                                       : berth_cook_write(cooking, &output, error);
    free(previous);
    if (result == BERTH_COOK_FAILED) {
        staged_discard(&sink.file);
        return OUTCOME_FAILED;
    }
    staged_keep(&sink.file);
    return result == BERTH_COOK_UNCHANGED ? OUTCOME_UNCHANGED : OUTCOME_COOKED;
}

// A shared picture that failed is left to each model, which then tells why.
static void write_file(packer *self, listed_file *file) {
    berth_cooking *cooking = file->cooking;
    texts references = {0};
    for (size_t t = 0; t < file->uses.count && t < cooking->texture_count; t++) {
        const shared_picture *picture = file->uses.items[t].shared;
        if (!picture || picture->outcome == OUTCOME_FAILED)
            continue;
        list_push(&references, sharing_reference(file->packed, picture->packed));
        list_push(&references, stage_new_path(&self->stage, picture->packed));
        cooking->textures[t].reference = references.items[references.count - 2];
        cooking->textures[t].stored_at = references.items[references.count - 1];
    }
    berth_error error;
    file->outcome = write_cooked(self, cooking, NULL, file->packed, &error);
    if (file->outcome == OUTCOME_FAILED)
        fail_file(file, error.message);
    for (size_t i = 0; i < cooking->warning_count; i++)
        list_push(&file->warnings,
                  must_have(strdup(without_name(cooking->warnings[i], file->path))));
    file->incomplete = cooking->incomplete;
    texts_free(&references);
    close_file(file);
}

// ---- Passes

static void survey_model(void *user, size_t item) {
    packer *self = user;
    listed_file *file = self->files.items[item];
    if (stage_stopped(&self->stage) || !open_file(self, file))
        return;
    sharing_note(&self->sources, self->arguments, file);
    if (item >= MOST_OPEN_MODELS)
        close_file(file);
}

static void reopen_model(void *user, size_t item) {
    packer *self = user;
    if (!self->files.items[item]->cooking && !stage_stopped(&self->stage))
        open_file(self, self->files.items[item]);
}

static void write_picture(void *user, size_t item) {
    packer *self = user;
    shared_picture *picture = self->pictures[item];
    berth_cooking *cooking = stage_stopped(&self->stage) ? NULL : picture->model->cooking;
    picture->outcome = cooking
                           ? write_cooked(self, cooking, &picture->texture, picture->packed, NULL)
                           : OUTCOME_FAILED;
    if (picture->file)
        picture->file->outcome =
            picture->outcome == OUTCOME_FAILED ? OUTCOME_TAKEN_IN : picture->outcome;
}

static void write_model(void *user, size_t item) {
    packer *self = user;
    if (self->files.items[item]->cooking && !stage_stopped(&self->stage))
        write_file(self, self->files.items[item]);
}

static void write_other(void *user, size_t item) {
    packer *self = user;
    listed_file *file = self->files.items[item];
    if (stage_stopped(&self->stage))
        return;
    if (file->kind == FOUND_UNKNOWN)
        copy_file(self, file);
    else if (open_file(self, file))
        write_file(self, file);
}

// What is named may be a model whatever its name.
static bool may_be_model(const listed_file *file) {
    return file->outcome == OUTCOME_PENDING &&
           (file->kind == FOUND_MODEL || file->kind == FOUND_OTHER ||
            (file->kind == FOUND_UNKNOWN && file->named));
}

static void write_models(packer *self, listed_file *const *models, size_t count) {
    uint32_t threads = parallel_threads(self->arguments);
    self->alone = true;
    self->threads_each = threads;
    for (size_t i = 0; i < count; i++) {
        if (models[i]->bytes <= LARGE_MODEL_BYTES && count > 1)
            list_push(&self->files, models[i]);
        else if (models[i]->cooking && !stage_stopped(&self->stage))
            write_file(self, models[i]);
    }
    self->alone = false;
    self->threads_each = self->files.count ? (uint32_t)(threads / self->files.count) : 1;
    run_pass(self, "cooking models", write_model);
    self->threads_each = 1;
}

// A batch's pictures come first, since each model holds a copy of its pictures' floors.
static void cook_models(packer *self) {
    selection models = {0};
    for (size_t i = 0; i < self->sources.files.count; i++) {
        listed_file *file = &self->sources.files.items[i];
        if (may_be_model(file) && (file->kind != FOUND_UNKNOWN || file->cooking))
            list_push(&models, file);
        else
            close_file(file);
    }
    for (size_t first = 0, count, pictures = 0; first < models.count; first += count) {
        count = models.count - first < MOST_OPEN_MODELS ? models.count - first : MOST_OPEN_MODELS;
        for (size_t i = 0; i < count; i++)
            list_push(&self->files, models.items[first + i]);
        run_pass(self, "reading models", reopen_model);
        size_t start = pictures;
        while (pictures < self->shared.count &&
               self->shared.items[pictures]->model <= models.items[first + count - 1])
            pictures++;
        self->pictures = pictures > start ? self->shared.items + start : NULL;
        run_parallel(self->arguments, "cooking textures", pictures - start, write_picture, self);
        write_models(self, models.items + first, count);
    }
    free((void *)models.items);
}

static bool spares_needs(const packer *self) {
    for (size_t i = 0; i < self->sources.files.count; i++) {
        const listed_file *file = &self->sources.files.items[i];
        bool spared = !file->real || !real_path_within(file->real, self->stage.output);
        for (size_t n = 0; spared && n < file->needs.count; n++)
            spared = !real_path_within(file->needs.items[n], self->stage.output);
        if (!spared) {
            report_error("%s: --output will not replace a file that is used by %s",
                         self->stage.typed, file->shown);
            return false;
        }
    }
    return true;
}

// ---- The whole

static exit_status report_files(const packer *self, uint64_t counts[OUTCOME_COUNT]) {
    exit_status status = STATUS_DONE;
    for (size_t i = 0; i < self->sources.files.count; i++) {
        const listed_file *file = &self->sources.files.items[i];
        counts[file->outcome]++;
        if (file->outcome == OUTCOME_TAKEN_IN)
            continue;
        for (size_t w = 0; w < file->warnings.count; w++)
            report_warning("%s: %s", file->shown, file->warnings.items[w]);
        if (file->outcome == OUTCOME_FAILED)
            input_failed(self->arguments, file->shown, file->error);
        if (file->outcome == OUTCOME_FAILED || file->incomplete)
            status = STATUS_UNREADABLE;
    }
    return status;
}

static void print_result(const packer *self, const uint64_t counts[OUTCOME_COUNT]) {
    if (!option_given(self->arguments, &option_json)) {
        print_text(stdout, self->stage.typed);
        printf(": %s cooked, %s copied, %s unchanged, %s failed; %s\n",
               count_text(counts[OUTCOME_COOKED]).text, count_text(counts[OUTCOME_COPIED]).text,
               count_text(counts[OUTCOME_UNCHANGED]).text, count_text(counts[OUTCOME_FAILED]).text,
               size_text(self->stage.bytes).text);
        return;
    }
    json *json = json_begin(stdout);
    json_text(json, "output", self->stage.typed);
    json_number(json, "cooked", counts[OUTCOME_COOKED]);
    json_number(json, "copied", counts[OUTCOME_COPIED]);
    json_number(json, "unchanged", counts[OUTCOME_UNCHANGED]);
    json_number(json, "taken_in", counts[OUTCOME_TAKEN_IN]);
    json_number(json, "failed", counts[OUTCOME_FAILED]);
    json_number(json, "file_bytes", self->stage.bytes);
    if (self->chooser.describe)
        self->chooser.describe(self->chooser.user, json);
    json_end(json);
}

static exit_status cook_all(packer *self) {
    sources *sources = &self->sources;
    for (size_t i = 0; i < sources->files.count; i++)
        if (may_be_model(&sources->files.items[i]))
            list_push(&self->files, &sources->files.items[i]);
    run_pass(self, "reading models", survey_model);
    if (!spares_needs(self))
        return STATUS_USAGE;
    if (!stage_open(&self->stage))
        return STATUS_UNREADABLE;
    self->shared = sharing_decide(sources);
    cook_models(self);
    for (size_t i = 0; i < sources->files.count; i++)
        if (sources->files.items[i].outcome == OUTCOME_PENDING)
            list_push(&self->files, &sources->files.items[i]);
    run_pass(self, "cooking pictures", write_other);

    uint64_t counts[OUTCOME_COUNT] = {0};
    exit_status status = stage_stopped(&self->stage) ? STATUS_DONE : report_files(self, counts);
    if (!stage_stopped(&self->stage) && !self->stage.written.count) {
        report_error("%s: there is nothing to put in it", self->stage.typed);
        return STATUS_UNREADABLE;
    }
    // Nothing may hold the old pack open while it is replaced.
    berth_files_destroy(self->outputs);
    self->outputs = NULL;
    if (!stage_commit(&self->stage))
        return STATUS_UNREADABLE;
    print_result(self, counts);
    return status;
}

exit_status cook_pack(const arguments *arguments, const asset_options *options,
                      pack_chooser chooser) {
    const berth_profile_desc *device = &options->desc;
    packer self = {arguments,
                   {device->target, device->compress, device->gpu_budget,
                    option_given(arguments, &option_premultiply), device->variants,
                    device->variant_count},
                   chooser,
                   inputs_open(arguments, (berth_log){0}),
                   must_have(berth_files_create(&(berth_files_desc){.unconfined = true}, NULL))};
    exit_status status = STATUS_USAGE;
    if (self.inputs && sources_make(&self.sources, arguments, self.inputs))
        status =
            stage_plan(&self.stage, option_text(arguments, &option_output), &self.sources.places);
    if (status == STATUS_DONE)
        status = cook_all(&self);
    sharing_free(&self.shared);
    sources_free(&self.sources);
    berth_files_destroy(self.outputs);
    berth_files_destroy(self.inputs);
    stage_close(&self.stage);
    return status;
}
