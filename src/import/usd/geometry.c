#include "import/usd/geometry.h"

#include "base/arith.h"
#include "base/space.h"
#include "import/number.h"

#include <string.h>

enum {
    MOST_NAMED_PRIMVARS = 8,
    SHAPE_STEPS = 64 // what building one is worth
};

static void *lasting_copy(usd_store *store, const void *bytes, uint64_t size) {
    void *copy = arena_alloc(&store->asset->arena, size);
    if (!copy)
        usd_fail_memory(store);
    return copy && size ? memcpy(copy, bytes, (size_t)size) : copy;
}

// A copy that outlasts the store. Takes NULL.
static const usd_value *keep(usd_geometry *geometry, const usd_value *value) {
    usd_store *store = geometry->stage->store;
    map_value *slot = value ? usd_pair_slot(store, &geometry->kept, value, NULL) : NULL;
    if (slot && !slot->pointer) {
        usd_lasting_value copy = {*value};
        if (value->storage == VALUE_HELD)
            copy.value.numbers = lasting_copy(
                store, value->numbers, (uint64_t)value->count * value->width * sizeof(double));
        slot->pointer = lasting_copy(store, &copy, sizeof copy);
    }
    return slot ? slot->pointer : NULL;
}

static const usd_value *array_of(usd_stage *stage, const usd_prim *prim, const char *name,
                                 uint32_t width) {
    const usd_value *value = usd_attribute(stage, prim, name);
    return usd_has_numbers(value, width) && value->count ? value : NULL;
}

uint32_t usd_array_length(usd_stage *stage, const usd_prim *prim, const char *name,
                          uint32_t width) {
    const usd_value *value = array_of(stage, prim, name, width);
    return value ? value->count : 0;
}

static void add_faces(usd_division *division, uint32_t part, uint32_t size, uint64_t count) {
    uint64_t indices = polygon_index_count(BERTH_TOPOLOGY_TRIANGLES, size);
    division->triangles += indices / 3 * count;
    if (part > division->faces->subset_count || !indices)
        return;
    usd_part_size *sum = &division->parts[part];
    sum->corners += size * count;
    sum->indices += indices * count;
    sum->largest_face = MAX(sum->largest_face, size);
    division->corners += size * count;
}

// How many numbers from the first on are equal to it. Most meshes have faces of one size.
static uint32_t run_length(const uint32_t *numbers, uint32_t most) {
    enum {
        STRIDE = 64
    };
    uint32_t length = 1;
    while (most - length >= STRIDE && numbers[length] == *numbers &&
           memcmp(numbers + length - 1, numbers + length, STRIDE * sizeof *numbers) == 0)
        length += STRIDE;
    while (length < most && numbers[length] == *numbers)
        length++;
    return length;
}

// The arrays' lengths cannot stand in for this: a face may have fewer than two corners.
static bool count_parts(usd_store *store, usd_faces *faces, usd_division *division,
                        berth_error *error) {
    uint64_t read = faces->sizes->count + (uint64_t)(faces->holes ? faces->holes->count : 0);
    for (size_t i = 0; i < faces->subset_count; i++)
        read += faces->subsets[i] ? faces->subsets[i]->count : 0;
    if (!usd_spend(store, read / USD_VISITS_PER_STEP))
        return true;
    uint32_t *parts = usd_has_parts(faces) ? usd_face_parts(faces, store->cancel, error) : NULL;
    uint32_t *sizes = parts || !usd_has_parts(faces)
                          ? usd_read_integers(faces->sizes, store->cancel, error)
                          : NULL;
    uint64_t corners = 0;
    for (uint32_t face = 0, run; sizes && face < faces->sizes->count; face += run) {
        run = parts ? 1 : run_length(sizes + face, faces->sizes->count - face);
        corners += (uint64_t)sizes[face] * run;
        add_faces(division, parts ? parts[face] : 0, sizes[face], run);
    }
    mem_free(store->host, parts);
    mem_free(store->host, sizes);
    return sizes &&
           (corners == faces->corner_points->count ||
            fail(error, BERTH_ERROR_CORRUPT, "its faces have %llu corners, but %u are listed",
                 (unsigned long long)corners, faces->corner_points->count));
}

