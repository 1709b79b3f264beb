// The two things that berth reads from EXIF. Each takes the range of a TIFF structure. Damaged
// metadata is passed over; only a failed read is an error.
#pragma once

#include "image/excerpt.h"

// Sets `*orientation` if there is a valid one.
bool exif_read_orientation(file_excerpt *file, uint64_t offset, uint64_t size,
                           uint32_t *orientation, berth_error *error);

// Gives the range in the file of a JPEG thumbnail, which is empty if there is none.
bool exif_find_thumbnail(file_excerpt *file, uint64_t offset, uint64_t size, uint64_t *start,
                         uint64_t *end, berth_error *error);
