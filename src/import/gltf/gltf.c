// The glTF 2.0 importer: the GLB container, and the stages of an import.
#include "base/arith.h"
#include "import/gltf/data.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum {
    GLB_HEADER_BYTES = 12,
    CHUNK_HEADER_BYTES = 8,
    HEAD_BYTES = GLB_HEADER_BYTES + CHUNK_HEADER_BYTES, // before the JSON
    MOST_PADDING = 3
};

// Where the parts of a file lie. Without a BIN chunk its offset is zero.
typedef struct container {
    uint64_t json_offset, json_size, bin_offset, bin_size;
} container;

static bool recognise(const uint8_t *start, size_t size, const char *name) {
    if (size >= 4 && !memcmp(start, "glTF", 4))
        return true;
    size_t at = size >= 3 && !memcmp(start, "\xef\xbb\xbf", 3) ? 3 : 0;
    while (at < size && isspace(start[at]))
        at++;
    // A TGA may start with a brace too, but never goes on with text.
    if (at < size && start[at] == '{')
        return at + 1 == size || start[at + 1] >= '\t';
    // UTF-16 is taken only to be refused with its cause.
    bool wide = size >= 4 && (!memcmp(start, "\xff\xfe{\0", 4) || !memcmp(start, "\xfe\xff\0{", 4));
    return wide || (at == size && strstr(name, ".gltf"));
}

// A BIN chunk that reaches past the file is cut to it, and its buffer then says whether that
// matters.
static bool find_bin(reader *reader, uint64_t size, container *parts, berth_error *error) {
    uint8_t header[CHUNK_HEADER_BYTES];
    uint64_t next = parts->json_offset + parts->json_size;
    if (!range_within(next, sizeof header, size))
        return true;
    if (!reader_read(reader, next, header, sizeof header, error))
        return false;
    if (memcmp(header + 4, "BIN", 4) == 0) {
        parts->bin_offset = next + sizeof header;
        parts->bin_size = MIN(load_le32(header), size - parts->bin_offset);
    }
    return true;
}

// Writers leave headers or padding out of the total length, or padding out of the file. So the
// chunks' own lengths count.
static bool read_glb(asset *asset, reader *reader, const uint8_t header[HEAD_BYTES],
                     container *parts, berth_error *error) {
    if (source_size(asset->source) < HEAD_BYTES)
        return fail(error, BERTH_ERROR_CORRUPT, "truncated");
    if (load_le32(header + 4) != 2)
        return fail(error, BERTH_ERROR_UNSUPPORTED, "GLB version %u is not read, only version 2",
                    load_le32(header + 4));
    uint64_t length = load_le32(header + 8), size = source_size(asset->source);
    if (length > size + MOST_PADDING)
        return fail(error, BERTH_ERROR_CORRUPT, "truncated: %" PRIu64 " bytes of %" PRIu64, size,
                    length);
    *parts = (container){.json_offset = HEAD_BYTES, .json_size = load_le32(header + 12)};
    if (memcmp(header + 16, "JSON", 4) != 0 ||
        !range_within(parts->json_offset, parts->json_size, size))
        return fail(error, BERTH_ERROR_CORRUPT, "the GLB does not start with a whole JSON chunk");
    if (!find_bin(reader, size, parts, error))
        return false;
    uint64_t end = MAX(parts->json_offset + parts->json_size, parts->bin_offset + parts->bin_size);
    return (length >= end && length <= size) ||
           asset_warn(asset, BERTH_ACCURACY_EXACT,
                      "its header gives a length of %" PRIu64 ", but its chunks end at %" PRIu64,
                      length, end);
}

static bool warn_of_slips(asset *asset, const json_slips *slips) {
    return (!slips->minus_one ||
            asset_warn(asset, BERTH_ACCURACY_EXACT, "an index of -1 is taken for none")) &&
           (!slips->stray || asset_warn(asset, BERTH_ACCURACY_EXACT,
                                        "a morph target has a member that is no attribute"));
}

