// Scenes: opened at once, then loaded whole or streamed by camera. Frame thread only.
#ifndef BERTH_SCENE_H
#define BERTH_SCENE_H

#include "content.h"
#include "context.h"
#include "mesh.h"

// A scene is an instance of an asset. All that are opened from one file, with the same variants,
// `premultiply` and `compress`, share its index and its GPU memory. A closed scene's handle is
// ignored by every function, and logged by all but berth_scene_query.
typedef struct berth_scene {
    uint64_t id;
} berth_scene;

// What becomes of a mesh when memory is short.
typedef enum berth_detail {
    BERTH_DETAIL_WHOLE, // it is still one draw, with fewer triangles
    BERTH_DETAIL_PAGES, // likewise, but a large one is several draws, finer near the camera
    BERTH_DETAIL_EXACT, // it is the file's own, or left out
} berth_detail;

typedef struct berth_scene_desc {
    berth_preset preset; // a full load that exceeds the budget fails with BERTH_ERROR_CANNOT_FIT
    const berth_variant *variants;
    size_t variant_count;
    bool preload;            // want everything, as far as it fits, wherever the camera is
    bool premultiply;        // colour textures whose alpha is opacity
    float priority;          // 1: multiplies the projected size by which its meshes are ranked
    float load_radius;       // none: nothing is loaded from farther than this, in world units
    float unload_radius;     // none: meshes leave beyond this, even with room to spare
    berth_compress compress; // the context's
    berth_detail detail;
    bool nodes; // read its nodes, skins and clips too
} berth_scene_desc;

typedef enum berth_scene_state {
    BERTH_SCENE_CLOSED,
    BERTH_SCENE_OPENING,
    BERTH_SCENE_OPEN,
    BERTH_SCENE_FAILED,
} berth_scene_state;

// Pointers last until the scene is closed, or a reload ends.
typedef struct berth_scene_status {
    berth_scene_state state;
    // Why it failed; in an open scene, the first mesh or texture that did. Otherwise NULL.
    const berth_error *error;
    const berth_profile *profile; // once open
    berth_box bounds;             // before the scene's own transform
    uint32_t meshes, resident_meshes;
    uint32_t textures, resident_textures;
    uint32_t failures; // meshes' buffers and textures that could not be loaded
    // The share of the screen area wanted from this scene whose geometry is resident, from 0 to 1.
    // Without a view, the share of its wanted meshes.
    float coverage;
    // For a loading screen: the share of the bytes granted to its meshes and textures that has
    // come. It is 0 for a scene that streams until there is a view, and 1 once all that fits and
    // can be read is there. Scenes that share an asset share these two figures.
    float progress;
    // Meshes in view, or without a camera eager, that have nothing to draw; and those that are
    // drawn with less detail.
    uint32_t absent_meshes, reduced_meshes;
    float worst_error_pixels;     // of those in view; without a camera, as if it were 1,024 across
    const berth_content *content; // once open, if `nodes` was asked for
    bool reloading;
    uint32_t reloads; // rises when a reload has given it new meshes, textures and content
    const berth_error *reload_error; // why the last reload left it as it was, or NULL
} berth_scene_status;

// A camera in world space. Only the directions of `forward` and `up` matter.
typedef struct berth_view {
    float position[3];
    float forward[3];
    float up[3];            // +Y
    float fov_y;            // in radians; 60 degrees
    float ortho_height;     // above 0 for an orthographic view, in world units
    float far_distance;     // none
    uint32_t width, height; // in pixels; 1920 by 1080
    // 1: multiplies the size for which this view asks for textures. BERTH_NO_TEXTURES asks for
    // none.
    float texture_weight;
} berth_view;

#define BERTH_NO_TEXTURES (-1.0F)
#define BERTH_MAX_VIEWS 8
#define BERTH_MAX_COPIES (1U << 24) // of one scene

typedef struct berth_texture_status {
    uint32_t slot;         // 0 while nothing is resident: draw with a placeholder
    uint32_t level;        // which level of the full image the resident texture starts at
    uint32_t wanted_level; // what the view would use
    berth_format format;   // of the resident texture
} berth_texture_status;

