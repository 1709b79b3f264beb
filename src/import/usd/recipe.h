// All that outlasts a USD import: for each distinct mesh, where its arrays lie and how to decode
// it.
#pragma once

#include "import/polygons.h"
#include "import/usd/shape.h"

// Every value in a recipe is one of these, so that meshes and parts read it once between them.
typedef struct usd_lasting_value {
    usd_value value;
    shared_block read;
} usd_lasting_value;

// The faces of a mesh, and the subsets that divide them into parts. A face belongs to the first
// subset that lists it; those that none lists are the last part. Holes are in no part.
typedef struct usd_faces {
    const usd_value *sizes, *corner_points, *holes;
    const usd_value **subsets;
    size_t subset_count;
    uint64_t list_scratch_bytes; // the most that reading a subset or the holes takes
    shared_block sorted;         // by part
} usd_faces;

typedef struct usd_primvar {
    const usd_value *values, *indices; // the second may be NULL
    berth_semantic semantic;
    polygon_rate rate;
} usd_primvar;

// Zero it before filling it in: equal recipes are found by their bytes.
typedef struct usd_recipe {
    usd_shape shape; // if it is one, nothing else is set
    uint32_t part;
    usd_faces *faces;
    usd_primvar primvars[3 + POLYGON_UV_SETS]; // as polygons.channels
    uint32_t primvar_count;
    uint32_t corners, largest_face, most_vertices; // of the part
    bool clockwise, weld;
} usd_recipe;

// The importer's state. A mesh's origin is an index into `recipes`.
typedef struct usd_recipes {
    ARRAY(const usd_recipe *) recipes;
    usd_files files; // that their values lie in
} usd_recipes;

static inline bool usd_has_parts(const usd_faces *faces) {
    return faces->holes || faces->subset_count;
}

// The part of each face, in a block from mem_alloc.
uint32_t *usd_face_parts(const usd_faces *faces, const cancel_flag *cancel, berth_error *error);
uint64_t usd_list_scratch_bytes(const usd_value *list); // takes NULL

// Counts a recipe among the users of its arrays. Returns the work of decoding it, for usd_spend.
uint64_t usd_count_recipe(const usd_recipe *recipe);

uint64_t usd_recipe_scratch_bytes(const usd_recipe *recipe);
bool usd_decode_recipe(shared_blocks *shared, const usd_recipe *recipe, decoded_mesh *out,
                       berth_error *error);
