// For a build without Little CMS, in which no chain asks for a converter.
#include "base/error.h"
#include "image/color/converter.h"

uint64_t converter_scratch_bytes(const image_header *header, uint64_t decoder_bytes) {
    (void)header;
    return decoder_bytes;
}

bool converter_open(const image_input *input, color_converter **converter, const char **flaw,
                    berth_error *error) {
    (void)input, (void)converter, (void)flaw;
    return fail(error, BERTH_ERROR_UNSUPPORTED, "this build of berth does not convert colours");
}

void converter_close(color_converter *converter) {
    (void)converter;
}

const uint8_t *converter_row(color_converter *converter, const uint8_t *row, uint32_t width) {
    (void)converter, (void)width;
    return row;
}

uint64_t converter_effort(const color_converter *converter, uint32_t width) {
    (void)converter, (void)width;
    return 0;
}

size_t converter_write_profile(const color_tag *tag, void *bytes, size_t capacity) {
    (void)tag, (void)bytes, (void)capacity;
    return 0;
}
