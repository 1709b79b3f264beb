#include "image/stored/cooked.h"

#include "base/error.h"
#include "image/stored/stored.h"
#include "source/sealed.h"

#include <string.h>

static const char signature[] = "\x89"
                                "LEVELS\n";

enum {
    SIGNATURE_BYTES = sizeof signature - 1,
};

// The 32-bit fields that follow the signature.
enum {
    FIELD_FORMAT,
    FIELD_WIDTH,
    FIELD_HEIGHT,
    FIELD_DEPTH,
    FIELD_LAYERS,
    FIELD_LEVELS,
    FIELD_FLAGS,
    FIELD_BLOCK_ERROR,
    FIELD_COUNT
};

enum {
    FLAG_CUBE = 1,
    FLAG_SRGB = 2,
    FLAG_LINEAR = 4,
    FLAG_PREMULTIPLIED = 8,
    FLAG_OPAQUE = 16,
    FLAG_GREY = 32,
};

cooked_picture cooked_picture_of(const image_header *header, const berth_image_desc *desc) {
    berth_shape shape = image_shape(header, desc);
    return (cooked_picture){.shape = shape,
                            .linear = usage_is_color(desc->usage) && !shape.srgb,
                            .premultiplied = header->premultiplied ||
                                             (desc->premultiply && usage_has_opacity(desc->usage)),
                            .opaque = header->opaque,
                            .grey = header->grey && !image_converts(header, desc)};
}

void cooked_describe(const cooked_picture *picture, uint8_t bytes[COOKED_DESCRIPTION_BYTES]) {
    const berth_shape *shape = &picture->shape;
    uint32_t fields[FIELD_COUNT] = {berth_format_describe(shape->format)->vk_format,
                                    shape->width,
                                    shape->height,
                                    shape->depth,
                                    shape->layers,
                                    shape->levels};
    fields[FIELD_FLAGS] = (shape->cube ? FLAG_CUBE : 0U) | (shape->srgb ? FLAG_SRGB : 0U) |
                          (picture->linear ? FLAG_LINEAR : 0U) |
                          (picture->premultiplied ? FLAG_PREMULTIPLIED : 0U) |
                          (picture->opaque ? FLAG_OPAQUE : 0U) | (picture->grey ? FLAG_GREY : 0U);
    memcpy(&fields[FIELD_BLOCK_ERROR], &picture->block_error, sizeof(float));
    memset(bytes, 0, COOKED_DESCRIPTION_BYTES);
    memcpy(bytes, signature, SIGNATURE_BYTES);
    for (size_t i = 0; i < FIELD_COUNT; i++)
        store_le32(bytes + SIGNATURE_BYTES + 4 * i, fields[i]);
}

uint64_t cooked_level_bytes(berth_shape shape, uint32_t level) {
    shape = berth_shape_from_level(shape, level);
    shape.levels = 1;
    return berth_shape_bytes(shape);
}

uint64_t cooked_level_offset(berth_shape shape, uint32_t level) {
    uint64_t offset = COOKED_DESCRIPTION_BYTES;
    for (uint32_t smaller = level + 1; smaller < shape.levels; smaller++)
        offset = sat_add(offset, align_up(cooked_level_bytes(shape, smaller), SEALED_ALIGNMENT));
    return offset;
}

uint64_t cooked_floor_bytes(berth_shape shape) {
    uint64_t bytes = PROBE_EXCERPT_BYTES;
    for (uint32_t level = 0; level < shape.levels; level++)
        if (MAX(shape.width, shape.height) >> level <= COOKED_TAIL_SIDE)
            bytes =
                MAX(bytes, cooked_level_offset(shape, level) + cooked_level_bytes(shape, level));
    return MIN(align_up(bytes, SEALED_ALIGNMENT), cooked_payload_bytes(shape));
}

static bool recognise(const uint8_t *start, size_t size) {
    return sealed_recognise(start, size) == SEALED_PICTURE ||
           (size >= SIGNATURE_BYTES && memcmp(start, signature, SIGNATURE_BYTES) == 0);
}

static bool find_format(uint32_t vk_format, berth_shape *shape, berth_error *error) {
    for (shape->format = 0; shape->format < BERTH_FORMAT_COUNT; shape->format++)
        if (berth_format_describe(shape->format)->vk_format == vk_format)
            return true;
    return fail(error, BERTH_ERROR_UNSUPPORTED, "VkFormat %u is not supported", vk_format);
}

static bool probe(file_excerpt *file, image_header *header, berth_error *error) {
    const uint8_t *bytes = excerpt_at(file, 0, COOKED_DESCRIPTION_BYTES, error);
    if (!bytes)
        return false;
    uint32_t fields[FIELD_COUNT];
    for (size_t i = 0; i < FIELD_COUNT; i++)
        fields[i] = load_le32(bytes + SIGNATURE_BYTES + 4 * i);
    uint32_t flags = fields[FIELD_FLAGS];
    header->width = fields[FIELD_WIDTH];
    header->height = fields[FIELD_HEIGHT];
    header->stored = (berth_shape){.depth = fields[FIELD_DEPTH],
                                   .layers = fields[FIELD_LAYERS],
                                   .levels = fields[FIELD_LEVELS],
                                   .cube = flags & FLAG_CUBE,
                                   .srgb = flags & FLAG_SRGB};
    header->premultiplied = flags & FLAG_PREMULTIPLIED;
    header->opaque = flags & FLAG_OPAQUE;
    header->grey = flags & FLAG_GREY;
    header->texture.states_transfer = flags & FLAG_LINEAR;
    memcpy(&header->texture.block_error, &fields[FIELD_BLOCK_ERROR], sizeof(float));
    const berth_shape *shape = &header->stored;
    if (!shape->depth || !shape->layers || !shape->levels || (shape->cube && shape->layers % 6) ||
        !(header->texture.block_error >= 0))
        return fail(error, BERTH_ERROR_CORRUPT, "its description is invalid");
    return find_format(fields[FIELD_FORMAT], &header->stored, error);
}

static bool locate(const image_header *header, file_excerpt *file, uint32_t level, uint32_t layer,
                   level_range *range, berth_error *error) {
    (void)layer;
    *range = (level_range){cooked_level_offset(header->stored, level),
                           cooked_level_bytes(header->stored, level), header->stored.layers};
    return range_within(range->offset, range->size, file->file_bytes) ||
           fail(error, BERTH_ERROR_CORRUPT, "truncated: level %u is missing", level);
}

const image_codec cooked_codec = {"cooked", recognise, probe, &stored_decoder, locate};

bool cooked_probe_sealed(source *file, image_header *header, berth_error *error) {
    source *payload = sealed_open(file, SEALED_PICTURE, NULL, error);
    bool probed = payload && image_probe(payload, header, error);
    source_release(payload);
    if (probed && header->codec != &cooked_codec)
        return fail(error, BERTH_ERROR_CORRUPT, "it holds no cooked levels");
    header->sealed = true;
    return probed;
}
