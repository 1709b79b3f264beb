#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum draco_kind {
    DRACO_EDGEBREAKER,
    DRACO_SEQUENTIAL,
    DRACO_BOOLEAN_COLORS, // sequential too
    DRACO_WITH_UVS,       // edgebreaker, with a third attribute that has a predictor of its own
    DRACO_MANY_ATTRIBUTES,
} draco_kind;

// A square of `side` by `side` vertices at whole X and Y, compressed, from malloc. Attribute 0 is
// the position, and 1 is three bytes: X, Y and 7.
void *draco_grid(uint32_t side, draco_kind kind, size_t *size);

#ifdef __cplusplus
}
#endif
