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

// Loading a program's libraries can take longer than its work. So from the second start on, where
// the OS has fork, one copy of it stays as a *launcher*, and each process is a fresh fork of that.
// A launcher is sent no input, and has one process at a time. Zero this; it is safe from any
// thread.
typedef struct os_launchers {
    atomic_bool wanted;
    _Atomic uint64_t idle[64];
} os_launchers;

// Ends them, and waits for that. No process of theirs may be running.
void os_launchers_end(os_launchers *launchers);

// A program that is started with this as its one argument calls os_become_launcher.
#define OS_LAUNCHER_ARGUMENT "--launcher"

typedef struct os_process {
    os_channel channel;
    intptr_t handle;
    os_launchers *launchers;
    uint64_t launcher; // or 0
} os_process;

typedef enum os_ending {
    OS_ENDED,             // by itself, or in a way that cannot be known
    OS_ENDED_UNLOADED,    // a shared library that it needs is missing
    OS_ENDED_OUT_OF_TIME, // see os_limit_self
    OS_ENDED_KILLED,      // from outside, as for want of memory
    OS_ENDED_CRASHED,
} os_ending;

// Looks for `name` beside the running program, then in `folder`, then on the PATH.
bool os_process_start(os_process *process, os_launchers *launchers, const char *name,
                      const char *folder, berth_error *error);

// Waits until the channel has bytes or is closed. If the program comes to hold over `most_bytes`
// meanwhile, or the flag is raised, it is killed and this is false. macOS has no limit on memory
// that a program could set itself.
bool os_process_await(os_process *process, uint64_t most_bytes, const cancel_flag *cancel);

// Closes the channel and waits for the end. Nothing is killed: in a host that reaps every child,
// the process's number may be another's by now.
os_ending os_process_finish(os_process *process);
