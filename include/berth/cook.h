// Cooking: doing ahead of time what loading would do. A cooked model or picture takes the place of
// its source under the same name, and needs no importer or decoder. These calls read and write on
// the calling thread, and need no context.
#ifndef BERTH_COOK_H
#define BERTH_COOK_H

#include "profile.h"

typedef struct berth_cook_desc {
    berth_target target;
    // By default always. When short, textures are compressed if the asset is over `gpu_budget`.
    berth_compress compress;
    uint64_t gpu_budget; // 1024 MiB
    bool premultiply;    // as a scene or picture would ask: blocks cannot be premultiplied later
    // Each variant is cooked by itself. These are one more choice to cook, taken together.
    const berth_variant *variants;
    size_t variant_count;
} berth_cook_desc;

// An image with one usage, in any of the asset's variants.
typedef struct berth_cook_texture {
    const char *name, *path, *identity; // as in berth_profile_texture
    uint8_t fingerprint[16];            // equal for images with equal bytes, wherever they lie
    berth_usage usage;
    float alpha_cutoff;

    // The host may change the rest before it writes.
    uint32_t first_level; // these two as in berth_image_desc
    berth_format format;
    // NULL to store it within the model. Otherwise berth_cook_write_texture has stored it apart:
    // `reference` leads there from the cooked model, and `stored_at` finds it among the output's
    // files while the model is written.
    const char *reference, *stored_at;
} berth_cook_texture;

typedef struct berth_cooking {
    bool picture;                 // it is a lone image, and so has one texture
    berth_cook_texture *textures; // those that can be read, and given to the target
    size_t texture_count;
    // The host may change these: for each mesh of the default variant, numbered as
    // berth_draw.mesh is, the finest rung to keep. 0 is the file's own triangles, and each step is
    // the next coarser rung that is built for it. Past its root is its root.
    uint32_t *mesh_rungs;
    size_t mesh_count;
    const char *const *files; // the paths of the other files that it takes in
    size_t file_count;
    uint64_t file_bytes; // as berth_profile.file_bytes, for the largest of its variants
    // Writing may add to these.
    const char *const *warnings;
    size_t warning_count;
    bool incomplete; // something could not be read, and is missing from the result
} berth_cooking;

typedef struct berth_cook_output {
    // Is given each byte once, in any order. False stops with BERTH_ERROR_CANCELLED.
    bool (*write)(void *user, uint64_t offset, const void *bytes, size_t size);
    // Optional, and called often on any of the threads. False stops likewise.
    bool (*progress)(void *user, uint64_t done, uint64_t total);
    void *user;
    uint32_t threads;   // 1, the caller's: how many work on a model's parts at once
    berth_files *files; // where `previous` and a texture's `stored_at` are found
    // Optional: an earlier result. If it is sound and would only be made again, nothing is cooked,
    // and `write` is given nothing, or with `copy_previous` its bytes.
    const char *previous;
    bool copy_previous;
} berth_cook_output;

typedef enum berth_cook_result {
    BERTH_COOK_FAILED,
    BERTH_COOK_WRITTEN,
    BERTH_COOK_UNCHANGED,
} berth_cook_result;

// Indexes a model with all its variants, or a picture, and fills in the choices that `desc`
// implies. A file of no format that this build knows is BERTH_ERROR_UNSUPPORTED.
BERTH_API berth_cooking *berth_cook_open(berth_files *files, const char *path,
                                         const berth_cook_desc *desc, berth_error *error);
BERTH_API void berth_cook_close(berth_cooking *cooking); // takes NULL

// The same input and choices give the same bytes. The parts wait in a temporary file.
BERTH_API berth_cook_result berth_cook_write(berth_cooking *cooking,
                                             const berth_cook_output *output, berth_error *error);

// Writes one texture as a cooked picture, for models to share. Threads may do so at once.
BERTH_API berth_cook_result berth_cook_write_texture(const berth_cooking *cooking, size_t texture,
                                                     const berth_cook_output *output,
                                                     berth_error *error);

#endif
