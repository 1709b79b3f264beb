// The profile of an indexed asset.
#include "profile/profile.h"

#include "base/arith.h"
#include "detail/detail.h"
#include "profile/record.h"

static void cost_geometry(profile_record *record, const asset *asset) {
    berth_profile *profile = &record->profile;
    for (size_t i = 0; i < asset->buffers.count; i++)
        profile->geometry_bytes = sat_add(profile->geometry_bytes, asset->buffers.items[i].bytes);

    const char *largest = "", *largest_fixed = "";
    for (size_t i = 0; i < asset->meshes.count; i++) {
        const asset_mesh *mesh = &asset->meshes.items[i];
        uint64_t bytes = asset_mesh_bytes(asset, mesh);
        if (bytes > profile->largest_mesh_bytes) {
            profile->largest_mesh_bytes = bytes;
            largest = mesh->name;
        }
        if (detail_suits(asset, mesh)) {
            // Meshes that differ only in material have one root.
            if (asset->buffers
                    .items[asset_mesh_array(asset, mesh, mesh->attribute_count - 1)->buffer]
                    .first_mesh == i)
                profile->root_bytes += detail_guess(asset, mesh, 0).bytes;
        } else if (bytes > profile->largest_fixed_mesh_bytes) {
            profile->largest_fixed_mesh_bytes = bytes;
            largest_fixed = mesh->name;
        }
    }
    profile->largest_mesh = record_text(record, largest);
    profile->largest_fixed_mesh = record_text(record, largest_fixed);

    for (size_t i = 0; i < asset->arrays.count; i++) {
        const asset_array *array = &asset->arrays.items[i];
        if (array->indices && array->stored == BERTH_COMPONENT_U32 &&
            array->component == BERTH_COMPONENT_U16 &&
            !asset->meshes.items[asset->buffers.items[array->buffer].first_mesh].decoded_whole)
            profile->narrowed_index_bytes += (uint64_t)array->count * 2;
    }
}

static void warn_of_wide_indices(profile_record *record, const asset *asset) {
    for (size_t i = 0, told = 0; asset->options.target.index16_only && i < asset->meshes.count;
         i++) {
        const asset_mesh *mesh = &asset->meshes.items[i];
        const asset_array *array = asset_mesh_array(asset, mesh, mesh->attribute_count - 1);
        if (!array->indices || array->component != BERTH_COMPONENT_U32)
            continue;
        bool suits = detail_suits(asset, mesh);
        if (!suits)
            record->profile.accuracy = BERTH_ACCURACY_INCOMPLETE;
        if (asset->warnings.count + told++ < ASSET_MOST_WARNINGS)
            record_warn(record, BERTH_ACCURACY_EXACT,
                        "mesh '%s' has %s%u vertices, too many for the target's 16-bit indices%s",
                        mesh->name, mesh->decoded_whole ? "up to " : "", array->index_limit,
                        suits ? ": it arrives in pages, or with less detail" : "");
    }
}

static berth_profile_texture describe_image(profile_record *record, const asset_image *image) {
    berth_profile_texture texture = {.name = record_text(record, image->name),
                                     .format = "unknown",
                                     .file_bytes = image->file_bytes};
    if (image->source) {
        texture.format = image->header.format;
        texture.width = image->header.width;
        texture.height = image->header.height;
        texture.identity = record_text(record, source_key(image->source));
        texture.path = image->path ? record_text(record, image->path) : NULL;
    }
    return texture;
}

static berth_shape shape_of(const image_header *header, berth_image_desc desc, bool compressed) {
    desc.format = compressed ? image_block_format(header, &desc) : BERTH_FORMAT_RGBA8;
    return image_shape(header, &desc);
}

