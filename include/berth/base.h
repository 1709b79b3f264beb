// Errors, and the services that a host may supply to every part of berth.
//
// Throughout the API a zeroed field, or a NULL descriptor, means the default, which a
// field's comment gives first. Text is UTF-8. A
// function that can fail returns false, NULL or a zero handle and fills in `error` unless it is
// NULL.
#ifndef BERTH_BASE_H
#define BERTH_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BERTH_VERSION "0.1.0"

#define BERTH_KIB UINT64_C(1024)
#define BERTH_MIB (1024 * BERTH_KIB)
#define BERTH_GIB (1024 * BERTH_MIB)

#ifdef __cplusplus
#define BERTH_LINKAGE extern "C"
#else
#define BERTH_LINKAGE
#endif

#if defined(_WIN32) && defined(BERTH_BUILDING_DLL)
#define BERTH_API BERTH_LINKAGE __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define BERTH_API BERTH_LINKAGE __attribute__((visibility("default")))
#else
#define BERTH_API BERTH_LINKAGE
#endif

typedef enum berth_code {
    BERTH_OK,
    BERTH_ERROR_ARGUMENT,    // the call itself was wrong
    BERTH_ERROR_MEMORY,      // the allocator said no
    BERTH_ERROR_NOT_FOUND,   // no such file or entry
    BERTH_ERROR_DENIED,      // outside the mounts, a URL, or not a regular file
    BERTH_ERROR_IO,          // a read failed, or the file changed while in use
    BERTH_ERROR_CORRUPT,     // truncated, or against its format's rules
    BERTH_ERROR_UNSUPPORTED, // valid, but not something that this build or target takes
    BERTH_ERROR_LIMIT,       // past one of berth_limits
    BERTH_ERROR_CANNOT_FIT,  // larger than the budget or the machine
    BERTH_ERROR_GPU,         // the graphics API refused
    BERTH_ERROR_CANCELLED,   // a callback asked to stop
} berth_code;

typedef struct berth_error {
    berth_code code;
    char message[512]; // "file: cause", on one line, without control characters
} berth_error;

// Blocks are aligned to 16 bytes. Both functions are called on any thread that does berth's work.
// The default uses malloc, and maps large blocks from the OS so that freeing them lowers RSS.
typedef struct berth_allocator {
    void *(*allocate)(void *user, size_t size);
    void (*release)(void *user, void *block, size_t size);
    void *user;
} berth_allocator;

typedef enum berth_log_level {
    BERTH_LOG_INFO,
    BERTH_LOG_WARNING,
} berth_log_level;

// Receives lines, without line ends or control characters, on the thread that called berth.
// The default is silence.
typedef struct berth_log {
    void (*write)(void *user, berth_log_level level, const char *line);
    void *user;
} berth_log;

// Input past a limit is refused with BERTH_ERROR_LIMIT before it costs time or memory.
typedef struct berth_limits {
    uint32_t image_side;          // 32,768 pixels
    uint64_t image_pixels;        // 2^29
    uint32_t jpeg_scans;          // 500
    uint32_t nesting;             // 256 levels of syntax or of packages
    uint32_t composition_depth;   // 64 references within references
    uint32_t objects;             // 2^24 of any one kind: nodes, meshes, accessors, prims, entries
    uint32_t placements;          // 2^24, with instancing expanded
    uint32_t decompression_ratio; // 2,048 times, for a compressed block that yields over 16 MiB
    uint32_t assimp_ms_per_kib;   // 16 of processor time, for a file's size plus 50 KiB
} berth_limits;

typedef struct berth_host {
    berth_allocator allocator;
    berth_log log;
    berth_limits limits;
    // Of image formats, as in <berth/image.h>. They are asked in order, before berth's own, and
    // must last as long as what is given this host.
    const struct berth_decoder *decoders;
    size_t decoder_count;
} berth_host;

#endif
