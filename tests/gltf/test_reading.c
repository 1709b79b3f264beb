// How often, and how much, a mesh's file is read.
#include "fixtures.h"

#include <berth/berth.h>

enum {
    MOST_ARRAYS = 6
};

typedef struct counted_file {
    uint8_t *bytes;
    size_t size, reads, read_bytes;
} counted_file;

static void *open_counted(void *user, const char *path, uint64_t *size) {
    (void)path;
    *size = ((counted_file *)user)->size;
    return user;
}

static bool read_counted(void *user, void *handle, uint64_t offset, void *bytes, size_t size) {
    (void)handle;
    counted_file *file = user;
    file->reads++;
    file->read_bytes += size;
    return memcpy(bytes, file->bytes + offset, size);
}

static void close_counted(void *user, void *handle) {
    (void)user, (void)handle;
}

// Points whose arrays of floats are interleaved, in the reverse of their order.
typedef struct woven {
    uint32_t count, arrays, stride;
    uint32_t offsets[MOST_ARRAYS], widths[MOST_ARRAYS]; // in bytes
    uint8_t *stored;
} woven;

static const char *const NAMES[MOST_ARRAYS] = {"POSITION", "TEXCOORD_0", "_A", "_B", "_C", "_D"};

static woven write_woven(rng *dice, uint32_t count, counted_file *file) {
    static const char *const types[] = {"SCALAR", "VEC2", "VEC3", "VEC4"};
    woven mesh = {count, 2 + rng_below(dice, MOST_ARRAYS - 1)};
    for (uint32_t i = mesh.arrays; i--; mesh.stride += mesh.widths[i]) {
        mesh.offsets[i] = mesh.stride;
        mesh.widths[i] = 4 * (i < 2 ? 3 - i : 1 + rng_below(dice, 4));
    }
    mesh.stored = test_malloc((size_t)count * mesh.stride);
    for (size_t i = 0; i < (size_t)count * mesh.stride; i++)
        mesh.stored[i] = (uint8_t)rng_next(dice) & 63;
    glb *glb = glb_create();
    glb_view(glb, mesh.stored, (size_t)count * mesh.stride, mesh.stride);
    char attributes[256];
    for (uint32_t i = 0, used = 0; i < mesh.arrays; i++) {
        glb_add(glb, "accessors",
                "{\"bufferView\":0,\"byteOffset\":%u,\"componentType\":5126,\"count\":%u,"
                "\"type\":\"%s\"%s}",
                mesh.offsets[i], count, types[mesh.widths[i] / 4 - 1],
                i ? "" : ",\"min\":[0,0,0],\"max\":[1,1,1]");
        used += (uint32_t)snprintf(attributes + used, sizeof attributes - used, "%s\"%s\":%u",
                                   i ? "," : "", NAMES[i], i);
    }
    add_mesh(glb, attributes, "\"mode\":0");
    file->bytes = glb_finish(glb, GLB_BINARY, &file->size);
    return mesh;
}

// The one buffer that the scene loads. The file's counts are those of loading alone.
static uint8_t *load(berth_context *context, berth_scene scene, counted_file *file) {
    uint8_t *buffer = NULL;
    do {
        if (berth_scene_query(context, scene).state == BERTH_SCENE_OPENING)
            file->reads = file->read_bytes = 0;
        berth_update(context);
        for (berth_command command; berth_next_command(context, &command);) {
            if (command.kind == BERTH_COMMAND_CREATE)
                buffer = test_calloc(command.resource.bytes, 1);
            require(buffer && command.region.offset % 4 == 0);
            if (command.kind == BERTH_COMMAND_UPLOAD)
                memcpy(buffer + command.region.offset, command.region.data, command.region.size);
            berth_acknowledge(context, command.ticket, true);
        }
    } while (!berth_settled(context));
    return buffer;
}

static void require_as_stored(const woven *mesh, const berth_draw *draw, const uint8_t *buffer) {
    assert_int_equal(draw->attribute_count, mesh->arrays);
    for (const berth_attribute *at = draw->attributes; at < draw->attributes + mesh->arrays; at++) {
        size_t i =
            at->name ? 2 + (size_t)(at->name[1] - 'A') : at->semantic == BERTH_SEMANTIC_TEXCOORD;
        for (size_t v = 0; v < mesh->count; v++)
            require(memcmp(buffer + at->offset + v * at->stride,
                           mesh->stored + v * mesh->stride + mesh->offsets[i],
                           mesh->widths[i]) == 0);
    }
}

static void interleaved_arrays_are_read_once_with_any_staging(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= 60; seed++) {
        rng dice = {seed};
        counted_file file = {0};
        bool small = seed % 3 == 0, cramped = seed % 2 == 0;
        woven mesh = write_woven(&dice, small ? 1 + rng_below(&dice, 2000) : 20000, &file);
        berth_gpu gpu = {.staging_bytes = cramped ? 4096 * (1 + rng_below(&dice, 30)) : 0,
                         .offset_alignment = 1U << rng_below(&dice, 11),
                         .whole_uploads = seed % 5 == 0};
        berth_context *context = berth_create(&(berth_desc){.gpu = gpu}, NULL);
        berth_mount_desc mount = {.file_system = {open_counted, read_counted, close_counted},
                                  .user = &file};
        require(context && berth_files_mount(berth_context_files(context), &mount, NULL).id);
        berth_scene scene =
            berth_scene_open(context, "a.glb", &(berth_scene_desc){.preload = true});
        uint8_t *buffer = load(context, scene, &file);
        berth_draws draws = berth_scene_draws(context, scene);
        assert_int_equal(draws.count, 1);
        require_as_stored(&mesh, draws.draws, buffer);
        size_t held = (size_t)mesh.count * mesh.stride;
        if (small)
            assert_int_equal(file.reads, 1);
        else if (!cramped)
            assert_in_range(file.read_bytes, held, held + held / 100);
        berth_destroy(context);
        test_free(buffer);
        test_free(mesh.stored);
        free(file.bytes);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(interleaved_arrays_are_read_once_with_any_staging),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
