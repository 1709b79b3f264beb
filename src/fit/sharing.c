#include "fit/sharing.h"

#include "base/arith.h"

#include <stdlib.h>

// A few seconds of decoding.
static const uint64_t MOST_MEASURED_TEXELS = UINT64_C(1) << 29;

static shared_texture *create_texture(fit_record *record, const subject_texture *first,
                                      size_t input) {
    shared_texture *made =
        arena_alloc(&record->arena, sizeof *made + first->form_count * sizeof(fit_rung));
    if (!made || !array_push(&record->host, &record->textures, made))
        return NULL;
    *made = (shared_texture){{(fit_rung *)(made + 1), first->form_count},
                             first,
                             input,
                             .contrast = loss_typical_contrast()};
    for (uint32_t i = 0; i < first->form_count; i++)
        made->choice.rungs[i].bytes = first->forms[i].bytes;
    return made;
}

static void add_user(shared_texture *shared, subject_texture *user) {
    user->choice = &shared->choice;
    shared->users++;
    coverage_add(&shared->coverage, &user->coverage);
    if (user->protect)
        shared->choice.count = 1;
}

bool sharing_find(fit_record *record, bool each) {
    record->textures.count = 0;
    map known = {0};
    bool shared = true;
    for (size_t input = 0; shared && input < record->subject_count; input++) {
        subject *subject = &record->subjects[input];
        for (uint32_t i = 0; shared && i < subject->texture_count; i++) {
            subject_texture *texture = &subject->textures[i];
            if (!texture->form_count)
                continue;
            map_value *entry =
                map_insert(&record->host, &known, &texture->key, sizeof texture->key);
            if (entry && (!entry->pointer || each))
                entry->pointer = create_texture(record, texture, input);
            if ((shared = entry && entry->pointer))
                add_user(entry->pointer, texture);
        }
    }
    map_free(&record->host, &known);
    return shared;
}

static int compare_sizes(const void *left, const void *right) {
    const shared_texture *a = *(shared_texture *const *)left, *b = *(shared_texture *const *)right;
    if (a->first->texels != b->first->texels)
        return a->first->texels > b->first->texels ? -1 : 1;
    if (a->input != b->input)
        return a->input < b->input ? -1 : 1;
    return a->first < b->first ? -1 : a->first > b->first;
}

bool sharing_pick_for_measuring(fit_record *record) {
    shared_texture **sorted;
    if (!mem_table(&record->host, sorted, record->textures.count))
        return false;
    size_t count = 0;
    for (size_t i = 0; i < record->textures.count; i++)
        if (record->textures.items[i]->choice.count > 1)
            sorted[count++] = record->textures.items[i];
    if (count)
        qsort(sorted, count, sizeof(shared_texture *), compare_sizes);
    uint64_t left = MOST_MEASURED_TEXELS;
    for (size_t i = 0; i < count; i++) {
        sorted[i]->due = sorted[i]->first->texels <= left;
        left -= sorted[i]->due ? sorted[i]->first->texels : 0;
    }
    mem_free(&record->host, sorted);
    return true;
}

// The forms are the first user's: another's differ only in where they start.
static void add_loss(shared_texture *shared, const subject_texture *user, float pixels) {
    const texture_form *forms = shared->first->forms;
    for (uint32_t i = 1; i < shared->choice.count; i++)
        shared->choice.rungs[i].loss +=
            loss_of_texture(user->extent, pixels, &shared->contrast, forms[i].level,
                            forms[i].format && !forms[0].format, user->delicate);
}

void sharing_weigh(fit_record *record) {
    for (size_t t = 0; t < record->textures.count; t++)
        for (uint32_t i = 0; i < record->textures.items[t]->choice.count; i++)
            record->textures.items[t]->choice.rungs[i].loss = 0;
    for (size_t input = 0; input < record->subject_count; input++) {
        const subject *subject = &record->subjects[input];
        for (uint32_t t = 0; t < subject->texture_count; t++)
            if (subject->textures[t].choice)
                add_loss(shared_of(&subject->textures[t]), &subject->textures[t], subject->pixels);
    }
}
