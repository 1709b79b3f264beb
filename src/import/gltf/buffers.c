// Finding a glTF's buffers and reading from them.
#include "base/arith.h"
#include "import/gltf/data.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *gltf_uri_path(gltf *document, const json_uri *uri) {
    char *path = arena_text(&document->passing, uri->text, strlen(uri->text));
    char *out = path;
    // As the specification advises, blanks at either end and line breaks within are dropped.
    const char *start = uri->text, *end = start + strlen(start);
    while (start < end && (unsigned char)*start <= ' ')
        start++;
    while (end > start && (unsigned char)end[-1] <= ' ')
        end--;
    for (const char *in = start; path && in < end; in++) {
        if (strchr("\t\n\r", *in))
            continue;
        char escaped = 0;
        if (*in == '%' && strspn(in + 1, "0123456789abcdefABCDEF") >= 2)
            escaped = (char)strtol((const char[]){in[1], in[2], 0}, NULL, 16);
        *out++ = OR_DEFAULT(escaped, *in);
        in += escaped ? 2 : 0;
    }
    if (path)
        *out = 0;
    return path;
}

static source *open_file(gltf *document, const json_uri *uri, berth_error *error) {
    asset *asset = document->asset;
    const char *path = gltf_uri_path(document, uri);
    if (!path) {
        (void)fail_memory(error);
        return NULL;
    }
    source *file = asset_find_file(asset, asset->source, path, error);
    if (file || error->code != BERTH_ERROR_NOT_FOUND || !strcmp(path, uri->text))
        return file;
    // Some writers do not escape, so the file's own name may have a percent sign.
    berth_error cause;
    file = asset_find_file(asset, asset->source, uri->text, &cause);
    if (!file && cause.code == BERTH_ERROR_MEMORY)
        *error = cause;
    return file;
}

static source *open_base64(gltf *document, const json_uri *uri, const char *name,
                           berth_error *error) {
    source *text = NULL;
    if (uri->base64) {
        char *copy = mem_alloc(document->host, uri->size);
        if (copy)
            text = source_adopt(document->host, memcpy(copy, uri->base64, (size_t)uri->size),
                                (size_t)uri->size, name, error);
        else
            (void)fail_memory(error);
    } else {
        text = source_slice(document->asset->source, uri->offset, uri->size, name, error);
    }
    source *bytes = text ? source_base64(text, name, error) : NULL;
    source_release(text);
    return bytes;
}

source *gltf_open_uri(gltf *document, const json_uri *uri, const char *name, berth_error *error) {
    if (uri->text && !json_is_data_uri(uri->text))
        return open_file(document, uri, error);
    source *bytes = NULL;
    if (uri->text)
        error_set(error, BERTH_ERROR_UNSUPPORTED, "a data URI that is not base64");
    else
        bytes = open_base64(document, uri, name, error);
    if (!bytes)
        error_name(error, name);
    return bytes;
}

// A wrong byteLength does no harm if the data holds every view.
static bool settle_length(gltf *document, uint32_t index, uint64_t size) {
    gltf_buffer *buffer = &document->buffers.items[index];
    uint64_t stated = buffer->length;
    if (stated <= size && (buffer->viewed <= stated || buffer->viewed > size))
        return true;
    buffer->length = size;
    return asset_warn(document->asset, BERTH_ACCURACY_EXACT,
                      "buffer%u has %" PRIu64 " bytes, not %" PRIu64, index, size, stated);
}

static void add_span(gltf *document, const gltf_span *span) {
    if (span->buffer >= document->buffers.count)
        return;
    uint64_t *viewed = &document->buffers.items[span->buffer].viewed;
    *viewed = MAX(*viewed, sat_add(span->offset, span->length));
}

static bool find_buffer(gltf *document, uint32_t index, berth_error *error) {
    gltf_buffer *buffer = &document->buffers.items[index];
    char name[32];
    snprintf(name, sizeof name, "buffer%u", index);
    berth_error cause;
    if (buffer->uri.present)
        buffer->source = gltf_open_uri(document, &buffer->uri, name, &cause);
    else
        error_set(&cause, BERTH_ERROR_CORRUPT, "%s has no data", name);

    if (buffer->source && source_size(buffer->source) < MIN(buffer->length, buffer->viewed)) {
        error_set(&cause, BERTH_ERROR_CORRUPT, "truncated: %" PRIu64 " bytes of %" PRIu64,
                  source_size(buffer->source), buffer->length);
        error_name(&cause, source_name(buffer->source));
        source_release(buffer->source);
        buffer->source = NULL;
    }
    if (buffer->source)
        return settle_length(document, index, source_size(buffer->source));
    berth_error *problem = arena_alloc(&document->arena, sizeof *problem);
    if (!problem || cause.code == BERTH_ERROR_MEMORY)
        return fail_memory(error);
    *problem = cause;
    buffer->problem = problem;
    // One that needs no data is reported only if something does read from it.
    return buffer->fallback || !buffer->uri.present ||
           asset_warn(document->asset, BERTH_ACCURACY_INCOMPLETE, "%s", cause.message);
}

