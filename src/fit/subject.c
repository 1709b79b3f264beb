// Measuring an asset: how large its meshes and texels are, and what its textures could become.
#include "fit/subject.h"

#include "asset/readout.h"
#include "base/space.h"
#include "fit/parts.h"

#include <string.h>

enum {
    FLOOR_SIDE = 16, // as a streamed texture's tail
    MOST_MEASURED_CORNERS = 12 << 20,
    // A mesh that uses so little of a shared array is not worth reading all of that for.
    MOST_VERTICES_PER_CORNER = 64,
    PICTURE_PIXELS = 2048, // a lone picture is shown a texel to a pixel, up to this side
};

// ---- Placements

// Returns the asset's diagonal.
static float place_meshes(const asset *asset, mesh_scale *scales) {
    berth_box bounds = BOX_EMPTY;
    for (size_t i = 0; i < asset->placements.count; i++) {
        const asset_placement *placement = &asset->placements.items[i];
        berth_box box =
            box_transform(&asset->meshes.items[placement->mesh].bounds, &placement->transform);
        if (!box_is_empty(&box))
            box_add_box(&bounds, &box);
    }
    float diagonal = box_diagonal(&bounds);
    for (size_t i = 0; diagonal > 0 && i < asset->placements.count; i++) {
        const asset_placement *placement = &asset->placements.items[i];
        float stretch = transform_stretch(&placement->transform) / diagonal;
        if (!isfinite(stretch * stretch))
            continue;
        scales[placement->mesh].largest = MAX(scales[placement->mesh].largest, stretch);
        scales[placement->mesh].squares += stretch * stretch;
    }
    return diagonal;
}

// ---- Surfaces

typedef struct surface {
    double area, uv_area; // in the mesh's units, and in whole textures
    coverage coverage;    // by its material's first binding
} surface;

static void add_triangle(surface *sum, const readout *mesh, const uint32_t *corners) {
    double edges[2][3], uvs[2][2] = {{0}};
    for (size_t e = 0; e < 2; e++) {
        size_t from = corners[0], to = corners[e + 1];
        for (size_t c = 0; c < 3; c++)
            edges[e][c] =
                mesh->geometry.positions[3 * to + c] - mesh->geometry.positions[3 * from + c];
        for (size_t c = 0; mesh->uvs && c < 2; c++)
            uvs[e][c] = mesh->uvs[2 * to + c] - mesh->uvs[2 * from + c];
    }
    double square = 0;
    for (size_t c = 0; c < 3; c++) {
        double cross = edges[0][c] * edges[1][(c + 1) % 3] - edges[1][c] * edges[0][(c + 1) % 3];
        square += cross * cross;
    }
    double uv_area = fabs(uvs[0][0] * uvs[1][1] - uvs[1][0] * uvs[0][1]) / 2;
    if (square + uv_area < INFINITY) {
        sum->area += sqrt(square) / 2;
        sum->uv_area += uv_area;
    }
}

// What is not read is taken to be a ball within its bounds, with one texture around it.
static bool measure_surface(const asset *asset, uint32_t index, surface *sum, berth_error *error) {
    const asset_mesh *mesh = &asset->meshes.items[index];
    uint64_t vertices = asset_mesh_array(asset, mesh, 0)->count;
    uint64_t corners = asset_mesh_array(asset, mesh, mesh->attribute_count - 1)->count;
    double diagonal = box_diagonal(&mesh->bounds);
    double share = MIN((double)corners / (double)MAX(vertices, 1), 1);
    *sum = (surface){share * diagonal * diagonal, share};
    coverage_fill(&sum->coverage);
    if (corners > MOST_MEASURED_CORNERS || vertices > MOST_VERTICES_PER_CORNER * corners)
        return true;
    readout *read = readout_surface(asset, index, error);
    if (!read)
        return false;
    if (read->geometry.topology == BERTH_TOPOLOGY_TRIANGLES) {
        const berth_binding *first = asset->materials.items[mesh->material].bindings;
        bool laid = read->uvs && !first->uv_set && !first->udim;
        *sum = (surface){0, read->uvs ? 0 : 1};
        if (!laid)
            coverage_fill(&sum->coverage);
        for (uint32_t i = 0; i < read->geometry.index_count; i += 3) {
            add_triangle(sum, read, read->geometry.indices + i);
            if (laid)
                coverage_add_triangle(&sum->coverage, first, read->uvs, read->geometry.indices + i);
        }
    }
    berth_geometry_free(&read->geometry);
    return true;
}

