// Cooking builds from a mesh's buffer. One that is decoded whole may have other counts and vertices
// there than it declares or gives in pieces, so it is decoded first, and read as an asset by
// itself.
#include "fit/rungs.h"

#include "asset/decoding.h"
#include "base/arith.h"
#include "detail/build.h"
#include "detail/vertex.h"

static bool build(const asset *asset, const asset_mesh *mesh, derived_store *store, detail **made,
                  berth_error *error) {
    if (!detail_suits(asset, mesh))
        return true;
    detail_build *work = detail_build_open(asset, mesh, store);
    if (!work)
        return fail_memory(error);
    build_result result = BUILD_PAUSED;
    while (result < BUILD_DONE) {
        detail_free(*made);
        *made = NULL;
        result = detail_build_step(work, made, error);
    }
    detail_build_close(work);
    return result == BUILD_DONE;
}

typedef struct lone_mesh {
    array_reader reader;
    decoded_mesh decoded;
    asset_array arrays[VERTEX_MOST_ARRAYS + 1];
    asset_attribute attributes[VERTEX_MOST_ARRAYS + 1];
} lone_mesh;

static bool read_decoded(array_reader *reader, const asset_array *array, uint32_t first,
                         uint32_t count, void *out, berth_error *error) {
    (void)error;
    const decoded_mesh *decoded = &((lone_mesh *)reader)->decoded;
    const uint8_t *elements = array->indices ? decoded->indices : decoded->vertices[array->origin];
    size_t stride = asset_read_stride(array);
    memcpy(out, elements + first * stride, count * stride);
    return true;
}

static void keep_reader(array_reader *reader) {
    (void)reader;
}

static array_reader *open_decoded(const asset *asset, berth_error *error) {
    (void)error;
    return asset->importer_state;
}

static bool build_decoded(const asset *source, asset_mesh mesh, lone_mesh *lone,
                          derived_store *store, detail **made, berth_error *error) {
    static const importer decoded_importer = {.open_arrays = open_decoded};
    buffer_facts facts = {0, lone->decoded.vertex_count, lone->decoded.index_count};
    asset_decoded_arrays(source, &mesh, &facts, lone->arrays);
    asset_buffer buffer = {0};
    for (uint32_t a = 0; a < mesh.attribute_count; a++) {
        asset_array *array = &lone->arrays[a];
        lone->attributes[a] = source->attributes.items[mesh.first_attribute + a];
        lone->attributes[a].array = array->origin = a;
        array->buffer = 0;
        array->stored = BERTH_COMPONENT_U32;
        buffer.bytes += (uint64_t)array->count * asset_read_stride(array);
    }
    mesh.first_attribute = 0;
    mesh.decoded_whole = false;
    asset alone = {.host = source->host,
                   .source = source->source,
                   .arrays = {lone->arrays, mesh.attribute_count},
                   .attributes = {lone->attributes, mesh.attribute_count},
                   .buffers = {&buffer, 1},
                   .meshes = {&mesh, 1},
                   .importer = &decoded_importer,
                   .importer_state = lone};
    return build(&alone, &mesh, store, made, error);
}

bool rungs_build(const asset *asset, const asset_mesh *mesh, derived_store *store, detail **made,
                 berth_error *error) {
    *made = NULL;
    lone_mesh lone = {{read_decoded, keep_reader}};
    bool built = mesh->decoded_whole && detail_suits(asset, mesh)
                     ? decoding_whole(asset, mesh, &lone.decoded, error) &&
                           build_decoded(asset, *mesh, &lone, store, made, error)
                     : build(asset, mesh, store, made, error);
    decoding_free(asset, mesh, &lone.decoded);
    if (!built)
        error_name(error, source_name(asset->source));
    return built;
}
