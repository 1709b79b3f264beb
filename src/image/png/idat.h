// The inflated bytes of a PNG's IDAT chunks, with every checksum verified on the way.
#pragma once

#include "image/png/format.h"
#include "source/inflate.h"

typedef struct png_idat {
    file_excerpt file;
    inflater *inflater;
    inflate_io io;
    uint64_t offset;     // of the first byte not yet parsed
    uint32_t chunk_left; // of the current IDAT's data
    uint32_t crc;
    bool past_data;   // `offset` is the start of a chunk after the last IDAT
    bool ran_out;     // the inflater wants more than there is
    size_t overflow;  // bytes inflated after the image's own
    const char *flaw; // how the file ends wrongly, after its last pixel

    // The zlib wrapper is read here, so that its checksum can be the kernels' faster one.
    const pixel_kernels *kernels;
    uint32_t adler;
    uint64_t recent;    // the last bytes taken from the chunks, newest lowest
    uint32_t head_left; // of the wrapper's two bytes
    uint32_t tail_left; // of those that may hold the checksum; 0 once it is found
    // The data's last four bytes are kept from the inflater unless it needs them. If it does, they
    // are no checksum.
    size_t kept_back;
    bool lacks_checksum;
    bool wrong_checksum, lacks_crc; // either is harmless by itself
} png_idat;

// The data of a small chunk, which lasts until the excerpt moves.
const uint8_t *png_read_chunk(file_excerpt *file, png_chunk chunk, berth_error *error);

// `idat` is zeroed but for its excerpt. Free `inflater` in the end, also after a failure.
bool png_idat_start(png_idat *idat, const image_input *input, berth_error *error);

// Inflates some more of `out`, of which `*filled` bytes are there. ROW_READY once all are.
row_result png_idat_read(png_idat *idat, uint8_t *out, size_t size, size_t *filled,
                         uint64_t *effort, berth_error *error);

// Checks some more of what follows the image's bytes. ROW_END at IEND or the end of the file.
row_result png_idat_finish(png_idat *idat, uint64_t *effort, berth_error *error);
