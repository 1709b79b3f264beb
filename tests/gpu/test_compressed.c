// What berth encodes, as the OpenGL driver's own decoders read it.
#include "base/arith.h"
#include "image/blocks/blocks.h"
#include "support/block_texels.h"
#include "support/pictures.h"
#include "system/gl_context.h"

#include <GL/glcorearb.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static gl_context egl;

#define GL(type, name) ((PFNGL##type##PROC)egl.desc.get_proc_address("gl" #name))

typedef struct codec {
    berth_format format;
    GLenum name;
    uint32_t channels;
    double rounding; // by how much decoders may differ, in codes
    double least_db; // on gradients with a little noise
} codec;

static const codec codecs[] = {
    {BERTH_FORMAT_BC7, GL_COMPRESSED_RGBA_BPTC_UNORM, 4, 0, 40},
    {BERTH_FORMAT_ASTC_4X4, GL_COMPRESSED_RGBA_ASTC_4x4_KHR, 4, 1, 40},
    {BERTH_FORMAT_BC1, GL_COMPRESSED_RGBA_S3TC_DXT1_EXT, 4, 2, 36},
    {BERTH_FORMAT_BC1_RGB, GL_COMPRESSED_RGB_S3TC_DXT1_EXT, 3, 2, 36},
    {BERTH_FORMAT_BC5, GL_COMPRESSED_RG_RGTC2, 2, 2, 48},
    {BERTH_FORMAT_BC4, GL_COMPRESSED_RED_RGTC1, 1, 2, 48},
};

enum {
    SIDE = 256,
    TEXELS = SIDE * SIDE,
    BLOCKS = TEXELS / 16,
};

// Static, since a failed test does not return.
static struct {
    uint8_t source[TEXELS][4], decoded[TEXELS][4];
    uint64_t stated[BLOCKS]; // each block's error
} trip;

static size_t texel_of(size_t block, size_t texel) {
    return (block / (SIDE / 4) * 4 + texel / 4) * SIDE + block % (SIDE / 4) * 4 + texel % 4;
}

// Frees `texels`.
static void round_trip(const codec *codec, uint8_t *texels, uint8_t cutoff) {
    static uint8_t blocks[BLOCKS * 16];
    memcpy(trip.source, texels, sizeof trip.source);
    free(texels);
    size_t block_bytes = berth_format_describe(codec->format)->block_bytes;
    for (size_t i = 0; i < BLOCKS; i++) {
        block_row row = {codec->format, trip.source[texel_of(i, 0)], 4 * SIDE, 4, 4, cutoff};
        trip.stated[i] = blocks_encode(&scalar_kernels, &row, blocks + i * block_bytes);
    }
    GL(COMPRESSEDTEXIMAGE2D, CompressedTexImage2D)
    (GL_TEXTURE_2D, 0, codec->name, SIDE, SIDE, 0, (GLsizei)(BLOCKS * block_bytes), blocks);
    GL(GETTEXIMAGE, GetTexImage)(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, trip.decoded);
    assert_int_equal(GL(GETERROR, GetError)(), GL_NO_ERROR);
}

static double block_error(const codec *codec, size_t block) {
    double sum = 0;
    for (size_t i = 0; i < 16; i++) {
        const uint8_t *before = trip.source[texel_of(block, i)];
        const uint8_t *after = trip.decoded[texel_of(block, i)];
        bool hole = codec->format == BERTH_FORMAT_BC1 && after[3] == 0;
        for (size_t c = hole ? 3 : 0; c < codec->channels; c++)
            sum += (before[c] - after[c]) * (before[c] - after[c]);
    }
    return sum;
}

static bool all_have_alpha(uint8_t texels[TEXELS][4], size_t block, uint8_t alpha) {
    bool all = true;
    for (size_t i = 0; i < 16; i++)
        all &= texels[texel_of(block, i)][3] == alpha;
    return all;
}

// BC4 and BC5 state no exact error, but no texel is further off than half a step and its rounding.
static void assert_within_a_step(const codec *codec, size_t block) {
    for (size_t c = 0; c < codec->channels; c++) {
        int least = 255, most = 0, worst = 0;
        for (size_t i = 0; i < 16; i++) {
            int value = trip.source[texel_of(block, i)][c];
            least = MIN(least, value);
            most = MAX(most, value);
            worst = MAX(worst, abs(value - trip.decoded[texel_of(block, i)][c]));
        }
        require(worst <= (most - least) / 14.0 + codec->rounding);
    }
}

