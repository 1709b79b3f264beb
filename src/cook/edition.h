// A cooked model on its way. Each call that queues parts is followed by making them all, and then
// by the next in this order. The calls are false or NULL only if memory ran out.
#pragma once

#include "cook/part.h"
#include "derived/form.h"
#include "derived/sealing.h"

// Where one of an edition's arrays is.
typedef struct array_home {
    part *part;
    uint64_t offset;
} array_home;

typedef struct edition_mesh {
    fingerprint geometry; // equal for meshes whose arrays have equal bytes
    bool twin;            // an earlier one has the very same arrays
    part *detail, *rung;  // either may be NULL
} edition_mesh;

// The asset under one choice of variants.
typedef struct edition {
    const asset *source;
    // The same, with its own arrays, attributes and meshes. All are read by range, from parts.
    asset flat;
    ARRAY(array_home) homes; // beside its arrays
    edition_mesh *meshes;
    part **buffers, *keys;
    ARRAY(content_channel) channels; // whose origins count `places.keys`

    // Its user fills these in: the warnings and images of `places`, and beside the images the parts
    // that hold their bytes, or NULL.
    form_places places;
    ARRAY(part *) image_parts;
    ARRAY(asset_texture) textures; // those of every variant
    wire content;
} edition;

typedef struct cooked_model {
    const berth_host *host;
    derived_store *store;
    ARRAY(part *) parts; // in the order that they were queued
    ARRAY(edition *) editions;
    form_directory directory;    // its user fills in all but the editions
    map buffers, details, rungs; // parts, by fingerprint
    arena arena;

    uint8_t preamble[FORM_PREAMBLE_BYTES];
    wire sections[FORM_FLOORS];
    span_list payload;
} cooked_model;

void cooked_model_init(cooked_model *self, derived_store *store);
void cooked_model_free(cooked_model *self);

// Takes a reference to an image's source.
part *cooked_model_queue(cooked_model *self, part part);

// Queues its buffers and keys. The asset must be placed, and outlive the model.
edition *edition_add(cooked_model *model, const asset *asset);

// Buffers with equal bytes become one.
bool edition_flatten(cooked_model *model, edition *self);

// The next three are optional, and the first follows the others again.
bool edition_queue_details(cooked_model *model, edition *self);
// `rung` counts from 1, the finest.
bool edition_queue_rung(cooked_model *model, edition *self, uint32_t mesh, uint32_t rung);
bool edition_take_rungs(cooked_model *model, edition *self);

bool edition_add_image(cooked_model *model, edition *self, form_image image, part *bytes);

// Makes the payload. Errors give the cause alone.
bool cooked_model_lay_out(cooked_model *self, berth_error *error);
