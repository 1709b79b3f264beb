#include "stream/model.h"

#include "asset/content.h"
#include "asset/importer.h"
#include "asset/variants.h"
#include "base/arith.h"
#include "base/space.h"
#include "cache/models.h"
#include "detail/detail.h"
#include "profile/profile.h"
#include "source/digest.h"

#include <string.h>

// Of a file whose key tells only its size. A larger one is sampled.
#define MOST_DIGESTED_BYTES BERTH_MIB

void model_free(model *model) {
    if (!model)
        return;
    asset *asset = model->asset;
    for (size_t i = 0; model->images && i < asset->images.count; i++)
        twins_leave(model->twins, &model->images[i]);
    const void *blocks[] = {
        model->meshes,         model->mesh_buffers,       model->buffer_meshes,
        model->placements,     model->buffer_mesh_starts, model->placement_starts,
        model->images,         model->placement_nodes,    model->placement_of,
        model->item_placements};
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        mem_free(asset->host, blocks[i]);
    tree_free(&model->tree, asset->host);
    model_tie_close(model->tie);
    berth_profile_free(model->profile);
    mem_free(asset->host, model);
    asset_close(asset);
}

// Turns a count per key into the end of each key's range. Filling each range from its end backwards
// then leaves its start.
static void sum_counts(uint32_t *starts, uint32_t keys) {
    for (uint32_t key = 1; key <= keys; key++)
        starts[key] += starts[key - 1];
}

static void link_meshes_and_buffers(model *model) {
    const asset *asset = model->asset;
    // Until it is filled, this table holds the last mesh to list each buffer, from 1.
    uint32_t *last_mesh = model->buffer_meshes, links = 0;
    for (uint32_t m = 0; m < model->mesh_count; m++) {
        const asset_mesh *given = &asset->meshes.items[m];
        model->meshes[m] = (model_mesh){.first_buffer = links, .material = given->material};
        for (uint32_t a = 0; a < given->attribute_count; a++) {
            uint32_t buffer = asset_mesh_array(asset, given, a)->buffer;
            if (last_mesh[buffer] == m + 1)
                continue;
            last_mesh[buffer] = m + 1;
            model->mesh_buffers[links++] = buffer;
            model->meshes[m].buffer_count++;
            model->buffer_mesh_starts[buffer]++;
        }
    }
    sum_counts(model->buffer_mesh_starts, model->buffer_count);
    for (uint32_t m = model->mesh_count; m--;)
        for (uint32_t i = 0; i < model->meshes[m].buffer_count; i++)
            model->buffer_meshes[--model->buffer_mesh_starts[model_mesh_buffer(model, m, i)]] = m;
}

static void share_out_buffers(model *model) {
    for (uint32_t b = 0; b < model->buffer_count; b++) {
        uint32_t first = model->buffer_mesh_starts[b], end = model->buffer_mesh_starts[b + 1];
        for (uint32_t i = first; i < end; i++) {
            model_mesh *mesh = &model->meshes[model->buffer_meshes[i]];
            mesh->share_bytes += model->asset->buffers.items[b].bytes / (end - first);
            mesh->shares_buffers |= end - first > 1;
        }
    }
}

static bool same_geometry(const asset *asset, const asset_mesh *a, const asset_mesh *b) {
    const asset_attribute *all = asset->attributes.items;
    bool same = a->topology == b->topology && a->attribute_count == b->attribute_count;
    for (uint32_t i = 0; same && i < a->attribute_count; i++) {
        const asset_attribute *x = &all[a->first_attribute + i], *y = &all[b->first_attribute + i];
        same = x->array == y->array && x->semantic == y->semantic && x->set == y->set &&
               x->morph_target == y->morph_target;
    }
    return same;
}

