// Draws scenes, lit and shadowed, into the bound framebuffer.
#pragma once

#include "camera.h"
#include "surface.h"

typedef struct renderer renderer;

typedef struct shot {
    const berth_draws *scenes;
    size_t scene_count;
    berth_box bounds; // of them all, in the world
    camera camera;
    int width, height;
    bool outdoors, shadows;
    marking marking;
} shot;

// NULL on failure. Its GL objects last as long as the GL context.
renderer *renderer_create(const berth_gl *gl);
void renderer_destroy(renderer *renderer);
void renderer_draw(renderer *renderer, const shot *shot);
