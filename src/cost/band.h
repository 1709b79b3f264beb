// The unit of work between decoders and the engine: a producer fills one band at a time.
#pragma once

#include <berth/cost.h>

#define BAND_MAX_REGIONS 32

// A run of staging memory. Write each byte once and never read it: it may be write-combined.
typedef struct band {
    uint8_t *bytes; // aligned to offset_alignment
    size_t capacity, used;
    uint32_t row_alignment, offset_alignment; // powers of two; the second is at least 16
    berth_region regions[BAND_MAX_REGIONS];
    uint32_t region_count;
} band;

// The bytes of one row of blocks, without padding.
uint32_t format_row_bytes(const berth_format_info *format, uint32_t width);

// The row pitch that a rectangle of this width gets.
uint32_t band_row_pitch(const band *band, berth_format format, uint32_t width);

// The bytes that the next region may take.
size_t band_room(const band *band);

// Each adds a region and returns where to write it, or NULL if it does not fit. `place` gives the
// level, layer and rectangle; its other fields are filled in.
uint8_t *band_add_texels(band *band, berth_format format, berth_region place);
uint8_t *band_add_bytes(band *band, uint64_t offset, size_t size);

// As band_room and band_add_bytes, but bytes that follow on from the last region's join it.
size_t band_room_at(const band *band, uint64_t offset);
uint8_t *band_join_bytes(band *band, uint64_t offset, size_t size);

typedef enum step_result {
    STEP_PAUSED, // call again with the same band
    STEP_FILLED, // the band is ready; call again with an empty one
    STEP_DONE,   // the last band, perhaps empty, is ready, and every checksum was right
    STEP_FAILED,
} step_result;

// A resumable decoder. It may move between threads from one step to the next.
typedef struct producer {
    // Works for about a millisecond at most, where the format can be paused.
    step_result (*step)(struct producer *self, band *band, berth_error *error);
    void (*destroy)(struct producer *self);
    // Once it is done, what compressing cost a texture's largest level: the root mean square of
    // each channel's error, in codes. 0 if nothing was compressed.
    float block_error;
    // Static, and set by STEP_DONE: how the file breaks its format, though nothing is missing.
    const char *flaw;
} producer;

// The band sizes that a producer needs, known before it is opened.
typedef struct band_needs {
    size_t least;   // it advances with any band this large
    uint64_t whole; // it never uses more than this in one band
} band_needs;
