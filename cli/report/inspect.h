// Running a function over some of a set's images, and decoding them.
#pragma once

#include "report/report.h"

// Runs on any thread. A failure becomes the image's `problem`, unless it is of an unsupported kind.
typedef bool inspector(set_image *image, berth_stored_image *file, berth_error *error);

// Frees the choice.
void inspect_images(const report *report, const char *label, image_choice choice,
                    inspector *inspect);

// As berth_image_decode.
bool inspect_decode(const set_image *image, berth_stored_image *file, const berth_image_desc *desc,
                    bool (*receive)(void *user, const berth_region *region), void *user,
                    berth_error *error);

// Whether its pixels can be had, and may go on a page.
bool image_can_be_shown(const report *report, const set_image *image);
