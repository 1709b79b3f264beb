// What could be changed in a set, and what each change would save by itself.
#include "core/text.h"
#include "report/report.h"

#include <string.h>

enum {
    LEAST_SIDE_TO_HALVE = 2048,
    LEAST_SIDE_TO_COMPRESS = 256,
    LARGE_MESHES_IN_BUDGET = 4 // a larger mesh leaves too little room to stream around it
};

static const advice_kind HALVE = {"halve", "gpu", "of GPU memory, by halving large textures"},
                         COMPRESS = {"compress", "gpu", "of GPU memory, by compressing textures"},
                         FLAT = {"flat", "gpu", "of GPU memory, by removing images of one colour"},
                         LOADED_COPY = {"duplicate", "gpu",
                                        "of GPU memory, by sharing identical images"},
                         STORED_COPY = {"duplicate", "file",
                                        "of files, by sharing identical images"},
                         INDICES = {"indices", "file", "of files, by narrowing indices"},
                         SPLIT = {"split", "least",
                                  "of their assets' least working size, by splitting meshes"};

static void advise(report *report, advice advice) {
    if (advice.saves)
        list_push(&report->advice, advice);
    else
        free(advice.text);
}

static void advise_image(report *report, const set_image *image, const advice_kind *kind,
                         uint64_t saves, char *text) {
    advise(report, (advice){kind, image->asset, image->texture->name, text, saves});
}

// What the image would save if each of its textures had this shape.
static uint64_t saving_as(const set_image *image, berth_shape shape) {
    uint64_t now = berth_shape_bytes(image->texture->uses->shape), then = berth_shape_bytes(shape);
    return then < now ? image->bytes / now * (now - then) : 0;
}

static void advise_flat(report *report, set_image *image) {
    image->superfluous = true;
    advise_image(report, image, &FLAT, saving_as(image, (berth_shape){.width = 1, .height = 1}),
                 text_format("is one flat colour: use a single pixel or a material factor"));
}

// A copy costs GPU bytes only beside another in one asset, and only where they are used alike.
static void advise_copy(report *report, set_image *copy) {
    const set_image *kept = copy->original;
    uint64_t added = berth_shape_bytes(kept->texture->uses->shape) *
                     (uint64_t)__builtin_popcount(copy->usages & ~kept->usages);
    copy->superfluous = !added;
    char *text = kept->texture->path
                     ? text_format("is identical to %s: share one file", kept->texture->path)
                     : text_format("is identical to %s in %s: share one file", kept->texture->name,
                                   report->survey.assets.items[kept->asset].shown);
    if (copy->bytes > added)
        advise_image(report, copy, &LOADED_COPY, copy->bytes - added, text);
    else
        advise(report, (advice){&STORED_COPY, copy->asset, copy->texture->name, text,
                                copy->texture->file_bytes});
}

// The device's best block format for what is held as `plain`; or `plain` if it has none.
static berth_format block_format(berth_format plain, const berth_target *target) {
    static const struct {
        berth_format plain, block;
    } choices[] = {
        {BERTH_FORMAT_RGBA8, BERTH_FORMAT_BC7},       {BERTH_FORMAT_RGBA8, BERTH_FORMAT_ASTC_4X4},
        {BERTH_FORMAT_RGBA8, BERTH_FORMAT_ETC2_RGBA}, {BERTH_FORMAT_RGBA16F, BERTH_FORMAT_BC6H},
        {BERTH_FORMAT_RGBA32F, BERTH_FORMAT_BC6H},
    };
    for (size_t i = 0; i < sizeof choices / sizeof *choices; i++)
        if (choices[i].plain == plain && takes(target, (berth_shape){.format = choices[i].block}))
            return choices[i].block;
    return plain;
}

