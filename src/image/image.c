#include "image/image.h"

#include "base/alloc.h"
#include "image/basis/basis.h"
#include "image/blocks/blocks.h"
#include "image/color/converter.h"
#include "image/delivery.h"
#include "image/picture.h"
#include "image/stored/cooked.h"
#include "image/stored/stored.h"
#include "image/supplied.h"
#include "source/sealed.h"

#include <math.h>
#include <string.h>

enum {
    // A smaller picture comes within a frame or two anyway.
    LEAST_PREVIEWED_PIXELS = 1 << 20,
    LEAST_THUMBNAIL_RATIO = 3, // of the sides
};

// TGA has no signature, so it comes last.
static const image_codec *const codecs[] = {&png_codec,  &jpeg_codec, &webp_codec,   &ktx2_codec,
                                            &dds_codec,  &bmp_codec,  &hdr_codec,    &gif_codec,
                                            &avif_codec, &heic_codec, &cooked_codec, &tga_codec};

static const image_codec *find_codec(const uint8_t *start, size_t size) {
    for (size_t i = 0; i < COUNT_OF(codecs); i++)
        if (codecs[i]->recognise(start, size))
            return codecs[i];
    return NULL;
}

bool image_recognise(const uint8_t *start, size_t size) {
    return find_codec(start, size) != NULL;
}

static bool check_size(const image_header *header, const berth_limits *limits, berth_error *error) {
    const berth_shape *shape = &header->stored;
    if (!shape->width || !shape->height)
        return fail(error, BERTH_ERROR_CORRUPT, "the image has no width or no height");
    // Past this, the bytes of a row would no longer fit a region's pitch.
    uint32_t side = MIN(limits->image_side, 1U << 24);
    if (MAX(MAX(shape->width, shape->height), shape->depth) > side)
        return fail(error, BERTH_ERROR_LIMIT, "%ux%u is past the limit of %u pixels a side",
                    shape->width, shape->height, side);
    if (shape->layers > side)
        return fail(error, BERTH_ERROR_LIMIT, "the image is past the limit of %u layers", side);
    uint64_t slices = (uint64_t)shape->depth * shape->layers;
    if (sat_mul((uint64_t)shape->width * shape->height, slices) > limits->image_pixels)
        return fail(error, BERTH_ERROR_LIMIT, "the image is past the limit of %llu pixels",
                    (unsigned long long)limits->image_pixels);
    if (shape->levels > berth_level_count(MAX(shape->width, shape->depth), shape->height))
        return fail(error, BERTH_ERROR_CORRUPT, "%u levels are more than its size allows",
                    shape->levels);
    return true;
}

static bool read_header(file_excerpt *file, const berth_host *host, bool file_colors,
                        image_header *header, berth_error *error) {
    if (!file->file_bytes)
        return fail(error, BERTH_ERROR_CORRUPT, "the file is empty");
    size_t size = (size_t)MIN(file->file_bytes, IMAGE_SIGNATURE_BYTES);
    const uint8_t *start = excerpt_at(file, 0, size, error);
    if (!start)
        return false;
    const berth_decoder *supplied = supplied_find(host, start, size);
    const image_codec *codec = supplied ? &supplied_codec : find_codec(start, size);
    if (!codec)
        return fail(error, BERTH_ERROR_UNSUPPORTED, "not an image of a known format");
    *header = (image_header){
        .format = codec->name,
        .orientation = 1,
        .sealed = sealed_recognise(start, size),
        .codec = codec,
        .file_bytes = file->file_bytes,
        .stored = {.format = BERTH_FORMAT_RGBA8, .depth = 1, .layers = 1, .levels = 1},
    };
    if (header->sealed)
        return true;
    if (supplied)
        header->supplied.decoder = supplied;
    if (!codec->probe(file, header, error) ||
        (!file_colors && !color_measure_profile(host, file->reader, &header->color, error)))
        return false;
    header->stored.width = header->width;
    header->stored.height = header->height;
    return check_size(header, &host->limits, error) &&
           (!header->codec->locate || stored_check(header, file, error));
}

bool image_probe(source *source, image_header *header, berth_error *error) {
    return image_probe_as(source, (probe_options){0}, header, error);
}

