// A part is one thing that is made for a cooked file, into the store, in steps of about a
// millisecond where the format allows. Different parts may be made on different threads at once.
#pragma once

#include "asset/importer.h"
#include "detail/build.h"
#include "image/stored/cooked.h"
#include "source/fingerprint.h"

typedef enum part_kind {
    PART_BUFFER,  // of the asset, as it is uploaded
    PART_DETAIL,  // of a mesh
    PART_RUNG,    // of a mesh, as it is uploaded
    PART_KEYS,    // arrays of keyframes, one after another
    PART_PICTURE, // the payload of a cooked one
    PART_COPY,    // the start of a source
} part_kind;

// Zero it, and set its kind, the record's store and what the kind needs.
typedef struct part {
    part_kind kind;
    const asset *asset;
    uint32_t number; // of the buffer or mesh; or how many arrays of keys
    union {
        struct {
            const detail *detail;
            uint32_t number; // from the root
        } rung;
        const asset_array *keys;
        struct {
            source *source; // the part holds a reference
            const image_header *header;
            berth_image_desc desc;
            uint64_t size; // of a copy
        } image;
    };

    store_record record;
    fingerprint print; // of a buffer's or rung's bytes
    buffer_facts facts;
    detail *detail;
    berth_error *failure;

    // Where a layout has put it in the data.
    struct {
        bool has_floor, has_rest;
        uint64_t floor, rest;
        uint64_t *patches;
    } placed;
} part;

// One thread's hold on the part that it is making. Zero it.
typedef struct part_work {
    producer *producer;
    detail_build *build;
    array_reader *arrays;
    reader *reader;
    uint32_t next_key, next_element;
    berth_shape shape;
    band band;
} part_work;

// Never STEP_FILLED. Errors name the file.
step_result part_step(part *self, part_work *work, berth_error *error);

// After the last step, or in its place. The work can then be used for another part.
void part_work_close(const part *part, part_work *work);

// About the most that the steps hold, but for a detail.
uint64_t part_scratch_bytes(const part *self);

// Frees what it holds.
void part_close(part *self);

// Equal for pictures that are cooked to the same bytes from files with this `content`.
fingerprint picture_fingerprint(const fingerprint *content, const image_header *header,
                                const berth_image_desc *desc);
