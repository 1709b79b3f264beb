// A fit while it is being made, with the memory that it owns.
#pragma once

#include "fit/subject.h"

// A texture, for all the assets that have it.
typedef struct shared_texture {
    choice choice;
    const subject_texture *first;
    size_t input; // that has the first
    uint32_t users;
    bool due;          // to be measured
    coverage coverage; // of all users
    contrast contrast;
} shared_texture;

// NULL for a texture without forms.
static inline shared_texture *shared_of(const subject_texture *user) {
    return user->choice ? CONTAINER_OF(user->choice, shared_texture, choice) : NULL;
}

typedef struct fit_record {
    berth_fit fit;
    berth_host host; // a copy, as the fit may outlive its files
    arena arena;
    subject *subjects; // beside the inputs
    size_t subject_count;
    ARRAY(shared_texture *) textures;
} fit_record;

// Fills in `fit` from what was chosen. False if memory ran out.
bool fit_list_changes(fit_record *record, uint64_t budget, bool each);
