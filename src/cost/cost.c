#include "base/arith.h"

#include <berth/cost.h>

#define PLAIN BERTH_FAMILY_PLAIN
#define BC BERTH_FAMILY_BC
#define ETC2 BERTH_FAMILY_ETC2
#define ASTC BERTH_FAMILY_ASTC

static const berth_format_info formats[BERTH_FORMAT_COUNT] = {
    [BERTH_FORMAT_RGBA8] = {"rgba8", PLAIN, 1, 1, 4, 37, 43},
    [BERTH_FORMAT_R8] = {"r8", PLAIN, 1, 1, 1, 9, 0},
    [BERTH_FORMAT_RG8] = {"rg8", PLAIN, 1, 1, 2, 16, 0},
    [BERTH_FORMAT_RGBA16F] = {"rgba16f", PLAIN, 1, 1, 8, 97, 0},
    [BERTH_FORMAT_RGBA32F] = {"rgba32f", PLAIN, 1, 1, 16, 109, 0},
    [BERTH_FORMAT_BC1] = {"bc1", BC, 4, 4, 8, 133, 134},
    [BERTH_FORMAT_BC1_RGB] = {"bc1-rgb", BC, 4, 4, 8, 131, 132},
    [BERTH_FORMAT_BC2] = {"bc2", BC, 4, 4, 16, 135, 136},
    [BERTH_FORMAT_BC3] = {"bc3", BC, 4, 4, 16, 137, 138},
    [BERTH_FORMAT_BC4] = {"bc4", BC, 4, 4, 8, 139, 0},
    [BERTH_FORMAT_BC4_SIGNED] = {"bc4-signed", BC, 4, 4, 8, 140, 0},
    [BERTH_FORMAT_BC5] = {"bc5", BC, 4, 4, 16, 141, 0},
    [BERTH_FORMAT_BC5_SIGNED] = {"bc5-signed", BC, 4, 4, 16, 142, 0},
    [BERTH_FORMAT_BC6H] = {"bc6h", BC, 4, 4, 16, 143, 0},
    [BERTH_FORMAT_BC6H_SIGNED] = {"bc6h-signed", BC, 4, 4, 16, 144, 0},
    [BERTH_FORMAT_BC7] = {"bc7", BC, 4, 4, 16, 145, 146},
    [BERTH_FORMAT_ETC2_RGB] = {"etc2-rgb", ETC2, 4, 4, 8, 147, 148},
    [BERTH_FORMAT_ETC2_RGB_A1] = {"etc2-rgb-a1", ETC2, 4, 4, 8, 149, 150},
    [BERTH_FORMAT_ETC2_RGBA] = {"etc2-rgba", ETC2, 4, 4, 16, 151, 152},
    [BERTH_FORMAT_EAC_R11] = {"eac-r11", ETC2, 4, 4, 8, 153, 0},
    [BERTH_FORMAT_EAC_RG11] = {"eac-rg11", ETC2, 4, 4, 16, 155, 0},
    [BERTH_FORMAT_ASTC_4X4] = {"astc-4x4", ASTC, 4, 4, 16, 157, 158},
    [BERTH_FORMAT_ASTC_5X4] = {"astc-5x4", ASTC, 5, 4, 16, 159, 160},
    [BERTH_FORMAT_ASTC_5X5] = {"astc-5x5", ASTC, 5, 5, 16, 161, 162},
    [BERTH_FORMAT_ASTC_6X5] = {"astc-6x5", ASTC, 6, 5, 16, 163, 164},
    [BERTH_FORMAT_ASTC_6X6] = {"astc-6x6", ASTC, 6, 6, 16, 165, 166},
    [BERTH_FORMAT_ASTC_8X5] = {"astc-8x5", ASTC, 8, 5, 16, 167, 168},
    [BERTH_FORMAT_ASTC_8X6] = {"astc-8x6", ASTC, 8, 6, 16, 169, 170},
    [BERTH_FORMAT_ASTC_8X8] = {"astc-8x8", ASTC, 8, 8, 16, 171, 172},
    [BERTH_FORMAT_ASTC_10X5] = {"astc-10x5", ASTC, 10, 5, 16, 173, 174},
    [BERTH_FORMAT_ASTC_10X6] = {"astc-10x6", ASTC, 10, 6, 16, 175, 176},
    [BERTH_FORMAT_ASTC_10X8] = {"astc-10x8", ASTC, 10, 8, 16, 177, 178},
    [BERTH_FORMAT_ASTC_10X10] = {"astc-10x10", ASTC, 10, 10, 16, 179, 180},
    [BERTH_FORMAT_ASTC_12X10] = {"astc-12x10", ASTC, 12, 10, 16, 181, 182},
    [BERTH_FORMAT_ASTC_12X12] = {"astc-12x12", ASTC, 12, 12, 16, 183, 184},
    [BERTH_FORMAT_EAC_R11_SIGNED] = {"eac-r11-signed", ETC2, 4, 4, 8, 154, 0},
    [BERTH_FORMAT_EAC_RG11_SIGNED] = {"eac-rg11-signed", ETC2, 4, 4, 16, 156, 0},
    [BERTH_FORMAT_R16F] = {"r16f", PLAIN, 1, 1, 2, 76, 0},
    [BERTH_FORMAT_RG16F] = {"rg16f", PLAIN, 1, 1, 4, 83, 0},
    [BERTH_FORMAT_R32F] = {"r32f", PLAIN, 1, 1, 4, 100, 0},
    [BERTH_FORMAT_RG32F] = {"rg32f", PLAIN, 1, 1, 8, 103, 0},
    [BERTH_FORMAT_RGB9E5] = {"rgb9e5", PLAIN, 1, 1, 4, 123, 0},
    [BERTH_FORMAT_RG11B10F] = {"rg11b10f", PLAIN, 1, 1, 4, 122, 0},
    [BERTH_FORMAT_RGB10A2] = {"rgb10a2", PLAIN, 1, 1, 4, 64, 0},
    [BERTH_FORMAT_R16] = {"r16", PLAIN, 1, 1, 2, 70, 0},
    [BERTH_FORMAT_RG16] = {"rg16", PLAIN, 1, 1, 4, 77, 0},
    [BERTH_FORMAT_RGBA16] = {"rgba16", PLAIN, 1, 1, 8, 91, 0},
};

