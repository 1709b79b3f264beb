#include "image/color/converter.h"

#include "base/alloc.h"
#include "image/chain.h"
#include "image/color/matrix.h"

#include <stdlib.h>
#include <string.h>

#include <lcms2_plugin.h>

enum {
    // Little CMS resamples a profile into a table of its own, and holds the profile's a few times.
    RGB_TABLE_BYTES = 512 << 10,
    CMYK_TABLE_BYTES = 2 << 20,
    PROFILE_COPIES = 8,
    // What it keeps for a transform of curves and a matrix, besides the curves.
    MATRIX_TABLE_BYTES = 160 << 10,
    // Small blocks are never refused, and have room set aside.
    SMALL_BLOCK_BYTES = 4 << 10,
    SMALL_BLOCKS_BYTES = 128 << 10,
};

typedef enum method {
    BY_NOTHING,
    BY_GREYS,
    BY_MATRIX,
    BY_LIBRARY,
    BY_NO_MEANS, // the profile is damaged or absurd
} method;

struct color_converter {
    const image_input *input;
    method method;
    uint8_t greys[256];
    color_matrix matrix;
    cmsContext context;
    cmsHTRANSFORM transform;
    uint64_t library_bytes, library_limit;
    uint8_t *row;
};

static uint64_t own_bytes(const image_header *header) {
    return sizeof(color_converter) + CACHE_LINE + 4 * (uint64_t)header->width + KERNEL_SLACK;
}

static uint64_t library_limit(const color_tag *tag) {
    return (uint64_t)(tag->channels == 4 ? CMYK_TABLE_BYTES : RGB_TABLE_BYTES) +
           PROFILE_COPIES * (uint64_t)tag->profile_bytes;
}

// Once the converter is open.
static uint64_t library_kept_limit(const color_tag *tag) {
    return tag->without_tables || !tag->storage
               ? MATRIX_TABLE_BYTES + 2 * (uint64_t)tag->profile_bytes
               : library_limit(tag) + SMALL_BLOCKS_BYTES;
}

uint64_t converter_scratch_bytes(const image_header *header, uint64_t decoder_bytes) {
    const color_tag *tag = &header->color;
    uint64_t opening = MEM_OVERHEAD + tag->profile_bytes + color_reading_bytes(tag) +
                       library_limit(tag) + SMALL_BLOCKS_BYTES;
    return MEM_OVERHEAD + own_bytes(header) + MAX(opening, library_kept_limit(tag) + decoder_bytes);
}

// ---- Little CMS's memory. Its large blocks are held to the estimate. It comes from
// malloc, since a context's first block is asked for before the context can name its owner.

typedef union block_head {
    struct {
        color_converter *owner;
        size_t size;
    };
    max_align_t alignment;
} block_head;

static void *library_allocate(cmsContext context, cmsUInt32Number size) {
    color_converter *owner = cmsGetContextUserData(context);
    if (owner && size > SMALL_BLOCK_BYTES && owner->library_bytes + size > owner->library_limit)
        return NULL;
    block_head *head = malloc(sizeof *head + size);
    if (!head)
        return NULL;
    *head = (block_head){{owner, size}};
    if (owner)
        owner->library_bytes += size;
    return head + 1;
}

static void library_free(cmsContext context, void *block) {
    (void)context;
    block_head *head = block ? (block_head *)block - 1 : NULL;
    if (head && head->owner)
        head->owner->library_bytes -= head->size;
    free(head);
}

static void *library_resize(cmsContext context, void *block, cmsUInt32Number size) {
    void *resized = library_allocate(context, size);
    if (resized && block) {
        memcpy(resized, block, MIN(((block_head *)block - 1)->size, size));
        library_free(context, block);
    }
    return resized;
}

// ---- Choosing a method

static cmsHPROFILE described_profile(cmsContext context, const color_tag *tag) {
    static const double srgb_curve[] = {2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045};
    const uint32_t *xy = (tag->primaries.xy[0] ? &tag->primaries : &srgb_primaries)->xy;
    cmsCIExyY points[4];
    for (size_t i = 0; i < 4; i++) {
        if (!xy[2 * i + 1] || (uint64_t)xy[2 * i] + xy[2 * i + 1] > 100100)
            return NULL;
        points[i] = (cmsCIExyY){xy[2 * i] / 1e5, xy[2 * i + 1] / 1e5, 1};
    }
    if (tag->gamma && (tag->gamma < 10000 || tag->gamma > 1000000))
        return NULL;
    cmsToneCurve *curve = tag->gamma ? cmsBuildGamma(context, 1e5 / tag->gamma)
                                     : cmsBuildParametricToneCurve(context, 4, srgb_curve);
    if (!curve)
        return NULL;
    cmsHPROFILE profile =
        cmsCreateRGBProfileTHR(context, points, &(cmsCIExyYTRIPLE){points[1], points[2], points[3]},
                               (cmsToneCurve *[]){curve, curve, curve});
    cmsFreeToneCurve(curve);
    return profile;
}

size_t converter_write_profile(const color_tag *tag, void *bytes, size_t capacity) {
    cmsContext context = cmsCreateContext(NULL, NULL);
    cmsHPROFILE profile = context ? described_profile(context, tag) : NULL;
    cmsUInt32Number size = 0;
    if (profile) {
        if (!cmsSaveProfileToMem(profile, NULL, &size) ||
            (size <= capacity && !cmsSaveProfileToMem(profile, bytes, &size)))
            size = 0;
        cmsCloseProfile(profile);
    }
    if (context)
        cmsDeleteContext(context);
    return size;
}

