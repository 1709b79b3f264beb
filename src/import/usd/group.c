#include "import/usd/group.h"

#include "base/arith.h"

#include <string.h>

// The arrays of a point instancer. All but the first may be NULL.
typedef struct instancer_arrays {
    uint32_t *prototypes;
    double *ids;
    float *positions, *orientations, *scales;
    uint32_t count;
    map states; // instance_state by id
} instancer_arrays;

typedef enum instance_state {
    SHOWN,
    INVISIBLE,
    INACTIVE,
} instance_state;

void usd_count_copies(usd_store *store, usd_group *group, const usd_group *inner, uint64_t times,
                      uint64_t shown) {
    const berth_limits *limits = &store->host->limits;
    group->instances = sat_add(group->instances, sat_mul(inner->instances, times));
    group->placements = sat_add(group->placements, sat_mul(inner->placements, shown));
    group->height = MAX(group->height, inner->height + 1);
    if (MAX(group->instances, group->placements) > limits->placements)
        (void)usd_fail(store, BERTH_ERROR_LIMIT, "instancing expands to more than %u placements",
                       limits->placements);
    if (group->height > limits->nesting)
        (void)usd_fail(store, BERTH_ERROR_LIMIT, "instances are nested more than %u deep",
                       limits->nesting);
}

// NULL unless the attribute has an element for each instance.
static const usd_value *per_instance(usd_stage *stage, const usd_prim *prim, const char *name,
                                     uint32_t width, uint32_t count) {
    const usd_value *value = usd_attribute(stage, prim, name);
    if (!usd_has_numbers(value, width) || !value->count)
        return NULL;
    if (value->count == count)
        return usd_spend(stage->store, count / USD_VISITS_PER_STEP) ? value : NULL;
    usd_warn(stage->store, BERTH_ACCURACY_INCOMPLETE,
             "%s.%s is left out: it has %u values for %u instances",
             usd_path_text(stage->store, prim->path), name, value->count, count);
    return NULL;
}

static void set_state(usd_store *store, instancer_arrays *arrays, double id, instance_state state) {
    map_value *slot = usd_slot(store, &arrays->states, &id, sizeof id);
    if (slot)
        slot->number = state;
}

static bool read_states(usd_stage *stage, const usd_prim *prim, instancer_arrays *arrays,
                        berth_error *error) {
    usd_store *store = stage->store;
    const usd_value *invisible = usd_attribute(stage, prim, "invisibleIds");
    if (usd_has_numbers(invisible, 1) && usd_spend(store, invisible->count)) {
        double *ids = usd_read_doubles(invisible, store->cancel, error);
        if (!ids)
            return false;
        for (uint32_t i = 0; i < invisible->count; i++)
            set_state(store, arrays, ids[i], INVISIBLE);
        mem_free(store->host, ids);
    }
    usd_list inactive = {0};
    for (size_t i = prim->specs.count; i--;)
        usd_list_apply(store, &inactive, prim->specs.items[i].spec, FIELD_INACTIVE_IDS, NULL);
    for (size_t i = 0; i < inactive.count; i++)
        set_state(store, arrays, inactive.items[i].item.offset, INACTIVE);
    array_free(store->host, &inactive);
    const usd_value *ids =
        arrays->states.count ? per_instance(stage, prim, "ids", 1, arrays->count) : NULL;
    return !ids || (arrays->ids = usd_read_doubles(ids, store->cancel, error)) != NULL;
}

static bool read_poses(usd_stage *stage, const usd_prim *prim, usd_instancer *instancer,
                       instancer_arrays *arrays, berth_error *error) {
    const usd_value *turns = per_instance(stage, prim, "orientationsf", 4, arrays->count);
    const usd_value *values[] = {
        per_instance(stage, prim, "positions", 3, arrays->count),
        turns ? turns : per_instance(stage, prim, "orientations", 4, arrays->count),
        per_instance(stage, prim, "scales", 3, arrays->count)};
    float **results[] = {&arrays->positions, &arrays->orientations, &arrays->scales};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        if (values[i] &&
            (*results[i] = usd_read_floats(values[i], stage->store->cancel, error)) == NULL)
            return false;
    instancer->real_first = values[1] && values[1]->real_first;
    instancer->places = usd_alloc(stage->store, (uint64_t)arrays->count * sizeof(usd_copy_place));
    return true;
}

