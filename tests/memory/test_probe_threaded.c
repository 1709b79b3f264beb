// The Linux probe against made-up /proc and /sys trees, and the sampler against this machine.
#include "support/check.h"

#include "memory/sampler.h"
#include "os/linux/probe.h"
#include "os/thread.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define V2_MOUNT "30 24 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
#define CALM "some avg10=9.99 avg60=50.00 avg300=0.00 total=9\nfull avg10=0.00 total=0\n"
#define STALLED "some avg10=10.00 avg60=0.00 avg300=0.00 total=9\nfull avg10=0.00 total=0\n"
#define MIB(count) ((count)*BERTH_MIB)

static int machine_number;

static void put(const char *path, const char *format, ...) PRINTF_LIKE(2);
static void put(const char *path, const char *format, ...) {
    char name[256], text[20000];
    va_list values;
    va_start(values, format);
    int length = vsnprintf(text, sizeof text, format, values);
    va_end(values);
    snprintf(name, sizeof name, "%d/%s", machine_number, path);
    scratch_write(name, text, (size_t)length);
}

static void put_mib(const char *path, uint64_t count) {
    put(path, "%" PRIu64 "\n", MIB(count));
}

// 16 GiB with 8 available, and a process of 100 MiB.
static void new_machine(const char *cgroup, const char *mounts) {
    machine_number++;
    put("proc/meminfo",
        "MemTotal:       16777216 kB\nMemFree: 1 kB\nMemAvailable:    8388608 kB\n");
    put("proc/self/status", "Name:\tx\nVmHWM:\t  999999 kB\nVmRSS:\t  102400 kB\n");
    put("proc/self/cgroup", "%s", cgroup);
    put("proc/self/mountinfo", "1 0 8:1 / / rw - overlay overlay rw,lowerdir=%018000d\n%s", 0,
        mounts);
}

static bool try_measure(berth_memory_sample *sample, berth_error *error) {
    char root[256];
    snprintf(root, sizeof root, "%s/%d", scratch_folder(), machine_number);
    return linux_measure(root, sample, 10, error);
}

static berth_memory_sample expect(uint64_t total_mib, uint64_t available_mib, bool pressure) {
    berth_memory_sample sample;
    berth_error error;
    require_ok(try_measure(&sample, &error), error);
    assert_int_equal(sample.total_bytes, MIB(total_mib));
    assert_int_equal(sample.available_bytes, MIB(available_mib));
    assert_int_equal(sample.process_bytes, MIB(100));
    assert_int_equal(sample.pressure, pressure);
    return sample;
}

static void a_machine_without_limits_gives_its_own_figures(void **state) {
    (void)state;
    new_machine("0::/user\n", V2_MOUNT);
    expect(16384, 8192, false);
    put("sys/fs/cgroup/user/memory.max", "max\n");
    put("sys/fs/cgroup/user/memory.high", "max\n");
    put_mib("sys/fs/cgroup/user/memory.current", 16000);
    expect(16384, 8192, false);

    put("proc/meminfo", "MemTotal: 5 kB\n");
    berth_error error;
    require(!try_measure(&(berth_memory_sample){0}, &error));
    assert_error(&error, BERTH_ERROR_IO, "/proc/meminfo");
}

static void the_lower_of_max_and_high_counts(void **state) {
    (void)state;
    new_machine("0::/\n", V2_MOUNT);
    put_mib("sys/fs/cgroup/memory.current", 300);
    put_mib("sys/fs/cgroup/memory.max", 2048);
    expect(2048, 1748, false);
    put_mib("sys/fs/cgroup/memory.high", 1024);
    expect(1024, 724, false);
    put_mib("sys/fs/cgroup/memory.current", 1100); // a group may pass its `high`
    expect(1024, 0, false);
    put("sys/fs/cgroup/memory.high", "max\n");
    put_mib("sys/fs/cgroup/memory.max", 99999);
    expect(16384, 8192, false);
}

static void a_limit_on_a_parent_counts_with_its_other_children(void **state) {
    (void)state;
    new_machine("0::/a/b:c/d\n", V2_MOUNT);
    put("sys/fs/cgroup/a/b:c/d/memory.max", "max\n");
    put_mib("sys/fs/cgroup/a/b:c/d/memory.current", 100);
    put_mib("sys/fs/cgroup/a/memory.max", 4096);
    put_mib("sys/fs/cgroup/a/memory.current", 3896);
    expect(4096, 200, false);
    put_mib("sys/fs/cgroup/a/b:c/d/memory.max", 1024);
    expect(1024, 200, false);
}

static void file_cache_is_not_pressure(void **state) {
    (void)state;
    new_machine("0::/\n", V2_MOUNT);
    put_mib("sys/fs/cgroup/memory.max", 2048);
    put_mib("sys/fs/cgroup/memory.current", 2008);
    put("sys/fs/cgroup/memory.stat",
        "anon 1\nfile 9999999999\nfile_mapped %" PRIu64 "\nshmem 7\ninactive_file %" PRIu64
        "\nactive_file %" PRIu64 "\nslab_reclaimable %" PRIu64 "\n",
        MIB(50), MIB(1600), MIB(150), MIB(8));
    berth_memory_sample sample = expect(2048, 40 + 1600 + 100 + 8, false);
    assert_int_equal(berth_memory_formula(NULL, &sample).resident_bytes, MIB(64));
}