bool image_probe_as(source *source, probe_options options, image_header *header,
                    berth_error *error) {
    uint8_t bytes[PROBE_EXCERPT_BYTES];
    file_excerpt file = {reader_open_cancellable(source, options.cancel, error),
                         source_size(source), bytes, sizeof bytes};
    bool read =
        file.reader && read_header(&file, source_host(source), options.file_colors, header, error);
    reader_close(file.reader);
    read = read && (!header->sealed || cooked_probe_sealed(source, header, error));
    if (!read)
        error_name(error, source_name(source));
    return read;
}

bool header_is_likeness(const image_header *thumbnail, const image_header *picture) {
    bool crossed = orientation_transposes(thumbnail->orientation) !=
                   orientation_transposes(picture->orientation);
    uint64_t width = crossed ? thumbnail->height : thumbnail->width;
    uint64_t height = crossed ? thumbnail->width : thumbnail->height;
    uint64_t across = width * picture->height, down = height * picture->width;
    return width && height && width <= picture->width / LEAST_THUMBNAIL_RATIO &&
           height <= picture->height / LEAST_THUMBNAIL_RATIO &&
           MAX(across, down) - MIN(across, down) <=
               2 * (uint64_t)MAX(picture->width, picture->height) &&
           thumbnail->opaque == picture->opaque;
}

bool image_probe_preview(source *source, image_header *header) {
    header->preview = true;
    if ((uint64_t)header->width * header->height < LEAST_PREVIEWED_PIXELS)
        return false;
    if (!header->codec->probe_preview)
        return header->stored.levels > PREVIEW_LEVELS;
    uint8_t bytes[PROBE_EXCERPT_BYTES];
    file_excerpt file = {reader_open(source, NULL), header->file_bytes, bytes, sizeof bytes};
    bool found = file.reader && header->codec->probe_preview(&file, header);
    reader_close(file.reader);
    header->stored.width = header->width;
    header->stored.height = header->height;
    return found;
}

// Entropy coding carries a change on to the end of the data. Rows and blocks each stay in place.
bool image_end_shows_changes(const image_header *header) {
    const image_codec *codec = header->codec;
    return codec == &png_codec || codec == &jpeg_codec || codec == &webp_codec ||
           codec == &gif_codec;
}

static bool copy_profile(source *source, const color_tag *tag, void *bytes, size_t capacity,
                         size_t *size, berth_error *error) {
    const berth_host *host = source_host(source);
    uint8_t *whole = mem_alloc(host, tag->profile_bytes);
    if (!whole)
        return fail_memory(error);
    reader *reader = reader_open(source, error);
    bool read = reader && color_read_profile(host, reader, tag, whole, size, error);
    if (read && *size && *size <= capacity)
        memcpy(bytes, whole, *size);
    reader_close(reader);
    mem_free(host, whole);
    return read;
}

bool image_color_profile(source *source, const image_header *header, void *bytes, size_t capacity,
                         size_t *size, berth_error *error) {
    const color_tag *tag = &header->color;
    *size =
        color_is_tagged(tag) && !tag->storage ? converter_write_profile(tag, bytes, capacity) : 0;
    if (!tag->storage || copy_profile(source, tag, bytes, capacity, size, error))
        return true;
    error_name(error, source_name(source));
    return false;
}

bool image_converts(const image_header *header, const berth_image_desc *desc) {
    return CONVERTS_COLOR && usage_is_color(desc->usage) && !desc->file_colors &&
           (color_is_tagged(&header->color) || header->color.flaw);
}

// Whether berth makes the mips. Otherwise the file's own levels are passed through.
static bool is_picture(const image_header *header) {
    const berth_shape *stored = &header->stored;
    return !header->codec->locate || (stored->format == BERTH_FORMAT_RGBA8 && stored->levels == 1 &&
                                      stored->layers == 1 && stored->depth == 1 && !header->basis &&
                                      !header->premultiplied && header->codec != &cooked_codec);
}

// Whether it comes as RGBA8 texels that can be encoded: not a volume's, nor stored mips to be
// flipped.
static bool is_encodable(const image_header *header) {
    return header->stored.format == BERTH_FORMAT_RGBA8 && !header->basis &&
           header->stored.depth == 1 && (is_picture(header) || header->orientation == 1);
}

// The plain format that a picture comes in.
static berth_format texel_format(const image_header *header, const berth_image_desc *desc) {
    if (desc->usage != BERTH_USAGE_DATA || !is_picture(header))
        return BERTH_FORMAT_RGBA8;
    bool deep = desc->keep_depth && header->deep;
    if (desc->keep_grey && header->grey && header->opaque)
        return deep ? BERTH_FORMAT_R16 : BERTH_FORMAT_R8;
    return deep ? BERTH_FORMAT_RGBA16 : BERTH_FORMAT_RGBA8;
}

