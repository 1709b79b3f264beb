// An asset's draw list, which all its instances share, kept in step with what is resident.
#pragma once

#include "detail/detail.h"
#include "stream/model.h"

#include <berth/scene.h>

// A buffer as the list last saw it.
typedef struct drawn_buffer {
    const buffer_facts *facts; // NULL while it is not resident
    uint32_t slot;
    bool granted;
} drawn_buffer;

// A mesh's coarser rung, which is drawn unless all its own buffers are there.
typedef struct coarse_draw {
    uint32_t slot; // 0 if there is none
    detail_size size;
    float error;
    uint32_t offset; // in its buffer
    bool granted;
    bool lagging; // a finer one was granted
} coarse_draw;

typedef struct drawn_mesh {
    uint32_t missing, denied; // of its buffers: not resident, and not granted
    uint32_t draw;            // its place in the list, or ASSET_NONE
    uint32_t first_attribute;
    uint32_t area; // on screen, in pixels
    float scale;   // pixels to a unit, on screen
    coarse_draw coarse;
    bool paged; // its pages are drawn in its place
} drawn_mesh;

enum {
    ERROR_CLASSES = 128 // of a quarter of an octave each
};

typedef struct draw_list {
    const model *model;
    berth_draw *draws;
    uint32_t count;
    berth_texture_status *textures;
    uint32_t resident_textures;
    uint64_t wanted_area, resident_area;
    uint32_t absent, reduced;       // meshes
    uint32_t errors[ERROR_CLASSES]; // meshes by their error on screen
    uint64_t changes;
    // For copies of the list, or NULL if there can be none: the places of the latest changes, in a
    // ring with an entry for each mesh.
    uint32_t *changed;

    drawn_buffer *buffers;
    drawn_mesh *meshes;
    berth_attribute *attributes; // filled in when a mesh arrives
    asset_array *decoded;        // room for any one mesh's
} draw_list;

// Free it even if this fails.
bool draws_init(draw_list *list, const model *model);
void draws_free(draw_list *list);

void draws_set_buffer(draw_list *list, uint32_t buffer, drawn_buffer state);
void draws_set_texture(draw_list *list, uint32_t texture, berth_texture_status status);
void draws_set_area(draw_list *list, uint32_t index, uint32_t area);
void draws_set_coarse(draw_list *list, uint32_t index, coarse_draw state);
void draws_set_scale(draw_list *list, uint32_t index, float scale);
void draws_set_paged(draw_list *list, uint32_t index, bool paged);

// Rounded up, by as much as two fifths.
float draws_worst_pixels(const draw_list *list);

// `attributes` has room for one more than the mesh's.
berth_draw draws_describe_coarse(const model *model, uint32_t mesh, coarse_draw coarse,
                                 berth_attribute *attributes);
