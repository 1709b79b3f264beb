#include "import/usd/recipe.h"

#include "base/arith.h"

#define HOLE UINT32_MAX

// What it is worth to start on an array that is held, and on one in a file.
enum {
    NUMBERS_PER_BLOCK = 8,
    NUMBERS_PER_SEEK = 512
};

// A recipe's arrays: the two of its faces, then each primvar's values and any indices.
typedef struct array_list {
    const usd_value *values[2 + 2 * (3 + POLYGON_UV_SETS)];
    size_t count;
} array_list;

static array_list arrays_of(const usd_recipe *recipe) {
    array_list list = {{recipe->faces->sizes, recipe->faces->corner_points}, 2};
    for (uint32_t i = 0; i < recipe->primvar_count; i++) {
        list.values[list.count++] = recipe->primvars[i].values;
        if (recipe->primvars[i].indices)
            list.values[list.count++] = recipe->primvars[i].indices;
    }
    return list;
}

static shared_block *block_of(const usd_value *value) {
    return &CONTAINER_OF(value, usd_lasting_value, value)->read;
}

static uint64_t numbers_in(const usd_value *value) {
    return (uint64_t)value->count * value->width;
}

static uint64_t block_bytes(const usd_value *value) {
    return numbers_in(value) * sizeof(float) + MEM_OVERHEAD;
}

// ---- Parts

static bool assign(const usd_faces *faces, const usd_value *list, uint32_t part, uint32_t *parts,
                   const cancel_flag *cancel, berth_error *error) {
    uint32_t *listed = list ? usd_read_integers(list, cancel, error) : NULL;
    for (uint32_t i = 0; listed && i < list->count; i++)
        if (listed[i] < faces->sizes->count)
            parts[listed[i]] = part;
    mem_free(source_host(faces->sizes->file), listed);
    return listed || !list;
}

uint32_t *usd_face_parts(const usd_faces *faces, const cancel_flag *cancel, berth_error *error) {
    const berth_host *host = source_host(faces->sizes->file);
    uint32_t *parts = mem_alloc(host, (uint64_t)faces->sizes->count * sizeof *parts);
    bool ok = parts || fail_memory(error);
    for (uint32_t face = 0; ok && face < faces->sizes->count; face++)
        parts[face] = (uint32_t)faces->subset_count;
    for (size_t part = faces->subset_count; ok && part--;)
        ok = assign(faces, faces->subsets[part], (uint32_t)part, parts, cancel, error);
    if (ok && assign(faces, faces->holes, HOLE, parts, cancel, error))
        return parts;
    mem_free(host, parts);
    return NULL;
}

// The faces in the order of their parts, and after them where each part's end.
static uint64_t sorted_bytes(const usd_faces *faces) {
    return faces->sizes->count * (uint64_t)sizeof(polygon_face) +
           (faces->subset_count + 1) * (uint64_t)sizeof(uint32_t);
}

static polygon_face *sort_faces(const usd_faces *faces, const uint32_t *sizes,
                                const cancel_flag *cancel, berth_error *error) {
    const berth_host *host = source_host(faces->sizes->file);
    uint32_t count = faces->sizes->count, *parts = usd_face_parts(faces, cancel, error);
    polygon_face *sorted = parts ? mem_zalloc(host, sorted_bytes(faces)) : NULL;
    if (sorted) {
        uint32_t *next = (uint32_t *)(sorted + count);
        for (uint32_t face = 0; face < count; face++)
            if (parts[face] < faces->subset_count)
                next[parts[face] + 1]++;
        for (size_t part = 1; part <= faces->subset_count; part++)
            next[part] += next[part - 1];
        for (uint32_t face = 0, corner = 0; face < count; corner += sizes[face++])
            if (parts[face] != HOLE)
                sorted[next[parts[face]]++] = (polygon_face){face, corner};
    } else if (parts) {
        (void)fail_memory(error);
    }
    mem_free(host, parts);
    return sorted;
}

// Leaves the sorted faces pinned if it succeeds.
static bool take_part(shared_blocks *shared, const usd_recipe *recipe, polygons *mesh,
                      const cancel_flag *cancel, berth_error *error) {
    usd_faces *faces = recipe->faces;
    const polygon_face *sorted = shared_pin(shared, &faces->sorted);
    if (!sorted)
        sorted =
            shared_offer(shared, &faces->sorted, sort_faces(faces, mesh->face_sizes, cancel, error),
                         sorted_bytes(faces));
    if (!sorted)
        return false;
    const uint32_t *ends = (const uint32_t *)(sorted + faces->sizes->count);
    uint32_t start = recipe->part ? ends[recipe->part - 1] : 0;
    mesh->taken = sorted + start;
    mesh->face_count = ends[recipe->part] - start;
    return true;
}