static uint32_t orientation_of(const image_header *header, const berth_image_desc *desc) {
    return desc->orient ? header->orientation : 1;
}

static bool is_cropped(const berth_image_desc *desc) {
    return desc->crop.x || desc->crop.y || desc->crop.width || desc->crop.height;
}

// All of the picture, as it is turned.
static berth_crop upright_whole(const image_header *header, const berth_image_desc *desc) {
    return orientation_transposes(orientation_of(header, desc))
               ? (berth_crop){0, 0, header->height, header->width}
               : (berth_crop){0, 0, header->width, header->height};
}

static bool crop_is_outside(const image_header *header, const berth_image_desc *desc) {
    berth_crop whole = upright_whole(header, desc);
    return desc->crop.x >= whole.width || desc->crop.y >= whole.height;
}

// All of the picture, if the crop is one that is refused.
static berth_crop upright_crop(const image_header *header, const berth_image_desc *desc) {
    berth_crop whole = upright_whole(header, desc), crop = desc->crop;
    if (!is_picture(header) || crop_is_outside(header, desc))
        return whole;
    crop.width = MIN(OR_DEFAULT(crop.width, UINT32_MAX), whole.width - crop.x);
    crop.height = MIN(OR_DEFAULT(crop.height, UINT32_MAX), whole.height - crop.y);
    return crop;
}

// The same pixels, where the file has them.
static berth_crop stored_crop(const image_header *header, const berth_image_desc *desc) {
    if (!is_cropped(desc))
        return (berth_crop){0, 0, header->width, header->height};
    uint32_t way = orientation_of(header, desc);
    berth_crop crop = upright_crop(header, desc);
    if (orientation_transposes(way))
        crop = (berth_crop){crop.y, crop.x, crop.height, crop.width};
    if (orientation_reverses_texels(way))
        crop.x = header->width - crop.x - crop.width;
    if (orientation_reverses_rows(way))
        crop.y = header->height - crop.y - crop.height;
    return crop;
}

berth_image_desc image_plain_desc(const image_header *header, berth_image_desc desc) {
    berth_format format = texel_format(header, &desc);
    desc.keep_depth = format == BERTH_FORMAT_R16 || format == BERTH_FORMAT_RGBA16;
    desc.keep_grey = format == BERTH_FORMAT_R16 || format == BERTH_FORMAT_R8;
    desc.premultiply &= usage_has_opacity(desc.usage);
    desc.file_colors = !image_converts(header, &desc);
    desc.in_gamma &= desc.premultiply;
    desc.orient &= header->orientation > 1;
    desc.alpha_cutoff = desc.usage == BERTH_USAGE_CUTOUT ? desc.alpha_cutoff : 0;
    if (is_cropped(&desc) && is_picture(header) && !crop_is_outside(header, &desc)) {
        berth_crop whole = upright_whole(header, &desc), crop = upright_crop(header, &desc);
        desc.crop =
            crop.width == whole.width && crop.height == whole.height ? (berth_crop){0} : crop;
    }
    desc.first_level = MIN(desc.first_level, image_start_levels(header, &desc) - 1);
    return desc;
}

// Every level that could be delivered, before orientation.
static berth_shape full_shape(const image_header *header, const berth_image_desc *desc) {
    berth_shape shape = header->stored;
    if (is_picture(header)) {
        berth_crop crop = stored_crop(header, desc);
        shape.width = crop.width;
        shape.height = crop.height;
        shape.levels = berth_level_count(shape.width, shape.height);
    }
    if (header->basis)
        shape.format = basis_format(header, desc);
    else if (is_encodable(header))
        shape.format =
            desc->format == BERTH_FORMAT_RGBA8 ? texel_format(header, desc) : desc->format;
    // A file may say that its colours are linear, but not that data is sRGB.
    bool linear = header->codec->locate && header->texture.states_transfer && !shape.srgb;
    shape.srgb = usage_is_color(desc->usage) && !linear;
    shape.srgb = shape.srgb && berth_format_describe(shape.format)->vk_format_srgb;
    return shape;
}

bool image_has_color_mips(const image_header *header) {
    return !is_picture(header) && header->stored.srgb && header->stored.levels > 1;
}