// Adds the area that the binding covers, and that times its texel's side.
static void add_binding(subject_texture *texture, const berth_material *material, uint32_t index,
                        const surface *surface, mesh_scale scale) {
    const berth_binding *binding = &material->bindings[index];
    if (coverage_lays_alike(binding, material->bindings))
        coverage_add(&texture->coverage, &surface->coverage);
    else
        coverage_fill(&texture->coverage);
    const float(*rows)[3] = binding->uv_transform;
    double tiles = binding->uv_set ? 1 : surface->uv_area;
    tiles *= fabs((double)rows[0][0] * rows[1][1] - (double)rows[0][1] * rows[1][0]);
    double texels = fmax(tiles * texture->shape.width * texture->shape.height, 1);
    // From a random side, a surface shows a quarter of its area.
    double area = fmin(surface->area * scale.squares / 4, 1) * loss_role_weight(binding->role);
    texture->extent.area += (float)area;
    texture->extent.grain +=
        (float)(area * fmin(sqrt(surface->area / texels) * scale.largest, 1.0 / 64));
}

static bool spread_textures(subject *self, const asset *asset, const mesh_scale *scales,
                            berth_error *error) {
    for (uint32_t m = 0; m < asset->meshes.count; m++) {
        uint32_t number = asset->meshes.items[m].material;
        const berth_material *material =
            number == ASSET_NONE ? NULL : &asset->materials.items[number];
        surface surface;
        if (!material || !material->binding_count || !(scales[m].squares > 0))
            continue;
        if (!measure_surface(asset, m, &surface, error))
            return false;
        for (uint32_t i = 0; i < material->binding_count; i++)
            if (material->bindings[i].texture < self->texture_count)
                add_binding(&self->textures[material->bindings[i].texture], material, i, &surface,
                            scales[m]);
    }
    for (uint32_t i = 0; i < self->texture_count; i++) {
        extent *extent = &self->textures[i].extent;
        extent->grain = extent->area > 0 ? extent->grain / extent->area : 0;
    }
    return true;
}

static void spread_picture(subject *self) {
    subject_texture *texture = self->textures;
    float width = (float)texture->shape.width, height = (float)texture->shape.height;
    float side = MAX(MAX(width, height), 1);
    self->pixels = MIN(side, PICTURE_PIXELS);
    texture->extent = (extent){width * height / (side * side), 1 / side};
    coverage_fill(&texture->coverage);
}

// ---- Textures

static uint32_t list_forms(const image_header *header, berth_image_desc desc, berth_compress when,
                           texture_form *forms) {
    uint32_t count = 0, levels = MIN(image_start_levels(header, &desc), FIT_MOST_RUNGS / 2);
    for (; desc.first_level < levels; desc.first_level++) {
        berth_image_desc lossy = desc;
        if (when != BERTH_COMPRESS_NEVER)
            lossy.format = image_block_format(header, &desc);
        berth_shape shape = image_shape(header, &desc);
        uint8_t level = (uint8_t)desc.first_level;
        if (when != BERTH_COMPRESS_ALWAYS || lossy.format == desc.format)
            forms[count++] = (texture_form){berth_shape_bytes(shape), level, (uint8_t)desc.format};
        if (lossy.format != desc.format)
            forms[count++] = (texture_form){berth_shape_bytes(image_shape(header, &lossy)), level,
                                            (uint8_t)lossy.format};
        if (MAX(shape.width, shape.height) <= FLOOR_SIDE)
            break;
    }
    return count;
}