// The meshes before it have theirs.
static housing housing_of(const model *model, uint32_t index) {
    const asset *asset = model->asset;
    const asset_mesh *mesh = &asset->meshes.items[index];
    if (model->detail == BERTH_DETAIL_EXACT || !detail_suits(asset, mesh))
        return HOUSING_NONE;
    if (model->meshes[index].buffer_count > 1)
        return HOUSING_SPARE;
    const uint32_t *starts = model->buffer_mesh_starts + model_mesh_buffer(model, index, 0);
    uint32_t first = model->buffer_meshes[starts[0]];
    if (first != index)
        return model->meshes[first].housing == HOUSING_OWN ? HOUSING_SHARED : HOUSING_SPARE;
    for (uint32_t i = starts[0] + 1; i < starts[1]; i++)
        if (!same_geometry(asset, mesh, &asset->meshes.items[model->buffer_meshes[i]]))
            return HOUSING_SPARE;
    return HOUSING_OWN;
}

static void house_rungs(model *model) {
    for (uint32_t m = 0; m < model->mesh_count; m++) {
        const asset_mesh *given = &model->asset->meshes.items[m];
        model_mesh *mesh = &model->meshes[m];
        mesh->housing = (uint8_t)housing_of(model, m);
        mesh->diagonal = MAX(box_diagonal(&given->bounds), 1e-30F);
        if (mesh->housing)
            mesh->root_bytes = (uint16_t)detail_guess(model->asset, given, 0).bytes;
    }
}

static void place_meshes(model *model) {
    asset *asset = model->asset;
    for (size_t i = 0; i < asset->placements.count; i++)
        model->placement_starts[asset->placements.items[i].mesh]++;
    sum_counts(model->placement_starts, model->mesh_count);

    model->bounds = BOX_EMPTY;
    for (size_t i = asset->placements.count; i--;) {
        const asset_placement *placement = &asset->placements.items[i];
        uint32_t at = --model->placement_starts[placement->mesh];
        model->placements[at] = placement->transform;
        if (asset->content) {
            model->placement_nodes[at] = asset->content->placements.items[i].node;
            model->placement_of[i] = at;
        }
        berth_box box =
            box_transform(&asset->meshes.items[placement->mesh].bounds, &placement->transform);
        if (tree_add(&model->tree, &box, asset->content ? (uint32_t)i : placement->mesh))
            box_add_box(&model->bounds, &box);
    }
    if (box_is_empty(&model->bounds))
        model->bounds = (berth_box){{0}, {0}};
    if (!asset->keeps_placements)
        array_free(asset->host, &asset->placements);
}

// While the tree of an asset with content is built, its items' ids are the content's placements.
static void trace_items(model *model) {
    for (uint32_t i = 0; model->asset->content && i < model->tree.item_count; i++) {
        uint32_t *id = &model->tree.items[i].id;
        model->item_placements[i] = model->placement_of[*id];
        *id = model->asset->content->placements.items[*id].mesh;
    }
}

static bool allocate_tables(model *model) {
    const asset *asset = model->asset;
    uint64_t meshes = model->mesh_count, buffers = model->buffer_count;
    uint64_t placements = asset->placements.count, links = 0;
    for (uint32_t m = 0; m < meshes; m++)
        links += asset->meshes.items[m].attribute_count;
    return mem_table(asset->host, model->meshes, meshes) &&
           mem_table(asset->host, model->mesh_buffers, links) &&
           mem_table(asset->host, model->buffer_meshes, MAX(links, buffers)) &&
           mem_table(asset->host, model->buffer_mesh_starts, buffers + 1) &&
           mem_table(asset->host, model->placements, placements) &&
           mem_table(asset->host, model->placement_starts, meshes + 1) &&
           (!asset->content || (mem_table(asset->host, model->placement_nodes, placements) &&
                                mem_table(asset->host, model->placement_of, placements) &&
                                mem_table(asset->host, model->item_placements, placements))) &&
           mem_table(asset->host, model->tree.items, placements) &&
           mem_table(asset->host, model->images, asset->images.count);
}