static void add_instances(usd_store *store, const instancer_arrays *arrays,
                          usd_instancer *instancer, usd_group *group) {
    bool strays = false;
    for (size_t i = 0; i < arrays->count && !store->failed; i++) {
        uint32_t index = arrays->prototypes[i];
        strays |= index >= instancer->prototype_count;
        const usd_group *prototype =
            index < instancer->prototype_count ? instancer->prototypes[index] : NULL;
        double id = arrays->ids ? arrays->ids[i] : (double)i;
        const map_value *said = map_find(&arrays->states, &id, sizeof id);
        instance_state state = said ? (instance_state)said->number : SHOWN;
        if (!prototype || state == INACTIVE)
            continue;
        usd_count_copies(store, group, prototype, 1, state == SHOWN);
        if (!instancer->places || state != SHOWN || !prototype->placements)
            continue;
        usd_copy_place *place = &instancer->places[instancer->place_count++];
        *place = (usd_copy_place){.scale = {1, 1, 1}, .prototype = index};
        if (arrays->positions)
            memcpy(place->position, arrays->positions + i * 3, sizeof place->position);
        if (arrays->orientations)
            memcpy(place->orientation, arrays->orientations + i * 4, sizeof place->orientation);
        if (arrays->scales)
            memcpy(place->scale, arrays->scales + i * 3, sizeof place->scale);
    }
    if (strays)
        usd_warn(store, BERTH_ACCURACY_INCOMPLETE,
                 "instances whose protoIndices name no prototype are left out");
}

void usd_read_instancer(usd_stage *stage, const usd_prim *prim, usd_instancer *instancer,
                        usd_group *group) {
    usd_store *store = stage->store;
    const usd_value *indices = usd_attribute(stage, prim, "protoIndices");
    if (!usd_has_numbers(indices, 1))
        return;
    if (indices->count > store->host->limits.placements)
        (void)usd_fail(store, BERTH_ERROR_LIMIT, "%s has more than %u instances",
                       usd_path_text(store, prim->path), store->host->limits.placements);
    if (!usd_spend(store, indices->count / USD_VISITS_PER_STEP * 4))
        return;
    berth_error cause;
    instancer_arrays arrays = {usd_read_integers(indices, store->cancel, &cause),
                               .count = indices->count};
    if (arrays.prototypes && read_states(stage, prim, &arrays, &cause) &&
        (store->asset->options.depth != ASSET_PLACED ||
         read_poses(stage, prim, instancer, &arrays, &cause)))
        add_instances(store, &arrays, instancer, group);
    else
        usd_leave_out(store, usd_path_text(store, prim->path), &cause);
    void *blocks[] = {arrays.prototypes, arrays.ids, arrays.positions, arrays.orientations,
                      arrays.scales};
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        mem_free(store->host, blocks[i]);
    map_free(store->host, &arrays.states);
}

static affine matrix_of(const usd_copy_place *place, bool real_first) {
    const float *at = place->position, *turn = place->orientation, *size = place->scale;
    return usd_trs((double[3]){at[0], at[1], at[2]},
                   (double[4]){turn[0], turn[1], turn[2], turn[3]}, real_first,
                   (double[3]){size[0], size[1], size[2]});
}

static void place_mesh(usd_store *store, uint32_t node, uint32_t mesh, const affine *matrix) {
    berth_transform transform = affine_round(matrix);
    usd_check(store, asset_place_at(store->asset, node - 1, mesh, &transform, store->error));
}

// Members that place nothing were never added, so the work is bounded by the placements.
static void place_group(usd_store *store, const usd_group *group, const affine *outer,
                        const affine *origin, uint32_t outer_node) {
    for (size_t i = 0; i < group->members.count && !store->failed; i++) {
        const usd_member *member = &group->members.items[i];
        affine matrix =
            affine_multiply(member->pose.absolute ? origin : outer, &member->pose.matrix);
        const usd_instancer *instancer = member->instancer;
        uint32_t node = OR_DEFAULT(outer_node, member->node);
        if (member->group)
            place_group(store, member->group, &matrix, origin, node);
        else if (!instancer)
            place_mesh(store, node, member->mesh, &matrix);
        for (size_t k = 0; instancer && k < instancer->place_count; k++) {
            affine copy = matrix_of(&instancer->places[k], instancer->real_first);
            copy = affine_multiply(&matrix, &copy);
            place_group(store, instancer->prototypes[instancer->places[k].prototype], &copy, &copy,
                        node);
        }
    }
}

void usd_place_all(usd_store *store, const usd_group *group, const affine *stage_matrix) {
    if (array_reserve(store->host, &store->asset->placements, group->placements) ||
        usd_fail_memory(store))
        place_group(store, group, stage_matrix, stage_matrix, 0);
}
