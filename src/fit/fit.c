// The assets are measured, and rungs are chosen. As in streaming, a mesh's rungs are guesses until
// one is chosen; then they are built, and all is chosen again. So are the textures' contrasts,
// until anything has to change.
#include "fit/fit.h"

#include "fit/contrast.h"
#include "fit/parts.h"
#include "fit/sharing.h"
#include "import/import.h"
#include "os/host.h"
#include "profile/profile.h"

#include <stdatomic.h>

enum {
    // Threads take an asset each, but share one that has this much to build, or to decode.
    SHARED_MEMBERS = 8,
    SHARED_TRIANGLES = 200000,
    SHARED_TEXTURES = 4,
    SHARED_TEXELS = 1 << 23,
    // Then every mesh is built, so that the rounds are bounded whatever the guesses.
    MOST_GUESSING_ROUNDS = 24,
};

typedef struct opened {
    size_t input;
    entry_file entry;
    asset *asset;
    atomic_bool failed; // whoever sets it writes `error`
    berth_error error;
} opened;

typedef struct fitting {
    fit_record *record;
    const berth_host *host;
    berth_files *files;
    const berth_fit_desc *desc;
    atomic_bool out_of_memory;
    arbiter arbiter;
    derived_store store;
    ARRAY(choice *) choices;
    bool building_all, contrasts_known;
    ARRAY(size_t) small_inputs; // of those with something to build
    atomic_bool lost_subject;   // in this round
} fitting;

static void for_each(fitting *self, bool threaded, size_t count,
                     void (*run)(void *work, size_t item), void *work) {
    threaded &= self->desc->for_each && count;
    if (threaded)
        self->desc->for_each(self->desc->user, count, run, work);
    for (size_t i = 0; !threaded && i < count; i++)
        run(work, i);
}

static void open_input(const fitting *self, opened *file) {
    const berth_profile_desc *desc = &self->desc->profile;
    asset_options options = {.depth = ASSET_PLACED,
                             .target = desc->target,
                             .variants = desc->variants,
                             .variant_count = desc->variant_count};
    const char *path = self->desc->inputs[file->input].path;
    if (entry_file_open(&file->entry, self->files, path, &file->error)) {
        file->asset = import_asset(file->entry.files, file->entry.source, &options, &file->error);
        if (!file->asset)
            entry_file_close(&file->entry);
    }
    file->failed = !file->asset;
}

// A subject that has failed keeps only its error.
static void close_input(fitting *self, opened *file) {
    if (file->asset) {
        asset_close(file->asset);
        entry_file_close(&file->entry);
    }
    if (!file->failed)
        return;
    subject *subject = &self->record->subjects[file->input];
    subject_free(subject);
    self->lost_subject = true;
    berth_error *kept = arena_alloc(&subject->arena, sizeof *kept);
    if (kept)
        *kept = file->error;
    if (!kept || file->error.code == BERTH_ERROR_MEMORY)
        self->out_of_memory = true;
    subject->error = kept;
}

static void measure_input(void *work, size_t input) {
    fitting *self = work;
    opened file = {input};
    open_input(self, &file);
    if (file.asset)
        file.failed =
            !subject_measure(&self->record->subjects[input], file.asset, &self->desc->inputs[input],
                             &self->desc->profile, &file.error);
    close_input(self, &file);
}

// ---- Weighing

static bool weigh_subjects(fitting *self) {
    subject *first = self->record->subjects, *end = first + self->record->subject_count;
    double logs = 0, count = 0;
    for (const subject *each = first; each < end; each++) {
        logs += each->diagonal > 0 ? log(each->diagonal) : 0;
        count += each->diagonal > 0;
    }
    float typical = self->desc->each || count == 0 ? 0 : (float)exp(logs / count);
    for (subject *each = first; each < end; each++) {
        if (each->pixels == 0)
            each->pixels = loss_pixels_across(each->diagonal, typical);
        for (uint32_t p = 0; p < each->part_count; p++)
            if (!part_weigh(&each->parts[p], each))
                return false;
    }
    return true;
}

// ---- Choosing