bool gltf_find_buffers(gltf *document, uint64_t bin_offset, uint64_t bin_size, berth_error *error) {
    for (size_t i = 0; i < document->views.count; i++) {
        const gltf_view *view = &document->views.items[i];
        add_span(document, &view->span);
        if (view->meshopt)
            add_span(document, &view->meshopt->span);
    }
    for (uint32_t i = 0; i < document->buffers.count; i++) {
        gltf_buffer *buffer = &document->buffers.items[i];
        if (i == 0 && bin_offset && !buffer->uri.present) {
            if (MIN(buffer->length, buffer->viewed) > bin_size)
                return fail(error, BERTH_ERROR_CORRUPT,
                            "truncated: the BIN chunk has %" PRIu64 " bytes of %" PRIu64, bin_size,
                            buffer->length);
            buffer->source = source_retain(document->asset->source);
            buffer->start = bin_offset;
            if (!settle_length(document, i, bin_size))
                return false;
        } else if (!find_buffer(document, i, error)) {
            return false;
        }
    }
    return true;
}

// Writers put each kind of key in a view of its own, so several places are read by turns.
enum {
    STRETCHES = 4,
    STRETCH_BYTES = 16 << 10
};

typedef struct stretch {
    uint64_t start, end;
    uint8_t *bytes;
} stretch;

typedef struct gltf_lookahead {
    stretch stretches[STRETCHES]; // the latest used first
    uint8_t bytes[STRETCHES][STRETCH_BYTES];
} gltf_lookahead;

static bool read_ahead(gltf_input *input, uint64_t start, void *out, size_t size,
                       berth_error *error) {
    if (!input->ahead) {
        input->ahead = mem_alloc(input->document->host, sizeof *input->ahead);
        if (!input->ahead)
            return fail_memory(error);
        for (size_t i = 0; i < STRETCHES; i++)
            input->ahead->stretches[i] = (stretch){.bytes = input->ahead->bytes[i]};
    }
    stretch *all = input->ahead->stretches, *at = all;
    while (at < all + STRETCHES - 1 && (start < at->start || start + size > at->end))
        at++;
    if (start < at->start || start + size > at->end) {
        uint64_t end = MAX(MIN(start + STRETCH_BYTES, source_size(input->source)), start + size);
        at->start = at->end = start;
        if (!reader_read(input->reader, start, at->bytes, (size_t)(end - start), error))
            return false;
        at->end = end;
    }
    stretch used = *at;
    for (; at > all; at--)
        *at = at[-1];
    *all = used;
    memcpy(out, used.bytes + (start - used.start), size);
    return true;
}

void gltf_close_input(gltf_input *input) {
    mem_free(input->document->host, input->ahead);
    input->ahead = NULL;
    reader_close(input->reader);
    input->reader = NULL;
}

bool gltf_read_span(gltf_input *input, const gltf_span *span, uint64_t offset, void *out,
                    size_t size, berth_error *error) {
    const gltf_buffer *buffer = &input->document->buffers.items[span->buffer];
    if (buffer->problem)
        return fail(error, buffer->problem->code, "%s", buffer->problem->message);
    if (!input->reader || input->source != buffer->source) {
        gltf_close_input(input);
        input->source = buffer->source;
        input->reader =
            reader_open_cancellable(buffer->source, input->document->asset->options.cancel, error);
    }
    uint64_t start = buffer->start + span->offset + offset;
    if (input->reader && (input->reads_ahead && size <= STRETCH_BYTES / 2
                              ? read_ahead(input, start, out, size, error)
                              : reader_read(input->reader, start, out, size, error)))
        return true;
    error_name(error, source_name(buffer->source));
    return false;
}

uint64_t gltf_span_scratch_bytes(const gltf *document, const gltf_span *span) {
    const source *source = document->buffers.items[span->buffer].source;
    return source ? source_reader_bytes(source) : 0;
}
