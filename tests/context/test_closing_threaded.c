// A scene that is closed while a worker reads its file, or builds on what it has read.
#include "base/arith.h"
#include "context/town.h"
#include "support/check.h"

#include <berth/berth.h>

#include <pthread.h>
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

// Holds the worker in one of its allocations.
typedef struct held_allocator {
    berth_allocator inner;
    pthread_t frame_thread;
    atomic_size_t left;
    atomic_bool held, released;
} held_allocator;

static void *allocate_held(void *user, size_t size) {
    held_allocator *self = user;
    if (!pthread_equal(pthread_self(), self->frame_thread) && --self->left == 0)
        for (self->held = true; !self->released;)
            sched_yield();
    return self->inner.allocate(self->inner.user, size);
}

static void release_held(void *user, void *block, size_t size) {
    held_allocator *self = user;
    self->inner.release(self->inner.user, block, size);
}

// False if opening and loading took fewer allocations.
static bool close_at_allocation(const berth_mount_desc *mount, size_t number) {
    watched_allocator watched = {0};
    held_allocator held = {watched_host(&watched).allocator, pthread_self(), number};
    berth_desc desc = {.host.allocator = {allocate_held, release_held, &held}, .threads = 1};
    berth_context *context = berth_create(&desc, NULL);
    require(context && berth_files_mount(berth_context_files(context), mount, NULL).id);
    berth_scene scene = berth_scene_open(context, mount->at, &(berth_scene_desc){.nodes = true});
    do
        frame(context);
    while (!held.held && !berth_settled(context));
    berth_scene_close(context, scene);
    berth_update(context);
    bool was_held = held.held;
    held.released = true;
    berth_destroy(context);
    assert_int_equal(watched.live_bytes, 0);
    return was_held;
}

static void a_scene_may_close_at_any_moment_of_its_opening(void **state) {
    (void)state;
    berth_mount_desc mount = {"a.glb"};
    mount.bytes = town_write((town){2, .textures = 1}, &mount.size);
    size_t number = 1;
    while (close_at_allocation(&mount, number))
        number++;
    assert_true(number > 20);
    free((void *)mount.bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_is_read_no_further),
        cmocka_unit_test(a_glb_is_read_no_further),
        cmocka_unit_test(a_scene_may_close_at_any_moment_of_its_opening),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