// The textures are in the order of their first inputs.
static bool choose(fitting *self) {
    fit_record *record = self->record;
    sharing_weigh(record);
    bool chosen = true;
    for (size_t input = 0, t = 0; chosen && input < record->subject_count; input++) {
        const subject *subject = &record->subjects[input];
        for (; chosen && t < record->textures.count && record->textures.items[t]->input == input;
             t++)
            chosen = array_push(self->host, &self->choices, &record->textures.items[t]->choice);
        for (uint32_t p = 0; chosen && p < subject->part_count; p++)
            chosen = array_push(self->host, &self->choices, &subject->parts[p].choice);
        if (!chosen || !(self->desc->each || input + 1 == record->subject_count))
            continue;
        chosen = choose_rungs(self->host, &self->arbiter, self->choices.items, self->choices.count,
                              profile_budget(&self->desc->profile));
        self->choices.count = 0;
    }
    return chosen;
}

// ---- Building

typedef struct building {
    fitting *fitting;
    opened file;
    ARRAY(shared_texture *) textures;
    ARRAY(member *) members;
} building;

static bool is_due(const fitting *self, const part *part) {
    return !part->built && (self->building_all || part->choice.chosen);
}

// It is measured along with the first asset that has it.
static bool is_due_texture(const subject_texture *texture) {
    return texture->choice && shared_of(texture)->first == texture && shared_of(texture)->due;
}

// A damaged image keeps its guess. It is for cooking to refuse, as it is with no fit.
static void measure_texture(building *self, shared_texture *texture) {
    const asset *asset = self->file.asset;
    const subject *subject = &self->fitting->record->subjects[self->file.input];
    berth_error error;
    if (!contrast_measure(asset, &asset->textures.items[texture->first - subject->textures],
                          &texture->coverage, &texture->contrast, &error) &&
        error.code == BERTH_ERROR_MEMORY)
        self->fitting->out_of_memory = true;
}

// The textures come before the members.
static void build_item(void *work, size_t item) {
    building *self = work;
    berth_error error;
    if (self->file.failed)
        return;
    if (item < self->textures.count)
        measure_texture(self, self->textures.items[item]);
    else if (!member_build(self->members.items[item - self->textures.count], self->file.asset,
                           &self->fitting->store, &error) &&
             !atomic_exchange(&self->file.failed, true))
        self->file.error = error;
}

static bool has_changed(const subject *subject, const asset *asset) {
    bool changed = asset->meshes.count != subject->mesh_count ||
                   asset->textures.count != subject->texture_count;
    for (uint32_t t = 0; !changed && t < subject->texture_count; t++)
        changed = subject->textures[t].form_count &&
                  !asset->images.items[asset->textures.items[t].image].source;
    return changed;
}

static void build_input(fitting *self, size_t input, bool threaded) {
    subject *subject = &self->record->subjects[input];
    building work = {self, {input}};
    open_input(self, &work.file);
    if (work.file.asset && has_changed(subject, work.file.asset)) {
        error_set(&work.file.error, BERTH_ERROR_IO, "it has changed while it was read");
        error_name(&work.file.error, source_name(work.file.asset->source));
        work.file.failed = true;
    }
    for (uint32_t t = 0; t < subject->texture_count; t++)
        if (is_due_texture(&subject->textures[t]) &&
            !array_push(self->host, &work.textures, shared_of(&subject->textures[t])))
            self->out_of_memory = true;
    for (const part *each = subject->parts; each < subject->parts + subject->part_count; each++)
        for (uint32_t m = 0; is_due(self, each) && m < each->member_count; m++)
            if (!array_push(self->host, &work.members, &each->members[m]))
                self->out_of_memory = true;
    for_each(self, threaded, work.textures.count + work.members.count, build_item, &work);
    array_free(self->host, &work.textures);
    array_free(self->host, &work.members);
    close_input(self, &work.file);
    for (uint32_t p = 0; p < subject->part_count; p++) {
        part *part = &subject->parts[p];
        if (!is_due(self, part))
            continue;
        part->built = true;
        if (!part_weigh(part, subject))
            self->out_of_memory = true;
    }
}

static void build_small_input(void *work, size_t item) {
    fitting *self = work;
    build_input(self, self->small_inputs.items[item], false);
}

typedef struct workload {
    uint64_t members, triangles, textures, texels;
} workload;

