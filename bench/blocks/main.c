// The block encoders beside astcenc and stb_dxt, on real textures that they were not tuned on. The
// OpenGL driver decodes every result. To force AVX2, this benchmark alone reaches into the library.
#include "loading.h"
#include "peers.h"

#include "image/blocks/blocks.h"
#include "support/bench.h"
#include "system/gl_context.h"

#include <GL/glcorearb.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_SIDE = 1024, // a larger texture gives its middle
    MOST_TEXELS = MOST_SIDE * MOST_SIDE,
};

#define HELMET "gltf/FlightHelmet/FlightHelmet_Materials_"
#define CHESS "usd/OpenChessSet/assets/"

static const char *const textures[] = {
    HELMET "MetalPartsMat_BaseColor.png",
    HELMET "MetalPartsMat_Normal.png",
    HELMET "MetalPartsMat_OcclusionRoughMetal.png",
    HELMET "RubberWoodMat_BaseColor.png",
    HELMET "RubberWoodMat_Normal.png",
    HELMET "RubberWoodMat_OcclusionRoughMetal.png",
    CHESS "Queen/tex/queen_white_base_color.jpg",
    CHESS "Queen/tex/queen_black_normal.jpg",
    CHESS "Chessboard/tex/chessboard_base_color.jpg",
    CHESS "Rook/tex/rook_shared_roughness.jpg",
    "gltf/MixedLighting/SheenChairFabricNormal.jpg",
    "gltf/PbrNextSphere/texture_BaseColor.png",
    "usd/CatPlane/textures/texture-cat.jpg",
    "usd/Teapot/cards/Fancy/XPos.png",
    "images/vn-the-question/sylvie green smile.png",
    "images/vn-the-question/bg club.jpg",
};

static struct texture {
    uint8_t texels[MOST_TEXELS * 4];
    uint32_t left, top, width, height;
} texture;

static uint8_t blocks[MOST_TEXELS], decoded[MOST_TEXELS * 4];
static gl_context egl;

static bool receive(void *user, const berth_region *region) {
    (void)user;
    for (size_t y = 0; y < region->height; y++) {
        size_t row = region->y + y - texture.top;
        const uint8_t *from = (const uint8_t *)region->data + y * region->row_pitch;
        if (row < texture.height)
            memcpy(texture.texels + 4 * row * texture.width, from + 4 * (size_t)texture.left,
                   4 * (size_t)texture.width);
    }
    return true;
}

static void load(const char *corpus, const char *name) {
    char path[1024];
    snprintf(path, sizeof path, "%s/%s", corpus, name);
    berth_image_desc desc = {.target.single_level = true};
    berth_image_info info;
    berth_error error;
    if (!berth_image_probe(NULL, path, &desc, &info, &error))
        bench_fail("%s", error.message);
    texture.width = info.width < MOST_SIDE ? info.width / 4 * 4 : MOST_SIDE;
    texture.height = info.height < MOST_SIDE ? info.height / 4 * 4 : MOST_SIDE;
    texture.left = (info.width - texture.width) / 8 * 4;
    texture.top = (info.height - texture.height) / 8 * 4;
    if (!berth_image_decode(NULL, path, &desc, receive, NULL, &error))
        bench_fail("%s", error.message);
}

typedef struct encoder {
    const char *name;
    berth_format format;
    GLenum gl_format;
    uint32_t channels;
    peer_encoder *peer; // NULL for berth's
    bool normals_only;
    double ms, db, count; // sums over the textures
} encoder;

static const pixel_kernels *kernels;

static void encode(void *user) {
    const encoder *encoder = user;
    if (encoder->peer) {
        encoder->peer(texture.texels, texture.width, texture.height, blocks);
        return;
    }
    block_row row = {encoder->format, texture.texels, 4 * (ptrdiff_t)texture.width, texture.width,
                     4};
    size_t row_bytes = berth_shape_bytes((berth_shape){row.format, row.width, 4});
    for (size_t y = 0; y < texture.height / 4; y++, row.texels += 4 * row.stride)
        blocks_encode(kernels, &row, blocks + y * row_bytes);
}

