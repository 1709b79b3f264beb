// Formats that the host decodes.
#pragma once

#include "image/codec.h"

// The first of the host's decoders to claim a file that starts so, or NULL.
const berth_decoder *supplied_find(const berth_host *host, const uint8_t *start, size_t size);

// Its probe wants header->supplied.decoder set.
extern const image_codec supplied_codec;
