#include "script.h"

#include "system/gl_context.h"

#include <GL/glcorearb.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static gl_context egl;
static bool es, without_bptc;

#define GL(type, name) ((PFNGL##type##PROC)egl.desc.get_proc_address("gl" #name))

typedef struct gl_rig {
    rig rig;
    berth_gl *adapter;
} gl_rig;

static void read_layer(const berth_gl_resource *texture, GLint level, GLint layer,
                       const berth_shape *shape, uint8_t *bytes) {
    GLuint target;
    GL(GENFRAMEBUFFERS, GenFramebuffers)(1, &target);
    GL(BINDFRAMEBUFFER, BindFramebuffer)(GL_FRAMEBUFFER, target);
    if (texture->target == GL_TEXTURE_2D || texture->target == GL_TEXTURE_CUBE_MAP)
        GL(FRAMEBUFFERTEXTURE2D, FramebufferTexture2D)
    (GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0,
     shape->cube ? GL_TEXTURE_CUBE_MAP_POSITIVE_X + (GLenum)layer : GL_TEXTURE_2D, texture->name,
     level);
    else GL(FRAMEBUFFERTEXTURELAYER, FramebufferTextureLayer)(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0,
                                                              texture->name, level, layer);
    GL(READPIXELS, ReadPixels)
    (0, 0, (GLsizei)shape->width, (GLsizei)shape->height, GL_RGBA, GL_UNSIGNED_BYTE, bytes);
    GL(DELETEFRAMEBUFFERS, DeleteFramebuffers)(1, &target);
}

static void read_level(const berth_gl_resource *texture, GLint level, uint8_t *bytes) {
    static const GLenum plain[][2] = {
        {GL_RGBA, GL_UNSIGNED_BYTE},
        {GL_RED, GL_UNSIGNED_BYTE},
        {GL_RG, GL_UNSIGNED_BYTE},
        {GL_RGBA, GL_HALF_FLOAT},
        {GL_RGBA, GL_FLOAT},
        [BERTH_FORMAT_R16F] = {GL_RED, GL_HALF_FLOAT},
        [BERTH_FORMAT_RG16F] = {GL_RG, GL_HALF_FLOAT},
        [BERTH_FORMAT_R32F] = {GL_RED, GL_FLOAT},
        [BERTH_FORMAT_RG32F] = {GL_RG, GL_FLOAT},
        [BERTH_FORMAT_RGB9E5] = {GL_RGB, GL_UNSIGNED_INT_5_9_9_9_REV},
        [BERTH_FORMAT_RG11B10F] = {GL_RGB, GL_UNSIGNED_INT_10F_11F_11F_REV},
        [BERTH_FORMAT_RGB10A2] = {GL_RGBA, GL_UNSIGNED_INT_2_10_10_10_REV},
        [BERTH_FORMAT_R16] = {GL_RED, GL_UNSIGNED_SHORT},
        [BERTH_FORMAT_RG16] = {GL_RG, GL_UNSIGNED_SHORT},
        [BERTH_FORMAT_RGBA16] = {GL_RGBA, GL_UNSIGNED_SHORT},
    };
    berth_shape shape = berth_shape_from_level(texture->shape, (uint32_t)level);
    bool faces = texture->target == GL_TEXTURE_CUBE_MAP;
    uint32_t parts = es ? shape.layers * shape.depth : faces ? 6 : 1;
    shape.levels = 1;
    for (uint32_t part = 0; part < parts; part++, bytes += berth_shape_bytes(shape) / parts) {
        GLenum target = faces ? GL_TEXTURE_CUBE_MAP_POSITIVE_X + part : texture->target;
        if (es)
            read_layer(texture, level, (GLint)part, &shape, bytes);
        else if (berth_format_describe(shape.format)->family == BERTH_FAMILY_PLAIN)
            GL(GETTEXIMAGE, GetTexImage)
        (target, level, plain[shape.format][0], plain[shape.format][1], bytes);
        else GL(GETCOMPRESSEDTEXIMAGE, GetCompressedTexImage)(target, level, bytes);
    }
}

