// Measurements for gltf.py, which makes the inputs and the rows. Each prints its figures on a line.
//
//   profile FILE   milliseconds for berth's profile and for a bare yajl pass over a GLB's JSON
//   peer FILE      milliseconds for berth's profile and for tinygltf, which decodes no image
//   stage FILE     milliseconds for a scene's geometry to reach staging, and for memcpy of as much
//   run COMMAND... the wall milliseconds and peak MiB of a command
#include "support/bench.h"

#include <berth/berth.h>

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <yajl/yajl_parse.h>

enum {
    ROUNDS = 9,
    STAGING_BYTES = 8 << 20
};

void load_with_tinygltf(void *path);

static void profile(void *path) {
    berth_error error;
    berth_profile *profile = berth_profile_file(NULL, path, NULL, &error);
    if (!profile)
        bench_fail("%s", error.message);
    berth_profile_free(profile);
}

static int add_integer(void *sum, long long value) {
    *(double *)sum += (double)value;
    return 1;
}

static int add_real(void *sum, double value) {
    *(double *)sum += value;
    return 1;
}

static void pass_with_yajl(void *path) {
    static const yajl_callbacks callbacks = {.yajl_integer = add_integer, .yajl_double = add_real};
    FILE *file = fopen(path, "rb");
    uint32_t header[5];
    if (!file || fread(header, sizeof header, 1, file) != 1)
        bench_fail("cannot read %s", (char *)path);
    double sum = 0;
    yajl_handle parser = yajl_alloc(&callbacks, NULL, &sum);
    uint8_t chunk[1 << 16];
    for (size_t left = header[3], size; left; left -= size) {
        size = fread(chunk, 1, left < sizeof chunk ? left : sizeof chunk, file);
        if (!size || yajl_parse(parser, chunk, size) != yajl_status_ok)
            bench_fail("yajl cannot parse %s", (char *)path);
    }
    yajl_free(parser);
    fclose(file);
}

typedef struct staging_run {
    berth_context *context;
    const char *path;
    uint64_t bytes;
    uint8_t *from, *staging;
} staging_run;

// Acknowledges uploads without reading them, so that only the way to staging is timed.
static void settle(staging_run *run) {
    do {
        berth_update(run->context);
        for (berth_command command; berth_next_command(run->context, &command);) {
            run->bytes += command.kind == BERTH_COMMAND_UPLOAD ? command.region.size : 0;
            berth_acknowledge(run->context, command.ticket, true);
        }
    } while (!berth_settled(run->context));
}

static void stage(void *user) {
    staging_run *run = user;
    run->bytes = 0;
    berth_scene scene = berth_scene_open(run->context, run->path,
                                         &(berth_scene_desc){.preset = BERTH_PRESET_FULL_LOAD});
    settle(run);
    berth_scene_status status = berth_scene_query(run->context, scene);
    if (status.error || run->bytes != status.profile->geometry_bytes)
        bench_fail("%s did not load whole", run->path);
    berth_scene_close(run->context, scene);
    settle(run);
}

static void copy(void *user) {
    const staging_run *run = user;
    for (uint64_t at = 0, size; at < run->bytes; at += size) {
        size = run->bytes - at < STAGING_BYTES ? run->bytes - at : STAGING_BYTES;
        memcpy(run->staging, run->from + at, (size_t)size);
    }
}

static void race(contender first, contender second) {
    contender both[] = {first, second};
    bench_race(both, 2, ROUNDS, bench_thread_ms);
    printf("%f %f\n", both[0].best_ms, both[1].best_ms);
}

static void race_to_staging(const char *path) {
    size_t size;
    staging_run run = {.path = path, .staging = aligned_alloc(4096, STAGING_BYTES)};
    run.from = bench_read_file(path, &size);
    berth_desc desc = {.gpu = {.staging = run.staging, .staging_bytes = STAGING_BYTES},
                       .unconfined = true};
    run.context = run.staging ? berth_create(&desc, NULL) : NULL;
    if (!run.context)
        bench_fail("out of memory");
    stage(&run);
    if (run.bytes > size)
        bench_fail("%s grows when it is loaded", path);
    race((contender){stage, &run}, (contender){copy, &run});
    berth_destroy(run.context);
    free(run.from);
    free(run.staging);
}

// A child's peak starts at its parent's size, which is why Python does not measure this itself.
static void run_command(char **words) {
    posix_spawn_file_actions_t quiet;
    posix_spawn_file_actions_init(&quiet);
    posix_spawn_file_actions_addopen(&quiet, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&quiet, STDOUT_FILENO, STDERR_FILENO);
    double start = bench_wall_ms();
    pid_t child;
    int status;
    struct rusage usage;
    if (posix_spawnp(&child, words[0], &quiet, NULL, words, environ) != 0 ||
        wait4(child, &status, 0, &usage) < 0 || status != 0)
        bench_fail("%s failed", words[0]);
    printf("%f %f\n", bench_wall_ms() - start, (double)usage.ru_maxrss / 1024);
}

int main(int count, char **words) {
    const char *mode = count > 2 ? words[1] : "";
    if (!strcmp(mode, "profile"))
        race((contender){profile, words[2]}, (contender){pass_with_yajl, words[2]});
    else if (!strcmp(mode, "peer"))
        race((contender){profile, words[2]}, (contender){load_with_tinygltf, words[2]});
    else if (!strcmp(mode, "stage"))
        race_to_staging(words[2]);
    else if (!strcmp(mode, "run"))
        run_command(words + 2);
    else
        bench_fail("run this through bench/run.sh gltf");
    return 0;
}
