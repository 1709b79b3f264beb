// The names of zip entries that are not stored as UTF-8.
#pragma once

#include "source/path.h"

// The first whole field of a kind among an entry's extra fields, or NULL.
const uint8_t *zip_find_field(const uint8_t *extra, size_t size, uint16_t kind, size_t *length);

// Gives the name of the Unicode Path field among `extra`, or else reads one that is not UTF-8 as
// code page 437. False if the stored name stands.
bool zip_decode_name(const char *stored, const uint8_t *extra, size_t size, path_text *name);