static bool identify_images(model *model) {
    for (size_t i = 0; i < model->asset->images.count; i++) {
        const asset_image *image = &model->asset->images.items[i];
        model->images[i] = (twin){.source = image->source, .model = model};
        if (image->source && !twins_join(model->twins, &model->images[i], &image->header))
            return false;
    }
    return true;
}

static bool add_to_digest(source *file, uint64_t *digest, berth_error *error) {
    uint64_t both[2] = {*digest};
    if (!file || !source_changes_unseen(file))
        return true;
    bool read = source_digest(file, MOST_DIGESTED_BYTES, &both[1], error);
    *digest = hash_bytes(both, sizeof both);
    return read;
}

// Images are left out: reading them would cost more than all the rest of opening.
static bool take_digest(const asset *asset, uint64_t *digest, berth_error *error) {
    *digest = 0;
    bool read = asset->lone_image || add_to_digest(asset->source, digest, error);
    for (size_t i = 0; read && i < asset->lookups.count; i++)
        if (!asset->lookups.items[i].image)
            read = add_to_digest(asset->lookups.items[i].found, digest, error);
    return read;
}

berth_profile *model_profile(const model *model, const asset *asset, berth_error *error) {
    // What is compressed only when short is wanted exact.
    berth_profile_desc desc = {.target = asset->options.target};
    desc.compress =
        model->compress == BERTH_COMPRESS_ALWAYS ? model->compress : BERTH_COMPRESS_NEVER;
    return profile_of_asset(asset, &desc, error);
}

static bool fill_in(model *model, const cancel_flag *cancel, berth_error *error) {
    const asset *asset = model->asset;
    model->profile = model_profile(model, asset, error);
    if (!model->profile || !take_digest(asset, &model->digest, error) || !may_go_on(cancel, error))
        return false;
    if (!allocate_tables(model) || !identify_images(model))
        return fail_memory(error);
    static void (*const stages[])(struct model *) = {link_meshes_and_buffers, share_out_buffers,
                                                     house_rungs, place_meshes};
    for (size_t i = 0; i < COUNT_OF(stages) && !is_cancelled(cancel); i++)
        stages[i](model);
    if (!tree_build(&model->tree, asset->host, cancel))
        return may_go_on(cancel, error) && fail_memory(error);
    trace_items(model);
    return true;
}

model *model_build(asset *asset, twins *twins, bool premultiply, berth_compress compress,
                   berth_detail detail, const cancel_flag *cancel, berth_error *error) {
    model *made = mem_alloc(asset->host, sizeof *made);
    if (made)
        *made = (model){.asset = asset,
                        .twins = twins,
                        .premultiply = premultiply,
                        .compress = compress,
                        .detail = detail,
                        .mesh_count = (uint32_t)asset->meshes.count,
                        .buffer_count = (uint32_t)asset->buffers.count,
                        .texture_count = variants_texture_count(asset),
                        .default_material = asset_default_material()};
    if (made ? fill_in(made, cancel, error) : fail_memory(error))
        return made;
    error_name(error, source_name(asset->source));
    if (made)
        model_free(made);
    else
        asset_close(asset);
    return NULL;
}

static bool same_file(const source *a, const source *b) {
    return a && b ? strcmp(source_key(a), source_key(b)) == 0 : a == b;
}

bool model_is_current(const model *model, source *file) {
    const asset *asset = model->asset;
    berth_error ignored;
    bool same = !asset->read_failed && same_file(asset->source, file);
    for (size_t i = 0; same && i < asset->lookups.count; i++) {
        const asset_lookup *lookup = &asset->lookups.items[i];
        bool respelled;
        source *found =
            files_resolve(asset->files, lookup->from, lookup->reference, &respelled, &ignored);
        same = same_file(found, lookup->found);
        source_release(found);
    }
    uint64_t digest;
    return same && take_digest(asset, &digest, &ignored) && digest == model->digest;
}
