// The format-neutral index of an asset: structure and headers, but no vertex and no pixel.
// Immutable once open, but for `shared`, so any number of threads may decode from it.
#pragma once

#include "asset/shared.h"
#include "base/array.h"
#include "base/map.h"
#include "cost/band.h"
#include "image/image.h"
#include "source/files.h"

#include <berth/mesh.h>
#include <berth/profile.h>

#define ASSET_NONE UINT32_MAX
#define ASSET_MOST_WARNINGS 1000

// One array of vertex data or indices, as it will lie on the GPU. Meshes may share it.
typedef struct asset_array {
    uint64_t offset; // in its buffer
    uint32_t buffer;
    uint32_t count;
    uint32_t origin;      // the importer's own number for it
    uint32_t index_limit; // of indices: the fewest vertices of any mesh that uses them
    uint8_t component;    // berth_component
    uint8_t stored;       // of indices: their berth_component in the file
    uint8_t components;
    bool normalized;
    bool indices;
} asset_array;

// A mesh's use of an array.
typedef struct asset_attribute {
    uint32_t array;
    uint16_t morph_target;
    uint8_t semantic : 7; // berth_semantic
    bool repeats : 1;     // an earlier attribute of the mesh has the same array
    uint8_t set;          // for a custom attribute, an index into custom_names
} asset_attribute;

// One GPU resource: all the arrays that are used by exactly the same meshes, indices last.
typedef struct asset_buffer {
    uint64_t bytes;
    uint32_t first_mesh; // a mesh that uses it, and so lists all its arrays
} asset_buffer;

// What one draw call draws. A file's mesh with several materials is several of these.
typedef struct asset_mesh {
    const char *name;
    berth_box bounds;                          // under ASSET_PLACED
    uint32_t first_attribute, attribute_count; // the position comes first and any indices last
    uint32_t material;                         // or ASSET_NONE
    uint32_t origin;                           // the importer's own number for it
    uint8_t topology;                          // berth_topology
    // Decoded in one piece, into one buffer, with counts that may differ from its arrays'. Only
    // meshes with the very same attributes share that buffer.
    bool decoded_whole;
} asset_mesh;

typedef struct asset_placement {
    berth_transform transform;
    uint32_t mesh;
} asset_placement;

// A distinct image file. If it could not be found or probed, `source` is NULL and `problem` says
// why.
typedef struct asset_image {
    const char *name;
    source *source;
    image_header header;
    const berth_error *problem;
    uint64_t file_bytes; // also of one that was found but could not be probed
    const char *path;    // NULL unless it is a file of its own
} asset_image;

// An image with one way of making its mips: one GPU resource. Only the chosen variant's are here.
typedef struct asset_texture {
    uint32_t image;
    berth_usage usage;
    float alpha_cutoff;
    bool nearest; // some material magnifies it without filtering
} asset_texture;

// What the profile reports, by each format's own definitions.
typedef struct asset_counts {
    uint64_t meshes, instances, vertices, triangles, materials;
} asset_counts;

// A reference that was followed while the asset was opened.
typedef struct asset_lookup {
    source *from, *found; // the second is NULL if there was no such file
    const char *reference;
    bool image;
} asset_lookup;

// Where a cooked asset has its meshes' coarser rungs.
typedef struct asset_details {
    source *tables, *patches;
    const uint64_t *starts; // of each mesh's table and past the last; NULL if it has none
} asset_details;

typedef enum asset_depth {
    ASSET_COSTED, // enough for a profile
    ASSET_PLACED, // also bounds and placements, and ready to decode
} asset_depth;

typedef struct asset_options {
    asset_depth depth;
    berth_target target;
    const berth_variant *variants; // read only while opening
    size_t variant_count;
    const struct importer *importer;
    // If given, opening never waits for another thread: it sets this, and fails.
    bool *must_wait;
    bool premultiply;          // colour will be, which not every image allows
    bool nodes;                // under ASSET_PLACED: make its `content`
    bool lists_variants;       // fill in `offers`
    const cancel_flag *cancel; // of the opening; NULL once it is open
} asset_options;

