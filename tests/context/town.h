// A glTF of equal blocks on a square grid, for streaming. Every mesh has accessors of its own over
// the same few bytes, so a tiny file stands for any amount of GPU memory.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    TOWN_VERTEX_BYTES = 20,
    TOWN_SPACING = 4
};

typedef struct town {
    uint32_t side;             // blocks along X and along Z, from the origin, TOWN_SPACING apart
    uint32_t meshes;           // distinct ones, used in turn; one for each block
    uint32_t vertices;         // of each; 51
    uint32_t textures;         // mesh m uses image m % textures
    const char *const *images; // their URIs; "t0.png" and so on
    float uv_span;             // 1
    float unit;                // the side of a block; 1
    bool shared_uvs;           // all meshes have one accessor for them
} town;

// The GLB, from malloc.
uint8_t *town_write(town town, size_t *size);
