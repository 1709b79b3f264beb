// The pictures that a command's operands stand for: image files, and those in folders and packs.
#pragma once

#include "core/command.h"

#include <berth/prewarm.h>

typedef struct picture_list {
    berth_picture *pictures; // in order, with only their paths set
    char **typed;            // beside them: as the user would name each
    size_t count, capacity;
} picture_list;

// In any letter case. `extensions` ends with NULL.
bool has_extension(const char *name, const char *const *extensions);

// Whether the name ends as an image file's, or as a pack's.
bool named_as_picture(const char *name);
bool named_as_pack(const char *name);

// Why a folder's or pack's file is passed over though its name is a picture's, or else NULL.
const char *why_picture_is_passed_over(const char *name);
#define PASSED_OVER_UNREAD "berth does not read this format"
#define PASSED_OVER_UNNAMED "a file of this kind is read only if it is named itself"
void report_passed_over(const char *path, const char *cause);

// Adds a folder's own pictures, by name, and names those that it passes over unless `quiet`. False,
// with errno set, if it cannot be listed.
bool pictures_add_folder(const arguments *arguments, picture_list *list, const char *folder,
                         bool quiet);

// Mounts the packs in `files`, where --root must be mounted already. A folder gives its own
// pictures by name, and a pack all of its in stored order. Reports each operand that is damaged or
// has none, and goes on.
exit_status pictures_gather(const arguments *arguments, berth_files *files, picture_list *list);
void pictures_free(picture_list *list);
