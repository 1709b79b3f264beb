// The serialized asset: the payload of a cooked model, and of a model in the cache. Each function
// states a record for a wire that writes or reads it. docs/cooked-format.md specifies them.
#pragma once

#include "asset/content.h"
#include "asset/variants.h"
#include "derived/wire.h"
#include "source/fingerprint.h"

// A payload has these sizes, then the sections in their order, then the rest of the data. Offsets
// of data count from the start of the floors.
typedef enum form_section {
    FORM_DIRECTORY,
    FORM_INDEXES,
    FORM_DETAILS,
    FORM_FLOORS,
    FORM_SECTIONS
} form_section;

#define FORM_PREAMBLE_BYTES (FORM_SECTIONS * sizeof(uint64_t))

typedef struct form_range {
    uint64_t offset, size;
} form_range;

// The asset as it is under one choice of variants, where those change more than materials.
typedef struct form_edition {
    form_range index;   // among the indexes
    form_range content; // in the data; empty if it has none
    uint64_t details;   // where its meshes' tables start among the details
} form_edition;

// One way to ask for an edition.
typedef struct form_choice {
    const berth_variant *variants;
    uint32_t variant_count;
    uint32_t edition;
} form_choice;

typedef struct form_directory {
    ARRAY(const char *) references; // to the pictures that lie apart
    ARRAY(form_edition) editions;
    ARRAY(form_choice) choices;
} form_directory;

void form_pass_directory(wire *wire, form_directory *directory);
void form_directory_free(const berth_host *host, form_directory *directory);

typedef enum form_place {
    FORM_LOST,
    FORM_WITHIN,    // its floor and the rest are both in the data
    FORM_APART,     // the rest is in a cooked picture of its own
    FORM_LOOKED_UP, // in the cache only: it is one of the source's files, or the range `floor` of
                    // one
} form_place;

typedef struct form_image {
    const char *name;
    form_place place;
    berth_code code; // these two if it is lost
    const char *problem;
    fingerprint print;
    uint64_t size;
    form_range floor; // its first bytes
    uint64_t rest;    // within: where the others are
    uint32_t file;    // otherwise: which reference or look-up it is
} form_image;

// What an index says beside the asset's own fields.
typedef struct form_places {
    ARRAY(const char *) warnings;
    ARRAY(form_image) images;     // which the asset's textures count
    ARRAY(uint64_t) arrays;       // where each of the asset's lies
    ARRAY(uint32_t) detail_bytes; // of each mesh's table; 0 if it has none
    // With these, the asset has the materials and textures of every variant.
    ARRAY(const char *) variant_names;
    ARRAY(variant_mapping) mappings;
    ARRAY(asset_array) keys; // which the channels' origins count
    ARRAY(uint64_t) key_offsets;
} form_places;

void form_places_free(const berth_host *host, form_places *places);

// Reading fills in all of a new asset but its images, its warnings and its arrays' origins.
void form_pass_index(wire *wire, asset *asset, form_places *places);

// After the index. Reading needs the asset's placements, and leaves the content to be finished.
void form_pass_content(wire *wire, asset *asset, form_places *places);

// For the two above.
void form_pass_arrays(wire *wire, asset_array *arrays, uint64_t *offsets, size_t count);
void form_pass_texts(wire *wire, const char **texts, size_t count);
enum {
    FORM_ARRAY_BYTES = 16
};
