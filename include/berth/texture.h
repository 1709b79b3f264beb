// Streamed textures of the host's own, such as terrain tiles and decals. They share the budget with
// the scenes' textures, and an image that both use is loaded once. Frame thread only.
#ifndef BERTH_TEXTURE_H
#define BERTH_TEXTURE_H

#include "scene.h"

typedef struct berth_texture {
    uint64_t id;
} berth_texture;

typedef struct berth_texture_desc {
    berth_usage usage;
    float alpha_cutoff; // of a cutout; 0.5
    bool premultiply;
    float priority;          // 1: multiplies the size by which it is ranked, as a scene's does
    berth_compress compress; // the context's
    bool nearest;     // pixel art, which is compressed only where it would otherwise lose a level
    bool file_colors; // the file's own values, not converted to sRGB, as a model's textures have
    bool keep_depth, keep_grey; // as in berth_image_desc; such a texture is never compressed
} berth_texture_desc;

typedef struct berth_texture_info {
    berth_scene_state state;
    berth_texture_status status; // its slot can change at every update
    berth_shape shape;           // of the full image, once open
    // Why it failed to open, or why its last load or reload did. Otherwise NULL. Valid until the
    // next update.
    const berth_error *error;
    bool reloading;
} berth_texture_info;

// Returns at once; a worker reads the header. Nothing is loaded until it is wanted. The handle is
// zero only if memory ran out.
BERTH_API berth_texture berth_texture_open(berth_context *context, const char *path,
                                           const berth_texture_desc *desc);

// States how many pixels the texture's longer side spans on screen, until it is stated again. It
// gets the smallest level that has a texel for each, as far as that fits. With 0 it stays only
// while there is room.
BERTH_API void berth_texture_want(berth_context *context, berth_texture texture, float pixels);

// Reads its file again, if that has changed. The old stays until the new is as fine, and for good
// if the new is damaged. False if the handle is closed, or memory ran out.
BERTH_API bool berth_texture_reload(berth_context *context, berth_texture texture);

BERTH_API berth_texture_info berth_texture_query(berth_context *context, berth_texture texture);
BERTH_API void berth_texture_close(berth_context *context, berth_texture texture);

#endif
