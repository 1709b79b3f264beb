#include "image/supplied.h"

#include "base/arith.h"
#include "base/error.h"
#include "image/whole.h"

const berth_decoder *supplied_find(const berth_host *host, const uint8_t *start, size_t size) {
    for (size_t i = 0; i < host->decoder_count; i++) {
        const berth_decoder *decoder = &host->decoders[i];
        if (decoder->recognise(decoder->user, start, size))
            return decoder;
    }
    return NULL;
}

typedef struct offered_file {
    berth_decoder_file file;
    reader *reader;
    berth_error *failure; // of a read
} offered_file;

static bool read_for_host(const berth_decoder_file *file, uint64_t offset, void *bytes,
                          size_t size) {
    const offered_file *offered = (const offered_file *)file;
    return reader_read(offered->reader, offset, bytes, size, offered->failure);
}

// The host need not have said why, nor have ended its text.
static bool fail_as_told(const image_header *header, berth_error *told, berth_error *error) {
    told->message[sizeof told->message - 1] = '\0';
    return fail(error, OR_DEFAULT(told->code, BERTH_ERROR_CORRUPT), "the %s decoder refuses it%s%s",
                header->format, *told->message ? ": " : "", told->message);
}

static bool probe(file_excerpt *file, image_header *header, berth_error *error) {
    const berth_decoder *decoder = header->supplied.decoder;
    header->format = OR_DEFAULT(decoder->name, header->format);
    berth_error failure = {BERTH_OK}, told = {BERTH_OK};
    offered_file offered = {{file->file_bytes, read_for_host}, file->reader, &failure};
    berth_decoder_header said = {0};
    if (!decoder->probe(decoder->user, &offered.file, &said, &told))
        return failure.code ? fail(error, failure.code, "%s", failure.message)
                            : fail_as_told(header, &told, error);
    header->width = said.width;
    header->height = said.height;
    header->orientation = said.orientation && said.orientation <= 8 ? said.orientation : 1;
    header->opaque = said.opaque;
    header->supplied.scratch_bytes = MIN(said.scratch_bytes, UINT64_MAX / 4);
    if (!range_within(said.profile_offset, said.profile_size, file->file_bytes))
        header->color.flaw = damaged_profile;
    else if (said.profile_size)
        color_note_profile(&header->color, PROFILE_PLAIN, said.profile_offset, said.profile_size);
    return true;
}

static coded_size size_of(const image_header *header) {
    return (coded_size){header->width, header->height};
}

static uint64_t scratch_bytes(const image_header *header) {
    return whole_scratch_bytes(size_of(header)) + header->supplied.scratch_bytes;
}

static bool decode(const image_header *header, const uint8_t *file, uint8_t *texels,
                   berth_error *error) {
    const berth_decoder *decoder = header->supplied.decoder;
    berth_error told = {BERTH_OK};
    size_t count = (size_t)header->width * header->height;
    if (!decoder->decode(decoder->user, file, (size_t)header->file_bytes, header->width,
                         header->height, texels, &told))
        return fail_as_told(header, &told, error);
    for (size_t i = 0; header->opaque && i < count; i++)
        texels[4 * i + 3] = 255;
    return true;
}

static row_decoder *open_decoder(const image_input *input, berth_error *error) {
    return whole_open(input, size_of(&input->header), decode, error);
}

static const picture_decoder supplied_decoder = {scratch_bytes, open_decoder,
                                                 .needs_whole_file = true};

const image_codec supplied_codec = {"host's", .probe = probe, &supplied_decoder};
