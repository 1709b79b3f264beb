#include "stream/draws.h"

#include "base/arith.h"
#include "detail/vertex.h"

#include <math.h>

// The first class ends at 2^-8 pixels.
enum {
    CLASSES_PER_OCTAVE = 4,
    LEAST_OCTAVE = -8
};

bool draws_init(draw_list *list, const model *model) {
    const asset *asset = model->asset;
    uint32_t widest = 0;
    uint64_t attributes = 0; // a coarser rung has indices even where its mesh has none
    for (uint32_t m = 0; m < model->mesh_count; m++) {
        widest = MAX(widest, asset->meshes.items[m].attribute_count);
        attributes += asset->meshes.items[m].attribute_count + 1;
    }
    *list = (draw_list){.model = model};
    if (!mem_table(asset->host, list->draws, model->mesh_count) ||
        !mem_table(asset->host, list->textures, model->texture_count) ||
        !mem_table(asset->host, list->buffers, model->buffer_count) ||
        !mem_table(asset->host, list->meshes, model->mesh_count) ||
        !mem_table(asset->host, list->attributes, attributes) ||
        !mem_table(asset->host, list->decoded, widest) ||
        ((asset->content || asset->variants) &&
         !mem_table(asset->host, list->changed, model->mesh_count)))
        return false;
    for (uint32_t m = 0, next = 0; m < model->mesh_count; m++) {
        uint32_t buffers = model->meshes[m].buffer_count;
        list->meshes[m] = (drawn_mesh){buffers, buffers, ASSET_NONE, next};
        next += asset->meshes.items[m].attribute_count + 1;
    }
    return true;
}

void draws_free(draw_list *list) {
    const void *blocks[] = {list->draws,      list->textures, list->buffers, list->meshes,
                            list->attributes, list->decoded,  list->changed};
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        mem_free(list->model->asset->host, blocks[i]);
}

static berth_draw start_draw(const model *model, uint32_t index,
                             const berth_attribute *attributes) {
    const asset_mesh *given = &model->asset->meshes.items[index];
    return (berth_draw){
        .mesh = index,
        .topology = given->topology,
        .attributes = attributes,
        .material = model_material(model, index),
        .bounds = given->bounds,
        .placements = model->placements + model->placement_starts[index],
        .nodes =
            model->placement_nodes ? model->placement_nodes + model->placement_starts[index] : NULL,
        .placement_count = model->placement_starts[index + 1] - model->placement_starts[index],
    };
}

static void describe_array(const asset *asset, const asset_attribute *use, const asset_array *array,
                           uint32_t slot, berth_attribute *attribute, berth_draw *draw) {
    bool custom = use->semantic == BERTH_SEMANTIC_CUSTOM;
    *attribute = (berth_attribute){
        .semantic = use->semantic,
        .name = custom ? asset->custom_names.items[use->set] : NULL,
        .set = custom ? 0 : use->set,
        .morph_target = use->morph_target,
        .component = array->component,
        .components = array->components,
        .normalized = array->normalized,
        .stride = asset_array_stride(array),
        .slot = slot,
        .offset = array->offset,
    };
    if (use->semantic == BERTH_SEMANTIC_INDEX) {
        draw->indices = attribute;
        draw->index_count = array->count;
        return;
    }
    draw->attribute_count++;
    if (use->semantic == BERTH_SEMANTIC_POSITION && !use->morph_target)
        draw->vertex_count = array->count;
}

static berth_draw describe_exact(draw_list *list, uint32_t index, berth_attribute *attributes) {
    const model *model = list->model;
    const asset *asset = model->asset;
    const asset_mesh *given = &asset->meshes.items[index];
    berth_draw draw = start_draw(model, index, attributes);
    if (given->decoded_whole)
        asset_decoded_arrays(asset, given, list->buffers[model_mesh_buffer(model, index, 0)].facts,
                             list->decoded);
    for (uint32_t i = 0; i < given->attribute_count; i++) {
        const asset_attribute *use = &asset->attributes.items[given->first_attribute + i];
        const asset_array *array =
            given->decoded_whole ? &list->decoded[i] : &asset->arrays.items[use->array];
        describe_array(asset, use, array, list->buffers[array->buffer].slot, &attributes[i], &draw);
    }
    // A mesh that turned out empty is resident, but there is nothing to draw and no buffer.
    if (!draw.vertex_count || (draw.indices && !draw.index_count))
        draw.vertex_count = draw.index_count = draw.placement_count = 0;
    return draw;
}

berth_draw draws_describe_coarse(const model *model, uint32_t mesh, coarse_draw coarse,
                                 berth_attribute *attributes) {
    const asset *asset = model->asset;
    const asset_mesh *given = &asset->meshes.items[mesh];
    const asset_attribute *uses = &asset->attributes.items[given->first_attribute];
    asset_array arrays[VERTEX_MOST_ARRAYS + 1];
    detail_arrays(asset, given, coarse.size, arrays);
    berth_draw draw = start_draw(model, mesh, attributes);
    uint32_t i = 0;
    for (; i < given->attribute_count && uses[i].semantic != BERTH_SEMANTIC_INDEX; i++)
        describe_array(asset, &uses[i], &arrays[i], coarse.slot, &attributes[i], &draw);
    if (coarse.size.indices) {
        draw.topology = BERTH_TOPOLOGY_TRIANGLES;
        describe_array(asset, &(asset_attribute){.semantic = BERTH_SEMANTIC_INDEX}, &arrays[i],
                       coarse.slot, &attributes[i], &draw);
    }
    for (i = 0; i < draw.attribute_count + (draw.indices != NULL); i++)
        attributes[i].offset += coarse.offset;
    draw.error = coarse.error;
    return draw;
}

