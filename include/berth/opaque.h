// The host's own resources, such as render targets, under the same budget. berth knows only their
// size: it gives out a create command when one is admitted, and a destroy when it must leave.
// Frame thread only.
#ifndef BERTH_OPAQUE_H
#define BERTH_OPAQUE_H

#include "context.h"

typedef struct berth_opaque {
    uint64_t id;
} berth_opaque;

typedef enum berth_need {
    BERTH_NEED_NONE,   // kept only while nothing wants the room
    BERTH_NEED_SOON,   // loaded if there is room, and the first to give way
    BERTH_NEED_NOW,    // takes the room of what is needed less
    BERTH_NEED_PINNED, // never evicted, and loaded even over the budget
} berth_need;

// `user` comes back in its commands. The handle is zero only if memory ran out.
BERTH_API berth_opaque berth_opaque_add(berth_context *context, const char *name, uint64_t bytes,
                                        void *user);

// Among equal needs, a higher priority (0 to 255) goes first.
BERTH_API void berth_opaque_want(berth_context *context, berth_opaque opaque, berth_need need,
                                 uint8_t priority);

// Its slot, or 0 while it is not resident.
BERTH_API uint32_t berth_opaque_slot(berth_context *context, berth_opaque opaque);

// A destroy command follows if it was resident.
BERTH_API void berth_opaque_remove(berth_context *context, berth_opaque opaque);

#endif
