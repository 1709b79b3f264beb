// Textures and pictures in the cache.
#pragma once

#include "cache/cache.h"
#include "image/image.h"

// Whether the cache would hold it. Its producer may then take CACHE_READING_BYTES more.
bool cache_suits_picture(const cache *cache, const image_header *header,
                         const berth_image_desc *desc);

// As image_open, but from the cache if that has it. `cache` may be NULL. A damaged entry fails as a
// read does, and the next try goes to the source.
producer *cache_open_picture(cache *cache, source *source, const image_header *header,
                             const berth_image_desc *desc, berth_error *error);
