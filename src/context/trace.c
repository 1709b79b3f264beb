#include "base/alloc.h"
#include "base/arith.h"
#include "os/host.h"

#include <berth/trace.h>

#ifdef BERTH_HAS_TRACE

#include <stdio.h>
#include <string.h>
#include <yajl/yajl_gen.h>

struct berth_trace {
    berth_trace_desc desc;
    yajl_gen json;
    uint64_t jobs, latest_ns;
    // yajl does not survive a failed allocation. With a print callback it makes only two small
    // ones, when it starts, and they come from here.
    size_t pool_used;
    _Alignas(16) char pool[4096];
};

static void *pool_take(void *user, size_t size) {
    berth_trace *trace = user;
    if (size > sizeof trace->pool - trace->pool_used)
        return NULL;
    char *block = trace->pool + trace->pool_used;
    trace->pool_used += align_up(size, 16);
    return block;
}

static void *pool_resize(void *user, void *block, size_t size) {
    return block ? NULL : pool_take(user, size);
}

static void pool_return(void *user, void *block) {
    (void)user, (void)block;
}

static void put_text(berth_trace *trace, const char *text) {
    char printable[512];
    snprintf(printable, sizeof printable, "%s", text);
    text_make_printable(printable);
    yajl_gen_string(trace->json, (const unsigned char *)printable, strlen(printable));
}

static void put_text_field(berth_trace *trace, const char *key, const char *text) {
    put_text(trace, key);
    put_text(trace, text);
}

static void put_number_field(berth_trace *trace, const char *key, uint64_t number) {
    put_text(trace, key);
    yajl_gen_integer(trace->json, (long long)MIN(number, INT64_MAX));
}

static void open_event(berth_trace *trace, const char *phase, const char *category,
                       const char *name, uint64_t time_ns) {
    yajl_gen_map_open(trace->json);
    put_text_field(trace, "ph", phase);
    put_text_field(trace, "cat", category);
    put_text_field(trace, "name", name);
    put_number_field(trace, "ts", time_ns / 1000);
    put_number_field(trace, "pid", 1);
}

static void open_arguments(berth_trace *trace) {
    put_text(trace, "args");
    yajl_gen_map_open(trace->json);
}

static void close_event(berth_trace *trace) {
    yajl_gen_map_close(trace->json);
    yajl_gen_map_close(trace->json);
}

// Jobs overlap, so each is an asynchronous pair. Uploads and evictions get a track each.
static void record(void *user, const berth_event *event) {
    berth_trace *trace = user;
    trace->latest_ns = event->end_ns;
    if (event->kind == BERTH_EVENT_JOB) {
        open_event(trace, "b", "job", event->name, event->start_ns);
        put_number_field(trace, "id", ++trace->jobs);
        yajl_gen_map_close(trace->json);
        open_event(trace, "e", "job", event->name, event->end_ns);
        put_number_field(trace, "id", trace->jobs);
    } else {
        const char *category = event->kind == BERTH_EVENT_UPLOAD ? "upload" : "eviction";
        open_event(trace, "i", category, event->name, event->end_ns);
        put_number_field(trace, "tid", event->kind);
    }
    open_arguments(trace);
    put_number_field(trace, "bytes", event->bytes);
    put_number_field(trace, "level", event->level);
    if (*event->reason)
        put_text_field(trace, "reason", event->reason);
    close_event(trace);
}

static void name_track(berth_trace *trace, berth_event_kind kind, const char *name) {
    open_event(trace, "M", "__metadata", "thread_name", 0);
    put_number_field(trace, "tid", kind);
    open_arguments(trace);
    put_text_field(trace, "name", name);
    close_event(trace);
}

berth_trace *berth_trace_create(const berth_trace_desc *desc, berth_error *error) {
    if (!desc || !desc->write) {
        error_set(error, BERTH_ERROR_ARGUMENT, "a trace needs a write function");
        return NULL;
    }
    berth_host host = host_resolve(&desc->host);
    berth_trace *trace = mem_zalloc(&host, sizeof *trace);
    if (trace)
        trace->json =
            yajl_gen_alloc(&(yajl_alloc_funcs){pool_take, pool_resize, pool_return, trace});
    if (!trace || !trace->json) {
        mem_free(&host, trace);
        error_set(error, BERTH_ERROR_MEMORY, "out of memory");
        return NULL;
    }
    trace->desc = (berth_trace_desc){host, desc->write, desc->user};
    yajl_gen_config(trace->json, yajl_gen_print_callback, desc->write, desc->user);
    yajl_gen_map_open(trace->json);
    put_text(trace, "traceEvents");
    yajl_gen_array_open(trace->json);
    name_track(trace, BERTH_EVENT_UPLOAD, "uploads");
    name_track(trace, BERTH_EVENT_EVICT, "evictions");
    return trace;
}

berth_tracer berth_trace_tracer(berth_trace *trace) {
    return (berth_tracer){trace ? record : NULL, trace};
}

void berth_trace_stats(berth_trace *trace, const berth_stats *stats, uint64_t now_ns) {
    if (!trace)
        return;
    open_event(trace, "C", "memory", "bytes", OR_DEFAULT(now_ns, trace->latest_ns));
    open_arguments(trace);
    put_number_field(trace, "wanted", stats->wanted_bytes);
    put_number_field(trace, "resident", stats->resident_bytes);
    put_number_field(trace, "budget", stats->budget_bytes);
    close_event(trace);
}

void berth_trace_destroy(berth_trace *trace) {
    if (!trace)
        return;
    berth_host host = trace->desc.host;
    yajl_gen_array_close(trace->json);
    yajl_gen_map_close(trace->json);
    yajl_gen_free(trace->json);
    mem_free(&host, trace);
}

#else

berth_trace *berth_trace_create(const berth_trace_desc *desc, berth_error *error) {
    (void)desc;
    error_set(error, BERTH_ERROR_UNSUPPORTED, "this build of berth cannot write JSON");
    return NULL;
}

berth_tracer berth_trace_tracer(berth_trace *trace) {
    (void)trace;
    return (berth_tracer){0};
}

void berth_trace_stats(berth_trace *trace, const berth_stats *stats, uint64_t now_ns) {
    (void)trace, (void)stats, (void)now_ns;
}

void berth_trace_destroy(berth_trace *trace) {
    (void)trace;
}

#endif