static void advise_shape(report *report, const set_image *image) {
    berth_shape shape = image->texture->uses->shape;
    uint64_t side = larger(shape.width, shape.height);
    if (side >= LEAST_SIDE_TO_HALVE) {
        berth_shape half = shape;
        half.levels = (uint32_t)larger(half.levels, 2);
        half = berth_shape_from_level(half, 1);
        advise_image(report, image, &HALVE, saving_as(image, half),
                     text_format("could be halved from %ux%u to %ux%u", shape.width, shape.height,
                                 half.width, half.height));
    }
    if (side >= LEAST_SIDE_TO_COMPRESS) {
        shape.format = block_format(shape.format, &report->main->device->target);
        advise_image(report, image, &COMPRESS, saving_as(image, shape),
                     text_format("could be block-compressed as %s",
                                 berth_format_describe(shape.format)->name));
    }
}

static void advise_geometry(report *report, size_t asset, const berth_profile *profile) {
    if (profile->narrowed_index_bytes)
        advise(report, (advice){&INDICES, asset, "",
                                text_format("has 32-bit indices that fit in 16, and are narrowed "
                                            "at each load"),
                                profile->narrowed_index_bytes});
    uint64_t budget = report->main->device->gpu_budget, piece = budget / LARGE_MESHES_IN_BUDGET;
    if (profile->largest_fixed_mesh_bytes > piece)
        advise(
            report,
            (advice){
                &SPLIT, asset, profile->largest_fixed_mesh,
                text_format(
                    "is one mesh of %s with no coarser form, %s: split it into pieces of at most %s",
                    size_text(profile->largest_fixed_mesh_bytes).text,
                    profile->largest_fixed_mesh_bytes > budget ? "more than the whole budget"
                                                               : "too large to stream well",
                    size_text(piece).text),
                profile->largest_fixed_mesh_bytes - piece});
}

static int compare_advice(const void *left, const void *right) {
    const advice *a = left, *b = right;
    if (a->saves != b->saves || a->asset != b->asset)
        return a->saves != b->saves ? ORDER(b->saves, a->saves) : ORDER(a->asset, b->asset);
    int order = strcmp(a->subject, b->subject);
    return order ? order : strcmp(a->text, b->text);
}

// What saves GPU memory comes first.
static int compare_groups(const void *left, const void *right) {
    const advice_group *a = left, *b = right;
    int order = ORDER(strcmp(a->kind->from, "gpu") != 0, strcmp(b->kind->from, "gpu") != 0);
    order = order ? order : ORDER(b->saves, a->saves);
    return order ? order : strcmp(a->kind->title, b->kind->title);
}

static void group_advice(report *report) {
    for (size_t i = 0; i < report->advice.count; i++) {
        const advice *advice = &report->advice.items[i];
        size_t at = 0;
        while (at < report->advice_groups.count &&
               report->advice_groups.items[at].kind != advice->kind)
            at++;
        if (at == report->advice_groups.count)
            list_push(&report->advice_groups, (advice_group){advice->kind});
        advice_group *group = &report->advice_groups.items[at];
        group->count++;
        group->saves = plus(group->saves, advice->saves);
    }
    list_sort(&report->advice_groups, compare_groups);
}

void report_advise(report *report, bool with_pixels) {
    if (with_pixels)
        report_find_flat_images(report);
    for (size_t i = 0; i < report->images.count; i++)
        if (report->images.items[i].flat)
            advise_flat(report, &report->images.items[i]);
    for (size_t i = 0; i < report->images.count; i++) {
        set_image *image = &report->images.items[i];
        if (image->original != image && !image->original->flat)
            advise_copy(report, image);
    }
    for (size_t i = 0; i < report->images.count; i++)
        if (!report->images.items[i].superfluous)
            advise_shape(report, &report->images.items[i]);
    for (size_t i = 0; i < report->survey.assets.count; i++)
        if (report->survey.assets.items[i].profile)
            advise_geometry(report, i, report->survey.assets.items[i].profile);
    list_sort(&report->advice, compare_advice);
    group_advice(report);
}
