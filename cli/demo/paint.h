// The demo's images. Each function writes a JPEG to `file`, a row at a time.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

// A facade's texture spans this many windows each way, and has bare wall at (0, 0).
#define FACADE_CELLS 8
// The ground's texture spans a block and half of the street on each side, in metres.
#define BLOCK_PITCH 80.0F
#define STREET_WIDTH 14.0F
#define TEXTURE_SIDE 1024

typedef enum surface_map {
    MAP_COLOR,
    MAP_METAL_ROUGHNESS,
    MAP_GLOW,
    MAP_COUNT,
} surface_map;

// Every third style is a curtain wall, and the others are masonry.
static inline bool style_is_glass(uint32_t style) {
    return style % 3 == 0;
}

void paint_facade(FILE *file, uint32_t style, surface_map map);
void paint_ground(FILE *file, surface_map map);

// Mountains at 3840x2160.
void paint_landscape(FILE *file, uint32_t number);
