#include "asset/usd/recipe.h"

#include "base/arith.h"

#define HOLE UINT32_MAX

// The blocks that decoding holds: two for each primvar, and three for the faces.
typedef struct held_blocks {
    void *blocks[2 * (3 + POLYGON_UV_SETS) + 3];
    size_t count;
    bool complete;
} held_blocks;

static bool has_parts(const usd_faces *faces) {
    return faces->holes || faces->subset_count;
}

static bool assign(const usd_faces *faces, const usd_value *list, uint32_t part, uint32_t *parts,
                   berth_error *error) {
    uint32_t *listed = list ? usd_read_integers(list, error) : NULL;
    for (uint32_t i = 0; listed && i < list->count; i++)
        if (listed[i] < faces->sizes->count)
            parts[listed[i]] = part;
    mem_free(source_host(faces->sizes->file), listed);
    return listed || !list;
}

uint32_t *usd_face_parts(const usd_faces *faces, berth_error *error) {
    const berth_host *host = source_host(faces->sizes->file);
    uint32_t *parts = mem_alloc(host, (uint64_t)faces->sizes->count * sizeof *parts);
    bool ok = parts || fail_memory(error);
    for (uint32_t face = 0; ok && face < faces->sizes->count; face++)
        parts[face] = (uint32_t)faces->subset_count;
    for (size_t part = faces->subset_count; ok && part--;)
        ok = assign(faces, faces->subsets[part], (uint32_t)part, parts, error);
    if (ok && assign(faces, faces->holes, HOLE, parts, error))
        return parts;
    mem_free(host, parts);
    return NULL;
}

// Adds what the value takes once read to `*kept`, and raises `*passing` to what reading it takes.
static void weigh(const usd_value *value, uint64_t *kept, uint64_t *passing) {
    if (!value)
        return;
    *kept += (uint64_t)value->count * value->width * sizeof(float) + MEM_OVERHEAD;
    *passing = MAX(*passing, usd_read_scratch_bytes(value));
}

uint64_t usd_recipe_scratch_bytes(const usd_recipe *recipe) {
    if (recipe->shape.form)
        return polygons_scratch_bytes(0, 0, 4, false);
    const usd_faces *faces = recipe->faces;
    uint64_t kept = 0;
    uint64_t passing = polygons_scratch_bytes(recipe->primvars[0].values->count, recipe->corners,
                                              recipe->largest_face, recipe->weld);
    weigh(faces->sizes, &kept, &passing);
    weigh(faces->corner_points, &kept, &passing);
    for (uint32_t i = 0; i < recipe->primvar_count; i++) {
        weigh(recipe->primvars[i].values, &kept, &passing);
        weigh(recipe->primvars[i].indices, &kept, &passing);
    }
    if (has_parts(faces))
        weigh(faces->sizes, &kept, &passing);
    for (size_t i = 0; i <= faces->subset_count; i++) {
        uint64_t list = 0, reading = 0;
        weigh(i < faces->subset_count ? faces->subsets[i] : faces->holes, &list, &reading);
        passing = MAX(passing, list + reading);
    }
    return kept + passing;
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
    mesh.face_parts = has_parts(faces) ? hold(&held, usd_face_parts(faces, error)) : NULL;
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
