// What a game needs of an asset beside its draws: nodes, skins, clips, and geometry on the CPU.
// berth hands the data over, and does no posing or physics. Everything here is immutable, safe from
// any thread, and needs no context. For a scene's, see scene.h and request.h.
#ifndef BERTH_CONTENT_H
#define BERTH_CONTENT_H

#include "files.h"
#include "mesh.h"
#include "profile.h"

// In place of a number: no parent, no skin, no such name.
#define BERTH_NONE UINT32_MAX

typedef struct berth_node {
    const char *name;   // "" if it has none
    const char *extras; // as JSON text, or NULL; so are all below
    uint32_t parent, first_child, next_sibling;
    berth_transform local; // to its parent
    berth_transform world; // to the scene
    // `local` in parts, which clips animate. The rotation is (x, y, z, w). A shear is lost.
    float translation[3], rotation[4], scale[3];
    uint32_t first_placement, placement_count;
    uint32_t skin, camera, light;
    uint32_t weight_count;
    const float *weights; // of its meshes' morph targets, where it overrides theirs
} berth_node;

typedef struct berth_placement {
    berth_transform transform; // mesh to scene
    uint32_t mesh, node;
} berth_placement;

// Numbered as berth_draw.mesh is.
typedef struct berth_mesh {
    const char *name;
    const berth_material *material; // or NULL
    berth_box bounds;
    uint32_t target_count;           // of its morph targets
    const float *weights;            // at rest; one for each target
    const char *const *target_names; // likewise; "" where there is none
    const char *extras;
} berth_mesh;

// A vertex goes to the scene by the weighted sum of each joint's world transform times its inverse
// bind. Its placement does not apply.
typedef struct berth_skin {
    const char *name;
    uint32_t joint_count;
    const uint32_t *joints; // nodes
    const berth_transform *inverse_binds;
    const char *extras;
} berth_skin;

typedef struct berth_camera {
    const char *name;
    bool orthographic;
    float forward[3];                  // in its node's space, where up is +Y; glTF's is always -Z
    float fov_y;                       // in radians; 0 if it is not known
    float aspect;                      // 0 if it is the window's
    float half_width, half_height;     // of an orthographic one
    float near_distance, far_distance; // the second is 0 if there is no bound
    const char *extras;
} berth_camera;

typedef enum berth_light_kind {
    BERTH_LIGHT_DIRECTIONAL,
    BERTH_LIGHT_POINT,
    BERTH_LIGHT_SPOT,
    BERTH_LIGHT_UNKNOWN,
} berth_light_kind;

typedef struct berth_light {
    const char *name;
    berth_light_kind kind;
    float forward[3];               // as a camera's
    float color[3];                 // linear
    float intensity;                // glTF's is in candela, or in lux if it is directional
    float range;                    // 0 if there is no bound
    float inner_angle, outer_angle; // of a spot, in radians from its axis
    const char *extras;
} berth_light;

typedef struct berth_clip {
    const char *name;
    float seconds; // the time of its last key
    uint32_t channel_count;
    const char *extras;
} berth_clip;

// Everything is in the file's order, so a parent may come after its child.
typedef struct berth_content {
    const berth_node *nodes;
    const berth_placement *placements;
    const berth_mesh *meshes;
    const berth_material *materials;
    const berth_skin *skins;
    const berth_clip *clips;
    const berth_camera *cameras;
    const berth_light *lights;
    const char *const *warnings;
    uint32_t node_count, placement_count, mesh_count, material_count;
    uint32_t skin_count, clip_count, camera_count, light_count, warning_count;
    const char *extras;          // of the scene
    const char *const *variants; // the names of a glTF's
    uint32_t variant_count;
} berth_content;

typedef struct berth_content_desc {
    const berth_variant *variants;
    size_t variant_count;
} berth_content_desc;

// Indexes a file on the calling thread. No vertex and no key is read until it is asked for.
BERTH_API berth_content *berth_content_open(berth_files *files, const char *path,
                                            const berth_content_desc *desc, berth_error *error);
BERTH_API void berth_content_close(berth_content *content); // takes NULL

// The first of that name, or BERTH_NONE. They take a NULL content.
BERTH_API uint32_t berth_find_node(const berth_content *content, const char *name);
BERTH_API uint32_t berth_find_clip(const berth_content *content, const char *name);

typedef enum berth_property {
    BERTH_PROPERTY_TRANSLATION,
    BERTH_PROPERTY_ROTATION,
    BERTH_PROPERTY_SCALE,
    BERTH_PROPERTY_WEIGHTS,
    BERTH_PROPERTY_POINTER, // KHR_animation_pointer
} berth_property;

typedef enum berth_interpolation {
    BERTH_INTERPOLATION_LINEAR, // spherical, for a rotation
    BERTH_INTERPOLATION_STEP,
    BERTH_INTERPOLATION_CUBIC, // each key has three values: tangent in, value, tangent out
} berth_interpolation;

typedef struct berth_channel {
    uint32_t node; // BERTH_NONE for a pointer
    berth_property property;
    const char *pointer; // the JSON pointer to what it animates, or NULL
    berth_interpolation interpolation;
    uint32_t key_count;  // at least 1
    uint32_t components; // floats to a value
    const float *times;  // in seconds; they never fall
    const float *values;
} berth_channel;

typedef struct berth_keys {
    const berth_channel *channels;
    uint32_t channel_count;
} berth_keys;

// A mesh in its own space, without its morph targets.
typedef struct berth_geometry {
    berth_topology topology; // triangles, lines or points: strips, fans and loops become lists
    uint32_t vertex_count, index_count;
    const float *positions;  // three to a vertex
    const uint32_t *indices; // also where the file has none; all below vertex_count
    // Of a skinned mesh, four to a vertex, else NULL. Joints are positions in a skin, and all below
    // `joint_count`: compare that with the skin's. Weights are scaled to add up to 1, unless all
    // are 0.
    const uint16_t *joints;
    const float *weights;
    uint32_t joint_count;
} berth_geometry;

// These read and decode on the calling thread. What they return is the host's: it counts against no
// budget, and outlives the content.
BERTH_API berth_keys *berth_read_keys(const berth_content *content, uint32_t clip,
                                      berth_error *error);
BERTH_API berth_geometry *berth_read_geometry(const berth_content *content, uint32_t mesh,
                                              berth_error *error);
BERTH_API void berth_keys_free(berth_keys *keys);             // takes NULL
BERTH_API void berth_geometry_free(berth_geometry *geometry); // likewise

#endif
