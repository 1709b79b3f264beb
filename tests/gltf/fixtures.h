// Opening glTF fixtures, and the parts that several tests build them from.
#pragma once

#include "gltf/draco_fixture.h"
#include "support/drain.h"
#include "support/glb.h"

typedef struct opened {
    watched_allocator memory;
    berth_files *files;
    asset *asset; // NULL if it was refused
    berth_error error;
} opened;

// Each replaces what the one before it opened, after checking that nothing leaked. The depth is
// always ASSET_PLACED, and `options` may be NULL.
opened *open_path(const char *path, const asset_options *options);
opened *open_glb(glb *glb, const asset_options *options);
opened *open_json(const char *members); // of the outermost object, beside its version
int close_opened(void **state);

// The asset, which must have opened.
const asset *asset_of(const opened *opened);

bool has_warning(const asset *asset, const char *text);

// A mesh with one primitive: these attributes, then `rest` if it is not empty.
uint32_t add_mesh(glb *glb, const char *attributes, const char *rest);

// A Draco mesh as draco_grid makes it, whose accessors declare `missing` vertices too few.
uint32_t add_draco_grid(glb *glb, uint32_t side, draco_kind kind, uint32_t missing);

// Meshes of one triangle each, in two compressed views, as the first thing in the file. Vertex v of
// mesh m lies at (m, v, 0). A `header` other than 0 replaces the first byte of the vertex data.
void add_meshopt_triangles(glb *glb, uint32_t count, const char *extension, uint8_t header);
