// `berth cook`: a pack of cooked models and pictures, or one image as a KTX2 file.
#include "cook/fit.h"
#include "cook/ktx2.h"
#include "cook/pack.h"
#include "core/inputs.h"
#include "core/pictures.h"
#include "report/fitting.h"
#include "survey/parallel.h"
#include "survey/walk.h"

#include <stdlib.h>
#include <string.h>

const option option_output = {"output",      OPTION_PATH,
                              "OUT",         "the folder, .zip or .ktx2 to write",
                              .letter = 'o', .writes = &ktx2_kind};
const option option_premultiply = {"premultiply", OPTION_FLAG, NULL,
                                   "multiply colour by alpha, in linear light"};

// One picture makes a KTX2 file under any name but a folder's or a zip's.
static bool wants_pack(const arguments *arguments, const char *output) {
    if (has_extension(output, (const char *[]){"ktx2", NULL}))
        return false;
    const char *input = arguments->operands[0];
    char *located = input_os_path(arguments, input);
    bool folder = system_is_folder(input) || system_is_folder(located);
    free(located);
    return folder || option_given(arguments, &option_fit) || arguments->operand_count > 1 ||
           kind_of_name(input) == FOUND_MODEL || named_as_pack(input) ||
           (kind_of_name(input) == FOUND_OTHER && !why_picture_is_passed_over(input)) ||
           has_extension(output, (const char *[]){"zip", NULL}) ||
           (*output && output[strlen(output) - 1] == '/') || system_is_folder(output);
}

// `options` ends with NULL.
static bool lacks(const arguments *arguments, const option *const *options, const char *output) {
    for (; *options; options++) {
        if (option_given(arguments, *options)) {
            usage_error(arguments, "--%s is only for %s", (*options)->name, output);
            return false;
        }
    }
    return true;
}

static exit_status run_pack(const arguments *arguments) {
    const option *const others[] = {&option_format, &option_usage, &option_max_size,
                                    &option_file_colors, NULL};
    const option *const fitting[] = {&option_protect, &option_each, NULL};
    bool fits = option_given(arguments, &option_fit);
    asset_options options;
    if (!lacks(arguments, others, "a KTX2 file") ||
        (!fits && !lacks(arguments, fitting, "--fit")) || !asset_options_read(arguments, &options))
        return STATUS_USAGE;
    exit_status status = options.device_count > 1
                             ? usage_error(arguments, "a pack is cooked for one device")
                         : fits ? cook_fit(arguments, &options)
                                : cook_pack(arguments, &options, (pack_chooser){0});
    asset_options_free(&options);
    return status;
}

static exit_status run(const arguments *arguments) {
    const char *output = option_text(arguments, &option_output);
    if (!output)
        return usage_error(arguments, "say where to write with -o DIR, -o OUT.zip or -o OUT.ktx2");
    if (wants_pack(arguments, output))
        return run_pack(arguments);
    if (arguments->operand_count > 1)
        return usage_error(arguments, "unexpected argument '%s'", arguments->operands[1]);
    const option *const others[] = {&option_device,   &option_budget,  &option_variant,
                                    &option_compress, &option_fit,     &option_protect,
                                    &option_each,     &option_exclude, NULL};
    return lacks(arguments, others, "a pack") ? cook_ktx2(arguments) : STATUS_USAGE;
}

const command cook_command = {
    .name = "cook",
    .operands = "PATH...",
    .summary = "cook models and pictures for a device, or write an image as KTX2",
    .description =
        "A pack is a folder or a zip that a program mounts in place of the sources: each model and "
        "picture keeps its path, and loads with no importer, decoder or simplifier. Other files "
        "are copied. Textures become GPU blocks unless --compress says otherwise, and only what "
        "changed since the last cook is made again. A broken file is named and left out, and the "
        "exit status is then 3.\n"
        "With --fit, the pack gets the changes that 'berth check --fit' lists and no others, and so fits the device whole. If none are enough, it writes nothing and exits with 1.\n"
        "With one image and -o OUT.ktx2, it writes that image's mip chain instead, turned as its "
        "EXIF orientation says. Either output appears whole or not at all.",
    .options = {&option_output, &option_device, &option_budget, &option_fit, &option_protect,
                &option_each, &option_exclude, &option_compress, &option_variant,
                &option_premultiply, &option_jobs, &option_format, &option_usage, &option_max_size,
                &option_file_colors, &option_root, &option_json},
    .examples = {{"berth cook assets -o cooked", "Cook a folder for desktop GPUs."},
                 {"berth cook assets -o ios.zip --device ios-low --fit",
                  "Make it fit a phone, in one file to ship."},
                 {"berth cook bricks.png -o bricks.ktx2 --format bc7",
                  "Compress one texture for another engine."},
                 {"berth cook bricks_normal.png -o bricks.ktx2 --usage normal --max-size 1024",
                  "Write a normal map for a small device."}},
    .run = run,
};
