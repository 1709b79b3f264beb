// A flight through a whole scene, which depends only on its bounds.
#pragma once

#include <berth/scene.h>

// `progress` runs from 0 to 1.
berth_view tour_view(const berth_box *bounds, float progress);