// ---- Costs

uint64_t usd_list_scratch_bytes(const usd_value *list) {
    return list ? block_bytes(list) + usd_read_scratch_bytes(list) : 0;
}

uint64_t usd_count_recipe(const usd_recipe *recipe) {
    if (recipe->shape.form)
        return 0;
    uint64_t numbers = (uint64_t)recipe->most_vertices + recipe->corners;
    array_list arrays = arrays_of(recipe);
    for (size_t i = 0; i < arrays.count; i++) {
        const usd_value *value = arrays.values[i];
        if (!block_of(value)->users++)
            numbers += numbers_in(value) +
                       (value->storage == VALUE_HELD ? NUMBERS_PER_BLOCK : NUMBERS_PER_SEEK);
    }
    recipe->faces->sorted.users++;
    return numbers / USD_VISITS_PER_STEP;
}

uint64_t usd_recipe_scratch_bytes(const usd_recipe *recipe) {
    if (recipe->shape.form)
        return polygons_scratch_bytes(0, 0, 4, false);
    uint64_t kept = 0,
             passing = polygons_scratch_bytes(recipe->primvars[0].values->count, recipe->corners,
                                              recipe->largest_face, recipe->weld);
    array_list arrays = arrays_of(recipe);
    for (size_t i = 0; i < arrays.count; i++) {
        kept += block_bytes(arrays.values[i]);
        passing = MAX(passing, usd_read_scratch_bytes(arrays.values[i]));
    }
    const usd_faces *faces = recipe->faces;
    if (usd_has_parts(faces)) {
        kept += sorted_bytes(faces) + MEM_OVERHEAD;
        passing = MAX(passing, block_bytes(faces->sizes) + faces->list_scratch_bytes);
    }
    return kept + passing;
}

// ---- Decoding

// Indices and sizes have one number to an element, and a primvar's values have more.
static const void *pin_array(shared_blocks *shared, const usd_value *value,
                             const cancel_flag *cancel, berth_error *error) {
    const void *numbers = shared_pin(shared, block_of(value));
    if (numbers)
        return numbers;
    void *read = value->width == 1 ? (void *)usd_read_integers(value, cancel, error)
                                   : (void *)usd_read_floats(value, cancel, error);
    return shared_offer(shared, block_of(value), read, block_bytes(value));
}

// `numbers` is as arrays_of lists them.
static bool decode_arrays(shared_blocks *shared, const usd_recipe *recipe,
                          const void *const *numbers, decoded_mesh *out, berth_error *error) {
    usd_faces *faces = recipe->faces;
    polygons mesh = {.face_sizes = numbers[0],
                     .corner_points = numbers[1],
                     .face_count = faces->sizes->count,
                     .corner_count = faces->corner_points->count,
                     .clockwise = recipe->clockwise,
                     .channel_count = recipe->primvar_count,
                     .weld = recipe->weld};
    const void *const *next = numbers + 2;
    for (uint32_t i = 0; i < recipe->primvar_count; i++) {
        const usd_primvar *primvar = &recipe->primvars[i];
        mesh.channels[i] =
            (polygon_channel){.semantic = primvar->semantic,
                              .rate = primvar->rate,
                              .values = next[0],
                              .value_count = primvar->values->count,
                              .width = primvar->values->width,
                              .indices = primvar->indices ? next[1] : NULL,
                              .index_count = primvar->indices ? primvar->indices->count : 0};
        next += primvar->indices ? 2 : 1;
    }
    if (usd_has_parts(faces) && !take_part(shared, recipe, &mesh, out->cancel, error))
        return false;
    bool decoded = polygons_decode(shared->host, &mesh, recipe->most_vertices, out, error);
    if (mesh.taken)
        shared_unpin(shared, &faces->sorted);
    return decoded;
}

bool usd_decode_recipe(shared_blocks *shared, const usd_recipe *recipe, decoded_mesh *out,
                       berth_error *error) {
    if (recipe->shape.form)
        return usd_decode_shape(shared->host, &recipe->shape, out, error);
    array_list arrays = arrays_of(recipe);
    const void *numbers[COUNT_OF(arrays.values)] = {0};
    size_t pinned = 0;
    while (pinned < arrays.count &&
           (numbers[pinned] = pin_array(shared, arrays.values[pinned], out->cancel, error)))
        pinned++;
    bool ok = pinned == arrays.count && decode_arrays(shared, recipe, numbers, out, error);
    while (pinned--)
        shared_unpin(shared, block_of(arrays.values[pinned]));
    return ok;
}
