// Flat drawing over the frame: rectangles, text and pictures, in points from the top left.
#pragma once

#include <berth/gl.h>

#define CANVAS_LINE_HEIGHT 19.0F

typedef struct canvas canvas;

typedef struct rect {
    float x, y, width, height;
} rect;

typedef struct color {
    float r, g, b, a;
} color;

// `scale` is pixels per point. NULL on failure. Its GL objects last as long as the GL context.
canvas *canvas_create(float scale);
void canvas_destroy(canvas *canvas);

// Takes the frame's size in pixels, and returns it in points.
rect canvas_begin(canvas *canvas, int width, int height);
void canvas_end(canvas *canvas);

void canvas_fill(canvas *canvas, rect area, color color);

// Writes one line with its top left at (x, y), and returns where it ends. Bytes outside ASCII show
// as `?`.
float canvas_text(canvas *canvas, float x, float y, color color, const char *format, ...)
    __attribute__((format(printf, 5, 6)));

// Fits a 2D texture into `area`, and adds it to what is there at `weight`.
void canvas_picture(canvas *canvas, rect area, const berth_gl_resource *texture, float weight);
