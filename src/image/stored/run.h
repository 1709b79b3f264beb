// Reads the bytes of a run from start to end, decompressing them if need be.
#pragma once

#include "image/codec.h"

typedef struct run_reader {
    const image_input *input;
    file_window file; // for `locate`, and for compressed bytes
    uint64_t offset, end;
    void *decompressor;
    bool finished; // the compressed stream has ended
} run_reader;

// Sets `window_bytes` from the zstd frame of each level.
bool run_find_window(image_header *header, file_window *file, const texture_run *runs,
                     berth_error *error);

// Whether this build has the file's compression.
bool run_supported(const image_header *header, berth_error *error);

uint64_t run_reader_bytes(const image_header *header);

// Close it also if this fails.
bool run_reader_open(run_reader *reader, const image_input *input, berth_error *error);
void run_reader_close(run_reader *reader);

void run_start(run_reader *reader, const texture_run *run);

// Reads `out` back only if the file is compressed.
bool run_read(run_reader *reader, uint8_t *out, size_t size, berth_error *error);

// After the run's last byte: verifies its checksum, if it has one.
bool run_finish(run_reader *reader, berth_error *error);
