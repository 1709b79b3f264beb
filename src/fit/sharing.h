// Textures that several assets have are one choice, whose loss is the sum of theirs.
#pragma once

#include "fit/fit.h"

// Fills in the record's textures anew, in the order of their first inputs. With `each`, nothing is
// shared. False if memory ran out, here and below.
bool sharing_find(fit_record *record, bool each);

// Marks the textures whose pixels are to be measured: the largest, as far as a bound on the work.
bool sharing_pick_for_measuring(fit_record *record);

// Sets the loss of every rung, by the contrasts as they stand.
void sharing_weigh(fit_record *record);