typedef struct asset {
    const berth_host *host;
    berth_files *files;
    source *source;
    asset_options options;
    const char *format;
    bool lone_image;
    bool keeps_placements; // to be written to the cache, so whoever takes them leaves a copy
    bool read_failed;      // something is missing from it that another try might find
    uint64_t file_bytes;   // with every file that it refers to
    asset_counts counts;
    berth_accuracy accuracy;

    ARRAY(asset_array) arrays;
    ARRAY(asset_attribute) attributes;
    ARRAY(asset_buffer) buffers;
    ARRAY(asset_mesh) meshes;
    ARRAY(asset_placement) placements;
    ARRAY(berth_material) materials;
    ARRAY(asset_image) images;
    ARRAY(asset_texture) textures;
    ARRAY(const char *) custom_names;
    ARRAY(const char *) warnings;
    ARRAY(const char *) referenced; // the names of the other files that it needs
    ARRAY(asset_lookup) lookups;    // under ASSET_PLACED
    // Variants beyond `variants`, perhaps repeated. One without a name says which prim has a set.
    ARRAY(berth_variant) offers;
    arena arena; // names, bindings and problems
    struct {
        map warnings, files, images, textures;
    } seen; // while opening

    struct asset_content *content;   // or NULL
    struct asset_variants *variants; // likewise; only under ASSET_PLACED
    asset_details details;
    const struct importer *importer;
    void *importer_state;
    shared_blocks *shared;
} asset;

// Indexes the file with the options' importer. Errors name the file.
asset *asset_open(berth_files *files, source *source, const asset_options *options,
                  berth_error *error);
void asset_close(asset *asset); // takes NULL

// The bytes from one element of an array to the next.
uint32_t asset_array_stride(const asset_array *array);

// The same as an importer gives them, when indices still have their stored width.
uint32_t asset_read_stride(const asset_array *array);

// The array of one of a mesh's attributes, counted from its first.
static inline asset_array *asset_mesh_array(const asset *asset, const asset_mesh *mesh,
                                            uint32_t attribute) {
    return &asset->arrays.items[asset->attributes.items[mesh->first_attribute + attribute].array];
}

// The payload of one mesh: all the buffers that it needs.
uint64_t asset_mesh_bytes(const asset *asset, const asset_mesh *mesh);

// How a texture is decoded for the asset's target, from its largest level.
berth_image_desc asset_texture_desc(const asset *asset, const asset_texture *texture);

// Whether blocks would spoil it, as pixel art or a look-up table, however small their error.
bool asset_texture_is_delicate(const asset *asset, const asset_texture *texture);

// What is learnt about a buffer only by decoding it.
typedef struct buffer_facts {
    uint64_t bytes;                     // set by asset_open_buffer
    uint32_t vertex_count, index_count; // likewise, for a mesh that is decoded whole
    float uv_span[2]; // set by the last step: the extent of TEXCOORD_0, or negative if it has none
} buffer_facts;

// The arrays of a mesh that is decoded whole, for the counts in `facts`: one per attribute.
void asset_decoded_arrays(const asset *asset, const asset_mesh *mesh, const buffer_facts *facts,
                          asset_array *arrays);

// At least all that a buffer's producer holds.
uint64_t asset_buffer_scratch_bytes(const asset *asset, uint32_t buffer);

// The smallest band with which a buffer's producer advances.
#define ASSET_LEAST_BAND ((size_t)256)

// Work that cannot be paused happens here, and watches `cancel`. The asset and `facts` must outlive
// the producer. Each band gets one region. Every index is checked against the vertex count before
// it is written. Errors name the file.
producer *asset_open_buffer(const asset *asset, uint32_t buffer, buffer_facts *facts,
                            const cancel_flag *cancel, berth_error *error);
