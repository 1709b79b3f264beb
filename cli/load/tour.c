#include "tour.h"

#include <math.h>

#define TURN 6.2831853F

// A spiral from the middle to the rim, a quarter of the way up. Its looks sweep every part of a
// flat scene several times over.
static void place_at(const berth_box *bounds, float progress, float place[3]) {
    float angle = 2.5F * TURN * progress, reach = .05F + .45F * sqrtf(progress);
    const float shares[3] = {.5F + reach * cosf(angle), .25F, .5F + reach * sinf(angle)};
    float longest = 0;
    for (int axis = 0; axis < 3; axis++)
        longest = fmaxf(longest, bounds->max[axis] - bounds->min[axis]);
    // A scene that is flat along an axis still gets some room along it.
    for (int axis = 0; axis < 3; axis++) {
        float size = bounds->max[axis] - bounds->min[axis];
        place[axis] =
            bounds->min[axis] + size / 2 + (shares[axis] - .5F) * fmaxf(size, longest / 50);
    }
}

berth_view tour_view(const berth_box *bounds, float progress) {
    berth_view view = {0};
    place_at(bounds, progress, view.position);
    // Along the path, and a little inwards and down.
    float heading = 2.5F * TURN * progress + .3F * TURN;
    view.forward[0] = cosf(heading);
    view.forward[1] = -.15F;
    view.forward[2] = sinf(heading);
    return view;
}
