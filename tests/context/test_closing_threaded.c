// A scene that is closed while a worker reads its file.
#include "base/arith.h"
#include "context/town.h"
#include "support/check.h"

#include <berth/berth.h>

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    TRIANGLES = 30000,
    MOST_READ_AFTER = 2 // the read that was held, and one that had been decided on
};

// Holds the worker in the read that passes `hold_at` bytes in all.
typedef struct held_file {
    const char *name;
    char *bytes;
    size_t size, hold_at;
    atomic_size_t read_bytes, reads_after;
    atomic_bool held, released;
} held_file;

static void *open_held(void *user, const char *path, uint64_t *size) {
    held_file *file = user;
    *size = file->size;
    return strcmp(path, file->name) == 0 ? file : NULL;
}

static bool read_held(void *user, void *handle, uint64_t offset, void *bytes, size_t size) {
    (void)handle;
    held_file *file = user;
    memcpy(bytes, file->bytes + offset, size);
    file->read_bytes += size;
    if (file->read_bytes > file->hold_at) {
        for (file->held = true; !file->released;)
            sched_yield();
        file->reads_after++;
    }
    return true;
}

static void close_held(void *user, void *handle) {
    (void)user, (void)handle;
}

static void frame(berth_context *context) {
    berth_wait(context, 1);
    berth_update(context);
    berth_null_sync(context);
}

static void close_after(held_file *file, size_t hold_at) {
    *file = (held_file){file->name, file->bytes, file->size, hold_at};
    berth_error error;
    watched_allocator watched = {0};
    berth_context *context = berth_create(
        &(berth_desc){.host = watched_host(&watched), .gpu_budget = BERTH_GIB, .threads = 1},
        &error);
    berth_mount_desc mount = {.file_system = {open_held, read_held, close_held}, .user = file};
    require_ok(context && berth_files_mount(berth_context_files(context), &mount, &error).id,
               error);
    berth_scene_desc desc = {.preset = BERTH_PRESET_FULL_LOAD, .preload = true};
    berth_scene scene = berth_scene_open(context, file->name, &desc);
    do {
        frame(context);
        require(file->held || !berth_settled(context));
    } while (!file->held);
    berth_scene_close(context, scene);
    // The loads of a scene that is open are given up by the next updates.
    for (int i = 0; i < 8; i++)
        frame(context);
    file->released = true;
    do
        frame(context);
    while (!berth_settled(context));
    assert_in_range(file->reads_after, 1, MOST_READ_AFTER);

    scene = berth_scene_open(context, file->name, &desc);
    do
        frame(context);
    while (!berth_settled(context));
    berth_scene_status status = berth_scene_query(context, scene);
    require(!status.error && status.state == BERTH_SCENE_OPEN &&
            berth_get_stats(context).resident_bytes);
    berth_destroy(context);
    assert_int_equal(watched.live_bytes, 0);
}

// Text in parts, of which every second is repeated for each triangle.
typedef struct pattern {
    const char *name, *parts[7];
    bool parsed_again; // when its mesh is loaded, in one step
} pattern;

static const pattern patterns[] = {
#ifdef BERTH_HAS_OBJ
    {"a.obj", {"", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf -3 -2 -1\n"}, true},
#endif
#ifdef BERTH_HAS_STL
    {"a.stl",
     {"solid a\n",
      "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\n",
      "endsolid a\n"}},
#endif
#ifdef BERTH_HAS_PLY
    {"a.ply",
     {"ply\nformat ascii 1.0\nelement vertex 90000\nproperty float x\nproperty float y\nproperty float z\nend_header\n",
      "0.0 0.0 0.0\n1.0 0.0 0.0\n0.0 1.0 0.0\n"}},
#endif
#ifdef BERTH_HAS_USD
    {"a.usda",
     {"#usda 1.0\ndef Mesh \"A\" {\nfloat3[] extent = [(0, 0, 0), (1, 1, 0)]\npoint3f[] points = [",
      "(0, 0, 0), (1, 0, 0), (0, 1, 0), ", "]\nint[] faceVertexCounts = [", "3, ",
      "]\nint[] faceVertexIndices = [", "0, 1, 2, ", "]\n}\n"},
     true},
#endif
#ifdef BERTH_HAS_ASSIMP
    {"a.off", {"OFF\n90000 30000 0\n", "0 0 0\n1 0 0\n0 1 0\n", "", "3 0 1 2\n"}},
#endif
    {NULL}};

static void text_is_read_no_further(void **state) {
    (void)state;
    for (const pattern *given = patterns; given->name; given++) {
        held_file file = {given->name};
        FILE *text = open_memstream(&file.bytes, &file.size);
        require(text);
        for (size_t part = 0; part < COUNT_OF(given->parts) && given->parts[part]; part++)
            for (int i = 0; i < (part % 2 ? TRIANGLES : 1); i++)
                fputs(given->parts[part], text);
        require(fclose(text) == 0);
        close_after(&file, file.size / 4);
        if (given->parsed_again)
            close_after(&file, file.size * 9 / 4);
        free(file.bytes);
    }
}

static void a_glb_is_read_no_further(void **state) {
    (void)state;
    held_file file = {"a.glb"};
    file.bytes = (char *)town_write((town){.side = 50}, &file.size);
    require(file.size > 512 * BERTH_KIB);
    close_after(&file, file.size / 4);
    free(file.bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_is_read_no_further),
        cmocka_unit_test(a_glb_is_read_no_further),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