static void read_back(rig *rig, uint32_t slot, const berth_resource_desc *desc, uint8_t *bytes) {
    berth_gl_resource from = berth_gl_get(((gl_rig *)rig)->adapter, slot);
    if (from.target) {
        GL(PIXELSTOREI, PixelStorei)(GL_PACK_ALIGNMENT, 1);
        GL(BINDTEXTURE, BindTexture)(from.target, from.name);
        for (uint32_t level = 0; level < from.shape.levels; level++)
            read_level(&from, (GLint)level,
                       bytes + desc->bytes -
                           berth_shape_bytes(berth_shape_from_level(from.shape, level)));
    } else {
        GL(BINDBUFFER, BindBuffer)(GL_COPY_READ_BUFFER, from.name);
        void *mapped = GL(MAPBUFFERRANGE, MapBufferRange)(GL_COPY_READ_BUFFER, 0,
                                                          (GLsizeiptr)desc->bytes, GL_MAP_READ_BIT);
        require(mapped);
        memcpy(bytes, mapped, desc->bytes);
        GL(UNMAPBUFFER, UnmapBuffer)(GL_COPY_READ_BUFFER);
    }
    assert_int_equal(GL(GETERROR, GetError)(), GL_NO_ERROR);
}

static bool sync_adapter(rig *rig, berth_context *context, berth_error *error) {
    return berth_gl_sync(((gl_rig *)rig)->adapter, context, error);
}

static bool wait_for_adapter(rig *rig) {
    return berth_gl_wait(((gl_rig *)rig)->adapter, 1000);
}

static gl_rig open_with(berth_gl_desc desc) {
    berth_error error;
    gl_rig made = {{.sync = sync_adapter, wait_for_adapter, read_back},
                   berth_gl_create(&desc, &error)};
    require_ok(made.adapter, error);
    made.rig.gpu = berth_gl_gpu(made.adapter);
    script_start(&made.rig.gpu, BERTH_GIB);
    return made;
}

static void every_shape_reads_back(void **state) {
    (void)state;
    gl_rig gl = open_with(egl.desc);
    // ES can read back only what it can draw into.
    check_every_shape(&gl.rig, !es);
    for (berth_format format = 0; es && format < BERTH_FORMAT_COUNT; format++) {
        bool optional = format >= BERTH_FORMAT_R16 && format <= BERTH_FORMAT_RGBA16;
        if (!optional && berth_target_takes(&gl.rig.gpu.target, format))
            script_load(texture_of((berth_shape){format, 67, 45, .srgb = format % 2}));
    }
    script_run(&gl.rig);
    assert_int_equal(script.failures, 0);
    berth_gl_destroy(gl.adapter);
}

static void the_target_is_what_the_context_holds_packed(void **state) {
    (void)state;
    const uint32_t mobile = BERTH_FAMILY_ETC2 | BERTH_FAMILY_ASTC;
    uint32_t bc = without_bptc ? BERTH_FAMILY_S3TC | BERTH_FAMILY_RGTC : BERTH_FAMILY_BC;
    gl_rig gl = open_with(egl.desc);
    assert_int_equal(gl.rig.gpu.target.families, BERTH_FAMILY_PLAIN | bc | (es ? mobile : 0));
    berth_gl_destroy(gl.adapter);

    berth_gl_desc desc = egl.desc;
    desc.packed_families = UINT32_MAX;
    gl = open_with(desc);
    assert_int_equal(gl.rig.gpu.target.families, BERTH_FAMILY_PLAIN | bc | mobile);
    if (!es)
        check_every_shape(&gl.rig, true);
    berth_gl_destroy(gl.adapter);
}

static berth_gl_function find_without_storage(const char *name) {
    return strstr(name, "TexStorage") ? NULL : egl.desc.get_proc_address(name);
}

static void textures_are_made_without_immutable_storage(void **state) {
    (void)state;
    gl_rig gl = open_with((berth_gl_desc){find_without_storage});
    check_every_shape(&gl.rig, !es);
    berth_gl_destroy(gl.adapter);
}

static void a_picture_reads_back_and_shrinks(void **state) {
    (void)state;
    gl_rig gl = open_with(egl.desc);
    check_real_picture(&gl.rig);
    berth_gl_destroy(gl.adapter);
}

static void real_models_read_back(void **state) {
    (void)state;
    if (!corpus_folder())
        skip();
    gl_rig gl = open_with(egl.desc);
    check_corpus(&gl.rig);
    berth_gl_destroy(gl.adapter);
}

