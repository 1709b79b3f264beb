#include "cook/ktx2.h"

#include "cook/ktx2_layout.h"
#include "cook/pack.h"
#include "core/inputs.h"
#include "core/json.h"
#include "core/output_file.h"
#include "core/terminal.h"
#include "core/text.h"

#include <berth/image.h>

#include <stdlib.h>
#include <string.h>

static const char *const format_names[] = {"rgba8", "bc7", "bc5", "bc4", "bc1", "astc4x4", NULL};
static const berth_format formats[] = {BERTH_FORMAT_RGBA8, BERTH_FORMAT_BC7, BERTH_FORMAT_BC5,
                                       BERTH_FORMAT_BC4,   BERTH_FORMAT_BC1, BERTH_FORMAT_ASTC_4X4};

const option option_usage = {"usage", OPTION_CHOICE, "USAGE",
                             "KTX2: how mips are filtered; color by default", usage_names};
const option option_format = {"format", OPTION_CHOICE, "FORMAT",
                              "KTX2: what the texels are stored as; rgba8 by default",
                              format_names};
const option option_max_size = {"max-size", OPTION_NUMBER, "N",
                                "KTX2: start at the first level with no side over N", .least = 1};
const option option_file_colors = {"file-colors", OPTION_FLAG, NULL,
                                   "KTX2: keep the file's values, not converted to sRGB"};

typedef struct writer {
    ktx2_layout layout;
    output_file output;
    // The whole file, where regions cannot go straight to their places: a pipe does not seek, and
    // a turned photo comes in columns.
    uint8_t *assembled;
    uint64_t written;
} writer;

static bool write_at(writer *writer, uint64_t offset, const void *bytes, size_t size) {
    writer->written += size;
    if (writer->assembled) {
        memcpy(writer->assembled + offset, bytes, size);
        return true;
    }
    FILE *stream = writer->output.stream;
    return fseeko(stream, (off_t)offset, SEEK_SET) == 0 && fwrite(bytes, 1, size, stream) == size;
}

static bool write_region(void *user, const berth_region *region) {
    writer *writer = user;
    progress_show("Cooking", writer->written, writer->layout.file_bytes);
    berth_format format = writer->layout.shape.format;
    size_t row_bytes = berth_shape_bytes((berth_shape){format, region->width, 1});
    uint64_t start = ktx2_row_offset(&writer->layout, region, 0);
    if (region->row_pitch == row_bytes &&
        ktx2_row_offset(&writer->layout, region, 1) == start + row_bytes)
        return write_at(writer, start, region->data, region->size);
    for (uint32_t y = 0; y * berth_format_describe(format)->block_height < region->height; y++)
        if (!write_at(writer, ktx2_row_offset(&writer->layout, region, y),
                      (const uint8_t *)region->data + (size_t)y * region->row_pitch, row_bytes))
            return false;
    return true;
}

static exit_status write_chain(const arguments *arguments, berth_files *files, const char *path,
                               const berth_image_desc *desc, bool turned, writer *writer) {
    const ktx2_layout *layout = &writer->layout;
    if (turned || fseeko(writer->output.stream, 0, SEEK_SET) != 0) {
        writer->assembled = malloc(layout->file_bytes);
        if (!writer->assembled)
            return input_refused(arguments, arguments->operands[0], "out of memory");
    }
    berth_error error;
    bool decoded = berth_image_decode(files, path, desc, write_region, writer, &error);
    progress_clear();
    // A failed write stops the decoding, and the commit then gives its cause.
    if (!decoded && !ferror(writer->output.stream))
        return input_failed(arguments, arguments->operands[0], error.message);
    write_at(writer, 0, layout->head, layout->head_bytes);
    if (writer->assembled)
        fwrite(writer->assembled, 1, layout->file_bytes, writer->output.stream);
    return output_commit(&writer->output) ? STATUS_DONE : STATUS_UNREADABLE;
}

static void print_result(const arguments *arguments, const ktx2_layout *layout) {
    const char *output = option_text(arguments, &option_output);
    const berth_shape *shape = &layout->shape;
    if (!option_given(arguments, &option_json)) {
        // Not on standard output, which may be the file itself.
        print_text(stderr, output);
        fprintf(stderr, ": %ux%u, %u level%s, %s\n", shape->width, shape->height, shape->levels,
                shape->levels == 1 ? "" : "s", size_text(layout->file_bytes).text);
        return;
    }
    json *json = json_begin(stdout);
    json_text(json, "path", arguments->operands[0]);
    json_text(json, "output", output);
    json_text(json, "format", format_names[option_number(arguments, &option_format, 0)]);
    json_number(json, "width", shape->width);
    json_number(json, "height", shape->height);
    json_number(json, "levels", shape->levels);
    json_number(json, "gpu_bytes", berth_shape_bytes(*shape));
    json_number(json, "file_bytes", layout->file_bytes);
    json_end(json);
}

static exit_status cook(const arguments *arguments, berth_files *files, const char *path) {
    berth_image_desc desc = {
        .usage = (berth_usage)option_number(arguments, &option_usage, BERTH_USAGE_COLOR),
        .premultiply = option_given(arguments, &option_premultiply),
        .orient = true,
        .file_colors = option_given(arguments, &option_file_colors),
        .target = {.max_texture_side = (uint32_t)option_number(arguments, &option_max_size, 0)},
        .format = formats[option_number(arguments, &option_format, 0)],
    };
    desc.target.families = berth_format_describe(desc.format)->family;
    desc.target.partial_blocks = true;
    bool has_opacity = desc.usage == BERTH_USAGE_COLOR || desc.usage == BERTH_USAGE_CUTOUT;
    if (desc.format == BERTH_FORMAT_BC1 && !has_opacity)
        desc.format = BERTH_FORMAT_BC1_RGB;
    if (desc.premultiply && !has_opacity)
        return usage_error(arguments, "--premultiply is only for colour and cutouts");
    berth_image_info info;
    berth_error error;
    if (!berth_image_probe(files, path, &desc, &info, &error))
        return input_failed(arguments, arguments->operands[0], error.message);
    if (info.shape.format != desc.format) {
        snprintf(error.message, sizeof error.message, "it holds %s, which cook cannot make into %s",
                 berth_format_describe(info.shape.format)->name,
                 berth_format_describe(desc.format)->name);
        return input_refused(arguments, arguments->operands[0], error.message);
    }
    writer writer = {0};
    ktx2_lay_out(&writer.layout, info.shape, info.premultiplied);
    if (!output_open(&writer.output, option_text(arguments, &option_output)))
        return STATUS_UNREADABLE;
    exit_status status = write_chain(arguments, files, path, &desc, info.orientation >= 5, &writer);
    output_abandon(&writer.output);
    free(writer.assembled);
    if (status == STATUS_DONE)
        print_result(arguments, &writer.layout);
    return status;
}

exit_status cook_ktx2(const arguments *arguments) {
    berth_files *files = inputs_open(arguments, terminal_log(false));
    if (!files)
        return STATUS_USAGE;
    char *path = input_path(arguments, arguments->operands[0]);
    exit_status status = cook(arguments, files, path);
    free(path);
    berth_files_destroy(files);
    return status;
}
