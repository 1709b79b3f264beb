// The kinds of file that the tool writes, told by their content.
#pragma once

#include <stdbool.h>

typedef struct file_kind {
    const char *name;      // as in "it is not a PNG image"
    const char *starts[3]; // what such a file may start with, in any letter case; ends with NULL
    bool or_jpeg;          // JPEG is written instead under a name that ends as a JPEG's
} file_kind;

// A zip is written in place of the first under a name that ends as a zip's.
extern const file_kind ktx2_kind, screenshot_kind, jpeg_kind, page_kind, trace_kind;

// What is written under this name.
const file_kind *kind_for_name(const file_kind *kind, const char *path);

// `path` must be a regular file. False too if it cannot be read.
bool file_is_of_kind(const char *path, const file_kind *kind);
