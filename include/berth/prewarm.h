// Pictures for slideshows, visual novels and kiosks: say which are on screen and which come next.
// Frame thread only. None of these calls touches a file.
#ifndef BERTH_PREWARM_H
#define BERTH_PREWARM_H

#include "context.h"
#include "image.h"

// Names a picture. Equal requests are the same picture; berth copies what it needs.
typedef struct berth_picture {
    const char *path;
    // The box that it is fitted into on screen. It then starts at the smallest level that is still
    // no smaller than it is drawn. By default it comes at full size.
    uint32_t display_width, display_height;
    berth_usage usage;
    bool premultiply;
    bool compress;    // into blocks, if the target names a family for them; the context has no say
    bool file_colors; // the file's own values, not converted to sRGB
    bool in_gamma;    // `premultiply` scales the sRGB codes, for a host that blends those
    bool keep_depth, keep_grey; // as in berth_image_desc; such a picture is never compressed
    // While it is shown or hinted, and not there, a cheap likeness is made for `status.preview`.
    // This does not make it another picture.
    bool preview;
    berth_crop crop; // the part to load, which is then what is fitted into the box
} berth_picture;

typedef enum berth_picture_state {
    BERTH_PICTURE_UNKNOWN, // not shown, hinted or in a group
    BERTH_PICTURE_READY,
    BERTH_PICTURE_LOADING,      // being read, decoded or uploaded, or next in line
    BERTH_PICTURE_NO_ALLOWANCE, // hinted, but there is no fresh sample or nothing to spare
    BERTH_PICTURE_DEFERRED,     // hinted, but too large for what is left of the allowances
    BERTH_PICTURE_EVICTED,      // hinted, but shed; it returns when the window or allowance changes
    BERTH_PICTURE_NO_ROOM,      // the GPU budget is taken by things that matter more
    BERTH_PICTURE_FAILED,       // see `error`; not tried again while named, unless mounts change
} berth_picture_state;

typedef struct berth_picture_status {
    berth_picture_state state;
    uint32_t slot;     // when ready; draw it only while it is shown. It can change at every update
    berth_shape shape; // once the header is read; upright
    bool reduced;      // smaller than asked for, to stay within the preparation limit
    uint64_t peak_bytes;             // the estimate by which it is admitted
    const berth_error *error;        // valid until the next update
    const char *no_allowance_reason; // in that state: as berth_memory_reason, at the last update
    // Until it is ready, what to draw in its place while it is shown; 0 if there is nothing. It is
    // the texture of another display size, or the likeness that was asked for.
    uint32_t preview;
    berth_shape preview_shape;
} berth_picture_status;

// Replaces the window of upcoming pictures, soonest first. They are prepared within the allowances,
// which are zero until memory samples arrive. False only if memory ran out; the old window stays.
BERTH_API bool berth_hint_pictures(berth_context *context, const berth_picture *pictures,
                                   size_t count);

// Replaces the set on screen. These go first, ignore the allowances, and are pinned.
BERTH_API bool berth_show_pictures(berth_context *context, const berth_picture *pictures,
                                   size_t count);

BERTH_API berth_picture_status berth_picture_query(berth_context *context,
                                                   const berth_picture *picture);

// Says that the file at `path` was replaced. Every picture of it is dropped at once, and those that
// are named load again. A picture that is named anew has its file checked without this.
BERTH_API void berth_reload_pictures(berth_context *context, const char *path);

// A set of pictures that a loading screen waits for. They ignore the allowances but not the budget,
// and are held until the group is closed.
typedef struct berth_group {
    uint64_t id;
} berth_group;

typedef enum berth_group_state {
    BERTH_GROUP_CLOSED,
    BERTH_GROUP_LOADING,
    BERTH_GROUP_READY,
    BERTH_GROUP_CANNOT_FIT, // all that fits is loaded
    BERTH_GROUP_FAILED,     // all that can be read is loaded
} berth_group_state;

typedef struct berth_group_status {
    berth_group_state state;
    size_t count, ready, failed;
} berth_group_status;

// The handle is zero only if memory ran out.
BERTH_API berth_group berth_group_open(berth_context *context, const berth_picture *pictures,
                                       size_t count);
BERTH_API berth_group_status berth_group_query(berth_context *context, berth_group group);
BERTH_API void berth_group_close(berth_context *context, berth_group group);

#endif
