// The multisampled image that a frame is drawn into, and where it goes next.
#pragma once

#include "graphics.h"

#include <stdbool.h>

// A zeroed one has no storage yet. Its GL objects last as long as the GL context.
typedef struct frame {
    GLuint targets[2]; // multisampled, then resolved
    GLuint stores[3];  // their colours, then the first one's depth
    int width, height;
} frame;

// Binds it for drawing, at this size.
void frame_begin(frame *frame, int width, int height);

// Copies it to the window's back buffer.
void frame_present(const frame *frame);

// As PNG, or as JPEG for a name that ends so. Reports its own error.
bool frame_save(const frame *frame, const char *path);
