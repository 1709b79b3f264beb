// Making a set of assets fit a budget whole: which textures to compress or reduce and which meshes
// to coarsen, at the least loss. It reads geometry, and if anything has to change it decodes
// textures and may build coarser meshes. It needs no context, and is safe from any thread.
#ifndef BERTH_FIT_H
#define BERTH_FIT_H

#include "cook.h"

// What the host says of one of an asset's images.
typedef struct berth_fit_image {
    // Equal for images with the same bytes, which then count once. With 0, only one file does.
    uint64_t likeness;
    bool protect; // it stays as it is, also for other assets that use it
} berth_fit_image;

typedef struct berth_fit_input {
    const char *path; // a model or a lone picture
    bool protect;     // its meshes and images stay as they are
    // Optional, and in the order of the `textures` of its profile.
    const berth_fit_image *images;
    size_t image_count;
} berth_fit_input;

typedef struct berth_fit_desc {
    const berth_fit_input *inputs;
    size_t input_count;
    // The budget, target and variants. Here `compress` is by default when short.
    berth_profile_desc profile;
    bool each; // the budget is for each asset by itself
    // Optional: calls `run` for each item below `count`, on any threads, and returns when all have.
    void (*for_each)(void *user, size_t count, void (*run)(void *work, size_t item), void *work);
    void *user;
} berth_fit_desc;

typedef enum berth_change_kind {
    BERTH_CHANGE_TEXTURE,
    BERTH_CHANGE_MESH,
} berth_change_kind;

typedef struct berth_change {
    berth_change_kind kind;
    size_t input;     // the first that has it
    const char *name; // of the image, or of the first mesh
    uint64_t before_bytes, after_bytes;
    float loss;     // its share of all that is lost, from 0 to 1
    uint32_t users; // the assets that share the texture, or the meshes that share vertices

    // Of a texture.
    uint32_t image; // its place in the `textures` of that input's profile
    berth_usage usage;
    uint32_t first_level; // how often it is halved
    berth_shape before, after;

    // Of a mesh. Points count as triangles.
    uint64_t before_triangles, after_triangles;
    float error; // as in berth_draw, but as a share of the asset's size
} berth_change;

typedef struct berth_fit_result {
    const berth_error *error; // NULL unless it could not be read, and so counts for nothing
    uint64_t before_bytes, after_bytes; // of the asset by itself
} berth_fit_result;

// The totals are exact, with what is shared counted once. What cannot fit is left at its floor.
typedef struct berth_fit {
    bool fits;
    uint64_t before_bytes, after_bytes;
    const berth_change *changes; // what loses most first
    size_t change_count;
    const berth_fit_result *results; // beside the inputs
} berth_fit;

// Fails only for want of memory. `files` may be NULL, and `desc` need not outlive the call.
BERTH_API berth_fit *berth_fit_files(berth_files *files, const berth_fit_desc *desc,
                                     berth_error *error);
BERTH_API void berth_fit_free(berth_fit *fit); // takes NULL

// Sets an input's changes in its cooking, which was opened for the same target and variants.
// Threads may do so at once. False if that is not the asset that was fitted, as when its file has
// changed.
BERTH_API bool berth_fit_apply(const berth_fit *fit, size_t input, berth_cooking *cooking);

#endif
