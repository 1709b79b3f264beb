// Streams JSON into records, as a table of fields directs. What no field names is passed over.
#pragma once

#include "base/alloc.h"
#include "source/source.h"

typedef enum json_kind {
    JSON_IGNORED,
    JSON_OBJECT, // has `fields`
    JSON_U32,    // below UINT32_MAX, which is left to mean "absent"
    JSON_INDEX,  // likewise, and -1 is as if the member were absent
    JSON_U64,
    JSON_FLOAT,
    JSON_FLOATS,  // an array, of which the first `count` are kept
    JSON_DOUBLES, // likewise
    JSON_BOOL,
    JSON_TEXT,     // const char *
    JSON_WORD,     // uint8_t: a position in `words`, or that of their closing NULL
    JSON_URI,      // json_uri
    JSON_VERBATIM, // const char *: any value as the file spells it; `fields[0]` may read it too
} json_kind;

// A data URI stays in the file unless it has escapes, so its size costs no memory.
typedef struct json_uri {
    const char *text;      // the URI itself, or NULL if it is absent or holds base64
    const char *base64;    // the payload, where it had to be copied
    uint64_t offset, size; // of the payload; the offset is into the file
    bool present;
} json_uri;

// Whether `text`, which ends in a zero, has the data scheme.
bool json_is_data_uri(const char *text);

typedef struct json_visit {
    void *user;
    const char *key; // cut short if it is very long
    berth_error *error;
} json_visit;

typedef struct json_field {
    const char *key; // "*" and an ending matches any key that ends so; NULL closes a table
    uint8_t length;  // of the key
    uint8_t kind;    // json_kind
    bool list;       // the value is an array of `kind`
    bool lenient;    // `kind` or arrays of it; anything else is passed over
    bool strays;     // a value of another type is a slip, and is passed over
    uint8_t count;
    uint16_t offset; // in the record
    const struct json_field *fields;
    const char *const *words;
    // Gives the record for this value, or for each one of a list; by default the parent's. NULL
    // passes the value over, or stops the parse if the error is set.
    void *(*enter)(const json_visit *visit, void *parent);
} json_field;

// What was passed over, though it breaks the schema.
typedef struct json_slips {
    bool minus_one, stray;
} json_slips;

typedef struct json_job {
    reader *reader;
    uint64_t offset, size;
    const json_field *fields; // of the outermost object
    void *user;               // also its record
    arena *texts;
    arena *payloads; // for json_uri.base64
    json_slips *slips;
} json_job;

// `error` must be given, and be BERTH_OK.
bool json_parse(const berth_host *host, const json_job *job, berth_error *error);

// Fails if the arrays at one level of one member hold more objects than the host's limit. It may be
// called during the parse, and is several times as fast.
bool json_check_census(const berth_host *host, const json_job *job, berth_error *error);