#define GL(type, name) ((PFNGL##type##PROC)egl.desc.get_proc_address("gl" #name))

// The peak signal-to-noise ratio of `blocks`, over the format's channels.
static double score(const encoder *encoder) {
    berth_shape shape = {encoder->format, texture.width, texture.height};
    GL(COMPRESSEDTEXIMAGE2D, CompressedTexImage2D)
    (GL_TEXTURE_2D, 0, encoder->gl_format, (GLsizei)shape.width, (GLsizei)shape.height, 0,
     (GLsizei)berth_shape_bytes(shape), blocks);
    GL(GETTEXIMAGE, GetTexImage)(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, decoded);
    if (GL(GETERROR, GetError)())
        bench_fail("the OpenGL driver does not decode the blocks of %s", encoder->name);
    size_t texels = (size_t)shape.width * shape.height;
    double sum = 0;
    for (size_t i = 0; i < 4 * texels; i++)
        sum += i % 4 < encoder->channels ? pow(decoded[i] - texture.texels[i], 2) : 0;
    return 10 * log10(255.0 * 255 * (double)(texels * encoder->channels) / sum);
}

static void measure(encoder *encoder) {
    contender contender = {encode, encoder};
    bench_race(&contender, 1, encoder->peer == astcenc_fastest ? 2 : 5, bench_thread_ms);
    encoder->ms += contender.best_ms;
    encoder->db += score(encoder);
    encoder->count++;
}

static void report(const encoder *own, const encoder *peer, double speed, double loss) {
    bench_note("%s: %.2f dB in %.1f ms; %s: %.2f dB in %.1f ms", own->name, own->db / own->count,
               own->ms, peer->name, peer->db / peer->count, peer->ms);
    char work[128];
    snprintf(work, sizeof work, "%s on %s, speed against %s", own->name, kernels->name, peer->name);
    bench_row(work, peer->ms / own->ms, AT_LEAST, speed, "x");
    snprintf(work, sizeof work, "%s, mean quality over that", own->name);
    bench_row(work, (own->db - peer->db) / own->count, AT_LEAST, -loss, " dB");
}

int main(void) {
    const char *corpus = getenv("BERTH_CORPUS");
    const char *lack = corpus ? gl_context_open(&egl, false) : "BERTH_CORPUS is not set";
    if (lack)
        bench_fail("%s", lack);
    kernels = kernels_choose(0);
    encoder encoders[] = {
        {"BC7", BERTH_FORMAT_BC7, GL_COMPRESSED_RGBA_BPTC_UNORM, 4},
        {"ASTC 4x4", BERTH_FORMAT_ASTC_4X4, GL_COMPRESSED_RGBA_ASTC_4x4_KHR, 4},
        {"astcenc -fastest", BERTH_FORMAT_ASTC_4X4, GL_COMPRESSED_RGBA_ASTC_4x4_KHR, 4,
         astcenc_fastest},
        {"BC5", BERTH_FORMAT_BC5, GL_COMPRESSED_RG_RGTC2, 2, NULL, true},
        {"stb_dxt", BERTH_FORMAT_BC5, GL_COMPRESSED_RG_RGTC2, 2, stb_bc5, true},
        {"BC1", BERTH_FORMAT_BC1_RGB, GL_COMPRESSED_RGB_S3TC_DXT1_EXT, 3},
        {"stb_dxt", BERTH_FORMAT_BC1_RGB, GL_COMPRESSED_RGB_S3TC_DXT1_EXT, 3, stb_bc1},
    };
    for (size_t i = 0; i < sizeof textures / sizeof *textures; i++) {
        load(corpus, textures[i]);
        for (size_t e = 0; e < sizeof encoders / sizeof *encoders; e++)
            if (!encoders[e].normals_only || strcasestr(textures[i], "normal"))
                measure(&encoders[e]);
    }
    report(&encoders[0], &encoders[2], 50, 0.3);
    report(&encoders[1], &encoders[2], 25, 2);
    report(&encoders[3], &encoders[4], 20, 0.2);
    report(&encoders[5], &encoders[6], 12, 0.5);
    report_loading(corpus);
    gl_context_close(&egl);
    return 0;
}
