// Opening and closing an asset.
#include "asset/content.h"
#include "asset/importer.h"
#include "asset/layout.h"
#include "asset/variants.h"
#include "base/arith.h"

berth_image_desc asset_texture_desc(const asset *asset, const asset_texture *texture) {
    return (berth_image_desc){.usage = texture->usage,
                              .alpha_cutoff = texture->alpha_cutoff,
                              .orient = asset->lone_image,
                              .target = asset->options.target,
                              .file_colors = !asset->lone_image};
}

bool asset_texture_is_delicate(const asset *asset, const asset_texture *texture) {
    return texture->nearest || image_is_table(&asset->images.items[texture->image].header);
}

static bool warn_of_texture(asset *asset, const asset_texture *texture) {
    const asset_image *image = &asset->images.items[texture->image];
    if (!image->source)
        return true;
    berth_image_desc desc = asset_texture_desc(asset, texture);
    const char *name = asset->lone_image ? "the image" : image->name;
    if (image->header.flaw &&
        !asset_warn(asset, BERTH_ACCURACY_EXACT, "%s: %s", name, image->header.flaw))
        return false;
    berth_error cause;
    if (!image_deliverable(&image->header, &desc, &cause))
        return asset_warn(asset, BERTH_ACCURACY_EXACT, "a placeholder stands in for %s: %s", name,
                          cause.message);
    if (!usage_is_color(texture->usage) && image_has_color_mips(&image->header) &&
        !asset_warn(asset, BERTH_ACCURACY_EXACT,
                    "%s is marked sRGB but used as data: it is sampled as linear, though its mips "
                    "may have been filtered as colour",
                    name))
        return false;
    berth_shape shape = image_shape(&image->header, &desc);
    return MAX(shape.width, shape.height) >= MAX(image->header.width, image->header.height) ||
           asset_warn(asset, BERTH_ACCURACY_EXACT,
                      "%s is reduced from %ux%u to %ux%u for the target", name, image->header.width,
                      image->header.height, shape.width, shape.height);
}

// Says what the target will not get as the file has it.
static bool warn_of_target(asset *asset, berth_error *error) {
    for (size_t i = 0; i < asset->textures.count; i++)
        if (!warn_of_texture(asset, &asset->textures.items[i]))
            return fail_memory(error);
    return true;
}

static void forget_seen(asset *asset) {
    map_free(asset->host, &asset->seen.warnings);
    map_free(asset->host, &asset->seen.files);
    map_free(asset->host, &asset->seen.images);
    map_free(asset->host, &asset->seen.textures);
}

asset *asset_open(berth_files *files, source *source, const asset_options *options,
                  berth_error *error) {
    const berth_host *host = files_host(files);
    berth_error cause = {0};
    asset *asset = mem_alloc(host, sizeof *asset + sizeof(shared_blocks));
    if (asset) {
        *asset = (struct asset){.host = host,
                                .files = files,
                                .source = source_retain(source),
                                .options = *options,
                                .importer = options->importer,
                                .file_bytes = source_size(source),
                                .arena.host = host,
                                .shared = (shared_blocks *)(asset + 1)};
        shared_init(asset->shared, host);
        if ((!options->nodes || content_create(asset, &cause)) &&
            asset->importer->index(asset, &cause) && layout_buffers(asset, &cause) &&
            warn_of_target(asset, &cause) && (!options->nodes || content_finish(asset, &cause)) &&
            may_go_on(options->cancel, &cause)) {
            forget_seen(asset);
            shared_trim(asset->shared);
            asset->options.variants = NULL;
            asset->options.variant_count = 0;
            asset->options.must_wait = NULL;
            asset->options.cancel = NULL;
            return asset;
        }
        asset_close(asset);
    }
    // asset_warn has no error to fill in, and fails only for want of memory.
    if (cause.code == BERTH_OK)
        (void)fail_memory(&cause);
    // An importer may have taken a cancelled read for a part that is missing or damaged.
    (void)may_go_on(options->cancel, &cause);
    error_name(&cause, source_name(source));
    if (error)
        *error = cause;
    return NULL;
}

void asset_close(asset *asset) {
    if (!asset)
        return;
    const berth_host *host = asset->host;
    shared_destroy(asset->shared);
    if (asset->importer->close)
        asset->importer->close(asset);
    for (size_t i = 0; i < asset->images.count; i++)
        source_release(asset->images.items[i].source);
    for (size_t i = 0; i < asset->lookups.count; i++) {
        source_release(asset->lookups.items[i].from);
        source_release(asset->lookups.items[i].found);
    }
    content_free(asset);
    variants_free(asset);
    array_free(host, &asset->lookups);
    forget_seen(asset);
    array_free(host, &asset->arrays);
    array_free(host, &asset->attributes);
    array_free(host, &asset->buffers);
    array_free(host, &asset->meshes);
    array_free(host, &asset->placements);
    array_free(host, &asset->materials);
    array_free(host, &asset->images);
    array_free(host, &asset->textures);
    array_free(host, &asset->custom_names);
    array_free(host, &asset->warnings);
    array_free(host, &asset->referenced);
    array_free(host, &asset->offers);
    arena_free(&asset->arena);
    source *source = asset->source;
    mem_free(host, asset);
    source_release(source);
}
