#include "asset/usd/recipe.h"

#include "base/arith.h"

#define HOLE UINT32_MAX

// What it is worth to start on an array that is held, and on one in a file.
enum {
    NUMBERS_PER_BLOCK = 8,
    NUMBERS_PER_SEEK = 512
};

// The blocks that decoding holds: two for each primvar, and three for the faces.
typedef struct held_blocks {
    void *blocks[2 * (3 + POLYGON_UV_SETS) + 3];
    size_t count;
    bool complete;
} held_blocks;

// The subsets whose lists tell which faces a part has.
typedef struct subset_range {
    size_t first, end;
} subset_range;

static subset_range lists_for(const usd_faces *faces, size_t part) {
    return (subset_range){faces->disjoint && part < faces->subset_count ? part : 0,
                          MIN(part + 1, faces->subset_count)};
}

static bool assign(const usd_faces *faces, const usd_value *list, uint32_t part, uint32_t *parts,
                   bool *overlap, berth_error *error) {
    uint32_t *listed = list ? usd_read_integers(list, error) : NULL;
    for (uint32_t i = 0; listed && i < list->count; i++) {
        if (listed[i] >= faces->sizes->count)
            continue;
        *overlap |= parts[listed[i]] > part && parts[listed[i]] < faces->subset_count;
        parts[listed[i]] = part;
    }
    mem_free(source_host(faces->sizes->file), listed);
    return listed || !list;
}

// Right for the faces of `wanted`, and for all if that is the last part.
static uint32_t *face_parts(const usd_faces *faces, size_t wanted, bool *overlap,
                            berth_error *error) {
    const berth_host *host = source_host(faces->sizes->file);
    uint32_t *parts = mem_alloc(host, (uint64_t)faces->sizes->count * sizeof *parts);
    bool ok = parts || fail_memory(error);
    for (uint32_t face = 0; ok && face < faces->sizes->count; face++)
        parts[face] = (uint32_t)faces->subset_count;
    subset_range lists = lists_for(faces, wanted);
    for (size_t part = lists.end; ok && part-- > lists.first;)
        ok = assign(faces, faces->subsets[part], (uint32_t)part, parts, overlap, error);
    if (ok && assign(faces, faces->holes, HOLE, parts, overlap, error))
        return parts;
    mem_free(host, parts);
    return NULL;
}

uint32_t *usd_survey_parts(usd_faces *faces, berth_error *error) {
    bool overlap = false;
    uint32_t *parts = face_parts(faces, faces->subset_count, &overlap, error);
    faces->disjoint = !overlap;
    return parts;
}

// What reading a recipe's arrays takes.
typedef struct reading {
    uint64_t kept, passing; // bytes held to the end, and the most beside them
    uint64_t numbers;
} reading;

static void weigh(const usd_value *value, bool stays, reading *sum) {
    sum->numbers++;
    if (!value)
        return;
    uint64_t numbers = (uint64_t)value->count * value->width;
    uint64_t bytes = numbers * sizeof(float) + MEM_OVERHEAD;
    sum->kept += stays ? bytes : 0;
    sum->passing = MAX(sum->passing, (stays ? 0 : bytes) + usd_read_scratch_bytes(value));
    sum->numbers += numbers + (value->storage == VALUE_HELD ? NUMBERS_PER_BLOCK : NUMBERS_PER_SEEK);
}

static reading weigh_recipe(const usd_recipe *recipe) {
    const usd_faces *faces = recipe->faces;
    reading sum = {.passing =
                       polygons_scratch_bytes(recipe->primvars[0].values->count, recipe->corners,
                                              recipe->largest_face, recipe->weld)};
    weigh(faces->sizes, true, &sum);
    weigh(faces->corner_points, true, &sum);
    for (uint32_t i = 0; i < recipe->primvar_count; i++) {
        weigh(recipe->primvars[i].values, true, &sum);
        weigh(recipe->primvars[i].indices, true, &sum);
    }
    if (usd_has_parts(faces))
        weigh(faces->sizes, true, &sum); // for the part of each face
    subset_range lists = lists_for(faces, recipe->part);
    for (size_t i = lists.first; i < lists.end; i++)
        weigh(faces->subsets[i], false, &sum);
    weigh(faces->holes, false, &sum);
    return sum;
}

uint64_t usd_recipe_steps(const usd_recipe *recipe) {
    return recipe->shape.form ? 0 : weigh_recipe(recipe).numbers / USD_VISITS_PER_STEP;
}

uint64_t usd_recipe_scratch_bytes(const usd_recipe *recipe) {
    if (recipe->shape.form)
        return polygons_scratch_bytes(0, 0, 4, false);
    reading sum = weigh_recipe(recipe);
    return sum.kept + sum.passing;
}

static void *hold(held_blocks *held, void *block) {
    held->complete = block;
    held->blocks[held->count++] = block;
    return block;
}

static uint32_t *hold_integers(held_blocks *held, const usd_value *value, berth_error *error) {
    return held->complete && value ? hold(held, usd_read_integers(value, error)) : NULL;
}

bool usd_decode_recipe(const berth_host *host, const usd_recipe *recipe, decoded_mesh *out,
                       berth_error *error) {
    if (recipe->shape.form)
        return usd_decode_shape(host, &recipe->shape, out, error);
    const usd_faces *faces = recipe->faces;
    held_blocks held = {.complete = true};
    polygons mesh = {.face_count = faces->sizes->count,
                     .corner_count = faces->corner_points->count,
                     .part = recipe->part,
                     .clockwise = recipe->clockwise,
                     .channel_count = recipe->primvar_count,
                     .weld = recipe->weld};
    if (usd_has_parts(faces))
        mesh.face_parts = hold(&held, face_parts(faces, recipe->part, &(bool){0}, error));
    mesh.face_sizes = hold_integers(&held, faces->sizes, error);
    mesh.corner_points = hold_integers(&held, faces->corner_points, error);
    for (uint32_t i = 0; i < recipe->primvar_count && held.complete; i++) {
        const usd_primvar *primvar = &recipe->primvars[i];
        polygon_channel *channel = &mesh.channels[i];
        *channel = (polygon_channel){.semantic = primvar->semantic,
                                     .rate = primvar->rate,
                                     .values = hold(&held, usd_read_floats(primvar->values, error)),
                                     .value_count = primvar->values->count,
                                     .width = primvar->values->width,
                                     .index_count = primvar->indices ? primvar->indices->count : 0};
        channel->indices = hold_integers(&held, primvar->indices, error);
    }
    bool ok = held.complete && polygons_decode(host, &mesh, recipe->most_vertices, out, error);
    for (size_t i = 0; i < held.count; i++)
        mem_free(host, held.blocks[i]);
    return ok;
}
