// What the window shows: scenes, or a slideshow.
#pragma once

#include "graphics.h"
#include "panel.h"

#include "core/asset_options.h"

// What the modes share.
typedef struct stage {
    const arguments *arguments;
    const asset_options *options;
    GLFWwindow *window;
    berth_gl *gl;
    berth_context *context;
    canvas *canvas;
    int width, height; // in pixels
    bool still;        // a screenshot is wanted, so nothing moves by itself
} stage;

// The user's doing since the last frame. Keys that are held are asked of the window.
typedef struct input {
    float seconds;
    float drag_x, drag_y; // in window heights, whichever button is down
    float scroll;
    int key; // pressed, or 0
} input;

typedef struct mode {
    // Before the update: tells berth what is wanted. Returns whether the frame is changing.
    bool (*step)(struct mode *self, const input *input);
    void (*draw)(struct mode *self, caption *caption);
    // Reports bad inputs, and frees the mode.
    exit_status (*close)(struct mode *self);
} mode;

// These two return NULL after reporting an error, and set `status`.
mode *explorer_open(const stage *stage, exit_status *status);
mode *slideshow_open(const stage *stage, exit_status *status);

// Whether the operands are pictures and packs of them rather than models.
bool slideshow_suits(const arguments *arguments);