// A resident mesh and all its placements. Under BERTH_DETAIL_PAGES it may be a part of a mesh, with
// that part's bounds, for some of its placements.
typedef struct berth_draw {
    uint32_t mesh; // its number in the scene
    berth_topology topology;
    uint32_t vertex_count;
    uint32_t index_count;           // 0 if it has no indices
    const berth_attribute *indices; // or NULL
    const berth_attribute *attributes;
    uint32_t attribute_count;
    const berth_material *material;
    berth_box bounds;                  // before any transform
    const berth_transform *placements; // mesh to scene
    uint32_t placement_count;
    bool wanted; // false if it is only cached
    float error; // about how far it strays from the file's own, in its units; 0 if it is that
    const uint32_t *nodes; // of each placement, if `nodes` was asked for
} berth_draw;

typedef struct berth_draws {
    const berth_draw *draws;
    size_t count;
    const berth_texture_status *textures; // indexed by berth_binding.texture
    size_t texture_count;
    berth_transform transform;         // scene to world; of its first copy
    const berth_transform *transforms; // of all its copies, to draw them instanced
    size_t transform_count;
} berth_draws;

// Returns at once; a worker indexes and profiles the file. A lone image is a scene with one texture
// and no mesh. The handle is zero only if memory ran out.
BERTH_API berth_scene berth_scene_open(berth_context *context, const char *path,
                                       const berth_scene_desc *desc);

// At any time. What other scenes use stays.
BERTH_API void berth_scene_close(berth_context *context, berth_scene scene);

// Places or moves a scene, at any time.
BERTH_API void berth_scene_place(berth_context *context, berth_scene scene,
                                 const berth_transform *transform);

// Places it any number of times, in place of where it was. berth copies the transforms. False if it
// ignored them, or memory ran out; the old ones then stay.
BERTH_API bool berth_scene_place_copies(berth_context *context, berth_scene scene,
                                        const berth_transform *transforms, size_t count);

// These three edit a node in all copies of one scene, which is open and has `nodes`. Its draws
// change at once, and streaming follows. False if the call was ignored, or memory ran out.

// Gives a node a new transform to its parent, which its descendants follow. NULL is the file's.
BERTH_API bool berth_scene_move_node(berth_context *context, berth_scene scene, uint32_t node,
                                     const berth_transform *local);

// Takes a node and its descendants out of the draws and out of what the cameras want, or puts them
// back.
BERTH_API bool berth_scene_hide_node(berth_context *context, berth_scene scene, uint32_t node,
                                     bool hidden);

// Says where in the scene a node's own meshes now are, for one that the host skins. They are
// streamed by that box, but keep their placements. NULL goes back to their bounds.
BERTH_API bool berth_scene_bound_node(berth_context *context, berth_scene scene, uint32_t node,
                                      const berth_box *bounds);

// Reads the scene's file again, if it or one that it refers to has changed. The old is drawn until
// the new has loaded as far, and stays if the new is damaged. The handle, the transforms and the
// edits of nodes stay. False if the call was ignored, or memory ran out.
BERTH_API bool berth_scene_reload(berth_context *context, berth_scene scene);

// A reload with other variants. For a glTF that has not changed, only the new textures are loaded:
// the file is not parsed again, and its geometry stays, shared with those that shared it.
BERTH_API bool berth_scene_set_variants(berth_context *context, berth_scene scene,
                                        const berth_variant *variants, size_t count);

BERTH_API berth_scene_status berth_scene_query(berth_context *context, berth_scene scene);

// Everything of the scene that can be drawn now, not culled. Valid until the next update, or until
// the scene is placed, edited or closed. Unedited scenes that share an asset have the same `draws`.
BERTH_API berth_draws berth_scene_draws(berth_context *context, berth_scene scene);

// Sets the cameras that streaming follows: one, two for stereo, up to BERTH_MAX_VIEWS.
BERTH_API void berth_set_views(berth_context *context, const berth_view *views, size_t count);

#endif
