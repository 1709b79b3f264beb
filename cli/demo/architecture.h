// The shapes of the demo's city, in metres, each round its own origin.
#pragma once

#include "shapes.h"

#include <stdbool.h>

// A building's plot is a square of this side, and a block has four.
#define PLOT_SIDE 30.0F

void build_building(model *model, dice *dice, int storeys, bool glass);

// A block's ground, with the trees and cars round it. A park is full of trees.
void build_block(model *model, dice *dice, bool park);
