// The rungs of a mesh that can be drawn with less detail, as those of a buffer's resource. Rung 0
// is the file's own bytes. The others are guesses until one is granted, which has them built.
//
// A mesh whose arrays lie in several buffers, since it shares some, has its coarser rungs in a
// *spare* buffer instead. That is wished for only once one of the others has been refused.
#pragma once

#include "detail/detail.h"
#include "residency/engine.h"
#include "stream/bundle.h"

// A mesh's error is the worst anywhere on it, where a texture's is that of every texel. So in
// ranking it counts for this share.
#define TYPICAL_ERROR_SHARE 0.5F

struct gpu_buffer;

// What a build has made, with the resource's room for as many rungs. Made on a worker.
typedef struct built_rungs {
    detail *detail;
    struct paging *paging; // if it has pages, and the host takes them
    bool stand_in;
    uint64_t *costs;
    step steps[];
} built_rungs;

typedef enum ladder_stage {
    LADDER_GUESSED,
    LADDER_BUILT,
    LADDER_FIXED, // nothing could be built
} ladder_stage;

typedef struct mesh_ladder {
    struct gpu_buffer *buffer;
    uint32_t mesh; // the first of those that have it
    uint8_t stage;
    bool spare;
    bool too_wide;    // the target cannot take the file's own indices
    bool paged;       // pages stand for all but its coarsest rungs
    bool rebid;       // one of these has changed
    bool unpaged;     // it came cooked, with pages that have yet to be started
    uint32_t refused; // of a spare's: the mesh's own buffers that are

    float diagonal;               // in the mesh's units
    float eager_size, eager_area; // in pixels, with the whole model taken to fill a screen
    coarse_draw resident;
    membership membership;

    built_rungs *built, *arrived; // the second waits for a load to end
    struct build *build;
    uint16_t queue; // of builds, while it is queued
    list_node tending, queued;

    float guessed_errors[DETAIL_GUESSES];
    step steps[DETAIL_GUESSES + 1];
    uint64_t costs[DETAIL_GUESSES + 1];
} mesh_ladder;

// On a worker. Sets `desc`'s rungs.
void ladder_init(mesh_ladder *ladder, struct gpu_buffer *buffer, uint32_t mesh, bool spare,
                 resource_desc *desc);
void ladder_free(mesh_ladder *ladder);

// The meshes that it draws: those that differ only in their material have one ladder.
const uint32_t *ladder_meshes(const mesh_ladder *ladder, uint32_t *count);

// On a worker. Takes over the detail, also when memory runs out.
built_rungs *built_rungs_create(mesh_ladder *ladder, detail *detail, bool stand_in);
void built_rungs_free(const berth_host *host, built_rungs *rungs); // takes NULL

// Its recipe's share, for the rungs from 1.
uint64_t ladder_bytes(const mesh_ladder *ladder, uint32_t rung);
float ladder_error(const mesh_ladder *ladder, uint32_t rung);
wish ladder_temper(const mesh_ladder *ladder, wish wish);
producer *ladder_open(const mesh_ladder *ladder, uint32_t rung, berth_error *error);

// What a mesh that covers `area` and is `size` across, in pixels, asks of its ladder; and of its
// own buffers, if the ladder is a spare's.
wish ladder_wish(const model_mesh *mesh, tier tier, float area, float size);
wish ladder_own_wish(const mesh_ladder *ladder, wish coarse);

// These do not call the engine, and leave what must be done to ladder_tend.
void ladder_follow_resource(mesh_ladder *ladder);
void ladder_follow_bundle(mesh_ladder *ladder, bool lending_changed);
void ladder_follow_cameras(mesh_ladder *ladder); // whether there are any
void ladder_count_refusal(mesh_ladder *ladder, int change);
void ladder_set_paged(mesh_ladder *ladder, bool paged);
void ladder_receive(mesh_ladder *ladder, built_rungs *rungs); // NULL if no more will come

void ladder_tend(mesh_ladder *ladder);

// Whether it or its bundle was granted a rung that is only a guess.
bool ladder_needs_building(const mesh_ladder *ladder);

// Before its buffer's claims are dropped. False if the effort ran out first.
bool ladder_leave(mesh_ladder *ladder, int64_t *effort);
