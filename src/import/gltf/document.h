// What a glTF's JSON says, in compact arrays. An absent index is ASSET_NONE; none is checked yet.
#pragma once

#include "asset/importer.h"
#include "import/affine.h"
#include "import/gltf/json.h"

#include <berth/content.h>

// A run of another of the document's arrays.
typedef struct gltf_range {
    uint32_t first, count;
} gltf_range;

typedef struct gltf_buffer {
    json_uri uri;
    uint64_t length;
    uint64_t viewed;            // where the last of its views ends
    bool fallback;              // only for readers without meshopt
    source *source;             // NULL if there is a problem
    uint64_t start;             // in the source
    const berth_error *problem; // why it cannot be read
} gltf_buffer;

// Bytes of a buffer.
typedef struct gltf_span {
    uint64_t offset, length;
    uint32_t buffer;
    uint32_t stride;
} gltf_span;

enum {
    MESHOPT_ATTRIBUTES,
    MESHOPT_TRIANGLES,
    MESHOPT_INDICES,
    MESHOPT_UNKNOWN_MODE
};

enum {
    MESHOPT_NO_FILTER,
    MESHOPT_OCTAHEDRAL,
    MESHOPT_QUATERNION,
    MESHOPT_EXPONENTIAL,
    MESHOPT_COLOR,
    MESHOPT_UNKNOWN_FILTER
};

typedef struct gltf_meshopt {
    gltf_span span; // the compressed bytes, and the stride of what they yield
    uint32_t count;
    uint8_t mode, filter;
    bool khronos; // the later extension, which allows a newer bitstream
    bool checked;
    const char *obstacle; // why this build cannot decode it
    shared_block decoded; // its users are the arrays that read from it
} gltf_meshopt;

typedef struct gltf_view {
    gltf_span span;
    gltf_meshopt *meshopt;
} gltf_view;

typedef struct gltf_sparse {
    uint64_t indices_offset, values_offset;
    uint32_t count, indices_view, indices_type, values_view;
} gltf_sparse;

enum {
    GLTF_SCALAR,
    GLTF_VEC2,
    GLTF_VEC3,
    GLTF_VEC4,
    GLTF_MAT2,
    GLTF_MAT3,
    GLTF_MAT4,
    GLTF_UNKNOWN_TYPE
};

typedef struct gltf_accessor {
    uint64_t offset;
    gltf_sparse *sparse;
    berth_box *bounds; // in raw values; under ASSET_PLACED
    uint32_t view, count, component_type;
    uint8_t type;
    bool normalized;
} gltf_accessor;

// The morph target of an attribute whose `array` is its id in the Draco data, not an accessor.
#define GLTF_DRACO_ID UINT16_MAX

typedef struct gltf_mapping {
    uint32_t material;
    gltf_range variants; // of `numbers`
} gltf_mapping;

typedef struct gltf_primitive {
    gltf_range attributes, mappings;
    uint32_t indices, material, mode, draco_view;
    uint16_t targets;
} gltf_primitive;

// What only the asset's content needs of a node.
typedef struct gltf_details {
    const char *extras;
    uint32_t camera, light;
    gltf_range weights;
} gltf_details;

// Likewise of a mesh.
typedef struct gltf_mesh_details {
    size_t mesh;
    gltf_range weights, names; // of its morph targets
    const char *extras;
} gltf_mesh_details;

typedef struct gltf_mesh {
    const char *name;
    gltf_range primitives;
    gltf_range added; // of the asset's meshes
} gltf_mesh;

typedef struct gltf_pose {
    double translation[3], rotation[4], scale[3];
    double matrix[16]; // by columns
    bool has_matrix;
} gltf_pose;

typedef struct gltf_instancing {
    uint32_t translation, rotation, scale, other;
} gltf_instancing;

typedef struct gltf_node {
    const char *name;
    gltf_range children; // of `numbers`
    uint32_t mesh, skin;
    bool visible;
    uint32_t details; // from 1
    gltf_pose *pose;  // under ASSET_PLACED
    gltf_instancing *instancing;
} gltf_node;

typedef struct gltf_scene {
    gltf_range nodes; // of `numbers`
    const char *extras;
} gltf_scene;

typedef struct gltf_skin {
    const char *name;
    gltf_range joints; // of `numbers`; only the first, unless the asset has content
    uint32_t inverse_binds;
    const char *extras;
} gltf_skin;

typedef struct gltf_light {
    berth_light values;
    uint8_t kind;
} gltf_light;

// An animation's sampler.
typedef struct gltf_curve {
    uint32_t input, output;
    uint8_t interpolation;
} gltf_curve;

