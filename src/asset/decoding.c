#include "asset/decoding.h"

#include "base/arith.h"

uint64_t decoding_scratch_bytes(const asset *asset, const asset_mesh *mesh) {
    uint64_t bytes = 0;
    for (uint32_t a = 0; a < mesh->attribute_count; a++) {
        const asset_array *array = asset_mesh_array(asset, mesh, a);
        uint64_t stride = array->indices ? sizeof(uint32_t) : asset_array_stride(array);
        bytes += array->count * stride + MEM_OVERHEAD + sizeof(void *) + sizeof *array;
    }
    return sat_add(bytes, asset->importer->mesh_scratch_bytes(asset, mesh));
}

static bool prepare(const asset *asset, const asset_mesh *mesh, decoded_mesh *out,
                    berth_error *error) {
    out->vertices = mem_zalloc(asset->host, mesh->attribute_count * sizeof(void *));
    return out->vertices || fail_memory(error);
}

bool decoding_whole(const asset *asset, const asset_mesh *mesh, decoded_mesh *out,
                    berth_error *error) {
    return prepare(asset, mesh, out, error) &&
           asset->importer->decode_mesh(asset, mesh, out, error);
}

uint32_t decoding_piece_count(const asset *asset, const asset_mesh *mesh) {
    const importer *importer = asset->importer;
    return mesh->decoded_whole && importer->count_pieces ? importer->count_pieces(asset, mesh) : 1;
}

uint64_t decoding_piece_scratch_bytes(const asset *asset, const asset_mesh *mesh) {
    if (decoding_piece_count(asset, mesh) == 1)
        return sat_add(MEM_OVERHEAD, decoding_scratch_bytes(asset, mesh));
    return sat_add((mesh->attribute_count + 1) * (MEM_OVERHEAD + sizeof(void *)),
                   asset->importer->piece_scratch_bytes(asset, mesh));
}

bool decoding_piece(const asset *asset, const asset_mesh *mesh, uint32_t piece, decoded_mesh *out,
                    berth_error *error) {
    if (decoding_piece_count(asset, mesh) == 1)
        return decoding_whole(asset, mesh, out, error);
    return prepare(asset, mesh, out, error) &&
           asset->importer->decode_piece(asset, mesh, piece, out, error);
}

void decoding_free(const asset *asset, const asset_mesh *mesh, decoded_mesh *decoded) {
    for (uint32_t a = 0; decoded->vertices && a < mesh->attribute_count; a++)
        mem_free(asset->host, decoded->vertices[a]);
    mem_free(asset->host, (void *)decoded->vertices);
    mem_free(asset->host, decoded->indices);
    *decoded = (decoded_mesh){.cancel = decoded->cancel};
}
