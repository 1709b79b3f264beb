#include "fit/parts.h"

#include "base/space.h"
#include "detail/intake.h"
#include "fit/rungs.h"

#include <string.h>

// ---- Finding

static uint32_t buffer_of(const asset *asset, const asset_mesh *mesh, uint32_t attribute) {
    return asset_mesh_array(asset, mesh, attribute)->buffer;
}

// Each buffer links to an earlier one of its part, or to itself if it is the first.
static uint32_t first_of(uint32_t *links, uint32_t buffer) {
    while (links[buffer] != buffer)
        buffer = links[buffer] = links[links[buffer]];
    return buffer;
}

// Leaves each buffer's part in `links`, and returns how many there are.
static uint32_t link_buffers(const asset *asset, uint32_t *links) {
    for (uint32_t b = 0; b < asset->buffers.count; b++)
        links[b] = b;
    for (size_t m = 0; m < asset->meshes.count; m++) {
        const asset_mesh *mesh = &asset->meshes.items[m];
        for (uint32_t a = 1; a < mesh->attribute_count; a++) {
            uint32_t one = first_of(links, buffer_of(asset, mesh, 0));
            uint32_t other = first_of(links, buffer_of(asset, mesh, a));
            links[MAX(one, other)] = MIN(one, other);
        }
    }
    uint32_t count = 0;
    for (uint32_t b = 0; b < asset->buffers.count; b++)
        links[b] = links[b] == b ? count++ : links[links[b]];
    return count;
}

// A mesh that is decoded whole may have other counts than it declares.
static bool add_true_bytes(const asset *asset, uint32_t buffer, uint64_t *bytes,
                           berth_error *error) {
    buffer_facts facts = {.bytes = asset->buffers.items[buffer].bytes};
    if (asset->accuracy != BERTH_ACCURACY_EXACT &&
        asset->meshes.items[asset->buffers.items[buffer].first_mesh].decoded_whole) {
        producer *decoder = asset_open_buffer(asset, buffer, &facts, NULL, error);
        if (!decoder)
            return false;
        decoder->destroy(decoder);
    }
    *bytes = sat_add(*bytes, facts.bytes);
    return true;
}

static struct member_rung rung_of(const detail_rung *rung) {
    return (struct member_rung){
        rung->bytes, OR_DEFAULT(rung->size.indices / 3, rung->size.vertices), rung->error};
}

static bool guess_rungs(member *member, const asset *asset) {
    if (!mem_table(asset->host, member->rungs, DETAIL_GUESSES))
        return false;
    for (; member->rung_count < DETAIL_GUESSES; member->rung_count++) {
        detail_rung guess = detail_guess(asset, &asset->meshes.items[member->mesh],
                                         DETAIL_GUESSES - 1 - member->rung_count);
        member->rungs[member->rung_count] = rung_of(&guess);
    }
    return true;
}

// `known` has the members by their attributes.
static bool add_mesh(part *part, const asset *asset, uint32_t index, mesh_scale scale, map *known) {
    const asset_mesh *mesh = &asset->meshes.items[index];
    map_value *entry =
        map_insert(asset->host, known, asset->attributes.items + mesh->first_attribute,
                   mesh->attribute_count * sizeof(asset_attribute));
    if (!entry)
        return false;
    member *same = entry->pointer;
    if (!same || asset->meshes.items[same->mesh].topology != mesh->topology) {
        entry->pointer = same = &part->members[part->member_count++];
        *same = (member){index, .triangles = intake_primitive_count(asset, mesh)};
        if (!guess_rungs(same, asset))
            return false;
    }
    // Its outline is taken to fill a quarter of the square around it.
    float diagonal = box_diagonal(&mesh->bounds);
    same->extent.area += fminf(diagonal * diagonal * scale.squares / 4, 1);
    same->extent.grain = MAX(same->extent.grain, scale.largest);
    return true;
}

// Only a part whose every mesh can be coarsened gets members.
static bool add_meshes(subject *self, const asset *asset, const mesh_scale *scales, bool protect) {
    for (uint32_t m = 0; m < self->mesh_count; m++) {
        part *part = &self->parts[self->mesh_parts[m]];
        part->mesh_count++;
        part->built |= protect || !detail_suits(asset, &asset->meshes.items[m]);
    }
    map known = {0};
    bool added = true;
    for (uint32_t m = 0; added && m < self->mesh_count; m++) {
        part *part = &self->parts[self->mesh_parts[m]];
        const char *name = asset->meshes.items[m].name;
        if (part->built)
            continue;
        if (!part->members) {
            part->members = arena_alloc(&self->arena, part->mesh_count * sizeof(member));
            part->name = arena_text(&self->arena, name, strlen(name));
        }
        added = part->members && part->name && add_mesh(part, asset, m, scales[m], &known);
    }
    map_free(asset->host, &known);
    return added;
}

bool parts_find(subject *self, const asset *asset, const mesh_scale *scales, bool protect,
                berth_error *error) {
    uint32_t *links;
    if (!mem_table(asset->host, links, asset->buffers.count))
        return fail_memory(error);
    uint32_t count = link_buffers(asset, links);
    self->parts = arena_alloc(&self->arena, count * sizeof(part));
    self->mesh_parts = arena_alloc(&self->arena, asset->meshes.count * sizeof(uint32_t));
    bool found = (self->parts && self->mesh_parts) || fail_memory(error);
    self->part_count = found ? count : 0;
    for (uint32_t b = 0; found && b < asset->buffers.count; b++)
        found = add_true_bytes(asset, b, &self->parts[links[b]].bytes, error);
    for (; found && self->mesh_count < asset->meshes.count; self->mesh_count++)
        self->mesh_parts[self->mesh_count] =
            links[buffer_of(asset, &asset->meshes.items[self->mesh_count], 0)];
    mem_free(asset->host, links);
    return found && (add_meshes(self, asset, scales, protect) || fail_memory(error));
}

// ---- Rungs

bool member_build(member *member, const asset *asset, derived_store *store, berth_error *error) {
    detail *made;
    if (!rungs_build(asset, &asset->meshes.items[member->mesh], store, &made, error))
        return false;
    uint32_t count = made ? made->rung_count : 0;
    mem_free(asset->host, member->rungs);
    bool kept = mem_table(asset->host, member->rungs, count) || fail_memory(error);
    for (member->rung_count = 0; kept && member->rung_count < count; member->rung_count++)
        member->rungs[member->rung_count] = rung_of(&made->rungs[count - 1 - member->rung_count]);
    detail_free(made);
    return kept;
}

const struct member_rung *member_at(const member *member, uint32_t rung) {
    return &member->rungs[MIN(rung, member->rung_count) - 1];
}

bool part_weigh(part *part, subject *subject) {
    uint32_t most = 0, fewest = UINT32_MAX;
    for (uint32_t m = 0; m < part->member_count; m++) {
        most = MAX(most, part->members[m].rung_count);
        fewest = MIN(fewest, part->members[m].rung_count);
    }
    uint32_t count = 1 + (fewest ? most : 0);
    fit_rung *rungs = arena_alloc(&subject->arena, count * sizeof *rungs);
    if (!rungs)
        return false;
    part->choice = (choice){rungs, count};
    rungs[0].bytes = part->bytes;
    for (uint32_t r = 1; r < count; r++) {
        for (const member *each = part->members; each < part->members + part->member_count;
             each++) {
            rungs[r].bytes += member_at(each, r)->bytes;
            rungs[r].loss += loss_of_mesh(each->extent, subject->pixels, member_at(each, r)->error);
        }
    }
    return true;
}
