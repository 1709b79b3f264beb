// Finding a path that is written in another letter case, through remembered folder listings.
#pragma once

#include "source/volume.h"

typedef enum spelling_result {
    SPELLING_FOUND,
    SPELLING_NONE,
    SPELLING_FAILED, // with an error: memory ran out, or there are two candidates
} spelling_result;

// Rewrites `path` as the volume spells it. Its first `known` bytes, a folder, are right already.
spelling_result spelling_correct(volume *volume, path_text *path, size_t known, berth_error *error);

// Frees the volume's listings.
void spelling_forget(volume *volume);