typedef struct gltf_channel {
    const char *pointer;
    uint32_t sampler, node;
    uint8_t property;
} gltf_channel;

typedef struct gltf_animation {
    const char *name;
    gltf_range channels, samplers; // the second of `curves`
    const char *extras;
} gltf_animation;

// A material's use of a texture.
typedef struct gltf_slot {
    const char *name;
    bool extended; // it lies in an extension
    uint32_t texture, uv_set, transform_uv_set;
    float offset[2], rotation, scale[2];
    float strength;
} gltf_slot;

typedef struct gltf_material {
    berth_material values;
    gltf_range slots;
    berth_factors *factors; // NULL if it states none
    uint8_t alpha;
    bool has_metal_rough;
    bool shown, hidden; // by the chosen variant; by a variant that was not chosen
} gltf_material;

typedef struct gltf_texture {
    uint32_t sampler, source, webp_source, avif_source, basis_source, dds_source, other_source;
} gltf_texture;

typedef struct gltf_sampler {
    uint32_t mag_filter, min_filter, wrap_s, wrap_t;
} gltf_sampler;

typedef struct gltf_image {
    json_uri uri;
    const char *name;
    uint32_t view;
    uint32_t added;            // its number in the asset
    bool blended;              // some material takes its alpha as opacity
    bool probed, suits_target; // of a DDS that has a fallback
} gltf_image;

// The indices of strips, fans or loops, as a list of triangles or lines.
typedef struct gltf_listing {
    asset_array stored;
    berth_topology topology; // as stored
    bool restarts;           // without which they stay as they are
    uint32_t count;
    uint32_t added; // its array in the asset, or ASSET_NONE
} gltf_listing;

typedef struct gltf {
    asset *asset;
    const berth_host *host;
    arena arena;
    ARRAY(gltf_buffer) buffers;
    ARRAY(gltf_view) views;
    ARRAY(gltf_accessor) accessors;
    ARRAY(gltf_primitive) primitives;
    ARRAY(asset_attribute) attributes; // with accessors in place of arrays
    ARRAY(gltf_listing) listings;

    // The rest is needed only while indexing.
    arena passing;
    map custom_names;
    map listed; // from an accessor and a topology to its listing, plus one
    const char *version, *min_version;
    uint32_t scene;
    uint64_t json_bytes;
    const json_job *uncounted; // the parse under way, until its census is taken
    uint64_t invented_bytes;   // of accessors without a view
    uint64_t scanned_bytes;    // read for bounds and skins
    ARRAY(uint32_t) numbers;
    ARRAY(gltf_mapping) mappings;
    ARRAY(gltf_mesh) meshes;
    ARRAY(gltf_node) nodes;
    ARRAY(gltf_scene) scenes;
    ARRAY(gltf_skin) skins;
    ARRAY(gltf_slot) slots;
    ARRAY(gltf_material) materials;
    ARRAY(gltf_texture) textures;
    ARRAY(gltf_sampler) samplers;
    ARRAY(gltf_image) images;
    ARRAY(const char *) variants;
    ARRAY(const char *) used, required;
    bool may_restart, requires_spec_gloss;

    // These stay empty unless the asset has content.
    ARRAY(gltf_details) details;
    ARRAY(gltf_mesh_details) mesh_details; // in the order of their meshes
    ARRAY(float) weights;
    ARRAY(const char *) names;
    ARRAY(berth_camera) cameras;
    ARRAY(gltf_light) lights;
    ARRAY(gltf_animation) animations;
    ARRAY(gltf_channel) channels;
    ARRAY(gltf_curve) curves;
} gltf;

extern const json_field gltf_fields[];

// Fails unless `index` is one of the `count` things of this kind.
bool gltf_check_index(uint32_t index, size_t count, const char *kind, berth_error *error);
#define gltf_has(document, array, index, error) \
    ((index) < (document)->array.count ||       \
     (gltf_check_index(index, (document)->array.count, #array, error), false))

// The stages of an import, in order.
bool gltf_find_buffers(gltf *document, uint64_t bin_offset, uint64_t bin_size, berth_error *error);
bool gltf_add_meshes(gltf *document, berth_error *error);
bool gltf_add_materials(gltf *document, berth_error *error);
bool gltf_place_meshes(gltf *document, berth_error *error);

// For an asset that has content. Nodes are added in order, while the meshes are placed.
bool gltf_add_node(gltf *document, uint32_t index, uint32_t parent, const affine *local,
                   const affine *world, berth_error *error);
bool gltf_add_content(gltf *document, berth_error *error);
bool gltf_add_clips(gltf *document, berth_error *error);