// `values` has the sizes, the corners, the holes and then the subsets.
static usd_division *make_division(usd_geometry *geometry, const usd_prim *mesh,
                                   usd_values *values) {
    usd_store *store = geometry->stage->store;
    const usd_value **kept = values->items;
    for (size_t i = 0; i < values->count; i++)
        kept[i] = keep(geometry, kept[i]);
    usd_faces faces = {kept[0], kept[1], kept[2], NULL, values->count - 3};
    faces.subsets = lasting_copy(store, kept + 3, faces.subset_count * sizeof *kept);
    for (size_t i = 2; i < values->count; i++)
        faces.list_scratch_bytes = MAX(faces.list_scratch_bytes, usd_list_scratch_bytes(kept[i]));
    usd_division *division =
        usd_alloc(store, sizeof *division + (faces.subset_count + 1) * sizeof *division->parts);
    usd_faces *lasting = lasting_copy(store, &faces, sizeof faces);
    if (!division || store->failed)
        return NULL;
    division->faces = lasting;
    berth_error cause;
    if (!count_parts(store, lasting, division, &cause)) {
        usd_leave_out(store, usd_path_text(store, mesh->path), &cause);
        division->corners = division->triangles = 0;
    }
    return division;
}

const usd_division *usd_divide(usd_geometry *geometry, const usd_prim *mesh,
                               const usd_values *subsets) {
    static const char *const names[] = {"faceVertexCounts", "faceVertexIndices", "holeIndices"};
    usd_stage *stage = geometry->stage;
    usd_store *store = stage->store;
    usd_values values = {0};
    for (size_t i = 0; i < COUNT_OF(names) + subsets->count; i++) {
        const usd_value *value = i < COUNT_OF(names) ? array_of(stage, mesh, names[i], 1)
                                                     : subsets->items[i - COUNT_OF(names)];
        (void)usd_push(store, &values, usd_has_numbers(value, 1) ? value : NULL);
    }
    const usd_division *division = NULL;
    if (values.count >= COUNT_OF(names) && !store->failed && values.items[0] && values.items[1]) {
        map_value *slot = usd_slot(store, &geometry->divisions, values.items,
                                   values.count * sizeof *values.items);
        if (slot && !slot->pointer)
            slot->pointer = make_division(geometry, mesh, &values);
        division = slot ? slot->pointer : NULL;
    }
    array_free(store->host, &values);
    return store->failed ? NULL : division;
}

// Adds the attribute to the recipe, if the mesh has it in a usable form.
static bool add_primvar(usd_stage *stage, const usd_prim *mesh, usd_recipe *recipe,
                        berth_semantic semantic, const char *name) {
    usd_store *store = stage->store;
    usd_primvar primvar = {usd_attribute(stage, mesh, name), NULL, semantic, RATE_MESH};
    const usd_value *values = primvar.values;
    if (!values || values->storage < VALUE_HELD || values->width < 2 || values->width > 4 ||
        !values->count)
        return false;
    primvar.indices = array_of(stage, mesh, usd_name(store, "%s:indices", name), 1);
    const char *said = usd_value_name(usd_property_field(stage, mesh, name, FIELD_INTERPOLATION));
    uint32_t needed = 1;
    if (usd_is(said, "faceVarying")) {
        primvar.rate = RATE_CORNER;
        needed = recipe->faces->corner_points->count;
    } else if (usd_is(said, "uniform")) {
        primvar.rate = RATE_FACE;
        needed = recipe->faces->sizes->count;
    } else if (said ? !usd_is(said, "constant") : !usd_after(name, "primvars:")) {
        primvar.rate = RATE_POINT;
        needed = recipe->primvars[0].values->count;
    }
    uint32_t given = OR_DEFAULT(primvar.indices, values)->count;
    if (given < needed) {
        usd_warn(store, BERTH_ACCURACY_EXACT, "%s.%s is left out: it has %u values for %u places",
                 usd_path_text(store, mesh->path), name, given, needed);
        return false;
    }
    recipe->primvars[recipe->primvar_count++] = primvar;
    return true;
}

static bool add_usual_uv_set(usd_stage *stage, const usd_prim *mesh, const usd_names *primvars,
                             usd_recipe *recipe) {
    if (add_primvar(stage, mesh, recipe, BERTH_SEMANTIC_TEXCOORD, "primvars:st"))
        return true;
    for (size_t i = 0; i < primvars->count; i++) {
        const char *name = primvars->items[i];
        const char *type = usd_value_name(usd_property_field(stage, mesh, name, FIELD_TYPE));
        if (type && (usd_after(type, "texCoord") || usd_after(type, "float2")) &&
            add_primvar(stage, mesh, recipe, BERTH_SEMANTIC_TEXCOORD, name))
            return true;
    }
    return false;
}

static void note_unused(usd_geometry *geometry, const usd_prim *mesh, const usd_names *primvars,
                        const usd_recipe *recipe) {
    usd_names *unused = &geometry->unused_primvars;
    for (size_t i = 0; i < primvars->count && unused->count <= MOST_NAMED_PRIMVARS; i++) {
        const char *name = primvars->items[i];
        const usd_value *value = usd_attribute(geometry->stage, mesh, name);
        bool known = !value || value->count <= 1 || strstr(name, ":indices");
        for (uint32_t k = 0; k < recipe->primvar_count; k++)
            known |= recipe->primvars[k].values == value;
        for (size_t k = 0; k < unused->count; k++)
            known |= unused->items[k] == name;
        if (!known)
            (void)usd_push(geometry->stage->store, unused, name);
    }
}

