#pragma once

// Starts bringing an object of up to 64 bytes into the cache. It is a macro, since gcc takes a
// function that does nothing else to have no effect, and drops the calls.
#define PREFETCH(object) \
    (__builtin_prefetch(&(object)), __builtin_prefetch((const char *)(&(object) + 1) - 1))
