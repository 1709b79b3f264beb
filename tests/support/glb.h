// Writes glTF fixtures. Each function that adds something returns its index in the file.
#pragma once

#include "support/check.h"

#define GLB_NONE UINT32_MAX

typedef struct glb glb;

glb *glb_create(void);

// A texture of a PNG in the file. Seed 0 is flat and so tiny; others are gradients that differ.
uint32_t glb_texture(glb *glb, uint32_t width, uint32_t height, uint32_t seed);
uint32_t glb_texture_file(glb *glb, const char *uri);

// With this base colour texture, or GLB_NONE.
uint32_t glb_material(glb *glb, uint32_t texture);

// A mesh of its own data: `side` by `side` vertices with normals and UVs from 0 to 1, as a square
// from -0.5 to 0.5 in X and Y that faces +Z. The material may be GLB_NONE.
uint32_t glb_grid(glb *glb, uint32_t side, uint32_t material);
uint64_t glb_grid_bytes(uint32_t side); // its cost

// For anything else: bytes as a view (a stride of 0 is none), an accessor on a view of its own,
// JSON as the next item of a top-level array, a node as a root of the scene, and other members of
// the outermost object.
uint32_t glb_view(glb *glb, const void *bytes, size_t size, uint32_t stride);
uint32_t glb_accessor(glb *glb, const void *bytes, size_t size, int component_type, uint32_t count,
                      const char *type);
uint32_t glb_add(glb *glb, const char *array, const char *format, ...) PRINTF_LIKE(3);
void glb_root(glb *glb, uint32_t node);
void glb_member(glb *glb, const char *json);

typedef enum glb_form {
    GLB_BINARY,
    GLB_DATA_URI, // JSON alone
} glb_form;

// Each of these frees the writer. The first gives bytes from malloc, with a zero after them.
uint8_t *glb_finish(glb *glb, glb_form form, size_t *size);

// Writes a scratch file and returns its path: a GLB, or if `name` ends in .gltf, JSON with its
// data beside it in `name`.bin.
const char *glb_write(glb *glb, const char *name);

// A PNG as glb_texture makes it, from malloc.
uint8_t *glb_png(uint32_t width, uint32_t height, uint32_t seed, size_t *size);