// Each of these takes a mesh out of the totals with -1 before it changes, and puts it back with 1.
static void count_area(draw_list *list, const drawn_mesh *mesh, int change) {
    bool reduced = mesh->missing && mesh->coarse.slot;
    list->wanted_area += (uint64_t)((int64_t)mesh->area * change);
    if (!mesh->missing || (reduced && !mesh->coarse.lagging))
        list->resident_area += (uint64_t)((int64_t)mesh->area * change);
    list->absent += (uint32_t)(mesh->missing && !reduced && mesh->area ? change : 0);
}

static void count_error(draw_list *list, const drawn_mesh *mesh, int change) {
    bool reduced = mesh->missing && mesh->coarse.slot;
    list->reduced += (uint32_t)(reduced ? change : 0);
    if (!reduced || mesh->paged || !(mesh->scale > 0))
        return;
    float class =
        ceilf((log2f(mesh->coarse.error * mesh->scale) - LEAST_OCTAVE) * CLASSES_PER_OCTAVE);
    list->errors[class > 0 ? (size_t)MIN(class, ERROR_CLASSES - 1) : 0] += (uint32_t)change;
}

static void count_mesh(draw_list *list, const drawn_mesh *mesh, int change) {
    count_area(list, mesh, change);
    count_error(list, mesh, change);
}

float draws_worst_pixels(const draw_list *list) {
    for (int class = ERROR_CLASSES; list->reduced && class --;)
        if (list->errors[class])
            return exp2f((float)class / CLASSES_PER_OCTAVE + LEAST_OCTAVE);
    return 0;
}

// Brings a mesh's entry up to date. If its data has not `moved`, that is only whether it is wanted.
static void relist(draw_list *list, uint32_t index, bool moved) {
    drawn_mesh *mesh = &list->meshes[index];
    bool drawn = !mesh->missing || mesh->coarse.slot;
    if (list->changed)
        list->changed[list->changes % list->model->mesh_count] = MIN(mesh->draw, list->count);
    list->changes++;
    if (!drawn && mesh->draw != ASSET_NONE) {
        const berth_draw *last = &list->draws[--list->count];
        list->meshes[last->mesh].draw = mesh->draw;
        list->draws[mesh->draw] = *last;
        mesh->draw = ASSET_NONE;
    }
    if (!drawn)
        return;
    if (mesh->draw == ASSET_NONE)
        mesh->draw = list->count++;
    berth_attribute *attributes = list->attributes + mesh->first_attribute;
    if (moved)
        list->draws[mesh->draw] =
            mesh->missing ? draws_describe_coarse(list->model, index, mesh->coarse, attributes)
                          : describe_exact(list, index, attributes);
    list->draws[mesh->draw].wanted = !mesh->denied || mesh->coarse.granted;
}

void draws_set_buffer(draw_list *list, uint32_t buffer, drawn_buffer state) {
    drawn_buffer before = list->buffers[buffer];
    if (before.facts == state.facts && before.slot == state.slot && before.granted == state.granted)
        return;
    list->buffers[buffer] = state;
    const uint32_t *starts = list->model->buffer_mesh_starts + buffer;
    for (uint32_t i = starts[0]; i < starts[1]; i++) {
        uint32_t index = list->model->buffer_meshes[i];
        drawn_mesh *mesh = &list->meshes[index];
        count_mesh(list, mesh, -1);
        mesh->denied += (uint32_t)before.granted - state.granted;
        mesh->missing += (uint32_t)(before.facts != NULL) - (state.facts != NULL);
        count_mesh(list, mesh, 1);
        relist(list, index, before.facts != state.facts || before.slot != state.slot);
    }
}

void draws_set_coarse(draw_list *list, uint32_t index, coarse_draw state) {
    drawn_mesh *mesh = &list->meshes[index];
    coarse_draw before = mesh->coarse;
    if (before.slot == state.slot && before.granted == state.granted &&
        before.lagging == state.lagging)
        return;
    count_mesh(list, mesh, -1);
    mesh->coarse = state;
    count_mesh(list, mesh, 1);
    relist(list, index, mesh->missing && before.slot != state.slot);
}

void draws_set_texture(draw_list *list, uint32_t texture, berth_texture_status status) {
    if (texture < list->model->asset->textures.count)
        list->resident_textures +=
            (uint32_t)(status.slot != 0) - (list->textures[texture].slot != 0);
    list->textures[texture] = status;
}

void draws_set_area(draw_list *list, uint32_t index, uint32_t area) {
    drawn_mesh *mesh = &list->meshes[index];
    count_area(list, mesh, -1);
    mesh->area = area;
    count_area(list, mesh, 1);
}

// It is kept to within a class of errors, which spares most rounds the logarithms.
void draws_set_scale(draw_list *list, uint32_t index, float scale) {
    drawn_mesh *mesh = &list->meshes[index];
    if (scale <= mesh->scale && scale * 1.2F >= mesh->scale)
        return;
    count_error(list, mesh, -1);
    mesh->scale = scale * 1.1F;
    count_error(list, mesh, 1);
}

void draws_set_paged(draw_list *list, uint32_t index, bool paged) {
    count_mesh(list, &list->meshes[index], -1);
    list->meshes[index].paged = paged;
    count_mesh(list, &list->meshes[index], 1);
}
