// Opening a model from the scratch folder and looking at what it decodes to.
#pragma once

#include "asset/asset.h"
#include "support/check.h"

// For cmocka. Whatever a test opens is closed after it, and nothing may be left allocated.
int model_setup(void **state);
int model_teardown(void **state);
#define MODEL_TEST(name) cmocka_unit_test_setup_teardown(name, model_setup, model_teardown)

watched_allocator *model_allocator(void);

// Each test has a folder of its own. These return the full path.
const char *model_write(const char *name, const char *text);
const char *model_write_bytes(const char *name, const void *bytes, size_t size);
const char *model_write_png(const char *name, uint32_t side);

asset *model_try(const char *path, asset_options options, berth_error *error);
asset *model_open(const char *path); // placed
void model_refused(const char *path, berth_code code, const char *cause);

bool has_warning(const asset *asset, const char *text);

// A decoded mesh. Its arrays last until the test ends; those that it lacks are NULL.
typedef struct model_mesh {
    const float *positions, *normals, *uvs, *colors;
    const uint32_t *indices;
    uint32_t vertex_count, index_count;
} model_mesh;

// Also checks the mesh against its cost, its scratch estimate and its bounds.
model_mesh model_decode(const asset *asset, uint32_t number);

// The sum of the triangles' areas, and of their normals scaled by area.
double model_area(const model_mesh *mesh, double facing[3]);

// The world-space bounds of every placement's vertices.
berth_box model_bounds(const asset *asset);

#define assert_near(value, expected) assert_float_equal((float)(value), (float)(expected), 1e-4F)
#define assert_box(box, ...) require(box_is_near(box, (berth_box){__VA_ARGS__}))
bool box_is_near(berth_box box, berth_box expected);

// The material of a mesh, and the name of the image in its slot of this role; "" if it has none.
const berth_material *material_of(const asset *asset, uint32_t mesh);
const char *image_in_role(const asset *asset, const berth_material *material, berth_role role);