berth_usage image_plain_usage(const image_header *header, berth_usage usage) {
    if (is_picture(header) && is_encodable(header) &&
        (usage == BERTH_USAGE_NORMAL || (usage == BERTH_USAGE_CUTOUT && !header->opaque)))
        return usage;
    if (usage == BERTH_USAGE_OPAQUE_COLOR && !header->opaque)
        return usage;
    // Whatever Basis is transcoded to has an sRGB form, so the target does not matter.
    return full_shape(header, &(berth_image_desc){usage}).srgb ? BERTH_USAGE_COLOR
                                                               : BERTH_USAGE_DATA;
}

static bool fits_target(berth_shape shape, const berth_target *target) {
    return MAX(MAX(shape.width, shape.height), shape.depth) <=
           OR_DEFAULT(target->max_texture_side, UINT32_MAX);
}

// The largest level that the target takes, or else the smallest that there is.
static uint32_t top_level(berth_shape full, const berth_target *target) {
    if (fits_target(full, target))
        return 0;
    uint32_t level = 0;
    while (level + 1 < full.levels && !fits_target(berth_shape_from_level(full, level), target))
        level++;
    return level;
}

static uint32_t first_level(berth_shape full, const berth_image_desc *desc) {
    return (uint32_t)MIN((uint64_t)top_level(full, &desc->target) + desc->first_level,
                         full.levels - 1);
}

uint32_t image_start_levels(const image_header *header, const berth_image_desc *desc) {
    berth_shape full = full_shape(header, desc);
    return full.levels - top_level(full, &desc->target);
}

static uint8_t cutoff_code(float cutoff) {
    float code = ceilf((cutoff > 0 ? cutoff : 0.5F) * 255 - 1e-3F);
    return (uint8_t)MIN(MAX(code, 1), 255);
}

static mip_filter choose_filter(const image_header *header, berth_usage usage, bool srgb) {
    if (usage == BERTH_USAGE_NORMAL)
        return FILTER_NORMAL;
    if (!srgb)
        return FILTER_DATA;
    return usage_has_opacity(usage) || header->opaque ? FILTER_COLOR : FILTER_LIGHT;
}

// A texture that is passed through has a chain too, for its levels and premultiplying.
static chain_spec make_chain(const image_header *header, const berth_image_desc *desc) {
    berth_shape full = full_shape(header, desc);
    bool has_alpha = usage_has_opacity(desc->usage) && !header->opaque;

    berth_crop crop = stored_crop(header, desc);
    chain_spec chain = {
        .width = crop.width,
        .height = crop.height,
        .left = crop.x,
        .top = crop.y,
        .first = first_level(full, desc),
        .format = full.format,
        .style = {.filter = choose_filter(header, desc->usage, full.srgb),
                  .planes = !header->opaque ? 4
                            : header->grey  ? 1
                                            : 3,
                  .premultiply = desc->premultiply && has_alpha && !header->premultiplied,
                  // At under two bits a pixel, much of a picture is flat.
                  .repetitive = header->file_bytes < (uint64_t)header->width * header->height / 4,
                  .in_gamma = desc->in_gamma},
        .orientation = orientation_of(header, desc),
        .converts = image_converts(header, desc),
    };
    if (header->basis)
        chain.transcoder = desc->target.transcoder;
    chain.last = desc->target.single_level ? chain.first : full.levels - 1;
    if (desc->usage == BERTH_USAGE_CUTOUT && has_alpha)
        chain.cutoff = cutoff_code(desc->alpha_cutoff);
    return chain;
}

berth_shape image_shape(const image_header *header, const berth_image_desc *desc) {
    berth_shape full = full_shape(header, desc);
    if (orientation_transposes(orientation_of(header, desc))) {
        uint32_t width = full.width;
        full.width = full.height;
        full.height = width;
    }
    berth_shape shape = berth_shape_from_level(full, first_level(full, desc));
    shape.levels = desc->target.single_level ? 1 : shape.levels;
    return shape;
}

berth_format image_block_format(const image_header *header, const berth_image_desc *desc) {
    if (!is_encodable(header) || !desc->target.families ||
        texel_format(header, desc) != BERTH_FORMAT_RGBA8)
        return BERTH_FORMAT_RGBA8;
    berth_image_desc exact = *desc;
    exact.format = BERTH_FORMAT_RGBA8;
    bool grey = header->grey && header->opaque;
    return blocks_choose(image_shape(header, &exact), desc->usage, grey, &desc->target);
}

