// Writes a context's events as Trace Event JSON, which Perfetto and chrome://tracing open.
#ifndef BERTH_TRACE_H
#define BERTH_TRACE_H

#include "context.h"

typedef struct berth_trace berth_trace;

typedef struct berth_trace_desc {
    berth_host host;
    // Receives the document piece by piece, on the frame thread.
    void (*write)(void *user, const char *text, size_t size);
    void *user;
} berth_trace_desc;

// BERTH_ERROR_UNSUPPORTED in a build without JSON, which comes with glTF.
BERTH_API berth_trace *berth_trace_create(const berth_trace_desc *desc, berth_error *error);

// For berth_desc.tracer. This and the next two do nothing with a NULL trace.
BERTH_API berth_tracer berth_trace_tracer(berth_trace *trace);

// Records wanted and resident bytes and the budget as counters. `now_ns` is on the context's clock;
// 0 is the time of the latest event.
BERTH_API void berth_trace_stats(berth_trace *trace, const berth_stats *stats, uint64_t now_ns);

// Closes the document and frees the trace. Call it after the context's last update.
BERTH_API void berth_trace_destroy(berth_trace *trace);

#endif
