#include "residency/assembly.h"

#include "base/arith.h"

#include <string.h>

uint64_t region_payload(const berth_resource_desc *desc, const berth_region *region) {
    if (desc->kind != BERTH_RESOURCE_TEXTURE)
        return region->size;
    const berth_format_info *format = berth_format_describe(desc->shape.format);
    return format_row_bytes(format, region->width) * div_up(region->height, format->block_height);
}

// Counts a texture's regions, and with `block` writes them too. Returns the bytes that they span.
static uint64_t lay_out(berth_shape shape, const berth_gpu *gpu, const uint8_t *block,
                        berth_region *regions, uint32_t *count) {
    const berth_format_info *format = berth_format_describe(shape.format);
    uint64_t end = 0;
    *count = 0;
    for (uint32_t level = 0; level < shape.levels; level++) {
        berth_shape at = berth_shape_from_level(shape, level);
        uint32_t pitch = (uint32_t)align_up(format_row_bytes(format, at.width), gpu->row_alignment);
        uint64_t rows = div_up(at.height, format->block_height);
        for (uint32_t layer = 0; layer < at.layers * at.depth; layer++, ++*count) {
            uint64_t start = align_up(end, gpu->offset_alignment);
            end = start + rows * pitch;
            if (block)
                regions[*count] = (berth_region){
                    .data = block + start,
                    .size = (size_t)(rows - 1) * pitch + format_row_bytes(format, at.width),
                    .level = level,
                    .layer = layer,
                    .width = at.width,
                    .height = at.height,
                    .row_pitch = pitch,
                };
        }
    }
    return end;
}

uint64_t assembly_bytes(const berth_resource_desc *desc, const berth_gpu *gpu) {
    uint32_t count;
    bool texture = desc->kind == BERTH_RESOURCE_TEXTURE;
    return (texture ? lay_out(desc->shape, gpu, NULL, NULL, &count) : desc->bytes) +
           gpu->offset_alignment;
}

parcel *assembly_begin(const berth_host *host, const berth_resource_desc *desc,
                       const berth_gpu *gpu, uint8_t *block) {
    uint32_t count = 1;
    bool texture = desc->kind == BERTH_RESOURCE_TEXTURE;
    if (texture)
        lay_out(desc->shape, gpu, NULL, NULL, &count);
    parcel *whole = mem_zalloc(host, sizeof *whole + (uint64_t)count * sizeof(berth_region));
    if (!whole)
        return NULL;
    block += -(uintptr_t)block & (gpu->offset_alignment - 1);
    whole->region_count = count;
    if (texture)
        lay_out(desc->shape, gpu, block, whole->regions, &count);
    else
        whole->regions[0] = (berth_region){.data = block, .size = (size_t)desc->bytes};
    return whole;
}

static void add_texels(parcel *whole, berth_format format_id, const berth_region *part) {
    const berth_format_info *format = berth_format_describe(format_id);
    const berth_region *target = whole->regions;
    while (target->level != part->level)
        target++;
    target += part->layer;
    uint8_t *to = (uint8_t *)target->data + format_row_bytes(format, part->x) +
                  (size_t)(part->y / format->block_height) * target->row_pitch;
    for (size_t row = 0; row < div_up(part->height, format->block_height); row++)
        memcpy(to + row * target->row_pitch, (const uint8_t *)part->data + row * part->row_pitch,
               format_row_bytes(format, part->width));
}

void assembly_add(parcel *whole, const berth_resource_desc *desc, const band *band) {
    for (const berth_region *part = band->regions; part < band->regions + band->region_count;
         part++)
        if (desc->kind == BERTH_RESOURCE_TEXTURE)
            add_texels(whole, desc->shape.format, part);
        else
            memcpy((uint8_t *)whole->regions[0].data + part->offset, part->data, part->size);
}