static berth_texture_use describe_use(profile_record *record, const asset *asset,
                                      const asset_texture *texture, bool compress) {
    const image_header *header = &asset->images.items[texture->image].header;
    berth_image_desc desc = asset_texture_desc(asset, texture);
    bool may_compress = !asset_texture_is_delicate(asset, texture);
    berth_texture_use use = {
        .usage = texture->usage,
        .alpha_cutoff = texture->alpha_cutoff,
        .shape = shape_of(header, desc, compress && may_compress),
        .compressed_bytes = berth_shape_bytes(shape_of(header, desc, may_compress)),
    };
    berth_error cause;
    if (!image_deliverable(header, &desc, &cause))
        use.refusal = record_text(record, cause.message);
    uint32_t side = MAX(use.shape.width, use.shape.height),
             levels = image_start_levels(header, &desc);
    while (side >> desc.first_level > COARSE_SIDE && desc.first_level + 1 < levels)
        desc.first_level++;
    use.least_bytes = berth_shape_bytes(shape_of(header, desc, compress && may_compress));
    return use;
}

static void cost_textures(profile_record *record, const asset *asset, bool compress) {
    berth_profile_texture *listed = record_alloc(record, asset->images.count, sizeof *listed);
    berth_texture_use *uses = record_alloc(record, asset->textures.count, sizeof *uses);
    if (!listed || !uses)
        return;
    for (size_t i = 0; i < asset->images.count; i++)
        listed[i] = describe_image(record, &asset->images.items[i]);

    // Each image gets a range of `uses`, which the second pass over the textures fills.
    for (size_t i = 0; i < asset->textures.count; i++)
        listed[asset->textures.items[i].image].use_count++;
    for (size_t i = 0, first = 0; i < asset->images.count; i++) {
        listed[i].uses = uses + first;
        first += listed[i].use_count;
        listed[i].use_count = 0;
    }
    for (size_t i = 0; i < asset->textures.count; i++) {
        const asset_texture *texture = &asset->textures.items[i];
        berth_profile_texture *image = &listed[texture->image];
        if (!image->identity) {
            image->gpu_bytes = sat_mul(image->file_bytes, TEXTURE_BYTES_PER_FILE_BYTE);
            continue;
        }
        berth_texture_use *use = &uses[(size_t)(image->uses - uses) + image->use_count++];
        *use = describe_use(record, asset, texture, compress);
        image->gpu_bytes = sat_add(image->gpu_bytes, berth_shape_bytes(use->shape));
    }

    berth_profile *profile = &record->profile;
    profile->texture_bytes = 0;
    for (size_t i = 0; i < asset->images.count; i++)
        profile->texture_bytes = sat_add(profile->texture_bytes, listed[i].gpu_bytes);
    profile->textures = listed;
    profile->texture_count = asset->images.count;
}

static void list_files(profile_record *record, const asset *asset) {
    const char **files = record_alloc(record, asset->referenced.count, sizeof *files);
    for (size_t i = 0; files && i < asset->referenced.count; i++)
        files[record->profile.file_count++] = record_text(record, asset->referenced.items[i]);
    record->profile.files = files;
}

berth_profile *profile_of_asset(const asset *asset, const berth_profile_desc *desc,
                                berth_error *error) {
    profile_record *record = record_create(asset->host, source_name(asset->source), error);
    if (!record)
        return NULL;
    berth_profile *profile = &record->profile;
    profile->format = record_text(record, asset->format);
    profile->file_bytes = asset->file_bytes;
    profile->meshes = asset->counts.meshes;
    profile->instances = asset->counts.instances;
    profile->vertices = asset->counts.vertices;
    profile->triangles = asset->counts.triangles;
    profile->materials = asset->counts.materials;
    profile->accuracy = asset->accuracy;
    for (size_t i = 0; i < asset->warnings.count; i++)
        record_warn(record, asset->accuracy, "%s", asset->warnings.items[i]);
    warn_of_wide_indices(record, asset);
    cost_geometry(record, asset);
    cost_textures(record, asset, desc->compress == BERTH_COMPRESS_ALWAYS);
    if (desc->compress == BERTH_COMPRESS_WHEN_SHORT &&
        sat_add(profile->geometry_bytes, profile->texture_bytes) > profile_budget(desc))
        cost_textures(record, asset, true);
    list_files(record, asset);
    return record_finish(record, desc, error);
}