static bool parse(gltf *document, reader *reader, container *parts, berth_error *error) {
    asset *asset = document->asset;
    uint64_t size = source_size(asset->source);
    uint8_t head[HEAD_BYTES] = {0};
    if (!reader_read(reader, 0, head, (size_t)MIN(size, sizeof head), error))
        return false;
    bool binary = !memcmp(head, "glTF", 4);
    asset->format = binary ? "glb" : "gltf";
    *parts = (container){.json_size = size};
    if (binary && !read_glb(asset, reader, head, parts, error))
        return false;
    document->json_bytes = parts->json_size;
    json_slips slips = {0};
    json_job job = {.reader = reader,
                    .offset = parts->json_offset,
                    .size = parts->json_size,
                    .fields = gltf_fields,
                    .user = document,
                    .texts = &asset->arena,
                    .payloads = &document->passing,
                    .slips = &slips};
    document->uncounted = &job;
    bool parsed = json_parse(asset->host, &job, error);
    document->uncounted = NULL;
    if (parsed)
        return warn_of_slips(asset, &slips);
    // In glTF 1.0 the collections are objects, and may well come before the version.
    if (error->code == BERTH_ERROR_CORRUPT && strstr(error->message, "s must be an array") &&
        !strchr(error->message, '['))
        error_set(error, error->code, "%s (is this glTF 1.0? Only 2.0 is read)", error->message);
    return false;
}

static bool check_version(const gltf *document, berth_error *error) {
    if (!document->version)
        return fail(error, BERTH_ERROR_CORRUPT, "JSON without asset.version is not glTF");
    if (document->version[0] != '2' || (document->version[1] && document->version[1] != '.'))
        return fail(error, BERTH_ERROR_UNSUPPORTED, "glTF %s is not read, only 2.0",
                    document->version);
    return !document->min_version || !strcmp(document->min_version, "2.0") ||
           fail(error, BERTH_ERROR_UNSUPPORTED, "needs a reader of glTF %s, and only 2.0 is read",
                document->min_version);
}

#define RESTART_EXTENSION "KHR_mesh_primitive_restart"
#define SPEC_GLOSS_EXTENSION "KHR_materials_pbrSpecularGlossiness"

// Whether an extension is handled, or has no bearing on what goes to a GPU.
static bool is_known(const char *extension) {
    static const char *const known[] = {"EXT_mesh_gpu_instancing",
                                        "EXT_meshopt_compression",
                                        "EXT_texture_avif",
                                        "EXT_texture_webp",
                                        "EXT_lights_ies",
                                        "KHR_animation_pointer",
                                        "KHR_audio_emitter",
                                        "KHR_implicit_shapes",
                                        "KHR_interactivity",
                                        "KHR_draco_mesh_compression",
                                        "KHR_lights_punctual",
                                        "KHR_materials_anisotropy",
                                        "KHR_materials_clearcoat",
                                        "KHR_materials_diffuse_transmission",
                                        "KHR_materials_dispersion",
                                        "KHR_materials_emissive_strength",
                                        "KHR_materials_ior",
                                        "KHR_materials_iridescence",
                                        "KHR_materials_sheen",
                                        "KHR_materials_specular",
                                        "KHR_materials_transmission",
                                        "KHR_materials_unlit",
                                        "KHR_materials_variants",
                                        "KHR_materials_volume",
                                        SPEC_GLOSS_EXTENSION,
                                        RESTART_EXTENSION,
                                        "KHR_mesh_quantization",
                                        "KHR_meshopt_compression",
                                        "KHR_node_hoverability",
                                        "KHR_node_selectability",
                                        "KHR_node_visibility",
                                        "KHR_physics_rigid_bodies",
                                        "KHR_texture_basisu",
                                        "KHR_texture_transform",
                                        "KHR_xmp",
                                        "KHR_xmp_json_ld",
                                        "MSFT_texture_dds"};
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (!strcmp(extension, known[i]))
            return true;
    return false;
}

