// The importer of 3MF packages.
#include "import/3mf/package.h"
#include "import/file_name.h"
#include "import/spooled.h"
#include "import/words.h"

enum {
    SCANNER_BYTES = 64 << 10
};

static bool recognise(const uint8_t *start, size_t size, const char *name) {
    (void)start, (void)size;
    return has_extension(name, "3mf");
}

// Close the scanner even if this fails.
static bool open_part(package *package, source *part) {
    return scanner_open(&package->in, part, SCANNER_BYTES, package->asset->options.cancel,
                        package->error) &&
           words_start(&package->in);
}

static bool names_model(const xml_tag *tag) {
    static const char ending[] = "/3dmodel";
    xml_text type = xml_value(tag, "Type");
    size_t length = strlen(ending);
    return type.length >= length &&
           xml_is((xml_text){type.at + type.length - length, length}, ending);
}

static bool find_root(package *package) {
    xml_string path = {"3D/3dmodel.model"};
    asset *asset = package->asset;
    berth_error cause;
    source *relations = files_package_entry(asset->files, asset->source, "_rels/.rels", &cause);
    if (!relations && cause.code != BERTH_ERROR_NOT_FOUND)
        return fail(package->error, cause.code, "%s", cause.message);
    if (relations) {
        bool opened = open_part(package, relations);
        while (opened && xml_next(&package->in, &package->tag))
            if (names_model(&package->tag))
                xml_unescape(xml_value(&package->tag, "Target"), &path);
        scanner_close(&package->in);
        source_release(relations);
        if (!opened || package->in.failed)
            return false;
    }
    return package_add_part(package, path.text) != ASSET_NONE;
}

// Only the root part's build counts.
static bool read_element(package *package) {
    package_use use;
    if (xml_is(package->tag.name, "object"))
        return package_read_object(package);
    if (xml_is(package->tag.name, "item") && package->part == 0)
        return package_read_use(package, &use) && package_push(package, &package->items, use);
    return package_read_properties(package);
}

static bool read_part(package *package) {
    source *part = package->parts.items[package->part];
    bool ok = open_part(package, part);
    while (ok && package_next_within(package, "model"))
        ok = read_element(package);
    // A zip entry's checksum comes with its end.
    while (ok && xml_next(&package->in, &package->tag))
        continue;
    scanner_close(&package->in);
    if (ok && !package->in.failed)
        return true;
    error_name(package->error, source_name(part));
    return false;
}

// `*visits` bounds the work, since components may multiply without placing anything.
static bool place(package *package, const package_use *use, const affine *outer, uint32_t depth,
                  uint64_t *visits) {
    asset *asset = package->asset;
    const berth_limits *limits = &asset->host->limits;
    uint32_t number = package_find(&package->object_numbers, use->object);
    if (number == ASSET_NONE)
        return fail(package->error, BERTH_ERROR_CORRUPT, "there is no object %d",
                    (int32_t)use->object.id);
    const package_object *object = &package->objects.items[number];
    if (depth > limits->nesting)
        return fail(package->error, BERTH_ERROR_LIMIT,
                    "components are nested more than %u deep, or form a cycle", limits->nesting);
    if ((*visits += 1 + (uint64_t)object->mesh_count) / 2 > limits->placements)
        return fail(package->error, BERTH_ERROR_LIMIT, "more than %u placements",
                    limits->placements);
    asset->counts.instances += object->mesh_count;
    affine world = affine_multiply(outer, &use->transform);
    berth_transform transform = affine_round(&world);
    for (uint32_t i = 0; asset->options.depth == ASSET_PLACED && i < object->mesh_count; i++)
        if (!asset_place(asset, object->first_mesh + i, &transform, package->error))
            return false;
    for (uint32_t i = 0; i < object->use_count; i++)
        if (!place(package, &package->components.items[object->first_use + i], &world, depth + 1,
                   visits))
            return false;
    return true;
}

static bool read_package(package *package) {
    asset *asset = package->asset;
    if (!find_root(package))
        return false;
    for (; package->part < package->parts.count; package->part++)
        if (!read_part(package))
            return false;
    uint64_t visits = 0;
    for (size_t i = 0; i < package->items.count; i++)
        if (!place(package, &package->items.items[i], &AFFINE_IDENTITY, 0, &visits))
            return false;
    asset->counts.meshes = asset->meshes.count;
    asset->counts.materials = asset->materials.count;
    if (!asset->meshes.count)
        return fail(
            package->error, BERTH_ERROR_UNSUPPORTED,
            "it has no triangles; a slicer's export of its G-code holds none, so save the project");
    source *bytes = spool_finish(&package->spool, asset->source, package->error);
    if (bytes)
        spooled_keep(asset, bytes);
    source_release(bytes);
    return bytes != NULL;
}

static void free_package(package *package) {
    const berth_host *host = package->asset->host;
    for (size_t i = 0; i < package->parts.count; i++)
        source_release(package->parts.items[i]);
    array_free(host, &package->parts);
    array_free(host, &package->groups);
    array_free(host, &package->textures);
    array_free(host, &package->colors);
    array_free(host, &package->color_names);
    array_free(host, &package->uvs);
    array_free(host, &package->looks);
    array_free(host, &package->objects);
    array_free(host, &package->components);
    array_free(host, &package->items);
    map_free(host, &package->part_numbers);
    map_free(host, &package->group_numbers);
    map_free(host, &package->texture_numbers);
    map_free(host, &package->object_numbers);
    map_free(host, &package->material_numbers);
    arena_free(&package->arena);
    spool_close(&package->spool);
}

static bool index_file(asset *asset, berth_error *error) {
    asset->format = "3mf";
    package package = {asset, error, {asset->host}, {asset->host}};
    bool ok = spooled_start(asset, error) && read_package(&package);
    free_package(&package);
    return ok;
}

const importer three_mf_importer = {.recognise = recognise,
                                    .index = index_file,
                                    .close = spooled_close,
                                    .reader_scratch_bytes = spooled_scratch_bytes,
                                    .open_arrays = spooled_open_arrays};
