#include "base/arith.h"
#include "base/error.h"
#include "image/codec.h"
#include "image/exif.h"
#include "image/jpeg/markers.h"

#include <string.h>

static bool recognise(const uint8_t *start, size_t size) {
    return size >= 3 && start[0] == 0xff && start[1] == MARKER_SOI && start[2] == 0xff;
}

static bool is_frame(uint8_t marker) {
    return marker >= MARKER_SOF0 && marker <= MARKER_SOF15 && marker != MARKER_DHT &&
           marker != MARKER_JPG && marker != MARKER_DAC;
}

static bool read_frame(file_excerpt *file, uint8_t marker, uint64_t offset, uint32_t size,
                       image_header *header, berth_error *error) {
    jpeg_details *jpeg = &header->jpeg;
    if (jpeg->components || size < 6)
        return fail(error, BERTH_ERROR_CORRUPT, "the JPEG's frame header is invalid");
    const uint8_t *frame = excerpt_at(file, offset, MIN(size, 6 + 3 * 4), error);
    if (!frame)
        return false;
    // The low bits of the marker give the coding process.
    if ((marker & 7) > 2)
        return fail(error, BERTH_ERROR_UNSUPPORTED,
                    "lossless and hierarchical JPEG are not supported");
    if (frame[0] != 8)
        return fail(error, BERTH_ERROR_UNSUPPORTED, "%u-bit JPEG is not supported", frame[0]);
    if (frame[5] != 1 && frame[5] != 3 && frame[5] != 4)
        return fail(error, BERTH_ERROR_UNSUPPORTED, "a JPEG of %u components is not supported",
                    frame[5]);
    if (size != 6 + 3U * frame[5])
        return fail(error, BERTH_ERROR_CORRUPT, "the JPEG's frame header is invalid");
    header->height = load_be16(frame + 1);
    header->width = load_be16(frame + 3);
    jpeg->components = frame[5];
    jpeg->arithmetic = marker > MARKER_JPG;
    jpeg->many_scans = (marker & 7) == 2;
    for (size_t i = 0; i < jpeg->components; i++) {
        jpeg->across[i] = frame[7 + 3 * i] >> 4;
        jpeg->down[i] = frame[7 + 3 * i] & 15;
        if (!jpeg->across[i] || jpeg->across[i] > 4 || !jpeg->down[i] || jpeg->down[i] > 4)
            return fail(error, BERTH_ERROR_CORRUPT, "the JPEG's sampling factors are invalid");
    }
    return true;
}

static bool read_app1(file_excerpt *file, uint64_t offset, uint32_t size, image_header *header,
                      berth_error *error) {
    const uint8_t *name = excerpt_at(file, offset, 4, error);
    if (!name || memcmp(name, "Exif", 4) != 0)
        return name != NULL;
    header->jpeg.exif_offset = offset;
    header->jpeg.exif_size = size;
    return exif_read_orientation(file, offset, size, &header->orientation, error);
}

static bool read_app2(file_excerpt *file, uint64_t offset, uint32_t size, color_tag *tag,
                      berth_error *error) {
    if (size <= PROFILE_SEGMENT_HEAD_BYTES || tag->flaw)
        return true;
    const uint8_t *name = excerpt_at(file, offset, sizeof PROFILE_SEGMENT_NAME, error);
    // The range takes in the marker and the length.
    if (name && memcmp(name, PROFILE_SEGMENT_NAME, sizeof PROFILE_SEGMENT_NAME) == 0)
        color_note_profile(tag, PROFILE_SEGMENTS, offset - 4, size + 4);
    return name != NULL;
}

static bool read_scan(file_excerpt *file, uint64_t offset, image_header *header,
                      berth_error *error) {
    if (!header->jpeg.components)
        return fail(error, BERTH_ERROR_CORRUPT, "the JPEG has no frame header");
    const uint8_t *components = excerpt_at(file, offset, 1, error);
    if (!components)
        return false;
    header->jpeg.many_scans |= *components < header->jpeg.components;
    header->opaque = true;
    header->grey = header->jpeg.components == 1;
    header->color.channels = header->jpeg.components;
    return true;
}

static bool probe(file_excerpt *file, image_header *header, berth_error *error) {
    header->jpeg.end = file->file_bytes;
    for (uint64_t offset = header->jpeg.start + 2;;) {
        const uint8_t *head = excerpt_at(file, offset, 4, error);
        if (!head)
            return false;
        uint8_t marker = head[1];
        if (head[0] != 0xff || marker_stands_alone(marker)) {
            offset++;
            continue;
        }
        if (marker == MARKER_SOI || marker == MARKER_EOI)
            return fail(error, BERTH_ERROR_CORRUPT, "the JPEG has no image data");
        uint32_t size = (uint32_t)sat_sub(load_be16(head + 2), 2);
        offset += 4;
        if (!range_within(offset, size, file->file_bytes))
            return fail(error, BERTH_ERROR_CORRUPT, "truncated");
        if (marker == MARKER_SOS)
            return read_scan(file, offset, header, error);
        if (is_frame(marker) && !read_frame(file, marker, offset, size, header, error))
            return false;
        if (marker == MARKER_APP1 && size > 4 && !read_app1(file, offset, size, header, error))
            return false;
        if (marker == MARKER_APP2 && !read_app2(file, offset, size, &header->color, error))
            return false;
        offset += size;
    }
}

// A thumbnail is turned as its picture is, and has that one's colours.
static bool probe_thumbnail(file_excerpt *file, image_header *header) {
    image_header thumbnail = {.orientation = header->orientation};
    uint64_t end;
    if (!exif_find_thumbnail(file, header->jpeg.exif_offset, header->jpeg.exif_size,
                             &thumbnail.jpeg.start, &end, NULL) ||
        end == thumbnail.jpeg.start)
        return false;
    file->file_bytes = end;
    if (!probe(file, &thumbnail, NULL) || thumbnail.jpeg.components != header->jpeg.components ||
        !header_is_likeness(&thumbnail, header))
        return false;
    header->width = thumbnail.width;
    header->height = thumbnail.height;
    header->jpeg = thumbnail.jpeg;
    return true;
}

// Grey or three components, of which the first is the finest and the others halves or quarters.
static bool has_plain_means(const jpeg_details *jpeg) {
    bool plain = !jpeg->arithmetic && jpeg->components < 4;
    for (size_t i = 1; i < jpeg->components; i++)
        plain = plain && jpeg->across[0] % jpeg->across[i] == 0 &&
                jpeg->down[0] % jpeg->down[i] == 0 && jpeg->across[0] != 3 * jpeg->across[i] &&
                jpeg->down[0] != 3 * jpeg->down[i];
    return plain;
}

extern const picture_decoder jpeg_decoder, jpeg_means_decoder;

static bool probe_preview(file_excerpt *file, image_header *header) {
    static const image_codec means_codec = {"jpeg", .decoder = &jpeg_means_decoder};
    if (probe_thumbnail(file, header))
        return true;
    header->codec = &means_codec;
    header->width = (uint32_t)div_up(header->width, 8);
    header->height = (uint32_t)div_up(header->height, 8);
    return has_plain_means(&header->jpeg);
}

const image_codec jpeg_codec = {
    .name = "jpeg",
    .recognise = recognise,
    .probe = probe,
    .probe_preview = probe_preview,
#ifdef BERTH_HAS_JPEG
    .decoder = &jpeg_decoder,
#endif
};