// One that cannot be read, or given to the target, has no forms.
static bool describe_texture(subject *self, const asset *asset, const asset_texture *texture,
                             const berth_fit_input *input, berth_compress when,
                             subject_texture *out) {
    const asset_image *image = &asset->images.items[texture->image];
    berth_image_desc desc = asset_texture_desc(asset, texture);
    if (!image->source || !image_deliverable(&image->header, &desc, NULL))
        return true;
    berth_fit_image given =
        texture->image < input->image_count ? input->images[texture->image] : (berth_fit_image){0};
    const char *file = source_key(image->source);
    *out = (subject_texture){.key = {OR_DEFAULT(given.likeness, hash_bytes(file, strlen(file))),
                                     texture->usage, texture->alpha_cutoff, asset->lone_image},
                             .name = arena_text(&self->arena, image->name, strlen(image->name)),
                             .image = texture->image,
                             .texels = (uint64_t)image->header.width * image->header.height,
                             .delicate = asset_texture_is_delicate(asset, texture),
                             .protect = given.protect || input->protect};
    texture_form forms[FIT_MOST_RUNGS] = {0};
    if (when == BERTH_COMPRESS_ALWAYS && out->delicate)
        when = BERTH_COMPRESS_WHEN_SHORT;
    out->form_count = list_forms(&image->header, desc, when, forms);
    desc.format = forms[0].format;
    out->shape = image_shape(&image->header, &desc);
    out->forms = arena_alloc(&self->arena, out->form_count * sizeof *forms);
    return out->name && out->forms && memcpy(out->forms, forms, out->form_count * sizeof *forms);
}

static bool list_textures(subject *self, const asset *asset, const berth_fit_input *input,
                          berth_compress compress) {
    self->textures = arena_alloc(&self->arena, asset->textures.count * sizeof *self->textures);
    map copies = {0};
    bool listed = self->textures;
    for (; listed && self->texture_count < asset->textures.count; self->texture_count++) {
        subject_texture *texture = &self->textures[self->texture_count];
        map_value *seen = NULL;
        if (describe_texture(self, asset, &asset->textures.items[self->texture_count], input,
                             compress, texture))
            seen = map_insert(asset->host, &copies, &texture->key, sizeof texture->key);
        if ((listed = seen))
            texture->key.copy = (uint32_t)seen->number++;
    }
    map_free(asset->host, &copies);
    return listed;
}

bool subject_measure(subject *self, const asset *asset, const berth_fit_input *input,
                     const berth_profile_desc *desc, berth_error *error) {
    berth_compress compress = OR_DEFAULT(desc->compress, BERTH_COMPRESS_WHEN_SHORT);
    // Cooking coarsens the default variant's meshes, and a USD variant may have others.
    bool keeps_meshes =
        input->protect || (desc->variant_count && strncmp(asset->format, "usd", 3) == 0);
    mesh_scale *scales;
    bool measured = (mem_table(asset->host, scales, asset->meshes.count) &&
                     list_textures(self, asset, input, compress)) ||
                    fail_memory(error);
    if (measured) {
        self->diagonal = place_meshes(asset, scales);
        measured = spread_textures(self, asset, scales, error) &&
                   parts_find(self, asset, scales, keeps_meshes, error);
    }
    if (measured && asset->lone_image && self->texture_count)
        spread_picture(self);
    if (!measured)
        error_name(error, source_name(asset->source));
    mem_free(asset->host, scales);
    return measured;
}

void subject_free(subject *self) {
    const berth_host *host = self->arena.host;
    for (uint32_t p = 0; p < self->part_count; p++)
        for (uint32_t m = 0; m < self->parts[p].member_count; m++)
            mem_free(host, self->parts[p].members[m].rungs);
    arena_free(&self->arena);
    *self = (subject){.arena.host = host};
}