static workload workload_of(const fitting *self, const subject *subject) {
    workload due = {0};
    for (const part *each = subject->parts; each < subject->parts + subject->part_count; each++)
        for (uint32_t m = 0; is_due(self, each) && m < each->member_count; m++, due.members++)
            due.triangles += each->members[m].triangles;
    for (uint32_t t = 0; t < subject->texture_count; t++) {
        due.textures += is_due_texture(&subject->textures[t]);
        due.texels += is_due_texture(&subject->textures[t]) ? subject->textures[t].texels : 0;
    }
    return due;
}

static bool anything_changes(const fit_record *record) {
    bool changes = false;
    for (size_t t = 0; t < record->textures.count; t++)
        changes |= record->textures.items[t]->choice.chosen != 0;
    for (size_t input = 0; input < record->subject_count; input++)
        for (uint32_t p = 0; p < record->subjects[input].part_count; p++)
            changes |= record->subjects[input].parts[p].choice.chosen != 0;
    return changes;
}

// Replaces the guesses that the choice rests on, or `all`. False if there were none.
static bool replace_guesses(fitting *self, bool all) {
    fit_record *record = self->record;
    self->building_all = all;
    self->lost_subject = false;
    self->small_inputs.count = 0;
    if (!self->contrasts_known && anything_changes(record)) {
        self->contrasts_known = true;
        if (!sharing_pick_for_measuring(record))
            self->out_of_memory = true;
    }
    bool any = false;
    for (size_t input = 0; input < record->subject_count; input++) {
        workload due = workload_of(self, &record->subjects[input]);
        any |= due.members || due.textures;
        if ((due.members >= SHARED_MEMBERS && due.triangles >= SHARED_TRIANGLES) ||
            (due.textures >= SHARED_TEXTURES && due.texels >= SHARED_TEXELS))
            build_input(self, input, true);
        else if ((due.members || due.textures) &&
                 !array_push(self->host, &self->small_inputs, input))
            self->out_of_memory = true;
    }
    for_each(self, true, self->small_inputs.count, build_small_input, self);
    for (size_t t = 0; t < record->textures.count; t++)
        record->textures.items[t]->due = false;
    // It has taken its textures with it.
    self->contrasts_known &= !self->lost_subject;
    if (self->lost_subject && !sharing_find(record, self->desc->each))
        self->out_of_memory = true;
    return any;
}

static bool make_fit(fitting *self) {
    fit_record *record = self->record;
    if (!mem_table(self->host, record->subjects, self->desc->input_count))
        return false;
    for (; record->subject_count < self->desc->input_count; record->subject_count++)
        record->subjects[record->subject_count].arena.host = &record->host;
    for_each(self, true, record->subject_count, measure_input, self);
    if (self->out_of_memory || !weigh_subjects(self) || !sharing_find(record, self->desc->each))
        return false;
    for (uint32_t round = 0; !self->out_of_memory && choose(self); round++)
        if (!replace_guesses(self, round == MOST_GUESSING_ROUNDS) && !self->out_of_memory)
            return fit_list_changes(record, profile_budget(&self->desc->profile), self->desc->each);
    return false;
}

berth_fit *berth_fit_files(berth_files *files, const berth_fit_desc *desc, berth_error *error) {
    berth_host host = files ? *files_host(files) : host_resolve(NULL);
    fit_record *record = mem_zalloc(&host, sizeof *record);
    fitting *self = record ? mem_zalloc(&host, sizeof *self) : NULL;
    bool made = false;
    if (record) {
        record->host = host;
        record->arena.host = &record->host;
    }
    if (self) {
        self->record = record;
        self->host = &record->host;
        self->files = files;
        self->desc = desc ? desc : &(const berth_fit_desc){0};
        arbiter_init(&self->arbiter);
        store_init(&self->store, self->host, UINT64_MAX);
        made = make_fit(self);
        store_destroy(&self->store);
        array_free(&host, &self->choices);
        array_free(&host, &self->small_inputs);
        mem_free(&host, self);
    }
    if (made)
        return &record->fit;
    berth_fit_free((berth_fit *)record);
    (void)fail_memory(error);
    return NULL;
}

void berth_fit_free(berth_fit *fit) {
    if (!fit)
        return;
    fit_record *record = (fit_record *)fit;
    berth_host host = record->host;
    for (size_t i = 0; i < record->subject_count; i++)
        subject_free(&record->subjects[i]);
    mem_free(&host, record->subjects);
    array_free(&host, &record->textures);
    arena_free(&record->arena);
    mem_free(&host, record);
}