static void version_1_is_read_beside_an_empty_version_2(void **state) {
    (void)state;
    new_machine("5:cpu,cpuacct:/elsewhere\n4:blkio,memory:/a/b\n0::/\n",
                "2 1 0:2 / /sys/fs/cgroup/cpu rw - cgroup cgroup rw,cpu,cpuacct\n"
                "3 1 0:3 / /my\\040groups rw - cgroup none rw,blkio,memory\n"
                "4 1 0:4 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n");
    put("my groups/a/b/memory.limit_in_bytes", "9223372036854771712\n");
    put_mib("my groups/a/b/memory.usage_in_bytes", 100);
    expect(16384, 8192, false);
    put_mib("my groups/a/memory.limit_in_bytes", 1024);
    put_mib("my groups/a/memory.usage_in_bytes", 1000);
    put("my groups/a/memory.stat", "inactive_file 0\ntotal_inactive_file %" PRIu64 "\n", MIB(500));
    expect(1024, 524, false);

    // As more is swapped out, the limit on memory and swap together becomes the nearer.
    put_mib("my groups/a/memory.memsw.limit_in_bytes", 2048);
    put_mib("my groups/a/memory.memsw.usage_in_bytes", 1900);
    expect(1024, 524, false);
    put_mib("my groups/a/memory.memsw.usage_in_bytes", 2040);
    expect(1024, 508, false);

    put("my groups/a/memory.use_hierarchy", "0\n");
    expect(16384, 8192, false);
}

static void a_container_sees_only_its_own_part_of_the_tree(void **state) {
    (void)state;
    new_machine("4:memory:/docker/ab\n",
                "2 1 0:3 /docker/a /wrong ro - cgroup cgroup rw,memory\n"
                "3 1 0:3 /docker/ab /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n");
    put_mib("sys/fs/cgroup/memory.limit_in_bytes", 1); // above the mount, so no group
    put("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
    put_mib("sys/fs/cgroup/memory/memory.usage_in_bytes", 112);
    put("sys/fs/cgroup/memory/memory.stat", "hierarchical_memory_limit %" PRIu64 "\n", MIB(512));
    expect(512, 400, false);

    // Moved out of its cgroup namespace, the process is in none of the groups that it sees.
    new_machine("0::/../other\n", V2_MOUNT);
    put_mib("sys/fs/cgroup/memory.max", 1);
    expect(16384, 8192, false);
}

static void stalls_are_pressure(void **state) {
    (void)state;
    new_machine("0::/a/b\n", V2_MOUNT);
    put_mib("sys/fs/cgroup/a/memory.high", 16384);
    const char *files[] = {"proc/pressure/memory", "sys/fs/cgroup/a/memory.pressure",
                           "sys/fs/cgroup/a/b/memory.pressure"};
    for (size_t i = 0; i < 3; i++) {
        put(files[i], STALLED);
        expect(16384, 8192, true);
        put(files[i], CALM);
        expect(16384, 8192, false);
    }
}

typedef struct deliveries {
    os_mutex lock;
    os_condition arrived;
    int count;
    berth_memory_sample last;
} deliveries;

static void receive(void *user, const berth_memory_sample *sample) {
    deliveries *got = user;
    os_mutex_lock(&got->lock);
    got->count++;
    got->last = sample ? *sample : (berth_memory_sample){0};
    os_condition_broadcast(&got->arrived);
    os_mutex_unlock(&got->lock);
}

// Stops a sampler once it has delivered `wanted` samples, and gives the number that it did.
static int sample_until(uint32_t interval_ms, int wanted) {
    watched_allocator watched = {0};
    berth_host host = watched_host(&watched);
    deliveries got = {0};
    os_mutex_init(&got.lock);
    os_condition_init(&got.arrived);
    sampler *running =
        sampler_start(&host, &(berth_memory_rules){.interval_ms = interval_ms}, receive, &got);
    require(running);
    os_mutex_lock(&got.lock);
    while (got.count < wanted)
        os_condition_wait(&got.arrived, &got.lock);
    os_mutex_unlock(&got.lock);
    sampler_stop(running);
    os_condition_destroy(&got.arrived);
    os_mutex_destroy(&got.lock);

    assert_int_equal(watched.live_bytes, 0);
    require(got.last.process_bytes && got.last.available_bytes <= got.last.total_bytes);
    return got.count;
}

static void the_sampler_delivers_at_once_and_at_its_interval(void **state) {
    (void)state;
    assert_int_equal(sample_until(UINT32_MAX, 1), 1);
    require(sample_until(1, 5) >= 5);

    berth_host refusing = watched_host(&(watched_allocator){.refuse = 1});
    assert_null(sampler_start(&refusing, NULL, receive, NULL));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_machine_without_limits_gives_its_own_figures),
        cmocka_unit_test(the_lower_of_max_and_high_counts),
        cmocka_unit_test(a_limit_on_a_parent_counts_with_its_other_children),
        cmocka_unit_test(file_cache_is_not_pressure),
        cmocka_unit_test(version_1_is_read_beside_an_empty_version_2),
        cmocka_unit_test(a_container_sees_only_its_own_part_of_the_tree),
        cmocka_unit_test(stalls_are_pressure),
        cmocka_unit_test(the_sampler_delivers_at_once_and_at_its_interval),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
