// The public functions for images alone, and decoding one in a single call.
#include "base/alloc.h"
#include "base/arith.h"
#include "image/blocks/blocks.h"
#include "image/chain.h"
#include "image/image.h"
#include "source/files.h"

enum {
    BAND_BYTES = 128 << 10, // small enough to stay in the cache until it is received
    OFFSET_ALIGNMENT = CACHE_LINE,
};

static size_t band_capacity(const image_header *header, const berth_image_desc *desc) {
    band_needs needs = image_band_needs(header, desc, 1, OFFSET_ALIGNMENT);
    return MAX(needs.least, (size_t)MIN(needs.whole, BAND_BYTES));
}

static bool settle_desc(const berth_image_desc *given, berth_image_desc *desc, berth_error *error) {
    *desc = given ? *given : (berth_image_desc){0};
    if (desc->format != BERTH_FORMAT_RGBA8 && !blocks_can_encode(desc->format))
        return fail(error, BERTH_ERROR_ARGUMENT, "%d is not a format that berth encodes",
                    (int)desc->format);
    return (unsigned)desc->usage <= BERTH_USAGE_OPAQUE_COLOR ||
           fail(error, BERTH_ERROR_ARGUMENT, "%d is not a usage", (int)desc->usage);
}

bool berth_image_probe(berth_files *files, const char *path, const berth_image_desc *given,
                       berth_image_info *info, berth_error *error) {
    if (!info)
        return fail(error, BERTH_ERROR_ARGUMENT, "berth_image_probe needs an info to fill in");
    berth_image_desc desc;
    entry_file entry;
    if (!settle_desc(given, &desc, error) || !entry_file_open(&entry, files, path, error))
        return false;
    image_header header;
    bool probed = image_probe(entry.source, &header, error);
    if (probed) {
        berth_shape shape = image_shape(&header, &desc);
        *info = (berth_image_info){
            .format = header.format,
            .width = header.width,
            .height = header.height,
            .orientation = header.orientation,
            .shape = shape,
            .premultiplied =
                header.premultiplied || (desc.premultiply && usage_has_opacity(desc.usage)),
            .gpu_bytes = berth_shape_bytes(shape),
            .scratch_bytes = image_scratch_bytes(entry.source, &header, &desc) +
                             band_capacity(&header, &desc) + CACHE_LINE + MEM_OVERHEAD,
            .color_tagged = color_is_tagged(&header.color),
        };
    }
    entry_file_close(&entry);
    return probed;
}

bool berth_image_color_profile(berth_files *files, const char *path, void *bytes, size_t capacity,
                               size_t *size, berth_error *error) {
    if (!size || (capacity && !bytes))
        return fail(
            error, BERTH_ERROR_ARGUMENT,
            "berth_image_color_profile needs a size to fill in, and bytes for its capacity");
    entry_file entry;
    if (!entry_file_open(&entry, files, path, error))
        return false;
    image_header header;
    bool read = image_probe(entry.source, &header, error) &&
                image_color_profile(entry.source, &header, bytes, capacity, size, error);
    entry_file_close(&entry);
    return read;
}

static bool drive(producer *producer, band *band, image_receiver *receive, void *user,
                  berth_error *error) {
    for (step_result result = STEP_PAUSED; result != STEP_DONE;) {
        result = producer->step(producer, band, error);
        if (result == STEP_FAILED)
            return false;
        if (result == STEP_PAUSED)
            continue;
        for (uint32_t i = 0; i < band->region_count; i++)
            if (!receive(user, &band->regions[i]))
                return fail(error, BERTH_ERROR_CANCELLED, "decoding was stopped");
        band->used = band->region_count = 0;
    }
    return true;
}

bool image_decode(source *source, const image_header *header, const berth_image_desc *desc,
                  image_receiver *receive, void *user, berth_error *error) {
    producer *producer = image_open(source, header, desc, error);
    if (!producer)
        return false;
    band band = {.capacity = band_capacity(header, desc),
                 .row_alignment = 1,
                 .offset_alignment = OFFSET_ALIGNMENT};
    void *memory = mem_alloc(source_host(source), band.capacity + CACHE_LINE);
    band.bytes = memory ? align_pointer(memory) : NULL;
    bool decoded = memory ? drive(producer, &band, receive, user, error) : fail_memory(error);
    mem_free(source_host(source), memory);
    const char *flaw = OR_DEFAULT(producer->flaw, header->flaw);
    if (decoded && flaw)
        log_line(source_host(source), BERTH_LOG_WARNING, "%s: %s", source_name(source), flaw);
    producer->destroy(producer);
    if (!decoded)
        error_name(error, source_name(source));
    return decoded;
}

bool berth_image_decode(berth_files *files, const char *path, const berth_image_desc *given,
                        image_receiver *receive, void *user, berth_error *error) {
    if (!receive)
        return fail(error, BERTH_ERROR_ARGUMENT, "berth_image_decode needs a receiving function");
    berth_image_desc desc;
    entry_file entry;
    if (!settle_desc(given, &desc, error) || !entry_file_open(&entry, files, path, error))
        return false;
    image_header header;
    bool decoded = image_probe(entry.source, &header, error) &&
                   image_decode(entry.source, &header, &desc, receive, user, error);
    entry_file_close(&entry);
    return decoded;
}