// A bit in the wrong place in any mode would make some block's error other than was stated.
static void every_block_decodes_as_its_encoder_expects(void **state) {
    (void)state;
    rng rng = {17};
    for (const codec *codec = codecs; codec < codecs + COUNT_OF(codecs); codec++) {
        for (uint32_t round = 0; round < 4; round++) {
            round_trip(codec, block_texels(&rng, SIDE, SIDE, round > 0), round == 3 ? 100 : 0);
            double values = 16.0 * codec->channels;
            for (size_t i = 0; i < BLOCKS; i++) {
                double real = sqrt(block_error(codec, i) / values);
                double stated = sqrt((double)trip.stated[i] / values);
                if (codec->channels < 3)
                    assert_within_a_step(codec, i);
                else if (fabs(real - stated) > codec->rounding)
                    fail_msg("%s, block %zu: an error of %g, not %g",
                             berth_format_describe(codec->format)->name, i, real, stated);
                require(!all_have_alpha(trip.source, i, 255) ||
                        all_have_alpha(trip.decoded, i, 255));
                require(codec->channels < 4 || !all_have_alpha(trip.source, i, 0) ||
                        all_have_alpha(trip.decoded, i, 0));
            }
        }
    }
}

static void a_cutout_draws_the_same_texels(void **state) {
    (void)state;
    static const uint8_t cutoffs[] = {1, 26, 127, 128, 230, 255};
    rng rng = {18};
    for (const codec *codec = codecs; codec->channels == 4; codec++) {
        for (size_t round = 0; round < COUNT_OF(cutoffs); round++) {
            uint8_t cutoff = cutoffs[round];
            round_trip(codec, block_texels(&rng, SIDE, SIDE, true), cutoff);
            for (size_t i = 0; i < TEXELS; i++)
                require((trip.source[i][3] >= cutoff) == (trip.decoded[i][3] >= cutoff));
        }
    }
}

static void one_colour_is_exact(void **state) {
    (void)state;
    for (const codec *codec = codecs; codec < codecs + COUNT_OF(codecs); codec++) {
        if (codec->format == BERTH_FORMAT_BC1 || codec->format == BERTH_FORMAT_BC1_RGB)
            continue;
        uint8_t *texels = texels_flat(SIDE, SIDE, 0);
        for (size_t i = 0; i < TEXELS; i++)
            for (size_t c = 0; c < 4; c++)
                texels[4 * texel_of(i / 16, i % 16) + c] =
                    (uint8_t)(i / 16 * (2 * c + 1) + i / 4096 * c);
        round_trip(codec, texels, 0);
        for (size_t i = 0; i < BLOCKS; i++)
            require(block_error(codec, i) == 0);
    }
}

static void a_photo_looks_the_same(void **state) {
    (void)state;
    for (const codec *codec = codecs; codec < codecs + COUNT_OF(codecs); codec++) {
        round_trip(codec, texels_smooth(SIDE, SIDE, 19, true), 0);
        double sum = 0;
        for (size_t i = 0; i < BLOCKS; i++)
            sum += block_error(codec, i);
        double db = 10 * log10(255.0 * 255 * TEXELS * codec->channels / sum);
        if (db < codec->least_db)
            fail_msg("%s: %.1f dB", berth_format_describe(codec->format)->name, db);
    }
}

static bool has_extension(const char *name) {
    GLint count = 0;
    GL(GETINTEGERV, GetIntegerv)(GL_NUM_EXTENSIONS, &count);
    for (GLuint i = 0; i < (GLuint)count; i++)
        if (strcmp((const char *)GL(GETSTRINGI, GetStringi)(GL_EXTENSIONS, i), name) == 0)
            return true;
    return false;
}

int main(void) {
    const char *lack = gl_context_open(&egl, false);
    if (!lack && !has_extension("GL_KHR_texture_compression_astc_ldr"))
        lack = "the driver does not decode ASTC";
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_block_decodes_as_its_encoder_expects),
        cmocka_unit_test(a_cutout_draws_the_same_texels),
        cmocka_unit_test(one_colour_is_exact),
        cmocka_unit_test(a_photo_looks_the_same),
    };
    if (lack)
        print_message("skipped: %s\n", lack);
    // The driver stays loaded, since it leaks as it is unloaded.
    return lack ? EXIT_SKIPPED : cmocka_run_group_tests(tests, NULL, NULL);
}
