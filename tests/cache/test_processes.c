// Processes that are killed while they write the cache, that share it, or that run out of room.
#include "cache/loading.h"
#include "cook/fixtures.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const paths[] = {"hills.obj", "varied.glb", "photo.png", "large.obj", NULL};

static int write_sources(void **state) {
    (void)state;
    write_picture("wall.png", 256, 128, 1);
    write_picture("photo.png", 600, 400, 2);
    static const char library[] = "newmtl m\nmap_Kd wall.png\n";
    scratch_write("hills.mtl", library, sizeof library - 1);
    write_hills("hills.obj", 24, "mtllib hills.mtl\nusemtl m\n");
    write_hills("large.obj", 60, "");
    glb_write(varied_glb(30, 128), "varied.glb");
    return 0;
}

// The budget is short, so that meshes' details and blocks are cached too.
static loading in_cache(const char *cache) {
    return (loading){paths, cache, {400 * BERTH_KIB}, {.compress = BERTH_COMPRESS_ALWAYS}};
}

// The child exits with 0 if each of its loads has this content.
static pid_t start_loading(loading how, int rounds, uint64_t content, rlim_t most_file_bytes) {
    fflush(NULL);
    pid_t child = fork();
    require(child >= 0);
    if (child)
        return child;
    setenv("CMOCKA_TEST_ABORT", "1", 1); // or a failure would go on to the next test
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){most_file_bytes, most_file_bytes});
    bool right = true;
    while (right && rounds--)
        right = load(how).content == content;
    _exit(!right);
}

static void require_success(pid_t child) {
    int status;
    require(waitpid(child, &status, 0) == child && status == 0);
}

static size_t count_files(const char *cache, const char *part) {
    size_t count = 0;
    for (char **path = cache_files(cache); *path; path++)
        count += strstr(*path, part) != NULL;
    return count;
}

static void killed_while_writing(void **state) {
    (void)state;
    const char *whole = new_cache();
    uint64_t content = load_rightly(in_cache(whole)).content;
    uint32_t entries = (uint32_t)count_files(whole, "");
    rng random = {1};
    size_t torn = 0;
    for (int round = 0; round < 16; round++) {
        loading how = in_cache(new_cache());
        pid_t child = start_loading(how, 1, content, RLIM_INFINITY);
        size_t begun = 1 + rng_below(&random, entries);
        for (int waits = 0; count_files(how.cache, "") < begun; usleep(50))
            require(waits++ < 1000000);
        usleep(rng_below(&random, 1000));
        require(kill(child, SIGKILL) == 0 && waitpid(child, NULL, 0) == child);
        torn += count_files(how.cache, ".new");
        require(load(how).content == content);
        loaded warm = load(how);
        require(warm.content == content && warm.stats.cache_hits && !warm.stats.builds);
    }
    require(torn);
}

// Under the small limit, each removes entries that the others are reading.
static void several_at_once(void **state) {
    (void)state;
    uint64_t content = load(in_cache(NULL)).content;
    for (int small = 0; small < 2; small++) {
        loading how = in_cache(new_cache());
        how.desc.cache_limit = small ? 400 * BERTH_KIB : 0;
        pid_t children[3];
        for (size_t i = 0; i < COUNT_OF(children); i++)
            children[i] = start_loading(how, 4, content, RLIM_INFINITY);
        for (size_t i = 0; i < COUNT_OF(children); i++)
            require_success(children[i]);
        loaded later = load(how);
        require(later.content == content && (small || !later.stats.cache_writes));
        require(!count_files(how.cache, ".new"));
        require(!small || cache_bytes(how.cache) <= how.desc.cache_limit);
    }
}

static void a_full_disk(void **state) {
    (void)state;
    loading how = {paths, new_cache()};
    uint64_t content = load((loading){paths}).content;
    require_success(start_loading(how, 2, content, 0));
    require(!count_files(how.cache, ""));
    require_success(start_loading(how, 2, content, 100 * BERTH_KIB));
    require(!count_files(how.cache, ".new") && load(how).content == content);
}

// Whichever is refused, in a load that writes the cache or one that reads it, later loads are
// right.
static void each_allocation_refused(void **state) {
    (void)state;
    loading how = {
        PATHS("hills.obj"), new_cache(), {30 * BERTH_KIB, .compress = BERTH_COMPRESS_ALWAYS}};
    loaded first = load(how);
    for (int warm = 0; warm < 2; warm++) {
        for (size_t refused = 1; refused <= first.allocations; refused++) {
            for (char **path = cache_files(how.cache); !warm && *path; path++)
                unlink(*path);
            how.refuse = refused;
            size_t allocations = load(how).allocations;
            how.refuse = 0;
            require(load(how).content == first.content);
            if (allocations < refused)
                break;
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(killed_while_writing), cmocka_unit_test(several_at_once),
        cmocka_unit_test(a_full_disk), cmocka_unit_test(each_allocation_refused)};
    return cmocka_run_group_tests(tests, write_sources, NULL);
}
