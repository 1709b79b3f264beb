// A value in a layer. Small ones are held; a large array is only located, and is read from its
// file when it is wanted, on any thread.
#pragma once

#include "import/scanner.h"
#include "import/usd/store.h"

// The most numbers that a value holds: a 4x4 matrix.
#define USD_HELD_NUMBERS 16

// A token, string, asset path, target, arc, variant selection or id.
typedef struct usd_item {
    const char *name;
    const usd_path *path;
    const char *choice;   // a selection's variant; `name` is its set
    double offset, scale; // an arc's shift in time; an id is kept as an offset
} usd_item;

typedef enum usd_storage {
    VALUE_BLOCKED, // also for what is never read, such as dictionaries
    VALUE_ITEMS,
    VALUE_ASSETS, // items too
    VALUE_HELD,   // numbers, from here down
    VALUE_TEXT,
    VALUE_RAW,
    VALUE_PACKED,
} usd_storage;

typedef enum usd_scalar {
    SCALAR_BYTE,
    SCALAR_INT,
    SCALAR_INT64,
    SCALAR_HALF,
    SCALAR_FLOAT,
    SCALAR_DOUBLE,
} usd_scalar;

// How a list changes what weaker layers say, in the order of applying.
typedef enum usd_edit {
    EDIT_EXPLICIT,
    EDIT_DELETE,
    EDIT_ADD,
    EDIT_PREPEND,
    EDIT_APPEND,
    EDIT_REORDER,
} usd_edit;

typedef struct usd_value {
    source *file;
    union {
        const usd_item *items;
        const double *numbers;
        uint64_t offset;
    };
    const struct usd_value *next_edit;
    uint32_t count;
    uint8_t width;   // numbers in each of the `count` elements
    uint8_t storage; // usd_storage
    uint8_t scalar;  // usd_scalar, when raw or packed
    uint8_t edit;    // usd_edit
    bool real_first; // a quaternion as text has it, not as (x, y, z, w)
} usd_value;

// These three take NULL.
static inline bool usd_has_numbers(const usd_value *value, uint32_t width) {
    return value && value->storage >= VALUE_HELD && value->width == width;
}

static inline uint32_t usd_item_count(const usd_value *value) {
    return value && (value->storage == VALUE_ITEMS || value->storage == VALUE_ASSETS) ? value->count
                                                                                      : 0;
}

static inline const char *usd_value_name(const usd_value *value) {
    return usd_item_count(value) ? value->items[0].name : NULL;
}

// The first element's numbers, if it has just `width` of them and is held; else NULL.
const double *usd_value_numbers(const usd_value *value, uint32_t width);
double usd_value_number(const usd_value *value, double fallback);

// All the numbers, in a block from mem_alloc. A negative integer wraps.
float *usd_read_floats(const usd_value *value, const cancel_flag *cancel, berth_error *error);
double *usd_read_doubles(const usd_value *value, const cancel_flag *cancel, berth_error *error);
uint32_t *usd_read_integers(const usd_value *value, const cancel_flag *cancel, berth_error *error);

// The bounds of an array of points, without holding it.
bool usd_read_bounds(const usd_value *value, berth_box *bounds, const cancel_flag *cancel,
                     berth_error *error);

// What reading holds beside its result.
uint64_t usd_read_scratch_bytes(const usd_value *value);

// Where the readers of each encoding put numbers.
typedef struct usd_sink {
    enum {
        SINK_FLOATS,
        SINK_DOUBLES,
        SINK_INTEGERS,
        SINK_BOUNDS
    } kind;
    void *out;
    size_t count;
} usd_sink;

void usd_sink_put(usd_sink *sink, const double *numbers, size_t count);