static void add_primvars(usd_geometry *geometry, const usd_prim *mesh, const usd_finish *finish,
                         usd_recipe *recipe) {
    usd_stage *stage = geometry->stage;
    usd_store *store = stage->store;
    usd_names primvars = usd_property_names(stage, mesh, "primvars:");
    if (!add_primvar(stage, mesh, recipe, BERTH_SEMANTIC_NORMAL, "primvars:normals"))
        add_primvar(stage, mesh, recipe, BERTH_SEMANTIC_NORMAL, "normals");
    for (uint32_t set = 0; set < MAX(finish->primvars.uv_set_count, 1); set++) {
        const char *name = finish->primvars.uv_sets[set];
        if (!(name && add_primvar(stage, mesh, recipe, BERTH_SEMANTIC_TEXCOORD,
                                  usd_name(store, "primvars:%s", name))) &&
            !add_usual_uv_set(stage, mesh, &primvars, recipe))
            break;
    }
    const char *color = finish->primvars.color;
    if (color &&
        !add_primvar(stage, mesh, recipe, BERTH_SEMANTIC_COLOR,
                     usd_name(store, "primvars:%s", color)) &&
        finish->inherited_color)
        recipe->primvars[recipe->primvar_count++] =
            (usd_primvar){finish->inherited_color, NULL, BERTH_SEMANTIC_COLOR, RATE_MESH};
    note_unused(geometry, mesh, &primvars, recipe);
    array_free(store->host, &primvars);
}

// The extent that the file states, as other readers take it; failing that, the points are read.
static bool find_bounds(usd_geometry *geometry, const usd_prim *mesh, const usd_value *points,
                        berth_box *bounds) {
    usd_store *store = geometry->stage->store;
    const usd_value *extent = usd_attribute(geometry->stage, mesh, "extent");
    const double *corners = usd_value_numbers(extent, 3);
    *bounds = BOX_EMPTY;
    for (int axis = 0; corners && extent->count == 2 && axis < 3; axis++) {
        bounds->min[axis] = number_to_float(corners[axis]);
        bounds->max[axis] = number_to_float(corners[3 + axis]);
    }
    bool is_point = bounds->min[0] == bounds->max[0] && bounds->min[1] == bounds->max[1] &&
                    bounds->min[2] == bounds->max[2];
    if (!box_is_empty(bounds) && !is_point)
        return true;
    map_value *slot = usd_pair_slot(store, &geometry->bounds, points, NULL);
    if (slot && !slot->pointer && usd_spend(store, points->count / USD_VISITS_PER_STEP)) {
        berth_error cause;
        if (usd_read_bounds(points, bounds, store->cancel, &cause))
            slot->pointer = usd_copy(store, bounds, sizeof *bounds);
        else
            usd_leave_out(store, usd_path_text(store, mesh->path), &cause);
    }
    if (slot && slot->pointer)
        *bounds = *(const berth_box *)slot->pointer;
    return slot && slot->pointer;
}

static uint32_t add_recipe(usd_geometry *geometry, usd_recipe recipe) {
    usd_store *store = geometry->stage->store;
    for (uint32_t i = 0; i < recipe.primvar_count; i++) {
        recipe.primvars[i].values = keep(geometry, recipe.primvars[i].values);
        recipe.primvars[i].indices = keep(geometry, recipe.primvars[i].indices);
    }
    if (!store->failed)
        usd_spend(store, usd_count_recipe(&recipe));
    const usd_recipe *lasting = lasting_copy(store, &recipe, sizeof recipe);
    (void)usd_push(store, &geometry->recipes->recipes, lasting);
    return (uint32_t)geometry->recipes->recipes.count - 1;
}

// Numbers in these two maps are a mesh's index plus one.
static uint32_t add_mesh(usd_geometry *geometry, const usd_prim *prim, const usd_recipe *recipe,
                         whole_mesh *mesh) {
    usd_store *store = geometry->stage->store;
    map_value *twin = usd_slot(store, &geometry->twins, recipe, sizeof *recipe);
    if (!twin)
        return ASSET_NONE;
    mesh->has_twin = twin->number;
    mesh->twin = mesh->has_twin ? (uint32_t)twin->number - 1 : (uint32_t)store->asset->meshes.count;
    uint64_t key[] = {(uintptr_t)prim->path, (uint64_t)mesh->twin << 32 | mesh->material};
    map_value *same = usd_slot(store, &geometry->meshes, key, sizeof key);
    if (same && same->number)
        return (uint32_t)same->number - 1;
    mesh->name = prim->path->name;
    mesh->origin = mesh->has_twin ? store->asset->meshes.items[mesh->twin].origin
                                  : add_recipe(geometry, *recipe);
    if (!same || !usd_spend(store, mesh->has_twin ? 2 : 8))
        return ASSET_NONE;
    uint32_t added = asset_add_whole_mesh(store->asset, mesh, store->error);
    if (usd_check(store, added != ASSET_NONE)) {
        twin->number = (uint64_t)mesh->twin + 1;
        same->number = (uint64_t)added + 1;
    }
    return added;
}

