// From the chosen rungs to what the host is told.
#include "fit/fit.h"
#include "fit/parts.h"

#include <stdlib.h>
#include <string.h>

static berth_change change_of(const choice *choice, berth_change_kind kind, size_t input,
                              const char *name, uint32_t users) {
    const fit_rung *chosen = &choice->rungs[choice->chosen];
    return (berth_change){kind,          input,        name, choice->rungs->bytes,
                          chosen->bytes, chosen->loss, users};
}

static berth_change texture_change(const shared_texture *shared) {
    const subject_texture *texture = shared->first;
    const texture_form *form = &texture->forms[shared->choice.chosen];
    berth_change change = change_of(&shared->choice, BERTH_CHANGE_TEXTURE, shared->input,
                                    texture->name, shared->users);
    change.image = texture->image;
    change.usage = texture->key.usage;
    change.first_level = form->level;
    change.before = change.after = texture->shape;
    change.after.levels += texture->shape.levels == 1 ? form->level : 0; // a target without mips
    change.after = berth_shape_from_level(change.after, form->level);
    if (form->format != texture->forms->format)
        change.after.format = form->format;
    return change;
}

static berth_change mesh_change(const part *part, size_t input) {
    berth_change change =
        change_of(&part->choice, BERTH_CHANGE_MESH, input, part->name, part->mesh_count);
    for (const member *each = part->members; each < part->members + part->member_count; each++) {
        const struct member_rung *rung = member_at(each, part->choice.chosen);
        change.before_triangles += each->triangles;
        change.after_triangles += rung->triangles;
        change.error = MAX(change.error, rung->error * each->extent.grain);
    }
    return change;
}

// Only counts them if `changes` is NULL.
static size_t list_changes(const fit_record *record, berth_change *changes) {
    size_t count = 0;
    for (size_t i = 0; i < record->textures.count; i++) {
        const shared_texture *texture = record->textures.items[i];
        if (texture->choice.chosen && changes)
            changes[count] = texture_change(texture);
        count += texture->choice.chosen != 0;
    }
    for (size_t input = 0; input < record->subject_count; input++) {
        for (uint32_t p = 0; p < record->subjects[input].part_count; p++) {
            const part *part = &record->subjects[input].parts[p];
            if (part->choice.chosen && changes)
                changes[count] = mesh_change(part, input);
            count += part->choice.chosen != 0;
        }
    }
    return count;
}

static int compare_changes(const void *left, const void *right) {
    const berth_change *a = left, *b = right;
    if (a->loss != b->loss)
        return a->loss > b->loss ? -1 : 1;
    if (a->input != b->input)
        return a->input < b->input ? -1 : 1;
    int order = strcmp(a->name, b->name);
    return order ? order : (int)a->usage - (int)b->usage;
}

static void add_choice(const choice *choice, uint64_t *before, uint64_t *after) {
    *before = sat_add(*before, choice->rungs->bytes);
    *after = sat_add(*after, choice->rungs[choice->chosen].bytes);
}

// Assets that are fitted one by one still share a texture where they have chosen alike.
static bool add_textures(fit_record *record) {
    map known = {0}; // a bit for each rung that is counted
    bool added = true;
    for (size_t i = 0; added && i < record->textures.count; i++) {
        const shared_texture *texture = record->textures.items[i];
        const choice *choice = &texture->choice;
        map_value *seen =
            map_insert(&record->host, &known, &texture->first->key, sizeof(texture_key));
        if (!(added = seen))
            break;
        if (!seen->number)
            record->fit.before_bytes = sat_add(record->fit.before_bytes, choice->rungs->bytes);
        if (!(seen->number >> choice->chosen & 1))
            record->fit.after_bytes =
                sat_add(record->fit.after_bytes, choice->rungs[choice->chosen].bytes);
        seen->number |= UINT64_C(1) << choice->chosen;
    }
    map_free(&record->host, &known);
    return added;
}

static berth_fit_result add_subject(berth_fit *fit, const subject *subject) {
    berth_fit_result result = {subject->error};
    for (uint32_t p = 0; p < subject->part_count; p++) {
        add_choice(&subject->parts[p].choice, &result.before_bytes, &result.after_bytes);
        add_choice(&subject->parts[p].choice, &fit->before_bytes, &fit->after_bytes);
    }
    for (uint32_t t = 0; t < subject->texture_count; t++)
        if (subject->textures[t].choice)
            add_choice(subject->textures[t].choice, &result.before_bytes, &result.after_bytes);
    return result;
}

bool fit_list_changes(fit_record *record, uint64_t budget, bool each) {
    berth_fit *fit = &record->fit;
    fit->change_count = list_changes(record, NULL);
    berth_change *changes = arena_alloc(&record->arena, fit->change_count * sizeof *changes);
    berth_fit_result *results =
        arena_alloc(&record->arena, record->subject_count * sizeof *results);
    if (!changes || !results || !add_textures(record))
        return false;
    uint64_t largest = 0;
    for (size_t i = 0; i < record->subject_count; i++) {
        results[i] = add_subject(fit, &record->subjects[i]);
        largest = MAX(largest, results[i].after_bytes);
    }
    fit->fits = (each ? largest : fit->after_bytes) <= budget;
    fit->results = results;
    fit->changes = changes;

    list_changes(record, changes);
    qsort(changes, fit->change_count, sizeof *changes, compare_changes);
    double lost = 0;
    for (size_t i = 0; i < fit->change_count; i++)
        lost += changes[i].loss;
    for (size_t i = 0; i < fit->change_count; i++)
        changes[i].loss = (float)(changes[i].loss / lost);
    return true;
}