static void the_hosts_state_stays(void **state) {
    (void)state;
    gl_rig gl = open_with(egl.desc);
    GLuint texture, buffer;
    GL(GENTEXTURES, GenTextures)(1, &texture);
    GL(GENBUFFERS, GenBuffers)(1, &buffer);
    GL(ACTIVETEXTURE, ActiveTexture)(GL_TEXTURE3);
    GL(BINDTEXTURE, BindTexture)(GL_TEXTURE_2D, texture);
    GL(BINDBUFFER, BindBuffer)(GL_PIXEL_UNPACK_BUFFER, buffer);
    GL(BINDBUFFER, BindBuffer)(GL_COPY_WRITE_BUFFER, buffer);
    const GLuint expected[][2] = {
        {GL_UNPACK_ALIGNMENT, 8},         {GL_UNPACK_ROW_LENGTH, 999},
        {GL_UNPACK_SKIP_ROWS, 2},         {GL_UNPACK_SKIP_PIXELS, 3},
        {GL_UNPACK_SKIP_IMAGES, 1},       {GL_ACTIVE_TEXTURE, GL_TEXTURE3},
        {GL_TEXTURE_BINDING_2D, texture}, {GL_PIXEL_UNPACK_BUFFER_BINDING, buffer},
        {GL_TEXTURE_BINDING_3D, 0},       {GL_COPY_WRITE_BUFFER_BINDING, buffer}};
    for (int i = 0; i < 5; i++)
        GL(PIXELSTOREI, PixelStorei)(expected[i][0], (GLint)expected[i][1]);
    // An error of the host's own is not blamed on a resource.
    GL(PIXELSTOREI, PixelStorei)(GL_UNPACK_ALIGNMENT, 3);

    uint32_t slot = script_load(texture_of((berth_shape){.width = 7, .height = 9}));
    script_load(texture_of((berth_shape){.width = 5, .height = 5, .depth = 3}));
    script_load(buffer_of(5000));
    script_run(&gl.rig);
    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++) {
        GLint value;
        GL(GETINTEGERV, GetIntegerv)(expected[i][0], &value);
        assert_int_equal(value, expected[i][1]);
    }
    assert_int_equal(rig_check_contents(&gl.rig), 3);

    // A texture that the host left bound is deleted for good.
    GLuint name = berth_gl_get(gl.adapter, slot).name;
    GL(BINDTEXTURE, BindTexture)(GL_TEXTURE_2D, name);
    script_load(buffer_of(1));
    script_destroy(slot);
    script_run(&gl.rig);
    assert_false(GL(ISTEXTURE, IsTexture)(name));
    assert_int_equal(GL(GETERROR, GetError)(), GL_NO_ERROR);
    berth_gl_destroy(gl.adapter);
}

static struct {
    GLenum after_buffer_data, pending;
    bool fences_held;
    GLsizeiptr refused_upload; // by its size
    unsigned errors_asked;
} faults;

static void faulty_buffer_data(GLenum target, GLsizeiptr size, const void *data, GLenum usage) {
    faults.pending = faults.after_buffer_data ? faults.after_buffer_data : faults.pending;
    GL(BUFFERDATA, BufferData)(target, size, data, usage);
}

static void faulty_upload(GLenum target, GLintptr offset, GLsizeiptr size, const void *data) {
    if (size == faults.refused_upload)
        faults.pending = GL_OUT_OF_MEMORY;
    else
        GL(BUFFERSUBDATA, BufferSubData)(target, offset, size, data);
}

static GLenum faulty_get_error(void) {
    faults.errors_asked++;
    GLenum error = faults.pending;
    faults.pending = error == GL_CONTEXT_LOST ? error : GL_NO_ERROR;
    return error ? error : GL(GETERROR, GetError)();
}

static GLenum faulty_wait(GLsync fence, GLbitfield flags, GLuint64 timeout) {
    return faults.fences_held ? GL_TIMEOUT_EXPIRED
                              : GL(CLIENTWAITSYNC, ClientWaitSync)(fence, flags, timeout);
}

static berth_gl_function find_faulty(const char *name) {
    return strcmp(name, "glBufferData") == 0       ? (berth_gl_function)faulty_buffer_data
           : strcmp(name, "glBufferSubData") == 0  ? (berth_gl_function)faulty_upload
           : strcmp(name, "glGetError") == 0       ? (berth_gl_function)faulty_get_error
           : strcmp(name, "glClientWaitSync") == 0 ? (berth_gl_function)faulty_wait
                                                   : egl.desc.get_proc_address(name);
}

static void errors_are_asked_for_twice_in_a_sync(void **state) {
    (void)state;
    gl_rig gl = open_with((berth_gl_desc){find_faulty});
    for (int i = 0; i < 50; i++)
        script_load(i % 2 ? buffer_of(9000) : texture_of((berth_shape){.width = 40, .height = 40}));
    script_run(&gl.rig);
    script_run(&gl.rig);
    assert_int_equal(faults.errors_asked, 2);

    // A driver that finds memory only at the first upload fails that resource alone.
    faults.refused_upload = 77;
    script_load(buffer_of(76));
    script_load(buffer_of(77));
    script_destroy(script_load(buffer_of(5)));
    script_load(texture_of((berth_shape){.width = 9, .height = 9}));
    script_run(&gl.rig);
    faults.refused_upload = 0;
    assert_int_equal(script.failures, 1);
    assert_int_equal(rig_check_contents(&gl.rig), 52);
    berth_gl_destroy(gl.adapter);
}