static bool make_transform(color_converter *self, cmsHPROFILE profile, cmsUInt32Number format,
                           cmsUInt32Number flags) {
    cmsHPROFILE srgb = cmsCreate_sRGBProfileTHR(self->context);
    if (!srgb)
        return false;
    self->transform = cmsCreateTransformTHR(self->context, profile, format, srgb, TYPE_RGBA_8,
                                            INTENT_PERCEPTUAL, flags);
    cmsCloseProfile(srgb);
    return self->transform != NULL;
}

static method tabulate_greys(color_converter *self, cmsHPROFILE profile) {
    bool grey = cmsGetColorSpace(profile) == cmsSigGrayData;
    if (!make_transform(self, profile, grey ? TYPE_GRAY_8 : TYPE_RGB_8, cmsFLAGS_NOOPTIMIZE))
        return BY_NO_MEANS;
    method method = BY_NOTHING;
    for (int code = 0; code < 256; code++) {
        uint8_t from[3] = {(uint8_t)code, (uint8_t)code, (uint8_t)code}, to[4];
        cmsDoTransform(self->transform, from, to, 1);
        self->greys[code] = to[1];
        method = abs(to[1] - code) > 1 ? BY_GREYS : method;
    }
    return method;
}

static method choose_method(color_converter *self, cmsHPROFILE profile) {
    uint32_t channels = self->input->header.color.channels;
    if (channels == 4)
        return make_transform(self, profile, TYPE_CMYK_8, 0) ? BY_LIBRARY : BY_NO_MEANS;
    matrix_fit fit = matrix_from_profile(profile, &self->matrix);
    if (fit == MATRIX_SRGB)
        return BY_NOTHING;
    if (channels == 1)
        return tabulate_greys(self, profile);
    if (fit == MATRIX_FITTED)
        return BY_MATRIX;
    return make_transform(self, profile, TYPE_RGBA_8, cmsFLAGS_COPY_ALPHA) ? BY_LIBRARY
                                                                           : BY_NO_MEANS;
}

// No true profile makes its white less than a good deal lighter than its black.
static bool keeps_contrast(color_converter *self) {
    bool inks = self->input->header.color.channels == 4;
    uint8_t ends[KERNEL_SLACK] = {0};
    memset(ends + 4, 255, 4);
    uint8_t out[8];
    if (self->method == BY_MATRIX)
        self->input->kernels->recolor(ends, 2, &self->matrix, out);
    else if (self->method == BY_LIBRARY)
        cmsDoTransform(self->transform, ends, out, 2);
    else
        return self->method != BY_GREYS || self->greys[255] > self->greys[0] + 64;
    return (inks ? out[1] - out[5] : out[5] - out[1]) > 64;
}

static bool open_profile(color_converter *self, cmsHPROFILE *profile, berth_error *error) {
    const image_input *input = self->input;
    const color_tag *tag = &input->header.color;
    if (!tag->storage) {
        *profile = described_profile(self->context, tag);
        return true;
    }
    uint8_t *bytes = mem_alloc(input->host, tag->profile_bytes);
    size_t size = 0;
    bool read = bytes ? color_read_profile(input->host, input->reader, tag, bytes, &size, error)
                      : fail_memory(error);
    if (read && size)
        *profile = cmsOpenProfileFromMemTHR(self->context, bytes, (cmsUInt32Number)size);
    mem_free(input->host, bytes);
    return read;
}

bool converter_open(const image_input *input, color_converter **converter, const char **flaw,
                    berth_error *error) {
    color_converter *self = mem_alloc(input->host, own_bytes(&input->header));
    if (!self)
        return fail_memory(error);
    *self =
        (color_converter){input, BY_NO_MEANS, .library_limit = library_limit(&input->header.color),
                          .row = align_pointer(self + 1)};
    cmsPluginMemHandler memory = {{cmsPluginMagicNumber, 2060, cmsPluginMemHandlerSig},
                                  library_allocate,
                                  library_free,
                                  library_resize};
    self->context = cmsCreateContext(&memory, self);
    cmsHPROFILE profile = NULL;
    bool opened = self->context ? open_profile(self, &profile, error) : fail_memory(error);
    if (profile) {
        self->method = choose_method(self, profile);
        cmsCloseProfile(profile);
    }
    if (opened && (self->method == BY_NO_MEANS || !keeps_contrast(self) ||
                   self->library_bytes > library_kept_limit(&input->header.color))) {
        *flaw = damaged_profile;
    } else if (opened && self->method != BY_NOTHING) {
        // Little CMS leaves the alpha of what it makes from inks as it finds it.
        memset(self->row, 255, 4 * (size_t)input->header.width + KERNEL_SLACK);
        *converter = self;
        return true;
    }
    converter_close(self);
    return opened;
}

void converter_close(color_converter *converter) {
    if (!converter)
        return;
    if (converter->transform)
        cmsDeleteTransform(converter->transform);
    if (converter->context)
        cmsDeleteContext(converter->context);
    mem_free(converter->input->host, converter);
}

uint64_t converter_effort(const color_converter *converter, uint32_t width) {
    return (uint64_t)width * (converter->method == BY_LIBRARY ? 20 : 1);
}

const uint8_t *converter_row(color_converter *converter, const uint8_t *row, uint32_t width) {
    if (converter->method == BY_MATRIX) {
        converter->input->kernels->recolor(row, width, &converter->matrix, converter->row);
    } else if (converter->method == BY_LIBRARY) {
        cmsDoTransform(converter->transform, row, converter->row, width);
    } else {
        for (size_t at = 0; at < 4 * (size_t)width; at += 4) {
            uint8_t grey = converter->greys[row[at]];
            memcpy(converter->row + at, (uint8_t[]){grey, grey, grey, row[at + 3]}, 4);
        }
    }
    return converter->row;
}
