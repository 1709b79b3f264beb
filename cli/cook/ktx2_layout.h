// Where everything goes in a KTX2 file of RGBA8, or of blocks that berth encodes.
#pragma once

#include <berth/cost.h>

enum {
    KTX2_MOST_LEVELS = 32
};

typedef struct ktx2_layout {
    berth_shape shape;
    uint8_t head[1024]; // all that comes before the levels
    size_t head_bytes;
    uint64_t level_offsets[KTX2_MOST_LEVELS];
    uint64_t file_bytes;
} ktx2_layout;

void ktx2_lay_out(ktx2_layout *layout, berth_shape shape, bool premultiplied);

// The offset of a region's row of blocks, counted from its top.
uint64_t ktx2_row_offset(const ktx2_layout *layout, const berth_region *region, uint32_t row);
