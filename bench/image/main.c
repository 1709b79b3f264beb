// Times pictures for image.py, and prints a JSON object of milliseconds.
//
//   bench_image decode MAX_SIDE FILE   the chain and each peer's decode, in CPU time
//   bench_image show FILE...           through a context, by the wall clock, on one and two threads
#include "image/peers.h"
#include "support/bench.h"

#include <berth/berth.h>

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_CONTENDERS = 8,
    ROUNDS = 5,
    PIXELS_PER_RUN = 1 << 20, // a small picture is repeated, so that the clock can resolve it
};

static void *allocate(void *user, size_t size) {
    (void)user;
    return malloc(size);
}

static void release(void *user, void *block, size_t size) {
    (void)user, (void)size;
    free(block);
}

typedef struct decoding {
    encoded_picture picture;
    uint64_t repeats;
    const peer *peer; // NULL for berth
    berth_files *files;
    berth_image_desc desc;
} decoding;

static bool take_region(void *user, const berth_region *region) {
    (void)user, (void)region;
    return true;
}

static void run_decoding(void *user) {
    const decoding *job = user;
    berth_error error;
    for (uint64_t i = 0; i < job->repeats; i++) {
        if (job->peer)
            job->peer->decode(&job->picture);
        else if (!berth_image_decode(job->files, "picture", &job->desc, take_region, NULL, &error))
            bench_fail("%s", error.message);
    }
}

static void time_decoding(const char *path, uint32_t max_side) {
    // Every contender gets warm memory from malloc, so that page faults decide nothing.
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, -1);
    decoding job = {.desc = {.target = {max_side}}};
    encoded_picture *picture = &job.picture;
    uint8_t *bytes = bench_read_file(path, &picture->size);
    berth_error error;
    berth_image_info info;
    job.files = berth_files_create(&(berth_files_desc){{.allocator = {allocate, release}}}, &error);
    berth_mount_desc mount = {.at = "picture", .bytes = bytes, .size = picture->size};
    if (!job.files || !berth_files_mount(job.files, &mount, &error).id ||
        !berth_image_probe(job.files, "picture", &job.desc, &info, &error))
        bench_fail("%s", error.message);
    uint64_t pixels = (uint64_t)info.width * info.height;
    *picture = (encoded_picture){bytes, picture->size, info.width, info.height, malloc(4 * pixels)};
    job.repeats = 1 + PIXELS_PER_RUN / pixels;

    decoding jobs[MOST_CONTENDERS] = {job};
    contender contenders[MOST_CONTENDERS] = {{run_decoding, jobs}};
    size_t count = 1;
    for (job.peer = peers; job.peer->name && !max_side; job.peer++) {
        if (strcmp(job.peer->format, info.format) == 0) {
            jobs[count] = job;
            contenders[count] = (contender){run_decoding, &jobs[count]};
            count++;
        }
    }
    if (info.color_tagged && !max_side) {
        jobs[count] = jobs[0];
        jobs[count].desc.file_colors = true;
        contenders[count] = (contender){run_decoding, &jobs[count]};
        count++;
    }
    // libheif decodes on a thread of its own.
    bench_race(contenders, count, ROUNDS, bench_process_ms);
    printf("{\"scratch_bytes\": %llu", (unsigned long long)info.scratch_bytes);
    for (size_t i = 0; i < count; i++)
        printf(", \"%s\": %g",
               jobs[i].peer ? jobs[i].peer->name
               : i          ? "berth_unconverted"
                            : "berth",
               contenders[i].best_ms / (double)job.repeats);
    puts("}");
    berth_files_destroy(job.files);
    free(picture->texels);
    free(bytes);
}

typedef struct showing {
    const berth_picture *pictures;
    size_t count;
    uint32_t threads;
    bool reads_uploads; // as the null backend does; otherwise they are left to a GPU's copy engine
    berth_context *context; // kept from round to round, as a program would keep it
} showing;

static void show(const showing *job, size_t count) {
    if (!berth_show_pictures(job->context, job->pictures, count))
        bench_fail("out of memory");
    for (;;) {
        berth_update(job->context);
        if (berth_settled(job->context))
            return;
        if (job->reads_uploads)
            berth_null_sync(job->context);
        for (berth_command command; berth_next_command(job->context, &command);)
            berth_acknowledge(job->context, command.ticket, true);
        berth_wait(job->context, 1);
    }
}

static void run_showing(void *user) {
    showing *job = user;
    berth_desc desc = {.gpu_budget = 8 * BERTH_GIB, .threads = job->threads, .unconfined = true};
    if (!job->context)
        job->context = berth_create(&desc, NULL);
    if (!job->context)
        bench_fail("cannot start a context");
    uint64_t loads = berth_get_stats(job->context).loads;
    show(job, job->count);
    if (berth_get_stats(job->context).loads != loads + job->count)
        bench_fail("the pictures did not each load once");
    // With no allowance, pictures that leave the screen are evicted.
    show(job, 0);
}

static void time_showing(char **paths, size_t count) {
    berth_picture *pictures = calloc(count, sizeof *pictures);
    if (!pictures)
        bench_fail("out of memory");
    for (size_t i = 0; i < count; i++)
        pictures[i].path = paths[i];
    showing jobs[] = {{pictures, count, 1}, {pictures, count, 2}, {pictures, count, 1, true}};
    contender contenders[] = {
        {run_showing, jobs}, {run_showing, jobs + 1}, {run_showing, jobs + 2}};
    bench_race(contenders, count == 1 ? 3 : 2, count == 1 ? 3 * ROUNDS : ROUNDS, bench_wall_ms);
    printf("{\"one\": %g, \"two\": %g, \"null\": %g}\n", contenders[0].best_ms,
           contenders[1].best_ms, contenders[2].best_ms);
    for (size_t i = 0; i < (count == 1 ? 3 : 2); i++)
        berth_destroy(jobs[i].context);
    free(pictures);
}

int main(int count, char **words) {
    if (count == 4 && strcmp(words[1], "decode") == 0)
        time_decoding(words[3], (uint32_t)strtoul(words[2], NULL, 10));
    else if (count > 2 && strcmp(words[1], "show") == 0)
        time_showing(words + 2, (size_t)count - 2);
    else
        bench_fail("run this through bench/run.sh");
    return 0;
}