static void failures_are_reported(void **state) {
    (void)state;
    watched_allocator watched = {0};
    gl_rig gl = open_with((berth_gl_desc){find_faulty, .host = watched_host(&watched)});
    faults.after_buffer_data = GL_OUT_OF_MEMORY;
    uint32_t refused = script_load(buffer_of(10));
    script_load(texture_of((berth_shape){.width = 1 << 17, .height = 1, .levels = 1}));
    script_load(texture_of((berth_shape){.width = 3, .height = 3}));
    script_run(&gl.rig);
    assert_int_equal(berth_gl_get(gl.adapter, refused).name, 0);
    assert_int_equal(rig_check_contents(&gl.rig), 1);

    berth_error error;
    faults.fences_held = true;
    script_destroy(refused);
    require_ok(berth_gl_sync(gl.adapter, SCRIPT, &error), error);
    assert_int_equal(script.unacknowledged, 1);
    faults.fences_held = false;
    script_run(&gl.rig);

    faults.after_buffer_data = GL_CONTEXT_LOST;
    script_load(buffer_of(10));
    assert_false(berth_gl_sync(gl.adapter, SCRIPT, &error));
    assert_error(&error, BERTH_ERROR_GPU, "the context is lost");
    berth_gl_destroy(gl.adapter);
    assert_int_equal(watched.live_bytes, 0);
}

static bool hold_resource(void *user, void *resource) {
    return (*(void **)user = resource);
}

static void drop_resource(void *user, void *resource) {
    require(resource && *(void **)user == resource);
    *(void **)user = NULL;
}

static void opaque_resources_reach_the_host(void **state) {
    (void)state;
    void *held = NULL;
    berth_gl_desc desc = egl.desc;
    desc.opaque = (berth_opaque_handler){hold_resource, drop_resource, &held};
    gl_rig gl = open_with(desc);
    uint32_t refused = script_load((berth_resource_desc){BERTH_RESOURCE_OPAQUE, 9});
    uint32_t made = script_load((berth_resource_desc){BERTH_RESOURCE_OPAQUE, 9, .user = &gl});
    script_run(&gl.rig);
    assert_true(held == &gl && script.failures == 1);
    script_destroy(refused);
    script_destroy(made);
    script_run(&gl.rig);
    assert_null(held);
    berth_gl_destroy(gl.adapter);
}

// Mesa reads its variables once, so each version runs in a process of its own.
static int run_version(int version) {
    static const char *const names[] = {"newest GL", "GL 3.3", "ES 3.0"};
    es = version == 2;
    without_bptc = version == 1;
    if (version) {
        setenv("MESA_GL_VERSION_OVERRIDE", "3.3", true);
        setenv("MESA_GLES_VERSION_OVERRIDE", "3.0", true);
    }
    if (version == 1)
        setenv("MESA_EXTENSION_OVERRIDE", "-GL_ARB_copy_image -GL_ARB_texture_compression_bptc",
               true);
    if (gl_context_open(&egl, es))
        return EXIT_SKIPPED;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_shape_reads_back),
        cmocka_unit_test(the_target_is_what_the_context_holds_packed),
        cmocka_unit_test(textures_are_made_without_immutable_storage),
        cmocka_unit_test(a_picture_reads_back_and_shrinks),
        cmocka_unit_test(opaque_resources_reach_the_host),
        cmocka_unit_test(errors_are_asked_for_twice_in_a_sync),
        cmocka_unit_test(failures_are_reported),
        cmocka_unit_test(the_hosts_state_stays),
    };
    const struct CMUnitTest slow_tests[] = {cmocka_unit_test(real_models_read_back)};
    print_message("%s\n", names[version]);
    return cmocka_run_group_tests(tests, NULL, NULL) ||
           (version == 0 && cmocka_run_group_tests(slow_tests, NULL, NULL));
}

int main(void) {
    int worst = 0;
    for (int version = 0; version < 3 && worst == 0; version++) {
        if (fork() == 0)
            exit(run_version(version));
        int status;
        worst = wait(&status) > 0 && WIFEXITED(status) ? WEXITSTATUS(status) : 1;
    }
    return worst;
}
