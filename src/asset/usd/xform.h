// Transform stacks, in double precision: offsets that cancel are common in large scenes.
#pragma once

#include "asset/usd/stage.h"

// Affine: three rows of four, applied to column vectors.
typedef struct usd_matrix {
    double m[3][4];
} usd_matrix;

#define USD_IDENTITY ((usd_matrix){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}})

// The matrix that applies `inner` first.
usd_matrix usd_multiply(const usd_matrix *outer, const usd_matrix *inner);

usd_matrix usd_scaling(const double scale[3]);
usd_matrix usd_rotation(const double quaternion[4], bool real_first);

// From the stage's axes and units to metres with Y up.
usd_matrix usd_stage_matrix(const usd_layer *root);

// A prim's own transform. `*resets` tells if it ignores its ancestors'.
usd_matrix usd_local_matrix(usd_stage *stage, const usd_prim *prim, bool *resets);

#define USD_RADIANS_PER_DEGREE 0.017453292519943295
