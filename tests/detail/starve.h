#pragma once

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

// Has every allocation of meshoptimizer's fail as `new` would, or no longer.
void starve_meshopt(bool starved);

#ifdef __cplusplus
}
#endif
