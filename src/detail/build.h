// Builds a mesh's detail in steps of a few milliseconds. A build may move between threads from one
// step to the next, and may be closed after any.
#pragma once

#include "detail/detail.h"

typedef struct detail_build detail_build;

// At least all that a build holds, its importer's share included.
uint64_t detail_build_scratch_bytes(const asset *asset, const asset_mesh *mesh);

// For a mesh that suits. The asset and the store must outlive the build. NULL if memory ran out.
detail_build *detail_build_open(const asset *asset, const asset_mesh *mesh, derived_store *store);
void detail_build_close(detail_build *self); // takes NULL

// From now on, a step that decodes a mesh whole fails early once the flag is raised.
void detail_build_watch(detail_build *self, const cancel_flag *cancel);

typedef enum build_result {
    BUILD_PAUSED,
    BUILD_STAND_IN, // `*made` is a few coarse rungs to go on with; call again
    BUILD_DONE,     // `*made` is the detail
    BUILD_FAILED,   // the error names the file and the mesh
} build_result;

// The caller frees what is made.
build_result detail_build_step(detail_build *self, detail **made, berth_error *error);