const berth_format_info *berth_format_describe(berth_format format) {
    return (unsigned)format < BERTH_FORMAT_COUNT ? &formats[format] : NULL;
}

static uint32_t part_of_bc(berth_format format) {
    return format <= BERTH_FORMAT_BC3          ? BERTH_FAMILY_S3TC
           : format <= BERTH_FORMAT_BC5_SIGNED ? BERTH_FAMILY_RGTC
                                               : BERTH_FAMILY_BPTC;
}

bool berth_target_takes(const berth_target *target, berth_format format) {
    const berth_format_info *info = berth_format_describe(format);
    uint32_t families = OR_DEFAULT(target->families, UINT32_MAX) | PLAIN;
    return info && families & (info->family | (info->family == BC ? part_of_bc(format) : 0));
}

uint32_t berth_level_count(uint32_t width, uint32_t height) {
    return 32 - (uint32_t)__builtin_clz(width | height | 1);
}

static uint32_t side_at(uint32_t side, uint32_t level) {
    return level < 32 ? MAX(side >> level, 1) : 1;
}

berth_shape berth_shape_from_level(berth_shape shape, uint32_t level) {
    uint32_t levels = MAX(shape.levels, 1);
    level = MIN(level, levels - 1);
    shape.width = side_at(shape.width, level);
    shape.height = side_at(shape.height, level);
    shape.depth = side_at(shape.depth, level);
    shape.layers = MAX(shape.layers, 1);
    shape.levels = levels - level;
    return shape;
}

uint64_t berth_shape_bytes(berth_shape shape) {
    const berth_format_info *format = berth_format_describe(shape.format);
    if (!format || !shape.width || !shape.height)
        return 0;
    uint64_t blocks = 0;
    for (uint32_t level = 0; level < MIN(MAX(shape.levels, 1), 32); level++) {
        uint64_t across = div_up(side_at(shape.width, level), format->block_width);
        uint64_t down = div_up(side_at(shape.height, level), format->block_height);
        blocks = sat_add(blocks, sat_mul(across * down, side_at(shape.depth, level)));
    }
    return sat_mul(sat_mul(blocks, format->block_bytes), MAX(shape.layers, 1));
}
