// What berth and the program berth-assimp say to each other. Both run on one machine, so structures
// go as they lie in memory.
//
// berth sends a request. The program sends messages: it asks for files, sends the converted scene
// in pieces, and says that it is done or has failed.
#pragma once

#include "base/arith.h"

#include <berth/content.h>

#define ASSIMP_PROGRAM "berth-assimp"
#define ASSIMP_NO_FILE UINT64_MAX
#define ASSIMP_NONE UINT32_MAX

enum {
    ASSIMP_LONGEST_MESSAGE = 128 << 10,
    ASSIMP_LONGEST_NAME = 1023 // as in Assimp's own strings
};

// The version comes first, and failing has one form, in every version.
typedef struct assimp_request {
    char version[16];
    char name[256]; // by which the asset's own file is asked for; its extension is the format
    berth_limits limits;
    uint64_t available_bytes;
    uint32_t wants_geometry, wants_nodes;
} assimp_request;

typedef enum assimp_message_kind {
    ASSIMP_FAILED, // a berth_code in one byte, then the cause
    ASSIMP_DONE,
    ASSIMP_ASKS, // a name; the answer is a size in 64 bits, or ASSIMP_NO_FILE, then the bytes
    ASSIMP_PIECE,
} assimp_message_kind;

typedef struct assimp_message {
    uint32_t kind, size;
} assimp_message;

// The most memory that the program may take for so many bytes of files, and the most that it may
// make of them.
static inline uint64_t assimp_most_bytes(const berth_limits *limits, uint64_t file_bytes) {
    return sat_add(256 * BERTH_MIB, sat_mul(file_bytes, limits->decompression_ratio));
}

// A converted scene is a run of records: this header, a name, and the structure of its kind.
// Images, materials, meshes and nodes are each numbered in the order in which they come.
typedef struct assimp_record {
    uint32_t kind, name_size;
} assimp_record;

typedef enum assimp_record_kind {
    ASSIMP_WARNING, // the name alone
    ASSIMP_IMAGE,   // a size in 64 bits, then an embedded image's file
    ASSIMP_SLOT,    // of the next material; the name is its image's path
    ASSIMP_MATERIAL,
    ASSIMP_MESH,      // if geometry is wanted, its arrays follow as decoded_mesh has them
    ASSIMP_PLACEMENT, // of the latest node
    ASSIMP_RIG,       // a warning that the file rightly has no meshes
    ASSIMP_NODE,
    ASSIMP_SKIN,    // a count in 32 bits, then so many joints
    ASSIMP_CLIP,    // the name alone
    ASSIMP_CHANNEL, // of the latest clip; its times follow, then its values
    ASSIMP_TARGET,  // the name alone: a morph target of the next mesh
    ASSIMP_EXTRAS,  // of the latest node: a size in 32 bits, then JSON
    ASSIMP_CAMERA,
    ASSIMP_LIGHT,
} assimp_record_kind;

typedef struct assimp_slot {
    uint32_t type;     // aiTextureType
    uint32_t embedded; // or ASSIMP_NONE
    uint32_t wrap_u, wrap_v, uv_set;
    float shift_and_scale[4];
} assimp_slot;

typedef struct assimp_material {
    float base_color[4], emissive[3], metallic;
    float roughness, shininess; // negative where the file has none
    uint32_t double_sided;
} assimp_material;

typedef struct assimp_mesh {
    uint32_t topology, vertex_count, index_count, normals, uv_sets, colors;
    uint32_t material; // or ASSIMP_NONE
    berth_box bounds;
    uint32_t tangents, skinned, target_normals;
} assimp_mesh;

typedef struct assimp_node {
    berth_transform local, world;
    uint32_t parent; // an earlier node, or ASSIMP_NONE
    uint32_t skin;   // a later one, or ASSIMP_NONE
} assimp_node;

typedef struct assimp_joint {
    berth_transform inverse_bind;
    uint32_t node;
} assimp_joint;

typedef struct assimp_channel {
    uint32_t node, property, key_count;
    float seconds;       // of its last key
    uint32_t components; // floats to a value
} assimp_channel;

typedef struct assimp_camera {
    uint32_t node; // an earlier one, or ASSIMP_NONE
    float forward[3], fov_y, aspect, near_distance, far_distance;
} assimp_camera;

typedef struct assimp_light {
    uint32_t node, kind;
    float forward[3], color[3], intensity, inner_angle, outer_angle;
} assimp_light;

typedef struct assimp_placement {
    berth_transform transform;
    uint32_t mesh;
} assimp_placement;
