// A profile while it is being written, with the memory that it owns.
#pragma once

#include "base/array.h"

#include <berth/profile.h>

// The 3-times rule: what a texture is taken to cost when only its file's size is known.
#define TEXTURE_BYTES_PER_FILE_BYTE 3

typedef struct profile_record {
    berth_profile profile;
    berth_host host; // a copy, as the profile may outlive its files
    arena arena;
    ARRAY(const char *) warnings;
    bool out_of_memory; // the calls below go on harmlessly, and record_finish reports it
} profile_record;

profile_record *record_create(const berth_host *host, const char *name, berth_error *error);

// Zeroed; NULL if memory ran out.
void *record_alloc(profile_record *record, size_t count, size_t size);

// A copy, or an empty string if memory ran out.
const char *record_text(profile_record *record, const char *text);

void record_warn(profile_record *record, berth_accuracy accuracy, const char *format, ...)
    PRINTF_LIKE(3);

// Classifies the profile and returns it, or frees it if memory ran out on the way.
berth_profile *record_finish(profile_record *record, const berth_profile_desc *desc,
                             berth_error *error);
