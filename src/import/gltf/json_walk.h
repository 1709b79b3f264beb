// Between json.c, which feeds yajl, and json_walk.c, which receives its events.
#pragma once

#include "import/gltf/json.h"

#include <yajl/yajl_parse.h>

enum {
    JSON_FRAMES = 24,
    JSON_LONGEST_KEY = 95
};

// An object or array that is being read.
typedef struct json_frame {
    const json_field *fields; // NULL in an array
    const json_field *member; // what the next value is for; NULL to pass it over
    void *record;
    uint32_t position;              // in an array: the values met so far
    char key[JSON_LONGEST_KEY + 1]; // in an object, where `member` has a wildcard
} json_frame;

typedef struct json_walk {
    const json_job *job;
    berth_error *error;
    uint32_t most_depth;
    yajl_handle yajl;
    const uint8_t *chunk; // what yajl is reading
    size_t chunk_size;
    uint64_t chunk_offset;
    uint64_t uri_start;      // where the latest URI's key ends, until its value arrives; else 0
    json_uri skipped;        // that value, if yajl was not shown all of it
    const char **verbatim;   // where the text of the value that is being read goes, or NULL
    uint64_t verbatim_start; // where its key ends
    uint32_t verbatim_depth; // of that key
    bool ended;              // yajl has had the last chunk
    uint32_t depth;
    uint32_t ignored_depth; // within a value that is passed over
    json_frame frames[JSON_FRAMES];
} json_walk;

extern const yajl_callbacks json_walk_callbacks;

// Where the payload of a base64 data URI starts, or 0 if `text` does not start as one.
size_t json_base64_start(const uint8_t *text, size_t size);
