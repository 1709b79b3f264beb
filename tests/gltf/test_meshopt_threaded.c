// Threads that load from one compressed view while it is being trimmed.
#include "fixtures.h"

#include "os/thread.h"

enum {
    MESHES = 300,
    THREADS = 3
};

static atomic_uint wrong_meshes;

static void load_all(void *argument) {
    asset *asset = argument;
    for (uint32_t m = 0; m < MESHES; m++) {
        buffer_facts facts;
        uint8_t *bytes = drain_buffer(asset, m, ASSET_LEAST_BAND, &facts, NULL);
        wrong_meshes += !bytes || *(float *)bytes != (float)m;
        free(bytes);
        if (m % 16 == 0)
            asset_trim(asset);
    }
}

static void every_thread_gets_its_own_mesh(void **state) {
    (void)state;
    glb *glb = glb_create();
    add_meshopt_triangles(glb, MESHES, "EXT_meshopt_compression", 0);
    opened *opened = open_glb(glb, NULL);
    asset_of(opened);
    os_thread threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        require(os_thread_start(&threads[i], load_all, opened->asset));
    for (int i = 0; i < THREADS; i++)
        os_thread_join(&threads[i]);
    assert_int_equal(wrong_meshes, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_thread_gets_its_own_mesh)};
    return cmocka_run_group_tests(tests, NULL, close_opened);
}
