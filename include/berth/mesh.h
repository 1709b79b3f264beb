// How meshes and materials are described, whatever file they came from. Conventions are glTF's:
// right-handed, Y up, metres, counter-clockwise front faces, texture origin at the top left.
#ifndef BERTH_MESH_H
#define BERTH_MESH_H

#include "base.h"

// An affine transform: three rows of four, applied to column vectors.
typedef struct berth_transform {
    float m[3][4];
} berth_transform;

typedef struct berth_box {
    float min[3], max[3];
} berth_box;

typedef enum berth_topology {
    BERTH_TOPOLOGY_TRIANGLES,
    BERTH_TOPOLOGY_TRIANGLE_STRIP,
    BERTH_TOPOLOGY_TRIANGLE_FAN,
    BERTH_TOPOLOGY_LINES,
    BERTH_TOPOLOGY_LINE_STRIP,
    BERTH_TOPOLOGY_LINE_LOOP,
    BERTH_TOPOLOGY_POINTS,
} berth_topology;

typedef enum berth_semantic {
    BERTH_SEMANTIC_POSITION,
    BERTH_SEMANTIC_NORMAL,
    BERTH_SEMANTIC_TANGENT,
    BERTH_SEMANTIC_TEXCOORD,
    BERTH_SEMANTIC_COLOR,
    BERTH_SEMANTIC_JOINTS,
    BERTH_SEMANTIC_WEIGHTS,
    BERTH_SEMANTIC_CUSTOM,
    BERTH_SEMANTIC_INDEX,
} berth_semantic;

typedef enum berth_component {
    BERTH_COMPONENT_F32,
    BERTH_COMPONENT_I8,
    BERTH_COMPONENT_U8,
    BERTH_COMPONENT_I16,
    BERTH_COMPONENT_U16,
    BERTH_COMPONENT_U32,
} berth_component;

// One array of a mesh on the GPU: a vertex attribute, or the indices.
typedef struct berth_attribute {
    berth_semantic semantic;
    const char *name;      // of a custom attribute
    uint32_t set;          // the n of TEXCOORD_n
    uint32_t morph_target; // 0 for the mesh itself, else the target's number from 1
    berth_component component;
    uint32_t components;
    bool normalized;
    uint32_t stride;
    uint32_t slot; // the buffer
    uint64_t offset;
} berth_attribute;

typedef enum berth_role {
    BERTH_ROLE_BASE_COLOR,
    BERTH_ROLE_METALLIC_ROUGHNESS, // roughness in green, metalness in blue
    BERTH_ROLE_NORMAL,
    BERTH_ROLE_OCCLUSION,
    BERTH_ROLE_EMISSIVE,
    BERTH_ROLE_OTHER, // see the binding's name
} berth_role;

typedef enum berth_wrap {
    BERTH_WRAP_REPEAT,
    BERTH_WRAP_CLAMP,
    BERTH_WRAP_MIRROR,
} berth_wrap;

// How a texture is sampled where it is shown smaller than it is: within a level, then between
// levels.
typedef enum berth_filter {
    BERTH_FILTER_UNSTATED,
    BERTH_FILTER_NEAREST,
    BERTH_FILTER_LINEAR,
    BERTH_FILTER_NEAREST_MIP_NEAREST,
    BERTH_FILTER_LINEAR_MIP_NEAREST,
    BERTH_FILTER_NEAREST_MIP_LINEAR,
    BERTH_FILTER_LINEAR_MIP_LINEAR,
} berth_filter;

// A material's use of a texture.
typedef struct berth_binding {
    berth_role role;
    const char *name; // the file's name for the slot, such as "clearcoatTexture"
    uint32_t texture; // an index into the scene's textures
    uint32_t uv_set;
    float uv_transform[2][3]; // two rows, applied to (u, v, 1)
    uint32_t udim;            // 0, or the tile's number: a UDIM set has a binding per tile
    berth_wrap wrap_u, wrap_v;
    bool nearest; // magnify without filtering
    berth_filter min_filter;
    float
        strength; // a normal map's scale or occlusion's strength; 1 unless the file says otherwise
} berth_binding;

typedef enum berth_alpha {
    BERTH_ALPHA_OPAQUE,
    BERTH_ALPHA_MASK,
    BERTH_ALPHA_BLEND,
} berth_alpha;

// The factors of glTF's KHR_materials extensions, in their units. Those that a material does not
// state have the extension's default, which changes nothing about its look. Their textures are
// bindings of BERTH_ROLE_OTHER.
typedef struct berth_factors {
    float anisotropy, anisotropy_rotation;
    float clearcoat, clearcoat_roughness;
    float diffuse_transmission, diffuse_transmission_color[3];
    float dispersion;
    float emissive_strength; // berth_material.emissive is multiplied by it already
    float ior;
    float iridescence, iridescence_ior, iridescence_thickness_min, iridescence_thickness_max;
    float sheen_color[3], sheen_roughness;
    float specular, specular_color[3];
    float transmission;
    float thickness, attenuation_distance, attenuation_color[3]; // the distance may be infinite
    struct {
        bool stated;
        // The bindings are this model's, and the material's base colour, metalness and roughness
        // were worked out from it. Otherwise they are the file's own metallic-roughness fallback.
        bool used;
        float diffuse[4], specular[3], glossiness;
    } specular_glossiness;
} berth_factors;

typedef struct berth_material {
    const char *name;
    float base_color[4]; // linear
    float emissive[3];
    float metallic, roughness;
    berth_alpha alpha;
    float alpha_cutoff;
    bool double_sided;
    bool unlit;
    const berth_binding *bindings;
    uint32_t binding_count;
    const berth_factors *factors; // never NULL
    const char *extras;           // as JSON text, or NULL; only where nodes were asked for
} berth_material;

#endif
