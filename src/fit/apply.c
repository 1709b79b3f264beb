// From the chosen rungs to a cooking's choices.
#include "fit/fit.h"

#include <string.h>

// Both list the default variant's textures in one order, so the search from `*next` is short, and
// tells apart images of one name.
static berth_cook_texture *find_texture(berth_cooking *cooking, const subject_texture *texture,
                                        size_t *next) {
    for (size_t tries = 0; tries < cooking->texture_count; tries++) {
        berth_cook_texture *at = &cooking->textures[(*next)++ % cooking->texture_count];
        if (at->usage == texture->key.usage && at->alpha_cutoff == texture->key.alpha_cutoff &&
            strcmp(at->name, texture->name) == 0)
            return at;
    }
    return NULL;
}

bool berth_fit_apply(const berth_fit *fit, size_t input, berth_cooking *cooking) {
    const fit_record *record = (const fit_record *)fit;
    if (input >= record->subject_count || record->subjects[input].error)
        return false;
    const subject *subject = &record->subjects[input];
    bool same = true;
    for (size_t t = 0, next = 0; same && t < subject->texture_count; t++) {
        const choice *choice = subject->textures[t].choice;
        berth_cook_texture *cooked =
            choice ? find_texture(cooking, &subject->textures[t], &next) : NULL;
        same = cooked || !choice;
        if (cooked) {
            const texture_form *form =
                &shared_of(&subject->textures[t])->first->forms[choice->chosen];
            cooked->first_level = form->level;
            cooked->format = form->format;
        }
    }
    for (uint32_t m = 0; same && m < subject->mesh_count; m++) {
        uint32_t rung = subject->parts[subject->mesh_parts[m]].choice.chosen;
        same = !rung || cooking->mesh_count == subject->mesh_count;
        if (rung && same)
            cooking->mesh_rungs[m] = rung;
    }
    return same;
}
