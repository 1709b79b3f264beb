// Layers for the tests.
#pragma once

#include "support/model.h"
#include "support/pictures.h"

#define IN_METRES "#usda 1.0\n(metersPerUnit = 1)\n"

// The attributes of a unit triangle, and of a unit square, both facing +Z.
#define TRIANGLE                                                                       \
    " point3f[] points = [(0,0,0), (1,0,0), (0,1,0)]\n int[] faceVertexCounts = [3]\n" \
    " int[] faceVertexIndices = [0, 1, 2]\n"
#define SQUARE                                                                                  \
    " point3f[] points = [(0,0,0), (1,0,0), (1,1,0), (0,1,0)]\n int[] faceVertexCounts = [4]\n" \
    " int[] faceVertexIndices = [0, 1, 2, 3]\n"

#define MOVED(x, y, z)                                \
    " double3 xformOp:translate = (" #x "," #y "," #z \
    ")\n token[] xformOpOrder = ['xformOp:translate']\n"

// Writes `prims` as the root layer, in metres, and opens it.
asset *open_prims(const char *prims);

// A crate of this minor version, 3 to 8, whose default prim /Shape is a strip of 16 unit squares
// along X. It holds:
//   /Shape        an Xform that is moved by (1, 2, 3), by its first time sample, and turned half
//                 round about Z; its variant set `size` has `big`, chosen, which doubles it
//   /Shape/Strip  the Mesh, bound to /Shape/Paint, whose colour is the image "a.png"
//   /Copy         references /Shape
encoded crate_of_strip(uint8_t minor);