// Any material's textures are found by their slots' names, so its cost is known all the same.
static bool warn_of_unknown(asset *asset, const char *extension) {
    bool costed = !strncmp(extension, "KHR_materials_", strlen("KHR_materials_"));
    return asset_warn(asset, costed ? BERTH_ACCURACY_EXACT : BERTH_ACCURACY_INCOMPLETE,
                      "requires the unknown extension %s%s", extension,
                      costed ? ": its textures are loaded, but its factors are not read" : "");
}

static bool check_extensions(gltf *document) {
    for (size_t i = 0; i < document->used.count; i++)
        document->may_restart |= !strcmp(document->used.items[i], RESTART_EXTENSION);
    for (size_t i = 0; i < document->required.count; i++) {
        const char *extension = document->required.items[i];
        document->may_restart |= !strcmp(extension, RESTART_EXTENSION);
        document->requires_spec_gloss |= !strcmp(extension, SPEC_GLOSS_EXTENSION);
        if (!is_known(extension) && !warn_of_unknown(document->asset, extension))
            return false;
    }
    return true;
}

static void free_passing(gltf *document) {
    const berth_host *host = document->host;
    arena_free(&document->passing);
    map_free(host, &document->custom_names);
    map_free(host, &document->listed);
    array_free(host, &document->numbers);
    array_free(host, &document->mappings);
    array_free(host, &document->meshes);
    array_free(host, &document->nodes);
    array_free(host, &document->scenes);
    array_free(host, &document->skins);
    array_free(host, &document->slots);
    array_free(host, &document->materials);
    array_free(host, &document->textures);
    array_free(host, &document->samplers);
    array_free(host, &document->images);
    array_free(host, &document->variants);
    array_free(host, &document->used);
    array_free(host, &document->required);
    array_free(host, &document->details);
    array_free(host, &document->mesh_details);
    array_free(host, &document->weights);
    array_free(host, &document->names);
    array_free(host, &document->cameras);
    array_free(host, &document->lights);
    array_free(host, &document->animations);
    array_free(host, &document->channels);
    array_free(host, &document->curves);
}

static bool index_gltf(asset *asset, berth_error *error) {
    const berth_host *host = asset->host;
    gltf *document = mem_alloc(host, sizeof *document);
    if (!document)
        return fail_memory(error);
    *document = (gltf){.asset = asset,
                       .host = host,
                       .arena.host = host,
                       .passing.host = host,
                       .scene = ASSET_NONE};
    asset->importer_state = document;

    container parts;
    reader *reader = reader_open_cancellable(asset->source, asset->options.cancel, error);
    bool parsed = reader && parse(document, reader, &parts, error);
    reader_close(reader);
    bool indexed = parsed && check_version(document, error) && check_extensions(document) &&
                   gltf_find_buffers(document, parts.bin_offset, parts.bin_size, error) &&
                   gltf_add_meshes(document, error) && gltf_add_materials(document, error) &&
                   gltf_place_meshes(document, error) &&
                   (!asset->content || gltf_add_content(document, error));
    free_passing(document);
    return indexed;
}

static void close_gltf(asset *asset) {
    gltf *document = asset->importer_state;
    if (!document)
        return;
    for (size_t i = 0; i < document->buffers.count; i++)
        source_release(document->buffers.items[i].source);
    array_free(asset->host, &document->buffers);
    array_free(asset->host, &document->views);
    array_free(asset->host, &document->accessors);
    array_free(asset->host, &document->primitives);
    array_free(asset->host, &document->attributes);
    array_free(asset->host, &document->listings);
    arena_free(&document->arena);
    mem_free(asset->host, document);
}

const importer gltf_importer = {
    .recognise = recognise,
    .index = index_gltf,
    .close = close_gltf,
    .mesh_scratch_bytes = gltf_draco_scratch_bytes,
    .decode_mesh = gltf_decode_draco,
    .reader_scratch_bytes = gltf_listing_scratch_bytes,
    .open_arrays = gltf_open_listing,
};
