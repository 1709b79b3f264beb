// What a file format provides, and the calls with which it fills in an asset.
// The calls are false, or ASSET_NONE, only on an error that ends the import: memory, a limit, or
// that it is cancelled.
#pragma once

#include "asset/asset.h"

// A mesh decoded in one piece. Blocks come from mem_alloc and are freed by the caller, also after
// a failure.
typedef struct decoded_mesh {
    uint32_t vertex_count, index_count;
    void **vertices;           // given, zeroed: a block per vertex attribute, at asset_array_stride
    uint32_t *indices;         // checked and narrowed by the caller
    const cancel_flag *cancel; // given
} decoded_mesh;

// One thread's way to read arrays by range. An array is read from its start, in order.
typedef struct array_reader {
    // Writes `count` elements at asset_read_stride. Never reads `out`, which may be staging.
    bool (*read)(struct array_reader *self, const asset_array *array, uint32_t first,
                 uint32_t count, void *out, berth_error *error);
    void (*destroy)(struct array_reader *self);
    bool reads_ahead; // set it for many small arrays; what that takes is in no estimate

    // Optional: all of this buffer's arrays are about to be read, perhaps best at once.
    bool (*expect)(struct array_reader *self, uint32_t buffer, berth_error *error);
    // Optional: 0 unless the two are interleaved in the file. Such arrays may be read by turns, and
    // if a turn has at most this many elements, the file is read only once.
    uint32_t (*turn_length)(const struct array_reader *self, const asset_array *first,
                            const asset_array *other);
} array_reader;

// Errors give the cause alone: the caller adds the asset's name.
typedef struct importer {
    // `start` is the file's first bytes, up to IMPORTER_SNIFF_BYTES.
    bool (*recognise)(const uint8_t *start, size_t size, const char *name);
    // Sets format, counts and importer_state, and adds the rest through the calls below.
    bool (*index)(asset *asset, berth_error *error);
    void (*close)(asset *asset); // also after a failed index

    // For meshes that are decoded whole. Called from many threads at once.
    uint64_t (*mesh_scratch_bytes)(const asset *asset, const asset_mesh *mesh); // beside `out`
    bool (*decode_mesh)(const asset *asset, const asset_mesh *mesh, decoded_mesh *out,
                        berth_error *error);

    // Optional: the same a piece at a time, where the format allows. A piece is some of the mesh's
    // primitives with the vertices that they use. The scratch is for any one, with `out`.
    uint32_t (*count_pieces)(const asset *asset, const asset_mesh *mesh);
    uint64_t (*piece_scratch_bytes)(const asset *asset, const asset_mesh *mesh);
    bool (*decode_piece)(const asset *asset, const asset_mesh *mesh, uint32_t piece,
                         decoded_mesh *out, berth_error *error);

    // For all other meshes, likewise. The first is all that is held to read a buffer's arrays.
    uint64_t (*reader_scratch_bytes)(const asset *asset, uint32_t buffer);
    array_reader *(*open_arrays)(const asset *asset, berth_error *error);

    bool rigs_on_request; // its meshes have more attributes in an asset with nodes
} importer;

#define IMPORTER_SNIFF_BYTES 1024

// Records a warning, once, and lowers the accuracy to `accuracy` if it is better than that.
bool asset_warn(asset *asset, berth_accuracy accuracy, const char *format, ...) PRINTF_LIKE(3);

// As files_resolve, for a file that may not be needed. The answer is remembered, so that a later
// opening can tell whether anything has changed.
source *asset_look_up(asset *asset, source *from, const char *reference, bool *respelled,
                      berth_error *error);

// Finds a file that the asset needs, counts its bytes once, and warns if it was respelled.
source *asset_find_file(asset *asset, source *from, const char *reference, berth_error *error);

// The path of a file that asset_find_file found, or NULL.
const char *asset_path_of(const asset *asset, const source *file);

// Copies it to the asset's offers, if its options ask. False if memory ran out.
bool asset_offer_variant(asset *asset, berth_variant offer);

// Adds and probes an image, or returns the one with the same bytes. One that cannot be read is
// added all the same, with a warning, and makes the asset incomplete.
uint32_t asset_add_image(asset *asset, source *bytes, const char *name, berth_error *error);

// Adds an image that the importer itself found to be unreadable.
uint32_t asset_add_lost_image(asset *asset, const char *name, const berth_error *cause,
                              berth_error *error);

// Adds a texture, or returns the equal one.
uint32_t asset_add_texture(asset *asset, asset_texture texture, berth_error *error);

extern const berth_factors asset_default_factors;

// White, opaque, rough and not metallic.
berth_material asset_default_material(void);

// With the identity as its UV transform.
berth_binding asset_binding(berth_role role, const char *name, uint32_t texture);

// Copies the material, its factors, its bindings and their names.
uint32_t asset_add_material(asset *asset, const berth_material *material, berth_error *error);

// "mesh" and the number, for one that the file does not name. NULL if memory ran out.
const char *asset_invent_name(asset *asset, size_t number);

// A mesh that is decoded whole, with float attributes. Counts are exact or upper bounds.
typedef struct whole_mesh {
    const char *name; // copied
    berth_topology topology;
    uint32_t vertex_count, index_count; // no indices if the second is 0
    // decoded_mesh.vertices has them in this order: position (3 floats), then those present of
    // normal (3), each set of texture coordinates (2), and colour, tangent, joints and weights (4
    // each).
    bool normals;
    uint32_t uv_sets;
    bool colors;
    uint32_t material;
    uint32_t origin;
    berth_box bounds;
    bool read_by_range; // it is stored as it would be decoded, so open_arrays serves it
    bool has_twin;
    uint32_t twin; // an earlier mesh with the same geometry, whose buffer and cost this one shares
    bool tangents, skinned;
    uint16_t targets; // after the rest, each has positions, and perhaps normals
    bool target_normals;
} whole_mesh;

uint32_t asset_add_whole_mesh(asset *asset, const whole_mesh *mesh, berth_error *error);

// For meshes of any other layout: add the arrays that are new, push the mesh's attributes to
// asset.attributes, then add the mesh, whose name must lie in the asset's arena. Buffers, offsets
// and the width of indices are worked out after the import.
uint32_t asset_add_array(asset *asset, asset_array array, berth_error *error);
uint32_t asset_add_mesh(asset *asset, const asset_mesh *mesh, berth_error *error);

// Under ASSET_PLACED only. The importer keeps counts.instances itself.
bool asset_place(asset *asset, uint32_t mesh, const berth_transform *transform, berth_error *error);

// The same for a node of the asset's content, if it has any.
bool asset_place_at(asset *asset, uint32_t node, uint32_t mesh, const berth_transform *transform,
                    berth_error *error);
