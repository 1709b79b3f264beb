// A glTF's binary data: finding it, checking what points into it, and reading it.
#pragma once

#include "import/gltf/document.h"

// The bytes that a URI stands for. `name` is for those within the file.
source *gltf_open_uri(gltf *document, const json_uri *uri, const char *name, berth_error *error);

// A file's URI as a path. NULL if memory ran out.
const char *gltf_uri_path(gltf *document, const json_uri *uri);

// Checks that a view exists, lies within its buffer and has `size` bytes at `offset`.
bool gltf_check_view(gltf *document, uint32_t view, uint64_t offset, uint64_t size,
                     berth_error *error);

// Refuses `yield` bytes that are made from only `given` bytes, by the decompression limit.
bool gltf_check_expansion(const gltf *document, uint64_t yield, uint64_t given, const char *what,
                          berth_error *error);

// The layout of an accessor's elements. An array's `origin` is its accessor.
bool gltf_describe_accessor(const gltf *document, uint32_t accessor, bool indices,
                            asset_array *array, berth_error *error);

// Checks all that reading a described array relies on, and counts it as one more use of its views.
bool gltf_check_array(gltf *document, const asset_array *array, berth_error *error);

// Counts the reading of an array's first `count` elements while indexing, which many small objects
// could otherwise ask for over and over.
bool gltf_check_scan(gltf *document, const asset_array *array, uint32_t count, berth_error *error);

// The bytes of an element in the file, and of a sparse index.
uint32_t gltf_element_bytes(const asset_array *array);
uint32_t gltf_index_bytes(uint32_t component_type);

// Reading, from any thread, of what has been checked.

// Keeps the latest file open. Zero it and set `document`.
typedef struct gltf_input {
    gltf *document;
    source *source;
    reader *reader;
    bool reads_ahead;
    struct gltf_lookahead *ahead;
} gltf_input;

bool gltf_read_span(gltf_input *input, const gltf_span *span, uint64_t offset, void *out,
                    size_t size, berth_error *error);
void gltf_close_input(gltf_input *input);

// The most that reading from a span allocates.
uint64_t gltf_span_scratch_bytes(const gltf *document, const gltf_span *span);

uint64_t gltf_reader_scratch_bytes(const asset *asset, uint32_t buffer);
array_reader *gltf_open_arrays(const asset *asset, berth_error *error);

// Gives `visit` the first `count` elements of an array, in runs.
bool gltf_scan_array(const gltf *document, const asset_array *array, uint32_t count,
                     void (*visit)(void *user, const asset_array *array, const void *element,
                                   uint32_t position),
                     void *user, berth_error *error);

typedef struct gltf_visitor {
    void (*visit)(void *user, const asset_array *array, const void *element, uint32_t position);
    void *user;
    bool counted; // by gltf_check_scan, since nothing else bounds how often this is asked for
} gltf_visitor;

// Checks an accessor, which may be ASSET_NONE, and visits its first `count` elements while
// indexing. If their data is missing, the asset is incomplete.
bool gltf_read_elements(gltf *document, uint32_t accessor, uint32_t components, uint32_t count,
                        const gltf_visitor *visitor, berth_error *error);

// Reads the indices of strips, fans or loops to count their list. The result lasts until the next
// call. NULL on an error.
gltf_listing *gltf_list_restarts(gltf *document, berth_topology topology,
                                 const asset_array *indices, berth_error *error);
asset_array gltf_listed_array(const gltf *document, const gltf_listing *listing);

// The accessor's array that a listed one is made of. Any other is its own.
const asset_array *gltf_stored_array(const gltf *document, const asset_array *array);

// As the two above for accessors, but for listed arrays too.
uint64_t gltf_listing_scratch_bytes(const asset *asset, uint32_t buffer);
array_reader *gltf_open_listing(const asset *asset, berth_error *error);

// Checks a compressed view's description against its extension's rules, and finds any obstacle.
bool gltf_check_meshopt(gltf *document, gltf_meshopt *meshopt, berth_error *error);

// A compressed view is decoded once for all its users, and kept until each has been served.
const uint8_t *gltf_pin_meshopt(gltf_input *input, gltf_meshopt *meshopt, berth_error *error);
void gltf_unpin_meshopt(gltf *document, gltf_meshopt *meshopt);

// An attribute's id in a primitive's Draco data, or ASSET_NONE.
uint32_t gltf_draco_id(const gltf *document, const gltf_primitive *primitive,
                       const asset_attribute *attribute);
uint64_t gltf_draco_scratch_bytes(const asset *asset, const asset_mesh *mesh);
bool gltf_decode_draco(const asset *asset, const asset_mesh *mesh, decoded_mesh *out,
                       berth_error *error);