uint32_t usd_add_part(usd_geometry *geometry, const usd_prim *mesh, const usd_division *division,
                      uint32_t part, const usd_finish *finish) {
    usd_stage *stage = geometry->stage;
    asset *asset = stage->store->asset;
    const usd_part_size *size = &division->parts[part];
    if (division->corners && size->indices > UINT32_MAX)
        (void)usd_fail(stage->store, BERTH_ERROR_LIMIT, "%s has more than 2^32 indices",
                       usd_path_text(stage->store, mesh->path));
    whole_mesh added = {.index_count = (uint32_t)size->indices, .material = finish->material};
    const usd_value *points = array_of(stage, mesh, "points", 3);
    if (!points || !division->corners || !size->indices || stage->store->failed ||
        (asset->options.depth == ASSET_PLACED &&
         !find_bounds(geometry, mesh, points, &added.bounds)))
        return ASSET_NONE;

    usd_recipe recipe;
    memset(&recipe, 0, sizeof recipe);
    recipe.faces = division->faces;
    recipe.part = part;
    recipe.corners = (uint32_t)size->corners;
    recipe.largest_face = size->largest_face;
    recipe.clockwise = usd_is(usd_attribute_name(stage, mesh, "orientation"), "leftHanded");
    recipe.primvars[recipe.primvar_count++] =
        (usd_primvar){points, NULL, BERTH_SEMANTIC_POSITION, RATE_POINT};
    add_primvars(geometry, mesh, finish, &recipe);
    bool splits_points = false;
    for (uint32_t i = 0; i < recipe.primvar_count; i++) {
        const usd_primvar *primvar = &recipe.primvars[i];
        splits_points |= primvar->rate == RATE_CORNER || primvar->rate == RATE_FACE;
        added.normals |= primvar->semantic == BERTH_SEMANTIC_NORMAL;
        added.uv_sets += primvar->semantic == BERTH_SEMANTIC_TEXCOORD;
        added.colors |= primvar->semantic == BERTH_SEMANTIC_COLOR;
    }
    recipe.weld = splits_points || size->corners < division->corners;
    recipe.most_vertices = splits_points ? recipe.corners
                           : recipe.weld ? MIN(points->count, recipe.corners)
                                         : points->count;
    added.vertex_count = recipe.most_vertices;
    if (recipe.weld)
        asset->accuracy = MAX(asset->accuracy, BERTH_ACCURACY_UPPER_BOUND);
    return add_mesh(geometry, mesh, &recipe, &added);
}

uint32_t usd_add_shape(usd_geometry *geometry, const usd_prim *shape, uint32_t material) {
    const asset *asset = geometry->stage->store->asset;
    usd_recipe recipe;
    memset(&recipe, 0, sizeof recipe);
    recipe.shape = usd_read_shape(geometry->stage, shape);
    whole_mesh added = {.material = material};
    const map_value *twin = map_find(&geometry->twins, &recipe, sizeof recipe);
    if (twin && twin->number)
        added.bounds = asset->meshes.items[twin->number - 1].bounds;
    else if (usd_spend(geometry->stage->store, SHAPE_STEPS))
        usd_describe_shape(&recipe.shape, &added);
    return add_mesh(geometry, shape, &recipe, &added);
}

void usd_geometry_close(usd_geometry *geometry) {
    usd_store *store = geometry->stage->store;
    const usd_names *unused = &geometry->unused_primvars;
    const char *list = "";
    for (size_t i = 0; i < unused->count; i++)
        list = usd_name(store, "%s%s%s", list, i ? ", " : "",
                        i < MOST_NAMED_PRIMVARS ? usd_after(unused->items[i], "primvars:") : "...");
    if (unused->count)
        usd_warn(store, BERTH_ACCURACY_EXACT,
                 "primvars that no material reads are neither loaded nor costed: %s", list);
    array_free(store->host, &geometry->unused_primvars);
    map *maps[] = {&geometry->divisions, &geometry->twins, &geometry->meshes, &geometry->bounds,
                   &geometry->kept};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        map_free(store->host, maps[i]);
}
