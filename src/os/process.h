// A program that berth starts and talks to, for work that may crash.
#pragma once

#include "base/cancel.h"

// Bytes in both directions. It is the program's standard input; its other two streams lead nowhere.
typedef struct os_channel {
    intptr_t handle;
} os_channel;

// Both wait for all of the bytes, and are false once the other end has gone.
bool os_channel_send(os_channel channel, const void *bytes, size_t size);
bool os_channel_receive(os_channel channel, void *bytes, size_t size);

typedef struct os_process {
    os_channel channel;
    intptr_t handle;
} os_process;

typedef enum os_ending {
    OS_ENDED,             // by itself, or in a way that cannot be known
    OS_ENDED_UNLOADED,    // a shared library that it needs is missing
    OS_ENDED_OUT_OF_TIME, // see os_limit_self
    OS_ENDED_KILLED,      // from outside, as for want of memory
    OS_ENDED_CRASHED,
} os_ending;

// Looks for `name` beside the running program, then in `folder`, then on the PATH.
bool os_process_start(os_process *process, const char *name, const char *folder,
                      berth_error *error);

// Waits until the channel has bytes or is closed. If the program comes to hold over `most_bytes`
// meanwhile, or the flag is raised, it is killed and this is false. macOS has no limit on memory
// that a program could set itself.
bool os_process_await(os_process *process, uint64_t most_bytes, const cancel_flag *cancel);

// Closes the channel and waits for the end. Nothing is killed: in a host that reaps every child,
// the process's number may be another's by now.
os_ending os_process_finish(os_process *process);