bool image_is_worked_out(const image_header *header, const berth_image_desc *desc) {
    if (header->basis)
        return !desc->target.transcoder.transcode;
    return header->codec != &supplied_codec &&
           (is_picture(header) || full_shape(header, desc).format != header->stored.format);
}

bool image_is_table(const image_header *header) {
    uint64_t shorter = MIN(header->width, header->height);
    uint64_t longer = MAX(header->width, header->height);
    return longer >= 16 && (shorter <= 4 || longer == shorter * shorter);
}

uint64_t image_scratch_bytes(const source *source, const image_header *header,
                             const berth_image_desc *desc) {
    chain_spec chain = make_chain(header, desc);
    const picture_decoder *decoder = header->codec->decoder;
    bool by_host = chain.transcoder.transcode;
    bool copies_file =
        (by_host || (decoder && decoder->needs_whole_file)) && !source_memory(source);
    uint64_t readers = !by_host && basis_reads_twice(header) ? 2 : 1;
    return readers * (header->sealed ? sealed_open_bytes(source) : source_reader_bytes(source)) +
           (copies_file ? MEM_OVERHEAD + header->file_bytes : 0) +
           (is_picture(header) ? picture_scratch_bytes(header, &chain)
                               : stored_scratch_bytes(header, &chain));
}

band_needs image_band_needs(const image_header *header, const berth_image_desc *desc,
                            uint32_t row_alignment, uint32_t offset_alignment) {
    chain_spec chain = make_chain(header, desc);
    if (is_picture(header))
        return delivery_needs(&chain, row_alignment, offset_alignment);
    return stored_needs(image_shape(header, desc), row_alignment, offset_alignment);
}

bool image_deliverable(const image_header *header, const berth_image_desc *desc,
                       berth_error *error) {
    if (!header->codec->decoder)
        return fail(error, BERTH_ERROR_UNSUPPORTED, "this build of berth does not decode %s",
                    header->format);
    if (is_cropped(desc) && !is_picture(header))
        return fail(error, BERTH_ERROR_UNSUPPORTED, "its stored levels cannot be cropped");
    if (crop_is_outside(header, desc))
        return fail(error, BERTH_ERROR_ARGUMENT, "the crop starts outside its %ux%u pixels",
                    upright_whole(header, desc).width, upright_whole(header, desc).height);
    berth_shape shape = image_shape(header, desc);
    const berth_format_info *format = berth_format_describe(shape.format);
    if (is_encodable(header) && desc->format != BERTH_FORMAT_RGBA8 &&
        !berth_target_takes(&desc->target, shape.format))
        return fail(error, BERTH_ERROR_UNSUPPORTED, "the target lacks its format, %s",
                    format->name);
    if (!header->codec->locate)
        return true;

    if (!fits_target(shape, &desc->target))
        return fail(error, BERTH_ERROR_UNSUPPORTED,
                    "it stores no level within the target's %u pixels a side",
                    desc->target.max_texture_side);
    // What follows is about the file's own texels, whatever they are then encoded into.
    berth_image_desc exact = *desc;
    exact.format = BERTH_FORMAT_RGBA8;
    chain_spec chain = make_chain(header, &exact);
    if (chain.style.premultiply && !(chain.format == BERTH_FORMAT_RGBA8 && shape.srgb))
        return fail(error, BERTH_ERROR_UNSUPPORTED,
                    "its alpha is straight, and only sRGB RGBA8 can be premultiplied");
    return stored_deliverable(header, &chain, &desc->target, error);
}

static producer *open_producer(source *source, const image_header *header,
                               const berth_image_desc *desc, berth_error *error) {
    if (!image_deliverable(header, desc, error))
        return NULL;
    chain_spec chain = make_chain(header, desc);
    image_input input;
    producer *opened = NULL;
    if (input_open(&input, source, header, error))
        opened = is_picture(header) ? picture_open(&input, &chain, error)
                                    : stored_open(&input, &chain, error);
    if (!opened)
        input_close(&input);
    return opened;
}

producer *image_open(source *source, const image_header *header, const berth_image_desc *desc,
                     berth_error *error) {
    producer *opened = open_producer(source, header, desc, error);
    if (!opened)
        error_name(error, source_name(source));
    return opened;
}
