#include "cost/band.h"

#include "base/arith.h"

static size_t next_offset(const band *band) {
    return (size_t)align_up(band->used, band->offset_alignment);
}

size_t band_room(const band *band) {
    if (band->region_count == BAND_MAX_REGIONS)
        return 0;
    return (size_t)sat_sub(band->capacity, next_offset(band));
}

uint32_t format_row_bytes(const berth_format_info *format, uint32_t width) {
    return (uint32_t)div_up(width, format->block_width) * format->block_bytes;
}

uint32_t band_row_pitch(const band *band, berth_format format, uint32_t width) {
    return (uint32_t)align_up(format_row_bytes(berth_format_describe(format), width),
                              band->row_alignment);
}

static uint8_t *add_region(band *band, berth_region region, uint64_t size) {
    if (size == 0 || size > band_room(band))
        return NULL;
    size_t offset = next_offset(band);
    region.data = band->bytes + offset;
    region.size = (size_t)size;
    band->regions[band->region_count++] = region;
    band->used = offset + region.size;
    return band->bytes + offset;
}

uint8_t *band_add_texels(band *band, berth_format format, berth_region place) {
    const berth_format_info *info = berth_format_describe(format);
    uint64_t rows = div_up(place.height, info->block_height);
    place.row_pitch = band_row_pitch(band, format, place.width);
    uint64_t size = rows ? (rows - 1) * place.row_pitch + format_row_bytes(info, place.width) : 0;
    return add_region(band, place, size);
}

uint8_t *band_add_bytes(band *band, uint64_t offset, size_t size) {
    return add_region(band, (berth_region){.offset = offset}, size);
}

static bool follows_on(const band *band, uint64_t offset) {
    const berth_region *last = &band->regions[band->region_count - (band->region_count > 0)];
    return band->region_count && last->offset + last->size == offset;
}

size_t band_room_at(const band *band, uint64_t offset) {
    return follows_on(band, offset) ? band->capacity - band->used : band_room(band);
}

uint8_t *band_join_bytes(band *band, uint64_t offset, size_t size) {
    if (!follows_on(band, offset))
        return band_add_bytes(band, offset, size);
    if (size > band_room_at(band, offset))
        return NULL;
    band->regions[band->region_count - 1].size += size;
    band->used += size;
    return band->bytes + band->used - size;
}
