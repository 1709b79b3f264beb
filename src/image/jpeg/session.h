// libjpeg, with its errors, memory and input in berth's hands.
#pragma once

#include "image/codec.h"

#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

typedef struct jpeg_session {
    struct jpeg_decompress_struct info;
    struct jpeg_error_mgr errors;
    struct jpeg_source_mgr source;
    struct jpeg_progress_mgr progress;
    const berth_host *host;

    // Set both before any call into libjpeg: a failure fills in one and jumps to the other.
    berth_error *error;
    jmp_buf escape;

    file_excerpt file;
    uint64_t offered_end; // the offset after the last byte that libjpeg was offered
    bool may_suspend;     // running out of input returns to the caller, instead of reading on
    bool ran_out;         // the file has ended, and libjpeg was offered an end marker in its place
    bool scan_fell_short; // at a marker of the file's own
    bool closed;          // the picture is whole, and libjpeg has been told to read no further
    const char *flaw;     // how the file ends wrongly

    int scans;
    uint64_t started[MAX_COMPONENTS]; // a bit for each coefficient that a scan has had

    struct pooled_block *blocks;
} jpeg_session;

// The least that `file` holds, unless it holds it all: the largest segment must fit. Two more bytes
// follow its buffer.
#define JPEG_EXCERPT_BYTES ((size_t)65 << 10)

// `session` is zeroed but for `host`, `error`, `escape`, `file`, and the JPEG's start as
// `offered_end`.
void jpeg_session_start(jpeg_session *session);
void jpeg_session_end(jpeg_session *session);

// Jumps out with the error that is set.
_Noreturn void jpeg_session_escape(jpeg_session *session);

// Offers libjpeg more of the file if it is running low, or `starved`.
void jpeg_session_feed(jpeg_session *session, bool starved);

// Once the last row of a scan is decoded: ends the input there, if the picture lacks nothing.
void jpeg_session_close(jpeg_session *session);

// The offset that libjpeg has read up to.
uint64_t jpeg_session_offset(const jpeg_session *session);

// Routes libjpeg's allocations through the host, and frees them.
void jpeg_pool_install(jpeg_session *session);
void jpeg_pool_free(jpeg_session *session);

// What the pool takes for an array of rows.
uint64_t jpeg_pool_array_bytes(uint64_t row_bytes, uint64_t rows);
